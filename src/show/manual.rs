//! The commented show that `init` writes, and the reference page. Both are made from the schema.

use anyhow::Result;
use toml::Value;

use super::{
    Show,
    schema::Rule,
    settings::{Settings, VERSION},
    value::{Cost, Setting},
};

/// A setting's name, its rule, and its value unless it is left out.
type Entry = (&'static str, Rule, Option<Value>);

/// The top-level settings, under an empty name, and then each table.
fn sections(settings: &Settings) -> Result<Vec<(&'static str, Rule, Vec<Entry>)>> {
    let entries = |rule: Rule, values: &Value| -> Vec<Entry> {
        let plain = rule.children().filter(|(_, rule)| !rule.is_section());
        plain.map(|(name, rule)| (name, rule, values.get(name).cloned())).collect()
    };
    let values = Value::try_from(settings)?;
    let tables = Rule::root().children().filter(|(_, rule)| rule.is_section());
    let tables = tables.map(|(name, rule)| (name, rule, entries(rule, &values[name])));
    Ok([("", Rule::root(), entries(Rule::root(), &values))].into_iter().chain(tables).collect())
}

/// A show that extends a preset, with every setting commented out at that preset's value.
pub fn starter(preset: &str) -> Result<String> {
    let mut file = format!(
        "# A glyphloom show. To change a setting, remove the # before it. A running window follows each save.\n\
         # Lengths are logical pixels, and a step is 1/60 s.\n\nversion = {VERSION}\nextends = \"{preset}\"\n"
    );
    for (table, rule, entries) in sections(&Show::preset(preset)?.settings)? {
        if !table.is_empty() {
            file += &format!("\n## {}\n[{table}]\n", rule.description());
        }
        for (name, rule, value) in
            entries.into_iter().filter(|(name, ..)| !["version", "extends", "blocks", "cue", "drive"].contains(name))
        {
            let value = value.unwrap_or(Value::Boolean(false)).to_string().replace('\n', "\n# ");
            file += &format!("\n## {} ({})\n# {name} = {value}\n", rule.description(), rule.allowed());
        }
    }
    file += "\n## More texts and images, each in a box of its own. A block takes the keys of [text] too.\n\
             ## [blocks.date]\n## words = \"12–18 May\"\n## box = [0.0, 0.85, 0.6, 1.0]\n\
             \n## Things that happen at a time, and settings that follow a sound or a wave.\n\
             ## [[cue]]\n## at = \"2s\"\n## do = \"sweep\"\n##\n\
             ## [[drive]]\n## setting = \"wind.strength\"\n## by = \"sine\"\n## to = 0.006\n";
    Ok(file)
}

/// The reference page, in Markdown.
pub fn reference() -> Result<String> {
    let mut page = String::from(
        "# Settings\n\nLengths are logical pixels, and a step is 1/60 s. `glyphloom settings` prints this page.\n\n\
         In a running show, a *live* setting takes effect in the next step. A *layout* setting lays the show out again, and\n\
         the cloth keeps its motion. An *asset* setting loads a file or a font as well.\n",
    );
    for (table, rule, entries) in sections(&Settings::default())? {
        if !table.is_empty() {
            page += &format!("\n## [{table}]\n\n{}\n", rule.description());
        }
        page += "\n| Setting | Default | Allowed | Change | Meaning |\n|---|---|---|---|---|\n";
        for (name, rule, value) in entries {
            let default = match value {
                Some(Value::Float(number)) => format!("`{}`", (number * 1e4).round() / 1e4),
                Some(value) => format!("`{}`", value.to_string().replace('|', "\\|")),
                None => String::new(),
            };
            let key = if table.is_empty() { name.into() } else { format!("{table}.{name}") };
            let cost = match Setting::find(&key).map(|setting| setting.cost) {
                Some(Cost::Live) => "live",
                Some(Cost::Asset) => "asset",
                _ => "layout",
            };
            page += &format!("| `{name}` | {default} | {} | {cost} | {} |\n", rule.allowed(), rule.description());
        }
    }
    if let Some(block) = Rule::find("blocks.name") {
        let about = block.description().replace('\n', " ");
        page += &format!("\n## [blocks.NAME]\n\n{about}\n\n| Setting | Allowed | Meaning |\n|---|---|---|\n");
        for (name, rule) in block.children().filter(|(name, _)| Rule::find(&format!("text.{name}")).is_none()) {
            page += &format!("| `{name}` | {} | {} |\n", rule.allowed(), rule.description());
        }
    }
    for list in ["cue", "drive"] {
        let entry = Rule::entry_of(list);
        page += &format!("\n## [[{list}]]\n\n{}\n\n| Key | Allowed | Meaning |\n|---|---|---|\n", entry.description());
        for (name, rule) in entry.children() {
            let allowed = if ["from", "to"].contains(&name) { "a value of the setting".into() } else { rule.allowed() };
            page += &format!("| `{name}` | {allowed} | {} |\n", rule.description());
        }
    }
    Ok(page)
}
