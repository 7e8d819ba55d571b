//! Paints a glyph of a COLR font, version 0 or 1, into a picture.

use resvg::tiny_skia::{
    BlendMode, Color, FillRule, GradientStop, LinearGradient, Mask, Paint, Path, PathBuilder, Pixmap, PixmapPaint,
    Point, RadialGradient, Rect, Shader, SpreadMode, SweepGradient, Transform,
};
use skrifa::{
    FontRef, GlyphId, MetadataProvider,
    color::{self, Brush, ColorPainter, ColorStop, CompositeMode, Extend},
    instance::{LocationRef, NormalizedCoord, Size},
    outline::OutlinePen,
    raw::types::BoundingBox,
};

use crate::atlas::Bitmap;

/// In ems from the origin: the box of a glyph that declares none, and the most that one may declare.
const USUAL_BOX: BoundingBox<f32> = BoundingBox { x_min: -0.25, y_min: -0.5, x_max: 1.75, y_max: 1.25 };
const FURTHEST: f32 = 3.0;

/// It is none if the glyph has no layers of colour.
pub fn paint(font: &FontRef, coordinates: &[NormalizedCoord], glyph: u32, size: f32) -> Option<Bitmap> {
    let (layers, location) = (font.color_glyphs().get(GlyphId::new(glyph))?, LocationRef::new(coordinates));
    let ems = layers.bounding_box(location, Size::new(1024.0)).map_or(USUAL_BOX, |it| it.scale(1.0 / 1024.0));
    let [left, top, right, bottom] =
        [ems.x_min, -ems.y_max, ems.x_max, -ems.y_min].map(|edge| edge.clamp(-FURTHEST, FURTHEST) * size);
    let corner = [left.floor(), top.floor()];
    let canvas = Pixmap::new((right - corner[0]).ceil() as u32, (bottom - corner[1]).ceil() as u32)?;
    let scale = size / f32::from(font.metrics(Size::unscaled(), location).units_per_em);
    let mut painter = Painter {
        font,
        location,
        palette: font.color_palettes().get(0).map(|palette| palette.colors().to_vec()).unwrap_or_default(),
        transforms: vec![Transform::from_row(scale, 0.0, 0.0, -scale, -corner[0], -corner[1])],
        clips: Vec::new(),
        canvas,
        layers_beneath: Vec::new(),
    };
    layers.paint(location, &mut painter).ok()?;
    Some(Bitmap::of(painter.canvas, corner.map(|edge| edge as i32)))
}

struct Painter<'a> {
    font: &'a FontRef<'a>,
    location: LocationRef<'a>,
    palette: Vec<color::Color>,
    transforms: Vec<Transform>,
    clips: Vec<Option<Mask>>,
    canvas: Pixmap,
    layers_beneath: Vec<(Pixmap, BlendMode)>,
}

