//! A scene in time. The stage does all that happens once a step or once a frame, and hands the engines a [`Frame`].
//! It reads no real clock: a frame follows from the show, the viewport, the tick and the commands so far.

mod bookmarks;
mod change;
mod clock;
mod conductor;
mod frame;
mod gestures;
mod lattice;
mod pages;
pub mod phantom;
mod phases;
mod puzzle;
mod readout;
mod tracks;
mod transit;

use std::sync::Arc;

use anyhow::Result;
use bookmarks::Bookmarks;
use bytemuck::Zeroable;
pub use change::Prepared;
use change::Wardrobe;
pub use clock::Clock;
use conductor::Conductor;
pub use frame::{Frame, Layer};
use gestures::Arena;
use glam::DVec2;
pub use lattice::Lattice;
use pages::{Circumstances, Pages};
use phantom::Phantom;
use phases::Phases;
use puzzle::Puzzle;

use crate::{
    colour::Colour,
    input::{Event, MAX_POINTERS, Pointers},
    kernel::{self, Cloth, Miss, Stamp},
    later::Task,
    scene::{Hanging, Scene, Sheet, Viewport, dyes, paints, single},
    score::Score,
    show::{
        Edit, Show,
        cues::Occasion,
        settings::{Blend, Settings},
    },
};

/// How a run begins, and where it will end.
#[derive(Clone, Copy, Default)]
pub struct Setup {
    pub clock: Clock,
    /// A still pointer, in logical pixels, and whether it is pressed.
    pub pointer: Option<([f32; 2], bool)>,
    /// Lights the whole hidden message.
    pub reveal: bool,
    /// The tick of the first picture that anyone will see.
    pub first_tick: u64,
    /// The tick of a file's last picture.
    pub last_tick: Option<u64>,
}

/// The picture's brightness, and where it is going.
#[derive(Clone, Copy)]
struct Fade {
    level: f32,
    goal: f32,
    /// In a step.
    pace: f32,
}

#[derive(Clone)]
pub struct Stage {
    /// As the user has it, and with all that its score has done to it.
    pub show: Show,
    pub playing: Show,
    pub conductor: Conductor,
    wardrobe: Wardrobe,
    pub scene: Arc<Scene>,
    pub clock: Clock,
    pub pointers: Pointers,
    last_tick: u64,
    fade: Fade,
    phases: Phases,
    pages: Option<Pages>,
    bookmarks: Bookmarks,
    phantom: Phantom,
    puzzle: Puzzle,
    /// The cloth's physics in the last step, and the steps until it has settled if nothing touches it.
    physics: Option<Cloth>,
    restless: u64,
    frame: Frame,
}

impl Stage {
    pub fn new(show: Show, viewport: Viewport, setup: Setup) -> Result<Self> {
        let mut conductor =
            Conductor::new(Score::new(&show, viewport)?.into(), &show, &setup.clock, setup.clock.steps());
        let mut playing = show.with_look(&conductor.look.edits())?;
        conductor.write(&mut playing);
        let scene = Arc::new(Scene::new(&playing, viewport, None)?);
        let first_page = Bookmarks::default().opening(&playing, None).goal;
        let mut wardrobe = Wardrobe::default();
        wardrobe.worn = conductor.look.clone();
        let mut stage = Self {
            pages: scene.typesetting.as_ref().map(|it| Pages::open(it, first_page)).transpose()?,
            pointers: Pointers::new(autopilot(&show.settings, viewport, &setup.clock)),
            puzzle: Puzzle::new(&show, setup.reveal),
            show,
            playing,
            conductor,
            wardrobe,
            scene,
            clock: setup.clock,
            last_tick: setup.last_tick.unwrap_or(u64::MAX),
            fade: Fade { level: 1.0, goal: 1.0, pace: 0.0 },
            phases: Phases::default(),
            bookmarks: Bookmarks::default(),
            phantom: Phantom::default(),
            physics: None,
            restless: 0,
            frame: Frame::default(),
        };
        stage.frame(1.0);
        stage.frame.stamps.reserve(MAX_POINTERS * readout::LONGEST + phantom::COATS);
        stage.configure_pointers();
        if let Some((at, down)) = setup.pointer {
            stage.pointers.fix(at, down);
        }
        stage.frame(1.0);
        Ok(stage)
    }

