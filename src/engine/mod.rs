//! The two engines. Each steps the simulation, writes stamps, and paints any region of the canvas from them.

pub mod compare;
pub mod cpu;
mod encoding;
pub mod gpu;
mod state;

use anyhow::{Result, bail};
use cpu::CpuEngine;
pub use encoding::Encoding;
use gpu::{Choice, Gpu, GpuEngine, Readback};
pub use state::{Layout, State};

use crate::{colour::Pixel, kernel::Stamp, scene::Region, stage::Frame};

/// Which engine to run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Backend {
    /// A hardware GPU if there is one, or else the CPU.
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
    pub cells: Vec<u32>,
    pub cloth: Vec<Stamp>,
}

pub enum Engine {
    Cpu(Box<CpuEngine>),
    Gpu(Box<GpuEngine>),
}

/// Pixels that are painted, or on their way back from the GPU.
pub struct Painting {
    pixels: Vec<Pixel>,
    readback: Option<Readback>,
}

impl Engine {
    pub fn cpu() -> Self {
        Self::Cpu(Box::default())
    }

    /// The GPU engine on a device, or the CPU engine without one.
    pub fn on(gpu: Option<&Gpu>) -> Result<Self> {
        gpu.map_or_else(|| Ok(Self::cpu()), |gpu| Ok(Self::Gpu(Box::new(GpuEngine::new(gpu)?))))
    }

    /// An engine with no window.
    pub fn open(backend: Backend, choice: &Choice) -> Result<Self> {
        Self::on(Gpu::for_backend(backend, choice, None)?.as_ref())
    }

    pub fn as_cpu(&mut self) -> Result<&mut CpuEngine> {
        if let Self::Cpu(cpu) = self { Ok(cpu) } else { bail!("this needs the CPU engine") }
    }

    pub fn as_gpu(&mut self) -> Result<&mut GpuEngine> {
        if let Self::Gpu(gpu) = self { Ok(gpu) } else { bail!("this needs the GPU engine") }
    }

    pub fn backend_name(&self) -> &'static str {
        match self {
            Self::Cpu(_) => "cpu",
            Self::Gpu(_) => "gpu",
        }
    }

    /// What it runs on.
    pub fn hardware(&self) -> String {
        match self {
            Self::Cpu(cpu) => cpu.describe(),
            Self::Gpu(engine) => gpu::describe(&engine.gpu.adapter),
        }
    }

    pub fn step(&mut self, frame: &Frame) -> Result<()> {
        self.follow(frame)?;
        match self {
            Self::Cpu(cpu) => cpu.step(frame),
            Self::Gpu(gpu) => gpu.step(frame)?,
        }
        Ok(())
    }

    /// Writes the stamps that painting will use.
    pub fn stamp(&mut self, frame: &Frame) -> Result<()> {
        self.follow(frame)?;
        match self {
            Self::Cpu(cpu) => cpu.stamp(frame),
            Self::Gpu(gpu) => gpu.stamp(frame)?,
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
        let readback = match self {
            Self::Cpu(cpu) => {
                cpu.paint(frame, region, encoding, &mut pixels);
                None
            }
            Self::Gpu(gpu) => Some(gpu.read_back(frame, region, encoding)?),
        };
        Ok(Painting { pixels, readback })
    }

    pub fn collect(&mut self, Painting { mut pixels, readback }: Painting) -> Result<Vec<Pixel>> {
        if let (Self::Gpu(gpu), Some(readback)) = (self, readback) {
            gpu.collect(readback, &mut pixels)?;
        }
        Ok(pixels)
    }

    /// Paints a region from the stamps that were last written, and waits for its pixels.
    pub fn picture(&mut self, frame: &Frame, region: Region, encoding: Encoding) -> Result<Vec<Pixel>> {
        let mut pixels = Vec::with_capacity(region.area());
        for strip in self.strips(region) {
            let painting = self.paint(frame, strip, encoding, Vec::new())?;
            pixels.extend(self.collect(painting)?);
        }
        Ok(pixels)
    }

    /// Cuts a region into the strips that this engine paints best: what fits the CPU's cache, or a whole 4K frame
    /// in one transfer from the GPU.
    pub fn strips(&self, region: Region) -> impl Iterator<Item = Region> + Clone + use<> {
        let pixels = if matches!(self, Self::Cpu(_)) { 1 << 21 } else { 9 << 20 };
        region.parts([region.size[0], pixels / region.size[0]])
    }

    /// Waits until all that was asked for is done.
    pub fn wait(&mut self) -> Result<()> {
        match self {
            Self::Cpu(_) => Ok(()),
            Self::Gpu(gpu) => gpu.wait(),
        }
    }

    pub fn stamps(&mut self) -> Result<Stamps> {
        match self {
            Self::Cpu(cpu) => Ok(cpu.stamps.clone()),
            Self::Gpu(gpu) => gpu.stamps(),
        }
    }

    pub fn state(&mut self) -> Result<State> {
        match self {
            Self::Cpu(cpu) => Ok(cpu.state()),
            Self::Gpu(gpu) => gpu.state(),
        }
    }

    pub fn load(&mut self, state: State) -> Result<()> {
        match self {
            Self::Cpu(cpu) => cpu.load(state),
            Self::Gpu(gpu) => gpu.load(&state)?,
        }
        Ok(())
    }

    /// Carries the state over when the scene has changed shape.
    fn follow(&mut self, frame: &Frame) -> Result<()> {
        let layout = match self {
            Self::Cpu(cpu) => cpu.layout,
            Self::Gpu(gpu) => gpu.layout,
        };
        if layout != Layout::of(&frame.params) {
            let state = self.state()?.refit(&frame.params);
            self.load(state)?;
        }
        Ok(())
    }
}
