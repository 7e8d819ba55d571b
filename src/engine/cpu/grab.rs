//! Which particle each pointer holds. Twin of `grab` and `hold` in `shaders/cloth.wgsl`.

use super::weave::Weave;
use crate::{
    kernel::{Cloth, GRIP_NONE, GRIP_PRESS, Holds, NEARNESS_LEVELS, PARTICLE_BITS, PARTICLE_MASK, SETTLED, SLACK_KEEP},
    stage::Frame,
};

pub fn rest(cloth: &Cloth, particle: u32) -> [f32; 2] {
    [(particle % cloth.grid[0]) as f32 * cloth.cell[0], (particle / cloth.grid[0]) as f32 * cloth.tether]
}

#[inline(always)]
pub fn distance_squared(from: [f32; 2], to: [f32; 2]) -> f32 {
    (to[0] - from[0]).powi(2) + (to[1] - from[1]).powi(2)
}

#[inline(always)]
pub fn on_cloth(cloth: &Cloth, at: [f32; 2]) -> [f32; 2] {
    [at[0] - cloth.origin[0], at[1] - cloth.origin[1]]
}

pub fn grab(weave: &Weave, holds: &mut Holds, frame: &Frame) {
    let cloth = &frame.params.cloth;
    for pointer in frame.pointers().iter().filter(|pointer| pointer.grip == GRIP_PRESS) {
        let hand = on_cloth(cloth, pointer.at);
        let bid = |(particle, index): (usize, usize)| {
            let squared = distance_squared(weave.position(index), hand);
            (squared < cloth.grab_radius_squared).then(|| {
                let farness = ((squared * cloth.grab_levels) as u32).min(NEARNESS_LEVELS - 1);
                (NEARNESS_LEVELS - farness) << PARTICLE_BITS | particle as u32
            })
        };
        holds.bids[pointer.slot as usize] = weave.indices().enumerate().filter_map(bid).max().unwrap_or(0);
    }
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
