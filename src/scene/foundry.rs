//! Turns passages and pictures into art for an atlas, and notes where each piece of it goes.
//! A figure is drawn once for each ink that it appears in.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Result, ensure};

use super::{
    dyes,
    passage::{Inset, Passage, Picture},
};
use crate::{
    atlas::{Art, Atlas, Coat, Dye, Look, Shape},
    kernel::{TRAIT_DIMS, TRAIT_ONE_TILE},
    limits,
    show::settings::{self, ColourBy},
    text::{Figure, Missing, Spacing, page::Page, script},
};

/// Larger type has no glow, which would be slow to paint and too narrow to see. The first is in logical pixels.
const LARGEST_GLOWING: f64 = 96.0;
const LARGEST_GLOWING_ON_DEVICE: f32 = 480.0;
/// The rest are in device pixels. Art of one tile is cut into pieces if it is larger than this.
const LARGEST_WHOLE: u32 = 256;
/// Smaller type is drawn a second time, half a pixel to the right, so that its spacing stays even.
const HALF_PIXELS_BELOW: f32 = 40.0;

/// How letters are inked. Lengths are device pixels.
#[derive(Clone, Copy, PartialEq)]
pub struct Inking {
    levels: u32,
    is_smooth: bool,
    split: [f32; 2],
    glow: f32,
    pub scale: f64,
}

impl Inking {
    pub fn new(ink: &settings::Ink, scale: f64, zoom: f64) -> Self {
        let device = |logical: f64| (logical * zoom * scale) as f32;
        let split = [ink.split, ink.bright_split].map(device);
        Self { levels: dyes::level_count(ink), is_smooth: ink.smooth, split, glow: device(ink.glow), scale }
    }

    /// The ink between its two fringes, over its glow. `energy` runs from 0 to 1.
    fn look(&self, dye: u32, energy: f32) -> Look {
        let split = self.split[0] + (self.split[1] - self.split[0]) * energy;
        let fringe = |colour: usize, shift: f32| Coat { shift, opacity: 0.85, ..Coat::solid(colour) };
        let fringes = [fringe(dyes::LEFT_FRINGE, -split), fringe(dyes::RIGHT_FRINGE, split)];
        let coats = fringes.into_iter().filter(|_| split > 0.0).chain([Coat::solid(0)]).collect();
        // A narrow glow at full strength would pass for a bolder weight, so a smooth one starts wide and faint.
        let glow = match self.is_smooth {
            true => Coat::glow(dyes::GLOW, 0.85 * energy, self.glow * (0.6 + 0.4 * energy)).filter(|_| energy > 0.0),
            false => Coat::glow(dyes::GLOW, 0.85, self.glow * energy),
        };
        Look { coats, dye }.over(glow)
    }

    fn has_levels(&self, size: f64) -> bool {
        let on_device = size * self.scale;
        match self.is_smooth {
            true => size <= LARGEST_GLOWING && on_device <= LARGEST_GLOWING_ON_DEVICE.into(),
            false => on_device <= limits::TYPE_PIXELS,
        }
    }
}

/// Some art, and where it goes.
#[derive(Clone, Copy)]
pub struct Casting {
    /// From the surface's corner, in logical pixels; and from there to the pixel grid, in device pixels.
    pub at: [f64; 2],
    pub nudge: [f32; 2],
    pub height: f64,
    pub art: u32,
    pub traits: u32,
    /// A number that its block alone has. The page has 0.
    pub block: u32,
    /// For a hidden letter: whether this is what covers it, or what shows when it is revealed.
    pub secret: Option<Side>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Cover,
    Revealed,
}

/// What tells one drawing of a figure from another: its size, its dye, and whether it is half a pixel across.
type Variant = (u32, u32, bool);

pub struct Foundry {
    inking: Inking,
    /// Where the surface's corner rests, in device pixels.
    corner: [f64; 2],
    /// Fixed letters never brighten.
    moves: bool,
    block: u32,
    art: Vec<Art>,
    is_cut: Vec<bool>,
    looks: HashMap<(u32, u32), Arc<Look>>,
    /// It is none for a figure that draws nothing.
    known: HashMap<Figure, Vec<(Variant, Option<u32>)>>,
    missing: Missing,
    pub castings: Vec<Casting>,
    /// The number of each hidden letter on the page, and what covers it.
    pub hidden: Vec<(u32, Casting)>,
}

