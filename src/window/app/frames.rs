//! A frame's life: take the steps that are due, ask every window to draw, and draw them once they are let.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Activity, App, CHORES_EVERY};
use crate::{
    engine::{Encoding, State},
    stage::{Frame, Stage},
    window::{
        pattern::Pattern,
        present::{Acquired, Content, Presenter},
        rehearsal::Drill,
    },
};

/// Where the display paces the frames, the timer runs a little ahead of it so that no refresh is missed.
const HEAD_START: f64 = 0.9;

impl App {
    fn interval(&self) -> Duration {
        let paced = self.engine.gpu().is_some() || self.screens.paced_by_compositor;
        let refresh = self.screens.refresh.mul_f64(if paced { HEAD_START } else { 1.0 });
        self.max_fps.map_or(refresh, |fps| refresh.max(Duration::from_secs_f64(1.0 / fps)))
    }

    pub(super) fn advance(&mut self, now: Instant) -> Result<()> {
        self.listen(now);
        let passed = now - std::mem::replace(&mut self.last_wake, now);
        let interval = self.interval();
        let changed = self.programme.advance(&mut self.stage, passed.min(interval.max(CHORES_EVERY / 4)));
        self.dirty |= changed;
        // A new show may fit where the last did not.
        self.screens.moved |= changed && self.screens.panels.is_empty();
        self.arrange();
        let activity = self.activity(now);
        match activity {
            Activity::Running => {
                self.dirty = true;
                (0..self.pace.steps(now, interval)).try_for_each(|_| self.step())?;
            }
            // The clock runs on through a still scene, for the page timer, but stops catching up once anything moves.
            Activity::Still => {
                for _ in 0..self.pace.steps(now, CHORES_EVERY) {
                    self.step()?;
                    if !self.stage.is_still() {
                        self.dirty = true;
                        break;
                    }
                }
            }
            Activity::Paused | Activity::Hidden | Activity::Closed => {
                self.record();
                self.stage.apply_queue();
                self.pace.skip(now);
            }
        }
        if activity != Activity::Running {
            let busy = self.dirty || !self.stage.queued().is_empty() || self.programme.is_busy(&self.stage);
            self.pace.next_frame = if busy { now + interval } else { now };
        }
        if !std::mem::replace(&mut self.was_solved, self.stage.is_solved()) && self.was_solved {
            self.vitals.solved();
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        self.soak.iter_mut().for_each(|soak| soak.crowd.act(&mut self.stage));
        self.record();
        let frame = self.stage.step();
        let idle = self.test_pattern || (frame.cells.is_none() && !frame.cloth_moves);
        for (is_twin, engine) in [(false, Some(&mut self.engine)), (true, self.twin.as_mut())] {
            if let Some(engine) = engine.filter(|_| !idle) {
                let start = Instant::now();
                engine.step(frame)?;
                self.timings.of(is_twin).step += start.elapsed();
            }
        }
        Ok(())
    }

    /// Adds the queued events to the recording. If the disk fails, the show goes on without it.
    pub(super) fn record(&mut self) {
        let (tick, events) = (self.stage.clock.tick, self.stage.queued());
        if let Some(Err(error)) =
            self.recorder.as_mut().filter(|_| !events.is_empty()).map(|it| it.record(tick, events))
        {
            log::error!("{error:#}; recording has stopped");
            self.recorder = None;
        }
    }

    /// Lays the show out again if the windows have changed. If it cannot fit them, they stay black.
    fn arrange(&mut self) {
        if !std::mem::take(&mut self.screens.moved) {
            return;
        }
        let Some(arranged) = self.screens.arrange() else { return };
        let laid_out = arranged.and_then(|(viewport, panels)| {
            let show = self.stage.scene.show.clone();
            if let Some((cues, steps)) = self
                .held
                .as_ref()
                .filter(|(_, steps)| viewport != self.stage.scene.viewport || self.stage.clock.tick != *steps)
            {
                self.stage = Stage::new(show, viewport, cues.clone())?;
                self.twin.iter_mut().chain([&mut self.engine]).try_for_each(|engine| engine.load(State::default()))?;
                for _ in 0..*steps {
                    let frame = self.stage.step();
                    self.twin.iter_mut().chain([&mut self.engine]).try_for_each(|engine| engine.step(frame))?;
                }
                self.pace.between = 1.0;
            } else if viewport != self.stage.scene.viewport {
                self.stage.change(show, viewport)?;
            }
            self.pattern = self.test_pattern.then(|| Pattern::new(viewport, &panels)).transpose()?;
            Ok(panels)
        });
        self.screens.panels = laid_out.inspect_err(|error| log::error!("{error:#}")).unwrap_or_default();
        self.dirty = true;
        self.write_overlay(Instant::now());
    }

    /// Has the engines stamp the picture.
    fn stamp(&mut self) -> Result<()> {
        self.stage.frame(self.pace.between);
        self.pattern.iter_mut().for_each(|pattern| pattern.follow(&self.stage));
        let frame = shown(&self.stage, &self.pattern);
        for (is_twin, engine) in [(false, Some(&mut self.engine)), (true, self.twin.as_mut())] {
            if let Some(engine) = engine {
                let start = Instant::now();
                engine.stamp(frame)?;
                self.timings.of(is_twin).draw += start.elapsed();
            }
        }
        Ok(())
    }

    /// Displays refresh out of step. Waiting for the last of them puts a frame on every panel at once.
    /// Returns whether any window has been given something to paint on.
    pub(super) fn acquire(&mut self, now: Instant) -> bool {
        if self.screens.any_behind(now) {
            return false;
        }
        let acquired = self.acquire_ready();
        let any = acquired.as_ref().is_ok_and(|any| *any);
        self.survive(acquired.map(drop));
        any
    }

    fn acquire_ready(&mut self) -> Result<bool> {
        let mut any = false;
        for (index, output) in self.screens.open().enumerate() {
            let wanted = std::mem::take(&mut output.ready);
            if !wanted || output.acquired || !output.has_room() {
                continue;
            }
            let gpu = self.engine.gpu();
            let presenter = match &mut output.presenter {
                Some(presenter) => presenter,
                vacant => vacant.insert(Presenter::new(&output.window, gpu, index == 0)?),
            };
            let sabotage = self.drill.as_mut().filter(|_| gpu.is_some()).and_then(Drill::next);
            let acquired = presenter.acquire(output.size, sabotage)?;
            if acquired == Acquired::Lost {
                log::warn!("the window's surface was lost, and is made again");
                output.presenter = None;
            }
            output.acquired = acquired == Acquired::Ready;
            self.dirty |= !output.acquired;
            any |= output.acquired;
        }
        Ok(any)
    }

    pub(super) fn draw(&mut self) {
        if self.screens.open().any(|output| output.acquired) {
            let drawn = self.draw_acquired(Instant::now());
            self.survive(drawn);
        }
    }

    fn draw_acquired(&mut self, now: Instant) -> Result<()> {
        if self.activity(now) == Activity::Running {
            self.advance(now)?;
        }
        self.arrange();
        self.stamp()?;
        if self.engine.failure.is_some() {
            return Ok(());
        }
        self.dirty = false;
        let mut content = Content {
            frame: shown(&self.stage, &self.pattern),
            engine: &mut self.engine,
            twin: self.twin.as_mut(),
            overlay: &mut self.overlay,
            timings: &mut self.timings,
        };
        let panels = &self.screens.panels;
        for (seat, output) in self.screens.outputs.iter_mut().enumerate() {
            let Some(output) = output.as_mut().filter(|output| output.acquired) else { continue };
            let own =
                &panels[panels.partition_point(|it| it.seat < seat)..panels.partition_point(|it| it.seat <= seat)];
            if let Some(presenter) = &mut output.presenter {
                output.acquired = presenter.paint(&output.window, output.size, own, &mut content)?;
                self.dirty |= !output.acquired;
            }
        }
        if let Some(gpu) = self.engine.as_gpu() {
            gpu.submit()?;
            self.gpu_has_presented = true;
        }
        for output in self.screens.open().filter(|output| output.acquired) {
            output.acquired = false;
            output.presenter.iter_mut().try_for_each(|presenter| presenter.present(&output.window))?;
        }
        if self.engine.gpu().is_some() {
            self.supervisor.frame_shown();
        }
        self.timings.end_frame(&mut self.engine);
        self.vitals.frames += 1;
        if self.vitals.frames == 1 {
            log::debug!("the first frame is shown");
        }
        Ok(())
    }

    /// Starts to save the canvas, without the overlay.
    pub(super) fn save_picture(&mut self, path: Option<std::path::PathBuf>) -> Result<()> {
        self.stamp()?;
        let (frame, viewport) = (shown(&self.stage, &self.pattern), self.stage.scene.viewport);
        let strips = self.engine.strips(viewport.whole());
        let paintings = strips.map(|strip| self.engine.paint(frame, strip, Encoding::Opaque, Vec::new()));
        self.photographs.push((path, viewport.size, paintings.collect::<Result<_>>()?));
        self.develop_photographs(false);
        Ok(())
    }

    pub(super) fn develop_photographs(&mut self, wait: bool) {
        for (path, size, mut strips) in std::mem::take(&mut self.photographs) {
            if wait || strips.iter_mut().all(|strip| self.engine.is_ready(strip)) {
                let frame = shown(&self.stage, &self.pattern);
                match strips.into_iter().map(|strip| self.engine.collect(strip, frame)).collect::<Result<Vec<_>>>() {
                    Ok(strips) => self.vitals.save_picture(path, size, strips.concat()),
                    Err(error) => log::error!("{error:#}"),
                }
            } else {
                self.photographs.push((path, size, strips));
            }
        }
    }
}

fn shown<'a>(stage: &'a Stage, pattern: &'a Option<Pattern>) -> &'a Frame {
    pattern.as_ref().map_or(stage.last_frame(), |pattern| &pattern.frame)
}
