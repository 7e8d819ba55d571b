//! Bilinear sampling and blending, a vector of pixels at a time.
//!
//! A picture is never shrunk, so a vector of pixels reads from at most a vector's width of texels in each of a few
//! rows. Two rows are two loads and a permute, which is several times faster than gathering.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use fearless_simd::prelude::*;

use super::lanes::{WIDEST, load};
use crate::{
    colour::Pixel,
    kernel::{SUBTEXELS, Stamp},
};

/// Places in a tile are fixed point, with this many bits below a texel.
pub const FRACTION: u32 = 20;

/// Byte shuffles within 16 bytes.
const TOP_BYTE: [u8; 16] = [3, 3, 3, 3, 7, 7, 7, 7, 11, 11, 11, 11, 15, 15, 15, 15];
const SECOND_BYTE: [u8; 16] = [2, 2, 2, 2, 6, 6, 6, 6, 10, 10, 10, 10, 14, 14, 14, 14];
/// For red, green, blue and alpha.
const CHANNELS: [[u8; 16]; 4] = [
    SECOND_BYTE,
    [1, 1, 1, 1, 5, 5, 5, 5, 9, 9, 9, 9, 13, 13, 13, 13],
    [0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12],
    TOP_BYTE,
];
const LANES: [i32; WIDEST] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Fills each pixel with one of its own bytes.
#[inline(always)]
fn spread<S: Simd>(pixels: S::u32s, byte: [u8; 16]) -> S::u32s {
    let simd = pixels.token();
    pixels.swizzle_dyn_within_blocks(S::u8s::block_splat(byte.simd_into(simd)))
}

#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> S::i32s {
    load(simd, &LANES, 0)
}

/// Pixels with 16 bits for each channel.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd> {
    blue_red: S::u16s,
    green_alpha: S::u16s,
}

impl<S: Simd> Wide<S> {
    #[inline(always)]
    fn of(pixels: S::u32s) -> Self {
        let pairs: S::u16s = pixels.bitcast();
        Self { blue_red: pairs & 0xff, green_alpha: pairs >> 8 }
    }

    /// A pixel's channels as factors in 256ths.
    #[inline(always)]
    pub fn factors(simd: S, tint: Pixel) -> Self {
        let Self { blue_red, green_alpha } = Self::of(S::u32s::splat(simd, tint));
        Self { blue_red: blue_red + (blue_red >> 7), green_alpha: green_alpha + (green_alpha >> 7) }
    }

    /// Red, green, blue and alpha from 0 to 1, as factors in 256ths.
    #[inline(always)]
    pub fn scaled(simd: S, channels: [f32; 4]) -> Self {
        let [red, green, blue, alpha] = channels.map(|channel| (channel * 256.0 + 0.5) as u32);
        let blue_red = S::u32s::splat(simd, red << 16 | blue).bitcast();
        Self { blue_red, green_alpha: S::u32s::splat(simd, alpha << 16 | green).bitcast() }
    }

    /// A half, which makes `narrow` round.
    #[inline(always)]
    fn half(simd: S) -> Self {
        Self { blue_red: S::u16s::splat(simd, 128), green_alpha: S::u16s::splat(simd, 128) }
    }

    #[inline(always)]
    fn plus(self, pixels: S::u32s, weight: S::u16s) -> Self {
        let Self { blue_red, green_alpha } = Self::of(pixels);
        Self { blue_red: self.blue_red + blue_red * weight, green_alpha: self.green_alpha + green_alpha * weight }
    }

    /// Divides by 256.
    #[inline(always)]
    fn narrow(self) -> S::u32s {
        (self.blue_red >> 8 | self.green_alpha & 0xff00).bitcast()
    }

    #[inline(always)]
    pub fn tint(self, pixels: S::u32s) -> S::u32s {
        let Self { blue_red, green_alpha } = Self::of(pixels);
        Self { blue_red: blue_red * self.blue_red + 128, green_alpha: green_alpha * self.green_alpha + 128 }.narrow()
    }
}

/// The sum of a matrix's colours, each weighted by one of a texel's channels. It cannot overflow, because either the
/// weights add up to no more than the whole, or the matrix is diagonal.
#[inline(always)]
pub fn dye<S: Simd>(texels: S::u32s, matrix: &[Wide<S>; 4]) -> S::u32s {
    let mut sum = Wide::<S>::half(texels.token());
    for (colour, channel) in matrix.iter().zip(CHANNELS) {
        let weight = spread::<S>(texels, channel).bitcast::<S::u16s>() >> 8;
        sum.blue_red += colour.blue_red * weight;
        sum.green_alpha += colour.green_alpha * weight;
    }
    sum.narrow()
}

