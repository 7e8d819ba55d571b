//! The canvas, and the one place that relates its three spaces: device pixels, logical pixels and fractions.

use anyhow::{Result, ensure};

use crate::limits;

/// The size of the canvas in device pixels, and how many of them make a logical pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub(crate) size: [u32; 2],
    pub(crate) scale: f64,
}

impl Viewport {
    /// A canvas that shows the 1080p composition however large it is.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let limit = limits::CANVAS_SIDE;
        ensure!(
            [width, height].iter().all(|side| (1..=limit).contains(side)),
            "a canvas of {width}x{height} is outside the limit of 1 to {limit} px a side"
        );
        Ok(Self { size: [width, height], scale: Self::natural_scale(width.min(height).into()) })
    }

    pub(crate) fn natural_scale(shorter_side: f64) -> f64 {
        (shorter_side / 1080.0).max(1.0)
    }

    /// The same canvas with a chosen number of device pixels to a logical one.
    pub fn scaled(self, scale: f64) -> Result<Self> {
        let (least, greatest) = limits::SCALE.into_inner();
        ensure!(limits::SCALE.contains(&scale), "a scale of {scale} is outside the limit of {least} to {greatest}");
        Ok(Self { scale, ..self })
    }

    pub(crate) fn logical(&self) -> [f64; 2] {
        self.size.map(|side| f64::from(side) / self.scale)
    }

    pub(crate) fn device(&self, logical: f64) -> f32 {
        (logical * self.scale) as f32
    }

    /// A size of type in device pixels, if it is within the limit.
    pub(crate) fn type_size(&self, logical: f64) -> Result<f32> {
        let (size, limit) = (logical * self.scale, limits::TYPE_PIXELS);
        ensure!(size <= limit, "type of {size:.0} device px is past the limit of {limit}; lower its size or the scale");
        Ok(size as f32)
    }

    #[doc(hidden)]
    pub fn whole(&self) -> Region {
        Region { origin: [0, 0], size: self.size }
    }
}

/// A rectangle of device pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Region {
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Region {
    pub fn area(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    pub fn end(&self) -> [u32; 2] {
        [self.origin[0] + self.size[0], self.origin[1] + self.size[1]]
    }

    pub fn centre(&self) -> [f32; 2] {
        [0, 1].map(|axis| self.origin[axis] as f32 + self.size[axis] as f32 / 2.0)
    }

    /// Cuts the region, in reading order, into parts no larger than a size.
    pub fn parts(self, [width, height]: [u32; 2]) -> impl Iterator<Item = Self> + Clone {
        let [right, bottom] = self.end();
        (self.origin[1]..bottom).step_by(height as usize).flat_map(move |y| {
            let part = move |x: u32| Self { origin: [x, y], size: [width.min(right - x), height.min(bottom - y)] };
            (self.origin[0]..right).step_by(width as usize).map(part)
        })
    }
}
