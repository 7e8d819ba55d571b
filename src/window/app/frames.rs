//! A frame's life: take the steps that are due, ask every window to draw, and draw them once they are let.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Activity, App, CHORES_EVERY};
use crate::{
    engine::{Encoding, State},
    stage::{Frame, Stage},
    window::{
        engines::Phase,
        pattern::Pattern,
        present::{Outcome, Picture, Presenter},
        rehearsal::Drill,
    },
};

/// Where the display paces the frames, the timer runs a little ahead of it so that no refresh is missed.
const HEAD_START: f64 = 0.9;

impl App {
    fn interval(&self) -> Duration {
        let paced = self.engines.gpu.is_some() || self.screens.paced_by_compositor;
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
        if std::mem::take(&mut self.dirty) {
            self.stamped = false;
            self.screens.ask_to_draw(now);
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        self.soak.iter_mut().for_each(|soak| soak.crowd.act(&mut self.stage));
        self.record();
        let frame = self.stage.step();
        let idle = self.test_pattern || (frame.cells.is_none() && !frame.cloth_moves);
        if idle { Ok(()) } else { self.engines.each(Phase::Step, |engine| engine.step(frame)) }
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
                self.engines.running.iter_mut().try_for_each(|engine| engine.load(State::default()))?;
                for _ in 0..*steps {
                    let frame = self.stage.step();
                    self.engines.each(Phase::Step, |engine| engine.step(frame))?;
                }
                self.pace.between = 1.0;
            } else if viewport != self.stage.scene.viewport {
                self.stage.change(show, viewport)?;
            }
            self.pattern = self.test_pattern.then(|| Pattern::new(viewport, &panels)).transpose()?;
            Ok(panels)
        });
        self.screens.panels = laid_out.inspect_err(|error| log::error!("{error:#}")).unwrap_or_default();
        (self.dirty, self.stamped) = (true, false);
        self.write_overlay(Instant::now());
    }

    /// Has the engines stamp the picture, once however many windows show it.
    fn stamp(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.stamped, true) {
            self.stage.frame(self.pace.between);
            self.pattern.iter_mut().for_each(|pattern| pattern.follow(&self.stage));
            let frame = shown(&self.stage, &self.pattern);
            self.engines.each(Phase::Stamp, |engine| engine.stamp(frame))?;
            self.vitals.frames += 1;
        }
        Ok(())
    }

    /// Displays refresh out of step. Waiting for the last of them puts a frame on every panel at once.
    pub(super) fn draw_together(&mut self, now: Instant) {
        for seat in 0..if self.screens.any_behind(now) { 0 } else { self.screens.outputs.len() } {
            if self.screens.outputs[seat].as_mut().is_some_and(|output| std::mem::take(&mut output.ready)) {
                let drawn = self.draw(seat);
                self.survive(drawn);
            }
        }
    }

    fn draw(&mut self, seat: usize) -> Result<()> {
        self.arrange();
        self.stamp()?;
        let leads = self.screens.outputs[..seat].iter().all(Option::is_none);
        let Some(output) = self.screens.outputs[seat].as_mut().filter(|output| output.has_room()) else {
            return Ok(());
        };
        let gpu = self.engines.gpu.as_ref();
        let presenter = match &mut output.presenter {
            Some(presenter) => presenter,
            vacant => vacant.insert(Presenter::new(&output.window, gpu, leads)?),
        };
        let sabotage = self.drill.as_mut().filter(|_| gpu.is_some()).and_then(Drill::next);
        let panels = &self.screens.panels;
        let picture = Picture {
            frame: shown(&self.stage, &self.pattern),
            engines: &mut self.engines,
            overlay: &mut self.overlay,
            panels: &panels[panels.partition_point(|it| it.seat < seat)..panels.partition_point(|it| it.seat <= seat)],
            size: output.size,
        };
        let outcome = presenter.present(&output.window, picture, sabotage)?;
        if outcome == Outcome::Lost {
            log::warn!("the window's surface was lost, and is made again");
            output.presenter = None;
        }
        if self.vitals.frames == 1 {
            log::debug!("the first frame is shown");
        }
        self.dirty |= outcome != Outcome::Shown;
        Ok(())
    }

    /// Saves the canvas, without the overlay.
    pub(super) fn save_picture(&mut self, path: Option<std::path::PathBuf>) -> Result<()> {
        self.stamp()?;
        let (frame, viewport) = (shown(&self.stage, &self.pattern), self.stage.scene.viewport);
        let pixels = self.engines.running[0].picture(frame, viewport.whole(), Encoding::Opaque)?;
        self.vitals.save_picture(path, viewport.size, pixels);
        Ok(())
    }
}

fn shown<'a>(stage: &'a Stage, pattern: &'a Option<Pattern>) -> &'a Frame {
    pattern.as_ref().map_or(stage.last_frame(), |pattern| &pattern.frame)
}
