//! Writing through a temporary file that is renamed into place.

use std::{
    fs::{self, File},
    io::{self, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::{destination_of, folder_of};

/// The pauses before each new try at a rename. On Windows, a viewer or a virus scanner may have the old file open.
const PAUSES: [Duration; 4] =
    [Duration::from_millis(50), Duration::from_millis(150), Duration::from_millis(400), Duration::from_millis(900)];
/// macOS gives this for a sync on a network share, and Rust has no kind for it.
const ENOTSUP_ON_MACOS: i32 = 45;

/// A file in the making. Dropping it leaves nothing behind, and whatever was at its path untouched.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> Result<Self> {
        // Renaming onto a link would replace the link, not the file that it names.
        let destination = destination_of(path);
        let earlier = fs::symlink_metadata(&destination).ok();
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

    fn filled(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let draft = Self::new(path)?;
        let mut writer = BufWriter::with_capacity(1 << 18, draft.file.as_file());
        let written = fill(&mut writer).and_then(|()| Ok(writer.flush()?));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        drop(writer);
        Ok(draft)
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Puts the file in place once it is on the disk, so that a power cut leaves the old file or the new one.
    /// If that cannot be done, the finished work is kept under its temporary name.
    pub fn publish(self) -> Result<()> {
        self.publish_by(File::sync_data, |from, to| fs::rename(from, to))
    }

    fn publish_by(
        mut self,
        sync: impl FnOnce(&File) -> io::Result<()>,
        rename: impl FnMut(&Path, &Path) -> io::Result<()>,
    ) -> Result<()> {
        let placed = self.put_in_place(sync, rename);
        self.file.disable_cleanup(true);
        let (destination, kept) = (self.destination.display(), self.path().display());
        placed.with_context(|| format!("cannot write {destination}; the finished file is kept as {kept}"))
    }

    fn put_in_place(
        &self,
        sync: impl FnOnce(&File) -> io::Result<()>,
        mut rename: impl FnMut(&Path, &Path) -> io::Result<()>,
    ) -> io::Result<()> {
        sync(self.file.as_file()).or_else(|error| if cannot_sync(&error) { Ok(()) } else { Err(error) })?;
        for pause in PAUSES {
            if rename(self.path(), &self.destination).is_ok() {
                return Ok(());
            }
            thread::sleep(pause);
        }
        rename(self.path(), &self.destination)
    }
}

/// Whether the file system has no way to sync, as opposed to having failed at it.
fn cannot_sync(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
        || (cfg!(target_os = "macos") && error.raw_os_error() == Some(ENOTSUP_ON_MACOS))
}

pub fn write_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    Draft::filled(path, fill)?.publish()
}

pub fn write(path: &Path, contents: &str) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(contents.as_bytes())?))
}

/// Writes a file that will soon be written again, so one that cannot be put in place is not kept.
pub fn refresh_with(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let draft = Draft::filled(path, fill)?;
    let placed = draft.put_in_place(File::sync_data, |from, to| fs::rename(from, to));
    placed.with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Publishes "new" over "old" with a sync and some renames that fail. Returns the outcome and what is left.
    fn publish(sync: Option<ErrorKind>, mut failing_renames: u32) -> (Result<()>, Vec<(String, String)>) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("work");
        fs::write(&path, "old").unwrap();
        let draft = Draft::filled(&path, |file| Ok(file.write_all(b"new")?)).unwrap();
        let rename = |from: &Path, to: &Path| {
            let Some(left) = failing_renames.checked_sub(1) else { return fs::rename(from, to) };
            failing_renames = left;
            Err(ErrorKind::PermissionDenied.into())
        };
        let outcome = draft.publish_by(|_| sync.map_or(Ok(()), |kind| Err(kind.into())), rename);
        let read =
            |entry: fs::DirEntry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap());
        let mut left: Vec<_> = fs::read_dir(folder.path()).unwrap().map(|entry| read(entry.unwrap())).collect();
        left.sort();
        (outcome, left)
    }

    #[test]
    fn a_share_that_cannot_sync_or_a_file_that_is_briefly_open_is_still_written() {
        for (sync, failing_renames) in [(Some(ErrorKind::Unsupported), 0), (None, 2)] {
            let (outcome, left) = publish(sync, failing_renames);
            assert!(outcome.is_ok());
            assert_eq!(left, [("work".into(), "new".into())]);
        }
    }

    #[test]
    fn work_that_cannot_be_put_in_place_is_kept_and_named() {
        for (sync, failing_renames) in [(Some(ErrorKind::TimedOut), 0), (None, u32::MAX)] {
            let (outcome, left) = publish(sync, failing_renames);
            assert!(outcome.unwrap_err().to_string().contains(&left[0].0));
            assert_eq!([&left[0].1, &left[1].1], ["new", "old"]);
        }
    }
}
