//! A show's cues, drives, timed words and sound, with every time in steps. The stage's conductor plays it.

mod lines;
mod sound;

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
pub use lines::DOWNWIND;
pub use sound::{Analyser, SAMPLE_RATE};

use crate::{
    input::Heard,
    scene::{Scene, Viewport},
    show::{
        Edit, STEPS_PER_SECOND, Show,
        cues::{self, Deed, Ease, Occasion, Signal},
        settings::Turn,
        subtitles,
        time::Time,
        value::{Setting, Value},
    },
};

/// The fewest steps between two firings of a cue that repeats.
const SHORTEST_REPEAT: f64 = 6.0;
/// Steps that a score goes on for after its last timed line, if nothing else gives its length.
const AFTER_THE_WORDS: u64 = 90;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Sweep,
    Pluck,
    Stir,
    Gust,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gesture {
    pub motion: Motion,
    /// As shares of the cloth.
    pub place: [f64; 2],
    /// In degrees clockwise from up.
    pub direction: f64,
    pub strength: f64,
    pub steps: f64,
}

/// An entrance or an exit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passing {
    pub style: Turn,
    pub is_entrance: bool,
    /// Whether it is of the page alone, and leaves the blocks.
    pub is_of_page: bool,
    pub direction: f64,
    pub steps: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Gesture(Gesture),
    Passing(Passing),
    TurnPage,
}

#[derive(Clone, Debug, Default)]
pub struct Cue {
    pub at: f64,
    pub on: Option<Occasion>,
    pub every: Option<f64>,
    /// Each with the number of its track.
    pub live: Vec<(usize, Value)>,
    pub layout: Vec<Edit>,
    pub over: f64,
    pub ease: Ease,
    pub action: Option<Action>,
}

#[derive(Clone, Debug)]
pub struct Drive {
    pub track: usize,
    pub by: Signal,
    pub from: Option<Value>,
    pub to: Value,
    /// Waves in a second.
    pub rate: f64,
    /// The share of the way that it follows a sound in a step, up and down.
    pub attack: f64,
    pub release: f64,
}

#[derive(Default)]
pub struct Score {
    /// Steps before it repeats.
    pub length: Option<u64>,
    /// Those that happen once come first, in order of time. The rest repeat, or wait for an occasion.
    pub cues: Vec<Cue>,
    pub once: usize,
    pub drives: Vec<Drive>,
    /// The live settings that it moves. A palette comes before the colours that go over it.
    pub tracks: Vec<&'static Setting>,
    pub sound: Option<Arc<[Heard]>>,
    /// Steps in a beat, where there is a tempo.
    pub beat: Option<f64>,
    /// What holds before any cue: for timed words, the first line.
    pub opening: Vec<Edit>,
}

#[cfg(feature = "native")]
use crate::ffmpeg::listen_to;

#[cfg(not(feature = "native"))]
fn listen_to(_: &Path) -> Result<Arc<[Heard]>> {
    anyhow::bail!("this host cannot decode sound")
}

impl Motion {
    pub fn usual_steps(self) -> f64 {
        STEPS_PER_SECOND
            * match self {
                Self::Sweep => 1.5,
                Self::Pluck => 1.2,
                Self::Stir => 2.2,
                Self::Gust => 1.8,
            }
    }
}

/// Reads the times of one cue or drive, which errors name by its key.
struct Entry<'a> {
    show: &'a Show,
    key: String,
}

impl Entry<'_> {
    fn steps(&self, name: &str, time: Option<Time>) -> Result<Option<f64>> {
        let no_tempo =
            || self.show.blame(&format!("{}.{name}", self.key), "beats and bars need a tempo; set score.bpm");
        time.map(|time| time.steps(&self.show.settings.score).ok_or_else(no_tempo)).transpose()
    }

    fn action(&self, cue: &cues::Cue, deed: Deed) -> Result<Action> {
        let steps = self.steps("length", cue.length)?.map(|steps| steps.max(1.0));
        let gesture = |motion: Motion, direction| {
            Action::Gesture(Gesture {
                motion,
                place: cue.place.unwrap_or([0.5, 0.55]),
                direction: cue.direction.unwrap_or(direction),
                strength: cue.strength.unwrap_or(1.0),
                steps: steps.unwrap_or(motion.usual_steps()),
            })
        };
        let passing = |style: Turn| {
            let (direction, steps) =
                (cue.direction.unwrap_or(lines::DOWNWIND), steps.unwrap_or(1.8 * STEPS_PER_SECOND));
            Action::Passing(Passing { style, is_entrance: style == Turn::Gather, is_of_page: false, direction, steps })
        };
        Ok(match deed {
            Deed::Sweep => gesture(Motion::Sweep, 90.0),
            Deed::Pluck => gesture(Motion::Pluck, 35.0),
            Deed::Stir => gesture(Motion::Stir, 90.0),
            Deed::Gust => gesture(Motion::Gust, 90.0),
            Deed::Gather => passing(Turn::Gather),
            Deed::Drop => passing(Turn::Drop),
            Deed::BlowAway => passing(Turn::BlowAway),
            Deed::Page => Action::TurnPage,
        })
    }
}

impl Score {
    /// Whether two shows have the same one.
    pub fn is_shared(ours: &Show, theirs: &Show) -> bool {
        let (first, second) = (&ours.settings, &theirs.settings);
        let is_timed = |show: &Show| !matches!(subtitles::parse(&show.text, ""), Ok(None));
        let has_same_lines = ours.text_hash == theirs.text_hash
            && first.text.turn == second.text.turn
            && first.text.turn_time == second.text.turn_time;
        first.score == second.score
            && first.cue == second.cue
            && first.drive == second.drive
            && (has_same_lines || !(is_timed(ours) || is_timed(theirs)))
    }

