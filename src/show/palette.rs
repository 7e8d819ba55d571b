//! A few colours that restyle a whole show. They replace a preset's colours, and never the user's own.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    settings::{Blend, Settings},
    value::{Held, Setting, Value},
};
use crate::colour::{Colour, Fill};

pub const MOST_COLOURS: usize = 8;

/// The ground, the ink and any accents; or nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Colour>", into = "Vec<Colour>")]
pub struct Palette {
    colours: [Colour; MOST_COLOURS],
    count: usize,
}

impl Palette {
    pub fn colours(&self) -> &[Colour] {
        &self.colours[..self.count]
    }

    /// A colour that this one lacks starts from its last.
    pub fn toward(&self, other: &Self, share: f32) -> Option<Self> {
        let (last, _) = self.colours().last().zip(other.colours().last())?;
        let colours = std::array::from_fn(|index| match index < other.count {
            true => self.colours().get(index).unwrap_or(last).toward(other.colours[index], share),
            false => Colour::default(),
        });
        Some(Self { colours, count: other.count })
    }
}

impl TryFrom<Vec<Colour>> for Palette {
    type Error = &'static str;

    fn try_from(given: Vec<Colour>) -> Result<Self, Self::Error> {
        if given.len() == 1 || given.len() > MOST_COLOURS {
            return Err("expected a ground, an ink and up to six accents");
        }
        let mut colours = [Colour::default(); MOST_COLOURS];
        colours[..given.len()].copy_from_slice(&given);
        Ok(Self { colours, count: given.len() })
    }
}

impl From<Palette> for Vec<Colour> {
    fn from(palette: Palette) -> Self {
        palette.colours().to_vec()
    }
}

/// The colours that every role is mixed from.
struct Scheme {
    ground: Colour,
    ink: Colour,
    /// The mark and the packets.
    accent: Colour,
    /// The field's lines.
    second: Colour,
    /// A fabric. With no accent, it stays near the ground so that the ink shows on it.
    cloth: Colour,
    /// From 0 for light ink on a dark ground, to 1 for dark ink on a light one.
    paleness: f32,
}

impl Scheme {
    fn of(palette: &Palette) -> Option<Self> {
        let &[ground, ink, ref accents @ ..] = palette.colours() else { return None };
        let accent = accents.first().copied().unwrap_or(ground.toward(ink, 0.42));
        let second = accents.get(1).copied().unwrap_or(accent.toward(ink, 0.55));
        let paleness = (0.5 + 4.0 * (ground.lightness() - ink.lightness())).clamp(0.0, 1.0);
        let cloth = accents.first().copied().unwrap_or(ground.toward(ink, 0.22 - 0.14 * paleness));
        Some(Self { ground, ink, accent, second, cloth, paleness })
    }
}

const ROLE_COUNT: usize = 15;
type Mix = fn(&Scheme) -> Value;

/// Each setting that a palette decides, and how.
static ROLES: LazyLock<[(&Setting, Mix); ROLE_COUNT]> = LazyLock::new(|| {
    static COVERING: LazyLock<Value> = LazyLock::new(|| Blend::Ink.value());
    LazyLock::force(&COVERING);
    let roles: [(&str, Mix); ROLE_COUNT] = [
        ("background", |it| it.ground.value()),
        // Added light would tint the palette's colours with the ground, and cannot show on a pale one.
        ("field.blend", |_| COVERING.clone()),
        ("field.readout_colour", |it| it.accent.toward(it.ink, 0.4).value()),
        ("cells.calm_colour", |it| it.ground.toward(it.second, 0.5).value()),
        ("cells.line_colour", |it| it.second.value()),
        ("cells.strong_colour", |it| it.second.toward(it.ink, 0.6).value()),
        ("cells.trail_colour", |it| it.accent.toward(it.ink, 0.15).value()),
        ("cells.head_colour", |it| it.ink.value()),
        ("cloth.colour", |it| Fill(Some(it.cloth)).value()),
        ("ink.colour", |it| it.ink.value()),
        ("ink.left_colour", |it| it.accent.toward(it.ground, 0.45 * it.paleness).value()),
        ("ink.right_colour", |it| it.second.toward(it.ground, 0.3 + 0.3 * it.paleness).value()),
        // Round dark ink, a glow would be a smudge.
        ("ink.glow_colour", |it| it.ink.toward(it.accent, 0.3).toward(it.ground, it.paleness).value()),
        ("mark.colour", |it| it.accent.toward(it.ground, 0.25 * it.paleness).value()),
        ("secret.colour", |it| it.accent.toward(it.ink, 0.2).value()),
    ];
    roles.map(|(key, mix)| (Setting::find(key).expect("every role is a setting"), mix))
});

pub fn roles() -> impl Iterator<Item = &'static Setting> {
    ROLES.iter().map(|(setting, _)| *setting)
}

/// What each role is without a palette. It is none for one that the user has set.
#[derive(Clone, Debug)]
pub struct Unpainted([Option<Value>; ROLE_COUNT]);

impl Unpainted {
    /// Lets a palette replace every colour that the settings have now.
    pub fn of(settings: &Settings) -> Self {
        Self(ROLES.each_ref().map(|(setting, _)| Some((setting.read)(settings))))
    }

    /// Keeps any palette off a setting from now on.
    pub fn claim(&mut self, setting: &Setting) {
        if let Some(role) = roles().position(|role| std::ptr::eq(role, setting)) {
            self.0[role] = None;
        }
    }

    pub fn is_claimed(&self, key: &str) -> bool {
        roles().zip(&self.0).any(|(role, unpainted)| role.key == key && unpainted.is_none())
    }

    pub fn paint(&self, settings: &mut Settings) {
        let scheme = Scheme::of(&settings.palette);
        for ((setting, mix), unpainted) in ROLES.iter().zip(&self.0) {
            if let Some(unpainted) = unpainted {
                (setting.write)(settings, &scheme.as_ref().map_or_else(|| unpainted.clone(), mix));
            }
        }
    }
}
