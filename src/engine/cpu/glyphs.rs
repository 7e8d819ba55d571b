//! A stamp for each glyph on the cloth. Twin of `shaders/glyphs.wgsl`.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{
    grab::distance_squared,
    weave::{Plane, Weave},
};
use crate::{
    kernel::{Glyph, Miss, Params, ROLE_COVER, ROLE_SECRET, SETTLED, Stamp, ZONES},
    stage::Frame,
};

/// Stamps that share one span of heights. A band of pixels skips whole runs, so stamps need no sorting into bands.
pub const RUN: usize = 32;
/// Runs in one task.
const BATCH: usize = 32;

pub fn stamp_glyphs(level: Level, stamps: &mut [Stamp], spans: &mut [[f32; 2]], weave: &Weave, frame: &Frame) {
    let params = &frame.params;
    let runs = stamps.par_chunks_mut(RUN).zip(frame.glyphs().par_chunks(RUN)).zip(spans).with_min_len(BATCH);
    runs.for_each(|((stamps, glyphs), heights)| {
        match &frame.misses {
            None => dispatch!(level, _simd => for (stamp, glyph) in stamps.iter_mut().zip(glyphs) {
                *stamp = stamp_glyph(glyph, weave, params, |_, _| Miss::zeroed());
            }),
            Some(misses) => {
                let closing = |column: usize, row: usize| closing(&misses[row * weave.plan.columns + column], params);
                for (stamp, glyph) in stamps.iter_mut().zip(glyphs) {
                    *stamp = stamp_glyph(glyph, weave, params, closing);
                }
            }
        }
        *heights = span(stamps);
    });
}

/// What a loop has taken off a particle so far.
fn closing(miss: &Miss, params: &Params) -> Miss {
    let share = params.ink.closing;
    Miss { place: miss.place.map(|part| part * share), energy: miss.energy * share, padding: 0 }
}

pub fn span(stamps: &[Stamp]) -> [f32; 2] {
    let heights = stamps.iter().map(|stamp| stamp.centre[1]);
    // `min` and `max` are slower, for the sake of NaNs that cannot be here.
    heights.fold([f32::MAX, f32::MIN], |[top, bottom], y| {
        [if y < top { y } else { top }, if y > bottom { y } else { bottom }]
    })
}

#[inline(always)]
fn shown(weave: &Weave, index: usize, between: f32, closing: Miss) -> [f32; 2] {
    let (from, to) = (weave.previous(index), weave.position(index));
    [from[0] + (to[0] - from[0]) * between - closing.place[0], from[1] + (to[1] - from[1]) * between - closing.place[1]]
}

#[inline(always)]
fn stamp_glyph(glyph: &Glyph, weave: &Weave, params: &Params, closing: impl Fn(usize, usize) -> Miss) -> Stamp {
    let Params { cloth, ink, .. } = params;
    let shown = |column: usize, row: usize| shown(weave, weave.index(column, row), ink.between, closing(column, row));
    let (row, columns) = (glyph.row as usize, weave.plan.columns);
    let column = (glyph.column as u32 as usize).min(columns - 1);
    let particle = weave.index(column, row);
    let here = shown(column, row);
    let along = glyph.column - column as f32;
    let mut at = [here[0] + along * cloth.cell[0], here[1]];
    if along > 0.0 && column + 1 < columns {
        let next = shown(column + 1, row);
        at = [here[0] + (next[0] - here[0]) * along, here[1] + (next[1] - here[1]) * along];
    }
    // The hem has no link below it, so it leans with the one above.
    let (upper, lower) = match row + 1 < weave.rows {
        true => (here, shown(column, row + 1)),
        false => (shown(column, row.saturating_sub(1)), here),
    };
    let length = distance_squared(upper, lower).sqrt();
    let axis =
        if length > SETTLED { [(lower[1] - upper[1]) / length, (upper[0] - lower[0]) / length] } else { [1.0, 0.0] };

    let speed = distance_squared(weave.previous(particle), weave.position(particle)).sqrt();
    let stored = weave.get(particle, Plane::Energy) - closing(column, row).energy;
    let energy = stored * cloth.energy_keep + speed * cloth.energy_gain;
    let mut tile = glyph.tile + u32::from(energy > ink.levels[0]) + u32::from(energy > ink.levels[1]);
    let veil = ink.veil[0] + ink.veil[1] * glyph.row as f32 + ink.veil_across * glyph.column;
    let mut opacity = ink.opacity * veil.clamp(0.0, 1.0);
    let lit = ink.zones.as_flattened()[(glyph.role % ZONES) as usize];
    if glyph.role >= ROLE_SECRET {
        tile = glyph.tile;
        opacity *= lit;
    } else if glyph.role >= ROLE_COVER {
        opacity *= 1.0 - lit;
    }
    let place = |axis: usize| (at[axis] + cloth.origin[axis]) * ink.scale + glyph.nudge[axis] + ink.shift[axis];
    Stamp { centre: [place(0), place(1)], axis, tile, tint: u32::from((opacity * 255.0 + 0.5) as u8) * 0x0101_0101 }
}
