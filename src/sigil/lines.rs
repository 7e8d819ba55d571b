//! Polyline geometry shared by the methods. Searches for pairs sweep from left to right, to skip distant ones.

use std::f32::consts::PI;
use zeno::{Bounds, Point, Vector};

/// Points joined in order. A closed one repeats its first point.
pub type Polyline = Vec<Point>;

type Segment = [Point; 2];

/// A stretch of a segment, as two distances from its start.
type Span = [f32; 2];

/// Points closer than this are the same point, in a figure about one unit wide.
pub const TOLERANCE: f32 = 1e-4;

const BOW_SEGMENTS: u8 = 16;
/// How much further each successive bow swings out, as a share of its length.
const BOW_STEP: f32 = 0.16;

/// `vector` turned by a right angle.
pub fn perpendicular(vector: Vector) -> Vector {
    Vector::new(-vector.y, vector.x)
}

/// `vector` turned clockwise on the page.
pub fn rotate(vector: Vector, radians: f32) -> Vector {
    vector * radians.cos() + perpendicular(vector) * radians.sin()
}

/// Moves every point of a figure.
pub fn transform(mut figure: Vec<Polyline>, to: impl Fn(Point) -> Point) -> Vec<Polyline> {
    figure.iter_mut().flatten().for_each(|point| *point = to(*point));
    figure
}

/// Centres a figure on its bounding box and makes the longer side one unit.
pub fn fit(figure: Vec<Polyline>) -> Vec<Polyline> {
    let bounds = Bounds::from_points(figure.iter().flatten());
    let centre = (bounds.min + bounds.max) * 0.5;
    let side = bounds.width().max(bounds.height()).max(TOLERANCE);
    transform(figure, |point| {
        let fitted = (point - centre) / side;
        Point::new(fitted.x.clamp(-0.5, 0.5), fitted.y.clamp(-0.5, 0.5))
    })
}

/// The same picture with every stretch of line drawn once, and strokes that meet end to end made one.
pub fn without_overlaps(figure: &[Polyline]) -> Vec<Polyline> {
    let mut kept: Vec<Polyline> = Vec::new();
    let all: Vec<Segment> = segments(figure).collect();
    for (&segment, covered) in all.iter().zip(spans_drawn_earlier(&all)) {
        for [from, to] in undrawn_parts(segment, covered) {
            match kept.last_mut() {
                Some(line) if line.last() == Some(&from) => line.push(to),
                _ => kept.push(vec![from, to]),
            }
        }
    }
    link_ends(kept, TOLERANCE)
}

/// Links a figure's strokes into one, shortest link first.
pub fn join(figure: Vec<Polyline>) -> Vec<Polyline> {
    link_ends(figure, f32::INFINITY)
}

/// A way from `from` to `to` that retraces nothing in `drawn`: straight if it can be, or else the flattest free bow.
pub fn route(from: Point, to: Point, drawn: &[Polyline]) -> Polyline {
    let is_free = |way: &Polyline| {
        way.windows(2).all(|step| segments(drawn).all(|old| shared_span([step[0], step[1]], old).is_none()))
    };
    let straight = vec![from, to];
    if is_free(&straight) {
        return straight;
    }
    let bows = (1..=8u8).flat_map(|step| [1.0, -1.0].map(|side| bow(from, to, side * BOW_STEP * f32::from(step))));
    bows.into_iter().find(is_free).unwrap_or(straight)
}

/// An arc of a circle whose middle stands `height` chord lengths off the chord.
fn bow(from: Point, to: Point, height: f32) -> Polyline {
    let half_angle = 2.0 * (2.0 * height).atan();
    let centre = (from + to) * 0.5 + perpendicular(to - from) * (0.5 / half_angle.tan());
    arc(centre, from, to, 2.0 * half_angle, BOW_SEGMENTS)
}

/// A full circle about `centre` that starts and ends at `start`.
pub fn circle(centre: Point, start: Point) -> Polyline {
    arc(centre, start, start, 2.0 * PI, 2 * BOW_SEGMENTS)
}

/// The end is given, not computed, so that it meets the next stroke exactly.
fn arc(centre: Point, from: Point, to: Point, sweep: f32, steps: u8) -> Polyline {
    let between = (1..steps).map(|step| centre + rotate(from - centre, sweep * f32::from(step) / f32::from(steps)));
    [from].into_iter().chain(between).chain([to]).collect()
}

