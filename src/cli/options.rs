//! Options that several commands share.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::{misuse, values};
use crate::{
    Backend, Edit, Runtime, Show, Viewport,
    engine::gpu::{Api, Choice, Failure},
    files::{self, Guard},
    limits,
    runtime::{Search, recording::Recording},
    show::presets,
    sources::Reader,
    stage::{Clock, Setup},
};

/// The canvas of a file, unless it is given.
pub const DEFAULT_SIZE: [u32; 2] = [1920, 1080];
const APIS: [(&str, Api); 3] = [("vulkan", Api::Vulkan), ("metal", Api::Metal), ("dx12", Api::Dx12)];

/// A text's path becomes a setting, and TOML holds only Unicode.
pub fn unicode(path: &Path) -> Result<&str> {
    path.to_str().with_context(|| format!("the path {} is not Unicode; rename the file or its folder", path.display()))
}

/// What to show, and on what canvas.
#[derive(Args, Clone)]
pub struct Subject {
    /// A preset's name or a show file [default: hero, or the show that --replay recorded]
    show: Option<PathBuf>,
    /// Change any setting, such as field.packets=0
    #[arg(long, value_name = "KEY=VALUE", value_parser = values::setting)]
    set: Vec<(String, String)>,
    /// The cloth's text, or - for standard input
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
    /// The seed of everything random
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Still the cloth and the mark, and slow the packets
    #[arg(long)]
    reduced_motion: bool,
    /// The canvas, in device pixels [default: 1920x1080, or 1280x720 for a window]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Device pixels per logical pixel [default: the shorter side / 1080, or the display's]
    #[arg(long, value_name = "N", value_parser = values::number(limits::SCALE))]
    pub scale: Option<f64>,
}

impl Subject {
    pub fn name(&self) -> &Path {
        self.show.as_deref().unwrap_or(Path::new(presets::DEFAULT))
    }

    pub fn flags(&self) -> Result<Vec<Edit>> {
        let set = self.set.iter().map(|(key, value)| Edit::parse(key, value).context("--set").map_err(misuse));
        let text = self.text.as_deref().map(|file| Edit::of("text.file", unicode(file)?));
        let seed = self.seed.map(|seed| Edit::of("seed", seed));
        let reduced = self.reduced_motion.then(|| Edit::of("reduced_motion", true));
        set.chain([text, seed, reduced].into_iter().flatten()).collect()
    }

    pub fn show(&self) -> Result<Show> {
        Show::open_with(self.name(), &self.flags()?)
    }

    pub fn viewport(&self) -> Result<Viewport> {
        let [width, height] = self.size.unwrap_or(DEFAULT_SIZE);
        let viewport = Viewport::new(width, height)?;
        viewport.scaled(self.scale.unwrap_or(viewport.scale))
    }
}

/// What happens to the show from outside.
#[derive(Args)]
pub struct Script {
    /// What the clock reads at the first step, such as 12.5s or 90d [default: 0]
    #[arg(long, value_name = "TIME", value_parser = values::time(limits::START_SECONDS))]
    start: Option<f64>,
    /// A still pointer, in logical pixels
    #[arg(long, value_name = "X,Y[,down]", value_parser = values::pointer, allow_hyphen_values = true)]
    pointer: Option<([f32; 2], bool)>,
    /// Play a performance that --record saved
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backends {
    /// A hardware GPU for as long as one works, or else the CPU
    Auto,
    /// A graphics adapter, even a software one
    Gpu,
    /// SIMD and threads, with no graphics driver
    Cpu,
    /// The two side by side, in the window and in bench
    Both,
}

/// What to run it on.
#[derive(Args)]
pub struct Machine {
    /// The engine
    #[arg(long, default_value = "auto")]
    pub backend: Backends,
    /// The graphics adapter, by its number in `doctor` or part of its name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The graphics API
    #[arg(long, value_parser = APIS.map(|(name, _)| name))]
    api: Option<String>,
    /// Threads for the CPU engine [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Rehearse a failure of the first graphics adapter
    #[arg(long, value_name = "FAILURE", num_args = 0..=1, require_equals = true, default_missing_value = "surface")]
    pub drill: Option<Drill>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Drill {
    /// A window loses its surface in every way, then its device
    Surface,
    /// The shaders do not compile
    Build,
    /// The adapter is too small for the show
    Limits,
    /// The device returns nonsense
    Nonsense,
    /// The window cannot be set up for the adapter
    Configure,
    /// The device drops some work, and does not say so
    Stale,
    /// The device is lost
    Lost,
}

impl Drill {
    fn failure(self) -> Option<Failure> {
        match self {
            Self::Surface => None,
            Self::Build => Some(Failure::Build),
            Self::Limits => Some(Failure::Limits),
            Self::Nonsense => Some(Failure::Nonsense),
            Self::Configure => Some(Failure::Configure),
            Self::Stale => Some(Failure::Stale),
            Self::Lost => Some(Failure::Lost),
        }
    }
}

impl Machine {
    /// This thread is one of the workers, so handing out work neither allocates nor waits for a sleeper.
    pub fn start_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into());
        pool.use_current_thread().build_global().context("cannot start the worker threads")
    }

