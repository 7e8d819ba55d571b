//! The settings' JSON Schema, and validation by walking a TOML table beside it.
//! A general schema validator was rejected: it cannot suggest a name or speak in a show's own terms.

use std::sync::LazyLock;

use serde_json::Value as Json;
use toml::{Table, Value};

use super::{
    presets,
    settings::{SETTINGS, Settings},
    time::{self, Time},
    value::Setting,
};
use crate::colour::{Colour, Fill};

/// The keys of `[text]` that mean nothing to a block.
const PAGE_KEYS: [&str; 4] = ["page", "page_time", "turn_time", "turn"];

pub static SCHEMA: LazyLock<Json> = LazyLock::new(|| {
    let options = schemars::generate::SchemaSettings::draft07().with(|options| options.inline_subschemas = true);
    let mut schema = options.into_generator().into_root_schema_for::<Settings>().to_value();
    schema["title"] = "glyphloom show".into();
    schema["properties"]["extends"]["enum"] = presets::names().chain(presets::classic_names()).collect();
    let text = schema["properties"]["text"]["properties"].as_object().cloned().unwrap_or_default();
    let block = &mut schema["properties"]["blocks"]["additionalProperties"];
    block["additionalProperties"] = false.into();
    for (name, rule) in text.into_iter().filter(|(name, _)| !PAGE_KEYS.contains(&name.as_str())) {
        block["properties"][name] = rule;
    }
    schema
});

/// What is wrong, and with which dotted key.
#[derive(Debug)]
pub struct Fault {
    pub key: String,
    pub problem: String,
}

/// The description of one setting or table.
#[derive(Clone, Copy)]
pub struct Rule(&'static Json);

impl Rule {
    pub fn root() -> Self {
        Self(&SCHEMA)
    }

    pub fn find(key: &str) -> Option<Self> {
        key.split('.')
            .try_fold(Self::root(), |rule, name| rule.0["properties"].get(name).map(Self).or(rule.any_child()))
    }

    /// The rule for each table in a list, such as `cue`.
    pub fn entry_of(list: &str) -> Self {
        Self(&SCHEMA["properties"][list]["items"])
    }

    /// The rule for each entry of a table whose keys the user chooses.
    pub fn any_child(self) -> Option<Self> {
        self.0.get("additionalProperties").filter(|rule| rule.is_object()).map(Self)
    }

    /// Whether it is a table of fixed keys.
    pub fn is_section(self) -> bool {
        self.0.get("properties").is_some()
    }

    pub fn children(self) -> impl Iterator<Item = (&'static str, Self)> {
        self.0["properties"].as_object().into_iter().flatten().map(|(name, rule)| (name.as_str(), Self(rule)))
    }

    pub fn description(self) -> &'static str {
        self.0["description"].as_str().unwrap_or_default()
    }

    /// The JSON name of the type. An optional setting lists `null` after it.
    pub fn kind(self) -> &'static str {
        self.0["type"].as_str().or(self.0["type"][0].as_str()).unwrap_or("string")
    }

    fn choices(self) -> Vec<&'static str> {
        let plain = self.0["enum"].as_array().into_iter().flatten();
        let described = self.0["oneOf"].as_array().into_iter().flatten().map(|choice| &choice["const"]);
        plain.chain(described).filter_map(Json::as_str).collect()
    }

    fn bounds(self, least: &str, greatest: &str) -> (f64, f64) {
        (self.0[least].as_f64().unwrap_or(0.0), self.0[greatest].as_f64().unwrap_or(u32::MAX.into()))
    }

    /// What the setting accepts, in words.
    pub fn allowed(self) -> String {
        let (least, greatest) = self.bounds("minimum", "maximum");
        match self.kind() {
            _ if self.is_time() => time::EXPECTED.into(),
            "array" if Self(&self.0["items"]).is_section() => "a list of tables".into(),
            "object" => "a table".into(),
            "boolean" => "true or false".into(),
            "integer" if least == greatest => least.to_string(),
            "integer" => format!("a whole number from {least} to {greatest}"),
            "number" if self.0.get("maximum").is_none() => "a number".into(),
            "number" => format!("a number from {least} to {greatest}"),
            "array" => {
                let count = match (self.0["minItems"].as_u64(), self.0["maxItems"].as_u64()) {
                    (Some(_), Some(count)) => format!(" of {count}"),
                    (None, Some(most)) => format!(" of up to {most}"),
                    _ => String::new(),
                };
                format!("a list{count}, each {}", Self(&self.0["items"]).allowed())
            }
            _ if self.0["format"] == "colour" => "a colour with no alpha, such as \"#39ff14\"".into(),
            _ if self.0["format"] == "colour-or-none" => "a colour with no alpha, or \"none\"".into(),
            _ if !self.choices().is_empty() => format!("one of {}", self.choices().join(", ")),
            _ => match (self.0["minLength"].as_u64().unwrap_or(0), self.0["maxLength"].as_u64()) {
                (_, None) => "text".into(),
                (_, Some(1)) => "one character".into(),
                (least, Some(most)) if least == most => format!("{most} characters"),
                (least, Some(most)) => format!("{least} to {most} characters"),
            },
        }
    }

    fn is_time(self) -> bool {
        self.0["format"] == "length-of-time"
    }

    /// The error says what is wrong with a value.
    pub fn check(self, value: &Value) -> Result<(), String> {
        let found = || value.to_string().chars().take(40).collect::<String>();
        if self.accepts(value) { Ok(()) } else { Err(format!("expected {}, found {}", self.allowed(), found())) }
    }

    fn accepts(self, value: &Value) -> bool {
        let within = |amount: f64, least, greatest| {
            let (least, greatest) = self.bounds(least, greatest);
            (least..=greatest).contains(&amount)
        };
        match (self.kind(), value) {
            _ if self.is_time() => Time::try_from(value.clone()).is_ok(),
            ("number", Value::Integer(_)) if self.0.get("maximum").is_none() => true,
            ("number", Value::Float(number)) if self.0.get("maximum").is_none() => number.is_finite(),
            ("object", Value::Table(_)) => self.any_child().is_some(),
            ("boolean", Value::Boolean(_)) => true,
            ("integer" | "number", Value::Integer(whole)) => within(*whole as f64, "minimum", "maximum"),
            ("number", Value::Float(number)) => within(*number, "minimum", "maximum"),
            ("array", Value::Array(items)) => {
                within(items.len() as f64, "minItems", "maxItems")
                    && items.iter().all(|item| Self(&self.0["items"]).accepts(item))
            }
            ("string", Value::String(text)) if self.0["format"] == "colour" => Colour::try_from(text.clone()).is_ok(),
            ("string", Value::String(text)) if self.0["format"] == "colour-or-none" => {
                Fill::try_from(text.clone()).is_ok()
            }
            ("string", Value::String(text)) if !self.choices().is_empty() => self.choices().contains(&text.as_str()),
            ("string", Value::String(text)) => within(text.chars().count() as f64, "minLength", "maxLength"),
            _ => false,
        }
    }
}

