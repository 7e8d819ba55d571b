//! The vertices of a fabric's quads. Twin of `shape_surface` in `shaders/surface.wgsl`.
//! The spline is summed a vertex at a time with a coordinate in each lane, and then lit with a vertex in each lane.

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch, prelude::*};
use glam::{Mat4, Vec4};
use rayon::prelude::*;

use crate::{
    engine::cpu::{
        eye::seen,
        lanes::{LANE_NUMBERS, Pair, WIDEST, load, splat},
        position::Position,
    },
    kernel::{AMBIENT, BLOCKED, Fabric, GLOSS_DOWN, POOL, PRECEDENCE, Params, SHADOW_MARGIN, Swatch, Vertex, WRAP},
    scene::Print,
};

/// About how many vertices make one task.
const BATCH: usize = 1024;

type Vector<S> = Position<S, true>;

/// The four knots round a place on one axis, and their weights for its position and its slope.
struct Basis {
    knots: [usize; 4],
    weights: Vec4,
    slopes: Vec4,
}

/// A knot beyond an edge lies in line with the two inside it, so the surface ends on the edge's own particles.
#[inline(always)]
fn folded_in(weights: Vec4, is_first: bool, is_last: bool) -> Vec4 {
    if !is_first && !is_last {
        return weights;
    }
    let (before, after) = (f32::from(is_first) * weights.x, f32::from(is_last) * weights.w);
    weights + Vec4::new(-before, 2.0 * before - after, 2.0 * after - before, -after)
}

#[inline(always)]
fn basis(place: f32, count: u32) -> Basis {
    let cell = (place as u32).min(count - 2);
    let t = Vec4::splat(place - cell as f32);
    let [cubic, square, linear, constant] =
        [[-1.0, 3.0, -3.0, 1.0], [3.0, -6.0, 3.0, 0.0], [-3.0, 0.0, 3.0, 0.0], [1.0, 4.0, 1.0, 0.0]]
            .map(|it| Vec4::from(it) / 6.0);
    Basis {
        knots: [cell.max(1) - 1, cell, cell + 1, (cell + 2).min(count - 1)].map(|knot| knot as usize),
        weights: folded_in(((cubic * t + square) * t + linear) * t + constant, cell == 0, cell + 2 == count),
        slopes: folded_in((3.0 * cubic * t + 2.0 * square) * t + linear, cell == 0, cell + 2 == count),
    }
}

#[inline(always)]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> S::f32s {
    a.flat.x.mul_add(b.flat.x, a.flat.y.mul_add(b.flat.y, a.depth * b.depth))
}

#[inline(always)]
fn cross<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    let flat = Pair { x: a.flat.y * b.depth - a.depth * b.flat.y, y: a.depth * b.flat.x - a.flat.x * b.depth };
    Vector { flat, depth: a.flat.x * b.flat.y - a.flat.y * b.flat.x }
}

#[inline(always)]
fn unit<S: Simd>(vector: Vector<S>) -> Vector<S> {
    vector * (vector.squared() + 1e-12).sqrt().recip()
}

#[inline(always)]
fn vector<S: Simd>(simd: S, [x, y, depth]: [f32; 3]) -> Vector<S> {
    Vector { flat: Pair::splat(simd, [x, y]), depth: splat(simd, depth) }
}

/// `lit` is the share of the light that other folds let by, and `pool` is its strength in this part of the cloth.
#[inline(always)]
fn shade_of<S: Simd>(fabric: &Fabric, normal: Vector<S>, lit: S::f32s, pool: S::f32s) -> S::f32s {
    let (simd, [x, y, height]) = (lit.token(), fabric.light);
    let wrapped = (dot(normal, vector(simd, fabric.light)) + WRAP).max(0.0);
    let direct = lit * wrapped * wrapped * (height + WRAP).powi(-2);
    let root = direct.mul_add(1.0 - AMBIENT, AMBIENT).sqrt();
    let glance = dot(normal, vector(simd, [-1.2 * x, -1.2 * y, 0.3 * height])).max(0.0);
    let shade = root * root.mul_add(0.65, 0.35) * pool + glance * glance * glance * fabric.rim;
    (shade * (1.0 + fabric.shoulder) / shade.mul_add(fabric.shoulder, 1.0) - 1.0).mul_add(fabric.contrast, 1.0)
}

