//! A show laid out on a viewport: its atlases, and the kernel parameters that do not change with time.

mod cloth;
mod field;
mod lettering;
mod mark;
mod sheet;
mod viewport;

use std::sync::Arc;

use anyhow::Result;
use bytemuck::Zeroable;
pub use cloth::Hanging;
pub use field::CellTiles;
pub use lettering::Lettering;
pub use mark::Mark;
pub use sheet::{Sheet, Typesetting};
pub use viewport::{Region, Viewport};

use crate::{kernel::Params, show::Show};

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
    pub show: Show,
    pub viewport: Viewport,
    pub params: Params,
    pub hanging: Option<Hanging>,
    pub typesetting: Option<Typesetting>,
    pub cells: Option<Made<field::Recipe, CellTiles>>,
    pub readout: Option<Made<lettering::Recipe, Lettering>>,
    pub mark: Option<Made<mark::Recipe, Mark>>,
}

impl Scene {
    pub fn new(show: Show, viewport: Viewport, earlier: Option<&Self>) -> Result<Self> {
        let settings = &show.settings;
        let hanging = settings.cloth.enabled.then(|| Hanging::new(&show, viewport)).transpose()?;
        let mut params = Params::zeroed();
        params.flow = field::flow(settings, viewport)?;
        if let Some(hanging) = &hanging {
            params.cloth = hanging.physics(&show);
            params.ink = cloth::ink(settings, viewport);
        }
        let (mut cells, mut readout) = (None, None);
        if settings.field.enabled {
            let recipe = field::Recipe::new(settings, viewport)?;
            params.field = recipe.params(&show, viewport, hanging.as_ref())?;
            cells = Some(Made::new(recipe, earlier.and_then(|it| it.cells.as_ref()), |it| Ok(it.tiles()))?);
            if settings.field.readout {
                let recipe = lettering::Recipe::readout(settings, viewport)?;
                readout = Some(Made::new(recipe, earlier.and_then(|it| it.readout.as_ref()), Lettering::new)?);
            }
        }
        let mark = mark::Recipe::new(settings, viewport, hanging.as_ref())?
            .map(|recipe| Made::new(recipe, earlier.and_then(|it| it.mark.as_ref()), Mark::new))
            .transpose()?;
        let typesetting = hanging.map(|hanging| Typesetting::new(&show, viewport, hanging)).transpose()?;
        Ok(Self { show, viewport, params, hanging, typesetting, cells, readout, mark })
    }

    /// The mark as the sigil of the hidden message, if the message makes one.
    pub fn solved_mark(&self) -> Option<Mark> {
        self.mark.as_ref()?.recipe.sigil_of(self.show.secret.as_ref()?.message())
    }
}

/// Kernels work in single precision.
pub fn single(pair: [f64; 2]) -> [f32; 2] {
    pair.map(|value| value as f32)
}
