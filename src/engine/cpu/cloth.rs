//! Forces, Verlet integration and the tether. Twin of `integrate` in `shaders/cloth.wgsl`.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    eye::seen,
    fabric::{AXES, bending, billow, lifted, measure_unevenness, memory},
    flow::{NoiseRows, drift, ease, vortex},
    grab::{distance_squared, held, on_cloth},
    lanes::{LANE_NUMBERS, Pair, load, sine, splat, store},
    pins::{Cells, gathered, is_pinned, rest, tethered},
    position::Position,
    weave::{Plane, RowPlan, Weave},
};
use crate::{
    kernel::{AIR, BLAST_PRESSURE, Cloth, DEPTH_AIR, Holds, PRESS_SPREAD, PUSH_SPAN, RAIL_KEEP, SETTLED},
    stage::Frame,
};

/// About how many particles make one task.
const BATCH: usize = 8192;

/// What integration works out before any particle moves.
#[derive(Default)]
pub struct Forces {
    pub noise: NoiseRows,
    unevenness: Vec<f32>,
}

pub fn integrate(level: Level, weave: &mut Weave, holds: &Holds, forces: &mut Forces, frame: &Frame) {
    let (cloth, plan) = (&frame.params.cloth, weave.plan);
    if cloth.wind > 0.0 {
        let x_of = |slot| folded(frame, 0, plan.column(slot) as f32 * cloth.cell[0]);
        forces.noise.update(frame, 2 * plan.half, cloth.origin[0], x_of);
    }
    let rows = BATCH.div_ceil(plan.columns);
    if plan.has_depth {
        forces.unevenness.resize(weave.rows * AXES.len() * 2 * plan.half, 0.0);
        measure_unevenness(level, weave, rows, &mut forces.unevenness);
    }
    weave.real_rows().par_chunks_mut(rows * plan.row_length()).enumerate().for_each(|(batch, values)| {
        for (row, values) in (batch * rows..).zip(values.chunks_mut(plan.row_length())) {
            match plan.has_depth {
                true => dispatch!(level, simd => integrate_row::<_, true>(simd, row, values, plan, 0.0, forces, frame)),
                false => dispatch!(level, simd => integrate_row::<_, false>(simd, row, values, plan, holds.slack, forces, frame)),
            }
        }
    });
    for (particle, hand) in held(holds, frame) {
        dispatch!(level, simd => put_in_hand(simd, weave, particle, hand, frame));
    }
}

#[inline(always)]
fn put_in_hand<S: Simd>(simd: S, weave: &mut Weave, particle: u32, mut hand: [f32; 2], frame: &Frame) {
    let (column, row) = (particle as usize % weave.plan.columns, particle as usize / weave.plan.columns);
    let (index, cells) = (weave.index(column, row), Cells::<S> { column: splat(simd, column as f32), row });
    if weave.plan.has_depth {
        if is_pinned(&frame.params.cloth, cells).is_some_and(|pinned| pinned.any_true()) {
            return;
        }
        let carried = distance_squared(hand, rest(&frame.params.cloth, particle)).sqrt();
        let at = lifted(&frame.params, hand, carried, weave.get(index, Plane::PreviousDepth), cells);
        hand = [at.flat.x[0], at.flat.y[0]];
        weave.set(index, Plane::Depth, at.depth[0]);
    }
    for (plane, value) in [(Plane::X, hand[0]), (Plane::Y, hand[1]), (Plane::Mobility, 0.0)] {
        weave.set(index, plane, value);
    }
}

/// Where a resting particle reads the noise: folded back into the canvas where the cloth is larger.
#[inline(always)]
fn folded(frame: &Frame, axis: usize, resting: f32) -> f32 {
    let lap = 2.0 * frame.params.flow.extent[axis];
    let laps = (resting + frame.params.cloth.origin[axis]) / lap;
    (laps - laps.round_ties_even()).abs() * lap
}

/// Threads part round a pointer, and a fabric sinks under it.
#[inline(always)]
fn push<S: Simd, const DEEP: bool>(simd: S, cloth: &Cloth, away: Pair<S>) -> Position<S, DEEP> {
    let squared = away.squared();
    let near = squared.simd_lt(cloth.push_radius_squared) & squared.simd_gt(if DEEP { -1.0 } else { 1.0 });
    if !near.any_true() {
        return Position::level(Pair::splat(simd, [0.0; 2]));
    }
    let nearness = (-squared + cloth.push_radius_squared) / (cloth.push_radius_squared * PUSH_SPAN);
    let strength = ease(nearness) * cloth.push_strength;
    let outward =
        if DEEP { strength * (PRESS_SPREAD / cloth.push_radius_squared.sqrt()) } else { strength / squared.sqrt() };
    Position { flat: away * outward, depth: -strength }.only(near)
}

/// It presses a fabric out and then in as it passes.
#[inline(always)]
fn blast<S: Simd, const DEEP: bool>(cloth: &Cloth, x: S::f32s, y: f32) -> Position<S, DEEP> {
    let ahead = x.mul_add(cloth.blast_slope[0], y * cloth.blast_slope[1] - cloth.blast_front);
    let band = (-ahead * ahead + 1.0).max(0.0);
    let pressure = (cloth.blast[0].powi(2) + cloth.blast[1].powi(2)).sqrt() * BLAST_PRESSURE;
    Position { flat: Pair::splat(x.token(), cloth.blast), depth: ahead * pressure } * (band * band)
}

