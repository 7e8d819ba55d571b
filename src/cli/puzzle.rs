//! `glyphloom hide`, `reveal` and `answer`

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, DocumentMut, table, value};

use super::{
    misuse,
    options::{DEFAULT_SIZE, unicode},
    say,
};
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
    /// The show to write. One that exists keeps its other settings
    #[arg(short, long, value_name = "SHOW")]
    output: PathBuf,
    /// The preset that a new show extends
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
        let (mut document, base) = self.document()?;
        let mut flags = Layer::of("text.file", unicode(&self.text)?)?;
        flags.apply(&Layer::of("secret.positions", Vec::<u32>::new())?);
        let show = Show::open_with(base, &flags)?;
        ensure!(show.settings.cloth.enabled, "{} has no cloth to hide a message in", base.display());
        let viewport = Viewport::new(DEFAULT_SIZE[0], DEFAULT_SIZE[1])?;
        let format = Typesetting::new(&show, viewport, Hanging::new(&show, viewport)?)?.format;
        let page_end = format.page_starts(&show.text, 0).nth(1).unwrap_or(show.text.len());
        let secret = Secret::hide(&message, &show.text, page_end)?;

        let (kept, dropped, text) = match piped {
            true => ("words", "file", show.text.to_string()),
            false => ("file", "words", self.text_from_show()?),
        };
        document.entry("text").or_insert(table()).as_table_like_mut().map(|text| text.remove(dropped));
        document["text"][kept] = value(text);
        let stored = document.entry("secret").or_insert(table());
        stored["positions"] = value(secret.positions.iter().map(|&at| i64::from(at)).collect::<Array>());
        stored["seal"] = value(secret.seal());
        stored["text_seal"] = value(secret::sha256(&show.text));
        let source = document.to_string();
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

    /// The show to write the message into, and where its settings are now. One that exists keeps them all.
    fn document(&self) -> Result<(DocumentMut, &Path)> {
        let is_text =
            self.output.canonicalize().is_ok_and(|output| self.text.canonicalize().is_ok_and(|text| text == output));
        ensure!(!is_text, "the show would replace its own text; choose another name");
        if self.output.is_file() {
            let document = files::read_text(&self.output, limits::SHOW_BYTES)?.parse().ok();
            return Ok((
                document.with_context(|| format!("{} exists and is not a show", self.output.display()))?,
                &self.output,
            ));
        }
        let note = "# A message is hidden in this text. If the text changes, hide the message again.";
        Ok((format!("{note}\nversion = {VERSION}\nextends = \"{}\"\n", self.from).parse()?, Path::new(&self.from)))
    }

    /// The text's path from the show's folder, so that the two can move together.
    fn text_from_show(&self) -> Result<String> {
        let (text, folder) = (self.text.canonicalize()?, files::folder_of(&self.output).canonicalize());
        let folder = folder.with_context(|| format!("cannot write {}", self.output.display()))?;
        let relative = pathdiff::diff_paths(&text, folder).unwrap_or(text);
        Ok(unicode(&relative)?.replace(std::path::MAIN_SEPARATOR, "/"))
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
