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
use crate::kernel::{DEPTH_MEMORY, Fabric, HEADING, LIFT_EASE, LIFT_SHARE, MEMORY, Params};

/// A row of bending is a plane for each of these.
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

/// Links alone let a cloth crumple at every particle. This evens out its curves, and leaves long folds alone. It reads
/// neighbours, so it is worked out for every row before any particle moves.
pub fn bending(level: Level, weave: &Weave, stiffness: f32, rows_in_a_task: usize, forces: &mut [f32]) {
    let rows = forces.par_chunks_mut(AXES.len() * 2 * weave.plan.half).enumerate().with_min_len(rows_in_a_task);
    rows.for_each(|(row, forces)| dispatch!(level, simd => bend_row(simd, weave, row, stiffness, forces)));
}

#[inline(always)]
fn bend_row<S: Simd>(simd: S, weave: &Weave, row: usize, stiffness: f32, forces: &mut [f32]) {
    let (plan, half) = (weave.plan, weave.plan.half);
    let [second_above, above, _, below, second_below] =
        [0, 1, 2, 3, 4].map(|line| weave.rows_from((row + line).saturating_sub(1).min(weave.rows + 1)));
    for (plane, forces) in AXES.into_iter().zip(forces.chunks_mut(2 * half)) {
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
                store((unevenness::<S>(across) + unevenness::<S>(down)) * -stiffness, forces, own + first);
            }
        }
    }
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

#[inline(always)]
pub fn memory<S: Simd, const DEEP: bool>(params: &Params, at: Position<S, DEEP>, cells: Cells<S>) -> Position<S, DEEP> {
    let (cloth, pleat) = (&params.cloth, params.fabric.pleat);
    let home = gathered(cloth, cells) - at.flat;
    if pleat == 0.0 {
        return Position { flat: home * splat(home.x.token(), MEMORY), depth: at.depth * -DEPTH_MEMORY };
    }
    let pleat = sine::<S>(cells.column / (2 * cloth.pin_spacing) as f32) * pleat;
    let heading = HEADING * (1.0 - 0.8 * cells.row as f32 / cloth.grid[1] as f32).powi(3);
    let flat = Pair { x: home.x * (MEMORY + 0.3 * heading), y: home.y * MEMORY };
    Position { flat, depth: (pleat - at.depth) * (DEPTH_MEMORY + heading) }
}

/// A hand draws what it holds toward the eye, so that it passes in front of the rest.
#[inline(always)]
pub fn lifted<S: Simd>(
    params: &Params,
    hand: [f32; 2],
    carried: f32,
    depth: f32,
    cells: Cells<S>,
) -> Position<S, true> {
    let (simd, lift) = (cells.column.token(), params.fabric.lift);
    let depth = splat(simd, depth + ((0.15 * lift + carried * LIFT_SHARE).min(lift) - depth) * LIFT_EASE);
    tethered(
        &params.cloth,
        Position { flat: unseen(&params.fabric, Pair::splat(simd, hand), depth), depth },
        cells,
        0.0,
    )
}
