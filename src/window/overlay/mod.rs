//! Help, statistics and a puzzle's notes. One text buffer serves both engines. On the CPU, its glyphs are blended by hand.

mod gpu;

use glyphon::{Attrs, Buffer, Color, Family, Metrics, Shaping, cosmic_text::Align};
pub use gpu::GpuOverlay;

use super::plan::Panel;
use crate::{
    colour::{Colour, Pixel},
    scene::Viewport,
    text::library::{Library, MONOSPACE, library},
};

const CARD_OPACITY: u8 = 0xe6;
/// In lengths of the type: a key's side, and the widest that the keys may be.
const KEY_SIDE: f32 = 2.0;
const KEYS_WIDTH: f32 = 60.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Spot {
    /// The top left of the engine's picture, and of its twin's.
    Corner,
    TwinCorner,
    /// The top centre of every picture.
    Hint,
    /// The bottom centre. Each line of its text is a key.
    Keys,
    /// Above the keys.
    Prompt,
}

impl Spot {
    const ALL: [Self; 5] = [Self::Corner, Self::TwinCorner, Self::Hint, Self::Keys, Self::Prompt];

    fn is_on(self, panel: &Panel) -> bool {
        match self {
            Self::Corner => !panel.is_twin,
            Self::TwinCorner => panel.is_twin,
            _ => true,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Style {
    pub family: String,
    /// In logical pixels.
    pub size: f64,
    pub ink: Colour,
    pub card: Colour,
}

impl Style {
    /// Of help and statistics.
    pub fn technical() -> Self {
        Self { family: MONOSPACE.into(), size: 13.0, ink: Colour::hex(0xe8e6df), card: Colour::hex(0x0b0b12) }
    }

    fn colours(&self) -> [Color; 2] {
        [(self.ink, u8::MAX), (self.card, CARD_OPACITY)].map(|(Colour([r, g, b]), alpha)| Color::rgba(r, g, b, alpha))
    }
}

/// All that a note is made from.
#[derive(Clone, PartialEq)]
struct Wording {
    text: String,
    style: Style,
    viewport: Viewport,
}

struct Note {
    wording: Wording,
    /// Each with its corner on the card.
    labels: Vec<(Buffer, [i32; 2])>,
    /// The card behind the text, in the canvas.
    corner: [i32; 2],
    size: [i32; 2],
    padding: i32,
    /// The side of a key, if it has any.
    key_side: Option<i32>,
}

impl Note {
    fn new(spot: Spot, wording: Wording) -> Self {
        let Wording { text, style, viewport } = &wording;
        let [width, height] = viewport.size.map(|side| side as f32);
        let is_technical = matches!(spot, Spot::Corner | Spot::TwinCorner);
        let type_size =
            viewport.device(style.size).min(if is_technical { 96.0 } else { width.min(height) / 16.0 }).max(1.0);
        let padding = (type_size * if is_technical { 1.0 } else { 0.35 }) as i32;
        let room = (width - 4.0 * padding as f32).clamp(type_size, 3000f32.max(40.0 * type_size));
        let key_side = (spot == Spot::Keys).then_some((KEY_SIDE * type_size) as i32);
        let (labels, size) = if let Some(side) = key_side {
            let (count, most) =
                (text.lines().count(), (room.min(KEYS_WIDTH * type_size) as usize / side as usize).max(1));
            let columns = count.div_ceil(count.div_ceil(most));
            let key = |(number, label): (usize, &str)| {
                let buffer = shape(label, &style.family, type_size, Align::Center, side as f32);
                let [left, top] = [number % columns, number / columns].map(|place| padding + place as i32 * side);
                let top = top + (side - buffer.metrics().line_height as i32) / 2;
                (buffer, [left, top])
            };
            (
                text.lines().enumerate().map(key).collect(),
                [columns, count.div_ceil(columns)].map(|keys| keys as i32 * side),
            )
        } else {
            let buffer =
                shape(text, &style.family, type_size, if is_technical { Align::Left } else { Align::Center }, room);
            let widest = buffer.layout_runs().map(|run| run.line_w).fold(0.0, f32::max);
            let height = buffer.layout_runs().count() as f32 * buffer.metrics().line_height;
            let left = if is_technical { 0 } else { ((widest - room) / 2.0) as i32 };
            (vec![(buffer, [padding + left, padding])], [widest as i32, height as i32])
        };
        Self { wording, labels, corner: [padding; 2], size: size.map(|side| side + 2 * padding), padding, key_side }
    }
}

/// A note for each spot.
#[derive(Default)]
pub struct Overlay([Option<Note>; Spot::ALL.len()]);

impl Overlay {
    /// Shows a text, or nothing if it is empty. Returns whether anything changed.
    pub fn set(&mut self, spot: Spot, text: &str, style: &Style, viewport: Viewport) -> bool {
        if text.is_empty() {
            return self.clear(spot);
        }
        let wording = Wording { text: text.into(), style: style.clone(), viewport };
        let has_changed = self.0[spot as usize].as_ref().is_none_or(|note| note.wording != wording);
        if has_changed {
            self.0[spot as usize] = Some(Note::new(spot, wording));
            self.arrange();
        }
        has_changed
    }

    pub fn clear(&mut self, spot: Spot) -> bool {
        let had_one = self.0[spot as usize].take().is_some();
        self.arrange();
        had_one
    }

    fn arrange(&mut self) {
        let mut taken = 0;
        for (note, spot) in self.0.iter_mut().zip(Spot::ALL).skip(Spot::Hint as usize) {
            let Some(Note { wording, corner, size, padding, .. }) = note else { continue };
            let [width, height] = wording.viewport.size.map(|side| side as i32);
            taken += if spot == Spot::Hint { 0 } else { size[1] + *padding };
            *corner = [(width - size[0]) / 2, if spot == Spot::Hint { *padding } else { height - taken }];
        }
    }

    /// The key at a place, in shares of the canvas. It is empty where their card has none.
    pub fn key_at(&self, at: [f32; 2]) -> Option<&str> {
        let note = self.0[Spot::Keys as usize].as_ref()?;
        let [x, y] = [0, 1].map(|axis| (at[axis] * note.wording.viewport.size[axis] as f32) as i32 - note.corner[axis]);
        let side = note.key_side.filter(|_| (0..note.size[0]).contains(&x) && (0..note.size[1]).contains(&y))?;
        let cell = |[x, y]: [i32; 2]| [x, y].map(|along| (along - note.padding).div_euclid(side));
        let mut keys = note.wording.text.lines().zip(&note.labels);
        Some(keys.find(|(_, (_, corner))| cell(*corner) == cell([x, y])).map_or("", |(key, _)| key))
    }

    /// The notes on a panel, each with its corner there.
    fn notes(&mut self, panel: &Panel) -> impl Iterator<Item = (&mut Note, [i32; 2])> {
        let shown = self.0.iter_mut().zip(Spot::ALL).filter(|(_, spot)| spot.is_on(panel));
        shown.filter_map(|(note, _)| note.as_mut()).map(|note| {
            let corner = [0, 1].map(|axis| note.corner[axis] - panel.source.origin[axis] as i32);
            (note, corner)
        })
    }

    pub fn paint(&mut self, panel: &Panel, pixels: &mut [Pixel]) {
        let [width, height] = panel.source.size.map(|side| side as i32);
        let mut fill = |[left, top]: [i32; 2], size: [i32; 2], colour: Color| {
            let (alpha, columns) =
                (u32::from(colour.a()), left.clamp(0, width) as usize..(left + size[0]).clamp(0, width) as usize);
            let mix =
                |under: Pixel, mask: u32| (((colour.0 & mask) * alpha + (under & mask) * (256 - alpha)) >> 8) & mask;
            for y in top.max(0)..height.min(top + size[1]) {
                let row = &mut pixels[y as usize * width as usize..][columns.clone()];
                row.iter_mut().for_each(|pixel| *pixel = mix(*pixel, 0xff00ff) | mix(*pixel, 0xff00));
            }
        };
        for (note, [left, top]) in self.notes(panel) {
            let [ink, card] = note.wording.style.colours();
            fill([left, top], note.size, card);
            let Library { system, rasters, .. } = &mut *library();
            for (buffer, corner) in &mut note.labels {
                buffer.draw(system, rasters, ink, |x, y, across, down, colour| {
                    fill([left + corner[0] + x, top + corner[1] + y], [across as i32, down as i32], colour);
                });
            }
        }
    }
}

/// The installed fonts are looked through only if a letter needs them.
fn shape(text: &str, family: &str, size: f32, align: Align, width: f32) -> Buffer {
    let shaped = || {
        let system = &mut library().system;
        let mut buffer = Buffer::new(system, Metrics::new(size, (size * 1.4).round()));
        buffer.set_size(Some(width), None);
        buffer.set_text(text, &Attrs::new().family(Family::Name(family)), Shaping::Advanced, Some(align));
        buffer.shape_until_scroll(system, false);
        buffer
    };
    let buffer = shaped();
    let lacks_a_letter = buffer.layout_runs().flat_map(|run| run.glyphs).any(|glyph| glyph.glyph_id == 0);
    if lacks_a_letter && library().scan() { shaped() } else { buffer }
}
