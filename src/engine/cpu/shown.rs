//! Where a particle is in the picture: between two steps, and less what closes a loop. Twin of `shaders/shown.wgsl`.

use super::weave::{Plane, Weave};
use crate::kernel::{Miss, Params};

/// What a loop has taken off a particle so far.
pub fn closing(miss: &Miss, params: &Params) -> Miss {
    let share = params.ink.closing;
    Miss { place: miss.place.map(|part| part * share), energy: miss.energy * share, depth: miss.depth * share }
}

#[inline(always)]
pub fn shown(weave: &Weave, index: usize, between: f32, closing: Miss) -> [f32; 2] {
    let (from, to) = (weave.previous(index), weave.position(index));
    [from[0] + (to[0] - from[0]) * between - closing.place[0], from[1] + (to[1] - from[1]) * between - closing.place[1]]
}

#[inline(always)]
pub fn shown_depth(weave: &Weave, index: usize, between: f32, closing: Miss) -> f32 {
    let (from, to) = (weave.get(index, Plane::PreviousDepth), weave.get(index, Plane::Depth));
    from + (to - from) * between - closing.depth
}
