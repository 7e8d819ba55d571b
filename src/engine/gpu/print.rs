//! A fabric's print on the device, and the draws that paint it.

use anyhow::Result;

use super::{
    Commands, Gpu, mirror::Mirror, pipelines::PrintPipelines, surface::SurfaceBuffers, textures::print_texture,
};
use crate::{
    kernel::{Finish, Paint, print::bind_groups},
    stage::Frame,
};

pub struct BoundPrint {
    vertices: wgpu::Buffer,
    finish: Finish,
    uniform: wgpu::Buffer,
    paints: Mirror<Paint>,
    group: bind_groups::BindGroup1,
}

impl BoundPrint {
    pub fn new(gpu: &Gpu, surface: &SurfaceBuffers, sampler: &wgpu::Sampler, frame: &Frame) -> Result<Self> {
        let finish = frame.params.finish;
        let uniform = gpu.uniform("finish", &finish);
        let paints = Mirror::new(gpu, "paints", surface.print.sources.len())?;
        let plates = gpu.filled("plates", &surface.print.plates)?;
        let bindings = bind_groups::BindGroupLayout1 {
            finish: uniform.as_entire_buffer_binding(),
            vertices: surface.vertices.as_entire_buffer_binding(),
            swatches: surface.swatches.as_entire_buffer_binding(),
            plates: plates.as_entire_buffer_binding(),
            paints: paints.buffer.as_entire_buffer_binding(),
            shadow: surface.shadow.as_entire_buffer_binding(),
            tiles: &print_texture(gpu, &surface.print)?,
            bilinear: sampler,
        };
        let group = bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
        Ok(Self { vertices: surface.vertices.clone(), finish, uniform, paints, group })
    }

    pub fn is_of(&self, surface: &SurfaceBuffers) -> bool {
        self.vertices == surface.vertices
    }

    pub fn update(&mut self, commands: &mut Commands, frame: &Frame) {
        self.paints.update(commands, &frame.paints);
        if self.finish != frame.params.finish {
            self.finish = frame.params.finish;
            commands.write(&self.uniform, 0, &[self.finish]);
        }
    }

    pub fn paint(&self, pass: &mut wgpu::RenderPass, pipelines: &PrintPipelines) {
        let [across, down] = self.finish.quads;
        self.group.set(pass);
        if self.finish.shadow_opacity > 0.0 {
            pass.set_pipeline(&pipelines.shadow);
            pass.draw(0..3, 0..1);
        }
        let is_opaque = self.finish.front[3] > 0.0;
        pass.set_pipeline(if is_opaque { &pipelines.opaque } else { &pipelines.sheer });
        pass.draw(0..6, 0..across * down);
        if is_opaque {
            pass.set_pipeline(&pipelines.fringes);
            pass.draw(0..4, 0..3 * (across + 1) * (down + 1));
        }
    }
}
