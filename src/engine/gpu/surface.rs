//! A fabric's knots, vertices and shadow, and the dispatches that make them.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Gpu,
    cloth::{ClothBuffers, GlyphBuffers},
    kernels::{Kernels, Launch},
};
use crate::{
    kernel::{Finish, SHADOW_SIDE, Vertex, fabric, surface},
    scene::Print,
};

pub const SHADOW_CELLS: u32 = SHADOW_SIDE * SHADOW_SIDE;

pub struct SurfaceBuffers {
    pub print: Arc<Print>,
    pub vertices: wgpu::Buffer,
    pub count: u32,
    pub swatches: wgpu::Buffer,
    pub shadow: wgpu::Buffer,
    falls: wgpu::Buffer,
    knots_group: fabric::bind_groups::BindGroup2,
    group: surface::bind_groups::BindGroup1,
}

impl SurfaceBuffers {
    pub fn new(gpu: &Gpu, print: &Arc<Print>, cloth: &ClothBuffers, glyphs: &GlyphBuffers) -> Result<Self> {
        let count: u32 = print.tiling.quads.map(|quads| quads + 1).iter().product();
        let knots = gpu.storage::<[f32; 4]>("particles", cloth.particles as usize)?;
        let vertices = gpu.storage::<Vertex>("fabric's vertices", count as usize)?;
        let swatches = gpu.filled("fabric's quads", &print.swatches)?;
        let falls = gpu.storage::<u32>("shadow's cells", SHADOW_CELLS as usize)?;
        let shadow = gpu.storage::<f32>("shadow's cells", SHADOW_CELLS as usize)?;
        let bindings = fabric::bind_groups::BindGroupLayout2 {
            misses: glyphs.miss_buffer.as_entire_buffer_binding(),
            knots: knots.as_entire_buffer_binding(),
        };
        let knots_group = fabric::bind_groups::BindGroup2::from_bindings(&gpu.device, bindings);
        let bindings = surface::bind_groups::BindGroupLayout1 {
            knots: knots.as_entire_buffer_binding(),
            swatches: swatches.as_entire_buffer_binding(),
            vertices: vertices.as_entire_buffer_binding(),
            falls: falls.as_entire_buffer_binding(),
            shadow: shadow.as_entire_buffer_binding(),
        };
        let group = surface::bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
        Ok(Self { print: print.clone(), vertices, count, swatches, shadow, falls, knots_group, group })
    }

    pub fn shape(&self, launch: &mut Launch, kernels: &Kernels, cloth: &ClothBuffers, finish: &Finish) {
        let (kernels, groups) = (kernels.fabric(), &[(1, self.group.inner())]);
        let has_shadow = finish.shadow_opacity > 0.0;
        if has_shadow {
            launch.commands.encoder().clear_buffer(&self.falls, 0, None);
        }
        launch.run(&kernels.tie_knots, &[(1, cloth.group.inner()), (2, self.knots_group.inner())], cloth.particles);
        launch.run(&kernels.shape_surface, groups, self.count);
        if has_shadow {
            launch.run(&kernels.soften_shadow, groups, SHADOW_SIDE * finish.shadow_grid[1]);
        }
    }
}
