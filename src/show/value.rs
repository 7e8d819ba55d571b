//! What a setting can hold, in one type, and the table that reads and writes any setting by it.

use std::sync::Arc;

use serde::{Deserialize, Serialize, de::IntoDeserializer};

use super::{
    palette::Palette,
    settings::{Align, Blend, ColourBy, Kind, Pins, SETTINGS, Settings, ShowKeys, Spacing, Texture, Turn, Valign},
    time::Time,
};
use crate::{
    colour::{Colour, Fill},
    sigil,
};

/// What it takes to change a setting while a show runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    /// It takes effect in the next step, with no allocation.
    Live,
    /// The show is laid out again, and the cloth's motion carries over.
    Layout,
    /// A file or a font is loaded too.
    Asset,
}

/// Cloning one allocates nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    Flag(bool),
    Whole(u32),
    Number(f64),
    Colour(Colour),
    Fill(Fill),
    Palette(Palette),
    Text(Arc<str>),
    Wholes(Arc<[u32]>),
    Rectangle([f64; 4]),
    Texts(Arc<[String]>),
    /// A table whose keys the user chooses.
    Table(Arc<toml::Table>),
    Tables(Arc<[toml::Table]>),
    Time(Time),
}

impl Value {
    /// The value a share of the way to another. It is none for values that have nothing between them.
    pub fn toward(&self, other: &Self, share: f64) -> Option<Self> {
        let mix = |from: f64, to: f64| (from + (to - from) * share).clamp(from.min(to), from.max(to));
        Some(match (self, other) {
            (Self::Number(from), Self::Number(to)) => Self::Number(mix(*from, *to)),
            (Self::Whole(from), Self::Whole(to)) => Self::Whole(mix((*from).into(), (*to).into()).round() as u32),
            (Self::Colour(from), Self::Colour(to)) => Self::Colour(from.toward(*to, share as f32)),
            (Self::Fill(Fill(from)), Self::Fill(Fill(to))) => {
                Self::Fill(Fill(Some((*from)?.toward((*to)?, share as f32))))
            }
            (Self::Palette(from), Self::Palette(to)) => Self::Palette(from.toward(to, share as f32)?),
            _ => return None,
        })
    }
}

pub struct Setting {
    pub key: &'static str,
    pub cost: Cost,
    pub read: fn(&Settings) -> Value,
    /// The value must have come from `read` or `parse`.
    pub write: fn(&mut Settings, &Value),
    pub differs: fn(&Settings, &Settings) -> bool,
    /// Takes a value that the schema has accepted.
    pub(super) parse: fn(toml::Value) -> Result<Value, toml::de::Error>,
}

impl Setting {
    pub fn find(key: &str) -> Option<&'static Self> {
        SETTINGS.iter().find(|setting| setting.key == key)
    }
}

impl PartialEq for Setting {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl std::fmt::Debug for Setting {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.key)
    }
}

/// A type that a setting can have.
pub trait Held {
    fn value(&self) -> Value;
    fn assign(&mut self, value: &Value);
}

macro_rules! held {
    ($($kind:ty as $variant:ident: $out:expr, $back:expr;)*) => {$(
        impl Held for $kind {
            fn value(&self) -> Value {
                Value::$variant($out(self))
            }

            fn assign(&mut self, value: &Value) {
                if let Value::$variant(inner) = value {
                    *self = $back(inner);
                }
            }
        }
    )*};
}

held! {
    bool as Flag: Clone::clone, Clone::clone;
    u32 as Whole: Clone::clone, Clone::clone;
    f64 as Number: Clone::clone, Clone::clone;
    Colour as Colour: Clone::clone, Clone::clone;
    Fill as Fill: Clone::clone, Clone::clone;
    Palette as Palette: Clone::clone, Clone::clone;
    [f64; 4] as Rectangle: Clone::clone, Clone::clone;
    Option<bool> as Flag: |it: &Option<bool>| *it == Some(true), |it: &bool| Some(*it);
    String as Text: |it: &String| it.as_str().into(), |it: &Arc<str>| it.to_string();
    Vec<u32> as Wholes: |it: &Vec<u32>| it.as_slice().into(), |it: &Arc<[u32]>| it.to_vec();
    Vec<String> as Texts: |it: &Vec<String>| it.as_slice().into(), |it: &Arc<[String]>| it.to_vec();
    toml::Table as Table: |it: &toml::Table| Arc::new(it.clone()), |it: &Arc<toml::Table>| (**it).clone();
    Vec<toml::Table> as Tables: |it: &Vec<toml::Table>| it.as_slice().into(), |it: &Arc<[toml::Table]>| it.to_vec();
    Time as Time: Clone::clone, Clone::clone;
    Turn as Text: name_of, choice_named;
    ShowKeys as Text: name_of, choice_named;
    Valign as Text: name_of, choice_named;
    Spacing as Text: name_of, choice_named;
    ColourBy as Text: name_of, choice_named;
    Kind as Text: name_of, choice_named;
    Pins as Text: name_of, choice_named;
    Texture as Text: name_of, choice_named;
    Blend as Text: name_of, choice_named;
    Align as Text: name_of, choice_named;
    sigil::Method as Text: name_of, choice_named;
}

fn name_of(choice: &impl Serialize) -> Arc<str> {
    toml::Value::try_from(choice).ok().and_then(|name| Some(name.as_str()?.into())).unwrap_or_default()
}

fn choice_named<'a, T: Deserialize<'a> + Default>(name: &'a Arc<str>) -> T {
    T::deserialize(IntoDeserializer::<serde::de::value::Error>::into_deserializer(&**name)).unwrap_or_default()
}
