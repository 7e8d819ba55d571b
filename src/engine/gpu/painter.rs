//! The render pass: the ground in one triangle, then an instanced draw for each layer of stamps.

use std::sync::Arc;

use anyhow::Result;

use super::{
    Commands, Gpu,
    simulation::Simulation,
    textures::{AtlasTexture, cell_texture},
};
use crate::{
    atlas::Atlas,
    kernel::{
        Stamp, View,
        draw::{self, bind_groups},
    },
    scene::{CellTiles, Region},
    stage::Frame,
};

/// Something to paint into. Its format must not be sRGB, because blending is done on encoded values.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub view: &'a wgpu::TextureView,
    pub format: wgpu::TextureFormat,
    /// Whether alpha is 1 everywhere, as a window needs, or the glyphs' cover.
    pub opaque: bool,
}

struct BoundLayer {
    atlas: AtlasTexture,
    stamps: wgpu::Buffer,
    group: bind_groups::BindGroup1,
    instances: u32,
}

struct Ground {
    tiles: Option<Arc<CellTiles>>,
    cells: wgpu::Buffer,
    group: bind_groups::BindGroup0,
}

pub struct Painter {
    view: wgpu::Buffer,
    sampler: wgpu::Sampler,
    ground: Ground,
    /// The frame's own layers, then the cloth.
    layers: [Option<BoundLayer>; 3],
    /// The ground's pipeline and the stamps', for each format met so far.
    pipelines: Vec<(wgpu::TextureFormat, [wgpu::RenderPipeline; 2])>,
}

impl Painter {
    pub fn new(gpu: &Gpu, cells: &wgpu::Buffer) -> Result<Self> {
        let view = gpu.uniform::<View>("view");
        let ground = Ground::new(gpu, &view, cells, None)?;
        Ok(Self { view, sampler: gpu.bilinear(), ground, layers: Default::default(), pipelines: Vec::new() })
    }

    /// Uploads whatever has changed since the last frame.
    pub fn prepare(&mut self, commands: &mut Commands, simulation: &Simulation, frame: &Frame) -> Result<()> {
        let same_tiles = self.ground.tiles.as_ref().map(Arc::as_ptr) == frame.cells.as_ref().map(Arc::as_ptr);
        if !same_tiles || self.ground.cells != simulation.cells {
            self.ground = Ground::new(&commands.gpu, &self.view, &simulation.cells, frame.cells.clone())?;
        }
        for (index, layer) in frame.layers.iter().enumerate() {
            let fits = |stamps: &&wgpu::Buffer| stamps.size() >= size_of_val(&layer.stamps[..]) as u64;
            let stamps = match self.layers[index].as_ref().map(|bound| &bound.stamps).filter(fits) {
                Some(stamps) => stamps.clone(),
                None if layer.atlas.is_none() => continue,
                None => commands.gpu.storage::<Stamp>("stamps", layer.stamps.capacity())?,
            };
            commands.write(&stamps, &layer.stamps);
            self.bind(&commands.gpu, index, layer.atlas.as_ref(), &stamps, layer.stamps.len() as u32)?;
        }
        let atlas = frame.sheet.as_ref().map(|sheet| &sheet.atlas);
        self.bind(&commands.gpu, frame.layers.len(), atlas, &simulation.stamps, simulation.glyph_count())
    }

    fn bind(
        &mut self,
        gpu: &Gpu,
        index: usize,
        atlas: Option<&Arc<Atlas>>,
        stamps: &wgpu::Buffer,
        count: u32,
    ) -> Result<()> {
        let earlier = self.layers[index].take();
        let Some(atlas) = atlas else { return Ok(()) };
        let instances = count * atlas.pieces;
        let atlas = match earlier.filter(|it| Arc::ptr_eq(&it.atlas.source, atlas)) {
            Some(same) if same.stamps == *stamps => {
                self.layers[index] = Some(BoundLayer { instances, ..same });
                return Ok(());
            }
            Some(earlier) => earlier.atlas,
            None => AtlasTexture::new(gpu, atlas)?,
        };
        let bindings = bind_groups::BindGroupLayout1 {
            stamps: stamps.as_entire_buffer_binding(),
            placements: atlas.placements.as_entire_buffer_binding(),
            atlas: &atlas.view,
            bilinear: &self.sampler,
        };
        let group = bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
        self.layers[index] = Some(BoundLayer { atlas, stamps: stamps.clone(), group, instances });
        Ok(())
    }

    pub fn paint(&mut self, commands: &mut Commands, frame: &Frame, region: Region, target: Target) {
        let known = self.pipelines.iter().position(|(format, _)| *format == target.format).unwrap_or_else(|| {
            self.pipelines.push((target.format, pipelines(&commands.gpu.device, target.format)));
            self.pipelines.len() - 1
        });
        let [ground_pipeline, stamp_pipeline] = &self.pipelines[known].1;
        let [red, green, blue, _] = frame.background.channels();
        let view = View {
            ground: [red, green, blue, f32::from(target.opaque)],
            origin: region.origin.map(|it| it as f32),
            size: region.size.map(|it| it as f32),
            cell: frame.cells.as_ref().map_or([1, 1], |tiles| tiles.size),
            stride: frame.params.field.stride,
            brightness: frame.brightness,
        };
        commands.write(&self.view, &[view]);

        let [r, g, b] = [red, green, blue].map(|channel| f64::from(channel * frame.brightness));
        let clear = wgpu::Color { r, g, b, a: f64::from(target.opaque) };
        let mut pass = begin_pass(commands.encoder(), target.view, wgpu::LoadOp::Clear(clear));
        pass.set_viewport(0.0, 0.0, view.size[0], view.size[1], 0.0, 1.0);
        self.ground.group.set(&mut pass);
        if frame.cells.is_some() {
            pass.set_pipeline(ground_pipeline);
            pass.draw(0..3, 0..1);
        }
        pass.set_pipeline(stamp_pipeline);
        for layer in self.layers.iter().flatten() {
            layer.group.set(&mut pass);
            pass.draw(0..4, 0..layer.instances);
        }
    }
}

impl Ground {
    fn new(gpu: &Gpu, view: &wgpu::Buffer, cells: &wgpu::Buffer, tiles: Option<Arc<CellTiles>>) -> Result<Self> {
        let bindings = bind_groups::BindGroupLayout0 {
            view: view.as_entire_buffer_binding(),
            cells: cells.as_entire_buffer_binding(),
            cell_tiles: &cell_texture(gpu, tiles.as_deref())?,
        };
        let group = bind_groups::BindGroup0::from_bindings(&gpu.device, bindings);
        Ok(Self { tiles, cells: cells.clone(), group })
    }
}

fn pipelines(device: &wgpu::Device, format: wgpu::TextureFormat) -> [wgpu::RenderPipeline; 2] {
    let module = draw::create_shader_module(device);
    let ground_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(&bind_groups::BindGroup0::get_bind_group_layout(device))],
        ..Default::default()
    });
    let over = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING), ..format.into() };
    let stamp_entries = [draw::ENTRY_PLACE_STAMP, draw::ENTRY_PAINT_STAMP];
    [
        pipeline(device, &module, &ground_layout, [draw::ENTRY_COVER, draw::ENTRY_PAINT_GROUND], format.into()),
        pipeline(device, &module, &draw::create_pipeline_layout(device), stamp_entries, over),
    ]
}

pub fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    [vertex, fragment]: [&str; 2],
    target: wgpu::ColorTargetState,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: Some(layout),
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
            targets: &[Some(target)],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}
