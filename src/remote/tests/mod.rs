//! Datagrams go in and events come out, on a clock that the test moves. Every drain is checked for sanity.

mod control;
mod fuzz;
mod sockets;
mod tuio;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use rosc::{OscMessage, OscPacket, OscType};

use super::commands::MAX_SETTINGS;
use super::inbox::Inbox;
use super::reader::{Protocols, Reader};
use super::{Calibration, Command};
use crate::input::{Event, MAX_POINTERS, PointerId};

/// Encodes one message from an address and arguments of mixed types.
macro_rules! osc {
    ($address:expr $(, $arg:expr)*) => { $crate::remote::tests::message($address, vec![$($arg.into()),*]) };
}
use osc;

fn message(address: &str, args: Vec<OscType>) -> Vec<u8> {
    rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args })).unwrap()
}

fn bundle(elements: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = b"#bundle\0\0\0\0\0\0\0\0\x01".to_vec();
    for element in elements {
        bytes.extend((element.len() as u32).to_be_bytes());
        bytes.extend(element);
    }
    bytes
}

/// A whole TUIO frame of contacts given by session id and x, all at y = 0.5.
fn frame(profile: &str, source: Option<&str>, number: i32, contacts: &[(i32, f32)]) -> Vec<u8> {
    let address = &format!("/tuio/{profile}");
    let mut messages: Vec<_> = source.iter().map(|&name| osc!(address, "source", name)).collect();
    let sessions = contacts.iter().map(|&(session, _)| session.into());
    messages.push(message(address, std::iter::once("alive".into()).chain(sessions).collect()));
    messages.extend(contacts.iter().map(|&(session, x)| match profile {
        "2Dobj" => osc!(address, "set", session, 77, x, 0.5f32, 0f32, 0f32, 0f32, 0f32, 0f32, 0f32),
        _ => osc!(address, "set", session, x, 0.5f32, 0f32, 0f32, 0f32),
    }));
    messages.push(osc!(address, "fseq", number));
    bundle(&messages)
}

fn cursors(number: i32, contacts: &[(i32, f32)]) -> Vec<u8> {
    frame("2Dcur", None, number, contacts)
}

fn loopback(port: u16) -> SocketAddr {
    ([127, 0, 0, 1], port).into()
}

/// A reader and a frame loop, with no socket or thread between them.
struct Rig {
    reader: Reader,
    inbox: Arc<Inbox>,
    wakes: Arc<AtomicUsize>,
    now: Instant,
    calibration: Calibration,
    pointers: BTreeMap<u32, ([f32; 2], bool)>,
    commands: Vec<Command>,
}

impl Rig {
    fn new() -> Self {
        Self::accepting(Protocols::Both)
    }

    fn accepting(protocols: Protocols) -> Self {
        let wakes = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&wakes);
        let inbox = Arc::new(Inbox::new(move || _ = counter.fetch_add(1, SeqCst)));
        Self {
            reader: Reader::new(protocols, Arc::clone(&inbox)),
            inbox,
            wakes,
            now: Instant::now(),
            calibration: Calibration::default(),
            pointers: BTreeMap::new(),
            commands: Vec::new(),
        }
    }

    fn send(&mut self, datagram: Vec<u8>) -> &mut Self {
        self.send_from(1, datagram)
    }

    fn send_from(&mut self, port: u16, datagram: Vec<u8>) -> &mut Self {
        self.reader.receive(&datagram, loopback(port), self.now);
        self
    }

    fn wait(&mut self, time: std::time::Duration) -> &mut Self {
        self.now += time;
        self
    }

    fn wakes(&self) -> usize {
        self.wakes.load(SeqCst)
    }

    fn drain(&mut self) -> Vec<Event> {
        let mut events = Vec::new();
        self.commands.clear();
        self.inbox.drain(self.now, &self.calibration, &mut events, &mut self.commands);
        assert!(self.commands.len() <= MAX_SETTINGS + 3);
        for &event in &events {
            if let Event::Point { id, at, down } = event {
                assert!(id.0 >= PointerId::FIRST_REMOTE.0 && at.iter().all(|t| (0.0..=1.0).contains(t)));
                self.pointers.insert(id.0, (at, down));
            } else if let Event::Lift(id) = event {
                assert!(self.pointers.remove(&id.0).is_some(), "lifted a pointer that was not there");
            }
            assert!(self.pointers.len() <= MAX_POINTERS);
        }
        events
    }

    /// Drains, and gives every pointer's place and press.
    fn states(&mut self) -> Vec<([f32; 2], bool)> {
        self.drain();
        self.pointers.values().copied().collect()
    }

    /// Drains, and gives every pointer's x.
    fn xs(&mut self) -> Vec<f32> {
        self.states().iter().map(|(at, _)| at[0]).collect()
    }

    fn is_clear(&mut self) -> bool {
        self.states().is_empty()
    }

    fn commands(&mut self) -> Vec<Command> {
        self.drain();
        self.commands.clone()
    }
}
