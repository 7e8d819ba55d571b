//! `glyphloom sigil`

use std::path::{Path, PathBuf};

use anyhow::Result;
use zeno::Transform;

use super::{misuse, puzzle::given_or_piped, say, values};
use crate::{
    atlas::{Shape, Window},
    colour::Pixel,
    export::{self, Format},
    files::{self, Guard, Kind},
    limits, sigil,
};

/// Rows drawn at a time.
const STRIP: u32 = 256;

#[derive(clap::Args)]
pub struct Sigil {
    /// A sentence, or - to read it from standard input
    intent: String,
    /// Write the sigil to an .svg or .png file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How the letters become a figure
    #[arg(long, default_value = "spare")]
    method: sigil::Method,
    /// Lay the figure's mirror image over it
    #[arg(long)]
    reflect: bool,
    /// Join the letters into one unbroken path
    #[arg(long)]
    join: bool,
    /// The side of the square picture, in millimetres
    #[arg(long, value_name = "MM", default_value = "100", value_parser = values::number(1.0..=10_000.0))]
    size_mm: f64,
    /// The width of the stroke, in millimetres
    #[arg(long, value_name = "MM", default_value = "1", value_parser = values::number(0.01..=2000.0))]
    stroke_mm: f64,
    /// The side of a PNG, in pixels
    #[arg(long, value_name = "N", default_value = "1024", value_parser = clap::value_parser!(u32).range(16..=i64::from(limits::CANVAS_SIDE)))]
    pixels: u32,
}

impl Sigil {
    pub fn run(self) -> Result<()> {
        if self.stroke_mm > self.size_mm / 5.0 {
            return Err(misuse("--stroke-mm can be at most a fifth of --size-mm"));
        }
        let style = sigil::Style { method: self.method, reflect: self.reflect, join: self.join };
        let sigil = sigil::Sigil::new(&given_or_piped(&self.intent)?, style)?;
        if let Some(path) = &self.output {
            Guard::reading(Some("-").filter(|_| self.intent == "-")).allow(path, Kind::Named)?;
            match Format::of(path) {
                Ok(Format::Svg) => files::write(path, &sigil.svg(self.size_mm as f32, self.stroke_mm as f32))?,
                Ok(Format::Png) => self.write_png(&sigil, path)?,
                _ => return Err(misuse("a sigil is written as .svg or .png")),
            }
        }
        say(sigil.letters())
    }

    /// The same picture as the SVG, on a clear ground.
    fn write_png(&self, sigil: &sigil::Sigil, path: &Path) -> Result<()> {
        let (side, stroke) = (self.pixels as f32, (self.stroke_mm / self.size_mm) as f32);
        let figure = sigil::figure_size(1.0, stroke);
        let mut shape = Shape::outlined(sigil.outline(stroke / figure));
        shape.transform(Transform::scale(figure * side, figure * side).then_translate(side / 2.0, side / 2.0));
        let [red, green, blue] = sigil::COLOUR;
        let dpi = f64::from(self.pixels) / self.size_mm * 25.4;
        export::png::write(path, [self.pixels; 2], true, Some(dpi), |rows| {
            (0..self.pixels).step_by(STRIP as usize).try_for_each(|top| {
                let window = Window { corner: [0, top as i32], size: [self.pixels, STRIP.min(self.pixels - top)] };
                let inked = |cover: u8| Pixel::from_le_bytes([red, green, blue, cover]);
                rows(&mut shape.coverage(window, 0.0).into_iter().map(inked).collect::<Vec<_>>())
            })
        })
    }
}
