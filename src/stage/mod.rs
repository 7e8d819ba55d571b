//! A scene in time. The stage does all that happens once a step or once a frame, and hands the engines a [`Frame`].
//! It reads no real clock: a frame follows from the show, the viewport, the tick and the events so far.

mod clock;
mod frame;
mod lattice;
mod pages;
pub mod phantom;
mod puzzle;
mod readout;

use std::{f64::consts::TAU, sync::Arc};

use anyhow::Result;
pub use clock::Clock;
pub use frame::{Frame, Layer};
pub use lattice::Lattice;
use pages::Pages;
use phantom::Phantom;
use puzzle::Puzzle;

use crate::{
    input::{self, Event, MAX_POINTERS, Pointers, recording::Recording},
    kernel::{self, Cloth},
    scene::{Scene, Viewport, single},
    show::Show,
};

/// Events that may wait for a step. While no steps are taken, more are applied at once.
const QUEUE: usize = 1024;

/// What happens to a show from outside, from its first step.
#[derive(Clone, Default)]
pub struct Cues {
    pub clock: Clock,
    /// A still pointer, in logical pixels, and whether it is pressed.
    pub pointer: Option<([f32; 2], bool)>,
    pub replay: Option<Recording>,
    /// Lights the whole hidden message.
    pub reveal: bool,
}

/// A scene and its open page: all that is slow to make, so that another thread can make the next.
pub struct Set {
    pub scene: Arc<Scene>,
    pages: Option<Pages>,
}

impl Set {
    /// Opens a new scene at the same page, unless it asks for another or has another text.
    pub fn followed_by(&self, scene: Scene) -> Result<Self> {
        let (old, new) = (&self.scene.show, &scene.show);
        let edited = old.settings.text.file == new.settings.text.file && !new.settings.text.file.is_empty();
        let stays = old.settings.text.page == new.settings.text.page && (edited || old.text == new.text);
        let number = self.pages.as_ref().filter(|_| stays).map_or(new.settings.text.page as usize, Pages::number);
        let pages = scene.typesetting.as_ref().map(|it| Pages::new(it, number, self.pages.as_ref())).transpose()?;
        Ok(Self { scene: Arc::new(scene), pages })
    }
}

pub struct Stage {
    pub scene: Arc<Scene>,
    pub clock: Clock,
    pub pointers: Pointers,
    /// 1, or less to fade the picture to black.
    pub brightness: f32,
    queue: Vec<Event>,
    replay: Recording,
    pages: Option<Pages>,
    phantom: Phantom,
    puzzle: Puzzle,
    /// Steps until the cloth has settled, if nothing touches it.
    restless: u64,
    frame: Frame,
}

impl Stage {
    pub fn new(show: Show, viewport: Viewport, cues: Cues) -> Result<Self> {
        let scene = Arc::new(Scene::new(show, viewport, None)?);
        let first_page = scene.show.settings.text.page as usize;
        let mut stage = Self {
            pages: scene.typesetting.as_ref().map(|it| Pages::new(it, first_page, None)).transpose()?,
            pointers: Pointers::new(autopilot(&scene, &cues.clock)),
            scene,
            clock: cues.clock,
            brightness: 1.0,
            queue: Vec::with_capacity(QUEUE),
            replay: cues.replay.unwrap_or_default(),
            phantom: Phantom::default(),
            puzzle: Puzzle::new(cues.reveal),
            restless: 0,
            frame: Frame::default(),
        };
        stage.frame.layers[0].stamps.reserve(MAX_POINTERS * readout::LONGEST);
        stage.adopt_scene();
        if let Some((at, down)) = cues.pointer {
            stage.pointers.fix(at, down);
        }
        Ok(stage)
    }

    /// Takes a new show or viewport, keeping the time, the pointers and the page. On an error nothing changes.
    pub fn change(&mut self, show: Show, viewport: Viewport) -> Result<()> {
        let set = self.set();
        self.adopt(set.followed_by(Scene::new(show, viewport, Some(&set.scene))?)?);
        Ok(())
    }

    pub fn set(&self) -> Set {
        Set { scene: self.scene.clone(), pages: self.pages.clone() }
    }

    pub fn adopt(&mut self, Set { scene, pages }: Set) {
        let turned_to = |scene: &Scene| scene.show.settings.text.page;
        // The page may have turned while the new set was being made.
        if scene.typesetting != self.scene.typesetting || turned_to(&scene) != turned_to(&self.scene) {
            self.pages = pages;
        }
        if scene.show.secret != self.scene.show.secret {
            self.puzzle = Puzzle::new(false);
        }
        if scene.params.cloth != self.scene.params.cloth {
            self.restless = settling_steps(&scene.params.cloth);
        }
        self.scene = scene;
        self.adopt_scene();
    }

    fn adopt_scene(&mut self) {
        let Scene { show, viewport, params, cells, .. } = &*self.scene;
        let hover_time = if show.secret.is_some() { show.settings.secret.hover_time } else { 0.0 };
        self.pointers.configure(&show.settings.pointer, single(viewport.logical()), hover_time);
        self.phantom.solved_mark = None;
        self.frame.params = *params;
        self.frame.lattice.forget();
        self.frame.background = show.settings.background;
        self.frame.cells = cells.as_ref().map(|it| it.part.clone());
    }

    /// Queues an event for the next step.
    pub fn input(&mut self, event: Event) {
        if self.queue.len() == QUEUE {
            self.apply_queue();
        }
        input::enqueue(&mut self.queue, event);
    }

