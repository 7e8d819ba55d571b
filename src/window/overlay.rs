//! Help, statistics and the answer prompt. One text buffer serves both engines. On the GPU, glyphon draws each note
//! into a picture when its text changes; on the CPU, the same glyph pictures are blended by hand.

use anyhow::{Context, Result};
use glyphon::{
    Attrs, Buffer, Cache, Color, ColorMode, Family, Metrics, Resolution, Shaping, TextArea, TextAtlas, TextBounds,
    TextRenderer,
};

use super::plan::Panel;
use crate::{
    colour::Pixel,
    engine::gpu::{Drawing, GpuEngine, PIXEL_FORMAT, Picture},
    logging,
    scene::Viewport,
    text::library::{Library, MONOSPACE, library},
};

const INK: Color = Color::rgb(0xe8, 0xe6, 0xdf);
const CARD: Color = Color::rgba(0x0b, 0x0b, 0x12, 0xe6);

#[derive(Clone, Copy)]
pub enum Spot {
    /// The top left of the engine's picture, and of its twin's.
    Corner,
    TwinCorner,
    /// The bottom centre of every picture, in larger type.
    Prompt,
}

impl Spot {
    const ALL: [Self; 3] = [Self::Corner, Self::TwinCorner, Self::Prompt];

    fn is_on(self, panel: &Panel) -> bool {
        match self {
            Self::Corner => !panel.is_twin,
            Self::TwinCorner => panel.is_twin,
            Self::Prompt => true,
        }
    }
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

/// A note for each spot.
#[derive(Default)]
pub struct Overlay([Option<Note>; 3]);

impl Overlay {
    /// Shows a text, or nothing if it is empty. Returns whether anything changed.
    pub fn set(&mut self, spot: Spot, text: &str, viewport: Viewport) -> bool {
        let slot = &mut self.0[spot as usize];
        let size = if matches!(spot, Spot::Prompt) { 22.0 } else { 13.0 };
        if slot.as_ref().map_or(text.is_empty(), |note| (&*note.text, note.viewport) == (text, viewport)) {
            return false;
        }
        *slot = (!text.is_empty()).then(|| {
            let size = viewport.device(size).min(96.0);
            let mut buffer = shape(text, size, viewport.size[0] as f32 - 4.0 * size);
            if buffer.layout_runs().flat_map(|run| run.glyphs).any(|glyph| glyph.glyph_id == 0) && library().scan() {
                buffer = shape(text, size, viewport.size[0] as f32 - 4.0 * size);
            }
            let width = buffer.layout_runs().map(|run| run.line_w).fold(0.0, f32::max);
            let height = buffer.layout_runs().count() as f32 * buffer.metrics().line_height;
            let (padding, canvas) = (size as i32, viewport.size.map(|side| side as i32));
            let size = [width, height].map(|side| side as i32 + 2 * padding);
            let corner = match spot {
                Spot::Corner | Spot::TwinCorner => [padding; 2],
                Spot::Prompt => [(canvas[0] - size[0]) / 2, canvas[1] - size[1] - padding],
            };
            Note { text: text.into(), viewport, buffer, corner, size, padding }
        });
        true
    }

