//! The compute pipelines, and what all of them are given: the step's parameters and the noise's lattice.

use anyhow::Result;

use super::{
    Commands, Gpu,
    commands::Kernel,
    device::{Slot, binding},
};
use crate::{
    kernel::{Params, Round, WORKGROUP, cloth, field},
    stage::{Frame, Lattice},
};

/// Several steps in one submission may each need a lattice of their own, so this many bytes are kept for them.
const LATTICE_BYTES: usize = 1 << 20;
const SLOTS: [Slot; 4] = [Slot::Uniform, Slot::Uniform, Slot::Writable, Slot::ReadOnly];

pub struct Kernels {
    pub grab: Kernel,
    pub integrate: Kernel,
    pub relax: Kernel,
    pub stamp_glyphs: Kernel,
    pub carry_cloth: Kernel,
    pub chart_flow: Kernel,
    pub move_packets: Kernel,
    pub cool_trails: Kernel,
    pub stamp_cells: Kernel,
    pub carry_packets: Kernel,
}

impl Kernels {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let shared = gpu.slots(wgpu::ShaderStages::COMPUTE, &SLOTS);
        let kernel = |module: &wgpu::ShaderModule, name: &'static str, groups: &[Option<&wgpu::BindGroupLayout>]| {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(name),
                layout: Some(&gpu.pipeline_layout(&[&[Some(&shared)], groups].concat())),
                module,
                entry_point: Some(name),
                // The kernels write workgroup memory before they read it, and wgpu would clear it with one thread.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Kernel { name, pipeline }
        };
        let cloth_module = &gpu.shader(cloth::SOURCE);
        let particles = Some(&cloth::bind_groups::BindGroup1::get_bind_group_layout(device));
        let sheet = Some(&cloth::bind_groups::BindGroup2::get_bind_group_layout(device));
        let earlier_cloth = Some(&cloth::bind_groups::BindGroup3::get_bind_group_layout(device));
        let field_module = &gpu.shader(field::SOURCE);
        let packets = Some(&field::bind_groups::BindGroup1::get_bind_group_layout(device));
        let earlier_packets = Some(&field::bind_groups::BindGroup2::get_bind_group_layout(device));
        Self {
            grab: kernel(cloth_module, cloth::ENTRY_GRAB, &[particles]),
            integrate: kernel(cloth_module, cloth::ENTRY_INTEGRATE, &[particles]),
            relax: kernel(cloth_module, cloth::ENTRY_RELAX, &[particles]),
            stamp_glyphs: kernel(cloth_module, cloth::ENTRY_STAMP_GLYPHS, &[particles, sheet]),
            carry_cloth: kernel(cloth_module, cloth::ENTRY_CARRY_CLOTH, &[particles, None, earlier_cloth]),
            chart_flow: kernel(field_module, field::ENTRY_CHART_FLOW, &[packets]),
            move_packets: kernel(field_module, field::ENTRY_MOVE_PACKETS, &[packets]),
            cool_trails: kernel(field_module, field::ENTRY_COOL_TRAILS, &[packets]),
            stamp_cells: kernel(field_module, field::ENTRY_STAMP_CELLS, &[packets]),
            carry_packets: kernel(field_module, field::ENTRY_CARRY_PACKETS, &[packets, earlier_packets]),
        }
    }
}

/// The bind group that every kernel has.
pub struct Inputs {
    group: wgpu::BindGroup,
    lattices: wgpu::Buffer,
    /// The latest lattice's version, and where it lies among the others.
    version: u64,
    latest: std::ops::Range<usize>,
}

impl Inputs {
    pub fn new(commands: &Commands, lattice_points: usize) -> Result<Self> {
        let gpu = &commands.gpu;
        let lattices = gpu.storage::<f32>("lattice points", lattice_points)?;
        let resources = [
            binding::<Params>(&commands.uniforms),
            binding::<Round>(&commands.uniforms),
            commands.ledger.as_entire_binding(),
            lattices.as_entire_binding(),
        ];
        let group = gpu.bind(&gpu.slots(wgpu::ShaderStages::COMPUTE, &SLOTS), resources);
        Ok(Self { group, lattices, version: 0, latest: 0..0 })
    }

    /// A new lattice goes after the last, which earlier steps of this submission may still need.
    fn upload(&mut self, commands: &mut Commands, lattice: &Lattice) -> Result<()> {
        let points = lattice.values.len();
        if self.latest.end + points > self.lattices.size() as usize / size_of::<f32>() {
            *self = Self::new(commands, points.max((64 * points).min(LATTICE_BYTES / size_of::<f32>())))?;
        }
        self.version = lattice.version;
        self.latest = self.latest.end..self.latest.end + points;
        commands.write(&self.lattices, self.latest.start, &lattice.values);
        Ok(())
    }

    /// Starts on a frame's dispatches.
    pub fn launch<'a>(&'a mut self, commands: &'a mut Commands, frame: &Frame, charted: bool) -> Result<Launch<'a>> {
        let mut params = Params { serial: commands.begin(), charted: charted.into(), ..frame.params };
        if self.version != frame.lattice.version {
            self.upload(commands, &frame.lattice)?;
        }
        params.flow.coarse.start += self.latest.start as u32;
        params.flow.fine.start += self.latest.start as u32;
        Ok(Launch { offsets: [commands.uniform(&params), 0], commands, group: &self.group })
    }
}

/// Dispatches kernels with one frame's parameters.
pub struct Launch<'a> {
    pub commands: &'a mut Commands,
    group: &'a wgpu::BindGroup,
    /// Of the parameters and the round.
    offsets: [u32; 2],
}

impl Launch<'_> {
    pub fn set_round(&mut self, round: &Round) {
        self.offsets[1] = self.commands.uniform(round);
    }

    /// `groups` are the kernel's own, each with its number.
    pub fn run(&mut self, kernel: &Kernel, groups: &[(u32, &wgpu::BindGroup)], threads: u32) {
        if threads > 0 {
            self.run_workgroups(kernel, groups, [threads.div_ceil(WORKGROUP), 1]);
        }
    }

    pub fn run_workgroups(&mut self, kernel: &Kernel, groups: &[(u32, &wgpu::BindGroup)], [across, down]: [u32; 2]) {
        let pass = self.commands.compute(kernel);
        pass.set_bind_group(0, self.group, &self.offsets);
        for &(number, group) in groups {
            pass.set_bind_group(number, group, &[]);
        }
        pass.dispatch_workgroups(across, down, 1);
    }
}
