//! Which particle each pointer holds. Twin of `grab` and `hold` in `shaders/cloth.wgsl`.

use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    eye::seen,
    lanes::{Pair, load},
    pins::rest,
    weave::{Plane, Weave},
};
use crate::{
    kernel::{Cloth, GRIP_NONE, GRIP_PRESS, Holds, NEARNESS_LEVELS, PARTICLE_BITS, PARTICLE_MASK, SETTLED, SLACK_KEEP},
    stage::Frame,
};

#[inline(always)]
pub fn distance_squared(from: [f32; 2], to: [f32; 2]) -> f32 {
    (to[0] - from[0]).powi(2) + (to[1] - from[1]).powi(2)
}

#[inline(always)]
pub fn on_cloth(cloth: &Cloth, at: [f32; 2]) -> [f32; 2] {
    [at[0] - cloth.origin[0], at[1] - cloth.origin[1]]
}

pub fn grab(level: Level, weave: &Weave, holds: &mut Holds, frame: &Frame) {
    for pointer in frame.pointers().iter().filter(|pointer| pointer.grip == GRIP_PRESS) {
        let hand = on_cloth(&frame.params.cloth, pointer.at);
        holds.bids[pointer.slot as usize] = dispatch!(level, simd => best_bid(simd, weave, hand, frame));
    }
}

#[inline(always)]
fn best_bid<S: Simd>(simd: S, weave: &Weave, hand: [f32; 2], frame: &Frame) -> u32 {
    let (cloth, plan) = (&frame.params.cloth, weave.plan);
    let mut best = 0;
    for row in 0..weave.rows {
        let values = weave.rows_from(row + 1);
        for slot in (0..2 * plan.half).step_by(S::f32s::LEN) {
            let mut at = Pair::<S> { x: load(simd, values, slot), y: load(simd, values, plan.start(Plane::Y) + slot) };
            if plan.has_depth {
                at = seen(&frame.params.fabric, at, load(simd, values, plan.start(Plane::Depth) + slot));
            }
            let away = at - Pair::splat(simd, hand);
            let squared = away.x * away.x + away.y * away.y;
            let near = squared.as_slice().iter().enumerate().filter(|(_, it)| **it < cloth.grab_radius_squared);
            for (lane, squared) in near {
                let farness = ((squared * cloth.grab_levels) as u32).min(NEARNESS_LEVELS - 1);
                let particle = row * plan.columns + plan.column(slot + lane);
                best = best.max((NEARNESS_LEVELS - farness) << PARTICLE_BITS | particle as u32);
            }
        }
    }
    best
}

/// Each held particle, and where its hand is.
pub fn held(holds: &Holds, frame: &Frame) -> impl Iterator<Item = (u32, [f32; 2])> {
    frame.pointers().iter().filter_map(|pointer| {
        let bid = holds.bids[pointer.slot as usize];
        (pointer.grip != GRIP_NONE && bid != 0)
            .then(|| (bid & PARTICLE_MASK, on_cloth(&frame.params.cloth, pointer.at)))
    })
}

pub fn hold(holds: &mut Holds, frame: &Frame) {
    let eased = if holds.slack > SETTLED { holds.slack * SLACK_KEEP } else { 0.0 };
    let carried = |(particle, hand)| distance_squared(hand, rest(&frame.params.cloth, particle)).sqrt().max(SETTLED);
    holds.slack = held(holds, frame).map(carried).fold(eased, f32::max);
}
