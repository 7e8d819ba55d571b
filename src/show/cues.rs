//! `[[cue]]` and `[[drive]]` as a show writes them, and the checks that each can be given by itself.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Table, Value};

use super::{
    edit::{self, Edit},
    schema::{self, Fault, Rule},
    time::Time,
};
use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Occasion {
    Solved,
    Wrong,
    Arrive,
    Leave,
    Beat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ease {
    Linear,
    In,
    Out,
    #[default]
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Deed {
    Sweep,
    Pluck,
    Stir,
    Gust,
    Gather,
    Drop,
    BlowAway,
    Page,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    Level,
    Bass,
    Mid,
    Treble,
    Beat,
    Sine,
    Noise,
}

/// Something that happens at a time, or on an occasion. It can `set` settings, `do` something, or both.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cue {
    /// When it happens, from the start of the score. With `on`, it is the delay after the occasion.
    pub at: Option<Time>,
    /// The occasion: a right or a wrong answer, a visitor coming or going, or each beat.
    pub on: Option<Occasion>,
    /// It happens again after each such time.
    pub every: Option<Time>,
    /// Settings and their new values, such as `{ "ink.colour" = "gold" }`.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub set: Table,
    /// How long live numbers and colours take to get there. Without it, they cut.
    pub over: Option<Time>,
    /// How they start and stop. The default is `in-out`.
    pub ease: Ease,
    /// A gesture, an entrance, an exit or a turn of the page.
    pub r#do: Option<Deed>,
    /// Where a gesture is, as shares of the cloth across and down. The default is its middle.
    #[schemars(inner(range(min = -1.0, max = 2.0)))]
    pub place: Option<[f64; 2]>,
    /// Which way it goes, in degrees clockwise from up: 90 is rightward. Less than 0 stirs anticlockwise.
    #[schemars(range(min = -360.0, max = 360.0))]
    pub direction: Option<f64>,
    /// How hard it is. The default is 1.
    #[schemars(range(min = 0.0, max = 4.0))]
    pub strength: Option<f64>,
    /// How long a gesture, an entrance or an exit takes.
    pub length: Option<Time>,
}

/// Ties a live number or colour to sound, an oscillator or noise.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Drive {
    /// The setting, such as `wind.strength`.
    pub setting: String,
    /// What moves it.
    pub by: Signal,
    /// Its value in silence, or at the bottom of a wave. The default is the value that it has anyway.
    #[schemars(with = "Option<serde_json::Value>")]
    pub from: Option<Value>,
    /// Its value at the loudest, or at the top of a wave.
    #[schemars(with = "serde_json::Value")]
    pub to: Value,
    /// The length of a wave of `sine`, or about that of `noise`. The default is 8 s.
    pub every: Option<Time>,
    /// How quickly it follows a sound up. The default is 30 ms.
    pub attack: Option<Time>,
    /// How quickly it falls back. The default is 300 ms.
    pub release: Option<Time>,
}

fn fault(key: impl Into<String>, problem: impl Into<String>) -> Fault {
    Fault { key: key.into(), problem: problem.into() }
}

/// A list of cues or drives, with any paths in it made to start from a folder. A fault's key is like `cue.2.at`.
pub fn checked(list: &str, value: Value, folder: &Path) -> Result<Value, Fault> {
    let limit = if list == "cue" { limits::CUES } else { limits::DRIVES };
    let entries: Vec<Table> = value.try_into().map_err(|_| fault(list, format!("start each one with [[{list}]]")))?;
    if entries.len() > limit {
        return Err(fault(list, format!("there are {}, and the limit is {limit}", entries.len())));
    }
    let check = |(number, entry): (usize, Table)| {
        let outcome =
            check_keys(list, &entry).and_then(|()| if list == "cue" { cue(entry, folder) } else { drive(entry) });
        outcome.map_err(|Fault { key, problem }| fault(format!("{list}.{number}.{key}").trim_end_matches('.'), problem))
    };
    Ok((1..).zip(entries).map(check).collect::<Result<Vec<_>, _>>()?.into())
}

