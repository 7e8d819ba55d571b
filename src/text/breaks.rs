//! Where a line may end.

use std::sync::LazyLock;

use icu_segmenter::{LineSegmenter, LineSegmenterBorrowed};
use unicode_script::Script;

use super::script;

/// Its dictionaries find the words of Thai, Lao, Khmer and Burmese.
static SEGMENTER: LazyLock<LineSegmenterBorrowed<'static>> =
    LazyLock::new(|| LineSegmenter::new_dictionary(Default::default()));

/// Every byte that a line may end before, the text's end included.
pub fn opportunities(text: &str) -> impl Iterator<Item = usize> + '_ {
    let mut ends = SEGMENTER.segment_str(text).filter(|&at| at > 0).peekable();
    std::iter::from_fn(move || {
        let mut is_astray = false;
        loop {
            let at = ends.next()?;
            let Some(&next) = ends.peek() else { return Some(at) };
            let before = text[..at].chars().next_back()?;
            let was_astray = is_astray && script::is_joined(before);
            is_astray = strands_letter(before, &text[at..next]);
            if !was_astray && !is_astray && !splits_korean(before, &text[at..next]) {
                return Some(at);
            }
        }
    })
}

/// Unicode lets Korean break between any two syllables, but it is written with spaces and reads best broken there.
fn splits_korean(before: char, after: &str) -> bool {
    before.is_alphanumeric() && after.starts_with(|it| script::of(it) == Some(Script::Hangul))
}

/// A dictionary takes the longest word that it knows, and what that leaves of the next starts with a single letter.
/// Neither end of that letter is the end of a word.
fn strands_letter(before: char, after: &str) -> bool {
    let is_leading_vowel = matches!(before, 'เ'..='ไ' | 'ເ'..='ໄ');
    let is_lone = after.starts_with(script::is_joined) && after.trim_end().chars().nth(1).is_none();
    is_leading_vowel || (is_lone && script::is_joined(before))
}
