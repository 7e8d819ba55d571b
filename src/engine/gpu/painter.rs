//! The render pass. For each panel of a window it draws the ground in one triangle, then each layer of stamps in one
//! instanced draw. A turned panel is painted turned, so only an enlarged one needs a picture in between.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::Zeroable;

use super::{
    Commands, Gpu, PIXEL_FORMAT,
    cloth::GlyphBuffers,
    device::binding,
    is_same,
    pipelines::{CANVAS_SLOTS, PICTURE_SLOTS, Pipelines},
    textures::{AtlasTexture, cell_texture},
};
use crate::{
    atlas::Atlas,
    engine::Place,
    kernel::{Blit, Stamp, View, blit, draw::bind_groups},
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

/// A texture that can be painted into, and then laid on a target.
#[derive(Clone)]
pub struct Picture {
    pub size: [u32; 2],
    pub texture: wgpu::Texture,
    pub view: wgpu::TextureView,
    group: blit::bind_groups::BindGroup1,
}

impl Picture {
    pub fn target(&self, opaque: bool) -> Target<'_> {
        Target { view: &self.view, format: PIXEL_FORMAT, opaque }
    }
}

pub enum Drawing<'a> {
    /// A region of the canvas, at its own size.
    Canvas(Region, Place),
    /// A picture of the canvas, which hides what is under it.
    Picture(&'a Picture, Place),
    /// A picture that is blended by its own alpha.
    Overlay(&'a Picture, Place),
    /// The pixel that proves a readback fresh.
    Seal([u32; 2]),
}

struct BoundLayer {
    atlas: AtlasTexture,
    stamps: wgpu::Buffer,
    group: bind_groups::BindGroup2,
    instances: u32,
}

struct Ground {
    tiles: Option<Arc<CellTiles>>,
    cells: wgpu::Buffer,
    group: bind_groups::BindGroup1,
}

pub struct Painter {
    canvas_group: wgpu::BindGroup,
    picture_group: wgpu::BindGroup,
    sampler: wgpu::Sampler,
    ground: Option<Ground>,
    /// The frame's own layers, then the cloth.
    layers: [Option<BoundLayer>; 3],
    /// For each format met so far.
    pipelines: Vec<Pipelines>,
}

impl Painter {
    pub fn new(commands: &Commands) -> Self {
        let gpu = &commands.gpu;
        let layout = |slots| gpu.slots(wgpu::ShaderStages::VERTEX_FRAGMENT, slots);
        let view = [binding::<View>(&commands.uniforms), commands.ledger.as_entire_binding()];
        Self {
            canvas_group: gpu.bind(&layout(&CANVAS_SLOTS), view),
            picture_group: gpu.bind(&layout(&PICTURE_SLOTS), [binding::<Blit>(&commands.uniforms)]),
            sampler: gpu.bilinear(),
            ground: None,
            layers: Default::default(),
            pipelines: vec![Pipelines::new(gpu, PIXEL_FORMAT)],
        }
    }

    pub fn picture(&self, gpu: &Gpu, size: [u32; 2]) -> Result<Picture> {
        let texture = gpu.texture("picture", [size[0], size[1], 1])?;
        let view = texture.create_view(&Default::default());
        let bindings = blit::bind_groups::BindGroupLayout1 { picture: &view, bilinear: &self.sampler };
        let group = blit::bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
        Ok(Picture { size, texture, view, group })
    }

    /// Uploads whatever has changed since the last frame.
    pub fn prepare(
        &mut self,
        commands: &mut Commands,
        cells: &wgpu::Buffer,
        glyphs: &GlyphBuffers,
        frame: &Frame,
    ) -> Result<()> {
        if !self.ground.as_ref().is_some_and(|it| is_same(&it.tiles, &frame.cells) && it.cells == *cells) {
            self.ground = frame.cells.as_ref().map(|tiles| Ground::new(&commands.gpu, cells, tiles)).transpose()?;
        }
        for (index, layer) in frame.layers.iter().enumerate() {
            let fits = |stamps: &&wgpu::Buffer| stamps.size() >= size_of_val(&layer.stamps[..]) as u64;
            let stamps = match self.layers[index].as_ref().map(|bound| &bound.stamps).filter(fits) {
                Some(stamps) => stamps.clone(),
                None if layer.atlas.is_none() => continue,
                None => commands.gpu.storage::<Stamp>("stamps", layer.stamps.capacity())?,
            };
            commands.write(&stamps, 0, &layer.stamps);
            self.bind(&commands.gpu, index, layer.atlas.as_ref(), &stamps, layer.stamps.len() as u32)?;
        }
        let atlas = frame.sheet.as_ref().map(|sheet| &sheet.atlas);
        self.bind(&commands.gpu, frame.layers.len(), atlas, &glyphs.stamps, glyphs.count)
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
        let bindings = bind_groups::BindGroupLayout2 {
            stamps: stamps.as_entire_buffer_binding(),
            placements: atlas.placements.as_entire_buffer_binding(),
            atlas: &atlas.view,
            bilinear: &self.sampler,
        };
        let group = bind_groups::BindGroup2::from_bindings(&gpu.device, bindings);
        self.layers[index] = Some(BoundLayer { atlas, stamps: stamps.clone(), group, instances });
        Ok(())
    }

    /// Clears a target to the background and draws on it, in one pass. Returns the pass's serial number.
    pub fn paint(&mut self, commands: &mut Commands, frame: &Frame, target: Target, drawings: &[Drawing]) -> u32 {
        let known = self.pipelines.iter().position(|it| it.format == target.format).unwrap_or(self.pipelines.len());
        if known == self.pipelines.len() {
            self.pipelines.push(Pipelines::new(&commands.gpu, target.format));
        }
        let pipelines = &self.pipelines[known];
        let serial = commands.begin();
        let slot = |drawing: &Drawing| match drawing {
            Drawing::Canvas(source, place) => commands.uniform(&view_of(frame, *source, place, target.opaque)),
            Drawing::Picture(picture, place) => commands.uniform(&blit_of(picture, place, 1.0)),
            Drawing::Overlay(picture, place) => commands.uniform(&blit_of(picture, place, 0.0)),
            Drawing::Seal(_) => commands.uniform(&View { serial, ..View::zeroed() }),
        };
        let offsets: Vec<u32> = drawings.iter().map(slot).collect();

        let [r, g, b, _] = frame.background.channels().map(|channel| f64::from(channel * frame.brightness));
        let mut pass = commands.render("paint", target.view, wgpu::Color { r, g, b, a: f64::from(target.opaque) });
        for (drawing, offset) in drawings.iter().zip(offsets) {
            match drawing {
                Drawing::Canvas(_, place) => {
                    confine(&mut pass, place.part);
                    pass.set_bind_group(0, &self.canvas_group, &[offset]);
                    self.paint_canvas(&mut pass, pipelines);
                }
                Drawing::Picture(picture, place) | Drawing::Overlay(picture, place) => {
                    confine(&mut pass, place.part);
                    pass.set_pipeline(&pipelines.picture);
                    pass.set_bind_group(0, &self.picture_group, &[offset]);
                    picture.group.set(&mut pass);
                    pass.draw(0..3, 0..1);
                }
                Drawing::Seal(origin) => {
                    confine(&mut pass, Region { origin: *origin, size: [1, 1] });
                    pass.set_pipeline(&pipelines.seal);
                    pass.set_bind_group(0, &self.canvas_group, &[offset]);
                    pass.draw(0..3, 0..1);
                }
            }
        }
        serial
    }

    fn paint_canvas(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        if let Some(ground) = &self.ground {
            pass.set_pipeline(&pipelines.ground);
            ground.group.set(pass);
            pass.draw(0..3, 0..1);
        }
        pass.set_pipeline(&pipelines.stamps);
        for layer in self.layers.iter().flatten() {
            layer.group.set(pass);
            pass.draw(0..4, 0..layer.instances);
        }
    }
}

impl Ground {
    fn new(gpu: &Gpu, cells: &wgpu::Buffer, tiles: &Arc<CellTiles>) -> Result<Self> {
        let cell_tiles = &cell_texture(gpu, tiles)?;
        let bindings = bind_groups::BindGroupLayout1 { cells: cells.as_entire_buffer_binding(), cell_tiles };
        let group = bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
        Ok(Self { tiles: Some(tiles.clone()), cells: cells.clone(), group })
    }
}

fn confine(pass: &mut wgpu::RenderPass, Region { origin: [x, y], size: [width, height] }: Region) {
    pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
    pass.set_scissor_rect(x, y, width, height);
}

pub fn view_of(frame: &Frame, source: Region, place: &Place, opaque: bool) -> View {
    let [red, green, blue, _] = frame.background.channels();
    let cell = frame.cells.as_ref().map_or([1.0; 2], |tiles| tiles.size.map(|side| side as f32));
    let corner = place.source_offset([0.0; 2]);
    View {
        ground: [red, green, blue, f32::from(opaque)],
        origin: [0, 1].map(|axis| source.centre()[axis] + corner[axis]),
        axis: place.axis,
        centre: place.part.centre(),
        to_clip: [2.0 / place.part.size[0] as f32, -2.0 / place.part.size[1] as f32],
        cell,
        per_cell: cell.map(f32::recip),
        stride: frame.params.field.stride,
        brightness: frame.brightness,
        ..View::zeroed()
    }
}

fn blit_of(picture: &Picture, place: &Place, least_alpha: f32) -> Blit {
    let squared = place.axis[0].powi(2) + place.axis[1].powi(2);
    let per_texel = picture.size.map(|side| (side as f32).recip());
    Blit { centre: place.centre, inverse: place.axis.map(|part| part / squared), per_texel, least_alpha, padding: 0 }
}
