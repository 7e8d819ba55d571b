//! `glyphloom init` and `check`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{options::Subject, say};
use crate::{
    files,
    flashes::FlashMeter,
    score::Action,
    show::{
        STEPS_PER_SECOND,
        cues::{Occasion, Signal},
        manual, presets, subtitles,
    },
    stage::{Setup, Stage},
    text::Spacing,
};

/// Steps that are measured for flashes after the end of a score, which takes in the start of its next lap.
const AFTERMATH: u64 = 300;

#[derive(clap::Args)]
pub struct Init {
    /// The show to write
    file: PathBuf,
    /// The preset to start from
    #[arg(long, value_name = "PRESET", default_value = presets::DEFAULT, value_parser = presets::names().collect::<Vec<_>>())]
    from: String,
}

impl Init {
    pub fn run(self) -> Result<()> {
        ensure!(self.file.symlink_metadata().is_err(), "{} already exists; choose another name", self.file.display());
        files::write(&self.file, &manual::starter(&self.from)?)?;
        log::info!("wrote {0}; `glyphloom {0}` opens it, and follows each save", self.file.display());
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    subject: Subject,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let stage = Stage::new(self.subject.show()?, self.subject.viewport()?, Setup::default())?;
        let scene = &stage.scene;
        let [width, height] = scene.viewport.size;
        let mut summary = format!("{} is valid at {width}x{height}", self.subject.name().display());
        if let Some(typesetting) = &scene.typesetting {
            let format = &typesetting.main.format;
            format.missing(&typesetting.main.text).report();
            let mut pages = 0;
            typesetting.each_page(0, |_| {
                pages += 1;
                true
            });
            let shape = match format.spacing {
                Spacing::Grid { .. } => format!(" of {}x{}", format.measure(), format.rows()),
                Spacing::Natural { .. } => format!(", in type of {:.0} px", format.size),
            };
            summary += &format!(": {pages} page{}{shape}", if pages == 1 { "" } else { "s" });
        }
        say(summary)?;
        let score = &stage.conductor.score;
        if score.cues.is_empty() && score.drives.is_empty() {
            return Ok(());
        }
        warn_of_idle_parts(&stage);
        let timed = || score.cues.iter().filter(|cue| cue.on.is_none()).map(|cue| cue.at as u64);
        if let Some(late) = score.length.and_then(|length| timed().find(|at| *at > length)) {
            log::warn!("the score ends before its cue or line at about {:.0} s", late as f64 / STEPS_PER_SECOND);
        }
        let steps = score.length.unwrap_or(timed().max().unwrap_or(0)) + AFTERMATH;
        let (share, second) = FlashMeter::worst_of(stage.show.clone(), steps)?;
        let [percent, limit] = [share, FlashMeter::THRESHOLD].map(|share| (share * 100.0).round());
        ensure!(
            share < FlashMeter::THRESHOLD,
            "at {second:.1} s, {percent}% of a view flashes more than three times a second, and WCAG's limit is {limit}%; \
             this can cause seizures, so make the change smaller or slower"
        );
        let lines = subtitles::parse(&stage.show.text, "text")?.map(|lines| format!(" of {} timed lines", lines.len()));
        let length = score.length.map(|steps| format!(" lasts {:.1} s, and", steps as f64 / STEPS_PER_SECOND));
        let [lines, length] = [lines, length].map(Option::unwrap_or_default);
        say(format_args!(
            "its score{lines}{length} is under WCAG's threshold for flashes: at most {percent}% of a view, against {limit}%"
        ))
    }
}

fn warn_of_idle_parts(stage: &Stage) {
    let score = &stage.conductor.score;
    let waits_for_beats = score.cues.iter().any(|cue| cue.on == Some(Occasion::Beat));
    let listens =
        |by: Signal| !matches!(by, Signal::Sine | Signal::Noise) && (by != Signal::Beat || score.beat.is_none());
    if score.sound.is_none()
        && (score.drives.iter().any(|it| listens(it.by)) || (waits_for_beats && score.beat.is_none()))
    {
        log::warn!("part of the score follows sound, and does nothing without score.sound or --microphone");
    }
    let needs_cloth = |action: Action| matches!(action, Action::Passing(_) | Action::TurnPage);
    if stage.hanging().is_none() && score.cues.iter().filter_map(|cue| cue.action).any(needs_cloth) {
        log::warn!("there is no cloth for the score's entrances, exits and pages");
    }
}
