//! SVG for plotters and cutters: one user unit is a millimetre, and there are no transforms, fills or text.

use super::outline::MITRE_LIMIT;
use super::{COLOUR, OVERHANG};

/// Blank paper outside the ink on each side, as a share of the page.
const MARGIN: f32 = 0.02;

/// The longer side of the figure's lines on a page, with room for a stroke.
pub fn figure_size(page: f32, stroke: f32) -> f32 {
    page - 2.0 * (MARGIN * page + OVERHANG * stroke)
}

/// A square page with one path per stroke.
pub fn page(strokes: &[Vec<[f32; 2]>], size_mm: f32, stroke_mm: f32) -> String {
    let size = held(size_mm, 0.1, 1e6);
    let width = held(stroke_mm, 0.001, size / 2.0);
    let span = figure_size(size, width);
    let on_page = |point: &[f32; 2]| {
        let [x, y] = point.map(|coordinate| size / 2.0 + coordinate * span);
        format!("{x:.4} {y:.4}")
    };
    let path = |stroke: &Vec<[f32; 2]>| {
        let (points, close) = match &stroke[..] {
            [first, .., last] if first == last => (&stroke[..stroke.len() - 1], " Z"),
            open => (open, ""),
        };
        format!("<path d=\"M {}{close}\"/>\n", points.iter().map(on_page).collect::<Vec<_>>().join(" L "))
    };
    let paths: String = strokes.iter().map(path).collect();
    let [red, green, blue] = COLOUR;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{size}mm\" height=\"{size}mm\" \
         viewBox=\"0 0 {size} {size}\">\n\
         <g fill=\"none\" stroke=\"#{red:02x}{green:02x}{blue:02x}\" stroke-width=\"{width}\" \
         stroke-linecap=\"square\" stroke-linejoin=\"miter\" stroke-miterlimit=\"{MITRE_LIMIT}\">\n\
         {paths}</g>\n</svg>\n"
    )
}

/// Like `clamp`, which would let NaN through.
fn held(value: f32, least: f32, most: f32) -> f32 {
    if value.is_nan() { least } else { value.clamp(least, most) }
}
