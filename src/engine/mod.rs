//! The two engines. Each steps the simulation, writes stamps, and paints any region of the canvas from them.

mod cell;
pub mod cpu;
mod encoding;
pub mod gpu;
mod lifeline;
mod place;
mod state;

use anyhow::{Result, bail};
pub use cell::Cell;
use cpu::CpuEngine;
pub use encoding::Encoding;
use gpu::{Gpu, GpuEngine, Tiles};
use lifeline::{History, Lifeline};
pub use place::Place;
pub use state::{Layout, State};

use crate::{
    colour::Pixel,
    kernel::{Stamp, Vertex},
    scene::{Region, Sheet},
    stage::Frame,
};

/// Which engine to run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Backend {
    /// A hardware GPU for as long as one works, or else the CPU.
    #[default]
    Auto,
    /// A graphics adapter, even a software one.
    Gpu,
    /// SIMD and threads. It needs no graphics driver.
    Cpu,
}

/// What an engine's kernels chose to draw.
#[derive(Clone, Default)]
pub struct Stamps {
    /// The field's cells, in rows of `Field::stride`.
    pub cells: Vec<Cell>,
    pub cloth: Vec<Stamp>,
    /// A fabric's, in rows; and its shadow, in rows of `SHADOW_SIDE`.
    pub vertices: Vec<Vertex>,
    pub shadow: Vec<f32>,
}

enum Kernels {
    Cpu(Box<CpuEngine>),
    Gpu(Box<GpuEngine>),
}

pub struct Engine {
    kernels: Kernels,
    /// With one, a GPU that fails hands its work to the CPU. Without, its failure is an error.
    lifeline: Option<Lifeline>,
    /// What was logged when the CPU took over.
    pub failure: Option<String>,
}

/// Pixels that are painted, or on their way back from the GPU.
pub struct Painting {
    pixels: Vec<Pixel>,
    tiles: Option<Tiles>,
    /// How the CPU can paint the same picture, should the tiles not come.
    repeat: Option<Box<(History, Frame, Region, Encoding)>>,
}

impl From<CpuEngine> for Engine {
    fn from(cpu: CpuEngine) -> Self {
        Self { kernels: Kernels::Cpu(Box::new(cpu)), lifeline: None, failure: None }
    }
}

impl Engine {
    pub fn cpu() -> Self {
        CpuEngine::default().into()
    }

    /// The GPU engine on a device, or the CPU engine without one.
    pub fn on(gpu: Option<&Gpu>) -> Result<Self> {
        let Some(gpu) = gpu else { return Ok(Self::cpu()) };
        Ok(Self { kernels: Kernels::Gpu(Box::new(GpuEngine::new(gpu)?)), lifeline: None, failure: None })
    }

    /// Lets the CPU take over from a GPU that fails. `state` is the one that the engine has now.
    pub fn keep_lifeline(&mut self, state: State) {
        self.lifeline = self.gpu().is_some().then(|| Lifeline::from(state));
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        if let Kernels::Gpu(engine) = &self.kernels { Some(&engine.gpu) } else { None }
    }

    pub fn as_cpu(&mut self) -> Result<&mut CpuEngine> {
        if let Kernels::Cpu(cpu) = &mut self.kernels { Ok(cpu) } else { bail!("this needs the CPU engine") }
    }

    pub fn as_gpu(&mut self) -> Option<&mut GpuEngine> {
        if let Kernels::Gpu(gpu) = &mut self.kernels { Some(gpu) } else { None }
    }

