//! The file that `--record` writes.

use std::{
    fs::{self, File},
    io::Write,
    path::Path,
};

use anyhow::{Context, Result};

use crate::{files, runtime::Runtime};

pub struct Take(File);

impl Take {
    /// An earlier recording at the path moves to a numbered name, because a performance cannot be made again.
    pub fn start(path: &Path, runtime: &mut Runtime) -> Result<Self> {
        let create = || -> std::io::Result<File> {
            if path.is_file() {
                let kept = files::unused_name(path);
                fs::rename(path, &kept)?;
                log::info!("the earlier {} is now {}", path.display(), kept.display());
            }
            File::create(path)
        };
        runtime.start_recording(files::relative_to(Path::new("."), path)?);
        let mut take = Self(create().with_context(|| format!("cannot write {}", path.display()))?);
        take.append(runtime);
        Ok(take)
    }

    /// Writes what has been recorded since the last call. If the disk fails, the show goes on without it.
    pub fn append(&mut self, runtime: &mut Runtime) {
        let Some(lines) = runtime.recorded() else { return };
        let written = self.0.write_all(lines.as_bytes());
        lines.clear();
        if let Err(error) = written {
            log::error!("cannot add to the recording: {error}; recording has stopped");
            runtime.stop_recording();
        }
    }
}
