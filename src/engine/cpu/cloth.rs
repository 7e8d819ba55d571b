//! Forces, Verlet integration and the tether. Twin of `integrate` in `shaders/cloth.wgsl`.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    flow::{NoiseRows, drift, ease, vortex},
    grab::{held, on_cloth},
    lanes::{LANE_NUMBERS, Pair, load, sine, splat, store},
    weave::{Plane, RowPlan, Weave},
};
use crate::{
    kernel::{Cloth, Holds, PUSH_SPAN, RAIL_KEEP, SETTLED},
    stage::Frame,
};

/// About how many particles make one task.
const BATCH: usize = 8192;

pub fn integrate(level: Level, weave: &mut Weave, holds: &Holds, noise: &mut NoiseRows, frame: &Frame) {
    let (cloth, plan) = (&frame.params.cloth, weave.plan);
    if cloth.wind > 0.0 {
        let x_of = |slot| folded(frame, 0, plan.column(slot) as f32 * cloth.cell[0]);
        noise.update(frame, 2 * plan.half, cloth.origin[0], x_of);
    }
    let rows = BATCH.div_ceil(plan.columns);
    weave.real_rows().par_chunks_mut(rows * plan.row_length()).enumerate().for_each(|(batch, values)| {
        for (row, values) in (batch * rows..).zip(values.chunks_mut(plan.row_length())) {
            dispatch!(level, simd => integrate_row(simd, row, values, plan, holds.slack, noise, frame));
        }
    });
    for (particle, hand) in held(holds, frame) {
        let index = weave.index(particle as usize % plan.columns, particle as usize / plan.columns);
        for (plane, value) in [(Plane::X, hand[0]), (Plane::Y, hand[1]), (Plane::Mobility, 0.0)] {
            weave.set(index, plane, value);
        }
    }
}

/// Where a resting particle reads the noise: folded back into the canvas where the cloth is larger.
#[inline(always)]
fn folded(frame: &Frame, axis: usize, resting: f32) -> f32 {
    let lap = 2.0 * frame.params.flow.extent[axis];
    let laps = (resting + frame.params.cloth.origin[axis]) / lap;
    (laps - laps.round_ties_even()).abs() * lap
}

#[inline(always)]
fn push<S: Simd>(simd: S, cloth: &Cloth, away: Pair<S>) -> Pair<S> {
    let squared = away.squared();
    let near = squared.simd_lt(cloth.push_radius_squared) & squared.simd_gt(1.0);
    if !near.any_true() {
        return Pair::splat(simd, [0.0; 2]);
    }
    let depth = (-squared + cloth.push_radius_squared) / (cloth.push_radius_squared * PUSH_SPAN);
    (away * (ease(depth) * cloth.push_strength / squared.sqrt())).only(near)
}

#[inline(always)]
fn integrate_row<S: Simd>(
    simd: S,
    row: usize,
    values: &mut [f32],
    plan: RowPlan,
    slack: f32,
    noise: &NoiseRows,
    frame: &Frame,
) {
    let (cloth, flow) = (&frame.params.cloth, &frame.params.flow);
    let resting_y = row as f32 * cloth.tether;
    let noise = (cloth.wind > 0.0).then(|| noise.row(flow, folded(frame, 1, resting_y)));
    let reach = resting_y + slack;
    for parity in 0..2 {
        for first in (0..plan.columns.div_ceil(2)).step_by(S::f32s::LEN) {
            let slot = parity * plan.half + first;
            let [x, y, mobility, previous_x, previous_y, energy] =
                [Plane::X, Plane::Y, Plane::Mobility, Plane::PreviousX, Plane::PreviousY, Plane::Energy]
                    .map(|plane| plan.start(plane) + slot);
            let at = Pair::<S> { x: load(simd, values, x), y: load(simd, values, y) };
            let velocity = at - Pair { x: load(simd, values, previous_x), y: load(simd, values, previous_y) };
            let column = load::<S, S::f32s>(simd, &LANE_NUMBERS, 0).mul_add(2.0, (2 * first + parity) as f32);
            let pin = Pair::<S> { x: column * cloth.cell[0], y: splat(simd, 0.0) };

            let mut force = Pair::splat(simd, [0.0, cloth.gravity]);
            if let Some(noise) = &noise {
                let pair = noise.noise_pair(simd, slot);
                let gust = sine::<S>(pin.x.mul_add(cloth.gust_frequency, pair.x - cloth.gust_phase));
                force = force.plus(drift(flow, pair), gust.mul_add(cloth.gust, 1.0) * cloth.wind);
                let strongest = (pin.x - cloth.room[0]).min(-pin.x + cloth.room[1]).max(0.0) * cloth.shelter;
                force.x = force.x.min(strongest).max(-strongest);
            }
            for pointer in frame.pointers() {
                if pointer.push > 0.0 {
                    let away = at - Pair::splat(simd, on_cloth(cloth, pointer.at));
                    force = force.plus(push(simd, cloth, away), splat(simd, pointer.push));
                }
                if pointer.blow * cloth.wind_vortex > 0.0 {
                    let blown = vortex(simd, flow, pointer, at + Pair::splat(simd, cloth.origin));
                    force = force.plus(blown, splat(simd, pointer.blow * cloth.wind_vortex));
                }
            }

            let mut next = at + force.plus(velocity, splat(simd, cloth.damping));
            if row == 0 {
                // The test is this way round so that a ghost stays one.
                let home = (at - pin).squared().simd_le(SETTLED * SETTLED);
                next = pin.or(home, pin.plus(at - pin, splat(simd, RAIL_KEEP)));
            } else {
                let span = (next - pin).squared().sqrt();
                let taut = Pair::<S> { x: (next.x - pin.x) / span * reach + pin.x, y: next.y / span * reach };
                next = taut.or(span.simd_gt(reach), next);
            }
            let kept = load::<S, S::f32s>(simd, values, energy) * cloth.energy_keep;
            // Arithmetic on denormals is many times slower, and a resting particle's energy would decay into them.
            let kept = kept.simd_gt(1e-12).select(kept, splat(simd, 0.0));
            store(velocity.squared().sqrt().mul_add(cloth.energy_gain, kept), values, energy);
            store(splat(simd, f32::from(row > 0)), values, mobility);
            store(at.x, values, previous_x);
            store(at.y, values, previous_y);
            store(next.x, values, x);
            store(next.y, values, y);
        }
    }
}
