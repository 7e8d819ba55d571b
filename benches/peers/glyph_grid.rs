//! glyphon alone, drawing the field's grid on the same adapter. The text is shaped once, outside the timing, so
//! glyphon pays only for placing and drawing glyphs.

use anyhow::{Context, Result};
use glyphloom::{
    Player,
    internals::{Bench, Cell, gpu::PIXEL_FORMAT},
};
use glyphon::{
    Attrs, Buffer, Cache, Color, ColorMode, Family, FontSystem, Metrics, Resolution, Shaping, SwashCache, TextArea,
    TextAtlas, TextBounds, TextRenderer, Viewport, Wrap, fontdb,
};

pub fn time(bench: &mut Bench) -> Result<f64> {
    let Player { stage, engine, .. } = &mut bench.player;
    let frame = stage.frame(1.0);
    let cells = engine.stamps(frame)?.cells;
    let commands = &mut engine.as_gpu().context("the job needs the GPU engine")?.commands;
    let gpu = commands.gpu.clone();
    let (field, tiles) = (frame.params.field, frame.cells().context("the job has no field")?);
    let [width, height] = field.size.map(|side| side as u32);

    let mut fonts = fontdb::Database::new();
    fonts.load_font_data(dejavu::sans_mono::regular().to_vec());
    let (mut system, mut rasters) = (FontSystem::new_with_locale_and_db("en".into(), fonts), SwashCache::new());
    let mut buffer = Buffer::new(&mut system, Metrics::new(14.0, field.cell[1]));
    // The spacing brings the font's advance up to the cell's width.
    let attributes = Attrs::new().family(Family::Name("DejaVu Sans Mono")).letter_spacing(field.cell[0] / 14.0 - 0.602);
    let row =
        |row: &[Cell]| row[..field.grid[0] as usize].iter().map(|cell| tiles.letters[cell.tile() as usize]).collect();
    let rows: Vec<String> = cells.chunks(field.stride as usize).map(row).collect();
    buffer.set_wrap(Wrap::None);
    buffer.set_text(&rows.join("\n"), &attributes, Shaping::Advanced, None);
    buffer.shape_until_scroll(&mut system, false);

    let (device, queue, cache) = (&gpu.device, &gpu.queue, Cache::new(&gpu.device));
    let mut atlas = TextAtlas::with_color_mode(device, queue, &cache, PIXEL_FORMAT, ColorMode::Web);
    let (mut renderer, mut viewport) =
        (TextRenderer::new(&mut atlas, device, Default::default(), None), Viewport::new(device, &cache));
    viewport.update(queue, Resolution { width, height });
    let target = gpu.texture("canvas", [width, height, 1])?.create_view(&Default::default());
    super::median_ms(15, || {
        let (bounds, default_color) = (TextBounds::default(), Color::rgba(0x39, 0xff, 0x14, 60));
        let area =
            TextArea { buffer: &buffer, left: 0.0, top: 0.0, scale: 1.0, bounds, default_color, custom_glyphs: &[] };
        renderer.prepare(device, queue, &mut system, &mut atlas, &viewport, [area], &mut rasters)?;
        renderer.render(&atlas, &viewport, &mut commands.render("glyphon", &target, None, wgpu::Color::BLACK))?;
        commands.wait(None)
    })
}
