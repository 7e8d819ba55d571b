//! All that an engine needs to take a step or draw a picture.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::Lattice;
use crate::{
    atlas::Atlas,
    colour::{self, Colour, Pixel},
    kernel::{Glyph, Miss, Params, Pointer, Stamp},
    scene::{CellTiles, Sheet},
};

/// Stamps that the host places itself.
#[derive(Clone, Default)]
pub struct Layer {
    pub atlas: Option<Arc<Atlas>>,
    pub stamps: Vec<Stamp>,
}

/// Paint order is: the background and the field's cells, the layers, then the cloth's sheet.
#[derive(Clone)]
pub struct Frame {
    pub params: Params,
    pub lattice: Lattice,
    pub background: Colour,
    /// 1, or less while the picture fades to black. The stamps' tints already include it.
    pub brightness: f32,
    pub cells: Option<Arc<CellTiles>>,
    /// The readout, then the mark.
    pub layers: [Layer; 2],
    pub sheet: Option<Arc<Sheet>>,
    /// In a loop, how far each particle ends from where it began.
    pub misses: Option<Arc<Vec<Miss>>>,
    /// False while the cloth has settled, or is held still.
    pub cloth_moves: bool,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            params: Params::zeroed(),
            lattice: Lattice::default(),
            background: Colour::hex(0),
            brightness: 1.0,
            cells: None,
            layers: Default::default(),
            sheet: None,
            misses: None,
            cloth_moves: false,
        }
    }
}

impl Frame {
    pub fn pointers(&self) -> &[Pointer] {
        &self.params.pointers[..self.params.pointer_count as usize]
    }

    pub fn glyphs(&self) -> &[Glyph] {
        self.sheet.as_ref().map_or(&[], |sheet| &sheet.glyphs)
    }

    /// Cells and glyphs.
    pub fn glyph_count(&self) -> u32 {
        self.params.field.grid[0] * self.params.field.grid[1] + self.params.glyph_count
    }

    /// The background as it is painted. Its alpha is zero, so a picture's alpha is what its glyphs cover.
    pub fn ground(&self) -> Pixel {
        let [red, green, blue, _] = self.background.channels().map(|channel| channel * self.brightness);
        colour::pack([red, green, blue, 0.0])
    }
}
