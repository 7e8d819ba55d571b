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
    export::{self, Clip, Codec, Format, Job, Numbering, PagesShown},
    runtime::recording::Recording,
    score::Score,
    show::STEPS_PER_SECOND,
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
    /// Run this long before the first frame [default: 2s; 0 for .txt, and for a loop, a score or a replay in motion]
    #[arg(long, value_name = "TIME", value_parser = values::time(DAY))]
    at: Option<f64>,
    /// The length of a moving piece [default: the score's, the replay's, or 10s]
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
    #[arg(long = "loop")]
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
        self.run.machine.start_threads()?;
        let mut inputs = self.run.inputs()?;
        let score = Score::new(&inputs.show, self.run.subject.viewport()?)?;
        let job = self.job(inputs.replay.as_ref(), &score).map_err(misuse)?;
        ensure!(!self.reveal || inputs.show.secret.is_some(), "--reveal: this show has no hidden message");
        inputs.setup.reveal = self.reveal;
        inputs.setup.first_tick = job.first_tick();
        inputs.setup.clock.period = job.clip.as_ref().and_then(Clip::period);
        // A replay that sets its own length keeps every turn of the page that was recorded.
        let has_own_length = job.clip.is_some() && self.duration.is_none() && inputs.replay.is_some();
        inputs.setup.last_tick = job.last_tick().filter(|_| !has_own_length);
        let (guard, first_page) = (inputs.guard(), inputs.show.settings.text.page as usize);
        let mut runtime = self.run.start(inputs)?;

        static INTERRUPTED: AtomicBool = AtomicBool::new(false);
        // The first interrupt stops at the next strip and cleans up. A second does not wait.
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(1);
            }
        })?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {per_sec:0}, {eta} left")?;
        let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        let shown = export::run(&mut runtime, &job, guard, &mut |done, total| {
            ensure!(!INTERRUPTED.load(Ordering::Relaxed), "interrupted");
            if total > 1 {
                bar.set_length(total);
                bar.set_position(done);
            }
            Ok(())
        })?;
        drop(bar);
        if let (Format::Png, Some(Clip { frames, .. })) = (job.format, &job.clip) {
            let [first, last] = [frames.start, frames.end - 1].map(|number| Numbering::of(&job.path).frame(number));
            log::info!("wrote {} to {}", first.display(), last.display());
        }
        // One part of a split job cannot speak for the whole.
        if self.frames.is_none() {
            report_pages(&shown, first_page);
        }
        Ok(())
    }

    fn job(&self, replay: Option<&Recording>, score: &Score) -> Result<Job> {
        let format = Format::of(&self.output)?;
        let asked_to_move = self.duration.is_some() || self.frames.is_some() || self.looped;
        let moves = match format {
            Format::Video(_) => true,
            Format::Png => asked_to_move || Numbering::is_asked_for(&self.output),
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
        let starts_cold = format == Format::Text || (moves && (replay.is_some() || score.is_timed() || self.looped));
        Ok(Job {
            path: self.output.clone(),
            format,
            at: self.at.unwrap_or(if starts_cold { 0.0 } else { RUN_UP }),
            clip: moves.then(|| self.clip(format, replay, score)).transpose()?,
            transparent: self.transparent,
            dpi: self.dpi,
        })
    }

    fn clip(&self, format: Format, replay: Option<&Recording>, score: &Score) -> Result<Clip> {
        let gif = format == Format::Video(Codec::Gif);
        let fps = self.fps.unwrap_or(if gif { 25.0 } else { STEPS_PER_SECOND });
        ensure!(!gif || fps <= FASTEST_GIF, "a GIF cannot play at more than {FASTEST_GIF} frames a second");
        let replayed = replay.map(|replay| replay.last_step() as f64 / STEPS_PER_SECOND + RUN_UP);
        let scored = score.length.map(|steps| steps as f64 / STEPS_PER_SECOND);
        let scored = scored.map(|length| length - self.at.filter(|_| !self.looped).unwrap_or(0.0) % length);
        let count = match (self.duration, &self.frames) {
            (None, Some(frames)) if !self.looped => frames.end,
            _ => (self.duration.or(scored).or(replayed).unwrap_or(DEFAULT_DURATION) * fps).round() as u64,
        };
        ensure!(count > 0, "--duration is shorter than one frame");
        ensure!(count as f64 / fps <= DAY, "the piece is longer than the limit of 24 hours");
        let frames = self.frames.clone().unwrap_or(0..count);
        ensure!(frames.end <= count, "--frames goes past the end: the piece has frames 0..{count}");
        Ok(Clip {
            fps,
            count,
            frames,
            is_whole_known: self.duration.is_some() || self.frames.is_none() || self.looped,
            looped: self.looped,
        })
    }
}

/// Says which pages a file has, unless that is all of them from the one that was asked for.
fn report_pages(shown: &PagesShown, first_page: usize) {
    let Some((&lowest, &highest)) = shown.numbers.first().zip(shown.numbers.last()) else { return };
    let has_gaps = shown.numbers.len() <= highest - lowest;
    let pages = match shown.numbers.len() {
        1 => format!("page {lowest}"),
        count if has_gaps => format!("{count} of the pages from {lowest} to {highest}"),
        _ => format!("pages {lowest} to {highest}"),
    };
    if !shown.has_last {
        log::warn!("this shows {pages}, and the text goes on; --set text.page={} shows the next", highest + 1);
    } else if has_gaps || lowest > first_page {
        log::warn!("this shows {pages}, and not the whole text");
    }
}
