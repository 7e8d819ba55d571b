//! A show laid out on a viewport: all that its layout settings decide. Live settings are read afresh in each step.

mod cloth;
pub mod dyes;
mod fabric;
mod field;
mod fixed;
mod foundry;
mod lettering;
mod mark;
pub mod paints;
mod passage;
mod physics;
mod print;
mod sheet;
mod texture;
mod viewport;

use std::sync::Arc;

use anyhow::Result;
use bytemuck::Zeroable;
pub use cloth::Hanging;
pub use field::{CellTiles, rules as field_rules};
pub use lettering::Lettering;
pub use mark::Mark;
pub use print::{Print, TILE_REACH};
pub use sheet::{HiddenLetter, Sheet, Typesetting};
pub use viewport::{Region, Viewport};

use crate::{
    kernel::Params,
    later::Later,
    show::{Show, settings::Settings},
};

/// What a puzzle's cloth shrinks by in each try at holding all the hidden letters on one page.
const PUZZLE_SHRINK: f64 = 0.96;

/// A part that is slow to make, kept with all that it was made from so that the next scene can reuse it.
pub struct Made<Recipe, Part> {
    recipe: Recipe,
    pub part: Arc<Part>,
}

impl<Recipe: PartialEq, Part> Made<Recipe, Part> {
    fn new(recipe: Recipe, earlier: Option<&Self>, make: impl FnOnce(&Recipe) -> Result<Part>) -> Result<Self> {
        let part = match earlier {
            Some(earlier) if earlier.recipe == recipe => earlier.part.clone(),
            _ => Arc::new(make(&recipe)?),
        };
        Ok(Self { recipe, part })
    }
}

pub struct Scene {
    pub viewport: Viewport,
    pub typesetting: Option<Arc<Typesetting>>,
    pub cells: Option<Made<field::Recipe, CellTiles>>,
    pub readout: Option<Made<lettering::Recipe, Lettering>>,
    pub mark: Option<Made<mark::Recipe, Mark>>,
    pub fixed: Option<Made<fixed::Recipe, fixed::Fixed>>,
    pub inks: Vec<dyes::Ink>,
    /// The mark as the sigil of the hidden message.
    pub solved_mark: Option<Made<(mark::Recipe, String), Later<Mark>>>,
}

impl Scene {
    pub fn new(show: &Show, viewport: Viewport, earlier: Option<&Self>) -> Result<Self> {
        let settings = &show.settings;
        field::check_limits(settings, viewport)?;
        let typesetting = settings.cloth.enabled.then(|| typeset(show, viewport).map(Arc::new)).transpose()?;
        let cells = settings.field.enabled.then(|| {
            let earlier = earlier.and_then(|it| it.cells.as_ref());
            Made::new(field::Recipe::new(show, viewport)?, earlier, |recipe| Ok(recipe.tiles()))
        });
        let readout = (settings.field.enabled && settings.field.readout).then(|| {
            let earlier = earlier.and_then(|it| it.readout.as_ref());
            Made::new(lettering::Recipe::readout(show, viewport)?, earlier, Lettering::new)
        });
        let mark_recipe = mark::Recipe::new(show, viewport, typesetting.as_ref().map(|it| &it.hanging))?;
        let solved_mark = mark_recipe.clone().zip(show.secret.as_ref()).map(|(recipe, secret)| {
            let earlier = earlier.and_then(|it| it.solved_mark.as_ref());
            Made::new((recipe, secret.message().to_owned()), earlier, |both| {
                let (recipe, message) = both.clone();
                Ok(Later::new("the message's sigil", move || recipe.sigil_of(&message)))
            })
        });
        let mark = mark_recipe.map(|recipe| Made::new(recipe, earlier.and_then(|it| it.mark.as_ref()), Mark::new));
        let fixed = fixed::Recipe::new(show, viewport)?
            .map(|recipe| Made::new(recipe, earlier.and_then(|it| it.fixed.as_ref()), fixed::Fixed::new));
        Ok(Self {
            viewport,
            fixed: fixed.transpose()?,
            inks: passage::inks(show),
            typesetting,
            cells: cells.transpose()?,
            readout: readout.transpose()?,
            mark: mark.transpose()?,
            solved_mark: solved_mark.transpose()?,
        })
    }

    /// The cloth, where the settings put it now.
    pub fn hanging(&self, settings: &Settings) -> Option<Hanging> {
        self.typesetting.as_ref().map(|it| it.hanging.placed(settings, self.viewport))
    }

    /// Writes all that the kernels need, except what the clock and the pointers decide.
    pub fn write_params(&self, settings: &Settings, params: &mut Params) {
        let viewport = self.viewport;
        let hanging = self.hanging(settings);
        params.flow = field::flow(settings, viewport);
        params.field =
            self.cells.as_ref().map_or(Zeroable::zeroed(), |_| field::rules(settings, viewport, hanging.as_ref()));
        params.cloth = hanging.map_or(Zeroable::zeroed(), |hanging| hanging.physics(settings, viewport));
        params.ink.levels = single(dyes::level_rule(&settings.ink));
        params.ink.top_level = (dyes::level_count(&settings.ink) - 1) as f32;
        params.ink.dimmed = (settings.ink.rest_opacity / settings.ink.bright_opacity.max(1e-3)).min(1.0) as f32;
        params.ink.scale = viewport.scale as f32;
        let Some((hanging, typesetting)) = hanging.zip(self.typesetting.as_ref()) else { return };
        // Glyphs were put on whole pixels where the cloth was laid out, and a print from the corner of the canvas. So
        // the cloth lies a whole number of pixels from there.
        let laid_out = if typesetting.tiling.is_some() { [0.0; 2] } else { typesetting.hanging.origin };
        let moved = |axis: usize| viewport.device(hanging.origin[axis] - laid_out[axis]);
        params.ink.shift = [0, 1].map(|axis| viewport.inset()[axis] + moved(axis).round() - moved(axis));
        if let Some(tiling) = &typesetting.tiling {
            params.fabric = fabric::pose(settings, &hanging, &params.cloth, viewport);
            params.finish = fabric::finish(settings, &hanging, tiling, viewport);
        }
    }
}

/// A puzzle's cloth shrinks until one page holds all the hidden letters, if that leaves them large enough to read.
pub fn typeset(show: &Show, viewport: Viewport) -> Result<Typesetting> {
    let usual = Typesetting::new(show, viewport, Hanging::new(show, viewport)?)?;
    if !show.settings.cloth.shrink || usual.has_secret_on_one_page() {
        return Ok(usual);
    }
    let mut hanging = usual.hanging;
    while let Ok(Some(smaller)) = Hanging::shrunk(show, viewport, hanging.zoom * PUZZLE_SHRINK) {
        if smaller.grid != hanging.grid {
            let typesetting = Typesetting::new(show, viewport, smaller)?;
            if typesetting.has_secret_on_one_page() {
                return Ok(typesetting);
            }
        }
        hanging = smaller;
    }
    Ok(usual)
}

/// Kernels work in single precision.
pub fn single(pair: [f64; 2]) -> [f32; 2] {
    pair.map(|value| value as f32)
}
