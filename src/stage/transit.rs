//! Entrances, exits and turns of the page, as parameters for the kernels.
//!
//! They move only the picture: the cloth hangs on unseen. Cutting it loose was rejected, because it would then have to
//! be brought back, and could not be played backward or close a loop.

use bytemuck::Zeroable;
use glam::DVec2;

use super::gestures::heading;
use crate::{
    kernel::{Flight, PINNED_LEFT, Params, TRAIT_STAYS},
    scene::Hanging,
    score::Passing,
    show::settings::{Kind, Turn},
};

/// The width of a wipe's soft edge, and how much of its direction is across, as shares of the page.
const SOFTNESS: f32 = 0.5;
const SLANT: f32 = 0.25;
/// The share of an unfurling that brings the roll onto the canvas.
const ROLL_ARRIVES: f64 = 0.25;

/// A passing, and how far through it is, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Transit {
    pub passing: Passing,
    pub share: f64,
}

impl Transit {
    /// From 0 for wholly here, to 1.
    fn absence(&self) -> f64 {
        if self.passing.is_entrance { 1.0 - self.share } else { self.share }
    }

    /// A fabric is tugged at for a while, and then goes all at once.
    fn snatched(&self) -> f64 {
        0.55 * self.absence() + 0.45 * self.absence().powi(6)
    }

    pub fn is_gone(&self) -> bool {
        self.absence() >= 1.0
    }

    /// How much of the page shows at its corner, and the slope of that over a page of some size.
    fn veil(&self, size: [f32; 2]) -> (f32, [f32; 2]) {
        let swept = self.share as f32 * (1.0 + SOFTNESS);
        let (offset, slope) = if self.passing.is_entrance { (swept, -1.0) } else { (SOFTNESS - swept, 1.0) };
        (offset / SOFTNESS, [SLANT / size[0], (1.0 - SLANT) / size[1]].map(|term| slope * term / SOFTNESS))
    }

    /// `canvas` is in logical pixels. With reduced motion, nothing flies: the words are wiped instead.
    pub fn write(&self, hanging: &Hanging, canvas: DVec2, is_motion_reduced: bool, params: &mut Params) {
        let Params { cloth, finish, ink, .. } = params;
        let is_hidden_page = self.passing.is_of_page && self.is_gone() && hanging.kind == Kind::Threads;
        // A fabric that fills the picture would leave a blank between two pages.
        let is_backdrop = hanging.kind == Kind::Fabric && DVec2::from(hanging.size()).cmpge(canvas).all();
        if self.absence() <= 0.0 {
            return;
        }
        if matches!(self.passing.style, Turn::Wipe | Turn::Cut)
            || is_motion_reduced
            || is_hidden_page
            || (is_backdrop && self.passing.is_of_page)
        {
            (ink.veil, ink.veil_slope) = self.veil(cloth.grid.map(|side| side as f32));
            (finish.veil, finish.veil_slope) = self.veil(finish.size);
        } else {
            params.flight = self.flight(hanging, canvas, cloth.pinned_sides == PINNED_LEFT);
            // Every part has strayed, so that says nothing of which is in front.
            params.fabric.roaming = f32::MAX;
            if !self.passing.is_entrance {
                // Folds and words that rushed by would flash, so they blur away as the cloth gathers speed.
                let sharpness = |from: f64, to: f64| ((to - self.snatched()) / (to - from)).clamp(0.0, 1.0) as f32;
                let relief = 0.08 + 0.92 * sharpness(0.12, 0.38);
                params.fabric.contrast *= relief;
                params.finish.sheen = params.finish.sheen.map(|channel| channel * relief);
                params.finish.veil *= sharpness(0.16, 0.38);
            }
        }
    }

    fn flight(&self, hanging: &Hanging, canvas: DVec2, is_flag: bool) -> Flight {
        let (size, absence) = (DVec2::from(hanging.size()), self.absence());
        let (side, is_fabric) = (size.element_product().sqrt(), hanging.kind == Kind::Fabric);
        let style = if self.passing.is_entrance { Turn::Gather } else { self.passing.style };
        let spared = if self.passing.is_of_page { TRAIT_STAYS } else { 0 };
        let plain = Flight { is_on: 1, spared, ..Flight::zeroed() };
        let clear_of_the_canvas =
            |way: DVec2| way * 0.62 * ((canvas + size) / way.abs().max(DVec2::splat(1e-3))).min_element();
        if is_fabric && style == Turn::Gather {
            let way = if is_flag { DVec2::X } else { DVec2::Y };
            let unrolled = ((1.0 - absence - 0.5 * ROLL_ARRIVES) / (1.0 - 0.5 * ROLL_ARRIVES)).max(0.0);
            let radius = 0.035 * side;
            return Flight {
                reach: (-way * (way.dot(hanging.origin.into()).max(0.0) + 4.0 * radius)).as_vec2().into(),
                front: (1.0 - (1.0 - absence) / ROLL_ARRIVES) as f32,
                unroll: way.as_vec2().into(),
                unrolled: (way.dot(size) * unrolled * unrolled * (3.0 - 2.0 * unrolled)) as f32,
                radius: radius as f32,
                ..plain
            };
        }
        let absence = if is_fabric { self.snatched() } else { absence };
        let downwind = heading(self.passing.direction);
        // Which end goes first, the share of the time that this takes, and the share that is left to chance.
        let (lead, stagger, chance, reach, scatter, spin) = match (style, is_fabric) {
            (Turn::Drop, true) => (DVec2::NEG_X, 0.1, 0.0, clear_of_the_canvas(DVec2::Y), 0.0, 0.0),
            (_, true) => (downwind, 0.07, 0.0, clear_of_the_canvas(downwind), 0.0, 0.0),
            (Turn::Drop, _) => (DVec2::Y, 0.3, 0.3, DVec2::Y * 0.7 * canvas.y, 0.07, 1.6),
            (Turn::BlowAway, _) => (downwind, 0.48, 0.14, downwind * 0.7 * side, 0.3, 2.6),
            _ => (DVec2::X, 0.28, 0.2, DVec2::ZERO, 0.45, 1.4),
        };
        let rate = 1.0 / (1.0 - stagger - chance);
        let last = DVec2::from(hanging.grid.map(|side| f64::from(side.max(2) - 1)));
        let slope = -lead / lead.abs().element_sum() * stagger * rate;
        Flight {
            reach: reach.as_vec2().into(),
            slope: (slope / last).as_vec2().into(),
            front: (absence * rate + slope.min(DVec2::ZERO).element_sum()) as f32,
            chance: (chance * rate) as f32,
            scatter: (scatter * side) as f32,
            spin,
            flutter: (0.09 * side) as f32,
            ..plain
        }
    }
}
