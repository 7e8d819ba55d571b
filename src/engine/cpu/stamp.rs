//! Paints one stamp: a turned tile, sampled bilinearly and laid over the band.
//! Twin of `place_stamp` and `paint_stamp` in `shaders/draw.wgsl`.
//!
//! A tile is never shrunk, so a vector of pixels reads from at most a vector's width of texels in each of a few
//! rows. Each row is one load and a permute, which is several times faster than gathering.

use fearless_simd::prelude::*;

use super::{
    lanes::{LANE_NUMBERS, load},
    paint::{Band, read_pixels, write_pixels},
};
use crate::{
    atlas::{Atlas, SLACK, Tile},
    colour::Pixel,
    kernel::{SUBTEXELS, Stamp},
};

/// Pixels with 16 bits for each channel.
#[derive(Clone, Copy)]
struct Wide<S: Simd> {
    blue_red: S::u16s,
    green_alpha: S::u16s,
}

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn of(pixels: S::u32s) -> Self {
        let pairs: S::u16s = pixels.bitcast();
        Self { blue_red: pairs & 0xff, green_alpha: pairs >> 8 }
    }

    #[inline(always)]
    fn pixels(self) -> S::u32s {
        (self.blue_red | self.green_alpha << 8).bitcast()
    }

    /// The weight is in 256ths.
    #[inline(always)]
    fn mix(self, other: Self, weight: S::u16s) -> Self {
        let rest = S::u16s::splat(weight.token(), 256) - weight;
        Self {
            blue_red: (self.blue_red * rest + other.blue_red * weight + 128) >> 8,
            green_alpha: (self.green_alpha * rest + other.green_alpha * weight + 128) >> 8,
        }
    }

    /// The factors are in 255ths.
    #[inline(always)]
    fn times(self, factor: Self) -> Self {
        let (low, high) = (self.blue_red * factor.blue_red + 128, self.green_alpha * factor.green_alpha + 128);
        Self { blue_red: (low + (low >> 8)) >> 8, green_alpha: (high + (high >> 8)) >> 8 }
    }
}

/// Copies the low byte of each pixel into both of its 16-bit halves.
#[inline(always)]
fn spread<S: Simd>(values: S::u32s) -> S::u16s {
    let low = values & 0xff;
    (low | low << 16).bitcast()
}

#[inline(always)]
fn over<S: Simd>(source: S::u32s, backdrop: S::u32s) -> S::u32s {
    let clear = spread::<S>(!source >> 24);
    let kept = Wide::<S>::of(backdrop).times(Wide { blue_red: clear, green_alpha: clear }).pixels();
    kept.bitcast::<S::u8s>().saturating_add(source.bitcast::<S::u8s>()).bitcast()
}

/// Finds and blends the texels under a row of pixels.
struct Sampler<'a> {
    texels: &'a [Pixel],
    stride: usize,
    /// The subtexels that may be sampled are from zero to just under these.
    extent: [i32; 2],
    centre: [f32; 2],
    /// From pixels to subtexels.
    inverse: [f32; 2],
    /// The subtexel of the first texel.
    first: [i32; 2],
    /// How many rows of texels can lie above the samples of one vector.
    rows: i32,
}

impl<'a> Sampler<'a> {
    #[inline(always)]
    fn new(texels: &'a [Pixel], stride: u32, cells: [u32; 2], first: [i32; 2], stamp: &Stamp, lanes: usize) -> Self {
        let [cosine, sine] = stamp.axis;
        let gain = SUBTEXELS / (cosine * cosine + sine * sine);
        let drop = (sine * gain).abs() * (lanes - 1) as f32;
        let rows = if drop == 0.0 { 1 } else { (drop as i32 + 1) / 256 + 2 };
        let (extent, inverse) = ([cells[0] as i32 * 256, cells[1] as i32 * 256], [cosine * gain, sine * gain]);
        Self {
            texels,
            stride: stride as usize,
            extent,
            centre: stamp.centre,
            inverse,
            first,
            rows: rows.min(cells[1] as i32),
        }
    }

