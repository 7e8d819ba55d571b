//! From a tracker's coordinates to the canvas's: crop, then swap, then flip.

/// How a tracker lies against the canvas. It applies to TUIO and OSC pointers alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// Mirrors the canvas's left and right.
    pub flip_x: bool,
    /// Mirrors the canvas's top and bottom.
    pub flip_y: bool,
    /// Exchanges x and y, for a tracker mounted on its side.
    pub swap_axes: bool,
    /// Left, top, right and bottom of the part of the tracker's 0..1 range that maps onto the canvas.
    /// A pointer outside it is lifted.
    pub crop: [f32; 4],
    /// Whether a TUIO contact counts as down.
    pub touch_presses: bool,
}

impl Default for Calibration {
    fn default() -> Self {
        Self { flip_x: false, flip_y: false, swap_axes: false, crop: [0.0, 0.0, 1.0, 1.0], touch_presses: true }
    }
}

impl Calibration {
    /// The place on the canvas, 0..1, or `None` outside the crop. An empty crop contains nothing.
    pub(super) fn place(&self, [x, y]: [f32; 2]) -> Option<[f32; 2]> {
        let [left, top, right, bottom] = self.crop;
        let within = |value: f32, from, to| Some((value - from) / (to - from)).filter(|t| (0.0..=1.0).contains(t));
        let (x, y) = (within(x, left, right)?, within(y, top, bottom)?);
        let (x, y) = if self.swap_axes { (y, x) } else { (x, y) };
        Some([if self.flip_x { 1.0 - x } else { x }, if self.flip_y { 1.0 - y } else { y }])
    }
}