    pub fn backends(&self) -> &'static [Backend] {
        match self.backend {
            Backends::Auto => &[Backend::Auto],
            Backends::Gpu => &[Backend::Gpu],
            Backends::Cpu => &[Backend::Cpu],
            Backends::Both => &[Backend::Cpu, Backend::Gpu],
        }
    }

    pub fn choice(&self) -> Choice {
        let api = APIS.into_iter().find(|(name, _)| Some(*name) == self.api.as_deref()).map(|(_, api)| api);
        Choice { adapter: self.adapter.clone(), api, drill: self.drill.and_then(Drill::failure) }
    }
}

/// All that a command needs to run a show.
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub subject: Subject,
    #[command(flatten)]
    pub script: Script,
    #[command(flatten)]
    pub machine: Machine,
}

/// A show and what is to happen to it, read and checked.
#[derive(Clone)]
pub struct Inputs {
    pub show: Show,
    pub setup: Setup,
    pub replay: Option<Recording>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

impl Inputs {
    pub fn guard(&self) -> Guard {
        Guard::reading(&self.files)
    }

    /// On the CPU engine.
    pub fn start(self, viewport: Viewport) -> Result<Runtime> {
        Runtime::playing(self.show, viewport, self.setup, self.replay.as_ref())
    }
}

impl Run {
    pub fn inputs(&self) -> Result<Inputs> {
        let Script { start, pointer, replay: replay_path } = &self.script;
        let reader: Reader = Arc::new(files::read_bytes);
        let replay = replay_path.as_deref().map(|path| Recording::load(path, &reader)).transpose()?;
        let given = match replay.as_ref().filter(|replay| replay.has_show() && self.subject.show.is_none()) {
            Some(replay) => replay.own_show(&Show::open(presets::RECORDING_BASE)?, &self.subject.flags()?)?,
            None => self.subject.show()?,
        };
        let mut files = given.files();
        let show = match &replay {
            Some(replay) => replay.rewind(&given)?,
            None => given,
        };
        files.extend(show.files().into_iter().chain(replay_path.clone()));
        let start = start.or(replay.as_ref().and_then(|replay| replay.start)).unwrap_or(0.0);
        let setup = Setup { clock: Clock { start, ..Clock::default() }, pointer: *pointer, ..Setup::default() };
        Ok(Inputs { show, setup, replay, files })
    }

    /// On the engine that was asked for.
    pub fn start(&self, inputs: Inputs) -> Result<Runtime> {
        let &[backend] = self.machine.backends() else {
            return Err(misuse("--backend both is for the window and bench; choose auto, gpu or cpu"));
        };
        let mut runtime = inputs.start(self.subject.viewport()?)?;
        runtime.find_engine(&mut Search::new(backend, self.machine.choice()))?;
        Ok(runtime)
    }
}
