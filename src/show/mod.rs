//! A show: settings layered as defaults < preset < file < flags < live edits, with its text read and checked.

mod layer;
pub mod manual;
pub mod presets;
pub mod schema;
pub mod settings;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result, bail, ensure};
pub use layer::Layer;
use settings::Settings;

use crate::{files, limits, secret::Secret, text};

/// The rate of the steps that settings are measured in.
pub const STEPS_PER_SECOND: f64 = 60.0;
const DEFAULT_TEXT: &str = include_str!("../../assets/text.txt");

/// Everything that an artist chooses: the settings, the words, and any message hidden in them.
#[derive(Clone, Debug)]
pub struct Show {
    pub(crate) settings: Settings,
    pub(crate) text: Arc<str>,
    pub(crate) secret: Option<Arc<Secret>>,
    /// What was given, without the defaults.
    given: Layer,
    file: Option<PathBuf>,
}

impl Show {
    /// Opens a preset by its name, or a TOML file by its path.
    pub fn open(name: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(name.as_ref(), &Layer::default())
    }

    /// The same show with one setting changed, as `--set KEY=VALUE` does it.
    pub fn set(&self, key: &str, value: &str) -> Result<Self> {
        self.edited(&Layer::of_text(key, value)?)
    }

    pub(crate) fn open_with(name: &Path, flags: &Layer) -> Result<Self> {
        let preset = name.to_str().and_then(presets::source);
        let origin = name.display().to_string();
        let mut given = match preset {
            Some(source) => extended(source, &origin, Path::new(""))?,
            None if name.extension().is_none() && !name.exists() && !files::is_standard_stream(name) => bail!(
                "there is no preset or file named `{origin}`; did you mean `{}`? The presets are {}",
                schema::nearest(&origin, presets::names()),
                presets::names().collect::<Vec<_>>().join(", "),
            ),
            None => extended(&files::read_text(name, limits::SHOW_BYTES)?, &origin, name.parent().unwrap_or(name))?,
        };
        if preset.is_some() && flags.replaces_text() {
            given.forget_secret();
        }
        given.apply(flags);
        Self::build(given, preset.is_none().then(|| name.to_owned()), None)
    }

    pub(crate) fn edited(&self, edit: &Layer) -> Result<Self> {
        let mut given = self.given.clone();
        if edit.replaces_text() {
            given.forget_secret();
        }
        given.apply(edit);
        Self::build(given, self.file.clone(), Some(self))
    }

    fn build(given: Layer, file: Option<PathBuf>, earlier: Option<&Self>) -> Result<Self> {
        let settings: Settings = given.0.clone().try_into()?;
        let [left, top, right, bottom] = settings.tracker.crop;
        ensure!(left < right && top < bottom, "tracker.crop: left must be less than right, and top less than bottom");
        let (text, secret) = match earlier {
            Some(show) if (&show.settings.text, &show.settings.secret) == (&settings.text, &settings.secret) => {
                (show.text.clone(), show.secret.clone())
            }
            _ => {
                let text = load_text(&settings.text)?;
                let stored = &settings.secret;
                let secret = (!stored.positions.is_empty())
                    .then(|| Secret::open(&text, &stored.positions, &stored.seal, &stored.text_seal));
                (text.into(), secret.transpose()?.map(Arc::new))
            }
        };
        Ok(Self { settings, text, secret, given, file })
    }

    /// The files that a running window watches.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let Settings { text, field, mark, .. } = &self.settings;
        let fonts = [&text.font, &field.font, &mark.font].into_iter().filter(|font| text::fonts::is_file(font));
        let named = fonts.chain(Some(&text.file).filter(|file| !file.is_empty())).map(PathBuf::from);
        named.chain(self.file.clone()).filter(|path| !files::is_standard_stream(path)).collect()
    }

    /// Refuses to let an output replace the show, its text or a font.
    pub(crate) fn check_is_not_input(&self, output: &Path) -> Result<()> {
        let target = output.canonicalize().ok();
        let is_input = target.is_some() && self.files().iter().any(|file| file.canonicalize().ok() == target);
        ensure!(!is_input, "{} is part of this show; choose another name for the output", output.display());
        Ok(())
    }

    pub(crate) fn reduced_motion(&self) -> bool {
        self.settings.reduced_motion.unwrap_or(false)
    }
}

/// A show's own settings over those of the preset that it extends.
fn extended(source: &str, origin: &str, folder: &Path) -> Result<Layer> {
    // A failed save often leaves an empty file, which must not pass for a show with every default.
    ensure!(!source.trim().is_empty(), "{origin} is empty; `glyphloom init` writes a show to start from");
    let own = Layer::parse(source, origin, folder)?;
    let parent = own.0.get("extends").and_then(|name| presets::source(name.as_str()?));
    let mut layer = parent.map_or_else(|| Ok(Layer::default()), |source| extended(source, "preset", folder))?;
    // A preset's message lies in the preset's text, and means nothing in another.
    if own.replaces_text() {
        layer.forget_secret();
    }
    layer.apply(&own);
    Ok(layer)
}

fn load_text(settings: &settings::Text) -> Result<String> {
    // Standard input can be read only once, and a show is loaded again whenever it is saved.
    static PIPED: OnceLock<String> = OnceLock::new();
    let path = Path::new(&settings.file);
    let clean = |raw: &str| text::clean(raw, settings.reflow);
    if settings.file.is_empty() {
        return clean(if settings.words.is_empty() { DEFAULT_TEXT } else { &settings.words }).context("text.words");
    }
    let cleaned = match PIPED.get().filter(|_| files::is_standard_stream(path)) {
        Some(piped) => clean(piped),
        None => {
            let raw = files::read_text(path, limits::TEXT_BYTES)?;
            clean(if files::is_standard_stream(path) { PIPED.get_or_init(|| raw) } else { &raw })
        }
    };
    cleaned.with_context(|| files::input_name(path))
}
