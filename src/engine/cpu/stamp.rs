//! Paints one stamp: a turned tile, laid over the band. Twin of `place_stamp` and `paint_stamp` in `shaders/draw.wgsl`.
//! Where each row starts, in the band and in the tile, is worked out for a vector of rows at once. The loop over
//! pixels then never waits for an address.

use fearless_simd::prelude::*;

use super::{
    lanes::{WIDEST, splat, store},
    paint::{Band, read_pixels, write_pixels},
    texels::{FRACTION, Mapping, Wide, lane_numbers, over},
};
use crate::{
    atlas::{Atlas, Tile},
    colour::Pixel,
    engine::Place,
    kernel::Stamp,
};

/// In texels. It covers the rounding of a sample's place.
const MARGIN: f32 = 0.05;

/// Paints the pieces of a stamp that touch the band.
#[inline(always)]
pub fn paint_stamp<S: Simd>(simd: S, band: &mut Band, stamp: &Stamp, atlas: &Atlas, texels: &[Pixel]) {
    let ([x, y], [cosine, sine]) = (stamp.centre, stamp.axis);
    let ([left, top], [right, bottom]) = (band.region.origin, band.region.end());
    let (top, bottom, reach) = (top as f32 - y, bottom as f32 - y, atlas.radius * (cosine.abs() + sine.abs()));
    let touches = top < reach && bottom > -reach && x + reach > left as f32 && x - reach < right as f32;
    if stamp.tint == 0 || !touches {
        return;
    }
    let mut pieces = &atlas.tiles[stamp.tile as usize..][..atlas.pieces as usize];
    if pieces.len() > 1 {
        // Pieces are in rows, and only a few rows of a leaning shape cross the band.
        let lean = atlas.radius * sine.abs();
        let start = pieces.partition_point(|it| (it.offset[1] + it.size[1] as i32) as f32 * cosine + lean < top);
        pieces = &pieces[start..pieces.partition_point(|it| it.offset[1] as f32 * cosine - lean < bottom)];
    }
    for tile in pieces {
        paint_tile(simd, band, stamp, tile, &texels[tile.start..]);
    }
}

/// The pixels that a tile can touch: where two slanting strips cross, within a box.
struct Footprint {
    rows: std::ops::Range<i32>,
    columns: [f32; 2],
    middle: [f32; 2],
    /// Each strip's slope, and its half width along a row.
    strips: [[f32; 2]; 2],
}

impl Footprint {
    #[inline(always)]
    fn new(band: &Band, stamp: &Stamp, tile: &Tile) -> Option<Self> {
        let [cosine, sine] = stamp.axis;
        let half = [(tile.size[0] - 1) as f32 / 2.0, (tile.size[1] - 1) as f32 / 2.0];
        let local = [tile.offset[0] as f32 + 0.5 + half[0], tile.offset[1] as f32 + 0.5 + half[1]];
        // Less a half, so that a pixel's number stands for its centre.
        let x = stamp.centre[0] + cosine * local[0] - sine * local[1] - 0.5;
        let y = stamp.centre[1] + sine * local[0] + cosine * local[1] - 0.5;
        let half = [half[0] + MARGIN, half[1] + MARGIN];
        let reach = [cosine.abs() * half[0] + sine.abs() * half[1], sine.abs() * half[0] + cosine.abs() * half[1]];
        let ([left, top], [right, bottom]) = (band.region.origin, band.region.end());
        let rows = ((y - reach[1]).ceil() as i32).max(top as i32)..((y + reach[1] + 1.0) as i32).min(bottom as i32);
        let columns = [(x - reach[0]).max(left as f32), (x + reach[0]).min(right as f32 - 1.0)];
        if rows.is_empty() || columns[0] > columns[1] {
            return None;
        }
        let squared = cosine * cosine + sine * sine;
        let strip = |along: f32, aside: f32, half: f32| match along.abs() > 0.01 {
            true => [aside / along, half * squared / along.abs()],
            false => [0.0, reach[0]],
        };
        Some(Self {
            rows,
            columns,
            middle: [x, y],
            strips: [strip(cosine, -sine, half[0]), strip(sine, cosine, half[1])],
        })
    }

    /// The first and last pixel in each of some rows.
    #[inline(always)]
    fn spans<S: Simd>(&self, simd: S, rows: S::i32s) -> [S::i32s; 2] {
        let down = rows.to_float::<S::f32s>() - self.middle[1];
        let (mut first, mut last) = (splat(simd, self.columns[0]), splat(simd, self.columns[1]));
        for [slope, half] in self.strips {
            let middle = down.mul_add(slope, self.middle[0]);
            first = first.max(middle - half);
            last = last.min(middle + half);
        }
        [first.ceil().to_int(), last.floor().to_int()]
    }
}

