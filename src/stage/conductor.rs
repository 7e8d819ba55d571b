//! Plays a score: where it has got to, which cues are due, and what they have left in force.
//!
//! It never changes the show that the user gave. It writes into a copy, so that saves, edits and recordings know
//! nothing of cues. A cue that needs a new layout only says so here, and the stage has that look made ahead of time.

use std::sync::Arc;

use super::{Clock, gestures::Gestures, tracks::Tracks, transit::Transit};
use crate::{
    input::Heard,
    score::{Action, Cue, DOWNWIND, Passing, Score},
    show::{Edit, Show, cues::Occasion, settings::Turn},
};

/// Cues that may wait out their delays at once.
const MOST_WAITING: usize = 256;
/// Steps with nobody there before a visitor counts as having left. A finger comes and goes all the time.
const LEAVING_STEPS: u64 = 180;
/// Steps that a cloth which has left takes to come back, when the score starts again without it.
const RETURN_STEPS: f64 = 70.0;

/// The edits in force that need a layout. What a right answer set lies over the rest, until the puzzle is reset.
#[derive(Clone, Default, PartialEq)]
pub struct Look {
    timed: Vec<Edit>,
    of_solving: Vec<Edit>,
}

impl Look {
    fn take(&mut self, cue: &Cue) {
        let list = if cue.on == Some(Occasion::Solved) { &mut self.of_solving } else { &mut self.timed };
        cue.layout.iter().for_each(|edit| edit.clone().join(list));
    }

    fn with<'a>(mut self, cues: impl Iterator<Item = &'a Cue>) -> Self {
        cues.for_each(|cue| self.take(cue));
        self
    }

    pub fn edits(&self) -> Vec<Edit> {
        [&self.timed[..], &self.of_solving].concat()
    }
}

#[derive(Clone, Default)]
pub struct Conductor {
    pub score: Arc<Score>,
    /// Steps before it starts again, which in a loop are the loop's; and the step that it is at.
    pub lap: Option<u64>,
    pub position: u64,
    pub look: Look,
    pub tracks: Tracks,
    pub gestures: Gestures,
    /// The latest passing of the whole cloth and of the page, and the time that each began.
    passings: [Option<(Passing, f64)>; 2],
    /// Steps since it began, which do not start again with each lap.
    time: f64,
    /// Cues whose occasion has come, each with the time that it is due.
    waiting: Vec<(f64, usize)>,
    must_reset: bool,
    /// Steps since a visitor was there. It is none until one has been.
    alone: Option<u64>,
    microphone: Option<Heard>,
    pub pages_to_turn: i32,
    pub has_changed: bool,
}

impl Conductor {
    /// Starts at a step of the score, with all that came before it in force.
    pub fn new(score: Arc<Score>, show: &Show, clock: &Clock, step: u64) -> Self {
        let lap = clock.period.or(score.length);
        let position = lap.map_or(step, |lap| step % lap);
        let (tracks, waiting) = (Tracks::new(&score, show), Vec::with_capacity(MOST_WAITING));
        let mut conductor = Self { score: score.clone(), lap, position, tracks, waiting, ..Self::default() };
        conductor.start_lap();
        let last_time = |cue: &Cue| {
            let laps = cue.every.map_or(0.0, |every| ((position as f64 - cue.at) / every).floor() * every);
            Some((cue.at + laps).round()).filter(|_| cue.on.is_none() && cue.at <= position as f64)
        };
        let mut past: Vec<_> =
            score.cues.iter().enumerate().filter_map(|(number, cue)| Some((last_time(cue)?, number))).collect();
        past.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (time, number) in past {
            conductor.time = time;
            conductor.fire(number, time == position as f64);
        }
        conductor.time = position as f64;
        conductor.tracks.drive(&score.drives, score.heard_at(position), clock, show.settings.seed);
        conductor
    }

