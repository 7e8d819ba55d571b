//! The field's grid, its rules as kernel parameters, and its tiles.

use std::sync::Arc;

use anyhow::{Result, ensure};
use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Hanging, Viewport, single};
use crate::{
    atlas::{Art, Coat, Look, Window},
    colour::{self, Colour, Pixel},
    kernel::{self, Field, Flow, NoiseLayer},
    limits,
    show::STEPS_PER_SECOND,
    show::{
        Show,
        settings::{Blend, Settings},
    },
    text::fonts::{Missing, Typeface},
};

/// The width of the shade's soft edge, which lies half outside the cloth.
const SHADE_EDGE: f64 = 150.0;
/// Rows of cells are padded to this, the widest vector's lanes.
const ROW_ALIGNMENT: u32 = 16;

/// A picture of each glyph and colour, one cell large, already laid over the background.
pub struct CellTiles {
    pub size: [u32; 2],
    /// `TILE_COUNT` tiles, one after another. Alpha is zero where the glyphs add light.
    pub texels: Vec<Pixel>,
    /// The background, with zero alpha.
    pub ground: Pixel,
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
    ground: Colour,
    blend: Blend,
    /// Each tile's glyph, colour and glow.
    tiles: Vec<(char, Colour, f32)>,
}

fn is_narrow(settings: &Settings, viewport: Viewport) -> bool {
    viewport.logical()[0] < settings.field.narrow_below
}

fn font_size(settings: &Settings, viewport: Viewport) -> f64 {
    settings.field.font_size * if is_narrow(settings, viewport) { settings.field.narrow_type } else { 1.0 }
}

/// In device pixels.
fn cell_size(settings: &Settings, viewport: Viewport) -> [u32; 2] {
    let side = |share: f64| ((font_size(settings, viewport) * share).round() * viewport.scale).round().max(1.0) as u32;
    [settings.field.cell_width, settings.field.cell_height].map(side)
}

pub fn flow(settings: &Settings, viewport: Viewport) -> Result<Flow> {
    let noise = &settings.noise;
    let cell = cell_size(settings, viewport);
    // The last cells' centres can lie beyond the canvas.
    let extent = [0, 1].map(|axis| f64::from(viewport.size[axis] + cell[axis]) / viewport.scale);
    let layer = |frequency: f64, start: u32| NoiseLayer {
        grid: extent.map(|side| (side * frequency) as u32 + 3),
        frequency: frequency as f32,
        start,
        ..Zeroable::zeroed()
    };
    let coarse = layer(noise.frequency, 0);
    let fine = layer(noise.frequency * noise.fine_ratio, coarse.grid[0] * coarse.grid[1]);
    let (points, limit) = (u64::from(fine.start) + u64::from(fine.grid[0] * fine.grid[1]), limits::FIELD_CELLS);
    ensure!(
        points <= limit,
        "the noise needs {points} lattice points, and the limit is {limit}; lower noise.frequency"
    );
    Ok(Flow {
        coarse,
        fine,
        extent: single(extent),
        rotation: 0.0,
        turns: noise.turns as f32,
        fine_share: noise.fine_share as f32,
        least: noise.strength as f32,
        gain: noise.strength_gain as f32,
        falloff: (-std::f64::consts::LOG2_E / (2.0 * settings.pointer.radius.powi(2))) as f32,
    })
}

impl Recipe {
    pub fn new(settings: &Settings, viewport: Viewport) -> Result<Self> {
        let cells = &settings.cells;
        let glow = viewport.device(cells.glow);
        let mut tiles = vec![(' ', settings.background, 0.0); kernel::TILE_COUNT as usize];
        for (first, glyphs, colour, glow) in [
            (kernel::TILE_CALM, &cells.calm, cells.calm_colour, 0.0),
            (kernel::TILE_LINE, &cells.lines, cells.line_colour, 0.0),
            (kernel::TILE_STRONG, &cells.lines, cells.strong_colour, 0.0),
            (kernel::TILE_HOT, &cells.hot, cells.strong_colour, 0.0),
            (kernel::TILE_TRAIL, &cells.digits, cells.trail_colour, glow),
            (kernel::TILE_HEAD, &cells.digits, cells.head_colour, glow),
        ] {
            for (tile, glyph) in tiles[first as usize..].iter_mut().zip(glyphs.chars()) {
                *tile = (if glyph.is_control() { ' ' } else { glyph }, colour, glow);
            }
        }
        Ok(Self {
            face: Typeface::new(&settings.field.font, false)?,
            size: viewport.type_size(font_size(settings, viewport))?,
            cell: cell_size(settings, viewport),
            ground: settings.background,
            blend: settings.field.blend,
            tiles,
        })
    }

