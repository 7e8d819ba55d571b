//! The field's pixels, painted by the engine's own function in a fragment shader and in a compute shader. Cards made
//! for computing have little raster hardware, and this shows what painting in the render pass costs them.

use anyhow::{Context, Result};
use glyphloom::{
    Player,
    internals::{
        Bench, Place,
        gpu::{cell_texture, view_of},
        kernel::draw,
    },
};

const KERNEL: &str = "
@group(0) @binding(7) var canvas: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(16, 16)
fn paint_in_compute(@builtin(global_invocation_id) id: vec3u) {
    textureStore(canvas, id.xy, ground_colour(vec2f(id.xy) + 0.5));
}";

/// Milliseconds in the render pass, and in compute. The show must be a field with no readout.
pub fn time(bench: &mut Bench) -> Result<[f64; 2]> {
    let Player { stage, engine, .. } = &mut bench.player;
    let region = stage.scene.viewport.whole();
    let frame = stage.frame(1.0);
    let cells = engine.stamps(frame)?.cells;
    let engine = engine.as_gpu().context("the job needs the GPU engine")?;
    let gpu = engine.gpu.clone();
    let in_the_pass = super::median_ms(15, || engine.paint_offscreen(frame, region).and_then(|()| gpu.wait(None)))?;

    let [width, height] = region.size;
    let canvas = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::STORAGE_BINDING,
        view_formats: &[],
    });
    let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &gpu.shader(&[draw::SOURCE, KERNEL].concat()),
        entry_point: Some("paint_in_compute"),
        compilation_options: Default::default(),
        cache: None,
    });
    let view = gpu.uniform("view", &view_of(frame, region, &Place::upright(region.size), true));
    let canvas = canvas.create_view(&Default::default());
    let entries = [
        wgpu::BindGroupEntry { binding: 0, resource: view.as_entire_binding() },
        wgpu::BindGroupEntry { binding: 7, resource: wgpu::BindingResource::TextureView(&canvas) },
    ];
    let layout = &pipeline.get_bind_group_layout(0);
    let target = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
    let cells = gpu.filled("cells", &cells)?;
    let tiles = frame.cells().context("the job has no field")?;
    let tiles = cell_texture(&gpu, tiles)?;
    let resources = [cells.as_entire_binding(), wgpu::BindingResource::TextureView(&tiles)];
    let field = gpu.bind(&pipeline.get_bind_group_layout(1), resources);
    let in_compute = super::median_ms(15, || {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &target, &[]);
        pass.set_bind_group(1, &field, &[]);
        pass.dispatch_workgroups(width.div_ceil(16), height.div_ceil(16), 1);
        drop(pass);
        gpu.wait(Some(gpu.queue.submit([encoder.finish()])))
    })?;
    Ok([in_the_pass, in_compute])
}
