//! Measures flashing as WCAG 2.3.1 defines it: no more than three flashes in a second over a quarter of any 10° of the
//! view, which the guideline takes as a third of a screen's width and height.

use anyhow::Result;
use glam::Vec4;

use crate::{Backend, Runtime, Show, Viewport, colour, show::STEPS_PER_SECOND};

/// A balanced pattern with squares under 0.1° is exempt, so light is averaged over patches of just under two such.
const PATCHES_ACROSS: usize = 170;
/// Only flashes that are concurrent add their areas. Those are taken to swing within this many frames of each other.
const CONCURRENT: u32 = 4;

/// Counts swings of one measure from each extreme to the next.
#[derive(Clone, Copy, Default)]
struct Swings {
    extreme: f32,
    is_rising: bool,
    /// A bit for each of the last 60 frames.
    history: u64,
}

impl Swings {
    fn is_flashing(&mut self, value: f32, is_swing: impl Fn(f32, f32) -> bool) -> bool {
        self.history = (self.history << 1) & ((1 << 60) - 1);
        if (value > self.extreme) == self.is_rising {
            self.extreme = value;
        } else if is_swing(value.min(self.extreme), value.max(self.extreme)) {
            *self = Self { extreme: value, is_rising: !self.is_rising, history: self.history | 1 };
        }
        self.history.trailing_zeros() < CONCURRENT && self.history.count_ones() > 6
    }
}

pub struct FlashMeter {
    /// The picture's width, the side of a patch in its pixels, and the patches across and down.
    width: usize,
    side: usize,
    patches: [usize; 2],
    linear: [f32; 256],
    /// Of brightness and of red, for each patch.
    swings: Vec<[Swings; 2]>,
}

impl FlashMeter {
    /// The most of a view that may flash.
    pub const THRESHOLD: f64 = 0.25;

    /// The guideline's screen of 1024×768, at a third of its size.
    pub fn viewport() -> Result<Viewport> {
        Viewport::new(341, 256)?.scaled(1.0 / 3.0)
    }

    pub fn new(viewport: Viewport) -> Self {
        let size = viewport.size.map(|side| side as usize);
        let side = (size[0] / PATCHES_ACROSS).max(1);
        let patches = size.map(|pixels| pixels / side);
        let linear = std::array::from_fn(|level| colour::linear(level as f32 / 255.0));
        Self { width: size[0], side, patches, linear, swings: vec![Default::default(); patches[0] * patches[1]] }
    }

    /// Takes the next step's picture, and returns the greatest share of any view that is flashing.
    pub fn measure(&mut self, rgba: &[u8]) -> f64 {
        let Self { width: stride, side, patches: [width, height], ref linear, ref mut swings } = *self;
        // Sums of the flashing patches above and to the left.
        let mut sums = vec![0; (width + 1) * (height + 1)];
        let rows = rgba.as_chunks::<4>().0.chunks(stride * side).zip(swings.chunks_mut(width));
        for (y, (band, swings)) in rows.enumerate() {
            let mut in_the_row = 0;
            for (x, [light, redness]) in swings.iter_mut().enumerate() {
                let pixels = (0..side).flat_map(|row| &band[row * stride + x * side..][..side]);
                let sum: Vec4 = pixels.map(|pixel| Vec4::from(pixel.map(|level| linear[level as usize]))).sum();
                let [red, green, blue, _] = (sum / (side * side) as f32).to_array();
                let luminance = colour::luma([red, green, blue, 1.0]);
                let is_bright = light.is_flashing(luminance, |dark, bright| bright - dark >= 0.1 && dark < 0.8);
                let saturated = if red >= 0.8 * (red + green + blue) { (red - green - blue) * 320.0 } else { 0.0 };
                in_the_row += u32::from(is_bright | redness.is_flashing(saturated, |less, more| more - less > 20.0));
                sums[(y + 1) * (width + 1) + x + 1] = sums[y * (width + 1) + x + 1] + in_the_row;
            }
        }
        let (across, down) = (width / 3, height / 3);
        let rows = sums.chunks(width + 1);
        let views = rows.clone().zip(rows.skip(down)).flat_map(|(top, bottom)| {
            (0..=width - across).map(move |x| bottom[x + across] + top[x] - bottom[x] - top[x + across])
        });
        f64::from(views.max().unwrap_or(0)) / (across * down) as f64
    }

    /// Plays a show for some steps. Returns the greatest share that flashed, and the second that it did so at.
    pub fn worst_of(show: Show, steps: u64) -> Result<(f64, f64)> {
        let mut runtime = Runtime::new(show, Self::viewport()?, Backend::Cpu)?;
        let (mut meter, mut worst) = (Self::new(runtime.viewport()), (0.0, 0.0));
        for step in 1..=steps {
            runtime.run(1)?;
            let share = meter.measure(&runtime.rgba()?);
            if share > worst.0 {
                worst = (share, step as f64 / STEPS_PER_SECOND);
            }
        }
        Ok(worst)
    }
}
