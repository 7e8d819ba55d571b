//! Sets text in a box, a page at a time. A page is named by the byte that it starts at.

use std::{borrow::Cow, collections::HashSet, ops::Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use super::{
    Figure, Missing, Spacing, Typeface,
    lines::{self, Line, Lines},
    script::{self, SOFT_HYPHEN},
    setter::{Setter, Slug},
    shaping::Flow,
};

/// The most of a line's height that its letters fill, in ems. Any more leading lies only between lines.
const LINE_BOX: f64 = 1.2;
/// More lines than this are a paragraph, whose last may be short.
const MOST_BALANCED: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    #[default]
    Start,
    Centre,
    End,
    Justify,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Valign {
    Top,
    #[default]
    Middle,
    Bottom,
}

impl Align {
    /// The share of any spare room that lies before what is aligned.
    pub fn share(self) -> f32 {
        match self {
            Self::Start | Self::Justify => 0.0,
            Self::Centre => 0.5,
            Self::End => 1.0,
        }
    }
}

impl Valign {
    pub fn share(self) -> f64 {
        match self {
            Self::Top => 0.0,
            Self::Middle => 0.5,
            Self::Bottom => 1.0,
        }
    }
}

/// A box, and how text is set in it.
#[derive(Clone, PartialEq)]
pub struct Format {
    pub face: Typeface,
    /// The box's width and height, and the type's size, in logical pixels.
    pub area: [f64; 2],
    pub size: f64,
    pub spacing: Spacing,
    /// From one line to the next, in ems.
    pub leading: f64,
    /// Whether lines keep to a fixed set of rows, which fill the box.
    pub is_ruled: bool,
    pub is_vertical: bool,
    pub align: Align,
    pub valign: Valign,
    /// Whether a text of one page hangs in the middle as a block, however its lines are aligned.
    pub centres_block: bool,
    pub repeat: bool,
    pub balance: bool,
}

/// A figure on a page.
pub struct Sort<'a> {
    /// Its middle from the box's top left corner, and its advance, in logical pixels.
    pub at: [f64; 2],
    pub advance: f64,
    pub figure: &'a Figure,
    pub text: &'a str,
    /// Its place in the text. In a repeat, that lies beyond the end.
    pub byte: usize,
    /// Counted from the top of the page, in reading order.
    pub word: usize,
    pub line: usize,
}

pub struct Page {
    /// The page as plain text, a line for each row.
    pub plain: String,
    /// Where the next page starts, unless this is the last.
    pub next: Option<usize>,
}

impl Format {
    /// The box along its lines and across them, in ems.
    fn extent(&self) -> [f64; 2] {
        let [width, height] = self.area.map(|side| side / self.size);
        if self.is_vertical { [height, width] } else { [width, height] }
    }

    /// The longest line, in the spacing's unit.
    pub fn measure(&self) -> f32 {
        match self.spacing {
            Spacing::Grid { cell } => (self.extent()[0] / f64::from(cell) + 1e-2).floor().max(1.0) as f32,
            Spacing::Natural { .. } => self.extent()[0] as f32,
        }
    }

    fn line_box(&self) -> f64 {
        if self.is_ruled { self.leading } else { self.leading.clamp(1.0, LINE_BOX) }
    }

    /// The lines that the box has room for, which may be none.
    pub(super) fn room(&self) -> usize {
        ((self.extent()[1] - self.line_box()) / self.leading + 1.0 + 1e-6) as usize
    }

    pub fn rows(&self) -> usize {
        self.room().max(1)
    }

