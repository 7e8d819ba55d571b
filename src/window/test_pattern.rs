//! The test pattern: a lattice and diagonals that run straight across a wall when its bezels are right, each panel's
//! edge and number, and a ring at every live pointer.

use std::sync::Arc;

use anyhow::Result;

use super::plan::Panel;
use crate::{
    atlas::{Art, Atlas, Dye, Look, Shape},
    colour::Colour,
    kernel::{Params, Stamp},
    scene::Viewport,
    stage::{Frame, Stage},
    text::{Missing, Style, Typeface},
};

/// Tiles 0 to 9 are the digits.
const DOT: u32 = 10;
const RING: u32 = 11;
const FLAT: [u32; 2] = [12, 13];
/// In logical pixels: the length of a dash, and the size of the digits.
const DASH: f64 = 60.0;
const DIGITS: f64 = 160.0;
const GREY: Colour = Colour::hex(0x50505a);
const GREEN: Colour = Colour::hex(0x39ff14);
const AMBER: Colour = Colour::hex(0xffb000);
const CYAN: Colour = Colour::hex(0x00f0ff);

pub struct TestPattern {
    pub frame: Frame,
    atlas: Arc<Atlas>,
    /// All but the pointers' stamps.
    fixed: Vec<Stamp>,
}

impl TestPattern {
    pub fn new(viewport: Viewport, panels: &[Panel]) -> Result<Self> {
        let (dash, digits) = (viewport.device(DASH).round(), viewport.device(DIGITS).min(1000.0));
        let (face, look, line) =
            (Typeface::new(Style::plain("", true))?, Arc::new(Look::plain(Dye::WHITE_NUMBER)), (dash / 60.0).ceil());
        let glyphs = ('0'..='9').map(|digit| (digit, digits)).chain([('•', digits / 5.0), ('○', digits / 1.5)]);
        let shapes = glyphs.map(|(glyph, size)| face.line(&glyph.to_string(), size, &mut Missing::default()));
        let dashes = [[0.0, -line, dash, line], [-line, 0.0, line, dash]].map(Shape::rectangle);
        let art = shapes.chain(dashes).map(|shape| Art { shape: Arc::new(shape), look: look.clone() });

        let mut stamps = Vec::new();
        let [width, height] = viewport.size.map(|side| side as f32);
        let steps = |length: f32, step: f32| (0..(length / step).ceil() as u32).map(move |index| index as f32 * step);
        let mut rule = |start: [f32; 2], axis: usize, length: f32, colour| {
            let along = |by: f32| if axis == 0 { [start[0] + by, start[1]] } else { [start[0], start[1] + by] };
            stamps.extend(steps(length, dash).map(|by| stamp(FLAT[axis], along(by.min(length - dash)), colour)));
        };
        steps(height, 2.0 * dash).for_each(|y| rule([0.0, y], 0, width, GREY));
        steps(width, 2.0 * dash).for_each(|x| rule([x, 0.0], 1, height, GREY));
        for panel in panels {
            let [[left, top], [right, bottom]] =
                [panel.source.origin, panel.source.end()].map(|it| it.map(|it| it as f32));
            [top + line, bottom - line].into_iter().for_each(|y| rule([left, y], 0, right - left, GREEN));
            [left + line, right - line].into_iter().for_each(|x| rule([x, top], 1, bottom - top, GREEN));
        }
        for y in steps(height, dash / 4.0) {
            let starts = steps(width + height, 8.0 * dash);
            stamps.extend(starts.flat_map(|x| [x - y, width - x + y]).map(|x| stamp(DOT, [x, y], AMBER)));
        }
        for Panel { source, number, .. } in panels {
            let ([x, y], label) =
                ([0, 1].map(|axis| (source.origin[axis] + source.size[axis] / 2) as f32), number.to_string());
            let place = |index: usize| [x + (index as f32 - (label.len() - 1) as f32 / 2.0) * digits * 0.6, y];
            stamps.extend(
                label
                    .bytes()
                    .enumerate()
                    .map(|(index, digit)| stamp((digit - b'0').into(), place(index), Colour::WHITE)),
            );
        }
        Ok(Self { frame: Frame::default(), atlas: Arc::new(Atlas::of(art.collect())?), fixed: stamps })
    }

    pub fn follow(&mut self, stage: &Stage) {
        // The show runs on unseen, and its state must keep its shape.
        self.frame.params = Params { glyph_count: 0, ..stage.last_frame().params };
        self.frame.lattice.clone_from(&stage.last_frame().lattice);
        self.frame.layers.clear();
        self.frame.stamps.clear();
        self.frame.add_stamps("test pattern", &self.atlas, |stamps| {
            stamps.extend_from_slice(&self.fixed);
            for pointer in stage.pointers.sightings().filter(|pointer| pointer.live) {
                let at = stage.scene.viewport.place(pointer.at.map(f64::from));
                stamps.extend([stamp(RING, at, CYAN), stamp(DOT, at, if pointer.down { Colour::WHITE } else { CYAN })]);
            }
        });
    }
}

fn stamp(tile: u32, centre: [f32; 2], colour: Colour) -> Stamp {
    Stamp { centre, axis: [1.0, 0.0], tile, tint: colour.pixel(1.0) }
}
