//! A performance as text: a header, then a line for each event with the step that it comes before.
//! Lines are only ever appended, so a crash can cut off nothing but the last.

use std::{
    fmt::Write as _,
    fs::{self, File},
    io::Write as _,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};

use super::{Event, PointerId};
use crate::{files, limits};

const HEADER: &str = "glyphloom-recording";
const VERSION: u32 = 1;

pub struct Recorder {
    file: File,
    lines: String,
}

impl Recorder {
    /// An earlier recording at the path moves to a numbered name, because a performance cannot be made again.
    pub fn create(path: &Path) -> Result<Self> {
        let start = || -> std::io::Result<File> {
            if path.is_file() {
                let kept = files::unused_name(path);
                fs::rename(path, &kept)?;
                log::info!("the earlier {} is now {}", path.display(), kept.display());
            }
            let mut file = File::create(path)?;
            writeln!(file, "{HEADER} {VERSION}")?;
            Ok(file)
        };
        Ok(Self { file: start().with_context(|| format!("cannot write {}", path.display()))?, lines: String::new() })
    }

    pub fn record(&mut self, step: u64, events: &[Event]) -> Result<()> {
        self.lines.clear();
        for event in events {
            match *event {
                Event::Point { id, at: [x, y], down } => {
                    writeln!(self.lines, "{step} point {} {x} {y} {}", id.0, if down { "down" } else { "up" })
                }
                Event::Lift(id) => writeln!(self.lines, "{step} lift {}", id.0),
                Event::Wheel(by) => writeln!(self.lines, "{step} wheel {by}"),
                Event::TurnPage(by) => writeln!(self.lines, "{step} page {by}"),
                Event::Solve => writeln!(self.lines, "{step} solve"),
            }?;
        }
        self.file.write_all(self.lines.as_bytes()).context("cannot add to the recording")
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    events: Vec<(u64, Event)>,
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path, limits::RECORDING_BYTES)?, &files::input_name(path))
    }

    pub fn parse(text: &str, origin: &str) -> Result<Self> {
        let numbered = text.split_inclusive('\n').zip(1..);
        let mut lines = numbered.filter(|(line, _)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let version = lines.next().and_then(|(line, _)| line.trim().strip_prefix(HEADER)?.trim().parse::<u32>().ok());
        let version =
            version.with_context(|| format!("{origin} is not a recording: it must start `{HEADER} {VERSION}`"))?;
        ensure!(
            version == VERSION,
            "{origin} is recording format {version}, and this glyphloom reads {VERSION}; upgrade it"
        );
        let mut events: Vec<(u64, Event)> = Vec::new();
        for (line, number) in lines {
            match parse_line(line) {
                Some((step, _)) if events.last().is_some_and(|(last, _)| step < *last) => {
                    bail!("{origin}:{number}: step {step} comes after a later one")
                }
                Some(event) => events.push(event),
                None if !line.ends_with('\n') => {
                    log::warn!("{origin}:{number}: the last line is cut off, and left out")
                }
                None => bail!(
                    "{origin}:{number}: expected a step, then `point ID X Y up|down`, `lift ID`, `wheel BY`, `page BY` or `solve`"
                ),
            }
        }
        Ok(Self { events })
    }

    /// The events that come before a step.
    pub fn at(&self, step: u64) -> impl Iterator<Item = Event> {
        let first = self.events.partition_point(|(at, _)| *at < step);
        self.events[first..].iter().take_while(move |(at, _)| *at == step).map(|(_, event)| *event)
    }

    pub fn last_step(&self) -> u64 {
        self.events.last().map_or(0, |(step, _)| *step)
    }
}

fn parse_line(line: &str) -> Option<(u64, Event)> {
    let words: Vec<&str> = line.split_whitespace().take(7).collect();
    let number = |word: &str| word.parse::<f32>().ok().filter(|it| it.is_finite());
    let event = match *words.get(1..)? {
        ["point", id, x, y, state @ ("up" | "down")] => {
            Event::Point { id: PointerId(id.parse().ok()?), at: [number(x)?, number(y)?], down: state == "down" }
        }
        ["lift", id] => Event::Lift(PointerId(id.parse().ok()?)),
        ["wheel", by] => Event::Wheel(number(by)?),
        ["page", by] => Event::TurnPage(by.parse().ok()?),
        ["solve"] => Event::Solve,
        _ => return None,
    };
    Some((words[0].parse().ok()?, event))
}
