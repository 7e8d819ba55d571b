//! The render pipelines for one format of target.

use wgpu::{CompareFunction, PrimitiveTopology};

use super::{Gpu, device::Slot};
use crate::kernel::{blit, draw, print};

/// The first bind group of the canvas's pipelines, and of a picture's.
pub const CANVAS_SLOTS: [Slot; 3] = [Slot::Uniform, Slot::ReadOnly, Slot::ReadOnly];
pub const PICTURE_SLOTS: [Slot; 1] = [Slot::Uniform];
pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub struct Pipelines {
    pub format: wgpu::TextureFormat,
    pub ground: wgpu::RenderPipeline,
    pub stamps: wgpu::RenderPipeline,
    pub seal: wgpu::RenderPipeline,
    pub picture: wgpu::RenderPipeline,
    /// With these, every one of the pipelines is for a pass that has depths.
    pub print: Option<PrintPipelines>,
}

pub struct PrintPipelines {
    pub shadow: wgpu::RenderPipeline,
    pub opaque: wgpu::RenderPipeline,
    pub sheer: wgpu::RenderPipeline,
    pub fringes: wgpu::RenderPipeline,
}

/// How a pipeline meets what is there already.
#[derive(Clone, Copy)]
struct Manner {
    blends: bool,
    /// It is drawn where it is in front, and if it does not blend it hides what comes later.
    tests_depth: bool,
    topology: PrimitiveTopology,
}

const REPLACING: Manner = Manner { blends: false, tests_depth: false, topology: PrimitiveTopology::TriangleStrip };
const OVER: Manner = Manner { blends: true, ..REPLACING };

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, has_depths: bool) -> Self {
        let device = &gpu.device;
        let pipeline = |module: &wgpu::ShaderModule, [vertex, fragment]: [&str; 2], groups: &[_], manner: Manner| {
            let blend = manner.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&gpu.pipeline_layout(groups)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
                }),
                primitive: wgpu::PrimitiveState { topology: manner.topology, ..Default::default() },
                depth_stencil: has_depths.then(|| wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(manner.tests_depth && !manner.blends),
                    depth_compare: Some(if manner.tests_depth {
                        CompareFunction::LessEqual
                    } else {
                        CompareFunction::Always
                    }),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let draw_module = &gpu.shader(draw::SOURCE);
        let view = Some(&gpu.slots(wgpu::ShaderStages::VERTEX_FRAGMENT, &CANVAS_SLOTS));
        let cells = Some(&draw::bind_groups::BindGroup1::get_bind_group_layout(device));
        let layer = Some(&draw::bind_groups::BindGroup2::get_bind_group_layout(device));
        let blit_module = &gpu.shader(blit::SOURCE);
        let place = Some(&gpu.slots(wgpu::ShaderStages::VERTEX_FRAGMENT, &PICTURE_SLOTS));
        let texture = Some(&blit::bind_groups::BindGroup1::get_bind_group_layout(device));
        let fabric = Some(&print::bind_groups::BindGroup1::get_bind_group_layout(device));
        let print = has_depths.then(|| {
            let (module, groups) = (&gpu.shader(print::SOURCE), &[view, fabric]);
            let [quad, fringe] =
                [print::ENTRY_PLACE_QUAD, print::ENTRY_PLACE_FRINGE].map(|it| [it, print::ENTRY_PAINT_FACET]);
            let topology = PrimitiveTopology::TriangleList;
            PrintPipelines {
                shadow: pipeline(module, [print::ENTRY_COVER, print::ENTRY_PAINT_SHADOW], groups, OVER),
                opaque: pipeline(module, quad, groups, Manner { tests_depth: true, topology, ..REPLACING }),
                sheer: pipeline(module, quad, groups, Manner { topology, ..OVER }),
                fringes: pipeline(module, fringe, groups, Manner { tests_depth: true, ..OVER }),
            }
        });
        Self {
            format,
            ground: pipeline(draw_module, [draw::ENTRY_COVER, draw::ENTRY_PAINT_GROUND], &[view, cells], REPLACING),
            stamps: pipeline(
                draw_module,
                [draw::ENTRY_PLACE_STAMP, draw::ENTRY_PAINT_STAMP],
                &[view, None, layer],
                OVER,
            ),
            seal: pipeline(draw_module, [draw::ENTRY_COVER, draw::ENTRY_PAINT_SEAL], &[view], REPLACING),
            picture: pipeline(blit_module, [blit::ENTRY_COVER, blit::ENTRY_COPY], &[place, texture], OVER),
            print,
        }
    }
}
