//! A particle's position in each lane. Twin of `shaders/{flat,deep}.wgsl`.
//! The cloth's kernels are built twice. For threads nothing reads the depth, so none of it is computed.

use std::ops::{Add, Mul, Sub};

use fearless_simd::prelude::*;

use super::lanes::{Pair, splat};

#[derive(Clone, Copy)]
pub struct Position<S: Simd, const DEEP: bool> {
    pub flat: Pair<S>,
    pub depth: S::f32s,
}

impl<S: Simd, const DEEP: bool> Position<S, DEEP> {
    #[inline(always)]
    pub fn level(flat: Pair<S>) -> Self {
        Self { flat, depth: splat(flat.x.token(), 0.0) }
    }

    #[inline(always)]
    pub fn squared(self) -> S::f32s {
        if DEEP { self.depth.mul_add(self.depth, self.flat.squared()) } else { self.flat.squared() }
    }

    /// This where the mask is set, and the other elsewhere.
    #[inline(always)]
    pub fn or(self, mask: S::mask32s, other: Self) -> Self {
        Self { flat: self.flat.or(mask, other.flat), depth: mask.select(self.depth, other.depth) }
    }

    /// This where the mask is set, and zero elsewhere.
    #[inline(always)]
    pub fn only(self, mask: S::mask32s) -> Self {
        self.or(mask, Self::level(Pair::splat(self.depth.token(), [0.0; 2])))
    }

    /// This plus a multiple of another.
    #[inline(always)]
    pub fn plus(self, other: Self, times: S::f32s) -> Self {
        Self { flat: self.flat.plus(other.flat, times), depth: other.depth.mul_add(times, self.depth) }
    }
}

impl<S: Simd, const DEEP: bool> Add for Position<S, DEEP> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { flat: self.flat + other.flat, depth: self.depth + other.depth }
    }
}

impl<S: Simd, const DEEP: bool> Sub for Position<S, DEEP> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { flat: self.flat - other.flat, depth: self.depth - other.depth }
    }
}

impl<S: Simd, const DEEP: bool> Mul<S::f32s> for Position<S, DEEP> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: S::f32s) -> Self {
        Self { flat: self.flat * factor, depth: self.depth * factor }
    }
}
