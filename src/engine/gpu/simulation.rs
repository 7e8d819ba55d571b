//! The simulation's buffers, and the compute passes over them.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::cast_slice;

use super::{Commands, Gpu};
use crate::{
    engine::State,
    kernel::{self, Glyph, Holds, Motion, Packet, Stamp, cloth, field},
    scene::Sheet,
    stage::{Frame, Lattice},
};

pub struct Kernels {
    grab: wgpu::ComputePipeline,
    hold: wgpu::ComputePipeline,
    integrate: wgpu::ComputePipeline,
    relax: [wgpu::ComputePipeline; 2],
    stamp_glyphs: wgpu::ComputePipeline,
    move_packets: wgpu::ComputePipeline,
    cool_trails: wgpu::ComputePipeline,
    stamp_cells: wgpu::ComputePipeline,
}

impl Kernels {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            grab: cloth::compute::create_grab_pipeline(device),
            hold: cloth::compute::create_hold_pipeline(device),
            integrate: cloth::compute::create_integrate_pipeline(device),
            relax: [
                cloth::compute::create_relax_even_pipeline(device),
                cloth::compute::create_relax_odd_pipeline(device),
            ],
            stamp_glyphs: cloth::compute::create_stamp_glyphs_pipeline(device),
            move_packets: field::compute::create_move_packets_pipeline(device),
            cool_trails: field::compute::create_cool_trails_pipeline(device),
            stamp_cells: field::compute::create_stamp_cells_pipeline(device),
        }
    }
}

/// A `State` on the device.
pub struct StateBuffers {
    pub positions: wgpu::Buffer,
    pub motions: wgpu::Buffer,
    pub holds: wgpu::Buffer,
    pub packets: wgpu::Buffer,
    pub trails: wgpu::Buffer,
    claims: wgpu::Buffer,
}

impl StateBuffers {
    pub fn write(&self, gpu: &Gpu, state: &State) {
        for (buffer, bytes) in [
            (&self.positions, cast_slice(&state.positions)),
            (&self.motions, cast_slice(&state.motions)),
            (&self.holds, bytemuck::bytes_of(&state.holds)),
            (&self.packets, cast_slice(&state.packets)),
            (&self.trails, cast_slice(&state.trails)),
        ] {
            gpu.queue.write_buffer(buffer, 0, bytes);
        }
    }

    fn bind(&self, gpu: &Gpu, params: &wgpu::Buffer, lattice: &wgpu::Buffer, cells: &wgpu::Buffer) -> Groups {
        let [params, lattice] = [params, lattice].map(wgpu::Buffer::as_entire_buffer_binding);
        let cloth = cloth::bind_groups::BindGroupLayout0 {
            params: params.clone(),
            lattice: lattice.clone(),
            positions: self.positions.as_entire_buffer_binding(),
            motions: self.motions.as_entire_buffer_binding(),
            holds: self.holds.as_entire_buffer_binding(),
        };
        let field = field::bind_groups::BindGroupLayout0 {
            params,
            lattice,
            packets: self.packets.as_entire_buffer_binding(),
            claims: self.claims.as_entire_buffer_binding(),
            trails: self.trails.as_entire_buffer_binding(),
            cells: cells.as_entire_buffer_binding(),
        };
        Groups {
            cloth: cloth::bind_groups::BindGroup0::from_bindings(&gpu.device, cloth),
            field: field::bind_groups::BindGroup0::from_bindings(&gpu.device, field),
        }
    }
}

struct Groups {
    cloth: cloth::bind_groups::BindGroup0,
    field: field::bind_groups::BindGroup0,
}

pub struct Simulation {
    pub state: StateBuffers,
    pub cells: wgpu::Buffer,
    pub stamps: wgpu::Buffer,
    lattice: wgpu::Buffer,
    lattice_version: u64,
    groups: Groups,
    sheet: Option<Arc<Sheet>>,
    sheet_group: cloth::bind_groups::BindGroup1,
}

impl Simulation {
    pub fn new(gpu: &Gpu, params: &wgpu::Buffer, initial: &State) -> Result<Self> {
        let (particles, cell_count) = (initial.positions.len(), initial.trails.len());
        let state = StateBuffers {
            positions: gpu.storage::<[f32; 2]>("particles", particles)?,
            motions: gpu.storage::<Motion>("particles", particles)?,
            holds: gpu.storage::<Holds>("holds", 1)?,
            packets: gpu.storage::<Packet>("packets", initial.packets.len())?,
            trails: gpu.storage::<u32>("cells", cell_count)?,
            claims: gpu.storage::<u32>("cells", cell_count)?,
        };
        state.write(gpu, initial);
        let (cells, lattice) = (gpu.storage::<u32>("cells", cell_count)?, gpu.storage::<f32>("lattice points", 0)?);
        let groups = state.bind(gpu, params, &lattice, &cells);
        let (stamps, sheet_group) = bind_glyphs(gpu, &[])?;
        Ok(Self { state, cells, stamps, lattice, lattice_version: 0, groups, sheet: None, sheet_group })
    }

