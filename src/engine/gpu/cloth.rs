//! The cloth's buffers, and the dispatches over them.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Commands, Gpu, is_same,
    kernels::{Kernels, Launch},
    rounds::rounds,
};
use crate::{
    engine::{Layout, State},
    kernel::{self, Carry, Holds, Miss, Motion, Stamp, threads::bind_groups},
    scene::Sheet,
    stage::Frame,
};

pub struct ClothBuffers {
    pub positions: wgpu::Buffer,
    pub motions: wgpu::Buffer,
    pub holds: wgpu::Buffer,
    pub particles: u32,
    has_depth: bool,
    pub group: bind_groups::BindGroup1,
}

/// A fabric's position, as an array of them is padded on the device.
pub type DeepPosition = [f32; 4];

pub fn position_bytes(layout: &Layout) -> usize {
    layout.particles() as usize * if layout.has_depth { size_of::<DeepPosition>() } else { size_of::<[f32; 2]>() }
}

impl ClothBuffers {
    pub fn new(gpu: &Gpu, layout: &Layout) -> Result<Self> {
        let particles = layout.particles();
        let positions =
            gpu.storage::<[DeepPosition; 2]>("particles", position_bytes(layout).div_ceil(size_of::<DeepPosition>()))?;
        let motions = gpu.storage::<Motion>("particles", particles as usize)?;
        let holds = gpu.storage::<Holds>("holds", 1)?;
        let bindings = bind_groups::BindGroupLayout1 {
            positions: positions.as_entire_buffer_binding(),
            motions: motions.as_entire_buffer_binding(),
            holds: holds.as_entire_buffer_binding(),
        };
        let group = bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
        Ok(Self { positions, motions, holds, particles, has_depth: layout.has_depth, group })
    }

    pub fn write(&self, commands: &mut Commands, state: &State) {
        if self.has_depth {
            let deep = state.positions.iter().zip(&state.depths).map(|(&[x, y], &depth)| [x, y, depth, 0.0]);
            commands.write(&self.positions, 0, &deep.collect::<Vec<DeepPosition>>());
        } else {
            commands.write(&self.positions, 0, &state.positions);
        }
        commands.write(&self.motions, 0, &state.motions);
        commands.write(&self.holds, 0, &[state.holds]);
    }

    /// Takes on the motion of an earlier cloth.
    pub fn carry(&self, launch: &mut Launch, kernels: &Kernels, earlier: &Self, carry: &Carry) {
        let gpu = &launch.commands.gpu;
        let uniform = gpu.uniform("carry", carry);
        let bindings = bind_groups::BindGroupLayout3 {
            carry: uniform.as_entire_buffer_binding(),
            earlier_positions: earlier.positions.as_entire_buffer_binding(),
            earlier_motions: earlier.motions.as_entire_buffer_binding(),
        };
        let group = bind_groups::BindGroup3::from_bindings(&gpu.device, bindings);
        launch.commands.encoder().copy_buffer_to_buffer(&earlier.holds, 0, &self.holds, 0, self.holds.size());
        launch.run(
            &kernels.cloth(self.has_depth).carry_cloth,
            &[(1, self.group.inner()), (3, group.inner())],
            self.particles.max(1),
        );
    }

    pub fn step(&self, launch: &mut Launch, kernels: &Kernels, frame: &Frame) {
        let (kernels, groups) = (kernels.cloth(self.has_depth), &[(1, self.group.inner())]);
        let pressed = || frame.pointers().iter().filter(|pointer| pointer.grip == kernel::GRIP_PRESS);
        for pointer in pressed() {
            launch.commands.encoder().clear_buffer(&self.holds, u64::from(pointer.slot) * 4, Some(4));
        }
        if pressed().next().is_some() {
            launch.run(&kernels.grab, groups, self.particles);
        }
        for round in rounds(&frame.params.cloth) {
            launch.set_round(&round);
            if round.number == 0 {
                launch.run(&kernels.integrate, groups, self.particles);
            }
            launch.run_workgroups(&kernels.relax, groups, round.tiles);
        }
    }

    pub fn stamp(&self, launch: &mut Launch, kernels: &Kernels, glyphs: &GlyphBuffers) {
        launch.run(&kernels.stamp_glyphs, &[(1, self.group.inner()), (2, glyphs.group.inner())], glyphs.count);
    }
}

/// A sheet's glyphs, and room for their stamps.
pub struct GlyphBuffers {
    pub stamps: wgpu::Buffer,
    pub count: u32,
    pub miss_buffer: wgpu::Buffer,
    sheet: Option<Arc<Sheet>>,
    misses: Option<Arc<Vec<Miss>>>,
    group: bind_groups::BindGroup2,
}

impl GlyphBuffers {
    pub fn new(gpu: &Gpu, frame: &Frame) -> Result<Self> {
        let stamps = gpu.storage::<Stamp>("glyphs", frame.glyphs().len())?;
        let glyphs = gpu.filled("glyphs", frame.glyphs())?;
        let misses = gpu.filled("particles", frame.misses.as_deref().map_or(&[][..], |misses| misses))?;
        let bindings = bind_groups::BindGroupLayout2 {
            glyphs: glyphs.as_entire_buffer_binding(),
            stamps: stamps.as_entire_buffer_binding(),
            misses: misses.as_entire_buffer_binding(),
        };
        let group = bind_groups::BindGroup2::from_bindings(&gpu.device, bindings);
        let count = frame.glyphs().len() as u32;
        Ok(Self {
            stamps,
            count,
            miss_buffer: misses,
            sheet: frame.sheet().cloned(),
            misses: frame.misses.clone(),
            group,
        })
    }

    pub fn suit(&self, frame: &Frame) -> bool {
        is_same(self.sheet.as_ref(), frame.sheet()) && is_same(self.misses.as_ref(), frame.misses.as_ref())
    }
}
