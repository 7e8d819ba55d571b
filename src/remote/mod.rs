//! Pointers and commands from the network, over OSC and TUIO 1.1, and announcements back.
//!
//! A thread for each socket decodes datagrams and folds them into an inbox of fixed size, which the frame loop
//! drains. The inbox holds the latest state rather than a queue, because a queue grows or lags under a flood.

mod address;
mod announcer;
mod calibration;
mod commands;
mod contacts;
mod control;
mod fault;
mod inbox;
mod packet;
mod reader;
#[cfg(test)]
mod tests;
mod tuio;

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use anyhow::Context;

pub use address::parse_address;
pub use announcer::Announcer;
pub use calibration::Calibration;
pub use commands::{Command, Value};

use crate::input::Event;
use inbox::Inbox;
use reader::{Protocols, Reader};

/// The listening sockets. Dropping this ends their threads and frees their ports.
pub struct Remote {
    inbox: Arc<Inbox>,
    threads: Vec<JoinHandle<()>>,
    osc_address: Option<SocketAddr>,
    tuio_address: Option<SocketAddr>,
}

impl Remote {
    /// Listens on the addresses named. If they are equal, one socket takes both protocols.
    ///
    /// `wake` is called when something new is waiting, at most once between drains. It is called from a reader
    /// thread, or from [`Remote::drain`] when that keeps the end of a tap for the next frame.
    pub fn open(
        osc: Option<SocketAddr>,
        tuio: Option<SocketAddr>,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> anyhow::Result<Self> {
        let inbox = Arc::new(Inbox::new(wake));
        let mut remote = Self { inbox, threads: Vec::new(), osc_address: None, tuio_address: None };
        if osc == tuio {
            remote.osc_address = remote.listen(osc, Protocols::Both)?;
            remote.tuio_address = remote.osc_address;
        } else {
            remote.osc_address = remote.listen(osc, Protocols::Osc)?;
            remote.tuio_address = remote.listen(tuio, Protocols::Tuio)?;
        }
        Ok(remote)
    }

    /// Where OSC is received, with the port that the system chose if 0 was asked for.
    #[cfg(test)]
    pub fn osc_address(&self) -> Option<SocketAddr> {
        self.osc_address
    }

    /// Where TUIO is received, with the port that the system chose if 0 was asked for.
    #[cfg(test)]
    pub fn tuio_address(&self) -> Option<SocketAddr> {
        self.tuio_address
    }

    /// Appends what has changed since the last call, and lifts pointers whose senders fell silent. Never blocks.
    ///
    /// Call it every frame, and at least once a second when idle. A pointer that rests makes no events. A press is
    /// never released in the call that reports it, so the shortest tap lasts a frame.
    pub fn drain(
        &mut self,
        now: Instant,
        calibration: &Calibration,
        events: &mut Vec<Event>,
        commands: &mut Vec<Command>,
    ) {
        self.inbox.drain(now, calibration, events, commands);
    }

    fn listen(&mut self, address: Option<SocketAddr>, protocols: Protocols) -> anyhow::Result<Option<SocketAddr>> {
        let Some(address) = address else { return Ok(None) };
        let name = protocols.name();
        let socket = UdpSocket::bind(address).map_err(|error| {
            let advice = address::advice(&error);
            anyhow::Error::new(error).context(format!("cannot listen for {name} on {address}{advice}"))
        })?;
        socket.set_read_timeout(Some(reader::CLOSE_POLL))?;
        let bound = socket.local_addr()?;
        let reader = Reader::new(protocols, Arc::clone(&self.inbox));
        let thread = thread::Builder::new().name(name.into()).spawn(move || reader.run(&socket));
        self.threads.push(thread.with_context(|| format!("cannot start the thread that reads {name}"))?);
        log::info!("listening for {name} on {bound}");
        Ok(Some(bound))
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.inbox.close();
        for thread in self.threads.drain(..) {
            // A thread that panicked has already said so.
            let _ = thread.join();
        }
    }
}