fn check_keys(list: &str, entry: &Table) -> Result<(), Fault> {
    let keys = || Rule::entry_of(list).children();
    for (name, value) in entry {
        let Some((_, rule)) = keys().find(|(known, _)| known == name) else {
            let nearest = schema::nearest(name, keys().map(|(name, _)| name));
            return Err(fault(name, format!("a {list} has no such key; did you mean `{nearest}`?")));
        };
        if !["set", "from", "to"].contains(&name.as_str()) {
            rule.check(value).map_err(|problem| fault(name, problem))?;
        }
    }
    Ok(())
}

/// A setting's key may be written in quotes, or as tables.
fn dotted(table: Table, prefix: &str, all: &mut Table) {
    for (name, value) in table {
        match value {
            Value::Table(inner) => dotted(inner, &format!("{prefix}{name}."), all),
            value => drop(all.insert(format!("{prefix}{name}"), value)),
        }
    }
}

fn cue(mut entry: Table, folder: &Path) -> Result<Table, Fault> {
    const FIXED: [&str; 9] = [
        "version",
        "extends",
        "cue",
        "drive",
        "score.",
        "reduced_motion",
        "secret.positions",
        "secret.seal",
        "secret.text_seal",
    ];
    let mut set = Table::new();
    match entry.remove("set") {
        Some(Value::Table(given)) => dotted(given, "", &mut set),
        Some(_) => return Err(fault("set", "expected a table, such as { \"ink.colour\" = \"gold\" }")),
        None => {}
    }
    for (key, value) in set.iter_mut() {
        let within = |problem| fault(format!("set.{key}"), problem);
        if FIXED.iter().any(|start| key.starts_with(start)) || key.ends_with(".file") {
            return Err(within("a cue cannot change this; for other words, set `words`".to_owned()));
        }
        let edit = Edit::checked(key, value.clone(), folder).map_err(|found| within(found.problem))?;
        if entry.contains_key("over") && !edit.is_live() && (value.is_float() || value.is_integer()) {
            return Err(within(
                "this lays the show out again, so it cannot be eased; give it a cue with no `over`".into(),
            ));
        }
        edit::normalise(key, value, folder);
    }
    let has = |key: &str| entry.contains_key(key);
    let needless = |keys: &[&'static str], is_needed: bool| keys.iter().copied().find(|key| has(key) && !is_needed);
    if !has("at") && !has("on") && !has("every") {
        return Err(fault("", "say when it happens, with `at`, `on` or `every`"));
    } else if set.is_empty() && !has("do") {
        return Err(fault("", "say what happens, with `set` or `do`"));
    } else if let Some(key) = needless(&["every"], !has("on")) {
        return Err(fault(key, "give this or `on`, not both"));
    } else if let Some(key) = needless(&["over", "ease"], !set.is_empty()) {
        return Err(fault(key, "this is for `set`; what a cue does takes its `length`"));
    } else if let Some(key) = needless(&["place", "direction", "strength", "length"], has("do")) {
        return Err(fault(key, "this is for `do`; what a cue sets takes the time in `over`"));
    }
    entry.insert("set".into(), set.into());
    Ok(entry)
}

fn drive(entry: Table) -> Result<Table, Fault> {
    if let Some(missing) = ["setting", "by", "to"].into_iter().find(|key| !entry.contains_key(*key)) {
        return Err(fault("", format!("it needs `{missing}`")));
    }
    let key = entry["setting"].as_str().unwrap_or_default();
    for (end, value) in entry.iter().filter(|(name, _)| ["from", "to"].contains(&name.as_str())) {
        let blamed = if Rule::find(key).is_some() { end } else { "setting" };
        let edit = Edit::checked(key, value.clone(), Path::new("")).map_err(|found| fault(blamed, found.problem))?;
        if !edit.is_live() || edit.value.toward(&edit.value, 0.5).is_none() {
            return Err(fault("setting", format!("{key} is not a live number or colour, so it cannot be driven")));
        }
    }
    Ok(entry)
}
