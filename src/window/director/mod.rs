//! All that a window decides that needs no window: when to step, which show is on, and when to draw.
//! It is told the time, so its tests need neither a display nor a wait.

mod edits;
mod hours;
mod loader;
mod pace;
mod playlist;
#[cfg(test)]
mod tests;
mod watch;

use std::time::{Duration, Instant};

use anyhow::Result;
pub use hours::Hours;
pub use loader::{Loader, with_reduced_motion};
use pace::Pace;
pub use playlist::Playlist;

use crate::{
    remote,
    runtime::{Command, Runtime, Snapshot},
    scene::Viewport,
    show::STEPS_PER_SECOND,
};

/// How often a still scene is looked at, which is also how often a window does its housekeeping.
pub const IDLE_INTERVAL: Duration = Duration::from_millis(250);
/// Steps that the picture takes to fade out, and to fade in.
const FADE_STEPS: f32 = STEPS_PER_SECOND as f32;

/// Why the picture is, or is not, moving.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    Running,
    Still,
    Paused,
    Hidden,
    Closed,
}

/// What the windows are like just now.
#[derive(Clone, Copy)]
pub struct Display {
    pub is_visible: bool,
    /// Whether they show something that moves even when the show does not.
    pub always_moves: bool,
    /// The time from one frame to the next.
    pub interval: Duration,
}

/// The moment that `--at` holds, and how to reach it again on a canvas of another size.
struct Hold {
    start: Snapshot,
    steps: u64,
    reached_on: Option<Viewport>,
}

pub struct Director {
    pub runtime: Runtime,
    pub playlist: Playlist,
    pub loader: Loader,
    pub pace: Pace,
    is_paused: bool,
    hold: Option<Hold>,
    /// Whether the picture was last asked to be lit, and whether it is dark while the next show loads.
    is_lit: bool,
    is_changing_show: bool,
    /// The picture has changed since it was last drawn.
    is_stale: bool,
}

impl Director {
    pub fn new(
        mut runtime: Runtime,
        playlist: Playlist,
        loader: Loader,
        held_tick: Option<u64>,
        now: Instant,
    ) -> Result<Self> {
        if !playlist.is_open {
            runtime.apply(Command::Fade { to: 0.0, steps: 0 })?;
        }
        let hold = held_tick.map(|steps| runtime.snapshot().map(|start| Hold { start, steps, reached_on: None }));
        Ok(Self {
            hold: hold.transpose()?,
            is_lit: playlist.is_open,
            runtime,
            playlist,
            loader,
            pace: Pace::new(now),
            is_paused: held_tick.is_some(),
            is_changing_show: false,
            is_stale: true,
        })
    }

    pub fn activity(&self, display: Display) -> Activity {
        let stage = &self.runtime.stage;
        match () {
            () if !self.playlist.is_open && stage.brightness().0 == 0.0 => Activity::Closed,
            () if !display.is_visible => Activity::Hidden,
            () if self.is_paused => Activity::Paused,
            () if stage.is_still() && !display.always_moves => Activity::Still,
            () => Activity::Running,
        }
    }

    /// How far the picture lies from the previous step to the latest. A paused one is a whole step, as a file's is.
    pub fn between(&self) -> f32 {
        if self.is_paused { 1.0 } else { self.pace.between }
    }

    pub fn toggle_pause(&mut self) {
        self.is_paused ^= true;
        self.hold = None;
        self.redraw();
    }

    /// Notes that the picture has changed in some way that no step shows.
    pub fn redraw(&mut self) {
        self.is_stale = true;
    }

    pub fn drawn(&mut self) {
        self.is_stale = false;
    }

    /// A frame could not be drawn. It is tried again after the usual time, and not at once.
    pub fn postpone(&mut self, now: Instant, display: Display) {
        self.pace.next_frame = now + display.interval;
        self.redraw();
    }

    pub fn is_holding(&self) -> bool {
        self.hold.is_some()
    }

    pub fn wants_frame(&self, display: Display) -> bool {
        self.is_stale || self.activity(display) == Activity::Running
    }

    pub fn is_due(&self, now: Instant) -> bool {
        now >= self.pace.next_frame
    }

    /// When to advance next, unless that can wait for something to happen.
    pub fn next_wake(&self, now: Instant, display: Display) -> Option<Instant> {
        let has_news = display.is_visible && (self.is_stale || self.runtime.has_input());
        let is_wanted = self.is_busy() || has_news || self.activity(display) == Activity::Running;
        (is_wanted || !self.is_due(now)).then_some(self.pace.next_frame)
    }

