//! What lets the CPU carry on from where a GPU was, when the device can no longer say.
//!
//! Now and then a copy of the state travels back with a frame's own submission, and nothing waits for it. The steps
//! since are kept, and the CPU takes them again. Running the CPU engine alongside was rejected: it would cost what
//! the GPU saves, and the cloth is chaotic, so the two would soon part.

use std::sync::Arc;

use anyhow::{Result, ensure};

use super::{
    State,
    cpu::CpuEngine,
    gpu::{Checkpoint, GpuEngine},
};
use crate::{
    kernel::Params,
    stage::{Frame, Lattice},
};

/// Steps between checkpoints. A large state is copied less often, to keep near a budget of bytes for each step.
const INTERVAL: std::ops::RangeInclusive<usize> = 30..=300;
const BYTES_A_STEP: usize = 64 << 10;

struct Step {
    params: Params,
    lattice: Arc<Lattice>,
    cloth_moves: bool,
}

/// A state, and the steps that have been taken from it. It is cheap to clone.
#[derive(Clone, Default)]
pub struct History {
    state: Arc<State>,
    steps: Vec<Arc<Step>>,
}

impl History {
    pub fn replay(&self) -> CpuEngine {
        let mut cpu = CpuEngine::default();
        cpu.load(State::clone(&self.state));
        for step in &self.steps {
            let Step { params, cloth_moves, .. } = **step;
            cpu.step(&Frame { params, cloth_moves, lattice: Lattice::clone(&step.lattice), ..Frame::default() });
        }
        cpu
    }
}

#[derive(Default)]
pub struct Lifeline {
    pub history: History,
    /// A checkpoint on its way, and how many of the history's steps it includes.
    coming: Option<(Checkpoint, usize)>,
}

impl Lifeline {
    pub fn from(state: State) -> Self {
        Self { history: History { state: Arc::new(state), steps: Vec::new() }, coming: None }
    }

    /// Notes a step, before the engine takes it.
    pub fn record(&mut self, frame: &Frame) {
        let steps = &mut self.history.steps;
        let same = steps.last().map(|step| &step.lattice).filter(|it| it.version == frame.lattice.version);
        let lattice = same.cloned().unwrap_or_else(|| Arc::new(frame.lattice.clone()));
        steps.push(Arc::new(Step { params: frame.params, lattice, cloth_moves: frame.cloth_moves }));
    }

    /// Takes in a checkpoint that has come, and asks for another if it is time.
    pub fn tend(&mut self, engine: &mut GpuEngine) -> Result<()> {
        if let Some((checkpoint, included)) = self.coming.take_if(|(checkpoint, _)| checkpoint.has_arrived()) {
            let state = checkpoint.open(&engine.gpu)?;
            ensure!(state.is_sound(), "the graphics device computed nonsense");
            self.history.state = Arc::new(state);
            self.history.steps.drain(..included);
        }
        let interval = (engine.layout.bytes() / BYTES_A_STEP).clamp(*INTERVAL.start(), *INTERVAL.end());
        if self.coming.is_none() && self.history.steps.len() >= interval {
            self.coming = Some((engine.checkpoint(), self.history.steps.len()));
        }
        Ok(())
    }
}
