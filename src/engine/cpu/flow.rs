//! The vector field. Twin of `shaders/flow.wgsl`.

use std::ops::{Add, Mul};

use fearless_simd::prelude::*;

use super::lanes::{Pair, WIDEST, exp2, load, sine, splat};
use crate::{
    kernel::{FALLOFF_END, Flow, NoiseLayer, Pointer},
    stage::Frame,
};

/// The smoothstep weight, for a number or a vector.
#[inline(always)]
pub fn ease<T: Copy + Mul<Output = T> + Mul<f32, Output = T> + Add<f32, Output = T>>(t: T) -> T {
    t * t * (t * -2.0 + 3.0)
}

/// The lattice line before a place on one axis, and the weight of the line after it.
#[inline(always)]
fn locate(layer: &NoiseLayer, axis: usize, at: f32) -> (usize, f32) {
    let place = at * layer.frequency + layer.offset[axis];
    let line = (place as u32).min(layer.grid[axis] - 2);
    (line as usize, ease(place - line as f32))
}

#[inline(always)]
fn along_row(layer: &NoiseLayer, lattice: &[f32], row: usize, (column, weight): (usize, f32)) -> f32 {
    let pair = &lattice[layer.start as usize + row * layer.grid[0] as usize + column..][..2];
    pair[0] + (pair[1] - pair[0]) * weight
}

/// Noise at scattered places. Only the look-up goes a lane at a time.
#[inline(always)]
pub fn noise<S: Simd>(simd: S, layer: &NoiseLayer, lattice: &[f32], at: Pair<S>) -> S::f32s {
    let place = at * splat(simd, layer.frequency) + Pair::splat(simd, layer.offset);
    let (column, row) =
        (place.x.floor().min((layer.grid[0] - 2) as f32), place.y.floor().min((layer.grid[1] - 2) as f32));
    let first = row.to_int::<S::i32s>() * layer.grid[0] as i32 + column.to_int::<S::i32s>();
    let (lattice, stride) = (&lattice[layer.start as usize..], layer.grid[0] as usize);
    let mut corners = [[0.0; WIDEST]; 4];
    for (lane, &first) in first.as_slice().iter().enumerate() {
        let points = &lattice[first as usize..][..stride + 2];
        for (corner, offset) in corners.iter_mut().zip([0, 1, stride, stride + 1]) {
            corner[lane] = points[offset];
        }
    }
    let left = Pair::<S> { x: load(simd, &corners[0], 0), y: load(simd, &corners[2], 0) };
    let right = Pair::<S> { x: load(simd, &corners[1], 0), y: load(simd, &corners[3], 0) };
    let Pair { x: above, y: below } = left.plus(right - left, ease(place.x - column));
    (below - above).mul_add(ease(place.y - row), above)
}

/// Each row of the lattice, interpolated at each column of a grid. Noise on that grid is then two loads and a
/// multiply, with no gather.
#[derive(Default)]
pub struct NoiseRows {
    layers: [Vec<f32>; 2],
    width: usize,
    version: u64,
    shift: f32,
}

/// The rows above and below a height in each layer, and the weight of the lower.
pub struct NoiseRow<'a>([(&'a [f32], &'a [f32], f32); 2]);

impl NoiseRows {
    /// Takes the memory now, so that a wind that rises later allocates nothing.
    pub fn reserve(&mut self, frame: &Frame, width: usize) {
        for (rows, layer) in self.layers.iter_mut().zip([&frame.params.flow.coarse, &frame.params.flow.fine]) {
            rows.resize(layer.grid[1] as usize * width, 0.0);
        }
    }

    /// `shift` is whatever else the columns' places depend on, besides the layout.
    pub fn update(&mut self, frame: &Frame, width: usize, shift: f32, x_of: impl Fn(usize) -> f32) {
        if self.version == frame.lattice.version && self.width == width && self.shift == shift {
            return;
        }
        self.version = frame.lattice.version;
        self.width = width;
        self.shift = shift;
        self.reserve(frame, width);
        for (rows, layer) in self.layers.iter_mut().zip([&frame.params.flow.coarse, &frame.params.flow.fine]) {
            for column in 0..width {
                let place = locate(layer, 0, x_of(column));
                for (row, value) in rows[column..].iter_mut().step_by(width).enumerate() {
                    *value = along_row(layer, &frame.lattice.values, row, place);
                }
            }
        }
    }

    #[inline(always)]
    pub fn row(&self, flow: &Flow, y: f32) -> NoiseRow<'_> {
        NoiseRow([self.either_side(0, &flow.coarse, y), self.either_side(1, &flow.fine, y)])
    }

    #[inline(always)]
    fn either_side(&self, number: usize, layer: &NoiseLayer, y: f32) -> (&[f32], &[f32], f32) {
        let (row, weight) = locate(layer, 1, y);
        let (above, below) = self.layers[number][row * self.width..][..2 * self.width].split_at(self.width);
        (above, below, weight)
    }
}

impl NoiseRow<'_> {
    /// The coarse layer as `x`, and the fine one as `y`.
    #[inline(always)]
    pub fn noise_pair<S: Simd>(&self, simd: S, column: usize) -> Pair<S> {
        Pair { x: self.layer(simd, 0, column), y: self.layer(simd, 1, column) }
    }

    #[inline(always)]
    fn layer<S: Simd>(&self, simd: S, layer: usize, column: usize) -> S::f32s {
        let (above, below, weight) = self.0[layer];
        let above: S::f32s = load(simd, above, column);
        (load::<S, S::f32s>(simd, below, column) - above).mul_add(weight, above)
    }
}

#[inline(always)]
pub fn drift<S: Simd>(flow: &Flow, pair: Pair<S>) -> Pair<S> {
    let turns = (pair.y - pair.x).mul_add(flow.fine_share, pair.x).mul_add(flow.turns, flow.rotation);
    Pair::<S> { x: sine::<S>(turns + 0.25), y: sine::<S>(turns) } * pair.y.mul_add(flow.gain, flow.least)
}

#[inline(always)]
pub fn vortex<S: Simd>(simd: S, flow: &Flow, pointer: &Pointer, at: Pair<S>) -> Pair<S> {
    let away = at - Pair::splat(simd, pointer.centre);
    let squared = away.squared();
    let exponent = squared * flow.falloff;
    let near = exponent.simd_gt(FALLOFF_END);
    if !near.any_true() {
        return Pair::splat(simd, [0.0; 2]);
    }
    let turning = Pair::<S> {
        x: away.x.mul_add(pointer.radial, away.y * -pointer.swirl),
        y: away.y.mul_add(pointer.radial, away.x * pointer.swirl),
    };
    let terms = Pair::splat(simd, pointer.wind).plus(turning, (squared.sqrt() + 1.0).recip());
    (terms * exp2::<S>(exponent.max(FALLOFF_END))).only(near)
}

#[inline(always)]
pub fn cell_vector<S: Simd>(simd: S, frame: &Frame, noise_pair: Pair<S>, at: Pair<S>) -> Pair<S> {
    let mut sum = drift(&frame.params.flow, noise_pair);
    let at = at - Pair::splat(simd, frame.params.field.inset);
    for pointer in frame.pointers() {
        sum = sum + vortex(simd, &frame.params.flow, pointer, at);
    }
    sum
}
