//! The cloth's pins and forces, as kernel parameters.

use bytemuck::Zeroable;

use super::{Hanging, Viewport, cloth::proportion, single};
use crate::{
    kernel::{Cloth, NEARNESS_LEVELS, PINNED_LEFT, PINNED_ROUND},
    show::{
        STEPS_PER_SECOND,
        settings::{self, Kind, Pins, Settings},
    },
};

/// A longer cloth gets less wind in proportion, so that its hem sways as far on a portrait screen as on any other.
const WIND_LENGTH: f64 = 760.0;
/// Gusts come at about the pace that a cloth swings at, so it goes this many times as far as a steady wind would take it.
const RESONANCE: f64 = 4.0;
/// Neighbours that draw apart by more than this many pixels in a step are parting.
const PARTING: f64 = 1.0;
/// The shortest that a fabric's links may be, in cells. The give keeps a handful of it from crumpling.
const FABRIC_LEAST: f64 = 0.7;

/// The share of the way to the middle that the pins are drawn.
fn gather(cloth: &settings::Cloth) -> [f64; 2] {
    let most = match cloth.pins {
        _ if cloth.kind == Kind::Threads => [0.0; 2],
        Pins::Top | Pins::Left => [0.0; 2],
        Pins::Corners => [0.1, 0.0],
        Pins::Rings => [0.25, 0.0],
        Pins::Edges => [0.04; 2],
    };
    most.map(|share| share * cloth.gather)
}

/// The steady pull to the right and downward, as shares of gravity. The air carries most of a flag, and a frame most
/// of a fabric.
fn pull(cloth: &settings::Cloth) -> [f64; 2] {
    match (cloth.pins, cloth.kind) {
        (Pins::Left, _) => [0.3, 0.06],
        (Pins::Edges, Kind::Fabric) => [0.0, 0.02],
        _ => [0.0, 1.0],
    }
}

impl Hanging {
    fn pin_spacing(&self, cloth: &settings::Cloth) -> u32 {
        let cells = self.grid[0] - 1;
        match cloth.pins {
            Pins::Top | Pins::Edges => 1,
            Pins::Corners => cells.max(1),
            Pins::Rings => cells.div_ceil(cloth.rings).max(1),
            Pins::Left => 0,
        }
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
        let reach = proportion(cloth, viewport);
        let [stream, gravity] = single(pull(cloth).map(|share| cloth.gravity * zoom * share));
        let [across_band, down_band] = match self.kind {
            Kind::Threads => [
                [cloth.across_least, cloth.across_most].map(|cells| cells * self.pitch[0]),
                [cloth.down_least * link, self.pitch[1]],
            ],
            Kind::Fabric => self.pitch.map(|pitch| [FABRIC_LEAST * pitch, pitch]),
        };
        // There is no gap in a fabric for a press to fall through.
        let widest_gap =
            if self.kind == Kind::Fabric && cloth.grab_radius > 0.0 { self.pitch[0].max(self.pitch[1]) } else { 0.0 };
        let grab_radius = (cloth.grab_radius * reach).max(widest_gap);
        Cloth {
            origin: single(self.origin),
            cell: single([self.pitch[0], link]),
            grid: self.grid,
            down_band: single(down_band),
            across_band: single(across_band),
            room: single(self.room(settings, viewport)),
            gather: single(gather(cloth)),
            gravity,
            stream,
            damping: cloth.damping as f32,
            tether: self.pitch[1] as f32,
            push_radius_squared: (cloth.push_radius * zoom).powi(2) as f32,
            // The setting's unit is a 300th of a pixel per millisecond squared.
            push_strength: (cloth.push_strength * zoom / 300.0 * (1000.0 / STEPS_PER_SECOND).powi(2)) as f32,
            grab_radius_squared: grab_radius.powi(2) as f32,
            energy_keep: cloth.energy_keep as f32,
            energy_gain: (cloth.energy_gain / zoom) as f32,
            wind: (wind.strength * zoom * (WIND_LENGTH * zoom / length).min(1.0)) as f32,
            wind_vortex: (wind.vortex * zoom) as f32,
            gust: wind.gust as f32,
            gust_frequency: (1.0 / (wind.gust_length * reach)) as f32,
            gust_phase: 0.0,
            passes: if settings.is_motion_reduced() { 0 } else { cloth.passes },
            grab_levels: (f64::from(NEARNESS_LEVELS) / grab_radius.max(0.01).powi(2)) as f32,
            parting: (PARTING * zoom) as f32,
            // A steady wind swings the hem by its length times the wind over gravity.
            shelter: (cloth.gravity.max(0.01) * zoom / (length * RESONANCE)) as f32,
            pin_spacing: self.pin_spacing(cloth),
            pinned_sides: match cloth.pins {
                Pins::Left => PINNED_LEFT,
                Pins::Edges => PINNED_ROUND,
                _ => 0,
            },
            has_depth: u32::from(self.kind == Kind::Fabric),
            ..Zeroable::zeroed()
        }
    }
}
