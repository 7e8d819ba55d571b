//! Turns timed words into cues. Each line has wholly arrived by its own time, and leaves once that is over.

use anyhow::Result;

use super::{Action, Cue, Passing};
use crate::show::{
    Edit, STEPS_PER_SECOND,
    settings::{Text, Turn},
    subtitles::Line,
};

/// Where things blow away to, in degrees clockwise from up.
pub const DOWNWIND: f64 = 72.0;
/// The most of a line's time that it gives up to the turn into the next.
const MOST_GIVEN_UP: f64 = 0.25;

pub fn edit(line: &Line) -> Result<Edit> {
    Edit::of("text.words", line.words.as_str())
}

pub fn cues(lines: &[Line], text: &Text) -> Result<Vec<Cue>> {
    let cue = |at: f64, seconds: f64, is_entrance: bool| {
        let steps = (seconds * STEPS_PER_SECOND).floor();
        let passing = Passing { style: text.turn, is_entrance, is_of_page: true, direction: DOWNWIND, steps };
        Cue {
            at: (at * STEPS_PER_SECOND + 1e-6).floor().max(0.0),
            action: Some(Action::Passing(passing)),
            ..Cue::default()
        }
    };
    let half_turn = if text.turn == Turn::Cut { 0.0 } else { text.turn_time / 2.0 };
    let mut cues = Vec::new();
    let mut earlier: Option<&Line> = None;
    for line in lines {
        let free_from = earlier.map_or(0.0, |it| it.end - MOST_GIVEN_UP * (it.end - it.start));
        let half = half_turn.min((line.start - free_from) / if earlier.is_some() { 2.0 } else { 1.0 });
        cues.extend(earlier.map(|earlier| cue(earlier.end.min(line.start - 2.0 * half), half, false)));
        cues.push(Cue { layout: vec![edit(line)?], ..cue(line.start - half, half, true) });
        earlier = Some(line);
    }
    cues.extend(earlier.map(|last| cue(last.end, half_turn, false)));
    Ok(cues)
}
