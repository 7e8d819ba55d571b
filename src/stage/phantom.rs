//! How the mark moves: it breathes, rises with the wheel, leans toward the pointer and splits under it.

use crate::{
    colour::Colour,
    input::Pointers,
    kernel::Stamp,
    scene::{Mark, Scene, Viewport},
    show::settings::{self, Settings},
};

/// The share of the way that each eased value moves in a step.
const EASE: f32 = 0.08;
/// How much of its change into the message's sigil the mark makes in a step.
const CHANGE: f32 = 1.0 / 45.0;
/// The two fringes, and the mark itself.
pub const COATS: usize = 3;
/// Under reduced motion the mark is held as it is at this time.
const HELD_AT: f64 = 3.0;

#[derive(Clone, Default)]
pub struct Phantom {
    /// How far the wheel has turned from where the show starts it.
    wheel: f32,
    scroll: f32,
    /// From -1 to 1 on each axis.
    lean: [f32; 2],
    hover: f32,
    /// From 0 to 1 the show's mark fades, and on to 2 the message's sigil comes.
    change: f32,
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
    pub fn turn_wheel(&mut self, by: f32, mark: &settings::Mark) {
        let start = mark.scroll as f32;
        self.wheel = (self.wheel + by).clamp(-start, 1.0 - start);
    }

    pub fn is_changing(&self) -> bool {
        self.change % 2.0 != 0.0
    }

    /// Whether it is the message's sigil now, and whether it may be after the next step.
    pub fn is_changed(&self) -> bool {
        self.change > 1.0
    }

    pub fn changes_next(&self) -> bool {
        self.change + CHANGE > 1.0
    }

    /// `centre` is where it rests, in logical pixels.
    pub fn step(&mut self, scene: &Scene, centre: [f64; 2], pointers: &Pointers, solved: bool) {
        let Some(mark) = &scene.mark else { return };
        self.change = (self.change + if solved { CHANGE } else { -CHANGE }).clamp(0.0, 2.0);
        let viewport = scene.viewport;
        let from_centre = |at: [f32; 2], axis: usize| f64::from(at[axis]) - centre[axis];
        let lead = pointers.sightings().next();
        let over = |at| (0..2).all(|axis| viewport.device(from_centre(at, axis).abs()) < mark.part.reach[axis]);
        let hovered = pointers.sightings().any(|pointer| pointer.live && over(pointer.at));
        for (axis, lean) in self.lean.iter_mut().enumerate() {
            let toward =
                lead.map_or(0.0, |it| (2.0 * from_centre(it.at, axis) / viewport.area[axis]) as f32 * it.weight);
            *lean += (toward.clamp(-1.0, 1.0) - *lean) * EASE;
        }
        self.hover += (f32::from(hovered) - self.hover) * EASE;
        self.scroll += (self.wheel - self.scroll) * EASE;
    }

    pub fn mark<'a>(&self, scene: &'a Scene) -> Option<&'a Mark> {
        let solved = scene.solved_mark.as_ref().filter(|_| self.is_changed()).and_then(|mark| mark.part.get());
        solved.or(scene.mark.as_ref().map(|mark| &mark.part)).map(|mark| &**mark)
    }

    pub fn coats(
        &self,
        settings: &Settings,
        viewport: Viewport,
        [x, y]: [f64; 2],
        pulse: f64,
        brightness: f32,
    ) -> [Stamp; COATS] {
        let Settings { mark, ink, .. } = settings;
        let reduced = settings.is_motion_reduced();
        let scroll = (mark.scroll + f64::from(self.scroll)).clamp(0.0, 1.0);
        let pose = pose(mark, pulse, scroll, reduced);
        let [across, down, hover] =
            [self.lean[0], self.lean[1], self.hover].map(|it| if reduced { 0.0 } else { it.into() });
        let (sine, cosine) = (across * mark.tilt).to_radians().sin_cos();
        let split = mark.split + (mark.hover_split - mark.split) * hover;
        let opacity = pose.opacity as f32 * (self.change - 1.0).abs() * brightness;
        let is_image = !mark.image.is_empty() && !self.is_changed();
        let coat = |colour: Colour, shift: f64, share: f64| Stamp {
            centre: viewport.place([x + across * mark.lean + shift, y + down * mark.lean + pose.drift]),
            axis: [cosine, sine].map(|part| (part * pose.scale) as f32),
            tile: 0,
            tint: colour.pixel(opacity * share as f32),
        };
        [
            coat(ink.left_colour, -split, mark.split_opacity),
            coat(ink.right_colour, split, mark.split_opacity),
            coat(if is_image { Colour::WHITE } else { mark.colour }, 0.0, 1.0),
        ]
    }
}