/// Texels multiplied by an ink and laid over a ground, less that ground. The differences wrap, and are in two vectors:
/// blue and red, then green and alpha.
#[inline(always)]
pub fn difference<S: Simd>(texels: S::u32s, ink: Wide<S>, ground: S::u32s) -> [S::u32s; 2] {
    let clear = spread::<S>(!texels, TOP_BYTE).bitcast::<S::u16s>() >> 8;
    let kept = Wide::<S>::half(texels.token()).plus(ground, clear + (clear >> 7)).narrow();
    let inked = Wide::<S>::of(kept.bitcast::<S::u8s>().saturating_add(ink.tint(texels).bitcast::<S::u8s>()).bitcast());
    let ground = Wide::<S>::of(ground);
    [(inked.blue_red - ground.blue_red).bitcast(), (inked.green_alpha - ground.green_alpha).bitcast()]
}

/// Premultiplied source-over.
#[inline(always)]
pub fn over<S: Simd>(source: S::u32s, backdrop: S::u32s) -> S::u32s {
    let clear = spread::<S>(!source, TOP_BYTE).bitcast::<S::u16s>() >> 8;
    let kept = Wide::<S>::half(source.token()).plus(backdrop, clear + (clear >> 7)).narrow();
    kept.bitcast::<S::u8s>().saturating_add(source.bitcast::<S::u8s>()).bitcast()
}

/// Black over pixels, at an opacity in 256ths.
#[inline(always)]
pub fn darkened<S: Simd>(pixels: S::u32s, opacity: S::u32s) -> S::u32s {
    const ALPHA: Pixel = 0xff00_0000;
    let kept = S::u16s::splat(pixels.token(), 256) - (opacity << 16 | opacity).bitcast::<S::u16s>();
    // With its alpha turned over, every channel of a pixel just shrinks.
    Wide::<S>::half(pixels.token()).plus(pixels ^ ALPHA, kept).narrow() ^ ALPHA
}

/// The map from pixels to a stamp's texels, in whole numbers, so that it gives the same answer for a pixel whichever
/// band, region or piece asks.
pub struct Mapping<S: Simd> {
    /// A step to the right adds the first to `u` and takes the second from `v`.
    pub turn: [i64; 2],
    /// The place of pixel (0, 0), where a texel's centre is a whole number.
    origin: [i64; 2],
    /// How far `u` and `v` can lie below the first lane's.
    pub dip: [i32; 2],
    /// Each lane's place from the first's, with 24 bits below a texel.
    lanes: [S::u32s; 2],
    /// How many pairs of rows can lie above the samples of one vector.
    row_pairs: u32,
}

impl<S: Simd> Mapping<S> {
    #[inline(always)]
    pub fn new(simd: S, stamp: &Stamp) -> Self {
        const ONE: f32 = (1 << FRACTION) as f32;
        let [cosine, sine] = stamp.axis;
        let gain = ONE / (cosine * cosine + sine * sine);
        let fixed = |part: f32| (part * gain).clamp(-ONE, ONE).round_ties_even() as i64;
        let (cosine, sine) = (fixed(cosine), fixed(sine));
        let from_centre = |axis: usize| (1 << 15) - (stamp.centre[axis] * 65536.0) as i64;
        let (x, y) = (from_centre(0), from_centre(1));
        // Half a subtexel makes the samples round.
        let bias = (ONE * (0.5 / SUBTEXELS - 0.5)) as i64;
        let (last, numbers) = (S::u32s::LEN as i64 - 1, lane_numbers(simd));
        Self {
            turn: [cosine, sine],
            origin: [((x * cosine + y * sine) >> 16) + bias, ((y * cosine - x * sine) >> 16) + bias],
            dip: [(cosine * last).min(0) as i32, (-sine * last).min(0) as i32],
            lanes: [(numbers * (cosine << 4) as i32).bitcast(), (numbers * (-sine << 4) as i32).bitcast()],
            row_pairs: (((sine.abs() * last) >> FRACTION) as u32 + 3) / 2,
        }
    }

    #[inline(always)]
    pub fn place(&self, x: i32, y: i32) -> [i64; 2] {
        let ([cosine, sine], x, y) = (self.turn, i64::from(x), i64::from(y));
        [self.origin[0] + x * cosine + y * sine, self.origin[1] + y * cosine - x * sine]
    }

