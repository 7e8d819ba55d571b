//! A window of plain pixels, which needs no graphics driver.

use std::{num::NonZeroU32, sync::Arc};

use anyhow::{Context, Result, anyhow};
use winit::window::Window;

use super::Content;
use crate::{atlas, colour::Pixel, window::plan::Panel};

pub struct CpuSurface {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    /// A panel, before it is turned or enlarged.
    picture: Vec<Pixel>,
}

fn cannot_draw(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("cannot draw to the window: {error}")
}

impl CpuSurface {
    pub fn new(window: &Arc<Window>) -> Result<Self> {
        let context = softbuffer::Context::new(window.clone()).map_err(cannot_draw)?;
        Ok(Self {
            surface: softbuffer::Surface::new(&context, window.clone()).map_err(cannot_draw)?,
            picture: Vec::new(),
        })
    }

    pub fn show(&mut self, window: &Window, size: [u32; 2], panels: &[Panel], content: &mut Content) -> Result<()> {
        let (width, height) =
            NonZeroU32::new(size[0]).zip(NonZeroU32::new(size[1])).context("the window has no area")?;
        self.surface.resize(width, height).map_err(cannot_draw)?;
        let mut buffer = self.surface.buffer_mut().map_err(cannot_draw)?;
        if panels.iter().map(|panel| panel.place.part.area()).sum::<usize>() < buffer.len() {
            buffer.fill(content.frame.ground());
        }
        for panel in panels {
            if panel.place.axis == [1.0, 0.0] && panel.source.size == size {
                content.paint_pixels(panel, &mut buffer)?;
            } else {
                self.picture.resize(panel.source.area() + atlas::slack(panel.source.size[0]), 0);
                content.paint_pixels(panel, &mut self.picture)?;
                content.engine.as_cpu()?.blit(&self.picture, panel.source.size, &panel.place, &mut buffer, size[0]);
            }
        }
        window.pre_present_notify();
        buffer.present().map_err(cannot_draw)
    }
}
