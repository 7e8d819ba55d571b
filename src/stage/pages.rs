//! Which page the cloth shows. In a turn the old words leave, and then the new ones come.
//! The next page is set ahead of time, so a step only swaps it in.

use std::sync::Arc;

use anyhow::Result;

use super::transit::Transit;
use crate::{
    later::Later,
    scene::{Sheet, Typesetting},
    score::{DOWNWIND, Passing},
    show::{
        STEPS_PER_SECOND,
        settings::{self, Turn},
    },
};

/// The most pages that one turn passes, which bounds its work.
const LONGEST_TURN: usize = 100;

/// A way to name a page. Pages are counted from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Or the last, if there are fewer.
    Number(usize),
    /// After the last page comes the first.
    Wrapping(usize),
    /// The page that holds a byte of the text.
    Holding(usize),
}

pub struct Page {
    pub sheet: Arc<Sheet>,
    /// Where each page up to this one starts.
    starts: Vec<usize>,
}

impl Page {
    /// `known` is where some of the first pages start.
    fn open(typesetting: &Typesetting, known: &[usize], goal: Goal) -> Result<Self> {
        let (&latest, earlier) = known.split_last().unwrap_or((&0, &[]));
        let mut starts = Vec::new();
        let mut take = |start: usize| {
            let is_wanted = match goal {
                Goal::Number(number) | Goal::Wrapping(number) => starts.len() < number,
                Goal::Holding(byte) => start <= byte,
            };
            starts.extend(Some(start).filter(|_| is_wanted));
            is_wanted
        };
        if earlier.iter().all(|&start| take(start)) {
            typesetting.each_page(latest, take);
        }
        match goal {
            Goal::Wrapping(number) => starts.truncate((number - 1) % starts.len() + 1),
            Goal::Number(number) if starts.len() < number => {
                log::warn!("there is no page {number}; the last is page {}", starts.len());
            }
            _ => {}
        }
        Ok(Self { sheet: Arc::new(typesetting.sheet(starts[starts.len() - 1])?), starts })
    }

    pub fn number(&self) -> usize {
        self.starts.len()
    }

    fn start(&self) -> usize {
        self.starts[self.starts.len() - 1]
    }
}

#[derive(Clone)]
pub struct Pages {
    pub page: Arc<Page>,
    pub typesetting: Arc<Typesetting>,
    /// The reader's place in the text. It outlasts the page, so that many resizes do not creep backwards.
    pub place: usize,
    pub steps_shown: u64,
    /// The page to turn to.
    wish: Option<Goal>,
    /// From 0 to 1 while the old page leaves, and on to 2 while the new one comes.
    sweep: Option<f32>,
    upcoming: Option<(Goal, Later<Page>)>,
}

/// What may keep a page from turning in this step.
pub struct Circumstances {
    pub is_timed: bool,
    pub has_visitor: bool,
    /// Steps until the last picture of a file.
    pub steps_left: u64,
}

impl Pages {
    pub fn open(typesetting: &Arc<Typesetting>, goal: Goal) -> Result<Self> {
        let page = Arc::new(Page::open(typesetting, &[], goal)?);
        let place = if let Goal::Holding(byte) = goal { byte } else { page.start() };
        Ok(Self {
            page,
            typesetting: typesetting.clone(),
            place,
            steps_shown: 0,
            wish: None,
            sweep: None,
            upcoming: None,
        })
    }

    pub fn is_turning(&self) -> bool {
        self.sweep.is_some() || self.wish.is_some()
    }

    pub fn has_several(&self) -> bool {
        self.page.number() > 1 || self.page.sheet.next.is_some()
    }

    pub fn turn(&mut self, by: i32) {
        let number = self.page.number();
        let from = if let Some(Goal::Wrapping(wished)) = self.wish { wished } else { number };
        let to = from.saturating_add_signed(by as isize).clamp(1, number + LONGEST_TURN);
        self.wish = Some(Goal::Wrapping(to)).filter(|_| self.has_several() && to != number);
    }