    /// The notes on a panel, each with its corner there.
    fn notes(&mut self, panel: &Panel) -> impl Iterator<Item = (&mut Note, [i32; 2])> {
        let shown = self.0.iter_mut().zip(Spot::ALL).filter(|(_, spot)| spot.is_on(panel));
        shown.filter_map(|(note, _)| note.as_mut()).map(|note| {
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
            let (Library { system, rasters, .. }, inset) = (&mut *library(), note.padding);
            note.buffer.draw(system, rasters, INK, |x, y, across, down, colour| {
                fill([left + inset + x, top + inset + y], [across as i32, down as i32], colour);
            });
        }
    }
}

fn shape(text: &str, size: f32, width: f32) -> Buffer {
    let system = &mut library().system;
    let mut buffer = Buffer::new(system, Metrics::new(size, (size * 1.4).round()));
    buffer.set_size(Some(width.clamp(size, 3000.0)), None);
    let attributes = Attrs::new().family(Family::Name(MONOSPACE));
    buffer.set_text(text, &attributes, Shaping::Advanced, Some(glyphon::cosmic_text::Align::Left));
    buffer.shape_until_scroll(system, false);
    buffer
}

/// A picture of each note, and the text and viewport that it was drawn for.
#[derive(Default)]
pub struct GpuOverlay {
    pictures: [Option<(Picture, String, Viewport)>; 3],
    glyphs: Option<(Cache, TextAtlas)>,
}

impl GpuOverlay {
    pub fn update(&mut self, overlay: &Overlay, engine: &mut GpuEngine) -> Result<()> {
        for (spot, note) in overlay.0.iter().enumerate() {
            let drawn = self.pictures[spot].take();
            let Some(note) = note else { continue };
            let current = drawn.filter(|(_, text, viewport)| *text == note.text && *viewport == note.viewport);
            self.pictures[spot] = Some(match current {
                Some(current) => current,
                None => {
                    // glyphon panics if its buffer grows on a lost device.
                    let picture = logging::contain(|| self.draw(note, engine)).context("cannot draw the overlay")??;
                    (picture, note.text.clone(), note.viewport)
                }
            });
        }
        if let Some((_, atlas)) = &mut self.glyphs {
            atlas.trim();
        }
        Ok(())
    }

    fn draw(&mut self, note: &Note, engine: &mut GpuEngine) -> Result<Picture> {
        let gpu = engine.gpu.clone();
        let (device, queue) = (&gpu.device, &gpu.queue);
        let (cache, atlas) = self.glyphs.get_or_insert_with(|| {
            let cache = Cache::new(device);
            let atlas = TextAtlas::with_color_mode(device, queue, &cache, PIXEL_FORMAT, ColorMode::Web);
            (cache, atlas)
        });
        let [width, height] = note.size.map(|side| (side as u32).clamp(1, gpu.limits.max_texture_dimension_2d));
        let mut viewport = glyphon::Viewport::new(device, cache);
        viewport.update(queue, Resolution { width, height });
        let area = TextArea {
            buffer: &note.buffer,
            left: note.padding as f32,
            top: note.padding as f32,
            scale: 1.0,
            bounds: TextBounds::default(),
            default_color: INK,
            custom_glyphs: &[],
        };
        let mut text = TextRenderer::new(atlas, device, Default::default(), None);
        let Library { system, rasters, .. } = &mut *library();
        text.prepare(device, queue, system, atlas, &viewport, [area], rasters)?;

        let picture = engine.picture([width, height])?;
        let [r, g, b, a] = CARD.as_rgba().map(|channel| f64::from(channel) / 255.0);
        let card = wgpu::Color { r: r * a, g: g * a, b: b * a, a };
        text.render(atlas, &viewport, &mut engine.commands.render("paint", &picture.view, None, card))?;
        Ok(picture)
    }

    /// The notes that lie on a panel. The CPU engine's has its own in its pixels already.
    pub fn drawings<'a>(&'a self, overlay: &'a Overlay, panel: &'a Panel) -> impl Iterator<Item = Drawing<'a>> {
        Spot::ALL.into_iter().filter(|spot| !panel.is_twin && spot.is_on(panel)).filter_map(|spot| {
            let (note, (picture, ..)) = overlay.0[spot as usize].as_ref().zip(self.pictures[spot as usize].as_ref())?;
            let centre = |axis: usize| note.corner[axis] as f32 + picture.size[axis] as f32 / 2.0;
            let offset = [0, 1].map(|axis| centre(axis) - panel.source.centre()[axis]);
            Some(Drawing::Overlay(picture, panel.place.inset(offset, picture.size)?))
        })
    }
}
