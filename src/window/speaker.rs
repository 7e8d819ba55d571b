//! Plays a score's sound through the user's ffplay, and says how far ahead of the picture it is.
//!
//! The picture follows the sound, because a step that comes a little early cannot be seen, and a gap can be heard.

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{ChildStderr, Command, Stdio},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;

use crate::ffmpeg::{self, Running};

/// Seconds apart, beyond which the sound starts again from where the picture is.
const FURTHEST_APART: f64 = 1.0;
/// ffplay reports every 30 ms for as long as it plays.
const REPORT_LASTS: Duration = Duration::from_millis(200);

/// The second of the sound that was being heard, and when.
type Report = Arc<Mutex<Option<(f64, Instant)>>>;

struct Playing {
    path: String,
    /// The picture's second, when it was last asked about.
    second: f64,
    report: Report,
    /// None if it could not be started.
    _player: Option<Running>,
}

#[derive(Default)]
pub struct Speaker(Option<Playing>);

impl Speaker {
    /// `wanted` is a file and the second of it that the picture is at. Returns the seconds that the sound leads by.
    pub fn follow(&mut self, wanted: Option<(&str, f64)>, now: Instant) -> f64 {
        let Some((path, second)) = wanted else {
            self.0 = None;
            return 0.0;
        };
        if let Some(playing) = self.0.as_mut().filter(|it| it.path == path && second > it.second - 0.1) {
            playing.second = second;
            let report = *playing.report.lock().unwrap_or_else(PoisonError::into_inner);
            let fresh = report.filter(|(_, then)| now < *then + REPORT_LASTS);
            let lead = fresh.map_or(0.0, |(heard, then)| heard + (now - then).as_secs_f64() - second);
            if lead.abs() < FURTHEST_APART {
                return lead;
            }
        }
        let report = Report::default();
        let player = play(Path::new(path), second, report.clone()).inspect_err(|error| log::error!("{error:#}"));
        self.0 = Some(Playing { path: path.into(), second, report, _player: player.ok() });
        0.0
    }
}

fn play(path: &Path, from: f64, report: Report) -> Result<Running> {
    let mut command = Command::new("ffplay");
    command.args(format!("-v error -stats -nodisp -vn -autoexit -ss {from:.3}").split(' ')).args(ffmpeg::input(path));
    let mut player = Running::start(command.stdin(Stdio::null()).stdout(Stdio::null()), "sound in a window")?;
    player.child.stderr.take().map(|stream| thread::spawn(move || read_reports(stream, &report)));
    Ok(player)
}

fn read_reports(stream: ChildStderr, report: &Report) {
    for record in BufReader::new(stream).split(b'\r').map_while(Result::ok) {
        for line in String::from_utf8_lossy(&record).lines() {
            match line.split_whitespace().next().map(str::parse::<f64>) {
                Some(Ok(second)) if second.is_finite() => {
                    *report.lock().unwrap_or_else(PoisonError::into_inner) = Some((second, Instant::now()));
                }
                Some(Err(_)) => log::warn!("cannot play the sound: {}", line.trim()),
                _ => {}
            }
        }
    }
}
