//! A fixed table of contacts. Each holds what its sender said last and what the frame loop was told last, and a
//! drain reports the difference. A contact's slot is its pointer id.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use super::calibration::Calibration;
use super::fault::Fault;
use crate::input::{Event, MAX_POINTERS, PointerId};

/// More than can be pointers, so that contacts outside the crop do not keep out those inside it.
pub(super) const MAX_CONTACTS: usize = 4 * MAX_POINTERS;

/// The silence after which a sender is taken for dead.
pub(super) const TIMEOUT: Duration = Duration::from_secs(3);

/// Whose contact this is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    /// The port is left out, because command-line senders use a new one for every message.
    Osc { host: IpAddr, id: i64 },
    /// The profile is left out, because a cursor and a blob with one session id are one finger.
    Tuio { tracker: u64, session: i64 },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Press {
    Up,
    Down,
    /// Down if the calibration says so.
    Touch,
}

/// A contact's state, in its sender's coordinates.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sample {
    pub at: [f32; 2],
    pub press: Press,
}

struct Contact {
    key: Key,
    heard: Instant,
    latest: Sample,
    /// A press or release that was undone before any drain saw it. It gets a frame of its own.
    fleeting: Option<Sample>,
    /// The press that the last drain saw.
    drained_press: Press,
    /// The place and press that the frame loop knows, while this is one of its pointers.
    reported: Option<([f32; 2], bool)>,
    ended: bool,
}

impl Contact {
    /// Reports the next sample, and returns whether the frame loop is now up to date.
    fn report(&mut self, id: PointerId, calibration: &Calibration, has_room: bool, events: &mut Vec<Event>) -> bool {
        let sample = self.fleeting.take().unwrap_or(self.latest);
        self.drained_press = sample.press;
        let down = sample.press == Press::Down || (sample.press == Press::Touch && calibration.touch_presses);
        let state = calibration.place(sample.at).filter(|_| has_room).map(|at| (at, down));
        let needs_a_frame = state.is_some() && self.reported.is_none_or(|(_, was_down)| down && !was_down);
        self.tell(id, state, events);
        let is_current = sample == self.latest && !(self.ended && needs_a_frame);
        if is_current && self.ended {
            self.tell(id, None, events);
        }
        is_current
    }

    fn tell(&mut self, id: PointerId, state: Option<([f32; 2], bool)>, events: &mut Vec<Event>) {
        if std::mem::replace(&mut self.reported, state) != state {
            events.push(state.map_or(Event::Lift(id), |(at, down)| Event::Point { id, at, down }));
        }
    }
}

pub(super) struct Contacts {
    slots: [Option<Contact>; MAX_CONTACTS],
    is_waiting: bool,
}

impl Default for Contacts {
    fn default() -> Self {
        Self { slots: [const { None }; MAX_CONTACTS], is_waiting: false }
    }
}

impl Contacts {
    pub fn point(&mut self, key: Key, sample: Sample, now: Instant) -> Result<(), Fault> {
        let Some(contact) = self.find(key) else {
            let slot = self.slots.iter_mut().find(|slot| slot.is_none()).ok_or(Fault::TooManyContacts)?;
            *slot = Some(Contact {
                key,
                heard: now,
                latest: sample,
                fleeting: None,
                drained_press: Press::Up,
                reported: None,
                ended: false,
            });
            self.is_waiting = true;
            return Ok(());
        };
        let previous = std::mem::replace(&mut contact.latest, sample);
        if previous.press != sample.press && previous.press != contact.drained_press {
            contact.fleeting.get_or_insert(previous);
        }
        contact.heard = now;
        contact.ended = false;
        self.is_waiting |= previous != sample;
        Ok(())
    }

    pub fn lift(&mut self, key: Key) {
        if let Some(contact) = self.find(key) {
            contact.ended = true;
            self.is_waiting = true;
        }
    }

    /// Whether a drain may have something to report.
    pub fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub fn drain(&mut self, now: Instant, calibration: &Calibration, events: &mut Vec<Event>) {
        self.is_waiting = false;
        let was_reported = self.slots.each_ref().map(|slot| slot.as_ref().is_some_and(|c| c.reported.is_some()));
        // Known pointers go first: they keep their places, and their lifts make room for newcomers.
        let known = (0..MAX_CONTACTS).filter(|&index| was_reported[index]);
        let newcomers = (0..MAX_CONTACTS).filter(|&index| !was_reported[index]);
        let mut live = 0;
        for index in known.chain(newcomers) {
            let Some(contact) = &mut self.slots[index] else { continue };
            contact.ended |= now.saturating_duration_since(contact.heard) >= TIMEOUT;
            let id = PointerId(PointerId::FIRST_REMOTE.0 + index as u32);
            let is_current = contact.report(id, calibration, live < MAX_POINTERS, events);
            live += usize::from(contact.reported.is_some());
            self.is_waiting |= !is_current;
            if is_current && contact.ended {
                self.slots[index] = None;
            }
        }
    }

    /// A pointer that has ended is not found, so its lift stands and the same key starts a new one. An ended contact
    /// that was never a pointer is found, so that a burst of taps takes one slot.
    fn find(&mut self, key: Key) -> Option<&mut Contact> {
        self.slots.iter_mut().flatten().find(|c| c.key == key && !(c.ended && c.reported.is_some()))
    }
}
