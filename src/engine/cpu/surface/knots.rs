//! The knots of a fabric's surface: each particle, and the light that reaches it. Twin of `shaders/knots.wgsl`.

use bytemuck::Zeroable;
use glam::{Vec2, Vec4};
use rayon::prelude::*;

use crate::{
    engine::cpu::{
        flow::ease,
        shown::{closing, shown, shown_depth},
        weave::Weave,
    },
    kernel::{BLOCKED, Miss},
    stage::Frame,
};

/// About how many particles make one task.
const BATCH: usize = 2048;

pub fn tie_knots(knots: &mut Vec<Vec4>, weave: &Weave, frame: &Frame) {
    let (params, columns) = (&frame.params, weave.plan.columns);
    let closing = |column: usize, row: usize| {
        frame.misses.as_ref().map_or(Miss::zeroed(), |misses| closing(&misses[row * columns + column], params))
    };
    let depth_at = |column, row| shown_depth(weave, weave.index(column, row), params.ink.between, closing(column, row));
    knots.resize(columns * weave.rows, Vec4::ZERO);
    knots.par_chunks_mut(columns).enumerate().with_min_len(BATCH.div_ceil(columns)).for_each(|(row, knots)| {
        for (column, knot) in knots.iter_mut().enumerate() {
            let depth = depth_at(column, row);
            let blocking = |steps: i32| {
                let [across, down] = params.fabric.horizon_step.map(|step| (step * steps) as isize);
                let beside = depth_at(column.saturating_add_signed(across).min(columns - 1), row);
                let above = depth_at(column, row.saturating_add_signed(down).min(weave.rows - 1));
                let rise = Vec2::new(beside, above) - depth;
                ease((rise.dot(params.fabric.horizon_gain.into()) / steps as f32).clamp(0.0, 1.0))
            };
            let [x, y] = shown(weave, weave.index(column, row), params.ink.between, closing(column, row));
            *knot = Vec4::new(x, y, depth, 1.0 - (blocking(1) + blocking(2) + blocking(4)) * (BLOCKED / 3.0));
        }
    });
}
