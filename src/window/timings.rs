//! Each engine's time for a frame, as the statistics show it. A GPU's comes from its own timestamps, so that
//! measuring never makes a frame wait.

use std::time::Duration;

use crate::engine::Engine;

/// The share of a figure that each new measurement replaces.
const SMOOTHING: f64 = 0.1;

/// The host's time so far in this frame.
#[derive(Default)]
pub struct Spent {
    pub step: Duration,
    pub draw: Duration,
}

#[derive(Default)]
struct Figures {
    spent: Spent,
    /// Smoothed milliseconds to step and to draw.
    smoothed: Option<[f64; 2]>,
}

/// The engine's figures, then its twin's.
#[derive(Default)]
pub struct Timings {
    pub shown: bool,
    figures: [Figures; 2],
}

impl Timings {
    pub fn new(shown: bool) -> Self {
        Self { shown, ..Self::default() }
    }

    pub fn of(&mut self, is_twin: bool) -> &mut Spent {
        &mut self.figures[usize::from(is_twin)].spent
    }

    pub fn end_frame(&mut self, engine: &mut Engine) {
        let mut measured = self.figures.each_mut().map(|figures| {
            let Spent { step, draw } = std::mem::take(&mut figures.spent);
            Some([step, draw].map(|time| time.as_secs_f64() * 1e3))
        });
        if let Some(gpu) = engine.as_gpu() {
            gpu.time_passes(self.shown);
            measured[0] = gpu.pass_times().map(|times| {
                let is_drawing = |name: &str| name == "paint" || name.starts_with("stamp");
                [false, true].map(|wanted| times.iter().filter(|it| is_drawing(it.0) == wanted).map(|it| it.1).sum())
            });
        }
        for (Figures { smoothed, .. }, measured) in self.figures.iter_mut().zip(measured) {
            let Some(new) = measured else { continue };
            let old = smoothed.unwrap_or(new);
            *smoothed = Some([0, 1].map(|part| old[part] + (new[part] - old[part]) * SMOOTHING));
        }
    }

    /// The figures of another engine mean nothing for this one.
    pub fn forget(&mut self) {
        self.figures = Default::default();
    }

    pub fn describe(&self, is_twin: bool) -> String {
        match self.figures[usize::from(is_twin)].smoothed {
            Some([step, draw]) => format!("step {step:.2} ms, draw {draw:.2} ms"),
            None => "device time unavailable".into(),
        }
    }
}
