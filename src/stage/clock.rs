//! Time, and everything that is a pure function of it. All phases are reduced here in double precision, so the
//! kernels see small numbers on any day. In a loop, each motion is bent into one that closes at its own speed.

use std::f64::consts::{PI, TAU};

use crate::{kernel::Field, show::STEPS_PER_SECOND};

/// How much a loop may change a speed in order to close.
const LOOP_TOLERANCE: f64 = 1.2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// What the clock reads at the first step, in seconds.
    pub start: f64,
    pub tick: u64,
    /// The steps in a loop.
    pub period: Option<u64>,
}

impl Clock {
    fn seconds(&self) -> f64 {
        self.start + self.tick as f64 / STEPS_PER_SECOND
    }

    /// A loop's length in seconds, and how far through it the clock is.
    fn lap(&self) -> Option<(f64, f64)> {
        self.period.map(|period| (period as f64 / STEPS_PER_SECOND, (self.tick % period) as f64 / period as f64))
    }

    /// How far a layer of noise has scrolled. In a loop it goes round a circle: cross-fading a short stretch of
    /// noise with its own past would cancel the very motion that it should keep.
    pub fn scroll(&self, speed: f64) -> [f64; 2] {
        let Some((length, phase)) = self.lap() else { return [0.0, speed * self.seconds()] };
        let radius = speed * length / TAU;
        let (sine, cosine) = (phase * TAU).sin_cos();
        [radius * (1.0 - cosine), speed * self.start + radius * sine]
    }

    /// The rate that closes a loop, in cycles a second: a whole number of cycles, and one at least.
    pub fn closed(&self, rate: f64) -> f64 {
        match self.lap() {
            Some((length, _)) if rate != 0.0 => ((rate * length).abs().round().max(1.0) / length).copysign(rate),
            _ => rate,
        }
    }

    /// The phase, from 0 to 1, of something that cycles at a rate.
    pub fn phase(&self, rate: f64) -> f64 {
        let run = self.lap().map_or(self.tick as f64 / STEPS_PER_SECOND, |(length, phase)| length * phase);
        (rate * self.start + self.closed(rate) * run).rem_euclid(1.0)
    }

    /// The same, for a slow cycle that had better stop in a short loop than race.
    pub fn slow_phase(&self, rate: f64) -> f64 {
        let races = self.closed(rate).abs() > rate.abs() * LOOP_TOLERANCE;
        if races { (rate * self.start).rem_euclid(1.0) } else { self.phase(rate) }
    }

    /// The mark's pulse, `between` of the way from the previous step. A loop keeps each beat's pace, and
    /// lengthens or trims the rest between beats.
    pub fn pulse(&self, pace: f64, offset: f64, between: f64) -> f64 {
        let rate = self.closed(pace / PI);
        let phase = (self.phase(pace / PI) + offset + rate * (between - 1.0) / STEPS_PER_SECOND).rem_euclid(1.0);
        let from_peak = (phase - 0.5) * if rate > 0.0 { pace / rate } else { PI };
        from_peak.clamp(-PI / 2.0, PI / 2.0).cos().powi(4)
    }

    /// Steps since the clock read zero, or since a loop's run began.
    pub fn steps(&self) -> u64 {
        self.tick + if self.period.is_some() { 0 } else { (self.start * STEPS_PER_SECOND) as u64 }
    }

    /// Sets the packets' calendar, which runs `lead` steps ahead of the clock. A loop holds a whole number of lives,
    /// or a life holds a whole number of loops.
    pub fn date(&self, lead: i64, field: &mut Field) {
        field.generations = u32::MAX;
        field.copies = 1;
        if let Some(period) = self.period {
            let wanted = if field.life == 0 { period } else { field.life.into() };
            let counts = (1..=(2 * period / wanted).max(1)).filter(|count| period % count == 0);
            let count = counts.min_by_key(|count| (period / count).abs_diff(wanted)).unwrap_or(1);
            let copies = ((wanted + period / 2) / period).clamp(1, field.packets.max(1).into());
            field.life = (period / count * copies) as u32;
            field.generations = count as u32;
            field.copies = copies as u32;
            field.packets -= field.packets % field.copies;
        }
        let date = self.steps().wrapping_add_signed(lead);
        let life = u64::from(field.life.max(1));
        field.age = (date % life) as u32;
        field.generation = (date / life) as u32;
        field.tick = self.period.map_or(self.steps(), |period| self.steps() % period) as u32;
    }

    /// Where the autopilot aims, as fractions of a canvas. In a loop it circles at its usual mean speed.
    pub fn autopilot(&self, canvas: [f64; 2]) -> [f32; 2] {
        let path = |t: f64| [0.5 + 0.32 * (0.37 * t).sin() * (0.11 * t).cos(), 0.45 + 0.28 * (0.53 * t + 1.3).sin()];
        let Some((length, phase)) = self.lap() else { return path(self.seconds()).map(|part| part as f32) };
        let speed = (0.056 * canvas[0]).hypot(0.098 * canvas[1]);
        let widest = 0.3 * canvas[0].min(canvas[1]);
        let laps = (speed * length / (TAU * widest)).ceil();
        let radius = speed * length / (TAU * laps);
        let (sine, cosine) = (phase * laps * TAU).sin_cos();
        // The smaller the circle, the nearer it keeps to where the autopilot would have been.
        let centre = path(self.start).map(|part| 0.5 + (part - 0.5) * (1.0 - radius / widest));
        [centre[0] + radius * cosine / canvas[0], centre[1] + radius * sine / canvas[1]].map(|part| part as f32)
    }
}
