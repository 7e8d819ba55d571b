//! A datagram becomes a flat list of messages: bundles are opened here, and rosc decodes each message.
//!
//! rosc is not given whole datagrams. It recurses without limit into bundles, and into arrays when it frees them,
//! so 64 KB can overflow the stack. It also keeps the first half of a damaged bundle.

use rosc::{OscMessage, OscPacket, OscType};

use super::fault::Fault;

const MAX_BUNDLE_DEPTH: usize = 8;
const MAX_ARRAYS: usize = 8;
const MAX_ARGUMENTS: usize = 1024;
const TIME_TAG_BYTES: usize = 8;

/// The messages in order, with arrays spread into their arguments. Time tags are ignored.
pub(super) fn decode(datagram: &[u8]) -> Result<Vec<OscMessage>, Fault> {
    let mut messages = Vec::new();
    open(datagram, 0, &mut messages)?;
    Ok(messages)
}

fn open(packet: &[u8], depth: usize, messages: &mut Vec<OscMessage>) -> Result<(), Fault> {
    let Some(bundle) = packet.strip_prefix(b"#bundle\0") else {
        messages.push(decode_message(packet)?);
        return Ok(());
    };
    if depth == MAX_BUNDLE_DEPTH {
        return Err(Fault::Oversized);
    }
    let mut elements = bundle.get(TIME_TAG_BYTES..).ok_or(Fault::Malformed)?;
    while !elements.is_empty() {
        let (size, rest) = elements.split_first_chunk().ok_or(Fault::Malformed)?;
        let (element, rest) = rest.split_at_checked(u32::from_be_bytes(*size) as usize).ok_or(Fault::Malformed)?;
        open(element, depth + 1, messages)?;
        elements = rest;
    }
    Ok(())
}

fn decode_message(packet: &[u8]) -> Result<OscMessage, Fault> {
    let (address, rest) = split_string(packet)?;
    let (tags, _) = split_string(rest)?;
    let count = |bracket| tags.iter().filter(|&&tag| tag == bracket).count();
    if !address.starts_with(b"/") || !tags.starts_with(b",") || count(b'[') != count(b']') {
        return Err(Fault::Malformed);
    }
    if tags.len() > 1 + MAX_ARGUMENTS || count(b'[') > MAX_ARRAYS {
        return Err(Fault::Oversized);
    }
    let Ok((_, OscPacket::Message(message))) = rosc::decoder::decode_udp(packet) else { return Err(Fault::Malformed) };
    let mut args = Vec::with_capacity(message.args.len());
    spread(message.args, &mut args);
    Ok(OscMessage { addr: message.addr, args })
}

/// An OSC string, and what follows its one to four zero bytes.
fn split_string(bytes: &[u8]) -> Result<(&[u8], &[u8]), Fault> {
    let length = bytes.iter().position(|&byte| byte == 0).ok_or(Fault::Malformed)?;
    Ok((&bytes[..length], bytes.get((length + 1).next_multiple_of(4)..).ok_or(Fault::Malformed)?))
}

fn spread(args: Vec<OscType>, flat: &mut Vec<OscType>) {
    for arg in args {
        match arg {
            OscType::Array(array) => spread(array.content, flat),
            other => flat.push(other),
        }
    }
}

/// Any numeric or boolean argument, if it is finite. Senders differ in which they can send.
pub(super) fn number(arg: &OscType) -> Result<f64, Fault> {
    let number = match *arg {
        OscType::Int(int) => int.into(),
        OscType::Long(long) => long as f64,
        OscType::Float(float) => float.into(),
        OscType::Double(double) => double,
        OscType::Bool(on) => on.into(),
        _ => return Err(Fault::Arguments),
    };
    if number.is_finite() { Ok(number) } else { Err(Fault::NotFinite) }
}

/// An id or a count, from any kind of number.
pub(super) fn integer(arg: &OscType) -> Result<i64, Fault> {
    match *arg {
        OscType::Long(long) => Ok(long),
        _ => Ok(number(arg)?.round() as i64),
    }
}

/// A place in the sender's coordinates, which may lie outside 0..1.
pub(super) fn position(x: &OscType, y: &OscType) -> Result<[f32; 2], Fault> {
    Ok([number(x)? as f32, number(y)? as f32])
}
