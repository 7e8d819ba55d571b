//! One page as the engines take it: glyphs tied to places on the mesh and their atlas, or a print for a fabric.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Hanging, Viewport,
    cloth::BLANK_OVERHANG,
    foundry::{Casting, Foundry, Inking, Side},
    paints::Source,
    passage::{Inset, Passage, Surface},
    print::{Impression, Print, Tiling},
};
use crate::{
    atlas::Atlas,
    kernel::{self, Glyph},
    secret::Secret,
    show::{
        Show,
        settings::{Kind, Texture},
    },
};

/// Which of the message's letters it is, and its hover zone.
#[derive(Clone, Copy)]
pub struct HiddenLetter {
    pub number: u32,
    pub zone: u32,
}

pub struct Sheet {
    pub hidden: Vec<HiddenLetter>,
    pub glyphs: Vec<Glyph>,
    pub atlas: Arc<Atlas>,
    /// With one, there are no glyphs.
    pub print: Option<Arc<Print>>,
    pub plain: String,
    /// The byte that the next page starts at.
    pub next: Option<usize>,
}

/// All that decides how a page looks.
#[derive(Clone, PartialEq)]
pub struct Typesetting {
    pub main: Passage,
    /// The blocks that are on every page.
    insets: Vec<Inset>,
    zones: [u32; 2],
    secret: Option<Arc<Secret>>,
    pub hanging: Hanging,
    inking: Inking,
    /// For a fabric.
    pub tiling: Option<Tiling>,
    texture: Texture,
}

impl Typesetting {
    pub fn new(show: &Show, viewport: Viewport, hanging: Hanging) -> Result<Self> {
        // A cloth just as wide as the canvas would have its outer letters cut in half.
        let overhang = (hanging.size()[0] - viewport.area[0]) / hanging.pitch[0];
        let is_cut = (0.25..BLANK_OVERHANG).contains(&overhang) && hanging.grid[0] > 2;
        let is_fabric = hanging.kind == Kind::Fabric;
        let margin = if is_cut { hanging.pitch[0] } else { 0.0 };
        let surface = Surface { size: hanging.size(), margin, zoom: hanging.zoom, row_pitch: Some(hanging.pitch[1]) };
        let on_cloth = show.blocks.iter().filter(|block| !block.own.fixed);
        Ok(Self {
            main: Passage::main(show, surface)?,
            insets: on_cloth.map(|block| Inset::new(show, block, surface)).collect::<Result<_>>()?,
            zones: [show.settings.secret.zones_across, show.settings.secret.zones_down],
            secret: show.secret.clone(),
            hanging,
            inking: Inking::new(&show.settings.ink, viewport.scale, hanging.zoom),
            tiling: is_fabric.then(|| Tiling::new(&hanging, viewport)).transpose()?,
            texture: show.settings.fabric.texture,
        })
    }

    /// Calls back with the byte that each page starts at, from a first one, until that returns false.
    pub fn each_page(&self, first: usize, wants_more: impl FnMut(usize) -> bool) {
        self.main.format.each_page(&self.main.text, first, wants_more);
    }

    /// Where the page that holds a byte ends.
    pub fn end_of_page(&self, byte: usize) -> usize {
        let mut end = self.main.text.len();
        self.each_page(0, |start| {
            if start > byte {
                end = start;
            }
            start <= byte
        });
        end
    }

    /// Where the hidden letters lie in the text.
    pub fn hidden_letters(&self) -> &[u32] {
        self.secret.as_ref().map_or(&[], |secret| &secret.positions)
    }

    pub fn has_secret_on_one_page(&self) -> bool {
        let letters = self.hidden_letters();
        letters
            .first()
            .zip(letters.last())
            .is_none_or(|(&first, &last)| self.end_of_page(first as usize) > last as usize)
    }

    pub fn sheet(&self, start: usize) -> Result<Sheet> {
        let corner = self.hanging.place(self.hanging.on_mesh([0.0; 2])).map(|logical| logical * self.inking.scale);
        let mut foundry = match self.tiling {
            Some(_) => Foundry::new(self.inking, [0.0; 2], false),
            None => Foundry::new(self.inking, corner, true),
        };
        let pictures = |wanted| self.insets.iter().filter(move |inset| matches!(inset, Inset::Picture(_)) == wanted);
        pictures(true).try_for_each(|inset| foundry.add_inset(inset))?;
        let page = foundry.add_page(&self.main, start, self.hidden_letters());
        pictures(false).try_for_each(|inset| foundry.add_inset(inset))?;
        let letter =
            |&(number, casting): &(u32, Casting)| HiddenLetter { number, zone: self.role(&casting) % kernel::ZONES };
        let hidden = foundry.hidden.iter().map(letter).collect();
        let print = self.tiling.map(|tiling| self.print(tiling, &foundry)).transpose()?;
        let (atlas, glyphs) = match print {
            Some(_) => Default::default(),
            None => foundry.finish(|casting, tile| self.glyph(casting, tile))?,
        };
        Ok(Sheet { hidden, glyphs, atlas, print, plain: page.plain, next: page.next })
    }

    fn role(&self, casting: &Casting) -> u32 {
        let zone = || self.hanging.zone(self.hanging.place(self.hanging.on_mesh(casting.at)), self.zones).unwrap_or(0);
        match casting.secret {
            None => 0,
            Some(Side::Cover) => kernel::ROLE_COVER + zone(),
            Some(Side::Revealed) => kernel::ROLE_SECRET + zone(),
        }
    }

    fn print(&self, tiling: Tiling, foundry: &Foundry) -> Result<Arc<Print>> {
        let impressions = foundry.impressions().map(|(casting, art, at)| {
            let source = Source::dyed(art.look.dye, self.role(casting), casting.block);
            Impression { shape: &art.shape, at, source }
        });
        Print::new(tiling, self.texture, impressions).map(Arc::new)
    }

    fn glyph(&self, casting: &Casting, tile: u32) -> Glyph {
        let (place, role) = (self.hanging.on_mesh(casting.at), self.role(casting));
        let span = (casting.height / self.hanging.pitch[1] / 2.0) as u32;
        let [column, row] = place.map(|cell| cell as f32);
        let traits = casting.traits | if casting.block > 0 { kernel::TRAIT_STAYS } else { 0 };
        Glyph { nudge: casting.nudge, column, row, tile, role, traits, span }
    }
}
