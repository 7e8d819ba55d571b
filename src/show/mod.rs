//! A show: settings, as defaults < preset < file < flags < live edits, with its text and fonts loaded and checked.
//! It reads nothing itself. Its host gives it a [`Reader`].

mod assets;
mod blocks;
pub mod cues;
mod define;
pub mod edit;
pub mod manual;
mod migrate;
pub mod palette;
pub mod presets;
pub mod schema;
pub mod settings;
pub mod subtitles;
pub mod time;
pub mod value;
mod words;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use assets::Assets;
pub use blocks::Block;
pub use edit::Edit;
use palette::Unpainted;
use settings::{SETTINGS, Settings};
use value::{Cost, Value};

use crate::{
    limits,
    secret::Secret,
    sources::{self, Reader},
    text::{self, Style, Typeface, script},
};

/// The rate of the steps that settings are measured in.
pub const STEPS_PER_SECOND: f64 = 60.0;

/// Everything that an artist chooses: the settings, the words, and any message hidden in them.
#[derive(Clone)]
pub struct Show {
    #[doc(hidden)]
    pub settings: Settings,
    #[doc(hidden)]
    pub text: Arc<str>,
    /// Tells one text from another.
    pub(crate) text_hash: u64,
    pub(crate) secret: Option<Arc<Secret>>,
    pub(crate) blocks: Arc<[Block]>,
    /// The preset or the file that it came from.
    pub(crate) name: PathBuf,
    unpainted: Unpainted,
    pub(crate) assets: Assets,
    reader: Reader,
}

