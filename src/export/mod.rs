//! Finished work in files: stills, vectors, text, numbered frames, video and raw pixels.

mod pipeline;
pub mod png;
mod sequence;
mod svg;
mod timeline;
pub mod video;

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, IsTerminal},
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Context, Result, bail, ensure};
pub use sequence::Numbering;
pub use timeline::PagesShown;
use timeline::Timeline;
pub use video::Codec;

use crate::{
    Runtime,
    engine::{Cell, Encoding},
    files::{self, Guard, Kind},
    show::STEPS_PER_SECOND,
    sources,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Png,
    Svg,
    Text,
    Raw,
    Video(Codec),
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match sources::extension_of(path).as_str() {
            _ if sources::is_standard_stream(path) => Self::Raw,
            "png" => Self::Png,
            "svg" => Self::Svg,
            "txt" => Self::Text,
            "mp4" => Self::Video(Codec::H264),
            "webm" => Self::Video(Codec::Vp9),
            "mov" => Self::Video(Codec::ProRes),
            "gif" => Self::Video(Codec::Gif),
            _ => bail!(
                "cannot tell the format of {}; end it in .png, .svg, .txt, .mp4, .webm, .mov or .gif, or use - for raw RGBA",
                path.display()
            ),
        })
    }
}

#[derive(Clone, Debug)]
pub struct Clip {
    pub fps: f64,
    /// The frames in the whole piece, and those to write.
    pub count: u64,
    pub frames: Range<u64>,
    /// False for a part of a split job that was not told the length of the whole.
    pub is_whole_known: bool,
    pub looped: bool,
}

impl Clip {
    /// The steps in a loop. The clock must be told before the first step.
    pub fn period(&self) -> Option<u64> {
        self.looped.then(|| ((self.count as f64 / self.fps * STEPS_PER_SECOND).round() as u64).max(1))
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    pub path: PathBuf,
    pub format: Format,
    /// Seconds to run before the first frame.
    pub at: f64,
    pub clip: Option<Clip>,
    pub transparent: bool,
    pub dpi: Option<f64>,
}

impl Job {
    pub fn first_tick(&self) -> u64 {
        timeline::tick_at(self.at * STEPS_PER_SECOND)
    }

    /// The tick of the last picture, where that is known and pages turn.
    pub fn last_tick(&self) -> Option<u64> {
        let length = match &self.clip {
            None => 0.0,
            Some(clip) if clip.is_whole_known && !clip.looped => (clip.count - 1) as f64 / clip.fps,
            Some(_) => return None,
        };
        Some(((self.at + length) * STEPS_PER_SECOND).round() as u64)
    }
}

/// Hears how much is done out of how much, and stops the job by returning an error.
pub type Progress<'a> = dyn FnMut(u64, u64) -> Result<()> + 'a;

impl Runtime {
    /// Writes the picture as it is now to a `.png`, `.svg` or `.txt` file.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let job =
            Job { path: path.into(), format: Format::of(path)?, at: 0.0, clip: None, transparent: false, dpi: None };
        let guard = Guard::reading(self.stage.show.files());
        run(self, &job, guard, &mut |_, _| Ok(())).map(drop)
    }
}

pub fn run(runtime: &mut Runtime, job: &Job, mut guard: Guard, progress: &mut Progress) -> Result<PagesShown> {
    guard.allow(&job.path, Kind::Named)?;
    let size = runtime.viewport().size;
    let encoding = if job.transparent { Encoding::Transparent } else { Encoding::Opaque };
    let mut timeline = Timeline::new(runtime, job, progress);
    match (job.format, &job.clip) {
        (Format::Text | Format::Svg, _) => files::write_with(&job.path, |file| {
            let (frame, engine) = timeline.seek(0)?;
            match job.format {
                Format::Svg => svg::write(file, frame, engine, size, job),
                _ => Ok(file.write_all(glyph_grid(frame, &engine.stamps(frame)?.cells)?.as_bytes())?),
            }
        })?,
        (Format::Png, None) => {
            let write = |_, strips: &mut pipeline::Strips| {
                png::write(&job.path, size, job.transparent, job.dpi, |rows| strips.each(rows))
            };
            // A missing folder should not wait for a long run-up to be noticed.
            files::Draft::new(&job.path)?;
            pipeline::deliver(&mut timeline, encoding, vec![write])?;
        }
        (Format::Png, Some(clip)) => write_frames(&mut timeline, job, clip, encoding, &guard)?,
        (Format::Raw, _) => {
            ensure!(
                !io::stdout().is_terminal(),
                "raw pixels would garble the terminal; pipe them into a program or a file"
            );
            pipeline::pour(&mut timeline, encoding, unbuffered_stdout()?).context("cannot write to standard output")?;
        }
        (Format::Video(codec), _) => video::write(&mut timeline, job, codec, encoding)?,
    }
    Ok(timeline.pages_shown)
}

/// However it ends, no frame of an earlier render is left among the new ones.
fn write_frames(timeline: &mut Timeline, job: &Job, clip: &Clip, encoding: Encoding, guard: &Guard) -> Result<()> {
    let (numbering, size) = (Numbering::of(&job.path), timeline.canvas().size);
    files::Draft::new(&numbering.frame(clip.frames.start))?;
    let earlier = Mutex::new(BTreeSet::from_iter(numbering.earlier_frames(clip, guard)?));
    let has_written = AtomicBool::new(false);
    let write = |number: u64, strips: &mut pipeline::Strips| {
        png::write(&numbering.frame(number), size, job.transparent, job.dpi, |rows| strips.each(rows))?;
        earlier.lock().unwrap_or_else(PoisonError::into_inner).remove(&number);
        has_written.store(true, Ordering::Relaxed);
        Ok(())
    };
    let delivered = pipeline::deliver(timeline, encoding, vec![write; rayon::current_num_threads()]);
    if has_written.into_inner() {
        let count = numbering.set_aside(earlier.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter());
        if count > 0 {
            log::warn!("{count} frames of an earlier render were not replaced, and now end in .old");
        }
    }
    delivered
}

/// The standard handle looks through everything for line ends.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(unix)]
    return Ok(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into());
    #[cfg(windows)]
    return Ok(std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?.into());
}

/// The cloth's page if there is a cloth, or else the field's cells.
fn glyph_grid(frame: &crate::stage::Frame, cells: &[Cell]) -> Result<String> {
    if let Some(sheet) = frame.sheet() {
        return Ok(sheet.plain.clone());
    }
    let (tiles, field) = (frame.cells().context("this show has neither a cloth nor a field")?, &frame.params.field);
    let letter = |cell: &Cell| tiles.letters[cell.tile() as usize];
    Ok(cells
        .chunks(field.stride as usize)
        .flat_map(|row| row[..field.grid[0] as usize].iter().map(letter).chain(['\n']))
        .collect())
}
