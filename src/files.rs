//! Reading with a size limit, and writing through a temporary file that is renamed into place.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// The path that stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// How messages name an input.
pub fn input_name(path: &Path) -> String {
    if is_standard_stream(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = if is_standard_stream(path) {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
    };
    outcome.with_context(|| format!("cannot read {}", input_name(path)))?;
    ensure!(bytes.len() as u64 <= limit, "{} is larger than the limit of {} MiB", input_name(path), limit >> 20);
    Ok(bytes)
}

/// Reads UTF-8, or UTF-16 that has a byte order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let bytes = read_bytes(path, limit)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    for (found, sign, problem) in [
        (malformed, char::REPLACEMENT_CHARACTER, "this is not UTF-8 text, and may be in a legacy encoding"),
        (text.contains('\0'), '\0', "there is a NUL, so this is binary or UTF-16 with no byte order mark"),
    ] {
        ensure!(
            !found,
            "{}:{}: {problem}; save it as UTF-8",
            input_name(path),
            line_at(&text, text.find(sign).unwrap_or(0))
        );
    }
    Ok(text.into_owned())
}

/// The line, counted from 1, that holds a byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// The folder that holds a file; `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A file in the making. Dropping it leaves nothing behind, and whatever was at its path untouched.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        // Renaming onto a link would replace the link, not the file that it names.
        let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let earlier = fs::metadata(&destination).ok();
        ensure!(earlier.as_ref().is_none_or(|it| it.is_file()), "cannot write {}: it is not a file", path.display());
        ensure!(
            earlier.as_ref().is_none_or(|it| !it.permissions().readonly()),
            "cannot write {}: it is read-only",
            path.display()
        );
        let file = tempfile::Builder::new()
            .prefix(".glyphloom-")
            // Unlike the default, this gives the permissions that any new file gets.
            .make_in(folder_of(&destination), |path| File::create_new(path))
            .with_context(|| format!("cannot write {}", path.display()))?;
        if let Some(earlier) = earlier {
            // Some file systems have no permissions to copy.
            file.as_file().set_permissions(earlier.permissions()).ok();
        }
        Ok(Self { file, destination })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts the file in place once it is on the disk, so that a power cut leaves the old file or the new one.
    pub fn publish(self) -> Result<()> {
        let Self { file, destination } = self;
        file.as_file()
            .sync_data()
            .and_then(|()| file.persist(&destination).map(drop).map_err(|failure| failure.error))
            .with_context(|| format!("cannot write {}", destination.display()))
    }
}

pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let draft = Draft::new(path)?;
    let mut writer = BufWriter::with_capacity(1 << 18, draft.file.as_file());
    fill(&mut writer).and_then(|()| Ok(writer.flush()?)).with_context(|| format!("cannot write {}", path.display()))?;
    drop(writer);
    draft.publish()
}

pub fn write(path: &Path, contents: &str) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(contents.as_bytes())?))
}

/// The first of `name-1.ext`, `name-2.ext`, ... that does not exist.
pub fn unused_name(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let mut numbered = (1u64..).map(|number| path.with_file_name(format!("{stem}-{number}{extension}")));
    numbered.find(|candidate| !candidate.exists()).expect("a folder holds fewer than 2^64 files")
}