struct Pen(PathBuilder);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        self.0.quad_to(control_x, control_y, x, y);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        self.0.cubic_to(first_x, first_y, second_x, second_y, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

impl Painter<'_> {
    fn transform(&self) -> Transform {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn push_clip(&mut self, path: Option<Path>) {
        let whole = || Mask::new(self.canvas.width(), self.canvas.height());
        let clip = match (self.clips.last().cloned().flatten(), path) {
            (Some(mut mask), Some(path)) => {
                mask.intersect_path(&path, FillRule::Winding, true, self.transform());
                Some(mask)
            }
            (None, Some(path)) => whole().map(|mut mask| {
                mask.fill_path(&path, FillRule::Winding, true, self.transform());
                mask
            }),
            (_, None) => whole(),
        };
        self.clips.push(clip);
    }

    /// An index beyond the palette means the colour of the text, which is not known here. Grey shows on any ground.
    fn colour(&self, index: u16, alpha: f32) -> Color {
        let known = self.palette.get(usize::from(index));
        let [red, green, blue, own_alpha] =
            known.map_or([128, 128, 128, 255], |it| [it.red, it.green, it.blue, it.alpha]);
        let mut colour = Color::from_rgba8(red, green, blue, own_alpha);
        colour.apply_opacity(alpha);
        colour
    }

    fn shader(&self, brush: Brush) -> Option<Shader<'static>> {
        let stop = |stop: &ColorStop| GradientStop::new(stop.offset, self.colour(stop.palette_index, stop.alpha));
        let stops = |stops: &[ColorStop]| stops.iter().map(stop).collect();
        let spread = |extend| match extend {
            Extend::Repeat => SpreadMode::Repeat,
            Extend::Reflect => SpreadMode::Reflect,
            _ => SpreadMode::Pad,
        };
        let (point, place) = (|at: skrifa::raw::types::Point<f32>| Point::from_xy(at.x, at.y), self.transform());
        match brush {
            Brush::Solid { palette_index, alpha } => Some(Shader::SolidColor(self.colour(palette_index, alpha))),
            Brush::LinearGradient { p0, p1, color_stops, extend } => {
                LinearGradient::new(point(p0), point(p1), stops(color_stops), spread(extend), place)
            }
            Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                let (inner, outer) = (r0.max(0.0), r1.max(0.0));
                RadialGradient::new(point(c0), inner, point(c1), outer, stops(color_stops), spread(extend), place)
            }
            Brush::SweepGradient { c0, start_angle, end_angle, color_stops, extend } => {
                // The angles are for a plane whose y runs down.
                let flipped = place.pre_translate(c0.x, c0.y).pre_scale(1.0, -1.0);
                SweepGradient::new(Point::zero(), start_angle, end_angle, stops(color_stops), spread(extend), flipped)
            }
        }
    }
}

impl ColorPainter for Painter<'_> {
    fn push_transform(&mut self, by: color::Transform) {
        self.transforms
            .push(self.transform().pre_concat(Transform::from_row(by.xx, by.yx, by.xy, by.yy, by.dx, by.dy)));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        let mut pen = Pen(PathBuilder::new());
        let outline = self.font.outline_glyphs().get(glyph);
        let drawn = outline.and_then(|outline| outline.draw((Size::unscaled(), self.location), &mut pen).ok());
        self.push_clip(drawn.and_then(|_| pen.0.finish()));
    }

    fn push_clip_box(&mut self, it: BoundingBox<f32>) {
        self.push_clip(Rect::from_ltrb(it.x_min, it.y_min, it.x_max, it.y_max).map(PathBuilder::from_rect));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn fill(&mut self, brush: Brush) {
        let whole = Rect::from_xywh(0.0, 0.0, self.canvas.width() as f32, self.canvas.height() as f32);
        if let Some((shader, whole)) = self.shader(brush).zip(whole) {
            let clip = self.clips.last().and_then(Option::as_ref);
            self.canvas.fill_rect(whole, &Paint { shader, ..Paint::default() }, Transform::identity(), clip);
        }
    }

    fn push_layer(&mut self, mode: CompositeMode) {
        self.layers_beneath.push((self.canvas.clone(), blend_mode(mode)));
        self.canvas.fill(Color::TRANSPARENT);
    }

    fn pop_layer(&mut self) {
        if let Some((mut beneath, blend_mode)) = self.layers_beneath.pop() {
            let paint = PixmapPaint { blend_mode, ..PixmapPaint::default() };
            beneath.draw_pixmap(0, 0, self.canvas.as_ref(), &paint, Transform::identity(), None);
            self.canvas = beneath;
        }
    }
}

/// The modes, in the order that the COLR table numbers them.
fn blend_mode(mode: CompositeMode) -> BlendMode {
    use BlendMode::*;
    #[rustfmt::skip]
    const MODES: [BlendMode; 28] = [
        Clear, Source, Destination, SourceOver, DestinationOver, SourceIn, DestinationIn, SourceOut, DestinationOut,
        SourceAtop, DestinationAtop, Xor, Plus, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight,
        SoftLight, Difference, Exclusion, Multiply, Hue, Saturation, Color, Luminosity,
    ];
    MODES.get(mode as usize).copied().unwrap_or(SourceOver)
}
