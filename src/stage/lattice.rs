//! The noise's lattice. The few hundred points in view are hashed here, and the kernels only interpolate them.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::kernel::Flow;

#[derive(Clone, Default)]
pub struct Lattice {
    pub values: Vec<f32>,
    /// Changes whenever the values, or their places across the canvas, do. No two lattices share one.
    pub version: u64,
    /// Each layer's first point and its offset across.
    corners: Option<[([i64; 2], f32); 2]>,
}

impl Lattice {
    /// Makes the next update start afresh.
    pub fn forget(&mut self) {
        self.corners = None;
    }

    /// Puts the canvas's corner at a place on each layer.
    pub fn place(&mut self, flow: &mut Flow, places: [[f64; 2]; 2], seed: u32) {
        static VERSIONS: AtomicU64 = AtomicU64::new(1);
        let offsets = places.map(|place| place.map(|part| (part - part.floor()) as f32));
        [flow.coarse.offset, flow.fine.offset] = offsets;
        let corners = [0, 1].map(|layer| (places[layer].map(|part| part.floor() as i64), offsets[layer][0]));
        if self.corners == Some(corners) {
            return;
        }
        self.corners = Some(corners);
        self.version = VERSIONS.fetch_add(1, Ordering::Relaxed);
        self.values.clear();
        for (layer, ([columns, rows], ([left, top], _))) in
            (1..).zip([flow.coarse.grid, flow.fine.grid].into_iter().zip(corners))
        {
            let seed = seed.wrapping_mul(2).wrapping_add(layer);
            let row = |y: i64| (left..left + i64::from(columns)).map(move |x| hash(x, y, seed));
            self.values.extend((top..top + i64::from(rows)).flat_map(row));
        }
    }
}

fn hash(x: i64, y: i64, seed: u32) -> f32 {
    const MIXER: i32 = 1_274_126_177;
    let sum = (x as i32)
        .wrapping_mul(374_761_393)
        .wrapping_add((y as i32).wrapping_mul(668_265_263))
        .wrapping_add((seed as i32).wrapping_mul(MIXER));
    // The noise is defined by JavaScript's arithmetic, which rounds this product to 53 bits before it wraps.
    let mixed = (f64::from(sum ^ (sum >> 13)) * f64::from(MIXER)) as i64 as i32;
    ((mixed ^ (mixed >> 16)) & 0xffff) as f32 / 65535.0
}
