//! Which hover zones are lit, and whether the message has been solved.

use crate::{
    input::Pointers,
    kernel::ZONES,
    scene::{Hanging, HiddenLetter},
    show::{STEPS_PER_SECOND, Show, settings},
};

/// Seconds that a zone takes to light.
const RISE: f64 = 0.3;
const FORGETTING_STEPS: u64 = 3600;

#[derive(Clone)]
pub struct Puzzle {
    pub zones: [f32; ZONES as usize],
    /// Steps since the right answer.
    solved: Option<u64>,
    /// Lit for good, as on an answer sheet.
    revealed: bool,
    changing: bool,
    /// For each hidden letter; and the steps since anyone was there, after a while of which they are forgotten.
    pub found: Vec<bool>,
    alone: u64,
}

impl Puzzle {
    pub fn new(show: &Show, revealed: bool) -> Self {
        let found = vec![false; show.secret.as_ref().map_or(0, |secret| secret.positions.len())];
        Self { found, alone: 0, zones: [f32::from(revealed); ZONES as usize], solved: None, revealed, changing: false }
    }

    pub fn solve(&mut self) {
        self.solved = Some(0);
    }

    pub fn reset(&mut self) {
        self.solved = None;
        self.found.fill(false);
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

    pub fn step(
        &mut self,
        settings: &settings::Secret,
        hanging: &Hanging,
        pointers: &Pointers,
        hidden: &[HiddenLetter],
    ) {
        let lasts =
            |steps: &u64| settings.solved_time == 0.0 || (*steps as f64) < settings.solved_time * STEPS_PER_SECOND;
        self.solved = self.solved.map(|steps| steps + 1);
        self.alone = if pointers.live_count() > 0 { 0 } else { self.alone + 1 };
        if self.solved.is_some_and(|steps| !lasts(&steps)) {
            self.reset();
        } else if self.alone == FORGETTING_STEPS {
            self.found.fill(false);
        }
        let mut wanted = [self.revealed || self.is_solved(); ZONES as usize];
        for pointer in pointers.sightings().filter(|pointer| pointer.live) {
            if let Some(zone) = hanging.zone(pointer.at.map(f64::from), [settings.zones_across, settings.zones_down]) {
                wanted[zone as usize] = true;
            }
        }
        let is_in_view =
            |letter: &&HiddenLetter| wanted[letter.zone as usize] && self.zones[letter.zone as usize] >= 1.0;
        for letter in hidden.iter().filter(is_in_view) {
            self.found.get_mut(letter.number as usize).into_iter().for_each(|found| *found = true);
        }
        let before = self.zones;
        for (light, wanted) in self.zones.iter_mut().zip(wanted) {
            let seconds = if wanted { RISE } else { -settings.fade };
            *light = (*light + (1.0 / (seconds * STEPS_PER_SECOND)) as f32).clamp(0.0, 1.0);
        }
        self.changing = before != self.zones;
    }
}
