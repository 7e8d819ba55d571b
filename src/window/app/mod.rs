//! The event loop's handler: it carries events to the director, and the director's frames to the renderer.
//!
//! A frame goes: ask the windows to draw; once all are let, acquire their surfaces, which may wait for the display;
//! let the input that came meanwhile in; and only then step and paint.

mod controls;
mod housekeeping;

use std::time::{Duration, Instant};

use anyhow::Result;
use controls::Controls;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow},
    window::WindowId,
};

use super::{
    Nudge, Options,
    director::{Activity, Director, Display, IDLE_INTERVAL, Loader, Playlist},
    health::Health,
    renderer::Renderer,
    screens::Screens,
    speaker::Speaker,
    take::Take,
    test_pattern::TestPattern,
};
use crate::{Viewport, remote::Announcer, runtime::Runtime, show::STEPS_PER_SECOND, stage::Setup};

/// Where the display paces the frames, the timer runs a little ahead of it so that no refresh is missed.
const HEAD_START: f64 = 0.9;

pub struct App {
    pub outcome: Result<()>,
    pub director: Director,
    pub screens: Screens,
    pub health: Health,
    renderer: Renderer,
    controls: Controls,
    take: Option<Take>,
    speaker: Option<Speaker>,
    max_fps: Option<f64>,
    shows_test_pattern: bool,
    next_housekeeping: Instant,
}

impl App {
    pub fn new(options: Options, reduces_motion: bool, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let now = Instant::now();
        let [width, height] = options.plan.size.unwrap_or(options.plan.default_size);
        let viewport = Viewport::new(width, height)?.scaled(options.plan.scale.unwrap_or(1.0))?;
        let mut playlist = Playlist::new(options.playlist, options.dwell, options.hours, now);
        playlist.look_at_clock(now, housekeeping::local_time);
        let loader = Loader::new(&options.show, playlist.first(), options.flags, reduces_motion)?;
        let held_tick = options.paused_at.map(|at| (at * STEPS_PER_SECOND).round() as u64);
        let setup = Setup { first_tick: held_tick.unwrap_or(0), ..options.setup };
        let runtime = Runtime::playing(options.show, viewport, setup, options.replay.as_ref())?;
        let mut director = Director::new(runtime, playlist, loader, held_tick, now)?;
        Ok(Self {
            outcome: Ok(()),
            controls: Controls::new(&options.senses, options.kiosk, wake)?,
            health: Health::new(options.reporting)?,
            take: options.record.map(|path| Take::start(&path, &mut director.runtime)).transpose()?,
            speaker: (!options.mute).then(Speaker::default),
            director,
            screens: Screens::new(options.plan, options.kiosk),
            renderer: Renderer::new(options.backends, options.choice),
            max_fps: options.max_fps,
            shows_test_pattern: options.test_pattern,
            next_housekeeping: now,
        })
    }

    pub fn finish(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        self.outcome = outcome;
        event_loop.exit();
    }

    fn display(&self, now: Instant) -> Display {
        let is_paced = self.director.runtime.engine.gpu().is_some() || self.screens.paced_by_compositor;
        let refresh = self.screens.refresh.mul_f64(if is_paced { HEAD_START } else { 1.0 });
        Display {
            is_visible: self.screens.any_visible(now),
            always_moves: self.shows_test_pattern,
            interval: self.max_fps.map_or(refresh, |fps| refresh.max(Duration::from_secs_f64(1.0 / fps))),
        }
    }

    fn survive(&mut self, outcome: Result<()>) {
        if self.renderer.survive(outcome, &mut self.screens, &mut self.director.runtime.engine) {
            self.director.redraw();
        }
    }

    fn advance(&mut self, now: Instant) -> Result<()> {
        self.listen(now);
        self.arrange();
        let was_solved = self.director.runtime.stage.is_solved();
        let display = self.display(now);
        let advanced = self.director.advance(now, display, |runtime| self.renderer.step(runtime));
        if self.director.runtime.stage.is_solved() && !was_solved {
            self.health.announce(Announcer::solved);
        }
        self.write_take();
        self.follow_the_sound(now);
        advanced
    }

    fn follow_the_sound(&mut self, now: Instant) {
        let (stage, is_running) =
            (&self.director.runtime.stage, self.director.activity(self.display(now)) == Activity::Running);
        let second = (stage.conductor.position as f64 - 1.0 + f64::from(self.director.between())) / STEPS_PER_SECOND;
        let path = Some(&*stage.show.settings.score.sound).filter(|path| is_running && !path.is_empty());
        let lead = self.speaker.as_mut().map_or(0.0, |it| it.follow(path.map(|path| (path, second.max(0.0))), now));
        self.director.pace.lag = lead;
    }

