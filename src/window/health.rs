//! Signs of life, given by the frame loop itself so that they stop if it does. Files are written on another
//! thread, because a slow disk must not hold up the picture.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::mpsc::{SyncSender, sync_channel},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::Serialize;

use super::director::Activity;
use crate::{colour::Pixel, export, files, remote::Announcer};

const BEAT: Duration = Duration::from_secs(1);

pub struct Reporting {
    pub status: Option<PathBuf>,
    /// A file, and how often it is replaced.
    pub snapshot: Option<(PathBuf, Duration)>,
    pub osc: Option<SocketAddr>,
}

#[derive(Serialize)]
pub struct Status {
    pub frames: u64,
    pub fps: f64,
    pub pointers: usize,
    pub backend: &'static str,
    pub adapter: String,
    pub uptime_s: f64,
    pub last_error: Option<String>,
    pub state: Activity,
    pub show: String,
    pub tick: u64,
    pub page: Option<usize>,
    pub solved: bool,
    pub sound_lead_ms: f64,
    pub windows: usize,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
}

type Job = Box<dyn FnOnce() -> Result<()> + Send>;

pub struct Health {
    pub started: Instant,
    pub frames: u64,
    pub fps: f64,
    /// The last beat, and the frames by then.
    beat: (Instant, u64),
    next_snapshot: Instant,
    reporting: Reporting,
    announcer: Option<Announcer>,
    writer: Option<(SyncSender<Job>, JoinHandle<()>)>,
}

impl Health {
    pub fn new(reporting: Reporting) -> Result<Self> {
        for path in reporting.status.iter().chain(reporting.snapshot.iter().map(|(path, _)| path)) {
            files::Draft::new(path)?;
        }
        let (jobs, queue) = sync_channel::<Job>(3);
        let writer = thread::spawn(|| {
            queue.into_iter().filter_map(|run| run().err()).for_each(|error| log::error!("{error:#}"))
        });
        let (started, announcer) = (Instant::now(), reporting.osc.map(Announcer::open).transpose()?);
        let writer = Some((jobs, writer));
        Ok(Self {
            started,
            frames: 0,
            fps: 0.0,
            beat: (started, 0),
            next_snapshot: started + BEAT,
            reporting,
            announcer,
            writer,
        })
    }

    pub fn count_frame(&mut self) {
        self.frames += 1;
        if self.frames == 1 {
            log::debug!("the first frame is shown");
        }
    }

    /// Beats if it is time. Returns whether a status is wanted.
    pub fn beat(&mut self, now: Instant) -> bool {
        let (then, frames) = self.beat;
        if now < then + BEAT {
            return false;
        }
        self.fps = ((self.frames - frames) as f64 / (now - then).as_secs_f64() * 10.0).round() / 10.0;
        self.beat = (now, self.frames);
        self.announcer.iter().for_each(|it| it.heartbeat(self.frames, self.fps as f32));
        #[cfg(target_os = "linux")]
        sd_notify::notify(&[sd_notify::NotifyState::Ready, sd_notify::NotifyState::Watchdog]).ok();
        self.reporting.status.is_some()
    }

    pub fn report(&self, status: Status) {
        if let Some(path) = self.reporting.status.clone() {
            self.send(Box::new(move || {
                files::refresh_with(&path, |file| Ok(writeln!(file, "{}", serde_json::to_string_pretty(&status)?)?))
            }));
        }
    }

    pub fn announce(&self, news: fn(&Announcer)) {
        self.announcer.iter().for_each(news);
    }

    pub fn snapshot_due(&mut self, now: Instant) -> Option<PathBuf> {
        let (path, interval) = self.reporting.snapshot.as_ref().filter(|_| now >= self.next_snapshot)?;
        self.next_snapshot = now + BEAT.max(*interval);
        Some(path.clone())
    }

    /// Saves to a path, or under a new name in the current folder.
    pub fn save_picture(&self, path: Option<PathBuf>, size: [u32; 2], mut pixels: Vec<Pixel>) {
        self.send(Box::new(move || {
            let encode =
                |file: &mut dyn std::io::Write| export::png::encode(file, size, false, None, |rows| rows(&mut pixels));
            if let Some(path) = path {
                return files::refresh_with(&path, encode);
            }
            let name = files::unused_name(Path::new("glyphloom.png"));
            files::write_with(&name, encode)?;
            log::info!("saved {}", name.display());
            Ok(())
        }));
    }

    fn send(&self, job: Job) {
        let Some((jobs, _)) = &self.writer else { return };
        if jobs.try_send(job).is_err() {
            log::warn!("the disk is too slow; a status or a picture was not written");
        }
    }
}

impl Drop for Health {
    /// Lets the last screenshot finish.
    fn drop(&mut self) {
        #[cfg(target_os = "linux")]
        sd_notify::notify(&[sd_notify::NotifyState::Stopping]).ok();
        self.writer.take().map(|(_, writer)| writer).map(JoinHandle::join);
    }
}
