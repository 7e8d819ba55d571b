//! A text or an image in its box, with every setting resolved: the main text, or a block.

use std::{ops::Range, sync::Arc};

use anyhow::{Context, Result, ensure};

use super::{
    cloth::TALL_PITCH,
    dyes::{self, Ink},
};
use crate::{
    colour::Colour,
    image::Image,
    limits,
    show::{
        Block, Show,
        settings::{self, ColourBy, Kind, Text, WHOLE_BOX},
    },
    text::{self, Spacing, Typeface, page::Format, script},
};

/// In ems: the leading of type that is not ruled by the cloth, and the least that the cloth may rule.
const USUAL_LEADING: f64 = 1.2;
const TIGHTEST_RULING: f64 = 1.15;
/// The share of a fabric's shorter side that is left bare round a text with no box.
const HEM: f64 = 0.06;

/// What boxes are shares of: the cloth's page, or the canvas. Lengths are logical pixels.
#[derive(Clone, Copy)]
pub struct Surface {
    pub size: [f64; 2],
    /// Left blank at each side.
    pub margin: f64,
    pub zoom: f64,
    pub row_pitch: Option<f64>,
}

impl Surface {
    /// A box's corner and its size.
    fn rectangle(&self, [left, top, right, bottom]: [f64; 4]) -> [[f64; 2]; 2] {
        let [width, height] = [self.size[0] - 2.0 * self.margin, self.size[1]];
        [[self.margin + left * width, top * height], [(right - left) * width, (bottom - top) * height]]
    }
}

#[derive(Clone, PartialEq)]
pub struct Passage {
    pub corner: [f64; 2],
    pub format: Format,
    pub text: Arc<str>,
    pub colour_by: ColourBy,
    /// Its inks, among the scene's.
    pub inks: Range<usize>,
    pub has_own_colour: bool,
}

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub corner: [f64; 2],
    pub area: [f64; 2],
    pub image: Arc<Image>,
    pub colour: Option<Colour>,
    /// The share of any spare room that lies to its left, and above it.
    pub lean: [f64; 2],
}

#[derive(Clone, PartialEq)]
pub enum Inset {
    Passage(Passage),
    Picture(Picture),
}

/// Every ink that a show's letters use.
pub fn inks(show: &Show) -> Vec<Ink> {
    let takes_turns = show
        .blocks
        .iter()
        .map(|block| &block.text)
        .chain([&show.settings.text])
        .any(|it| it.colour_by != ColourBy::None);
    let turns = (0..dyes::turn_count(&show.settings)).filter(|_| takes_turns).map(Ink::Turn);
    let own = show.blocks.iter().filter_map(|block| block.own.colour).map(Ink::Own);
    [Ink::Main].into_iter().chain(turns).chain(own).collect()
}

/// `table` is the one that holds the settings, for an error that starts with the name of one.
pub fn in_table<T>(outcome: Result<T>, table: &str) -> Result<T> {
    outcome.map_err(|error| anyhow::anyhow!("{table}.{error:#}"))
}