fn segments(figure: &[Polyline]) -> impl Iterator<Item = Segment> {
    figure.iter().flat_map(|line| line.windows(2).map(|pair| [pair[0], pair[1]]))
}

/// The stretch of `segment` that `other` also covers.
fn shared_span(segment: Segment, other: Segment) -> Option<Span> {
    // A short segment's direction is too coarse to measure a long one against.
    let squared_length = |[from, to]: Segment| (to - from).length_squared();
    let (long, short) =
        if squared_length(segment) >= squared_length(other) { (segment, other) } else { (other, segment) };
    let is_off_line =
        |point: &Point| (long[1] - long[0]).cross(*point - long[0]).powi(2) > TOLERANCE.powi(2) * squared_length(long);
    if short.iter().any(is_off_line) {
        return None;
    }
    let run = segment[1] - segment[0];
    let [a, b] = other.map(|point| (point - segment[0]).dot(run.normalize()));
    let (start, end) = (a.min(b).max(0.0), a.max(b).min(run.length()));
    (end - start > TOLERANCE).then_some([start, end])
}

/// For each segment, the stretches of it that earlier ones cover.
fn spans_drawn_earlier(all: &[Segment]) -> Vec<Vec<Span>> {
    let mut by_left: Vec<(usize, Bounds)> = all.iter().map(Bounds::from_points).enumerate().collect();
    by_left.sort_by(|a, b| a.1.min.x.total_cmp(&b.1.min.x));
    let mut covered = vec![Vec::new(); all.len()];
    for (rank, &(a, bounds)) in by_left.iter().enumerate() {
        for &(b, _) in by_left[rank + 1..].iter().take_while(|(_, other)| other.min.x <= bounds.max.x + TOLERANCE) {
            let (earlier, later) = (a.min(b), a.max(b));
            covered[later].extend(shared_span(all[later], all[earlier]));
        }
    }
    covered
}

fn undrawn_parts([from, to]: Segment, mut covered: Vec<Span>) -> Vec<Segment> {
    covered.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let at = |distance: f32| from + (to - from).normalize() * distance;
    let mut parts = Vec::new();
    let mut reached = 0.0;
    for [start, end] in covered {
        if start - reached > TOLERANCE {
            parts.push([at(reached), at(start)]);
        }
        reached = end.max(reached);
    }
    if from.distance_to(to) - reached > TOLERANCE {
        parts.push([at(reached), to]);
    }
    parts
}

/// One end of one stroke of a figure.
#[derive(Clone, Copy)]
struct End {
    stroke: usize,
    is_start: bool,
    point: Point,
}

/// Links the two closest strokes again and again, while their ends are within `reach`.
fn link_ends(mut figure: Vec<Polyline>, reach: f32) -> Vec<Polyline> {
    while let Some((leave, enter)) = closest_ends(&figure) {
        let gap = leave.point.distance_to(enter.point);
        if gap > reach {
            break;
        }
        let link = if gap > TOLERANCE { route(leave.point, enter.point, &figure) } else { Vec::new() };
        let mut tail = figure.remove(enter.stroke);
        if !enter.is_start {
            tail.reverse();
        }
        let head = &mut figure[leave.stroke];
        if leave.is_start {
            head.reverse();
        }
        head.extend(link.iter().skip(1).chain(tail.iter().skip(1)));
    }
    figure
}

/// The nearest two ends of different strokes, the earlier stroke first.
fn closest_ends(figure: &[Polyline]) -> Option<(End, End)> {
    let mut ends: Vec<End> = (figure.iter().enumerate())
        .flat_map(|(stroke, line)| [(stroke, true, line.first()), (stroke, false, line.last())])
        .filter_map(|(stroke, is_start, point)| Some(End { stroke, is_start, point: *point? }))
        .collect();
    ends.sort_by(|a, b| a.point.x.total_cmp(&b.point.x));
    let (mut closest, mut least) = (None, f32::INFINITY);
    for (index, &a) in ends.iter().enumerate() {
        for &b in &ends[index + 1..] {
            if (b.point.x - a.point.x).powi(2) >= least {
                break;
            }
            let gap = (a.point - b.point).length_squared();
            if gap < least && a.stroke != b.stroke {
                closest = Some(if a.stroke < b.stroke { (a, b) } else { (b, a) });
                least = gap;
            }
        }
    }
    closest
}
