//! Relaxation of the links. Twin of `shaders/relax.wgsl`.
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
    position::Position,
    weave::{Plane, RowPlan, Weave},
};
use crate::kernel::{Cloth, SHEAR};

/// About how many particles the slanting sweeps advance by.
const CACHED_PARTICLES: usize = 8192;
/// A smaller cloth is not worth waking a thread for.
const THREADED_PARTICLES: usize = 16_384;

pub fn relax(level: Level, weave: &mut Weave, cloth: &Cloth) {
    let (plan, rows, sweeps) = (weave.plan, weave.rows + 2, 2 * cloth.passes as usize);
    let length = plan.row_length();
    let most = if plan.columns * rows < THREADED_PARTICLES { 1 } else { 2 * rayon::current_num_threads() };
    let strips = (rows / (2 * sweeps + 2)).clamp(1, most);
    let height = rows.div_ceil(strips);
    let values = weave.with_ghost_rows();
    let run = |first: usize, values: &mut [f32], reach: &dyn Fn(usize) -> Range<usize>| match plan.has_depth {
        true => dispatch!(level, simd => sweep::<_, true>(simd, first, values, plan, cloth, reach)),
        false => dispatch!(level, simd => sweep::<_, false>(simd, first, values, plan, cloth, reach)),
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
fn sweep<S: Simd, const DEEP: bool>(
    simd: S,
    first: usize,
    values: &mut [f32],
    plan: RowPlan,
    cloth: &Cloth,
    reach: &dyn Fn(usize) -> Range<usize>,
) {
    // A constant here takes checks of bounds out of every row.
    let plan = RowPlan { has_depth: DEEP, ..plan };
    let (length, sweeps) = (plan.row_length(), 2 * cloth.passes as usize);
    let advance = (CACHED_PARTICLES / plan.columns).max(4);
    for front in (first..first + values.len() / length + sweeps).step_by(advance) {
        for sweep in 0..sweeps {
            let (parity, rows) = (sweep % 2, reach(sweep));
            let from = rows.start.max(front.saturating_sub(sweep));
            let to = rows.end.saturating_sub(1).min((front + advance).saturating_sub(sweep));
            // The ghost row makes even blocks start on odd rows.
            let from = from + (from + parity + 1) % 2;
            let rows = values.get_mut((from - first) * length..).unwrap_or_default();
            let pairs = to.saturating_sub(from).div_ceil(2);
            // Apart, the first loop has no branch, and the second's does not wait for a square root.
            for pair in rows.chunks_exact_mut(2 * length).take(pairs) {
                relax_down::<S, DEEP>(simd, pair, plan, cloth.down_band);
            }
            for row in rows.chunks_exact_mut(length).take(2 * pairs) {
                relax_across::<S, DEEP>(simd, row, parity, plan, cloth);
            }
            if DEEP {
                for pair in rows.chunks_exact_mut(2 * length).take(pairs) {
                    brace(simd, pair, parity, plan, cloth);
                }
            }
        }
    }
}

/// Half of what brings a link to a length.
#[inline(always)]
fn correction<S: Simd, const DEEP: bool>(
    link: Position<S, DEEP>,
    squared: S::f32s,
    band: [f32; 2],
    outside: S::mask32s,
) -> Position<S, DEEP> {
    if DEEP {
        // Nearly every link of a fabric is at the edge of its band, where this is as good and needs no square root.
        let wanted = squared.max(band[0] * band[0]).min(band[1] * band[1]);
        return (link * (wanted / (squared + wanted) - 0.5)).only(outside);
    }
    let span = squared.sqrt();
    (link * ((span.max(band[0]).min(band[1]) - span) / span * 0.5)).only(outside)
}

#[inline(always)]
fn is_short<S: Simd>(squared: S::f32s, band: [f32; 2]) -> S::mask32s {
    squared.simd_lt(band[0] * band[0]) & squared.simd_gt(0.0)
}

/// The planes of a row that relaxation uses.
struct Row<'a, const DEEP: bool> {
    x: &'a mut [f32],
    y: &'a mut [f32],
    depth: &'a mut [f32],
    mobility: &'a [f32],
    previous_x: &'a [f32],
}

impl<'a, const DEEP: bool> Row<'a, DEEP> {
    #[inline(always)]
    fn new(row: &'a mut [f32], plan: RowPlan) -> Self {
        let plane = plan.start(Plane::Y);
        let (flat, deep) = row.split_at_mut(plan.start(Plane::Depth));
        let (x, rest) = flat.split_at_mut(plane);
        let (y, rest) = rest.split_at_mut(plane);
        let depth = &mut deep[..if DEEP { plane } else { 0 }];
        Self { x, y, depth, mobility: &rest[..plane], previous_x: &rest[plane..2 * plane] }
    }

    #[inline(always)]
    fn position<S: Simd>(&self, simd: S, slot: usize) -> Position<S, DEEP> {
        let flat = Pair { x: load(simd, self.x, slot), y: load(simd, self.y, slot) };
        Position { flat, depth: if DEEP { load(simd, self.depth, slot) } else { splat(simd, 0.0) } }
    }

    #[inline(always)]
    fn shift<S: Simd>(&mut self, simd: S, slot: usize, from: Position<S, DEEP>, by: Position<S, DEEP>, sign: f32) {
        let moved = from.plus(by, load::<S, S::f32s>(simd, self.mobility, slot) * sign);
        store(moved.flat.x, self.x, slot);
        store(moved.flat.y, self.y, slot);
        if DEEP {
            store(moved.depth, self.depth, slot);
        }
    }
}

#[inline(always)]
fn relax_down<S: Simd, const DEEP: bool>(simd: S, pair: &mut [f32], plan: RowPlan, band: [f32; 2]) {
    let (upper, lower) = pair.split_at_mut(plan.row_length());
    let (mut upper, mut lower) = (Row::<DEEP>::new(upper, plan), Row::new(lower, plan));
    for slot in (0..upper.x.len() / S::f32s::LEN).map(|vector| vector * S::f32s::LEN) {
        let (above, below) = (upper.position(simd, slot), lower.position(simd, slot));
        let squared = (below - above).squared();
        let outside = is_short::<S>(squared, band) | squared.simd_gt(band[1] * band[1]);
        let by = correction(below - above, squared, band, outside);
        upper.shift(simd, slot, above, by, -1.0);
        lower.shift(simd, slot, below, by, 1.0);
    }
}

/// Where the left and the right ends of a row's links start. An odd link joins an even column to the odd one before it,
/// and before the first comes the even half's last ghost.
#[inline(always)]
fn ends(parity: usize, plan: RowPlan) -> [usize; 2] {
    if parity == 0 { [0, plan.half] } else { [plan.half - 1, 0] }
}

/// Threads that have swapped are free to pass each other again, and are not hurried while they part: that push would
/// keep a glyph on the hem whirling for ever.
#[inline(always)]
fn relax_across<S: Simd, const DEEP: bool>(simd: S, row: &mut [f32], parity: usize, plan: RowPlan, cloth: &Cloth) {
    let Cloth { across_band: band, parting, .. } = *cloth;
    let (mut row, starts) = (Row::<DEEP>::new(row, plan), ends(parity, plan));
    for link in (0..plan.columns / 2 + 1).step_by(S::f32s::LEN) {
        let (left, right) = (row.position(simd, starts[0] + link), row.position(simd, starts[1] + link));
        let squared = (right - left).squared();
        let (mut short, long) = (is_short::<S>(squared, band), squared.simd_gt(band[1] * band[1]));
        // Among threads, most of these links are slack.
        if DEEP || (short | long).any_true() {
            if !DEEP {
                let before = load::<S, S::f32s>(simd, row.previous_x, starts[1] + link)
                    - load::<S, S::f32s>(simd, row.previous_x, starts[0] + link);
                short &= right.flat.x.simd_ge(left.flat.x) & (right.flat.x - left.flat.x - parting).simd_le(before);
            }
            let by = correction(right - left, squared, band, short | long);
            row.shift(simd, starts[0] + link, left, by, -1.0);
            row.shift(simd, starts[1] + link, right, by, 1.0);
        }
    }
}

/// The diagonals, which keep a fabric from shearing.
#[inline(always)]
fn brace<S: Simd>(simd: S, pair: &mut [f32], parity: usize, plan: RowPlan, cloth: &Cloth) {
    let (upper, lower) = pair.split_at_mut(plan.row_length());
    let (mut upper, mut lower) = (Row::<true>::new(upper, plan), Row::new(lower, plan));
    let longest = (cloth.cell[0] * cloth.cell[0] + cloth.tether * cloth.tether).sqrt() * SHEAR;
    let [left, right] = ends(parity, plan);
    for [top, bottom] in [[left, right], [right, left]] {
        for link in (0..plan.columns / 2 + 1).step_by(S::f32s::LEN) {
            let (above, below) = (upper.position(simd, top + link), lower.position(simd, bottom + link));
            let squared = (below - above).squared();
            let long = squared.simd_gt(longest * longest);
            if long.any_true() {
                let by = correction(below - above, squared, [0.0, longest], long);
                upper.shift(simd, top + link, above, by, -1.0);
                lower.shift(simd, bottom + link, below, by, 1.0);
            }
        }
    }
}
