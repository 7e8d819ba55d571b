//! The GPU engine. Compute shaders step the simulation and write the stamps, and one render pass draws them.
//! A frame uploads its parameters and a few stamps, and reads nothing back.

mod adapter;
mod blit;
mod painter;
mod readback;
mod simulation;
mod textures;

pub use adapter::{Api, Choice, Gpu, adapters, describe, is_software};
use anyhow::Result;
pub use blit::Blitter;
use painter::Painter;
pub use painter::{Target, begin_pass};
pub use readback::Readback;
use simulation::{Kernels, Simulation};

use super::{Layout, Stamps, State};
use crate::{
    kernel::{Holds, Params},
    scene::Region,
    stage::Frame,
};

/// The texture format whose texel is a `Pixel`.
pub const PIXEL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;
/// Steps that may be queued before the host waits, which keeps memory flat when nothing is drawn.
const QUEUED_STEPS: u32 = 64;

/// Running totals of what the host has asked of the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub dispatches: u64,
    pub uploaded: u64,
}

/// Commands on their way to the device.
pub struct Commands {
    gpu: Gpu,
    encoder: Option<wgpu::CommandEncoder>,
    work: Work,
}

impl Commands {
    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// A write lands before every command that has not been submitted yet.
    fn write<T: bytemuck::Pod>(&mut self, buffer: &wgpu::Buffer, items: &[T]) {
        self.work.uploaded += size_of_val(items) as u64;
        self.gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(items));
    }

    fn submit(&mut self) -> wgpu::SubmissionIndex {
        self.gpu.queue.submit(self.encoder.take().map(wgpu::CommandEncoder::finish))
    }
}

pub struct GpuEngine {
    pub gpu: Gpu,
    pub(super) layout: Layout,
    commands: Commands,
    kernels: Kernels,
    params: wgpu::Buffer,
    simulation: Simulation,
    painter: Painter,
    offscreen: readback::Offscreen,
    queued_steps: u32,
}

impl GpuEngine {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let params = gpu.uniform::<Params>("parameters");
        let simulation = Simulation::new(gpu, &params, &State::default())?;
        let engine = Self {
            gpu: gpu.clone(),
            layout: Layout::default(),
            commands: Commands { gpu: gpu.clone(), encoder: None, work: Work::default() },
            kernels: Kernels::new(&gpu.device),
            painter: Painter::new(gpu, &simulation.cells)?,
            params,
            simulation,
            offscreen: Default::default(),
            queued_steps: 0,
        };
        gpu.check()?;
        Ok(engine)
    }

    pub fn work(&self) -> Work {
        self.commands.work
    }

    /// Submits what was recorded with the previous parameters, then uploads the new ones.
    fn begin(&mut self, frame: &Frame) -> Result<()> {
        self.gpu.check()?;
        if self.commands.encoder.is_some() {
            self.commands.submit();
        }
        self.commands.write(&self.params, &[frame.params]);
        self.simulation.write_lattice(&mut self.commands, &self.params, &frame.lattice)
    }

    pub(super) fn step(&mut self, frame: &Frame) -> Result<()> {
        self.queued_steps += 1;
        if self.queued_steps > QUEUED_STEPS {
            self.wait()?;
        }
        self.begin(frame)?;
        self.simulation.step(&mut self.commands, &self.kernels, frame);
        Ok(())
    }

    pub(super) fn stamp(&mut self, frame: &Frame) -> Result<()> {
        self.begin(frame)?;
        self.simulation.stamp(&mut self.commands, &self.kernels, frame)?;
        self.painter.prepare(&mut self.commands, &self.simulation, frame)
    }

    /// Paints a region of the canvas into the top left of a target.
    pub fn paint(&mut self, frame: &Frame, region: Region, target: Target) {
        self.painter.paint(&mut self.commands, frame, region, target);
        self.commands.submit();
        self.queued_steps = 0;
    }

    pub(super) fn wait(&mut self) -> Result<()> {
        self.queued_steps = 0;
        self.gpu.check()?;
        self.commands.submit();
        self.gpu.wait(None)
    }

    pub(super) fn stamps(&mut self) -> Result<Stamps> {
        let Simulation { cells, stamps, .. } = &self.simulation;
        Ok(Stamps {
            cells: readback::read(&mut self.commands, cells, self.layout.cell_count())?,
            cloth: readback::read(&mut self.commands, stamps, self.simulation.glyph_count())?,
        })
    }

    pub(super) fn state(&mut self) -> Result<State> {
        let (layout, commands, buffers) = (self.layout, &mut self.commands, &self.simulation.state);
        Ok(State {
            layout,
            positions: readback::read(commands, &buffers.positions, layout.particles())?,
            motions: readback::read(commands, &buffers.motions, layout.particles())?,
            holds: readback::read::<Holds>(commands, &buffers.holds, 1)?[0],
            packets: readback::read(commands, &buffers.packets, layout.packets)?,
            trails: readback::read(commands, &buffers.trails, layout.cell_count())?,
        })
    }

    pub(super) fn load(&mut self, state: &State) -> Result<()> {
        self.commands.submit();
        if state.layout == self.layout {
            self.simulation.state.write(&self.gpu, state);
        } else {
            self.simulation = Simulation::new(&self.gpu, &self.params, state)?;
            self.layout = state.layout;
        }
        Ok(())
    }
}
