// Paints a fabric: its shadow, its quads, and then a fringe one pixel wide along each silhouette.
// Twin of src/engine/cpu/{shadow,quads,fringes,shading}.rs.
//
//     A---B     A quad is the triangles ABC and DCB. A place in it runs from (0, 0) at A to (1, 1) at D.
//     | / |     An edge is a silhouette if the triangles on its two sides face different ways, or there is only one.
//     C---D
//
// Multisampling was rejected: it gives an edge only four levels, and the CPU could not afford to match it.

@group(1) @binding(0) var<uniform> finish: Finish;
@group(1) @binding(1) var<storage, read> vertices: array<Vertex>;
@group(1) @binding(2) var<storage, read> swatches: array<Swatch>;
@group(1) @binding(3) var<storage, read> plates: array<Plate>;
@group(1) @binding(4) var<storage, read> paints: array<Paint>;
@group(1) @binding(5) var<storage, read> shadow: array<f32>;
@group(1) @binding(6) var tiles: texture_2d_array<f32>;
@group(1) @binding(7) var bilinear: sampler;

@fragment
fn paint_shadow(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = on_canvas(position) * finish.per_shadow_cell + f32(SHADOW_MARGIN);
    let part = fract(place);
    let top = u32(place.y) * SHADOW_SIDE + u32(place.x);
    let above = mix(shadow[top], shadow[top + 1u], part.x);
    let below = mix(shadow[top + SHADOW_SIDE], shadow[top + SHADOW_SIDE + 1u], part.x);
    return vec4f(0.0, 0.0, 0.0, mix(above, below, part.y) * finish.shadow_opacity);
}

struct Facet {
    @builtin(position) position: vec4f,
    // A pixel, and its place in the quad; and how that place changes with a pixel across, and with one down.
    @location(0) @interpolate(flat) origin: vec4f,
    @location(1) @interpolate(flat) mapping: vec4f,
    // At A, B, C and D.
    @location(2) @interpolate(flat) shades: vec4f,
    @location(3) @interpolate(flat) glints: vec4f,
    @location(4) @interpolate(flat) dullness: vec4f,
    // How a fringe fades with each pixel across and down; and the texels from one tap to the next.
    @location(5) @interpolate(flat) slopes: vec4f,
    // The quad's first texel, the number of taps, and 1 for the back.
    @location(6) @interpolate(flat) sampling: vec4f,
    @location(7) @interpolate(flat) plates: vec2u,
}

fn vertex_at(corner: vec2u) -> Vertex {
    var vertex = vertices[corner.y * (finish.quads.x + 1u) + corner.x];
    vertex.at = round(vertex.at * SUBPIXELS) / SUBPIXELS;
    return vertex;
}

fn wedge(first: vec2f, second: vec2f) -> f32 {
    return first.x * second.y - first.y * second.x;
}

fn span_of(texel: vec2f) -> vec2f {
    return min(finish.size - texel, vec2f(f32(finish.side)));
}

// Where a fold turns away, a pixel covers a line of texels, and is sampled all along it. The quad has fewer pixels by
// as much, so this costs no more than a flat one. Smaller copies of the print would blur the letters both ways.
fn taps_for(across: vec2f, down: vec2f) -> vec3f {
    let half_gap = (dot(across, across) - dot(down, down)) * 0.5;
    let skew = dot(across, down);
    let spread = sqrt(half_gap * half_gap + skew * skew);
    let least = (dot(across, across) + dot(down, down)) * 0.5 - spread;
    let texels = 1.0 / sqrt(max(least, 1.0 / (MOST_TAPS * MOST_TAPS)));
    let count = max(floor(texels + 0.65), 1.0);
    let way = select(vec2f(half_gap - spread, skew), vec2f(skew, -half_gap - spread), half_gap > 0.0);
    return vec3f(way * ((texels - 1.0) / (max(count - 1.0, 1.0) * (length(way) + 1e-9))), count);
}

fn nearer(first: Vertex, second: Vertex) -> Vertex {
    if second.depth > first.depth {
        return second;
    }
    return first;
}

