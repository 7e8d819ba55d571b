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
    verdict: &'static str,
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
            (Key::Named(NamedKey::Enter), _) if answering => {
                return Some(Action::Guess(std::mem::take(&mut self.answer)));
            }
            (Key::Named(NamedKey::Escape), _) if answering => self.answer.clear(),
            (Key::Named(NamedKey::Backspace), _) => {
                self.answer.truncate(self.answer.grapheme_indices(true).next_back().map_or(0, |(at, _)| at));
            }
            (Key::Named(NamedKey::Space), _) if answering => self.add(" "),
            (Key::Character(_), Some(text)) if puzzle => self.add(text),
            _ if kiosk || event.repeat => {}
            (key, _) => return command(key, &letter),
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
        self.verdict = "";
        self.expires = Some(Instant::now() + ANSWER_STAYS);
    }

    pub fn announce(&mut self, verdict: &'static str) {
        self.verdict = verdict;
        self.expires = Some(Instant::now() + VERDICT_STAYS);
    }

    /// What the prompt shows, which is nothing until someone types.
    pub fn prompt(&mut self, now: Instant) -> String {
        if self.expires.take_if(|expires| *expires <= now).is_some() {
            self.answer.clear();
            self.composing.clear();
            self.verdict = "";
        }
        if self.answer.is_empty() && self.composing.is_empty() {
            return self.verdict.into();
        }
        let start = self.answer.char_indices().rev().nth(SHOWN).map_or(0, |(at, _)| at);
        format!("› {}{}_", &self.answer[start..], self.composing)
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
        assert_eq!(keys.prompt(now), "› いと_");
        keys.compose(&Ime::Commit("糸".into()));
        assert_eq!(keys.prompt(now), "› 糸_");
        assert_eq!(keys.prompt(now + 2 * ANSWER_STAYS), "");
    }
}
