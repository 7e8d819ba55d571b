//! Which show is on: the playlist, opening hours, saved files and live edits.
//! The next scene is made on another thread, so none of these can stall the picture, and a broken one changes nothing.
//! Files are polled, not watched: that survives editors' renames, replaced folders, links and network shares.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::mpsc::{Receiver, TryRecvError, channel},
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result, bail, ensure};

use super::{Hours, Options};
use crate::{
    Show, journal,
    remote::Value,
    scene::Scene,
    show::{Layer, presets, schema::Rule},
    stage::{Set, Stage},
};

/// Seconds that the picture takes to fade out, and to fade in.
const FADE: f32 = 1.0;

/// Each file's time and length, if it exists.
type Fingerprint = Vec<Option<(SystemTime, u64)>>;

struct Job {
    outcome: Receiver<Result<Set>>,
    /// The live edits as they will be if it succeeds.
    live: Layer,
}

pub struct Programme {
    playlist: Vec<PathBuf>,
    position: usize,
    /// The show on stage, or the one being made.
    current: PathBuf,
    flags: Layer,
    reduce_motion: bool,
    live: Layer,
    /// Edits that wait for the workshop, by key.
    edits: BTreeMap<String, Layer>,
    /// Whether the show must be read again, and whether the job is doing that.
    reload: bool,
    reloading: bool,
    workshop: rayon::ThreadPool,
    job: Option<Job>,
    complaint: Option<String>,
    files: Vec<PathBuf>,
    /// The files when they were last read, and when they were last looked at.
    fingerprints: [Fingerprint; 2],
    /// The show to fade to.
    next: Option<PathBuf>,
    changing: bool,
    dwell: Duration,
    since: Instant,
    hours: Vec<Hours>,
    pub open: bool,
}

impl Programme {
    /// Checks every show of the playlist, and returns the first.
    pub fn open(options: &Options) -> Result<(Self, Show)> {
        let mut shows =
            options.shows.iter().map(|name| Show::open_with(name, &options.flags)).collect::<Result<Vec<_>>>()?;
        let show = shows.swap_remove(0);
        let mut programme = Self {
            playlist: options.shows.clone(),
            position: 0,
            current: options.shows[0].clone(),
            flags: options.flags.clone(),
            reduce_motion: false,
            live: Layer::default(),
            edits: BTreeMap::new(),
            reload: false,
            reloading: false,
            workshop: rayon::ThreadPoolBuilder::new().num_threads(1).panic_handler(drop).build()?,
            job: None,
            complaint: None,
            files: show.files(),
            fingerprints: Default::default(),
            next: None,
            changing: false,
            dwell: options.dwell,
            since: Instant::now(),
            hours: options.hours.clone(),
            open: true,
        };
        programme.fingerprints = [programme.fingerprint(), programme.fingerprint()];
        programme.look_around(Instant::now());
        Ok((programme, show))
    }

    /// Makes reduced motion the default of this show and all that follow.
    pub fn reduce_motion(&mut self, show: &Show) -> Result<Show> {
        self.reduce_motion = true;
        with_reduced_motion(show.clone())
    }

    pub fn name(&self) -> String {
        self.current.display().to_string()
    }

    pub fn reload(&mut self) {
        self.reload = true;
    }

    fn fingerprint(&self) -> Fingerprint {
        self.files.iter().map(|file| file.metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok()).collect()
    }

