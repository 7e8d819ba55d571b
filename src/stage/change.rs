//! Changing to another show, viewport or look. The slow part needs only a copy of the stage, so any thread can do it.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Stage,
    bookmarks::Opening,
    conductor::{Conductor, Look},
    pages::{Goal, Pages},
    puzzle::Puzzle,
};
use crate::{
    later::{Later, Task},
    scene::{Scene, Viewport},
    score::Score,
    show::Show,
};

/// A show with a look's edits in it, laid out and open at a page.
#[derive(Clone)]
pub struct LaidOut {
    pub playing: Show,
    pub scene: Arc<Scene>,
    /// None if there is no cloth, or if the pages that are open can stay.
    pages: Option<(Goal, Pages)>,
}

pub struct Prepared {
    show: Show,
    /// None if the score is the one that is being played.
    conductor: Option<Conductor>,
    look: Look,
    laid_out: LaidOut,
}

/// The looks that are being made ahead of their cues.
#[derive(Clone, Default)]
pub struct Wardrobe {
    /// The one that the scene has now.
    pub worn: Look,
    coming: Vec<(Look, Later<LaidOut>)>,
    /// Whether the likely ones have been asked for since anything happened.
    pub is_stocked: bool,
}

impl Stage {
    /// Lays a show out, reusing whatever of the present one it can. Another score starts from its beginning.
    pub fn prepare(&self, show: Show, viewport: Viewport) -> Result<Prepared> {
        let start = if self.clock.tick == 0 { self.clock.steps() } else { 0 };
        let score = (!Score::is_shared(&show, &self.show)).then(|| Score::new(&show, viewport)).transpose()?;
        let conductor = score.map(|score| Conductor::new(score.into(), &show, &self.clock, start));
        let look = conductor.as_ref().unwrap_or(&self.conductor).look.clone();
        let laid_out = self.lay_out(show.with_look(&look.edits())?, viewport, &self.scene)?;
        Ok(Prepared { show, conductor, look, laid_out })
    }

    /// Lays a prepared show out for another viewport, if the window has changed size meanwhile.
    pub fn refit(&self, prepared: Prepared, viewport: Viewport) -> Result<Prepared> {
        let LaidOut { playing, scene, .. } = &prepared.laid_out;
        if scene.viewport == viewport {
            return Ok(prepared);
        }
        Ok(Prepared { laid_out: self.lay_out(playing.clone(), viewport, scene)?, ..prepared })
    }

    fn lay_out(&self, playing: Show, viewport: Viewport, earlier: &Scene) -> Result<LaidOut> {
        let scene = Arc::new(Scene::new(&playing, viewport, Some(earlier))?);
        self.open_pages(LaidOut { playing, scene, pages: None })
    }

    /// Where a show's text would open now. It is none if the pages that are open can stay as they are.
    fn opening(&self, show: &Show, scene: &Scene) -> Option<Opening> {
        let typesetting = scene.typesetting.as_ref()?;
        let is_same_page = show.settings.text.page == self.playing.settings.text.page;
        if self.pages.as_ref().is_some_and(|pages| pages.typesetting == *typesetting && is_same_page) {
            return None;
        }
        let mut bookmarks = self.bookmarks.clone();
        // Before the first step nothing has been read, so there is no place to keep.
        let reading = self.pages.as_ref().filter(|_| self.clock.tick > 0);
        reading.inspect(|pages| bookmarks.note(&self.playing, pages));
        Some(bookmarks.opening(show, reading.map(|pages| (&self.playing, pages.place))))
    }

    /// Does nothing that has been done, unless the stage has moved on since.
    fn open_pages(&self, laid_out: LaidOut) -> Result<LaidOut> {
        let LaidOut { playing, scene, pages } = laid_out;
        if let Some(mark) = scene.solved_mark.as_ref().filter(|_| self.phantom.is_changed()) {
            mark.part.make_now();
        }
        let Some((opening, typesetting)) = self.opening(&playing, &scene).zip(scene.typesetting.as_ref()) else {
            return Ok(LaidOut { playing, scene, pages: None });
        };
        let mut pages = match pages {
            Some((goal, pages)) if goal == opening.goal => pages,
            _ => Pages::open(typesetting, opening.goal)?,
        };
        pages.steps_shown = opening.steps_shown;
        Ok(LaidOut { playing, scene, pages: Some((opening.goal, pages)) })
    }