    pub(super) fn setter(&self) -> Setter<'_> {
        Setter::new(&self.face, self.spacing, self.is_vertical)
    }

    /// A page's lines, and where the next page starts.
    fn wrap(&self, setter: &mut Setter, text: &str, start: usize) -> (Vec<Line>, Option<usize>) {
        let mut lines = Lines::new(setter, text, start, self.measure());
        let page = lines.by_ref().take(self.rows()).collect();
        lines.skip_blank();
        (page, Some(lines.at).filter(|&at| at < text.len()))
    }

    /// Calls back with the byte that each page starts at, from a first one, until that returns false.
    pub fn each_page(&self, text: &str, first: usize, mut wants_more: impl FnMut(usize) -> bool) {
        let mut setter = self.setter();
        let mut lines = Lines::new(&mut setter, text, first, self.measure());
        while wants_more(lines.at) {
            lines.nth(self.rows() - 1);
            lines.skip_blank();
            if lines.at >= text.len() {
                break;
            }
        }
    }

    /// As many lines of a whole text, in the shortest measure that holds them.
    fn balanced(&self, setter: &mut Setter, text: &str, mut lines: Vec<Line>) -> Vec<Line> {
        let (mut too_short, mut enough) = (0.0, self.measure());
        for _ in 0..8 {
            let measure = (too_short + enough) / 2.0;
            let shorter: Vec<Line> = Lines::new(setter, text, 0, measure).take(lines.len() + 1).collect();
            if shorter.len() == lines.len() && shorter.iter().all(|line| !line.splits_word) {
                (enough, lines) = (measure, shorter);
            } else {
                too_short = measure;
            }
        }
        lines
    }

    /// The text as many times as fill the box, and its lines.
    fn repeated(&self, setter: &mut Setter, text: &str, line_count: usize) -> (String, Vec<Line>) {
        let (gap, copies) = if text.contains('\n') {
            ("\n\n", self.rows() / line_count)
        } else {
            let space = setter.width(" ").max(0.1);
            (" ", ((self.measure() + space) * self.rows() as f32 / (setter.width(text).max(0.1) + space)) as usize)
        };
        let source = [text, gap].concat().repeat(copies + 1);
        let (mut lines, after) = self.wrap(setter, &source, 0);
        // Verse ends with a whole repeat or a whole stanza, unless that would leave much of the cloth bare.
        let gaps = || (lines.len() * 3 / 4..lines.len()).rev().filter(|&row| lines[row].bytes.is_empty());
        let whole = gaps().find(|&row| (lines[row].bytes.start + 1).is_multiple_of(text.len() + gap.len()));
        let broken = after.is_some_and(|after| !after.is_multiple_of(text.len() + gap.len()));
        lines.truncate(whole.or(gaps().next()).filter(|_| broken).unwrap_or(lines.len()));
        (source, lines)
    }

    /// Sets the page that starts at a byte, and gives each of its sorts to `place`.
    pub fn page(&self, text: &str, start: usize, mut place: impl FnMut(Sort)) -> Page {
        let mut setter = self.setter();
        let (lines, next) = self.wrap(&mut setter, text, start);
        if lines.is_empty() {
            return Page { plain: String::new(), next };
        }
        let is_whole = start == 0 && next.is_none();
        // Even on one row, a word or two should fill it.
        let (source, mut lines) = if self.repeat && is_whole && (lines.len() < self.rows() || self.rows() == 1) {
            let (source, lines) = self.repeated(&mut setter, text, lines.len());
            (Cow::Owned(source), lines)
        } else if self.balance && is_whole && (2..=MOST_BALANCED).contains(&lines.len()) {
            (Cow::Borrowed(text), self.balanced(&mut setter, text, lines))
        } else {
            (Cow::Borrowed(text), lines)
        };

        if self.is_grid() {
            // Words with no spaces between them were measured one by one, and share their cells now.
            lines.iter_mut().for_each(|line| line.width = setter.line_width(&source[line.bytes.clone()]));
        }
        // A long text's pages all start at the same corner.
        let widest = lines.iter().map(|line| line.indent + line.width).fold(0.0, f32::max).min(self.measure());
        let is_block = is_whole && self.centres_block && self.align != Align::Justify;
        let margin = if is_block { self.snapped((self.measure() - widest) / 2.0) } else { 0.0 };
        let share = if is_whole { self.valign.share() } else { 0.0 };
        let rows_above = ((self.rows() - lines.len()) as f64 * share) as usize;
        let depth = (lines.len() - 1) as f64 * self.leading + self.line_box();
        let top = if self.is_ruled { rows_above as f64 * self.leading } else { (self.extent()[1] - depth) * share };

        let mut plain = self.plain_line("", 0.0, 0.0).repeat(rows_above);
        let mut flow = self.flow_at(&source, start);
        let (mut words_before, mut lines_before) = (0, 0);
        for (row, line) in lines.iter().enumerate() {
            let words = &source[line.bytes.clone()];
            let mut slugs = setter.set(words, flow);
            let left = self.align(&mut slugs, words, line, flow, margin);
            let across = top + self.line_box() / 2.0 + row as f64 * self.leading;
            let word_starts = word_starts(words);
            for slug in slugs.iter().filter(|slug| !words[slug.bytes.start..].starts_with(' ')) {
                place(Sort {
                    at: self.place(left + slug.centre, across),
                    advance: f64::from(slug.advance * self.spacing.unit()) * self.size,
                    figure: &slug.figure,
                    text: text_of(words, &slug.bytes),
                    byte: line.bytes.start + slug.bytes.start,
                    word: words_before + word_starts.partition_point(|&start| start <= slug.bytes.start).max(1) - 1,
                    line: lines_before,
                });
            }
            plain += &self.plain_line(
                words,
                if self.is_grid() { left } else { line.indent / setter.indent_step() },
                line.width,
            );
            words_before += word_starts.len() - usize::from(line.splits_word || words.ends_with(SOFT_HYPHEN));
            lines_before += usize::from(!words.is_empty());
            if line.ends_paragraph {
                flow = lines.get(row + 1).map_or(flow, |next| self.flow_at(&source, next.bytes.start));
            }
        }
        plain += &self.plain_line("", 0.0, 0.0).repeat(self.rows() - rows_above - lines.len());
        Page { plain, next }
    }

    fn is_grid(&self) -> bool {
        matches!(self.spacing, Spacing::Grid { .. })
    }

    fn snapped(&self, length: f32) -> f32 {
        if self.is_grid() && self.is_ruled { length.floor() } else { length }
    }

    fn flow_at(&self, text: &str, at: usize) -> Flow {
        if self.is_vertical { Flow::Downward } else { Flow::of(&text[lines::paragraph_start(text, at)..]) }
    }

    /// Vertical lines follow one another from the right.
    fn place(&self, along: f32, across: f64) -> [f64; 2] {
        let unit = f64::from(self.spacing.unit());
        let spare = self.extent()[0] - f64::from(self.measure()) * unit;
        let share = if self.centres_block { 0.5 } else { self.align.share().into() };
        let [along, across] = [f64::from(along) * unit + spare * share, across].map(|ems| ems * self.size);
        if self.is_vertical { [self.area[0] - across, along] } else { [along, across] }
    }

    /// Returns where the line's left end or its top lies. A justified line is spread out too.
    fn align(&self, slugs: &mut [Slug], words: &str, line: &Line, flow: Flow, margin: f32) -> f32 {
        let width = if self.is_grid() { line.width } else { slugs.iter().map(|slug| slug.advance).sum() };
        let mut spare = self.measure() - line.indent - width;
        if self.align == Align::Justify && !line.ends_paragraph && justify(slugs, words, spare) {
            spare = 0.0;
        }
        let spare = spare.max(0.0);
        let before = match self.align {
            Align::Start | Align::Justify => margin.min(spare),
            Align::Centre => return self.snapped(spare / 2.0) + if flow == Flow::Leftward { 0.0 } else { line.indent },
            Align::End => (spare - margin).max(0.0),
        };
        if flow == Flow::Leftward { spare - before } else { line.indent + before }
    }

    /// On a grid, a line is padded to the full width.
    fn plain_line(&self, words: &str, left: f32, width: f32) -> String {
        let right = if self.is_grid() { self.measure() - left - width } else { 0.0 };
        let hyphen = if words.ends_with(SOFT_HYPHEN) { "-" } else { "" };
        let [left, right] = [left, right].map(|cells| " ".repeat(cells.round() as usize));
        format!("{left}{}{hyphen}{right}\n", words.replace(SOFT_HYPHEN, ""))
    }

    /// The characters of a whole text that no font can draw.
    pub fn missing(&self, text: &str) -> Missing {
        const ANY_SIZE: f32 = 24.0;
        let mut missing = Missing::default();
        for grapheme in text.graphemes(true).collect::<HashSet<_>>() {
            self.face.line(grapheme, ANY_SIZE, &mut missing);
        }
        missing
    }
}

