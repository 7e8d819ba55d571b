//! A show: settings, as defaults < preset < file < flags < live edits, with its text and fonts loaded and checked.
//! It reads nothing itself. Its host gives it a [`Reader`].

mod define;
pub mod edit;
pub mod manual;
mod migrate;
pub mod palette;
pub mod presets;
pub mod schema;
pub mod settings;
pub mod value;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use edit::Edit;
use palette::Unpainted;
use settings::Settings;
use value::Value;

use crate::{
    limits,
    secret::Secret,
    sources::{self, Reader},
    text::{
        self,
        fonts::{self, Typeface},
    },
};

/// The rate of the steps that settings are measured in.
pub const STEPS_PER_SECOND: f64 = 60.0;
const DEFAULT_TEXT: &str = include_str!("../../assets/text.txt");

/// A font file's path, and the family that it was given or why it has none. Only a layer that uses it needs it to load.
type FontFile = (String, Result<String, String>);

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
    /// The preset or the file that it came from.
    pub(crate) name: PathBuf,
    unpainted: Unpainted,
    font_files: Vec<FontFile>,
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
            font_files: Vec::new(),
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

    /// The same show, whose colours a palette may now replace as it would a preset's.
    pub(crate) fn into_preset(self) -> Self {
        Self { unpainted: Unpainted::of(&self.settings), ..self }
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
        let has_text = earlier.map(|it| &it.settings.text).is_some_and(|earlier| {
            earlier.words == text.words && earlier.file == text.file && earlier.reflow == text.reflow
        });
        if !has_text {
            self.text = load_text(text, &self.reader)?.into();
            self.text_hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&self.text);
        }
        let has_secret = earlier.map(|it| &it.settings.secret).is_some_and(|earlier| {
            earlier.positions == secret.positions
                && earlier.seal == secret.seal
                && earlier.text_seal == secret.text_seal
        });
        if !has_text || !has_secret {
            let open = || Secret::open(&self.text, &secret.positions, &secret.seal, &secret.text_seal).map(Arc::new);
            self.secret = (!secret.positions.is_empty()).then(open).transpose()?;
        }
        let load_font = |path: &String| {
            let known = self.font_files.iter().find(|(known, _)| known == path).cloned();
            known.unwrap_or_else(|| {
                let bytes = (self.reader)(Path::new(path), limits::FONT_BYTES);
                let family = bytes.and_then(|bytes| fonts::library().add_file(bytes, path));
                (path.clone(), family.map_err(|error| format!("{error:#}")))
            })
        };
        self.font_files = self.fonts().filter(|font| fonts::is_file(font)).map(load_font).collect();
        Ok(self)
    }

    fn fonts(&self) -> impl Iterator<Item = &String> {
        let Settings { text, field, mark, .. } = &self.settings;
        [&text.font, &field.font, &mark.font].into_iter()
    }

    /// The face that one of the `font` settings names.
    pub(crate) fn face(&self, font: &str, bold: bool) -> Result<Typeface> {
        match self.font_files.iter().find(|(path, _)| path == font) {
            Some((_, family)) => Typeface::new(family.as_ref().map_err(|why| anyhow!("{why}"))?, bold),
            None => Typeface::new(font, bold),
        }
    }

    /// Every file that it was made from, standard input included.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let fonts = self.font_files.iter().map(|(path, _)| path);
        let text = Some(&self.settings.text.file).filter(|file| !file.is_empty());
        let own = Some(self.name.clone()).filter(|name| name.to_str().and_then(presets::source).is_none());
        fonts.chain(text).map(PathBuf::from).chain(own).collect()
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

fn load_text(settings: &settings::Text, reader: &Reader) -> Result<String> {
    if settings.file.is_empty() {
        let words = if settings.words.is_empty() { DEFAULT_TEXT } else { &settings.words };
        return text::clean(words, settings.reflow).context("text.words");
    }
    let path = Path::new(&settings.file);
    let raw = sources::decode(&reader(path, limits::TEXT_BYTES)?, path)?;
    text::clean(&raw, settings.reflow).with_context(|| sources::input_name(path))
}
