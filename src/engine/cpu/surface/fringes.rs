//! Smooths a fabric's silhouettes with a fringe one pixel wide. Twin of `place_fringe` in `shaders/print.wgsl`.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::{
    mesh::{Mesh, Quad},
    shading::{Facet, Lighting},
};
use crate::engine::cpu::{
    lanes::{LANE_NUMBERS, Pair, load},
    paint::Band,
    texels::over,
};

use crate::kernel::FRINGE_LIFT;

const A: usize = 0;
const B: usize = 1;
const C: usize = 2;
const D: usize = 3;

/// An edge of one of a quad's triangles, as the quad's corners: where it starts and ends, and the triangle's third.
/// A triangle that faces front lies to the right of it.
#[derive(Clone, Copy)]
struct Edge {
    place: [usize; 2],
    corners: [usize; 3],
}

impl Edge {
    fn is_back(&self, mesh: &Mesh) -> bool {
        mesh.index.backs(self.place)[usize::from(self.corners.contains(&D))]
    }

    /// How far its triangle's third corner lies in front of it, and to its side.
    fn rise_and_area(&self, mesh: &Mesh) -> [f32; 2] {
        let quad = mesh.quad(self.place);
        let [head, tail, tip] = self.corners.map(|corner| quad.corners[corner].extend(quad.vertices[corner].depth));
        let (edge, aside) = (tail - head, tip - head);
        let share = aside.truncate().dot(edge.truncate()) / edge.truncate().length_squared();
        [aside.z - share * edge.z, edge.truncate().perp_dot(aside.truncate()).abs()]
    }

    /// Both triangles lie on the same side of a fold, and the one that rises more steeply from it is in front.
    fn or_nearer(self, other: Self, mesh: &Mesh) -> Self {
        let ([own_rise, own_area], [other_rise, other_area]) = (self.rise_and_area(mesh), other.rise_and_area(mesh));
        if own_rise * other_area > other_rise * own_area { self } else { other }
    }
}

/// With no depths, nothing hides them.
#[inline(always)]
pub fn paint_fringes<S: Simd>(simd: S, band: &mut Band, depths: &[u32], mesh: &Mesh) {
    let [across, down] = mesh.finish.quads.map(|quads| quads as usize);
    for (row, columns) in mesh.index.quads_in(band.region) {
        let is_inner = row > 0 && row + 1 < down && columns.start > 0 && columns.end < across;
        if is_inner && mesh.index.is_single_layer(row - 1..row + 1) {
            continue;
        }
        for column in columns {
            let place = [column, row];
            let above = row.checked_sub(1).map(|row| [column, row]);
            let before = column.checked_sub(1).map(|column| [column, row]);
            let is_back = mesh.index.backs(place)[0];
            let is_smooth = |other: Option<[usize; 2]>| other.is_some_and(|it| mesh.index.backs(it)[1] == is_back);
            let (is_lowest, is_last) = (row + 1 == down, column + 1 == across);
            if is_smooth(above) && is_smooth(before) && is_smooth(Some(place)) && !is_lowest && !is_last {
                continue;
            }
            let own = |corners| Edge { place, corners };
            let shared = |corners, other: Option<[usize; 2]>, theirs| match other {
                None => Some(own(corners)),
                Some(_) if is_smooth(other) => None,
                Some(place) => Some(own(corners).or_nearer(Edge { place, corners: theirs }, mesh)),
            };
            let edges = [
                shared([A, B, C], above, [D, C, B]),
                shared([C, A, B], before, [B, D, C]),
                shared([B, C, A], Some(place), [C, B, D]),
                is_last.then(|| own([B, D, C])),
                is_lowest.then(|| own([D, C, B])),
            ];
            for edge in edges.into_iter().flatten() {
                paint_fringe(simd, band, depths, mesh, edge);
            }
        }
    }
}

/// The fringe is one pixel deep along whichever axis crosses the edge more squarely. Each lane takes one pixel.
#[inline(always)]
fn paint_fringe<S: Simd>(simd: S, band: &mut Band, depths: &[u32], mesh: &Mesh, edge: Edge) {
    let (quad, is_back, [start, end, _]): (Quad, _, _) = (mesh.quad(edge.place), edge.is_back(mesh), edge.corners);
    let (head, line) = (quad.corners[start], quad.corners[end] - quad.corners[start]);
    let (along, aside) = if line.x.abs() >= line.y.abs() { (0, 1) } else { (1, 0) };
    let is_outward_positive = is_back == (line.perp_dot(Vec2::AXES[aside]) > 0.0);
    let (origin, limit) = (band.region.origin.map(|it| it as i32), band.region.end().map(|it| it as i32));
    let pixel_of = |place: f32| ((place - 0.5).ceil() as i32).clamp(origin[along], limit[along]);
    let pixels = pixel_of(head[along] + line[along].min(0.0))..pixel_of(head[along] + line[along].max(0.0));
    let facet = Facet::new(mesh, &quad);
    let [from, to] = [start, end].map(|corner| Vec2::new((corner % 2) as f32, (corner / 2) as f32));
    for first in pixels.clone().step_by(S::f32s::LEN) {
        let share = (load::<S, S::f32s>(simd, &LANE_NUMBERS, 0) + (first as f32 + 0.5 - head[along])) / line[along];
        let crossing = share.mul_add(line[aside], head[aside] - 0.5);
        let outside = crossing.ceil() - if is_outward_positive { 0.0 } else { 1.0 };
        let cover = -(outside - crossing).abs() + 1.0;
        let place = Pair::splat(simd, from.into()).plus(Pair::splat(simd, (to - from).into()), share);
        let place = Pair::<S> { x: place.x.max(0.0).min(1.0), y: place.y.max(0.0).min(1.0) };
        let colour = facet.printed(mesh, place);
        let [shade, dullness] = facet.inked::<S>([facet.term(0, place), facet.term(2, place)], colour);
        let colour = [colour[0] * cover, colour[1] * cover, colour[2] * cover, cover];
        let source = Lighting::new(simd, mesh.finish).of_sheer(colour).lit(shade, facet.term(1, place), dullness);
        let depth = facet.term(3, place) + FRINGE_LIFT;
        for (lane, pixel) in (first..pixels.end).take(S::f32s::LEN).enumerate() {
            let mut at = [pixel; 2];
            at[aside] = outside[lane] as i32;
            if (origin[aside]..limit[aside]).contains(&at[aside]) {
                let at = (at[1] - origin[1]) as usize * band.region.size[0] as usize + (at[0] - origin[0]) as usize;
                if depths.get(at).is_none_or(|&nearest| depth[lane] >= f32::from_bits(nearest)) {
                    band.pixels[at] = over::<S>(source, S::u32s::splat(simd, band.pixels[at]))[lane];
                }
            }
        }
    }
}
