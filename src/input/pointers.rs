//! Turns events into smoothed pointers, a step at a time.
//! One pointer leads. When nobody is left the autopilot flies it, and the next visitor takes it over, so the vortex
//! never jumps.

use super::{MAX_POINTERS, PointerId};
use crate::{
    kernel::{self, Pointer},
    show::STEPS_PER_SECOND,
    show::settings::{self, Kind},
};

const STEP: f32 = (1.0 / STEPS_PER_SECOND) as f32;
/// A pointer pushes fully for the first of these seconds after it stops, and not at all after the second.
const PUSH_FADE: [f32; 2] = [0.05, 0.3];
/// Seconds that a press takes to bring its whole vortex to bear on the cloth, so a chattering button brings none.
const WIND_UP: f32 = 0.8;
/// Seconds that a sink or a vortex lasts at least, so that a chattering button cannot make the field flash.
const SHORTEST_MODE: f32 = 0.2;
/// The share of its vortex that a pointer brings by moving.
const PASSING_BLOW: f32 = 0.25;
/// The share of the way that a vortex fades in or out in a step.
const FADE: f32 = 0.12;
const FAINTEST: f32 = 0.002;
/// How far outside the canvas a drag may go, in canvases.
const OUTSIDE: f32 = 4.0;

/// Places are fractions of the canvas, so they survive a resize.
#[derive(Clone, Copy, Default)]
struct Slot {
    owner: Option<PointerId>,
    at: [f32; 2],
    /// Where it last moved by more than jitter.
    anchor: [f32; 2],
    /// Where it or the autopilot was at the last step.
    aim: [f32; 2],
    centre: [f32; 2],
    /// In logical pixels a second.
    velocity: [f32; 2],
    down: bool,
    /// Whether it is a sink, which follows `down`, and the seconds until it may change again.
    sink: bool,
    sink_stays: f32,
    grip: u32,
    just_pressed: bool,
    /// Live without moving.
    fixed: bool,
    live: bool,
    /// Seconds since it moved or its button changed, and since it moved.
    idle: f32,
    parked: f32,
    /// Seconds that it has been pressed.
    held: f32,
    weight: f32,
    /// For a gesture's pointer, what its push is multiplied by.
    unseen: Option<f32>,
}

/// A pointer as the readout, the mark and the puzzle see it, in logical pixels.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub at: [f32; 2],
    pub down: bool,
    /// False for the autopilot and for a gesture, and while a vortex fades away.
    pub live: bool,
    pub weight: f32,
}

#[derive(Clone)]
pub struct Pointers {
    slots: [Slot; MAX_POINTERS],
    lead: usize,
    /// Seconds that the autopilot has been blending in.
    alone: f32,
    rules: settings::Pointer,
    canvas: [f32; 2],
    /// Seconds that a still pointer stays live.
    patience: f32,
}

impl Pointers {
    /// Starts with the autopilot flying, at a place.
    pub fn new(autopilot: Option<[f32; 2]>) -> Self {
        let at = autopilot.unwrap_or([0.5; 2]);
        let mut slots = [Slot { idle: f32::MAX, parked: f32::MAX, ..Slot::default() }; MAX_POINTERS];
        slots[0] = Slot { at, aim: at, centre: at, weight: f32::from(autopilot.is_some()), ..slots[0] };
        Self { slots, lead: 0, alone: f32::MAX, rules: Default::default(), canvas: [1.0; 2], patience: 0.0 }
    }

    pub fn configure(&mut self, rules: &settings::Pointer, canvas: [f32; 2], hover_time: f64) {
        self.rules.clone_from(rules);
        self.canvas = canvas;
        self.patience = rules.idle_after.max(hover_time) as f32;
    }

