//! Gestures, as pointers that nobody holds and as gusts, and the unseen hand that makes them while nobody is there.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;
use glam::DVec2;

use super::Clock;
use crate::{
    input::{PointerId, Pointers},
    kernel::Cloth,
    score::{Gesture, Motion},
    show::{STEPS_PER_SECOND, settings::Settings},
};

/// The most that play at once. The first is the hand's.
const AT_ONCE: usize = (PointerId::UNSEEN.end - PointerId::UNSEEN.start) as usize;
/// The hand's first visit is just after the moment that a still is taken at, and a film starts at.
const FIRST_VISIT: u64 = 138;
const SHORTEST_ABSENCE: f64 = 4.0 * STEPS_PER_SECOND;
/// A gust's force as a share of gravity, and half its width as a share of the cloth.
const GUST_FORCE: f64 = 0.55;
const GUST_WIDTH: f64 = 0.4;
/// The share of a gust that goes with a sweep. A pointer alone pushes as much backward as forward.
const SWEEP_DRAG: f64 = 0.45;

/// Where gestures are placed: the cloth, or else the canvas. Lengths are logical pixels.
#[derive(Clone, Copy)]
pub struct Arena {
    pub centre: DVec2,
    pub size: DVec2,
    pub canvas: DVec2,
}

/// The way that some degrees clockwise from up point.
pub fn heading(degrees: f64) -> DVec2 {
    DVec2::from_angle((degrees - 90.0).to_radians())
}

/// A reach starts and ends as gently as it can, which is how arms move.
fn reaching(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share.powi(3) * (10.0 + share * (6.0 * share - 15.0))
}

#[derive(Clone, Copy)]
struct Playing {
    gesture: Gesture,
    steps: f64,
    /// From -1 to 1. It bows the path and sets the tremor.
    quirk: f64,
}

impl Playing {
    fn share(&self) -> f64 {
        self.steps / self.gesture.steps
    }

    /// Where its pointer is, and whether it is pressed.
    fn pose(&self, arena: Arena) -> (DVec2, bool) {
        let Gesture { motion, place, direction, strength, .. } = self.gesture;
        let (share, way, side) = (self.share(), heading(direction), arena.size.element_product().sqrt());
        let bow = way.perp() * side * (0.05 * self.quirk + 0.04f64.copysign(self.quirk));
        let offset = match motion {
            Motion::Sweep | Motion::Gust => {
                let along = 0.5 * (reaching(share) + share);
                way * way.abs().dot(arena.size) * 1.05 * (along - 0.5) + bow * ((PI * along).sin() - 0.6)
            }
            Motion::Pluck => {
                let along = reaching((share - 0.08) / 0.72);
                (way * side * 0.24 * along + 0.4 * bow * (PI * along).sin()) * strength
            }
            Motion::Stir => {
                let turns = 1.8f64.copysign(direction) * 0.5 * (reaching(share) + share);
                DVec2::from_angle(TAU * turns + direction.to_radians())
                    * side
                    * DVec2::new(0.2, 0.15)
                    * (0.35 + 0.65 * (PI * share).sin())
            }
        };
        let seconds = self.steps / STEPS_PER_SECOND;
        let tremor = DVec2::new((7.1 * seconds + 9.0 * self.quirk).sin(), (5.3 * seconds * (1.5 + self.quirk)).sin());
        (
            arena.centre + (DVec2::from(place) - 0.5) * arena.size + offset + tremor * side * 0.003,
            motion == Motion::Pluck,
        )
    }
}

#[derive(Clone, Default)]
pub struct Gestures([Option<Playing>; AT_ONCE]);

impl Gestures {
    /// The same seed gives the same path.
    pub fn start(&mut self, gesture: Gesture, seed: u64) {
        if let Some(free) = self.0[1..].iter_mut().find(|slot| slot.is_none()) {
            *free = Some(Playing { gesture, steps: 0.0, quirk: 2.0 * Rng::with_seed(seed).f64() - 1.0 });
        }
    }

    pub fn is_playing(&self) -> bool {
        self.0.iter().any(Option::is_some)
    }

