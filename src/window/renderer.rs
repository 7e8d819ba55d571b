//! Draws a runtime on the windows: waits for them all, paints them, submits once, and shows them together.

use std::{path::PathBuf, time::Instant};

use anyhow::Result;

use super::{
    health::Health,
    overlay::Overlay,
    present::{Acquired, Content, Presenter},
    screens::Screens,
    screenshots::Screenshots,
    supervisor::Supervisor,
    test_pattern::TestPattern,
    timings::Timings,
};
use crate::{
    engine::{Backend, Engine, gpu::Choice},
    runtime::Runtime,
    stage::{Frame, Stage},
};

pub struct Renderer {
    pub overlay: Overlay,
    pub timings: Timings,
    /// The CPU engine that runs beside the runtime's own, for `--backend both`.
    pub twin: Option<Engine>,
    /// Shown in place of the show.
    pub test_pattern: Option<TestPattern>,
    supervisor: Supervisor,
    screenshots: Screenshots,
    /// Whether a GPU has presented to the windows that are open.
    gpu_has_presented: bool,
}

fn shown<'a>(stage: &'a Stage, pattern: &'a Option<TestPattern>) -> &'a Frame {
    pattern.as_ref().map_or(stage.last_frame(), |pattern| &pattern.frame)
}

impl Renderer {
    /// With two backends, the first is the twin's.
    pub fn new(backends: &[Backend], choice: Choice) -> Self {
        let twin = (backends.len() > 1).then(Engine::cpu);
        Self {
            overlay: Overlay::default(),
            timings: Timings::new(twin.is_some()),
            twin,
            test_pattern: None,
            supervisor: Supervisor::new(backends[backends.len() - 1], choice),
            screenshots: Screenshots::default(),
            gpu_has_presented: false,
        }
    }

    /// Takes a step on each engine, and times them.
    pub fn step(&mut self, runtime: &mut Runtime) -> Result<bool> {
        let start = Instant::now();
        let stepped = runtime.step()?;
        self.timings.of(false).step += start.elapsed();
        if let Some(twin) = self.twin.as_mut().filter(|_| stepped) {
            let start = Instant::now();
            twin.step(runtime.stage.last_frame())?;
            self.timings.of(true).step += start.elapsed();
        }
        Ok(stepped)
    }

    /// Gives the twin the same state as the runtime's engine, after that has taken steps alone.
    pub fn align_twin(&mut self, runtime: &mut Runtime) -> Result<()> {
        self.twin.iter_mut().try_for_each(|twin| twin.load(runtime.engine.state()?))
    }

    /// Gets each window that has been let draw something to paint on. Returns whether they all have it.
    pub fn acquire(&mut self, screens: &mut Screens, engine: &Engine) -> Result<bool> {
        let mut all = true;
        for (index, output) in screens.open().enumerate() {
            let is_wanted = std::mem::take(&mut output.ready);
            if !is_wanted || output.acquired || !output.has_room() {
                continue;
            }
            let presenter = match &mut output.presenter {
                Some(presenter) => presenter,
                vacant => vacant.insert(Presenter::new(&output.window, engine.gpu(), index == 0)?),
            };
            let acquired = presenter.acquire(output.size, output.sabotage.take())?;
            if acquired == Acquired::Lost {
                log::warn!("the window's surface was lost, and is made again");
                output.presenter = None;
            }
            output.acquired = acquired == Acquired::Ready;
            all &= output.acquired;
        }
        Ok(all)
    }

    fn stamp(&mut self, runtime: &mut Runtime, between: f32) -> Result<()> {
        runtime.stage.frame(between);
        if let Some(pattern) = &mut self.test_pattern {
            pattern.follow(&runtime.stage);
        }
        let frame = shown(&runtime.stage, &self.test_pattern);
        for (is_twin, engine) in
            [(false, &mut runtime.engine)].into_iter().chain(self.twin.iter_mut().map(|it| (true, it)))
        {
            let start = Instant::now();
            engine.stamp(frame)?;
            self.timings.of(is_twin).draw += start.elapsed();
        }
        Ok(())
    }