    /// The events that the next step will apply.
    pub fn queued(&self) -> &[Event] {
        &self.queue
    }

    /// Applies the queued events without taking a step.
    pub fn apply_queue(&mut self) {
        for event in self.queue.drain(..) {
            match event {
                Event::Point { id, at, down } => self.pointers.point(id, at, down),
                Event::Lift(id) => self.pointers.lift(id),
                Event::Wheel(by) => self.phantom.turn_wheel(by, &self.scene),
                Event::TurnPage(by) => self.pages.iter_mut().for_each(|pages| pages.turn(by)),
                Event::Solve if self.scene.show.secret.is_some() => self.puzzle.solve(),
                Event::Solve => {}
            }
        }
    }

    /// Moves on by one tick, and returns the step for an engine to take.
    pub fn step(&mut self) -> &Frame {
        self.queue.extend(self.replay.at(self.clock.tick).map(Event::replayed));
        self.apply_queue();
        self.pointers.step(autopilot(&self.scene, &self.clock));
        self.puzzle.step(&self.scene, &self.pointers);
        self.phantom.step(&self.scene, &self.pointers, self.puzzle.is_solved());
        if let Some(pages) = &mut self.pages {
            pages.step(&self.scene.show.settings.text, self.clock.period.is_none());
        }
        self.write_motion();
        let cloth = &self.frame.params.cloth;
        let touched = self.frame.pointers().iter().any(|it| it.push > 0.0 || it.grip != kernel::GRIP_NONE);
        self.restless =
            if touched || cloth.wind > 0.0 { settling_steps(cloth) } else { self.restless.saturating_sub(1) };
        self.frame.cloth_moves = self.restless > 0 && cloth.passes > 0;
        self.clock.tick += 1;
        &self.frame
    }

    /// The picture `between` of the way from the previous step to the latest.
    pub fn frame(&mut self, between: f32) -> &Frame {
        self.write_motion();
        let Frame { params, layers: [labels, mark], sheet, brightness, .. } = &mut self.frame;
        *brightness = self.brightness;
        (params.ink.between, params.ink.opacity) = (between, self.brightness);
        params.ink.zones = bytemuck::cast(self.puzzle.zones);
        *sheet = self.pages.as_ref().map(|pages| pages.sheet.clone());
        params.glyph_count = sheet.as_ref().map_or(0, |sheet| sheet.glyphs.len() as u32);
        if let Some(pages) = &self.pages {
            pages.write_veil(&mut params.ink, params.cloth.grid);
        }
        readout::write(&self.scene, &self.pointers, self.brightness, labels);
        self.phantom.write(&self.scene, &self.clock, between, self.brightness, mark);
        &self.frame
    }

    /// Takes a share of each particle's miss off the pictures from now on, so that a loop closes.
    pub fn close_loop(&mut self, misses: &Arc<Vec<kernel::Miss>>, share: f32) {
        self.frame.misses = Some(misses.clone());
        self.frame.params.ink.closing = share;
    }

    /// What `step` or `frame` last returned.
    pub fn last_frame(&self) -> &Frame {
        &self.frame
    }

    /// Writes what the clock and the pointers decide.
    fn write_motion(&mut self) {
        let (settings, clock, params) = (&self.scene.show.settings, &self.clock, &mut self.frame.params);
        self.frame.lattice.update(&mut params.flow, settings, clock);
        params.flow.rotation = clock.slow_phase(settings.noise.rotation / TAU) as f32;
        params.pointer_count = self.pointers.write(&mut params.pointers);

        let gusts = settings.wind.gust_speed / settings.wind.gust_length;
        params.cloth.gust_phase = clock.phase(gusts) as f32;
        if gusts > 0.0 {
            // Where a loop needs more gusts, they come closer together and keep their speed.
            params.cloth.gust_frequency = (clock.closed(gusts) / settings.wind.gust_speed) as f32;
        }

        let field = &mut params.field;
        let hot_count = f64::from(field.hot_count.max(1));
        // The margin keeps a step that starts exactly on this tick from rounding down.
        field.hot_step = (clock.phase(settings.cells.hot_rate / hot_count) * hot_count + 1e-6) as u32;
        clock.date(&self.scene.params.field, field);
    }

    /// Whether the next picture will be the same as the last, so that there is no need to draw it.
    pub fn is_still(&self) -> bool {
        let breathing = self.scene.mark.is_some() && !self.scene.show.reduced_motion();
        let turning = self.pages.as_ref().is_some_and(Pages::is_turning);
        let changing = turning || self.puzzle.is_changing() || self.phantom.is_changing();
        !(self.scene.cells.is_some() || self.frame.cloth_moves || breathing || changing)
    }

    pub fn is_solved(&self) -> bool {
        self.puzzle.is_solved()
    }

    /// The page on show, counted from 1, and whether another follows it.
    pub fn page(&self) -> Option<(usize, bool)> {
        self.pages.as_ref().map(|pages| (pages.number(), pages.sheet.next.is_some()))
    }
}

fn autopilot(scene: &Scene, clock: &Clock) -> Option<[f32; 2]> {
    scene.show.settings.pointer.autopilot.then(|| clock.autopilot(scene.viewport.logical()))
}

/// Steps after which the widest swing has died away. A short cloth rings, and a long one creeps.
fn settling_steps(cloth: &Cloth) -> u64 {
    let (drag, length) = (1.0 - cloth.damping, cloth.tether * cloth.grid[1] as f32);
    (22.0 / drag + 12.0 * drag * length / cloth.gravity) as u64
}
