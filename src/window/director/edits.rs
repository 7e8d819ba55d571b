//! Edits from the network. None may name a file, or make the show too heavy to draw.

use anyhow::{Context, Result, bail, ensure};

use crate::{
    remote::Value,
    scene::{Hanging, Viewport, field_rules},
    show::{
        Edit, Show,
        schema::Rule,
        settings::{Kind, Settings},
    },
    stage::Stage,
};

pub fn from_network(key: &str, value: Value) -> Result<Edit> {
    let names_file =
        [".file", ".font", ".fallback", ".image", ".sound", "cue", "drive"].iter().any(|ending| key.ends_with(ending));
    ensure!(!names_file && !key.starts_with("secret"), "{key} cannot be set over the network");
    let Some(rule) = Rule::find(key).filter(|rule| rule.kind() != "object") else {
        bail!("a setting that does not exist was asked for")
    };
    let edit = match (value, rule.kind()) {
        // Faders send every value as a float.
        (Value::Number(number), "boolean") => Edit::of(key, number >= 0.5),
        (Value::Number(number), "integer") => Edit::of(key, number.round() as i64),
        (Value::Number(number), _) => Edit::of(key, number),
        (Value::Bool(flag), _) => Edit::of(key, flag),
        (Value::List(numbers), _) => Edit::of(key, numbers),
        (Value::Text(text), "string") => Edit::of(key, text),
        (Value::Text(text), _) => Edit::parse(key, &text),
    };
    // The value is left out of the error, so that a flood of bad ones is logged once.
    edit.ok().with_context(|| format!("{key}: expected {}", rule.allowed()))
}

/// What a show costs to draw, with the most of each that any machine keeps up with.
fn weigh(settings: &Settings, cloth: Option<Hanging>, viewport: Viewport) -> [(&'static str, f64, f64); 5] {
    let field = settings.field.enabled.then(|| field_rules(settings, viewport, None));
    let particles = cloth.map_or(0.0, |cloth| f64::from(cloth.grid[0] * cloth.grid[1]));
    let glyph = settings.text.size * settings.cloth.cell_height + 2.0 * settings.ink.glow;
    // A fabric is one layer, whatever is printed on it.
    let glyph = if settings.cloth.kind == Kind::Fabric {
        settings.cloth.cell_width.max(settings.cloth.cell_height)
    } else {
        glyph
    };
    let glyph = glyph * cloth.map_or(0.0, |cloth| cloth.zoom) * viewport.scale;
    let of_block = |block: &toml::Value| block.get("least_size")?.clone().try_into::<f64>().ok();
    let least_type = settings.blocks.values().filter_map(of_block).fold(settings.text.least_size, f64::max);
    [
        ("pixels of type", least_type, 1024.0),
        ("particles and passes", particles * f64::from(settings.cloth.passes.max(10)), 1e6),
        ("packets", field.map_or(0.0, |field| field.packets.into()), 1e5),
        ("cells", field.map_or(0.0, |field| f64::from(field.grid[0]) * f64::from(field.grid[1])), 5e5),
        ("layers of ink", particles * glyph * glyph / viewport.whole().area() as f64, 8.0),
    ]
}

/// An edit may not make a show heavier than it was, beyond what any machine keeps up with.
fn check_affordable(settings: &Settings, cloth: Option<Hanging>, stage: &Stage) -> Result<()> {
    let viewport = stage.scene.viewport;
    let before = weigh(&stage.show.settings, stage.hanging(), viewport);
    for ((what, asked, allowed), (_, had, _)) in weigh(settings, cloth, viewport).into_iter().zip(before) {
        ensure!(asked <= had.max(allowed), "a live edit asked for too many {what}; set that in the show");
    }
    Ok(())
}

pub fn check_live(edit: &Edit, stage: &Stage) -> Result<()> {
    let mut show = stage.show.clone();
    show.write(edit);
    check_affordable(&show.settings, stage.hanging(), stage)
}

/// The show with every edit that it can take, and those edits. The rest are logged.
pub fn apply_affordable(edits: Vec<Edit>, stage: &Stage) -> Result<(Show, Vec<Edit>)> {
    let attempt = |edits: &[Edit]| {
        let show = stage.show.edited(edits)?;
        let cloth = show.settings.cloth.enabled.then(|| Hanging::new(&show, stage.scene.viewport)).transpose()?;
        check_affordable(&show.settings, cloth, stage).map(|()| show)
    };
    if let Ok(show) = attempt(&edits) {
        return Ok((show, edits));
    }
    let mut accepted = Vec::new();
    for edit in edits {
        accepted.push(edit);
        if let Err(error) = attempt(&accepted) {
            log::warn!("OSC: {error:#}");
            accepted.pop();
        }
    }
    Ok((attempt(&accepted)?, accepted))
}
