//! Brings saved files, other shows and slow edits to a running show.
//! They are laid out on another thread, so none can stall the picture, and a broken one changes nothing.

use std::{
    path::PathBuf,
    sync::mpsc::{Receiver, TryRecvError, channel},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{edits, watch::Watch};
use crate::{
    logging::Complaint,
    runtime::{Command, Runtime},
    show::{Edit, Show},
    sources::is_standard_stream,
    stage::{Prepared, Stage},
};

/// A show that failed to load is tried again this often, because what mends it may be a file that is not watched.
const RETRY: Duration = Duration::from_secs(2);

struct Loaded {
    prepared: Prepared,
    /// The edits from the network that are in it.
    edits: Vec<Edit>,
    /// The show as its files have it, if they were read.
    on_disk: Option<Show>,
}

struct Job {
    outcome: Receiver<Result<Loaded>>,
    reads_files: bool,
    /// Live edits that have come since it began, and so must be applied again over its result.
    overtaking: Vec<Edit>,
}

pub struct Loader {
    /// The show that is on, as its files have it.
    on_disk: Show,
    wanted: PathBuf,
    flags: Vec<Edit>,
    /// Whether a show that does not say is to have reduced motion.
    reduces_motion: bool,
    /// Edits from the network: those that are in the show, and those that wait to be laid out.
    applied: Vec<Edit>,
    waiting: Vec<Edit>,
    watch: Watch,
    /// When to read the wanted show.
    reload: Option<Instant>,
    worker: rayon::ThreadPool,
    job: Option<Job>,
    complaint: Complaint,
}

/// With few cores, a layout would take one from the frame that is being drawn. Only Linux gives each thread its own niceness.
fn give_way(_thread: usize) {
    #[cfg(target_os = "linux")]
    rustix::process::nice(15).ok();
}

fn watched_files(show: &Show) -> Vec<PathBuf> {
    show.files().into_iter().filter(|path| !is_standard_stream(path)).collect()
}

pub fn with_reduced_motion(show: Show) -> Result<Show> {
    if show.settings.reduced_motion.is_some() { Ok(show) } else { show.edited(&[Edit::of("reduced_motion", true)?]) }
}

impl Loader {
    pub fn new(show: &Show, name: PathBuf, flags: Vec<Edit>, reduces_motion: bool) -> Result<Self> {
        Ok(Self {
            on_disk: show.clone(),
            wanted: name,
            flags,
            reduces_motion,
            applied: Vec::new(),
            waiting: Vec::new(),
            watch: Watch::new(watched_files(show)),
            reload: None,
            worker: rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .start_handler(give_way)
                .panic_handler(drop)
                .build()?,
            job: None,
            complaint: Complaint::default(),
        })
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some() || !self.waiting.is_empty()
    }

    pub fn reload(&mut self, now: Instant) {
        self.reload = Some(now);
    }

    /// Starts on another show, which none of the edits so far belong to.
    pub fn change_to(&mut self, name: PathBuf, now: Instant) {
        self.wanted = name;
        self.applied.clear();
        self.reload(now);
    }

    /// A live edit is applied now, and any other is laid out first.
    pub fn edit(&mut self, edit: Edit, runtime: &mut Runtime) -> Result<()> {
        if !edit.is_live() {
            edit.join(&mut self.waiting);
            return Ok(());
        }
        edits::check_live(&edit, &runtime.stage)?;
        runtime.apply(Command::Edit(edit.clone()))?;
        if let Some(job) = &mut self.job {
            edit.clone().join(&mut job.overtaking);
        }
        edit.join(&mut self.applied);
        Ok(())
    }

    /// Collects finished work and hands out more. Returns whether the show has changed.
    pub fn advance(&mut self, runtime: &mut Runtime, now: Instant) -> bool {
        let has_changed = self.collect(runtime, now);
        if self.watch.saved() {
            self.reload(now);
        }
        if self.job.is_none() {
            self.commission(&runtime.stage, now);
        }
        while let Some(task) = runtime.next_task() {
            self.worker.spawn(|| task.run());
        }
        has_changed
    }

    fn commission(&mut self, stage: &Stage, now: Instant) {
        let reads_files = self.reload.is_some_and(|due| due <= now);
        if !reads_files && self.waiting.is_empty() {
            return;
        }
        let (stage, applied) = (stage.clone(), self.applied.clone());
        let work: Box<dyn FnOnce() -> Result<Loaded> + Send> = if reads_files {
            self.reload = None;
            let (name, flags, earlier) = (self.wanted.clone(), self.flags.clone(), self.on_disk.clone());
            let reduces_motion = self.reduces_motion;
            Box::new(move || {
                // Opening a pipe would wait for ever.
                for file in watched_files(&earlier) {
                    ensure!(
                        file.is_file() || !file.exists(),
                        "{} is not a file that can be read again",
                        file.display()
                    );
                }
                let saved = Show::open_with(&name, &flags)?;
                let saved = if reduces_motion { with_reduced_motion(saved)? } else { saved };
                let edits: Vec<Edit> =
                    applied.into_iter().filter(|edit| !is_overruled(edit, &earlier, &saved)).collect();
                let prepared = stage.prepare(saved.edited(&edits)?, stage.scene.viewport)?;
                Ok(Loaded { prepared, edits, on_disk: Some(saved) })
            })
        } else {
            let waiting = std::mem::take(&mut self.waiting);
            Box::new(move || {
                let (show, accepted) = edits::apply_affordable(waiting, &stage)?;
                let mut edits = applied;
                accepted.into_iter().for_each(|edit| edit.join(&mut edits));
                Ok(Loaded { prepared: stage.prepare(show, stage.scene.viewport)?, edits, on_disk: None })
            })
        };
        let (sender, outcome) = channel();
        self.worker.spawn(move || drop(sender.send(work())));
        self.job = Some(Job { outcome, reads_files, overtaking: Vec::new() });
    }

    fn collect(&mut self, runtime: &mut Runtime, now: Instant) -> bool {
        let Some(job) = self.job.take() else { return false };
        let outcome = match job.outcome.try_recv() {
            Err(TryRecvError::Empty) => {
                self.job = Some(job);
                return false;
            }
            received => received.context("the show could not be laid out").flatten(),
        };
        let Err(error) = outcome.and_then(|loaded| self.adopt(loaded, job.overtaking, runtime)) else { return true };
        self.complaint.raise(format!("{error:#}; the last good show stays on"));
        if job.reads_files {
            self.reload.get_or_insert(now + RETRY);
        }
        false
    }

    fn adopt(&mut self, loaded: Loaded, overtaking: Vec<Edit>, runtime: &mut Runtime) -> Result<()> {
        runtime.adopt(loaded.prepared)?;
        self.applied = loaded.edits;
        for edit in overtaking {
            runtime.apply(Command::Edit(edit.clone()))?;
            edit.join(&mut self.applied);
        }
        if let Some(on_disk) = loaded.on_disk {
            if self.watch.files != watched_files(&on_disk) {
                self.watch = Watch::new(watched_files(&on_disk));
            }
            self.on_disk = on_disk;
            self.complaint.withdraw();
        }
        Ok(())
    }
}

/// Whether a save has changed what an edit changed. The save is the later of the two, so it wins.
fn is_overruled(edit: &Edit, earlier: &Show, saved: &Show) -> bool {
    let has_new_words = edit.replaces_text() && earlier.text != saved.text;
    earlier.name == saved.name && (edit.tells_apart(&earlier.settings, &saved.settings) || has_new_words)
}
