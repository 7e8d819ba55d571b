//! From a file's words to glyphs on a grid: cleaning, shaping, wrapping and pages.

pub mod fonts;
pub mod page;
pub mod script;
mod setter;

use anyhow::{Result, ensure};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Text copied from a PDF has `ﬁ` and its kin, which would take one cell for two letters.
const LIGATURES: std::ops::RangeInclusive<char> = '\u{fb00}'..='\u{fb06}';
/// No language puts more marks than this on one letter.
const MOST_MARKS: u32 = 8;

/// The one form that every way of saving a text comes to: composed accents, single spaces, `\n` between lines and
/// one blank line between paragraphs. Hidden messages are stored as offsets into it, so it must never change.
pub fn clean(raw: &str, reflow: bool) -> Result<String> {
    let mut text = String::with_capacity(raw.len());
    let mut gap = "";
    for line in raw.replace("\r\n", "\n").split(['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}']) {
        let mut blank = true;
        for word in line.split(|it: char| it == ' ' || it == '\u{feff}' || it.is_control()).filter(|it| !it.is_empty())
        {
            if !text.is_empty() {
                text += gap;
            }
            text += word;
            (gap, blank) = (" ", false);
        }
        gap = match (blank, reflow) {
            (true, _) => "\n\n",
            (false, true) => " ",
            (false, false) => "\n",
        };
    }
    ensure!(text.chars().any(script::is_visible), "the text is empty; the cloth needs at least one visible character");
    if text.is_ascii() {
        return Ok(text);
    }
    let mut marks = 0;
    let not_flooding = |character: &char| {
        marks = if is_combining_mark(*character) { marks + 1 } else { 0 };
        marks <= MOST_MARKS
    };
    let spelled_out =
        LIGATURES.fold(text, |text, ligature| text.replace(ligature, &ligature.nfkc().collect::<String>()));
    Ok(spelled_out.nfc().filter(not_flooding).collect())
}
