//! `glyphloom compare`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{misuse, options::Run, say};
use crate::{
    engine::{Engine, gpu::Gpu},
    export::{self, Format},
    files::Kind,
    runtime::{
        compare::{PIXEL_TOLERANCE, POSITION_TOLERANCE, REQUIRED, Report, Tally, compare},
        synthetic::Gesture,
    },
};

#[derive(clap::Args)]
pub struct Compare {
    /// Write the worst difference picture to a PNG: grey within the tolerance, red beyond it
    #[arg(short, long, visible_alias = "diff", value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    run: Run,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        if self.output.as_ref().is_some_and(|path| !matches!(Format::of(path), Ok(Format::Png))) {
            return Err(misuse("the difference picture must be a .png"));
        }
        self.run.machine.start_threads()?;
        let inputs = self.run.inputs()?;
        if let Some(path) = &self.output {
            inputs.guard().allow(path, Kind::Named)?;
        }
        let mut runtime = inputs.start(self.run.subject.viewport()?)?;
        let mut other = Engine::on(Some(&Gpu::first(&self.run.machine.choice())?))?;
        say(format_args!("cpu: {}\ngpu: {}\n", runtime.engine.hardware(), other.hardware()))?;
        let (positions, pixels) =
            (format!("positions within {POSITION_TOLERANCE} px"), format!("inked pixels within {PIXEL_TOLERANCE}/255"));
        say(format_args!("{:8}{positions:>26}{:>8}{:>24}{pixels:>28}", "", "holds", "same stamps"))?;
        let mut worst: Option<Report> = None;
        let mut agree = true;
        for gesture in Gesture::ALL {
            let report = compare(gesture, &mut runtime, &mut other, self.output.is_some())?;
            let [positions, stamps, pixels] = [report.positions, report.stamps, report.pixels]
                .map(|tally: Tally| format!("{:.3}% of {}", tally.share() * 100.0, tally.total));
            let holds = if report.holds.share() == 1.0 { "same" } else { "differ" };
            let verdict = if report.passes() {
                "ok"
            } else if report.pixels.total == 0 {
                "BLANK"
            } else {
                "DIFFERENT"
            };
            say(format_args!(
                "{:8}{positions:>26}{holds:>8}{stamps:>24}{pixels:>28}  {verdict}",
                format!("{gesture:?}").to_lowercase()
            ))?;
            agree &= report.passes();
            worst = worst.filter(|worst| worst.pixels.share() < report.pixels.share()).or(Some(report));
        }
        if let Some((path, mut worst)) = self.output.zip(worst) {
            export::png::write(&path, runtime.stage.scene.viewport.size, false, None, |rows| {
                rows(&mut worst.difference)
            })?;
        }
        let required = REQUIRED * 100.0;
        ensure!(
            agree,
            "the engines are different: they must agree on {required:.1}% of each, in a picture that is not blank"
        );
        Ok(())
    }
}
