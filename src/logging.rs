//! The log, on standard error. This is the one place where a problem that repeats is logged once.

use std::{
    cell::Cell,
    collections::VecDeque,
    fmt,
    io::Write,
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, MutexGuard, PoisonError},
};

use log::{Level, LevelFilter, Log, Metadata, Record};

/// How many different problems are remembered.
const MEMORY: usize = 64;

struct Problems {
    seen: VecDeque<String>,
    last_error: Option<String>,
}

static PROBLEMS: Mutex<Problems> = Mutex::new(Problems { seen: VecDeque::new(), last_error: None });

thread_local!(static CONTAINING: Cell<bool> = const { Cell::new(false) });

fn problems() -> MutexGuard<'static, Problems> {
    PROBLEMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Notes a problem, and returns whether it is new.
fn note(problem: &str) -> bool {
    let seen = &mut problems().seen;
    let is_new = !seen.iter().any(|it| it == problem);
    if is_new {
        seen.truncate(MEMORY - 1);
        seen.push_front(problem.into());
    }
    is_new
}

struct Logger;

impl Log for Logger {
    /// Libraries speak only when the user asks for everything.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("glyphloom")
            || (log::max_level() >= Level::Debug && metadata.level() <= Level::Warn)
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let message = record.args().to_string();
        if record.level() == Level::Error {
            problems().last_error = Some(message.clone());
        }
        let is_worth_saying = record.level() > Level::Warn || note(&message);
        let label = match record.level() {
            Level::Error => "error: ",
            Level::Warn => "warning: ",
            _ => "",
        };
        if is_worth_saying {
            // A closed log must not stop the show.
            writeln!(std::io::stderr(), "{label}{message}").ok();
        }
    }

    fn flush(&self) {}
}

pub fn start(verbose: bool) {
    log::set_logger(&Logger).ok();
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| if CONTAINING.get() { log::debug!("{panic}") } else { report(panic) }));
    log::set_max_level(if verbose { LevelFilter::Debug } else { LevelFilter::Info });
}

/// Calls into a library that is known to panic where it should return an error.
pub fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    let outer = CONTAINING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINING.set(outer);
    outcome.ok()
}

/// Warns of the first problem of a kind, for kinds whose wording varies. Returns whether this was it.
pub fn warn_once(kind: &str, message: fmt::Arguments) -> bool {
    let is_new = note(kind);
    if is_new {
        log::warn!("{message}");
    }
    is_new
}

pub fn last_error() -> Option<String> {
    problems().last_error.clone()
}

/// A problem that lasts until it is mended. After that, it will be logged again if it returns.
#[derive(Default)]
pub struct Complaint(Option<String>);

impl Complaint {
    /// Makes it the latest error, and logs it unless that has been done.
    pub fn raise(&mut self, message: String) {
        log::error!("{message}");
        self.0 = Some(message);
    }

    /// Returns whether there was one.
    pub fn withdraw(&mut self) -> bool {
        let Some(message) = self.0.take() else { return false };
        problems().seen.retain(|seen| *seen != message);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_problem_is_new_once_and_again_after_it_is_mended() {
        assert_eq!([1, 2].map(|sender| warn_once("a kind", format_args!("from {sender}"))), [true, false]);
        let mut complaint = Complaint::default();
        complaint.raise("a broken save".into());
        note("a broken save");
        assert!(!note("a broken save") && complaint.withdraw() && note("a broken save") && !complaint.withdraw());
    }
}