// All of a facet but where it lies.
fn facet_of(quad: vec2u) -> Facet {
    let a = vertex_at(quad);
    let b = vertex_at(quad + vec2u(1u, 0u));
    let c = vertex_at(quad + vec2u(0u, 1u));
    let d = vertex_at(quad + 1u);
    let texel = vec2f(quad * finish.side);
    let span = span_of(texel);
    let taps = taps_for((b.at - a.at + d.at - c.at) / (2.0 * span.x), (c.at - a.at + d.at - b.at) / (2.0 * span.y));
    let swatch = swatches[quad.y * finish.quads.x + quad.x];
    // Where the surface turns away, its triangles face this way and that. The corner nearest the eye is on the side
    // that shows.
    let is_back = nearer(nearer(a, b), nearer(c, d)).facing < 0.0;
    let back_shades = vec4f(a.back_shade, b.back_shade, c.back_shade, d.back_shade);
    var facet: Facet;
    facet.shades = select(vec4f(a.shade, b.shade, c.shade, d.shade), back_shades, is_back);
    facet.glints = vec4f(a.glint, b.glint, c.glint, d.glint);
    facet.dullness = vec4f(a.dullness, b.dullness, c.dullness, d.dullness);
    facet.slopes = vec4f(0.0, 0.0, taps.xy);
    facet.sampling = vec4f(texel, taps.z, f32(is_back));
    facet.plates = vec2u(swatch.first, swatch.end);
    return facet;
}

fn position_of(pixel: vec2f, depth: f32) -> vec4f {
    return vec4f(in_clip_space(pixel), saturate(0.5 - depth * finish.per_depth), 1.0);
}

@vertex
fn place_quad(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Facet {
    let quad = vec2u(instance % finish.quads.x, instance / finish.quads.x);
    let half = vertex / 3u;
    let tip = vertex_at(quad + half).at;
    let sense = 1.0 - 2.0 * f32(half);
    let across = (vertex_at(quad + vec2u(1u - half, half)).at - tip) * sense;
    let down = (vertex_at(quad + vec2u(half, 1u - half)).at - tip) * sense;
    let area = wedge(across, down);
    var facet = facet_of(quad);
    if area == 0.0 || (finish.front.a == 0.0 && facet.plates.x == facet.plates.y) {
        return Facet();
    }
    let own = vertex_at(quad + (vec2u(vec2(vertex % 3u == 1u, vertex % 3u == 2u)) ^ vec2u(half)));
    facet.position = position_of(own.at, own.depth);
    facet.origin = vec4f(tip, vec2f(f32(half)));
    facet.mapping = vec4f(down.y, -across.y, -down.x, across.x) / area;
    return facet;
}

// Each vertex has three edges: its quad's top, its left and its diagonal. The triangle ABC lies on one side of each.
@vertex
fn place_fringe(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Facet {
    let own = vec2u(instance / 3u % (finish.quads.x + 1u), instance / 3u / (finish.quads.x + 1u));
    let is = vec3u(vec3u(instance % 3u) == vec3u(0u, 1u, 2u));
    let start = own + vec2u(is.z, is.y);
    let end = own + vec2u(is.x, is.z);
    // Beyond the first row or column it wraps round to a large number.
    let other = own - is.yx;
    let has_own = all(own < finish.quads);
    let has_other = all(other < finish.quads);
    if !has_own && !has_other {
        return Facet();
    }
    let head = vertex_at(start);
    let tail = vertex_at(end);
    let own_tip = vertex_at(select(start, own + is.yx, has_own));
    let other_tip = vertex_at(select(start, other + is.xy + is.z, has_other));
    let edge = tail.at - head.at;
    let own_area = wedge(edge, own_tip.at - head.at);
    let other_area = wedge(other_tip.at - head.at, edge);
    if (has_own && has_other && (own_area > 0.0) == (other_area > 0.0)) || all(edge == vec2f(0.0)) {
        return Facet();
    }

    // Both triangles lie on the same side of a fold, and the one that rises more steeply from it is in front.
    let climb = edge * ((tail.depth - head.depth) / dot(edge, edge));
    let own_rise = own_tip.depth - head.depth - dot(own_tip.at - head.at, climb);
    let other_rise = other_tip.depth - head.depth - dot(other_tip.at - head.at, climb);
    let is_own = !has_other || (has_own && own_rise * abs(other_area) > other_rise * abs(own_area));
    let quad = select(other, own, is_own);
    let is_back = select(other_area, own_area, is_own) <= 0.0;

    // The fringe is one pixel deep along whichever axis crosses the edge more squarely.
    let along = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), abs(edge.x) >= abs(edge.y));
    let run = dot(edge, along);
    let is_on_the_right = is_own != is_back;
    let outward = along.yx * select(1.0, -1.0, is_on_the_right == (wedge(edge, along.yx) > 0.0));
    let change = (vec2f(end) - vec2f(start)) / run;
    var facet = facet_of(quad);
    let is_tail = (vertex & 1u) == 1u;
    let pixel = select(head.at, tail.at, is_tail) + outward * f32(vertex >> 1u);
    facet.position = position_of(pixel, select(head.depth, tail.depth, is_tail) + FRINGE_LIFT);
    facet.origin = vec4f(head.at, vec2f(start - quad));
    facet.mapping = vec4f(change * along.x, change * along.y);
    facet.slopes = vec4f(outward - along * (dot(edge, outward) / run), facet.slopes.zw);
    return facet;
}

