//! The fonts that a text is set in, and which of them each character gets.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use glyphon::cosmic_text::fontdb;
use harfrust::{Feature, Language, Tag};

use super::{
    Missing,
    face::Face,
    fallback::Fallbacks,
    library::library,
    naming::{self, Cut},
    script,
    shaping::{Flow, Shaper},
};
use crate::atlas::Shape;

/// The choice of face is remembered for stretches up to this many bytes.
const LONGEST_REMEMBERED: usize = 24;
const MOST_REMEMBERED: usize = 1 << 16;

/// All that a show says about a text's fonts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Style {
    /// The main font, then the fallbacks.
    pub fonts: Vec<String>,
    pub weight: u16,
    pub italic: bool,
    pub axes: Vec<(String, f32)>,
    pub features: Vec<String>,
    pub language: String,
}

impl Style {
    pub fn plain(font: &str, bold: bool) -> Self {
        Self { fonts: vec![font.into()], weight: if bold { 700 } else { 400 }, ..Self::default() }
    }

    /// What the font library calls the main font.
    pub fn family(&self) -> Option<String> {
        let mut library = library();
        let (id, _) =
            naming::find(&mut library, self.fonts.first()?, Cut { weight: self.weight, italic: self.italic }).ok()?;
        Some(library.system.db().face(id)?.families.first()?.0.clone())
    }
}

#[derive(Clone)]
pub struct Typeface(Arc<Inner>);

struct Inner {
    style: Style,
    chosen: Vec<Arc<Face>>,
    shaper: Mutex<Shaper>,
}

impl PartialEq for Typeface {
    fn eq(&self, other: &Self) -> bool {
        self.0.style == other.0.style
    }
}

impl Typeface {
    pub fn new(style: Style) -> Result<Self> {
        let tag = |name: &str| Tag::new_checked(name.as_bytes()).ok().filter(|_| name.len() == 4);
        let axis = |(name, value): &(String, f32)| {
            Ok((
                tag(name).with_context(|| format!("axes: `{name}` is not a tag of four letters, such as wdth"))?,
                *value,
            ))
        };
        let axes = style.axes.iter().map(axis).collect::<Result<Vec<_>>>()?;
        let feature = |text: &String| {
            let parsed = text.parse::<Feature>().ok().filter(|it| !it.tag.to_be_bytes().contains(&b' '));
            parsed.with_context(|| format!("features: `{text}` is not a feature, such as smcp, -liga or salt=2"))
        };
        let features = style.features.iter().map(feature).collect::<Result<Vec<_>>>()?;

        let wanted = Cut { weight: style.weight, italic: style.italic };
        let mut cuts = Vec::new();
        let mut chosen = Vec::new();
        for (name, setting) in style.fonts.iter().zip(["font"].into_iter().chain(std::iter::repeat("fallback"))) {
            let mut library = library();
            let (id, cut) = naming::find(&mut library, name, wanted).context(setting)?;
            let data = library.load(id).with_context(|| format!("{setting}: `{name}` is damaged"))?;
            let family = library.system.db().face(id).map(|face| face.families[0].0.clone()).unwrap_or_default();
            cuts.push((cut, family.contains("Serif") || family.contains("Garamond")));
            chosen.push(Arc::new(Face::new(data, cut, &axes)));
        }
        let &(cut, is_serif) = cuts.first().context("no font is named")?;
        for (tag, _) in axes.iter().filter(|(tag, _)| !chosen.iter().any(|face| face.data.has_axis(*tag))) {
            log::warn!("the font has no `{tag}` axis");
        }
        let is_lacking = |feature: &&Feature| !chosen.iter().any(|face| face.data.has_feature(feature.tag));
        for feature in features.iter().filter(|feature| feature.value > 0).filter(is_lacking) {
            log::warn!("the font has no `{}` feature", feature.tag);
        }
        let chooser = Chooser {
            chosen: chosen.clone(),
            cut,
            is_serif,
            language: style.language.clone(),
            fallbacks: None,
            installed: HashMap::new(),
            known: HashMap::new(),
        };
        let shaper = Mutex::new(Shaper::new(chooser, features, Language::new(&style.language)));
        Ok(Self(Arc::new(Inner { style, chosen, shaper })))
    }

    pub fn is_monospaced(&self) -> bool {
        self.0.chosen[0].data.is_monospaced
    }

    pub(super) fn shaper(&self) -> MutexGuard<'_, Shaper> {
        self.0.shaper.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The width of a line, in ems.
    pub fn advance(&self, text: &str) -> f32 {
        self.shaper().shape(text, Flow::of(text)).iter().map(|cluster| cluster.advance).sum()
    }

    /// A whole line as one shape, centred on the origin, at a size in device pixels.
    pub fn line(&self, text: &str, size: f32, missing: &mut Missing) -> Shape {
        let clusters = self.shaper().shape(text, Flow::of(text));
        let mut pen = -clusters.iter().map(|cluster| cluster.advance).sum::<f32>() / 2.0;
        let mut line = Shape::default();
        for cluster in clusters {
            let mut shape = cluster.figure.draw(size);
            missing.check(&text[cluster.bytes], &cluster.figure, &shape);
            shape.shift([(pen + cluster.advance / 2.0) * size, 0.0]);
            line.add(shape);
            pen += cluster.advance;
        }
        line
    }
}

/// Picks a face for each stretch of text: the first chosen one that has it all, or else an installed one.
pub struct Chooser {
    chosen: Vec<Arc<Face>>,
    cut: Cut,
    is_serif: bool,
    language: String,
    fallbacks: Option<Fallbacks>,
    installed: HashMap<fontdb::ID, Arc<Face>>,
    known: HashMap<Box<str>, Option<Arc<Face>>>,
}

impl Chooser {
    pub fn main(&self) -> &Arc<Face> {
        &self.chosen[0]
    }

    pub fn face_for(&mut self, unit: &str) -> Option<Arc<Face>> {
        if let Some(known) = self.known.get(unit) {
            return known.clone();
        }
        let face = self.choose(unit);
        if unit.len() <= LONGEST_REMEMBERED && self.known.len() < MOST_REMEMBERED {
            self.known.insert(unit.into(), face.clone());
        }
        face
    }

    fn choose(&mut self, unit: &str) -> Option<Arc<Face>> {
        let chosen = |needs_colour: bool| {
            self.chosen.iter().find(|face| (face.data.has_colour || !needs_colour) && face.data.covers(unit)).cloned()
        };
        let (in_colour, plain) = (chosen(true), chosen(false));
        let emoji = script::is_emoji(unit).then(|| in_colour.or_else(|| self.installed(|it| it.for_emoji(unit))));
        emoji.flatten().or(plain).or_else(|| self.installed(|fallbacks| fallbacks.for_text(unit)))
    }

    fn installed(&mut self, find: impl FnOnce(&Fallbacks) -> Option<fontdb::ID>) -> Option<Arc<Face>> {
        let id = find(self.fallbacks.get_or_insert_with(|| Fallbacks::new(self.cut, &self.language, self.is_serif)))?;
        let data = library().load(id)?;
        // A picture that is slanted would only look wrong, and so would most scripts that have no italic.
        let cut = Cut { italic: false, ..self.cut };
        Some(self.installed.entry(id).or_insert_with(|| Arc::new(Face::new(data, cut, &[]))).clone())
    }
}