    /// The hand keeps away, or leaves at once, unless it is welcome.
    pub fn visit(&mut self, settings: &Settings, clock: &Clock, is_welcome: bool, pointers: &mut Pointers) {
        let every = settings.hand.every.steps(&settings.score).filter(|steps| *steps > 0.0);
        let Some(every) = every.filter(|_| is_welcome && !settings.is_motion_reduced()) else {
            self.0[0] = None;
            return pointers.lift(PointerId(PointerId::UNSEEN.start));
        };
        let every = every.max(SHORTEST_ABSENCE);
        // A loop holds a whole number of visits.
        let (every, now) = match clock.period {
            Some(period) => (
                period as f64 / (period as f64 / every).round().max(1.0),
                (clock.tick + period - FIRST_VISIT % period) % period,
            ),
            None if clock.steps() < FIRST_VISIT => return,
            None => (every, clock.steps() - FIRST_VISIT),
        };
        let number = (now as f64 / every) as u64;
        let mut random = Rng::with_seed(number << 32 | u64::from(settings.seed));
        let lateness = if number == 0 { 0.0 } else { 0.3 * random.f64() };
        if now == ((number as f64 + lateness) * every).ceil() as u64 && self.0[0].is_none() {
            self.0[0] = Some(Playing {
                gesture: improvise(number, settings.hand.strength, &mut random),
                steps: 0.0,
                quirk: 2.0 * random.f64() - 1.0,
            });
        }
    }

    pub fn step(&mut self, arena: Arena, pointers: &mut Pointers) {
        for (id, slot) in PointerId::UNSEEN.map(PointerId).zip(&mut self.0) {
            let Some(playing) = slot else { continue };
            playing.steps += 1.0;
            if playing.share() > 1.0 {
                pointers.lift(id);
                *slot = None;
            } else if playing.gesture.motion != Motion::Gust {
                let (at, down) = playing.pose(arena);
                pointers.mime(id, (at / arena.canvas).as_vec2().into(), down, playing.gesture.strength as f32);
            }
        }
    }

    /// The newest gust is a band of force that crosses the cloth, and is strongest as it passes its place.
    pub fn write_gust(&self, size: DVec2, cloth: &mut Cloth) {
        let gusts = self.0.iter().flatten().filter(|it| matches!(it.gesture.motion, Motion::Gust | Motion::Sweep));
        let Some(playing) = gusts.min_by(|a, b| a.steps.total_cmp(&b.steps)) else { return };
        let Gesture { motion, place, direction, strength, .. } = playing.gesture;
        let strength = strength * if motion == Motion::Sweep { SWEEP_DRAG } else { 1.0 };
        let (way, share) = (heading(direction), playing.share());
        let slope = way / (GUST_WIDTH * way.abs().dot(size));
        let force =
            GUST_FORCE * f64::from(cloth.gravity.hypot(cloth.stream)).max(0.03) * strength * (PI * share).sin().sqrt();
        // A longer cloth swings further.
        cloth.blast = (way * force * (size.x / (1.5 * size.y)).min(1.0)).as_vec2().into();
        cloth.blast_slope = slope.as_vec2().into();
        cloth.blast_front = (slope.dot(DVec2::from(place) * size) + (share - 0.5) * 1.4 / GUST_WIDTH) as f32;
    }
}

/// No two visits in a row are of one kind, and the first is a sweep.
fn improvise(number: u64, strength: f64, random: &mut Rng) -> Gesture {
    let motion = match number % 2 {
        0 => Motion::Sweep,
        _ => [Motion::Pluck, Motion::Stir, Motion::Gust][random.usize(..3)],
    };
    let mut within = |spread: f64| (2.0 * random.f64() - 1.0) * spread;
    let side = if number == 0 { 1.0 } else { within(1.0).signum() };
    let across = if motion == Motion::Sweep { 0.05 } else { 0.25 };
    Gesture {
        motion,
        place: [0.5 + within(across), 0.58 + within(0.18)],
        direction: side * (if motion == Motion::Pluck { 45.0 } else { 90.0 } + within(18.0)),
        strength: strength * (1.0 + within(0.2)) * if motion == Motion::Gust { 0.5 } else { 1.0 },
        steps: motion.usual_steps() * (1.0 + within(0.2)),
    }
}