    /// What is to make an entrance starts out of sight, and what has made an exit comes back.
    fn start_lap(&mut self) {
        self.look.timed.clone_from(&self.score.opening);
        self.tracks.undo(false, self.time);
        for (is_of_page, latest) in [false, true].into_iter().zip(&mut self.passings) {
            let passing_of =
                |cue: &Cue| if let Some(Action::Passing(passing)) = cue.action { Some(passing) } else { None };
            let mut passings = self
                .score
                .cues
                .iter()
                .filter(|cue| cue.on.is_none_or(|on| on == Occasion::Arrive))
                .filter_map(|cue| Some((cue, passing_of(cue)?)));
            let (has_left, is_first_lap) = (latest.is_some_and(|(it, _)| !it.is_entrance), latest.is_none());
            match passings.find(|(_, passing)| passing.is_of_page == is_of_page) {
                Some((cue, first)) if first.is_entrance && (cue.on.is_none() || is_first_lap) => {
                    *latest = Some((Passing { is_entrance: false, steps: 0.0, ..first }, self.time));
                }
                Some((Cue { on: None, .. }, _)) if has_left => {
                    let back = Passing {
                        style: Turn::Gather,
                        is_entrance: true,
                        is_of_page,
                        direction: DOWNWIND,
                        steps: RETURN_STEPS,
                    };
                    *latest = Some((back, self.time));
                }
                _ => {}
            }
        }
    }

    fn next_position(&self) -> u64 {
        self.lap.map_or(self.position + 1, |lap| (self.position + 1) % lap)
    }

    /// The numbers of the cues that happen at a step of the score.
    fn timed_at(score: &Score, step: u64) -> impl Iterator<Item = usize> {
        let before = |step: u64| score.cues[..score.once].partition_point(|cue| cue.at < step as f64);
        let repeating =
            (score.once..score.cues.len()).filter(move |&number| score.cues[number].next_from(step) == Some(step));
        (before(step)..before(step + 1)).chain(repeating)
    }

    fn look_at(&self, step: u64) -> Look {
        let timed = if step == 0 { &self.score.opening } else { &self.look.timed };
        let look = Look { timed: timed.clone(), ..self.look.clone() };
        look.with(Self::timed_at(&self.score, step).map(|number| &self.score.cues[number]))
    }

    /// The look that the next step will have, if that may be another.
    pub fn next_look(&self) -> Option<Look> {
        let (step, cues) = (self.next_position(), &self.score.cues);
        let prompted =
            || self.waiting.iter().filter(|(due, _)| *due <= self.time + 1.0).map(|(_, number)| &cues[*number]);
        let mut due = Self::timed_at(&self.score, step).map(|number| &cues[number]).chain(prompted());
        let starts_again = step == 0 && self.look.timed != self.score.opening;
        (starts_again || self.must_reset || due.any(|cue| !cue.layout.is_empty())).then(|| {
            let mut look = self.look_at(step);
            look.of_solving.retain(|_| !self.must_reset);
            look.with(prompted())
        })
    }

    /// The looks that may come soon: at the next cue or lap, on each occasion, and on a reset.
    pub fn likely_looks(&self) -> Vec<Look> {
        let laid_out = || self.score.cues.iter().filter(|cue| !cue.layout.is_empty());
        let soonest = laid_out().filter_map(|cue| cue.next_from(self.position + 1)).min();
        let step = soonest.filter(|step| self.lap.is_none_or(|lap| *step < lap)).or(self.lap.map(|_| 0));
        let waited_for =
            self.waiting.iter().map(|(_, number)| self.look.clone().with([&self.score.cues[*number]].into_iter()));
        let occasions = [Occasion::Solved, Occasion::Wrong, Occasion::Arrive, Occasion::Leave, Occasion::Beat];
        let prompted =
            occasions.map(|on| self.look.clone().with(laid_out().filter(|cue| cue.on == Some(on) && cue.at <= 1.0)));
        let reset = Look { of_solving: Vec::new(), ..self.look.clone() };
        step.map(|step| self.look_at(step)).into_iter().chain(waited_for).chain(prompted).chain([reset]).collect()
    }

    /// Its cues happen in the next step at the soonest, so that their looks can be made first.
    pub fn notice(&mut self, occasion: Occasion) {
        let cues = self.score.cues.iter().enumerate().skip(self.score.once).filter(|(_, cue)| cue.on == Some(occasion));
        let room = MOST_WAITING - self.waiting.len();
        self.waiting.extend(cues.take(room).map(|(number, cue)| (self.time + cue.at.max(1.0), number)));
    }

