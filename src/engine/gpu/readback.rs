//! Painting with no window, in tiles where the adapter needs them, and bringing results back to the host.

use anyhow::Result;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{Commands, GpuEngine, PIXEL_FORMAT, Target};
use crate::{colour::Pixel, engine::Encoding, scene::Region, stage::Frame};

/// The longest side of a tile. Larger textures would gain nothing, and might not fit in memory.
const TILE_SIDE: u32 = 8192;

#[derive(Default)]
pub struct Offscreen {
    canvas: Option<(wgpu::Texture, wgpu::TextureView)>,
    spare: Vec<wgpu::Buffer>,
}

/// A region's pixels on their way back.
pub struct Readback {
    buffer: wgpu::Buffer,
    submission: wgpu::SubmissionIndex,
    width: usize,
    /// Pixels from one row to the next.
    pitch: usize,
    encoding: Encoding,
    ground: Pixel,
}

impl GpuEngine {
    /// Paints a region of any size, and copies it into a buffer with rows `pitch` pixels apart if there is one.
    pub fn paint_offscreen(&mut self, frame: &Frame, region: Region, copy: Option<(&wgpu::Buffer, u32)>) -> Result<()> {
        let side = self.gpu.limits.max_texture_dimension_2d.min(TILE_SIDE);
        let [width, height] = region.size.map(|it| it.min(side));
        let (texture, view) = match self.offscreen.canvas.take() {
            Some((texture, view)) if texture.width() >= width && texture.height() >= height => (texture, view),
            _ => {
                let texture = self.gpu.texture("canvas", [width, height, 1])?;
                (texture.clone(), texture.create_view(&Default::default()))
            }
        };
        for part in region.parts([side; 2]) {
            self.paint(frame, part, Target { view: &view, format: PIXEL_FORMAT, opaque: false });
            let Some((buffer, pitch)) = copy else { continue };
            let [x, y] = [0, 1].map(|axis| u64::from(part.origin[axis] - region.origin[axis]));
            let layout = wgpu::TexelCopyBufferLayout {
                offset: (y * u64::from(pitch) + x) * 4,
                bytes_per_row: Some(pitch * 4),
                rows_per_image: None,
            };
            let size = wgpu::Extent3d { width: part.size[0], height: part.size[1], depth_or_array_layers: 1 };
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            self.commands.encoder().copy_texture_to_buffer(texture.as_image_copy(), destination, size);
        }
        self.offscreen.canvas = Some((texture, view));
        Ok(())
    }

    pub(in crate::engine) fn read_back(
        &mut self,
        frame: &Frame,
        region: Region,
        encoding: Encoding,
    ) -> Result<Readback> {
        let pitch = region.size[0].next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 4);
        let bytes = u64::from(pitch) * u64::from(region.size[1]) * 4;
        let spare = self.offscreen.spare.pop().filter(|buffer| buffer.size() >= bytes);
        let buffer = spare.unwrap_or_else(|| staging(&self.commands, bytes));
        self.paint_offscreen(frame, region, Some((&buffer, pitch)))?;
        let submission = self.commands.submit();
        // A failure shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        let (width, pitch) = (region.size[0] as usize, pitch as usize);
        Ok(Readback { buffer, submission, width, pitch, encoding, ground: frame.ground() })
    }

    pub(in crate::engine) fn collect(&mut self, readback: Readback, pixels: &mut [Pixel]) -> Result<()> {
        let Readback { buffer, submission, width, pitch, encoding, ground } = readback;
        self.gpu.wait(Some(submission))?;
        let (mapped, level) = (buffer.get_mapped_range(..)?, Level::new());
        pixels.par_chunks_mut(width).zip(mapped.par_chunks(pitch * 4)).with_min_len(32).for_each(|(row, source)| {
            bytemuck::cast_slice_mut(row).copy_from_slice(&source[..width * 4]);
            dispatch!(level, _simd => encoding.apply(row, ground));
        });
        drop(mapped);
        buffer.unmap();
        self.offscreen.spare.push(buffer);
        Ok(())
    }
}

fn staging(commands: &Commands, bytes: u64) -> wgpu::Buffer {
    commands.gpu.buffer("readback", bytes, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)
}

/// The first items of a buffer, once all earlier work is done.
pub fn read<T: bytemuck::Pod>(commands: &mut Commands, source: &wgpu::Buffer, count: u32) -> Result<Vec<T>> {
    commands.gpu.check()?;
    let mut items = vec![T::zeroed(); count as usize];
    let bytes = size_of_val(&items[..]) as u64;
    if bytes > 0 {
        let buffer = staging(commands, bytes);
        commands.encoder().copy_buffer_to_buffer(source, 0, &buffer, 0, bytes);
        commands.submit();
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        commands.gpu.wait(None)?;
        bytemuck::cast_slice_mut(&mut items).copy_from_slice(&buffer.get_mapped_range(..)?);
    }
    Ok(items)
}
