//! One setting and a valid value for it. Presets, files, flags and the network all come to lists of these.

use std::{path::Path, sync::Arc};

use anyhow::{Result, anyhow, ensure};
use toml::{
    Table,
    de::{DeTable, DeValue},
};
use unicode_normalization::UnicodeNormalization;

use super::{
    cues, migrate,
    schema::{self, Fault, Rule},
    settings::Settings,
    value::{Cost, Setting, Value},
};
use crate::{sources, text::library};

/// Settings that say the same thing in different ways. Setting one clears the others.
const ALTERNATIVES: [&[&str]; 2] = [&["text.words", "text.file"], &["mark.text", "mark.intent", "mark.image"]];
const BLOCK_CONTENTS: [&str; 3] = ["words", "file", "image"];

/// A change to one setting.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub(crate) setting: &'static Setting,
    pub(crate) value: Value,
    /// The whole key of an entry in a table such as `blocks`. The value is then a table that holds only that entry.
    pub(crate) part: Option<Arc<str>>,
}

impl Edit {
    /// Reads a value as `--set KEY=VALUE` does: as TOML, except that text needs no quotes and `.5` no zero.
    pub fn parse(key: &str, text: &str) -> Result<Self> {
        let takes_text = Rule::find(key).is_some_and(|rule| rule.kind() == "string");
        let parsed = text.trim().parse::<toml::Value>().ok().filter(|value| value.is_str() || !takes_text);
        let number = || text.trim().parse().ok().filter(|_| !takes_text).map(toml::Value::Float);
        let colours = || (key == "palette").then(|| split_colours(text).into());
        let takes_names = key.ends_with(".fallback") || key.ends_with(".features");
        let names = || takes_names.then(|| text.split(',').map(str::trim).collect::<Vec<_>>().into());
        Self::of(key, parsed.or_else(number).or_else(colours).or_else(names).unwrap_or_else(|| text.into()))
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
        if let Some(setting) = Setting::find(key).filter(|_| ["cue", "drive"].contains(&key)) {
            let value = (setting.parse)(cues::checked(key, value, folder)?);
            let value = value.map_err(|error| Fault { key: key.into(), problem: error.message().into() })?;
            return Ok(Self { setting, value, part: None });
        }
        normalise(key, &mut value, folder);
        let setting = schema::validate(key, &value)?;
        let fault = |problem: &str| Fault { key: key.into(), problem: problem.into() };
        let is_rectangle = key.ends_with(".box") || key.ends_with(".crop");
        let sides = is_rectangle.then(|| value.clone().try_into::<[f64; 4]>().ok()).flatten();
        if sides.is_some_and(|[left, top, right, bottom]| left >= right || top >= bottom) {
            return Err(fault("left must be less than right, and top less than bottom"));
        }
        if let toml::Value::Table(entries) = value {
            value = checked_table(key, entries, folder)?.into();
        }
        let names = key[setting.key.len()..].rsplit('.').filter(|name| !name.is_empty());
        let value = names.fold(value, |inner, name| Table::from_iter([(name.to_owned(), inner)]).into());
        let value = (setting.parse)(value).map_err(|error| fault(error.message()))?;
        Ok(Self { setting, value, part: (key != setting.key).then(|| key.into()) })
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

    /// The settings that say the same as this edit does.
    fn alternatives(&self) -> impl Iterator<Item = &'static Setting> {
        let group = ALTERNATIVES.iter().filter(|_| self.gives_text()).find(|group| group.contains(&self.key()));
        group
            .into_iter()
            .flat_map(|group| group.iter())
            .filter(|key| **key != self.key())
            .filter_map(|key| Setting::find(key))
    }

    pub(super) fn write(&self, settings: &mut Settings) {
        if let (Some(_), Value::Table(entry)) = (&self.part, &self.value)
            && let Value::Table(mut whole) = (self.setting.read)(settings)
        {
            merge(Arc::make_mut(&mut whole), entry);
            return (self.setting.write)(settings, &Value::Table(whole));
        }
        (self.setting.write)(settings, &self.value);
        self.alternatives().for_each(|other| (other.write)(settings, &Value::Text("".into())));
    }

    /// Whether two shows differ in what this edit sets, or in another way of saying it.
    pub(crate) fn tells_apart(&self, ours: &Settings, theirs: &Settings) -> bool {
        let Some(part) = &self.part else {
            return self.alternatives().chain([self.setting]).any(|setting| (setting.differs)(ours, theirs));
        };
        let entry = |settings: &Settings| {
            let whole = toml::Value::try_from((self.setting.read)(settings)).ok()?;
            part[self.key().len() + 1..].split('.').try_fold(&whole, |table, name| table.get(name)).cloned()
        };
        entry(ours) != entry(theirs)
    }

    /// Adds it to a list in place of any earlier one of its setting.
    pub(crate) fn join(self, edits: &mut Vec<Self>) {
        edits.retain(|earlier| earlier.setting != self.setting || (self.part.is_some() && earlier.part != self.part));
        edits.push(self);
    }
}

