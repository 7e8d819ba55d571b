//! The render pipelines for one format of target.

use super::{Gpu, device::Slot};
use crate::kernel::{blit, draw};

/// The first bind group of the canvas's pipelines, and of a picture's.
pub const CANVAS_SLOTS: [Slot; 3] = [Slot::Uniform, Slot::ReadOnly, Slot::ReadOnly];
pub const PICTURE_SLOTS: [Slot; 1] = [Slot::Uniform];

pub struct Pipelines {
    pub format: wgpu::TextureFormat,
    pub ground: wgpu::RenderPipeline,
    pub stamps: wgpu::RenderPipeline,
    pub seal: wgpu::RenderPipeline,
    pub picture: wgpu::RenderPipeline,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let pipeline = |module: &wgpu::ShaderModule, [vertex, fragment]: [&str; 2], groups: &[_], blend| {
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
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let over = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let draw_module = &gpu.shader(draw::SOURCE);
        let view = Some(&gpu.slots(wgpu::ShaderStages::VERTEX_FRAGMENT, &CANVAS_SLOTS));
        let cells = Some(&draw::bind_groups::BindGroup1::get_bind_group_layout(device));
        let layer = Some(&draw::bind_groups::BindGroup2::get_bind_group_layout(device));
        let blit_module = &gpu.shader(blit::SOURCE);
        let place = Some(&gpu.slots(wgpu::ShaderStages::VERTEX_FRAGMENT, &PICTURE_SLOTS));
        let texture = Some(&blit::bind_groups::BindGroup1::get_bind_group_layout(device));
        Self {
            format,
            ground: pipeline(draw_module, [draw::ENTRY_COVER, draw::ENTRY_PAINT_GROUND], &[view, cells], None),
            stamps: pipeline(
                draw_module,
                [draw::ENTRY_PLACE_STAMP, draw::ENTRY_PAINT_STAMP],
                &[view, None, layer],
                over,
            ),
            seal: pipeline(draw_module, [draw::ENTRY_COVER, draw::ENTRY_PAINT_SEAL], &[view], None),
            picture: pipeline(blit_module, [blit::ENTRY_COVER, blit::ENTRY_COPY], &[place, texture], over),
        }
    }
}
