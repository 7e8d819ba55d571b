//! Turns real time into whole steps. Time lost to a stall is dropped, never made up in a burst.

use std::time::{Duration, Instant};

use crate::show::STEPS_PER_SECOND;

/// The longest gap between frames that is still made up.
const LONGEST_GAP: Duration = Duration::from_millis(70);
/// Seconds in which most of a lag is made up.
const CATCHING_UP: f64 = 0.4;

pub struct Pace {
    last: Instant,
    /// The part of a step that has passed since the latest.
    pub between: f32,
    pub next_frame: Instant,
    /// Seconds that the picture is behind the sound.
    pub lag: f64,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self { last: now, between: 0.5, next_frame: now, lag: 0.0 }
    }

    /// The steps to take now, for frames that are meant to come at an interval.
    pub fn steps(&mut self, now: Instant, interval: Duration) -> u32 {
        let passed = (now - self.last).min(LONGEST_GAP.max(interval * 3 / 2));
        self.last = now;
        let haste = 1.0 + (self.lag / CATCHING_UP).clamp(-0.8, 1.0);
        let owed = f64::from(self.between) + passed.as_secs_f64() * haste * STEPS_PER_SECOND;
        self.between = owed.fract() as f32;
        self.next_frame = (self.next_frame + interval).clamp(now, now + interval);
        owed as u32
    }

    /// Lets time pass with no steps.
    pub fn skip(&mut self, now: Instant) {
        self.last = now;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_refresh_rate_takes_sixty_steps_a_second() {
        for rate in [5, 30, 60, 144] {
            let (start, interval) = (Instant::now(), Duration::from_secs(1) / rate);
            let mut pace = Pace::new(start);
            let steps: u32 = (1..=10 * rate).map(|frame| pace.steps(start + interval * frame, interval)).sum();
            assert_eq!(steps, 600, "at {rate} Hz");
        }
    }

    #[test]
    fn the_picture_keeps_to_a_sound_card_that_starts_late_and_runs_fast() {
        let (start, interval) = (Instant::now(), Duration::from_secs(1) / 60);
        let (mut pace, mut steps) = (Pace::new(start), 0);
        for frame in 1..=36_000 {
            steps += pace.steps(start + interval * frame, interval);
            pace.lag = (f64::from(frame) * 1.002 - 12.0 - f64::from(steps) - f64::from(pace.between)) / 60.0;
            assert!(frame < 120 || pace.lag.abs() < 0.004, "{} s at frame {frame}", pace.lag);
        }
    }

    #[test]
    fn a_stall_causes_no_burst() {
        let (start, interval) = (Instant::now(), Duration::from_secs(1) / 60);
        let mut pace = Pace::new(start);
        let late = start + Duration::from_secs(3600);
        assert!(pace.steps(late, interval) <= 5);
        assert!(pace.next_frame >= late);
        assert_eq!(pace.steps(late + interval, interval), 1);
    }
}
