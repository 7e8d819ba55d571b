//! Why input was dropped. Each kind is logged once, in fixed words, so a sender can neither fill nor write the log.

use std::net::SocketAddr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Malformed,
    Oversized,
    Address,
    Arguments,
    NotFinite,
    OtherProtocol,
    TooManySettings,
    TooManyContacts,
    TooManyTrackers,
}

impl Fault {
    fn description(self) -> &'static str {
        match self {
            Self::Malformed => "a packet that is not valid OSC",
            Self::Oversized => "a packet with too many arguments or too much nesting",
            Self::Address => "a message to an unknown address",
            Self::Arguments => "a message with the wrong arguments",
            Self::NotFinite => "a message with NaN or an infinity",
            Self::OtherProtocol => "a message to the wrong port (--tuio takes /tuio/, --osc takes /glyphloom/)",
            Self::TooManySettings => "a setting beyond the limit for one frame",
            Self::TooManyContacts => "a pointer beyond the limit",
            Self::TooManyTrackers => "a tracker beyond the limit",
        }
    }
}

/// The kinds of fault met so far, one bit each.
#[derive(Clone, Copy, Default)]
pub(super) struct Faults(u16);

impl Faults {
    /// Notes the fault in `result`, and returns it if it is the first of its kind.
    pub fn first(&mut self, result: Result<(), Fault>) -> Option<Fault> {
        let fault = result.err()?;
        let bit = 1 << fault as u16;
        let is_first = self.0 & bit == 0;
        self.0 |= bit;
        is_first.then_some(fault)
    }

    pub fn log(&mut self, result: Result<(), Fault>, sender: SocketAddr) {
        if let Some(fault) = self.first(result) {
            log::warn!("dropped {} from {sender}; more of this kind will not be logged", fault.description());
        }
    }
}
