//! The forces that only a fabric feels. Twin of `shaders/fabric.wgsl`.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    eye::unseen,
    lanes::{Pair, load, sine, splat, store},
    pins::{Cells, gathered, tethered},
    position::Position,
    weave::{Plane, Weave},
};
use crate::kernel::{CRUMPLE, DEPTH_MEMORY, Fabric, LIFT_EASE, MEMORY, Params, RISE, RISEN_MEMORY, STIFFEST, SWAGS};

/// A row of unevenness is a plane for each of these.
pub const AXES: [Plane; 3] = [Plane::X, Plane::Y, Plane::Depth];

/// How sharply a line of particles turns at the middle one. It is straight where it meets a ghost.
#[inline(always)]
fn turning<S: Simd>(before: S::f32s, middle: S::f32s, after: S::f32s) -> S::f32s {
    let turn = middle.mul_add(-2.0, before + after);
    turn.is_nan().select(splat(turn.token(), 0.0), turn)
}

#[inline(always)]
fn unevenness<S: Simd>([first, second, own, fourth, fifth]: [S::f32s; 5]) -> S::f32s {
    let beside = turning::<S>(first, second, own) + turning::<S>(own, fourth, fifth);
    turning::<S>(second, own, fourth).mul_add(-2.0, beside)
}

/// Reads each particle's neighbours, and so is done for every row before any of them moves.
pub fn measure_unevenness(level: Level, weave: &Weave, rows_in_a_task: usize, sums: &mut [f32]) {
    let rows = sums.par_chunks_mut(AXES.len() * 2 * weave.plan.half).enumerate().with_min_len(rows_in_a_task);
    rows.for_each(|(row, sums)| dispatch!(level, simd => measure_row(simd, weave, row, sums)));
}

#[inline(always)]
fn measure_row<S: Simd>(simd: S, weave: &Weave, row: usize, sums: &mut [f32]) {
    let (plan, half) = (weave.plan, weave.plan.half);
    let [second_above, above, _, below, second_below] =
        [0, 1, 2, 3, 4].map(|line| weave.rows_from((row + line).saturating_sub(1).min(weave.rows + 1)));
    for (plane, sums) in AXES.into_iter().zip(sums.chunks_mut(2 * half)) {
        // From the row above, because the first column's neighbours lie before its own row.
        let start = plan.row_length() + plan.start(plane);
        for (own, to_the_left) in [(0, half - 1), (half, 0)] {
            for first in (0..plan.columns.div_ceil(2)).step_by(S::f32s::LEN) {
                let (at, left, down) =
                    (start + own + first, start + to_the_left + first, plan.start(plane) + own + first);
                let middle = load(simd, above, at);
                let across = [
                    load(simd, above, at - 1),
                    load(simd, above, left),
                    middle,
                    load(simd, above, left + 1),
                    load(simd, above, at + 1),
                ];
                let down = [
                    load(simd, second_above, down),
                    load(simd, above, down),
                    middle,
                    load(simd, below, down),
                    load(simd, second_below, down),
                ];
                store(unevenness::<S>(across) + unevenness::<S>(down), sums, own + first);
            }
        }
    }
}

/// Links alone let a cloth crumple at every particle. This evens out its curves, and leaves long folds alone.
#[inline(always)]
pub fn bending<S: Simd, const DEEP: bool>(params: &Params, unevenness: Position<S, DEEP>) -> Position<S, DEEP> {
    let (cloth, stiffness) = (&params.cloth, params.fabric.stiffness);
    let crumpled = (unevenness.squared() * (CRUMPLE * CRUMPLE * cloth.cell[0] * cloth.tether).recip()).min(1.0);
    unevenness * -crumpled.mul_add(STIFFEST - stiffness, stiffness)
}

/// Cloth has narrow ridges and wide hollows.
#[inline(always)]
fn ridged<S: Simd>(wave: S::f32s) -> S::f32s {
    wave.mul_add(wave, -0.5).mul_add(0.8, wave)
}

/// The wind's pressure: a swell, ripples, and creases on the ripples' crests. The noise bends them all, and moves their
/// strength from place to place.
#[inline(always)]
pub fn billow<S: Simd>(fabric: &Fabric, x: S::f32s, y: f32, noise: Pair<S>) -> S::f32s {
    let [slow, quick] = fabric.phases;
    let along = x.mul_add(fabric.ripple[0], y * fabric.ripple[1]);
    let swell = sine::<S>(x.mul_add(fabric.swell[0], y * fabric.swell[1] - slow) + noise.x);
    let ripple = sine::<S>(along - quick + noise.y * 0.6 - noise.x);
    let crease = sine::<S>(along * 2.2 - slow - quick + noise.x * 1.8 + noise.y) * ripple.max(0.0);
    let fine = (ridged::<S>(ripple) * noise.x.min(0.6) + crease * 0.9) * 4.0 * noise.y;
    let both = ridged::<S>(swell) * (noise.y + 0.5) * fabric.billow[0] + fine * fabric.billow[1];
    both * x.mul_add(fabric.growth[0], 0.35 + y * fabric.growth[1])
}

/// Between rings it winds from front to back. Between two corners it hangs in swags, each an arc from one to the other.
#[inline(always)]
fn pleats<S: Simd>(Params { cloth, fabric, .. }: &Params, cells: Cells<S>, height: f32) -> S::f32s {
    let along = cells.column / cloth.pin_spacing as f32;
    if cloth.pin_spacing + 1 < cloth.grid[0] {
        return sine::<S>(along * 0.5) * fabric.pleat;
    }
    let arc = along * (-along + 1.0) * 4.0;
    let drop =
        (arc + 0.1).recip() * ((cells.row + 1) as f32 * cloth.tether / (cloth.pin_spacing as f32 * cloth.cell[0]));
    sine::<S>(drop.sqrt() * SWAGS) * arc * (fabric.pleat * height * height)
}

/// The cloth does not collide with itself. Instead, the further a part has strayed the nearer it is drawn to the eye, so
/// that it passes in front of the part that it covers.
#[inline(always)]
pub fn memory<S: Simd, const DEEP: bool>(params: &Params, at: Position<S, DEEP>, cells: Cells<S>) -> Position<S, DEEP> {
    let Params { cloth, fabric, .. } = params;
    let home = gathered(cloth, cells) - at.flat;
    let strayed = (home.squared().sqrt() - fabric.roaming).max(0.0);
    let height = 1.0 - 0.8 * cells.row as f32 / cloth.grid[1] as f32;
    let heading = fabric.heading * height.powi(3);
    let pleat = if fabric.heading > 0.0 { pleats(params, cells, height) } else { splat(strayed.token(), 0.0) };
    let hold = (strayed * fabric.roaming.recip()).min(1.0).mul_add(RISEN_MEMORY, DEPTH_MEMORY + heading);
    let flat = Pair { x: home.x * (MEMORY + 0.1 * heading), y: home.y * MEMORY };
    Position { flat, depth: (strayed.mul_add(RISE, pleat) - at.depth) * hold }
}

/// A hand draws what it holds a little nearer still.
#[inline(always)]
pub fn lifted<S: Simd>(
    params: &Params,
    hand: [f32; 2],
    carried: f32,
    depth: f32,
    cells: Cells<S>,
) -> Position<S, true> {
    let (simd, least) = (cells.column.token(), 0.5 * params.fabric.roaming);
    let depth = splat(simd, depth + (RISE * (carried - least).max(least) - depth) * LIFT_EASE);
    tethered(
        &params.cloth,
        Position { flat: unseen(&params.fabric, Pair::splat(simd, hand), depth), depth },
        cells,
        0.0,
    )
}
