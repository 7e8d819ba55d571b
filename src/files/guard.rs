//! One guard that knows all that a command reads and writes, and lets no output replace an input or another output.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use same_file::Handle;

use super::destination_of;
use crate::{runtime::recording, sources::is_standard_stream};

/// What an output holds. Where its name does not say, a file that is already there must be of the same kind.
#[derive(Clone, Copy)]
pub enum Kind {
    /// Its format follows from its name.
    Named,
    Status,
    Snapshot,
    Recording,
}

impl Kind {
    /// What it is called, and what one has near its start.
    fn signature(self) -> Option<(&'static str, &'static [u8])> {
        match self {
            Self::Named => None,
            Self::Status => Some(("a status file", b"\"frames\":")),
            Self::Snapshot => Some(("a PNG", b"\x89PNG")),
            Self::Recording => Some(("a recording", recording::HEADER.as_bytes())),
        }
    }
}

#[derive(Default)]
pub struct Guard {
    inputs: Vec<Handle>,
    outputs: Vec<PathBuf>,
}

/// The same file has the same handle by any name, link or redirection. Opening a pipe might wait for ever.
fn handle_of(path: &Path) -> Option<Handle> {
    if is_standard_stream(path) {
        Handle::stdin().ok()
    } else {
        Handle::from_path(Some(path).filter(|it| it.is_file())?).ok()
    }
}

impl Guard {
    pub fn reading(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { inputs: inputs.into_iter().filter_map(|path| handle_of(path.as_ref())).collect(), outputs: Vec::new() }
    }

    pub fn is_input(&self, path: &Path) -> bool {
        !is_standard_stream(path) && handle_of(path).is_some_and(|handle| self.inputs.contains(&handle))
    }

    pub fn allow(&mut self, output: &Path, kind: Kind) -> Result<()> {
        let name = output.display();
        ensure!(!self.is_input(output), "{name} is one of this command's inputs; choose another name for the output");
        let destination = destination_of(output);
        ensure!(!self.outputs.contains(&destination), "{name} is named for two outputs; give each its own file");
        self.outputs.push(destination);
        if let Some((what, signature)) = kind.signature().filter(|_| output.is_file()) {
            let mut start = Vec::new();
            File::open(output)?.take(256).read_to_end(&mut start)?;
            let is_same_kind = start.is_empty() || start.windows(signature.len()).any(|it| it == signature);
            ensure!(is_same_kind, "{name} exists and is not {what}; choose another name, or remove it");
        }
        Ok(())
    }
}
