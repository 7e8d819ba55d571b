//! Breaks a text into lines, one at a time and from any place, so a long text opens as quickly as a short one.

use std::ops::Range;

use super::{breaks, script::SOFT_HYPHEN, setter::Setter};

/// The bytes that are looked at for a line, for each em or cell of its measure: at first, and at most. So one endless
/// word costs no more than ordinary text.
const FIRST_LOOK: f32 = 8.0;
const LONGEST_LOOK: f32 = 128.0;
/// A dictionary needs this many bytes beyond a break to be sure of it.
const CONTEXT: usize = 64;
/// Sums of advances are rounded.
const LEEWAY: f32 = 1e-3;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Without its indent, or any spaces at its end.
    pub bytes: Range<usize>,
    pub indent: f32,
    pub width: f32,
    pub ends_paragraph: bool,
    pub splits_word: bool,
}

pub struct Lines<'a, 's> {
    pub setter: &'s mut Setter<'a>,
    text: &'s str,
    /// Where the next line starts.
    pub at: usize,
    measure: f32,
    /// The present paragraph's, which its wrapped lines hang under.
    indent: f32,
}

impl<'a, 's> Lines<'a, 's> {
    pub fn new(setter: &'s mut Setter<'a>, text: &'s str, at: usize, measure: f32) -> Self {
        let mut lines = Self { setter, text, at, measure, indent: 0.0 };
        lines.indent = lines.indent_at(paragraph_start(text, at)).1;
        lines
    }

    /// A paragraph's indent in bytes, and its width. It never takes so much that no word would fit.
    fn indent_at(&mut self, start: usize) -> (usize, f32) {
        let rest = &self.text[start..];
        let indent = &rest[..rest.len() - rest.trim_start_matches([' ', '\u{a0}']).len()];
        (indent.len(), (indent.chars().count() as f32 * self.setter.indent_step()).min((self.measure / 2.0).floor()))
    }

    /// Passes over a blank line, which no page should start with.
    pub fn skip_blank(&mut self) {
        self.at += usize::from(self.text[self.at..].starts_with('\n'));
    }

    /// How many bytes go on one line, their width, and whether a word had to be split.
    fn fill(&mut self, rest: &str, measure: f32) -> (usize, f32, bool) {
        let mut look = FIRST_LOOK;
        loop {
            let ahead = &rest[..rest.floor_char_boundary(((measure + 2.0) * look) as usize + 2 * CONTEXT)];
            let (ahead, is_all) = ahead.split_once('\n').map_or((ahead, ahead.len() == rest.len()), |it| (it.0, true));
            let Words { taken, width, looked_at } = self.whole_words(ahead, measure);
            let is_last_look = is_all || look >= LONGEST_LOOK;
            if taken == 0 && looked_at > 0 {
                let part = self.setter.part_within(ahead[..looked_at].trim_end_matches(' '), measure);
                return (part, self.setter.width(&ahead[..part]), true);
            } else if is_last_look || taken + CONTEXT < ahead.len() {
                return (taken, width, false);
            }
            look *= 4.0;
        }
    }

    fn whole_words(&mut self, ahead: &str, measure: f32) -> Words {
        let mut words = Words { taken: 0, width: 0.0, looked_at: 0 };
        let space = self.setter.width(" ");
        let (mut start, mut used) = (0, 0.0);
        for end in breaks::opportunities(ahead) {
            words.looked_at = end;
            let word = ahead[start..end].trim_end_matches(' ');
            used += self.setter.width(word.trim_end_matches(SOFT_HYPHEN));
            if used > measure + LEEWAY {
                break;
            }
            let hyphen = if word.ends_with(SOFT_HYPHEN) { self.setter.width("-") } else { 0.0 };
            if used + hyphen <= measure + LEEWAY {
                words.taken = end;
                words.width = used + hyphen;
            }
            used += (end - start - word.len()) as f32 * space;
            start = end;
        }
        words
    }
}

struct Words {
    taken: usize,
    width: f32,
    looked_at: usize,
}

impl Iterator for Lines<'_, '_> {
    type Item = Line;

    fn next(&mut self) -> Option<Line> {
        let text = self.text;
        if self.at >= text.len() {
            return None;
        }
        if self.at == 0 || text[..self.at].ends_with('\n') {
            let (bytes, indent) = self.indent_at(self.at);
            self.at += bytes;
            self.indent = indent;
        }
        let start = self.at;
        let (taken, width, splits_word) = self.fill(&text[start..], self.measure - self.indent);
        let after = text[start + taken..].trim_start_matches(' ');
        let ends_paragraph = after.is_empty() || after.starts_with('\n');
        self.at = text.len() - after.len() + usize::from(after.starts_with('\n'));
        let words = text[start..start + taken].trim_end_matches(' ');
        let is_hyphenated = !ends_paragraph && words.len() == taken;
        let words = if is_hyphenated { words } else { words.trim_end_matches(SOFT_HYPHEN) };
        Some(Line { bytes: start..start + words.len(), indent: self.indent, width, ends_paragraph, splits_word })
    }
}

pub fn paragraph_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}
