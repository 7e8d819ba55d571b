//! One page of text as the engines take it: glyphs tied to particles, and their atlas.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;

use super::{Hanging, Viewport, cloth::BLANK_OVERHANG, dyes};
use crate::{
    atlas::{Art, Atlas, Coat, Look, Shape},
    kernel::{self, Glyph},
    secret::Secret,
    show::{
        Show,
        settings::{Align, Settings},
    },
    text::page::Format,
};

/// Tiles for each shape: one for each level of energy.
const LEVELS: u32 = 3;

pub struct Sheet {
    pub glyphs: Vec<Glyph>,
    pub atlas: Arc<Atlas>,
    pub plain: String,
    /// The byte that the next page starts at.
    pub next: Option<usize>,
}

/// All that decides how a page looks.
#[derive(Clone, PartialEq)]
pub struct Typesetting {
    pub format: Format,
    pub text: Arc<str>,
    pub zones: [u32; 2],
    secret: Option<Arc<Secret>>,
    pub hanging: Hanging,
    scale: f64,
    /// Columns left blank at each side.
    margin: u32,
    levels: [Arc<Look>; LEVELS as usize],
    revealed: Arc<Look>,
}

impl Typesetting {
    pub fn new(show: &Show, viewport: Viewport, hanging: Hanging) -> Result<Self> {
        let Settings { text, cloth, ink, secret, .. } = &show.settings;
        // A cloth just as wide as the canvas would have its outer letters cut in half.
        let overhang = (hanging.size()[0] - viewport.area[0]) / hanging.pitch[0];
        let margin = u32::from((0.25..BLANK_OVERHANG).contains(&overhang) && hanging.grid[0] > 2);
        let device = |logical: f64| viewport.device(logical * hanging.zoom);
        let format = Format {
            face: show.face(&text.font, text.bold)?,
            size: viewport.type_size(text.size * cloth.cell_height * hanging.zoom)?,
            cell: device(cloth.cell_width),
            columns: hanging.grid[0] - 2 * margin,
            rows: hanging.grid[1],
            centred: text.align == Align::Centre,
            repeat: text.repeat,
        };
        let look = |level: u32| {
            let energy = f64::from(level) / f64::from(LEVELS - 1);
            let split = device(ink.split + (ink.bright_split - ink.split) * energy);
            Arc::new(split_look(dyes::INK + level, split, device(ink.glow * energy)))
        };
        Ok(Self {
            format,
            text: show.text.clone(),
            zones: [secret.zones_across, secret.zones_down],
            secret: show.secret.clone(),
            hanging,
            scale: viewport.scale,
            margin,
            levels: [0, 1, 2].map(look),
            revealed: Arc::new(Look::plain(dyes::SECRET).over(Coat::glow(0, 0.9, device(ink.glow * 1.4)))),
        })
    }

    /// Where the hidden letters lie in the text.
    pub fn hidden_letters(&self) -> &[u32] {
        self.secret.as_ref().map_or(&[], |secret| &secret.positions)
    }

    pub fn has_secret_on_one_page(&self) -> bool {
        let letters = self.hidden_letters();
        let Some((&first, &last)) = letters.first().zip(letters.last()) else { return true };
        self.format
            .page_starts(&self.text, 0)
            .find(|&start| start > first as usize)
            .is_none_or(|next| next > last as usize)
    }

    pub fn sheet(&self, start: usize) -> Result<Sheet> {
        let positions = self.hidden_letters();
        let (mut glyphs, mut secrets) = (Vec::new(), Vec::new());
        let page = self.format.page(&self.text, start, |row, sort| {
            let column = sort.column + self.margin as f32;
            let rest = self.hanging.place([column.into(), row.into()]);
            let mut nudge = rest.map(|logical| ((logical * self.scale).round() - logical * self.scale) as f32);
            if sort.joined {
                // Rounding each letter's place would open its joins.
                nudge[0] = 0.0;
            }
            let mut glyph = Glyph { nudge, column, row, tile: sort.shape * LEVELS, role: 0 };
            let next = positions.get(positions.partition_point(|&at| (at as usize) < sort.bytes.start));
            if next.is_some_and(|&at| (at as usize) < sort.bytes.end) {
                let zone = self.hanging.zone(rest, self.zones).unwrap_or(0);
                glyph.role = kernel::ROLE_COVER + zone;
                secrets.push(Glyph { tile: sort.shape, role: kernel::ROLE_SECRET + zone, ..glyph });
            }
            glyphs.push(glyph);
        });
        page.missing.report();

        let shapes: Vec<Arc<Shape>> = page.shapes.into_iter().map(Arc::new).collect();
        let at_levels = |shape: &Arc<Shape>| self.levels.clone().map(|look| Art { shape: shape.clone(), look });
        let mut art: Vec<Art> = shapes.iter().flat_map(at_levels).collect();
        // A revealed letter is underlined too, so that it differs by more than colour.
        let (half, size) = (self.format.cell * 0.42, self.format.size);
        let top = (size * 0.49).round();
        let underline = Arc::new(Shape::rectangle([-half, top, half, top + (size * 0.1).round().max(1.0)]));
        let mut revealed = HashMap::new();
        for secret in secrets {
            for shape in [&shapes[secret.tile as usize], &underline] {
                let tile = *revealed.entry(Arc::as_ptr(shape)).or_insert_with(|| {
                    art.push(Art { shape: shape.clone(), look: self.revealed.clone() });
                    art.len() as u32 - 1
                });
                glyphs.push(Glyph { tile, ..secret });
            }
        }
        Ok(Sheet { glyphs, atlas: Arc::new(Atlas::of(art)?), plain: page.plain, next: page.next })
    }
}

/// The ink between its two fringes, over its glow. Lengths are device pixels.
fn split_look(dye: u32, split: f32, glow: f32) -> Look {
    let fringe = |colour: usize, shift: f32| Coat { shift, opacity: 0.85, ..Coat::solid(colour) };
    let fringes = [fringe(dyes::LEFT_FRINGE, -split), fringe(dyes::RIGHT_FRINGE, split)];
    let coats = fringes.into_iter().filter(|_| split > 0.0).chain([Coat::solid(0)]).collect();
    Look { coats, dye }.over(Coat::glow(dyes::GLOW, 0.85, glow))
}
