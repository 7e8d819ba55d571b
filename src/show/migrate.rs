//! Brings a show of any released format up to today's, so that it keeps its picture.

use toml::{Table, Value};

use super::{presets, schema::Fault, settings::VERSION};

/// Each takes a show from one format to the next, starting from format 1.
const MIGRATIONS: [fn(&mut Table); VERSION as usize - 1] = [from_format_1];

pub fn to_latest(mut table: Table) -> Result<Table, Fault> {
    // Format 1 let the version be left out. One that is not a version is reported with the other settings.
    let version = table.get("version").map_or(Some(1), Value::as_integer).filter(|version| *version >= 1);
    let Some(version) = version else { return Ok(table) };
    // A newer show may have keys that this release lacks, so its version is the thing to report.
    let Some(migrations) = MIGRATIONS.get(version as usize - 1..) else {
        let problem = format!("this show is format {version}, and this glyphloom reads up to {VERSION}; upgrade it");
        return Err(Fault { key: "version".into(), problem });
    };
    migrations.iter().for_each(|migrate| migrate(&mut table));
    table.insert("version".into(), VERSION.into());
    Ok(table)
}

fn from_format_1(table: &mut Table) {
    keep_strong_wind(table);
    keep_three_levels(table);
    keep_classic_preset(table);
}

fn keep_classic_preset(table: &mut Table) {
    let Some(Value::String(preset)) = table.get_mut("extends") else { return };
    let classic = format!("{}-classic", preset.to_lowercase());
    if presets::source(&classic).is_some() {
        *preset = classic;
    }
}

/// Jumping between levels looks like a false bold only in a light face, so the built-in bold one keeps its picture.
fn keep_three_levels(table: &mut Table) {
    let text = |name: &str| table.get("text").and_then(|text| text.get(name));
    let has_own_font = text("font").and_then(Value::as_str).is_some_and(|font| !font.is_empty());
    let is_light = has_own_font || text("bold").and_then(Value::as_bool) == Some(false);
    let extends_a_later_preset =
        matches!(table.get("extends").and_then(Value::as_str), Some("poem" | "banner" | "flag" | "lyrics"));
    if !is_light
        && !extends_a_later_preset
        && let Some(ink) = table.entry("ink").or_insert(Table::new().into()).as_table_mut()
    {
        ink.entry("smooth").or_insert(false.into());
    }
}

/// A show that chose a stronger wind than any preset's blew its words where it meant to, so it gets no shelter.
fn keep_strong_wind(table: &mut Table) {
    const STRONGEST_PRESET_WIND: f64 = 0.007;
    let Some(wind) = table.get_mut("wind").and_then(Value::as_table_mut) else { return };
    let strength = wind.get("strength").and_then(|it| it.as_float().or(it.as_integer().map(|whole| whole as f64)));
    if strength > Some(STRONGEST_PRESET_WIND) {
        wind.entry("shelter").or_insert(false.into());
    }
}
