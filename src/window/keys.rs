//! What each key does, and the answer that a visitor is typing.

use std::time::{Duration, Instant};

use unicode_segmentation::UnicodeSegmentation;
use winit::{
    event::{Ime, KeyEvent},
    keyboard::{Key, KeyCode, ModifiersState, NamedKey},
};

pub const HELP: &str = "\
F1   H    this help
F2   I    statistics
F3   B    switch between the CPU and the GPU
F11  F    fullscreen
F12  S    save a screenshot
Space     pause
← →       turn the page
Esc  Q    leave fullscreen, or quit

Move to stir, press to grab, scroll to lift the mark.
In a puzzle, letters type an answer and Enter tries it.";

/// How long an abandoned answer stays, and how long a verdict does.
const ANSWER_STAYS: Duration = Duration::from_secs(30);
const VERDICT_STAYS: Duration = Duration::from_secs(3);
const LONGEST_ANSWER: usize = 2000;
/// How many of an answer's last characters the prompt shows.
const SHOWN: usize = 120;
/// Two of the keys on the screen.
pub const RUB_OUT: &str = "⌫";
pub const ENTER: &str = "⏎";

#[derive(Debug, PartialEq)]
pub enum Typed {
    Nothing,
    Answer(String),
    Verdict { is_right: bool },
}

#[derive(Debug, PartialEq)]
pub enum Action {
    Help,
    Statistics,
    SwitchEngine,
    Fullscreen,
    Screenshot,
    Pause,
    TurnPage(i32),
    Escape,
    Quit,
    Guess(String),
}

#[derive(Default)]
pub struct Keys {
    pub modifiers: ModifiersState,
    answer: String,
    /// What an input method is still composing.
    composing: String,
    was_right: Option<bool>,
    expires: Option<Instant>,
}

impl Keys {
    pub fn press(&mut self, event: &KeyEvent, puzzle: bool, kiosk: bool) -> Option<Action> {
        let letter = event.logical_key.to_text().unwrap_or_default().to_lowercase();
        // AltGr arrives as Ctrl and Alt on Windows, and types.
        let chord = (self.modifiers.control_key() && !self.modifiers.alt_key()) || self.modifiers.super_key();
        if self.modifiers.control_key()
            && self.modifiers.shift_key()
            && (letter == "q" || event.physical_key == KeyCode::KeyQ)
        {
            return Some(Action::Quit);
        }
        let answering = !self.answer.is_empty();
        match (&event.logical_key, event.text.as_deref()) {
            _ if chord => return None,
            (Key::Named(NamedKey::Enter), _) if answering => return self.tap(ENTER),
            (Key::Named(NamedKey::Escape), _) if answering => self.answer.clear(),
            (Key::Named(NamedKey::Backspace), _) => return self.tap(RUB_OUT),
            (Key::Named(NamedKey::Space), _) if answering => self.add(" "),
            (Key::Character(_), Some(text)) if puzzle => self.add(text),
            _ if kiosk || event.repeat => {}
            (key, _) => return command(key, &letter),
        }
        None
    }

    pub fn tap(&mut self, key: &str) -> Option<Action> {
        match key {
            ENTER => return Some(std::mem::take(&mut self.answer)).filter(|it| !it.is_empty()).map(Action::Guess),
            RUB_OUT => self.answer.truncate(self.answer.grapheme_indices(true).next_back().map_or(0, |(at, _)| at)),
            letter => self.add(letter),
        }
        None
    }

    pub fn compose(&mut self, ime: &Ime) {
        self.composing.clear();

        match ime {
            Ime::Preedit(text, _) if !text.is_empty() => {
                self.composing.extend(text.chars().take(SHOWN));
                self.add("");
            }
            Ime::Commit(text) => self.add(text),
            _ => {}
        }
    }

    fn add(&mut self, text: &str) {
        self.answer
            .extend(text.chars().filter(|it| !it.is_control()).take(LONGEST_ANSWER.saturating_sub(self.answer.len())));
        self.was_right = None;
        self.expires = Some(Instant::now() + ANSWER_STAYS);
    }

    pub fn announce(&mut self, is_right: bool) {
        self.was_right = Some(is_right);
        self.expires = Some(Instant::now() + VERDICT_STAYS);
    }

    pub fn typed(&mut self, now: Instant) -> Typed {
        if self.expires.take_if(|expires| *expires <= now).is_some() {
            self.answer.clear();
            self.composing.clear();
            self.was_right = None;
        }
        if self.answer.is_empty() && self.composing.is_empty() {
            return self.was_right.map_or(Typed::Nothing, |is_right| Typed::Verdict { is_right });
        }
        let start = self.answer.char_indices().rev().nth(SHOWN).map_or(0, |(at, _)| at);
        Typed::Answer([&self.answer[start..], &self.composing].concat())
    }
}

fn command(key: &Key, letter: &str) -> Option<Action> {
    Some(match (key, letter) {
        (Key::Named(NamedKey::F1), _) | (_, "h" | "?") => Action::Help,
        (Key::Named(NamedKey::F2), _) | (_, "i") => Action::Statistics,
        (Key::Named(NamedKey::F3), _) | (_, "b") => Action::SwitchEngine,
        (Key::Named(NamedKey::F11), _) | (_, "f") => Action::Fullscreen,
        (Key::Named(NamedKey::F12), _) | (_, "s") => Action::Screenshot,
        (Key::Named(NamedKey::Space), _) => Action::Pause,
        (Key::Named(NamedKey::ArrowRight | NamedKey::PageDown), _) => Action::TurnPage(1),
        (Key::Named(NamedKey::ArrowLeft | NamedKey::PageUp), _) => Action::TurnPage(-1),
        (Key::Named(NamedKey::Escape), _) => Action::Escape,
        (_, "q") => Action::Quit,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_method_composes_then_commits() {
        let (mut keys, now) = (Keys::default(), Instant::now());
        keys.compose(&Ime::Preedit("いと".into(), None));
        assert_eq!(keys.typed(now), Typed::Answer("いと".into()));
        keys.compose(&Ime::Commit("糸".into()));
        assert_eq!(keys.typed(now), Typed::Answer("糸".into()));
        assert_eq!(keys.typed(now + 2 * ANSWER_STAYS), Typed::Nothing);
    }
}
