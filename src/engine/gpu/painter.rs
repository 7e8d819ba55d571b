//! The render pass. For each panel of a window it draws the ground in one triangle, then each layer of stamps in one
//! instanced draw. A turned panel is painted turned, so only an enlarged one needs a picture in between.

use std::{ops::Range, sync::Arc};

use anyhow::Result;
use bytemuck::Zeroable;

use super::{
    Commands, Gpu, PIXEL_FORMAT,
    cloth::GlyphBuffers,
    device::binding,
    mirror::Mirror,
    pipelines::{CANVAS_SLOTS, DEPTH_FORMAT, PICTURE_SLOTS, Pipelines},
    print::BoundPrint,
    surface::SurfaceBuffers,
    textures::{AtlasTexture, cell_texture},
};
use crate::{
    atlas::Atlas,
    colour::{self, Pixel},
    engine::Place,
    kernel::{Blit, Stamp, View, blit, draw::bind_groups},
    scene::dyes,
    scene::{CellTiles, Region},
    stage::{Frame, Layer},
};

/// A wall's outputs may be of several sizes, and each needs depths of its own.
const DEPTH_SIZES: usize = 4;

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
    instances: Range<u32>,
}

struct Ground {
    tiles: Arc<CellTiles>,
    cells: wgpu::Buffer,
    group: bind_groups::BindGroup1,
}

pub struct Painter {
    canvas_group: wgpu::BindGroup,
    picture_group: wgpu::BindGroup,
    sampler: wgpu::Sampler,
    /// Two matrices for each dye: for tiles of shares, and for those with their own colours.
    dyes: Mirror<[[Pixel; 4]; 2]>,
    stamps: Mirror<Stamp>,
    ground: Option<Ground>,
    layers: Vec<BoundLayer>,
    /// A fabric, and how many of the layers lie behind it.
    print: Option<(BoundPrint, usize)>,
    /// For each size of target that a fabric has lately been painted into.
    depths: Vec<wgpu::TextureView>,
    /// For each format met so far, with depth and without.
    pipelines: Vec<Pipelines>,
}

impl Painter {
    pub fn new(commands: &Commands) -> Result<Self> {
        let gpu = &commands.gpu;
        let layout = gpu.slots(wgpu::ShaderStages::VERTEX_FRAGMENT, &PICTURE_SLOTS);
        let dyes = Mirror::new(gpu, "dyes", 0)?;
        Ok(Self {
            canvas_group: bind_canvas(commands, &dyes.buffer),
            picture_group: gpu.bind(&layout, [binding::<Blit>(&commands.uniforms)]),
            sampler: gpu.bilinear(),
            dyes,
            stamps: Mirror::new(gpu, "stamps", 0)?,
            ground: None,
            layers: Vec::new(),
            print: None,
            depths: Vec::new(),
            pipelines: vec![Pipelines::new(gpu, PIXEL_FORMAT, false)],
        })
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
        surface: Option<&SurfaceBuffers>,
        frame: &Frame,
    ) -> Result<()> {
        if !self.dyes.holds(frame.dyes.len()) {
            self.dyes = Mirror::new(&commands.gpu, "dyes", frame.dyes.len())?;
            self.canvas_group = bind_canvas(commands, &self.dyes.buffer);
        }
        let matrices: Vec<_> =
            frame.dyes.iter().map(|dye| [false, true].map(|own| dye.matrix(own).map(colour::pack))).collect();
        self.dyes.update(commands, &matrices);
        if !self.stamps.holds(frame.stamps.len()) {
            self.stamps = Mirror::new(&commands.gpu, "stamps", frame.stamps.capacity())?;
        }
        self.stamps.update(commands, &frame.stamps);

        let mut earlier_ground = self.ground.take();
        let mut earlier_print = self.print.take();
        let mut earlier_layers = std::mem::take(&mut self.layers);
        for layer in &frame.layers {
            let (atlas, stamps, range) = match layer {
                Layer::Cells(tiles) => {
                    let same = earlier_ground.take().filter(|it| Arc::ptr_eq(&it.tiles, tiles) && it.cells == *cells);
                    self.ground = Some(same.map_or_else(|| Ground::new(&commands.gpu, cells, tiles), Ok)?);
                    continue;
                }
                Layer::Stamps { atlas, range, .. } => {
                    (atlas, &self.stamps.buffer, range.start as u32..range.end as u32)
                }
                Layer::Cloth(_) if let Some(surface) = surface => {
                    let same = earlier_print.take().map(|(print, _)| print).filter(|print| print.is_of(surface));
                    let mut print =
                        same.map_or_else(|| BoundPrint::new(&commands.gpu, surface, &self.sampler, frame), Ok)?;
                    print.update(commands, frame);
                    self.print = Some((print, self.layers.len()));
                    continue;
                }
                Layer::Cloth(sheet) => (&sheet.atlas, &glyphs.stamps, 0..glyphs.count),
            };
            let earlier = earlier_layers.iter().position(|it| Arc::ptr_eq(&it.atlas.source, atlas));
            let bound =
                self.bind(&commands.gpu, earlier.map(|index| earlier_layers.swap_remove(index)), atlas, stamps)?;
            self.layers.push(BoundLayer { instances: range.start * atlas.pieces..range.end * atlas.pieces, ..bound });
        }
        Ok(())
    }

