//! Help, statistics and the answer prompt. One text buffer serves both engines: glyphon draws it on the GPU, and
//! the same glyph pictures are blended by hand on the CPU.

use anyhow::Result;
use glyphon::{
    Attrs, Buffer, Cache, Color, ColorMode, ContentType, CustomGlyph, Family, Metrics, RasterizedCustomGlyph,
    Resolution, Shaping, TextArea, TextAtlas, TextBounds, TextRenderer,
};

use super::plan::Panel;
use crate::{
    colour::Pixel,
    engine::gpu::{Gpu, Target, begin_pass},
    scene::Viewport,
    text::fonts::{self, Library},
};

const INK: Color = Color::rgb(0xe8, 0xe6, 0xdf);
const CARD: Color = Color::rgba(0x0b, 0x0b, 0x12, 0xe6);

#[derive(Clone, Copy)]
pub enum Place {
    /// The top left of one engine's picture.
    Corner(usize),
    /// The bottom centre of every picture, in larger type.
    Prompt,
}

struct Note {
    text: String,
    viewport: Viewport,
    buffer: Buffer,
    /// The card behind the text, in the canvas.
    corner: [i32; 2],
    size: [i32; 2],
    padding: i32,
}

/// A corner for each engine, then the prompt.
#[derive(Default)]
pub struct Overlay([Option<Note>; 3]);

impl Overlay {
    /// Shows a text, or nothing if it is empty. Returns whether anything changed.
    pub fn set(&mut self, place: Place, text: &str, viewport: Viewport) -> bool {
        let (slot, size) = match place {
            Place::Corner(engine) => (&mut self.0[engine], 13.0),
            Place::Prompt => (&mut self.0[2], 22.0),
        };
        if slot.as_ref().map_or(text.is_empty(), |note| (&*note.text, note.viewport) == (text, viewport)) {
            return false;
        }
        *slot = (!text.is_empty()).then(|| {
            let size = viewport.device(size).min(96.0);
            let mut buffer = shape(text, size, viewport.size[0] as f32 - 4.0 * size);
            if buffer.layout_runs().flat_map(|run| run.glyphs).any(|glyph| glyph.glyph_id == 0)
                && fonts::library().scan()
            {
                buffer = shape(text, size, viewport.size[0] as f32 - 4.0 * size);
            }
            let width = buffer.layout_runs().map(|run| run.line_w).fold(0.0, f32::max);
            let height = buffer.layout_runs().count() as f32 * buffer.metrics().line_height;
            let (padding, canvas) = (size as i32, viewport.size.map(|side| side as i32));
            let size = [width, height].map(|side| side as i32 + 2 * padding);
            let corner = match place {
                Place::Corner(_) => [padding; 2],
                Place::Prompt => [(canvas[0] - size[0]) / 2, canvas[1] - size[1] - padding],
            };
            Note { text: text.into(), viewport, buffer, corner, size, padding }
        });
        true
    }

    /// The notes on a panel, each with its corner there.
    fn notes(&mut self, panel: &Panel) -> impl Iterator<Item = (&mut Note, [i32; 2])> {
        let shown = self.0.iter_mut().enumerate().filter(|(slot, _)| *slot == 2 || *slot == panel.engine);
        shown.filter_map(|(_, note)| note.as_mut()).map(|note| {
            let corner = [0, 1].map(|axis| note.corner[axis] - panel.source.origin[axis] as i32);
            (note, corner)
        })
    }

