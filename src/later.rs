//! Slow work that a show will need soon, such as its next page. The host has it done on any thread, so a step never
//! does it.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};

use crate::logging;

struct Shared<T> {
    what: &'static str,
    make: Box<dyn Fn() -> Result<T> + Send + Sync>,
    /// None, if it could not be made.
    made: OnceLock<Option<Arc<T>>>,
    handed_out: AtomicBool,
}

/// Its clones share the one result.
pub struct Later<T>(Arc<Shared<T>>);

/// Some slow work for a host to run, on any thread.
pub struct Task(Box<dyn FnOnce() + Send>);

impl Task {
    /// Does the work, or waits for a thread that is doing it already.
    pub fn run(self) {
        self.0();
    }
}

impl<T> Clone for Later<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + Sync + 'static> Later<T> {
    pub fn new(what: &'static str, make: impl Fn() -> Result<T> + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared { what, make: Box::new(make), made: OnceLock::new(), handed_out: AtomicBool::new(false) }))
    }

    pub fn is_done(&self) -> bool {
        self.0.made.get().is_some()
    }

    pub fn get(&self) -> Option<&Arc<T>> {
        self.0.made.get()?.as_ref()
    }

    pub fn make_now(&self) {
        let Shared { what, make, made, .. } = &*self.0;
        made.get_or_init(|| {
            let outcome = logging::contain(make).context("a library crashed").flatten();
            outcome.inspect_err(|error| log::error!("cannot make {what}: {error:#}")).ok().map(Arc::new)
        });
    }

    /// The work, the first time that it is asked for.
    pub fn task(&self) -> Option<Task> {
        let was_handed_out = self.0.handed_out.swap(true, Ordering::Relaxed);
        if was_handed_out || self.is_done() {
            return None;
        }
        let later = self.clone();
        Some(Task(Box::new(move || later.make_now())))
    }
}
