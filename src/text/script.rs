//! What a character asks of a line.

use unicode_script::{Script, UnicodeScript};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const SOFT_HYPHEN: char = '\u{ad}';
/// Everything before this is Latin, Greek, Cyrillic, Armenian or Hebrew, or belongs to no script.
const FIRST_ARABIC: char = '\u{600}';

/// A character's script, unless it takes that of its neighbours.
pub fn of(character: char) -> Option<Script> {
    if character.is_ascii() {
        return character.is_ascii_alphabetic().then_some(Script::Latin);
    }
    Some(character.script()).filter(|script| !matches!(script, Script::Common | Script::Inherited | Script::Unknown))
}

pub fn is_wide(character: char) -> bool {
    character.width() == Some(2)
}

/// Whether it is a letter whose form or place may depend on its neighbours. Only the scripts that are known to be
/// written in separate letters are not, so an unfamiliar one is always shaped a word at a time.
pub fn is_joined(character: char) -> bool {
    const TATWEEL: char = '\u{640}';
    let is_separate =
        |script| matches!(script, Script::Latin | Script::Greek | Script::Cyrillic | Script::Hebrew | Script::Georgian);
    character >= FIRST_ARABIC
        && (character == TATWEEL || of(character).is_some_and(|script| !is_separate(script)))
        && !is_wide(character)
        && !character.is_numeric()
}

/// A letter with accents that are not composed with it.
pub fn has_accents(grapheme: &str) -> bool {
    grapheme.chars().any(|it| ('\u{300}'..='\u{36f}').contains(&it) || ('\u{1ea0}'..='\u{1ef9}').contains(&it))
}

/// Whether any character fills the whole height of the type, or more.
pub fn has_tall(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|it| it >= FIRST_ARABIC && (is_wide(it) || is_joined(it)))
}

pub fn is_visible(character: char) -> bool {
    let is_blank = character.is_whitespace() || matches!(character, '\u{2800}' | SOFT_HYPHEN);
    !is_blank && character.width().is_some_and(|width| width > 0)
}

/// Characters that steer shaping, which a font need not have.
pub fn is_ignorable(character: char) -> bool {
    matches!(character, SOFT_HYPHEN | '\u{34f}' | '\u{61c}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}'
        | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether a grapheme is meant to be shown as a colour picture.
pub fn is_emoji(grapheme: &str) -> bool {
    let pictorial = grapheme.starts_with(|it| matches!(it, '\u{231a}'..='\u{2b55}' | '\u{1f000}'..='\u{1faff}'));
    grapheme.contains('\u{fe0f}') || (pictorial && grapheme.width() == 2)
}

/// The cells that a grapheme takes: none, one or two.
pub fn cells(grapheme: &str) -> u32 {
    if grapheme.starts_with(SOFT_HYPHEN) { 0 } else { grapheme.width().min(2) as u32 }
}

/// The language that a text's own letters give away. It matters where languages draw the same characters differently.
pub fn language_of(text: &str) -> Option<&'static str> {
    const SAMPLE: usize = 1 << 16;
    text.chars().take(SAMPLE).filter(|it| *it >= '\u{1100}').find_map(|character| match of(character)? {
        Script::Hiragana | Script::Katakana => Some("ja"),
        Script::Hangul => Some("ko"),
        Script::Bopomofo => Some("zh-TW"),
        _ => None,
    })
}

/// Each stretch that must stay in one face, with its byte offset: a grapheme, or a word of joined letters.
pub fn units(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut graphemes = unicode_segmentation::UnicodeSegmentation::grapheme_indices(text, true).peekable();
    std::iter::from_fn(move || {
        let (start, first) = graphemes.next()?;
        let mut end = start + first.len();
        if first.starts_with(is_joined) {
            while let Some((_, next)) = graphemes.next_if(|(_, next)| next.starts_with(is_joined)) {
                end += next.len();
            }
        }
        Some((start, &text[start..end]))
    })
}
