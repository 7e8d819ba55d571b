//! A fabric's shadow. Twin of `cast_shadow` and `soften_shadow` in `shaders/surface.wgsl`, and of `paint_shadow` in
//! `shaders/print.wgsl`.

use std::ops::Range;

use fearless_simd::prelude::*;

use crate::{
    engine::cpu::{
        lanes::{LANE_NUMBERS, load, splat, store},
        paint::{Band, read_pixels, write_pixels},
        texels::darkened,
    },
    kernel::{Finish, SHADOW_GAIN, SHADOW_MARGIN, SHADOW_SIDE},
};

const SIDE: usize = SHADOW_SIDE as usize;
/// Row 6 of Pascal's triangle.
const BLUR: [f32; 7] = [1.0, 6.0, 15.0, 20.0, 15.0, 6.0, 1.0];
/// Pixels across that are painted together.
const STRETCH: usize = 128;

/// Adds up the falls, and blurs them across and then down.
pub fn soften_shadow(falls: &[[f32; 3]], finish: &Finish, fallen: &mut Vec<f32>, shadow: &mut Vec<f32>) {
    shadow.resize(SIDE * SIDE, 0.0);
    fallen.resize(SIDE * SIDE, 0.0);
    if finish.shadow_opacity == 0.0 {
        return;
    }
    let [columns, rows] = finish.shadow_grid.map(|side| side as usize);
    shadow[..rows * SIDE].fill(0.0);
    let is_inside =
        |[x, y, _]: &&[f32; 3]| (0.0..(columns - 1) as f32).contains(x) && (0.0..(rows - 1) as f32).contains(y);
    for &[x, y, amount] in falls.iter().filter(is_inside) {
        let (column, row) = (x as u32, y as u32);
        let (right, below) = (x - column as f32, amount * (y - row as f32));
        let cells = &mut shadow[row as usize * SIDE + column as usize..][..SIDE + 2];
        for (start, amount) in [(0, amount - below), (SIDE, below)] {
            cells[start] += amount * (1.0 - right);
            cells[start + 1] += amount * right;
        }
    }
    // Two layers of cloth are no darker than one.
    shadow[..rows * SIDE].iter_mut().for_each(|cell| *cell = (*cell * SHADOW_GAIN).min(1.0));
    for row in 0..rows {
        blur(&shadow[row * SIDE..], 1, &mut fallen[row * SIDE + 3..][..columns - 6]);
    }
    for row in 3..rows - 3 {
        blur(&fallen[(row - 3) * SIDE..], SIDE, &mut shadow[row * SIDE..][..columns]);
    }
}

fn blur(source: &[f32], stride: usize, target: &mut [f32]) {
    target.fill(0.0);
    for (tap, weight) in BLUR.into_iter().enumerate() {
        target.iter_mut().zip(&source[tap * stride..]).for_each(|(sum, cell)| *sum += cell * (weight / 64.0));
    }
}

/// The cell that a pixel's centre is in on one axis, and how far through it.
#[inline(always)]
fn locate(finish: &Finish, pixel: usize) -> (usize, f32) {
    let place = (pixel as f32 + 0.5) * finish.per_shadow_cell + SHADOW_MARGIN as f32;
    let cell = (place as u32).min(SHADOW_SIDE - 4);
    (cell as usize, place - cell as f32)
}

/// A row of cells at a vector of pixels. A cell is more than half the widest vector across, so they lie in at most three.
#[inline(always)]
fn along_row<S: Simd>(simd: S, finish: &Finish, row: &[f32], pixel: usize) -> S::f32s {
    let centres = load::<S, S::f32s>(simd, &LANE_NUMBERS, 0) + (pixel as f32 + 0.5);
    let place = centres * finish.per_shadow_cell + SHADOW_MARGIN as f32;
    let (cell, first) = (place.floor(), locate(finish, pixel).0);
    let (mut before, mut after) = (splat(simd, row[first]), splat(simd, row[first + 1]));
    for next in first + 1..first + 3 {
        let is_further = cell.simd_ge(next as f32);
        before = is_further.select(splat(simd, row[next]), before);
        after = is_further.select(splat(simd, row[next + 1]), after);
    }
    (after - before).mul_add(place - cell, before)
}

/// Two rows of cells are spread over a stretch of pixels, and then serve every row of pixels between them.
/// Nothing need be painted in the `hidden` columns.
#[inline(always)]
pub fn paint_shadow<S: Simd>(simd: S, band: &mut Band, hidden: Range<u32>, shadow: &[f32], finish: &Finish) {
    let ([left, top], [width, height]) =
        (band.region.origin.map(|it| it as usize), band.region.size.map(|it| it as usize));
    let gain = 256.0 * finish.shadow_opacity;
    for start in (0..width).step_by(STRETCH) {
        let length = STRETCH.min(width - start);
        if hidden.start as usize <= left + start && left + start + length <= hidden.end as usize {
            continue;
        }
        let cells = locate(finish, left + start).0..locate(finish, left + start + length - 1).0 + 2;
        let (mut spread, mut spread_row, mut is_clear) = ([[0.0; STRETCH]; 2], usize::MAX, true);
        for y in 0..height {
            let (row, down) = locate(finish, top + y);
            if row != spread_row {
                spread_row = row;
                let rows = [row, row + 1].map(|row| &shadow[row * SIDE..][..SIDE]);
                is_clear = rows.iter().all(|row| row[cells.clone()].iter().all(|cell| cell * gain < 0.5));
                for x in (0..if is_clear { 0 } else { length }).step_by(S::f32s::LEN) {
                    for (spread, row) in spread.iter_mut().zip(rows) {
                        store(along_row(simd, finish, row, left + start + x) * gain, spread, x);
                    }
                }
            }
            if is_clear {
                continue;
            }
            let pixels = &mut band.pixels[y * width + start..][..length];
            for x in (0..length).step_by(S::f32s::LEN) {
                let (above, below): (S::f32s, S::f32s) = (load(simd, &spread[0], x), load(simd, &spread[1], x));
                let level = ((below - above).mul_add(splat(simd, down), above) + 0.5).to_int::<S::i32s>();
                write_pixels::<S>(darkened::<S>(read_pixels(simd, pixels, x), level.bitcast()), pixels, x);
            }
        }
    }
}