    pub fn new(show: &Show, viewport: Viewport) -> Result<Self> {
        let settings = &show.settings;
        let mut score = Self::default();
        let sets_palette = |cue: &toml::Table| cue.get("set").is_some_and(|set| set.get("palette").is_some());
        if settings.cue.iter().any(sets_palette) {
            score.tracks.extend(Setting::find("palette"));
        }
        for (number, table) in (1..).zip(&settings.cue) {
            let cue = score.cue(&Entry { show, key: format!("cue.{number}") }, table.clone().try_into()?, viewport)?;
            score.cues.push(cue);
        }
        for (number, table) in (1..).zip(&settings.drive) {
            let drive = score.drive(&Entry { show, key: format!("drive.{number}") }, table.clone().try_into()?)?;
            score.drives.push(drive);
        }
        let timed = subtitles::parse(&show.text, "text")?.filter(|_| settings.cloth.enabled).unwrap_or_default();
        score.cues.extend(lines::cues(&timed, &settings.text)?);
        score.opening.extend(timed.first().map(lines::edit).transpose()?);
        let is_once = |cue: &Cue| cue.on.is_none() && cue.every.is_none();
        score.cues.sort_by_key(|cue| if is_once(cue) { cue.at as u64 } else { u64::MAX });
        score.once = score.cues.partition_point(is_once);

        let path = Some(Path::new(&settings.score.sound)).filter(|_| !settings.score.sound.is_empty());
        score.sound = path.map(listen_to).transpose().map_err(|error| show.blame("score.sound", error))?;
        score.beat = Time::Beats(1.0).steps(&settings.score);
        Entry { show, key: "hand".into() }.steps("every", Some(settings.hand.every))?;
        let given = Entry { show, key: "score".into() }.steps("length", Some(settings.score.length))?;
        let of_the_words = timed.last().map(|line| (line.end * STEPS_PER_SECOND) as u64 + AFTER_THE_WORDS);
        let of_the_sound = score.sound.as_ref().map(|sound| sound.len() as u64);
        score.length =
            given.map(|steps| steps.round() as u64).filter(|steps| *steps > 0).or(of_the_sound).or(of_the_words);
        Ok(score)
    }

    fn track_of(&mut self, setting: &'static Setting) -> usize {
        self.tracks.iter().position(|known| *known == setting).unwrap_or_else(|| {
            self.tracks.push(setting);
            self.tracks.len() - 1
        })
    }

    fn cue(&mut self, entry: &Entry, given: cues::Cue, viewport: Viewport) -> Result<Cue> {
        let edits = given.set.iter().map(|(key, value)| Edit::of(key, value.clone())).collect::<Result<Vec<_>>>()?;
        let (live, layout): (Vec<_>, Vec<_>) = edits.into_iter().partition(Edit::is_live);
        // A font that is missing must not wait for its cue to be noticed.
        if layout.iter().any(|edit| !edit.replaces_text()) {
            let laid_out = entry.show.edited(&layout).and_then(|show| Scene::new(&show, viewport, None));
            laid_out.map_err(|error| entry.show.blame(&format!("{}.set", entry.key), error))?;
        }
        Ok(Cue {
            at: entry.steps("at", given.at)?.unwrap_or(0.0).round(),
            on: given.on,
            every: entry.steps("every", given.every)?.map(|steps| steps.max(SHORTEST_REPEAT)),
            live: live.into_iter().map(|edit| (self.track_of(edit.setting), edit.value)).collect(),
            layout,
            over: entry.steps("over", given.over)?.unwrap_or(0.0),
            ease: given.ease,
            action: given.r#do.map(|deed| entry.action(&given, deed)).transpose()?,
        })
    }

    fn drive(&mut self, entry: &Entry, given: cues::Drive) -> Result<Drive> {
        let value = |value| Edit::of(&given.setting, value).map(|edit| edit.value);
        let following = |name, time: Option<Time>, usual: f64| {
            anyhow::Ok(1.0 - (-entry.steps(name, time)?.unwrap_or(usual * STEPS_PER_SECOND).recip()).exp())
        };
        Ok(Drive {
            track: self.track_of(Setting::find(&given.setting).context("a drive has no setting")?),
            by: given.by,
            from: given.from.clone().map(value).transpose()?,
            to: value(given.to.clone())?,
            rate: STEPS_PER_SECOND
                / entry.steps("every", given.every)?.unwrap_or(8.0 * STEPS_PER_SECOND).max(SHORTEST_REPEAT),
            attack: following("attack", given.attack, 0.03)?,
            release: following("release", given.release, 0.3)?,
        })
    }

    /// Whether anything in it happens at a set time, so that a film of it should start at its start.
    pub fn is_timed(&self) -> bool {
        self.length.is_some() || self.cues.iter().any(|cue| cue.on.is_none())
    }

    /// What is heard at a step of it. With no sound, there is only the tempo's beat.
    pub fn heard_at(&self, step: u64) -> Heard {
        let is_on_a_beat = |beat: f64| ((step as f64 / beat).round() * beat).round() as u64 == step;
        match &self.sound {
            Some(sound) => sound.get(step as usize).copied().unwrap_or_default(),
            None => Heard { is_beat: self.beat.is_some_and(is_on_a_beat), ..Heard::default() },
        }
    }
}

impl Cue {
    /// The first step, at or after some other, that a cue with no occasion happens at.
    pub fn next_from(&self, step: u64) -> Option<u64> {
        let laps = self.every.map_or(0.0, |every| ((step as f64 - 0.5 - self.at) / every).ceil().max(0.0) * every);
        Some((self.at + laps).round() as u64).filter(|next| self.on.is_none() && *next >= step)
    }
}
