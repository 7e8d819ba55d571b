//! A performance as text: a header, then a line for each command with the tick that it was applied at.
//! Lines are only ever appended, so a crash can cut off nothing but the last.
//! Format 1 has only the lines for input, which mean the same today.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Map, Value as Json};

use super::Command;
use crate::{
    input::{Event, Heard, PointerId},
    limits,
    scene::Viewport,
    show::{Edit, Show, presets, schema::Fault, value::Value},
    sources::{self, Reader},
};

pub const HEADER: &str = "glyphloom-recording";
pub const VERSION: u32 = 2;
const EXPECTED: &str = "expected a step, then `point ID X Y up|down`, `lift ID`, `wheel BY`, `page BY`, `solve`, \
    `set KEY VALUE`, `show SETTINGS`, `secret SHOW`, `canvas W H SCALE`, `fade TO STEPS` or `start SECONDS`";

#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// What the clock read at the first step.
    pub start: Option<f64>,
    /// The canvas, and the show, at the first step.
    pub canvas: Option<Viewport>,
    opening: Vec<Edit>,
    pub commands: Vec<(u64, Command)>,
}

/// What carries over from one line to the next.
struct Parser<'a> {
    recording: Recording,
    folder: &'a Path,
    reader: &'a Reader,
    last_step: u64,
    /// The show that holds the next `show` line's hidden message, and the seal of the text that it must lie in.
    secret_holder: Option<String>,
    text_seal: Option<Value>,
}

impl Recording {
    pub fn load(path: &Path, reader: &Reader) -> Result<Self> {
        Self::parse(&sources::decode(&reader(path, limits::RECORDING_BYTES)?, path)?, path, reader)
    }

    /// `path` names it in errors, and its own paths start from that folder.
    pub fn parse(text: &str, path: &Path, reader: &Reader) -> Result<Self> {
        let origin = sources::input_name(path);
        let numbered = text.split_inclusive('\n').zip(1..);
        let mut lines = numbered.filter(|(line, _)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let version = lines.next().and_then(|(line, _)| line.trim().strip_prefix(HEADER)?.trim().parse::<u32>().ok());
        let version =
            version.with_context(|| format!("{origin} is not a recording: it must start `{HEADER} {VERSION}`"))?;
        ensure!(
            (1..=VERSION).contains(&version),
            "{origin} is recording format {version}, and this glyphloom reads up to {VERSION}; upgrade it"
        );
        let folder = path.parent().unwrap_or(path);
        let mut parser =
            Parser { recording: Self::default(), folder, reader, last_step: 0, secret_holder: None, text_seal: None };
        for (line, number) in lines {
            match parser.line(line.trim()) {
                Err(_) if !line.ends_with('\n') => {
                    log::warn!("{origin}:{number}: the last line is cut off, and left out")
                }
                outcome => outcome.with_context(|| format!("{origin}:{number}"))?,
            }
        }
        Ok(parser.recording)
    }

    pub fn has_show(&self) -> bool {
        !self.opening.is_empty()
    }

    /// The show that was recorded, with some edits. `base` gives it the means to read files.
    pub fn own_show(&self, base: &Show, edits: &[Edit]) -> Result<Show> {
        base.edited(&self.opening)?.into_preset().edited(edits)
    }

    /// Another show to play the performance into. Each setting that changes on the way starts as it did then, because
    /// a show that was saved during a take now holds what it ended with.
    pub fn rewind(&self, show: &Show) -> Result<Show> {
        let mut changed: Vec<&str> = self.edits().map(Edit::key).collect();
        changed.sort_unstable();
        changed.dedup();
        // The words, the message hidden in them and its seals go together.
        if changed.iter().any(|key| ["text.words", "secret.positions"].contains(key)) {
            changed.extend(["text.words", "text.reflow", "secret.positions", "secret.seal", "secret.text_seal"]);
        }
        let edits: Vec<Edit> = self.opening.iter().filter(|edit| changed.contains(&edit.key())).cloned().collect();
        show.edited(&edits)
    }

    fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.commands.iter().flat_map(|(_, command)| match command {
            Command::Edit(edit) => std::slice::from_ref(edit),
            Command::Edits(edits) => edits,
            _ => &[],
        })
    }

    /// The commands to play. Its pointers have other names, so that a real mouse and a recorded one do not fight.
    pub fn performance(&self) -> impl Iterator<Item = (u64, Command)> {
        self.commands.iter().cloned().map(|(tick, command)| match command {
            Command::Input(event) => (tick, Command::Input(event.replayed())),
            other => (tick, other),
        })
    }

    pub fn resizes_by(&self, step: u64) -> usize {
        self.commands
            .iter()
            .filter(|(at, command)| *at <= step && matches!(command, Command::RecordedCanvas(_)))
            .count()
    }

    pub fn last_step(&self) -> u64 {
        self.commands.last().map_or(0, |(step, _)| *step)
    }
}

