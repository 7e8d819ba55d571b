//! Copies atlases into textures.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result};
use etagere::{BucketedAtlasAllocator, size2};

use super::Gpu;
use crate::{
    atlas::Atlas,
    kernel::{Placement, TILE_COUNT},
    scene::{CellTiles, Print},
};

/// Every adapter's textures can be this large.
const LARGEST_PAGE: u32 = 4096;

pub struct AtlasTexture {
    pub source: Arc<Atlas>,
    pub view: wgpu::TextureView,
    pub placements: wgpu::Buffer,
}

impl AtlasTexture {
    /// Packs the tiles into as many pages as they need. A sample never reaches past a tile's outer texels' centres,
    /// so neighbours cannot bleed in.
    pub fn new(gpu: &Gpu, atlas: &Arc<Atlas>) -> Result<Self> {
        let longest = atlas.tiles.iter().flat_map(|tile| tile.size).max().unwrap_or(1);
        let roomy = ((atlas.texels.len() as f64 * 1.5).sqrt() as u32).max(longest + 64);
        let side = roomy.next_power_of_two().min(LARGEST_PAGE);
        let new_page = || BucketedAtlasAllocator::new(size2(side as i32, side as i32));
        let (mut packer, mut page) = (new_page(), 0);
        let mut corners: HashMap<usize, ([u32; 3], [u32; 2])> = HashMap::new();
        let mut placements = Vec::with_capacity(atlas.tiles.len());
        for tile in &atlas.tiles {
            let size = size2(tile.size[0] as i32, tile.size[1] as i32);
            if let std::collections::hash_map::Entry::Vacant(entry) = corners.entry(tile.start) {
                let place = packer.allocate(size).or_else(|| {
                    packer = new_page();
                    page += 1;
                    packer.allocate(size)
                });
                let corner = place.context("a glyph is too large for a texture")?.rectangle.min;
                entry.insert(([corner.x as u32, corner.y as u32, page], tile.size));
            }
            let ([x, y, page], _) = corners[&tile.start];
            let (offset, size) = (tile.offset.map(|it| it as f32), tile.size.map(|it| it as f32));
            placements.push(Placement {
                offset,
                size,
                corner: [x as f32, y as f32],
                page,
                pieces: atlas.pieces,
                dye: 2 * tile.dye + u32::from(tile.own_colours),
                padding: 0,
            });
        }
        let texture = gpu.texture("atlas", [side, side, page + 1])?;
        for (start, (corner, size)) in corners {
            gpu.write_texels(&texture, corner, size, &atlas.texels[start..]);
        }
        Ok(Self { source: atlas.clone(), view: layered(&texture), placements: gpu.filled("tiles", &placements)? })
    }
}

/// A layer for each of the field's tiles.
pub fn cell_texture(gpu: &Gpu, tiles: &CellTiles) -> Result<wgpu::TextureView> {
    let [width, height] = tiles.size;
    let texture = gpu.texture("field's atlas", [width, height, TILE_COUNT])?;
    for (tile, texels) in (0..).zip(tiles.texels.chunks((width * height) as usize)) {
        gpu.write_texels(&texture, [0, 0, tile], tiles.size, texels);
    }
    Ok(layered(&texture))
}

/// A print's tiles in rows, on as many pages as they need. The shader finds one from the texture's size.
pub fn print_texture(gpu: &Gpu, print: &Print) -> Result<wgpu::TextureView> {
    let (side, count) = (print.tiling.tile_side(), print.tile_count());
    let largest = LARGEST_PAGE.min(gpu.limits.max_texture_dimension_2d) as usize;
    let fit = (count.isqrt() + 1).min(largest / side).max(1);
    let width = (fit * side) as u32;
    let size = gpu.extent("print", [width, width, count.div_ceil(fit * fit) as u32])?;
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = gpu.texture_of("print", size, wgpu::TextureFormat::R8Unorm, usage);
    let mut page = vec![0; fit * fit * side * side];
    for (number, tiles) in (0..).zip(print.texels[..count * side * side].chunks(page.len())) {
        for (line, texels) in tiles.chunks(side).enumerate() {
            let (tile, row) = (line / side, line % side);
            page[((tile / fit * side + row) * fit + tile % fit) * side..][..side].copy_from_slice(texels);
        }
        gpu.write_texels(&texture, [0, 0, number], [width; 2], &page);
    }
    Ok(layered(&texture))
}

fn layered(texture: &wgpu::Texture) -> wgpu::TextureView {
    let dimension = Some(wgpu::TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}
