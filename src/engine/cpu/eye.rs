//! Perspective. A fabric at no depth is seen at its own size. Twin of `shaders/eye.wgsl`.

use fearless_simd::prelude::*;

use super::lanes::{Pair, splat};
use crate::kernel::{Fabric, NEAREST};

#[inline(always)]
fn enlargement<S: Simd>(fabric: &Fabric, depth: S::f32s) -> S::f32s {
    let distance = fabric.eye[2];
    splat(depth.token(), distance) / (-depth + distance).max(distance * NEAREST)
}

#[inline(always)]
pub fn seen<S: Simd>(fabric: &Fabric, flat: Pair<S>, depth: S::f32s) -> Pair<S> {
    let eye = Pair::splat(depth.token(), [fabric.eye[0], fabric.eye[1]]);
    flat.plus(flat - eye, enlargement::<S>(fabric, depth) - 1.0)
}

/// The place at some depth that is seen at a point.
#[inline(always)]
pub fn unseen<S: Simd>(fabric: &Fabric, point: Pair<S>, depth: S::f32s) -> Pair<S> {
    let eye = Pair::splat(depth.token(), [fabric.eye[0], fabric.eye[1]]);
    eye.plus(point - eye, enlargement::<S>(fabric, depth).recip())
}
