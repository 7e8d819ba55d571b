//! Gets a frame's pixels onto a window: through softbuffer with no GPU, or through a wgpu surface.

use std::{num::NonZeroU32, sync::Arc};

use anyhow::{Context, Result, anyhow, ensure};
use wgpu::{CurrentSurfaceTexture as Acquired, PresentMode, TextureFormat};
use winit::window::Window;

use super::{
    engines::{Engines, Phase},
    overlay::{GpuOverlay, Overlay},
    plan::Panel,
};
use crate::{
    atlas,
    colour::Pixel,
    engine::{
        Encoding, Engine,
        gpu::{Blitter, Gpu, Target},
    },
    journal,
    stage::Frame,
};

/// What a window is to show.
pub struct Picture<'a> {
    pub frame: &'a Frame,
    pub engines: &'a mut Engines,
    pub overlay: &'a mut Overlay,
    pub panels: &'a [Panel],
    pub size: [u32; 2],
}

/// Replaces what a surface answered, to rehearse a failure.
pub type Sabotage = fn(Acquired, &Gpu) -> Acquired;

pub enum Presenter {
    Soft(Box<Soft>),
    Hard(Box<Hard>),
}

impl Presenter {
    /// Only the leading window waits for the display, or each would divide the frame rate.
    pub fn new(window: &Arc<Window>, gpu: Option<&Gpu>, leads: bool) -> Result<Self> {
        Ok(match gpu {
            Some(gpu) => Self::Hard(Box::new(Hard::new(window, gpu, leads)?)),
            None => {
                let surface = softbuffer::Context::new(window.clone())
                    .and_then(|it| softbuffer::Surface::new(&it, window.clone()));
                Self::Soft(Box::new(Soft { surface: surface.map_err(soft_error)?, picture: Vec::new() }))
            }
        })
    }

    pub fn present(&mut self, window: &Window, picture: Picture, sabotage: Option<Sabotage>) -> Result<Outcome> {
        match self {
            Self::Soft(soft) => soft.present(window, picture).map(|()| Outcome::Shown),
            Self::Hard(hard) => hard.present(window, picture, sabotage),
        }
    }
}

#[derive(PartialEq)]
pub enum Outcome {
    Shown,
    Skipped,
    /// The presenter must be made again.
    Lost,
}

fn soft_error(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("cannot draw to the window: {error}")
}

/// Paints a panel and its overlay on the CPU.
fn paint_panel(
    engines: &mut Engines,
    frame: &Frame,
    overlay: &mut Overlay,
    panel: &Panel,
    pixels: &mut [Pixel],
) -> Result<()> {
    engines.run(panel.engine, Phase::Paint, |engine| {
        engine.as_cpu()?.paint(frame, panel.source, Encoding::Painted, pixels);
        Ok(())
    })?;
    overlay.paint(panel, pixels);
    Ok(())
}

pub struct Soft {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    picture: Vec<Pixel>,
}

impl Soft {
    fn present(&mut self, window: &Window, Picture { frame, engines, overlay, panels, size }: Picture) -> Result<()> {
        let (width, height) =
            NonZeroU32::new(size[0]).zip(NonZeroU32::new(size[1])).context("the window has no area")?;
        self.surface.resize(width, height).map_err(soft_error)?;
        let mut buffer = self.surface.buffer_mut().map_err(soft_error)?;
        if panels.iter().map(|panel| panel.part.area()).sum::<usize>() < buffer.len() {
            buffer.fill(frame.ground());
        }
        for panel in panels {
            if panel.fills(size) {
                paint_panel(engines, frame, overlay, panel, &mut buffer)?;
            } else {
                self.picture.resize(panel.source.area() + atlas::slack(panel.source.size[0]), 0);
                paint_panel(engines, frame, overlay, panel, &mut self.picture)?;
                engines.running[panel.engine].as_cpu()?.blit(
                    &self.picture,
                    panel.source.size,
                    &panel.place,
                    panel.part,
                    &mut buffer,
                    size[0],
                );
            }
        }
        window.pre_present_notify();
        buffer.present().map_err(soft_error)
    }
}

pub struct Hard {
    gpu: Gpu,
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    /// The surface's format without its sRGB conversion, because the engines' colours are encoded already.
    format: TextureFormat,
    stale: bool,
    blitter: Option<Blitter>,
    overlay: Option<GpuOverlay>,
    picture: Vec<Pixel>,
}

impl Drop for Hard {
    /// wgpu panics here if the device was lost between acquiring a texture and presenting it.
    fn drop(&mut self) {
        journal::contain(|| self.surface = None);
    }
}

