//! The pixels of a quad, and the place in the quad that each one shows.
//!
//! A quad whose two triangles make a convex shape is filled in one go, which wastes half as many lanes. The map from
//! pixels to places is then the first triangle's, plus a kink that grows beyond the diagonal. Spans are found from
//! rounded vertices by exact arithmetic, so neighbours leave no gap and paint no pixel twice, as on a GPU.

use fearless_simd::prelude::*;
use glam::Vec2;

use crate::engine::cpu::lanes::{Pair, splat};

/// A convex outline, and the map from its pixels to places in its quad.
pub struct Shape {
    /// Clockwise. A triangle has its last corner twice.
    pub outline: [Vec2; 4],
    origin: Vec2,
    /// The place at the origin, and how it changes with a pixel across and with one down.
    place: Vec2,
    across: Vec2,
    down: Vec2,
    pub kink: Vec2,
}

impl Shape {
    /// The first of the corners is at the right angle of the triangle, and `sense` is -1 where that is D.
    #[inline(always)]
    pub fn triangle([tip, second, third]: [Vec2; 3], sense: f32) -> Option<Self> {
        let (weft, warp) = ((second - tip) * sense, (third - tip) * sense);
        let area = weft.perp_dot(warp);
        (area != 0.0).then(|| Self {
            outline: if area > 0.0 { [tip, second, third, third] } else { [tip, third, second, second] },
            origin: tip,
            place: Vec2::splat(0.5 - 0.5 * sense),
            across: Vec2::new(warp.y, -weft.y) / area,
            down: Vec2::new(-warp.x, weft.x) / area,
            kink: Vec2::ZERO,
        })
    }

    /// None unless it faces front and is well away from folding.
    #[inline(always)]
    pub fn quad([a, b, c, d]: [Vec2; 4]) -> Option<Self> {
        let first = Self::triangle([a, b, c], 1.0)?;
        let far = first.across * (d.x - a.x) + first.down * (d.y - a.y);
        let is_convex = first.outline[1] == b && far.min_element() > 0.6 && far.max_element() < 2.0;
        is_convex.then(|| Self { outline: [a, b, d, c], kink: (1.0 - far) / (far.x + far.y - 1.0), ..first })
    }

    #[inline(always)]
    pub fn place_at<S: Simd>(&self, x: S::f32s, y: S::f32s) -> Pair<S> {
        let simd = x.token();
        let place = Pair::splat(simd, self.place.into()).plus(Pair::splat(simd, self.down.into()), y - self.origin.y);
        let place = place.plus(Pair::splat(simd, self.across.into()), x - self.origin.x);
        let place = place.plus(Pair::splat(simd, self.kink.into()), (place.x + place.y - 1.0).max(0.0));
        Pair { x: place.x.max(0.0).min(1.0), y: place.y.max(0.0).min(1.0) }
    }

    /// The first pixel of each of some rows, and the one after its last.
    #[inline(always)]
    pub fn spans<S: Simd>(&self, simd: S, y: S::f32s) -> [S::f32s; 2] {
        let (mut first, mut end) = (splat(simd, -1e6), splat(simd, 1e6));
        for corner in 0..4 {
            let (from, to) = (self.outline[corner], self.outline[(corner + 1) % 4]);
            // Both neighbours measure an edge from its upper end. Masks do this, because a branch would often be wrong.
            let (falls, rises) = (splat(simd, from.y).simd_lt(to.y), splat(simd, from.y).simd_gt(to.y));
            let upper = Pair::splat(simd, from.into()).or(falls, Pair::splat(simd, to.into()));
            let whole = upper.x.floor();
            let run = (y - upper.y) * (to.x - from.x) / (to.y - from.y);
            let pixel = (run + (upper.x - whole - 0.5)).ceil() + whole;
            end = falls.select(end.min(pixel), end);
            first = rises.select(first.max(pixel), first);
        }
        [first, end]
    }
}
