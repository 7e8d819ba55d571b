//! Changing to another show or viewport. The slow part needs only a copy of the stage, so any thread can do it.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Stage,
    bookmarks::Opening,
    pages::{Goal, Pages},
    puzzle::Puzzle,
};
use crate::{
    scene::{Scene, Viewport},
    show::Show,
};

/// A show that is laid out and open at a page.
pub struct Prepared {
    pub show: Show,
    pub scene: Scene,
    /// None if there is no cloth, or if the pages that are open can stay.
    pages: Option<(Goal, Pages)>,
}

impl Stage {
    /// Lays a show out, reusing whatever of the present one it can.
    pub fn prepare(&self, show: Show, viewport: Viewport) -> Result<Prepared> {
        let scene = Scene::new(&show, viewport, Some(&self.scene))?;
        self.open_pages(Prepared { show, scene, pages: None })
    }

    /// Lays a prepared show out for another viewport, if the window has changed size meanwhile.
    pub fn refit(&self, prepared: Prepared, viewport: Viewport) -> Result<Prepared> {
        if prepared.scene.viewport == viewport {
            return Ok(prepared);
        }
        let scene = Scene::new(&prepared.show, viewport, Some(&prepared.scene))?;
        self.open_pages(Prepared { scene, pages: None, ..prepared })
    }

    /// Where a show's text would open now. It is none if the pages that are open can stay as they are.
    fn opening(&self, show: &Show, scene: &Scene) -> Option<Opening> {
        let typesetting = scene.typesetting.as_ref()?;
        let is_same_page = show.settings.text.page == self.show.settings.text.page;
        if self.pages.as_ref().is_some_and(|pages| pages.typesetting == *typesetting && is_same_page) {
            return None;
        }
        let mut bookmarks = self.bookmarks.clone();
        // Before the first step nothing has been read, so there is no place to keep.
        let reading = self.pages.as_ref().filter(|_| self.clock.tick > 0);
        reading.inspect(|pages| bookmarks.note(&self.show, pages));
        Some(bookmarks.opening(show, reading.map(|pages| (&self.show, pages.place))))
    }

    /// Does nothing that has been done, unless the stage has moved on since.
    fn open_pages(&self, prepared: Prepared) -> Result<Prepared> {
        let Prepared { show, scene, pages } = prepared;
        if let Some(mark) = scene.solved_mark.as_ref().filter(|_| self.phantom.is_changed()) {
            mark.part.make_now();
        }
        let Some((opening, typesetting)) = self.opening(&show, &scene).zip(scene.typesetting.as_ref()) else {
            return Ok(Prepared { show, scene, pages: None });
        };
        let mut pages = match pages {
            Some((goal, pages)) if goal == opening.goal => pages,
            _ => Pages::open(typesetting, opening.goal)?,
        };
        pages.steps_shown = opening.steps_shown;
        Ok(Prepared { show, scene, pages: Some((opening.goal, pages)) })
    }

    /// Takes a prepared show, keeping the time, the pointers and the place in the text. On an error nothing changes.
    pub fn adopt(&mut self, prepared: Prepared) -> Result<()> {
        let Prepared { show, scene, pages } = self.open_pages(prepared)?;
        if pages.is_some() || scene.typesetting.is_none() {
            let earlier = std::mem::replace(&mut self.pages, pages.map(|(_, pages)| pages));
            if let Some(earlier) = earlier.filter(|_| self.clock.tick > 0) {
                self.bookmarks.note(&self.show, &earlier);
            }
        }
        if show.secret != self.show.secret {
            self.puzzle = Puzzle::new(self.puzzle.is_revealed());
        }
        self.show = show;
        self.scene = Arc::new(scene);
        self.frame.lattice.forget();
        self.configure_pointers();
        Ok(())
    }
}
