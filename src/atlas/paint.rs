//! Shapes, and the coats of paint that make them into tiles. SVG export reads the same descriptions.

use std::sync::Arc;

use resvg::tiny_skia::Pixmap;
use zeno::{Command, Mask, Point, Transform};

use crate::colour::Colour;

/// A rectangle of texels, placed from a shape's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub corner: [i32; 2],
    pub size: [u32; 2],
}

/// A colour glyph or an image, in straight RGBA.
#[derive(Clone)]
pub struct Bitmap {
    pub corner: [i32; 2],
    pub size: [u32; 2],
    pub rgba: Vec<u8>,
    /// SVG elements that draw the same from its corner, which vector export uses in its place.
    pub original: Option<Arc<str>>,
}

impl Bitmap {
    pub fn of(pixmap: Pixmap, corner: [i32; 2]) -> Self {
        Self { corner, size: [pixmap.width(), pixmap.height()], rgba: pixmap.take_demultiplied(), original: None }
    }
}

/// In device pixels, with y down.
#[derive(Clone, Default)]
pub struct Shape {
    pub outline: Vec<Command>,
    pub bitmaps: Vec<Bitmap>,
}

impl Shape {
    pub fn outlined(outline: Vec<Command>) -> Self {
        Self { outline, bitmaps: Vec::new() }
    }

    pub fn pictured(bitmap: Bitmap) -> Self {
        Self { outline: Vec::new(), bitmaps: vec![bitmap] }
    }

    pub fn rectangle([left, top, right, bottom]: [f32; 4]) -> Self {
        let sides = [[right, top], [right, bottom], [left, bottom]].map(|[x, y]| Command::LineTo(Point::new(x, y)));
        Self::outlined([&[Command::MoveTo(Point::new(left, top))], &sides[..], &[Command::Close]].concat())
    }

    pub fn is_empty(&self) -> bool {
        self.outline.is_empty() && self.bitmaps.is_empty()
    }

    pub fn add(&mut self, mut other: Self) {
        self.outline.append(&mut other.outline);
        self.bitmaps.append(&mut other.bitmaps);
    }

    /// Bitmaps move by whole pixels.
    pub fn shift(&mut self, by: [f32; 2]) {
        self.transform(Transform::translation(by[0], by[1]));
        for bitmap in &mut self.bitmaps {
            bitmap.corner = [0, 1].map(|axis| bitmap.corner[axis].saturating_add(by[axis].round() as i32));
        }
    }

    /// Moves the outline. Bitmaps stay as they are.
    pub fn transform(&mut self, transform: Transform) {
        self.outline.iter_mut().for_each(|command| *command = command.transform(&transform));
    }

    /// Left, top, right and bottom.
    pub fn bounds(&self) -> [f32; 4] {
        let zeno::Bounds { min, max } = zeno::bounds(&self.outline[..], zeno::Fill::NonZero, None);
        self.bitmaps.iter().fold([min.x, min.y, max.x, max.y], |[left, top, right, bottom], bitmap| {
            let ([x, y], [width, height]) = (bitmap.corner.map(|it| it as f32), bitmap.size.map(|it| it as f32));
            [left.min(x), top.min(y), right.max(x + width), bottom.max(y + height)]
        })
    }

    /// A window that holds it, with some texels to spare on each side.
    pub fn window(&self, spread: f32) -> Window {
        let [left, top, right, bottom] = self.bounds();
        let corner = [left, top].map(|edge| (edge - spread).floor() as i32);
        let far = [right, bottom].map(|edge| (edge + spread).ceil() as i32);
        Window { corner, size: [far[0].abs_diff(corner[0]), far[1].abs_diff(corner[1])] }
    }

    pub fn coverage(&self, Window { corner, size }: Window, shift: f32) -> Vec<u8> {
        let place = Transform::translation(shift - corner[0] as f32, -corner[1] as f32);
        Mask::new(&self.outline[..]).transform(Some(place)).size(size[0], size[1]).render().0
    }
}

/// One fill of a shape's outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coat {
    /// Which of a dye's colours it takes.
    pub colour: usize,
    pub opacity: f32,
    /// To the right, in device pixels.
    pub shift: f32,
    /// The sigma of a Gaussian, in device pixels.
    pub blur: f32,
}

impl Coat {
    pub fn solid(colour: usize) -> Self {
        Self { colour, opacity: 1.0, shift: 0.0, blur: 0.0 }
    }

    /// A glow of a given width, which is twice its sigma as in CSS. There is none at zero.
    pub fn glow(colour: usize, opacity: f32, width: f32) -> Option<Self> {
        (width > 0.05).then_some(Self { colour, opacity, shift: 0.0, blur: width / 2.0 })
    }
}