impl Foundry {
    pub fn new(inking: Inking, corner: [f64; 2], moves: bool) -> Self {
        let (art, is_cut, looks, known, missing, castings) = Default::default();
        Self { inking, corner, moves, block: 0, art, is_cut, looks, known, missing, castings, hidden: Vec::new() }
    }

    pub fn add_inset(&mut self, inset: &Inset) -> Result<()> {
        self.block = self.castings.len() as u32 + 1;
        match inset {
            Inset::Passage(passage) => drop(self.add_page(passage, 0, &[])),
            Inset::Picture(picture) => self.add_picture(picture)?,
        }
        self.block = 0;
        Ok(())
    }

    fn add_picture(&mut self, Picture { corner, area, image, colour, lean }: &Picture) -> Result<()> {
        let scale = self.inking.scale;
        let bitmap = image.within(area.map(|side| (side * scale) as f32), *colour)?;
        let size = bitmap.size.map(|side| f64::from(side) / scale);
        let at = [0, 1].map(|axis| corner[axis] + (area[axis] - size[axis]) * lean[axis] + size[axis] / 2.0);
        let art = self.add_single(Arc::new(Shape::pictured(bitmap)), Arc::new(Look::plain(Dye::WHITE_NUMBER)));
        let nudge = self.on_device(at).map(|pixel| (pixel.round() - pixel) as f32);
        self.castings.push(Casting {
            at,
            nudge,
            height: size[1],
            art,
            traits: TRAIT_ONE_TILE,
            block: self.block,
            secret: None,
        });
        Ok(())
    }

