//! `glyphloom hide`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use toml_edit::{Array, DocumentMut, table, value};

use super::{
    misuse,
    options::{DEFAULT_SIZE, unicode},
    puzzle::given_or_piped,
};
use crate::{
    Show, Viewport,
    files::{self, Guard, Kind},
    limits,
    scene::{self, Hanging, Typesetting},
    secret::{self, Secret},
    show::{Edit, presets, settings::VERSION},
    sources::{extension_of, is_standard_stream},
};

#[derive(clap::Args)]
pub struct Hide {
    /// The message, or - to read it from standard input and keep it out of the shell's history
    #[arg(default_value = "-")]
    message: String,
    /// The text to hide it in [default: the show's own words]
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
    /// The .toml show to write. One that exists keeps its other settings
    #[arg(short, long, value_name = "SHOW")]
    output: PathBuf,
    /// The preset that a new show extends
    #[arg(long, value_name = "PRESET", default_value = "puzzle", value_parser = presets::names().collect::<Vec<_>>())]
    from: String,
}

impl Hide {
    pub fn run(self) -> Result<()> {
        if self.message == "-" && self.text.as_deref().is_some_and(is_standard_stream) {
            return Err(misuse("the message and the text cannot both come from standard input"));
        }
        let piped = Some(Path::new("-")).filter(|_| self.message == "-");
        Guard::reading(self.text.as_deref().into_iter().chain(piped)).allow(&self.output, Kind::Named)?;
        let (mut document, base) = self.document()?;
        let message = given_or_piped(&self.message)?;
        let mut flags = vec![Edit::of("secret.positions", Vec::<u32>::new())?];
        if let Some(text) = &self.text {
            flags.push(Edit::of("text.file", unicode(text)?)?);
        }
        let show = Show::open_with(base, &flags)?;
        ensure!(show.settings.cloth.enabled, "{} has no cloth to hide a message in", base.display());
        let viewport = Viewport::new(DEFAULT_SIZE[0], DEFAULT_SIZE[1])?;
        let page_end = Typesetting::new(&show, viewport, Hanging::new(&show, viewport)?)?.end_of_page(0);
        let sealed = show.sealed_text()?;
        let page_end = crate::text::clean(&show.text[..page_end], false).map_or(0, |page| page.len());
        let secret = Secret::hide(&message, &sealed, page_end)?;

        let displaced = self.name_text(&mut document, &show)?;
        let stored = document.entry("secret").or_insert(table());
        stored["positions"] = value(secret.positions.iter().map(|&at| i64::from(at)).collect::<Array>());
        stored["seal"] = value(secret.seal());
        stored["text_seal"] = value(secret::sha256(&sealed));
        let source = document.to_string();
        ensure!(
            source.len() as u64 <= limits::SHOW_BYTES,
            "the show would pass the limit of 1 MiB; save the text as a file"
        );
        if let Some(words) = displaced {
            let kept = files::unused_name(&self.output.with_extension("txt"));
            files::write(&kept, &words)?;
            log::warn!("the show had words of its own, which are now in {}", kept.display());
        }
        files::write(&self.output, &source)?;
        log::info!("{} letters are hidden", secret.positions.len());
        if !scene::typeset(&Show::open(&self.output)?, viewport)?.has_secret_on_one_page() {
            log::warn!(
                "they are too far apart for one page, so visitors must wait for the next; try a shorter message"
            );
        }
        Ok(())
    }

    /// The show to write the message into, and where its settings are now. One that exists keeps them all.
    fn document(&self) -> Result<(DocumentMut, &Path)> {
        let name = self.output.display();
        let has_show_name = ["toml", ""].contains(&extension_of(&self.output).as_str());
        if self.output.is_file() {
            // Markdown with nothing but headings is TOML too.
            let document = files::read_text(&self.output, limits::SHOW_BYTES).ok().and_then(|it| it.parse().ok());
            let document = document.filter(|it: &DocumentMut| extension_of(&self.output) == "toml" || !it.is_empty());
            return Ok((document.with_context(|| format!("{name} exists and is not a show"))?, &self.output));
        }
        if !has_show_name {
            bail!(misuse(format!("`hide` writes a show, so {name} must end in .toml")));
        }
        let note = "# A message is hidden in this text. If the text changes, hide the message again.";
        Ok((format!("{note}\nversion = {VERSION}\nextends = \"{}\"\n", self.from).parse()?, Path::new(&self.from)))
    }

    /// Makes `--text` the show's text. Returns the show's own words, if they have had to make way.
    fn name_text(&self, document: &mut DocumentMut, show: &Show) -> Result<Option<String>> {
        let Some(path) = &self.text else { return Ok(None) };
        let text = document.entry("text").or_insert(table()).as_table_like_mut().context("`text` is not a table")?;
        let own_words = text.get("words").and_then(|words| words.as_str()).map(String::from);
        if is_standard_stream(path) {
            text.remove("file");
            text.insert("words", value(show.text.to_string()));
        } else {
            let relative = files::relative_to(path, &self.output)?;
            text.remove("words");
            text.insert("file", value(unicode(&relative)?.replace(std::path::MAIN_SEPARATOR, "/")));
        }
        let is_other =
            |words: &String| crate::text::tidy(words, show.settings.text.reflow).is_ok_and(|it| *it != *show.text);
        Ok(own_words.filter(is_other))
    }
}
