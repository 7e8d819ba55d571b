//! Cuts a large shape into pieces. Empty ones are left out and solid ones share their texels, so the cost follows the
//! shape's edge, and not its area.

use rayon::prelude::*;

use super::{Art, Dye, Window};
use crate::colour::Pixel;

/// From one piece to the next. With its lean, a row of one fills three 16-pixel vectors.
const STEP: usize = 44;
/// Neighbours overlap by a texel.
const SIDE: usize = STEP + 1;

pub struct Piece {
    pub window: Window,
    /// None where the shape is solid.
    pub texels: Option<Vec<Pixel>>,
}

/// About how many texels the pieces of a shape in this window take.
pub fn texel_estimate(art: &Art, Window { size, .. }: Window) -> u64 {
    let [width, height] = size.map(u64::from);
    let along_edges = 4 * (width + height) * STEP as u64;
    if art.has_own_colours() { width * height } else { along_edges.min(width * height) }
}

fn texels(art: &Art, window: Window, coverage_of: impl Fn(usize) -> Vec<u8>) -> Vec<Pixel> {
    if art.look.dye == Dye::WHITE_NUMBER && !art.has_own_colours() {
        return coverage_of(0).into_iter().map(|cover| Pixel::from(cover) * 0x0101_0101).collect();
    }
    art.look.paint_from(&art.shape, window, 0.0, coverage_of).into_iter().map(art.packing()).collect()
}

pub fn solid(art: &Art) -> Vec<Pixel> {
    texels(art, Window { corner: [0; 2], size: [SIDE as u32; 2] }, |_| vec![u8::MAX; SIDE * SIDE])
}

/// In reading order. The look must have no glow, which would reach from one piece into the next.
pub fn cut(art: &Art) -> Vec<Piece> {
    let Window { corner, size } = art.look.window(&art.shape);
    let [across, down] = size.map(|side| (side as usize).div_ceil(STEP));
    let width = across * STEP + 1;
    let cut_band = |band: usize| {
        let top = corner[1] + (band * STEP) as i32;
        let whole = Window { corner: [corner[0], top], size: [width as u32, SIDE as u32] };
        let coats = art.look.coats.iter().filter(|_| !art.shape.outline.is_empty());
        let coverages: Vec<Vec<u8>> = coats.map(|coat| art.shape.coverage(whole, coat.shift)).collect();
        let piece = |left: usize| {
            let window = Window { corner: [corner[0] + left as i32, top], size: [SIDE as u32; 2] };
            let rows = |coat: usize| coverages[coat].chunks(width).map(move |row| &row[left..left + SIDE]);
            let is_all = |level: u8| {
                !art.has_own_colours() && (0..coverages.len()).flat_map(rows).all(|row| *row == [level; SIDE])
            };
            if is_all(0) {
                return None;
            } else if is_all(u8::MAX) {
                return Some(Piece { window, texels: None });
            }
            let texels = texels(art, window, |coat| rows(coat).collect::<Vec<_>>().concat());
            texels.iter().any(|texel| *texel != 0).then_some(Piece { window, texels: Some(texels) })
        };
        (0..across).filter_map(|index| piece(index * STEP)).collect::<Vec<_>>()
    };
    (0..down).into_par_iter().flat_map_iter(cut_band).collect()
}
