//! Pictures of glyphs, as plain texels that both renderers read.
//! Each tile is trimmed to its ink and stored in one run, which keeps it within a few cache lines on the CPU.

mod dye;
mod paint;
mod pieces;

use std::{collections::HashMap, ops::Range, sync::Arc};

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

impl Tile {
    /// How far above and below its stamp's centre it reaches, when the stamp has this axis.
    pub fn heights(&self, [cosine, sine]: [f32; 2]) -> [f32; 2] {
        let [width, height] = self.size.map(|side| side as f32 / 2.0);
        let middle = sine * (self.offset[0] as f32 + width) + cosine * (self.offset[1] as f32 + height);
        let reach = sine.abs() * width + cosine.abs() * height + 1.0;
        [middle - reach, middle + reach]
    }
}

impl Art {
    pub fn has_own_colours(&self) -> bool {
        !self.shape.bitmaps.is_empty()
    }

    /// Whether its texels are colours, which no dye changes.
    fn is_final(&self) -> bool {
        self.has_own_colours() || self.look.dye == Dye::WHITE_NUMBER
    }

    fn packing(&self) -> fn([f32; 4]) -> Pixel {
        match (self.has_own_colours(), self.is_final()) {
            (true, _) => colour::pack,
            (false, true) => |shares| colour::pack([shares[0]; 4]),
            (false, false) => dye::pack_shares,
        }
    }
}

#[derive(Default)]
pub struct Atlas {
    pub texels: Vec<Pixel>,
    pub tiles: Vec<Tile>,
    /// How many tiles in a row make up one stamp.
    pub pieces: u32,
    pub art: Vec<Art>,
    /// Each art's first tile, and then the number of tiles.
    starts: Vec<u32>,
    /// The furthest that any texel lies from a stamp's centre.
    pub radius: f32,
    /// False if every texel is its final colour already.
    pub needs_dye: bool,
}

impl Atlas {
    /// A tile for each piece of art.
    pub fn of(art: Vec<Art>) -> Result<Self> {
        Self::cutting(art, |_| false)
    }

    /// One large shape, whose pieces are all drawn by one stamp.
    pub fn of_large(shape: Shape) -> Result<Self> {
        let art = Art { shape: Arc::new(shape), look: Arc::new(Look::plain(Dye::WHITE_NUMBER)) };
        let atlas = Self::cutting(vec![art], |_| true)?;
        ensure!(!atlas.tiles.is_empty(), "there is nothing in it to draw");
        Ok(Self { pieces: atlas.tiles.len() as u32, ..atlas })
    }

    /// Cuts the art that a test picks by its number into pieces, each of which then needs a stamp.
    pub fn cutting(art: Vec<Art>, is_cut: impl Fn(usize) -> bool + Sync) -> Result<Self> {
        let windows: Vec<Window> = art.iter().map(|it| it.look.window(&it.shape)).collect();
        let whole = || (0..art.len()).filter(|&number| !is_cut(number)).map(|number| windows[number]);
        let cut = (0..art.len()).filter(|&it| is_cut(it)).map(|it| pieces::texel_estimate(&art[it], windows[it]));
        let texel_count: u64 = whole().map(|it| u64::from(it.size[0]) * u64::from(it.size[1])).chain(cut).sum();
        let side = whole().flat_map(|it| it.size).max().unwrap_or(0);
        let (needed, limit) = ((4 * texel_count) >> 20, limits::ATLAS_BYTES >> 20);
        let advice = "use smaller type, less glow or a lower scale";
        ensure!(side <= LARGEST_TILE, "a glyph with its glow is {side} px, and the limit is {LARGEST_TILE}; {advice}");
        ensure!(needed <= limit, "the page's glyphs need {needed} MiB, and the limit is {limit}; {advice}");

        let mut atlas = Self { texels: Vec::with_capacity(texel_count as usize), pieces: 1, ..Self::default() };
        let mut solids: HashMap<*const Look, usize> = HashMap::new();
        let paint = |number: usize| {
            let (art, window) = (&art[number], windows[number]);
            if is_cut(number) {
                return pieces::cut(art);
            }
            let pixels: Vec<Pixel> = art.look.paint(&art.shape, window, 0.0).into_iter().map(art.packing()).collect();
            let (texels, window) = trimmed(&pixels, window);
            vec![pieces::Piece { window, texels: Some(texels) }]
        };
        // In batches, so that the pictures are never all held twice.
        let batch = (art.len() / (needed as usize / 16 + 1)).clamp(1, 64);
        for first in (0..art.len()).step_by(batch) {
            let painted: Vec<_> = (first..art.len().min(first + batch)).into_par_iter().map(paint).collect();
            for (pieces, art) in painted.into_iter().zip(&art[first..]) {
                atlas.starts.push(atlas.tiles.len() as u32);
                pieces.into_iter().for_each(|piece| atlas.add(piece, art, &mut solids));
            }
        }
        Ok(Self { art, ..atlas }.finished())
    }

    fn add(&mut self, piece: pieces::Piece, art: &Art, solids: &mut HashMap<*const Look, usize>) {
        let mut store = |texels: Vec<Pixel>| {
            self.texels.extend(&texels);
            self.texels.len() - texels.len()
        };
        let start = match piece.texels {
            Some(texels) => store(texels),
            None => *solids.entry(Arc::as_ptr(&art.look)).or_insert_with(|| store(pieces::solid(art))),
        };
        let Window { corner: offset, size } = piece.window;
        self.tiles.push(Tile { start, size, offset, dye: art.look.dye, own_colours: art.is_final() });
    }

    fn finished(mut self) -> Self {
        let tiles = &self.tiles;
        let widest = tiles.iter().map(|tile| tile.size[0]).max().unwrap_or(0);
        self.texels.resize(self.texels.len() + slack(widest), 0);
        let reach = |tile: &Tile, axis: usize| tile.offset[axis].abs().max(tile.offset[axis] + tile.size[axis] as i32);
        self.radius = tiles.iter().map(|tile| (reach(tile, 0) as f32).hypot(reach(tile, 1) as f32)).fold(0.0, f32::max);
        self.needs_dye = tiles.iter().any(|tile| !tile.own_colours || tile.dye != Dye::WHITE_NUMBER);
        self.starts.push(tiles.len() as u32);
        self
    }

    pub fn tiles_of(&self, art: usize) -> Range<u32> {
        self.starts[art]..self.starts[art + 1]
    }

    /// The art that a tile is the first of.
    pub fn art_at(&self, tile: u32) -> Option<&Art> {
        let number = self.starts.partition_point(|&start| start <= tile) - 1;
        self.art.get(number).filter(|_| self.starts[number] == tile)
    }

    /// Whether some tiles lie far from their stamps' centres.
    pub fn has_loose_pieces(&self) -> bool {
        self.pieces == 1 && self.tiles.len() != self.art.len()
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
