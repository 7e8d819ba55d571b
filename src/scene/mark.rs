//! The mark's picture: a sigil or a short text, drawn at the size that it is shown, so it is sharp at any scale.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use zeno::Transform;

use super::{Hanging, Viewport, passage::in_table};
use crate::{
    atlas::{Atlas, Shape},
    image::Image,
    show::Show,
    sigil::{self, Sigil},
    text::{Missing, Typeface},
};

/// The mark of a show that names neither a text nor an intent.
const DEFAULT_TEXT: &str = "&";
/// The most of the canvas that a mark may take, which leaves it room to breathe and lean.
const LARGEST: f64 = 0.92;
/// Text is outlined at this size, then scaled.
const OUTLINE_SIZE: f32 = 512.0;

pub struct Mark {
    pub atlas: Arc<Atlas>,
    /// Half its width and height, in device pixels.
    pub reach: [f32; 2],
}

#[derive(Clone, PartialEq)]
enum Figure {
    Text(String, Typeface),
    Intent(String),
    Image(Arc<Image>),
}

#[derive(Clone, PartialEq)]
pub struct Recipe {
    figure: Figure,
    style: sigil::Style,
    stroke: f32,
    /// The box that it must fit, in device pixels.
    room: [f32; 2],
}

impl Recipe {
    pub fn new(show: &Show, viewport: Viewport, cloth: Option<&Hanging>) -> Result<Option<Self>> {
        let mark = &show.settings.mark;
        if !mark.enabled {
            return Ok(None);
        }
        let figure = match (mark.intent.as_str(), mark.text.as_str()) {
            _ if !mark.image.is_empty() => Figure::Image(show.assets.image(&mark.image).context("mark.image")?),
            ("", text) => {
                let text = if text.is_empty() { DEFAULT_TEXT } else { text };
                Figure::Text(text.replace(char::is_control, " "), in_table(show.plain_face(&mark.font, true), "mark")?)
            }
            (intent, _) => Figure::Intent(intent.to_owned()),
        };
        let canvas = viewport.area;
        let area = cloth.map_or(canvas, Hanging::size);
        let room = [0, 1].map(|axis| viewport.device((area[axis] * mark.size).min(canvas[axis] * LARGEST)));
        let style = sigil::Style { method: mark.method, reflect: mark.reflect, join: mark.join };
        Ok(Some(Self { figure, style, stroke: mark.stroke as f32, room }))
    }

    /// The mark as the sigil of a message, or as it is if the message makes none.
    pub fn sigil_of(&self, intent: &str) -> Result<Mark> {
        let figure = Figure::Intent(intent.chars().take(500).collect());
        let by =
            |method| Mark::new(&Self { figure: figure.clone(), style: sigil::Style { method, ..self.style }, ..*self });
        // Spare's method needs a consonant; the wheel takes any letter.
        by(self.style.method).or_else(|_| by(sigil::Method::Wheel)).or_else(|_| Mark::new(self))
    }
}

impl Mark {
    pub fn new(recipe: &Recipe) -> Result<Self> {
        let mut shape = Shape::outlined(match &recipe.figure {
            Figure::Image(image) => {
                let bitmap = image.within(recipe.room, None).context("mark.image")?;
                let reach = bitmap.size.map(|side| side as f32 / 2.0);
                let atlas = Atlas::of_large(Shape::pictured(bitmap)).context("mark.image")?;
                return Ok(Self { atlas: Arc::new(atlas), reach });
            }
            Figure::Intent(intent) => Sigil::new(intent, recipe.style).context("mark.intent")?.outline(recipe.stroke),
            Figure::Text(text, face) => {
                let mut missing = Missing::default();
                let outline = face.line(text, OUTLINE_SIZE, &mut missing).outline;
                missing.report();
                outline
            }
        });
        let [left, top, right, bottom] = shape.bounds();
        ensure!(right > left && bottom > top, "mark.text has no outline to draw; spaces and colour emoji have none");
        let scale = (recipe.room[0] / (right - left)).min(recipe.room[1] / (bottom - top));
        shape.transform(Transform::translation(-(left + right) / 2.0, -(top + bottom) / 2.0).then_scale(scale, scale));
        let reach = [right - left, bottom - top].map(|side| side * scale / 2.0);
        Ok(Self { atlas: Arc::new(Atlas::of_large(shape).context("mark")?), reach })
    }
}
