//! Where a cloth is pinned, and the tethers that tie each particle to its pins. Twin of `shaders/pins.wgsl`.

use fearless_simd::prelude::*;

use super::{
    lanes::{Pair, splat},
    position::Position,
};
use crate::kernel::{Cloth, PINNED_ROUND};

pub fn rest(cloth: &Cloth, particle: u32) -> [f32; 2] {
    [(particle % cloth.grid[0]) as f32 * cloth.cell[0], (particle / cloth.grid[0]) as f32 * cloth.tether]
}

/// Particles in one row.
#[derive(Clone, Copy)]
pub struct Cells<S: Simd> {
    pub column: S::f32s,
    pub row: usize,
}

/// Where particles lie once the pins are drawn together.
#[inline(always)]
pub fn gathered<S: Simd>(cloth: &Cloth, Cells { column, row }: Cells<S>) -> Pair<S> {
    let middle = [(cloth.grid[0] - 1) as f32 * cloth.cell[0] * 0.5, (cloth.grid[1] - 1) as f32 * cloth.tether * 0.5];
    let (x, y) = (column * cloth.cell[0], row as f32 * cloth.tether);
    Pair {
        x: (-x + middle[0]).mul_add(cloth.gather[0], x),
        y: splat(column.token(), y + (middle[1] - y) * cloth.gather[1]),
    }
}

/// The column of the top pin that is at or before each.
#[inline(always)]
fn pin_before<S: Simd>(cloth: &Cloth, column: S::f32s) -> S::f32s {
    ((column + 0.5) / cloth.pin_spacing as f32).floor() * cloth.pin_spacing as f32
}

/// None if no particle of the row can be.
#[inline(always)]
pub fn is_pinned<S: Simd>(cloth: &Cloth, Cells { column, row }: Cells<S>) -> Option<S::mask32s> {
    if row > 0 && cloth.pinned_sides == 0 {
        return None;
    }
    let is_round = cloth.pinned_sides == PINNED_ROUND;
    let is_last = column.simd_eq((cloth.grid[0] - 1) as f32);
    Some(match cloth.pin_spacing {
        0 => column.simd_eq(0.0),
        _ if row == 0 => column.simd_eq(pin_before::<S>(cloth, column)) | is_last,
        _ if is_round && row as u32 + 1 == cloth.grid[1] => column.simd_ge(0.0),
        _ => column.simd_eq(0.0) | is_last,
    })
}

#[inline(always)]
fn within_reach<S: Simd, const DEEP: bool>(at: Position<S, DEEP>, pin: Pair<S>, reach: S::f32s) -> Position<S, DEEP> {
    let away = at - Position::level(pin);
    let span = away.squared().sqrt();
    let flat = Pair { x: away.flat.x / span * reach + pin.x, y: away.flat.y / span * reach + pin.y };
    Position { flat, depth: away.depth / span * reach }.or(span.simd_gt(reach), at)
}

/// A particle is no further from a pin than the cloth between them allows. Between rings it is tied to both.
#[inline(always)]
pub fn tethered<S: Simd, const DEEP: bool>(
    cloth: &Cloth,
    at: Position<S, DEEP>,
    Cells { column, row }: Cells<S>,
    slack: f32,
) -> Position<S, DEEP> {
    let simd = column.token();
    let drop = splat(simd, row as f32 * cloth.tether);
    if !DEEP {
        return within_reach(at, Pair { x: column * cloth.cell[0], y: splat(simd, 0.0) }, drop + slack);
    }
    match cloth.pin_spacing {
        0 => within_reach(at, gathered(cloth, Cells { column: splat(simd, 0.0), row }), column * cloth.cell[0] + slack),
        1 => within_reach(at, gathered(cloth, Cells { column, row: 0 }), drop + slack),
        spacing => {
            let left = pin_before::<S>(cloth, column);
            let mut at = at;
            for pin in [left, (left + spacing as f32).min((cloth.grid[0] - 1) as f32)] {
                let reach = Pair::<S> { x: (column - pin) * cloth.cell[0], y: drop }.squared().sqrt();
                at = within_reach(at, gathered(cloth, Cells { column: pin, row: 0 }), reach + slack);
            }
            at
        }
    }
}