    /// Where the timer turns to. In a puzzle it only goes to pages with hidden letters, and leaves none that has all.
    fn timed_goal(&self) -> Option<Goal> {
        let letters = self.typesetting.hidden_letters();
        let end = self.page.sheet.next.unwrap_or(usize::MAX);
        let later = letters.get(letters.partition_point(|&letter| (letter as usize) < end));
        match later.or(letters.first()).map(|&letter| letter as usize) {
            None => self.has_several().then(|| Goal::Wrapping(self.page.number() + 1)),
            Some(letter) if (self.page.start()..end).contains(&letter) => None,
            Some(letter) => Some(Goal::Holding(letter)),
        }
    }

    /// The page that is likely to come next. It is asked for here, if it has not been.
    pub fn upcoming(&mut self) -> Option<&Later<Page>> {
        let goal = self.wish.or_else(|| self.timed_goal())?;
        let (typesetting, page) = (&self.typesetting, &self.page);
        let (_, later) = self.upcoming.take().filter(|(asked, _)| *asked == goal).unwrap_or_else(|| {
            let (typesetting, page) = (typesetting.clone(), page.clone());
            (goal, Later::new("the next page", move || Page::open(&typesetting, &page.starts, goal)))
        });
        Some(&self.upcoming.insert((goal, later)).1)
    }

    /// The next page's sheet, once it has been set.
    pub fn next_sheet(&self) -> Option<&Sheet> {
        Some(&self.upcoming.as_ref()?.1.get()?.sheet)
    }

    fn pace(settings: &settings::Text) -> f32 {
        if settings.turn == Turn::Cut { 0.75 } else { (2.0 / (settings.turn_time * STEPS_PER_SECOND)) as f32 }
    }

    fn swaps_next(&self, settings: &settings::Text) -> bool {
        self.sweep.is_some_and(|sweep| sweep < 1.0 && sweep + Self::pace(settings) >= 1.0)
    }

    /// False if the next step needs a page that has not been set yet.
    pub fn is_ready(&self, settings: &settings::Text) -> bool {
        let has_wish = |wish| self.upcoming.as_ref().is_some_and(|(goal, later)| *goal == wish && later.is_done());
        !self.swaps_next(settings) || self.wish.is_none_or(has_wish)
    }

    pub fn step(&mut self, settings: &settings::Text, now: Circumstances) {
        self.steps_shown += 1;
        let is_due = settings.page_time > 0.0 && self.steps_shown as f64 >= settings.page_time * STEPS_PER_SECOND;
        let is_being_searched = now.has_visitor && !self.typesetting.hidden_letters().is_empty();
        // A turn that could not finish would end the file on a page that is partly blank.
        let can_finish = now.steps_left as f64 > settings.turn_time * STEPS_PER_SECOND;
        if now.is_timed && is_due && can_finish && !is_being_searched && !self.is_turning() {
            self.wish = self.timed_goal();
        }
        if self.swaps_next(settings) {
            self.swap();
        }
        if let Some(before) = self.sweep.or(self.wish.filter(|_| can_finish).map(|_| 0.0)) {
            self.sweep = Some(before + Self::pace(settings)).filter(|after| *after < 2.0);
            self.steps_shown = 0;
        }
    }

    fn swap(&mut self) {
        let wish = self.wish.take();
        let upcoming = self.upcoming.take().filter(|(goal, _)| Some(*goal) == wish);
        if let Some(page) = upcoming.as_ref().and_then(|(_, later)| later.get()) {
            self.page = page.clone();
            self.place = page.start();
        }
    }

    pub fn transit(&self, settings: &settings::Text) -> Option<Transit> {
        let sweep = f64::from(self.sweep.filter(|_| settings.turn != Turn::Cut)?);
        let passing = Passing {
            style: settings.turn,
            is_entrance: sweep >= 1.0,
            is_of_page: true,
            direction: DOWNWIND,
            steps: 0.0,
        };
        Some(Transit { passing, share: sweep.fract() })
    }
}