    /// Looks at the files and the time of day.
    pub fn look_around(&mut self, now: Instant) {
        let ([read, seen], found) = (&self.fingerprints, self.fingerprint());
        // A file is read once it has stopped changing, not half way through a save.
        if found == *seen && found != *read {
            (self.fingerprints[0], self.reload) = (found.clone(), true);
        }
        self.fingerprints[1] = found;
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

    /// Queues an edit from the network.
    pub fn edit(&mut self, key: &str, value: Value) -> Result<()> {
        let names_file = key == "text.file" || key.ends_with(".font");
        ensure!(!names_file && !key.starts_with("secret"), "{key} cannot be set over the network");
        let kind = Rule::find(key).map(Rule::kind).filter(|kind| *kind != "object");
        let layer = match (value, kind) {
            (_, None) => bail!("a setting that does not exist was asked for"),
            // Faders send every value as a float.
            (Value::Number(number), Some("boolean")) => Layer::of(key, number >= 0.5),
            (Value::Number(number), Some("integer")) => Layer::of(key, number.round() as i64),
            (Value::Number(number), _) => Layer::of(key, number),
            (Value::Bool(flag), _) => Layer::of(key, flag),
            (Value::List(numbers), _) => Layer::of(key, numbers),
            (Value::Text(text), Some("string")) => Layer::of(key, text),
            (Value::Text(text), _) => Layer::of_text(key, &text),
        };
        // The value is left out of the error, so that a flood of bad ones is logged once.
        let allowed = || format!("{key}: expected {}", Rule::find(key).map(Rule::allowed).unwrap_or_default());
        self.edits.insert(key.into(), layer.ok().with_context(allowed)?);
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
                (self.current, self.live, self.reload, self.changing) = (next, Layer::default(), true, true);
            }
            if self.reload || !self.edits.is_empty() {
                self.commission(stage);
            }
        }
        adopted || stage.brightness != before
    }

    /// A reload goes alone, so that a bad edit cannot spoil it.
    fn commission(&mut self, stage: &Stage) {
        let (set, mut live, mut edit) = (stage.set(), self.live.clone(), Layer::default());
        self.reloading = std::mem::take(&mut self.reload);
        if !self.reloading {
            std::mem::take(&mut self.edits).values().for_each(|layer| edit.apply(layer));
            live.apply(&edit);
        }
        let source =
            self.reloading.then(|| (self.current.clone(), self.flags.clone(), live.clone(), self.reduce_motion));
        let make = move || {
            let scene = |show| Scene::new(show, set.scene.viewport, Some(&set.scene));
            set.followed_by(match source {
                Some((name, flags, live, reduce)) => {
                    let show = Show::open_with(&name, &flags)?.edited(&live)?;
                    scene(if reduce { with_reduced_motion(show)? } else { show })?
                }
                None => affordable(scene(set.scene.show.edited(&edit)?)?, &set.scene)?,
            })
        };
        let (sender, outcome) = channel();
        self.workshop.spawn(move || drop(sender.send(make())));
        self.job = Some(Job { outcome, live });
    }

    fn collect(&mut self, stage: &mut Stage) -> bool {
        let outcome = match self.job.as_ref().map(|job| job.outcome.try_recv()) {
            None | Some(Err(TryRecvError::Empty)) => return false,
            Some(received) => received.context("the scene could not be made").flatten(),
        };
        let (job, viewport) = (self.job.take(), stage.scene.viewport);
        self.changing = false;
        // The window may have changed size in the meantime.
        let adopt = |set: Set| {
            if set.scene.viewport != viewport {
                return stage.change(set.scene.show.clone(), viewport);
            }
            stage.adopt(set);
            Ok(())
        };
        if let Err(error) = outcome.and_then(adopt) {
            let complaint = format!("{error:#}; the last good show stays on");
            log::error!("{complaint}");
            self.complaint = Some(complaint);
            return false;
        }
        self.live = job.map(|job| job.live).unwrap_or_default();
        if let Some(complaint) = self.complaint.take_if(|_| self.reloading) {
            journal::forget(&complaint);
        }
        if self.files != stage.scene.show.files() {
            self.files = stage.scene.show.files();
            self.fingerprints = [self.fingerprint(), self.fingerprint()];
        }
        true
    }
}

fn with_reduced_motion(show: Show) -> Result<Show> {
    if show.settings.reduced_motion.is_some() { Ok(show) } else { show.edited(&Layer::of("reduced_motion", true)?) }
}

/// A live edit may not make a show heavier than it was, beyond what any machine keeps up with.
fn affordable(scene: Scene, earlier: &Scene) -> Result<Scene> {
    let weigh = |scene: &Scene| {
        let crate::kernel::Params { cloth, field, .. } = scene.params;
        let particles = f64::from(cloth.grid[0] * cloth.grid[1]);
        let glyph = scene
            .typesetting
            .as_ref()
            .map_or(0.0, |it| f64::from(it.format.size) + 2.0 * scene.show.settings.ink.glow * scene.viewport.scale);
        [
            ("particles and passes", particles * f64::from(cloth.passes.max(10)), 1e6),
            ("packets", f64::from(field.packets), 1e5),
            ("cells", f64::from(field.grid[0] * field.grid[1]), 5e5),
            ("layers of ink", particles * glyph * glyph / scene.viewport.whole().area() as f64, 8.0),
        ]
    };
    for ((what, asked, allowed), (_, had, _)) in weigh(&scene).into_iter().zip(weigh(earlier)) {
        ensure!(asked <= had.max(allowed), "a live edit asked for too many {what}; set that in the show");
    }
    Ok(scene)
}
