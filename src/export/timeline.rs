//! Brings a player to the moment of each frame. Steps are always 1/60 s, so every frame rate shows the same motion.

use std::ops::Range;

use anyhow::Result;

use super::{Job, Progress};
use crate::{
    Player,
    engine::{Engine, State},
    kernel::HEAT_ONE,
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
    /// Where a rehearsal of the loop began and ended.
    lap: Option<[State; 2]>,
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
        Self { player, progress, frames, first, pitch, period, lap: None }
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

    /// Steps up to a frame without drawing, and writes its stamps.
    pub fn seek(&mut self, number: u64) -> Result<(&Frame, &mut Engine)> {
        if let (Some(period), None, Some(_)) = (self.period, &self.lap, self.player.stage.scene.hanging) {
            self.run_to(self.first as u64)?;
            let start = self.player.engine.state()?;
            self.run_to(self.first as u64 + period)?;
            let end = self.player.engine.state()?;
            self.player.engine.load(State {
                packets: end.packets.clone(),
                trails: end.trails.clone(),
                ..start.clone()
            })?;
            self.lap = Some([start, end]);
            self.first += period as f64;
        }
        let moment = self.first + number as f64 * self.pitch;
        let tick = (moment - 1e-6).ceil();
        self.run_to(tick as u64)?;
        let Player { stage, engine } = &mut *self.player;
        let frame = stage.frame((1.0 - (tick - moment)).min(1.0) as f32);
        match (&self.lap, self.period) {
            (Some(lap), Some(period)) => {
                let actual = engine.state()?;
                engine.load(closed(actual.clone(), lap, ((moment - self.first) / period as f64) as f32))?;
                engine.stamp(frame)?;
                engine.load(actual)?;
            }
            _ => engine.stamp(frame)?,
        }
        Ok((frame, engine))
    }
}

/// A cloth never comes back exactly. What it missed by in the rehearsal is taken off its particles a little at a
/// time, so the glyphs glide home and none is ever drawn twice.
fn closed(mut state: State, [start, end]: &[State; 2], progress: f32) -> State {
    for (index, (position, motion)) in state.positions.iter_mut().zip(&mut state.motions).enumerate() {
        for (axis, position) in position.iter_mut().enumerate() {
            let missed = (end.positions[index][axis] - start.positions[index][axis]) * progress;
            *position -= missed;
            motion.previous[axis] -= missed;
        }
        motion.energy -= (end.motions[index].energy - start.motions[index].energy) * progress;
    }
    state
}