/// Coats laid one over another.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub coats: Vec<Coat>,
    /// Which of a frame's dyes colours them.
    pub dye: u32,
}

impl Look {
    pub fn plain(dye: u32) -> Self {
        Self { coats: vec![Coat::solid(0)], dye }
    }

    /// This look over a glow, if there is one.
    pub fn over(mut self, glow: Option<Coat>) -> Self {
        self.coats.splice(0..0, glow);
        self
    }

    /// A window that holds all of the paint.
    pub fn window(&self, shape: &Shape) -> Window {
        let spread = self.coats.iter().map(|coat| coat.shift.abs() + coat.blur * 2.5).fold(0.0, f32::max) + 1.0;
        shape.window(spread)
    }

    /// How much of each of a dye's colours shows in each texel; or premultiplied RGBA, for a shape with bitmaps.
    /// Glows fade out over `feather` texels at the window's edges, so that it cuts none off.
    pub fn paint(&self, shape: &Shape, window: Window, feather: f32) -> Vec<[f32; 4]> {
        self.paint_from(shape, window, feather, |coat| shape.coverage(window, self.coats[coat].shift))
    }

    /// The same, given each coat's coverage of the window.
    pub fn paint_from(
        &self,
        shape: &Shape,
        window: Window,
        feather: f32,
        coverage_of: impl Fn(usize) -> Vec<u8>,
    ) -> Vec<[f32; 4]> {
        let [width, height] = window.size.map(|side| side as usize);
        let mut pixels = vec![[0.0; 4]; width * height];
        let lay = |pixel: &mut [f32; 4], colour: [f32; 4], cover: f32| {
            *pixel = std::array::from_fn(|channel| pixel[channel] + (colour[channel] - pixel[channel]) * cover);
        };
        for (index, coat) in self.coats.iter().enumerate().filter(|_| !shape.outline.is_empty()) {
            let coverage = coverage_of(index);
            let mut cover: Vec<f32> = coverage.iter().map(|&it| f32::from(it) * (coat.opacity / 255.0)).collect();
            if coat.blur > 0.0 {
                cover = blur_and_turn(&blur_and_turn(&cover, width, coat.blur, feather), height, coat.blur, feather);
            }
            let share = std::array::from_fn(|colour| f32::from(colour == coat.colour));
            // Beside a bitmap no dye reaches an outline, and grey shows on any ground.
            let colour = if shape.bitmaps.is_empty() { share } else { [0.5, 0.5, 0.5, 1.0] };
            pixels.iter_mut().zip(cover).for_each(|(pixel, cover)| lay(pixel, colour, cover));
        }
        for Bitmap { corner, size, rgba, .. } in &shape.bitmaps {
            let [columns, rows] = [0, 1].map(|axis| {
                let end = (corner[axis] + size[axis] as i32).min(window.corner[axis] + window.size[axis] as i32);
                corner[axis].max(window.corner[axis])..end
            });
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let from = (y - corner[1]) as usize * size[0] as usize + (x - corner[0]) as usize;
                let to = (y - window.corner[1]) as usize * width + (x - window.corner[0]) as usize;
                let [red, green, blue, alpha] = rgba.as_chunks::<4>().0[from];
                lay(&mut pixels[to], Colour([red, green, blue]).channels(), f32::from(alpha) / 255.0);
            }
        }
        pixels
    }
}

/// Blurs down the columns and transposes, so that two calls blur both ways.
fn blur_and_turn(values: &[f32], width: usize, sigma: f32, feather: f32) -> Vec<f32> {
    let height = values.len() / width;
    let radius = (sigma * 3.0).ceil() as usize;
    let weights: Vec<f32> = (0..=radius).map(|gap| (-0.5 * (gap as f32 / sigma).powi(2)).exp()).collect();
    let total = 2.0 * weights.iter().sum::<f32>() - weights[0];
    let (mut turned, mut line) = (vec![0.0; values.len()], vec![0.0; width]);
    for y in 0..height {
        line.fill(0.0);
        for from in y.saturating_sub(radius)..height.min(y + radius + 1) {
            let weight = weights[from.abs_diff(y)];
            line.iter_mut().zip(&values[from * width..]).for_each(|(sum, value)| *sum += value * weight);
        }
        let gain = ((y.min(height - 1 - y) as f32 + 0.5) / feather).min(1.0) / total;
        turned[y..].iter_mut().step_by(height).zip(&line).for_each(|(target, sum)| *target = sum * gain);
    }
    turned
}
