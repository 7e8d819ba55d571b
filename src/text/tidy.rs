//! The two forms that every way of saving a text comes to: the one that is shown, and the one that is sealed.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::script;

/// Text copied from a PDF has `ﬁ` and its kin, which would take one cell for two letters.
const LIGATURES: std::ops::RangeInclusive<char> = '\u{fb00}'..='\u{fb06}';
const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];
/// No language puts more marks than this on one letter.
const MOST_MARKS: u32 = 8;
/// The spaces that a tab stands for at the start of a line. Elsewhere it is one.
const TAB: usize = 4;

fn is_gap(character: char) -> bool {
    character == ' ' || character == '\u{feff}' || character.is_control()
}

fn spaces_in(gap: &str, tab: usize) -> usize {
    gap.bytes().map(|byte| usize::from(byte == b' ') + tab * usize::from(byte == b'\t')).sum()
}

/// Drops a terminal's colour codes and their like.
pub fn without_escapes(raw: &str) -> Cow<'_, str> {
    if !raw.contains('\x1b') {
        return raw.into();
    }
    // The library drops tabs and lone carriage returns too, so it gets only what lies between them.
    let stripped = |part: &str| {
        let words = part.trim_end_matches(['\t', '\r']);
        strip_ansi_escapes::strip_str(words) + &part[words.len()..]
    };
    raw.split_inclusive(['\t', '\r']).map(stripped).collect::<String>().into()
}

/// The text as it is shown: composed accents, `\n` between lines and one blank line between paragraphs. Indents and
/// inner gaps are kept as spaces, less any indent that every line has. Lines that are joined have no indents.
pub fn tidy(raw: &str, reflow: bool) -> Result<String> {
    let raw = raw.replace("\r\n", "\n");
    let indent_of = |line: &str| line.find(|it| !is_gap(it)).map(|end| spaces_in(&line[..end], TAB));
    let shared_indent = raw.split(LINE_ENDS).filter_map(indent_of).min().unwrap_or(0);
    let mut text = String::with_capacity(raw.len());
    let mut line_end = "";
    for line in raw.split(LINE_ENDS) {
        let Some(indent) = indent_of(line) else {
            line_end = "\n\n";
            continue;
        };
        if !text.is_empty() {
            text += line_end;
        }
        if !reflow {
            text.extend(std::iter::repeat_n(' ', indent - shared_indent));
        }
        let mut rest = line.trim_matches(is_gap);
        while let Some(start) = rest.find(is_gap) {
            let after = rest[start..].trim_start_matches(is_gap);
            text += &rest[..start];
            text.extend(std::iter::repeat_n(' ', spaces_in(&rest[start..rest.len() - after.len()], 1).max(1)));
            rest = after;
        }
        text += rest;
        line_end = if reflow { " " } else { "\n" };
    }
    composed(text)
}

/// The same with no indents and single spaces. Hidden messages are stored as offsets into it, so it must never change.
pub fn clean(raw: &str, reflow: bool) -> Result<String> {
    let mut text = tidy(raw, reflow)?;
    let mut previous = '\n';
    text.retain(|character| {
        let is_spare = character == ' ' && matches!(previous, ' ' | '\n');
        previous = character;
        !is_spare
    });
    Ok(text)
}

/// Where some places in the clean form of a tidy text lie in that text. They must be in order.
pub fn places_in_tidy(places: &[u32], tidy: &str) -> Vec<u32> {
    let bytes = tidy.as_bytes();
    let is_spare = |&at: &usize| bytes[at] == b' ' && (at == 0 || matches!(bytes[at - 1], b' ' | b'\n'));
    let mut kept = (0..bytes.len()).filter(|at| !is_spare(at)).zip(0..);
    places.iter().filter_map(|&place| kept.find(|(_, in_clean)| *in_clean == place)).map(|(at, _)| at as u32).collect()
}

fn composed(text: String) -> Result<String> {
    ensure!(text.chars().any(script::is_visible), "the text is empty; the cloth needs at least one visible character");
    if text.is_ascii() {
        return Ok(text);
    }
    let mut marks = 0;
    let not_flooding = |character: &char| {
        marks = if is_combining_mark(*character) { marks + 1 } else { 0 };
        marks <= MOST_MARKS
    };
    let spell_out = |text: String, ligature: char| {
        if text.contains(ligature) { text.replace(ligature, &ligature.nfkc().collect::<String>()) } else { text }
    };
    let mut composed = String::with_capacity(text.len());
    composed.extend(LIGATURES.fold(text, spell_out).nfc().filter(not_flooding));
    Ok(composed)
}
