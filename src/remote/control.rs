//! The `/glyphloom/` addresses: each message becomes one update, by matching its name and arguments.

use std::net::IpAddr;

use rosc::OscType;

use super::commands::{Command, Value};
use super::contacts::{Key, Press, Sample};
use super::fault::Fault;
use super::inbox::Update;
use super::packet::{integer, number, position};

const MAX_KEY_BYTES: usize = 128;

/// Reads a message whose address is `/glyphloom/` followed by `name`.
pub(super) fn interpret(name: &str, args: &[OscType], host: IpAddr) -> Result<Update, Fault> {
    let key = |id| integer(id).map(|id| Key::Osc { host, id });
    let command = match (name, args) {
        ("pointer", [id, x, y, down @ ..]) if down.len() <= 1 => {
            let press = if down.first().map_or(Ok(0.0), number)? > 0.0 { Press::Down } else { Press::Up };
            return Ok(Update::Point(key(id)?, Sample { at: position(x, y)?, press }));
        }
        ("lift", [id]) => return Ok(Update::Lift(key(id)?)),
        ("set", [OscType::String(key), values @ ..]) => setting(key, values)?,
        ("text", [OscType::String(text)]) => Command::Text(text.clone()),
        ("page", []) => Command::TurnPage(1),
        ("page", [by]) => Command::TurnPage(number(by)?.round() as i32),
        ("show", [OscType::String(name)]) => Command::Show(name.clone()),
        // A button sends 1 when it is pressed, and 0 when it is let go.
        ("reset", [] | [_]) => Command::Reset,
        ("pointer" | "lift" | "reset" | "set" | "text" | "page" | "show", _) => return Err(Fault::Arguments),
        _ => setting(&name.strip_prefix("set/").ok_or(Fault::Address)?.replace('/', "."), args)?,
    };
    Ok(Update::Command(command))
}

fn setting(key: &str, values: &[OscType]) -> Result<Command, Fault> {
    // A key may be quoted in an error, so it must not carry line breaks or terminal escapes.
    if !(1..=MAX_KEY_BYTES).contains(&key.len()) || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Fault::Arguments);
    }
    let value = match values {
        [] => return Err(Fault::Arguments),
        [OscType::String(text)] => Value::Text(text.clone()),
        [OscType::Bool(on)] => Value::Bool(*on),
        [single] => Value::Number(number_as_written(single)?),
        several => Value::List(several.iter().map(number_as_written).collect::<Result<_, _>>()?),
    };
    Ok(Command::Set { key: key.into(), value })
}

/// Widens a float through its shortest decimal: 0.1 would otherwise become 0.10000000149 and break a limit of 0.1.
fn number_as_written(arg: &OscType) -> Result<f64, Fault> {
    let exact = number(arg)?;
    Ok(if let OscType::Float(float) = arg { float.to_string().parse().unwrap_or(exact) } else { exact })
}