fn merge(table: &mut Table, entries: &Table) {
    for (name, value) in entries {
        if value.is_str() && BLOCK_CONTENTS.contains(&name.as_str()) {
            table.retain(|other, _| !BLOCK_CONTENTS.contains(&other));
        }
        match (table.get_mut(name), value) {
            (Some(toml::Value::Table(inner)), toml::Value::Table(entries)) => merge(inner, entries),
            _ => drop(table.insert(name.clone(), value.clone())),
        }
    }
}

/// A table whose keys the user chooses, with each of its entries checked.
fn checked_table(key: &str, entries: Table, folder: &Path) -> Result<Table, Fault> {
    let check = |(name, value): (String, toml::Value)| {
        let key = format!("{key}.{name}");
        let value = match value {
            toml::Value::Table(inner) if Rule::find(&key).is_some() => checked_table(&key, inner, folder)?.into(),
            mut plain => {
                Edit::checked(&key, plain.clone(), folder)?;
                normalise(&key, &mut plain, folder);
                plain
            }
        };
        Ok((name, value))
    };
    entries.into_iter().map(check).collect()
}

/// A string, or the strings in a list.
fn strings_in(value: &mut toml::Value) -> impl Iterator<Item = &mut String> {
    let items = match value {
        toml::Value::Array(items) => items.as_mut_slice(),
        single => std::slice::from_mut(single),
    };
    items.iter_mut().filter_map(|item| if let toml::Value::String(text) = item { Some(text) } else { None })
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
    match key.rsplit('.').next() {
        Some("file" | "image" | "sound") => !text.is_empty() && !sources::is_standard_stream(Path::new(text)),
        Some("font" | "fallback") => library::file_of(text).is_some(),
        _ => false,
    }
}

pub(super) fn normalise(key: &str, value: &mut toml::Value, folder: &Path) {
    strings_in(value).for_each(|text| *text = normalised(key, text, folder));
}

fn normalised(key: &str, text: &str, folder: &Path) -> String {
    match (key.rsplit('.').next().unwrap_or(key), text) {
        _ if names_file(key, text) => folder.join(text).to_string_lossy().into_owned(),
        ("align", "center") => "centre".into(),
        ("align", "justified") => "justify".into(),
        ("valign", "centre" | "center") => "middle".into(),
        ("extends", _) => text.to_lowercase(),
        ("words", _) => text.into(),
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
        .map_err(|Fault { key, problem }| anyhow!("{origin}:{}: {key}: {problem}", line_of(source, &key).unwrap_or(1)))
}

fn of_table(table: Table, folder: &Path) -> Result<Vec<Edit>, Fault> {
    let entries = schema::flatten(migrate::to_latest(table)?, "");
    let mut edits =
        entries.into_iter().map(|(key, value)| Edit::checked(&key, value, folder)).collect::<Result<Vec<_>, _>>()?;
    let given = |edit: &Edit| edit.part.as_deref().map(String::from).or(edit.gives_text().then(|| edit.key().into()));
    let given: Vec<String> = edits.iter().filter_map(given).collect();
    for (index, second) in given.iter().enumerate() {
        if let Some(first) = given[..index].iter().find(|first| are_alternatives(first, second)) {
            return Err(Fault { key: second.clone(), problem: format!("give this or `{first}`, not both") });
        }
    }
    // A file's own colours go over its palette, wherever that is written.
    edits.sort_by_key(|edit| edit.key() != "palette");
    Ok(edits)
}

fn are_alternatives(first: &str, second: &str) -> bool {
    let content_of = |key| str::rsplit_once(key, '.').filter(|(_, name)| BLOCK_CONTENTS.contains(name)).map(|it| it.0);
    let is_same_block =
        first.starts_with("blocks.") && content_of(first).is_some() && content_of(first) == content_of(second);
    is_same_block || ALTERNATIVES.iter().any(|group| group.contains(&first) && group.contains(&second))
}

/// The line of as much of a key as the file has. A number in it counts the tables of a list from 1.
pub(super) fn line_of(source: &str, key: &str) -> Option<usize> {
    let (document, _) = DeTable::parse_recoverable(source);
    let mut within = &DeValue::Table(document.into_inner());
    let (mut offset, mut rest) = (None, key);
    while !rest.is_empty() {
        let (name, after) = rest.split_once('.').unwrap_or((rest, ""));
        let named = |name: &str| within.as_table()?.get_key_value(name).map(|(found, value)| (found.span(), value));
        let numbered = || within.as_array()?.get(name.parse::<usize>().ok()?.checked_sub(1)?).map(|it| (it.span(), it));
        let whole = named(rest).map(|found| (found, ""));
        let Some(((span, value), after)) = whole.or_else(|| Some((named(name).or_else(numbered)?, after))) else {
            break;
        };
        offset = Some(span.start);
        within = value.get_ref();
        rest = after;
    }
    offset.map(|offset| sources::line_at(source, offset))
}
