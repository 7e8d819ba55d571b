//! Copies atlases into textures.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result};
use etagere::{BucketedAtlasAllocator, size2};

use super::Gpu;
use crate::{
    atlas::Atlas,
    kernel::{Placement, TILE_COUNT},
    scene::CellTiles,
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

fn layered(texture: &wgpu::Texture) -> wgpu::TextureView {
    let dimension = Some(wgpu::TextureViewDimension::D2Array);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}
