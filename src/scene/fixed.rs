//! The blocks that stay still. Their boxes are on the canvas, and they lie over everything else.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Viewport,
    foundry::{Foundry, Inking},
    passage::{Inset, Surface},
};
use crate::{atlas::Atlas, colour::Pixel, kernel::Stamp, show::Show};

#[derive(PartialEq)]
pub struct Recipe {
    insets: Vec<Inset>,
    inking: Inking,
    viewport: Viewport,
}

impl Recipe {
    /// With no cloth, every block is fixed.
    pub fn new(show: &Show, viewport: Viewport) -> Result<Option<Self>> {
        let surface = Surface { size: viewport.area, margin: 0.0, zoom: 1.0, row_pitch: None };
        let fixed = show.blocks.iter().filter(|block| block.own.fixed || !show.settings.cloth.enabled);
        let insets = fixed.map(|block| Inset::new(show, block, surface)).collect::<Result<Vec<_>>>()?;
        let inking = Inking::new(&show.settings.ink, viewport.scale, 1.0);
        Ok((!insets.is_empty()).then_some(Self { insets, inking, viewport }))
    }
}

pub struct Fixed {
    pub atlas: Arc<Atlas>,
    pub stamps: Vec<Stamp>,
}

impl Fixed {
    pub fn new(Recipe { insets, inking, viewport }: &Recipe) -> Result<Self> {
        let mut foundry = Foundry::new(*inking, [0.0; 2], false);
        insets.iter().try_for_each(|inset| foundry.add_inset(inset))?;
        let (atlas, stamps) = foundry.finish(|casting, tile| {
            let centre = [0, 1].map(|axis| viewport.place(casting.at)[axis] + casting.nudge[axis]);
            Stamp { centre, axis: [1.0, 0.0], tile, tint: Pixel::MAX }
        })?;
        Ok(Self { atlas, stamps })
    }
}
