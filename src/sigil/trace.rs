//! One line from letter to letter across a table, opened by a ring and closed by a bar.
//!
//! A leg that would retrace an earlier one bows aside. Erasing it instead would lose the letter.

use super::lines::{Polyline, TOLERANCE, circle, fit, perpendicular, route};
use zeno::{Point, Vector};

// Marks are sized as shares of the span of the visited places.
const RING_RADIUS: f32 = 0.06;
const LOOP_RADIUS: f32 = 0.04;
const BAR_HALF_LENGTH: f32 = 0.075;
/// The line between ring and bar when all the letters share one place.
const STEM_LENGTH: f32 = 0.3;

/// A place that the line visits.
struct Stop {
    point: Point,
    /// Whether two or more letters in a row fall here.
    repeated: bool,
}

/// The figure that visits `places` in order. They are measured from the middle of their table.
///
/// It is centred on the places, not on the marks, so that a mirror image lands on the same cells.
pub fn figure(places: Polyline) -> Vec<Polyline> {
    let stops = stops(places);
    let mut legs: Vec<Polyline> = Vec::new();
    for pair in stops.windows(2) {
        legs.push(route(pair[0].point, pair[1].point, &legs));
    }

    let mut figure = Vec::new();
    for (index, Stop { point, repeated }) in stops.into_iter().enumerate() {
        let arrival = index.checked_sub(1).map(|leg| heading(legs[leg].iter().rev()) * -1.0);
        let departure = legs.get(index).map(|leg| heading(leg.iter()));
        // Circles sit on the outside of the corner, clear of both legs.
        let outward = arrival.unwrap_or_default() - departure.unwrap_or_default();
        let runs_straight_on = outward.length() < 0.05;
        let outward = if runs_straight_on { perpendicular(arrival.unwrap_or_default()) } else { outward.normalize() };
        if arrival.is_none() {
            // A loop on the first stop falls inside the ring, which makes room for it.
            let radius = if repeated { RING_RADIUS + LOOP_RADIUS } else { RING_RADIUS };
            figure.push(circle(point + outward * radius, point));
        }
        // Without a loop, these letters would leave no trace.
        if repeated || runs_straight_on {
            figure.push(circle(point + outward * LOOP_RADIUS, point));
        }
        let arm = perpendicular(outward) * BAR_HALF_LENGTH;
        figure.push(legs.get(index).cloned().unwrap_or_else(|| vec![point - arm, point + arm]));
    }
    figure
}

/// At least two stops, no two in a row at the same place.
fn stops(places: Polyline) -> Vec<Stop> {
    let first_place = places.first().copied().unwrap_or_default();
    let fitted = fit(vec![places]).concat();
    let runs = fitted.chunk_by(|a, b| a.distance_to(*b) < TOLERANCE);
    let mut stops: Vec<Stop> = runs.map(|run| Stop { point: run[0], repeated: run.len() > 1 }).collect();
    if let [only] = &stops[..] {
        // The stem points at the middle of the table, so that lone letters differ.
        let inward = if first_place.length() < TOLERANCE { Vector::new(0.0, 1.0) } else { first_place * -1.0 };
        stops.push(Stop { point: only.point + inward.normalize() * STEM_LENGTH, repeated: false });
    }
    stops
}

/// The direction of the first step along `points`.
fn heading<'a>(mut points: impl Iterator<Item = &'a Point>) -> Vector {
    points.next().zip(points.next()).map_or(Vector::ZERO, |(&from, &to)| (to - from).normalize())
}
