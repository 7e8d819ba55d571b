//! The glyph and opacity of each cell. Twin of `shaders/field.wgsl`.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    flow::{NoiseRows, cell_vector, ease},
    lanes::{LANE_NUMBERS, Pair, load, splat, store},
};
use crate::{
    engine::Cell,
    kernel::{
        Field, HEAT_ONE, TAN_EIGHTH, TILE_BITS, TILE_CALM, TILE_HEAD, TILE_HOT, TILE_LINE, TILE_STRONG, TILE_TRAIL,
    },
    stage::Frame,
};

/// About how many cells make one task.
const BATCH: usize = 6000;

pub fn stamp_cells(level: Level, cells: &mut [Cell], trails: &[u32], noise: &mut NoiseRows, frame: &Frame) {
    let field = &frame.params.field;
    let stride = field.stride as usize;
    noise.update(frame, stride, 0.0, |column| (column.min(field.grid[0] as usize - 1) as f32 + 0.5) * field.cell[0]);
    let rows = BATCH.div_ceil(stride);
    bytemuck::cast_slice_mut(cells).par_chunks_mut(rows * stride).enumerate().for_each(|(batch, cells)| {
        for (row, cells) in (batch * rows..).zip(cells.chunks_mut(stride)) {
            dispatch!(level, simd => stamp_row(simd, row, cells, &trails[row * stride..], noise, frame));
        }
    });
}

/// 0 to 3 for the slopes - \ | /
#[inline(always)]
fn slope<S: Simd>(simd: S, vector: Pair<S>) -> S::f32s {
    let (across, down) = (vector.x.abs(), vector.y.abs());
    let diagonal = (vector.x * vector.y).simd_gt(0.0).select(splat(simd, 1.0), splat(simd, 3.0));
    let steep = across.simd_lt(down * TAN_EIGHTH).select(splat(simd, 2.0), diagonal);
    down.simd_le(across * TAN_EIGHTH).select(splat(simd, 0.0), steep)
}

#[inline(always)]
fn shade_along<S: Simd>(field: &Field, axis: usize, at: S::f32s) -> S::f32s {
    let inside = (-(at - field.shade_centre[axis]).abs() + field.shade_reach[axis]) * field.shade_sharpness;
    ease(inside.max(0.0).min(1.0))
}

#[inline(always)]
fn stamp_row<S: Simd>(simd: S, row: usize, cells: &mut [u32], trails: &[u32], noise: &NoiseRows, frame: &Frame) {
    let field = &frame.params.field;
    let y = (row as f32 + 0.5) * field.cell[1];
    let noise = noise.row(&frame.params.flow, y);
    let shade = shade_along::<S>(field, 1, splat(simd, y)) * -field.shade;
    let hot_count = field.hot_count as f32;
    for first in (0..cells.len()).step_by(S::f32s::LEN) {
        let column = load::<S, S::f32s>(simd, &LANE_NUMBERS, 0) + first as f32;
        let at = Pair { x: (column + 0.5) * field.cell[0], y: splat(simd, y) };
        let vector = cell_vector(simd, frame, noise.noise_pair(simd, first), at);
        let magnitude = vector.squared().sqrt();

        let strong = magnitude.simd_gt(field.strong_above);
        let mut tile =
            strong.select(splat(simd, TILE_STRONG as f32), splat(simd, TILE_LINE as f32)) + slope(simd, vector);
        let mut alpha = magnitude.mul_add(field.line_alpha[1], field.line_alpha[0]).min(field.line_ceiling);

        let hot = magnitude.simd_gt(field.hot_above);
        if hot.any_true() {
            let turn = column.mul_add(7.0, (row as u32 * 13 + field.hot_step) as f32);
            tile = hot.select(turn - ((turn + 0.5) / hot_count).floor() * hot_count + TILE_HOT as f32, tile);
            alpha = hot.select((magnitude * field.hot_alpha[0]).min(field.hot_alpha[1]), alpha);
        }

        let calm = magnitude.simd_lt(field.calm_below);
        tile = calm.select(splat(simd, TILE_CALM as f32), tile);
        alpha = calm.select(splat(simd, field.calm_alpha), alpha);

        let trail: S::i32s = load::<S, S::u32s>(simd, trails, first).bitcast();
        let heat = (trail >> 4).to_float::<S::f32s>() * HEAT_ONE.recip();
        let digits =
            heat.simd_gt(field.head_above).select(splat(simd, TILE_HEAD as f32), splat(simd, TILE_TRAIL as f32));
        let lit = heat.simd_gt(field.trail_above);
        let mut digit = (trail & 15).to_float::<S::f32s>();
        if field.word_length > 0 {
            let (place, length) = (column + row as f32, field.word_length as f32);
            digit = place - ((place + 0.5) / length).floor() * length;
        }
        tile = lit.select(digits + digit, tile);
        alpha = lit.select(heat.mul_add(field.trail_alpha[1], field.trail_alpha[0]), alpha);

        let exposure = shade_along::<S>(field, 0, at.x).mul_add(shade, 1.0) * field.opacity;
        let alpha = ((alpha * exposure).min(1.0) * Cell::OPAQUE).to_int::<S::i32s>();
        store::<S, S::u32s>((alpha << TILE_BITS | tile.to_int::<S::i32s>()).bitcast(), cells, first);
    }
}
