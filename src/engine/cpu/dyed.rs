//! An atlas in its present colours. Twin of the matrix in `paint_stamp` in `shaders/draw.wgsl`.
//!
//! The GPU applies a dye to each pixel that it paints. Here that would add a quarter to every glyph in every frame.
//! So a tile is dyed when a stamp first needs it, and again only after the colours have changed.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    paint::{read_pixels, write_pixels},
    texels::{Wide, dye},
};
use crate::{
    atlas::{Atlas, Dye, Tile},
    colour::Pixel,
    kernel::Stamp,
};

#[derive(Default)]
pub struct Dyed {
    atlas: Option<Arc<Atlas>>,
    texels: Vec<Pixel>,
    dyes: Vec<Dye>,
    /// Whether each tile is in those colours.
    is_fresh: Vec<bool>,
}

impl Dyed {
    /// Takes the memory for an atlas that is still to come.
    pub fn reserve(&mut self, atlas: &Atlas) {
        self.texels.reserve(atlas.texels.len().saturating_sub(self.texels.len()));
        self.is_fresh.reserve(atlas.tiles.len().saturating_sub(self.is_fresh.len()));
    }

    pub fn update(&mut self, level: Level, atlas: &Arc<Atlas>, dyes: &[Dye], stamps: &[Stamp]) {
        if !atlas.needs_dye {
            return;
        }
        if self.dyes != dyes || !self.atlas.as_ref().is_some_and(|known| Arc::ptr_eq(known, atlas)) {
            if self.texels.capacity() < atlas.texels.len() {
                // Zeroed pages cost nothing until a tile in them is needed.
                self.texels = vec![0; atlas.texels.len()];
            }
            self.texels.resize(atlas.texels.len(), 0);
            self.is_fresh.clear();
            self.is_fresh.resize(atlas.tiles.len(), false);
            dyes.clone_into(&mut self.dyes);
            self.atlas = Some(atlas.clone());
        }
        for number in stamps.iter().map(|stamp| stamp.tile as usize) {
            if !self.is_fresh[number] {
                self.is_fresh[number] = true;
                let tile = &atlas.tiles[number];
                dispatch!(level, simd => dye_tile(simd, tile, &dyes[tile.dye as usize], &atlas.texels, &mut self.texels));
            }
        }
    }

    /// The texels to paint an atlas's stamps from.
    pub fn texels<'a>(&'a self, atlas: &'a Atlas) -> &'a [Pixel] {
        if atlas.needs_dye { &self.texels } else { &atlas.texels }
    }
}

#[inline(always)]
fn dye_tile<S: Simd>(simd: S, tile: &Tile, colours: &Dye, shares: &[Pixel], dyed: &mut [Pixel]) {
    let length = (tile.size[0] * tile.size[1]) as usize;
    let (shares, dyed) = (&shares[tile.start..][..length], &mut dyed[tile.start..][..length]);
    let [first, second, third, fourth] = colours.matrix(tile.own_colours);
    let matrix =
        [Wide::scaled(simd, first), Wide::scaled(simd, second), Wide::scaled(simd, third), Wide::scaled(simd, fourth)];
    // The last vector overlaps the one before, so that it stays within the tile.
    let last = length.saturating_sub(S::u32s::LEN);
    for at in (0..length).step_by(S::u32s::LEN).map(|at| at.min(last)) {
        write_pixels::<S>(dye::<S>(read_pixels(simd, shares, at), &matrix), dyed, at);
    }
}
