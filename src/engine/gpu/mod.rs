//! The GPU engine. Compute shaders step the simulation and write the stamps, and one render pass draws them.
//! A frame is one submission. Nothing in a frame, a resize or an edit waits for the device.

mod adapter;
mod cloth;
mod commands;
mod device;
mod drill;
mod field;
mod kernels;
mod mirror;
mod offscreen;
mod painter;
mod pipelines;
mod print;
mod readback;
mod rounds;
mod surface;
mod textures;
mod timer;

use std::sync::Arc;

pub use adapter::{Api, Choice, adapters, describe, is_software};
use anyhow::Result;
use cloth::{ClothBuffers, DeepPosition, GlyphBuffers};
pub use commands::{Commands, Work};
pub use device::Gpu;
pub use drill::Failure;
use field::FieldBuffers;
use kernels::{Inputs, Kernels};
pub use offscreen::Tiles;
use painter::Painter;
pub use painter::{Drawing, Picture, Target, view_of};
use readback::Readback;
use surface::{SHADOW_CELLS, SurfaceBuffers};
pub use textures::cell_texture;
pub use timer::PassTimes;

use super::{Cell, Layout, Place, Stamps, State};
use crate::{
    kernel::{Holds, Motion, Packet, Stamp, Vertex},
    stage::Frame,
};

/// The texture format whose texel is a `Pixel`.
pub const PIXEL_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Bgra8Unorm;
/// Steps in one submission when nothing is drawn. The host stays one such batch ahead, which keeps memory flat.
const BATCHED_STEPS: u32 = 64;

fn is_same<T>(a: Option<&Arc<T>>, b: Option<&Arc<T>>) -> bool {
    a.map(Arc::as_ptr) == b.map(Arc::as_ptr)
}

pub struct GpuEngine {
    pub gpu: Gpu,
    pub commands: Commands,
    pub(super) layout: Layout,
    kernels: Kernels,
    inputs: Inputs,
    cloth: ClothBuffers,
    field: FieldBuffers,
    glyphs: GlyphBuffers,
    surface: Option<SurfaceBuffers>,
    painter: Painter,
    offscreen: offscreen::Offscreen,
    batched_steps: u32,
    last_batch: Option<wgpu::SubmissionIndex>,
}

/// A `State` on its way back from the device.
pub struct Checkpoint {
    readback: Readback,
    layout: Layout,
}

impl Checkpoint {
    pub fn has_arrived(&mut self) -> bool {
        self.readback.has_arrived()
    }

    pub fn open(self, gpu: &Gpu) -> Result<State> {
        let layout = self.layout;
        let mut parts = self.readback.open(gpu)?;
        let (positions, depths) = match layout.has_depth {
            true => {
                parts.next::<DeepPosition>(layout.particles()).iter().map(|&[x, y, depth, _]| ([x, y], depth)).unzip()
            }
            false => (parts.next(layout.particles()), Vec::new()),
        };
        Ok(State {
            layout,
            positions,
            depths,
            motions: parts.next(layout.particles()),
            holds: parts.next::<Holds>(1)[0],
            packets: parts.next(layout.packets),
            trails: parts.next(layout.cell_count()),
        })
    }
}

fn bytes_of<T>(count: u32) -> usize {
    count as usize * size_of::<T>()
}

