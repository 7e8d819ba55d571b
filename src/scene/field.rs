//! The field's grid, its rules as kernel parameters, and its tiles.

use std::sync::Arc;

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Hanging, Viewport, dyes, single};
use crate::{
    atlas::{Art, Coat, Dye, Look, Window},
    colour::{self, Pixel},
    kernel::{self, Field, Flow, NoiseLayer},
    limits,
    show::{STEPS_PER_SECOND, Show, settings::Settings},
    text::{self, Missing, Typeface},
};

/// The width of the shade's soft edge, which lies half outside the cloth.
const SHADE_EDGE: f64 = 150.0;
/// Rows of cells are padded to this, the widest vector's lanes.
const ROW_ALIGNMENT: u32 = 16;

/// A picture of each glyph, one cell large.
pub struct CellTiles {
    pub size: [u32; 2],
    /// `TILE_COUNT` tiles, one after another. They are white, unless they have colours of their own.
    pub texels: Vec<Pixel>,
    pub letters: Vec<char>,
    pub art: Vec<Art>,
}

impl CellTiles {
    pub fn window(&self) -> Window {
        centred(self.size)
    }
}

fn centred(size: [u32; 2]) -> Window {
    Window { corner: size.map(|side| -(side as i32) / 2), size }
}

#[derive(PartialEq)]
pub struct Recipe {
    face: Typeface,
    size: f32,
    cell: [u32; 2],
    /// Each tile's glyph, dye and glow.
    tiles: Vec<(char, u32, f32)>,
}

fn is_narrow(settings: &Settings, viewport: Viewport) -> bool {
    viewport.area[0] < settings.field.narrow_below
}

fn font_size(settings: &Settings, viewport: Viewport) -> f64 {
    settings.field.font_size * if is_narrow(settings, viewport) { settings.field.narrow_type } else { 1.0 }
}

fn logical_cell(settings: &Settings, viewport: Viewport) -> [f64; 2] {
    [settings.field.cell_width, settings.field.cell_height].map(|share| (font_size(settings, viewport) * share).round())
}

/// In device pixels.
fn cell_size(settings: &Settings, viewport: Viewport) -> [u32; 2] {
    logical_cell(settings, viewport).map(|side| (side * viewport.scale).round().max(1.0) as u32)
}

pub fn flow(settings: &Settings, viewport: Viewport) -> Flow {
    let noise = &settings.noise;
    // The last cells' centres can lie beyond the canvas.
    let (cell, logical_cell) = (cell_size(settings, viewport), logical_cell(settings, viewport));
    let extent = [0, 1].map(|axis| viewport.area[axis] + logical_cell[axis]);
    let covered = [0, 1].map(|axis| extent[axis].max(f64::from(viewport.size[axis] + cell[axis]) / viewport.scale));
    let layer = |frequency: f64, start: u32| NoiseLayer {
        grid: covered.map(|side| (side * frequency) as u32 + 3),
        frequency: frequency as f32,
        start,
        ..Zeroable::zeroed()
    };
    let coarse = layer(noise.frequency, 0);
    Flow {
        coarse,
        fine: layer(noise.frequency * noise.fine_ratio, coarse.grid[0] * coarse.grid[1]),
        extent: single(extent),
        rotation: 0.0,
        turns: noise.turns as f32,
        fine_share: noise.fine_share as f32,
        least: noise.strength as f32,
        gain: noise.strength_gain as f32,
        falloff: (-std::f64::consts::LOG2_E / (2.0 * settings.pointer.radius.powi(2))) as f32,
    }
}

fn grid(settings: &Settings, viewport: Viewport) -> [u32; 2] {
    let cell = cell_size(settings, viewport);
    [0, 1].map(|axis| viewport.size[axis].div_ceil(cell[axis]))
}

pub fn check_limits(settings: &Settings, viewport: Viewport) -> Result<()> {
    let limit = limits::FIELD_CELLS;
    let count = |[across, down]: [u32; 2]| u64::from(across) * u64::from(down);
    let Flow { coarse, fine, .. } = flow(settings, viewport);
    let points = count(coarse.grid) + count(fine.grid);
    ensure!(
        points <= limit,
        "the noise needs {points} lattice points, and the limit is {limit}; lower noise.frequency"
    );
    let cells = if settings.field.enabled { count(grid(settings, viewport)) } else { 0 };
    ensure!(
        cells <= limit,
        "the field has {cells} cells, and the limit is {limit}; raise field.font_size or the scale"
    );
    Ok(())
}

