//! A stamp for each glyph on the cloth. Twin of `shaders/glyphs.wgsl`.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use glam::Vec2;
use rayon::prelude::*;

use super::{
    grab::distance_squared,
    shown::{closing, shown},
    weave::{Plane, Weave},
};
use crate::{
    atlas::Atlas,
    kernel::{
        Glyph, Miss, Params, ROLE_COVER, ROLE_SECRET, SETTLED, Stamp, TRAIT_DIMS, TRAIT_ONE_TILE, TRAIT_STAYS, ZONES,
    },
    stage::Frame,
};

/// Stamps that share one span of heights. A band of pixels skips whole runs, so stamps need no sorting into bands.
pub const RUN: usize = 32;
/// Runs in one task.
const BATCH: usize = 32;

pub fn stamp_glyphs(level: Level, stamps: &mut [Stamp], spans: &mut [[f32; 2]], weave: &Weave, frame: &Frame) {
    let params = &frame.params;
    let Some(sheet) = frame.sheet() else { return };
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
        if params.flight.is_on != 0 {
            let flying = stamps.iter_mut().zip(glyphs).filter(|(_, glyph)| glyph.traits & params.flight.spared == 0);
            flying.for_each(|(stamp, glyph)| fly(stamp, glyph, params));
        }
        *heights = span(stamps, &sheet.atlas);
    });
}

/// The top and the bottom of all that some stamps may cover.
pub fn span(stamps: &[Stamp], atlas: &Atlas) -> [f32; 2] {
    let has_pieces = atlas.has_loose_pieces();
    let around = [-atlas.radius, atlas.radius];
    stamps.iter().fold([f32::MAX, f32::MIN], |[top, bottom], stamp| {
        let heights = if has_pieces { atlas.tiles[stamp.tile as usize].heights(stamp.axis) } else { around };
        let [above, below] = heights.map(|height| stamp.centre[1] + height);
        // `min` and `max` are slower, for the sake of NaNs that cannot be here.
        [if above < top { above } else { top }, if below > bottom { below } else { bottom }]
    })
}

#[inline(always)]
fn stamp_glyph(glyph: &Glyph, weave: &Weave, params: &Params, closing: impl Fn(usize, usize) -> Miss) -> Stamp {
    let Params { cloth, ink, .. } = params;
    let shown = |column: usize, row: usize| shown(weave, weave.index(column, row), ink.between, closing(column, row));
    let (columns, rows) = (weave.plan.columns, weave.rows);
    let column = (glyph.column as u32 as usize).min(columns - 1);
    let row = (glyph.row as u32 as usize).min(rows - 1);
    let (along, below) = (glyph.column - column as f32, glyph.row - row as f32);
    let toward = |from: [f32; 2], to: [f32; 2], share: f32| [0, 1].map(|it| from[it] + (to[it] - from[it]) * share);
    let on_row = |row: usize| match shown(column, row) {
        here if along > 0.0 && column + 1 < columns => toward(here, shown(column + 1, row), along),
        here => [here[0] + along * cloth.cell[0], here[1]],
    };
    let is_between_rows = below > 0.0 && row + 1 < rows;
    let at = match on_row(row) {
        above if is_between_rows => toward(above, on_row(row + 1), below),
        nearest => [nearest[0], nearest[1] + below * cloth.tether],
    };
    // The hem has no link below it, so it leans with the one above.
    let lower_row = (row + 1 + glyph.span as usize).min(rows - 1);
    let upper_row = row.saturating_sub(glyph.span as usize).min(lower_row.saturating_sub(1));
    let (upper, lower) = (shown(column, upper_row), shown(column, lower_row));
    let length = distance_squared(upper, lower).sqrt();
    let axis =
        if length > SETTLED { [(lower[1] - upper[1]) / length, (upper[0] - lower[0]) / length] } else { [1.0, 0.0] };

    let nearest_row = row + usize::from(is_between_rows && below > 0.5);
    let particle = weave.index(column, nearest_row);
    let speed = distance_squared(weave.previous(particle), weave.position(particle)).sqrt();
    let stored = weave.get(particle, Plane::Energy) - closing(column, nearest_row).energy;
    let energy = stored * cloth.energy_keep + speed * cloth.energy_gain;
    let level = ((energy - ink.levels[0]) * ink.levels[1]).clamp(0.0, ink.top_level);
    let tile = glyph.tile + if glyph.traits & TRAIT_ONE_TILE == 0 { level as u32 } else { 0 };
    let mut opacity = ink.opacity;
    if glyph.traits & TRAIT_STAYS == 0 {
        opacity *= (ink.veil + ink.veil_slope[0] * glyph.column + ink.veil_slope[1] * glyph.row).clamp(0.0, 1.0);
    }
    if glyph.traits & TRAIT_DIMS != 0 {
        opacity *= ink.dimmed + (1.0 - ink.dimmed) * (level / ink.top_level);
    }
    let lit = ink.zones.as_flattened()[(glyph.role % ZONES) as usize];
    if glyph.role >= ROLE_SECRET {
        opacity *= lit;
    } else if glyph.role >= ROLE_COVER {
        opacity *= 1.0 - lit;
    }
    let place = |axis: usize| (at[axis] + cloth.origin[axis]) * ink.scale + glyph.nudge[axis] + ink.shift[axis];
    Stamp { centre: [place(0), place(1)], axis, tile, tint: u32::from((opacity * 255.0 + 0.5) as u8) * 0x0101_0101 }
}

/// Four numbers from 0 to 1 that belong to a place on the mesh, so the pieces of a large letter share them.
fn luck_of(glyph: &Glyph) -> [f32; 4] {
    let mut bits = glyph.column.to_bits().wrapping_mul(0x9e37_79b1) ^ glyph.row.to_bits().wrapping_mul(0x85eb_ca77);
    bits = (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ bits >> 13).wrapping_mul(0x297a_2d39);
    (bits ^ bits >> 16).to_le_bytes().map(|byte| f32::from(byte) / 255.0)
}

/// Sends a stamp on its way, in an entrance or an exit.
fn fly(stamp: &mut Stamp, glyph: &Glyph, Params { flight, ink, .. }: &Params) {
    let [lateness, speed, across, down] = luck_of(glyph);
    let late = Vec2::from(flight.slope).dot(Vec2::new(glyph.column, glyph.row)) + flight.chance * lateness;
    let gone = (flight.front - late).clamp(0.0, 1.0);
    let way = Vec2::from(flight.reach) * (0.6 + 0.8 * speed) + (Vec2::new(across, down) * 2.0 - 1.0) * flight.scatter;
    stamp.centre = (Vec2::from(stamp.centre) + way * (gone * gone * ink.scale)).into();
    // The tangent of half the angle.
    let turn = (across * 2.0 - 1.0) * flight.spin * gone * gone;
    stamp.axis = (Vec2::new(1.0 - turn * turn, 2.0 * turn).rotate(stamp.axis.into()) / (1.0 + turn * turn)).into();
    stamp.tint = (f32::from(stamp.tint as u8) * (1.7 - 1.7 * gone).min(1.0) + 0.5) as u32 * 0x0101_0101;
}
