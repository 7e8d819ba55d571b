//! A scene in time. The stage does all that happens once a step or once a frame, and hands the engines a [`Frame`].
//! It reads no real clock: a frame follows from the show, the viewport, the tick and the commands so far.

mod bookmarks;
mod change;
mod clock;
mod frame;
mod lattice;
mod pages;
pub mod phantom;
mod phases;
mod puzzle;
mod readout;

use std::sync::Arc;

use anyhow::Result;
use bookmarks::Bookmarks;
pub use change::Prepared;
pub use clock::Clock;
pub use frame::{Frame, Layer};
pub use lattice::Lattice;
use pages::{Circumstances, Pages};
use phantom::Phantom;
use phases::Phases;
use puzzle::Puzzle;

use crate::{
    colour::Colour,
    input::{Event, MAX_POINTERS, Pointers},
    kernel::{self, Cloth, Miss, Params, Stamp},
    later::Task,
    scene::{Hanging, Scene, Sheet, Viewport, dyes, paints, single},
    show::{
        Edit, Show,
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
    pub show: Show,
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
        let scene = Arc::new(Scene::new(&show, viewport, None)?);
        let first_page = Bookmarks::default().opening(&show, None).goal;
        let mut stage = Self {
            pages: scene.typesetting.as_ref().map(|it| Pages::open(it, first_page)).transpose()?,
            pointers: Pointers::new(autopilot(&show.settings, viewport, &setup.clock)),
            show,
            scene,
            clock: setup.clock,
            last_tick: setup.last_tick.unwrap_or(u64::MAX),
            fade: Fade { level: 1.0, goal: 1.0, pace: 0.0 },
            phases: Phases::default(),
            bookmarks: Bookmarks::default(),
            phantom: Phantom::default(),
            puzzle: Puzzle::new(setup.reveal),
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
        let settings = &self.show.settings;
        let hover_time = if self.show.secret.is_some() { settings.secret.hover_time } else { 0.0 };
        self.pointers.configure(&settings.pointer, single(self.scene.viewport.area), hover_time);
    }

    /// Changes a live setting.
    pub fn edit(&mut self, edit: &Edit) {
        debug_assert!(edit.is_live());
        self.show.write(edit);
        self.configure_pointers();
    }

    pub fn feel(&mut self, event: Event) {
        match event {
            Event::Point { id, at, down } => self.pointers.point(id, at, down),
            Event::Lift(id) => self.pointers.lift(id),
            Event::Wheel(by) => self.phantom.turn_wheel(by, &self.show.settings.mark),
            Event::TurnPage(by) => self.pages.iter_mut().for_each(|pages| pages.turn(by)),
            Event::Solve if self.show.secret.is_some() => self.puzzle.solve(),
            Event::Solve => {}
        }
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
            && self.pages.as_ref().is_none_or(|pages| pages.is_ready(&self.show.settings.text))
    }

    /// Makes what the next step needs, on this thread.
    pub fn get_ready(&mut self) {
        if let Some(mark) = self.scene.solved_mark.as_ref().filter(|_| self.phantom.changes_next()) {
            mark.part.make_now();
        }
        let pages = self.pages.as_mut().filter(|pages| !pages.is_ready(&self.show.settings.text));
        if let Some(page) = pages.and_then(Pages::upcoming) {
            page.make_now();
        }
    }

    /// Work that a later step may need, and that has not been handed out yet.
    pub fn next_task(&mut self) -> Option<Task> {
        let paints = self.next_sheet().and_then(|sheet| sheet.print.as_ref()).map_or(0, |print| print.sources.len());
        self.frame.paints.reserve(paints.saturating_sub(self.frame.paints.len()));
        let page = self.pages.as_mut().and_then(|pages| pages.upcoming()?.task());
        page.or_else(|| self.scene.solved_mark.as_ref()?.part.task())
    }

    pub fn next_sheet(&self) -> Option<&Sheet> {
        self.pages.as_ref()?.next_sheet()
    }

    /// Moves on by one tick, and returns the step for an engine to take. The stage must be ready.
    pub fn step(&mut self) -> &Frame {
        let (settings, hanging) = (&self.show.settings, self.hanging());
        self.pointers.step(autopilot(settings, self.scene.viewport, &self.clock));
        if let Some(hanging) = hanging.filter(|_| self.show.secret.is_some()) {
            self.puzzle.step(&settings.secret, &hanging, &self.pointers);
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
        let (settings, scene, centre) = (&self.show.settings, &*self.scene, self.centre());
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
        if let Some(pages) = &self.pages {
            let Params { cloth, finish, ink, .. } = &mut frame.params;
            (ink.veil, ink.veil_slope) = pages.veil(cloth.grid.map(|side| side as f32));
            if let Some(print) = &pages.page.sheet.print {
                (finish.veil, finish.veil_slope) = pages.veil(finish.size);
                finish.brightness = brightness;
                paints::write(
                    &self.show,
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
        self.scene.write_params(&self.show.settings, params);
        self.phases.write(&self.show.settings, &self.clock, params, lattice);
        params.pointer_count = self.pointers.write(&mut params.pointers, self.show.settings.cloth.kind);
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
        self.scene.hanging(&self.show.settings)
    }

    /// Where the mark rests on the cloth, or else on the canvas, in logical pixels.
    fn centre(&self) -> [f64; 2] {
        let (canvas, mark) = (self.scene.viewport.area, &self.show.settings.mark);
        let (middle, size) =
            self.hanging().map_or((canvas.map(|side| side / 2.0), canvas), |it| (it.centre(), it.size()));
        [middle[0] + (mark.x - 0.5) * size[0], middle[1] + (mark.y - 0.5) * size[1]]
    }

    /// Whether the next picture will be the same as the last, so that there is no need to draw it.
    pub fn is_still(&self) -> bool {
        let is_breathing = self.scene.mark.is_some() && !self.show.settings.is_motion_reduced();
        let is_changing = self.pages.as_ref().is_some_and(Pages::is_turning)
            || self.puzzle.is_changing()
            || self.phantom.is_changing()
            || self.fade.level != self.fade.goal;
        !(self.scene.cells.is_some() || self.frame.cloth_moves || is_breathing || is_changing)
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
