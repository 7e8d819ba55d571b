//! Which part of the canvas each part of each window shows. This is geometry only.

use std::f64::consts::TAU;

use anyhow::Result;

use crate::{
    engine::Place,
    limits,
    scene::{Region, Viewport},
};

/// Seconds that the drift takes to swing across and back on each axis. They share no short multiple.
const DRIFT_PERIODS: [f64; 2] = [613.0, 857.0];

/// A window's place.
#[derive(Clone, Debug)]
pub struct Seat {
    /// A name or a number.
    pub monitor: Option<String>,
    /// Its part of the wall, if that is not a cell of the grid.
    pub rectangle: Option<Region>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub seats: Vec<Seat>,
    pub fullscreen: bool,
    pub grid: [u32; 2],
    pub bezel: [u32; 2],
    /// One window holds the whole grid.
    pub span: bool,
    /// One window shows the canvas twice, once for each engine.
    pub side_by_side: bool,
    pub quarter_turns: u32,
    pub render_scale: f64,
    pub drift: u32,
    /// An ordinary window's size in device pixels, or else in logical ones.
    pub size: Option<[u32; 2]>,
    pub default_size: [u32; 2],
    pub scale: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panel {
    pub seat: usize,
    /// Counted from 1.
    pub number: usize,
    /// Whether it is the left half of `--backend both`, which the CPU engine paints.
    pub is_twin: bool,
    /// In the canvas.
    pub source: Region,
    /// In the window.
    pub place: Place,
}

impl Panel {
    /// From a place in the window to one in the canvas, in device pixels.
    pub fn to_canvas(self, at: [f32; 2]) -> [f32; 2] {
        let offset = self.place.source_offset(at);
        [0, 1].map(|axis| self.source.centre()[axis] + offset[axis])
    }
}

impl Plan {
    fn turned(&self, [width, height]: [u32; 2]) -> [u32; 2] {
        if self.quarter_turns % 2 == 1 { [height, width] } else { [width, height] }
    }

    /// How far the picture has wandered after some seconds.
    pub fn wander(&self, seconds: f64) -> [u32; 2] {
        DRIFT_PERIODS.map(|period| (f64::from(self.drift) * (1.0 + (seconds / period * TAU).sin())).round() as u32)
    }

    /// Lays the canvas over the windows that exist. `least_scale` is the display's own.
    pub fn arrange(
        &self,
        windows: &[Option<[u32; 2]>],
        least_scale: f64,
        fullscreen: bool,
        wander: [u32; 2],
    ) -> Result<(Viewport, Vec<Panel>)> {
        let cut = if self.side_by_side {
            [2, 1]
        } else if self.span {
            self.grid
        } else {
            [1, 1]
        };
        let part_size = |window: [u32; 2]| [0, 1].map(|axis| (window[axis] / cut[axis]).max(1));
        let sizes = windows.iter().flatten().map(|&window| self.turned(part_size(window)));
        // Larger panels enlarge the picture, because neither engine shrinks one.
        let cell = sizes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]).unwrap_or([1, 1]);
        let drawn = |pixels: u32| (f64::from(pixels) * self.render_scale).ceil() as u32;

        let (mut canvas, mut panels) = ([1, 1], Vec::new());
        let parts = (0..self.seats.len()).flat_map(|seat| (0..cut[0] * cut[1]).map(move |part| (seat, part)));
        for (index, (seat, part)) in (0..).zip(parts) {
            let slot = if self.side_by_side { [0, 0] } else { [index % self.grid[0], index / self.grid[0]] };
            let origin = [0, 1].map(|axis| slot[axis] * (cell[axis] + self.bezel[axis]));
            let wall = self.seats[seat].rectangle.unwrap_or(Region { origin, size: cell });
            let (origin, size) = (wall.origin.map(drawn), wall.size.map(drawn));
            canvas = [0, 1].map(|axis| canvas[axis].max(origin[axis] + size[axis] + 2 * self.drift));
            let Some(room) = windows[seat].map(part_size) else { continue };

            let corner = [part % cut[0] * room[0], part / cut[0] * room[1]];
            let size = [0, 1].map(|axis| size[axis].min(self.turned(room)[axis]));
            let zoom =
                [0, 1].map(|axis| self.turned(room)[axis] as f32 / size[axis] as f32).into_iter().fold(1.0, f32::max);
            let axis = [[zoom, 0.0], [0.0, zoom], [-zoom, 0.0], [0.0, -zoom]][self.quarter_turns as usize];
            let covered = Region { origin: corner, size: room };
            panels.push(Panel {
                seat,
                number: index as usize + 1,
                is_twin: self.side_by_side && part == 0,
                source: Region { origin: [0, 1].map(|axis| origin[axis] + wander[axis]), size },
                place: Place { centre: covered.centre(), axis, part: covered },
            });
        }
        let viewport = Viewport::new(canvas[0], canvas[1])?;
        let shorter = f64::from(canvas[0].min(canvas[1]) - 2 * self.drift) / self.render_scale;
        let natural =
            if fullscreen || self.span { least_scale.max(Viewport::natural_scale(shorter)) } else { least_scale };
        let scale =
            (self.scale.unwrap_or(natural) * self.render_scale).clamp(*limits::SCALE.start(), *limits::SCALE.end());
        Ok((viewport.scaled(scale)?, panels))
    }
}
