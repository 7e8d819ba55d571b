//! Real sockets and threads, on loopback ports that the system chooses.

use std::net::UdpSocket;
use std::sync::mpsc;
use std::time::Duration;

use super::*;
use crate::remote::{Announcer, Remote, parse_address};

/// Only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(30);

#[test]
fn addresses_default_to_loopback() {
    for text in ["3333", ":3333", "localhost:3333", "127.0.0.1:3333"] {
        assert_eq!(parse_address(text), Ok(loopback(3333)));
    }
    assert!(parse_address("0.0.0.0:3333").unwrap().ip().is_unspecified());
    assert!(parse_address("[::1]:3333").unwrap().is_ipv6());
    for text in ["", ":", "65536", "localhost", "127.0.0.1", "gallery.example:3333"] {
        assert!(parse_address(text).is_err(), "{text}");
    }
}

#[test]
fn one_port_takes_both_protocols_until_dropped() {
    let (wake, woken) = mpsc::channel();
    let mut remote = Remote::open(Some(loopback(0)), Some(loopback(0)), move || _ = wake.send(())).unwrap();
    let address = remote.osc_address().unwrap();
    assert_eq!(remote.tuio_address(), Some(address));
    let error = Remote::open(None, Some(address), || ()).err().unwrap().to_string();
    assert!(error.contains(&format!("TUIO on {address}: the port is in use")), "{error}");

    let sender = UdpSocket::bind(loopback(0)).unwrap();
    for datagram in [b"noise".to_vec(), bundle(&[cursors(1, &[(1, 0.25)]), osc!("/glyphloom/page")])] {
        sender.send_to(&datagram, address).unwrap();
    }
    woken.recv_timeout(PATIENCE).unwrap();
    let (mut events, mut commands) = (Vec::new(), Vec::new());
    remote.drain(Instant::now(), &Calibration::default(), &mut events, &mut commands);
    assert_eq!(events, [Event::Point { id: PointerId::FIRST_REMOTE, at: [0.25, 0.5], down: true }]);
    assert_eq!(commands, [Command::TurnPage(1)]);

    drop(remote);
    assert_eq!(woken.try_recv(), Err(mpsc::TryRecvError::Disconnected), "a reader thread is still running");
}

#[test]
fn only_the_sockets_named_are_opened() {
    for osc in [None, Some(loopback(0))] {
        let remote = Remote::open(osc, None, || ()).unwrap();
        assert_eq!((remote.osc_address().is_some(), remote.tuio_address()), (osc.is_some(), None));
    }
}

#[test]
fn announcements_arrive() {
    let receiver = UdpSocket::bind(loopback(0)).unwrap();
    receiver.set_read_timeout(Some(PATIENCE)).unwrap();
    let announcer = Announcer::open(receiver.local_addr().unwrap()).unwrap();
    announcer.heartbeat((1 << 31) + 5, 60.0);
    announcer.solved();
    for expected in [osc!("/glyphloom/heartbeat", 5, 60f32), osc!("/glyphloom/solved")] {
        let mut buffer = [0; 64];
        let length = receiver.recv(&mut buffer).unwrap();
        assert_eq!(buffer[..length], expected);
    }
    assert!(Announcer::open(loopback(0)).is_err());
}
