//! `glyphloom` with no command: the window.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use anyhow::Result;

use super::{
    misuse,
    options::{Backends, Drill, Run},
    values::{self, DAY},
};
use crate::{
    Show, Viewport,
    files::Kind,
    remote::parse_address,
    window::{self, Hours, Options, Plan, Reporting, Seat},
};

/// How far a kiosk's picture wanders, in device pixels.
const KIOSK_DRIFT: u32 = 8;
const WINDOW_SIZE: [u32; 2] = [1280, 720];

#[derive(clap::Args)]
pub struct Open {
    #[command(flatten)]
    run: Run,
    /// Save the performance to a file, for --replay
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    record: Option<PathBuf>,
    /// Open paused, after running this long
    #[arg(long, value_name = "TIME", value_parser = values::time(3600.0))]
    at: Option<f64>,
    #[command(flatten)]
    screens: Screens,
    #[command(flatten)]
    installation: Installation,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Screens")]
struct Screens {
    /// Fill the screen
    #[arg(long)]
    fullscreen: bool,
    /// Fill this monitor, by its name or its number in `doctor`. For a wall, give one for each panel in reading order
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    monitor: Vec<String>,
    /// One picture across a grid of monitors, such as 3x2
    #[arg(long, value_name = "COLUMNSxROWS", value_parser = values::wall)]
    wall: Option<[u32; 2]>,
    /// The pixels hidden between a wall's panels, such as 24 or 24x30
    #[arg(long, value_name = "PIXELS", requires = "wall", value_parser = values::bezel)]
    bezel: Option<[u32; 2]>,
    /// Draw the whole wall in one window, for a desktop or controller that spans the panels
    #[arg(long, requires = "wall")]
    span: bool,
    /// Give a monitor its own rectangle of the canvas. Repeat it for each
    #[arg(long, value_name = "NAME=WxH+X+Y", value_parser = values::seat, conflicts_with_all = ["wall", "monitor"])]
    output: Vec<Seat>,
    /// Turn the picture clockwise on each panel
    #[arg(long, value_name = "DEGREES", default_value = "0", value_parser = ["0", "90", "180", "270"])]
    rotate: String,
    /// Draw at this share of the screen's resolution, and enlarge
    #[arg(long, value_name = "SHARE", default_value = "1", value_parser = values::number(0.25..=1.0))]
    render_scale: f64,
    /// Draw at most this many frames a second [default: the display's rate]
    #[arg(long, visible_alias = "fps", value_name = "N", value_parser = values::number(1.0..=1000.0))]
    max_fps: Option<f64>,
    /// Show panel numbers, seams and touch points in place of the show
    #[arg(long)]
    test_pattern: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Installations")]
struct Installation {
    /// Fullscreen with no cursor, overlays or casual keys, and the display kept awake. Ctrl+Shift+Q quits
    #[arg(long)]
    kiosk: bool,
    /// More shows, which take turns with the first
    #[arg(long, value_name = "SHOW", value_delimiter = ',')]
    playlist: Vec<PathBuf>,
    /// How long each show of a playlist stays
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = values::time(365.0 * DAY))]
    dwell: f64,
    /// Be dark outside these local times, such as 10:00-18:00 or "tue-sun 10:00-18:00". Repeat it for more
    #[arg(long, value_name = "HOURS")]
    hours: Vec<Hours>,
    /// Let the picture wander this far, against burn-in [default: 8 with --kiosk, or else 0]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(..=256))]
    drift: Option<u32>,
    /// Listen for OSC at a port on this computer, or at IP:PORT
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    osc: Option<SocketAddr>,
    /// Listen for TUIO 1.1, usually at 3333
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    tuio: Option<SocketAddr>,
    /// Drive the show from the default microphone, or with =NAME from another
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true, default_missing_value = "default")]
    microphone: Option<String>,
    /// Do not play the score's sound. It still drives the show
    #[arg(long)]
    mute: bool,
    /// Send an OSC heartbeat, and a message for each right or wrong answer
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    osc_out: Option<SocketAddr>,
    /// Keep the program's health in a JSON file, replaced every second
    #[arg(long, value_name = "FILE")]
    status: Option<PathBuf>,
    /// Keep a picture of the screen in a PNG file
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// How often the snapshot is replaced
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = values::time(DAY))]
    snapshot_every: f64,
    /// Run this long under random input, reloads and resizes, then check that all is as it began
    #[arg(long, value_name = "TIME", value_parser = values::time(365.0 * DAY))]
    soak: Option<f64>,
}