impl Passage {
    pub fn main(show: &Show, surface: Surface) -> Result<Self> {
        let settings = &show.settings.text;
        let has_hem = show.settings.cloth.kind == Kind::Fabric && settings.r#box == WHOLE_BOX;
        let [across, down] = surface.size.map(|side| HEM * surface.size[0].min(surface.size[1]) / side);
        let hemmed = has_hem.then(|| Text { r#box: [across, down, 1.0 - across, 1.0 - down], ..settings.clone() });
        let mut passage =
            in_table(Self::new(show, hemmed.as_ref().unwrap_or(settings), &show.text, None, surface), "text")?;
        passage.format.centres_block = settings.r#box == WHOLE_BOX;
        Ok(passage)
    }

    fn new(show: &Show, settings: &Text, words: &Arc<str>, colour: Option<Colour>, surface: Surface) -> Result<Self> {
        let cloth = &show.settings.cloth;
        let [corner, area] = surface.rectangle(settings.r#box);
        let mut style = show.style(settings, words)?;
        let is_grid = match settings.spacing {
            _ if settings.vertical => false,
            settings::Spacing::Auto => Typeface::new(style.clone())?.is_monospaced(),
            chosen => chosen == settings::Spacing::Grid,
        };
        // A ligature would light two letters for one, and would not open with the tracking.
        if !is_grid && (show.secret.is_some() || settings.tracking.abs() > 0.03) {
            style.features.splice(0..0, ["-liga", "-clig"].map(String::from));
        }
        let face = Typeface::new(style)?;

        // The cells keep their shape for type of any other size.
        let main_size = show.settings.text.size * cloth.cell_height;
        let usual_size = settings.size * cloth.cell_height * surface.zoom;
        let mut cell = (cloth.cell_width / main_size + settings.tracking).max(0.05);
        let room = (cell as f32 * text::CROWDING).max(text::MONOSPACED);
        let shrink = if is_grid && !face.is_monospaced() { f64::from(room / face.advance("W")).min(1.0) } else { 1.0 };
        cell /= shrink;
        let size = usual_size * shrink;

        let least_leading = if script::has_tall(words) { TALL_PITCH } else { TIGHTEST_RULING };
        let ruling = surface.row_pitch.map(|pitch| pitch / size).filter(|&ems| is_grid || ems >= least_leading - 1e-6);
        let ruling = ruling.filter(|_| settings.leading == 0.0 && !settings.fit && !settings.vertical);
        let leading = Some(settings.leading.max(0.3)).filter(|_| settings.leading > 0.0);
        let format = Format {
            face,
            area,
            size,
            spacing: match is_grid {
                true => Spacing::Grid { cell: cell as f32 },
                false => Spacing::Natural { tracking: settings.tracking as f32 },
            },
            leading: leading.or(ruling).unwrap_or(least_leading.max(USUAL_LEADING)),
            is_ruled: ruling.is_some(),
            is_vertical: settings.vertical,
            align: settings.align,
            valign: settings.valign,
            centres_block: false,
            repeat: settings.repeat && !settings.fit,
            balance: settings.balance && settings.align != settings::Align::Justify,
        };
        let growth = if cloth.proportional { surface.zoom } else { 1.0 };
        let sizes = settings.least_size * surface.zoom..=settings.greatest_size.max(settings.least_size) * growth;
        let (format, inset) = if settings.fit { format.fitted(words, sizes) } else { (format, [0.0; 2]) };
        let corner = [corner[0] + inset[0], corner[1] + inset[1]];
        let capacity = f64::from(format.measure()) * format.rows() as f64;
        ensure!(capacity <= limits::GLYPHS as f64, "size: a page would pass the limit of {} glyphs", limits::GLYPHS);

        let all = inks(show);
        let is_ours = |ink: &Ink| match (settings.colour_by, colour) {
            (ColourBy::None, Some(colour)) => *ink == Ink::Own(colour),
            (ColourBy::None, None) => *ink == Ink::Main,
            _ => matches!(ink, Ink::Turn(_)),
        };
        let first = all.iter().position(is_ours).unwrap_or(0);
        let inks = first..first + all[first..].iter().take_while(|ink| is_ours(ink)).count();
        Ok(Self {
            corner,
            format,
            text: words.clone(),
            colour_by: settings.colour_by,
            inks,
            has_own_colour: matches!(all[first], Ink::Own(_)),
        })
    }
}

impl Inset {
    pub fn new(show: &Show, block: &Block, surface: Surface) -> Result<Self> {
        let Block { key, own, text, words } = block;
        let surface = Surface { row_pitch: None, ..surface };
        if own.image.is_empty() {
            let passage = in_table(Passage::new(show, text, words, own.colour, surface), key)?;
            let mut pages = 0;
            passage.format.each_page(words, 0, |_| {
                pages += 1;
                pages < 2
            });
            if pages > 1 {
                log::warn!("{key}: not all of its words fit its box; enlarge the box, or make the type smaller");
            }
            return Ok(Self::Passage(passage));
        }
        let [corner, area] = surface.rectangle(text.r#box);
        let image = in_table(show.assets.image(&own.image).context("image"), key)?;
        let lean = [text.align.share().into(), text.valign.share()];
        Ok(Self::Picture(Picture { corner, area, image, colour: own.colour, lean }))
    }
}
