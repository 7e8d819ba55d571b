//! The knots of a fabric's surface: each particle, and the light that reaches it. Twin of `shaders/knots.wgsl`.

use std::f32::consts::TAU;

use bytemuck::Zeroable;
use glam::{UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use crate::{
    engine::cpu::{
        flow::ease,
        shown::{closing, shown, shown_depth},
        weave::Weave,
    },
    kernel::{BLOCKED, Fabric, Miss, Params},
    stage::Frame,
};

/// About how many particles make one task.
const BATCH: usize = 2048;

/// `depths` is for its own use.
pub fn tie_knots(knots: &mut Vec<Vec4>, depths: &mut Vec<f32>, weave: &Weave, frame: &Frame) {
    let (params, columns) = (&frame.params, weave.plan.columns);
    knots.resize(columns * weave.rows, Vec4::ZERO);
    depths.resize(knots.len(), 0.0);
    let rows = knots.par_chunks_mut(columns).zip(depths.par_chunks_mut(columns)).enumerate();
    rows.with_min_len(BATCH.div_ceil(columns)).for_each(|(row, (knots, depths))| {
        let misses = frame.misses.as_ref().map_or(&[][..], |misses| &misses[row * columns..]);
        for (column, (knot, depth)) in knots.iter_mut().zip(depths).enumerate() {
            let (index, miss) =
                (weave.index(column, row), misses.get(column).map_or(Miss::zeroed(), |it| closing(it, params)));
            let [x, y] = shown(weave, index, params.ink.between, miss);
            let mut at = Vec3::new(x, y, shown_depth(weave, index, params.ink.between, miss));
            if params.flight.is_on != 0 {
                at = flown(at, Vec2::new(column as f32, row as f32), params);
            }
            *depth = at.z;
            *knot = at.extend(1.0);
        }
    });
    let rows = knots.par_chunks_mut(columns).enumerate().with_min_len(BATCH.div_ceil(columns));
    rows.for_each(|(row, knots)| light_row(knots, row, depths, &params.fabric));
}

/// A particle as an entrance or an exit has moved it. A roll winds away from the eye.
fn flown(mut at: Vec3, cell: Vec2, Params { cloth, fabric, flight, .. }: &Params) -> Vec3 {
    let (pitch, unroll) = (Vec2::new(cloth.cell[0], cloth.tether), Vec2::from(flight.unroll));
    let rest = cell * pitch;
    let rolled = rest.dot(unroll) - flight.unrolled;
    if rolled > 0.0 {
        let (turns, (sine, cosine)) = (rolled / (TAU * flight.radius), (rolled / flight.radius).sin_cos());
        let radius = flight.radius / (1.0 + 0.2 * turns);
        let middle = (UVec2::from(cloth.grid) - 1).as_vec2() * pitch * 0.5;
        at = at.lerp((rest + (middle - rest) * Vec2::from(cloth.gather)).extend(0.0), (2.0 * turns).min(1.0));
        at += (unroll * (radius * sine - rolled)).extend(radius * cosine - flight.radius);
    }
    let gone = (flight.front - cell.dot(flight.slope.into())).clamp(0.0, 1.0);
    let wave = (TAU * (rest.dot(fabric.swell.into()) * 0.8 - 2.0 * gone)).sin();
    at + (Vec2::from(flight.reach) * (gone * gone)).extend(flight.flutter * gone * wave)
}

/// Takes away the light that folds block, at three distances toward it.
fn light_row(knots: &mut [Vec4], row: usize, depths: &[f32], fabric: &Fabric) {
    const STEPS: [i32; 3] = [1, 2, 4];
    let (columns, rows) = (knots.len(), depths.len() / knots.len());
    let line = |row: usize| &depths[row.min(rows - 1) * columns..][..columns];
    let (own, above) =
        (line(row), STEPS.map(|steps| line(row.saturating_add_signed((fabric.horizon_step[1] * steps) as isize))));
    let [across, down] = fabric.horizon_gain.map(|gain| Vec4::new(1.0, 0.5, 0.25, 0.0) * gain);
    for (column, knot) in knots.iter_mut().enumerate() {
        let beside = |step: usize| {
            own[(column as i32 + fabric.horizon_step[0] * STEPS[step]).clamp(0, columns as i32 - 1) as usize]
        };
        let beside = Vec4::new(beside(0), beside(1), beside(2), 0.0) - own[column];
        let above = Vec4::new(above[0][column], above[1][column], above[2][column], 0.0) - own[column];
        knot.w -= ease((beside * across + above * down).clamp(Vec4::ZERO, Vec4::ONE)).element_sum() * (BLOCKED / 3.0);
    }
}