pub fn check_fits(gpu: &Gpu, [width, height]: [u32; 2]) -> Result<()> {
    let limit = gpu.limits.max_texture_dimension_2d;
    ensure!(
        width.max(height) <= limit,
        "the window is {width}x{height}, and this adapter's limit is {limit} px a side"
    );
    Ok(())
}

impl Hard {
    fn new(window: &Arc<Window>, gpu: &Gpu, leads: bool) -> Result<Self> {
        let surface = gpu.instance.create_surface(window.clone())?;
        let offered = surface.get_capabilities(&gpu.adapter);
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 1, 1).context("the adapter cannot draw to this window")?;
        let formats = [
            TextureFormat::Bgra8Unorm,
            TextureFormat::Rgba8Unorm,
            TextureFormat::Bgra8UnormSrgb,
            TextureFormat::Rgba8UnormSrgb,
            TextureFormat::Rgb10a2Unorm,
        ];
        let usable = formats.into_iter().find(|format| offered.formats.contains(format));
        configuration.format = usable.context("the display offers no 8- or 10-bit format; use --backend cpu")?;
        let format = configuration.format.remove_srgb_suffix();
        configuration.view_formats.extend(Some(format).filter(|_| configuration.format.is_srgb()));
        // Immediate would tear. Without Mailbox, the surfaces' own queues keep their waits from adding up.
        let unpaced = !leads && offered.present_modes.contains(&PresentMode::Mailbox);
        configuration.present_mode = if unpaced { PresentMode::Mailbox } else { PresentMode::Fifo };
        let (blitter, overlay, picture) = Default::default();
        Ok(Self {
            gpu: gpu.clone(),
            surface: Some(surface),
            configuration,
            format,
            stale: true,
            blitter,
            overlay,
            picture,
        })
    }

    fn present(&mut self, window: &Window, picture: Picture, sabotage: Option<Sabotage>) -> Result<Outcome> {
        let Picture { frame, engines, overlay, panels, size } = picture;
        let (gpu, surface) = (&self.gpu, self.surface.as_ref().context("the surface has gone")?);
        check_fits(gpu, size)?;
        if std::mem::take(&mut self.stale) || [self.configuration.width, self.configuration.height] != size {
            [self.configuration.width, self.configuration.height] = size;
            surface.configure(&gpu.device, &self.configuration);
        }
        gpu.check()?;
        let acquired = surface.get_current_texture();
        let acquired = if let Some(sabotage) = sabotage { sabotage(acquired, gpu) } else { acquired };
        self.stale = !matches!(acquired, Acquired::Success(_) | Acquired::Occluded);
        let texture = match acquired {
            Acquired::Success(texture) | Acquired::Suboptimal(texture) => texture,
            Acquired::Timeout | Acquired::Occluded | Acquired::Outdated => {
                return gpu.check().map(|()| Outcome::Skipped);
            }
            Acquired::Lost | Acquired::Validation => return gpu.check().map(|()| Outcome::Lost),
        };
        let view = texture
            .texture
            .create_view(&wgpu::TextureViewDescriptor { format: Some(self.format), ..Default::default() });
        for panel in panels {
            let on_gpu = matches!(engines.running[panel.engine], Engine::Gpu(_));
            let blitter = match self.blitter.take().filter(|it| it.size == panel.source.size) {
                _ if on_gpu && panel.fills(size) => None,
                Some(blitter) => Some(blitter),
                None => Some(Blitter::new(gpu, panel.source.size, self.format)?),
            };
            let target =
                blitter.as_ref().map_or(Target { view: &view, format: self.format, opaque: true }, Blitter::target);
            if on_gpu {
                engines.run(panel.engine, Phase::Paint, |engine| {
                    engine.as_gpu()?.paint(frame, panel.source, target);
                    Ok(())
                })?;
                overlay.render(&mut self.overlay, gpu, panel, target)?;
            } else {
                self.picture.resize(panel.source.area(), 0);
                paint_panel(engines, frame, overlay, panel, &mut self.picture)?;
                blitter.iter().for_each(|it| it.upload(gpu, &self.picture));
            }
            blitter.iter().for_each(|it| it.copy(gpu, &panel.place, panel.part, &view));
            self.blitter = blitter;
        }
        // Wayland would wait for ever for the frame that this announces.
        gpu.check()?;
        window.pre_present_notify();
        gpu.queue.present(texture);
        gpu.check().map(|()| Outcome::Shown)
    }
}
