//! Pointers and faders that nobody is holding, for `bench`, `compare` and the soaks.

use std::f64::consts::TAU;

use anyhow::Result;

use super::{Command, Runtime};
use crate::{
    colour::{Colour, Fill},
    input::{Event, MAX_POINTERS, PointerId},
    show::{
        Edit, STEPS_PER_SECOND,
        settings::SETTINGS,
        value::{Cost, Value},
    },
    stage::Stage,
};

/// A share of the way across and down the cloth, or else the canvas, as fractions of the canvas.
fn on_cloth(stage: &Stage, share: [f64; 2]) -> [f32; 2] {
    let Some(cloth) = stage.hanging() else { return share.map(|part| part as f32) };
    let place = cloth.place([0, 1].map(|axis| share[axis] * f64::from(cloth.grid[axis] - 1)));
    [0, 1].map(|axis| (place[axis] / stage.scene.viewport.area[axis]) as f32)
}

/// Moves some pointers on round a circle, evenly spaced.
pub fn circle(runtime: &mut Runtime, pointers: u32) {
    for pointer in 0..pointers {
        let ahead = TAU * f64::from(pointer) / f64::from(pointers);
        let (sine, cosine) = (2.0 * runtime.tick() as f64 / STEPS_PER_SECOND + ahead).sin_cos();
        let at = on_cloth(&runtime.stage, [0.5 + 0.3 * cosine, 0.55 + 0.25 * sine]);
        runtime.input(Event::Point { id: PointerId(pointer), at, down: false });
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Gesture {
    Rest,
    Stroke,
    Grab,
    Sink,
}

impl Gesture {
    pub const ALL: [Self; 4] = [Self::Rest, Self::Stroke, Self::Grab, Self::Sink];

    /// Puts the mouse where it is `progress` of the way through.
    pub fn act(self, runtime: &mut Runtime, progress: f32) {
        let middle_particle = |side: u32| f64::from(side / 2) / f64::from(side.max(2) - 1);
        let middle =
            on_cloth(&runtime.stage, runtime.stage.hanging().map_or([0.5; 2], |it| it.grid.map(middle_particle)));
        let point = |at, down| Event::Point { id: PointerId::MOUSE, at, down };
        runtime.input(match self {
            Self::Rest => Event::Lift(PointerId::MOUSE),
            Self::Stroke => point([0.1 + 0.7 * progress, 0.55], false),
            Self::Grab => point([middle[0] + 0.25 * progress, middle[1] + 0.3 * progress], true),
            Self::Sink => point([0.2, 0.08], true),
        });
    }
}

#[derive(Clone, Copy, Default)]
struct Visitor {
    at: [f32; 2],
    velocity: [f32; 2],
    down: bool,
}

impl Visitor {
    fn wander(&mut self, random: &mut fastrand::Rng) {
        for (at, velocity) in self.at.iter_mut().zip(&mut self.velocity) {
            *velocity = *velocity * 0.95 + (random.f32() - 0.5) * 0.01 + (0.5 - *at) * 0.001;
            *at = if random.u32(..2000) == 0 { random.f32() * 5.0 - 2.0 } else { *at + *velocity };
        }
        self.down ^= random.u32(..60) == 0;
    }
}

/// A crowd that arrives, waves, drags, jumps and leaves.
pub struct Crowd {
    random: fastrand::Rng,
    visitors: [Option<Visitor>; MAX_POINTERS],
    size: usize,
}

impl Crowd {
    pub fn new(seed: u32) -> Self {
        Self { random: fastrand::Rng::with_seed(seed.into()), visitors: [None; MAX_POINTERS], size: 1 }
    }

    fn id(index: usize) -> PointerId {
        PointerId(PointerId::FIRST_REMOTE.0 - 1 - index as u32)
    }

    /// What the crowd does in one step.
    pub fn act(&mut self, runtime: &mut Runtime) {
        let random = &mut self.random;
        match random.u32(..600) {
            0 => self.size = [0, 1, 1, 2, 3, MAX_POINTERS][random.usize(..6)],
            1 => runtime.input(Event::TurnPage(random.i32(-2..3))),
            2 => runtime.input(Event::Wheel(random.f32() - 0.5)),
            _ => {}
        }
        for (index, slot) in self.visitors.iter_mut().enumerate() {
            let stays = index < self.size && random.u32(..400) > 0;
            if stays {
                let visitor = slot.get_or_insert(Visitor { at: [random.f32(), random.f32()], ..Visitor::default() });
                visitor.wander(random);
                runtime.input(Event::Point { id: Self::id(index), at: visitor.at, down: visitor.down });
            } else if slot.is_some() {
                *slot = None;
                runtime.input(Event::Lift(Self::id(index)));
            }
        }
    }

    pub fn leave(self, runtime: &mut Runtime) {
        (0..MAX_POINTERS).for_each(|index| runtime.input(Event::Lift(Self::id(index))));
    }
}

/// Every live setting, going back and forth between where it was and a hair from there.
pub struct Faders(Vec<[Edit; 2]>);

impl Faders {
    pub fn new(runtime: &Runtime) -> Result<Self> {
        let mut pairs = Vec::new();
        for setting in SETTINGS.iter().filter(|setting| setting.cost == Cost::Live) {
            let value = (setting.read)(&runtime.stage.show.settings);
            let near = |value: Value| Edit { setting, value, part: None };
            let nudged = match value {
                Value::Number(number) => {
                    let hair = 1e-3 * number.abs().max(0.01);
                    Edit::of(setting.key, number + hair).or_else(|_| Edit::of(setting.key, number - hair))?
                }
                Value::Whole(whole) => {
                    Edit::of(setting.key, whole - 1).or_else(|_| Edit::of(setting.key, whole + 1))?
                }
                Value::Flag(flag) => near(Value::Flag(!flag)),
                Value::Colour(Colour(channels)) => near(Value::Colour(Colour(channels.map(|channel| channel ^ 1)))),
                Value::Fill(Fill(colour)) => near(Value::Fill(Fill(colour.map(|it| it.toward(Colour::WHITE, 0.01))))),
                Value::Palette(_) => Edit::parse(setting.key, "black, white, red")?,
                Value::Rectangle(sides) => near(Value::Rectangle(sides.map(|side| side * 0.999))),
                _ => near(value.clone()),
            };
            pairs.push([near(value), nudged]);
        }
        Ok(Self(pairs))
    }

    pub fn act(&self, runtime: &mut Runtime) -> Result<()> {
        let side = (runtime.tick() % 2) as usize;
        self.0.iter().try_for_each(|pair| runtime.apply(Command::Edit(pair[side].clone())))
    }
}
