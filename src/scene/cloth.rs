//! Where the cloth hangs, and its physics as kernel parameters.

use anyhow::{Result, ensure};
use bytemuck::Zeroable;

use super::{Viewport, single};
use crate::{
    kernel::{Cloth, NEARNESS_LEVELS},
    limits,
    show::{STEPS_PER_SECOND, Show, settings::Settings},
    text::script,
};

/// The top row is pinned, so a cloth of one row hangs from this many more.
const THREAD_ROWS: u32 = 6;
/// The row pitch that tall scripts need, as a multiple of the type size.
pub const TALL_PITCH: f64 = 1.5;
/// The most of the canvas that `least_columns` and `least_rows` may claim.
const WIDEST: f64 = 0.92;
/// The share of the canvas that a cloth shrinks to, and the size of type below which it would be no use to.
const SHRUNK: f64 = 0.96;
const SMALLEST_TYPE: f64 = 3.0;
/// Columns that may overhang the canvas before a cloth counts as too wide. They are left blank.
pub const BLANK_OVERHANG: f64 = 2.25;
/// A longer cloth gets less wind in proportion, so that its hem sways as far on a portrait screen as on any other.
const WIND_LENGTH: f64 = 760.0;
/// Gusts come at about the pace that a cloth swings at, so it goes this many times as far as a steady wind would take it.
const RESONANCE: f64 = 4.0;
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
    /// The share of its own size that it has shrunk to. Its type and its forces shrink with it.
    pub zoom: f64,
    /// Rows of the grid that are only thread, above the page.
    pub bare_rows: u32,
}

impl Hanging {
    /// A cloth with a given number of columns or rows shrinks, if that is what it takes to show them all.
    pub fn new(show: &Show, viewport: Viewport) -> Result<Self> {
        let cloth = &show.settings.cloth;
        let full_size = Self::zoomed(show, viewport, 1.0)?;
        let size = full_size.size();
        let is_cut = [
            cloth.columns > 0 && size[0] - BLANK_OVERHANG * full_size.pitch[0] >= viewport.area[0],
            cloth.rows > 0 && size[1] > viewport.area[1],
        ];
        let fits = (0..2).filter(|&axis| is_cut[axis]).map(|axis| SHRUNK * viewport.area[axis] / size[axis]);
        let Some(zoom) = fits.reduce(f64::min).filter(|_| cloth.shrink) else { return Ok(full_size) };
        Ok(Self::shrunk(show, viewport, zoom)?.unwrap_or_else(|| {
            log::warn!(
                "the cloth is far larger than the canvas; to see all its words, set cloth.columns and cloth.rows to 0"
            );
            full_size
        }))
    }

    /// The cloth at a share of its size, unless its words would be too small to read.
    pub fn shrunk(show: &Show, viewport: Viewport, zoom: f64) -> Result<Option<Self>> {
        let type_size = show.settings.text.size * show.settings.cloth.cell_height * zoom;
        (type_size >= SMALLEST_TYPE).then(|| Self::zoomed(show, viewport, zoom)).transpose()
    }

    fn zoomed(show: &Show, viewport: Viewport, zoom: f64) -> Result<Self> {
        let Settings { cloth, text, .. } = &show.settings;
        let usual_pitch = [cloth.cell_width * zoom, cloth.cell_height * cloth.down_most * zoom];
        let mut pitch = usual_pitch;
        if script::has_tall(&show.text) {
            pitch[1] = pitch[1].max(cloth.cell_height * text.size * TALL_PITCH * zoom);
        }
        let fit =
            |axis: usize, share: f64| ((viewport.area[axis] * share / pitch[axis]) as u32).clamp(1, limits::CLOTH_SIDE);
        let fitted =
            [(0, cloth.width, cloth.least_columns), (1, cloth.height, cloth.least_rows)].map(|(axis, share, least)| {
                fit(axis, share).max(((f64::from(least) / zoom) as u32).min(fit(axis, WIDEST)))
            });
        // Taller rows must not push words off a canvas that they would have fitted.
        let same_height = (f64::from(cloth.rows) * usual_pitch[1] / pitch[1]).round() as u32;
        let [columns, rows] = [(cloth.columns, fitted[0]), (cloth.rows.min(same_height.max(fit(1, 1.0))), fitted[1])]
            .map(|(given, fitted)| if given == 0 { fitted } else { given });
        let bare_rows = if rows == 1 { THREAD_ROWS } else { 0 };
        let rows = rows + bare_rows;
        let (count, limit) = (columns * rows, limits::PARTICLES);
        ensure!(count <= limit, "a cloth of {columns}x{rows} has {count} particles, and the limit is {limit}");
        Ok(Self { grid: [columns, rows], origin: [0.0; 2], pitch, zoom, bare_rows }.placed(&show.settings, viewport))
    }

