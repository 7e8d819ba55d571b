//! `glyphloom render`

use std::{
    ops::Range,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{
    misuse,
    options::Run,
    values::{self, DAY},
};
use crate::{
    export::{self, Codec, Format, Job, Motion},
    show::STEPS_PER_SECOND,
    stage::Cues,
};

/// Seconds that it takes for trails to show.
const RUN_UP: f64 = 2.0;
const DEFAULT_DURATION: f64 = 10.0;
/// Players slow down any GIF that is faster.
const FASTEST_GIF: f64 = 50.0;

#[derive(clap::Args)]
pub struct Render {
    /// The file: .png, .svg, .txt, .mp4, .webm, .mov, .gif, numbered frames as %05d.png, or - for raw RGBA
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Run this long before the first frame [default: 2s; 0 for .txt and for a replay in motion]
    #[arg(long, value_name = "TIME", value_parser = values::time(DAY))]
    at: Option<f64>,
    /// The length of a moving piece [default: 10s, or the replay's]
    #[arg(long, value_name = "TIME", value_parser = values::time(DAY))]
    duration: Option<f64>,
    /// Frames a second [default: 60; 25 for GIF]
    #[arg(long, value_name = "N", value_parser = values::rate)]
    fps: Option<f64>,
    /// Write only these frames of the whole, B left out
    #[arg(long, value_name = "A..B", value_parser = values::frames)]
    frames: Option<Range<u64>>,
    /// Leave out the background (PNG, SVG, WebM, MOV and raw)
    #[arg(long)]
    transparent: bool,
    /// Make the last frame lead into the first
    #[arg(long = "loop", conflicts_with = "replay")]
    looped: bool,
    /// The print resolution of a PNG or SVG
    #[arg(long, value_name = "N", value_parser = values::number(1.0..=100_000.0))]
    dpi: Option<f64>,
    /// Light every letter of the hidden message, for an answer sheet
    #[arg(long)]
    reveal: bool,
    #[command(flatten)]
    run: Run,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let mut cues = Cues { reveal: self.reveal, ..self.run.script.cues()? };
        let job = self.job(&cues).map_err(misuse)?;
        cues.clock.period = job.motion.as_ref().and_then(Motion::period);
        let mut player = self.run.player(cues)?;
        let show = &player.stage.scene.show;
        ensure!(!self.reveal || show.secret.is_some(), "--reveal: this show has no hidden message");
        show.check_is_not_input(&job.path)?;

        static INTERRUPTED: AtomicBool = AtomicBool::new(false);
        // The first interrupt stops at the next strip and cleans up. A second does not wait.
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(1);
            }
        })?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {per_sec:0}, {eta} left")?;
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        export::run(&mut player, &job, &mut |done, total| {
            ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
            if total > 1 {
                bar.set_length(total);
                bar.set_position(done);
            }
            Ok(())
        })?;
        drop(bar);
        if let (Format::Png, Some(Motion { frames, .. })) = (job.format, &job.motion) {
            let [first, last] = [frames.start, frames.end - 1].map(|number| export::numbered(&job.path, number));
            log::info!("wrote {} to {}", first.display(), last.display());
        }
        if let Some((page, true)) = player.stage.page() {
            log::warn!("the text goes on after page {page}; --set text.page={} shows the next", page + 1);
        }
        Ok(())
    }

    fn job(&self, cues: &Cues) -> Result<Job> {
        let format = Format::of(&self.output)?;
        let asked_to_move = self.duration.is_some() || self.frames.is_some() || self.looped;
        let moves = match format {
            Format::Video(_) => true,
            Format::Png => asked_to_move || export::number_pattern(&self.output).is_some(),
            Format::Raw => asked_to_move,
            Format::Svg | Format::Text => {
                ensure!(!asked_to_move, "SVG and text hold one frame; choose it with --at");
                false
            }
        };
        let has_alpha = if let Format::Video(codec) = format { codec.has_alpha() } else { format != Format::Text };
        ensure!(
            has_alpha || !self.transparent,
            "this format has no alpha; --transparent needs .png, .svg, .webm or .mov"
        );
        ensure!(self.dpi.is_none() || matches!(format, Format::Png | Format::Svg), "--dpi is for .png and .svg");
        let starts_cold = format == Format::Text || (moves && cues.replay.is_some());
        Ok(Job {
            path: self.output.clone(),
            format,
            at: self.at.unwrap_or(if starts_cold { 0.0 } else { RUN_UP }),
            motion: moves.then(|| self.motion(format, cues)).transpose()?,
            transparent: self.transparent,
            dpi: self.dpi,
        })
    }

    fn motion(&self, format: Format, cues: &Cues) -> Result<Motion> {
        let gif = format == Format::Video(Codec::Gif);
        let fps = self.fps.unwrap_or(if gif { 25.0 } else { STEPS_PER_SECOND });
        ensure!(!gif || fps <= FASTEST_GIF, "a GIF cannot play at more than {FASTEST_GIF} frames a second");
        let replayed = cues.replay.as_ref().map(|replay| replay.last_step() as f64 / STEPS_PER_SECOND + RUN_UP);
        let count = match (self.duration, &self.frames) {
            (None, Some(frames)) if !self.looped => frames.end,
            _ => (self.duration.or(replayed).unwrap_or(DEFAULT_DURATION) * fps).round() as u64,
        };
        ensure!(count > 0, "--duration is shorter than one frame");
        ensure!(count as f64 / fps <= DAY, "the piece is longer than the limit of 24 hours");
        let frames = self.frames.clone().unwrap_or(0..count);
        ensure!(frames.end <= count, "--frames goes past the end: the piece has frames 0..{count}");
        Ok(Motion { fps, count, frames, looped: self.looped })
    }
}
