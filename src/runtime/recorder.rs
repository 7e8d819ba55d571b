//! Writes a performance down as the lines that `recording` reads. The host appends them to a file.
//!
//! A change of show is written as the settings that differ, with the words themselves in place of their file, because
//! by the time of a replay the files may have changed. A hidden message is never written: only the show that holds it.

use std::{
    fmt::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Map, Value as Json, json};

use super::recording::{HEADER, VERSION};
use crate::{
    input::{Event, Heard},
    scene::Viewport,
    secret::Secret,
    show::{
        Show, edit, palette, presets,
        settings::{SETTINGS, Settings},
        value::{Cost, Setting},
    },
    stage::Stage,
};

const LEFT_OUT: [&str; 5] = ["version", "extends", "text.file", "secret.positions", "secret.seal"];

pub struct Recorder {
    pub lines: String,
    /// The show as the recording has it so far.
    settings: Settings,
    secret: Option<Arc<Secret>>,
    /// The way from the recording's folder to the current one.
    folder: PathBuf,
}

/// A show's settings, with its text in them.
fn self_contained(show: &Show) -> Settings {
    let mut settings = show.settings.clone();
    settings.text.words = show.text.to_string();
    for (block, (_, entries)) in show.blocks.iter().zip(settings.blocks.iter_mut()) {
        if let Some(entries) = entries.as_table_mut().filter(|_| !block.text.file.is_empty()) {
            entries.remove("file");
            entries.insert("words".into(), block.words.to_string().into());
        }
    }
    settings
}

/// A palette repaints colours, so each of them is written again after it.
fn changed<'a>(earlier: &'a Settings, now: &'a Settings) -> impl Fn(&&Setting) -> bool + 'a {
    let is_repainted = earlier.palette != now.palette;
    move |setting| (setting.differs)(earlier, now) || (is_repainted && palette::roles().any(|role| role == *setting))
}

impl Recorder {
    pub fn new(stage: &Stage, folder: PathBuf) -> Self {
        let (tick, settings) = (stage.clock.tick, self_contained(&stage.show));
        let mut recorder = Self { lines: format!("{HEADER} {VERSION}\n"), settings, secret: None, folder };
        recorder.line(tick, format_args!("start {}", stage.clock.start));
        recorder.canvas(tick, stage.scene.viewport);
        recorder.secret(tick, &stage.show, true);
        let all = recorder.table(&recorder.settings, SETTINGS.iter());
        recorder.line(tick, format_args!("show {all}"));
        if let (level @ ..1.0, _) = stage.brightness() {
            recorder.fade(tick, level, 0);
        }
        recorder
    }

    fn line(&mut self, tick: u64, text: std::fmt::Arguments) {
        // Writing to a string cannot fail.
        writeln!(self.lines, "{tick} {text}").ok();
    }

    pub fn event(&mut self, tick: u64, event: Event) {
        match event {
            // The pointers ignore a place that is not a number, and it could not be read back.
            Event::Point { at, .. } if !at.iter().all(|part| part.is_finite()) => {}
            Event::Point { id, at: [x, y], down } => {
                self.line(tick, format_args!("point {} {x} {y} {}", id.0, if down { "down" } else { "up" }));
            }
            Event::Lift(id) => self.line(tick, format_args!("lift {}", id.0)),
            Event::Wheel(by) => self.line(tick, format_args!("wheel {by}")),
            Event::TurnPage(by) => self.line(tick, format_args!("page {by}")),
            Event::Wrong => self.line(tick, format_args!("wrong")),
            Event::Reset => self.line(tick, format_args!("reset")),
            Event::Hear(Heard { levels: [level, bass, mid, treble], is_beat }) => {
                self.line(tick, format_args!("hear {level} {bass} {mid} {treble} {}", u8::from(is_beat)));
            }
            Event::Solve => self.line(tick, format_args!("solve")),
        }
    }

    pub fn fade(&mut self, tick: u64, to: f32, steps: u32) {
        self.line(tick, format_args!("fade {to} {steps}"));
    }

    pub fn canvas(&mut self, tick: u64, viewport: Viewport) {
        self.line(tick, format_args!("canvas {} {} {}", viewport.size[0], viewport.size[1], viewport.scale));
    }

    pub fn live_settings(&mut self, tick: u64, show: &Show) {
        let live = SETTINGS.iter().filter(|setting| setting.cost == Cost::Live);
        for setting in live.filter(changed(&self.settings, &show.settings)).collect::<Vec<_>>() {
            let value = (setting.read)(&show.settings);
            (setting.write)(&mut self.settings, &value);
            self.line(tick, format_args!("set {} {}", setting.key, json!(value)));
        }
    }

    pub fn show(&mut self, tick: u64, show: &Show) {
        let settings = self_contained(show);
        self.secret(tick, show, settings.text.words != self.settings.text.words);
        let differences = self.table(&settings, SETTINGS.iter().filter(changed(&self.settings, &settings)));
        self.line(tick, format_args!("show {differences}"));
        self.settings = settings;
    }

    /// New words clear a message, so one that goes with them is always named.
    fn secret(&mut self, tick: u64, show: &Show, has_new_words: bool) {
        if show.secret != self.secret || (has_new_words && show.secret.is_some()) {
            let is_preset = show.name.to_str().and_then(presets::source).is_some();
            let holder = if is_preset { show.name.display().to_string() } else { self.locate(&show.name) };
            self.line(tick, format_args!("secret {}", json!(if show.secret.is_some() { &holder } else { "" })));
            self.secret = show.secret.clone();
        }
    }

    fn locate(&self, path: &Path) -> String {
        self.folder.join(path).to_string_lossy().into_owned()
    }

    /// A value whose paths start from the recording's folder.
    fn relocated(&self, key: &str, value: Json) -> Json {
        match value {
            Json::String(path) if edit::names_file(key, &path) => self.locate(Path::new(&path)).into(),
            Json::Array(items) => items.into_iter().map(|item| self.relocated(key, item)).collect(),
            Json::Object(entries) => {
                entries.into_iter().map(|(name, value)| (name.clone(), self.relocated(&name, value))).collect()
            }
            other => other,
        }
    }

    fn table(&self, settings: &Settings, wanted: impl Iterator<Item = &'static Setting>) -> Json {
        let entry = |setting: &Setting| self.relocated(setting.key, json!((setting.read)(settings)));
        let kept = wanted.filter(|setting| !LEFT_OUT.contains(&setting.key));
        kept.map(|setting| (setting.key.to_owned(), entry(setting))).collect::<Map<_, _>>().into()
    }
}
