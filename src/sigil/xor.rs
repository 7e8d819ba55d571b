//! Letters of the embedded font are XORed into one bitmap, whose edge is followed and then straightened.

use super::lines::{Polyline, perpendicular};
use anyhow::{Context, Result, ensure};
use swash::FontRef;
use swash::scale::{Render, ScaleContext, Source};
use zeno::{Point, Transform, Vector};

/// Pixels to the em.
const FONT_SIZE: f32 = 256.0;
/// Makes the narrow letters about square.
const WIDENING: f32 = 1.4;
/// Letters shrink in even steps towards this loss of size. At one size their stems would cancel and leave rubble.
const SHRINKAGE: f32 = 0.55;
/// The bitmap's side: room for the tallest letter and a blank border.
const SIDE: usize = 256;
/// Pieces and holes smaller than this many pixels are dust.
const LEAST_AREA: f32 = 40.0;
/// How many pixels a straightened edge may stray.
const STRAY: f32 = 0.9;

/// Closed edges, in pixels. With `reflect`, the left half is mirrored over the right.
pub fn figure(letters: &[u8], reflect: bool) -> Result<Vec<Polyline>> {
    let mut ink = overprint(letters).context("the embedded font cannot draw the sigil's letters")?;
    if reflect {
        for row in ink.chunks_exact_mut(SIDE) {
            (0..SIDE / 2).for_each(|x| row[SIDE - 1 - x] = row[x]);
        }
    }
    let edges = edges(&ink);
    let figure: Vec<_> = edges.iter().filter(|edge| area(edge) >= LEAST_AREA).map(|edge| straightened(edge)).collect();
    ensure!(!figure.is_empty(), "no figure is left: the intent's letters cancel out, so try another method");
    Ok(figure)
}

/// The XOR of the letters, each centred on its own bounding box. The border stays blank, so that edges close.
fn overprint(letters: &[u8]) -> Option<Vec<bool>> {
    let font = FontRef::from_index(dejavu::sans_mono::bold(), 0)?;
    let mut context = ScaleContext::new();
    let mut scaler = context.builder(font).size(FONT_SIZE).build();
    let mut ink = vec![false; SIDE * SIDE];
    for (position, &letter) in letters.iter().enumerate() {
        let scale = 1.0 - SHRINKAGE * position as f32 / letters.len() as f32;
        let shape = Transform::scale(scale * WIDENING, scale);
        let glyph =
            Render::new(&[Source::Outline]).transform(Some(shape)).render(&mut scaler, font.charmap().map(letter))?;
        let (width, height) = (glyph.placement.width as usize, glyph.placement.height as usize);
        let inset = |length: usize| Some(SIDE.checked_sub(length + 2)? / 2 + 1);
        let (left, top) = (inset(width)?, inset(height)?);
        for (row, coverage) in ink.chunks_exact_mut(SIDE).skip(top).zip(glyph.data.chunks_exact(width.max(1))) {
            row[left..].iter_mut().zip(coverage).for_each(|(pixel, &covered)| *pixel ^= covered >= 128);
        }
    }
    Some(ink)
}

/// Every boundary between ink and paper, as a closed line through the middles of the pixels' sides.
fn edges(ink: &[bool]) -> Vec<Polyline> {
    let index = |pixel: Point| pixel.y as usize * SIDE + pixel.x as usize;
    let is_ink = |pixel: Point| ink.get(index(pixel)) == Some(&true);
    let up = Vector::new(0.0, -1.0);
    let mut top_followed = vec![false; ink.len()];
    let mut edges = Vec::new();
    for at in SIDE..ink.len() {
        if !ink[at] || ink[at - SIDE] || top_followed[at] {
            continue;
        }
        // The walk stands on an ink pixel and faces paper. Coordinates are whole numbers, so they compare exactly.
        let start = (Point::new((at % SIDE) as f32, (at / SIDE) as f32), up);
        let (mut pixel, mut facing) = start;
        let mut edge = vec![pixel + facing * 0.5];
        loop {
            top_followed[index(pixel)] |= facing == up;
            let along = perpendicular(facing);
            (pixel, facing) = match (is_ink(pixel + along), is_ink(pixel + along + facing)) {
                (false, _) => (pixel, along),
                (true, false) => (pixel + along, facing),
                (true, true) => (pixel + along + facing, along * -1.0),
            };
            edge.push(pixel + facing * 0.5);
            if (pixel, facing) == start {
                break;
            }
        }
        edges.push(edge);
    }
    edges
}

fn area(edge: &[Point]) -> f32 {
    edge.windows(2).map(|step| step[0].cross(step[1])).sum::<f32>().abs() / 2.0
}

/// Douglas-Peucker: split at the point furthest from the chord, until none strays.
fn straightened(edge: &[Point]) -> Polyline {
    let &[first, .., last] = edge else { return edge.to_vec() };
    let direction = (last - first).normalize();
    let stray =
        |point: Point| if first == last { point.distance_to(first) } else { direction.cross(point - first).abs() };
    match edge.iter().map(|&point| stray(point)).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
        Some((split, distance)) if distance > STRAY => {
            [&straightened(&edge[..=split]), &straightened(&edge[split..])[1..]].concat()
        }
        _ => vec![first, last],
    }
}
