//! One source of settings: a preset, a file, a flag or a live edit. Later layers override earlier ones.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use toml::{Table, Value, de::DeTable};
use unicode_normalization::UnicodeNormalization;

use super::schema::{self, Fault, Rule};
use crate::{files, text::fonts};

/// Pairs that say the same thing in two ways. Setting one clears the other from earlier layers.
const ALTERNATIVES: [(&str, [&str; 2]); 2] = [("text", ["words", "file"]), ("mark", ["text", "intent"])];

/// Valid settings, with paths that work from the current folder.
#[derive(Clone, Debug, Default)]
pub struct Layer(pub(super) Table);

impl Layer {
    /// Parses a show. `origin` names it in errors, and its paths start from `folder`.
    pub fn parse(source: &str, origin: &str, folder: &Path) -> Result<Self> {
        let table = source.parse::<Table>().map_err(|error| {
            let line = files::line_at(source, error.span().unwrap_or_default().start);
            anyhow!("{origin}:{line}: this is not valid TOML: {}", error.message())
        })?;
        Self::checked(table, folder)
            .map_err(|Fault { key, problem }| anyhow!("{origin}:{}: {key}: {problem}", line_of(source, &key)))
    }

    pub fn of(key: &str, value: impl Into<Value>) -> Result<Self> {
        let entry = |name: &str, value| Table::from_iter([(name.to_owned(), value)]);
        let table = match key.split_once('.') {
            Some((table, name)) => entry(table, entry(name, value.into()).into()),
            None => entry(key, value.into()),
        };
        ensure!(key != "extends", "extends: only a show file can extend a preset");
        Self::checked(table, Path::new("")).map_err(|Fault { key, problem }| anyhow!("{key}: {problem}"))
    }

    /// Reads a value as TOML would, except that text needs no quotes and `.5` no zero.
    pub fn of_text(key: &str, text: &str) -> Result<Self> {
        let takes_text = Rule::find(key).is_some_and(|rule| rule.kind() == "string");
        let parsed = text.trim().parse::<Value>().ok().filter(|value| value.is_str() || !takes_text);
        let number = || text.trim().parse().ok().filter(|_| !takes_text).map(Value::Float);
        Self::of(key, parsed.or_else(number).unwrap_or_else(|| text.into()))
    }

    fn checked(mut table: Table, folder: &Path) -> Result<Self, Fault> {
        for (section, entries) in &mut table {
            for (name, value) in entries.as_table_mut().into_iter().flatten() {
                let Value::String(text) = value else { continue };
                let is_file = name == "file" && !text.is_empty() && !files::is_standard_stream(Path::new(text));
                if is_file || (name == "font" && fonts::is_file(text)) {
                    *text = folder.join(&text).to_string_lossy().into_owned();
                } else if name == "align" && text == "center" {
                    *text = "centre".into();
                } else if section != "text" {
                    *text = text.nfc().collect();
                }
            }
        }
        schema::validate(&table)?;
        for (section, [first, second]) in ALTERNATIVES {
            if gives(&table, section, first) && gives(&table, section, second) {
                let problem = format!("give this or `{section}.{first}`, not both");
                return Err(Fault { key: format!("{section}.{second}"), problem });
            }
        }
        Ok(Self(table))
    }

    pub fn replaces_text(&self) -> bool {
        gives(&self.0, "text", "words") || gives(&self.0, "text", "file")
    }

    pub fn forget_secret(&mut self) {
        if let Some(Value::Table(secret)) = self.0.get_mut("secret") {
            secret.remove("positions");
        }
    }

    pub fn apply(&mut self, later: &Self) {
        for (section, names) in ALTERNATIVES {
            if names.iter().any(|name| gives(&later.0, section, name))
                && let Some(Value::Table(earlier)) = self.0.get_mut(section)
            {
                earlier.retain(|name, _| !names.contains(&name));
            }
        }
        for (name, value) in &later.0 {
            match (self.0.get_mut(name), value) {
                (Some(Value::Table(earlier)), Value::Table(entries)) => earlier.extend(entries.clone()),
                _ => drop(self.0.insert(name.clone(), value.clone())),
            }
        }
    }
}

fn gives(table: &Table, section: &str, name: &str) -> bool {
    table.get(section).and_then(|entries| entries.get(name)?.as_str()).is_some_and(|text| !text.is_empty())
}

fn line_of(source: &str, key: &str) -> usize {
    let (document, _) = DeTable::parse_recoverable(source);
    let (mut table, mut offset) = (Some(document.get_ref()), 0);
    for name in key.split('.') {
        let Some((found, value)) = table.and_then(|table| table.get_key_value(name)) else { break };
        (table, offset) = (value.get_ref().as_table(), found.span().start);
    }
    files::line_at(source, offset)
}
