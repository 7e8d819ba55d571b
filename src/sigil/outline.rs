//! Stroking as a union of convex pieces, all wound one way: a rectangle per segment and a wedge per corner.
//!
//! zeno's own stroker has a least width and cuts off every acute corner, so it would not match the SVG.

use super::lines::perpendicular;
use zeno::{Command, Point, Vector};

/// As in SVG. Right angles keep their point, and much sharper corners are cut off.
pub const MITRE_LIMIT: f32 = 1.5;

/// The path that covers `strokes` drawn `width` wide with square caps.
pub fn ink(strokes: &[Vec<[f32; 2]>], width: f32) -> Vec<Command> {
    let mut path = Vec::new();
    if !(width > 0.0 && width.is_finite()) {
        return path;
    }
    let radius = width / 2.0;
    for stroke in strokes {
        let points: Vec<Point> = stroke.iter().map(|&[x, y]| Point::new(x, y)).collect();
        let headings: Vec<Vector> = points.windows(2).map(|step| (step[1] - step[0]).normalize()).collect();
        let is_closed = points.first() == points.last();
        for (index, &heading) in headings.iter().enumerate() {
            let next = headings.get(index + 1).or(headings.first().filter(|_| is_closed));
            let cap = |is_end: bool| if is_end { heading * radius } else { Vector::ZERO };
            let from = points[index] - cap(index == 0 && !is_closed);
            let to = points[index + 1] + cap(next.is_none());
            let side = perpendicular(heading) * radius;
            polygon(&mut path, [from - side, to - side, to + side, from + side]);
            if let Some(&next) = next {
                polygon(&mut path, wedge(to, heading, next, radius));
            }
        }
    }
    path
}

/// What fills the outside of a corner, clockwise like the rectangles.
fn wedge(corner: Point, arrival: Vector, departure: Vector, radius: f32) -> [Point; 4] {
    let (before, after) = (perpendicular(arrival) * radius, perpendicular(departure) * radius);
    let (first, second) = if arrival.cross(departure) > 0.0 { (before * -1.0, after * -1.0) } else { (after, before) };
    let half_turn_cos_squared = (1.0 + arrival.dot(departure)) / 2.0;
    let is_mitred = half_turn_cos_squared * MITRE_LIMIT.powi(2) >= 1.0;
    let tip = (first + second) * if is_mitred { 0.5 / half_turn_cos_squared } else { 0.5 };
    [corner, corner + first, corner + tip, corner + second]
}

fn polygon(path: &mut Vec<Command>, [first, rest @ ..]: [Point; 4]) {
    path.push(Command::MoveTo(first));
    path.extend(rest.map(Command::LineTo));
    path.push(Command::Close);
}