    pub fn params(&self, show: &Show, viewport: Viewport, cloth: Option<&Hanging>) -> Result<Field> {
        let Settings { field, cells, seed, .. } = &show.settings;
        let grid = [0, 1].map(|axis| viewport.size[axis].div_ceil(self.cell[axis]));
        let (count, limit) = (u64::from(grid[0]) * u64::from(grid[1]), limits::FIELD_CELLS);
        ensure!(
            count <= limit,
            "the field has {count} cells, and the limit is {limit}; raise field.font_size or the scale"
        );
        let seconds = if show.reduced_motion() { 0.5 } else { 1.0 } / STEPS_PER_SECOND;
        let share = if is_narrow(&show.settings, viewport) { field.narrow_packets } else { 1.0 };
        Ok(Field {
            cell: single(self.cell.map(|side| f64::from(side) / viewport.scale)),
            size: single(viewport.logical()),
            grid,
            stride: grid[0].next_multiple_of(ROW_ALIGNMENT),
            shade_centre: single(cloth.map(Hanging::centre).unwrap_or_default()),
            shade_reach: single(
                cloth.map(|it| it.size().map(|side| side / 2.0 + SHADE_EDGE * 0.75)).unwrap_or_default(),
            ),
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
            digit_change: field.digit_change as f32,
            packets: (f64::from(field.packets) * share).round() as u32,
            speed: (field.packet_speed * seconds) as f32,
            cooling: ((field.cooling * seconds * f64::from(kernel::HEAT_ONE)) as u32) << 4,
            life: (field.packet_lifetime * STEPS_PER_SECOND).ceil() as u32,
            springs: field.springs,
            seed: *seed,
            ..Zeroable::zeroed()
        })
    }

    pub fn tiles(&self) -> CellTiles {
        let mut missing = Missing::default();
        let art = |&(glyph, colour, glow): &(char, Colour, f32)| {
            let glyph = glyph.to_string();
            let (advance, room) = (self.face.shape(&glyph, self.size).advance, self.cell[0] as f32);
            let size = if advance > room * 1.2 { self.size * room / advance } else { self.size };
            let mut shape = self.face.line(&glyph, size, &mut missing);
            // On a pixel's centre, an upright line is one bright pixel wide and not two dim ones.
            shape.transform(zeno::Transform::translation(0.5, 0.0));
            // Over a plain ground, adding light is the same as painting with the sum.
            let colour = if self.blend == Blend::Light { colour.plus(self.ground) } else { colour };
            Art { shape: Arc::new(shape), look: Arc::new(Look::plain(colour).over(Coat::glow(colour, 1.0, glow))) }
        };
        let art: Vec<Art> = self.tiles.iter().map(art).collect();
        missing.report();
        let window = centred(self.cell);
        let ground = self.ground.channels();
        let over_ground = |paint: [f32; 4]| {
            let [red, green, blue] = [0, 1, 2].map(|channel| paint[channel] + ground[channel] * (1.0 - paint[3]));
            colour::pack([red, green, blue, if self.blend == Blend::Light { 0.0 } else { paint[3] }])
        };
        let paint = |art: &Art| art.look.paint(&art.shape, window, self.size * 0.16).into_iter().map(over_ground);
        CellTiles {
            size: self.cell,
            texels: art.par_iter().flat_map_iter(paint).collect(),
            ground: over_ground([0.0; 4]),
            letters: self.tiles.iter().map(|&(glyph, ..)| glyph).collect(),
            art,
        }
    }
}
