//! Pictures of the canvas on their way to a file. A GPU's are collected when they have come, so no frame waits.

use std::path::PathBuf;

use anyhow::Result;

use super::health::Health;
use crate::{
    engine::{Encoding, Engine, Painting},
    scene::Region,
    stage::Frame,
};

struct Screenshot {
    /// With none, it gets a new name in the current folder.
    path: Option<PathBuf>,
    size: [u32; 2],
    strips: Vec<Painting>,
}

#[derive(Default)]
pub struct Screenshots(Vec<Screenshot>);

impl Screenshots {
    /// The frame must have been stamped.
    pub fn take(&mut self, path: Option<PathBuf>, engine: &mut Engine, frame: &Frame, canvas: Region) -> Result<()> {
        let strips = engine.strips(canvas).map(|strip| engine.paint(frame, strip, Encoding::Opaque, Vec::new()));
        self.0.push(Screenshot { path, size: canvas.size, strips: strips.collect::<Result<_>>()? });
        Ok(())
    }

    /// Hands those that have come to the disk; or all of them, if it may wait.
    pub fn save(&mut self, engine: &mut Engine, latest: &Frame, health: &Health, may_wait: bool) {
        for mut screenshot in std::mem::take(&mut self.0) {
            if !may_wait && !screenshot.strips.iter_mut().all(|strip| engine.is_ready(strip)) {
                self.0.push(screenshot);
                continue;
            }
            match screenshot.strips.into_iter().map(|strip| engine.collect(strip, latest)).collect::<Result<Vec<_>>>() {
                Ok(strips) => health.save_picture(screenshot.path, screenshot.size, strips.concat()),
                Err(error) => log::error!("{error:#}"),
            }
        }
    }
}
