//! A message hidden as positions in a text, and the seal that checks an answer.
//! A letter is a grapheme that starts with a letter or digit of any script. Everything else is ignored, and so is case.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};
use sha2::{Digest, Sha256};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_script::Script;
use unicode_segmentation::UnicodeSegmentation;

use crate::{
    limits,
    text::{self, script},
};

/// Letters of a text that spell a message.
#[derive(PartialEq)]
pub struct Secret {
    /// Byte offsets into the cleaned text, in reading order.
    pub positions: Vec<u32>,
    message: String,
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Secret").finish_non_exhaustive()
    }
}

impl Secret {
    /// Picks letters spread over the first `page_end` bytes of the text, or over as few more as will do.
    pub fn hide(message: &str, text: &str, page_end: usize) -> Result<Self> {
        let wanted = letters(message);
        ensure!(!wanted.is_empty(), "the message has no letters or digits to hide");
        let limit = limits::MESSAGE_LETTERS;
        ensure!(wanted.len() <= limit, "the message has {} letters, and the limit is {limit}", wanted.len());
        let places = places_of(&wanted, text);
        let places = |index: usize| places[wanted[index].as_str()].as_slice();

        // Taking each letter at its first chance shows whether the message fits, and in how little text.
        let mut free = 0;
        for (index, letter) in wanted.iter().enumerate() {
            let Some(place) = places(index).get(places(index).partition_point(|&place| place < free)) else {
                bail!(
                    "the text runs out of `{letter}`: it holds the first {index} of the message's {} letters; \
                     use a longer text or a shorter message",
                    wanted.len()
                );
            };
            free = place + 1;
        }
        let end = free.max(page_end as u32);

        // Taking each at its last chance shows how late it may come and still leave room for the rest.
        let mut latest = vec![0; wanted.len()];
        let mut bound = end;
        for index in (0..wanted.len()).rev() {
            latest[index] = places(index).partition_point(|&place| place < bound) - 1;
            bound = places(index)[latest[index]];
        }

        let mut free = 0;
        let pick = |index: usize| {
            let open = &places(index)[places(index).partition_point(|&place| place < free)..=latest[index]];
            let ideal = ((index as f64 + 0.5) / wanted.len() as f64 * f64::from(end)) as u32;
            let after = open.partition_point(|&place| place < ideal).min(open.len() - 1);
            let (early, late) = (open[after.saturating_sub(1)], open[after]);
            let place = if early.abs_diff(ideal) < late.abs_diff(ideal) { early } else { late };
            free = place + 1;
            place
        };
        Ok(Self { positions: (0..wanted.len()).map(pick).collect(), message: wanted.concat() })
    }

    /// Reads a stored message back, and refuses one that does not match its seals.
    pub fn open(text: &str, positions: &[u32], seal: &str, text_seal: &str) -> Result<Self> {
        ensure!(
            sha256(text).eq_ignore_ascii_case(text_seal),
            "the text has changed since the message was hidden in it; restore it, or run `glyphloom hide` again"
        );
        let letter = |&at: &u32| Some(fold(text.get(at as usize..)?.graphemes(true).next()?));
        let message = positions.is_sorted_by(|a, b| a < b).then(|| positions.iter().map(letter).collect());
        match message.flatten().map(|message| Self { positions: positions.to_vec(), message }) {
            Some(secret) if secret.seal().eq_ignore_ascii_case(seal) => Ok(secret),
            _ => bail!("secret.positions do not spell the sealed message; run `glyphloom hide` again"),
        }
    }

    /// The same message, with its positions in the text as it is shown.
    pub fn placed_in(self, tidy: &str) -> Self {
        Self { positions: text::places_in_tidy(&self.positions, tidy), ..self }
    }

    /// The message in lower case, without spaces or punctuation.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn seal(&self) -> String {
        seal_of(&self.message)
    }

    pub fn is_answer(&self, guess: &str) -> bool {
        let is_in_capitals = !guess.contains(char::is_lowercase);
        let loosened = |letters: &str| seal_of(&without_optional_marks(letters, is_in_capitals));
        loosened(&letters(guess).concat()) == loosened(&self.message)
    }
}

pub fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Going through upper case makes `ß` and `SS` the same answer.
fn seal_of(letters: &str) -> String {
    sha256(&letters.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect::<String>())
}

/// Drops the marks that writers commonly leave out: Greek accents, the points and vowel signs of Hebrew, Arabic and
/// Syriac, Cyrillic stress and the dots of `ё`, and the accents of Latin capitals.
fn without_optional_marks(letters: &str, is_in_capitals: bool) -> String {
    let mut base = ' ';
    let counts = |&character: &char| {
        if !is_combining_mark(character) {
            base = character;
            return character != '\u{640}';
        }
        match script::of(base) {
            Some(Script::Greek | Script::Hebrew | Script::Arabic | Script::Syriac) => false,
            Some(Script::Cyrillic) => !matches!((base, character), (_, '\u{300}' | '\u{301}') | ('е', '\u{308}')),
            Some(Script::Latin) => !is_in_capitals,
            _ => true,
        }
    };
    letters.nfd().filter(counts).collect()
}

pub fn is_letter(grapheme: &str) -> bool {
    grapheme.starts_with(char::is_alphanumeric)
}

/// Lower case, with final forms such as `ς` and `İ` made ordinary, and without joiners or variation selectors.
fn fold(letter: &str) -> String {
    let visible = letter.chars().filter(|part| !matches!(part, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}'));
    let ordinary = |part: char| if part.to_uppercase().len() == 1 { part.to_uppercase().next() } else { Some(part) };
    visible.filter_map(ordinary).filter_map(|part| part.to_lowercase().next()).nfc().collect()
}

fn letters(message: &str) -> Vec<String> {
    message.nfc().collect::<String>().graphemes(true).filter(|it| is_letter(it)).map(fold).collect()
}

/// Every place in the text of each wanted letter.
fn places_of<'a>(wanted: &'a [String], text: &str) -> HashMap<&'a str, Vec<u32>> {
    let mut spellings: HashMap<&str, Vec<u32>> = HashMap::new();
    for (at, letter) in text.grapheme_indices(true).filter(|(_, it)| is_letter(it)) {
        spellings.entry(letter).or_default().push(at as u32);
    }
    let mut places: HashMap<&str, Vec<u32>> = wanted.iter().map(|letter| (letter.as_str(), Vec::new())).collect();
    for (spelling, found) in spellings {
        if let Some(all) = places.get_mut(fold(spelling).as_str()) {
            all.extend(found);
            all.sort();
        }
    }
    places
}
