//! Where the cloth hangs, and its physics as kernel parameters.

use anyhow::{Result, ensure};
use bytemuck::Zeroable;

use super::{Viewport, single};
use crate::{
    kernel::{Cloth, Ink, NEARNESS_LEVELS},
    limits,
    show::STEPS_PER_SECOND,
    show::{Show, settings::Settings},
    text::script,
};

/// The row pitch that tall scripts need, as a multiple of the type size.
const TALL_PITCH: f64 = 1.5;
/// The most of the canvas that `least_columns` and `least_rows` may claim.
const WIDEST: f64 = 0.92;
/// A longer cloth gets less wind in proportion, so that its hem sways as far on a portrait screen as on any other.
const WIND_LENGTH: f64 = 760.0;

/// Neighbours that draw apart by more than this many pixels in a step are parting.
const PARTING: f64 = 1.0;

/// The resting cloth, in logical pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hanging {
    pub grid: [u32; 2],
    /// The first pin.
    pub origin: [f64; 2],
    /// From one particle to the next.
    pub pitch: [f64; 2],
}

impl Hanging {
    pub fn new(show: &Show, viewport: Viewport) -> Result<Self> {
        let Settings { cloth, text, .. } = &show.settings;
        let canvas = viewport.logical();
        let mut pitch = [cloth.cell_width, cloth.cell_height * cloth.down_most];
        if show.text.chars().any(script::is_tall) {
            pitch[1] = pitch[1].max(cloth.cell_height * text.size * TALL_PITCH);
        }
        let fit = |axis: usize, share: f64| ((canvas[axis] * share / pitch[axis]) as u32).clamp(1, limits::CLOTH_SIDE);
        let fitted = [(0, cloth.width, cloth.least_columns), (1, cloth.height, cloth.least_rows)]
            .map(|(axis, share, least)| fit(axis, share).max(least.min(fit(axis, WIDEST))));
        // Taller rows must not push words off a canvas that they would have fitted.
        let same_height = (f64::from(cloth.rows) * cloth.cell_height * cloth.down_most / pitch[1]).round() as u32;
        let [columns, rows] = [(cloth.columns, fitted[0]), (cloth.rows.min(same_height.max(fit(1, 1.0))), fitted[1])]
            .map(|(given, fitted)| if given == 0 { fitted } else { given });
        let (count, limit) = (columns * rows, limits::PARTICLES);
        ensure!(count <= limit, "a cloth of {columns}x{rows} has {count} particles, and the limit is {limit}");
        let (grid, place) = ([columns, rows], [cloth.x, cloth.y]);
        let origin = [0, 1].map(|axis| canvas[axis] * place[axis] - f64::from(grid[axis] - 1) * pitch[axis] / 2.0);
        Ok(Self { grid, origin, pitch })
    }

    /// The area that the cells cover, which is half a cell beyond the particles on each side.
    pub fn size(&self) -> [f64; 2] {
        [0, 1].map(|axis| f64::from(self.grid[axis]) * self.pitch[axis])
    }

    pub fn centre(&self) -> [f64; 2] {
        self.place([0, 1].map(|axis| f64::from(self.grid[axis] - 1) / 2.0))
    }

    /// Where a column and row rest.
    pub fn place(&self, cell: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + cell[axis] * self.pitch[axis])
    }

    /// The hover zone that holds a place, if the cloth does.
    pub fn zone(&self, at: [f64; 2], zones: [u32; 2]) -> Option<u32> {
        let [across, down] = [0, 1].map(|axis| {
            let share = (at[axis] - self.centre()[axis]) / self.size()[axis] + 0.5;
            (0.0..1.0).contains(&share).then(|| (share * f64::from(zones[axis])) as u32)
        });
        Some(down? * zones[0] + across?)
    }

    pub fn physics(&self, show: &Show) -> Cloth {
        let Settings { cloth, wind, .. } = &show.settings;
        let link = self.pitch[1] / cloth.down_most;
        Cloth {
            origin: single(self.origin),
            cell: single([self.pitch[0], link]),
            grid: self.grid,
            down_band: single([cloth.down_least * link, self.pitch[1]]),
            across_band: single([cloth.across_least, cloth.across_most].map(|cells| cells * self.pitch[0])),
            gravity: cloth.gravity as f32,
            damping: cloth.damping as f32,
            tether: self.pitch[1] as f32,
            push_radius_squared: cloth.push_radius.powi(2) as f32,
            // The setting's unit is a 300th of a pixel per millisecond squared.
            push_strength: (cloth.push_strength / 300.0 * (1000.0 / STEPS_PER_SECOND).powi(2)) as f32,
            grab_radius_squared: cloth.grab_radius.powi(2) as f32,
            energy_keep: cloth.energy_keep as f32,
            energy_gain: cloth.energy_gain as f32,
            wind: (wind.strength * (WIND_LENGTH / self.size()[1]).min(1.0)) as f32,
            wind_vortex: wind.vortex as f32,
            gust: wind.gust as f32,
            gust_frequency: (1.0 / wind.gust_length) as f32,
            gust_phase: 0.0,
            passes: if show.reduced_motion() { 0 } else { cloth.passes },
            grab_levels: (f64::from(NEARNESS_LEVELS) / cloth.grab_radius.max(0.01).powi(2)) as f32,
            parting: PARTING as f32,
            padding: [0; 2],
        }
    }
}

pub fn ink(settings: &Settings, viewport: Viewport) -> Ink {
    let levels = single([settings.ink.stirred_above, settings.ink.bright_above]);
    Ink { levels, scale: viewport.scale as f32, ..Zeroable::zeroed() }
}