    /// Every lane's place, from the first lane's place in the window of texels that is loaded.
    #[inline(always)]
    pub fn fan_out(&self, u: i32, v: i32) -> [S::u32s; 2] {
        [self.lanes[0] + (u << 4) as u32, self.lanes[1] + (v << 4) as u32]
    }

    /// Samples at places from `fan_out`, in a window that starts with `texels`. Lanes outside it give anything.
    #[inline(always)]
    pub fn sample(&self, simd: S, texels: &[Pixel], stride: usize, [u, v]: [S::u32s; 2]) -> S::u32s {
        let picks = Picks::<S>([u, v]);
        let mut corners = picks.corners(simd, texels, stride);
        for pair in 1..self.row_pairs {
            let further = picks.corners(simd, &texels[2 * pair as usize * stride..], stride);
            let here = v.simd_ge(pair << 25);
            corners = [
                here.select(further[0], corners[0]),
                here.select(further[1], corners[1]),
                here.select(further[2], corners[2]),
                here.select(further[3], corners[3]),
            ];
        }
        let across = spread::<S>(u, SECOND_BYTE).bitcast::<S::u16s>() >> 8;
        let down = spread::<S>(v, SECOND_BYTE).bitcast::<S::u16s>() >> 8;
        let both = (across * down + 128) >> 8;
        let (right, below) = (across - both, down - both);
        let neither = S::u16s::splat(simd, 256) - across - below;
        Wide::<S>::half(simd)
            .plus(corners[0], neither)
            .plus(corners[1], right)
            .plus(corners[2], below)
            .plus(corners[3], both)
            .narrow()
    }
}

/// Which texel of two rows each lane's sample lies below and to the right of.
#[derive(Clone, Copy)]
struct Picks<S: Simd>([S::u32s; 2]);

impl<S: Simd> Picks<S> {
    /// The four texels round each lane's sample, for lanes whose upper texels are in the first two rows.
    #[inline(always)]
    fn corners(self, simd: S, texels: &[Pixel], stride: usize) -> [S::u32s; 4] {
        let [top, middle, bottom] = [row(simd, texels, 0), row(simd, texels, stride), row(simd, texels, 2 * stride)];
        [
            self.among(top[0], middle[0]),
            self.among(top[1], middle[1]),
            self.among(middle[0], bottom[0]),
            self.among(middle[1], bottom[1]),
        ]
    }

    #[inline(always)]
    fn among(self, upper: S::u32s, lower: S::u32s) -> S::u32s {
        let ([u, v], lanes) = (self.0, S::u32s::LEN as u32);
        // AVX2 moves whole texels across a vector in one instruction, and bytes in four.
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = u.token().level().as_avx2().filter(|_| lanes == 8) {
            let eight = |vector: S::u32s| fearless_simd::u32x8::from_slice(avx2, vector.as_slice());
            let picked =
                among_avx2(avx2, eight(upper).into(), eight(lower).into(), eight(u >> 24).into(), eight(v << 7).into());
            return S::u32s::from_slice(u.token(), fearless_simd::u32x8::simd_from(avx2, picked).as_slice());
        }
        // In the top byte: the first byte of the lane's texel, within two rows that are loaded side by side.
        let first_byte = (u << 2) & ((lanes - 1) << 26) | (v << (2 + lanes.ilog2())) & (lanes << 26);
        upper.concat_swizzle_dyn(lower, (spread::<S>(first_byte, TOP_BYTE) | 0x0302_0100).bitcast::<S::u8s>())
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// A lane takes from the lower row where the top bit of `is_lower` is set.
    #[inline(always)]
    fn among_avx2(avx2: Avx2, upper: __m256i, lower: __m256i, columns: __m256i, is_lower: __m256i) -> __m256i {
        let upper = _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(upper, columns));
        let lower = _mm256_castsi256_ps(_mm256_permutevar8x32_epi32(lower, columns));
        _mm256_castps_si256(_mm256_blendv_ps(upper, lower, _mm256_castsi256_ps(is_lower)))
    }
);

/// A vector of texels, and the same one texel further on.
#[inline(always)]
fn row<S: Simd>(simd: S, texels: &[Pixel], at: usize) -> [S::u32s; 2] {
    let texels = &texels[at..at + S::u32s::LEN + 1];
    [load(simd, texels, 0), load(simd, texels, 1)]
}
