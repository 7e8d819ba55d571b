//! Where the cloth hangs, and how many particles it has.

use anyhow::{Result, ensure};

use super::Viewport;
use crate::{
    limits,
    show::{
        Show,
        settings::{self, Kind, Pins, Settings},
    },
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
/// A proportional cloth has its settings' own lengths when it has the area of a square of this side.
const USUAL_SIDE: f64 = 1100.0;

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
    pub kind: Kind,
}

/// What a proportional cloth's lengths are multiplied by.
pub fn proportion(cloth: &settings::Cloth, viewport: Viewport) -> f64 {
    let area = viewport.area[0] * cloth.width * viewport.area[1] * cloth.height;
    if cloth.proportional { area.sqrt() / USUAL_SIDE } else { 1.0 }
}

impl Hanging {
    /// A cloth with a given number of columns or rows shrinks, if that is what it takes to show them all.
    pub fn new(show: &Show, viewport: Viewport) -> Result<Self> {
        let cloth = &show.settings.cloth;
        let suits_pins = cloth.kind == Kind::Fabric || matches!(cloth.pins, Pins::Top | Pins::Edges);
        ensure!(
            suits_pins,
            "cloth.pins: threads can be pinned only by `top` or `edges`; for the rest, set cloth.kind to `fabric`"
        );
        let full_size = Self::zoomed(show, viewport, proportion(cloth, viewport))?;
        let size = full_size.size();
        let is_cut = [
            cloth.columns > 0 && size[0] - BLANK_OVERHANG * full_size.pitch[0] >= viewport.area[0],
            cloth.rows > 0 && size[1] > viewport.area[1],
        ];
        let fits = (0..2).filter(|&axis| is_cut[axis]).map(|axis| SHRUNK * viewport.area[axis] / size[axis]);
        let Some(zoom) = fits.reduce(f64::min).filter(|_| cloth.shrink) else { return Ok(full_size) };
        Ok(Self::shrunk(show, viewport, zoom * full_size.zoom)?.unwrap_or_else(|| {
            log::warn!(
                "the cloth is far larger than the canvas; to see all its words, set cloth.columns and cloth.rows to 0"
            );
            full_size
        }))
    }

    /// The cloth at a share of its size, unless its words would be too small to read.
    pub fn shrunk(show: &Show, viewport: Viewport, zoom: f64) -> Result<Option<Self>> {
        let Settings { cloth, text, .. } = &show.settings;
        let follows_cells = cloth.kind == Kind::Threads || !text.fit || show.secret.is_some();
        (text.size * cloth.cell_height * zoom >= SMALLEST_TYPE || !follows_cells)
            .then(|| Self::zoomed(show, viewport, zoom))
            .transpose()
    }

    fn zoomed(show: &Show, viewport: Viewport, zoom: f64) -> Result<Self> {
        let Settings { cloth, text, .. } = &show.settings;
        let usual_pitch = [cloth.cell_width * zoom, cloth.cell_height * cloth.down_most * zoom];
        let mut pitch = usual_pitch;
        // Words that are fitted to a fabric keep to no rows, so a line in another script leaves its folds alone.
        if !(cloth.kind == Kind::Fabric && text.fit) && script::has_tall(&show.text) {
            pitch[1] = pitch[1].max(cloth.cell_height * text.size * TALL_PITCH * zoom);
        }
        let fit =
            |axis: usize, share: f64| ((viewport.area[axis] * share / pitch[axis]) as u32).clamp(1, limits::CLOTH_SIDE);
        let fitted =
            [(0, cloth.width, cloth.least_columns), (1, cloth.height, cloth.least_rows)].map(|(axis, share, least)| {
                fit(axis, share)
                    .max(((f64::from(least) * proportion(cloth, viewport) / zoom) as u32).min(fit(axis, WIDEST)))
            });
        // Taller rows must not push words off a canvas that they would have fitted.
        let same_height = (f64::from(cloth.rows) * usual_pitch[1] / pitch[1]).round() as u32;
        let [columns, rows] = [(cloth.columns, fitted[0]), (cloth.rows.min(same_height.max(fit(1, 1.0))), fitted[1])]
            .map(|(given, fitted)| if given == 0 { fitted } else { given });
        let bare_rows = if rows == 1 && cloth.kind == Kind::Threads { THREAD_ROWS } else { 0 };
        let [columns, rows] = match cloth.kind {
            Kind::Threads => [columns, rows + bare_rows],
            Kind::Fabric => {
                // Every pleat gets as many cells, in the same width.
                let spans = if cloth.pins == Pins::Rings { cloth.rings } else { 1 };
                let cells = (columns + spans / 2).max(2 * spans) / spans * spans;
                pitch[0] *= f64::from(columns) / f64::from(cells);
                [cells + 1, rows + 1]
            }
        };
        let (count, limit) = (columns * rows, limits::PARTICLES);
        ensure!(count <= limit, "a cloth of {columns}x{rows} has {count} particles, and the limit is {limit}");
        Ok(Self { grid: [columns, rows], origin: [0.0; 2], pitch, zoom, bare_rows, kind: cloth.kind }
            .placed(&show.settings, viewport))
    }

    /// The same cloth, where the settings put it now.
    pub fn placed(self, settings: &Settings, viewport: Viewport) -> Self {
        let place = [settings.cloth.x, settings.cloth.y];
        let middle = self.middle();
        Self { origin: [0, 1].map(|axis| viewport.area[axis] * place[axis] - middle[axis] * self.pitch[axis]), ..self }
    }

    /// The cells that the page reaches beyond the particles. Threads have one in each cell, and fabric at each corner.
    fn overhang(&self) -> f64 {
        if self.kind == Kind::Threads { 0.5 } else { 0.0 }
    }

    /// Of the page.
    pub fn size(&self) -> [f64; 2] {
        let lines = [self.grid[0], self.grid[1] - self.bare_rows];
        [0, 1].map(|axis| (f64::from(lines[axis] - 1) + 2.0 * self.overhang()) * self.pitch[axis])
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
        let exact = [0, 1].map(|axis| at[axis] / self.pitch[axis] - self.overhang());
        let exact = [exact[0], exact[1] + f64::from(self.bare_rows)];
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
}