pub fn rules(settings: &Settings, viewport: Viewport, cloth: Option<&Hanging>) -> Field {
    let Settings { field, cells, seed, .. } = settings;
    let grid = grid(settings, viewport);
    let seconds = if settings.is_motion_reduced() { 0.5 } else { 1.0 } / STEPS_PER_SECOND;
    let share = if is_narrow(settings, viewport) { field.narrow_packets } else { 1.0 };
    let inset = viewport.inset().map(|side| f64::from(side) / viewport.scale);
    let shade_centre = cloth.map(|it| [0, 1].map(|axis| it.centre()[axis] + inset[axis]));
    let shade_reach = cloth.map(|it| it.size().map(|side| side / 2.0 + SHADE_EDGE * 0.75));
    Field {
        cell: single(cell_size(settings, viewport).map(|side| f64::from(side) / viewport.scale)),
        size: single(viewport.logical()),
        grid,
        inset: single(inset),
        stride: grid[0].next_multiple_of(ROW_ALIGNMENT),
        shade_centre: single(shade_centre.unwrap_or_default()),
        shade_reach: single(shade_reach.unwrap_or_default()),
        shade: field.shade as f32,
        shade_sharpness: (1.0 / SHADE_EDGE) as f32,
        opacity: field.opacity as f32,
        line_alpha: single([cells.line_opacity, cells.line_gain]),
        hot_alpha: single([cells.hot_gain, cells.hot_ceiling]),
        trail_alpha: single([cells.trail_opacity, cells.trail_gain]),
        line_ceiling: cells.line_ceiling as f32,
        calm_alpha: cells.calm_opacity as f32,
        calm_below: cells.calm_below as f32,
        strong_above: cells.strong_above as f32,
        hot_above: cells.hot_above as f32,
        trail_above: cells.trail_above as f32,
        head_above: cells.head_above as f32,
        hot_count: cells.hot.chars().count() as u32,
        digit_count: cells.digits.chars().count() as u32,
        word_length: cells.word.chars().count() as u32,
        digit_change: field.digit_change as f32,
        packets: (f64::from(field.packets) * share).round() as u32,
        speed: (field.packet_speed * seconds) as f32,
        cooling: ((field.cooling * seconds * f64::from(kernel::HEAT_ONE)) as u32) << 4,
        life: (field.packet_lifetime * STEPS_PER_SECOND).ceil() as u32,
        springs: field.springs,
        seed: *seed,
        ..Zeroable::zeroed()
    }
}

impl Recipe {
    pub fn new(show: &Show, viewport: Viewport) -> Result<Self> {
        let settings = &show.settings;
        let cells = &settings.cells;
        let glow = viewport.device(cells.glow);
        let word =
            if text::runs_leftward(&cells.word) { cells.word.chars().rev().collect() } else { cells.word.clone() };
        let carried = if word.is_empty() { &cells.digits } else { &word };
        let mut tiles = vec![(' ', Dye::WHITE_NUMBER, 0.0); kernel::TILE_COUNT as usize];
        for (first, glyphs, dye, glow) in [
            (kernel::TILE_CALM, &cells.calm, dyes::CALM, 0.0),
            (kernel::TILE_LINE, &cells.lines, dyes::LINE, 0.0),
            (kernel::TILE_STRONG, &cells.lines, dyes::STRONG, 0.0),
            (kernel::TILE_HOT, &cells.hot, dyes::STRONG, 0.0),
            (kernel::TILE_TRAIL, carried, dyes::TRAIL, glow),
            (kernel::TILE_HEAD, carried, dyes::HEAD, glow),
        ] {
            for (tile, glyph) in tiles[first as usize..].iter_mut().zip(glyphs.chars()) {
                *tile = (if glyph.is_control() { ' ' } else { glyph }, dye, glow);
            }
        }
        Ok(Self {
            face: super::passage::in_table(show.plain_face(&settings.field.font, false), "field")?,
            size: viewport.type_size(font_size(settings, viewport))?,
            cell: cell_size(settings, viewport),
            tiles,
        })
    }

    pub fn tiles(&self) -> CellTiles {
        let mut missing = Missing::default();
        let art = |&(glyph, dye, glow): &(char, u32, f32)| {
            let glyph = glyph.to_string();
            let (advance, room) = (self.face.advance(&glyph) * self.size, self.cell[0] as f32);
            let size = if advance > room * 1.2 { self.size * room / advance } else { self.size };
            let mut shape = self.face.line(&glyph, size, &mut missing);
            // On a pixel's centre, an upright line is one bright pixel wide and not two dim ones.
            shape.transform(zeno::Transform::translation(0.5, 0.0));
            Art { shape: Arc::new(shape), look: Arc::new(Look::plain(dye).over(Coat::glow(0, 1.0, glow))) }
        };
        let art: Vec<Art> = self.tiles.iter().map(art).collect();
        missing.report();
        let window = centred(self.cell);
        let paint = |art: &Art| {
            let as_white = |paint: [f32; 4]| if art.has_own_colours() { paint } else { [paint[0]; 4] };
            art.look
                .paint(&art.shape, window, self.size * 0.16)
                .into_iter()
                .map(as_white)
                .map(colour::pack)
                .collect::<Vec<_>>()
        };
        CellTiles {
            size: self.cell,
            texels: art.par_iter().flat_map_iter(paint).collect(),
            letters: self.tiles.iter().map(|&(glyph, ..)| glyph).collect(),
            art,
        }
    }
}
