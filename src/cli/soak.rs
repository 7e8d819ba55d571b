//! `glyphloom soak`

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};

use super::{options::Run, say};
use crate::{runtime::synthetic::Crowd, soak};

/// Steps between pictures, which put the renderer through whatever the crowd has done.
const DRAW_EVERY: u64 = 500;

#[derive(clap::Args)]
pub struct Soak {
    /// How many steps to take
    #[arg(long, value_name = "N", default_value = "2000000", value_parser = clap::value_parser!(u64).range(1..))]
    steps: u64,
    #[command(flatten)]
    run: Run,
}

impl Soak {
    pub fn run(self) -> Result<()> {
        self.run.machine.start_threads()?;
        let mut runtime = self.run.start(self.run.inputs()?)?;
        let mut crowd = Crowd::new(runtime.stage.show.settings.seed);
        let mut early = 0.0;
        for step in (0..self.steps).progress_with(ProgressBar::new(self.steps).with_finish(ProgressFinish::AndClear)) {
            crowd.act(&mut runtime);
            runtime.run(1)?;
            if step % DRAW_EVERY == 0 {
                runtime.rgba()?;
            }
            if step == self.steps / 4 {
                early = soak::resident_mebibytes()?;
            }
        }
        let memory = soak::check_flat(early, soak::resident_mebibytes()?)?;
        crowd.leave(&mut runtime);
        say(format_args!("after {} steps {}; {memory}", self.steps, soak::check_settles(&mut runtime)?))
    }
}