fn names_text_file(key: &str, value: &Json) -> bool {
    match value {
        Json::Object(entries) => entries.iter().any(|(name, value)| names_text_file(name, value)),
        _ => key.rsplit('.').next() == Some("file"),
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

impl Parser<'_> {
    fn line(&mut self, line: &str) -> Result<()> {
        let (step, command) = first_word(line);
        let step: u64 = step.parse().ok().context(EXPECTED)?;
        let command = match first_word(command) {
            ("set", rest) => {
                let (key, value) = first_word(rest);
                Some(Command::Edit(self.edit(key, serde_json::from_str(value).context(EXPECTED)?)?))
            }
            ("show", settings) => self.show(step, serde_json::from_str(settings).context(EXPECTED)?)?,
            ("secret", holder) => {
                self.secret_holder = Some(serde_json::from_str(holder).context(EXPECTED)?);
                None
            }
            ("start", seconds) => {
                let seconds = seconds.parse().ok().filter(|seconds| (0.0..=limits::START_SECONDS).contains(seconds));
                self.recording.start = Some(seconds.context(EXPECTED)?);
                None
            }
            _ => match parse_plain(command).context(EXPECTED)?? {
                Command::RecordedCanvas(canvas) if step == 0 => {
                    self.recording.canvas = Some(canvas);
                    None
                }
                command => Some(command),
            },
        };
        ensure!(step >= self.last_step, "step {step} comes after a later one");
        self.last_step = step;
        self.recording.commands.extend(command.map(|command| (step, command)));
        Ok(())
    }

    fn edit(&self, key: &str, value: Json) -> Result<Edit> {
        // A recording holds its words, and so has no reason to put a file on show.
        if names_text_file(key, &value) || key == "extends" {
            bail!("{key} cannot be in a recording");
        }
        let value = serde_json::from_value(value).with_context(|| format!("{key} has no value"))?;
        Edit::checked(key, value, self.folder).map_err(|Fault { key, problem }| anyhow!("{key}: {problem}"))
    }

    /// The first `show` line, at the first step, is the opening and not a command.
    fn show(&mut self, step: u64, settings: Map<String, Json>) -> Result<Option<Command>> {
        let mut edits = settings.into_iter().map(|(key, value)| self.edit(&key, value)).collect::<Result<Vec<_>>>()?;
        if let Some(seal) = edits.iter().find(|edit| edit.key() == "secret.text_seal") {
            self.text_seal = Some(seal.value.clone());
        }
        if let Some(holder) = self.secret_holder.take() {
            let secret = self.secret_in(&holder).or_else(|error| {
                log::warn!("the recording's hidden message is left out: {error:#}");
                self.secret_in("")
            });
            edits.extend(secret?);
        }
        if step == 0 && !self.recording.has_show() {
            self.recording.opening = edits;
            return Ok(None);
        }
        Ok(Some(Command::Edits(edits.into())))
    }

    fn secret_in(&self, holder: &str) -> Result<Vec<Edit>> {
        if holder.is_empty() {
            return Ok(vec![Edit::of("secret.positions", Vec::<u32>::new())?]);
        }
        let path = if presets::source(holder).is_some() { holder.into() } else { self.folder.join(holder) };
        let secret = Show::load(&path, &[], self.reader.clone())?.settings.secret;
        let is_same_text = self.text_seal == Some(Value::Text(secret.text_seal.into()));
        ensure!(is_same_text, "{} now has another text", path.display());
        Ok(vec![Edit::of("secret.positions", secret.positions)?, Edit::of("secret.seal", secret.seal)?])
    }
}

/// A command whose arguments are plain words. It is none if the line is not one, and an error if it is past a limit.
fn parse_plain(command: &str) -> Option<Result<Command>> {
    let words: Vec<&str> = command.split_whitespace().take(7).collect();
    let number = |word: &str| word.parse::<f32>().ok().filter(|it| it.is_finite());
    let event = match words[..] {
        ["point", id, x, y, state @ ("up" | "down")] => {
            Event::Point { id: PointerId(id.parse().ok()?), at: [number(x)?, number(y)?], down: state == "down" }
        }
        ["lift", id] => Event::Lift(PointerId(id.parse().ok()?)),
        ["wheel", by] => Event::Wheel(number(by)?),
        ["page", by] => Event::TurnPage(by.parse().ok()?),
        ["wrong"] => Event::Wrong,
        ["reset"] => Event::Reset,
        ["hear", level, bass, mid, treble, beat @ ("0" | "1")] => {
            let levels = [level.parse().ok()?, bass.parse().ok()?, mid.parse().ok()?, treble.parse().ok()?];
            Event::Hear(Heard { levels, is_beat: beat == "1" })
        }
        ["solve"] => Event::Solve,
        ["fade", to, steps] => return Some(Ok(Command::Fade { to: number(to)?, steps: steps.parse().ok()? })),
        ["canvas", width, height, scale] => {
            let (canvas, scale) = (Viewport::new(width.parse().ok()?, height.parse().ok()?), scale.parse().ok()?);
            return Some(canvas.and_then(|canvas| canvas.scaled(scale)).map(Command::RecordedCanvas));
        }
        _ => return None,
    };
    Some(Ok(Command::Input(event)))
}
