//! Which dye colours what, and each one's colours as the settings have them now.

use crate::{
    atlas::Dye,
    colour::Colour,
    show::settings::{self, Blend, Settings},
};

pub const SECRET: u32 = 1;
pub const READOUT: u32 = 2;
pub const CALM: u32 = 3;
pub const LINE: u32 = 4;
pub const STRONG: u32 = 5;
pub const TRAIL: u32 = 6;
pub const HEAD: u32 = 7;
/// From here on, each of a scene's inks has a dye for each level of energy.
const FIRST_INK: u32 = 8;

/// The colours of the ink's dyes. Every dye's first colour is its main one, and the readout's second is its halo.
pub const LEFT_FRINGE: usize = 1;
pub const RIGHT_FRINGE: usize = 2;
pub const GLOW: usize = 3;
pub const HALO: usize = 1;

/// Where some letters get their colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ink {
    Main,
    /// One of the colours that words or lines take in turn.
    Turn(usize),
    /// A block's own, which is never dimmed.
    Own(Colour),
}

pub fn level_count(ink: &settings::Ink) -> u32 {
    if ink.smooth { 6 } else { 3 }
}

/// The energy at which the levels start, and the levels gained for each unit more.
pub fn level_rule(ink: &settings::Ink) -> [f64; 2] {
    let (stirred, bright) = (ink.stirred_above, ink.bright_above.max(ink.stirred_above * 1.001));
    let (first, last) = if ink.smooth { (0.9 * stirred, 1.1 * bright) } else { (stirred, bright) };
    let step = (last - first) / f64::from(level_count(ink) - 2);
    [first - step, 1.0 / step]
}

/// The dye of one of a scene's inks at rest.
pub fn of_ink(number: usize, levels: u32) -> u32 {
    FIRST_INK + number as u32 * levels
}

/// Which of a scene's inks a dye belongs to, if any.
pub fn ink_of(dye: u32, levels: u32) -> Option<usize> {
    Some((dye.checked_sub(FIRST_INK)? / levels) as usize)
}

/// The palette less its ground, or else three of the show's colours.
pub fn turn_count(settings: &Settings) -> usize {
    settings.palette.colours().len().checked_sub(1).unwrap_or(3)
}

fn colour_in_turn(settings: &Settings, turn: usize) -> Colour {
    let own = [settings.ink.colour, settings.mark.colour, settings.cells.trail_colour];
    let colours = settings.palette.colours().get(1..).unwrap_or(&own);
    colours[turn % colours.len()]
}

pub fn write(settings: &Settings, inks: &[Ink], dyes: &mut Vec<Dye>) {
    let Settings { ink, field, cells, secret, background, .. } = settings;
    // Over a plain ground, adding light is the same as painting with the sum.
    let cell = |colour: Colour| Dye::plain(if field.blend == Blend::Light { colour.plus(*background) } else { colour });
    dyes.clear();
    dyes.extend([
        Dye::WHITE,
        Dye { opacity: 0.95, ..Dye::plain(secret.colour) },
        Dye { colours: [field.readout_colour, *background, *background, *background], opacity: 1.0 },
        cell(cells.calm_colour),
        cell(cells.line_colour),
        cell(cells.strong_colour),
        cell(cells.trail_colour),
        cell(cells.head_colour),
    ]);
    let levels = level_count(ink);
    let opacity_at = |level: u32| {
        let energy = 2.0 * f64::from(level) / f64::from(levels - 1);
        let rise = (ink.stirred_opacity - ink.rest_opacity) * energy.min(1.0);
        ink.rest_opacity + rise + (ink.bright_opacity - ink.stirred_opacity) * (energy - 1.0).max(0.0)
    };
    for source in inks {
        let colour = match *source {
            Ink::Main => ink.colour,
            Ink::Turn(turn) => colour_in_turn(settings, turn),
            Ink::Own(colour) => colour,
        };
        let colours = [colour, ink.left_colour, ink.right_colour, ink.glow_colour];
        let opacity = |level| if matches!(source, Ink::Own(_)) { 1.0 } else { opacity_at(level) as f32 };
        dyes.extend((0..levels).map(|level| Dye { colours, opacity: opacity(level) }));
    }
}