/// The hyphen that ends a broken word is shorter than the soft one that it stands for.
fn text_of<'a>(words: &'a str, bytes: &Range<usize>) -> &'a str {
    words.get(bytes.clone()).unwrap_or("-")
}

/// A script that has no spaces counts each wide character as a word.
fn word_starts(line: &str) -> Vec<usize> {
    let previous = [' '].into_iter().chain(line.chars());
    let starts_word = |((_, character), previous): &((usize, char), char)| {
        let is_ideograph = script::is_wide(*character) && character.is_alphabetic() && !line.contains(' ');
        *character != ' ' && (*previous == ' ' || is_ideograph)
    };
    line.char_indices().zip(previous).filter(starts_word).map(|((at, _), _)| at).collect()
}

/// Shares spare room among a line's spaces, and the gaps beside its wide characters. Returns false if it has none.
fn justify(slugs: &mut [Slug], words: &str, spare: f32) -> bool {
    let stretches = |slug: &Slug| words[slug.bytes.start..].starts_with(|it| it == ' ' || script::is_wide(it));
    let gaps = slugs.iter().rev().skip(1).filter(|slug| stretches(slug)).count();
    let mut shift = 0.0;
    for slug in slugs.iter_mut().filter(|_| gaps > 0) {
        slug.centre += shift;
        shift += if stretches(slug) { spare / gaps as f32 } else { 0.0 };
    }
    gaps > 0
}
