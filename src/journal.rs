//! The log, on standard error. A problem that repeats is logged once, and the latest is kept for the status file.

use std::{
    cell::Cell,
    collections::VecDeque,
    io::Write,
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, MutexGuard, PoisonError},
};

use log::{Level, LevelFilter, Log, Metadata, Record};

/// How many different problems are remembered.
const MEMORY: usize = 64;

struct Journal {
    seen: VecDeque<String>,
    last_error: Option<String>,
}

static JOURNAL: Mutex<Journal> = Mutex::new(Journal { seen: VecDeque::new(), last_error: None });

thread_local!(static CONTAINING: Cell<bool> = const { Cell::new(false) });

fn journal() -> MutexGuard<'static, Journal> {
    JOURNAL.lock().unwrap_or_else(PoisonError::into_inner)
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
        if record.level() <= Level::Warn {
            let mut journal = journal();
            if record.level() == Level::Error {
                journal.last_error = Some(message.clone());
            }
            if journal.seen.contains(&message) {
                return;
            }
            journal.seen.truncate(MEMORY - 1);
            journal.seen.push_front(message.clone());
        }
        let label = match record.level() {
            Level::Error => "error: ",
            Level::Warn => "warning: ",
            _ => "",
        };
        // A closed log must not stop the show.
        writeln!(std::io::stderr(), "{label}{message}").ok();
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

pub fn last_error() -> Option<String> {
    journal().last_error.clone()
}

/// For a failure that was survived, and so was only logged as a warning.
pub fn keep_as_last_error(message: &str) {
    journal().last_error = Some(message.into());
}

/// Lets a problem be logged again, because it has been mended.
pub fn forget(message: &str) {
    journal().seen.retain(|seen| seen != message);
}
