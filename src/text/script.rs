//! What a character asks of a grid.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Scripts whose letters join or stack, and so cannot sit one to a cell.
pub fn is_joined(character: char) -> bool {
    matches!(character,
        '\u{0620}'..='\u{065f}' | '\u{066e}'..='\u{06d3}' | '\u{06d5}'..='\u{06ef}' | '\u{06fa}'..='\u{06ff}' // Arabic
        | '\u{0700}'..='\u{08ff}' // Syriac to Arabic Extended-A
        | '\u{0900}'..='\u{109f}' // Devanagari to Myanmar
        | '\u{1780}'..='\u{18af}' // Khmer and Mongolian
        | '\u{fb50}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' // Arabic presentation forms
    )
}

/// A letter of an unjoined script with marks on it.
pub fn is_stacked(grapheme: &str) -> bool {
    let mut characters = grapheme.chars();
    characters.next().is_some_and(|base| base.is_alphabetic() && !is_joined(base))
        && characters.next().is_some_and(unicode_normalization::char::is_combining_mark)
}

/// Characters that fill the whole height of the type, or more.
pub fn is_tall(character: char) -> bool {
    !character.is_ascii() && (is_joined(character) || character.width() == Some(2))
}

pub fn is_visible(character: char) -> bool {
    !character.is_whitespace() && character != '\u{2800}' && character.width().is_some_and(|width| width > 0)
}

/// Whether a grapheme is meant to be shown as a colour picture.
pub fn is_emoji(grapheme: &str) -> bool {
    let pictorial = grapheme.starts_with(|it| matches!(it, '\u{231a}'..='\u{2b55}' | '\u{1f000}'..='\u{1faff}'));
    grapheme.contains('\u{fe0f}') || (pictorial && grapheme.width() == 2)
}

/// The cells that a grapheme takes: none, one or two.
pub fn cells(grapheme: &str) -> u32 {
    grapheme.width().min(2) as u32
}
