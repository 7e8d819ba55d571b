//! Fills a fabric's quads. Twin of `place_quad` in `shaders/print.wgsl`.
//!
//! A quad whose two triangles make a convex shape is filled in one go, which wastes half as many lanes. The map from
//! pixels to places is then the first triangle's, plus a kink that grows beyond the diagonal. Spans are found from
//! rounded vertices by exact arithmetic, so neighbours leave no gap and paint no pixel twice, as on a GPU.
//! The light is found at both ends of a span, for a vector of rows at once, and goes evenly between them.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::{
    mesh::Mesh,
    shading::{Facet, Lighting},
};
use crate::{
    engine::cpu::{
        lanes::{LANE_NUMBERS, Pair, WIDEST, load, splat, store},
        paint::Band,
        texels::over,
    },
    scene::Region,
};

/// How quads meet what is there already: over it, in its place, or in its place where they are nearer.
pub const SHEER: u8 = 0;
pub const OPAQUE: u8 = 1;
pub const LAYERED: u8 = 2;

/// The most vectors that are painted in a row together. They share their set-up, and hide each other's latency.
const ABREAST: usize = 3;
pub const LEAST_PIXELS: usize = ABREAST * WIDEST;

/// A convex outline, and the map from its pixels to places in its quad.
struct Shape {
    /// Clockwise. A triangle has its last corner twice.
    outline: [Vec2; 4],
    origin: Vec2,
    /// The place at the origin, and how it changes with a pixel across and with one down.
    place: Vec2,
    across: Vec2,
    down: Vec2,
    kink: Vec2,
}