fn coverage(tile: u32, texel: vec2f, step: vec2f, taps: f32) -> f32 {
    if tile == SOLID {
        return 1.0;
    }
    let side = finish.side + 2u * APRON;
    let size = textureDimensions(tiles);
    let fit = size / side;
    let corner = vec2f(vec2u(tile % fit.x, tile / fit.x % fit.y) * side + APRON);
    var sum = 0.0;
    for (var tap = 0.0; tap < taps; tap += 1.0) {
        let place = corner + texel + step * (tap - (taps - 1.0) * 0.5);
        sum += textureSampleLevel(tiles, bilinear, place / vec2f(size), tile / (fit.x * fit.y), 0.0).r;
    }
    return sum / taps;
}

@fragment
fn paint_facet(facet: Facet) -> @location(0) vec4f {
    let away = on_canvas(facet.position) - facet.origin.xy;
    let place = facet.origin.zw + facet.mapping.xy * away.x + facet.mapping.zw * away.y;
    let texel = saturate(place) * span_of(facet.sampling.xy);
    let veil = saturate(finish.veil + dot(finish.veil_slope, facet.sampling.xy + texel));
    let is_back = facet.sampling.w > 0.0;
    let cloth = select(finish.front, finish.back, is_back);
    var colour = cloth;
    for (var index = facet.plates.x; index < facet.plates.y; index++) {
        let plate = plates[index];
        let paint = paints[plate.paint];
        let strength = max(veil, paint.stays) * select(1.0, finish.through, is_back);
        let ink = paint.colour * (coverage(plate.tile, texel, facet.slopes.zw, facet.sampling.z) * strength);
        colour = ink + colour * (1.0 - ink.a);
    }

    let weights = vec4f(1.0 - place.x, place.x, 1.0 - place.x, place.x) * vec4f(vec2f(1.0 - place.y), place.yy);
    let shade = mix(dot(facet.shades, weights), 1.0, max(colour.g - cloth.g, 0.0) * cloth.a * INK_RELIEF);
    let glint = dot(facet.glints, weights);
    let darkening = max(dot(cloth.rgb - colour.rgb, vec3f(INK_DULLNESS)), 0.0);
    let dimness = dot(facet.dullness, weights) + darkening + glint * glint;
    let body = min(colour.rgb * shade * (finish.linear.rgb + finish.square.rgb * shade), colour.aaa);
    let lit = body + (colour.a - body) * finish.sheen.rgb / (dimness * dimness);
    return vec4f(lit * finish.brightness, colour.a) * saturate(1.0 - dot(facet.slopes.xy, away));
}