pub fn shape_surface(
    level: Level,
    knots: &[Vec4],
    print: &Print,
    params: &Params,
    vertices: &mut Vec<Vertex>,
    falls: &mut Vec<[f32; 3]>,
) {
    let [across, down] = params.finish.quads.map(|quads| quads as usize);
    vertices.resize((across + 1) * (down + 1), Vertex::zeroed());
    falls.resize(vertices.len(), [0.0; 3]);
    let rows = vertices.par_chunks_mut(across + 1).zip(falls.par_chunks_mut(across + 1)).enumerate();
    rows.with_min_len(BATCH.div_ceil(across)).for_each(|(row, (vertices, falls))| {
        let swatches = print.swatches.chunks(across).nth(row).unwrap_or_default();
        dispatch!(level, simd => shape_row(simd, knots, row, params, swatches, vertices, falls));
    });
}

/// The spline along one row of vertices.
struct Weft<'a> {
    rows: [&'a [Vec4]; 4],
    down: Basis,
    /// The four columns of knots that were last needed, each summed down for its position and its slope.
    columns: [usize; 4],
    sums: [Mat4; 2],
}

impl Weft<'_> {
    /// The position and the light, the slope across and the slope down.
    #[inline(always)]
    fn at(&mut self, across: Basis) -> [Vec4; 3] {
        if across.knots != self.columns {
            self.columns = across.knots;
            for (index, column) in across.knots.into_iter().enumerate() {
                let [first, second, third, fourth] = self.rows;
                let knots = Mat4::from_cols(first[column], second[column], third[column], fourth[column]);
                *self.sums[0].col_mut(index) = knots * self.down.weights;
                *self.sums[1].col_mut(index) = knots * self.down.slopes;
            }
        }
        [self.sums[0] * across.weights, self.sums[0] * across.slopes, self.sums[1] * across.weights]
    }
}

