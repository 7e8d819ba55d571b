//! Which engines are running. The CPU engine is always there to fall back on, and a GPU is asked for again, less
//! and less often, until it returns.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use winit::window::Window;

use super::present::check_fits;
use crate::{
    Backend,
    engine::{
        Engine,
        gpu::{self, Choice, Gpu},
    },
    journal,
    stage::Frame,
};

const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// The share of a timing that each new measurement replaces.
const SMOOTHING: f64 = 0.1;

#[derive(Clone, Copy)]
pub enum Phase {
    Step,
    Stamp,
    Paint,
}

pub struct Engines {
    /// One, or the CPU's and the GPU's side by side.
    pub running: Vec<Engine>,
    /// The device that windows are presented with, if any.
    pub gpu: Option<Gpu>,
    /// Each engine's milliseconds in each phase, while statistics are shown.
    pub timings: Option<[[f64; 3]; 2]>,
    /// What to ask for at `retry`.
    wanted: Backend,
    choice: Choice,
    retry: Option<Instant>,
    wait: Duration,
    /// When the last GPU started, unless none ever has.
    started: Option<Instant>,
    was_software: bool,
    /// What was logged when it failed.
    complaint: Option<String>,
}

impl Engines {
    /// Starts on the CPU, because a device is chosen to suit a window and there is none yet.
    pub fn new(backends: &[Backend], choice: Choice) -> Self {
        let wanted = backends[backends.len() - 1];
        let (running, retry) = (backends.iter().map(|_| Engine::cpu()).collect(), Some(Instant::now()));
        let timings = (backends.len() > 1).then(Default::default);
        Self {
            running,
            gpu: None,
            timings,
            wanted,
            choice,
            retry: retry.filter(|_| wanted != Backend::Cpu),
            wait: FIRST_WAIT,
            started: None,
            was_software: false,
            complaint: None,
        }
    }

    pub fn has_had_gpu(&self) -> bool {
        self.started.is_some()
    }

    pub fn is_due(&self, now: Instant) -> bool {
        self.retry.is_some_and(|retry| retry <= now)
    }

    /// Moves the last engine to the GPU with its state. Returns false if `auto` finds none at the start.
    pub fn start_gpu(&mut self, window: &Arc<Window>, frame: &Frame) -> Result<bool> {
        self.retry = None;
        let (size, window) = (window.inner_size().into(), Some(window.clone().into()));
        let gpu = match self.started {
            None => Gpu::for_backend(self.wanted, &self.choice, window),
            // A software adapter must not take the place of a card that is slow to come back.
            Some(_) => Gpu::open(&self.choice, self.was_software, window).map(Some),
        };
        let mut take_over = |gpu: Option<Gpu>| {
            let (Some(gpu), Some(last)) = (gpu, self.running.last_mut()) else { return Ok(false) };
            check_fits(&gpu, size)?;
            let mut engine = Engine::on(Some(&gpu))?;
            engine.load(last.state()?)?;
            engine.stamp(frame)?;
            self.was_software = gpu::is_software(&gpu.adapter);
            self.complaint.take().inspect(|it| journal::forget(it));
            (*last, self.gpu, self.started) = (engine, Some(gpu), Some(Instant::now()));
            Ok(true)
        };
        gpu.and_then(&mut take_over).inspect_err(|_| self.try_later())
    }

    /// Asks for the other engine. Returns whether the change has been made already.
    pub fn switch(&mut self) -> bool {
        let (on_gpu, alone) = (self.gpu.is_some(), self.running.len() == 1);
        if alone && on_gpu {
            self.stop_gpu();
        } else if alone {
            (self.wanted, self.retry) = (Backend::Gpu, Some(Instant::now()));
        }
        alone && on_gpu
    }

    pub fn recover(&mut self, error: &anyhow::Error) {
        log::error!(
            "{}",
            self.complaint.insert(format!("{error:#}; carrying on with the CPU engine until the GPU returns"))
        );
        if self.started.is_some_and(|started| started.elapsed() > LONGEST_WAIT) {
            self.wait = FIRST_WAIT;
        }
        self.stop_gpu();
        self.try_later();
    }

    /// The state comes along if the device can still give it, or else the cloth starts at rest.
    fn stop_gpu(&mut self) {
        let mut engine = Engine::cpu();
        if let Some(state) = self.running.iter_mut().find_map(|it| it.state().ok()) {
            engine.load(state).ok();
        }
        self.running.pop();
        self.running.push(engine);
        self.gpu = None;
    }

    fn try_later(&mut self) {
        self.retry = self.started.map(|_| Instant::now() + self.wait);
        self.wait = (self.wait * 2).min(LONGEST_WAIT);
    }

    pub fn each(&mut self, phase: Phase, mut work: impl FnMut(&mut Engine) -> Result<()>) -> Result<()> {
        (0..self.running.len()).try_for_each(|index| self.run(index, phase, &mut work))
    }

    /// Does some work on one engine and, while timings are kept, waits for it to finish.
    pub fn run(&mut self, index: usize, phase: Phase, work: impl FnOnce(&mut Engine) -> Result<()>) -> Result<()> {
        let (start, engine) = (Instant::now(), &mut self.running[index]);
        work(engine)?;
        if let Some(timing) = self.timings.as_mut().map(|timings| &mut timings[index][phase as usize]) {
            engine.wait()?;
            *timing += (start.elapsed().as_secs_f64() * 1e3 - *timing) * SMOOTHING;
        }
        Ok(())
    }
}
