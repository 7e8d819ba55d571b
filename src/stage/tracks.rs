//! The live settings that a score moves. Cues ease each from wherever it is, and drives then go over that.

use std::f64::consts::TAU;

use super::Clock;
use crate::{
    input::Heard,
    score::{Cue, Drive, Score},
    show::{
        Edit, Show,
        cues::{Ease, Occasion, Signal},
        value::{Setting, Value},
    },
};

/// Steps that a setting takes to go back to the show's own value.
const RETURN_STEPS: f64 = 45.0;
/// Noise is waves of these rates beside its own, so that it closes a loop as they do.
const NOISE_WAVES: [f64; 3] = [0.53, 1.0, 1.79];

#[derive(Clone)]
struct Easing {
    from: Value,
    /// None for the show's own value.
    to: Option<Value>,
    start: f64,
    steps: f64,
    ease: Ease,
    is_of_solving: bool,
}

#[derive(Clone)]
struct Track {
    setting: &'static Setting,
    own: Value,
    easing: Option<Easing>,
    /// What it was last given, once it has been given anything.
    written: Option<Value>,
}

impl Track {
    fn cued(&self, now: f64) -> Value {
        let Some(Easing { from, to, start, steps, ease, .. }) = &self.easing else { return self.own.clone() };
        let (to, share) = (to.as_ref().unwrap_or(&self.own), (now - start) / steps);
        let eased = match ease {
            Ease::Linear => share,
            Ease::In => share.powi(3),
            Ease::Out => 1.0 - (1.0 - share).powi(3),
            Ease::InOut => share * share * (3.0 - 2.0 * share),
        };
        (share < 1.0).then(|| from.toward(to, eased)).flatten().unwrap_or_else(|| to.clone())
    }
}

#[derive(Clone, Default)]
pub struct Tracks {
    tracks: Vec<Track>,
    /// Each drive's level, from 0 to 1.
    levels: Vec<f64>,
}

impl Tracks {
    pub fn new(score: &Score, show: &Show) -> Self {
        let track = |&setting: &&'static Setting| Track {
            setting,
            own: (setting.read)(&show.settings),
            easing: None,
            written: None,
        };
        Self { tracks: score.tracks.iter().map(track).collect(), levels: vec![0.0; score.drives.len()] }
    }

    /// Takes the show's own values again, and will write its own over them.
    pub fn rebase(&mut self, show: &Show) {
        for track in &mut self.tracks {
            track.own = (track.setting.read)(&show.settings);
            track.written = None;
        }
    }

    /// An edit comes later than any cue so far, so it wins.
    pub fn overrule(&mut self, edit: &Edit) {
        self.tracks.iter_mut().filter(|track| track.setting == edit.setting).for_each(|track| track.easing = None);
    }

    pub fn fire(&mut self, cue: &Cue, now: f64) {
        for (number, to) in &cue.live {
            let track = &mut self.tracks[*number];
            let (from, is_of_solving) = (track.cued(now), cue.on == Some(Occasion::Solved));
            track.easing =
                Some(Easing { from, to: Some(to.clone()), start: now, steps: cue.over, ease: cue.ease, is_of_solving });
        }
    }

    /// Eases back either what a right answer set, or all the rest.
    pub fn undo(&mut self, of_solving: bool, now: f64) {
        for track in
            self.tracks.iter_mut().filter(|it| it.easing.as_ref().is_some_and(|it| it.is_of_solving == of_solving))
        {
            let from = track.cued(now);
            track.easing = Some(Easing {
                from,
                to: None,
                start: now,
                steps: RETURN_STEPS,
                ease: Ease::InOut,
                is_of_solving: false,
            });
        }
    }

    pub fn drive(&mut self, drives: &[Drive], heard: Heard, clock: &Clock, seed: u32) {
        for (number, (drive, level)) in drives.iter().zip(&mut self.levels).enumerate() {
            let wave = |rate: f64, lead: f64| 0.5 - 0.5 * (TAU * (clock.phase(rate * drive.rate) + lead)).cos();
            let band = |band: usize| f64::from(heard.levels[band]) / 255.0;
            let follow =
                |wanted: f64| *level + (wanted - *level) * if wanted > *level { drive.attack } else { drive.release };
            *level = match drive.by {
                Signal::Sine => wave(1.0, 0.0),
                Signal::Noise => {
                    let mut random = fastrand::Rng::with_seed(u64::from(seed) << 16 | number as u64);
                    NOISE_WAVES.iter().map(|rate| wave(*rate, random.f64())).sum::<f64>() / NOISE_WAVES.len() as f64
                }
                Signal::Beat if heard.is_beat => 1.0,
                Signal::Beat => follow(0.0),
                Signal::Level => follow(band(0)),
                Signal::Bass => follow(band(1)),
                Signal::Mid => follow(band(2)),
                Signal::Treble => follow(band(3)),
            };
        }
    }

    /// Returns whether anything changed.
    pub fn write(&mut self, drives: &[Drive], now: f64, show: &mut Show) -> bool {
        let mut has_changed = false;
        for (number, track) in self.tracks.iter_mut().enumerate() {
            let mut value = track.cued(now);
            for (drive, level) in drives.iter().zip(&self.levels).filter(|(drive, _)| drive.track == number) {
                value = drive.from.as_ref().unwrap_or(&value).toward(&drive.to, *level).unwrap_or(value);
            }
            // Until then, a colour is left to the palette.
            if *track.written.as_ref().unwrap_or(&track.own) != value {
                show.write(&Edit { setting: track.setting, value: value.clone(), part: None });
                track.written = Some(value);
                has_changed = true;
            }
        }
        has_changed
    }
}