    fn is_busy(&self) -> bool {
        self.loader.is_busy() || self.playlist.next.is_some() || self.is_changing_show
    }

    pub fn resize(&mut self, viewport: Viewport) -> Result<()> {
        self.redraw();
        let Some(hold) = &mut self.hold else { return self.runtime.apply(Command::Resize(viewport)) };
        if hold.reached_on == Some(viewport) {
            return Ok(());
        }
        if self.runtime.tick() > 0 {
            self.runtime.restore(&hold.start)?;
        }
        self.runtime.apply(Command::Resize(viewport))?;
        self.runtime.run(hold.steps)?;
        hold.reached_on = Some(viewport);
        // A recording cannot go back to the start.
        if self.runtime.recorded().is_some() {
            self.hold = None;
        }
        self.runtime.catch_up()
    }

    /// Acts on a message from the network.
    pub fn obey(&mut self, command: remote::Command, now: Instant) -> Result<()> {
        let (key, value) = match command {
            remote::Command::Show(name) => return self.playlist.choose(&name, now),
            remote::Command::TurnPage(by) => return self.runtime.apply(Command::Input(crate::Event::TurnPage(by))),
            remote::Command::Reset => return self.runtime.apply(Command::Input(crate::Event::Reset)),
            remote::Command::Text(words) => ("text.words".into(), remote::Value::Text(words)),
            remote::Command::Set { key, value } => (key, value),
        };
        self.loader.edit(edits::from_network(&key, value)?, &mut self.runtime)?;
        self.show_changed();
        Ok(())
    }

    /// The held moment was of the show as it began, so a resize now carries on from here.
    fn show_changed(&mut self) {
        self.hold = self.hold.take().filter(|hold| hold.reached_on.is_none());
        self.redraw();
    }

    /// Brings the show up to a time. `step` must call [`Runtime::step`], and may do more beside it.
    pub fn advance(
        &mut self,
        now: Instant,
        display: Display,
        mut step: impl FnMut(&mut Runtime) -> Result<bool>,
    ) -> Result<()> {
        self.follow_playlist(now, display)?;
        let activity = self.activity(display);
        let steps = match activity {
            Activity::Running => self.pace.steps(now, display.interval),
            // The clock runs on through a still scene, for the page's timer.
            Activity::Still => self.pace.steps(now, IDLE_INTERVAL),
            Activity::Paused | Activity::Hidden | Activity::Closed => {
                self.runtime.apply_input();
                self.pace.skip(now);
                0
            }
        };
        for _ in 0..steps {
            self.is_stale |= self.runtime.has_change_due();
            self.runtime.catch_up()?;
            // A page that is not ready holds the show up, so that a replay turns it in the same step.
            let stepped = step(&mut self.runtime)?;
            let has_woken = activity == Activity::Still && !self.runtime.stage.is_still();
            if !stepped || has_woken {
                break;
            }
        }
        // The step that brings a scene to rest must be drawn too.
        self.is_stale |= activity == Activity::Running;
        if activity != Activity::Running {
            let is_pressing = self.is_stale || self.runtime.has_input() || self.is_busy();
            self.pace.next_frame = if is_pressing { now + display.interval } else { now };
        }
        Ok(())
    }

    /// One show fades to black before the next is loaded, and that one fades up.
    fn follow_playlist(&mut self, now: Instant, display: Display) -> Result<()> {
        let is_dark = self.runtime.stage.brightness().0 == 0.0;
        if let Some(next) = self.playlist.next.take_if(|_| is_dark && !self.loader.is_busy()) {
            self.loader.change_to(next, now);
            self.is_changing_show = true;
        }
        if self.loader.advance(&mut self.runtime, now) {
            self.show_changed();
        }
        self.is_changing_show &= self.loader.is_busy();

        let is_lit = self.playlist.is_open && self.playlist.next.is_none() && !self.is_changing_show;
        let (level, goal) = self.runtime.stage.brightness();
        let to = if is_lit == self.is_lit { goal } else { f32::from(is_lit) };
        self.is_lit = is_lit;
        // With no steps to fade over, it is a cut.
        let takes_steps = display.is_visible && !self.is_paused;
        if to != goal || (!takes_steps && level != goal) {
            let steps = if takes_steps { ((to - level).abs() * FADE_STEPS).ceil() as u32 } else { 0 };
            self.runtime.apply(Command::Fade { to, steps })?;
            self.redraw();
        }
        Ok(())
    }
}
