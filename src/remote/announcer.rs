//! Outgoing OSC: one datagram for each event, from a socket that never blocks.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::Once;

use anyhow::Context;
use rosc::{OscMessage, OscPacket, OscType};

/// Tells another program what this one is doing. What cannot be sent is dropped, and the first failure is logged.
pub struct Announcer {
    // Left unconnected, or a receiver that is not running yet would turn later sends into errors.
    socket: UdpSocket,
    to: SocketAddr,
    first_failure: Once,
}

impl Announcer {
    /// Opens a socket that sends to `to`. It is bound on loopback if `to` is there.
    pub fn open(to: SocketAddr) -> anyhow::Result<Self> {
        anyhow::ensure!(to.port() != 0, "cannot send OSC to {to}: name the port that the receiver listens on");
        let from: IpAddr = match (to.is_ipv4(), to.ip().is_loopback()) {
            (true, true) => Ipv4Addr::LOCALHOST.into(),
            (true, false) => Ipv4Addr::UNSPECIFIED.into(),
            (false, true) => Ipv6Addr::LOCALHOST.into(),
            (false, false) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((from, 0)).with_context(|| format!("cannot open a socket to send OSC to {to}"))?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, to, first_failure: Once::new() })
    }

    /// Sends `/glyphloom/heartbeat frames fps`. The count wraps at 2³¹, as 64-bit integers are optional in OSC.
    pub fn heartbeat(&self, frames: u64, fps: f32) {
        self.send("/glyphloom/heartbeat", vec![OscType::Int((frames % (1 << 31)) as i32), OscType::Float(fps)]);
    }

    /// Sends `/glyphloom/solved`.
    pub fn solved(&self) {
        self.send("/glyphloom/solved", Vec::new());
    }

    /// Sends `/glyphloom/wrong`, without the guess.
    pub fn wrong(&self) {
        self.send("/glyphloom/wrong", Vec::new());
    }

    fn send(&self, address: &str, args: Vec<OscType>) {
        let packet = OscPacket::Message(OscMessage { addr: address.into(), args });
        let Ok(datagram) = rosc::encoder::encode(&packet) else { return };
        if let Err(error) = self.socket.send_to(&datagram, self.to) {
            self.first_failure.call_once(|| log::warn!("cannot send OSC to {}: {error}", self.to));
        }
    }
}