    fn configure_pointers(&mut self) {
        let settings = &self.playing.settings;
        let hover_time = if self.show.secret.is_some() { settings.secret.hover_time } else { 0.0 };
        self.pointers.configure(&settings.pointer, single(self.scene.viewport.area), hover_time);
    }

    /// Changes a live setting.
    pub fn edit(&mut self, edit: &Edit) {
        debug_assert!(edit.is_live());
        self.show.write(edit);
        self.playing.write(edit);
        self.conductor.tracks.overrule(edit);
        self.conductor.tracks.rebase(&self.show);
        self.conductor.write(&mut self.playing);
        self.configure_pointers();
    }

    pub fn feel(&mut self, event: Event) {
        match event {
            Event::Point { id, at, down } => self.pointers.point(id, at, down),
            Event::Lift(id) => self.pointers.lift(id),
            Event::Wheel(by) => self.phantom.turn_wheel(by, &self.playing.settings.mark),
            Event::TurnPage(by) => self.pages.iter_mut().for_each(|pages| pages.turn(by)),
            Event::Hear(heard) => self.conductor.hear(heard),
            Event::Solve | Event::Wrong | Event::Reset if self.show.secret.is_none() => {}
            Event::Solve => {
                if !self.puzzle.is_solved() {
                    self.notice(Occasion::Solved);
                }
                self.puzzle.solve();
            }
            Event::Wrong => self.notice(Occasion::Wrong),
            Event::Reset => {
                self.puzzle.reset();
                self.conductor.reset();
            }
        }
    }

    fn notice(&mut self, occasion: Occasion) {
        self.conductor.notice(occasion);
        self.wardrobe.is_stocked = false;
    }

    /// Goes to a brightness over some steps, or at once.
    pub fn fade(&mut self, goal: f32, steps: u32) {
        let level = if steps == 0 { goal } else { self.fade.level };
        self.fade = Fade { level, goal, pace: (goal - level).abs() / steps.max(1) as f32 };
    }

    /// The brightness now, and where it is going.
    pub fn brightness(&self) -> (f32, f32) {
        (self.fade.level, self.fade.goal)
    }

    /// False if the next step needs something that has still to be made.
    pub fn is_ready(&self) -> bool {
        let solved_mark = self.scene.solved_mark.as_ref().filter(|_| self.phantom.changes_next());
        solved_mark.is_none_or(|mark| mark.part.is_done())
            && self.has_needed_look()
            && self.pages.as_ref().is_none_or(|pages| pages.is_ready(&self.playing.settings.text))
    }

    /// Makes what the next step needs, on this thread.
    pub fn get_ready(&mut self) {
        self.make_needed_look();
        if let Some(mark) = self.scene.solved_mark.as_ref().filter(|_| self.phantom.changes_next()) {
            mark.part.make_now();
        }
        let pages = self.pages.as_mut().filter(|pages| !pages.is_ready(&self.playing.settings.text));
        if let Some(page) = pages.and_then(Pages::upcoming) {
            page.make_now();
        }
    }

    /// Work that a later step may need, and that has not been handed out yet.
    pub fn next_task(&mut self) -> Option<Task> {
        let paints = self.next_sheet().and_then(|sheet| sheet.print.as_ref()).map_or(0, |print| print.sources.len());
        self.frame.paints.reserve(paints.saturating_sub(self.frame.paints.len()));
        let page = self.pages.as_mut().and_then(|pages| pages.upcoming()?.task());
        page.or_else(|| self.next_look_task()).or_else(|| self.scene.solved_mark.as_ref()?.part.task())
    }

    pub fn next_sheet(&self) -> Option<&Sheet> {
        self.pages.as_ref()?.next_sheet()
    }

