//! Loads the words that a `[text]` or a block names.

use std::path::Path;

use anyhow::{Context, Result};

use super::{settings::Text, subtitles};
use crate::{
    limits, secret,
    sources::{self, Reader},
    text,
};

const DEFAULT: &str = include_str!("../../assets/text.txt");

pub fn is_same_source(ours: &Text, theirs: &Text) -> bool {
    ours.words == theirs.words && ours.file == theirs.file && ours.reflow == theirs.reflow
}

/// `table` names it in errors, and `seal` is that of any message in it.
pub fn load(settings: &Text, table: &str, seal: &str, reader: &Reader) -> Result<String> {
    let path = Path::new(&settings.file);
    let (raw, origin) = match (settings.file.is_empty(), settings.words.is_empty()) {
        (true, true) => (DEFAULT.to_owned(), String::new()),
        (true, false) => (settings.words.clone(), format!("{table}.words")),
        (false, _) => (sources::decode(&reader(path, limits::TEXT_BYTES)?, path)?, sources::input_name(path)),
    };
    // Timed words are tidied a line at a time, and an error in them must name the line of the file.
    if table == "text" && subtitles::parse(&raw, &origin)?.is_some() {
        return Ok(raw);
    }
    let plain = text::without_escapes(&raw);
    // A message may have been hidden in a text while its colour codes still counted as words.
    let is_sealed_with_codes = plain.len() < raw.len()
        && text::clean(&raw, settings.reflow).is_ok_and(|clean| secret::sha256(&clean).eq_ignore_ascii_case(seal));
    text::tidy(if is_sealed_with_codes { &raw } else { &plain }, settings.reflow).context(origin)
}
