//! Sigils: an intent is reduced to its distinct consonants, and a method turns those into one figure of lines.
//!
//! Every method yields polylines, so fitting, joining, stroking and export are shared.

mod lines;
mod outline;
mod spare;
mod svg;
mod tables;
#[cfg(test)]
mod tests;
mod trace;
mod xor;

use anyhow::{Result, ensure};
use lines::Polyline;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use svg::figure_size;
use zeno::Point;

/// The sigil's ink, as sRGB.
pub const COLOUR: [u8; 3] = [0xcd, 0x58, 0x60];

/// How far caps and corners can reach past the ends of the lines, in stroke widths.
pub const OVERHANG: f32 = outline::MITRE_LIMIT / 2.0;

const MAX_INTENT_BYTES: usize = 4096;

/// How letters become a figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "native", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Angular letters, each turned a little, drawn on top of one another.
    #[default]
    Spare,
    /// The edge of what is left when the letters' bitmaps cancel one another.
    Xor,
    /// A line from letter to letter on a circle of the alphabet.
    Wheel,
    /// A line through the 3 by 3 magic square of Saturn.
    Saturn,
    /// A line through the 4 by 4 magic square of Jupiter.
    Jupiter,
    /// A line through the 5 by 5 magic square of Mars.
    Mars,
    /// A line through the 6 by 6 magic square of the Sun.
    Sun,
    /// A line through the 7 by 7 magic square of Venus.
    Venus,
    /// A line through the 8 by 8 magic square of Mercury.
    Mercury,
    /// A line through the 9 by 9 magic square of the Moon.
    Moon,
    /// A line from petal to petal on the rose of the Rose Cross.
    RoseCross,
}

/// Everything but the intent that decides a sigil's shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    /// How letters become a figure.
    pub method: Method,
    /// Mirror the figure onto itself, so that left and right match.
    pub reflect: bool,
    /// Link all strokes into one unbroken path.
    pub join: bool,
}

/// A finished figure. It does not keep its intent.
#[derive(Clone, Debug, PartialEq)]
pub struct Sigil {
    letters: String,
    strokes: Vec<Vec<[f32; 2]>>,
}

impl Sigil {
    /// Draws the sigil of `intent`. Fails if the intent is over 4,096 bytes or has no consonant.
    pub fn new(intent: &str, style: Style) -> Result<Self> {
        let bytes = intent.len();
        ensure!(bytes <= MAX_INTENT_BYTES, "the intent is {bytes} bytes long, and the limit is {MAX_INTENT_BYTES}");
        let letters = surviving_letters(intent);
        ensure!(
            !letters.is_empty(),
            "no letter is left of the intent once vowels, digits and symbols are removed: it needs a consonant"
        );
        let mut figure = draw(letters.as_bytes(), style)?;
        if style.join {
            // A bowed link can leave the bounding box.
            figure = lines::fit(lines::join(figure));
        }
        let strokes = figure.iter().map(|line| line.iter().map(|point| [point.x, point.y]).collect()).collect();
        Ok(Self { letters, strokes })
    }

    /// The intent's consonants, in capitals, each once, in order of first appearance.
    pub fn letters(&self) -> &str {
        &self.letters
    }

    /// Polylines with y down, centred on their bounding box, whose longer side spans -0.5 to 0.5.
    ///
    /// A closed one repeats its first point. No stretch of line is drawn twice.
    #[cfg(test)]
    pub fn strokes(&self) -> &[Vec<[f32; 2]>] {
        &self.strokes
    }

    /// A square SVG page `size_mm` wide, of strokes only, with the figure shrunk so that no ink is clipped.
    ///
    /// The size is held between 0.1 mm and a kilometre, and the stroke between 0.001 mm and half the size.
    pub fn svg(&self, size_mm: f32, stroke_mm: f32) -> String {
        svg::page(&self.strokes, size_mm, stroke_mm)
    }

    /// The ink of a pen `stroke` wide, in the space of [`strokes`](Self::strokes), to be filled non-zero.
    ///
    /// It reaches at most [`OVERHANG`] times `stroke` past the lines. A width that is not positive gives nothing.
    pub fn outline(&self, stroke: f32) -> Vec<zeno::Command> {
        outline::ink(&self.strokes, stroke)
    }
}

fn surviving_letters(intent: &str) -> String {
    // Symbols go first: transliteration would spell out their names.
    let latin = intent.chars().filter(|c| c.is_alphabetic()).filter_map(deunicode::deunicode_char).flat_map(str::chars);
    let mut letters = String::new();
    for letter in latin.map(|c| c.to_ascii_uppercase()) {
        if letter.is_ascii_uppercase() && !"AEIOU".contains(letter) && !letters.contains(letter) {
            letters.push(letter);
        }
    }
    letters
}

/// The fitted figure, with nothing doubled.
fn draw(letters: &[u8], style: Style) -> Result<Vec<Polyline>> {
    let traced = |place: &dyn Fn(u8) -> Point| trace::figure(letters.iter().map(|&letter| place(letter)).collect());
    let on_square = |square: tables::Square| traced(&|letter| tables::square_cell(square, letter));
    // Each is about a unit wide, around its own middle.
    let mut figure = match style.method {
        Method::Spare => lines::fit(spare::figure(letters)),
        Method::Xor => lines::fit(xor::figure(letters, style.reflect)?),
        Method::Wheel => traced(&tables::wheel_spoke),
        Method::Saturn => on_square(tables::SATURN),
        Method::Jupiter => on_square(tables::JUPITER),
        Method::Mars => on_square(tables::MARS),
        Method::Sun => on_square(tables::SUN),
        Method::Venus => on_square(tables::VENUS),
        Method::Mercury => on_square(tables::MERCURY),
        Method::Moon => on_square(tables::MOON),
        Method::RoseCross => traced(&tables::rose_petal),
    };
    // The bitmap was mirrored before its edge was traced.
    if style.reflect && style.method != Method::Xor {
        figure.extend(lines::transform(figure.clone(), |point| Point::new(-point.x, point.y)));
    }
    Ok(lines::fit(lines::without_overlaps(&figure)))
}