    pub fn paint(&mut self, panel: &Panel, pixels: &mut [Pixel]) {
        let [width, height] = panel.source.size.map(|side| side as i32);
        let mut fill = |[left, top]: [i32; 2], size: [i32; 2], colour: Color| {
            let (alpha, columns) =
                (u32::from(colour.a()), left.clamp(0, width) as usize..(left + size[0]).clamp(0, width) as usize);
            let mix =
                |under: Pixel, mask: u32| (((colour.0 & mask) * alpha + (under & mask) * (256 - alpha)) >> 8) & mask;
            for y in top.max(0)..height.min(top + size[1]) {
                let row = &mut pixels[y as usize * width as usize..][columns.clone()];
                row.iter_mut().for_each(|pixel| *pixel = mix(*pixel, 0xff00ff) | mix(*pixel, 0xff00));
            }
        };
        for (note, [left, top]) in self.notes(panel) {
            fill([left, top], note.size, CARD);
            let (Library { system, rasters, .. }, inset) = (&mut *fonts::library(), note.padding);
            note.buffer.draw(system, rasters, INK, |x, y, across, down, colour| {
                fill([left + inset + x, top + inset + y], [across as i32, down as i32], colour);
            });
        }
    }

    pub fn render(
        &mut self,
        renderer: &mut Option<GpuOverlay>,
        gpu: &Gpu,
        panel: &Panel,
        target: Target,
    ) -> Result<()> {
        if self.notes(panel).next().is_none() {
            return Ok(());
        }
        let notes: Vec<_> = self.notes(panel).map(|(note, corner)| (card(note), &*note, corner)).collect();
        let areas = notes.iter().map(|(card, note, corner)| TextArea {
            buffer: &note.buffer,
            left: (corner[0] + note.padding) as f32,
            top: (corner[1] + note.padding) as f32,
            scale: 1.0,
            bounds: TextBounds::default(),
            default_color: INK,
            custom_glyphs: card,
        });
        let kept = renderer.take().filter(|it| it.format == target.format);
        let GpuOverlay { atlas, viewport, text, .. } =
            renderer.insert(kept.unwrap_or_else(|| GpuOverlay::new(gpu, target.format)));
        viewport.update(&gpu.queue, Resolution { width: panel.source.size[0], height: panel.source.size[1] });
        let Library { system, rasters, .. } = &mut *fonts::library();
        text.prepare_with_custom(&gpu.device, &gpu.queue, system, atlas, viewport, areas, rasters, |request| {
            let data = vec![u8::MAX; usize::from(request.width) * usize::from(request.height)];
            Some(RasterizedCustomGlyph { data, content_type: ContentType::Mask })
        })?;
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        text.render(atlas, viewport, &mut begin_pass(&mut encoder, target.view, wgpu::LoadOp::Load))?;
        gpu.queue.submit([encoder.finish()]);
        atlas.trim();
        Ok(())
    }
}

fn shape(text: &str, size: f32, width: f32) -> Buffer {
    let system = &mut fonts::library().system;
    let mut buffer = Buffer::new(system, Metrics::new(size, (size * 1.4).round()));
    buffer.set_size(Some(width.clamp(size, 3000.0)), None);
    let attributes = Attrs::new().family(Family::Name(fonts::BUILT_IN));
    buffer.set_text(text, &attributes, Shaping::Advanced, Some(glyphon::cosmic_text::Align::Left));
    buffer.shape_until_scroll(system, false);
    buffer
}

/// glyphon draws no rectangles, so the card is a solid glyph.
fn card(note: &Note) -> [CustomGlyph; 1] {
    let (inset, [width, height]) = (-note.padding as f32, note.size.map(|side| side.min(4000) as f32));
    [CustomGlyph {
        left: inset,
        top: inset,
        width,
        height,
        color: Some(CARD),
        snap_to_physical_pixel: true,
        ..Default::default()
    }]
}

pub struct GpuOverlay {
    format: wgpu::TextureFormat,
    atlas: TextAtlas,
    viewport: glyphon::Viewport,
    text: TextRenderer,
}

impl GpuOverlay {
    fn new(Gpu { device, queue, .. }: &Gpu, format: wgpu::TextureFormat) -> Self {
        let cache = Cache::new(device);
        let mut atlas = TextAtlas::with_color_mode(device, queue, &cache, format, ColorMode::Web);
        let text = TextRenderer::new(&mut atlas, device, Default::default(), None);
        Self { format, atlas, viewport: glyphon::Viewport::new(device, &cache), text }
    }
}
