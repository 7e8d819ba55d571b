//! The event loop's handler. It wakes for a frame, for input, or four times a second for its chores.

mod chores;
mod controls;
mod frames;

use std::time::{Duration, Instant};

use anyhow::Result;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow},
    window::WindowId,
};

use super::{
    Nudge, Options,
    hands::Hands,
    keys::Keys,
    overlay::Overlay,
    pace::Pace,
    pattern::Pattern,
    programme::Programme,
    rehearsal::{Drill, Soak},
    screens::Screens,
    supervisor::Supervisor,
    timings::Timings,
    vitals::Vitals,
};
use crate::{
    Show, Viewport,
    engine::{Engine, Painting},
    input::{Event, recording::Recorder},
    remote::{Command, Remote},
    stage::{Cues, Stage},
};

const CHORES_EVERY: Duration = Duration::from_millis(250);

/// Why the picture is, or is not, moving.
#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Running,
    Still,
    Paused,
    Hidden,
    Closed,
}

pub struct App {
    pub outcome: Result<()>,
    stage: Stage,
    engine: Engine,
    twin: Option<Engine>,
    supervisor: Supervisor,
    timings: Timings,
    gpu_has_presented: bool,
    photographs: Vec<(Option<std::path::PathBuf>, [u32; 2], Vec<Painting>)>,
    screens: Screens,
    programme: Programme,
    vitals: Vitals,
    overlay: Overlay,
    hands: Hands,
    keys: Keys,
    remote: Option<(Remote, Vec<Event>, Vec<Command>)>,
    recorder: Option<Recorder>,
    pace: Pace,
    max_fps: Option<f64>,
    last_wake: Instant,
    next_chores: Instant,
    /// The picture has changed in some way that no step shows.
    dirty: bool,
    paused: bool,
    /// How to reach the moment that `--at` holds again, on a canvas of another size.
    held: Option<(Cues, u64)>,
    was_solved: bool,
    help: bool,
    kiosk: bool,
    test_pattern: bool,
    pattern: Option<Pattern>,
    drill: Option<Drill>,
    soak: Option<Soak>,
}

impl App {
    pub fn new(
        options: Options,
        programme: Programme,
        show: Show,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        let [width, height] = options.plan.size.unwrap_or(options.plan.default_size);
        let viewport = Viewport::new(width, height)?.scaled(options.plan.scale.unwrap_or(1.0))?;
        let mut stage = Stage::new(show, viewport, options.cues.clone())?;
        stage.brightness = f32::from(programme.open);
        let listens = options.osc.is_some() || options.tuio.is_some();
        let remote = listens.then(|| Remote::open(options.osc, options.tuio, wake)).transpose()?;
        let now = Instant::now();
        let mut timings = Timings::default();
        timings.shown = options.backends.len() > 1;
        Ok(Self {
            outcome: Ok(()),
            stage,
            engine: Engine::cpu(),
            twin: (options.backends.len() > 1).then(Engine::cpu),
            supervisor: Supervisor::new(options.backends[options.backends.len() - 1], options.choice),
            timings,
            gpu_has_presented: false,
            photographs: Vec::new(),
            screens: Screens::new(options.plan, options.kiosk),
            programme,
            vitals: Vitals::new(options.reporting)?,
            overlay: Overlay::default(),
            hands: Hands::default(),
            keys: Keys::default(),
            remote: remote.map(|remote| (remote, Vec::new(), Vec::new())),
            recorder: options.record.as_deref().map(Recorder::create).transpose()?,
            pace: Pace::new(now),
            max_fps: options.max_fps,
            last_wake: now,
            next_chores: now,
            dirty: true,
            paused: options.paused_at.is_some(),
            held: options.paused_at.map(|at| (options.cues, (at * crate::show::STEPS_PER_SECOND).round() as u64)),
            was_solved: false,
            help: false,
            kiosk: options.kiosk,
            test_pattern: options.test_pattern,
            pattern: None,
            drill: options.drill.then(Drill::default),
            soak: options.soak.map(Soak::new),
        })
    }

