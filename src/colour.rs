//! Colours as shows write them, and pixels as both engines store them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Premultiplied `0xAARRGGBB` in encoded sRGB. Colour with zero alpha adds light.
pub type Pixel = u32;

/// An opaque sRGB colour, written in any way that CSS allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("format" = "colour"))]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const WHITE: Self = Self::hex(0xffffff);

    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }

    /// This colour's light added to another's.
    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel].saturating_add(other.0[channel])))
    }

    /// The colour a share of the way to another.
    pub fn toward(self, other: Self, share: f32) -> Self {
        let mix = |from: u8, to: u8| (f32::from(from) + (f32::from(to) - f32::from(from)) * share + 0.5) as u8;
        Self(std::array::from_fn(|channel| mix(self.0[channel], other.0[channel])))
    }

    /// Luma, from 0 to 1.
    pub fn lightness(self) -> f32 {
        luma(self.channels())
    }

    /// The ratio of two colours' luminances as WCAG defines it, from 1 to 21.
    pub fn contrast(self, other: Self) -> f32 {
        let [ours, theirs] = [self, other].map(|colour| luma(colour.channels().map(linear)) + 0.05);
        ours.max(theirs) / ours.min(theirs)
    }

    /// Itself, if large type in it can be read on a ground by WCAG's measure. Otherwise it is the clearest of some
    /// others, or black or white.
    pub fn legible_on(self, ground: Self, others: &[Self]) -> Self {
        let clearest = |colours: &[Self]| {
            let best = colours.iter().copied().max_by(|a, b| a.contrast(ground).total_cmp(&b.contrast(ground)));
            best.filter(|colour| colour.contrast(ground) >= 3.0)
        };
        [&[self], others, &[Self::hex(0x16161a), Self::WHITE]].into_iter().find_map(clearest).unwrap_or(self)
    }

    /// Red, green, blue and alpha, from 0 to 1.
    pub fn channels(self) -> [f32; 4] {
        let [red, green, blue] = self.0.map(|channel| f32::from(channel) / 255.0);
        [red, green, blue, 1.0]
    }

    pub fn pixel(self, opacity: f32) -> Pixel {
        pack(self.channels().map(|channel| channel * opacity))
    }
}

/// The light that an encoded level from 0 to 1 stands for.
pub fn linear(level: f32) -> f32 {
    if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) }
}

pub fn luma([red, green, blue, _]: [f32; 4]) -> f32 {
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// A colour, or `none`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("format" = "colour-or-none"))]
pub struct Fill(pub Option<Colour>);

impl TryFrom<String> for Fill {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(if text.eq_ignore_ascii_case("none") { None } else { Some(text.try_into()?) }))
    }
}

impl From<Fill> for String {
    fn from(Fill(colour): Fill) -> Self {
        colour.map_or("none".into(), Self::from)
    }
}

/// Packs red, green, blue and alpha, each from 0 to 1.
pub fn pack(channels: [f32; 4]) -> Pixel {
    let [red, green, blue, alpha] = channels.map(|channel| (channel * 255.0 + 0.5) as u8);
    u32::from_be_bytes([alpha, red, green, blue])
}

impl TryFrom<String> for Colour {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match csscolorparser::parse(&text).map(|colour| colour.to_rgba8()) {
            Ok([red, green, blue, u8::MAX]) => Ok(Self([red, green, blue])),
            _ => Err("expected an opaque colour such as \"#39ff14\""),
        }
    }
}

impl From<Colour> for String {
    fn from(colour: Colour) -> Self {
        colour.to_string()
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(formatter, "#{red:02x}{green:02x}{blue:02x}")
    }
}