    /// Draws on every window that has been acquired. Returns whether each of them was shown.
    pub fn draw(&mut self, screens: &mut Screens, runtime: &mut Runtime, between: f32) -> Result<bool> {
        self.stamp(runtime, between)?;
        // The surfaces belong to the engine that has just gone.
        if runtime.engine.failure.is_some() {
            return Ok(false);
        }
        let Runtime { stage, engine, .. } = runtime;
        let mut content = Content {
            frame: shown(stage, &self.test_pattern),
            engine,
            twin: self.twin.as_mut(),
            overlay: &mut self.overlay,
            timings: &mut self.timings,
        };
        let mut all = true;
        for (output, panels) in screens.with_panels().filter(|(output, _)| output.acquired) {
            if let Some(presenter) = &mut output.presenter {
                output.acquired = presenter.paint(&output.window, output.size, panels, &mut content)?;
                all &= output.acquired;
            }
        }
        if let Some(gpu) = engine.as_gpu() {
            gpu.submit()?;
            self.gpu_has_presented = true;
        }
        for output in screens.open().filter(|output| output.acquired) {
            output.acquired = false;
            output.presenter.iter_mut().try_for_each(|presenter| presenter.present(&output.window))?;
        }
        if engine.gpu().is_some() {
            self.supervisor.frame_shown();
        }
        self.timings.end_frame(engine);
        Ok(all)
    }

    /// Starts to save the canvas, without the overlay.
    pub fn take_screenshot(&mut self, path: Option<PathBuf>, runtime: &mut Runtime, between: f32) -> Result<()> {
        self.stamp(runtime, between)?;
        let Runtime { stage, engine, .. } = runtime;
        self.screenshots.take(path, engine, shown(stage, &self.test_pattern), stage.scene.viewport.whole())
    }

    pub fn save_screenshots(&mut self, Runtime { stage, engine, .. }: &mut Runtime, health: &Health, may_wait: bool) {
        self.screenshots.save(engine, shown(stage, &self.test_pattern), health, may_wait);
    }

    /// Starts a GPU if it is time to try, and there is a window for it. Returns whether it did.
    pub fn tend_gpu(&mut self, screens: &mut Screens, runtime: &mut Runtime, now: Instant) -> Result<bool> {
        let Some(output) = screens.first().filter(|_| self.supervisor.is_due(now)) else { return Ok(false) };
        let started = self.supervisor.start_gpu(&mut runtime.engine, &output.window, runtime.stage.frame(1.0))?;
        if started {
            self.start_afresh(screens, false);
        }
        Ok(started)
    }

    pub fn switch_engine(&mut self, screens: &mut Screens, engine: &mut Engine) -> Result<()> {
        if self.twin.is_none() && self.supervisor.switch(engine)? {
            self.start_afresh(screens, !cfg!(target_os = "linux"));
        }
        Ok(())
    }

    /// Anything that goes wrong with a GPU hands the show to the CPU. Returns whether the windows need drawing again.
    pub fn survive(&mut self, outcome: Result<()>, screens: &mut Screens, engine: &mut Engine) -> bool {
        let unmended = outcome.or_else(|error| engine.fall_back(error));
        if let Err(error) = &unmended {
            log::error!("{error:#}");
        }
        let has_failed = self.supervisor.notice_failure(engine) || unmended.is_err();
        if has_failed {
            // A frame that failed on Wayland may leave its window waiting for ever.
            let is_spoilt = self.gpu_has_presented || unmended.is_err();
            self.start_afresh(screens, is_spoilt && (!cfg!(target_os = "linux") || screens.paced_by_compositor));
        }
        has_failed
    }

    /// Makes new surfaces after a change of engine. Except on Linux, a window that a GPU has presented to cannot go
    /// back to plain pixels, and must be opened again.
    fn start_afresh(&mut self, screens: &mut Screens, reopen: bool) {
        screens.release(reopen);
        self.timings.forget();
        self.gpu_has_presented = false;
    }
}
