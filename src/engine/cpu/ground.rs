//! Paints the background and the field's cells, writing each row of pixels once, from left to right.
//! Twin of `paint_ground` in `shaders/draw.wgsl`.
//! A cache of tiles at every opacity was rejected: scaling a tile on the way costs less than the store that follows.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::{
    lanes::{Line, WIDEST, load},
    paint::{Band, write_pixels},
};
use crate::{colour::Pixel, kernel::TILE_COUNT, scene::CellTiles, stage::Frame};

const TILES: usize = TILE_COUNT as usize;

/// Each texel's difference from the background, in 16 bits a channel: blue and red, then green and alpha.
/// Tiles are interleaved by row, so one row of pixels reads one short stretch.
#[derive(Default)]
pub struct Deltas {
    source: Option<Arc<CellTiles>>,
    lines: Vec<Line>,
    /// The words in one half of a tile's row.
    pitch: usize,
}

impl Deltas {
    pub fn update(&mut self, tiles: &Arc<CellTiles>) {
        if self.source.as_ref().is_some_and(|source| Arc::ptr_eq(source, tiles)) {
            return;
        }
        let [width, height] = tiles.size.map(|side| side as usize);
        self.pitch = width.next_multiple_of(WIDEST);
        self.lines = vec![Line::zeroed(); height * TILES * 2 * self.pitch / WIDEST + 1];
        let channels: &mut [[u16; 2]] = bytemuck::cast_slice_mut(&mut self.lines);
        let ground = tiles.ground.to_le_bytes();
        for (index, row) in tiles.texels.chunks(width).enumerate() {
            let start = (index % height * TILES + index / height) * 2 * self.pitch;
            for (at, texel) in (start..).zip(row) {
                let delta =
                    |channel: usize| u16::from(texel.to_le_bytes()[channel]).wrapping_sub(ground[channel].into());
                (channels[at], channels[at + self.pitch]) = ([delta(0), delta(2)], [delta(1), delta(3)]);
            }
        }
        self.source = Some(tiles.clone());
    }
}

#[inline(always)]
pub fn paint_ground<S: Simd>(simd: S, band: &mut Band, cells: &[u32], deltas: &Deltas, frame: &Frame) {
    let Some(tiles) = &frame.cells else { return band.pixels.fill(frame.ground()) };
    if frame.brightness < 1.0 {
        paint_cells::<S, true>(simd, band, cells, deltas, tiles.size, frame);
    } else {
        paint_cells::<S, false>(simd, band, cells, deltas, tiles.size, frame);
    }
}

/// Each vector is stored whole and spills into the next cell, which then overwrites it.
#[inline(always)]
fn paint_cells<S: Simd, const FADED: bool>(
    simd: S,
    band: &mut Band,
    cells: &[u32],
    deltas: &Deltas,
    size: [u32; 2],
    frame: &Frame,
) {
    let [cell_width, cell_height] = size.map(|side| side as usize);
    let [left, top] = band.region.origin.map(|side| side as usize);
    let (width, pitch, lanes) = (band.region.size[0] as usize, deltas.pitch, S::u32s::LEN);
    // The background in 8.8 fixed point, with a half for rounding.
    let base = |channels: Pixel| (channels & 0x00ff_00ff) << 8 | 0x0080_0080;
    let even: S::u16s = S::u32s::splat(simd, base(frame.ground())).bitcast();
    let odd: S::u16s = S::u32s::splat(simd, base(frame.ground() >> 8)).bitcast();
    let brightness = (frame.brightness * 256.0) as u32;
    let words: &[u32] = bytemuck::cast_slice(&deltas.lines);
    let (first, last) = (left / cell_width, (left + width - 1) / cell_width);
    for (row, y) in (top..top + band.region.size[1] as usize).enumerate() {
        let cells = &cells[y / cell_height * frame.params.field.stride as usize..][first..=last];
        let words = &words[y % cell_height * TILES * 2 * pitch..];
        let (mut at, mut skip) = (row * width, left % cell_width);
        for &cell in cells {
            let alpha = if FADED { ((cell >> 16) * brightness) >> 8 } else { cell >> 16 };
            let alpha = S::u16s::splat(simd, alpha as u16);
            let tile = (cell & 255) as usize * 2 * pitch + skip;
            let span = cell_width - skip;
            let mut done = 0;
            while done < span {
                let low = load::<S, S::u32s>(simd, words, tile + done).bitcast::<S::u16s>() * alpha + even;
                let high = load::<S, S::u32s>(simd, words, tile + done + pitch).bitcast::<S::u16s>() * alpha + odd;
                write_pixels::<S>((low >> 8 | high & 0xff00).bitcast(), band.pixels, at + done);
                done += lanes;
            }
            (at, skip) = (at + span, 0);
        }
    }
}
