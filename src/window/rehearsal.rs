//! Trouble on purpose, so that an installer can see it survived before the doors open.

use std::time::{Duration, Instant};

use anyhow::Result;
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::dpi::PhysicalSize;

use super::{present::Sabotage, programme::Programme, screens::Screens};
use crate::{
    engine::Engine,
    soak::{self, Crowd},
    stage::Stage,
};

/// Good frames between one failure and the next.
const DRILL_GAP: u32 = 8;
const FAILURES: [(&str, Sabotage); 8] = [
    (
        "the surface is suboptimal",
        |real, _| if let Acquired::Success(it) = real { Acquired::Suboptimal(it) } else { real },
    ),
    ("the surface times out", |_, _| Acquired::Timeout),
    ("the surface is occluded", |_, _| Acquired::Occluded),
    ("the surface is outdated", |_, _| Acquired::Outdated),
    ("the surface is lost", |_, _| Acquired::Lost),
    ("the surface is invalid", |_, _| Acquired::Validation),
    ("the device is destroyed in the middle of a frame", |real, gpu| {
        gpu.lose();
        real
    }),
    ("passed", |real, _| real),
];
const UPSET_EVERY: Duration = Duration::from_millis(400);

/// Counts the frames that the GPU has presented.
#[derive(Default)]
pub struct Drill(u32);

impl Drill {
    pub fn next(&mut self) -> Option<Sabotage> {
        self.0 = self.0.saturating_add(1);
        let round = (self.0 / DRILL_GAP).checked_sub(1).filter(|_| self.0.is_multiple_of(DRILL_GAP))? as usize;
        FAILURES.get(round).inspect(|(name, _)| log::info!("drill: {name}")).map(|(_, sabotage)| *sabotage)
    }
}

/// Random input, reloads and resizes. Memory is read at the window's own size, a quarter of the way through and at
/// the end.
pub struct Soak {
    pub crowd: Crowd,
    random: fastrand::Rng,
    started: Instant,
    length: Duration,
    next_upset: Instant,
    size: Option<[u32; 2]>,
    early: Option<f64>,
    /// Upsets left before the next reading, during which the window is left at its own size.
    calm: Option<u32>,
}

impl Soak {
    pub fn new(length: Duration) -> Self {
        let (started, random) = (Instant::now(), fastrand::Rng::with_seed(0));
        Self { crowd: Crowd::new(0), random, started, length, next_upset: started, size: None, early: None, calm: None }
    }

    /// Returns whether the soak is over.
    pub fn upset(&mut self, now: Instant, screens: &mut Screens, programme: &mut Programme) -> Result<bool> {
        let Some(output) = screens.open().next().filter(|_| now >= self.next_upset) else { return Ok(false) };
        self.next_upset = now + UPSET_EVERY;
        let own = *self.size.get_or_insert(output.size);
        let reading_due = now >= self.started + if self.early.is_none() { self.length / 4 } else { self.length };
        self.calm = reading_due.then(|| self.calm.map_or(2, |left| left - 1));
        let [width, height] = if reading_due { own } else { own.map(|side| self.random.u32(1..=side)) };
        // Where the answer is immediate, no event follows.
        let granted = output.window.request_inner_size(PhysicalSize::new(width, height));
        output.size = granted.map_or(output.size, Into::into);
        screens.moved = true;
        programme.reload();
        if self.calm.take_if(|left| *left == 0).is_some() {
            if self.early.is_some() {
                return Ok(true);
            }
            self.early = Some(soak::resident_mebibytes()?);
        }
        Ok(false)
    }

    pub fn judge(self, stage: &mut Stage, engine: &mut Engine) -> Result<String> {
        let memory = soak::check_flat(self.early.unwrap_or_default(), soak::resident_mebibytes()?)?;
        Ok(format!("{}; {memory}", self.crowd.leave(stage, engine)?))
    }
}
