//! The disk: reading with a size limit, writing so that nothing is lost, and keeping outputs off inputs.

mod draft;
mod guard;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::OnceLock,
};

use anyhow::{Context, Result, ensure};
pub use draft::{Draft, refresh_with, write, write_with};
pub use guard::{Guard, Kind};

use crate::sources::{self, input_name, is_standard_stream};

/// Links in a row that are followed, as on Linux.
const MOST_LINKS: usize = 40;

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    // Standard input can be read only once, and a show is loaded again whenever it is saved.
    static PIPED: OnceLock<Vec<u8>> = OnceLock::new();
    let mut bytes = Vec::new();
    let outcome = if !is_standard_stream(path) {
        File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
    } else if let Some(piped) = PIPED.get() {
        piped.as_slice().read_to_end(&mut bytes)
    } else {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)
    };
    outcome.with_context(|| format!("cannot read {}", input_name(path)))?;
    ensure!(bytes.len() as u64 <= limit, "{} is larger than the limit of {} MiB", input_name(path), limit >> 20);
    if is_standard_stream(path) {
        PIPED.get_or_init(|| bytes.clone());
    }
    Ok(bytes)
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    sources::decode(&read_bytes(path, limit)?, path)
}

/// The folder that holds a file; `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where writing to a path would put the bytes: at the end of any links, even if nothing is there yet.
fn destination_of(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    let end = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).last().unwrap_or_default();
    let in_real_folder =
        folder_of(&end).canonicalize().ok().zip(end.file_name()).map(|(folder, name)| folder.join(name));
    in_real_folder.unwrap_or(end)
}

/// A path from the folder of another file, so that the two can move together.
pub fn relative_to(path: &Path, neighbour: &Path) -> Result<PathBuf> {
    let folder =
        folder_of(neighbour).canonicalize().with_context(|| format!("cannot write {}", neighbour.display()))?;
    let path = path.canonicalize()?;
    Ok(pathdiff::diff_paths(&path, folder).unwrap_or(path))
}

/// The first of `name-1.ext`, `name-2.ext`, ... that does not exist.
pub fn unused_name(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let mut numbered = (1u64..).map(|number| path.with_file_name(format!("{stem}-{number}{extension}")));
    numbered.find(|candidate| !candidate.exists()).expect("a folder holds fewer than 2^64 files")
}