    fn on_device(&self, at: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.corner[axis] + at[axis] * self.inking.scale)
    }

    /// `hidden` are the bytes of the text where hidden letters start.
    pub fn add_page(&mut self, passage: &Passage, start: usize, hidden: &[u32]) -> Page {
        let (format, scale) = (&passage.format, self.inking.scale);
        let size = (format.size * scale) as f32;
        let has_levels = self.moves && self.inking.has_levels(format.size);
        let is_natural = matches!(format.spacing, Spacing::Natural { .. }) && !format.is_vertical;
        let dimming = if passage.has_own_colour { 0 } else { TRAIT_DIMS };
        let mut revealed = Vec::new();
        let page = format.page(&passage.text, start, |sort| {
            let at = [0, 1].map(|axis| passage.corner[axis] + sort.at[axis]);
            // A letter that rests halfway between two pixels must not go either way by rounding.
            let [x, y] = self.on_device(at).map(|pixel| (pixel * 256.0).round() / 256.0);
            // Rounding each letter's place would open its joins.
            let is_joined = sort.text.starts_with(script::is_joined);
            let is_halfway = is_natural && !is_joined && size < HALF_PIXELS_BELOW && (x - x.round()).abs() > 0.25;
            let column = if is_halfway { x.floor() } else { x.round() };
            let nudge = [if is_joined { 0.0 } else { (column - x) as f32 }, (y.round() - y) as f32];
            let turn = match passage.colour_by {
                ColourBy::None => 0,
                ColourBy::Word => sort.word,
                ColourBy::Line => sort.line,
            };
            let dye = dyes::of_ink(passage.inks.start + turn % passage.inks.len(), self.inking.levels);
            let variant = (size.to_bits(), dye, is_halfway);
            let Some(art) = self.letter(sort.figure, sort.text, variant, has_levels) else { return };
            let traits = if has_levels { 0 } else { TRAIT_ONE_TILE | dimming };
            let mut casting = Casting { at, nudge, height: format.size, art, traits, block: self.block, secret: None };
            let before = |end: usize| hidden.partition_point(|&byte| (byte as usize) < end) as u32;
            let numbers = before(sort.byte)..before(sort.byte + sort.text.len());
            if !numbers.is_empty() {
                casting.secret = Some(Side::Cover);
                self.hidden.extend(numbers.map(|number| (number, casting)));
                let cell = if is_natural { sort.advance } else { f64::from(format.spacing.unit()) * format.size };
                revealed.push((casting, (cell * scale) as f32));
            }
            self.castings.push(casting);
        });
        self.add_revealed(revealed, size);
        page
    }

    /// A revealed letter is underlined too, so that it differs by more than colour.
    fn add_revealed(&mut self, covers: Vec<(Casting, f32)>, size: f32) {
        let glow = Coat::glow(0, 0.9, self.inking.glow * 1.4).filter(|_| size < LARGEST_WHOLE as f32 / 2.0);
        let look = Arc::new(Look::plain(dyes::SECRET).over(glow));
        let top = (size * 0.49).round();
        let mut made: HashMap<u32, [u32; 2]> = HashMap::new();
        for (cover, width) in covers {
            let underline = Shape::rectangle([-0.42 * width, top, 0.42 * width, top + (size * 0.1).round().max(1.0)]);
            let shapes = [self.art[cover.art as usize].shape.clone(), Arc::new(underline)];
            let both = *made.entry(cover.art).or_insert_with(|| shapes.map(|it| self.add_single(it, look.clone())));
            let casting = |art| Casting { art, traits: TRAIT_ONE_TILE, secret: Some(Side::Revealed), ..cover };
            self.castings.extend(both.map(casting));
        }
    }

    fn letter(&mut self, figure: &Figure, text: &str, variant: Variant, has_levels: bool) -> Option<u32> {
        let known = self.known.get(figure).and_then(|all| all.iter().find(|(other, _)| *other == variant));
        if let Some(&(_, art)) = known {
            // Every character that no font has is the same box, yet each must be reported.
            if figure.is_missing() {
                self.missing.check(text, figure, &Shape::default());
            }
            return art;
        }
        let (size, dye, is_halfway) = variant;
        let mut shape = figure.draw(f32::from_bits(size));
        self.missing.check(text, figure, &shape);
        if is_halfway {
            shape.shift([0.5, 0.0]);
        }
        let art = (!shape.is_empty()).then(|| self.add_letter(Arc::new(shape), dye, has_levels));
        self.known.entry(figure.clone()).or_default().push((variant, art));
        art
    }

    fn add_letter(&mut self, shape: Arc<Shape>, dye: u32, has_levels: bool) -> u32 {
        let top = self.inking.levels - 1;
        if !has_levels {
            let look = self.look(if self.moves { dye + top } else { dye }, 0);
            return self.add_single(shape, look);
        }
        for level in 0..=top {
            let look = self.look(dye + level, level);
            self.art.push(Art { shape: shape.clone(), look });
            self.is_cut.push(false);
        }
        self.art.len() as u32 - self.inking.levels
    }

    fn look(&mut self, dye: u32, level: u32) -> Arc<Look> {
        let energy = level as f32 / (self.inking.levels - 1) as f32;
        self.looks.entry((dye, level)).or_insert_with(|| Arc::new(self.inking.look(dye, energy))).clone()
    }

    fn add_single(&mut self, shape: Arc<Shape>, look: Arc<Look>) -> u32 {
        let has_glow = look.coats.iter().any(|coat| coat.blur > 0.0);
        self.is_cut.push(!has_glow && look.window(&shape).size.iter().any(|side| *side > LARGEST_WHOLE));
        self.art.push(Art { shape, look });
        self.art.len() as u32 - 1
    }

    /// Each casting's art and its place in device pixels, for a print.
    pub fn impressions(&self) -> impl Iterator<Item = (&Casting, &Art, [f64; 2])> {
        self.missing.report();
        self.castings.iter().map(|casting| {
            let at = [0, 1].map(|axis| self.on_device(casting.at)[axis] + f64::from(casting.nudge[axis]));
            (casting, &self.art[casting.art as usize], at)
        })
    }

    /// The atlas, and whatever `place` makes of each casting and each of its tiles.
    pub fn finish<T>(self, place: impl Fn(&Casting, u32) -> T) -> Result<(Arc<Atlas>, Vec<T>)> {
        self.missing.report();
        let atlas = Atlas::cutting(self.art, |number| self.is_cut[number])?;
        let tiles = |casting: &Casting| atlas.tiles_of(casting.art as usize);
        let (count, limit) = (self.castings.iter().map(|it| tiles(it).len()).sum::<usize>(), limits::GLYPHS);
        ensure!(count <= limit, "the page has {count} glyphs and pieces of them, and the limit is {limit}");
        let mut placed = Vec::with_capacity(count);
        for casting in &self.castings {
            placed.extend(tiles(casting).map(|tile| place(casting, tile)));
        }
        Ok((Arc::new(atlas), placed))
    }
}