    fn bind(
        &self,
        gpu: &Gpu,
        earlier: Option<BoundLayer>,
        atlas: &Arc<Atlas>,
        stamps: &wgpu::Buffer,
    ) -> Result<BoundLayer> {
        let atlas = match earlier {
            Some(same) if same.stamps == *stamps => return Ok(same),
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
        Ok(BoundLayer { atlas, stamps: stamps.clone(), group, instances: 0..0 })
    }

    /// Only a fabric needs depth.
    fn depths_for(&mut self, gpu: &Gpu, target: Target) -> Option<wgpu::TextureView> {
        if self.print.is_none() {
            self.depths.clear();
            return None;
        }
        let size = target.view.texture().size();
        let known = self.depths.iter().position(|view| view.texture().size() == size);
        let view = known.map(|index| self.depths.remove(index)).unwrap_or_else(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
            gpu.texture_of("depths", size, DEPTH_FORMAT, usage).create_view(&Default::default())
        });
        self.depths.truncate(DEPTH_SIZES - 1);
        self.depths.insert(0, view.clone());
        Some(view)
    }

    /// Clears a target to the background and draws on it, in one pass. Returns the pass's serial number.
    pub fn paint(&mut self, commands: &mut Commands, frame: &Frame, target: Target, drawings: &[Drawing]) -> u32 {
        let depths = self.depths_for(&commands.gpu, target);
        let suits = |it: &Pipelines| it.format == target.format && it.print.is_some() == depths.is_some();
        let known = self.pipelines.iter().position(suits).unwrap_or(self.pipelines.len());
        if known == self.pipelines.len() {
            self.pipelines.push(Pipelines::new(&commands.gpu, target.format, depths.is_some()));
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
        let mut pass = commands.render(
            "paint",
            target.view,
            depths.as_ref(),
            wgpu::Color { r, g, b, a: f64::from(target.opaque) },
        );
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
        let (behind, in_front) = self.layers.split_at(self.print.as_ref().map_or(0, |(_, behind)| *behind));
        paint_stamps(pass, pipelines, behind);
        if let Some(((print, _), pipelines)) = self.print.as_ref().zip(pipelines.print.as_ref()) {
            print.paint(pass, pipelines);
        }
        paint_stamps(pass, pipelines, in_front);
    }
}

fn paint_stamps(pass: &mut wgpu::RenderPass, pipelines: &Pipelines, layers: &[BoundLayer]) {
    for layer in layers {
        pass.set_pipeline(&pipelines.stamps);
        layer.group.set(pass);
        pass.draw(0..4, layer.instances.clone());
    }
}

impl Ground {
    fn new(gpu: &Gpu, cells: &wgpu::Buffer, tiles: &Arc<CellTiles>) -> Result<Self> {
        let cell_tiles = &cell_texture(gpu, tiles)?;
        let bindings = bind_groups::BindGroupLayout1 { cells: cells.as_entire_buffer_binding(), cell_tiles };
        let group = bind_groups::BindGroup1::from_bindings(&gpu.device, bindings);
        Ok(Self { tiles: tiles.clone(), cells: cells.clone(), group })
    }
}

fn bind_canvas(commands: &Commands, dyes: &wgpu::Buffer) -> wgpu::BindGroup {
    let layout = commands.gpu.slots(wgpu::ShaderStages::VERTEX_FRAGMENT, &CANVAS_SLOTS);
    let resources =
        [binding::<View>(&commands.uniforms), commands.ledger.as_entire_binding(), dyes.as_entire_binding()];
    commands.gpu.bind(&layout, resources)
}

fn confine(pass: &mut wgpu::RenderPass, Region { origin: [x, y], size: [width, height] }: Region) {
    pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
    pass.set_scissor_rect(x, y, width, height);
}

pub fn view_of(frame: &Frame, source: Region, place: &Place, opaque: bool) -> View {
    let [red, green, blue, _] = frame.background.channels();
    let cell = frame.cells().map_or([1.0; 2], |tiles| tiles.size.map(|side| side as f32));
    let corner = place.source_offset([0.0; 2]);
    let art = frame.cells().map_or(&[][..], |tiles| &tiles.art);
    let own_colours = art.iter().rev().fold(0, |bits, art| bits << 1 | u64::from(art.has_own_colours()));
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
        head_ink: frame.cell_ink(dyes::HEAD),
        cell_inks: [dyes::CALM, dyes::LINE, dyes::STRONG, dyes::TRAIL].map(|dye| frame.cell_ink(dye)),
        own_colours: [own_colours as u32, (own_colours >> 32) as u32, 0, 0],
        ..View::zeroed()
    }
}

fn blit_of(picture: &Picture, place: &Place, least_alpha: f32) -> Blit {
    let squared = place.axis[0].powi(2) + place.axis[1].powi(2);
    let per_texel = picture.size.map(|side| (side as f32).recip());
    Blit { centre: place.centre, inverse: place.axis.map(|part| part / squared), per_texel, least_alpha, padding: 0 }
}
