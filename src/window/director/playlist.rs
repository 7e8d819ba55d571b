//! Which show should be on: the playlist's turns, and the opening hours.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use jiff::civil::DateTime;

use super::Hours;
use crate::show::presets;

pub struct Playlist {
    /// Whether it is within the opening hours.
    pub is_open: bool,
    /// The show to fade to.
    pub next: Option<PathBuf>,
    shows: Vec<PathBuf>,
    position: usize,
    dwell: Duration,
    since: Instant,
    hours: Vec<Hours>,
}

impl Playlist {
    /// The first of the shows is on.
    pub fn new(shows: Vec<PathBuf>, dwell: Duration, hours: Vec<Hours>, now: Instant) -> Self {
        Self { is_open: true, next: None, shows, position: 0, dwell, since: now, hours }
    }

    pub fn first(&self) -> PathBuf {
        self.shows[0].clone()
    }

    /// The local time is only asked for if there are opening hours, because it reads the time zone's file.
    pub fn look_at_clock(&mut self, now: Instant, local_time: impl FnOnce() -> DateTime) {
        self.is_open = self.hours.is_empty() || {
            let moment = local_time();
            self.hours.iter().any(|hours| hours.include(moment))
        };
        if self.shows.len() > 1 && self.is_open && now >= self.since + self.dwell {
            self.position = (self.position + 1) % self.shows.len();
            self.next = Some(self.shows[self.position].clone());
            self.since = now;
        }
    }

    /// A name from the network picks among presets and the playlist, and is never used as a path.
    pub fn choose(&mut self, name: &str, now: Instant) -> Result<()> {
        let is_named = |show: &PathBuf| show.as_os_str() == name || show.file_stem().is_some_and(|stem| stem == name);
        let listed = self.shows.iter().position(is_named);
        let preset = presets::names().find(|preset| *preset == name).map(PathBuf::from);
        let chosen = listed.map(|index| self.shows[index].clone()).or(preset);
        self.next = Some(chosen.context("the show that was asked for is neither a preset nor in the playlist")?);
        self.position = listed.unwrap_or(self.position);
        self.since = now;
        Ok(())
    }
}