    /// Undoes what a right answer set.
    pub fn reset(&mut self) {
        self.waiting.retain(|(_, number)| self.score.cues[*number].on != Some(Occasion::Solved));
        self.tracks.undo(true, self.time);
        self.must_reset = !self.look.of_solving.is_empty();
        let left_on_solving =
            |cue: &Cue| cue.on == Some(Occasion::Solved) && matches!(cue.action, Some(Action::Passing(_)));
        if let Some((passing, _)) =
            self.passings[0].filter(|(it, _)| !it.is_entrance && self.score.cues.iter().any(left_on_solving))
        {
            self.passings[0] = Some((Passing { is_entrance: true, ..passing }, self.time));
        }
    }

    /// A beat is kept until a step has heard it.
    pub fn hear(&mut self, heard: Heard) {
        let is_beat = heard.is_beat || self.microphone.is_some_and(|earlier| earlier.is_beat);
        self.microphone = Some(Heard { is_beat, ..heard });
    }

    pub fn is_alone(&self) -> bool {
        self.alone.is_none_or(|steps| steps >= LEAVING_STEPS)
    }

    fn fire(&mut self, number: usize, is_now: bool) {
        let cue = &self.score.cues[number];
        self.has_changed = true;
        self.tracks.fire(cue, self.time);
        self.look.take(cue);
        match cue.action {
            Some(Action::Passing(passing)) => {
                self.passings[usize::from(passing.is_of_page)] = Some((passing, self.time))
            }
            Some(Action::Gesture(gesture)) if is_now => {
                self.gestures.start(gesture, self.position << 16 | number as u64)
            }
            Some(Action::TurnPage) if is_now => self.pages_to_turn += 1,
            _ => {}
        }
    }

    /// `clock` must have moved on to the step that this leads to.
    pub fn step(&mut self, clock: &Clock, has_visitor: bool, seed: u32) {
        let score = self.score.clone();
        self.time += 1.0;
        self.position = self.next_position();
        self.has_changed = false;
        if self.position == 0 {
            self.start_lap();
        }
        if std::mem::take(&mut self.must_reset) {
            self.look.of_solving.clear();
        }
        Self::timed_at(&score, self.position).for_each(|number| self.fire(number, true));
        while let Some(index) = self.waiting.iter().position(|(due, _)| *due <= self.time) {
            let (_, number) = self.waiting.remove(index);
            self.fire(number, true);
        }

        if has_visitor && self.is_alone() {
            self.notice(Occasion::Arrive);
        }
        self.alone = if has_visitor { Some(0) } else { self.alone.map(|steps| steps + 1) };
        if self.alone == Some(LEAVING_STEPS) {
            self.notice(Occasion::Leave);
        }
        let heard = self.microphone.unwrap_or_else(|| score.heard_at(self.position));
        // A cue follows its occasion by a step, so a beat that is known beforehand is noticed a step early.
        if self.microphone.map_or_else(|| score.heard_at(self.next_position()), |_| heard).is_beat {
            self.notice(Occasion::Beat);
        }
        self.microphone.iter_mut().for_each(|heard| heard.is_beat = false);
        self.tracks.drive(&score.drives, heard, clock, seed);
    }

    /// Gives a copy of the show the values that it has now. Returns whether any changed.
    pub fn write(&mut self, playing: &mut Show) -> bool {
        self.tracks.write(&self.score.drives, self.time, playing)
    }

    /// Of the whole cloth and of the page, `between` of the way from the previous step.
    pub fn transits(&self, between: f32) -> [Option<Transit>; 2] {
        self.passings.map(|latest| {
            let (passing, start) = latest?;
            let share = (self.time - start + f64::from(between) - 1.0) / passing.steps;
            Some(Transit { passing, share: if passing.steps > 0.0 { share.clamp(0.0, 1.0) } else { 1.0 } })
        })
    }

    /// Whether the picture may change from step to step because of it.
    pub fn is_busy(&self) -> bool {
        let is_passing = self.transits(0.0).iter().flatten().any(|transit| transit.share < 1.0);
        self.has_changed
            || is_passing
            || self.gestures.is_playing()
            || self.score.sound.is_some()
            || !self.score.drives.is_empty()
    }
}