/// Where a position's three coordinates start.
type Planes = [usize; 3];

#[inline(always)]
fn read<S: Simd, const DEEP: bool>(simd: S, values: &[f32], [x, y, depth]: Planes, slot: usize) -> Position<S, DEEP> {
    let flat = Pair { x: load(simd, values, x + slot), y: load(simd, values, y + slot) };
    if DEEP { Position { flat, depth: load(simd, values, depth + slot) } } else { Position::level(flat) }
}

#[inline(always)]
fn write<S: Simd, const DEEP: bool>(at: Position<S, DEEP>, values: &mut [f32], [x, y, depth]: Planes, slot: usize) {
    store(at.flat.x, values, x + slot);
    store(at.flat.y, values, y + slot);
    if DEEP {
        store(at.depth, values, depth + slot);
    }
}

#[inline(always)]
fn integrate_row<S: Simd, const DEEP: bool>(
    simd: S,
    row: usize,
    values: &mut [f32],
    plan: RowPlan,
    slack: f32,
    forces: &Forces,
    frame: &Frame,
) {
    let (cloth, flow) = (&frame.params.cloth, &frame.params.flow);
    let resting_y = row as f32 * cloth.tether;
    let noise = (cloth.wind > 0.0).then(|| forces.noise.row(flow, folded(frame, 1, resting_y)));
    let now = AXES.map(|plane| plan.start(plane));
    let previous = [Plane::PreviousX, Plane::PreviousY, Plane::PreviousDepth].map(|plane| plan.start(plane));
    let uneven = [0, 1, 2].map(|axis| (row * AXES.len() + axis) * 2 * plan.half);
    let has_blast = cloth.blast != [0.0; 2];
    for parity in 0..2 {
        for first in (0..plan.columns.div_ceil(2)).step_by(S::f32s::LEN) {
            let slot = parity * plan.half + first;
            let at = read::<S, DEEP>(simd, values, now, slot);
            let velocity = at - read(simd, values, previous, slot);
            let column = load::<S, S::f32s>(simd, &LANE_NUMBERS, 0).mul_add(2.0, (2 * first + parity) as f32);
            let (cells, resting_x) = (Cells::<S> { column, row }, column * cloth.cell[0]);

            let mut force = Position::level(Pair::splat(simd, [0.0, cloth.gravity]));
            if let Some(noise) = &noise {
                let pair = noise.noise_pair(simd, slot);
                let gust = sine::<S>(resting_x.mul_add(cloth.gust_frequency, pair.x - cloth.gust_phase));
                force.flat = force.flat.plus(drift(flow, pair), gust.mul_add(cloth.gust, 1.0) * cloth.wind);
                let strongest = (resting_x - cloth.room[0]).min(-resting_x + cloth.room[1]).max(0.0) * cloth.shelter;
                force.flat.x = force.flat.x.min(strongest).max(-strongest);
                force.depth = billow(&frame.params.fabric, resting_x, resting_y, pair);
            }
            if has_blast {
                force = force + blast(cloth, resting_x, resting_y);
            }
            let (mut point, mut slowed) = (at.flat, velocity);
            if DEEP {
                force.flat.x += cloth.stream;
                force = force
                    + bending(&frame.params, read(simd, &forces.unevenness, uneven, slot))
                    + memory(&frame.params, at, cells);
                point = seen(&frame.params.fabric, at.flat, at.depth);
                slowed = Position { flat: velocity.flat * splat(simd, AIR), depth: velocity.depth * DEPTH_AIR };
            }
            for pointer in frame.pointers() {
                if pointer.push > 0.0 {
                    let away = point - Pair::splat(simd, on_cloth(cloth, pointer.at));
                    force = force.plus(push(simd, cloth, away), splat(simd, pointer.push));
                }
                if pointer.blow * cloth.wind_vortex > 0.0 {
                    let blown = vortex(simd, flow, pointer, point + Pair::splat(simd, cloth.origin));
                    force.flat = force.flat.plus(blown, splat(simd, pointer.blow * cloth.wind_vortex));
                }
            }

            let mut next = tethered(cloth, at + force.plus(slowed, splat(simd, cloth.damping)), cells, slack);
            let mut mobility = splat(simd, 1.0);
            if let Some(pinned) = is_pinned(cloth, cells) {
                let pin = Position::level(gathered(cloth, cells));
                // The test is this way round so that a ghost stays one.
                let home = (at - pin).squared().simd_le(SETTLED * SETTLED);
                next = pin.or(home, pin.plus(at - pin, splat(simd, RAIL_KEEP))).or(pinned, next);
                mobility = pinned.select(splat(simd, 0.0), mobility);
            }
            let energy = plan.start(Plane::Energy) + slot;
            let kept = load::<S, S::f32s>(simd, values, energy) * cloth.energy_keep;
            // Arithmetic on denormals is many times slower, and a resting particle's energy would decay into them.
            let kept = kept.simd_gt(1e-12).select(kept, splat(simd, 0.0));
            store(velocity.flat.squared().sqrt().mul_add(cloth.energy_gain, kept), values, energy);
            store(mobility, values, plan.start(Plane::Mobility) + slot);
            // So would a resting fabric's depth.
            next.depth = next.depth.abs().simd_lt(1e-9).select(splat(simd, 0.0), next.depth);
            write(at, values, previous, slot);
            write(next, values, now, slot);
        }
    }
}