#[inline(always)]
fn paint_tile<S: Simd>(simd: S, band: &mut Band, stamp: &Stamp, tile: &Tile, texels: &[Pixel]) {
    let Some(footprint) = Footprint::new(band, stamp, tile) else { return };
    let (mapping, tint, lanes) = (Mapping::new(simd, stamp), Wide::factors(simd, stamp.tint), S::u32s::LEN as i32);
    let (region, stride, numbers) = (band.region, tile.size[0] as i32, lane_numbers(simd));
    // Within the tile a place fits 32 bits, so the terms may wrap on the way.
    let [cosine, sine] = [mapping.turn[0] as i32, mapping.turn[1] as i32];
    let [u, v] = mapping.place(0, 0);
    let origin =
        [(u as i32).wrapping_sub(tile.offset[0] << FRACTION), (v as i32).wrapping_sub(tile.offset[1] << FRACTION)];
    let cells = [stride - 1, tile.size[1] as i32 - 1];

    let mut plan = [[0; WIDEST]; 7];
    for top in footprint.rows.clone().step_by(lanes as usize) {
        let y = numbers + top;
        let [mut x, last] = footprint.spans(simd, y);
        loop {
            let mut pending = (x.simd_le(last) & y.simd_lt(footprint.rows.end)).to_bitmask();
            if pending == 0 {
                break;
            }
            let (u, v) = (x * cosine + y * sine + origin[0], y * cosine - x * sine + origin[1]);
            let column = ((u + mapping.dip[0]) >> FRACTION).max(0).min(cells[0] - 1);
            let row = ((v + mapping.dip[1]) >> FRACTION).max(0).min(cells[1] - 1);
            let [sources, targets, us, vs, widths, heights, counts] = &mut plan;
            store(row * stride + column, sources, 0);
            store((y - region.origin[1] as i32) * region.size[0] as i32 + x - region.origin[0] as i32, targets, 0);
            store(u - (column << FRACTION), us, 0);
            store(v - (row << FRACTION), vs, 0);
            store((-column + cells[0]).min(lanes) << 24, widths, 0);
            store((-row + cells[1]).min(lanes) << 24, heights, 0);
            store(last - x, counts, 0);
            while pending != 0 {
                let lane = pending.trailing_zeros() as usize % WIDEST;
                pending &= pending - 1;
                let [u, v] = mapping.fan_out(us[lane], vs[lane]);
                let owned =
                    u.simd_lt(widths[lane] as u32) & v.simd_lt(heights[lane] as u32) & numbers.simd_le(counts[lane]);
                let mut source =
                    mapping.sample(simd, &texels[sources[lane] as u32 as usize..], stride as usize, [u, v]);
                if stamp.tint != Pixel::MAX {
                    source = tint.tint(source);
                }
                let at = targets[lane] as u32 as usize;
                let source = owned.select(source, S::u32s::splat(simd, 0));
                write_pixels::<S>(over::<S>(source, read_pixels(simd, band.pixels, at)), band.pixels, at);
            }
            x += lanes;
        }
    }
}

/// Replaces some columns of the band with a picture whose edges repeat for ever.
#[inline(always)]
pub fn blit<S: Simd>(simd: S, band: &mut Band, picture: &[Pixel], size: [u32; 2], place: &Place) {
    let mapping = Mapping::new(simd, &place.stamp());
    let columns = [place.part.origin[0], place.part.end()[0]];
    if !place.is_enlarged() {
        return copy_turned(band, picture, size, &mapping, columns);
    }
    for (y, row) in (band.region.origin[1] as i32..).zip(band.pixels.chunks_mut(band.region.size[0] as usize)) {
        let row = &mut row[..columns[1] as usize];
        for x in (columns[0] as usize..row.len()).step_by(S::u32s::LEN) {
            let place = mapping.place(x as i32, y);
            // The window's first texel, the first lane's place in the window, and the picture's last texel there.
            let window = |axis: usize| {
                let (at, last) = (place[axis] + (i64::from(size[axis]) << (FRACTION - 1)), i64::from(size[axis]) - 1);
                let first = ((at + i64::from(mapping.dip[axis])) >> FRACTION).clamp(0, last);
                (first as usize, (at - (first << FRACTION)) as i32, ((last - first).min(WIDEST as i64) << 24) as i32)
            };
            let ((column, u, right), (line, v, bottom)) = (window(0), window(1));
            let [u, v] = mapping.fan_out(u, v);
            let (u, v) = (u.bitcast::<S::i32s>().max(0).min(right), v.bitcast::<S::i32s>().max(0).min(bottom));
            let texels = &picture[line * size[0] as usize + column..];
            write_pixels::<S>(mapping.sample(simd, texels, size[0] as usize, [u.bitcast(), v.bitcast()]), row, x);
        }
    }
}

/// A quarter turn at the same size needs no filter. Columns go in blocks, so that both pictures stay in the cache.
#[inline(always)]
fn copy_turned<S: Simd>(band: &mut Band, picture: &[Pixel], size: [u32; 2], mapping: &Mapping<S>, columns: [u32; 2]) {
    let ([width, height], [cosine, sine]) = (size.map(i64::from), mapping.turn.map(|part| part >> FRACTION));
    for left in (columns[0]..columns[1]).step_by(4 * WIDEST) {
        for (y, row) in (band.region.origin[1] as i32..).zip(band.pixels.chunks_mut(band.region.size[0] as usize)) {
            let [u, v] = mapping.place(left as i32, y);
            let mut at = ((v >> (FRACTION - 1)) + height) / 2 * width + ((u >> (FRACTION - 1)) + width) / 2;
            for pixel in row[left as usize..columns[1] as usize].iter_mut().take(4 * WIDEST) {
                *pixel = picture[at as usize];
                at += cosine - sine * width;
            }
        }
    }
}
