//! What is seen to a few times a second, whether or not anything is drawn.

use std::time::Instant;

use anyhow::Result;
use winit::event_loop::ActiveEventLoop;

use super::App;
use crate::{
    logging,
    window::{
        health::Status,
        keys,
        overlay::{Spot, Style},
    },
};

pub fn local_time() -> jiff::civil::DateTime {
    jiff::ZonedDateTime::now().datetime()
}

impl App {
    pub(super) fn keep_house(&mut self, event_loop: &ActiveEventLoop, now: Instant) {
        // On Windows, winit panics if a monitor goes while it is being asked about.
        let tended = logging::contain(|| self.screens.tend(event_loop)).unwrap_or(Ok(()));
        if self.screens.closed_one {
            self.screens.closed_one = false;
            self.controls.let_go();
            self.pass_on_events(now);
        }
        if let Err(error) = tended.and_then(|()| self.tend_gpu(now)) {
            log::error!("{error:#}");
        }
        // A show that has been saved may fit where the last did not.
        self.screens.moved |= self.screens.panels.is_empty();
        let is_puzzle = self.director.runtime.stage.show.secret.is_some();
        self.screens.open().for_each(|output| output.take_text(is_puzzle));
        self.screens.drift(now - self.health.started);
        self.director.playlist.look_at_clock(now, local_time);
        self.write_overlay(now);
        if self.health.beat(now) {
            self.health.report(self.status(now));
        }
        if let Some(path) = self.health.snapshot_due(now) {
            self.take_screenshot(Some(path));
        }
        self.renderer.save_screenshots(&mut self.director.runtime, &self.health, false);
        self.survive(Ok(()));
    }

    pub(super) fn tend_gpu(&mut self, now: Instant) -> Result<()> {
        if self.renderer.tend_gpu(&mut self.screens, &mut self.director.runtime, now)? {
            self.director.redraw();
        }
        Ok(())
    }

    pub(super) fn take_screenshot(&mut self, path: Option<std::path::PathBuf>) {
        let between = self.director.between();
        let taken = self.renderer.take_screenshot(path, &mut self.director.runtime, between);
        self.survive(taken);
    }

    fn status(&self, now: Instant) -> Status {
        let (stage, engine) = (&self.director.runtime.stage, &self.director.runtime.engine);
        let viewport = stage.scene.viewport;
        Status {
            frames: self.health.frames,
            fps: self.health.fps,
            pointers: stage.pointers.live_count(),
            backend: if self.renderer.twin.is_some() && engine.gpu().is_some() {
                "both"
            } else {
                engine.backend_name()
            },
            adapter: engine.hardware(),
            uptime_s: (now - self.health.started).as_millis() as f64 / 1000.0,
            last_error: logging::last_error(),
            state: self.director.activity(self.display(now)),
            show: stage.show.name.display().to_string(),
            tick: stage.clock.tick,
            page: stage.page().map(|(number, _)| number),
            solved: stage.is_solved(),
            sound_lead_ms: (self.director.pace.lag * 1000.0).round(),
            windows: self.screens.outputs.iter().flatten().count(),
            width: viewport.size[0],
            height: viewport.size[1],
            scale: viewport.scale,
        }
    }

    pub(super) fn write_overlay(&mut self, now: Instant) {
        let stage = &self.director.runtime.stage;
        let viewport = stage.scene.viewport;
        let twin = self.renderer.twin.as_ref();
        let typed = self.controls.keys.typed(now);
        let mut has_changed = self.controls.room.write(stage, typed, &mut self.renderer.overlay, now);
        for (spot, engine) in [(Spot::TwinCorner, twin), (Spot::Corner, Some(&self.director.runtime.engine))] {
            let Some(engine) = engine else { continue };
            let is_twin = matches!(spot, Spot::TwinCorner);
            let statistics = self.renderer.timings.shown.then(|| {
                let [width, height] = viewport.size;
                format!(
                    "{}: {}\n{}, {:.0} fps\n{} glyphs, {width}x{height} at scale {:.2}",
                    engine.backend_name(),
                    engine.hardware(),
                    self.renderer.timings.describe(is_twin),
                    self.health.fps,
                    stage.last_frame().glyph_count(),
                    viewport.scale,
                )
            });
            let is_leftmost = is_twin || twin.is_none();
            let help = (self.controls.shows_help && is_leftmost).then(|| keys::HELP.to_owned());
            let text = [statistics, help].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
            has_changed |= self.renderer.overlay.set(spot, &text, &Style::technical(), viewport);
        }
        if has_changed {
            self.director.redraw();
        }
    }
}
