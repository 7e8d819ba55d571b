//! Cuts a region into bands of rows that fit the cache, and paints each from back to front on one thread.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    CpuEngine,
    dyed::Dyed,
    glyphs,
    ground::paint_ground,
    lanes::{WIDEST, load, store},
    stamp::{self, paint_stamp},
};
use crate::{
    atlas::Atlas,
    colour::Pixel,
    engine::{Encoding, Place},
    kernel::Stamp,
    scene::Region,
    stage::{Frame, Layer},
};

/// About how many pixels are in a band: half of a typical second-level cache.
const BAND_PIXELS: usize = 128 << 10;

pub struct Band<'a> {
    pub region: Region,
    pub pixels: &'a mut [Pixel],
}

/// Reads a vector of pixels. Lanes past the end of the band are zero.
#[inline(always)]
pub fn read_pixels<S: Simd>(simd: S, pixels: &[Pixel], at: usize) -> S::u32s {
    match pixels.get(at..at + S::u32s::LEN) {
        Some(whole) => S::u32s::from_slice(simd, whole),
        None => load(simd, &padded(pixels, at), 0),
    }
}

/// Writes a vector of pixels. Lanes past the end of the band are dropped.
#[inline(always)]
pub fn write_pixels<S: Simd>(vector: S::u32s, pixels: &mut [Pixel], at: usize) {
    match pixels.get_mut(at..at + S::u32s::LEN) {
        Some(whole) => vector.store_slice(whole),
        None => {
            let mut lanes = [0; WIDEST];
            store(vector, &mut lanes, 0);
            copy_tail(&lanes, pixels, at);
        }
    }
}

#[cold]
fn padded(pixels: &[Pixel], at: usize) -> [Pixel; WIDEST] {
    std::array::from_fn(|lane| pixels.get(at + lane).copied().unwrap_or(0))
}

#[cold]
fn copy_tail(lanes: &[Pixel], pixels: &mut [Pixel], at: usize) {
    pixels.iter_mut().skip(at).zip(lanes).for_each(|(pixel, lane)| *pixel = *lane);
}

/// Several bands for each thread even out the work; thin ones would cut every stamp in two.
fn band_size(region: Region) -> [usize; 2] {
    let [width, height] = region.size.map(|side| side as usize);
    [width, (BAND_PIXELS / width).min(height / (4 * rayon::current_num_threads())).clamp(16, 64)]
}

fn for_each_band(region: Region, pixels: &mut [Pixel], paint: impl Fn(&mut Band) + Sync) {
    let [width, rows] = band_size(region);
    pixels[..region.area()].par_chunks_mut(rows * width).enumerate().for_each(|(band, pixels)| {
        let origin = [region.origin[0], region.origin[1] + (band * rows) as u32];
        paint(&mut Band { region: Region { origin, size: [width as u32, (pixels.len() / width) as u32] }, pixels });
    });
}

impl CpuEngine {
    pub fn paint(&self, frame: &Frame, region: Region, encoding: Encoding, pixels: &mut [Pixel]) {
        if frame.print().is_some() {
            self.surface.reserve(band_size(region).iter().product());
        }
        for_each_band(region, pixels, |band| {
            dispatch!(self.level, simd => paint_ground(simd, band, &self.stamps.cells, &self.ground, frame));
            for (layer, dyed) in frame.layers.iter().zip(&self.dyed) {
                match layer {
                    Layer::Cells(_) => {}
                    Layer::Stamps { atlas, range, .. } => {
                        self.paint_stamps(band, &frame.stamps[range.clone()], atlas, dyed)
                    }
                    Layer::Cloth(sheet) => match &sheet.print {
                        Some(print) => self.surface.paint(self.level, band, &self.stamps, print, frame),
                        None => self.paint_cloth(band, &sheet.atlas, dyed),
                    },
                }
            }
            dispatch!(self.level, _simd => encoding.apply(band.pixels, frame.ground()));
        });
    }

    fn paint_cloth(&self, band: &mut Band, atlas: &Atlas, dyed: &Dyed) {
        let (top, bottom) = (band.region.origin[1] as f32, band.region.end()[1] as f32);
        let reaches = |&[highest, lowest]: &[f32; 2]| highest < bottom && lowest > top;
        for (run, _) in self.spans.iter().enumerate().filter(|(_, span)| reaches(span)) {
            let stamps = &self.stamps.cloth[run * glyphs::RUN..];
            self.paint_stamps(band, &stamps[..stamps.len().min(glyphs::RUN)], atlas, dyed);
        }
    }

    fn paint_stamps(&self, band: &mut Band, stamps: &[Stamp], atlas: &Atlas, dyed: &Dyed) {
        let (texels, has_pieces) = (dyed.texels(atlas), atlas.has_loose_pieces());
        let (top, bottom) = (band.region.origin[1] as f32, band.region.end()[1] as f32);
        let reaches = |stamp: &Stamp| {
            let [above, below] = atlas.tiles[stamp.tile as usize].heights(stamp.axis);
            stamp.centre[1] + above < bottom && stamp.centre[1] + below > top
        };
        dispatch!(self.level, simd => for stamp in stamps {
            if !has_pieces || reaches(stamp) {
                paint_stamp(simd, band, stamp, atlas, texels);
            }
        });
    }

    /// Fills part of a window's pixels with a picture, which is followed by `atlas::slack` pixels of anything.
    pub fn blit(&self, picture: &[Pixel], size: [u32; 2], place: &Place, window: &mut [Pixel], width: u32) {
        let part = place.part;
        let rows = Region { origin: [0, part.origin[1]], size: [width, part.size[1]] };
        for_each_band(rows, &mut window[part.origin[1] as usize * width as usize..], |band| {
            dispatch!(self.level, simd => stamp::blit(simd, band, picture, size, place));
        });
    }
}
