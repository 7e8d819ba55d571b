//! The compute pipelines, and what all of them are given: the step's parameters and the noise's lattice.

use std::sync::OnceLock;

use anyhow::Result;

use super::{
    Commands, Gpu,
    commands::Kernel,
    device::{Slot, binding},
};
use crate::{
    kernel::{Params, Round, WORKGROUP, fabric, field, surface, threads},
    stage::{Frame, Lattice},
};

/// Several steps in one submission may each need a lattice of their own, so this many bytes are kept for them.
const LATTICE_BYTES: usize = 1 << 20;
const SLOTS: [Slot; 4] = [Slot::Uniform, Slot::Uniform, Slot::Writable, Slot::ReadOnly];

/// The kernels that are built for each kind of cloth.
pub struct ClothKernels {
    pub grab: Kernel,
    pub integrate: Kernel,
    pub relax: Kernel,
    pub carry_cloth: Kernel,
}

pub struct FabricKernels {
    pub cloth: ClothKernels,
    pub tie_knots: Kernel,
    pub shape_surface: Kernel,
    pub soften_shadow: Kernel,
}

pub struct Kernels {
    gpu: Gpu,
    threads: ClothKernels,
    /// Built when a show first needs them.
    fabric: OnceLock<FabricKernels>,
    pub stamp_glyphs: Kernel,
    pub chart_flow: Kernel,
    pub move_packets: Kernel,
    pub cool_trails: Kernel,
    pub stamp_cells: Kernel,
    pub carry_packets: Kernel,
}

fn kernel(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    name: &'static str,
    groups: &[Option<&wgpu::BindGroupLayout>],
) -> Kernel {
    let shared = gpu.slots(wgpu::ShaderStages::COMPUTE, &SLOTS);
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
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
}

impl ClothKernels {
    /// Both kinds have the same entry points and bindings.
    fn new(gpu: &Gpu, module: &wgpu::ShaderModule) -> Self {
        let particles = Some(&threads::bind_groups::BindGroup1::get_bind_group_layout(&gpu.device));
        let earlier = Some(&threads::bind_groups::BindGroup3::get_bind_group_layout(&gpu.device));
        Self {
            grab: kernel(gpu, module, threads::ENTRY_GRAB, &[particles]),
            integrate: kernel(gpu, module, threads::ENTRY_INTEGRATE, &[particles]),
            relax: kernel(gpu, module, threads::ENTRY_RELAX, &[particles]),
            carry_cloth: kernel(gpu, module, threads::ENTRY_CARRY_CLOTH, &[particles, None, earlier]),
        }
    }
}

impl FabricKernels {
    fn new(gpu: &Gpu) -> Self {
        let (module, surface_module) = (&gpu.shader(fabric::SOURCE), &gpu.shader(surface::SOURCE));
        let particles = Some(&threads::bind_groups::BindGroup1::get_bind_group_layout(&gpu.device));
        let knots = Some(&fabric::bind_groups::BindGroup2::get_bind_group_layout(&gpu.device));
        let vertices = Some(&surface::bind_groups::BindGroup1::get_bind_group_layout(&gpu.device));
        Self {
            cloth: ClothKernels::new(gpu, module),
            tie_knots: kernel(gpu, module, fabric::ENTRY_TIE_KNOTS, &[particles, knots]),
            shape_surface: kernel(gpu, surface_module, surface::ENTRY_SHAPE_SURFACE, &[vertices]),
            soften_shadow: kernel(gpu, surface_module, surface::ENTRY_SOFTEN_SHADOW, &[vertices]),
        }
    }
}

impl Kernels {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let cloth_module = &gpu.shader(threads::SOURCE);
        let particles = Some(&threads::bind_groups::BindGroup1::get_bind_group_layout(device));
        let sheet = Some(&threads::bind_groups::BindGroup2::get_bind_group_layout(device));
        let field_module = &gpu.shader(field::SOURCE);
        let packets = Some(&field::bind_groups::BindGroup1::get_bind_group_layout(device));
        let earlier_packets = Some(&field::bind_groups::BindGroup2::get_bind_group_layout(device));
        Self {
            gpu: gpu.clone(),
            threads: ClothKernels::new(gpu, cloth_module),
            fabric: OnceLock::new(),
            stamp_glyphs: kernel(gpu, cloth_module, threads::ENTRY_STAMP_GLYPHS, &[particles, sheet]),
            chart_flow: kernel(gpu, field_module, field::ENTRY_CHART_FLOW, &[packets]),
            move_packets: kernel(gpu, field_module, field::ENTRY_MOVE_PACKETS, &[packets]),
            cool_trails: kernel(gpu, field_module, field::ENTRY_COOL_TRAILS, &[packets]),
            stamp_cells: kernel(gpu, field_module, field::ENTRY_STAMP_CELLS, &[packets]),
            carry_packets: kernel(gpu, field_module, field::ENTRY_CARRY_PACKETS, &[packets, earlier_packets]),
        }
    }

    pub fn fabric(&self) -> &FabricKernels {
        self.fabric.get_or_init(|| FabricKernels::new(&self.gpu))
    }

    pub fn cloth(&self, has_depth: bool) -> &ClothKernels {
        if has_depth { &self.fabric().cloth } else { &self.threads }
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
