//! `glyphloom hide`, `reveal` and `answer`

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use toml::Value;

use super::{misuse, options::DEFAULT_SIZE, say};
use crate::{
    Show, Viewport, files, limits,
    scene::{Hanging, Typesetting},
    secret::{self, Secret},
    show::{Layer, presets, settings::VERSION},
};

#[derive(clap::Args)]
pub struct Hide {
    /// The message, or - to read it from standard input and keep it out of the shell's history
    #[arg(default_value = "-")]
    message: String,
    /// The text to hide it in
    #[arg(long, value_name = "FILE")]
    text: PathBuf,
    /// The show to write
    #[arg(short, long, value_name = "SHOW")]
    output: PathBuf,
    /// The preset that the show extends
    #[arg(long, value_name = "PRESET", default_value = "puzzle", value_parser = presets::names().collect::<Vec<_>>())]
    from: String,
}

/// An argument, or standard input if it is `-`.
pub fn given_or_piped(argument: &str) -> Result<String> {
    let path = Path::new(argument);
    if files::is_standard_stream(path) { files::read_text(path, limits::SHOW_BYTES) } else { Ok(argument.into()) }
}

impl Hide {
    pub fn run(self) -> Result<()> {
        let piped = files::is_standard_stream(&self.text);
        if piped && self.message == "-" {
            return Err(misuse("the message and the text cannot both come from standard input"));
        }
        let message = given_or_piped(&self.message)?;
        let show = Show::open_with(Path::new(&self.from), &Layer::of("text.file", &*self.text.to_string_lossy())?)?;
        ensure!(show.settings.cloth.enabled, "the preset `{}` has no cloth to hide a message in", self.from);
        let viewport = Viewport::new(DEFAULT_SIZE[0], DEFAULT_SIZE[1])?;
        let format = Typesetting::new(&show, viewport, Hanging::new(&show, viewport)?)?.format;
        let page_end = format.page_starts(&show.text, 0).nth(1).unwrap_or(show.text.len());
        let secret = Secret::hide(&message, &show.text, page_end)?;

        let text = if piped {
            format!("words = {}", Value::from(&*show.text))
        } else {
            format!("file = {}", self.text_from_show()?)
        };
        let positions = Value::from(secret.positions.clone());
        let source = format!(
            "# A message is hidden in this text. If the text changes, hide the message again.\n\
             version = {VERSION}\nextends = \"{}\"\n\n[text]\n{text}\n\n\
             [secret]\npositions = {positions}\nseal = \"{}\"\ntext_seal = \"{}\"\n",
            self.from,
            secret.seal(),
            secret::sha256(&show.text),
        );
        ensure!(
            source.len() as u64 <= limits::SHOW_BYTES,
            "the show would pass the limit of 1 MiB; save the text as a file"
        );
        files::write(&self.output, &source)?;
        let beyond = secret.positions.last().is_some_and(|&last| last as usize >= page_end);
        log::info!(
            "{} letters are hidden {} the first page",
            secret.positions.len(),
            if beyond { "on and after" } else { "on" }
        );
        Ok(())
    }

    /// The text's path from the show's folder, so that the two can move together.
    fn text_from_show(&self) -> Result<Value> {
        let text = self.text.canonicalize()?;
        ensure!(
            self.output.canonicalize().ok().as_ref() != Some(&text),
            "the show would replace its own text; choose another name"
        );
        let folder = files::folder_of(&self.output).canonicalize();
        let folder = folder.with_context(|| format!("cannot write {}", self.output.display()))?;
        let relative = pathdiff::diff_paths(&text, folder).unwrap_or(text);
        Ok(relative
            .to_str()
            .context("a show cannot name a path that is not Unicode")?
            .replace(std::path::MAIN_SEPARATOR, "/")
            .into())
    }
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
