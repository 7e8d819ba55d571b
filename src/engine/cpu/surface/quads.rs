//! Fills a fabric's quads. Twin of `place_quad` in `shaders/print.wgsl`.
//! On bare cloth that curves gently, the light is found only at the ends of each span, and goes evenly between them.

use fearless_simd::prelude::*;

use super::{
    mesh::Mesh,
    shading::{Facet, Lighting},
    shape::Shape,
};
use crate::{
    engine::cpu::{
        lanes::{LANE_NUMBERS, WIDEST, load, splat, store},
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
            let facet = Facet::new(mesh, &quad);
            for shape in shapes.iter().flatten() {
                match facet.plates.is_empty() && facet.is_gentle(shape.kink) {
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

impl Plan {
    /// Finds a facet's terms at both ends of some spans.
    #[inline(always)]
    fn draw_lines<S: Simd, const MODE: u8>(
        &mut self,
        facet: &Facet,
        shape: &Shape,
        [first, end]: [S::f32s; 2],
        y: S::f32s,
    ) {
        let ends = [shape.place_at::<S>(first + 0.5, y), shape.place_at::<S>(end.max(first + 1.0) - 0.5, y)];
        let per_pixel = (end - first - 1.0).max(1.0).recip();
        for (term, [values, slopes]) in self.terms.iter_mut().enumerate().take(if MODE == LAYERED { 4 } else { 3 }) {
            let value = facet.term(term, ends[0]);
            store(value, values, 0);
            store((facet.term(term, ends[1]) - value) * per_pixel, slopes, 0);
        }
    }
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
    fn fill<const MODE: u8, const EXACT: bool>(&mut self, simd: S, mesh: &Mesh, facet: &Facet, shape: &Shape) {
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
            if EXACT {
                store(first + 0.5, &mut self.plan.centres[0], 0);
                store(y + 0.5, &mut self.plan.centres[1], 0);
            } else {
                self.plan.draw_lines::<S, MODE>(facet, shape, [first, end], y + 0.5);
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
                let abreast = if EXACT { 1 } else { 1 + u8::from(needs_two) + u8::from(needs_three) };
                let width = f32::from(abreast) * lanes;
                // Vectors that would pass the end of the band start earlier.
                let wanted = (y - top).mul_add(right - left, x - left);
                let target = wanted.min(length - width);
                store(x - first, &mut self.plan.owned[0], 0);
                store(x - first + (target - wanted), &mut self.plan.starts, 0);
                store(target.to_int::<S::i32s>(), &mut self.plan.targets, 0);
                match abreast {
                    1 => self.fill_rows::<MODE, EXACT, 1>(simd, pending, mesh, facet, shape, &plain),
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
    fn fill_rows<const MODE: u8, const EXACT: bool, const VECTORS: usize>(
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
                let mut terms = [
                    along.mul_add(shade[0], shade[1]),
                    along.mul_add(glint[0], glint[1]),
                    along.mul_add(dullness[0], dullness[1]),
                    along.mul_add(depth[0], depth[1]),
                ];
                let mut lighting_here = *plain;
                if EXACT {
                    let place = shape.place_at::<S>(along + centre[0], splat(simd, centre[1]));
                    let colour = facet.printed(mesh, place);
                    let [shade, dullness] = facet.inked::<S>([facet.term(0, place), facet.term(2, place)], colour);
                    terms = [shade, facet.term(1, place), dullness, facet.term(3, place)];
                    lighting_here = if MODE == SHEER { lighting.of_sheer(colour) } else { lighting.of_opaque(colour) };
                }
                let [shade, glint, dullness, depth] = terms;
                if MODE == LAYERED {
                    let nearest: S::u32s = load(simd, depths, at);
                    owned &= depth.simd_ge(nearest.bitcast::<S::f32s>());
                    store(owned.select(depth.bitcast(), nearest), depths, at);
                }
                let behind = load(simd, pixels, at);
                let painted = lighting_here.lit(shade, glint, dullness);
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
