//! What is seen to a few times a second, whether or not anything is drawn.

use std::time::Instant;

use anyhow::Result;
use winit::event_loop::ActiveEventLoop;

use super::{Activity, App};
use crate::{
    journal,
    window::{keys, overlay::Spot, vitals::Status},
};

impl App {
    pub(super) fn do_chores(&mut self, event_loop: &ActiveEventLoop, now: Instant) {
        // On Windows, winit panics if a monitor goes while it is being asked about.
        let tended = journal::contain(|| self.screens.tend(event_loop)).unwrap_or(Ok(()));
        if std::mem::take(&mut self.screens.closed_one) {
            self.hands.let_go(|event| self.stage.input(event));
        }
        let tended = tended.and_then(|()| self.tend_engines(now));
        tended.unwrap_or_else(|error| log::error!("{error:#}"));
        let puzzle = self.stage.scene.show.secret.is_some();
        self.screens.open().for_each(|output| output.take_text(puzzle));
        self.screens.drift(now - self.vitals.started);
        self.programme.look_around(now);
        self.write_overlay(now);
        if self.vitals.beat(now) {
            self.vitals.report(self.status(now));
        }
        self.develop_photographs(false);
        self.survive(Ok(()));
        if let Some(path) = self.vitals.snapshot_due(now) {
            let saved = self.save_picture(Some(path));
            self.survive(saved);
        }
        match self.soak.as_mut().map(|soak| soak.upset(now, &mut self.screens, &mut self.programme)) {
            None | Some(Ok(false)) => {}
            Some(over) => {
                let judged = self.soak.take().map(|soak| soak.judge(&mut self.stage, &mut self.engine));
                let frames = self.vitals.frames;
                let verdict = over
                    .and(judged.transpose())
                    .map(|it| log::info!("after {frames} frames {}", it.unwrap_or_default()));
                self.finish(event_loop, verdict);
            }
        }
    }

    /// Starts the GPU if it is time to try, and there is a window for it.
    pub(super) fn tend_engines(&mut self, now: Instant) -> Result<()> {
        let Some(output) = self.screens.first().filter(|_| self.supervisor.is_due(now)) else { return Ok(()) };
        if self.supervisor.start_gpu(&mut self.engine, &output.window, self.stage.frame(self.pace.between))? {
            self.start_afresh(false);
        }
        Ok(())
    }

    fn status(&self, now: Instant) -> Status {
        let (viewport, engine) = (self.stage.scene.viewport, &self.engine);
        Status {
            frames: self.vitals.frames,
            fps: self.vitals.fps,
            pointers: self.stage.pointers.live_count(),
            backend: if self.twin.is_some() && engine.gpu().is_some() { "both" } else { engine.backend_name() },
            adapter: engine.hardware(),
            uptime_s: (now - self.vitals.started).as_millis() as f64 / 1000.0,
            last_error: journal::last_error(),
            state: match self.activity(now) {
                Activity::Running => "running",
                Activity::Still => "still",
                Activity::Paused => "paused",
                Activity::Hidden => "hidden",
                Activity::Closed => "closed",
            },
            show: self.programme.name(),
            tick: self.stage.clock.tick,
            page: self.stage.page().map(|(number, _)| number),
            solved: self.stage.is_solved(),
            windows: self.screens.outputs.iter().flatten().count(),
            width: viewport.size[0],
            height: viewport.size[1],
            scale: viewport.scale,
        }
    }

    pub(super) fn write_overlay(&mut self, now: Instant) {
        let viewport = self.stage.scene.viewport;
        for (is_twin, engine) in self.twin.iter().map(|twin| (true, twin)).chain([(false, &self.engine)]) {
            let statistics = self.timings.shown.then(|| {
                let [width, height] = viewport.size;
                let (times, fps) = (self.timings.describe(is_twin), self.vitals.fps);
                format!(
                    "{}: {}\n{times}, {fps:.0} fps\n{} glyphs, {width}x{height} at scale {:.2}",
                    engine.backend_name(),
                    engine.hardware(),
                    self.stage.last_frame().glyph_count(),
                    viewport.scale,
                )
            });
            let help = (self.help && is_twin == self.twin.is_some()).then(|| keys::HELP.to_owned());
            let show = &self.stage.scene.show;
            let puzzling = show.secret.is_some() && !self.stage.is_solved() && self.stage.pointers.live_count() > 0;
            let hint = puzzling.then(|| show.settings.secret.hint.clone());
            let text = [statistics, help, hint].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
            self.dirty |= self.overlay.set(if is_twin { Spot::TwinCorner } else { Spot::Corner }, &text, viewport);
        }
        self.dirty |= self.overlay.set(Spot::Prompt, &self.keys.prompt(now), viewport);
    }
}
