//! The canvas, and the one place that relates its three spaces: device pixels, logical pixels and fractions.

use anyhow::{Result, ensure};

use crate::limits;

/// How many times its own scale a canvas enlarges a recording by, at most.
const MOST_ENLARGED: f64 = 6.0;

/// The size of the canvas in device pixels, and how many of them make a logical pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub(crate) size: [u32; 2],
    pub(crate) scale: f64,
    /// The area that the show is composed for, in logical pixels. It is the whole canvas, unless a recording of
    /// another shape is being played: then it lies in the middle, and only the field reaches beyond it.
    /// Pointers, the cloth and the mark are all placed from its corner.
    pub(crate) area: [f64; 2],
}

impl Viewport {
    /// A canvas that shows the 1080p composition however large it is.
    pub fn new(width: u32, height: u32) -> Result<Self> {
        let limit = limits::CANVAS_SIDE;
        ensure!(
            [width, height].iter().all(|side| (1..=limit).contains(side)),
            "a canvas of {width}x{height} is outside the limit of 1 to {limit} px a side"
        );
        Ok(Self::at_scale([width, height], Self::natural_scale(width.min(height).into())))
    }

    pub(crate) fn natural_scale(shorter_side: f64) -> f64 {
        (shorter_side / 1080.0).max(1.0)
    }

    /// The same canvas with a chosen number of device pixels to a logical one.
    pub fn scaled(self, scale: f64) -> Result<Self> {
        let (least, greatest) = limits::SCALE.into_inner();
        ensure!(limits::SCALE.contains(&scale), "a scale of {scale} is outside the limit of {least} to {greatest}");
        Ok(Self::at_scale(self.size, scale))
    }

    fn at_scale(size: [u32; 2], scale: f64) -> Self {
        Self { size, scale, area: size.map(|side| f64::from(side) / scale) }
    }

    /// This canvas's composition, as large as will fit in another.
    pub(crate) fn shown_in(self, output: Self) -> Self {
        let fit = |axis: usize| f64::from(output.size[axis]) / f64::from(self.size[axis]);
        // A window that was tiny for a moment must not ask for enormous type.
        let greatest = self.scale.max(MOST_ENLARGED * output.scale);
        Self { size: output.size, scale: (self.scale * fit(0).min(fit(1))).min(greatest), area: self.area }
    }

    /// The area's corner, in whole device pixels.
    pub(crate) fn inset(&self) -> [f32; 2] {
        [0, 1].map(|axis| ((f64::from(self.size[axis]) - self.area[axis] * self.scale) / 2.0).round() as f32)
    }

    /// A place in the area, in device pixels of the canvas.
    pub(crate) fn place(&self, logical: [f64; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.device(logical[axis]) + self.inset()[axis])
    }

    /// A place in the canvas, as fractions of the area.
    pub(crate) fn fractions(&self, device: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| (device[axis] - self.inset()[axis]) / self.device(self.area[axis]))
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
