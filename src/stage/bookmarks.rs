//! Where a text opens: where it was left, if it has been on before.

use super::pages::{Goal, Pages};
use crate::show::Show;

/// Texts that are remembered. A playlist with more long ones than this starts the oldest again.
const MOST: usize = 256;
/// A saved text keeps its place if this many bytes from the top of the page are still in it.
const PASSAGE: usize = 48;

#[derive(Clone, Copy)]
struct Bookmark {
    text_hash: u64,
    /// The `text.page` that it was opened with. Asking for another overrides the bookmark.
    first_page: u32,
    opening: Opening,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    pub goal: Goal,
    /// How much of its time the page has had.
    pub steps_shown: u64,
}

#[derive(Clone, Default)]
pub struct Bookmarks(Vec<Bookmark>);

impl Bookmarks {
    pub fn note(&mut self, show: &Show, pages: &Pages) {
        self.0.retain(|bookmark| bookmark.text_hash != show.text_hash);
        if pages.has_several() || pages.place > 0 {
            let opening = Opening { goal: Goal::Holding(pages.place), steps_shown: pages.steps_shown };
            self.0.truncate(MOST - 1);
            self.0.insert(0, Bookmark { text_hash: show.text_hash, first_page: show.settings.text.page, opening });
        }
    }

    /// `leaving` is the show that is on, and the place in its text.
    pub fn opening(&self, show: &Show, leaving: Option<(&Show, usize)>) -> Opening {
        let first_page = show.settings.text.page;
        let known = self.0.iter().find(|it| it.text_hash == show.text_hash && it.first_page == first_page);
        let opening = known.map(|bookmark| bookmark.opening).unwrap_or_else(|| {
            let leaving = leaving.filter(|(earlier, _)| earlier.settings.text.page == first_page);
            let place = leaving.and_then(|(earlier, place)| same_place(&earlier.text, place, &show.text));
            Opening { goal: place.map_or(Goal::Number(first_page as usize), Goal::Holding), steps_shown: 0 }
        });
        // A puzzle opens where there is something to find, unless it is asked for another page.
        let letters = show.secret.as_ref().filter(|_| first_page == 1).map_or(&[][..], |secret| &secret.positions);
        let from = if let Goal::Holding(place) = opening.goal { place } else { 0 };
        let letter = letters.iter().find(|&&letter| letter as usize >= from).or(letters.first());
        Opening { goal: letter.map_or(opening.goal, |&letter| Goal::Holding(letter as usize)), ..opening }
    }
}

/// A place in a text, after an edit: the nearest place with the same words, or the same place if all before it is.
fn same_place(earlier: &str, place: usize, edited: &str) -> Option<usize> {
    let passage = earlier.get(place..earlier.floor_char_boundary(place + PASSAGE)).filter(|_| place > 0)?;
    let nearest = edited.match_indices(passage).map(|(at, _)| at).min_by_key(|at| at.abs_diff(place));
    nearest.or(edited.starts_with(&earlier[..place]).then_some(place))
}