    /// Takes a prepared show, keeping the time, the pointers and the place in the text. On an error nothing changes.
    pub fn adopt(&mut self, Prepared { show, conductor, look, laid_out }: Prepared) -> Result<()> {
        self.wear(look, laid_out)?;
        if show.secret != self.show.secret {
            self.puzzle = Puzzle::new(&show, self.puzzle.is_revealed());
            self.conductor.reset();
        }
        if let Some(conductor) = conductor {
            let earlier = std::mem::replace(&mut self.conductor, conductor);
            self.conductor.gestures = earlier.gestures;
        }
        self.show = show;
        self.wardrobe.coming.clear();
        self.conductor.tracks.rebase(&self.show);
        self.conductor.write(&mut self.playing);
        self.configure_pointers();
        Ok(())
    }

    fn wear(&mut self, look: Look, laid_out: LaidOut) -> Result<()> {
        let LaidOut { playing, scene, pages } = self.open_pages(laid_out)?;
        if pages.is_some() || scene.typesetting.is_none() {
            let earlier = std::mem::replace(&mut self.pages, pages.map(|(_, pages)| pages));
            if let Some(earlier) = earlier.filter(|_| self.clock.tick > 0) {
                self.bookmarks.note(&self.playing, &earlier);
            }
        }
        self.playing = playing;
        self.scene = scene;
        self.wardrobe.worn = look;
        self.wardrobe.is_stocked = false;
        self.frame.lattice.forget();
        Ok(())
    }

    /// The look that the next step needs, unless it is the one that is on.
    fn needed_look(&self) -> Option<Look> {
        let worn = &self.wardrobe.worn;
        let late = || (self.conductor.look != *worn).then(|| self.conductor.look.clone());
        self.conductor.next_look().or_else(late).filter(|look| look != worn)
    }

    fn coming(&self, look: &Look) -> Option<&Later<LaidOut>> {
        self.wardrobe.coming.iter().find(|(known, _)| known == look).map(|(_, later)| later)
    }

    fn order(&self, look: &Look) -> Later<LaidOut> {
        self.coming(look).cloned().unwrap_or_else(|| {
            // A copy that kept the wardrobe would keep every look there has ever been.
            let (stage, edits) = (Self { wardrobe: Wardrobe::default(), ..self.clone() }, look.edits());
            Later::new("the show after a cue", move || {
                stage.lay_out(stage.show.with_look(&edits)?, stage.scene.viewport, &stage.scene)
            })
        })
    }

    pub(super) fn has_needed_look(&self) -> bool {
        self.needed_look().is_none_or(|look| self.coming(&look).is_some_and(Later::is_done))
    }

    pub(super) fn make_needed_look(&mut self) {
        if let Some(look) = self.needed_look() {
            let later = self.order(&look);
            later.make_now();
            self.wardrobe.coming.retain(|(known, _)| *known != look);
            self.wardrobe.coming.push((look, later));
        }
    }

    pub(super) fn next_look_task(&mut self) -> Option<Task> {
        let is_unforeseen = self.needed_look().is_some_and(|look| self.coming(&look).is_none());
        let has_looks = || self.conductor.score.cues.iter().any(|cue| !cue.layout.is_empty());
        if is_unforeseen || (!self.wardrobe.is_stocked && has_looks()) {
            let mut coming: Vec<(Look, Later<LaidOut>)> = Vec::new();
            for look in self.needed_look().into_iter().chain(self.conductor.likely_looks()) {
                if look != self.wardrobe.worn && coming.iter().all(|(known, _)| *known != look) {
                    let later = self.order(&look);
                    coming.push((look, later));
                }
            }
            self.wardrobe.coming = coming;
        }
        self.wardrobe.is_stocked = true;
        self.wardrobe.coming.iter().find_map(|(_, later)| later.task())
    }

    /// Puts on the look that the conductor has come to. One that could not be made has been logged, and is passed over.
    pub(super) fn change_look(&mut self) {
        if self.conductor.look == self.wardrobe.worn {
            return;
        }
        let look = self.conductor.look.clone();
        let index = self.wardrobe.coming.iter().position(|(known, _)| *known == look);
        let made = index.and_then(|index| self.wardrobe.coming.swap_remove(index).1.get().cloned());
        self.wardrobe.worn = look.clone();
        let Some(mut laid_out) = made.as_deref().cloned() else { return };
        laid_out.playing.follow(&self.playing);
        if let Err(error) = self.wear(look, laid_out) {
            log::error!("cannot make the show after a cue: {error:#}");
        }
    }
}
