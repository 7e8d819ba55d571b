//! Commands that wait for the next frame, in order of arrival. A newer one takes the place of its like.

use super::fault::Fault;

/// The most settings that can change in one frame.
pub(super) const MAX_SETTINGS: usize = 64;

/// A request from the network. Nothing in it has been validated but its form.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Changes a setting.
    Set {
        /// The setting's dotted name, such as `field.packets`.
        key: String,
        /// Its new value.
        value: Value,
    },
    /// Replaces the text.
    Text(String),
    /// Turns this many pages, backwards if negative. Never 0.
    TurnPage(i32),
    /// Changes to the show of this name.
    Show(String),
    /// Makes a puzzle ready for the next visitor.
    Reset,
}

/// A setting's value as it was sent. Numbers are finite.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// One integer or float. Many senders have no booleans, and send 0 and 1 for a switch.
    Number(f64),
    /// One boolean.
    Bool(bool),
    /// One string.
    Text(String),
    /// Two or more numbers.
    List(Vec<f64>),
}

impl Command {
    fn supersedes(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::Set { key, .. }, Self::Set { key: older_key, .. }) => key == older_key,
            _ => std::mem::discriminant(self) == std::mem::discriminant(older),
        }
    }

    fn is_setting(&self) -> bool {
        matches!(self, Self::Set { .. })
    }
}

#[derive(Default)]
pub(super) struct Commands(Vec<Command>);

impl Commands {
    pub fn push(&mut self, mut command: Command) -> Result<(), Fault> {
        if let Some(index) = self.0.iter().position(|older| command.supersedes(older)) {
            let older = self.0.remove(index);
            if let (Command::TurnPage(by), Command::TurnPage(earlier)) = (&mut command, older) {
                *by = by.saturating_add(earlier);
            }
        } else if command.is_setting() && self.0.iter().filter(|older| older.is_setting()).count() == MAX_SETTINGS {
            return Err(Fault::TooManySettings);
        }
        if command != Command::TurnPage(0) {
            self.0.push(command);
        }
        Ok(())
    }

    pub fn is_waiting(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn drain(&mut self, commands: &mut Vec<Command>) {
        commands.append(&mut self.0);
    }
}
