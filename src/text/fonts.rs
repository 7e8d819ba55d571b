//! Fonts and shaping. The built-in font comes first; the system's are scanned only when something needs them.

use std::{
    collections::{BTreeSet, hash_map::DefaultHasher},
    hash::Hasher,
    ops::Range,
    path::Path,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use glyphon::cosmic_text::{
    Attrs, AttrsList, CacheKey, CacheKeyFlags, Family, FontSystem, Hinting, ShapeLine, Shaping, SwashCache,
    SwashContent, Weight, Wrap, fontdb,
};
use zeno::Transform;

use super::script;
use crate::{
    atlas::{Bitmap, Shape},
    sources,
};

pub const BUILT_IN: &str = "DejaVu Sans Mono";
const EMOJI_FAMILIES: [&str; 4] = ["Apple Color Emoji", "Segoe UI Emoji", "Noto Color Emoji", "Twemoji Mozilla"];
/// Smaller type is fitted to the pixel grid.
const HINTED_BELOW: f32 = 20.0;

/// One for the process, so that the system is scanned at most once.
static LIBRARY: LazyLock<Mutex<Library>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    for data in [dejavu::sans_mono::regular(), dejavu::sans_mono::bold()] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(data)));
    }
    let system = FontSystem::new_with_locale_and_db("en-US".into(), fonts);
    Mutex::new(Library { system, rasters: SwashCache::new(), scanned: false })
});

pub struct Library {
    pub system: FontSystem,
    pub rasters: SwashCache,
    scanned: bool,
}

pub fn library() -> MutexGuard<'static, Library> {
    LIBRARY.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Library {
    /// Adds the installed fonts. Returns false if that was already done.
    pub fn scan(&mut self) -> bool {
        let first = !std::mem::replace(&mut self.scanned, true);
        if first {
            log::debug!("scanning the installed fonts");
            #[cfg(feature = "native")]
            self.system.db_mut().load_system_fonts();
        }
        first
    }

    /// How many faces the system has.
    pub fn installed(&mut self) -> usize {
        self.scan();
        self.system.db().faces().filter(|face| !matches!(face.source, fontdb::Source::Binary(_))).count()
    }

    fn find(&self, family: &str, weight: Weight) -> Option<Typeface> {
        let fonts = self.system.db();
        let mut known = fonts.faces().flat_map(|face| &face.families).map(|(name, _)| name);
        let family = known.find(|name| name.eq_ignore_ascii_case(family))?.clone();
        let face = fonts.query(&fontdb::Query { families: &[Family::Name(&family)], weight, ..Default::default() })?;
        Some(Typeface { family, weight: fonts.face(face)?.weight })
    }

    /// Registers a file under a name made from its bytes, so that it is loaded once and shadows no other font.
    pub fn add_file(&mut self, data: Vec<u8>, path: &str) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        hasher.write(&data);
        let alias = format!("file {:x}", hasher.finish());
        if self.find(&alias, Weight::NORMAL).is_none() {
            let mut parsed = fontdb::Database::new();
            parsed.load_font_data(data);
            let damaged = || format!("{path} is not a TrueType or OpenType font, or is damaged");
            let mut face = parsed.faces().next().with_context(damaged)?.clone();
            face.families = vec![(alias.clone(), fontdb::Language::English_UnitedStates)];
            (face.style, face.stretch) = Default::default();
            let weight = face.weight;
            let id = self.system.db_mut().push_face_info(face);
            let usable = self.system.get_font(id, weight).filter(|font| font.as_swash().metrics(&[]).glyph_count > 0);
            usable.with_context(damaged).inspect_err(|_| self.system.db_mut().remove_face(id))?;
        }
        Ok(alias)
    }
}

/// Whether a `font` setting names a file, not a family.
pub fn is_file(name: &str) -> bool {
    let extension = sources::extension_of(Path::new(name));
    name.contains(['/', '\\']) || ["ttf", "otf", "ttc", "otc", "woff", "woff2"].contains(&extension.as_str())
}

/// A family that exists, at a weight that it has.
#[derive(Clone, Debug, PartialEq)]
pub struct Typeface {
    family: String,
    weight: Weight,
}

/// Glyphs that stand for one stretch of text, in device pixels.
pub struct Cluster {
    pub bytes: Range<usize>,
    /// From the start of the shaped text.
    pub centre: f32,
    pub glyphs: Glyphs,
}

/// Each glyph with its offset from the cluster's centre, in 64ths of a pixel so that equal clusters compare equal.
pub type Glyphs = Vec<(CacheKey, [i32; 2])>;

#[derive(Default)]
pub struct Shaped {
    pub clusters: Vec<Cluster>,
    pub advance: f32,
}

impl Typeface {
    pub fn new(name: &str, bold: bool) -> Result<Self> {
        let mut library = library();
        let weight = if bold { Weight::BOLD } else { Weight::NORMAL };
        let family = if name.is_empty() { BUILT_IN } else { name };
        if library.find(family, weight).is_none() {
            library.scan();
        }
        let found = library.find(family, weight);
        found.with_context(|| {
            format!("no font family named `{name}` is installed; name another, or a .ttf or .otf file")
        })
    }

