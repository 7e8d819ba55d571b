//! Wraps text into pages. A page is named by the byte that it starts at, and only pages that are asked for are
//! wrapped, so a long text opens as quickly as a short one.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use unicode_bidi::Direction;
use unicode_segmentation::UnicodeSegmentation;

pub use super::setter::Sort;
use super::{
    fonts::{Missing, Typeface},
    setter::Setter,
};
use crate::atlas::Shape;

/// No row looks further ahead than this, so one endless word costs no more than ordinary text.
const BYTES_PER_CELL: usize = 40;

/// The grid that text is set on.
#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    pub face: Typeface,
    /// The type's size and the cell's width, in device pixels.
    pub size: f32,
    pub cell: f32,
    pub columns: u32,
    pub rows: u32,
    pub centred: bool,
    pub repeat: bool,
}

pub struct Page {
    /// The page as plain text, a line for each row.
    pub plain: String,
    pub shapes: Vec<Shape>,
    pub missing: Missing,
    /// Where the next page starts, unless this is the last.
    pub next: Option<usize>,
}

impl Format {
    /// Sets the page that starts at a byte. `place` gets each sort and its row. In a repeat of the text, the sorts'
    /// bytes lie beyond its end.
    pub fn page(&self, text: &str, start: usize, mut place: impl FnMut(u32, Sort)) -> Page {
        let mut setter = self.setter();
        let (mut rows, next) = self.wrap(&mut setter, text, start);
        let mut source = Cow::Borrowed(text);
        let is_short = start == 0 && rows.len() < self.rows as usize;
        // Even on one row, a word or two should fill it.
        if self.repeat && (is_short || (start == 0 && next.is_none() && self.rows == 1)) {
            let (gap, copies) = match text.contains('\n') {
                true => ("\n\n", self.rows as usize / rows.len()),
                false => (" ", (self.columns as usize + 1) * self.rows as usize / (setter.width(text) as usize + 1)),
            };
            source = [text, gap].concat().repeat(copies + 1).into();
            let after;
            (rows, after) = self.wrap(&mut setter, &source, 0);
            // Verse ends with a whole repeat or a whole stanza, unless that would leave much of the cloth bare.
            let gaps = || (rows.len() * 3 / 4..rows.len()).rev().filter(|&row| rows[row].is_empty());
            let whole = gaps().find(|&row| (rows[row].start + 1).is_multiple_of(text.len() + gap.len()));
            let broken = after.is_some_and(|after| !after.is_multiple_of(text.len() + gap.len()));
            rows.truncate(whole.or(gaps().next()).filter(|_| broken).unwrap_or(rows.len()));
        }
        // The words hang as a block in the middle, except that a long text's pages all start at the same corner.
        let mut margin = 0;
        if start == 0 && next.is_none() {
            let widest = rows.iter().map(|row| setter.width(&source[row.clone()])).max();
            margin = self.columns.saturating_sub(widest.unwrap_or(0)) / 2;
            rows.splice(0..0, vec![0..0; (self.rows as usize - rows.len()) / 2]);
        }
        let mut plain = String::new();
        let mut right_to_left = runs_right_to_left(&source[source[..start].rfind('\n').map_or(0, |at| at + 1)..]);
        for row in 0..self.rows {
            let bytes = rows.get(row as usize).cloned().unwrap_or_default();
            if source[..bytes.start].ends_with('\n') {
                right_to_left = runs_right_to_left(&source[bytes.start..]);
            }
            let words = &source[bytes.clone()];
            let spare = self.columns.saturating_sub(setter.width(words));
            let indent = match (self.centred, right_to_left) {
                (true, _) => spare / 2,
                (false, true) => spare.saturating_sub(margin),
                (false, false) => margin.min(spare),
            };
            setter.set(words, right_to_left, indent, |sort| {
                place(row, Sort { bytes: bytes.start + sort.bytes.start..bytes.start + sort.bytes.end, ..sort });
            });
            plain += &format!("{}{words}{}\n", " ".repeat(indent as usize), " ".repeat((spare - indent) as usize));
        }
        Page { plain, shapes: setter.shapes, missing: setter.missing, next }
    }

    /// The byte that each page starts at, from a first one. A page is wrapped only when the next is asked for.
    pub fn page_starts<'a>(&'a self, text: &'a str, first: usize) -> impl Iterator<Item = usize> + 'a {
        let mut setter = self.setter();
        let mut start = first;
        [first].into_iter().chain(std::iter::from_fn(move || {
            start = self.wrap(&mut setter, text, start).1?;
            Some(start)
        }))
    }

    /// The characters of a whole text that no font can draw.
    pub fn missing(&self, text: &str) -> Missing {
        let mut missing = Missing::default();
        for grapheme in text.graphemes(true).collect::<HashSet<_>>() {
            self.face.line(grapheme, self.size, &mut missing);
        }
        missing
    }

    fn setter(&self) -> Setter<'_> {
        Setter::new(&self.face, self.size, self.cell)
    }

    /// A page's rows, and where the next page starts.
    fn wrap(&self, setter: &mut Setter, text: &str, start: usize) -> (Vec<Range<usize>>, Option<usize>) {
        let mut rows = Vec::new();
        let mut at = start;
        while at < text.len() && rows.len() < self.rows as usize {
            let taken = self.fit(setter, &text[at..]);
            rows.push(at..at + text[at..at + taken].trim_end_matches(' ').len());
            at += taken;
            at += usize::from(text[at..].starts_with(['\n', ' ']));
        }
        at += usize::from(text[at..].starts_with('\n'));
        (rows, (at < text.len()).then_some(at))
    }

    /// How many bytes go on one row: whole words if possible, and at least one grapheme of any line that has one.
    fn fit(&self, setter: &mut Setter, text: &str) -> usize {
        let ahead = &text[..text.floor_char_boundary((self.columns as usize + 2) * BYTES_PER_CELL)];
        let line = ahead.split('\n').next().unwrap_or_default();
        let (mut taken, mut used) = (0, 0);
        for (end, _) in unicode_linebreak::linebreaks(line) {
            let word = line[taken..end].trim_end_matches(' ');
            used += setter.width(word);
            if used > self.columns {
                break;
            }
            used += (end - taken - word.len()) as u32;
            taken = end;
        }
        if taken > 0 || line.is_empty() {
            return taken;
        }
        let ends: Vec<usize> = line.grapheme_indices(true).map(|(at, grapheme)| at + grapheme.len()).collect();
        ends[ends.partition_point(|&end| setter.width(&line[..end]) <= self.columns).saturating_sub(1)]
    }
}

fn runs_right_to_left(paragraph: &str) -> bool {
    unicode_bidi::get_base_direction(paragraph) == Direction::Rtl
}
