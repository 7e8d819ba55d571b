//! What a visitor to a puzzle sees beside the cloth: the hint, the tray, their answer, and keys for a touch screen.

use std::time::{Duration, Instant};

use unicode_segmentation::UnicodeSegmentation;

use super::{
    keys::{ENTER, RUB_OUT, Typed},
    overlay::{Overlay, Spot, Style},
};
use crate::{
    input::{Event, PointerId},
    secret,
    show::{Show, settings::ShowKeys},
    stage::Stage,
};

/// How long the keys stay after the last touch.
const KEYS_STAY: Duration = Duration::from_secs(30);
/// A text with more different letters than this, such as a Chinese one, has keys for those that have been found.
const MOST_KEYS: usize = 58;
const UNFOUND: &str = "·";

#[derive(Default)]
pub struct Room {
    last_touch: Option<Instant>,
    contacts: Vec<Contact>,
    /// The keys for the text that has this hash.
    alphabet: (u64, Vec<String>),
    /// A font and its family, which is kept because a layout on another thread may be holding the library.
    font: Option<(String, String)>,
}

struct Contact {
    id: PointerId,
    is_down: bool,
    is_on_keys: bool,
}

/// What becomes of a pointer's event.
pub enum Felt {
    Show(Event),
    Key(String),
}

fn capital(letter: &str) -> String {
    Some(letter.to_uppercase()).filter(|it| it.graphemes(true).count() == 1).unwrap_or_else(|| letter.into())
}

/// Each letter once, in order. A text has every letter of its message, and says nothing of which they are.
fn alphabet(text: &str) -> Vec<String> {
    let letters: std::collections::BTreeSet<_> = text.graphemes(true).filter(|it| secret::is_letter(it)).collect();
    let mut keys: Vec<_> = letters.into_iter().map(capital).collect();
    if keys.iter().filter(|key| key.is_ascii()).count() > 15 {
        keys.extend(('A'..='Z').map(String::from));
    }
    keys.sort();
    keys.dedup();
    keys
}

impl Room {
    fn style(&mut self, show: &Show) -> Style {
        let settings = &show.settings;
        self.font.take_if(|(font, _)| *font != settings.text.font);
        let (_, family) = self.font.get_or_insert_with(|| (settings.text.font.clone(), show.family()));
        let ink = settings.ink.colour.legible_on(settings.background, settings.palette.colours());
        Style { family: family.clone(), size: settings.secret.size, ink, card: settings.background }
    }

    /// A pointer on the keys is kept from the show, and so from its recording.
    pub fn feel(&mut self, event: Event, overlay: &Overlay, now: Instant) -> Option<Felt> {
        let (Event::Point { id, .. } | Event::Lift(id)) = event else { return Some(Felt::Show(event)) };
        let earlier = self.contacts.iter().position(|it| it.id == id).map(|index| self.contacts.swap_remove(index));
        let (was_down, was_on_show) = earlier.map_or((false, false), |it| (it.is_down, !it.is_on_keys));
        let Event::Point { at, down, .. } = event else { return was_on_show.then_some(Felt::Show(event)) };
        let key = overlay.key_at(at);
        self.contacts.push(Contact { id, is_down: down, is_on_keys: key.is_some() });
        if down && id != PointerId::MOUSE {
            self.last_touch = Some(now);
        }
        match key {
            None => Some(Felt::Show(event)),
            Some(_) if was_on_show => Some(Felt::Show(Event::Lift(id))),
            Some(key) => (down && !was_down).then(|| Felt::Key(key.into())),
        }
    }

    /// Returns whether anything changed.
    pub fn write(&mut self, stage: &Stage, typed: Typed, overlay: &mut Overlay, now: Instant) -> bool {
        let (show, viewport) = (&stage.playing, stage.scene.viewport);
        let Some(secret) = &stage.show.secret else {
            return [Spot::Hint, Spot::Keys, Spot::Prompt].map(|spot| overlay.clear(spot)).contains(&true);
        };
        let (settings, is_open) = (&show.settings.secret, !stage.is_solved());
        let is_touched = self.last_touch.is_some_and(|then| now < then + KEYS_STAY);
        let has_keys =
            is_open && (settings.keys == ShowKeys::Always || (settings.keys == ShowKeys::Touch && is_touched));
        let letter = |(at, is_found): (&u32, &bool)| {
            let found = stage.show.text.get(*at as usize..).and_then(|rest| rest.graphemes(true).next());
            found.filter(|_| *is_found).map_or(UNFOUND.into(), capital)
        };
        let tray: Vec<String> = secret.positions.iter().zip(stage.found()).map(letter).collect();

        if has_keys && self.alphabet.0 != stage.show.text_hash {
            self.alphabet = (stage.show.text_hash, alphabet(&stage.show.text));
        }
        let letters = match &self.alphabet.1 {
            all if all.len() <= MOST_KEYS => all.join("\n"),
            _ => alphabet(&tray.concat()).join("\n"),
        };
        let keys = if has_keys { format!("{letters}\n{RUB_OUT}\n{ENTER}").trim_start().into() } else { String::new() };
        let line = match typed {
            Typed::Nothing => String::new(),
            Typed::Answer(answer) => format!("{} {answer}_", settings.prompt),
            Typed::Verdict { is_right: true } => settings.right.clone(),
            Typed::Verdict { is_right: false } => settings.wrong.clone(),
        };
        let has_tray = settings.tray && is_open && stage.found().contains(&true);
        let prompt = if has_tray { format!("{}\u{2003}\u{2003}{line}", tray.join("\u{2002}")) } else { line };
        let hint = if is_open && (stage.pointers.live_count() > 0 || is_touched) { &settings.hint } else { "" };
        let style = self.style(show);
        let smaller = Style { size: 0.7 * style.size, ..style.clone() };
        [(Spot::Hint, hint, &smaller), (Spot::Keys, &keys, &style), (Spot::Prompt, prompt.trim_end(), &style)]
            .map(|(spot, text, style)| overlay.set(spot, text, style, viewport))
            .contains(&true)
    }
}
