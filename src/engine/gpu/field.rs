//! The field's buffers, and the dispatches over them.

use anyhow::Result;

use super::{
    Gpu,
    kernels::{Kernels, Launch},
};
use crate::{
    engine::Layout,
    kernel::{Carry, Packet, field::bind_groups},
};

pub struct FieldBuffers {
    pub packets: wgpu::Buffer,
    pub trails: wgpu::Buffer,
    pub cells: wgpu::Buffer,
    layout: Layout,
    group: bind_groups::BindGroup1,
}

/// Whether it is less work to find each cell's vector once than each packet's.
pub fn is_charted(layout: &Layout) -> bool {
    layout.packets > layout.cell_count()
}

impl FieldBuffers {
    pub fn new(gpu: &Gpu, layout: Layout) -> Result<Self> {
        let count = layout.cell_count() as usize;
        let packets = gpu.storage::<Packet>("packets", layout.packets as usize)?;
        let claims = gpu.storage::<u32>("cells", count)?;
        let trails = gpu.storage::<u32>("cells", count)?;
        let cells = gpu.storage::<u32>("cells", count)?;
        let chart = gpu.storage::<[f32; 2]>("cells", if is_charted(&layout) { count } else { 0 })?;
        let bindings = bind_groups::BindGroupLayout1 {
            packets: packets.as_entire_buffer_binding(),
            claims: claims.as_entire_buffer_binding(),
            trails: trails.as_entire_buffer_binding(),
            chart: chart.as_entire_buffer_binding(),
            cells: cells.as_entire_buffer_binding(),
        };
        let group = bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
        Ok(Self { packets, trails, cells, layout, group })
    }

    /// Takes on an earlier field's packets, and its trails if they lie in the same cells.
    pub fn carry(&self, launch: &mut Launch, kernels: &Kernels, earlier: &Self, carry: &Carry) {
        let gpu = &launch.commands.gpu;
        let uniform = gpu.uniform("carry", carry);
        let bindings = bind_groups::BindGroupLayout2 {
            carry: uniform.as_entire_buffer_binding(),
            earlier_packets: earlier.packets.as_entire_buffer_binding(),
        };
        let group = bind_groups::BindGroup2::from_bindings(&gpu.device, bindings);
        if self.layout.has_cells_of(&earlier.layout) {
            launch.commands.encoder().copy_buffer_to_buffer(&earlier.trails, 0, &self.trails, 0, self.trails.size());
        }
        launch.run(&kernels.carry_packets, &[(1, self.group.inner()), (2, group.inner())], self.layout.packets);
    }

    pub fn step(&self, launch: &mut Launch, kernels: &Kernels) {
        let groups = &[(1, self.group.inner())];
        if is_charted(&self.layout) {
            launch.run(&kernels.chart_flow, groups, self.layout.cell_count());
        }
        launch.run(&kernels.move_packets, groups, self.layout.packets);
        launch.run(&kernels.cool_trails, groups, self.layout.cell_count());
    }

    pub fn stamp(&self, launch: &mut Launch, kernels: &Kernels) {
        launch.run(&kernels.stamp_cells, &[(1, self.group.inner())], self.layout.cell_count());
    }
}
