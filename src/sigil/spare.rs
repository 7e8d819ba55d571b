//! Spare's method: straight-line letters on one 5 by 5 grid, each turned by an angle of its own and superimposed.

use super::lines::{Polyline, rotate};
use zeno::Point;

/// Letters turn about this point. It is off the grid's middle, which also slides them apart.
const PIVOT: Point = Point::new(2.5, 2.5);
/// The share of a full turn that a letter can take.
const JITTER: f32 = 0.15;

/// One two-point line per segment of each letter, in grid cells from the pivot.
pub fn figure(letters: &[u8]) -> Vec<Polyline> {
    let turned = letters.iter().zip(0u32..).flat_map(|(&letter, position)| {
        let degrees = ((u32::from(letter) * 37 + position * 53) % 360) as f32 * JITTER;
        let place = move |x: u8, y: u8| rotate(Point::new(x.into(), y.into()) - PIVOT, degrees.to_radians());
        skeleton(letter).iter().map(move |&[x0, y0, x1, y1]| vec![place(x0, y0), place(x1, y1)])
    });
    turned.collect()
}

/// A consonant's segments, as `[x0, y0, x1, y1]` with y down.
///
/// Stems stand in different columns: on a shared one they would pile up into a blot.
pub fn skeleton(letter: u8) -> &'static [[u8; 4]] {
    match letter {
        b'B' => &[[0, 0, 0, 4], [0, 0, 3, 1], [0, 2, 3, 1], [0, 2, 3, 3], [0, 4, 3, 3]],
        b'C' => &[[3, 0, 0, 0], [0, 0, 0, 4], [0, 4, 3, 4]],
        b'D' => &[[0, 0, 0, 4], [0, 0, 2, 1], [2, 1, 2, 3], [2, 3, 0, 4]],
        b'F' => &[[1, 4, 1, 0], [1, 0, 4, 0], [1, 2, 3, 2]],
        b'G' => &[[2, 0, 0, 2], [0, 2, 2, 4], [2, 4, 4, 2], [4, 2, 2, 2]],
        b'H' => &[[0, 0, 0, 4], [4, 0, 4, 4], [0, 2, 4, 2]],
        b'J' => &[[3, 0, 3, 4], [3, 4, 0, 2]],
        b'K' => &[[1, 0, 1, 4], [4, 0, 1, 2], [1, 2, 4, 4]],
        b'L' => &[[1, 0, 1, 3], [1, 3, 4, 3]],
        b'M' => &[[0, 4, 0, 1], [0, 1, 2, 3], [2, 3, 4, 1], [4, 1, 4, 4]],
        b'N' => &[[1, 4, 1, 0], [1, 0, 3, 4], [3, 4, 3, 0]],
        b'P' => &[[2, 4, 2, 0], [2, 0, 4, 1], [4, 1, 2, 2]],
        b'Q' => &[[2, 0, 4, 2], [4, 2, 2, 4], [2, 4, 0, 2], [0, 2, 2, 0], [2, 2, 4, 4]],
        b'R' => &[[1, 4, 1, 0], [1, 0, 3, 1], [3, 1, 1, 2], [1, 2, 4, 4]],
        b'S' => &[[4, 0, 0, 1], [0, 1, 4, 3], [4, 3, 0, 4]],
        b'T' => &[[0, 0, 4, 0], [2, 0, 2, 4]],
        b'V' => &[[0, 0, 2, 4], [2, 4, 4, 0]],
        b'W' => &[[0, 1, 1, 4], [1, 4, 2, 1], [2, 1, 3, 4], [3, 4, 4, 1]],
        b'X' => &[[0, 0, 4, 4], [4, 0, 0, 4]],
        b'Y' => &[[0, 0, 2, 2], [2, 2, 4, 0], [2, 2, 2, 4]],
        b'Z' => &[[0, 0, 4, 0], [4, 0, 0, 4], [0, 4, 4, 4]],
        _ => &[],
    }
}
