//! One font at one place on its axes, and the drawing of its glyphs.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    hash::{Hash, Hasher},
    sync::Arc,
};

use glyphon::cosmic_text::fontdb;
use harfrust::{Font, ShaperFont, Tag};
use swash::scale::{ScaleContext, StrikeWith};
use unicode_normalization::UnicodeNormalization;
use zeno::{PathData, Transform};

use super::{colour_glyph, naming::Cut, script};
use crate::atlas::{Bitmap, Shape};

/// Smaller type is fitted to the pixel grid.
const HINTED_BELOW: f32 = 20.0;
/// From a line's middle down to its baseline, in ems: half the height of a capital.
pub const BASELINE: f32 = 0.35;
/// The lean of a face that has no italic of its own.
const OBLIQUE_DEGREES: f32 = 12.0;
/// A colour glyph is a picture, and a larger one would take gigabytes.
const LARGEST_COLOUR_GLYPH: f32 = 8192.0;

pub struct FontData {
    bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    index: u32,
    font: Font,
    /// What the rasteriser knows it by.
    offset: u32,
    key: swash::CacheKey,
    pub is_monospaced: bool,
    pub has_colour: bool,
    is_italic: bool,
}

impl FontData {
    pub fn new(bytes: Arc<dyn AsRef<[u8]> + Send + Sync>, info: &fontdb::FaceInfo) -> Option<Self> {
        let font = Font::new(bytes.clone(), info.index).filter(|it| it.num_glyphs() > 0 && it.units_per_em() > 0)?;
        let parsed = swash::FontRef::from_index((*bytes).as_ref(), info.index as usize)?;
        let advance = |letter: char| parsed.glyph_metrics(&[]).advance_width(parsed.charmap().map(letter));
        let has_even_letters = parsed.charmap().map('W') != 0 && advance('W') == advance('i');
        Some(Self {
            index: info.index,
            font,
            offset: parsed.offset,
            key: parsed.key,
            is_monospaced: info.monospaced || has_even_letters,
            has_colour: parsed.color_strikes().len() + parsed.color_palettes().len() > 0,
            is_italic: info.style != fontdb::Style::Normal,
            bytes,
        })
    }

    /// The shaper takes a letter apart if the font has only its parts.
    pub fn covers(&self, text: &str) -> bool {
        let charmap = self.font.charmap();
        let has = |character: char| charmap.map_unicode(character).is_some_and(|glyph| glyph.to_u32() != 0);
        text.chars().all(|it| has(it) || script::is_ignorable(it) || it.is_whitespace() || it.nfd().all(has))
    }

    /// Whether every table is all there. A file that was cut off can still list them.
    pub fn is_whole(&self) -> bool {
        let bytes = (*self.bytes).as_ref();
        skrifa::FontRef::from_index(bytes, self.index).is_ok_and(|font| {
            let mut tables = font.table_directory.table_records().iter();
            tables.all(|table| table.offset() as usize + table.length() as usize <= bytes.len())
        })
    }

    pub fn has_axis(&self, tag: Tag) -> bool {
        self.font.axes().get_by_tag(tag).is_some()
    }

    pub fn has_feature(&self, tag: Tag) -> bool {
        self.parsed().features().any(|feature| feature.tag().to_be_bytes() == tag.to_be_bytes())
    }

    fn parsed(&self) -> swash::FontRef<'_> {
        swash::FontRef { data: (*self.bytes).as_ref(), offset: self.offset, key: self.key }
    }
}

pub struct Face {
    pub data: Arc<FontData>,
    pub font: Font,
    is_slanted: bool,
}

thread_local! {
    static RASTERISER: RefCell<ScaleContext> = RefCell::new(ScaleContext::new());
}

impl Face {
    pub fn new(data: Arc<FontData>, cut: Cut, axes: &[(Tag, f32)]) -> Self {
        let leans = cut.italic && !data.is_italic;
        let slant = [(Tag::new(b"ital"), 1.0), (Tag::new(b"slnt"), -OBLIQUE_DEGREES)];
        let slant = slant.into_iter().find(|(tag, _)| leans && data.has_axis(*tag));
        let place = [(Tag::new(b"wght"), f32::from(cut.weight))].into_iter().chain(slant).chain(axes.iter().copied());
        let font = data.font.instance_builder().variations(place).build();
        Self { data, font, is_slanted: leans && slant.is_none() }
    }

    /// With its origin on the baseline, at a size in device pixels.
    fn draw(&self, glyph: u32, size: f32) -> Shape {
        let coordinates = self.font.normalized_coords();
        let has_colour = self.data.has_colour && size <= LARGEST_COLOUR_GLYPH;
        let font =
            skrifa::FontRef::from_index((*self.data.bytes).as_ref(), self.data.index).ok().filter(|_| has_colour);
        if let Some(bitmap) = font.and_then(|font| colour_glyph::paint(&font, coordinates, glyph, size)) {
            return Shape::pictured(bitmap);
        }
        RASTERISER.with_borrow_mut(|context| {
            let builder = context.builder(self.data.parsed()).size(size).hint(size < HINTED_BELOW);
            let mut scaler = builder.normalized_coords(coordinates.iter().map(|it| it.to_bits())).build();
            let picture = has_colour.then(|| scaler.scale_color_bitmap(glyph as u16, StrikeWith::BestFit)).flatten();
            if let Some(picture) = picture.filter(|picture| !picture.data.is_empty()) {
                let place = picture.placement;
                let (corner, size) = ([place.left, -place.top], [place.width, place.height]);
                return Shape::pictured(Bitmap { corner, size, rgba: picture.data, original: None });
            }
            let outline = scaler.scale_outline(glyph as u16);
            let mut shape = Shape::outlined(outline.map(|it| it.path().commands().collect()).unwrap_or_default());
            let lean = if self.is_slanted { OBLIQUE_DEGREES.to_radians().tan() } else { 0.0 };
            shape.transform(Transform::new(1.0, 0.0, lean, -1.0, 0.0, 0.0));
            shape
        })
    }
}