#[inline(always)]
fn shape_row<S: Simd>(
    simd: S,
    knots: &[Vec4],
    row: usize,
    params: &Params,
    swatches: &[Swatch],
    vertices: &mut [Vertex],
    falls: &mut [[f32; 3]],
) {
    let Params { cloth, fabric, finish, ink, .. } = params;
    let (side, columns, lanes) = (finish.side as f32, cloth.grid[0] as usize, S::f32s::LEN);
    let top = (row as f32 * side).min(finish.size[1]);
    let down = basis(top * fabric.per_texel[1], cloth.grid[1]);
    let rows = down.knots.map(|row| &knots[row * columns..][..columns]);
    let mut spline = Weft { rows, down, columns: [usize::MAX; 4], sums: [Mat4::ZERO; 2] };
    let light = vector(simd, fabric.light);
    let (origin, shift) = (Pair::splat(simd, cloth.origin), Pair::splat(simd, ink.shift));
    for (first, (vertices, falls)) in (0..).step_by(lanes).zip(vertices.chunks_mut(lanes).zip(falls.chunks_mut(lanes)))
    {
        let left = ((load::<S, S::f32s>(simd, &LANE_NUMBERS, 0) + first as f32) * side).min(finish.size[0]);
        let mut parts = [[[0.0; WIDEST]; 4]; 3];
        for (lane, left) in left.as_slice().iter().enumerate() {
            for (part, sum) in parts.iter_mut().zip(spline.at(basis(left * fabric.per_texel[0], cloth.grid[0]))) {
                part.iter_mut().zip(sum.to_array()).for_each(|(lanes, value)| lanes[lane] = value);
            }
        }
        let (at, weft, warp) = (gather(simd, &parts[0]), gather(simd, &parts[1]), gather(simd, &parts[2]));
        let lit = load::<S, S::f32s>(simd, &parts[0][3], 0).max(1.0 - BLOCKED).min(1.0);

        let normal = unit(cross(weft, warp));
        let [middle_x, middle_y] = finish.size.map(|side| side / (2.0 * ink.scale));
        let to_eye = unit(vector(simd, [middle_x, middle_y, 2.0 * fabric.eye[2]]) - at);
        let halfway = unit(light + to_eye);
        let off_middle = Pair::<S> { x: left / finish.size[0] - 0.5, y: splat(simd, top / finish.size[1] - 0.5) };
        let pool = (dot(Vector::level(off_middle), light) - off_middle.squared()).mul_add(POOL, 1.0);
        let gathering = [0, 1].map(|axis| finish.size[axis] * cloth.gather[axis]);
        let home = Pair::<S> { x: left - off_middle.x * gathering[0], y: -off_middle.y * gathering[1] + top };
        let strayed = (at.flat - home * splat(simd, ink.scale.recip())).squared().sqrt() - 0.5 * fabric.roaming;
        let depth = strayed.max(0.0).mul_add(PRECEDENCE, at.depth);
        let facing = dot(normal, vector(simd, fabric.eye) - at);
        let along = dot(unit(warp), halfway) * (fabric.gloss * GLOSS_DOWN);
        let pixel = (seen(fabric, at.flat, at.depth) + origin) * splat(simd, ink.scale) + shift;
        let (glint, dullness) =
            (dot(unit(weft), halfway) * fabric.gloss, along.mul_add(along, 1.0) / (lit * pool).min(1.0));
        let (shade, back_shade) =
            (shade_of(fabric, normal, lit, pool), shade_of(fabric, normal * splat(simd, -1.0), lit, pool));
        for (lane, vertex) in vertices.iter_mut().enumerate() {
            *vertex = Vertex {
                at: [pixel.x[lane], pixel.y[lane]],
                depth: depth[lane],
                glint: glint[lane],
                dullness: dullness[lane],
                shade: shade[lane],
                back_shade: back_shade[lane],
                facing: facing[lane],
            };
        }

        if finish.shadow_opacity > 0.0 {
            let span = (-left + finish.size[0]).min(side) * (finish.size[1] - top).min(side);
            let inked = S::f32s::from_fn(simd, |lane| swatches.get(first + lane).map_or(0.0, |swatch| swatch.cover));
            let veil = left.mul_add(finish.veil_slope[0], finish.veil + top * finish.veil_slope[1]).max(0.0).min(1.0);
            let spread = dot(cross(weft, warp), light).abs() / (fabric.light[2] * cloth.cell[0] * cloth.tether);
            let amount =
                (span * spread * (inked * veil).max(finish.front[3]) * finish.per_shadow_cell.powi(2)).min(4.0);
            let pixel = (at.flat + origin) * splat(simd, ink.scale) + shift;
            // A lifted part is nearer the eye than it seems, and its true shadow would fall far from it.
            let height = (at.depth.min(0.5 * fabric.roaming) + finish.wall).max(0.0);
            let fallen = pixel.plus(Pair::splat(simd, finish.shadow_fall), height);
            let place = Pair::splat(simd, [SHADOW_MARGIN as f32; 2]).plus(fallen, splat(simd, finish.per_shadow_cell));
            falls.iter_mut().enumerate().for_each(|(lane, fall)| *fall = [place.x[lane], place.y[lane], amount[lane]]);
        }
    }
}

#[inline(always)]
fn gather<S: Simd>(simd: S, [x, y, depth, _]: &[[f32; WIDEST]; 4]) -> Vector<S> {
    Vector { flat: Pair { x: load(simd, x, 0), y: load(simd, y, 0) }, depth: load(simd, depth, 0) }
}