impl std::fmt::Debug for Show {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Show").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Show {
    /// Opens a preset by its name, or a TOML file by its path.
    #[cfg(feature = "native")]
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(name.as_ref(), &[])
    }

    #[cfg(feature = "native")]
    pub(crate) fn open_with(name: &Path, flags: &[Edit]) -> Result<Self> {
        let origin = name.display().to_string();
        if name.extension().is_none() && !name.exists() && !sources::is_standard_stream(name) {
            let preset = origin.to_lowercase();
            ensure!(
                presets::source(&preset).is_some(),
                "there is no preset or file named `{origin}`; did you mean `{}`? The presets are {}",
                schema::nearest(&origin, presets::names()),
                presets::names().collect::<Vec<_>>().join(", "),
            );
            return Self::load(Path::new(&preset), flags, Arc::new(crate::files::read_bytes));
        }
        Self::load(name, flags, Arc::new(crate::files::read_bytes))
    }

    /// A preset by its name, or a show by its path, with some edits. The reader is asked for every file.
    pub fn load(name: &Path, edits: &[Edit], reader: Reader) -> Result<Self> {
        let (preset, own) = match name.to_str().filter(|name| presets::source(name).is_some()) {
            Some(preset) => (preset.to_owned(), Vec::new()),
            None => {
                let own = read_edits(name, &reader)?;
                (extended_preset(&own), own)
            }
        };
        let mut settings = Settings::default();
        apply_preset(&preset, &mut settings)?;
        let mut show = Self::unloaded(settings, name, reader);
        // A preset's message lies in the preset's text, and means nothing in another. A file's own message stays, so
        // that a change of text is reported.
        if own.iter().chain(edits.iter().filter(|_| own.is_empty())).any(Edit::replaces_text) {
            show.settings.secret.positions.clear();
        }
        own.iter().chain(edits).for_each(|edit| show.write(edit));
        if own.iter().chain(edits).any(Edit::replaces_text) && !show.settings.cloth.enabled {
            log::warn!("{} has no cloth, so its text is not shown; --set cloth.enabled=true adds one", name.display());
        }
        if !show.settings.mark.image.is_empty() && !show.settings.mark.enabled {
            log::warn!("{} has no mark, so mark.image is not shown; --set mark.enabled=true adds one", name.display());
        }
        show.loaded(None)
    }

    /// A preset for a host that has no files.
    pub fn preset(name: &str) -> Result<Self> {
        Self::load(Path::new(name), &[], Arc::new(|path: &Path, _| bail!("there is no {} here", path.display())))
    }

    fn unloaded(settings: Settings, name: &Path, reader: Reader) -> Self {
        Self {
            unpainted: Unpainted::of(&settings),
            settings,
            text: Arc::default(),
            text_hash: 0,
            secret: None,
            name: name.into(),
            blocks: Arc::default(),
            assets: Assets::default(),
            reader,
        }
    }

    /// The same show with one setting changed, as `--set KEY=VALUE` does it.
    pub fn set(&self, key: &str, value: &str) -> Result<Self> {
        self.edited(&[Edit::parse(key, value)?])
    }

    pub(crate) fn edited(&self, edits: &[Edit]) -> Result<Self> {
        let mut show = self.clone();
        if edits.iter().any(Edit::replaces_text) {
            show.settings.secret.positions.clear();
        }
        edits.iter().for_each(|edit| show.write(edit));
        show.loaded(Some(self))
    }

    /// The same show with what some cues have set.
    pub(crate) fn with_look(&self, edits: &[Edit]) -> Result<Self> {
        if edits.is_empty() { Ok(self.clone()) } else { self.edited(edits) }
    }

    /// The same show, whose colours a palette may now replace as it would a preset's.
    pub(crate) fn into_preset(self) -> Self {
        Self { unpainted: Unpainted::of(&self.settings), ..self }
    }

    /// Takes on another show's live settings.
    pub(crate) fn follow(&mut self, other: &Self) {
        for setting in SETTINGS.iter().filter(|setting| setting.cost == Cost::Live) {
            (setting.write)(&mut self.settings, &(setting.read)(&other.settings));
        }
        self.unpainted.clone_from(&other.unpainted);
    }

    /// An error about a setting, with its line if it is in the show's own file.
    pub(crate) fn blame(&self, key: &str, problem: impl std::fmt::Display) -> anyhow::Error {
        let source = self
            .own_file()
            .filter(|path| !sources::is_standard_stream(path))
            .and_then(|path| sources::decode(&(self.reader)(path, limits::SHOW_BYTES).ok()?, path).ok());
        match source.and_then(|source| edit::line_of(&source, key)) {
            Some(line) => anyhow::anyhow!("{}:{line}: {key}: {problem:#}", self.name.display()),
            None => anyhow::anyhow!("{key}: {problem:#}"),
        }
    }

    fn own_file(&self) -> Option<&Path> {
        Some(self.name.as_path()).filter(|name| name.to_str().and_then(presets::source).is_none())
    }

    /// Whether a colour was mixed from a palette, and not chosen by the user.
    pub(crate) fn is_from_palette(&self, key: &str) -> bool {
        !self.settings.palette.colours().is_empty() && !self.unpainted.is_claimed(key)
    }

    /// Changes a setting and loads nothing, which is all that a live one needs.
    pub(crate) fn write(&mut self, edit: &Edit) {
        edit.write(&mut self.settings);
        self.unpainted.claim(edit.setting);
        if let Value::Palette(_) = edit.value {
            self.unpainted.paint(&mut self.settings);
        }
    }

    /// Loads what the settings name, except what an earlier show has loaded already.
    fn loaded(mut self, earlier: Option<&Self>) -> Result<Self> {
        let Settings { text, secret, .. } = &self.settings;
        let is_blank = |show: &Self| {
            let Settings { text, blocks, .. } = &show.settings;
            text.words.is_empty() && text.file.is_empty() && !blocks.is_empty()
        };
        let has_text =
            earlier.is_some_and(|it| words::is_same_source(&it.settings.text, text) && is_blank(it) == is_blank(&self));
        if !has_text {
            let load = || words::load(text, "text", &secret.text_seal, &self.reader);
            self.text = if is_blank(&self) { "".into() } else { load()?.into() };
            self.text_hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.text);
        }
        let has_secret = earlier.map(|it| &it.settings.secret).is_some_and(|earlier| {
            earlier.positions == secret.positions
                && earlier.seal == secret.seal
                && earlier.text_seal == secret.text_seal
        });
        if !has_text || !has_secret {
            let open = || {
                let opened = Secret::open(&self.sealed_text()?, &secret.positions, &secret.seal, &secret.text_seal)?;
                anyhow::Ok(Arc::new(opened.placed_in(&self.text)))
            };
            self.secret = (!secret.positions.is_empty()).then(open).transpose()?;
        }
        self.blocks = blocks::load(&self.settings, &self.blocks, &self.reader)?.into();
        let Settings { field, mark, .. } = &self.settings;
        let fonts =
            self.texts().flat_map(|text| text.fallback.iter().chain([&text.font])).chain([&field.font, &mark.font]);
        let images = self.blocks.iter().map(|block| &block.own.image).chain([&mark.image]);
        self.assets = self.assets.updated(fonts, images, &self.reader);
        Ok(self)
    }

    /// The form of the text that a message's stored positions are in.
    pub(crate) fn sealed_text(&self) -> Result<String> {
        text::clean(&self.text, false)
    }

    fn texts(&self) -> impl Iterator<Item = &settings::Text> {
        [&self.settings.text].into_iter().chain(self.blocks.iter().map(|block| &block.text))
    }

    /// What the font library calls the text's font.
    #[doc(hidden)]
    pub fn family(&self) -> String {
        let name = self.assets.family(&self.settings.text.font).ok();
        name.and_then(|name| Style::plain(&name, false).family()).unwrap_or_default()
    }

    pub(crate) fn plain_face(&self, font: &str, bold: bool) -> Result<Typeface> {
        Typeface::new(Style::plain(&self.assets.family(font).context("font")?, bold))
    }

    /// The fonts that some words are to be set in.
    pub(crate) fn style(&self, text: &settings::Text, words: &str) -> Result<Style> {
        let fallbacks = text.fallback.iter().map(|font| self.assets.family(font).context("fallback"));
        let number = |value: &toml::Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
        let plain = Style::plain("", text.bold);
        Ok(Style {
            fonts: [self.assets.family(&text.font).context("font")]
                .into_iter()
                .chain(fallbacks)
                .collect::<Result<_>>()?,
            weight: if text.weight > 0 { text.weight as u16 } else { plain.weight },
            italic: text.italic,
            axes: text.axes.iter().filter_map(|(tag, value)| Some((tag.clone(), number(value)? as f32))).collect(),
            features: text.features.clone(),
            language: match text.language.as_str() {
                "" => script::language_of(words).unwrap_or_default().into(),
                given => given.into(),
            },
        })
    }

    /// Every file that it was made from, standard input included.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let texts = self.texts().map(|text| text.file.as_str()).filter(|file| !file.is_empty());
        let cued = self.settings.cue.iter().filter_map(|cue| cue.get("set")?.as_table()).flatten();
        let cued = cued.filter_map(|(key, value)| value.as_str().filter(|text| edit::names_file(key, text)));
        let sound = Some(self.settings.score.sound.as_str()).filter(|sound| !sound.is_empty());
        let named = self.assets.paths().chain(texts).chain(cued).chain(sound);
        named.map(Path::new).chain(self.own_file()).map(PathBuf::from).collect()
    }
}

fn read_edits(path: &Path, reader: &Reader) -> Result<Vec<Edit>> {
    let source = sources::decode(&reader(path, limits::SHOW_BYTES)?, path)?;
    let origin = path.display().to_string();
    // A failed save often leaves an empty file, which must not pass for a show with every default.
    ensure!(!source.trim().is_empty(), "{origin} is empty; `glyphloom init` writes a show to start from");
    edit::of_file(&source, &origin, path.parent().unwrap_or(path))
}

fn extended_preset(edits: &[Edit]) -> String {
    match edits.iter().find(|edit| edit.key() == "extends").map(|edit| &edit.value) {
        Some(Value::Text(name)) => name.to_string(),
        _ => String::new(),
    }
}

fn apply_preset(name: &str, settings: &mut Settings) -> Result<()> {
    let Some(source) = presets::source(name) else { return Ok(()) };
    let edits = edit::of_file(source, name, Path::new(""))?;
    apply_preset(&extended_preset(&edits), settings)?;
    for edit in &edits {
        edit.write(settings);
        if let Value::Palette(_) = edit.value {
            Unpainted::of(settings).paint(settings);
        }
    }
    Ok(())
}
