//! Gets a frame's pixels onto a window: through softbuffer with no GPU, or through a wgpu surface.
//! A frame has three stages, so that a wall can wait for all its windows, paint them, and submit once.

mod cpu;
mod gpu;

use std::{sync::Arc, time::Instant};

use anyhow::Result;
use cpu::CpuSurface;
use gpu::GpuSurface;
pub use gpu::{Sabotage, check_fits};
use winit::window::Window;

use super::{overlay::Overlay, plan::Panel, timings::Timings};
use crate::{
    colour::Pixel,
    engine::{Encoding, Engine, gpu::Gpu},
    stage::Frame,
};

/// What the windows are to show.
pub struct Content<'a> {
    pub frame: &'a Frame,
    pub engine: &'a mut Engine,
    /// The CPU engine that runs beside it, for `--backend both`.
    pub twin: Option<&'a mut Engine>,
    pub overlay: &'a mut Overlay,
    pub timings: &'a mut Timings,
}

impl Content<'_> {
    /// Paints a panel and its overlay on the CPU.
    fn paint_pixels(&mut self, panel: &Panel, pixels: &mut [Pixel]) -> Result<()> {
        let start = Instant::now();
        let engine = self.twin.as_deref_mut().filter(|_| panel.is_twin).unwrap_or(self.engine);
        engine.as_cpu()?.paint(self.frame, panel.source, Encoding::Painted, pixels);
        self.timings.of(panel.is_twin).draw += start.elapsed();
        self.overlay.paint(panel, pixels);
        Ok(())
    }
}

pub enum Presenter {
    Cpu(Box<CpuSurface>),
    Gpu(Box<GpuSurface>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Acquired {
    Ready,
    Skipped,
    /// The presenter must be made again.
    Lost,
}

impl Presenter {
    /// Only the leading window waits for the display, or each would divide the frame rate.
    pub fn new(window: &Arc<Window>, gpu: Option<&Gpu>, leads: bool) -> Result<Self> {
        Ok(match gpu {
            Some(gpu) => Self::Gpu(Box::new(GpuSurface::new(window, gpu, leads)?)),
            None => Self::Cpu(Box::new(CpuSurface::new(window)?)),
        })
    }

    /// Gets something to paint on. With a GPU, this is where a frame waits for the display.
    pub fn acquire(&mut self, size: [u32; 2], sabotage: Option<Sabotage>) -> Result<Acquired> {
        match self {
            Self::Cpu(_) => Ok(Acquired::Ready),
            Self::Gpu(surface) => surface.acquire(size, sabotage),
        }
    }

    /// Returns false if the window has changed size since it was acquired, and must be again.
    pub fn paint(&mut self, window: &Window, size: [u32; 2], panels: &[Panel], content: &mut Content) -> Result<bool> {
        match self {
            Self::Cpu(surface) => surface.show(window, size, panels, content).map(|()| true),
            Self::Gpu(surface) => surface.paint(size, panels, content),
        }
    }

    /// Shows what a GPU has painted, once that has been submitted.
    pub fn present(&mut self, window: &Window) -> Result<()> {
        match self {
            Self::Cpu(_) => Ok(()),
            Self::Gpu(surface) => surface.present(window),
        }
    }
}
