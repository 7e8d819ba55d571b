//! Paints the background and the field's cells, a few rows at a time, with no blending.
//! Twin of `paint_ground` in `shaders/draw.wgsl`.
//! A cache of tiles at every opacity was rejected: scaling a tile on the way costs less than the store that follows.

use std::sync::Arc;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    lanes::{Line, WIDEST, load, store},
    paint::{Band, write_pixels},
    texels::{Wide, difference},
};
use crate::{
    colour::{Colour, Pixel},
    engine::Cell,
    kernel::TILE_COUNT,
    scene::CellTiles,
    stage::Frame,
};

/// Rows painted together. More would share a cell's set-up further, but be too many streams for the cache.
const ROWS: usize = 6;

/// Each texel's difference from the background, in 16 bits a channel. A tile is cut into slivers one line wide.
/// Each row of a sliver is a line of blue and red, then a line of green and alpha.
#[derive(Default)]
pub struct Deltas {
    source: Option<Arc<CellTiles>>,
    /// The tiles' own texels, in the same slivers.
    texels: Vec<Line>,
    /// The background and each tile's ink that the rows were made with.
    colours: Option<(Colour, [Pixel; TILE_COUNT as usize])>,
    rows: Vec<[Line; 2]>,
}

impl Deltas {
    pub fn update(&mut self, level: Level, tiles: &Arc<CellTiles>, frame: &Frame) {
        if !self.source.as_ref().is_some_and(|source| Arc::ptr_eq(source, tiles)) {
            *self = Self::sliced(tiles);
        }
        let inks = frame.cell_inks(tiles);
        if self.colours != Some((frame.background, inks)) {
            self.colours = Some((frame.background, inks));
            dispatch!(level, simd => self.colour(simd, frame.background.pixel(1.0) & 0x00ff_ffff, &inks));
        }
    }

    fn sliced(tiles: &Arc<CellTiles>) -> Self {
        let [width, height] = tiles.size.map(|side| side as usize);
        let slivers = width.div_ceil(WIDEST);
        let mut texels = vec![Line::zeroed(); TILE_COUNT as usize * slivers * height];
        for (index, row) in tiles.texels.chunks(width).enumerate() {
            for (sliver, part) in row.chunks(WIDEST).enumerate() {
                let line = &mut texels[(index / height * slivers + sliver) * height + index % height];
                bytemuck::cast_mut::<Line, [Pixel; WIDEST]>(line)[..part.len()].copy_from_slice(part);
            }
        }
        Self { source: Some(tiles.clone()), rows: vec![Zeroable::zeroed(); texels.len() + 1], texels, colours: None }
    }

    #[inline(always)]
    fn colour<S: Simd>(&mut self, simd: S, ground: Pixel, inks: &[Pixel]) {
        let (lines, ground) = (self.texels.len() / inks.len(), S::u32s::splat(simd, ground));
        for ((texels, rows), &ink) in self.texels.chunks(lines).zip(self.rows.chunks_mut(lines)).zip(inks) {
            let ink = Wide::factors(simd, ink);
            for (texels, row) in texels.iter().zip(rows) {
                let texels: &[Pixel; WIDEST] = bytemuck::cast_ref(texels);
                let row: &mut [u32; 2 * WIDEST] = bytemuck::cast_mut(row);
                for at in (0..WIDEST).step_by(S::u32s::LEN) {
                    let [low, high] = difference::<S>(load(simd, texels, at), ink, ground);
                    store(low, row, at);
                    store(high, row, WIDEST + at);
                }
            }
        }
    }
}

#[inline(always)]
pub fn paint_ground<S: Simd>(simd: S, band: &mut Band, cells: &[Cell], deltas: &Deltas, frame: &Frame) {
    let Some(tiles) = frame.cells() else { return band.pixels.fill(frame.ground()) };
    let (height, width) = (tiles.size[1] as usize, band.region.size[0] as usize);
    let mut y = band.region.origin[1] as usize;
    let mut pixels = &mut band.pixels[..];
    while !pixels.is_empty() {
        let strip = Strip {
            cells: &cells[y / height * frame.params.field.stride as usize..],
            words: bytemuck::cast_slice(&deltas.rows[y % height..]),
            cell: tiles.size.map(|side| side as usize),
            left: band.region.origin[0] as usize,
            width,
        };
        let rows = match (height - y % height).min(pixels.len() / width) {
            ROWS.. => strip.paint::<S, ROWS>(simd, pixels, frame),
            3.. => strip.paint::<S, 3>(simd, pixels, frame),
            2 => strip.paint::<S, 2>(simd, pixels, frame),
            _ => strip.paint::<S, 1>(simd, pixels, frame),
        };
        y += rows;
        pixels = &mut pixels[rows * width..];
    }
}

/// A few rows of pixels within one row of cells.
struct Strip<'a> {
    cells: &'a [Cell],
    /// The deltas, from the strip's first row in the first tile.
    words: &'a [u32],
    cell: [usize; 2],
    left: usize,
    width: usize,
}

impl Strip<'_> {
    /// Each vector is stored whole and spills into the next cell, which then overwrites it.
    #[inline(always)]
    fn paint<S: Simd, const N: usize>(&self, simd: S, pixels: &mut [Pixel], frame: &Frame) -> usize {
        const ROW: usize = 2 * WIDEST;
        let Self { cells, words, cell: [cell_width, cell_height], left, width } = *self;
        let (lanes, sliver, brightness) = (S::u32s::LEN, cell_height * ROW, (frame.brightness * 256.0) as u32);
        let tile_length = cell_width.div_ceil(WIDEST) * sliver;
        // The background in 8.8 fixed point, with a half for rounding.
        let base = |channels: Pixel| (channels & 0x00ff_00ff) << 8 | 0x0080_0080;
        let even: S::u16s = S::u32s::splat(simd, base(frame.ground())).bitcast();
        let odd: S::u16s = S::u32s::splat(simd, base(frame.ground() >> 8)).bitcast();
        let mut rows = pixels.chunks_exact_mut(width);
        let rows: [&mut [Pixel]; N] = std::array::from_fn(|_| &mut rows.next().unwrap_or_default()[..width]);

        let (mut x, mut column, mut within) = (0, left / cell_width, left % cell_width);
        while x < width {
            let cell = cells[column];
            let alpha = S::u16s::splat(simd, ((cell.level() * brightness) >> 8) as u16);
            let start = cell.tile() as usize * tile_length + within / WIDEST * sliver + within % WIDEST;
            let words = &words[start..start + N * ROW];
            let mut painted = [S::u32s::splat(simd, 0); N];
            for (row, painted) in painted.iter_mut().enumerate() {
                let low = load::<S, S::u32s>(simd, words, row * ROW).bitcast::<S::u16s>() * alpha + even;
                let high = load::<S, S::u32s>(simd, words, row * ROW + WIDEST).bitcast::<S::u16s>() * alpha + odd;
                *painted = (low >> 8 | high & 0xff00).bitcast();
            }
            if x + lanes <= width {
                for row in 0..N {
                    store(painted[row], rows[row], x);
                }
            } else {
                for row in 0..N {
                    write_pixels::<S>(painted[row], rows[row], x);
                }
            }
            let done = (lanes - within % lanes).min(cell_width - within);
            x += done;
            within += done;
            if within == cell_width {
                column += 1;
                within = 0;
            }
        }
        N
    }
}
