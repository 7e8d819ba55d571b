//! Notices when files have been saved. Polling survives editors' renames, replaced folders, links and network shares,
//! and a thread of its own keeps a stalled share away from the picture.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, SystemTime},
};

const INTERVAL: Duration = Duration::from_millis(150);

/// Watches until it is dropped.
pub struct Watch {
    pub files: Vec<PathBuf>,
    saved: Arc<AtomicBool>,
}

fn fingerprint(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    files.iter().map(|file| file.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok()).collect()
}

impl Watch {
    pub fn new(files: Vec<PathBuf>) -> Self {
        let saved = Arc::new(AtomicBool::new(false));
        let (flag, watched) = (Arc::downgrade(&saved), files.clone());
        let poll = move || {
            let mut reported = fingerprint(&watched);
            let mut seen = reported.clone();
            while let Some(flag) = flag.upgrade() {
                let found = fingerprint(&watched);
                // A save counts once the file has stopped changing.
                if found == seen && found != reported {
                    reported.clone_from(&found);
                    flag.store(true, Ordering::Relaxed);
                }
                seen = found;
                drop(flag);
                thread::sleep(INTERVAL);
            }
        };
        if !files.is_empty() {
            thread::spawn(poll);
        }
        Self { files, saved }
    }

    /// Whether there has been a save since the last call.
    pub fn saved(&self) -> bool {
        self.saved.swap(false, Ordering::Relaxed)
    }
}
