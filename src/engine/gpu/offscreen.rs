//! Painting with no window, in tiles where the adapter needs them.
//! A tile goes back to the host with one more row than it needs. That row starts with a seal, which proves that the
//! pixels above it are from this frame.

use anyhow::{Result, ensure};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{
    Drawing, Failure, GpuEngine, Picture, Place,
    readback::{STALE, Staging},
};
use crate::{colour::Pixel, engine::Encoding, scene::Region, stage::Frame};

/// The longest side of a tile. Larger textures would gain nothing, and might not fit in memory.
const TILE_SIDE: u32 = 8192;

#[derive(Default)]
pub struct Offscreen {
    canvas: Option<Picture>,
    spare: Vec<wgpu::Buffer>,
}

struct Tile {
    /// Within the region that was asked for.
    part: Region,
    /// Pixels from one row to the next. Metal limits it, so each tile has its own.
    pitch: usize,
    staging: Staging,
    seal: u32,
}

/// A region's pixels on their way back.
pub struct Tiles {
    tiles: Vec<Tile>,
    submission: wgpu::SubmissionIndex,
    width: usize,
    encoding: Encoding,
    ground: Pixel,
}

impl Tiles {
    pub fn have_arrived(&mut self) -> bool {
        self.tiles.iter_mut().all(|tile| tile.staging.has_arrived())
    }
}

impl GpuEngine {
    fn tiles(&self, region: Region) -> impl Iterator<Item = Region> + use<> {
        let side = self.gpu.limits.max_texture_dimension_2d.min(TILE_SIDE);
        region.parts([side, side - 1])
    }

    /// Returns the texture that the tile and its seal are in, and what the seal should be.
    fn paint_tile(&mut self, frame: &Frame, tile: Region) -> Result<(Picture, u32)> {
        let size = [tile.size[0], tile.size[1] + 1];
        let fits = |canvas: &Picture| canvas.size[0] >= size[0] && canvas.size[1] >= size[1];
        let canvas = match self.offscreen.canvas.take().filter(fits) {
            Some(canvas) => canvas,
            None => self.picture(size)?,
        };
        let drawings = [Drawing::Canvas(tile, Place::upright(tile.size)), Drawing::Seal([0, tile.size[1]])];
        let serial = self.paint(frame, canvas.target(false), &drawings);
        self.offscreen.canvas = Some(canvas.clone());
        Ok((canvas, self.commands.expected_ledger.wrapping_add(serial)))
    }

    /// Paints a region of any size, and leaves it on the device.
    pub fn paint_offscreen(&mut self, frame: &Frame, region: Region) -> Result<()> {
        for tile in self.tiles(region) {
            self.paint_tile(frame, tile)?;
        }
        self.submit()
    }

    pub(in crate::engine) fn read_back(&mut self, frame: &Frame, region: Region, encoding: Encoding) -> Result<Tiles> {
        let mut tiles = Vec::new();
        for tile in self.tiles(region) {
            let (canvas, seal) = self.paint_tile(frame, tile)?;
            let bytes_per_row = (tile.size[0] * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
            let size = wgpu::Extent3d { width: tile.size[0], height: tile.size[1] + 1, depth_or_array_layers: 1 };
            let bytes = bytes_per_row as usize * size.height as usize;
            let staging = Staging::new(&mut self.commands, bytes, self.offscreen.spare.pop());
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes_per_row), ..Default::default() };
            let destination = wgpu::TexelCopyBufferInfo { buffer: &staging.buffer, layout };
            self.commands.encoder().copy_texture_to_buffer(canvas.texture.as_image_copy(), destination, size);
            let origin = [0, 1].map(|axis| tile.origin[axis] - region.origin[axis]);
            tiles.push(Tile { part: Region { origin, ..tile }, pitch: bytes_per_row as usize / 4, staging, seal });
        }
        let submission = self.flush();
        Ok(Tiles { tiles, submission, width: region.size[0] as usize, encoding, ground: frame.ground() })
    }

    /// Waits for the pixels, unless they have arrived.
    pub(in crate::engine) fn collect(&mut self, mut flight: Tiles, pixels: &mut [Pixel]) -> Result<()> {
        if !flight.have_arrived() {
            self.commands.wait(Some(flight.submission))?;
        }
        let Tiles { tiles, width, encoding, ground, .. } = flight;
        let level = Level::new();
        for Tile { part, pitch, mut staging, seal } in tiles {
            let view = staging.view(&self.gpu)?;
            let [left, top] = part.origin.map(|it| it as usize);
            let [columns, rows] = part.size.map(|it| it as usize);
            ensure!(view[rows * pitch * 4..][..4] == seal.to_le_bytes(), STALE);
            let targets = pixels[top * width..][..rows * width].par_chunks_mut(width);
            targets.zip(view.par_chunks(pitch * 4)).with_min_len(32).for_each(|(row, source)| {
                let row = &mut row[left..left + columns];
                bytemuck::cast_slice_mut(row).copy_from_slice(&source[..columns * 4]);
                dispatch!(level, _simd => encoding.apply(row, ground));
            });
            drop(view);
            staging.buffer.unmap();
            self.offscreen.spare.push(staging.buffer);
        }
        Failure::scramble(self.gpu.drill, bytemuck::cast_slice_mut(pixels));
        Ok(())
    }
}
