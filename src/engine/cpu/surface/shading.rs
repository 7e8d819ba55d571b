//! The colour of a place on a quad. Twin of `facet_of`, `coverage` and `paint_facet` in `shaders/print.wgsl`.

use fearless_simd::prelude::*;
use glam::{Vec2, Vec4};

use super::mesh::{Mesh, Quad};
use crate::{
    engine::cpu::lanes::{Pair, splat},
    kernel::{APRON, Finish, INK_DULLNESS, INK_RELIEF, MOST_TAPS, Plate, SOLID, Vertex},
    scene::TILE_REACH,
};

/// Where a fold turns away, a pixel covers a line of texels. Returns the texels from one tap to the next, and how many.
#[inline(always)]
fn taps_for(across: Vec2, down: Vec2) -> (Vec2, u32) {
    let half_gap = (across.length_squared() - down.length_squared()) * 0.5;
    let skew = across.dot(down);
    let spread = (half_gap * half_gap + skew * skew).sqrt();
    let least = (across.length_squared() + down.length_squared()) * 0.5 - spread;
    let texels = least.max(MOST_TAPS.powi(-2)).sqrt().recip();
    let count = (texels + 0.65) as u32;
    if count <= 1 {
        return (Vec2::ZERO, 1);
    }
    let way = if half_gap > 0.0 { Vec2::new(skew, -half_gap - spread) } else { Vec2::new(half_gap - spread, skew) };
    (way * ((texels - 1.0) / ((count - 1) as f32 * (way.length() + 1e-9))), count)
}

#[inline(always)]
fn nearer<'a>(first: &'a Vertex, second: &'a Vertex) -> &'a Vertex {
    if second.depth > first.depth { second } else { first }
}

/// Premultiplied red, green, blue and alpha, from 0 to 1.
pub type Channels<S> = [<S as Simd>::f32s; 4];

/// The side of a quad that shows.
pub struct Facet<'a> {
    /// The shade, glint, dullness and depth: at A, their slopes across and down, and their twist.
    terms: [Vec4; 4],
    cloth: [f32; 4],
    pub plates: &'a [Plate],
    through: f32,
    /// The quad's size in texels, and the veil at its corner.
    span: Vec2,
    veil: f32,
    step: Vec2,
    taps: u32,
}

impl<'a> Facet<'a> {
    #[inline(always)]
    pub fn new(mesh: &Mesh<'a>, quad: &Quad) -> Self {
        let finish = mesh.finish;
        let [a, b, c, d] = quad.vertices;
        // Where the surface turns away, its triangles face this way and that. The corner nearest the eye is on the side
        // that shows.
        let is_back = nearer(nearer(a, b), nearer(c, d)).facing < 0.0;
        let terms_of =
            |it: &Vertex| Vec4::new(if is_back { it.back_shade } else { it.shade }, it.glint, it.dullness, it.depth);
        let (a, b, c, d) = (terms_of(a), terms_of(b), terms_of(c), terms_of(d));
        let swatch = mesh.swatch(quad.place);
        let texel = Vec2::new(quad.place[0] as f32, quad.place[1] as f32) * finish.side as f32;
        let mut facet = Self {
            terms: [a, b - a, c - a, a - b - c + d],
            cloth: if is_back { finish.back } else { finish.front },
            plates: &mesh.print.plates[swatch.first as usize..swatch.end as usize],
            through: if is_back { finish.through } else { 1.0 },
            span: (Vec2::from(finish.size) - texel).min(Vec2::splat(finish.side as f32)),
            veil: finish.veil + texel.dot(finish.veil_slope.into()),
            step: Vec2::ZERO,
            taps: 1,
        };
        if !facet.plates.is_empty() {
            let [a, b, c, d] = quad.corners;
            (facet.step, facet.taps) =
                taps_for((b - a + d - c) / (2.0 * facet.span.x), (c - a + d - b) / (2.0 * facet.span.y));
        }
        facet
    }

    /// Whether its terms are so nearly straight along any line that no pixel would be a level out.
    #[inline(always)]
    pub fn is_gentle(&self, kink: Vec2) -> bool {
        const MOST_BEND: Vec4 = Vec4::new(0.04, 0.06, 0.06, 4.0);
        let [_, across, down, twist] = self.terms;
        (twist.abs() + 2.0 * (across * kink.x + down * kink.y).abs()).cmplt(MOST_BEND).all()
    }

    #[inline(always)]
    pub fn term<S: Simd>(&self, which: usize, place: Pair<S>) -> S::f32s {
        let [corner, across, down, twist] = self.terms;
        place.x.mul_add(twist[which], down[which]).mul_add(place.y, place.x.mul_add(across[which], corner[which]))
    }

    /// From 0 to 1.
    #[inline(always)]
    fn coverage<S: Simd>(&self, simd: S, mesh: &Mesh, tile: u32, texel: Pair<S>) -> S::f32s {
        let side = mesh.print.tiling.tile_side();
        let Some(texels) = mesh.print.texels[tile as usize * side * side..].first_chunk().filter(|_| tile != SOLID)
        else {
            return splat(simd, 1.0);
        };
        let first = Vec2::splat(APRON as f32 - 0.5) - self.step * ((self.taps - 1) as f32 * 0.5);
        let mut sum = bilinear(simd, texels, side, texel + Pair::splat(simd, first.into()));
        for tap in 1..self.taps {
            sum += bilinear(simd, texels, side, texel + Pair::splat(simd, (first + self.step * tap as f32).into()));
        }
        sum * (255.0 * self.taps as f32).recip()
    }

    #[inline(always)]
    pub fn cloth<S: Simd>(&self, simd: S) -> Channels<S> {
        let [red, green, blue, alpha] = self.cloth;
        [splat(simd, red), splat(simd, green), splat(simd, blue), splat(simd, alpha)]
    }

