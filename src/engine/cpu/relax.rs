//! Relaxation of the links. Twin of `relax` in `shaders/cloth.wgsl`.
//!
//! A sweep relaxes every 2x2 block of one parity, and carries a change one row. So a strip of rows can run all of
//! its sweeps alone, if it gives up a row at each inner edge with each sweep; the wedges left between strips are
//! filled in afterwards. Within a strip, the sweeps slant over a few rows at a time, which then stay in the cache.
//! Every link sees the same inputs as it would in plain sweeps.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    lanes::{Pair, load, splat, store},
    weave::{Pattern, Plane, Weave},
};
use crate::kernel::Cloth;

/// About how many particles the slanting sweeps advance by.
const CACHED_PARTICLES: usize = 8192;
/// A smaller cloth is not worth waking a thread for.
const THREADED_PARTICLES: usize = 16_384;

pub fn relax(level: Level, weave: &mut Weave, cloth: &Cloth) {
    let (pattern, rows, sweeps) = (weave.pattern, weave.rows + 2, 2 * cloth.passes as usize);
    let length = pattern.row_length();
    let most = if pattern.columns * rows < THREADED_PARTICLES { 1 } else { 2 * rayon::current_num_threads() };
    let strips = (rows / (2 * sweeps + 2)).clamp(1, most);
    let height = rows.div_ceil(strips);
    let values = weave.with_ghost_rows();
    let run = |first: usize, values: &mut [f32], reach: &dyn Fn(usize) -> Range<usize>| {
        dispatch!(level, simd => sweep(simd, first, values, pattern, cloth, reach));
    };

    values.par_chunks_mut(height * length).enumerate().for_each(|(strip, values)| {
        let (top, bottom) = (strip * height, rows.min((strip + 1) * height));
        let inset = |edge: usize, sweep: usize| if edge == 0 || edge == rows { 0 } else { sweep };
        run(top, values, &|sweep| top + inset(top, sweep)..bottom - inset(bottom, sweep));
    });
    if height < rows {
        let skipped = height - sweeps - 1;
        let wedges = values[skipped * length..].par_chunks_mut(height * length).take(rows.div_ceil(height) - 1);
        wedges.enumerate().for_each(|(wedge, values)| {
            let edge = (wedge + 1) * height;
            run(skipped + wedge * height, values, &|sweep| edge - sweep - 1..rows.min(edge + sweep + 1));
        });
    }
}

/// Runs every sweep over the pairs of rows that lie wholly within its reach. `values` starts at row `first`, counted
/// from the ghost row.
#[inline(always)]
fn sweep<S: Simd>(
    simd: S,
    first: usize,
    values: &mut [f32],
    pattern: Pattern,
    cloth: &Cloth,
    reach: &dyn Fn(usize) -> Range<usize>,
) {
    let (length, sweeps) = (pattern.row_length(), 2 * cloth.passes as usize);
    let advance = (CACHED_PARTICLES / pattern.columns).max(4);
    for front in (first..first + values.len() / length + sweeps).step_by(advance) {
        for sweep in 0..sweeps {
            let (parity, rows) = (sweep % 2, reach(sweep));
            let from = rows.start.max(front.saturating_sub(sweep));
            let to = rows.end.saturating_sub(1).min((front + advance).saturating_sub(sweep));
            // The ghost row makes even blocks start on odd rows.
            for row in (from + (from + parity + 1) % 2..to).step_by(2) {
                let (upper, lower) = values[(row - first) * length..][..2 * length].split_at_mut(length);
                relax_rows(simd, upper, lower, parity, pattern, cloth);
            }
        }
    }
}

/// Half of what brings a link to a length.
#[inline(always)]
fn correction<S: Simd>(link: Pair<S>, squared: S::f32s, band: [f32; 2], outside: S::mask32s) -> Pair<S> {
    let span = squared.sqrt();
    (link * ((span.max(band[0]).min(band[1]) - span) / span * 0.5)).only(outside)
}

#[inline(always)]
fn is_short<S: Simd>(squared: S::f32s, band: [f32; 2]) -> S::mask32s {
    squared.simd_lt(band[0] * band[0]) & squared.simd_gt(0.0)
}

/// One corner of a row of blocks.
struct Corner<S: Simd> {
    at: Pair<S>,
    mobility: S::f32s,
}

impl<S: Simd> Corner<S> {
    #[inline(always)]
    fn load(simd: S, row: &[f32], pattern: Pattern, slot: usize) -> Self {
        let at = Pair { x: load(simd, row, slot), y: load(simd, row, pattern.start(Plane::Y) + slot) };
        Self { at, mobility: load(simd, row, pattern.start(Plane::Mobility) + slot) }
    }

    #[inline(always)]
    fn store(&self, row: &mut [f32], pattern: Pattern, slot: usize) {
        store(self.at.x, row, slot);
        store(self.at.y, row, pattern.start(Plane::Y) + slot);
    }

    #[inline(always)]
    fn part(&mut self, other: &mut Self, by: Pair<S>) {
        self.at = self.at.plus(by, -self.mobility);
        other.at = other.at.plus(by, other.mobility);
    }

    #[inline(always)]
    fn relax_down(&mut self, below: &mut Self, band: [f32; 2]) {
        let link = below.at - self.at;
        let squared = link.squared();
        let outside = is_short::<S>(squared, band) | squared.simd_gt(band[1] * band[1]);
        self.part(below, correction(link, squared, band, outside));
    }

    /// Neighbours that have swapped are free to pass each other again. Most of these links are slack.
    #[inline(always)]
    fn relax_across(&mut self, right: &mut Self, band: [f32; 2]) {
        let link = right.at - self.at;
        let squared = link.squared();
        let in_order = link.x.simd_ge(splat(squared.token(), 0.0));
        let outside = (is_short::<S>(squared, band) & in_order) | squared.simd_gt(band[1] * band[1]);
        if outside.any_true() {
            self.part(right, correction(link, squared, band, outside));
        }
    }
}

#[inline(always)]
fn relax_rows<S: Simd>(simd: S, upper: &mut [f32], lower: &mut [f32], parity: usize, pattern: Pattern, cloth: &Cloth) {
    // Odd blocks pair each even column with the odd one before it. Before the first comes the even half's last ghost.
    let (left, right) = if parity == 0 { (0, pattern.half) } else { (pattern.half - 1, 0) };
    for block in (0..pattern.columns / 2 + 1).step_by(S::f32s::LEN) {
        let (left, right) = (left + block, right + block);
        let (mut a, mut b) = (Corner::load(simd, upper, pattern, left), Corner::load(simd, upper, pattern, right));
        let (mut c, mut d) = (Corner::load(simd, lower, pattern, left), Corner::load(simd, lower, pattern, right));
        a.relax_down(&mut c, cloth.down_band);
        b.relax_down(&mut d, cloth.down_band);
        a.relax_across(&mut b, cloth.across_band);
        c.relax_across(&mut d, cloth.across_band);
        a.store(upper, pattern, left);
        b.store(upper, pattern, right);
        c.store(lower, pattern, left);
        d.store(lower, pattern, right);
    }
}
