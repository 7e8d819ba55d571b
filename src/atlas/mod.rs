//! Pictures of glyphs, as plain texels that both renderers read.
//! Each tile is trimmed to its ink and stored in one run, which keeps it within a few cache lines on the CPU.

mod dye;
mod paint;

use std::sync::Arc;

use anyhow::{Result, ensure};
pub use dye::Dye;
pub use paint::{Bitmap, Coat, Look, Shape, Window};
use rayon::prelude::*;

use crate::{
    colour::{self, Pixel},
    limits,
};

/// The most texels along a tile's side, which leaves the CPU's fixed-point places room round it.
pub const LARGEST_TILE: u32 = 2000;
/// The side of one piece of a large shape. With its lean, a row of it fills three 16-pixel vectors.
const PIECE: usize = 44;

/// The texels that must follow a picture of some width. The CPU loads whole vectors from every row that a vector of
/// pixels might cross.
pub fn slack(width: u32) -> usize {
    20 * (width as usize + 1)
}

/// A tile draws the square between the centres of its corner texels, so a glyph has a clear border, and the pieces
/// of a large shape overlap by a texel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    pub start: usize,
    pub size: [u32; 2],
    /// Its top left corner, from a stamp's centre.
    pub offset: [i32; 2],
    pub dye: u32,
    /// Whether its texels are colours, and not shares of the dye's.
    pub own_colours: bool,
}

/// What a tile is a picture of, kept for vector export.
#[derive(Clone)]
pub struct Art {
    pub shape: Arc<Shape>,
    pub look: Arc<Look>,
}

impl Art {
    pub fn has_own_colours(&self) -> bool {
        !self.shape.bitmaps.is_empty()
    }
}

pub struct Atlas {
    pub texels: Vec<Pixel>,
    pub tiles: Vec<Tile>,
    /// How many tiles in a row make up one stamp.
    pub pieces: u32,
    /// By a stamp's tile number.
    pub art: Vec<Art>,
    /// The furthest that any texel lies from a stamp's centre.
    pub radius: f32,
    /// False if every texel is its final colour already.
    pub needs_dye: bool,
}

impl Atlas {
    /// A tile for each piece of art.
    pub fn of(art: Vec<Art>) -> Result<Self> {
        let windows: Vec<Window> = art.iter().map(|it| it.look.window(&it.shape)).collect();
        let bytes: u64 = windows.iter().map(|it| 4 * u64::from(it.size[0]) * u64::from(it.size[1])).sum();
        let (side, limit) = (windows.iter().flat_map(|it| it.size).max().unwrap_or(0), limits::ATLAS_BYTES >> 20);
        let advice = "use smaller type, less glow or a lower scale";
        ensure!(side <= LARGEST_TILE, "a glyph with its glow is {side} px, and the limit is {LARGEST_TILE}; {advice}");
        ensure!(bytes >> 20 <= limit, "the page's glyphs need {} MiB, and the limit is {limit}; {advice}", bytes >> 20);
        let (mut texels, mut tiles) = (Vec::with_capacity(bytes as usize / 4), Vec::new());
        // In batches, so that the pictures are never all held twice.
        for (art, windows) in art.chunks(64).zip(windows.chunks(64)) {
            let paint = |(art, window): (&Art, &Window)| {
                let pack = if art.has_own_colours() { colour::pack } else { dye::pack_shares };
                let pixels: Vec<Pixel> = art.look.paint(&art.shape, *window, 0.0).into_iter().map(pack).collect();
                trimmed(&pixels, *window)
            };
            for ((pixels, window), art) in
                art.par_iter().zip(windows).map(paint).collect::<Vec<_>>().into_iter().zip(art)
            {
                let Window { corner: offset, size } = window;
                tiles.push(Tile {
                    start: texels.len(),
                    size,
                    offset,
                    dye: art.look.dye,
                    own_colours: art.has_own_colours(),
                });
                texels.extend(pixels);
            }
        }
        Ok(Self::finish(texels, tiles, 1, art))
    }

