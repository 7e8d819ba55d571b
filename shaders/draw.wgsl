// Paints a region of the canvas. Twin of src/engine/cpu/{ground,stamp}.rs.
// Fragments find their texel from their own pixel position, not from interpolated corners, so every region of a
// canvas and every piece of a large shape agree exactly along their edges.

struct View {
    ground: vec4f,
    // The region, in device pixels of the canvas.
    origin: vec2f,
    size: vec2f,
    cell: vec2u,
    stride: u32,
    brightness: f32,
}

struct Placement {
    // The tile's corner from the stamp's centre, and in its page of the atlas.
    offset: vec2f,
    size: vec2f,
    corner: vec2f,
    page: u32,
    // How many tiles in a row make up one stamp.
    pieces: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read> cells: array<u32>;
@group(0) @binding(2) var cell_tiles: texture_2d<f32>;
@group(1) @binding(0) var<storage, read> stamps: array<Stamp>;
@group(1) @binding(1) var<storage, read> placements: array<Placement>;
@group(1) @binding(2) var atlas: texture_2d_array<f32>;
@group(1) @binding(3) var bilinear: sampler;

// The field's cells tile the canvas, so one triangle draws them all: each pixel is written once, with no blending.
@fragment
fn paint_ground(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy + view.origin);
    let place = pixel / view.cell;
    let cell = cells[place.y * view.stride + place.x];
    let tile = cell & 255u;
    let texel = textureLoad(cell_tiles, vec2u(tile % TILES_ACROSS, tile / TILES_ACROSS) * view.cell + pixel - place * view.cell, 0);
    let colour = mix(vec4f(view.ground.rgb, 0.0), texel, f32(cell >> 16u) / 256.0);
    return vec4f(colour.rgb * view.brightness, max(colour.a, view.ground.a));
}

struct Quad {
    @builtin(position) position: vec4f,
    // The centre, then the map from pixels to subtexels.
    @location(0) @interpolate(flat) frame: vec4f,
    // The least and greatest subtexel that this tile owns.
    @location(1) @interpolate(flat) bounds: vec4f,
    @location(2) @interpolate(flat) source: vec3f,
    @location(3) @interpolate(flat) tint: vec4f,
}

@vertex
fn place_stamp(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Quad {
    let pieces = placements[0].pieces;
    let stamp = stamps[instance / pieces];
    let tile = placements[stamp.tile + instance % pieces];
    // A quarter of a texel beyond the outer texels' centres keeps the rasteriser's rounding out of it.
    let local = tile.offset + 0.25 + vec2f(vec2u(vertex & 1u, vertex >> 1u)) * (tile.size - 0.5);
    let pixel = stamp.centre + stamp.axis * local.x + vec2f(-stamp.axis.y, stamp.axis.x) * local.y;
    let clip = (pixel - view.origin) / view.size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
    return Quad(
        vec4f(select(clip, vec2f(-2.0), stamp.tint == 0u), 0.0, 1.0),
        vec4f(stamp.centre, stamp.axis * (SUBTEXELS / dot(stamp.axis, stamp.axis))),
        vec4f(tile.offset, tile.offset + tile.size - 1.0) * SUBTEXELS,
        vec3f(tile.corner - tile.offset + 0.5, f32(tile.page)),
        unpack4x8unorm(stamp.tint).zyxw,
    );
}

@fragment
fn paint_stamp(quad: Quad) -> @location(0) vec4f {
    let away = quad.position.xy + view.origin - quad.frame.xy;
    let inverse = quad.frame.zw;
    let local = vec2f(dot(away, inverse), away.y * inverse.x - away.x * inverse.y);
    let subtexel = floor(local + (0.5 - SUBTEXELS / 2.0));
    let owned = all(subtexel >= quad.bounds.xy) && all(subtexel < quad.bounds.zw);
    let place = (quad.source.xy + subtexel / SUBTEXELS) / vec2f(textureDimensions(atlas));
    return textureSampleLevel(atlas, bilinear, place, u32(quad.source.z), 0.0) * quad.tint * f32(owned);
}
