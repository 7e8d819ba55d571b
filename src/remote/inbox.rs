//! Where the reader threads and the frame loop meet: one lock, which the frame loop only ever tries.
//!
//! If a reader holds it, the drain is skipped and that reader asks for another. Waiting would tie the picture to a
//! thread that the system may have just paused.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError, TryLockError};
use std::time::Instant;

use super::calibration::Calibration;
use super::commands::{Command, Commands};
use super::contacts::{Contacts, Key, Sample};
use super::fault::Fault;
use crate::input::Event;

/// One change, decoded and ready to apply.
pub(super) enum Update {
    Point(Key, Sample),
    Lift(Key),
    Command(Command),
}

pub(super) struct Inbox {
    contents: Mutex<(Contacts, Commands)>,
    wake: Box<dyn Fn() + Send + Sync>,
    woken: AtomicBool,
    closed: AtomicBool,
}

impl Inbox {
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { contents: Mutex::default(), wake: Box::new(wake), woken: false.into(), closed: false.into() }
    }

    /// Applies all the updates that fit, so that one drain sees them together.
    pub fn deliver(&self, updates: impl Iterator<Item = Update>, now: Instant) -> Result<(), Fault> {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let (pointers, commands) = &mut *contents;
        let mut result = Ok(());
        for update in updates {
            match update {
                Update::Point(key, sample) => result = result.and(pointers.point(key, sample, now)),
                Update::Lift(key) => pointers.lift(key),
                Update::Command(command) => result = result.and(commands.push(command)),
            }
        }
        let is_waiting = pointers.is_waiting() || commands.is_waiting();
        drop(contents);
        self.wake_if(is_waiting);
        result
    }

    pub fn drain(&self, now: Instant, calibration: &Calibration, events: &mut Vec<Event>, commands: &mut Vec<Command>) {
        // Cleared first, so that a reader who holds the lock now is sure to wake the frame loop again.
        self.woken.store(false, SeqCst);
        let mut contents = match self.contents.try_lock() {
            Ok(contents) => contents,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return,
        };
        let (pointers, waiting_commands) = &mut *contents;
        pointers.drain(now, calibration, events);
        waiting_commands.drain(commands);
        let is_waiting = pointers.is_waiting();
        drop(contents);
        self.wake_if(is_waiting);
    }

    pub fn close(&self) {
        self.closed.store(true, SeqCst);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(SeqCst)
    }

    fn wake_if(&self, is_waiting: bool) {
        if is_waiting && !self.woken.swap(true, SeqCst) {
            (self.wake)();
        }
    }
}
