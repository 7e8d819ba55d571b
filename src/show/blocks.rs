//! A show's blocks, with what each takes from `[text]` filled in and its words loaded.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

use super::{
    settings::{self, Settings, Text},
    words,
};
use crate::{limits, sources::Reader};

#[derive(Clone, PartialEq)]
pub struct Block {
    /// As in `blocks.date`.
    pub key: String,
    pub own: settings::Block,
    pub text: Text,
    /// Empty for an image.
    pub words: Arc<str>,
}

/// What a block has until it says otherwise.
fn inherited(main: &Text, own: &Table) -> Text {
    let (usual, main) = (Text::default(), main.clone());
    Text {
        axes: if own.contains_key("font") { usual.axes } else { main.axes },
        weight: if own.contains_key("bold") { usual.weight } else { main.weight },
        fit: !own.contains_key("size"),
        // A block has no other page to go on to.
        least_size: 2.0,
        repeat: false,
        font: main.font,
        fallback: main.fallback,
        bold: main.bold,
        italic: main.italic,
        features: main.features,
        language: main.language,
        spacing: main.spacing,
        size: main.size,
        tracking: main.tracking,
        leading: main.leading,
        align: main.align,
        vertical: main.vertical,
        ..usual
    }
}

pub fn load(settings: &Settings, earlier: &[Block], reader: &Reader) -> Result<Vec<Block>> {
    let (count, limit) = (settings.blocks.len(), limits::BLOCKS);
    ensure!(count <= limit, "blocks: there are {count}, and the limit is {limit}");
    let load = |(name, entries): (&String, &Value)| {
        let key = format!("blocks.{name}");
        let entries = entries.as_table().with_context(|| format!("{key} is not a table"))?;
        let mut text = Table::try_from(inherited(&settings.text, entries))?;
        for (name, value) in text.iter_mut() {
            entries.get(name).inspect(|own| value.clone_from(own));
        }
        let (text, own): (Text, settings::Block) = (text.try_into()?, entries.clone().try_into()?);
        let has_words = !text.words.is_empty() || !text.file.is_empty();
        ensure!(has_words || !own.image.is_empty(), "{key} needs `words`, a `file` or an `image`");
        let words = match earlier.iter().find(|block| words::is_same_source(&block.text, &text)) {
            Some(block) => block.words.clone(),
            None if has_words => words::load(&text, &key, "", reader)?.into(),
            None => "".into(),
        };
        Ok(Block { key, own, text, words })
    };
    settings.blocks.iter().map(load).collect()
}
