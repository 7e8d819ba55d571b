//! Keeps every motion continuous when its rate changes.
//!
//! A phase is its rate times the clock, plus an offset. A change of rate moves the offset by just enough to leave the
//! phase where it was. Adding up each step's share was rejected: then `--start 90d` would take 90 days of steps.

use std::f64::consts::{PI, TAU};

use super::{Clock, Lattice};
use crate::{
    kernel::{Field, Params},
    show::{STEPS_PER_SECOND, settings::Settings},
};

/// Where the fine layer of noise lies on its lattice, in cells to the right.
const FINE_SHIFT: f64 = 40.0;
/// How many of a fabric's ripples pass in the time of a gust.
const RIPPLE_PACE: f64 = 1.55;

#[derive(Clone, Copy, Default)]
struct Phase {
    rate: Option<f64>,
    offset: f64,
}

impl Phase {
    /// `steady` gives what the phase would be now, had a rate always held.
    fn offset(&mut self, rate: f64, steady: impl Fn(f64) -> f64) -> f64 {
        if let Some(earlier) = self.rate.replace(rate).filter(|earlier| *earlier != rate) {
            self.offset += steady(earlier) - steady(rate);
        }
        self.offset
    }

    /// From 0 to 1.
    fn cycle(&mut self, rate: f64, steady: impl Fn(f64) -> f64) -> f64 {
        (self.offset(rate, &steady) + steady(rate)).rem_euclid(1.0)
    }
}

#[derive(Clone, Default)]
pub struct Phases {
    scrolls: [Phase; 2],
    rotation: Phase,
    gusts: Phase,
    ripples: Phase,
    hot_glyphs: Phase,
    breath: Phase,
    /// The packets' life in steps, and the steps by which their calendar runs ahead of the clock.
    life: Option<u32>,
    calendar_lead: i64,
}

impl Phases {
    /// Writes all that the clock decides.
    pub fn write(&mut self, settings: &Settings, clock: &Clock, params: &mut Params, lattice: &mut Lattice) {
        let Settings { noise, wind, cells, mark, .. } = settings;
        let mut scroll = |layer: usize, speed: f64, shift: f64| {
            let [across, down] = clock.scroll(speed);
            [shift + across, down + self.scrolls[layer].offset(speed, |speed| clock.scroll(speed)[1])]
        };
        let places = [scroll(0, noise.scroll, 0.0), scroll(1, noise.fine_scroll, FINE_SHIFT)];
        lattice.place(&mut params.flow, places, settings.seed);
        params.flow.rotation = self.rotation.cycle(noise.rotation / TAU, |rate| clock.slow_phase(rate)) as f32;

        let gusts = if settings.is_motion_reduced() { 0.0 } else { wind.gust_speed / wind.gust_length };
        params.cloth.gust_phase = self.gusts.cycle(gusts, |rate| clock.phase(rate)) as f32;
        let ripples = gusts * RIPPLE_PACE;
        params.fabric.phases = [params.cloth.gust_phase, self.ripples.cycle(ripples, |rate| clock.phase(rate)) as f32];
        params.fabric.paces = [gusts, ripples].map(|rate| (clock.closed(rate) / STEPS_PER_SECOND) as f32);
        if gusts > 0.0 {
            // Where a loop needs more gusts, they come closer together and keep their speed.
            params.cloth.gust_frequency *= (clock.closed(gusts) / gusts) as f32;
        }

        let hot_count = f64::from(params.field.hot_count.max(1));
        let hot_phase = self.hot_glyphs.cycle(cells.hot_rate / hot_count, |rate| clock.phase(rate));
        // The margin keeps a step that starts exactly on this tick from rounding down.
        params.field.hot_step = (hot_phase * hot_count + 1e-6) as u32;
        self.breath.offset(mark.breath, |pace| clock.phase(pace / PI));
        self.date(clock, &mut params.field);
    }

    /// A change of lifetime leaves each packet the same share of the way through its life.
    fn date(&mut self, clock: &Clock, field: &mut Field) {
        if let Some(earlier) = self.life.replace(field.life).filter(|earlier| *earlier != field.life) {
            let [earlier, life] = [earlier, field.life].map(|life| u64::from(life.max(1)));
            let date = clock.steps().wrapping_add_signed(self.calendar_lead);
            let same_share = date / earlier * life + (date % earlier * life + earlier / 2) / earlier;
            self.calendar_lead = same_share.wrapping_sub(clock.steps()) as i64;
        }
        clock.date(self.calendar_lead, field);
    }

    pub fn pulse(&self, settings: &Settings, clock: &Clock, between: f32) -> f64 {
        clock.pulse(settings.mark.breath, self.breath.offset, between.into())
    }
}
