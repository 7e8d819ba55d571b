//! From painted pixels to the bytes that files hold.

use crate::colour::Pixel;

/// What painted pixels are turned into while they are still in the cache.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// As painted: `0xAARRGGBB`, with the background in the colour and the glyphs' cover in the alpha.
    Painted,
    /// The bytes R, G, B, 255.
    Opaque,
    /// The bytes R, G, B, A with straight alpha. Over the background they give the opaque picture.
    Transparent,
}

impl Encoding {
    #[inline(always)]
    pub(super) fn apply(self, pixels: &mut [Pixel], ground: Pixel) {
        match self {
            Self::Painted => {}
            Self::Opaque => {
                for pixel in pixels {
                    *pixel = pixel.swap_bytes() >> 8 | 0xff00_0000;
                }
            }
            Self::Transparent => lift_off(pixels, ground),
        }
    }
}

/// Straight alpha cannot add light, so light gets the least alpha that can show it.
#[inline(always)]
fn lift_off(pixels: &mut [Pixel], ground: Pixel) {
    /// Without this allowance, one level of rounding on a pale background would ask for a lot of alpha.
    const ROUNDING: f32 = 0.75;
    /// Adding this leaves a small number, rounded, in a float's low bits. Unlike `as`, it vectorises.
    const WHOLE: f32 = (1 << 23) as f32;
    let channels = |pixel: Pixel| [pixel >> 16 & 255, pixel >> 8 & 255, pixel & 255].map(|it| it as i32 as f32);
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let ground = channels(ground);
    let headroom = ground.map(|level| 255.0 / (255.0 - level).max(1.0));
    for pixel in pixels {
        let colour = channels(*pixel);
        let mut alpha = (*pixel >> 24) as i32 as f32;
        for channel in 0..3 {
            alpha = larger(alpha, (colour[channel] - ground[channel] - ROUNDING) * headroom[channel] + 0.49);
        }
        let alpha = alpha + WHOLE;
        let gain = 255.0 / larger(alpha - WHOLE, 1.0);
        let mut bytes = alpha.to_bits() << 24;
        for channel in 0..3 {
            let straight = larger(ground[channel] + (colour[channel] - ground[channel]) * gain, 0.0);
            bytes |= ((straight + WHOLE).to_bits() & 0xf_ffff).min(255) << (8 * channel);
        }
        *pixel = if bytes >> 24 == 0 { 0 } else { bytes };
    }
}
