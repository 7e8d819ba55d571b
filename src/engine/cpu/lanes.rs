//! Small tools for vectors of the CPU's own width.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

/// The most 32-bit lanes that any level has. Rows are padded to it.
pub const WIDEST: usize = 16;
pub const LANE_NUMBERS: [f32; WIDEST] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// Storage that starts on a cache line, so that a whole vector never straddles two.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line([u32; WIDEST]);

#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S>>(simd: S, values: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &values[at..at + V::LEN])
}

#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(vector: V, values: &mut [V::Element], at: usize) {
    vector.store_slice(&mut values[at..at + V::LEN]);
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> S::f32s {
    S::f32s::splat(simd, value)
}

/// A point or a direction in each lane.
#[derive(Clone, Copy)]
pub struct Pair<S: Simd> {
    pub x: S::f32s,
    pub y: S::f32s,
}

impl<S: Simd> Pair<S> {
    #[inline(always)]
    pub fn splat(simd: S, [x, y]: [f32; 2]) -> Self {
        Self { x: splat(simd, x), y: splat(simd, y) }
    }

    #[inline(always)]
    pub fn squared(self) -> S::f32s {
        self.x.mul_add(self.x, self.y * self.y)
    }

    /// This where the mask is set, and the other elsewhere.
    #[inline(always)]
    pub fn or(self, mask: S::mask32s, other: Self) -> Self {
        Self { x: mask.select(self.x, other.x), y: mask.select(self.y, other.y) }
    }

    /// This where the mask is set, and zero elsewhere.
    #[inline(always)]
    pub fn only(self, mask: S::mask32s) -> Self {
        self.or(mask, Self::splat(self.x.token(), [0.0; 2]))
    }

    /// This plus a multiple of another.
    #[inline(always)]
    pub fn plus(self, other: Self, times: S::f32s) -> Self {
        Self { x: other.x.mul_add(times, self.x), y: other.y.mul_add(times, self.y) }
    }
}

impl<S: Simd> Add for Pair<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Pair<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<S::f32s> for Pair<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: S::f32s) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// Coefficients run from the highest power down.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: S::f32s, coefficients: [f32; N]) -> S::f32s {
    let mut sum = splat(x.token(), coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// The sine of an angle in turns, by its Taylor series on the nearest quarter turn.
#[inline(always)]
pub fn sine<S: Simd>(turns: S::f32s) -> S::f32s {
    let near = turns - turns.round_ties_even();
    let angle = near.abs().min(-near.abs() + 0.5).copysign(near) * std::f32::consts::TAU;
    let series = [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    angle * polynomial::<S, 6>(angle * angle, series)
}

/// 2 to a power between -126 and 127.
#[inline(always)]
pub fn exp2<S: Simd>(power: S::f32s) -> S::f32s {
    let whole = power.round_ties_even();
    let series = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let scale: S::f32s = ((whole.to_int::<S::i32s>() + 127) << 23).bitcast();
    polynomial::<S, 7>((power - whole) * std::f32::consts::LN_2, series) * scale
}