impl Shape {
    /// The first of the corners is at the right angle of the triangle, and `sense` is -1 where that is D.
    #[inline(always)]
    fn triangle([tip, second, third]: [Vec2; 3], sense: f32) -> Option<Self> {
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
    fn quad([a, b, c, d]: [Vec2; 4]) -> Option<Self> {
        let first = Self::triangle([a, b, c], 1.0)?;
        let far = first.across * (d.x - a.x) + first.down * (d.y - a.y);
        let is_convex = first.outline[1] == b && far.min_element() > 0.6 && far.max_element() < 2.0;
        is_convex.then(|| Self { outline: [a, b, d, c], kink: (1.0 - far) / (far.x + far.y - 1.0), ..first })
    }

    #[inline(always)]
    fn place_at<S: Simd>(&self, x: S::f32s, y: S::f32s) -> Pair<S> {
        let simd = x.token();
        let place = Pair::splat(simd, self.place.into()).plus(Pair::splat(simd, self.down.into()), y - self.origin.y);
        let place = place.plus(Pair::splat(simd, self.across.into()), x - self.origin.x);
        let place = place.plus(Pair::splat(simd, self.kink.into()), (place.x + place.y - 1.0).max(0.0));
        Pair { x: place.x.max(0.0).min(1.0), y: place.y.max(0.0).min(1.0) }
    }

    /// The first pixel of each of some rows, and the one after its last.
    #[inline(always)]
    fn spans<S: Simd>(&self, simd: S, y: S::f32s) -> [S::f32s; 2] {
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

#[inline(always)]
pub fn paint_quads<S: Simd, const MODE: u8>(simd: S, band: &mut Band, depths: &mut [u32], mesh: &Mesh) {
    let (top, bottom) = (band.region.origin[1] as f32, band.region.end()[1] as f32);
    let mut canvas = Canvas {
        region: band.region,
        pixels: band.pixels,
        depths,
        lighting: Lighting::new(simd, mesh.finish),
        plan: Plan::default(),
    };
    for (row, columns) in mesh.index.quads_in(band.region) {
        for column in columns {
            let (quad, swatch) = (mesh.quad([column, row]), mesh.swatch([column, row]));
            let [a, b, c, d] = quad.corners;
            let is_outside = a.max(b).max(c.max(d)).y < top || a.min(b).min(c.min(d)).y > bottom;
            if is_outside || (MODE == SHEER && swatch.first == swatch.end) {
                continue;
            }
            let shapes = match Shape::quad(quad.corners) {
                None => [Shape::triangle([a, b, c], 1.0), Shape::triangle([d, c, b], -1.0)],
                whole => [whole, None],
            };
            for (shape, is_back) in shapes.iter().zip(mesh.index.backs(quad.place)) {
                let Some(shape) = shape else { continue };
                let facet = Facet::new(mesh, &quad, is_back);
                match facet.plates.is_empty() {
                    true => canvas.fill::<MODE, false>(simd, mesh, &facet, shape),
                    false => canvas.fill::<MODE, true>(simd, mesh, &facet, shape),
                }
            }
        }
    }
}

type Lanes<T> = [T; WIDEST];

/// For each of a vector of rows. Pixels are counted from the row's first, even if that lies outside the band.
#[derive(Default)]
struct Plan {
    /// The facet's terms at the first pixel, and their slopes.
    terms: [[Lanes<f32>; 2]; 4],
    /// The first pixel's centre.
    centres: [Lanes<f32>; 2],
    /// The pixels to paint, the one that the next vector starts at, and where that is in the band.
    owned: [Lanes<f32>; 2],
    starts: Lanes<f32>,
    targets: Lanes<i32>,
}

struct Canvas<'a, S: Simd> {
    region: Region,
    /// There are at least `LEAST_PIXELS`.
    pixels: &'a mut [u32],
    /// The bits of each `f32`. A choice between floats would become a masked store, which is slow on some CPUs.
    depths: &'a mut [u32],
    lighting: Lighting<S>,
    plan: Plan,
}

impl<S: Simd> Canvas<'_, S> {
    #[inline(always)]
    fn fill<const MODE: u8, const INKED: bool>(&mut self, simd: S, mesh: &Mesh, facet: &Facet, shape: &Shape) {
        let ([left, top], [right, bottom]) =
            (self.region.origin.map(|it| it as i32 as f32), self.region.end().map(|it| it as i32 as f32));
        let [a, b, c, d] = shape.outline;
        let mut row = (a.min(b).min(c.min(d)).y - 0.5).ceil().max(top);
        let end_row = (a.max(b).max(c.max(d)).y - 0.5).ceil().min(bottom);
        let (lanes, numbers) = (S::f32s::LEN as f32, load::<S, S::f32s>(simd, &LANE_NUMBERS, 0));
        let (length, plain) = (self.pixels.len() as i32 as f32, self.lighting.of_opaque(facet.cloth(simd)));
        while row < end_row {
            let y = numbers + row;
            let [first, end] = shape.spans(simd, y + 0.5);
            let ends =
                [shape.place_at::<S>(first + 0.5, y + 0.5), shape.place_at::<S>(end.max(first + 1.0) - 0.5, y + 0.5)];
            let per_pixel = (end - first - 1.0).max(1.0).recip();
            for (term, [values, slopes]) in
                self.plan.terms.iter_mut().enumerate().take(if MODE == LAYERED { 4 } else { 3 })
            {
                let value = facet.term(term, ends[0]);
                store(value, values, 0);
                store((facet.term(term, ends[1]) - value) * per_pixel, slopes, 0);
            }
            if INKED {
                store(first + 0.5, &mut self.plan.centres[0], 0);
                store(y + 0.5, &mut self.plan.centres[1], 0);
            }
            let (mut x, end) = (first.max(left), y.simd_lt(end_row).select(end.min(right), splat(simd, -1e6)));
            store(end - first, &mut self.plan.owned[1], 0);
            loop {
                let pending = x.simd_lt(end).to_bitmask();
                if pending == 0 {
                    break;
                }
                let (needs_two, needs_three) =
                    ((end - x).simd_gt(lanes).any_true(), (end - x).simd_gt(2.0 * lanes).any_true());
                let abreast = if INKED { 1 } else { 1 + u8::from(needs_two) + u8::from(needs_three) };
                let width = f32::from(abreast) * lanes;
                // Vectors that would pass the end of the band start earlier.
                let wanted = (y - top).mul_add(right - left, x - left);
                let target = wanted.min(length - width);
                store(x - first, &mut self.plan.owned[0], 0);
                store(x - first + (target - wanted), &mut self.plan.starts, 0);
                store(target.to_int::<S::i32s>(), &mut self.plan.targets, 0);
                match abreast {
                    1 => self.fill_rows::<MODE, INKED, 1>(simd, pending, mesh, facet, shape, &plain),
                    2 => self.fill_rows::<MODE, false, 2>(simd, pending, mesh, facet, shape, &plain),
                    _ => self.fill_rows::<MODE, false, ABREAST>(simd, pending, mesh, facet, shape, &plain),
                }
                x += width;
            }
            row += lanes;
        }
    }

    /// Paints some vectors in each row that has a bit set. `plain` lights the bare cloth.
    #[inline(always)]
    fn fill_rows<const MODE: u8, const INKED: bool, const VECTORS: usize>(
        &mut self,
        simd: S,
        mut pending: u64,
        mesh: &Mesh,
        facet: &Facet,
        shape: &Shape,
        plain: &Lighting<S>,
    ) {
        let lanes = S::f32s::LEN;
        let Self { pixels, depths, lighting, plan, .. } = self;
        while pending != 0 {
            let lane = pending.trailing_zeros() as usize % WIDEST;
            pending &= pending - 1;
            let at = plan.targets[lane] as u32 as usize;
            let pixels = &mut pixels[at..at + VECTORS * lanes];
            let depths = if MODE == LAYERED { &mut depths[at..at + VECTORS * lanes] } else { &mut [] };
            let line = |term: usize| [plan.terms[term][1][lane], plan.terms[term][0][lane]];
            let (shade, glint, dullness, depth) = (line(0), line(1), line(2), line(3));
            let (least, end) = (plan.owned[0][lane], plan.owned[1][lane]);
            let mut along = load::<S, S::f32s>(simd, &LANE_NUMBERS, 0) + plan.starts[lane];
            let centre = [plan.centres[0][lane], plan.centres[1][lane]];
            for at in (0..VECTORS).map(|vector| vector * lanes) {
                let mut owned = along.simd_ge(least) & along.simd_lt(end);
                let (mut shade, mut dullness) =
                    (along.mul_add(shade[0], shade[1]), along.mul_add(dullness[0], dullness[1]));
                let mut lighting_here = *plain;
                if INKED {
                    let colour = facet.printed(mesh, shape.place_at::<S>(along + centre[0], splat(simd, centre[1])));
                    [shade, dullness] = facet.inked::<S>([shade, dullness], colour);
                    lighting_here = if MODE == SHEER { lighting.of_sheer(colour) } else { lighting.of_opaque(colour) };
                }
                if MODE == LAYERED {
                    let (depth, nearest) = (along.mul_add(depth[0], depth[1]), load::<S, S::u32s>(simd, depths, at));
                    owned &= depth.simd_ge(nearest.bitcast::<S::f32s>());
                    store(owned.select(depth.bitcast(), nearest), depths, at);
                }
                let behind = load(simd, pixels, at);
                let painted = lighting_here.lit(shade, along.mul_add(glint[0], glint[1]), dullness);
                store(
                    owned.select(if MODE == SHEER { over::<S>(painted, behind) } else { painted }, behind),
                    pixels,
                    at,
                );
                along += lanes as f32;
            }
        }
    }
}