    pub fn glyph_count(&self) -> u32 {
        self.sheet.as_ref().map_or(0, |sheet| sheet.glyphs.len() as u32)
    }

    pub fn write_lattice(&mut self, commands: &mut Commands, params: &wgpu::Buffer, lattice: &Lattice) -> Result<()> {
        if self.lattice.size() < size_of_val(&lattice.values[..]) as u64 {
            self.lattice = commands.gpu.storage::<f32>("lattice points", lattice.values.len())?;
            self.groups = self.state.bind(&commands.gpu, params, &self.lattice, &self.cells);
        }
        if std::mem::replace(&mut self.lattice_version, lattice.version) != lattice.version {
            commands.write(&self.lattice, &lattice.values);
        }
        Ok(())
    }

    pub fn step(&self, commands: &mut Commands, kernels: &Kernels, frame: &Frame) {
        let kernel::Params { cloth, field, .. } = &frame.params;
        let mut grabbing = false;
        for pointer in frame.pointers().iter().filter(|it| frame.cloth_moves && it.grip == kernel::GRIP_PRESS) {
            commands.encoder().clear_buffer(&self.state.holds, u64::from(pointer.slot) * 4, Some(4));
            grabbing = true;
        }
        let mut pass = Pass::new(commands);
        if frame.cloth_moves {
            let [columns, rows] = cloth.grid;
            cloth::set_bind_groups(&mut pass.inner, &self.groups.cloth, &self.sheet_group);
            pass.run(&kernels.grab, if grabbing { columns * rows } else { 0 });
            pass.run(&kernels.hold, 1);
            pass.run(&kernels.integrate, columns * rows);
            for relax in kernels.relax.iter().cycle().take(2 * cloth.passes as usize) {
                pass.run(relax, (columns / 2 + 1) * (rows / 2 + 1));
            }
        }
        self.groups.field.set(&mut pass.inner);
        pass.run(&kernels.move_packets, field.packets);
        pass.run(&kernels.cool_trails, field.stride * field.grid[1]);
    }

    pub fn stamp(&mut self, commands: &mut Commands, kernels: &Kernels, frame: &Frame) -> Result<()> {
        if self.sheet.as_ref().map(Arc::as_ptr) != frame.sheet.as_ref().map(Arc::as_ptr) {
            let glyphs = frame.sheet.as_ref().map_or(&[][..], |sheet| &sheet.glyphs);
            (self.stamps, self.sheet_group) = bind_glyphs(&commands.gpu, glyphs)?;
            self.sheet = frame.sheet.clone();
        }
        let mut pass = Pass::new(commands);
        cloth::set_bind_groups(&mut pass.inner, &self.groups.cloth, &self.sheet_group);
        pass.run(&kernels.stamp_glyphs, self.glyph_count());
        self.groups.field.set(&mut pass.inner);
        pass.run(&kernels.stamp_cells, frame.params.field.stride * frame.params.field.grid[1]);
        Ok(())
    }
}

/// A buffer for the glyphs' stamps, and the group that binds both.
fn bind_glyphs(gpu: &Gpu, glyphs: &[Glyph]) -> Result<(wgpu::Buffer, cloth::bind_groups::BindGroup1)> {
    let (stamps, glyphs) = (gpu.storage::<Stamp>("glyphs", glyphs.len())?, gpu.filled("glyphs", glyphs)?);
    let bindings = cloth::bind_groups::BindGroupLayout1 {
        glyphs: glyphs.as_entire_buffer_binding(),
        stamps: stamps.as_entire_buffer_binding(),
    };
    let group = cloth::bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
    Ok((stamps, group))
}

struct Pass<'a> {
    inner: wgpu::ComputePass<'static>,
    commands: &'a mut Commands,
}

impl<'a> Pass<'a> {
    fn new(commands: &'a mut Commands) -> Self {
        Self { inner: commands.encoder().begin_compute_pass(&Default::default()).forget_lifetime(), commands }
    }

    fn run(&mut self, kernel: &wgpu::ComputePipeline, threads: u32) {
        let groups = threads.div_ceil(kernel::WORKGROUP);
        if groups > 0 {
            self.inner.set_pipeline(kernel);
            self.inner.dispatch_workgroups(
                groups.min(kernel::WORKGROUP_ROW),
                groups.div_ceil(kernel::WORKGROUP_ROW),
                1,
            );
            self.commands.work.dispatches += 1;
        }
    }
}
