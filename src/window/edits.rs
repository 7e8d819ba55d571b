//! Live edits from the network. None may name a file, or make the show too heavy to draw.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use crate::{
    remote::Value,
    scene::Scene,
    show::{Layer, schema::Rule},
};

/// The latest value of each setting, so there are never more edits than settings.
#[derive(Default)]
pub struct Edits(BTreeMap<String, Layer>);

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, key: &str, value: Value) -> Result<()> {
        let names_file = key == "text.file" || key.ends_with(".font");
        ensure!(!names_file && !key.starts_with("secret"), "{key} cannot be set over the network");
        let kind = Rule::find(key).map(Rule::kind).filter(|kind| *kind != "object");
        let layer = match (value, kind) {
            (_, None) => bail!("a setting that does not exist was asked for"),
            // Faders send every value as a float.
            (Value::Number(number), Some("boolean")) => Layer::of(key, number >= 0.5),
            (Value::Number(number), Some("integer")) => Layer::of(key, number.round() as i64),
            (Value::Number(number), _) => Layer::of(key, number),
            (Value::Bool(flag), _) => Layer::of(key, flag),
            (Value::List(numbers), _) => Layer::of(key, numbers),
            (Value::Text(text), Some("string")) => Layer::of(key, text),
            (Value::Text(text), _) => Layer::of_text(key, &text),
        };
        // The value is left out of the error, so that a flood of bad ones is logged once.
        let allowed = || format!("{key}: expected {}", Rule::find(key).map(Rule::allowed).unwrap_or_default());
        self.0.insert(key.into(), layer.ok().with_context(allowed)?);
        Ok(())
    }

    /// The scene with every edit that it can take. Those are added to `live`, and the rest are logged.
    pub fn apply(self, earlier: &Scene, live: &mut Layer) -> Result<Scene> {
        let attempt = |edit: &Layer| {
            affordable(Scene::new(earlier.show.edited(edit)?, earlier.viewport, Some(earlier))?, earlier)
        };
        let mut accepted = Layer::default();
        self.0.values().for_each(|edit| accepted.apply(edit));
        let scene = attempt(&accepted).or_else(|_| {
            accepted = Layer::default();
            for edit in self.0.values() {
                let mut both = accepted.clone();
                both.apply(edit);
                match attempt(&both) {
                    Ok(_) => accepted = both,
                    Err(error) => log::warn!("OSC: {error:#}"),
                }
            }
            attempt(&accepted)
        })?;
        live.apply(&accepted);
        Ok(scene)
    }
}

/// A live edit may not make a show heavier than it was, beyond what any machine keeps up with.
fn affordable(scene: Scene, earlier: &Scene) -> Result<Scene> {
    let weigh = |scene: &Scene| {
        let crate::kernel::Params { cloth, field, .. } = scene.params;
        let particles = f64::from(cloth.grid[0] * cloth.grid[1]);
        let glyph = scene
            .typesetting
            .as_ref()
            .map_or(0.0, |it| f64::from(it.format.size) + 2.0 * scene.show.settings.ink.glow * scene.viewport.scale);
        [
            ("particles and passes", particles * f64::from(cloth.passes.max(10)), 1e6),
            ("packets", f64::from(field.packets), 1e5),
            ("cells", f64::from(field.grid[0] * field.grid[1]), 5e5),
            ("layers of ink", particles * glyph * glyph / scene.viewport.whole().area() as f64, 8.0),
        ]
    };
    for ((what, asked, allowed), (_, had, _)) in weigh(&scene).into_iter().zip(weigh(earlier)) {
        ensure!(asked <= had.max(allowed), "a live edit asked for too many {what}; set that in the show");
    }
    Ok(scene)
}
