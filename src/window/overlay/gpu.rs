//! The notes on the GPU, where glyphon draws each into a picture when it changes.

use anyhow::{Context, Result};
use glyphon::{Cache, ColorMode, Resolution, TextArea, TextAtlas, TextBounds, TextRenderer};

use super::{Note, Overlay, Spot, Wording};
use crate::{
    engine::gpu::{Drawing, GpuEngine, PIXEL_FORMAT, Picture},
    logging,
    text::library::{Library, library},
    window::plan::Panel,
};

/// A picture of each note, and what it was drawn from.
#[derive(Default)]
pub struct GpuOverlay {
    pictures: [Option<(Picture, Wording)>; Spot::ALL.len()],
    glyphs: Option<(Cache, TextAtlas)>,
}

impl GpuOverlay {
    pub fn update(&mut self, overlay: &Overlay, engine: &mut GpuEngine) -> Result<()> {
        for (spot, note) in overlay.0.iter().enumerate() {
            let drawn = self.pictures[spot].take();
            let Some(note) = note else { continue };
            let current = drawn.filter(|(_, wording)| *wording == note.wording);
            self.pictures[spot] = Some(match current {
                Some(current) => current,
                None => {
                    // glyphon panics if its buffer grows on a lost device.
                    let picture = logging::contain(|| self.draw(note, engine)).context("cannot draw the overlay")??;
                    (picture, note.wording.clone())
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
        let [ink, card] = note.wording.style.colours();
        let areas = note.labels.iter().map(|(buffer, [left, top])| TextArea {
            buffer,
            left: *left as f32,
            top: *top as f32,
            scale: 1.0,
            bounds: TextBounds::default(),
            default_color: ink,
            custom_glyphs: &[],
        });
        let mut text = TextRenderer::new(atlas, device, Default::default(), None);
        let Library { system, rasters, .. } = &mut *library();
        text.prepare(device, queue, system, atlas, &viewport, areas, rasters)?;

        let picture = engine.picture([width, height])?;
        let [r, g, b, a] = card.as_rgba().map(|channel| f64::from(channel) / 255.0);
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
