//! Finished work in files: stills, vectors, text, numbered frames, video and raw pixels.

mod pipeline;
pub mod png;
mod svg;
mod timeline;
pub mod video;

use std::{
    fs::File,
    io::{self, IsTerminal},
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use timeline::Timeline;
pub use video::Codec;

use crate::{
    Player,
    engine::{Cell, Encoding},
    files,
    show::STEPS_PER_SECOND,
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
        Ok(match files::extension_of(path).as_str() {
            _ if files::is_standard_stream(path) => Self::Raw,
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
pub struct Motion {
    pub fps: f64,
    /// The frames in the whole piece, and those to write.
    pub count: u64,
    pub frames: Range<u64>,
    pub looped: bool,
}

impl Motion {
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
    pub motion: Option<Motion>,
    pub transparent: bool,
    pub dpi: Option<f64>,
}

/// Hears how much is done out of how much, and stops the job by returning an error.
pub type Progress<'a> = dyn FnMut(u64, u64) -> Result<()> + 'a;

pub fn run(player: &mut Player, job: &Job, progress: &mut Progress) -> Result<()> {
    let size = player.stage.scene.viewport.size;
    let encoding = if job.transparent { Encoding::Transparent } else { Encoding::Opaque };
    let mut timeline = Timeline::new(player, job, progress);
    match job.format {
        Format::Text | Format::Svg => files::write_with(&job.path, |file| {
            let (frame, engine) = timeline.seek(0)?;
            let stamps = engine.stamps(frame)?;
            match job.format {
                Format::Svg => svg::write(file, frame, &stamps, size, job),
                _ => Ok(file.write_all(glyph_grid(frame, &stamps.cells)?.as_bytes())?),
            }
        }),
        Format::Png => {
            let write = |number: u64, strips: &mut pipeline::Strips| {
                let path = if job.motion.is_some() { numbered(&job.path, number) } else { job.path.clone() };
                png::write(&path, size, job.transparent, job.dpi, |rows| strips.each(rows))
            };
            // A missing folder should not wait for a long run-up to be noticed.
            files::Draft::new(&job.path)?;
            let writers = if job.motion.is_some() { rayon::current_num_threads() } else { 1 };
            pipeline::deliver(&mut timeline, encoding, vec![write; writers])
        }
        Format::Raw => {
            ensure!(
                !io::stdout().is_terminal(),
                "raw pixels would garble the terminal; pipe them into a program or a file"
            );
            pipeline::pour(&mut timeline, encoding, unbuffered_stdout()?).context("cannot write to standard output")
        }
        Format::Video(codec) => video::write(&mut timeline, job, codec, encoding),
    }
}

/// The standard handle looks through everything for line ends.
fn unbuffered_stdout() -> io::Result<File> {
    #[cfg(unix)]
    return Ok(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into());
    #[cfg(windows)]
    return Ok(std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?.into());
}

/// A file name's `%05d` or `#####`: the text before it, its width, and the text after.
pub fn number_pattern(path: &Path) -> Option<(&str, usize, &str)> {
    let name = path.file_name()?.to_str()?;
    let printf = name.split_once('%').and_then(|(before, rest)| {
        let (width, after) = rest.split_once('d')?;
        Some((before, if width.is_empty() { 1 } else { width.parse::<u8>().ok()?.into() }, after))
    });
    printf.or_else(|| {
        let (before, rest) = name.split_at(name.find("##")?);
        let after = rest.trim_start_matches('#');
        Some((before, rest.len() - after.len(), after))
    })
}

pub fn numbered(path: &Path, number: u64) -> PathBuf {
    path.with_file_name(match number_pattern(path) {
        Some((before, width, after)) => format!("{before}{number:0width$}{after}"),
        None => format!("{}-{number:05}.png", path.file_stem().unwrap_or_default().display()),
    })
}

/// The cloth's page if there is a cloth, or else the field's cells.
fn glyph_grid(frame: &crate::stage::Frame, cells: &[Cell]) -> Result<String> {
    if let Some(sheet) = &frame.sheet {
        return Ok(sheet.plain.clone());
    }
    let (tiles, field) =
        (frame.cells.as_ref().context("this show has neither a cloth nor a field")?, &frame.params.field);
    let letter = |cell: &Cell| tiles.letters[cell.tile() as usize];
    Ok(cells
        .chunks(field.stride as usize)
        .flat_map(|row| row[..field.grid[0] as usize].iter().map(letter).chain(['\n']))
        .collect())
}