    /// Adds a pointer that stays live without moving, with its smoothing already settled.
    pub fn fix(&mut self, logical: [f32; 2], down: bool) {
        let at = [0, 1].map(|axis| logical[axis] / self.canvas[axis]);
        self.point(PointerId(u32::MAX), at, down);
        let slot = &mut self.slots[self.lead];
        *slot = Slot { fixed: true, sink: down, centre: slot.at, weight: 1.0, parked: f32::MAX, ..*slot };
    }

    pub fn point(&mut self, id: PointerId, at: [f32; 2], down: bool) {
        if !at.iter().all(|part| part.is_finite()) {
            return;
        }
        let at = at.map(|part| part.clamp(-OUTSIDE, 1.0 + OUTSIDE));
        let known = self.slots.iter().position(|slot| slot.owner == Some(id));
        let moved = known.is_none_or(|index| {
            let anchor = self.slots[index].anchor;
            let [across, along] = [0, 1].map(|axis| (at[axis] - anchor[axis]) * self.canvas[axis]);
            across.hypot(along) > self.rules.jitter as f32
        });
        let active = moved || known.is_some_and(|index| self.slots[index].down != down);
        let index = match known {
            Some(index) if self.slots[index].live => index,
            _ if !active => return,
            _ => {
                self.lift(id);
                let Some(index) = self.vacancy() else { return };
                let slot = &mut self.slots[index];
                if index != self.lead || slot.weight == 0.0 {
                    slot.centre = at;
                    slot.velocity = [0.0; 2];
                    slot.weight = 0.0;
                }
                slot.owner = Some(id);
                slot.unseen = None;
                slot.aim = at;
                slot.live = true;
                slot.down = false;
                index
            }
        };
        let slot = &mut self.slots[index];
        slot.just_pressed |= down && !slot.down;
        slot.at = at;
        slot.down = down;
        if active {
            slot.idle = 0.0;
        }
        if moved {
            // Appearing is not moving: a window that opens under the mouse leaves its cloth alone.
            slot.anchor = at;
            slot.parked = if known.is_some() { 0.0 } else { f32::MAX };
        }
    }

    /// Moves a gesture's pointer, which is no visitor.
    pub fn mime(&mut self, id: PointerId, at: [f32; 2], down: bool, strength: f32) {
        self.point(id, at, down);
        self.slots.iter_mut().filter(|slot| slot.owner == Some(id)).for_each(|slot| slot.unseen = Some(strength));
    }

    pub fn lift(&mut self, id: PointerId) {
        for slot in self.slots.iter_mut().filter(|slot| slot.owner == Some(id)) {
            let idle = if slot.live { 0.0 } else { slot.idle };
            *slot = Slot { owner: None, down: false, live: false, idle, ..*slot };
        }
    }

    /// The lead if nobody is using it, or else the faintest slot that nobody is.
    fn vacancy(&self) -> Option<usize> {
        let free = (0..MAX_POINTERS).filter(|&index| !self.slots[index].live);
        free.min_by_key(|&index| {
            (index != self.lead, self.slots[index].owner.is_some(), self.slots[index].weight.to_bits())
        })
    }