/// The dotted key of every setting.
pub fn keys() -> impl Iterator<Item = &'static str> {
    SETTINGS.iter().map(|setting| setting.key)
}

pub fn nearest<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> &'a str {
    let wrong: String = wrong.to_lowercase().chars().take(64).collect();
    // A setting under the wrong table, or under none, is still that setting.
    let last = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let distance = |name: &str| {
        let likeness = strsim::normalized_damerau_levenshtein;
        -((likeness(&wrong, name) + likeness(&last(&wrong), &last(name))) * 1000.0) as i32
    };
    names.min_by_key(|name| distance(name)).unwrap_or_default()
}

fn nearest_key(wrong: &str) -> String {
    let of_the_cloth = wrong.strip_prefix("fabric.").map(|name| format!("cloth.{name}"));
    if let Some(key) = of_the_cloth.filter(|key| Rule::find(key).is_some()) {
        return key;
    }
    let block = wrong.rsplit_once('.').filter(|(table, _)| table.starts_with("blocks."));
    match block.and_then(|(table, name)| Some((table, name, Rule::find(table)?))) {
        Some((table, name, rule)) => format!("{table}.{}", nearest(name, rule.children().map(|(name, _)| name))),
        None => nearest(wrong, keys().chain(Rule::root().children().map(|(name, _)| name))).into(),
    }
}

/// The values in a table and the tables that it should have, under their dotted keys.
pub fn flatten(table: Table, prefix: &str) -> Vec<(String, Value)> {
    let entry = |(name, value): (String, Value)| {
        // A quoted name with a dot in it is not a dotted key.
        let key = if name.contains('.') { format!("{prefix}\"{name}\"") } else { format!("{prefix}{name}") };
        match value {
            Value::Table(inner) if Rule::find(&key).is_some_and(|rule| rule.kind() == "object") => {
                flatten(inner, &format!("{key}."))
            }
            value => vec![(key, value)],
        }
    };
    table.into_iter().flat_map(entry).collect()
}

/// Returns the setting that a key is, or is a part of.
pub fn validate(key: &str, value: &Value) -> Result<&'static Setting, Fault> {
    let is_part = |setting: &&Setting| key.strip_prefix(setting.key).is_some_and(|rest| rest.starts_with('.'));
    let problem = match (Rule::find(key), Setting::find(key).or(SETTINGS.iter().find(is_part))) {
        (Some(rule), setting) if !key.contains('"') => match (rule.check(value), setting) {
            (Ok(()), Some(setting)) => return Ok(setting),
            (problem, _) => problem.err().unwrap_or_else(|| format!("expected {}", rule.allowed())),
        },
        _ => format!("no such setting; did you mean `{}`?", nearest_key(key)),
    };
    Err(Fault { key: key.into(), problem })
}
