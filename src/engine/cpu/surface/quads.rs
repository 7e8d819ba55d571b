//! Fills a fabric's quads. Twin of `place_quad` in `shaders/print.wgsl`.
//!
//! A quad whose two triangles make a convex shape is filled in one go, which wastes half as many lanes. The map from
//! pixels to places is then the first triangle's, plus a kink that grows beyond the diagonal. Spans are found from
//! rounded vertices by exact arithmetic, so neighbours leave no gap and paint no pixel twice, as on a GPU.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::Vec2;
use rayon::prelude::*;

use super::shading::{Facet, packed};
use crate::{
    engine::cpu::{
        lanes::{LANE_NUMBERS, Pair, load, splat},
        paint::{Band, read_pixels, write_pixels},
        texels::over,
    },
    kernel::{Finish, Paint, SUBPIXELS, Swatch, Vertex},
    scene::{Print, Region},
};

/// Quads in a row that share one box. A band skips whole runs, so quads need no sorting into bands.
const RUN: usize = 8;
/// Rows of quads in one task.
const BATCH: usize = 8;

/// What is known of the vertices before any band is painted.
#[derive(Default)]
pub struct Index {
    across: usize,
    /// Each vertex's place, rounded.
    corners: Vec<Vec2>,
    /// Whether each quad's two triangles face away.
    backs: Vec<[bool; 2]>,
    /// The least and greatest corner of each run, and of each row.
    runs: Vec<[Vec2; 2]>,
    rows: Vec<[Vec2; 2]>,
}

fn hull([least, greatest]: [Vec2; 2], [lower, upper]: [Vec2; 2]) -> [Vec2; 2] {
    [least.min(lower), greatest.max(upper)]
}

impl Index {
    pub fn update(&mut self, vertices: &[Vertex], finish: &Finish) {
        /// Adding this and taking it off again rounds to a whole number.
        const WHOLE: f64 = (3u64 << 51) as f64;
        let [across, down] = finish.quads.map(|quads| quads as usize);
        self.across = across;
        self.corners.clear();
        let rounded = |part: f32| ((f64::from(part * SUBPIXELS) + WHOLE) - WHOLE) as f32 / SUBPIXELS;
        self.corners.extend(vertices.iter().map(|vertex| Vec2::from(vertex.at.map(rounded))));
        self.backs.resize(across * down, [false; 2]);
        self.runs.resize(across.div_ceil(RUN) * down, Default::default());
        self.rows.resize(down, Default::default());
        let rows =
            self.backs.par_chunks_mut(across).zip(self.runs.par_chunks_mut(across.div_ceil(RUN))).zip(&mut self.rows);
        rows.enumerate().with_min_len(BATCH).for_each(|(row, ((backs, runs), whole))| {
            let (upper, lower) = self.corners[row * (across + 1)..][..2 * (across + 1)].split_at(across + 1);
            for (back, (upper, lower)) in backs.iter_mut().zip(upper.array_windows().zip(lower.array_windows())) {
                let ([a, b], [c, d]) = (*upper, *lower);
                *back = [(b - a).perp_dot(c - a) <= 0.0, (d - c).perp_dot(d - b) <= 0.0];
            }
            for (first, run) in (0..).step_by(RUN).zip(&mut *runs) {
                let corners = upper[first..].iter().zip(&lower[first..]).take(RUN + 1);
                *run = corners.fold([upper[first]; 2], |all, (a, c)| hull(all, [a.min(*c), a.max(*c)]));
            }
            *whole = runs.iter().copied().fold(runs[0], hull);
        });
    }

    /// Each row, and some of its columns, that may touch a region. A fringe lies a pixel outside its quad.
    pub fn quads_in(&self, region: Region) -> impl Iterator<Item = (usize, Range<usize>)> {
        let [start, end] = [region.origin, region.end()].map(|[x, y]| Vec2::new(x as f32, y as f32));
        let touches =
            move |[least, greatest]: &[Vec2; 2]| least.cmplt(end + 1.0).all() && greatest.cmpgt(start - 1.0).all();
        let rows = self.rows.iter().zip(self.runs.chunks(self.across.div_ceil(RUN))).enumerate();
        rows.filter(move |(_, (whole, _))| touches(whole)).flat_map(move |(row, (_, runs))| {
            let firsts = (0..).step_by(RUN).zip(runs).filter(move |(_, run)| touches(run));
            firsts.map(move |(first, _)| (row, first..self.across.min(first + RUN)))
        })
    }

    #[inline(always)]
    pub fn backs(&self, [column, row]: [usize; 2]) -> [bool; 2] {
        self.backs[row * self.across + column]
    }
}

pub struct Mesh<'a> {
    pub vertices: &'a [Vertex],
    pub print: &'a Print,
    pub paints: &'a [Paint],
    pub finish: &'a Finish,
    pub index: &'a Index,
}

/// Its corners are A, B, C and D.
pub struct Quad<'a> {
    pub place: [usize; 2],
    pub corners: [Vec2; 4],
    pub vertices: [&'a Vertex; 4],
}