impl GpuEngine {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let commands = Commands::new(gpu)?;
        let engine = Self {
            gpu: gpu.clone(),
            layout: Layout::default(),
            kernels: Kernels::new(gpu),
            inputs: Inputs::new(&commands, 0)?,
            cloth: ClothBuffers::new(gpu, &Layout::default())?,
            field: FieldBuffers::new(gpu, Layout::default())?,
            glyphs: GlyphBuffers::new(gpu, &Frame::default())?,
            surface: None,
            painter: Painter::new(&commands)?,
            offscreen: Default::default(),
            batched_steps: 0,
            last_batch: None,
            commands,
        };
        gpu.check()?;
        Ok(engine)
    }

    /// Lets a drill that strikes in mid-run begin its count.
    pub fn start_drill(&mut self) {
        self.commands.fuse = drill::Fuse::lit();
    }

    /// Carries the state over, on the device, when the scene has changed shape.
    pub(super) fn follow(&mut self, frame: &Frame) -> Result<()> {
        self.gpu.check()?;
        let layout = Layout::of(&frame.params);
        if layout == self.layout {
            return Ok(());
        }
        let carry = layout.carry_from(&self.layout);
        let field = FieldBuffers::new(&self.gpu, layout)?;
        let mut launch = self.inputs.launch(&mut self.commands, frame, false)?;
        if !layout.has_cloth_of(&self.layout) {
            let cloth = ClothBuffers::new(&self.gpu, &layout)?;
            cloth.carry(&mut launch, &self.kernels, &self.cloth, &carry);
            self.cloth = cloth;
        }
        field.carry(&mut launch, &self.kernels, &self.field, &carry);
        self.field = field;
        let earlier = std::mem::replace(&mut self.layout, layout);
        if layout.starts_afresh_from(&earlier) {
            let mut outcome = Ok(());
            frame.drape(|frame| match self.inputs.launch(&mut self.commands, frame, false) {
                Ok(mut launch) => self.cloth.step(&mut launch, &self.kernels, frame),
                Err(error) => outcome = Err(error),
            });
            outcome?;
        }
        Ok(())
    }

    pub(super) fn step(&mut self, frame: &Frame) -> Result<()> {
        if self.batched_steps == BATCHED_STEPS {
            let batch = self.flush();
            if let Some(earlier) = self.last_batch.replace(batch) {
                self.commands.wait(Some(earlier))?;
            }
        }
        self.batched_steps += 1;
        self.follow(frame)?;
        let mut launch = self.inputs.launch(&mut self.commands, frame, field::is_charted(&self.layout))?;
        if frame.cloth_moves {
            self.cloth.step(&mut launch, &self.kernels, frame);
        }
        self.field.step(&mut launch, &self.kernels);
        Ok(())
    }

    pub(super) fn stamp(&mut self, frame: &Frame) -> Result<()> {
        self.follow(frame)?;
        if !self.glyphs.suit(frame) {
            self.glyphs = GlyphBuffers::new(&self.gpu, frame)?;
            let surface = frame.print().map(|print| SurfaceBuffers::new(&self.gpu, print, &self.cloth, &self.glyphs));
            self.surface = surface.transpose()?;
        }
        let mut launch = self.inputs.launch(&mut self.commands, frame, false)?;
        self.cloth.stamp(&mut launch, &self.kernels, &self.glyphs);
        if let Some(surface) = &self.surface {
            surface.shape(&mut launch, &self.kernels, &self.cloth, &frame.params.finish);
        }
        self.field.stamp(&mut launch, &self.kernels);
        self.painter.prepare(&mut self.commands, &self.field.cells, &self.glyphs, self.surface.as_ref(), frame)
    }

    pub fn picture(&self, size: [u32; 2]) -> Result<Picture> {
        self.painter.picture(&self.gpu, size)
    }

    /// Clears a target and draws on it from the latest stamps. It must be submitted before the next are written.
    pub fn paint(&mut self, frame: &Frame, target: Target, drawings: &[Drawing]) -> u32 {
        self.painter.paint(&mut self.commands, frame, target, drawings)
    }

    fn flush(&mut self) -> wgpu::SubmissionIndex {
        self.batched_steps = 0;
        self.commands.submit()
    }

    /// Hands the device all that has been asked of it.
    pub fn submit(&mut self) -> Result<()> {
        self.flush();
        self.gpu.check()
    }

    pub(super) fn wait(&mut self) -> Result<()> {
        self.batched_steps = 0;
        self.commands.wait(None)
    }

    /// Starts or stops timing each pass on the device, where it has timestamps.
    pub fn time_passes(&mut self, wanted: bool) {
        if wanted != self.commands.timer.is_some() {
            self.commands.timer = timer::Timer::new(&self.gpu).filter(|_| wanted);
        }
    }

    /// The times of a submission that has finished since the last call, if there are any to believe.
    pub fn pass_times(&mut self) -> Option<PassTimes> {
        self.commands.timer.as_mut()?.take(&self.gpu)
    }

    pub(super) fn stamps(&mut self) -> Result<Stamps> {
        let (cells, glyphs) = (self.layout.cell_count(), self.glyphs.count);
        let mut parts =
            vec![(&self.field.cells, bytes_of::<Cell>(cells)), (&self.glyphs.stamps, bytes_of::<Stamp>(glyphs))];
        let (vertices, shadow) = self.surface.as_ref().map_or((0, 0), |surface| (surface.count, SHADOW_CELLS));
        if let Some(surface) = &self.surface {
            parts.extend([
                (&surface.vertices, bytes_of::<Vertex>(vertices)),
                (&surface.shadow, bytes_of::<f32>(shadow)),
            ]);
        }
        let readback = Readback::of(&mut self.commands, &parts);
        self.wait()?;
        let mut parts = readback.open(&self.gpu)?;
        Ok(Stamps {
            cells: parts.next(cells),
            cloth: parts.next(glyphs),
            vertices: parts.next(vertices),
            shadow: parts.next(shadow),
        })
    }

    /// Asks for the state as it is now. It travels with the next submission.
    pub(super) fn checkpoint(&mut self) -> Checkpoint {
        let layout = self.layout;
        let parts = [
            (&self.cloth.positions, cloth::position_bytes(&layout)),
            (&self.cloth.motions, bytes_of::<Motion>(layout.particles())),
            (&self.cloth.holds, bytes_of::<Holds>(1)),
            (&self.field.packets, bytes_of::<Packet>(layout.packets)),
            (&self.field.trails, bytes_of::<u32>(layout.cell_count())),
        ];
        Checkpoint { readback: Readback::of(&mut self.commands, &parts), layout }
    }

    pub(super) fn state(&mut self) -> Result<State> {
        let checkpoint = self.checkpoint();
        self.wait()?;
        checkpoint.open(&self.gpu)
    }

    /// The state goes into new buffers, because commands that use the old ones may not have been submitted.
    pub(super) fn load(&mut self, state: &State) -> Result<()> {
        let cloth = ClothBuffers::new(&self.gpu, &state.layout)?;
        let field = FieldBuffers::new(&self.gpu, state.layout)?;
        cloth.write(&mut self.commands, state);
        self.commands.write(&field.packets, 0, &state.packets);
        self.commands.write(&field.trails, 0, &state.trails);
        self.cloth = cloth;
        self.field = field;
        self.layout = state.layout;
        Ok(())
    }
}
