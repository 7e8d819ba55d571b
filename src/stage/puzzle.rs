//! Which hover zones are lit, and whether the message has been solved.

use crate::{
    input::Pointers,
    kernel::ZONES,
    scene::Hanging,
    show::{STEPS_PER_SECOND, settings},
};

/// Seconds that a zone takes to light.
const RISE: f64 = 0.3;

#[derive(Clone)]
pub struct Puzzle {
    pub zones: [f32; ZONES as usize],
    /// Steps since the right answer.
    solved: Option<u64>,
    /// Lit for good, as on an answer sheet.
    revealed: bool,
    changing: bool,
}

impl Puzzle {
    pub fn new(revealed: bool) -> Self {
        Self { zones: [f32::from(revealed); ZONES as usize], solved: None, revealed, changing: false }
    }

    pub fn solve(&mut self) {
        self.solved = Some(0);
    }

    pub fn is_solved(&self) -> bool {
        self.solved.is_some()
    }

    pub fn is_revealed(&self) -> bool {
        self.revealed
    }

    pub fn is_changing(&self) -> bool {
        self.changing
    }

    pub fn step(&mut self, settings: &settings::Secret, hanging: &Hanging, pointers: &Pointers) {
        let lasts =
            |steps: &u64| settings.solved_time == 0.0 || (*steps as f64) < settings.solved_time * STEPS_PER_SECOND;
        self.solved = self.solved.map(|steps| steps + 1).filter(lasts);
        let mut wanted = [self.revealed || self.is_solved(); ZONES as usize];
        for pointer in pointers.sightings().filter(|pointer| pointer.live) {
            if let Some(zone) = hanging.zone(pointer.at.map(f64::from), [settings.zones_across, settings.zones_down]) {
                wanted[zone as usize] = true;
            }
        }
        let before = self.zones;
        for (light, wanted) in self.zones.iter_mut().zip(wanted) {
            let seconds = if wanted { RISE } else { -settings.fade };
            *light = (*light + (1.0 / (seconds * STEPS_PER_SECOND)) as f32).clamp(0.0, 1.0);
        }
        self.changing = before != self.zones;
    }
}