    /// The subtexels under a vector of pixels that starts at `x`.
    #[inline(always)]
    fn locate<S: Simd>(&self, simd: S, x: i32, y: i32) -> [S::i32s; 2] {
        let across = load::<S, S::f32s>(simd, &LANE_NUMBERS, 0) + (x as f32 + 0.5) - self.centre[0];
        let (down, bias) = (y as f32 + 0.5 - self.centre[1], 0.5 - SUBTEXELS / 2.0);
        let u = across.mul_add(self.inverse[0], down * self.inverse[1] + bias);
        let v = across.mul_add(-self.inverse[1], down * self.inverse[0] + bias);
        [u.floor().to_int::<S::i32s>() - self.first[0], v.floor().to_int::<S::i32s>() - self.first[1]]
    }

    /// Lanes outside the extent give zero.
    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, [u, v]: [S::i32s; 2], wanted: S::mask32s) -> Wide<S> {
        let last = S::u32s::LEN - 1;
        let left = (u[0].min(u[last]).min(self.extent[0] - 1) >> 8).max(0);
        let top = (v[0].min(v[last]) >> 8).min((self.extent[1] >> 8) - self.rows).max(0);
        let inside = wanted & u.simd_ge(0) & u.simd_lt(self.extent[0]);
        // Rounding can put the last lane one subtexel beyond the vector that is loaded.
        let u = (u - left * 256).min(last as i32 * 256 + 255);
        let picks: S::u8s = ((u >> 8) * 0x0404_0404 + 0x0302_0100).bitcast();
        let mut row = inside.select((v >> 8) - top, S::i32s::splat(simd, -1));

        let mut at = top as usize * self.stride + left as usize;
        let mut above = self.pick(simd, at, picks);
        let mut corners = [S::u32s::splat(simd, 0); 4];
        for _ in 0..self.rows {
            at += self.stride;
            let (below, here) = (self.pick(simd, at, picks), row.simd_eq(0));
            corners = [
                here.select(above[0], corners[0]),
                here.select(above[1], corners[1]),
                here.select(below[0], corners[2]),
                here.select(below[1], corners[3]),
            ];
            (above, row) = (below, row - 1);
        }
        let (across, down) = (spread::<S>(u.bitcast()), spread::<S>(v.bitcast()));
        let upper = Wide::<S>::of(corners[0]).mix(Wide::of(corners[1]), across);
        upper.mix(Wide::of(corners[2]).mix(Wide::of(corners[3]), across), down)
    }

    /// Each lane's texel in one row, and the texel to its right.
    #[inline(always)]
    fn pick<S: Simd>(&self, simd: S, at: usize, picks: S::u8s) -> [S::u32s; 2] {
        let texels = &self.texels[at..at + S::u32s::LEN + 1];
        [load::<S, S::u32s>(simd, texels, 0).swizzle_dyn(picks), load::<S, S::u32s>(simd, texels, 1).swizzle_dyn(picks)]
    }
}

/// Paints the pieces of a stamp that touch the band.
#[inline(always)]
pub fn paint_stamp<S: Simd>(simd: S, band: &mut Band, stamp: &Stamp, atlas: &Atlas) {
    if stamp.tint == 0 {
        return;
    }
    let mut pieces = &atlas.tiles[stamp.tile as usize..][..atlas.pieces as usize];
    if pieces.len() > 1 {
        // Pieces are in rows, and only a few rows of a leaning shape cross the band.
        let [cosine, sine] = stamp.axis;
        let lean = atlas.radius * sine.abs();
        let [top, bottom] = [band.region.origin[1], band.region.end()[1]].map(|y| y as f32 - stamp.centre[1]);
        let start = pieces.partition_point(|it| (it.offset[1] + it.size[1] as i32) as f32 * cosine + lean < top);
        pieces = &pieces[start..pieces.partition_point(|it| it.offset[1] as f32 * cosine - lean < bottom)];
    }
    for tile in pieces {
        paint_tile(simd, band, stamp, tile, &atlas.texels[tile.start..]);
    }
}

