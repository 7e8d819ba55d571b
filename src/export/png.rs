//! PNG files, written a strip at a time. They hold pixels and a resolution, and no text of any kind.

use std::{io::Write, path::Path};

use anyhow::Result;

use crate::{colour::Pixel, files};

const INCHES_PER_METRE: f64 = 1.0 / 0.0254;

/// `fill` passes whole rows of RGBA bytes to the function that it is given, which may overwrite them.
pub fn write(
    path: &Path,
    size: [u32; 2],
    transparent: bool,
    dpi: Option<f64>,
    fill: impl FnOnce(&mut dyn FnMut(&mut [Pixel]) -> Result<()>) -> Result<()>,
) -> Result<()> {
    files::write_with(path, |file| encode(file, size, transparent, dpi, fill))
}

pub fn encode(
    file: &mut dyn Write,
    [width, height]: [u32; 2],
    transparent: bool,
    dpi: Option<f64>,
    fill: impl FnOnce(&mut dyn FnMut(&mut [Pixel]) -> Result<()>) -> Result<()>,
) -> Result<()> {
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(if transparent { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_compression(png::Compression::Fast);
    encoder.set_source_srgb(png::SrgbRenderingIntent::RelativeColorimetric);
    let density = dpi.map(|dpi| (dpi * INCHES_PER_METRE).round() as u32);
    encoder.set_pixel_dims(density.map(|ppu| png::PixelDimensions { xppu: ppu, yppu: ppu, unit: png::Unit::Meter }));
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 18)?;
    fill(&mut |pixels| {
        Ok(stream.write_all(if transparent { bytemuck::cast_slice(pixels) } else { drop_alpha(pixels) })?)
    })?;
    stream.finish()?;
    Ok(writer.finish()?)
}

/// Packs the colours at the front of their own buffer.
fn drop_alpha(pixels: &mut [Pixel]) -> &[u8] {
    let count = pixels.len();
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(pixels);
    for pixel in 0..count {
        bytes.copy_within(4 * pixel..4 * pixel + 4, 3 * pixel);
    }
    &bytes[..3 * count]
}
