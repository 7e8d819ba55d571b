//! Keeps a window on a GPU for as long as one works. The CPU engine takes over at once from one that fails. An
//! adapter that never showed a frame is passed over for good; otherwise it is asked for again, less and less often.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use winit::window::Window;

use super::present::check_fits;
use crate::{
    Backend,
    engine::{Engine, gpu::Choice},
    logging::Complaint,
    runtime::Search,
    stage::Frame,
};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Supervisor {
    search: Search,
    /// When to look for a GPU.
    retry: Option<Instant>,
    wait: Duration,
    /// When the last GPU started.
    started: Option<Instant>,
    /// Whether any GPU has shown a frame.
    has_worked: bool,
    /// What was logged when the last one failed.
    complaint: Complaint,
}

impl Supervisor {
    /// A window starts on the CPU, because a device is chosen to suit a window and there is none yet.
    pub fn new(backend: Backend, choice: Choice) -> Self {
        Self {
            search: Search::new(backend, choice),
            retry: (backend != Backend::Cpu).then(Instant::now),
            wait: FIRST_WAIT,
            started: None,
            has_worked: false,
            complaint: Complaint::default(),
        }
    }

    pub fn is_due(&self, now: Instant) -> bool {
        self.retry.is_some_and(|retry| retry <= now)
    }

    pub fn frame_shown(&mut self) {
        self.has_worked = true;
    }

    /// Moves an engine to a GPU with its state. Returns false if there is none to move to.
    pub fn start_gpu(&mut self, engine: &mut Engine, window: &Arc<Window>, frame: &Frame) -> Result<bool> {
        self.retry = None;
        if self.has_worked {
            self.try_later();
        }
        let state = engine.state()?;
        let fits = |gpu: &_| check_fits(gpu, window.inner_size().into());
        let Some(mut found) = self.search.find(frame, &state, Some(window.clone().into()), fits)? else {
            return Ok(false);
        };
        found.keep_lifeline(state);
        *engine = found;
        self.retry = None;
        self.started = Some(Instant::now());
        if self.complaint.withdraw() {
            log::info!("drawing with the GPU engine again");
        }
        Ok(true)
    }

    /// Asks for the other engine. Returns whether the change has been made already.
    pub fn switch(&mut self, engine: &mut Engine) -> Result<bool> {
        if engine.gpu().is_none() {
            self.search.backend = Backend::Gpu;
            self.retry = Some(Instant::now());
            return Ok(false);
        }
        let state = engine.state()?;
        *engine = Engine::cpu();
        engine.load(state).map(|()| true)
    }

    /// Returns whether the engine has fallen back on the CPU since the last call.
    pub fn notice_failure(&mut self, engine: &mut Engine) -> bool {
        let Some(failure) = engine.failure.take() else { return false };
        self.complaint.raise(failure);
        if !self.has_worked {
            self.search.pass_over_last();
            self.retry = Some(Instant::now());
            return true;
        }
        if self.started.is_some_and(|started| started.elapsed() > LONGEST_WAIT) {
            self.wait = FIRST_WAIT;
        }
        self.try_later();
        true
    }

    fn try_later(&mut self) {
        self.retry = Some(Instant::now() + self.wait);
        self.wait = (self.wait * 2).min(LONGEST_WAIT);
    }
}
