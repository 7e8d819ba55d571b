//! Numbered frames: their names, and what becomes of an earlier render's.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use super::Clip;
use crate::files::{self, Guard};

/// What is added to the name of a frame that belongs to an earlier render.
const SET_ASIDE: &str = "old";

/// The text on each side of a frame's number, and the least digits that it has.
pub struct Numbering {
    before: String,
    width: usize,
    after: String,
    path: PathBuf,
}

/// A `%05d`, a `%d` or a `#####` in a file's name. The `%20d` of `my%20draft` and the `%d` of `100%done` are not.
fn pattern(path: &Path) -> Option<(&str, usize, &str)> {
    let name = path.file_name()?.to_str()?;
    let printf = name.match_indices('%').find_map(|(at, _)| {
        let (digits, after) = name[at + 1..].split_once('d')?;
        let is_padded = digits.len() > 1 && digits.starts_with('0');
        let is_alone = digits.len() <= 1 && !after.starts_with(char::is_alphabetic);
        let width = if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() };
        (is_padded || is_alone).then_some((&name[..at], width, after))
    });
    printf.or_else(|| {
        let (before, rest) = name.split_at(name.find("##")?);
        let after = rest.trim_start_matches('#');
        Some((before, rest.len() - after.len(), after))
    })
}

impl Numbering {
    pub fn is_asked_for(path: &Path) -> bool {
        pattern(path).is_some()
    }

    /// A name with no place for a number gets one at its end.
    pub fn of(path: &Path) -> Self {
        let stem = format!("{}-", path.file_stem().unwrap_or_default().display());
        let (before, width, after) = pattern(path).unwrap_or((&stem, 5, ".png"));
        Self { before: before.into(), width, after: after.into(), path: path.into() }
    }

    pub fn frame(&self, number: u64) -> PathBuf {
        let Self { before, width, after, path } = self;
        path.with_file_name(format!("{before}{number:0width$}{after}"))
    }

    /// The frames in the folder that would pass for this clip's if it stopped early, or that lie beyond its end.
    /// Those of the other parts of a split job are not among them.
    pub fn earlier_frames(&self, clip: &Clip, guard: &Guard) -> Result<Vec<u64>> {
        let folder = files::folder_of(&self.path);
        let entries = fs::read_dir(folder).with_context(|| format!("cannot write {}", self.path.display()))?;
        let number_of = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let number = name.strip_prefix(&self.before)?.strip_suffix(&self.after)?.parse().ok()?;
            (self.frame(number).file_name()? == name.as_str()).then_some(number)
        };
        let is_stale = |number: &u64| clip.frames.contains(number) || (clip.is_whole_known && *number >= clip.count);
        let numbers: Vec<u64> = entries.filter_map(|entry| number_of(entry.ok()?)).filter(is_stale).collect();
        for frame in numbers.iter().map(|&number| self.frame(number)) {
            ensure!(!guard.is_input(&frame), "{} is one of this command's inputs", frame.display());
        }
        Ok(numbers)
    }

    /// Renames frames so that they no longer look like part of the sequence. Returns how many there were.
    pub fn set_aside(&self, numbers: impl Iterator<Item = u64>) -> usize {
        let rename = |frame: PathBuf| {
            let aside = frame.with_added_extension(SET_ASIDE);
            let aside = if aside.exists() { files::unused_name(&aside) } else { aside };
            // Another part of a split job may have moved it already.
            fs::rename(&frame, aside).ok()
        };
        numbers.filter_map(|number| rename(self.frame(number))).count()
    }
}