    pub fn step(&mut self, autopilot: Option<[f32; 2]>) {
        for slot in &mut self.slots {
            slot.live &= slot.down || slot.fixed || slot.idle < self.patience;
        }
        if !self.slots[self.lead].live {
            self.lead = self.slots.iter().position(|slot| slot.live).unwrap_or(self.lead);
        }
        let lead = &self.slots[self.lead];
        let abandoned = !lead.live && lead.idle >= self.rules.idle_after as f32;
        self.alone = if abandoned { self.alone + STEP } else { 0.0 };
        let blend = (self.alone / self.rules.autopilot_blend as f32).min(1.0);
        let [follow, speed_follow] =
            [self.rules.follow, self.rules.speed_follow].map(|it| 1.0 - (-it as f32 * STEP).exp());

        for (index, slot) in self.slots.iter_mut().enumerate() {
            let leads = index == self.lead && (!abandoned || autopilot.is_some());
            slot.weight += (f32::from(slot.live || slot.just_pressed || leads) - slot.weight) * FADE;
            if slot.weight < FAINTEST {
                slot.weight = 0.0;
            }
            let aim = match autopilot {
                Some(path) if leads && abandoned => mix(slot.at, path, blend * blend * (3.0 - 2.0 * blend)),
                _ if slot.live => slot.at,
                _ => slot.aim,
            };
            let velocity = [0, 1].map(|axis| (aim[axis] - slot.aim[axis]) * self.canvas[axis] / STEP);
            let cap = (self.rules.top_speed as f32 / velocity[0].hypot(velocity[1])).min(1.0);
            slot.velocity = mix(slot.velocity, velocity.map(|part| part * cap), speed_follow);
            slot.aim = aim;
            slot.centre = mix(slot.centre, aim, follow);
            slot.grip = match (slot.down, std::mem::take(&mut slot.just_pressed)) {
                // A tap that began and ended between two steps lasts for one.
                (_, true) => kernel::GRIP_PRESS,
                (false, false) => kernel::GRIP_NONE,
                (true, false) => kernel::GRIP_HOLD,
            };
            slot.sink_stays -= STEP;
            let pressed = slot.grip != kernel::GRIP_NONE;
            if slot.sink != pressed && slot.sink_stays <= 0.0 {
                slot.sink = pressed;
                slot.sink_stays = SHORTEST_MODE;
            }
            slot.held = if slot.grip == kernel::GRIP_HOLD { slot.held + STEP } else { 0.0 };
            slot.idle += STEP;
            slot.parked += STEP;
        }
    }

    fn logical(&self, fraction: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| fraction[axis] * self.canvas[axis])
    }

    pub fn sightings(&self) -> impl Iterator<Item = Sighting> {
        let others = (0..MAX_POINTERS).filter(|&index| index != self.lead);
        let lead_first = [self.lead].into_iter().chain(others).map(|index| &self.slots[index]);
        lead_first.filter(|slot| slot.weight > 0.0).map(|&Slot { aim, sink: down, live, weight, unseen, .. }| {
            Sighting { at: self.logical(aim), down, live: live && unseen.is_none(), weight }
        })
    }

    pub fn live_count(&self) -> usize {
        self.slots.iter().filter(|slot| slot.live && slot.unseen.is_none()).count()
    }

    /// Fills the kernels' list, and returns its length.
    pub fn write(&self, list: &mut [Pointer], cloth: Kind) -> u32 {
        let rules = &self.rules;
        let mut count = 0;
        for (index, slot) in self.slots.iter().enumerate().filter(|(_, slot)| slot.weight > 0.0) {
            let (swirl, radial) = match slot.sink {
                true => (rules.vortex * rules.pressed_vortex, -rules.sink),
                false => (rules.vortex, rules.source),
            };
            let moving = ((PUSH_FADE[1] - slot.parked) / (PUSH_FADE[1] - PUSH_FADE[0])).clamp(0.0, 1.0);
            let stirring = if slot.live { moving } else { 0.0 };
            // A hand that stops still rests on a fabric, unless it has taken hold.
            let is_resting = slot.live && !slot.down && (slot.fixed || slot.parked < f32::MAX);
            let push = if cloth == Kind::Fabric { f32::from(is_resting) * slot.weight } else { stirring };
            list[count] = Pointer {
                at: self.logical(slot.aim),
                centre: self.logical(slot.centre),
                wind: slot.velocity.map(|part| part * rules.wind as f32 * slot.weight),
                swirl: swirl as f32 * slot.weight,
                radial: radial as f32 * slot.weight,
                push: push * slot.unseen.unwrap_or(1.0),
                blow: (slot.held / WIND_UP).clamp(stirring * PASSING_BLOW, 1.0),
                grip: slot.grip,
                slot: index as u32,
            };
            count += 1;
        }
        count as u32
    }
}

fn mix(from: [f32; 2], to: [f32; 2], share: f32) -> [f32; 2] {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}
