//! Trouble on purpose, so that an installer can see it survived before the doors open.
//! It stands round the app and upsets it from outside, so the frames that it tests are the usual ones.

use std::time::{Duration, Instant};

use anyhow::Result;
use wgpu::CurrentSurfaceTexture as Answer;
use winit::{
    application::ApplicationHandler, dpi::PhysicalSize, event::WindowEvent, event_loop::ActiveEventLoop,
    window::WindowId,
};

use super::{Nudge, app::App, present::Sabotage};
use crate::{runtime::synthetic::Crowd, soak};

/// Good frames between one failure and the next.
const DRILL_GAP: u64 = 8;
const FAILURES: [(&str, Sabotage); 8] = [
    ("the surface is suboptimal", |real, _| if let Answer::Success(it) = real { Answer::Suboptimal(it) } else { real }),
    ("the surface times out", |_, _| Answer::Timeout),
    ("the surface is occluded", |_, _| Answer::Occluded),
    ("the surface is outdated", |_, _| Answer::Outdated),
    ("the surface is lost", |_, _| Answer::Lost),
    ("the surface is invalid", |_, _| Answer::Validation),
    ("the device is destroyed in the middle of a frame", |real, gpu| {
        gpu.lose();
        real
    }),
    ("passed", |real, _| real),
];
const UPSET_EVERY: Duration = Duration::from_millis(400);
/// Upsets before a reading of memory, during which the window is left at its own size.
const CALM_UPSETS: u32 = 2;

/// Every way to lose a surface, one after another.
#[derive(Default)]
pub struct SurfaceDrill {
    done: usize,
    /// The count of frames at the last failure, or when there was last no GPU to fail.
    calm_since: u64,
}

impl SurfaceDrill {
    fn upset(&mut self, app: &mut App) {
        if app.director.runtime.engine.gpu().is_none() {
            self.calm_since = app.health.frames;
        }
        let next = FAILURES.get(self.done).filter(|_| app.health.frames >= self.calm_since + DRILL_GAP);
        if let Some(((name, sabotage), output)) = next.zip(app.screens.open().next()) {
            log::info!("drill: {name}");
            output.sabotage = Some(*sabotage);
            self.done += 1;
            self.calm_since = app.health.frames;
        }
    }
}

/// Random input, reloads and resizes. Memory is read at the window's own size, a quarter of the way through and at
/// the end.
pub struct Soak {
    crowd: Crowd,
    last_tick: u64,
    random: fastrand::Rng,
    started: Instant,
    length: Duration,
    next_upset: Instant,
    own_size: Option<[u32; 2]>,
    early_memory: Option<f64>,
    calm_upsets: u32,
}

impl Soak {
    pub fn new(length: Duration) -> Self {
        let started = Instant::now();
        Self {
            crowd: Crowd::new(0),
            last_tick: 0,
            random: fastrand::Rng::with_seed(0),
            started,
            length,
            next_upset: started,
            own_size: None,
            early_memory: None,
            calm_upsets: 0,
        }
    }

    /// Returns whether the soak is over.
    fn upset(&mut self, app: &mut App, now: Instant) -> Result<bool> {
        let runtime = &mut app.director.runtime;
        (self.last_tick..runtime.tick()).for_each(|_| self.crowd.act(runtime));
        self.last_tick = runtime.tick();
        let Some(output) = app.screens.open().next().filter(|_| now >= self.next_upset) else { return Ok(false) };
        self.next_upset = now + UPSET_EVERY;
        let own = *self.own_size.get_or_insert(output.size);
        let is_reading_due =
            now >= self.started + if self.early_memory.is_none() { self.length / 4 } else { self.length };
        let [width, height] = if is_reading_due { own } else { own.map(|side| self.random.u32(1..=side)) };
        // Where the answer is immediate, no event follows.
        let granted = output.window.request_inner_size(PhysicalSize::new(width, height));
        output.size = granted.map_or(output.size, Into::into);
        app.screens.moved = true;
        app.director.loader.reload(now);
        self.calm_upsets = if is_reading_due { self.calm_upsets + 1 } else { 0 };
        if self.calm_upsets <= CALM_UPSETS {
            return Ok(false);
        }
        self.calm_upsets = 0;
        let is_over = self.early_memory.is_some();
        if !is_over {
            self.early_memory = Some(soak::resident_mebibytes()?);
        }
        Ok(is_over)
    }

    fn judge(self, app: &mut App) -> Result<()> {
        let memory = soak::check_flat(self.early_memory.unwrap_or_default(), soak::resident_mebibytes()?)?;
        self.crowd.leave(&mut app.director.runtime);
        let settled = soak::check_settles(&mut app.director.runtime)?;
        log::info!("after {} frames {settled}; {memory}", app.health.frames);
        Ok(())
    }
}

pub struct Drilled<'a> {
    pub app: &'a mut App,
    pub surface: Option<SurfaceDrill>,
    pub soak: Option<Soak>,
}

impl ApplicationHandler<Nudge> for Drilled<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.resumed(event_loop);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, nudge: Nudge) {
        self.app.user_event(event_loop, nudge);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        self.app.window_event(event_loop, id, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(drill) = &mut self.surface {
            drill.upset(self.app);
        }
        if let Some(mut soak) = self.soak.take() {
            match soak.upset(self.app, Instant::now()) {
                Ok(false) => self.soak = Some(soak),
                over => {
                    let verdict = over.and_then(|_| soak.judge(self.app));
                    self.app.finish(event_loop, verdict);
                }
            }
        }
        self.app.about_to_wait(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }
}
