//! Brings a runtime to the moment of each frame. Steps are always 1/60 s, so every frame rate shows the same motion.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use anyhow::Result;

use super::{Job, Progress};
use crate::{
    Runtime,
    engine::{Engine, State},
    kernel::{HEAT_ONE, Miss},
    scene::Region,
    show::STEPS_PER_SECOND,
    stage::Frame,
};

/// Steps that a loop runs, beyond its packets' life, for the cloth and the pointer to fall into its rhythm.
const LOOP_RUN_UP: u64 = 900;

/// The tick that a moment, measured in steps, is drawn from.
pub fn tick_at(moment: f64) -> u64 {
    (moment - 1e-6).ceil() as u64
}

/// Which pages of the text are in a file.
#[derive(Default)]
pub struct PagesShown {
    pub numbers: BTreeSet<usize>,
    pub has_last: bool,
}

pub struct Timeline<'a, 'p> {
    pub runtime: &'a mut Runtime,
    progress: &'a mut Progress<'p>,
    pub frames: Range<u64>,
    pub pages_shown: PagesShown,
    /// The step of frame 0, and the steps from one frame to the next.
    first: f64,
    pitch: f64,
    /// The steps in a loop.
    period: Option<u64>,
    misses: Option<Arc<Vec<Miss>>>,
}

impl<'a, 'p> Timeline<'a, 'p> {
    pub fn new(runtime: &'a mut Runtime, job: &Job, progress: &'a mut Progress<'p>) -> Self {
        let mut first = runtime.stage.clock.tick as f64 + job.at * STEPS_PER_SECOND;
        let (frames, mut pitch) =
            job.clip.as_ref().map_or((0..1, 0.0), |it| (it.frames.clone(), STEPS_PER_SECOND / it.fps));
        let period = runtime.stage.clock.period;
        if let (Some(period), Some(clip)) = (period, &job.clip) {
            let field = runtime.stage.frame(1.0).params.field;
            let cooling = (HEAT_ONE as u64 * 16).checked_div(field.cooling.into()).unwrap_or(0);
            let run_up = LOOP_RUN_UP + u64::from(field.life) + cooling;
            // The first frame is then where the score, the hand and any recording start their lap.
            first = first.ceil() + run_up.next_multiple_of(period) as f64;
            runtime.repeat_schedule(period, first as u64 + 2 * period);
            pitch = period as f64 / clip.count as f64;
        }
        Self { runtime, progress, frames, first, pitch, period, misses: None, pages_shown: PagesShown::default() }
    }

    pub fn canvas(&self) -> Region {
        self.runtime.viewport().whole()
    }

    pub fn steps_to_first_frame(&self) -> f64 {
        self.first + self.frames.start as f64 * self.pitch - self.runtime.tick() as f64
    }

    pub fn report(&mut self, done: u64, total: u64) -> Result<()> {
        (self.progress)(done, total)
    }

    fn run_to(&mut self, tick: u64) -> Result<()> {
        while self.runtime.stage.clock.tick < tick {
            self.runtime.run(1)?;
            // A total of zero means that there is nothing to show yet.
            self.report(0, 0)?;
        }
        Ok(())
    }

    /// A cloth never comes back exactly. So the loop is run once unseen, and what the cloth missed by is then taken
    /// off its particles a little in each frame. The glyphs glide home, and none is ever drawn twice.
    fn measure_misses(&mut self, period: u64) -> Result<Vec<Miss>> {
        self.run_to(self.first as u64)?;
        // A cloth that has never moved has no state until it is stamped.
        self.runtime.frame(1.0)?;
        let start = self.runtime.engine.state()?;
        self.run_to(self.first as u64 + period)?;
        self.first += period as f64;
        let end = self.runtime.engine.state()?;
        let miss = |particle: usize| Miss {
            place: [0, 1].map(|axis| end.positions[particle][axis] - start.positions[particle][axis]),
            energy: end.motions[particle].energy - start.motions[particle].energy,
            depth: end.depth(particle) - start.depth(particle),
        };
        let misses = (0..start.positions.len()).map(miss).collect();
        self.runtime.engine.load(State { packets: end.packets, trails: end.trails, ..start })?;
        Ok(misses)
    }

    /// Steps up to a frame without drawing, and writes its stamps.
    pub fn seek(&mut self, number: u64) -> Result<(&Frame, &mut Engine)> {
        if let (Some(period), None, Some(_)) = (self.period, &self.misses, self.runtime.stage.hanging()) {
            self.misses = Some(Arc::new(self.measure_misses(period)?));
        }
        let moment = self.first + number as f64 * self.pitch;
        let tick = tick_at(moment);
        self.run_to(tick)?;
        self.runtime.catch_up()?;
        let stage = &mut self.runtime.stage;
        if let Some((number, has_next)) = stage.page() {
            self.pages_shown.numbers.insert(number);
            self.pages_shown.has_last |= !has_next;
        }
        if let (Some(misses), Some(period)) = (&self.misses, self.period) {
            stage.close_loop(misses, ((moment - self.first) / period as f64) as f32);
        }
        self.runtime.frame((1.0 - (tick as f64 - moment)).min(1.0) as f32)
    }
}
