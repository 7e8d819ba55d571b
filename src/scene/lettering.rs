//! Short labels made of stamps, such as a pointer's readout.

use std::sync::Arc;

use anyhow::Result;

use super::{Viewport, dyes};
use crate::{
    atlas::{Art, Atlas, Coat, Look},
    colour::Pixel,
    kernel::Stamp,
    show::Show,
    text::{Missing, Typeface},
};

const READOUT_SIZE: f64 = 12.0;

#[derive(PartialEq)]
pub struct Recipe {
    pub face: Typeface,
    /// In device pixels.
    pub size: f32,
    pub look: Look,
    /// Every character that a label may use.
    pub alphabet: &'static str,
}

impl Recipe {
    pub fn readout(show: &Show, viewport: Viewport) -> Result<Self> {
        // Several coats of the background part the label from the field behind it.
        let halo = Coat::glow(dyes::HALO, 1.0, viewport.device(4.0));
        Ok(Self {
            face: show.plain_face(&show.settings.field.font, false)?,
            size: viewport.type_size(READOUT_SIZE)?,
            look: Look::plain(dyes::READOUT).over(halo).over(halo).over(halo),
            alphabet: "0123456789[]:xyVORTEXSINK",
        })
    }
}

pub struct Lettering {
    pub atlas: Arc<Atlas>,
    /// One character's width and height, in device pixels.
    pub cell: [f32; 2],
    alphabet: &'static str,
}

impl Lettering {
    pub fn new(Recipe { face, size, look, alphabet }: &Recipe) -> Result<Self> {
        let look = Arc::new(look.clone());
        let shape = |letter: char| Arc::new(face.line(&letter.to_string(), *size, &mut Missing::default()));
        let art = alphabet.chars().map(|letter| Art { shape: shape(letter), look: look.clone() }).collect();
        Ok(Self { atlas: Arc::new(Atlas::of(art)?), cell: [face.advance("0") * size, *size], alphabet })
    }

    /// Stamps a label from its top left corner.
    pub fn write(&self, text: &str, corner: [f32; 2], tint: Pixel, stamps: &mut Vec<Stamp>) {
        stamps.extend(text.chars().enumerate().filter_map(|(index, letter)| {
            let tile = self.alphabet.chars().position(|known| known == letter)? as u32;
            let centre = [corner[0] + (index as f32 + 0.5) * self.cell[0], corner[1] + self.cell[1] / 2.0];
            Some(Stamp { centre: centre.map(f32::round), axis: [1.0, 0.0], tile, tint })
        }));
    }
}
