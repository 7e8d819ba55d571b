//! Why input was dropped. Each kind is logged once, in fixed words, so a sender can neither fill nor write the log.

use std::net::SocketAddr;

use crate::logging;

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

/// Logs the fault in a result, if it is the first of its kind. Returns whether it was.
pub(super) fn report(result: Result<(), Fault>, sender: SocketAddr) -> bool {
    let Err(fault) = result else { return false };
    let what = fault.description();
    logging::warn_once(what, format_args!("dropped {what} from {sender}; more of this kind will not be logged"))
}