    /// The same cloth, where the settings put it now.
    pub fn placed(self, settings: &Settings, viewport: Viewport) -> Self {
        let place = [settings.cloth.x, settings.cloth.y];
        let middle = self.middle();
        Self { origin: [0, 1].map(|axis| viewport.area[axis] * place[axis] - middle[axis] * self.pitch[axis]), ..self }
    }

    /// The page, which reaches half a cell beyond its particles on each side.
    pub fn size(&self) -> [f64; 2] {
        [f64::from(self.grid[0]) * self.pitch[0], f64::from(self.grid[1] - self.bare_rows) * self.pitch[1]]
    }

    /// The column and row at the middle of the page.
    fn middle(&self) -> [f64; 2] {
        [self.grid[0] - 1, self.grid[1] - 1 + self.bare_rows].map(|last| f64::from(last) / 2.0)
    }

    pub fn centre(&self) -> [f64; 2] {
        self.place(self.middle())
    }

    /// The column and row of a place that is measured from the page's corner.
    pub fn on_mesh(&self, at: [f64; 2]) -> [f64; 2] {
        let exact = [at[0] / self.pitch[0] - 0.5, at[1] / self.pitch[1] - 0.5 + f64::from(self.bare_rows)];
        // A letter of a grid lies on its particle, less some rounding.
        exact.map(|cell| if (cell - cell.round()).abs() < 2e-3 { cell.round() } else { cell })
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

    /// How far a column's letter may go to the left and to the right, measured from the first pin. A cloth that does
    /// not fit has no shelter.
    fn room(&self, settings: &Settings, viewport: Viewport) -> [f64; 2] {
        const BOUNDLESS: f64 = 1e18;
        let sides = [self.pitch[0], viewport.area[0] - self.pitch[0]].map(|side| side - self.origin[0]);
        if settings.wind.shelter && self.size()[0] <= viewport.area[0] { sides } else { [-BOUNDLESS, BOUNDLESS] }
    }

    pub fn physics(&self, settings: &Settings, viewport: Viewport) -> Cloth {
        let Settings { cloth, wind, .. } = settings;
        let (zoom, link) = (self.zoom, self.pitch[1] / cloth.down_most);
        let length = f64::from(self.grid[1]) * self.pitch[1];
        Cloth {
            origin: single(self.origin),
            cell: single([self.pitch[0], link]),
            grid: self.grid,
            down_band: single([cloth.down_least * link, self.pitch[1]]),
            across_band: single([cloth.across_least, cloth.across_most].map(|cells| cells * self.pitch[0])),
            room: single(self.room(settings, viewport)),
            gravity: (cloth.gravity * zoom) as f32,
            damping: cloth.damping as f32,
            tether: self.pitch[1] as f32,
            push_radius_squared: (cloth.push_radius * zoom).powi(2) as f32,
            // The setting's unit is a 300th of a pixel per millisecond squared.
            push_strength: (cloth.push_strength * zoom / 300.0 * (1000.0 / STEPS_PER_SECOND).powi(2)) as f32,
            grab_radius_squared: cloth.grab_radius.powi(2) as f32,
            energy_keep: cloth.energy_keep as f32,
            energy_gain: (cloth.energy_gain / zoom) as f32,
            wind: (wind.strength * zoom * (WIND_LENGTH * zoom / length).min(1.0)) as f32,
            wind_vortex: (wind.vortex * zoom) as f32,
            gust: wind.gust as f32,
            gust_frequency: (1.0 / wind.gust_length) as f32,
            gust_phase: 0.0,
            passes: if settings.is_motion_reduced() { 0 } else { cloth.passes },
            grab_levels: (f64::from(NEARNESS_LEVELS) / cloth.grab_radius.max(0.01).powi(2)) as f32,
            parting: (PARTING * zoom) as f32,
            // A steady wind swings the hem by its length times the wind over gravity.
            shelter: (cloth.gravity.max(0.01) * zoom / (length * RESONANCE)) as f32,
            ..Zeroable::zeroed()
        }
    }
}
