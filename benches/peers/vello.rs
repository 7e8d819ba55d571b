//! vello_cpu drawing the stamps of one of our frames from our own tiles, with its fastest pipeline and whichever
//! number of threads suits it best. It does no simulation.

use std::sync::Arc;

use anyhow::Result;
use glyphloom::{Backend, Player};
use vello_cpu::{
    Image, ImageSource, Pixmap, RasterizerSettings, RenderContext, RenderMode, RenderSettings, Resources,
    color::{AlphaColor, PremulRgba8},
    kurbo::{Affine, Rect},
    peniko::{ImageQuality, ImageSampler},
};

use super::{Job, median_ms};

/// A tile in its colours. Each row of `dye` is what one of a texel's channels stands for.
fn pixmap(texels: &[u32], [width, height]: [u32; 2], dye: [[f32; 4]; 4], opaque: bool) -> Arc<Pixmap> {
    let mut pixmap = Pixmap::new(width as u16, height as u16);
    for (pixel, texel) in pixmap.data_mut().iter_mut().zip(texels) {
        let shares = texel.rotate_left(8).to_be_bytes();
        let dyed =
            |channel: usize| shares.iter().zip(dye).map(|(share, row)| f32::from(*share) * row[channel]).sum::<f32>();
        let [r, g, b, a] = [0, 1, 2, 3].map(|channel| dyed(channel).round() as u8);
        *pixel = PremulRgba8 { r, g, b, a: if opaque { 255 } else { a } };
    }
    Arc::new(pixmap)
}

pub fn time(job: Job) -> Result<f64> {
    let Player { mut stage, mut engine, .. } = job.start(Backend::Cpu)?.player;
    let frame = stage.frame(1.0);
    let stamps = engine.stamps(frame)?;
    let mut draws: Vec<(Arc<Pixmap>, Affine, ImageQuality, f32)> = Vec::new();
    if let Some(cells) = frame.cells() {
        let tiles = cells.texels.chunks((cells.size[0] * cells.size[1]) as usize);
        let tinted = |(tile, ink): (&[u32], u32)| {
            let tint = ink.rotate_left(8).to_be_bytes().map(|part| f32::from(part) / 255.0);
            let dye = std::array::from_fn(|row| std::array::from_fn(|channel| f32::from(row == channel) * tint[row]));
            pixmap(tile, cells.size, dye, true)
        };
        let tiles: Vec<_> = tiles.zip(frame.cell_inks(cells)).map(tinted).collect();
        let field = frame.params.field;
        for (index, cell) in (0..).zip(&stamps.cells).filter(|(index, _)| index % field.stride < field.grid[0]) {
            let corner =
                (f64::from(index % field.stride * cells.size[0]), f64::from(index / field.stride * cells.size[1]));
            draws.push((
                tiles[cell.tile() as usize].clone(),
                Affine::translate(corner),
                ImageQuality::Low,
                cell.opacity(),
            ));
        }
    }
    if let Some(atlas) = frame.sheet().map(|sheet| &sheet.atlas) {
        let dyes = atlas.tiles.iter().map(|tile| (tile, frame.dyes[tile.dye as usize].matrix(tile.own_colours)));
        let tiles: Vec<_> =
            dyes.map(|(tile, dye)| pixmap(&atlas.texels[tile.start..], tile.size, dye, false)).collect();
        for stamp in &stamps.cloth {
            let ([cosine, sine], [x, y], [left, top]) =
                (stamp.axis, stamp.centre, atlas.tiles[stamp.tile as usize].offset);
            let place = Affine::new([cosine, sine, -sine, cosine, x, y].map(f64::from))
                .pre_translate((f64::from(left), f64::from(top)).into());
            draws.push((tiles[stamp.tile as usize].clone(), place, ImageQuality::Medium, 1.0));
        }
    }

    let [width, height] = job.size.map(|side| side as u16);
    let (mut target, mut resources, mut best) = (Pixmap::new(width, height), Resources::new(), f64::MAX);
    for num_threads in [0, rayon::current_num_threads() as u16 - 1, rayon::current_num_threads() as u16] {
        let mut context = RenderContext::new_with(width, height, RenderSettings { num_threads, ..Default::default() });
        best = best.min(median_ms(9, || {
            context.reset();
            context.set_paint(AlphaColor::from_rgb8(5, 5, 8));
            context.fill_rect(&Rect::new(0.0, 0.0, width.into(), height.into()));
            for (tile, place, quality, alpha) in &draws {
                let sampler = ImageSampler { quality: *quality, alpha: *alpha, ..Default::default() };
                context.set_transform(*place);
                context.set_paint(Image { image: ImageSource::Pixmap(tile.clone()), sampler });
                context.fill_rect(&Rect::new(0.0, 0.0, tile.width().into(), tile.height().into()));
            }
            context.flush();
            let settings = RasterizerSettings { render_mode: RenderMode::OptimizeSpeed, ..Default::default() };
            context.render_with(&mut target, &mut resources, settings);
            Ok(())
        })?);
    }
    let inked = target.data().iter().filter(|pixel| pixel.g > 20).count();
    anyhow::ensure!(inked > draws.len(), "vello_cpu drew next to nothing");
    Ok(best)
}
