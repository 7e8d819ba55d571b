//! Brings a player to the moment of each frame. Steps are always 1/60 s, so every frame rate shows the same motion.

use std::{ops::Range, sync::Arc};

use anyhow::Result;

use super::{Job, Progress};
use crate::{
    Player,
    engine::{Engine, State},
    kernel::{HEAT_ONE, Miss},
    scene::Region,
    show::STEPS_PER_SECOND,
    stage::Frame,
};

/// Steps that a loop runs, beyond its packets' life, for the cloth and the pointer to fall into its rhythm.
const LOOP_RUN_UP: u64 = 900;

pub struct Timeline<'a, 'p> {
    pub player: &'a mut Player,
    progress: &'a mut Progress<'p>,
    pub frames: Range<u64>,
    /// The step of frame 0, and the steps from one frame to the next.
    first: f64,
    pitch: f64,
    /// The steps in a loop.
    period: Option<u64>,
    misses: Option<Arc<Vec<Miss>>>,
}

impl<'a, 'p> Timeline<'a, 'p> {
    pub fn new(player: &'a mut Player, job: &Job, progress: &'a mut Progress<'p>) -> Self {
        let mut first = player.stage.clock.tick as f64 + job.at * STEPS_PER_SECOND;
        let (frames, mut pitch) =
            job.motion.as_ref().map_or((0..1, 0.0), |it| (it.frames.clone(), STEPS_PER_SECOND / it.fps));
        let period = player.stage.clock.period;
        if let (Some(period), Some(motion)) = (period, &job.motion) {
            let field = player.stage.frame(1.0).params.field;
            let cooling = (HEAT_ONE as u64 * 16).checked_div(field.cooling.into()).unwrap_or(0);
            first = first.ceil() + (LOOP_RUN_UP + u64::from(field.life) + cooling) as f64;
            pitch = period as f64 / motion.count as f64;
        }
        Self { player, progress, frames, first, pitch, period, misses: None }
    }

    pub fn canvas(&self) -> Region {
        self.player.stage.scene.viewport.whole()
    }

    pub fn report(&mut self, done: u64, total: u64) -> Result<()> {
        (self.progress)(done, total)
    }

    fn run_to(&mut self, tick: u64) -> Result<()> {
        while self.player.stage.clock.tick < tick {
            self.player.run(1)?;
            // A total of zero means that there is nothing to show yet.
            self.report(0, 0)?;
        }
        Ok(())
    }

    /// A cloth never comes back exactly. So the loop is run once unseen, and what the cloth missed by is then taken
    /// off its particles a little in each frame. The glyphs glide home, and none is ever drawn twice.
    fn measure_misses(&mut self, period: u64) -> Result<Vec<Miss>> {
        self.run_to(self.first as u64)?;
        let start = self.player.engine.state()?;
        self.run_to(self.first as u64 + period)?;
        self.first += period as f64;
        let end = self.player.engine.state()?;
        let miss = |particle: usize| Miss {
            place: [0, 1].map(|axis| end.positions[particle][axis] - start.positions[particle][axis]),
            energy: end.motions[particle].energy - start.motions[particle].energy,
            padding: 0,
        };
        let misses = (0..start.positions.len()).map(miss).collect();
        self.player.engine.load(State { packets: end.packets, trails: end.trails, ..start })?;
        Ok(misses)
    }

    /// Steps up to a frame without drawing, and writes its stamps.
    pub fn seek(&mut self, number: u64) -> Result<(&Frame, &mut Engine)> {
        if let (Some(period), None, Some(_)) = (self.period, &self.misses, self.player.stage.scene.hanging) {
            self.misses = Some(Arc::new(self.measure_misses(period)?));
        }
        let moment = self.first + number as f64 * self.pitch;
        let tick = (moment - 1e-6).ceil();
        self.run_to(tick as u64)?;
        let Player { stage, engine } = &mut *self.player;
        if let (Some(misses), Some(period)) = (&self.misses, self.period) {
            stage.close_loop(misses, ((moment - self.first) / period as f64) as f32);
        }
        let frame = stage.frame((1.0 - (tick - moment)).min(1.0) as f32);
        engine.stamp(frame)?;
        Ok((frame, engine))
    }
}