    /// Moves on by one tick, and returns the step for an engine to take. The stage must be ready.
    pub fn step(&mut self) -> &Frame {
        self.conduct();
        let (settings, hanging) = (&self.playing.settings, self.hanging());
        self.pointers.step(autopilot(settings, self.scene.viewport, &self.clock));
        if let Some(hanging) = hanging.filter(|_| self.show.secret.is_some()) {
            let was_solved = self.puzzle.is_solved();
            let hidden = self.pages.as_ref().map_or(&[][..], |pages| &pages.page.sheet.hidden);
            self.puzzle.step(&settings.secret, &hanging, &self.pointers, hidden);
            if was_solved && !self.puzzle.is_solved() {
                self.conductor.reset();
            }
        }
        let centre = self.centre();
        self.phantom.step(&self.scene, centre, &self.pointers, self.puzzle.is_solved());
        if let Some(pages) = &mut self.pages {
            let circumstances = Circumstances {
                is_timed: self.clock.period.is_none(),
                has_visitor: self.pointers.live_count() > 0,
                steps_left: self.last_tick.saturating_sub(self.clock.tick),
            };
            pages.step(&settings.text, circumstances);
        }
        let Fade { level, goal, pace } = self.fade;
        self.fade.level = if (goal - level).abs() < 1.5 * pace { goal } else { level + pace.copysign(goal - level) };
        self.write_params();
        self.notice_disturbance();
        self.clock.tick += 1;
        &self.frame
    }

    /// Brings the score to the tick that this step leads to.
    fn conduct(&mut self) {
        let (next, has_visitor) = (Clock { tick: self.clock.tick + 1, ..self.clock }, self.pointers.live_count() > 0);
        self.conductor.step(&next, has_visitor, self.show.settings.seed);
        self.change_look();
        if self.conductor.write(&mut self.playing) {
            self.conductor.has_changed = true;
            self.configure_pointers();
        }
        let pages_to_turn = std::mem::take(&mut self.conductor.pages_to_turn);
        self.pages.iter_mut().filter(|_| pages_to_turn > 0).for_each(|pages| pages.turn(pages_to_turn));

        let canvas = DVec2::from(self.scene.viewport.area);
        let (centre, size) = self.hanging().map_or((canvas / 2.0, canvas), |it| (it.centre().into(), it.size().into()));
        let is_welcome = self.conductor.is_alone();
        self.conductor.gestures.visit(&self.playing.settings, &next, is_welcome, &mut self.pointers);
        self.conductor.gestures.step(Arena { centre, size, canvas }, &mut self.pointers);
    }

    /// Decides whether the cloth needs this step.
    fn notice_disturbance(&mut self) {
        let cloth = Cloth { gust_phase: 0.0, ..self.frame.params.cloth };
        let has_changed = self.physics.replace(cloth).map_or(cloth.has_depth != 0, |earlier| earlier != cloth);
        let is_touched = self.frame.pointers().iter().any(|it| it.push > 0.0 || it.grip != kernel::GRIP_NONE);
        let is_disturbed = has_changed || is_touched || cloth.wind > 0.0;
        self.restless = if is_disturbed { settling_steps(&cloth) } else { self.restless.saturating_sub(1) };
        self.frame.cloth_moves = self.restless > 0 && cloth.passes > 0;
    }

    /// The picture `between` of the way from the previous step to the latest.
    pub fn frame(&mut self, between: f32) -> &Frame {
        self.write_params();
        let (settings, scene, centre) = (&self.playing.settings, &*self.scene, self.centre());
        let (frame, brightness) = (&mut self.frame, self.fade.level);
        frame.background = settings.background;
        frame.brightness = brightness;
        frame.field_adds_light = settings.field.blend == Blend::Light;
        dyes::write(settings, &scene.inks, &mut frame.dyes);
        frame.params.ink.between = between;
        frame.params.ink.opacity = brightness;
        frame.params.ink.zones = bytemuck::cast(self.puzzle.zones);

        frame.stamps.clear();
        frame.layers.clear();
        frame.layers.extend(scene.cells.as_ref().map(|cells| Layer::Cells(cells.part.clone())));
        if let Some(lettering) = scene.readout.as_ref().map(|it| &it.part) {
            let opacity = settings.field.readout_opacity as f32 * brightness;
            frame.add_stamps("readout", &lettering.atlas, |stamps| {
                readout::write(lettering, scene.viewport, &self.pointers, opacity, stamps);
            });
        }
        if let Some(mark) = self.phantom.mark(scene) {
            let pulse = self.phases.pulse(settings, &self.clock, between);
            let coats = self.phantom.coats(settings, scene.viewport, centre, pulse, brightness);
            frame.add_stamps("mark", &mark.atlas, |stamps| stamps.extend(coats));
        }
        if let Some((pages, hanging)) = self.pages.as_ref().zip(scene.hanging(settings)) {
            let params = &mut frame.params;
            (params.ink.veil, params.ink.veil_slope) = (1.0, [0.0; 2]);
            params.finish.veil = 1.0;
            params.finish.brightness = brightness;
            params.flight = Zeroable::zeroed();
            let [of_cloth, of_page] = self.conductor.transits(between);
            for transit in [pages.transit(&settings.text), of_page, of_cloth].into_iter().flatten() {
                transit.write(&hanging, scene.viewport.area.into(), settings.is_motion_reduced(), params);
            }
            if let Some(print) = &pages.page.sheet.print {
                paints::write(
                    &self.playing,
                    &scene.inks,
                    &frame.dyes,
                    &self.puzzle.zones,
                    &print.sources,
                    &mut frame.paints,
                );
            }
            frame.layers.push(Layer::Cloth(pages.page.sheet.clone()));
        }
        if let Some(fixed) = scene.fixed.as_ref().map(|it| &it.part) {
            let tint = Colour::WHITE.pixel(brightness);
            let faded = fixed.stamps.iter().map(|stamp| Stamp { tint, ..*stamp });
            frame.add_stamps("blocks", &fixed.atlas, |stamps| stamps.extend(faded));
        }
        frame.params.glyph_count = frame.glyphs().len() as u32;
        frame
    }

