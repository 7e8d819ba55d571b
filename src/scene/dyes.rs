//! Which dye colours what, and each one's colours as the settings have them now.

use crate::{
    atlas::Dye,
    colour::Colour,
    show::settings::{Blend, Settings},
};

/// The first of three, one for each level of energy.
pub const INK: u32 = 1;
pub const SECRET: u32 = 4;
pub const READOUT: u32 = 5;
pub const CALM: u32 = 6;
pub const LINE: u32 = 7;
pub const STRONG: u32 = 8;
pub const TRAIL: u32 = 9;
pub const HEAD: u32 = 10;

/// The colours of the ink's dyes. Every dye's first colour is its main one, and the readout's second is its halo.
pub const LEFT_FRINGE: usize = 1;
pub const RIGHT_FRINGE: usize = 2;
pub const GLOW: usize = 3;
pub const HALO: usize = 1;

pub fn write(settings: &Settings, dyes: &mut Vec<Dye>) {
    let Settings { ink, field, cells, secret, background, .. } = settings;
    let colours = [ink.colour, ink.left_colour, ink.right_colour, ink.glow_colour];
    let level = |opacity: f64| Dye { colours, opacity: opacity as f32 };
    // Over a plain ground, adding light is the same as painting with the sum.
    let cell = |colour: Colour| Dye::plain(if field.blend == Blend::Light { colour.plus(*background) } else { colour });
    dyes.clear();
    dyes.extend([
        Dye::WHITE,
        level(ink.rest_opacity),
        level(ink.stirred_opacity),
        level(ink.bright_opacity),
        Dye { opacity: 0.95, ..Dye::plain(secret.colour) },
        Dye { colours: [field.readout_colour, *background, *background, *background], opacity: 1.0 },
        cell(cells.calm_colour),
        cell(cells.line_colour),
        cell(cells.strong_colour),
        cell(cells.trail_colour),
        cell(cells.head_colour),
    ]);
}