    /// The cloth with its print, at places that lie within the quad.
    #[inline(always)]
    pub fn printed<S: Simd>(&self, mesh: &Mesh, place: Pair<S>) -> Channels<S> {
        let simd = place.x.token();
        let mut colour = self.cloth(simd);
        let texel = Pair::<S> { x: place.x * self.span.x, y: place.y * self.span.y };
        let [across, down] = mesh.finish.veil_slope;
        let veil = texel.x.mul_add(across, texel.y.mul_add(down, self.veil)).min(1.0);
        for plate in self.plates {
            let paint = &mesh.paints[plate.paint as usize];
            let cover = self.coverage(simd, mesh, plate.tile, texel) * (veil.max(paint.stays) * self.through);
            for (channel, ink) in colour.iter_mut().zip(paint.colour) {
                *channel = channel.mul_add(-paint.colour[3], ink).mul_add(cover, *channel);
            }
        }
        colour
    }

    /// The shade and the dullness under a print. Light ink is spared some of the shading, and dark ink the highlights.
    #[inline(always)]
    pub fn inked<S: Simd>(&self, [shade, dullness]: [S::f32s; 2], [red, green, blue, _]: Channels<S>) -> [S::f32s; 2] {
        let [cloth_red, cloth_green, cloth_blue, opacity] = self.cloth;
        let relief = (green - cloth_green).max(0.0) * (opacity * INK_RELIEF);
        let darkening = (-(red + green + blue) + (cloth_red + cloth_green + cloth_blue)).max(0.0);
        [(-shade + 1.0).mul_add(relief, shade), darkening.mul_add(INK_DULLNESS, dullness)]
    }
}

/// Adding this leaves a small number, rounded, in a float's low bits.
const WHOLE: f32 = (1 << 23) as f32;

/// All that turns a shade and a highlight into pixels, for some colour. Levels are out of 255.
#[derive(Clone, Copy)]
pub struct Lighting<S: Simd> {
    linear: [S::f32s; 3],
    square: [S::f32s; 3],
    sheen: [S::f32s; 3],
    /// A whole number, so that black cannot round to less than zero.
    white: S::f32s,
    alpha: S::u32s,
}

impl<S: Simd> Lighting<S> {
    /// For white.
    #[inline(always)]
    pub fn new(simd: S, finish: &Finish) -> Self {
        let white = (255.0 * finish.brightness).round();
        let [linear, square] = [finish.linear, finish.square].map(|terms| terms.map(|term| term * white));
        let sheen = finish.sheen;
        Self {
            linear: [splat(simd, linear[0]), splat(simd, linear[1]), splat(simd, linear[2])],
            square: [splat(simd, square[0]), splat(simd, square[1]), splat(simd, square[2])],
            sheen: [splat(simd, sheen[0]), splat(simd, sheen[1]), splat(simd, sheen[2])],
            white: splat(simd, white),
            alpha: S::u32s::splat(simd, 0xff00_0000),
        }
    }

    #[inline(always)]
    pub fn of_opaque(&self, [red, green, blue, _]: Channels<S>) -> Self {
        let linear = [self.linear[0] * red, self.linear[1] * green, self.linear[2] * blue];
        Self { linear, square: [self.square[0] * red, self.square[1] * green, self.square[2] * blue], ..*self }
    }

    #[inline(always)]
    pub fn of_sheer(&self, colour: Channels<S>) -> Self {
        let alpha = colour[3].mul_add(255.0, WHOLE).bitcast::<S::u32s>() << 24;
        Self { white: (self.white * colour[3]).round_ties_even(), alpha, ..self.of_opaque(colour) }
    }

    /// Premultiplied pixels.
    #[inline(always)]
    pub fn lit(&self, shade: S::f32s, glint: S::f32s, dullness: S::f32s) -> S::u32s {
        let dimness = glint.mul_add(glint, dullness);
        let highlight = -(dimness * dimness).approximate_recip();
        let white = self.white + WHOLE;
        let mut pixels = self.alpha ^ WHOLE.to_bits();
        for (channel, shift) in [16, 8, 0].into_iter().enumerate() {
            let below_white = shade.mul_sub(shade.mul_add(self.square[channel], self.linear[channel]), self.white);
            let level = below_white.mul_add(highlight.mul_add(self.sheen[channel], 1.0), white);
            pixels ^= level.min(white).bitcast::<S::u32s>() << shift;
        }
        pixels
    }
}

/// From 0 to 255. A texel's centre is a whole number.
#[inline(always)]
fn bilinear<S: Simd>(simd: S, texels: &[u8; TILE_REACH], side: usize, at: Pair<S>) -> S::f32s {
    let (column, row) = (at.x.floor(), at.y.floor());
    let first = row.mul_add(side as f32, column).to_int::<S::i32s>();
    // The masks change no place within a tile, and spare the checks of bounds.
    let four = S::u32s::from_fn(simd, |lane| {
        let (above, below) = (first[lane] as usize & 1023, (first[lane] as usize & 1023) + (side & 63));
        u32::from_le_bytes([texels[above], texels[above + 1], texels[below], texels[below + 1]])
    });
    let left = Pair::<S> { x: byte::<S>(four), y: byte::<S>(four >> 16) };
    let right = Pair::<S> { x: byte::<S>(four >> 8), y: byte::<S>(four >> 24) };
    let Pair { x: above, y: below } = left.plus(right - left, at.x - column);
    (below - above).mul_add(at.y - row, above)
}

#[inline(always)]
fn byte<S: Simd>(words: S::u32s) -> S::f32s {
    (words & 255).bitcast::<S::i32s>().to_float()
}
