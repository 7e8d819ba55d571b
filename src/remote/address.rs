//! Socket addresses as the user writes them. No name is looked up, so a start never waits for DNS.

use std::io::{Error, ErrorKind};
use std::net::{Ipv4Addr, SocketAddr};

/// Reads `PORT`, `:PORT` or `localhost:PORT`, which all mean 127.0.0.1, or `IP:PORT`.
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let local_port = text.strip_prefix("localhost:").or_else(|| text.strip_prefix(':')).unwrap_or(text);
    match local_port.parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse().map_err(|_| {
            "expected a port up to 65535, or an IP address and a port: 3333, 0.0.0.0:3333 or [::1]:3333".into()
        }),
    }
}

/// What to do about a failure to bind, as the tail of a sentence.
pub(super) fn advice(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::AddrInUse => ": the port is in use; close the program that has it, or choose another",
        ErrorKind::AddrNotAvailable => ": this computer has no such address; 0.0.0.0 stands for all that it has",
        _ => "",
    }
}
