//! One setting and a valid value for it. Presets, files, flags and the network all come to lists of these.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use toml::{Table, de::DeTable};
use unicode_normalization::UnicodeNormalization;

use super::{
    migrate,
    schema::{self, Fault, Rule},
    settings::Settings,
    value::{Cost, Setting, Value},
};
use crate::{sources, text::fonts};

/// Pairs that say the same thing in two ways. Setting one clears the other.
const ALTERNATIVES: [[&str; 2]; 2] = [["text.words", "text.file"], ["mark.text", "mark.intent"]];

/// A change to one setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub(crate) setting: &'static Setting,
    pub(crate) value: Value,
}

impl Edit {
    /// Reads a value as `--set KEY=VALUE` does: as TOML, except that text needs no quotes and `.5` no zero.
    pub fn parse(key: &str, text: &str) -> Result<Self> {
        let takes_text = Rule::find(key).is_some_and(|rule| rule.kind() == "string");
        let parsed = text.trim().parse::<toml::Value>().ok().filter(|value| value.is_str() || !takes_text);
        let number = || text.trim().parse().ok().filter(|_| !takes_text).map(toml::Value::Float);
        let colours = || (key == "palette").then(|| split_colours(text).into());
        Self::of(key, parsed.or_else(number).or_else(colours).unwrap_or_else(|| text.into()))
    }

    /// Whether it takes effect in the next step, with nothing to lay out or load.
    pub fn is_live(&self) -> bool {
        self.setting.cost == Cost::Live
    }

    pub(crate) fn of(key: &str, value: impl Into<toml::Value>) -> Result<Self> {
        ensure!(key != "extends", "extends: only a show file can extend a preset");
        Self::checked(key, value.into(), Path::new("")).map_err(|Fault { key, problem }| anyhow!("{key}: {problem}"))
    }

    /// Any path in the value starts from `folder`.
    pub(crate) fn checked(key: &str, mut value: toml::Value, folder: &Path) -> Result<Self, Fault> {
        if let toml::Value::String(text) = &mut value {
            *text = normalised(key, text, folder);
        }
        let setting = schema::validate(key, &value)?;
        let fault = |problem: &str| Fault { key: key.into(), problem: problem.into() };
        match (setting.parse)(value).map_err(|error| fault(error.message()))? {
            Value::Rectangle([left, top, right, bottom]) if left >= right || top >= bottom => {
                Err(fault("left must be less than right, and top less than bottom"))
            }
            value => Ok(Self { setting, value }),
        }
    }

    pub(crate) fn key(&self) -> &'static str {
        self.setting.key
    }

    fn gives_text(&self) -> bool {
        matches!(&self.value, Value::Text(text) if !text.is_empty())
    }

    pub(crate) fn replaces_text(&self) -> bool {
        ALTERNATIVES[0].contains(&self.key()) && self.gives_text()
    }

    /// The setting that says the same as this edit does.
    pub(crate) fn alternative(&self) -> Option<&'static Setting> {
        let pair = ALTERNATIVES.iter().filter(|_| self.gives_text()).find(|pair| pair.contains(&self.key()))?;
        Setting::find(pair.iter().find(|key| **key != self.key())?)
    }

    pub(super) fn write(&self, settings: &mut Settings) {
        (self.setting.write)(settings, &self.value);
        if let Some(other) = self.alternative() {
            (other.write)(settings, &Value::Text("".into()));
        }
    }

    /// Adds it to a list in place of any earlier one of its setting.
    pub(crate) fn join(self, edits: &mut Vec<Self>) {
        edits.retain(|earlier| earlier.setting != self.setting);
        edits.push(self);
    }
}

/// Splits at commas and spaces, except inside brackets such as those of `rgb(0, 0, 0)`.
fn split_colours(text: &str) -> Vec<&str> {
    let mut colours = Vec::new();
    let mut rest = text.trim().trim_start_matches('[').trim_end_matches(']');
    while !rest.is_empty() {
        let mut end = rest.find([',', ' ', '(']).unwrap_or(rest.len());
        if rest[end..].starts_with('(') {
            end = rest.find(')').map_or(rest.len(), |bracket| bracket + 1);
        }
        colours.extend(Some(&rest[..end]).filter(|colour| !colour.is_empty()));
        rest = rest[end..].trim_start_matches([',', ' ']);
    }
    colours
}

/// Whether a setting's text is the path of a file.
pub fn names_file(key: &str, text: &str) -> bool {
    let is_file = key.ends_with(".file") && !text.is_empty() && !sources::is_standard_stream(Path::new(text));
    is_file || (key.ends_with(".font") && fonts::is_file(text))
}

fn normalised(key: &str, text: &str, folder: &Path) -> String {
    match (key, text) {
        _ if names_file(key, text) => folder.join(text).to_string_lossy().into_owned(),
        ("text.align", "center") => "centre".into(),
        ("extends", _) => text.to_lowercase(),
        ("text.words", _) => text.into(),
        _ => text.nfc().collect(),
    }
}

/// The edits that a show file makes, in today's format. `origin` names it in errors.
pub fn of_file(source: &str, origin: &str, folder: &Path) -> Result<Vec<Edit>> {
    let table = source.parse::<Table>().map_err(|error| {
        let line = sources::line_at(source, error.span().unwrap_or_default().start);
        anyhow!("{origin}:{line}: this is not valid TOML: {}", error.message())
    })?;
    of_table(table, folder)
        .map_err(|Fault { key, problem }| anyhow!("{origin}:{}: {key}: {problem}", line_of(source, &key)))
}

fn of_table(table: Table, folder: &Path) -> Result<Vec<Edit>, Fault> {
    let entries = schema::flatten(migrate::to_latest(table)?, "");
    let mut edits =
        entries.into_iter().map(|(key, value)| Edit::checked(&key, value, folder)).collect::<Result<Vec<_>, _>>()?;
    for [first, second] in ALTERNATIVES {
        if [first, second].iter().all(|key| edits.iter().any(|edit| edit.key() == *key && edit.gives_text())) {
            return Err(Fault { key: second.into(), problem: format!("give this or `{first}`, not both") });
        }
    }
    // A file's own colours go over its palette, wherever that is written.
    edits.sort_by_key(|edit| edit.key() != "palette");
    Ok(edits)
}

fn line_of(source: &str, key: &str) -> usize {
    let (document, _) = DeTable::parse_recoverable(source);
    let mut table = Some(document.get_ref());
    let mut offset = 0;
    for name in key.split('.') {
        let Some((found, value)) = table.and_then(|table| table.get_key_value(name)) else { break };
        table = value.get_ref().as_table();
        offset = found.span().start;
    }
    sources::line_at(source, offset)
}
