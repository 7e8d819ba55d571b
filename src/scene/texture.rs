//! The grain of a fabric's surface, as a square of coverage that repeats. It is printed like any other ink, so the
//! same filter keeps it from shimmering.

use crate::show::settings::{self, Texture};

/// Quads along a side of the square.
pub const QUADS: usize = 32;
/// The mean coverage.
pub const MEAN: f32 = 0.5;
/// Threads along a side of the square, where the pixels are fine enough to show them.
const THREADS: usize = 80;

/// Of the black that it is printed in.
pub fn opacity(fabric: &settings::Fabric) -> f32 {
    0.45 * fabric.grain as f32
}

/// Smooth noise from -1 to 1 that repeats once in each direction.
struct Noise {
    points: Vec<f32>,
    grid: [usize; 2],
}

impl Noise {
    fn new(grid: [usize; 2], random: &mut fastrand::Rng) -> Self {
        Self { points: (0..grid[0] * grid[1]).map(|_| 2.0 * random.f32() - 1.0).collect(), grid }
    }

    fn at(&self, place: [f32; 2]) -> f32 {
        let [(left, right, across), (top, bottom, down)] = [0, 1].map(|axis| {
            let place = place[axis] * self.grid[axis] as f32;
            let (line, part) = (place as usize, place.fract());
            (line, if line + 1 == self.grid[axis] { 0 } else { line + 1 }, part * part * (3.0 - 2.0 * part))
        });
        let [above, below] = [top, bottom].map(|row| {
            let points = &self.points[row * self.grid[0]..];
            points[left] + (points[right] - points[left]) * across
        });
        above + (below - above) * down
    }
}

/// Rows of a square of some side. A smooth fabric has none.
pub fn square(texture: Texture, side: usize) -> Vec<u8> {
    let finest = (2 * THREADS).min(side * 2 / 3);
    let layers: &[([usize; 2], f32)] = match texture {
        Texture::Smooth => return Vec::new(),
        // Each thread swells and thins along its length.
        Texture::Woven => &[([finest, 14], 0.3), ([10, finest], 0.3), ([THREADS.min(finest); 2], 0.12)],
        Texture::Paper => &[([finest; 2], 0.24), ([finest / 3; 2], 0.1), ([14; 2], 0.04)],
    };
    let random = &mut fastrand::Rng::with_seed(1);
    let layers: Vec<_> = layers.iter().map(|&(grid, share)| (Noise::new(grid, random), share)).collect();
    let texel = |index: usize| {
        let place = [index % side, index / side].map(|line| line as f32 / side as f32);
        let level: f32 = layers.iter().map(|(noise, share)| noise.at(place) * share).sum();
        ((MEAN + level) * 255.0 + 0.5) as u8
    };
    (0..side * side).map(texel).collect()
}
