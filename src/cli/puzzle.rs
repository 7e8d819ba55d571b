//! `glyphloom reveal` and `answer`

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result, ensure};

use super::say;
use crate::{Show, files, limits, secret::Secret, sources::is_standard_stream};

/// An argument, or standard input if it is `-`.
pub fn given_or_piped(argument: &str) -> Result<String> {
    let path = Path::new(argument);
    if is_standard_stream(path) { files::read_text(path, limits::SHOW_BYTES) } else { Ok(argument.into()) }
}

fn secret_of(show: &Path) -> Result<Arc<Secret>> {
    Show::open(show)?.secret.with_context(|| format!("{} has no hidden message", show.display()))
}

pub fn reveal(show: &Path) -> Result<()> {
    say(secret_of(show)?.message())
}

pub fn answer(show: &Path, guess: &str) -> Result<()> {
    ensure!(secret_of(show)?.is_answer(&given_or_piped(guess)?), "that is not the message");
    say("that is the message")
}
