//! Sets one row: measures text in cells, and turns it into shapes at columns.
//! A row is a string of units. A unit is a grapheme in one or two cells, or a word of a joined script, which keeps
//! its shaped advances and takes as many whole cells as it needs.

use std::{collections::HashMap, ops::Range};

use unicode_bidi::{BidiInfo, Level, ParagraphBidiInfo};
use unicode_segmentation::UnicodeSegmentation;

use super::{
    fonts::{self, Glyphs, Missing, Shaped, Typeface},
    script,
};
use crate::atlas::Shape;

/// A joined word may overhang its cells by this much, which keeps the spaces between words even.
const OVERHANG: f32 = 0.4;
/// How much wider than its cells a glyph may be before it is set smaller.
const CROWDING: f32 = 1.12;
/// The advance of monospaced type, which is never set smaller, however large it is asked to be.
const MONOSPACED: f32 = 0.61;

/// A shape at a column, which is fractional inside a joined word or for a wide character.
pub struct Sort {
    pub column: f32,
    pub shape: u32,
    pub bytes: Range<usize>,
    pub joined: bool,
}

struct Unit {
    cells: u32,
    shaped: Shaped,
    /// Each cluster's shape, drawn when the unit is first set.
    shapes: Vec<Option<u32>>,
}

pub struct Setter<'a> {
    face: &'a Typeface,
    size: f32,
    cell: f32,
    units: Vec<Unit>,
    known: HashMap<String, usize>,
    ascii: [Option<usize>; 128],
    drawn: HashMap<Glyphs, Option<u32>>,
    pub shapes: Vec<Shape>,
    pub missing: Missing,
}

impl<'a> Setter<'a> {
    /// The type's size and the cell's width are in device pixels.
    pub fn new(face: &'a Typeface, size: f32, cell: f32) -> Self {
        let (units, known, drawn, shapes, missing) = Default::default();
        Self { face, size, cell, units, known, ascii: [None; 128], drawn, shapes, missing }
    }

    pub fn width(&mut self, text: &str) -> u32 {
        if text.is_ascii() {
            return text.len() as u32;
        }
        let cells = |(_, unit): (usize, &str)| match unit.starts_with(script::is_joined) {
            true => self.unit(unit).cells,
            false => script::cells(unit),
        };
        units(text).map(cells).sum()
    }

    /// Sets a row from left to right, starting at a column.
    pub fn set(&mut self, row: &str, right_to_left: bool, mut column: u32, mut place: impl FnMut(Sort)) {
        let mut order: Vec<_> = units(row).map(|(at, unit)| (at, unit, false)).collect();
        if right_to_left || !row.is_ascii() {
            let base = if right_to_left { Level::rtl() } else { Level::ltr() };
            let levels = ParagraphBidiInfo::new(row, Some(base)).reordered_levels(0..row.len());
            let levels: Vec<Level> = order.iter().map(|(at, ..)| levels[*at]).collect();
            let visual = BidiInfo::reorder_visual(&levels).into_iter();
            order = visual.map(|index| (order[index].0, order[index].1, levels[index].is_rtl())).collect();
        }
        for (at, text, reversed) in order {
            let joined = text.starts_with(script::is_joined);
            // The shaper mirrors a bracket if it is told that the text runs from the right.
            let mirrored = (reversed && !text.starts_with(char::is_alphanumeric)).then(|| format!("\u{200f}{text}"));
            let index = self.index(mirrored.as_deref().unwrap_or(text));
            self.draw(index, mirrored.as_deref().unwrap_or(text));
            let Unit { cells, shaped, shapes } = &self.units[index];
            let middle = column as f32 + (*cells as f32 - 1.0) / 2.0;
            for (cluster, shape) in shaped.clusters.iter().zip(shapes) {
                let bytes = if joined { cluster.bytes.clone() } else { 0..text.len() };
                if let Some(shape) = *shape {
                    let column = middle + (cluster.centre - shaped.advance / 2.0) / self.cell;
                    place(Sort { column, shape, bytes: at + bytes.start..at + bytes.end, joined });
                }
            }
            column += cells;
        }
    }

    fn unit(&mut self, text: &str) -> &Unit {
        let index = self.index(text);
        &self.units[index]
    }

    fn index(&mut self, text: &str) -> usize {
        let ascii = (text.len() == 1).then(|| usize::from(text.as_bytes()[0]));
        if let Some(index) = ascii.map_or_else(|| self.known.get(text).copied(), |byte| self.ascii[byte]) {
            return index;
        }
        let mut shaped = self.face.shape(text, self.size);
        let cells = if text.trim_start_matches('\u{200f}').starts_with(script::is_joined) {
            (shaped.advance / self.cell - OVERHANG).ceil().clamp(1.0, 1e6) as u32
        } else {
            let room = script::cells(text) as f32 * (self.cell * CROWDING).max(self.size * MONOSPACED);
            if room == 0.0 {
                shaped = Shaped::default();
            } else if shaped.advance > room {
                shaped = self.face.shape(text, self.size * room / shaped.advance);
            }
            script::cells(text)
        };
        let index = self.units.len();
        self.units.push(Unit { cells, shaped, shapes: Vec::new() });
        match ascii {
            Some(byte) => self.ascii[byte] = Some(index),
            None => drop(self.known.insert(text.to_owned(), index)),
        }
        index
    }

    fn draw(&mut self, index: usize, text: &str) {
        let Unit { shaped, shapes, .. } = &mut self.units[index];
        for cluster in &shaped.clusters[shapes.len()..] {
            let source = text.get(cluster.bytes.clone()).unwrap_or(text);
            // Every character that no font has is the same box, yet each must be reported.
            if cluster.glyphs.iter().any(|(key, _)| key.glyph_id == 0) {
                self.missing.note(source);
            }
            shapes.push(*self.drawn.entry(cluster.glyphs.clone()).or_insert_with(|| {
                let shape = fonts::draw(&cluster.glyphs, source, &mut self.missing);
                (!shape.is_empty()).then(|| {
                    self.shapes.push(shape);
                    self.shapes.len() as u32 - 1
                })
            }));
        }
    }
}

/// Each unit of a text, with its byte offset.
fn units(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut graphemes = text.grapheme_indices(true).peekable();
    std::iter::from_fn(move || {
        let (start, first) = graphemes.next()?;
        let mut end = start + first.len();
        if first.starts_with(script::is_joined) {
            while let Some((_, next)) = graphemes.next_if(|(_, next)| next.starts_with(script::is_joined)) {
                end += next.len();
            }
        }
        Some((start, &text[start..end]))
    })
}