    /// Shapes one line at a size in device pixels.
    pub fn shape(&self, text: &str, size: f32) -> Shaped {
        let mut library = library();
        let emoji = script::is_emoji(text).then(|| {
            library.scan();
            EMOJI_FAMILIES.iter().find_map(|family| library.find(family, Weight::NORMAL))
        });
        let emoji = emoji.flatten();
        let face = emoji.as_ref().unwrap_or(self);
        let shaped = face.shape_in(&mut library.system, text, size);
        let lacking = shaped.clusters.iter().flat_map(|it| &it.glyphs).any(|(key, _)| key.glyph_id == 0);
        if lacking && library.scan() { face.shape_in(&mut library.system, text, size) } else { shaped }
    }

    fn shape_in(&self, system: &mut FontSystem, text: &str, size: f32) -> Shaped {
        let attributes = AttrsList::new(&Attrs::new().family(Family::Name(&self.family)).weight(self.weight));
        let line = ShapeLine::new(system, text, &attributes, Shaping::Advanced, 1);
        let lines = line.layout(size, None, Wrap::None, None, None, Hinting::Disabled);
        let Some(line) = lines.first() else { return Shaped::default() };
        let flags = if size < HINTED_BELOW { CacheKeyFlags::empty() } else { CacheKeyFlags::DISABLE_HINTING };
        let left = line.glyphs.iter().map(|glyph| glyph.x).fold(f32::MAX, f32::min);
        // Half the height of a capital, on a whole pixel so that hinting holds.
        let baseline = (size * 0.35).round();
        let mut advance = 0.0;
        let clusters = line.glyphs.chunk_by(|a, b| a.start == b.start).map(|parts| {
            let start = parts.iter().map(|part| part.x).fold(f32::MAX, f32::min);
            let widths = parts.iter().map(|part| part.w);
            // Some monospaced fonts give a mark a whole cell of its own.
            let stacked = text.get(parts[0].start..parts[0].end).is_some_and(script::is_stacked);
            let width = if stacked { widths.fold(0.0, f32::max) } else { widths.sum() };
            let centre = start + width / 2.0;
            advance += width;
            let glyphs = parts.iter().map(|part| {
                let (key, ..) = CacheKey::new(part.font_id, part.glyph_id, size, (0.0, 0.0), part.font_weight, flags);
                let offset = [part.x + part.x_offset * size - centre, baseline + part.y - part.y_offset * size];
                (key, offset.map(|pixels| (pixels * 64.0).round() as i32))
            });
            Cluster { bytes: parts[0].start..parts[0].end, centre: centre - left, glyphs: glyphs.collect() }
        });
        Shaped { clusters: clusters.collect(), advance }
    }

    /// A whole line as one shape, centred on the origin.
    pub fn line(&self, text: &str, size: f32, missing: &mut Missing) -> Shape {
        let shaped = self.shape(text, size);
        let mut line = Shape::default();
        for cluster in &shaped.clusters {
            let shape = draw(&cluster.glyphs, text.get(cluster.bytes.clone()).unwrap_or(text), missing);
            line.add(shape, cluster.centre - shaped.advance / 2.0);
        }
        line
    }
}

/// Characters that no font could draw.
#[derive(Default)]
pub struct Missing(BTreeSet<char>);

impl Missing {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn note(&mut self, text: &str) {
        self.0.extend(text.chars().filter(|&it| script::is_visible(it)));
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

/// The outlines and pictures of a cluster that stands for `text`.
pub fn draw(glyphs: &Glyphs, text: &str, missing: &mut Missing) -> Shape {
    let Library { system, rasters, .. } = &mut *library();
    let (mut shape, size) =
        (Shape::default(), glyphs.first().map_or(0.0, |(key, _)| f32::from_bits(key.font_size_bits)));
    for &(key, offset) in glyphs {
        let [x, y] = offset.map(|part| part as f32 / 64.0);
        let coloured = system
            .get_font(key.font_id, key.font_weight)
            .is_some_and(|font| font.as_swash().color_strikes().len() + font.as_swash().color_palettes().len() > 0);
        let image = coloured.then(|| rasters.get_image_uncached(system, key)).flatten();
        if let Some(image) = image.filter(|image| image.content == SwashContent::Color && !image.data.is_empty()) {
            let place = image.placement;
            let corner = [x.round() as i32 + place.left, y.round() as i32 - place.top];
            shape.bitmaps.push(Bitmap { corner, size: [place.width, place.height], rgba: image.data });
        } else if let Some(outline) = rasters.get_outline_commands_uncached(system, key) {
            let place = Transform::new(1.0, 0.0, 0.0, -1.0, x, y);
            let mut part = Shape::outlined(outline.into_vec());
            part.transform(place);
            // A mark that the font has no anchor for would land on the next letter.
            let [left, _, right, _] = part.bounds();
            let astray = !shape.is_empty() && script::is_stacked(text) && left + right > 0.8 * size;
            shape.add(part, if astray { -(left + right) / 2.0 } else { 0.0 });
        }
    }
    // A damaged font can put a point anywhere.
    if shape.bounds().iter().any(|edge| edge.is_nan() || edge.abs() > size * 8.0 + 8.0) {
        shape = Shape::default();
    }
    if shape.is_empty() || glyphs.iter().any(|(key, _)| key.glyph_id == 0) {
        missing.note(text);
    }
    shape
}