impl Open {
    pub fn run(self) -> Result<()> {
        let plan = self.plan()?;
        self.run.machine.start_threads()?;
        let (installation, seconds) = (self.installation, Duration::from_secs_f64);
        let flags = self.run.subject.flags()?;
        // A broken show is reported before a missing display, and before its turn comes.
        let mut inputs = self.run.inputs()?;
        for name in &installation.playlist {
            inputs.files.extend(Show::open_with(name, &flags)?.files());
        }
        let mut guard = inputs.guard();
        for (path, kind) in [
            (&self.record, Kind::Recording),
            (&installation.status, Kind::Status),
            (&installation.snapshot, Kind::Snapshot),
        ] {
            path.iter().try_for_each(|path| guard.allow(path, kind))?;
        }
        window::run(Options {
            show: inputs.show,
            playlist: [self.run.subject.name().into()].into_iter().chain(installation.playlist).collect(),
            flags,
            dwell: seconds(installation.dwell.max(1.0)),
            hours: installation.hours,
            setup: inputs.setup,
            replay: inputs.replay,
            paused_at: self.at,
            record: self.record,
            backends: self.run.machine.backends(),
            choice: self.run.machine.choice(),
            plan,
            max_fps: self.screens.max_fps,
            test_pattern: self.screens.test_pattern,
            kiosk: installation.kiosk,
            mute: installation.mute,
            senses: window::Senses {
                osc: installation.osc,
                tuio: installation.tuio,
                microphone: installation.microphone,
            },
            reporting: Reporting {
                status: installation.status,
                snapshot: installation.snapshot.map(|path| (path, seconds(installation.snapshot_every))),
                osc: installation.osc_out,
            },
            drill: self.run.machine.drill == Some(Drill::Surface),
            soak: installation.soak.map(seconds),
        })
    }

    fn plan(&self) -> Result<Plan> {
        let Screens { monitor, wall, span, output, .. } = &self.screens;
        let windows = wall.filter(|_| !span).map_or(1, |[across, down]| (across * down) as usize);
        let seat = |monitor| Seat { monitor, rectangle: None };
        let seats: Vec<Seat> = match monitor.len() {
            _ if !output.is_empty() => output.clone(),
            0 if windows == 1 => vec![seat(None)],
            0 => (1..=windows).map(|number| seat(Some(number.to_string()))).collect(),
            given if given == windows => monitor.iter().cloned().map(Some).map(seat).collect(),
            given => {
                return Err(misuse(format!(
                    "--monitor names {given} monitors, but there is a use for {windows}; see --wall"
                )));
            }
        };
        if seats.iter().enumerate().any(|(index, seat)| seats[..index].iter().any(|it| it.monitor == seat.monitor)) {
            return Err(misuse("one monitor is named twice"));
        }
        for [right, bottom] in seats.iter().filter_map(|seat| Some(seat.rectangle?.end())) {
            Viewport::new(right, bottom).map_err(misuse)?;
        }
        let side_by_side = self.run.machine.backend == Backends::Both;
        if side_by_side && (wall.is_some() || !output.is_empty()) {
            return Err(misuse("--backend both needs a single window, not a wall"));
        }
        let kiosk = self.installation.kiosk;
        Ok(Plan {
            fullscreen: self.screens.fullscreen || kiosk || seats[0].monitor.is_some(),
            seats,
            grid: wall.unwrap_or([1, 1]),
            bezel: self.screens.bezel.unwrap_or_default(),
            span: *span,
            side_by_side,
            quarter_turns: self.screens.rotate.parse::<u32>()? / 90,
            render_scale: self.screens.render_scale,
            drift: self.installation.drift.unwrap_or(if kiosk { KIOSK_DRIFT } else { 0 }),
            size: self.run.subject.size,
            default_size: [WINDOW_SIZE[0] * if side_by_side { 3 } else { 2 } / 2, WINDOW_SIZE[1]],
            scale: self.run.subject.scale,
        })
    }
}
