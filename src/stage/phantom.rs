//! How the mark moves: it breathes, rises with the wheel, leans toward the pointer and splits under it.

use std::sync::Arc;

use super::{Clock, Layer};
use crate::{
    colour::Colour,
    input::Pointers,
    kernel::Stamp,
    scene::{Mark, Scene},
    show::settings,
};

/// The share of the way that each eased value moves in a step.
const EASE: f32 = 0.08;
/// How much of its change into the message's sigil the mark makes in a step.
const CHANGE: f32 = 1.0 / 45.0;
/// Under reduced motion the mark is held as it is at this time.
const HELD_AT: f64 = 3.0;

#[derive(Default)]
pub struct Phantom {
    /// How far the wheel has turned from where the show starts it.
    wheel: f32,
    scroll: f32,
    /// From -1 to 1 on each axis.
    lean: [f32; 2],
    hover: f32,
    /// From 0 to 1 the show's mark fades, and on to 2 the message's sigil comes.
    change: f32,
    pub solved_mark: Option<Arc<Mark>>,
}

/// The mark's lift in logical pixels, its scale and its opacity.
#[derive(Debug)]
pub struct Pose {
    pub drift: f64,
    pub scale: f64,
    pub opacity: f64,
}

pub fn pose(mark: &settings::Mark, pulse: f64, scroll: f64, reduced: bool) -> Pose {
    if reduced {
        let scale = 1.0 + mark.breath_growth * (HELD_AT * mark.breath).sin().powi(4);
        return Pose { drift: 0.0, scale, opacity: mark.opacity };
    }
    Pose {
        drift: -scroll * mark.scroll_lift,
        scale: 1.0 + mark.breath_growth * pulse,
        opacity: mark.opacity * (1.0 - scroll * mark.scroll_fade) * (1.0 - mark.breath_opacity * (1.0 - pulse)),
    }
}

impl Phantom {
    pub fn turn_wheel(&mut self, by: f32, scene: &Scene) {
        let start = scene.show.settings.mark.scroll as f32;
        self.wheel = (self.wheel + by).clamp(-start, 1.0 - start);
    }

    pub fn is_changing(&self) -> bool {
        self.change % 2.0 != 0.0
    }

    pub fn step(&mut self, scene: &Scene, pointers: &Pointers, solved: bool) {
        let Some(mark) = &scene.mark else { return };
        if solved && self.solved_mark.is_none() {
            self.solved_mark = Some(scene.solved_mark().map_or_else(|| mark.part.clone(), Arc::new));
        }
        self.change = (self.change + if solved { CHANGE } else { -CHANGE }).clamp(0.0, 2.0);
        let (centre, canvas) = (centre(scene), scene.viewport.logical());
        let from_centre = |at: [f32; 2], axis: usize| f64::from(at[axis]) - centre[axis];
        let lead = pointers.sightings().next();
        let over = |at| (0..2).all(|axis| scene.viewport.device(from_centre(at, axis).abs()) < mark.part.reach[axis]);
        let hovered = pointers.sightings().any(|pointer| pointer.live && over(pointer.at));
        for (axis, lean) in self.lean.iter_mut().enumerate() {
            let toward = lead.map_or(0.0, |it| (2.0 * from_centre(it.at, axis) / canvas[axis]) as f32 * it.weight);
            *lean += (toward.clamp(-1.0, 1.0) - *lean) * EASE;
        }
        self.hover += (f32::from(hovered) - self.hover) * EASE;
        self.scroll += (self.wheel - self.scroll) * EASE;
    }

    pub fn write(&self, scene: &Scene, clock: &Clock, between: f32, brightness: f32, layer: &mut Layer) {
        layer.stamps.clear();
        let shown = self.solved_mark.as_ref().filter(|_| self.change > 1.0).or(scene.mark.as_ref().map(|it| &it.part));
        layer.atlas = shown.map(|mark| mark.atlas.clone());
        if shown.is_none() {
            return;
        }
        let (mark, ink, reduced) = (&scene.show.settings.mark, &scene.show.settings.ink, scene.show.reduced_motion());
        let scroll = (mark.scroll + f64::from(self.scroll)).clamp(0.0, 1.0);
        let pose = pose(mark, clock.pulse(mark.breath, between.into()), scroll, reduced);
        let [across, down, hover] =
            [self.lean[0], self.lean[1], self.hover].map(|it| if reduced { 0.0 } else { it.into() });
        let (sine, cosine) = (across * mark.tilt).to_radians().sin_cos();
        let split = mark.split + (mark.hover_split - mark.split) * hover;
        let [x, y] = centre(scene);
        let opacity = pose.opacity as f32 * (self.change - 1.0).abs() * brightness;
        let coat = |colour: Colour, shift: f64, share: f64| Stamp {
            centre: [x + across * mark.lean + shift, y + down * mark.lean + pose.drift]
                .map(|it| scene.viewport.device(it)),
            axis: [cosine, sine].map(|part| (part * pose.scale) as f32),
            tile: 0,
            tint: colour.pixel(opacity * share as f32),
        };
        layer.stamps.extend([
            coat(ink.left_colour, -split, mark.split_opacity),
            coat(ink.right_colour, split, mark.split_opacity),
            coat(mark.colour, 0.0, 1.0),
        ]);
    }
}

fn centre(scene: &Scene) -> [f64; 2] {
    scene.hanging.map_or(scene.viewport.logical().map(|side| side / 2.0), |hanging| hanging.centre())
}