    pub fn backend_name(&self) -> &'static str {
        if self.gpu().is_some() { "gpu" } else { "cpu" }
    }

    /// What it runs on.
    pub fn hardware(&self) -> String {
        match &self.kernels {
            Kernels::Cpu(cpu) => cpu.describe(),
            Kernels::Gpu(engine) => gpu::describe(&engine.gpu.adapter),
        }
    }

    /// Moves to the CPU, with the cloth where it was. With no lifeline, it returns the error.
    pub fn fall_back(&mut self, error: anyhow::Error) -> Result<()> {
        let Some(lifeline) = self.lifeline.take() else { return Err(error) };
        let failure = format!("{}: {error:#}; carrying on with the CPU engine", self.hardware());
        log::warn!("{failure}");
        *self = Self { failure: Some(failure), ..lifeline.history.replay().into() };
        Ok(())
    }

    /// Does some work with the stamps of a frame. If the GPU fails at it, the CPU does it instead.
    fn with_stamps<T>(&mut self, frame: &Frame, mut work: impl FnMut(&mut Kernels) -> Result<T>) -> Result<T> {
        work(&mut self.kernels).or_else(|error| {
            self.fall_back(error)?;
            self.stamp(frame)?;
            work(&mut self.kernels)
        })
    }

    pub fn step(&mut self, frame: &Frame) -> Result<()> {
        let stepped = match (&mut self.kernels, &mut self.lifeline) {
            (Kernels::Cpu(cpu), _) => {
                cpu.step(frame);
                Ok(())
            }
            (Kernels::Gpu(gpu), None) => gpu.step(frame),
            (Kernels::Gpu(gpu), Some(lifeline)) => {
                lifeline.record(frame);
                gpu.step(frame).and_then(|()| lifeline.tend(gpu))
            }
        };
        stepped.or_else(|error| self.fall_back(error))
    }

    /// Carries the state over now, if the scene has changed shape. A step or a stamp would do it too.
    pub fn follow(&mut self, frame: &Frame) -> Result<()> {
        match &mut self.kernels {
            Kernels::Cpu(cpu) => cpu.follow(frame),
            Kernels::Gpu(gpu) => gpu.follow(frame).or_else(|error| self.fall_back(error))?,
        }
        Ok(())
    }

    /// Makes room for a sheet that is still to come.
    pub fn reserve(&mut self, sheet: &Sheet) {
        if let Kernels::Cpu(cpu) = &mut self.kernels {
            cpu.reserve(sheet);
        }
    }

    /// Writes the stamps that painting will use.
    pub fn stamp(&mut self, frame: &Frame) -> Result<()> {
        match &mut self.kernels {
            Kernels::Cpu(cpu) => cpu.stamp(frame),
            Kernels::Gpu(gpu) => {
                if let Err(error) = gpu.stamp(frame) {
                    self.fall_back(error)?;
                    self.stamp(frame)?;
                }
            }
        }
        Ok(())
    }

    /// Starts to paint a region into a buffer, which may hold anything.
    pub fn paint(
        &mut self,
        frame: &Frame,
        region: Region,
        encoding: Encoding,
        mut pixels: Vec<Pixel>,
    ) -> Result<Painting> {
        pixels.resize(region.area(), 0);
        let tiles = self.with_stamps(frame, |kernels| match kernels {
            Kernels::Cpu(cpu) => {
                cpu.paint(frame, region, encoding, &mut pixels);
                Ok(None)
            }
            Kernels::Gpu(gpu) => gpu.read_back(frame, region, encoding).map(Some),
        })?;
        let repeat = self.lifeline.as_ref().map(|it| Box::new((it.history.clone(), frame.clone(), region, encoding)));
        Ok(Painting { pixels, tiles, repeat })
    }

    /// Whether `collect` would return without waiting.
    pub fn is_ready(&self, painting: &mut Painting) -> bool {
        let (Some(gpu), Some(tiles)) = (self.gpu(), &mut painting.tiles) else { return true };
        gpu.poll().is_err() || tiles.have_arrived()
    }

    /// The pixels of a painting. `latest` is the frame that was last stamped, which may be a later one.
    pub fn collect(&mut self, painting: Painting, latest: &Frame) -> Result<Vec<Pixel>> {
        let Painting { mut pixels, tiles: Some(tiles), repeat } = painting else { return Ok(painting.pixels) };
        if let Kernels::Gpu(gpu) = &mut self.kernels {
            let Err(error) = gpu.collect(tiles, &mut pixels) else { return Ok(pixels) };
            self.fall_back(error)?;
            self.stamp(latest)?;
        }
        let Some(repeat) = repeat else { bail!("the engine changed while it was painting") };
        let (history, frame, region, encoding) = *repeat;
        let mut cpu = history.replay();
        cpu.stamp(&frame);
        cpu.paint(&frame, region, encoding, &mut pixels);
        Ok(pixels)
    }

    /// Paints a region from the stamps that were last written, and waits for its pixels.
    pub fn picture(&mut self, frame: &Frame, region: Region, encoding: Encoding) -> Result<Vec<Pixel>> {
        let mut pixels = Vec::with_capacity(region.area());
        for strip in self.strips(region) {
            let painting = self.paint(frame, strip, encoding, Vec::new())?;
            pixels.extend(self.collect(painting, frame)?);
        }
        Ok(pixels)
    }

    /// Cuts a region into the strips that this engine paints best: what fits the CPU's cache, or a whole 4K frame
    /// in one transfer from the GPU.
    pub fn strips(&self, region: Region) -> impl Iterator<Item = Region> + Clone + use<> {
        let pixels = if self.gpu().is_some() { 9 << 20 } else { 1 << 21 };
        region.parts([region.size[0], pixels / region.size[0]])
    }

    /// Waits until all that was asked for is done.
    pub fn wait(&mut self) -> Result<()> {
        let Kernels::Gpu(gpu) = &mut self.kernels else { return Ok(()) };
        gpu.wait().or_else(|error| self.fall_back(error))
    }

    /// The stamps that were last written, for a frame.
    pub fn stamps(&mut self, frame: &Frame) -> Result<Stamps> {
        self.with_stamps(frame, |kernels| match kernels {
            Kernels::Cpu(cpu) => Ok(cpu.stamps.clone()),
            Kernels::Gpu(gpu) => gpu.stamps(),
        })
    }

    pub fn state(&mut self) -> Result<State> {
        match &mut self.kernels {
            Kernels::Cpu(cpu) => Ok(cpu.state()),
            Kernels::Gpu(gpu) => gpu.state().or_else(|error| {
                self.fall_back(error)?;
                self.state()
            }),
        }
    }

    pub fn load(&mut self, state: State) -> Result<()> {
        match &mut self.kernels {
            Kernels::Cpu(cpu) => cpu.load(state),
            Kernels::Gpu(gpu) => {
                let loaded = gpu.load(&state);
                if self.lifeline.is_some() {
                    self.keep_lifeline(state);
                }
                loaded.or_else(|error| self.fall_back(error))?;
            }
        }
        Ok(())
    }
}
