//! What is known of a fabric's quads before any band is painted, so that each band does as little as it can.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use crate::{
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
    /// The least and greatest corner of each run.
    runs: Vec<[Vec2; 2]>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Default)]
struct Row {
    bounds: [Vec2; 2],
    /// Whether all of it faces front, with its weft running rightward and its warp downward.
    is_upright: bool,
}

/// A fringe lies a pixel outside its quad.
fn reach_of(region: Region) -> [Vec2; 2] {
    let [start, end] = [region.origin, region.end()].map(|[x, y]| Vec2::new(x as f32, y as f32));
    [start - 1.0, end + 1.0]
}

#[inline(always)]
fn touches([least, greatest]: [Vec2; 2], [start, end]: [Vec2; 2]) -> bool {
    least.y < end.y && greatest.y > start.y && least.x < end.x && greatest.x > start.x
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
            let runs_rightward = |line: &[Vec2]| line.is_sorted_by(|left, right| left.x < right.x);
            let runs_downward = upper.iter().zip(lower).all(|(upper, lower)| upper.y < lower.y);
            let is_upright = !backs.as_flattened().contains(&true)
                && runs_rightward(upper)
                && runs_rightward(lower)
                && runs_downward;
            *whole = Row { bounds: runs.iter().copied().fold(runs[0], hull), is_upright };
        });
    }

    /// From the first row that may touch a region to the last.
    pub fn rows_in(&self, region: Region) -> Range<usize> {
        let reach = reach_of(region);
        let is_near = |row: &Row| touches(row.bounds, reach);
        self.rows.iter().position(is_near).unwrap_or(0)..self.rows.iter().rposition(is_near).map_or(0, |last| last + 1)
    }

    /// Each row, and some of its columns, that may touch a region.
    pub fn quads_in(&self, region: Region) -> impl Iterator<Item = (usize, Range<usize>)> {
        let (length, reach) = (self.across.div_ceil(RUN), reach_of(region));
        let runs = self.rows_in(region).flat_map(move |row| (0..length).map(move |run| (row, run)));
        let near = runs.filter(move |(row, run)| touches(self.runs[row * length + run], reach));
        near.map(|(row, run)| (row, run * RUN..self.across.min((run + 1) * RUN)))
    }

    /// Rows that are all upright cannot overlap, by the theorem of Gale and Nikaido, and so need no depths.
    pub fn is_single_layer(&self, rows: Range<usize>) -> bool {
        self.rows[rows].iter().all(|row| row.is_upright)
    }

    /// Columns of pixels that the fabric surely covers, from the top of a region to its bottom.
    pub fn surely_covered(&self, region: Region) -> Range<u32> {
        let (top, bottom) = (region.origin[1] as f32, region.end()[1] as f32);
        let (Some(first), Some(last)) = (self.rows.first(), self.rows.last()) else { return 0..0 };
        if first.bounds[1].y >= top || last.bounds[0].y <= bottom {
            return 0..0;
        }
        let (mut left, mut right) = (0.0f32, f32::MAX);
        for (row, _) in
            self.rows.iter().enumerate().filter(|(_, row)| row.bounds[0].y <= bottom && row.bounds[1].y >= top)
        {
            for line in self.corners[row * (self.across + 1)..].chunks(self.across + 1).take(2) {
                left = left.max(line[0].x);
                right = right.min(line[self.across].x);
            }
        }
        left as u32 + 1..right as u32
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
