//! Shows a picture in part of a window, turned and enlarged.

use anyhow::Result;

use super::{Gpu, PIXEL_FORMAT, Target, begin_pass, painter::pipeline};
use crate::{
    colour::Pixel,
    kernel::{Blit, Stamp, blit},
    scene::Region,
};

/// A picture of one size, and the means to copy it to targets of one format.
pub struct Blitter {
    pub size: [u32; 2],
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    place: wgpu::Buffer,
    group: blit::bind_groups::BindGroup0,
    pipeline: wgpu::RenderPipeline,
}

impl Blitter {
    pub fn new(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat) -> Result<Self> {
        let (device, texture) = (&gpu.device, gpu.texture("picture", [size[0], size[1], 1])?);
        let (view, place) = (texture.create_view(&Default::default()), gpu.uniform::<Blit>("blit"));
        let bindings = blit::bind_groups::BindGroupLayout0 {
            blit: place.as_entire_buffer_binding(),
            picture: &view,
            bilinear: &gpu.bilinear(),
        };
        let group = blit::bind_groups::BindGroup0::from_bindings(device, bindings);
        let (module, layout) = (blit::create_shader_module(device), blit::create_pipeline_layout(device));
        let pipeline = pipeline(device, &module, &layout, [blit::ENTRY_COVER, blit::ENTRY_COPY], format.into());
        Ok(Self { size, texture, view, place, group, pipeline })
    }

    /// The picture, for the GPU engine to paint.
    pub fn target(&self) -> Target<'_> {
        Target { view: &self.view, format: PIXEL_FORMAT, opaque: true }
    }

    /// Takes a picture that the CPU engine painted.
    pub fn upload(&self, gpu: &Gpu, pixels: &[Pixel]) {
        gpu.write_texels(&self.texture, [0; 3], self.size, pixels);
    }

    /// Fills part of a window with the picture, placed by a stamp whose centre is the picture's.
    pub fn copy(&self, gpu: &Gpu, place: &Stamp, part: Region, window: &wgpu::TextureView) {
        let squared = place.axis[0].powi(2) + place.axis[1].powi(2);
        let blit = Blit { centre: place.centre, inverse: place.axis.map(|part| part / squared) };
        gpu.queue.write_buffer(&self.place, 0, bytemuck::bytes_of(&blit));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = begin_pass(&mut encoder, window, wgpu::LoadOp::Load);
        pass.set_scissor_rect(part.origin[0], part.origin[1], part.size[0], part.size[1]);
        pass.set_pipeline(&self.pipeline);
        self.group.set(&mut pass);
        pass.draw(0..3, 0..1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