#[inline(always)]
fn paint_tile<S: Simd>(simd: S, band: &mut Band, stamp: &Stamp, tile: &Tile, texels: &[Pixel]) {
    let [cosine, sine] = stamp.axis;
    let half = [(tile.size[0] - 1) as f32 / 2.0, (tile.size[1] - 1) as f32 / 2.0];
    let local = [tile.offset[0] as f32 + 0.5 + half[0], tile.offset[1] as f32 + 0.5 + half[1]];
    // With the half, a pixel's number stands for its centre.
    let middle_x = stamp.centre[0] + cosine * local[0] - sine * local[1] - 0.5;
    let middle_y = stamp.centre[1] + sine * local[0] + cosine * local[1] - 0.5;
    // The margin covers a sample's rounding.
    let half = [half[0] + 0.01, half[1] + 0.01];
    let reach_x = cosine.abs() * half[0] + sine.abs() * half[1];
    let reach_y = sine.abs() * half[0] + cosine.abs() * half[1];
    let ([left, top], [right, bottom]) = (band.region.origin, band.region.end());
    let rows = (middle_y - reach_y).max(top as f32).ceil() as i32..(middle_y + reach_y + 1.0).min(bottom as f32) as i32;
    let (from, to) = ((middle_x - reach_x).max(left as f32), (middle_x + reach_x + 1.0).min(right as f32));
    if rows.is_empty() || from >= to {
        return;
    }

    let lanes = S::u32s::LEN;
    let first = [tile.offset[0] * 256, tile.offset[1] * 256];
    let sampler = Sampler::new(texels, tile.size[0], [tile.size[0] - 1, tile.size[1] - 1], first, stamp, lanes);
    let tint = Wide::<S>::of(S::u32s::splat(simd, stamp.tint));
    // The tile is where two slanting strips cross. Each has a slope, and a half width along a row of pixels.
    let squared = cosine * cosine + sine * sine;
    let strip = |along: f32, aside: f32, half: f32| match along.abs() > 0.01 {
        true => [aside / along, half * squared / along.abs()],
        false => [0.0, reach_x],
    };
    let strips = [strip(cosine, -sine, half[0]), strip(sine, cosine, half[1])];
    for y in rows {
        let (mut from, mut to) = (from, to);
        for [slope, half] in strips {
            let middle = middle_x + slope * (y as f32 - middle_y);
            from = if middle - half > from { middle - half } else { from };
            to = if middle + half + 1.0 < to { middle + half + 1.0 } else { to };
        }
        let (mut x, end) = (from.ceil() as i32, to as i32);
        let row_start = (y as usize - top as usize) * (right - left) as usize;
        while x < end {
            let wanted = load::<S, S::f32s>(simd, &LANE_NUMBERS, 0).simd_lt((end - x) as f32);
            let mut source = sampler.sample(simd, sampler.locate(simd, x, y), wanted);
            if stamp.tint != Pixel::MAX {
                source = source.times(tint);
            }
            let at = row_start + (x as usize - left as usize);
            write_pixels::<S>(over::<S>(source.pixels(), read_pixels(simd, band.pixels, at)), band.pixels, at);
            x += lanes as i32;
        }
    }
}

/// The pixels that must follow a picture of a size for it to be blitted.
pub fn picture_slack(size: [u32; 2]) -> usize {
    size[0] as usize + SLACK
}

/// Replaces some columns of the band with a picture whose edges repeat for ever.
#[inline(always)]
pub fn blit<S: Simd>(simd: S, band: &mut Band, picture: &[Pixel], size: [u32; 2], place: &Stamp, columns: [u32; 2]) {
    let sampler = Sampler::new(picture, size[0], size, size.map(|side| side as i32 * -128), place, S::u32s::LEN);
    for (y, row) in (band.region.origin[1] as i32..).zip(band.pixels.chunks_mut(band.region.size[0] as usize)) {
        let row = &mut row[..columns[1] as usize];
        for x in (columns[0] as usize..row.len()).step_by(S::u32s::LEN) {
            let [u, v] = sampler.locate(simd, x as i32, y);
            let inside = [u.max(0).min(sampler.extent[0] - 256), v.max(0).min(sampler.extent[1] - 256)];
            write_pixels::<S>(sampler.sample(simd, inside, S::mask32s::splat(simd, true)).pixels(), row, x);
        }
    }
}