    fn write_take(&mut self) {
        if let Some(take) = &mut self.take {
            take.append(&mut self.director.runtime);
        }
    }

    /// Lays the show out again if the windows have changed. If it cannot fit them, they stay blank.
    fn arrange(&mut self) {
        let Some(arranged) = self.screens.arrange_if_moved() else { return };
        let laid_out = arranged.and_then(|(viewport, panels)| {
            let tick = self.director.runtime.tick();
            self.director.resize(viewport)?;
            if tick == 0 || self.director.is_holding() {
                self.renderer.align_twin(&mut self.director.runtime)?;
            }
            self.renderer.test_pattern =
                self.shows_test_pattern.then(|| TestPattern::new(viewport, &panels)).transpose()?;
            Ok(panels)
        });
        self.screens.panels = laid_out.inspect_err(|error| log::error!("{error:#}")).unwrap_or_default();
        self.write_overlay(Instant::now());
    }

    /// Displays refresh out of step, and waiting for the last of them puts a frame on every panel at once.
    /// Returns whether any window was waiting.
    fn acquire(&mut self, now: Instant) -> bool {
        if self.screens.any_behind(now) || !self.screens.open().any(|output| output.ready) {
            return false;
        }
        let acquired = self.renderer.acquire(&mut self.screens, &self.director.runtime.engine);
        if !matches!(acquired, Ok(true)) {
            self.director.postpone(now, self.display(now));
        }
        self.survive(acquired.map(drop));
        true
    }

    fn draw(&mut self) {
        if self.screens.open().any(|output| output.acquired) {
            let drawn = self.step_and_draw(Instant::now());
            self.survive(drawn);
        }
    }

    fn step_and_draw(&mut self, now: Instant) -> Result<()> {
        if self.director.activity(self.display(now)) == Activity::Running {
            self.advance(now)?;
        }
        self.arrange();
        let between = self.director.between();
        let is_everywhere = self.screens.open().all(|output| output.acquired || !output.is_visible(now));
        if self.renderer.draw(&mut self.screens, &mut self.director.runtime, between)? && is_everywhere {
            self.director.drawn();
        }
        self.health.count_frame();
        Ok(())
    }

    /// A running show steps when its frame is drawn. Any other must be kept up without one.
    fn start_frame(&mut self, now: Instant) {
        if self.director.activity(self.display(now)) != Activity::Running {
            let advanced = self.advance(now);
            self.survive(advanced);
        }
        if self.director.wants_frame(self.display(now)) {
            self.screens.ask_to_draw(now);
        }
    }
}

impl ApplicationHandler<Nudge> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let started = self.screens.start(event_loop).and_then(|()| self.tend_gpu(Instant::now()));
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
            WindowEvent::Resized(size) => {
                output.size = size.into();
                self.screens.moved = true;
            }
            WindowEvent::ScaleFactorChanged { .. } => self.screens.moved = true,
            WindowEvent::Occluded(occluded) => {
                output.occluded = occluded;
                self.director.redraw();
            }
            // Windows runs a loop of its own while a window is dragged.
            WindowEvent::Moved(_) if cfg!(windows) => self.about_to_wait(event_loop),
            WindowEvent::CloseRequested if !self.controls.is_kiosk => event_loop.exit(),
            _ => self.control(event_loop, seat, &event),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if event_loop.exiting() {
            return;
        }
        let has_waited = self.acquire(Instant::now());
        if has_waited && self.director.runtime.engine.gpu().is_some() {
            return event_loop.set_control_flow(ControlFlow::Poll);
        }
        self.draw();
        let now = Instant::now();
        if now >= self.next_housekeeping {
            self.next_housekeeping = now + IDLE_INTERVAL;
            self.keep_house(event_loop, now);
        }
        if self.screens.moved {
            self.director.redraw();
        }
        if self.director.is_due(now) && !self.screens.any_behind(now) {
            self.start_frame(now);
        }
        let frame = self.director.next_wake(now, self.display(now)).filter(|_| !self.screens.any_behind(now));
        event_loop.set_control_flow(ControlFlow::WaitUntil(
            frame.map_or(self.next_housekeeping, |it| it.min(self.next_housekeeping)),
        ));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.director.runtime.apply_input();
        self.write_take();
        self.renderer.save_screenshots(&mut self.director.runtime, &self.health, true);
        self.screens.close();
    }
}
