//! A socket's thread: it decodes each datagram outside the inbox's lock, then delivers the result in one go.

use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rosc::OscMessage;

use super::fault::{self, Fault};
use super::inbox::{Inbox, Update};
use super::tuio::Trackers;
use super::{control, packet};

/// How often a quiet socket checks whether it should close.
pub(super) const CLOSE_POLL: Duration = Duration::from_millis(100);

/// No UDP datagram is larger, so none is cut short.
const MAX_DATAGRAM_BYTES: usize = 1 << 16;

/// What a socket accepts. A port that is open to a tracker gives no control over the show.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Protocols {
    Osc,
    Tuio,
    Both,
}

impl Protocols {
    pub fn name(self) -> &'static str {
        match self {
            Self::Osc => "OSC",
            Self::Tuio => "TUIO",
            Self::Both => "OSC and TUIO",
        }
    }
}

pub(super) struct Reader {
    protocols: Protocols,
    inbox: Arc<Inbox>,
    trackers: Trackers,
    updates: Vec<Update>,
}

impl Reader {
    pub fn new(protocols: Protocols, inbox: Arc<Inbox>) -> Self {
        Self { protocols, inbox, trackers: Trackers::default(), updates: Vec::new() }
    }

    /// Reads until the inbox closes. The socket must time out after [`CLOSE_POLL`].
    pub fn run(mut self, socket: &UdpSocket) {
        use ErrorKind::{ConnectionReset, Interrupted, TimedOut, WouldBlock};
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        while !self.inbox.is_closed() {
            match socket.recv_from(&mut buffer) {
                Ok((length, sender)) => self.receive(&buffer[..length], sender, Instant::now()),
                // Windows reports a peer's closed port as a reset, though the socket is still good.
                Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted | ConnectionReset) => {}
                Err(error) => {
                    log::warn!("cannot receive {}: {error}", self.protocols.name());
                    // The network may come back; until then, do not spin.
                    std::thread::sleep(CLOSE_POLL);
                }
            }
        }
    }

    pub fn receive(&mut self, datagram: &[u8], sender: SocketAddr, now: Instant) {
        let result = packet::decode(datagram).and_then(|messages| {
            for message in &messages {
                let result = self.interpret(message, sender, now);
                fault::report(result, sender);
            }
            if self.updates.is_empty() { Ok(()) } else { self.inbox.deliver(self.updates.drain(..), now) }
        });
        fault::report(result, sender);
    }

    fn interpret(&mut self, message: &OscMessage, sender: SocketAddr, now: Instant) -> Result<(), Fault> {
        match message.addr.strip_prefix('/').and_then(|path| path.split_once('/')) {
            Some(("glyphloom", name)) if self.protocols != Protocols::Tuio => {
                control::interpret(name, &message.args, sender.ip()).map(|update| self.updates.push(update))
            }
            Some(("tuio", profile)) if self.protocols != Protocols::Osc => {
                self.trackers.interpret(profile, &message.args, sender, now, &mut self.updates)
            }
            Some(("glyphloom" | "tuio", _)) => Err(Fault::OtherProtocol),
            _ => Err(Fault::Address),
        }
    }
}
