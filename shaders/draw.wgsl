// Paints a region of the canvas. Twin of src/engine/cpu/{ground,stamp,dyed}.rs.
// Fragments find their texel from their own pixel position, not from interpolated corners, so every region of a
// canvas and every piece of a large shape agree exactly along their edges.

struct Placement {
    // The tile's corner from the stamp's centre, and in its page of the atlas.
    offset: vec2f,
    size: vec2f,
    corner: vec2f,
    page: u32,
    // How many tiles in a row make up one stamp.
    pieces: u32,
    dye: u32,
    padding: u32,
}

@group(0) @binding(1) var<storage, read> ledger: u32;
// Each is the colours that a texel's four channels stand for.
@group(0) @binding(2) var<storage, read> dyes: array<vec4u>;
@group(1) @binding(0) var<storage, read> cells: array<u32>;
@group(1) @binding(1) var cell_tiles: texture_2d_array<f32>;
@group(2) @binding(0) var<storage, read> stamps: array<Stamp>;
@group(2) @binding(1) var<storage, read> placements: array<Placement>;
@group(2) @binding(2) var atlas: texture_2d_array<f32>;
@group(2) @binding(3) var bilinear: sampler;

// Choosing among five takes no read from memory, as a table by tile would.
fn cell_ink(tile: u32) -> vec4f {
    var ink = select(view.cell_inks.x, view.cell_inks.y, tile >= TILE_LINE);
    ink = select(ink, view.cell_inks.z, tile >= TILE_STRONG);
    ink = select(ink, view.cell_inks.w, tile >= TILE_TRAIL);
    ink = select(ink, view.head_ink, tile >= TILE_HEAD);
    let is_own = (select(view.own_colours.x, view.own_colours.y, tile >= 32u) >> (tile % 32u)) & 1u;
    return unpack4x8unorm(ink | (is_own * 0xffffffu)).zyxw;
}

// A pixel's centre is half a pixel from any cell's edge, so a reciprocal finds its cell as surely as dividing would.
fn ground_colour(pixel: vec2f) -> vec4f {
    let place = floor(pixel * view.per_cell);
    let cell = cells[u32(place.y) * view.stride + u32(place.x)];
    let texel = textureLoad(cell_tiles, vec2u(pixel - place * view.cell), cell_tile(cell), 0);
    let ground = vec4f(view.ground.rgb, 0.0);
    let difference = texel * cell_ink(cell_tile(cell)) - ground * texel.a;
    let colour = ground + difference * (f32(cell_level(cell)) * (1.0 / 256.0));
    return vec4f(colour.rgb * view.brightness, max(colour.a, view.ground.a));
}

// The field's cells tile the canvas, so one triangle draws them all: each pixel is written once, with no blending.
@fragment
fn paint_ground(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return ground_colour(on_canvas(position));
}

// One pixel that goes back to the host with a picture. It is only right if this pass, and all the work before it, ran.
@fragment
fn paint_seal() -> @location(0) vec4f {
    return unpack4x8unorm(ledger + view.serial).zyxw;
}

struct Quad {
    @builtin(position) position: vec4f,
    // The centre, then the map from pixels to subtexels.
    @location(0) @interpolate(flat) frame: vec4f,
    // The least and greatest subtexel that this tile owns.
    @location(1) @interpolate(flat) bounds: vec4f,
    // The map from subtexels to the atlas: an offset, a scale and a page.
    @location(2) @interpolate(flat) source: vec4f,
    @location(3) @interpolate(flat) dye: vec4u,
    @location(4) @interpolate(flat) tint: vec4f,
}

@vertex
fn place_stamp(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Quad {
    let pieces = placements[0].pieces;
    let stamp = stamps[instance / pieces];
    let tile = placements[stamp.tile + instance % pieces];
    // A quarter of a texel beyond the outer texels' centres keeps the rasteriser's rounding out of it.
    let local = tile.offset + 0.25 + vec2f(vec2u(vertex & 1u, vertex >> 1u)) * (tile.size - 0.5);
    let pixel = stamp.centre + turned(local, stamp.axis);
    let per_texel = 1.0 / f32(textureDimensions(atlas).x);
    return Quad(
        vec4f(select(in_clip_space(pixel), vec2f(-2.0), stamp.tint == 0u), 0.0, 1.0),
        vec4f(stamp.centre, stamp.axis * (SUBTEXELS / dot(stamp.axis, stamp.axis))),
        vec4f(tile.offset, tile.offset + tile.size - 1.0) * SUBTEXELS,
        vec4f((tile.corner - tile.offset + 0.5) * per_texel, per_texel / SUBTEXELS, f32(tile.page)),
        dyes[tile.dye],
        unpack4x8unorm(stamp.tint).zyxw,
    );
}

@fragment
fn paint_stamp(quad: Quad) -> @location(0) vec4f {
    let local = unturned(on_canvas(quad.position) - quad.frame.xy, quad.frame.zw);
    let subtexel = floor(local + (0.5 - SUBTEXELS / 2.0));
    let owned = all(subtexel >= quad.bounds.xy) && all(subtexel < quad.bounds.zw);
    let place = quad.source.xy + subtexel * quad.source.z;
    let texel = textureSampleLevel(atlas, bilinear, place, u32(quad.source.w), 0.0) * f32(owned);
    let dye = mat4x4f(
        unpack4x8unorm(quad.dye.x),
        unpack4x8unorm(quad.dye.y),
        unpack4x8unorm(quad.dye.z),
        unpack4x8unorm(quad.dye.w),
    );
    return (dye * texel).zyxw * quad.tint;
}
