//! The colours of a print's plates, as the settings and the puzzle have them now.

use bytemuck::Zeroable;

use super::{
    dyes::{self, Ink},
    texture,
};
use crate::{
    atlas::Dye,
    colour::{Colour, Pixel},
    kernel::{Paint, ROLE_COVER, ROLE_SECRET, ZONES},
    show::Show,
};

/// For hidden letters, where the palette's colour would not show.
const HIGHLIGHTS: [Colour; 2] = [Colour::hex(0xffd23c), Colour::hex(0x0038d8)];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pigment {
    Dye(u32),
    /// One of a picture's own, premultiplied.
    Fixed(Pixel),
    Grain,
}

/// What a paint is made from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Source {
    pigment: Pigment,
    /// As a glyph's.
    role: u32,
    /// As a casting's. Each block has paints of its own, so that it lies over those before it.
    block: u32,
}

impl Source {
    pub const GRAIN: Self = Self { pigment: Pigment::Grain, role: 0, block: u32::MAX };

    pub fn dyed(dye: u32, role: u32, block: u32) -> Self {
        Self { pigment: Pigment::Dye(dye), role, block }
    }

    pub fn in_colour(self, colour: Pixel) -> Self {
        Self { pigment: Pigment::Fixed(colour), ..self }
    }
}

/// A palette's inks are made for its ground. On a cloth where one would not show, the clearest other takes its place.
fn legible(show: &Show, inks: &[Ink], dye: u32, wanted: Colour) -> Colour {
    let settings = &show.settings;
    let palette = settings.palette.colours();
    let (under, others) =
        settings.cloth.colour.0.map_or((settings.background, palette), |it| (it, palette.get(..2).unwrap_or_default()));
    match dyes::ink_of(dye, dyes::level_count(&settings.ink)).map(|number| inks[number]) {
        Some(Ink::Main) if show.is_from_palette("ink.colour") => wanted.legible_on(under, others),
        Some(Ink::Turn(_)) if !palette.is_empty() => wanted.legible_on(under, others),
        None if show.is_from_palette("secret.colour") => wanted.legible_on(under, &HIGHLIGHTS),
        _ => wanted,
    }
}

pub fn write(show: &Show, inks: &[Ink], dyes: &[Dye], zones: &[f32], sources: &[Source], paints: &mut Vec<Paint>) {
    let settings = &show.settings;
    let paint = |&Source { pigment, role, block }: &Source| {
        let (colour, opacity) = match pigment {
            Pigment::Dye(number) => {
                let dye = dyes[number as usize];
                (legible(show, inks, number, dye.colours[0]).channels(), dye.opacity)
            }
            Pigment::Fixed(pixel) => (pixel.rotate_left(8).to_be_bytes().map(|level| f32::from(level) / 255.0), 1.0),
            Pigment::Grain => {
                ([0.0, 0.0, 0.0, 1.0], settings.cloth.colour.0.map_or(0.0, |_| texture::opacity(&settings.fabric)))
            }
        };
        let lit = zones[(role % ZONES) as usize];
        let shown = match role {
            ROLE_SECRET.. => lit,
            ROLE_COVER.. => 1.0 - lit,
            _ => 1.0,
        };
        Paint {
            colour: colour.map(|channel| channel * opacity * shown),
            stays: f32::from(block > 0),
            ..Zeroable::zeroed()
        }
    };
    paints.clear();
    paints.extend(sources.iter().map(paint));
}