    /// One large white shape, cut into pieces. Empty pieces are left out and solid ones share their texels, so the
    /// cost follows the shape's edge, not its area.
    pub fn of_large(shape: Shape) -> Self {
        let look = Look::plain(Dye::WHITE_NUMBER);
        let Window { corner, size } = look.window(&shape);
        let side = PIECE + 1;
        let across = (size[0] as usize).div_ceil(PIECE);
        let cut_band = |band: usize| {
            let top = corner[1] + (band * PIECE) as i32;
            let width = across * PIECE + 1;
            let coverage = shape.coverage(Window { corner: [corner[0], top], size: [width as u32, side as u32] }, 0.0);
            let piece = |left: usize| {
                let rows = coverage.chunks(width).flat_map(|row| &row[left..left + side]);
                ([corner[0] + left as i32, top], rows.copied().collect::<Vec<u8>>())
            };
            (0..across).map(|it| piece(it * PIECE)).filter(|(_, it)| it.iter().any(|&it| it > 0)).collect::<Vec<_>>()
        };
        let pieces: Vec<_> = (0..(size[1] as usize).div_ceil(PIECE)).into_par_iter().flat_map_iter(cut_band).collect();
        let (mut texels, mut tiles) = (vec![Pixel::MAX; side * side], Vec::new());
        for (offset, coverage) in pieces {
            let solid = coverage.iter().all(|&it| it == u8::MAX);
            let start = if solid { 0 } else { texels.len() };
            tiles.push(Tile { start, size: [side as u32; 2], offset, dye: look.dye, own_colours: true });
            if !solid {
                texels.extend(coverage.iter().map(|&it| Pixel::from(it) * 0x0101_0101));
            }
        }
        let count = tiles.len() as u32;
        Self::finish(texels, tiles, count, vec![Art { shape: Arc::new(shape), look: Arc::new(look) }])
    }

    fn finish(mut texels: Vec<Pixel>, tiles: Vec<Tile>, pieces: u32, art: Vec<Art>) -> Self {
        texels.resize(texels.len() + slack(tiles.iter().map(|tile| tile.size[0]).max().unwrap_or(0)), 0);
        let reach = |tile: &Tile, axis: usize| tile.offset[axis].abs().max(tile.offset[axis] + tile.size[axis] as i32);
        let radius = tiles.iter().map(|tile| (reach(tile, 0) as f32).hypot(reach(tile, 1) as f32)).fold(0.0, f32::max);
        let needs_dye = tiles.iter().any(|tile| !tile.own_colours || tile.dye != Dye::WHITE_NUMBER);
        Self { texels, tiles, pieces, art, radius, needs_dye }
    }
}

/// Cuts a picture down to its ink and a clear border of one texel.
fn trimmed(pixels: &[Pixel], window: Window) -> (Vec<Pixel>, Window) {
    let width = window.size[0] as usize;
    // The last two levels of a glow are invisible, and would cost a third of the tile.
    let inked =
        pixels.iter().enumerate().filter(|(_, pixel)| pixel.to_le_bytes().into_iter().map(u32::from).sum::<u32>() > 2);
    let grow = |[left, top, right, bottom]: [usize; 4], (at, _): (usize, _)| {
        [left.min(at % width), top.min(at / width), right.max(at % width + 1), bottom.max(at / width + 1)]
    };
    let [left, top, right, bottom] = inked.fold([usize::MAX, usize::MAX, 0, 0], grow);
    let (left, top) = (left.min(right), top.min(bottom));
    let stride = right - left + 2;
    let mut tile = vec![0; stride * (bottom - top + 2)];
    for (row, target) in (top..bottom).zip(tile[stride..].chunks_mut(stride)) {
        target[1..stride - 1].copy_from_slice(&pixels[row * width..][left..right]);
    }
    let corner = [window.corner[0] + left as i32 - 1, window.corner[1] + top as i32 - 1];
    (tile, Window { corner, size: [stride as u32, (bottom - top + 2) as u32] })
}
