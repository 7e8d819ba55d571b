//! All that an engine needs to take a step or draw a picture.

use std::{ops::Range, sync::Arc};

use bytemuck::Zeroable;

use super::Lattice;
use crate::{
    atlas::{Art, Atlas, Dye},
    colour::{self, Colour, Pixel},
    kernel::{Glyph, Miss, Paint, Params, Pointer, Stamp, TILE_COUNT},
    scene::{CellTiles, Print, Sheet},
};

/// The steps that drape a fabric, the most that they may move particles in all, and the passes if it is to be held still.
const DRAPING_STEPS: u32 = 150;
const DRAPING_WORK: u32 = 20_000_000;
const DRAPING_PASSES: u32 = 10;

#[derive(Clone)]
pub enum Layer {
    /// The field. It is painted together with the background, so it can only be first.
    Cells(Arc<CellTiles>),
    /// Some of the frame's own stamps.
    Stamps { name: &'static str, atlas: Arc<Atlas>, range: Range<usize> },
    /// A page, whose stamps or vertices the kernels write.
    Cloth(Arc<Sheet>),
}

#[derive(Clone)]
pub struct Frame {
    pub params: Params,
    pub lattice: Lattice,
    /// False while the cloth has settled, or is held still.
    pub cloth_moves: bool,
    pub background: Colour,
    /// 1, or less while the picture fades to black. The stamps' tints already include it.
    pub brightness: f32,
    /// From back to front. Every renderer follows this order.
    pub layers: Vec<Layer>,
    pub stamps: Vec<Stamp>,
    pub dyes: Vec<Dye>,
    /// For the plates of a print.
    pub paints: Vec<Paint>,
    /// Whether the field adds light, and so covers nothing.
    pub field_adds_light: bool,
    /// In a loop, how far each particle ends from where it began.
    pub misses: Option<Arc<Vec<Miss>>>,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            params: Params::zeroed(),
            lattice: Lattice::default(),
            cloth_moves: false,
            background: Colour::default(),
            brightness: 1.0,
            layers: Vec::new(),
            stamps: Vec::new(),
            dyes: vec![Dye::WHITE],
            paints: Vec::new(),
            field_adds_light: false,
            misses: None,
        }
    }
}

impl Frame {
    pub fn pointers(&self) -> &[Pointer] {
        &self.params.pointers[..self.params.pointer_count as usize]
    }

    /// Whether a step would change anything.
    pub fn has_work(&self) -> bool {
        self.cloth_moves || self.params.field.stride > 0
    }

    pub fn cells(&self) -> Option<&Arc<CellTiles>> {
        if let Some(Layer::Cells(tiles)) = self.layers.first() { Some(tiles) } else { None }
    }

    pub fn sheet(&self) -> Option<&Arc<Sheet>> {
        self.layers.iter().find_map(|layer| if let Layer::Cloth(sheet) = layer { Some(sheet) } else { None })
    }

    pub fn print(&self) -> Option<&Arc<Print>> {
        self.sheet()?.print.as_ref()
    }

    /// Calls back with the steps that a new fabric takes unseen, so that its first picture already has its folds. The
    /// wind's waves run up to where they are now. Threads are at rest as they start.
    pub fn drape(&self, mut step: impl FnMut(&Self)) {
        let cloth = &self.params.cloth;
        if cloth.has_depth == 0 {
            return;
        }
        let mut earlier = Self { params: self.params, lattice: self.lattice.clone(), ..Self::default() };
        earlier.params.pointer_count = 0;
        if cloth.passes == 0 {
            earlier.params.cloth.passes = DRAPING_PASSES;
        }
        let fabric = &self.params.fabric;
        for lead in (1..=DRAPING_STEPS.min(DRAPING_WORK / (cloth.grid[0] * cloth.grid[1]))).rev() {
            earlier.params.fabric.phases = [0, 1].map(|wave| fabric.phases[wave] - fabric.paces[wave] * lead as f32);
            step(&earlier);
        }
    }

    pub fn glyphs(&self) -> &[Glyph] {
        self.sheet().map_or(&[], |sheet| &sheet.glyphs)
    }

    /// Adds a layer of whatever stamps `write` adds.
    pub fn add_stamps(&mut self, name: &'static str, atlas: &Arc<Atlas>, write: impl FnOnce(&mut Vec<Stamp>)) {
        let start = self.stamps.len();
        write(&mut self.stamps);
        self.layers.push(Layer::Stamps { name, atlas: atlas.clone(), range: start..self.stamps.len() });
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

    /// What a tile of the field is multiplied by, unless it has colours of its own.
    pub fn cell_ink(&self, dye: u32) -> Pixel {
        let Colour([red, green, blue]) = self.dyes[dye as usize].colours[0];
        Pixel::from_be_bytes([if self.field_adds_light { 0 } else { u8::MAX }, red, green, blue])
    }

    pub fn cell_inks(&self, tiles: &CellTiles) -> [Pixel; TILE_COUNT as usize] {
        let ink = |art: &Art| self.cell_ink(if art.has_own_colours() { Dye::WHITE_NUMBER } else { art.look.dye });
        std::array::from_fn(|tile| ink(&tiles.art[tile]))
    }
}
