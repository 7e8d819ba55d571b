//! Which show is on: the playlist, opening hours, saved files and live edits.
//! The next scene is made on another thread, so none of these can stall the picture, and a broken one changes nothing.

use std::{
    path::PathBuf,
    sync::mpsc::{Receiver, TryRecvError, channel},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{Hours, Options, Reporting, edits::Edits, watch::Watch};
use crate::{
    Show, journal,
    scene::Scene,
    show::{Layer, presets},
    stage::{Set, Stage},
};

/// Seconds that the picture takes to fade out, and to fade in.
const FADE: f32 = 1.0;
/// A show that failed to load is tried again this often, because what mends it may be a file that is not watched.
const RETRY: Duration = Duration::from_secs(2);

/// A scene in the making.
struct Job {
    /// The set, and the live edits in it.
    outcome: Receiver<Result<(Set, Layer)>>,
    /// The show that is being read, unless the job is only edits.
    reading: Option<PathBuf>,
}

pub struct Programme {
    pub edits: Edits,
    pub open: bool,
    playlist: Vec<PathBuf>,
    position: usize,
    /// The show that is on, the one that should be, and the one to fade to.
    on_stage: PathBuf,
    wanted: PathBuf,
    next: Option<PathBuf>,
    flags: Layer,
    reduce_motion: bool,
    live: Layer,
    watch: Watch,
    /// When to read the wanted show.
    reload: Option<Instant>,
    workshop: rayon::ThreadPool,
    job: Option<Job>,
    complaint: Option<String>,
    /// Dark, until the next show is ready.
    changing: bool,
    dwell: Duration,
    since: Instant,
    hours: Vec<Hours>,
}

impl Programme {
    /// Checks every show of the playlist, and returns the first.
    pub fn open(options: &Options) -> Result<(Self, Show)> {
        let shows = options.shows.iter().map(|name| Show::open_with(name, &options.flags));
        let mut shows = shows.collect::<Result<Vec<_>>>()?;
        let Reporting { status, snapshot, .. } = &options.reporting;
        for output in status.iter().chain(&options.record).chain(snapshot.iter().map(|(path, _)| path)) {
            shows.iter().try_for_each(|show| show.check_is_not_input(output))?;
        }
        let show = shows.swap_remove(0);
        let mut programme = Self {
            edits: Edits::default(),
            open: true,
            playlist: options.shows.clone(),
            position: 0,
            on_stage: options.shows[0].clone(),
            wanted: options.shows[0].clone(),
            next: None,
            flags: options.flags.clone(),
            reduce_motion: false,
            live: Layer::default(),
            watch: Watch::new(show.files()),
            reload: None,
            workshop: rayon::ThreadPoolBuilder::new().num_threads(1).panic_handler(drop).build()?,
            job: None,
            complaint: None,
            changing: false,
            dwell: options.dwell,
            since: Instant::now(),
            hours: options.hours.clone(),
        };
        programme.look_around(Instant::now());
        Ok((programme, show))
    }

    /// Makes reduced motion the default of this show and all that follow.
    pub fn reduce_motion(&mut self, show: &Show) -> Result<Show> {
        self.reduce_motion = true;
        with_reduced_motion(show.clone())
    }

    pub fn name(&self) -> String {
        self.on_stage.display().to_string()
    }

    pub fn reload(&mut self) {
        self.reload = Some(Instant::now());
    }

    /// Looks at the files and the time of day.
    pub fn look_around(&mut self, now: Instant) {
        if self.watch.saved() {
            self.reload = Some(now);
        }
        self.open = self.hours.is_empty() || {
            let moment = jiff::ZonedDateTime::now().datetime();
            self.hours.iter().any(|hours| hours.include(moment))
        };
        if self.playlist.len() > 1 && self.open && now >= self.since + self.dwell {
            self.position = (self.position + 1) % self.playlist.len();
            (self.next, self.since) = (Some(self.playlist[self.position].clone()), now);
        }
    }

    /// A name from the network picks among presets and the playlist, and is never used as a path.
    pub fn choose(&mut self, name: &str) -> Result<()> {
        let listed = self
            .playlist
            .iter()
            .position(|it| it.as_os_str() == name || it.file_stem().is_some_and(|stem| stem == name));
        let preset = presets::names().find(|preset| *preset == name).map(PathBuf::from);
        let chosen = listed.map(|index| self.playlist[index].clone()).or(preset);
        self.next = Some(chosen.context("the show that was asked for is neither a preset nor in the playlist")?);
        (self.position, self.since) = (listed.unwrap_or(self.position), Instant::now());
        Ok(())
    }

    /// Whether there is a fade or a job to keep an eye on.
    pub fn is_busy(&self, stage: &Stage) -> bool {
        self.job.is_some() || self.next.is_some() || stage.brightness != f32::from(self.open)
    }

    /// Moves fades and jobs along. Returns whether the picture has changed.
    pub fn advance(&mut self, stage: &mut Stage, passed: Duration) -> bool {
        let lit = self.open && self.next.is_none() && !self.changing;
        let before = stage.brightness;
        stage.brightness = (before + passed.as_secs_f32() / if lit { FADE } else { -FADE }).clamp(0.0, 1.0);
        let adopted = self.collect(stage);
        if self.job.is_none() {
            if let Some(next) = self.next.take_if(|_| stage.brightness == 0.0) {
                (self.wanted, self.live, self.changing) = (next, Layer::default(), true);
                self.reload();
            }
            let reading = self.reload.take_if(|due| *due <= Instant::now()).map(|_| self.wanted.clone());
            if reading.is_some() || !self.edits.is_empty() {
                self.commission(stage.set(), reading);
            }
        }
        adopted || stage.brightness != before
    }

    fn commission(&mut self, set: Set, reading: Option<PathBuf>) {
        let edits = if reading.is_none() { std::mem::take(&mut self.edits) } else { Edits::default() };
        let (name, flags, mut live, reduce) =
            (reading.clone(), self.flags.clone(), self.live.clone(), self.reduce_motion);
        let make = move || {
            let scene = match name {
                Some(name) => {
                    // Opening a pipe would wait for ever.
                    for file in set.scene.show.files() {
                        ensure!(
                            file.is_file() || !file.exists(),
                            "{} is not a file that can be read again",
                            file.display()
                        );
                    }
                    let show = Show::open_with(&name, &flags)?.edited(&live)?;
                    let show = if reduce { with_reduced_motion(show)? } else { show };
                    Scene::new(show, set.scene.viewport, Some(&set.scene))?
                }
                None => edits.apply(&set.scene, &mut live)?,
            };
            Ok((set.followed_by(scene)?, live))
        };
        let (sender, outcome) = channel();
        self.workshop.spawn(move || drop(sender.send(make())));
        self.job = Some(Job { outcome, reading });
    }

    fn collect(&mut self, stage: &mut Stage) -> bool {
        let outcome = match self.job.as_ref().map(|job| job.outcome.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => return false,
            Some(received) => received.context("the scene could not be made").flatten(),
        };
        let (reading, viewport) = (self.job.take().and_then(|job| job.reading), stage.scene.viewport);
        self.changing = false;
        let adopt = |(set, live): (Set, Layer)| {
            // The window may have changed size in the meantime.
            if set.scene.viewport == viewport {
                stage.adopt(set);
            } else {
                stage.change(set.scene.show.clone(), viewport)?;
            }
            self.live = live;
            Ok(())
        };
        if let Err(error) = outcome.and_then(adopt) {
            log::error!("{}", self.complaint.insert(format!("{error:#}; the last good show stays on")));
            self.reload = self.reload.or(reading.map(|_| Instant::now() + RETRY));
            return false;
        }
        if let Some(name) = reading {
            self.on_stage = name;
            self.complaint.take().inspect(|complaint| journal::forget(complaint));
        }
        if self.watch.files != stage.scene.show.files() {
            self.watch = Watch::new(stage.scene.show.files());
        }
        true
    }
}

fn with_reduced_motion(show: Show) -> Result<Show> {
    if show.settings.reduced_motion.is_some() { Ok(show) } else { show.edited(&Layer::of("reduced_motion", true)?) }
}
