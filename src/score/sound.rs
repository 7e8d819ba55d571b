//! What a drive hears: a sound's level, three bands and its beats, once a step.
//!
//! It looks only backward, so a file and a microphone share it. A beat is a sharp rise in the bass or the middle that is
//! strong beside other recent ones. Following the tempo was rejected: it is often wrong by a factor of two, and goes on
//! through a silence.

use std::f32::consts::{FRAC_1_SQRT_2, TAU};

use crate::{input::Heard, show::STEPS_PER_SECOND};

pub const SAMPLE_RATE: u32 = 24_000;
const SAMPLES_IN_A_STEP: u32 = SAMPLE_RATE / STEPS_PER_SECOND as u32;
/// In hertz.
const BASS_BELOW: f32 = 160.0;
const TREBLE_ABOVE: f32 = 2400.0;
/// Amplitudes: anything quieter is silence, and nothing quieter is made to count as loud.
const SILENCE: f32 = 0.001;
const QUIETEST_PEAK: f32 = 0.01;
/// The share of a peak that is left after a step. It halves in six seconds.
const PEAK_KEEP: f32 = 0.998;
/// A band that is all but empty is not raised to more than this share of the whole.
const FAINTEST_BAND: f32 = 0.08;
/// A beat's share of the strongest recent rise, and how many times louder it is than the moment before.
const BEAT_SHARE: f32 = 0.3;
const BEAT_CONTRAST: f32 = 1.3;
/// In steps. It allows 240 beats a minute.
const SHORTEST_BEAT: u32 = 14;

/// A two-pole state-variable filter.
#[derive(Clone, Copy)]
struct Crossover {
    gain: f32,
    scale: f32,
    state: [f32; 2],
}

impl Crossover {
    const DAMPING: f32 = 2.0 * FRAC_1_SQRT_2;

    fn at(hertz: f32) -> Self {
        let gain = (TAU / 2.0 * hertz / SAMPLE_RATE as f32).tan();
        Self { gain, scale: (1.0 + gain * (gain + Self::DAMPING)).recip(), state: [0.0; 2] }
    }

    /// What lies below, and what lies above.
    fn split(&mut self, sample: f32) -> [f32; 2] {
        let high = (sample - (Self::DAMPING + self.gain) * self.state[0] - self.state[1]) * self.scale;
        let band = self.gain * high + self.state[0];
        let low = self.gain * band + self.state[1];
        self.state = [band + self.gain * high, low + self.gain * band];
        [low, high]
    }
}

/// With two poles, a loud band would show in its neighbours once their levels had adapted.
fn split_steeply([first, lower, upper]: &mut [Crossover; 3], sample: f32) -> [f32; 2] {
    let [low, high] = first.split(sample);
    [lower.split(low)[0], upper.split(high)[1]]
}

/// Each array is the whole, the bass, the middle and the treble.
pub struct Analyser {
    crossovers: [[Crossover; 3]; 2],
    energies: [f32; 4],
    samples: u32,
    /// The amplitudes of the last few steps, the latest first.
    recent: [[f32; 4]; 4],
    peaks: [f32; 4],
    strongest_rises: [f32; 2],
    since_beat: u32,
}

impl Default for Analyser {
    fn default() -> Self {
        Self {
            crossovers: [BASS_BELOW, TREBLE_ABOVE].map(|hertz| [Crossover::at(hertz); 3]),
            energies: [0.0; 4],
            samples: 0,
            recent: [[0.0; 4]; 4],
            peaks: [0.0; 4],
            strongest_rises: [0.0; 2],
            since_beat: SHORTEST_BEAT,
        }
    }
}

impl Analyser {
    /// Takes one sample, and returns what was heard if that ends a step.
    pub fn hear(&mut self, sample: f32) -> Option<Heard> {
        // The filters would decay into denormals in a silence, and those are many times slower.
        let sample =
            if sample.abs() < 1e3 { sample } else { 0.0 } + if self.samples.is_multiple_of(2) { 1e-9 } else { -2e-9 };
        let [bass, rest] = split_steeply(&mut self.crossovers[0], sample);
        let [middle, treble] = split_steeply(&mut self.crossovers[1], rest);
        for (energy, part) in self.energies.iter_mut().zip([sample, bass, middle, treble]) {
            *energy += part * part;
        }
        self.samples = (self.samples + 1) % SAMPLES_IN_A_STEP;
        (self.samples == 0).then(|| self.end_step())
    }

    fn end_step(&mut self) -> Heard {
        let amplitudes = std::mem::take(&mut self.energies).map(|energy| (energy / SAMPLES_IN_A_STEP as f32).sqrt());
        let is_beat = self.is_beat(amplitudes);
        self.recent.rotate_right(1);
        self.recent[0] = amplitudes;
        let mut levels = [0; 4];
        for (band, level) in levels.iter_mut().enumerate() {
            let floor = QUIETEST_PEAK.max(FAINTEST_BAND * self.peaks[0]);
            self.peaks[band] = (self.peaks[band] * PEAK_KEEP).max(amplitudes[band]).max(floor);
            *level = (255.0 * (amplitudes[band] - SILENCE) / (self.peaks[band] - SILENCE) + 0.5) as u8;
        }
        Heard { levels, is_beat }
    }

    fn is_beat(&mut self, amplitudes: [f32; 4]) -> bool {
        // A hit that starts late in one step rises over two, so the last step is left out of the moment before.
        let before = |band: usize| self.recent[1..].iter().fold(0.0, |most: f32, step| most.max(step[band]));
        let rises = [1, 2].map(|band| {
            if amplitudes[band] > BEAT_CONTRAST * before(band) { amplitudes[band] - before(band) } else { 0.0 }
        });
        for (strongest, rise) in self.strongest_rises.iter_mut().zip(rises) {
            *strongest = (*strongest * PEAK_KEEP).max(rise);
        }
        let floor = (0.3 * self.strongest_rises[0].max(self.strongest_rises[1])).max(QUIETEST_PEAK);
        let is_strong = |band: usize| rises[band] > BEAT_SHARE * self.strongest_rises[band].max(floor);
        let is_beat = self.since_beat >= SHORTEST_BEAT && (is_strong(0) || is_strong(1));
        self.since_beat = if is_beat { 0 } else { self.since_beat.saturating_add(1) };
        is_beat
    }
}