impl<'a> Mesh<'a> {
    #[inline(always)]
    pub fn quad(&self, place: [usize; 2]) -> Quad<'a> {
        let stride = self.index.across + 1;
        let first = place[1] * stride + place[0];
        let (corners, vertices) = (&self.index.corners[first..][..stride + 2], &self.vertices[first..][..stride + 2]);
        Quad {
            place,
            corners: [corners[0], corners[1], corners[stride], corners[stride + 1]],
            vertices: [&vertices[0], &vertices[1], &vertices[stride], &vertices[stride + 1]],
        }
    }

    #[inline(always)]
    pub fn swatch(&self, [column, row]: [usize; 2]) -> Swatch {
        self.print.swatches[row * self.index.across + column]
    }
}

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

    /// The first pixel of each of some rows, and the one after its last.
    #[inline(always)]
    fn spans<S: Simd>(&self, simd: S, y: S::f32s, band: Region) -> [S::i32s; 2] {
        let (mut first, mut end) = (splat(simd, band.origin[0] as f32), splat(simd, band.end()[0] as f32));
        for corner in 0..4 {
            let (from, to) = (self.outline[corner], self.outline[(corner + 1) % 4]);
            let (upper, lower) = if from.y < to.y { (from, to) } else { (to, from) };
            let whole = upper.x.floor();
            let run = (y - upper.y) * (lower.x - upper.x) / (lower.y - upper.y);
            let pixel = (run + (upper.x - whole - 0.5)).ceil() + whole;
            if from.y < to.y {
                end = end.min(pixel);
            } else if from.y > to.y {
                first = first.max(pixel);
            }
        }
        [first.min(end).max(0.0).to_int(), end.max(0.0).to_int()]
    }
}

#[inline(always)]
pub fn paint_quads<S: Simd, const OPAQUE: bool>(simd: S, band: &mut Band, depths: &mut [f32], mesh: &Mesh) {
    let (top, bottom) = (band.region.origin[1] as f32, band.region.end()[1] as f32);
    for (row, columns) in mesh.index.quads_in(band.region) {
        for column in columns {
            let (quad, swatch) = (mesh.quad([column, row]), mesh.swatch([column, row]));
            let [a, b, c, d] = quad.corners;
            let is_outside = a.max(b).max(c.max(d)).y < top || a.min(b).min(c.min(d)).y > bottom;
            if is_outside || (!OPAQUE && swatch.first == swatch.end) {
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
                    true => fill::<S, OPAQUE, false>(simd, band, depths, mesh, &facet, shape),
                    false => fill::<S, OPAQUE, true>(simd, band, depths, mesh, &facet, shape),
                }
            }
        }
    }
}

#[inline(always)]
fn fill<S: Simd, const OPAQUE: bool, const INKED: bool>(
    simd: S,
    band: &mut Band,
    depths: &mut [f32],
    mesh: &Mesh,
    facet: &Facet,
    shape: &Shape,
) {
    let (region, lanes) = (band.region, S::f32s::LEN);
    let [a, b, c, d] = shape.outline;
    let row_of = |y: f32| ((y - 0.5).ceil() as i32).clamp(region.origin[1] as i32, region.end()[1] as i32) as usize;
    let rows = row_of(a.min(b).min(c.min(d)).y)..row_of(a.max(b).max(c.max(d)).y);
    let numbers: S::f32s = load(simd, &LANE_NUMBERS, 0);
    let depths: &mut [u32] = bytemuck::cast_slice_mut(depths);
    for top in rows.clone().step_by(lanes) {
        let [firsts, ends] = shape.spans(simd, numbers + (top as f32 + 0.5), region);
        for (y, (&first, &end)) in (top..rows.end).zip(firsts.as_slice().iter().zip(ends.as_slice())) {
            let at_row = shape.place + shape.down * (y as f32 + 0.5 - shape.origin.y);
            let start = (y - region.origin[1] as usize) * region.size[0] as usize;
            for x in (first..end).step_by(lanes) {
                let away = numbers + (x as f32 + 0.5 - shape.origin.x);
                let place = Pair::splat(simd, at_row.into()).plus(Pair::splat(simd, shape.across.into()), away);
                let place = place.plus(Pair::splat(simd, shape.kink.into()), (place.x + place.y - 1.0).max(0.0));
                let (at, mut owned) =
                    (start + (x as u32 - region.origin[0]) as usize, numbers.simd_lt((end - x) as f32));
                let behind = read_pixels(simd, band.pixels, at);
                let mut pixels = packed::<S>(facet.colour::<S, OPAQUE, INKED>(simd, mesh, place));
                if OPAQUE {
                    let (depth, nearest) = (facet.depth(place), read_pixels(simd, depths, at).bitcast::<S::f32s>());
                    owned &= depth.simd_ge(nearest);
                    write_pixels::<S>(owned.select(depth, nearest).bitcast(), depths, at);
                } else {
                    pixels = over::<S>(pixels, behind);
                }
                write_pixels::<S>(owned.select(pixels, behind), band.pixels, at);
            }
        }
    }
}