/// How a figure stands in its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pose {
    Level,
    /// In a vertical line: standing, or lying on its right side.
    Upright,
    Turned,
}

/// The units of an em that a glyph's place is kept in, so that equal figures compare equal.
pub const EM: f32 = 65536.0;

/// The glyphs that stand for one stretch of text, and are drawn as one.
#[derive(Clone)]
pub struct Figure {
    pub face: Arc<Face>,
    /// Each with its place from the middle of the figure's advance.
    pub glyphs: Vec<(u32, [i32; 2])>,
    pub pose: Pose,
    /// A monospaced font often has no anchors for accents, so they are placed here.
    pub needs_stacking: bool,
}

impl PartialEq for Figure {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.face, &other.face) && self.glyphs == other.glyphs && self.pose == other.pose
    }
}

impl Eq for Figure {}

impl Hash for Figure {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.glyphs.hash(hasher);
    }
}

impl Figure {
    /// Whether it is the box that stands for a character that no font has.
    pub fn is_missing(&self) -> bool {
        self.glyphs.iter().any(|(glyph, _)| *glyph == 0)
    }

    /// The left, top, right and bottom of its ink, in ems, as the font declares them.
    pub fn ink(&self) -> Option<[f32; 4]> {
        let (font, per_unit) = (ShaperFont::new(&self.face.font), 1.0 / f32::from(self.face.font.units_per_em()));
        let baseline = if self.pose == Pose::Upright { 0.0 } else { BASELINE };
        let of_glyph = |&(glyph, [x, y]): &(u32, [i32; 2])| {
            let extents = font.glyph_extents(glyph.into()).filter(|it| it.width != 0)?;
            let left = x as f32 / EM + extents.x_bearing as f32 * per_unit;
            let top = y as f32 / EM + baseline - extents.y_bearing as f32 * per_unit;
            Some([left, top, left + extents.width as f32 * per_unit, top - extents.height as f32 * per_unit])
        };
        let both = |a: [f32; 4], b: [f32; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
        let [left, top, right, bottom] = self.glyphs.iter().filter_map(of_glyph).reduce(both)?;
        Some(if self.pose == Pose::Turned { [-bottom, left, -top, right] } else { [left, top, right, bottom] })
    }

    /// Centred on the origin, at a size in device pixels.
    pub fn draw(&self, size: f32) -> Shape {
        // On a whole pixel, so that hinting holds.
        let baseline = if self.pose == Pose::Upright { 0.0 } else { (size * BASELINE).round() };
        let mut shape = Shape::default();
        for &(glyph, place) in &self.glyphs {
            let [x, y] = place.map(|part| (part as f32 / EM * size * 64.0).round() / 64.0);
            let mut part = self.face.draw(glyph, size);
            part.shift([x, y + baseline]);
            if self.needs_stacking && !shape.is_empty() {
                part.shift(stacking_shift(shape.bounds(), part.bounds(), size));
            }
            shape.add(part);
        }
        if self.pose == Pose::Turned {
            shape.transform(Transform::new(0.0, 1.0, -1.0, 0.0, 0.0, 0.0));
        }
        // A damaged font can put a point anywhere.
        let is_wild = shape.bounds().iter().any(|edge| edge.is_nan() || edge.abs() > size * 8.0 + 8.0);
        if is_wild { Shape::default() } else { shape }
    }
}

/// Centres an accent on its letter. One that belongs above goes clear of all that is there already.
fn stacking_shift(letter: [f32; 4], accent: [f32; 4], size: f32) -> [f32; 2] {
    const GAP: f32 = 0.02;
    let across = (letter[0] + letter[2] - accent[0] - accent[2]) / 2.0;
    let is_above = accent[3] < 0.0;
    [across, if is_above { (letter[1] - GAP * size - accent[3]).min(0.0) } else { 0.0 }]
}

/// Characters that no font could draw.
#[derive(Default)]
pub struct Missing(BTreeSet<char>);

impl Missing {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Notes the text that a figure stands for, if the figure is a box or draws nothing.
    pub fn check(&mut self, text: &str, figure: &Figure, shape: &Shape) {
        if shape.is_empty() || figure.is_missing() {
            self.0.extend(text.chars().filter(|&it| script::is_visible(it)));
        }
    }

    pub fn report(&self) {
        const LISTED: usize = 40;
        if !self.0.is_empty() {
            let points: Vec<_> = self.0.iter().take(LISTED).map(|&it| format!("U+{:04X}", u32::from(it))).collect();
            let more = if self.0.len() > LISTED { format!(" and {} more", self.0.len() - LISTED) } else { "".into() };
            log::warn!("no font can draw {}{more}; install a font that has them, or name one", points.join(", "));
        }
    }
}
