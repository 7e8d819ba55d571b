//! A window that a GPU paints.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use wgpu::{CurrentSurfaceTexture as Answer, PresentMode, TextureFormat};
use winit::window::Window;

use super::{Acquired, Content};
use crate::{
    colour::Pixel,
    engine::{
        Engine, Place,
        gpu::{Drawing, Failure, Gpu, GpuEngine, Picture, Target},
    },
    logging,
    window::{overlay::GpuOverlay, plan::Panel},
};

const FORMATS: [TextureFormat; 5] = [
    TextureFormat::Bgra8Unorm,
    TextureFormat::Rgba8Unorm,
    TextureFormat::Bgra8UnormSrgb,
    TextureFormat::Rgba8UnormSrgb,
    TextureFormat::Rgb10a2Unorm,
];

/// Replaces what a surface answered, to rehearse a failure.
pub type Sabotage = fn(Answer, &Gpu) -> Answer;

pub struct GpuSurface {
    gpu: Gpu,
    texture: Option<wgpu::SurfaceTexture>,
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    must_configure: bool,
    /// For each panel that is enlarged, or is the CPU engine's.
    pictures: Vec<Option<Picture>>,
    pixels: Vec<Pixel>,
    overlay: GpuOverlay,
}

impl Drop for GpuSurface {
    /// wgpu panics here if the device was lost between acquiring a texture and presenting it.
    fn drop(&mut self) {
        logging::contain(|| self.texture = None);
        logging::contain(|| self.surface = None);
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

fn gpu_of(engine: &mut Engine) -> Result<&mut GpuEngine> {
    engine.as_gpu().context("the GPU engine has gone")
}

impl GpuSurface {
    pub fn new(window: &Arc<Window>, gpu: &Gpu, leads: bool) -> Result<Self> {
        let surface = gpu.instance.create_surface(window.clone())?;
        let offered = surface.get_capabilities(&gpu.adapter);
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 1, 1).context("the adapter cannot draw to this window")?;
        let usable = FORMATS.into_iter().find(|format| offered.formats.contains(format));
        configuration.format = usable.context("the display offers no 8- or 10-bit format")?;
        if configuration.format.is_srgb() {
            configuration.view_formats.push(configuration.format.remove_srgb_suffix());
        }
        // Immediate would tear. Without Mailbox, the surfaces' own queues keep their waits from adding up.
        let unpaced = !leads && offered.present_modes.contains(&PresentMode::Mailbox);
        configuration.present_mode = if unpaced { PresentMode::Mailbox } else { PresentMode::Fifo };
        // Each frame in the queue would put the picture another refresh behind the hand.
        configuration.desired_maximum_frame_latency = 1;
        if gpu.drill == Some(Failure::Configure) {
            configuration.format = TextureFormat::R8Uint;
        }
        Ok(Self {
            gpu: gpu.clone(),
            texture: None,
            surface: Some(surface),
            configuration,
            must_configure: true,
            pictures: Vec::new(),
            pixels: Vec::new(),
            overlay: GpuOverlay::default(),
        })
    }

    fn size(&self) -> [u32; 2] {
        [self.configuration.width, self.configuration.height]
    }

    pub fn acquire(&mut self, size: [u32; 2], sabotage: Option<Sabotage>) -> Result<Acquired> {
        let (gpu, surface) = (&self.gpu, self.surface.as_ref().context("the surface has gone")?);
        check_fits(gpu, size)?;
        // A texture that was never presented only goes back to its surface when that is configured.
        let abandoned = self.texture.take().is_some();
        if abandoned || self.must_configure || self.size() != size {
            [self.configuration.width, self.configuration.height] = size;
            surface.configure(&gpu.device, &self.configuration);
        }
        gpu.check()?;
        let answer = surface.get_current_texture();
        let answer = if let Some(sabotage) = sabotage { sabotage(answer, gpu) } else { answer };
        self.must_configure = !matches!(answer, Answer::Success(_) | Answer::Occluded);
        let acquired = match answer {
            Answer::Success(texture) | Answer::Suboptimal(texture) => {
                self.texture = Some(texture);
                Acquired::Ready
            }
            Answer::Timeout | Answer::Occluded | Answer::Outdated => Acquired::Skipped,
            Answer::Lost | Answer::Validation => Acquired::Lost,
        };
        gpu.check().map(|()| acquired)
    }

    pub fn paint(&mut self, size: [u32; 2], panels: &[Panel], content: &mut Content) -> Result<bool> {
        let Some(texture) = self.texture.as_ref().filter(|_| self.size() == size) else { return Ok(false) };
        // The engines' colours are encoded already.
        let format = self.configuration.format.remove_srgb_suffix();
        let view =
            texture.texture.create_view(&wgpu::TextureViewDescriptor { format: Some(format), ..Default::default() });
        self.paint_pictures(panels, content)?;
        let engine = gpu_of(content.engine)?;
        self.overlay.update(content.overlay, engine)?;
        let mut drawings = Vec::new();
        for (panel, picture) in panels.iter().zip(&self.pictures) {
            drawings.push(match picture {
                Some(picture) => Drawing::Picture(picture, panel.place),
                None => Drawing::Canvas(panel.source, panel.place),
            });
            drawings.extend(self.overlay.drawings(content.overlay, panel));
        }
        engine.paint(content.frame, Target { view: &view, format, opaque: true }, &drawings);
        Ok(true)
    }

    /// Paints the panels that cannot go straight to the window.
    fn paint_pictures(&mut self, panels: &[Panel], content: &mut Content) -> Result<()> {
        self.pictures.resize(panels.len(), None);
        for (panel, slot) in panels.iter().zip(&mut self.pictures) {
            let earlier = slot.take().filter(|picture| picture.size == panel.source.size);
            if !panel.is_twin && !panel.place.is_enlarged() {
                continue;
            }
            let picture = earlier.map_or_else(|| gpu_of(content.engine)?.picture(panel.source.size), Ok)?;
            if panel.is_twin {
                self.pixels.resize(panel.source.area(), 0);
                content.paint_pixels(panel, &mut self.pixels)?;
                self.gpu.write_texels(&picture.texture, [0; 3], picture.size, &self.pixels);
            } else {
                let drawing = Drawing::Canvas(panel.source, Place::upright(picture.size));
                gpu_of(content.engine)?.paint(content.frame, picture.target(true), &[drawing]);
            }
            *slot = Some(picture);
        }
        Ok(())
    }

    pub fn present(&mut self, window: &Window) -> Result<()> {
        // Wayland would wait for ever for a frame that is announced and never comes.
        self.gpu.check()?;
        if let Some(texture) = self.texture.take() {
            window.pre_present_notify();
            self.gpu.queue.present(texture);
        }
        self.gpu.check()
    }
}