    fn activity(&self, now: Instant) -> Activity {
        match () {
            () if !self.programme.open && self.stage.brightness == 0.0 => Activity::Closed,
            () if !self.screens.any_visible(now) => Activity::Hidden,
            () if self.paused => Activity::Paused,
            () if self.stage.is_still() && !self.test_pattern && self.soak.is_none() => Activity::Still,
            () => Activity::Running,
        }
    }

    fn finish(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        self.outcome = outcome;
        event_loop.exit();
    }

    /// Anything that goes wrong with a GPU hands the show to the CPU.
    fn survive(&mut self, outcome: Result<()>) {
        let unmended = outcome.or_else(|error| self.engine.fall_back(error));
        if let Err(error) = &unmended {
            log::error!("{error:#}");
        }
        if self.supervisor.notice_failure(&mut self.engine) || unmended.is_err() {
            // A frame that failed on Wayland may leave its window waiting for ever. Elsewhere than Linux, a window
            // that a GPU has presented to cannot go back to plain pixels.
            let is_spoilt = self.gpu_has_presented || unmended.is_err();
            self.start_afresh(is_spoilt && (!cfg!(target_os = "linux") || self.screens.paced_by_compositor));
        }
    }

    /// Makes new surfaces and stamps, and perhaps new windows, after a change of engine.
    fn start_afresh(&mut self, reopen: bool) {
        self.screens.release(reopen);
        self.timings.forget();
        self.gpu_has_presented = false;
        self.dirty = true;
    }
}

impl ApplicationHandler<Nudge> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let started = self.screens.start(event_loop).and_then(|()| self.tend_engines(Instant::now()));
        if started.is_err() {
            self.finish(event_loop, started);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, nudge: Nudge) {
        match nudge {
            Nudge::Wake => {}
            Nudge::Quit => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(seat) = self.screens.seat_of(id) else { return };
        let Some(output) = &mut self.screens.outputs[seat] else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let was_asked = output.asked.take().is_some();
                output.ready = true;
                // While a window is being resized, some systems call nothing else.
                if !was_asked {
                    self.acquire(Instant::now());
                    self.draw();
                }
            }
            WindowEvent::Resized(size) => (output.size, self.screens.moved) = (size.into(), true),
            WindowEvent::ScaleFactorChanged { .. } => self.screens.moved = true,
            WindowEvent::Occluded(occluded) => (output.occluded, self.dirty) = (occluded, true),
            // Windows runs a loop of its own while a window is dragged.
            WindowEvent::Moved(_) if cfg!(windows) => self.about_to_wait(event_loop),
            WindowEvent::CloseRequested if !self.kiosk => event_loop.exit(),
            _ => self.control(event_loop, seat, &event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if event_loop.exiting() {
            return;
        }
        let now = Instant::now();
        if now >= self.next_chores {
            self.next_chores = now + CHORES_EVERY;
            self.do_chores(event_loop, now);
        }
        if self.acquire(now) && self.engine.gpu().is_some() {
            // That may have taken until the display's refresh. Input that came meanwhile belongs in this frame.
            return event_loop.set_control_flow(ControlFlow::Poll);
        }
        self.draw();
        let now = Instant::now();
        if now >= self.pace.next_frame && !self.screens.any_behind(now) {
            if self.activity(now) != Activity::Running {
                let advanced = self.advance(now);
                self.survive(advanced);
            }
            if self.dirty || self.activity(now) == Activity::Running {
                self.screens.ask_to_draw(now);
            }
        }
        let wanted = self.dirty || !self.stage.queued().is_empty() || self.screens.moved;
        let busy = self.programme.is_busy(&self.stage) || self.activity(now) == Activity::Running;
        let frame_due = (busy || (wanted && self.screens.any_visible(now)) || now < self.pace.next_frame)
            && !self.screens.any_behind(now);
        let wake = if frame_due { self.next_chores.min(self.pace.next_frame) } else { self.next_chores };
        event_loop.set_control_flow(ControlFlow::WaitUntil(wake));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.record();
        self.develop_photographs(true);
        self.screens.close();
    }
}