    fn write_params(&mut self) {
        let Frame { params, lattice, .. } = &mut self.frame;
        self.scene.write_params(&self.playing.settings, params);
        self.phases.write(&self.playing.settings, &self.clock, params, lattice);
        if let Some(hanging) = self.scene.hanging(&self.playing.settings) {
            self.conductor.gestures.write_gust(hanging.size().into(), &mut params.cloth);
        }
        params.pointer_count = self.pointers.write(&mut params.pointers, self.playing.settings.cloth.kind);
    }

    /// Takes a share of each particle's miss off the pictures from now on, so that a loop closes.
    pub fn close_loop(&mut self, misses: &Arc<Vec<Miss>>, share: f32) {
        self.frame.misses = Some(misses.clone());
        self.frame.params.ink.closing = share;
    }

    /// What `step` or `frame` last returned.
    pub fn last_frame(&self) -> &Frame {
        &self.frame
    }

    /// The cloth at rest, where it is now.
    pub fn hanging(&self) -> Option<Hanging> {
        self.scene.hanging(&self.playing.settings)
    }

    /// Where the mark rests on the cloth, or else on the canvas, in logical pixels.
    fn centre(&self) -> [f64; 2] {
        let (canvas, mark) = (self.scene.viewport.area, &self.playing.settings.mark);
        let (middle, size) =
            self.hanging().map_or((canvas.map(|side| side / 2.0), canvas), |it| (it.centre(), it.size()));
        [middle[0] + (mark.x - 0.5) * size[0], middle[1] + (mark.y - 0.5) * size[1]]
    }

    /// Whether the next picture will be the same as the last, so that there is no need to draw it.
    pub fn is_still(&self) -> bool {
        let is_breathing = self.scene.mark.is_some() && !self.playing.settings.is_motion_reduced();
        let is_changing = self.pages.as_ref().is_some_and(Pages::is_turning)
            || self.conductor.is_busy()
            || self.puzzle.is_changing()
            || self.phantom.is_changing()
            || self.fade.level != self.fade.goal;
        !(self.scene.cells.is_some() || self.frame.cloth_moves || is_breathing || is_changing)
    }

    /// Whether each hidden letter has been found since the puzzle was last ready for a visitor.
    pub fn found(&self) -> &[bool] {
        &self.puzzle.found
    }

    pub fn is_solved(&self) -> bool {
        self.puzzle.is_solved()
    }

    /// The page on show, counted from 1, and whether another follows it.
    pub fn page(&self) -> Option<(usize, bool)> {
        self.pages.as_ref().map(|pages| (pages.page.number(), pages.page.sheet.next.is_some()))
    }
}

fn autopilot(settings: &Settings, viewport: Viewport, clock: &Clock) -> Option<[f32; 2]> {
    settings.pointer.autopilot.then(|| clock.autopilot(viewport.area))
}

/// Steps after which the widest swing has died away. A short cloth rings, and a long one creeps.
fn settling_steps(cloth: &Cloth) -> u64 {
    let drag = 1.0 - cloth.damping;
    let length = cloth.tether * cloth.grid[1] as f32;
    (22.0 / drag + 12.0 * drag * length / cloth.gravity) as u64
}
