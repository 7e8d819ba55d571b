//! A stage and an engine, run together with no window.

use std::path::Path;

use anyhow::Result;

use crate::{
    engine::{Backend, Encoding, Engine, Search},
    export::{self, Format, Job},
    input::Event,
    scene::Viewport,
    show::Show,
    stage::{Cues, Stage},
};

/// Runs a show in steps of 1/60 s, and draws it on demand.
pub struct Player {
    #[doc(hidden)]
    pub stage: Stage,
    #[doc(hidden)]
    pub engine: Engine,
}

impl Player {
    /// Starts a show at its first step.
    pub fn new(show: Show, viewport: Viewport, backend: Backend) -> Result<Self> {
        Self::on(Stage::new(show, viewport, Cues::default())?, &mut Search::new(backend, Default::default()))
    }

    pub(crate) fn on(mut stage: Stage, search: &mut Search) -> Result<Self> {
        let engine = search.engine(stage.frame(1.0))?;
        Ok(Self { stage, engine })
    }

    /// Queues an event for the next step.
    pub fn input(&mut self, event: Event) {
        self.stage.input(event);
    }

    /// Takes some steps without drawing.
    pub fn run(&mut self, steps: u64) -> Result<()> {
        (0..steps).try_for_each(|_| self.engine.step(self.stage.step()))
    }

    /// The picture as it is now, as rows of R, G, B and 255.
    pub fn rgba(&mut self) -> Result<Vec<u8>> {
        let region = self.stage.scene.viewport.whole();
        let frame = self.stage.frame(1.0);
        self.engine.stamp(frame)?;
        Ok(bytemuck::cast_slice(&self.engine.picture(frame, region, Encoding::Opaque)?).to_vec())
    }

    /// Writes the picture as it is now to a `.png`, `.svg` or `.txt` file.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let job =
            Job { path: path.into(), format: Format::of(path)?, at: 0.0, motion: None, transparent: false, dpi: None };
        export::run(self, &job, &mut |_, _| Ok(()))
    }
}
