// The vertices of a fabric's quads, and its shadow. Twin of src/engine/cpu/{surface,shadow}.rs.
// The surface is a cubic B-spline over the knots, so neither its slope nor its curve has a step for the light to show.

@group(1) @binding(0) var<storage, read> knots: array<vec4f>;
@group(1) @binding(1) var<storage, read> swatches: array<Swatch>;
@group(1) @binding(2) var<storage, read_write> vertices: array<Vertex>;
// How much cloth lies over each cell of the shadow. Whole numbers add up the same in any order.
@group(1) @binding(3) var<storage, read_write> falls: array<atomic<u32>>;
@group(1) @binding(4) var<storage, read_write> shadow: array<f32>;

// The four knots round a place on one axis, and their weights for its position and its slope.
struct Basis {
    knots: vec4u,
    weights: vec4f,
    slopes: vec4f,
}

// A knot beyond an edge lies in line with the two inside it, so the surface ends on the edge's own particles.
fn folded_in(weights: vec4f, is_first: bool, is_last: bool) -> vec4f {
    let before = f32(is_first) * weights.x;
    let after = f32(is_last) * weights.w;
    return weights + vec4f(-before, 2.0 * before - after, 2.0 * after - before, -after);
}

fn basis(place: f32, count: u32) -> Basis {
    let cell = min(u32(place), count - 2u);
    let t = place - f32(cell);
    let r = 1.0 - t;
    let weights = vec4f(r * r * r, (3.0 * t - 6.0) * t * t + 4.0, (3.0 * r - 6.0) * r * r + 4.0, t * t * t) / 6.0;
    let slopes = vec4f(-r * r, (3.0 * t - 4.0) * t, (4.0 - 3.0 * r) * r, t * t) * 0.5;
    return Basis(
        vec4u(max(cell, 1u) - 1u, cell, cell + 1u, min(cell + 2u, count - 1u)),
        folded_in(weights, cell == 0u, cell + 2u == count),
        folded_in(slopes, cell == 0u, cell + 2u == count),
    );
}

fn column_of_knots(column: u32, rows: vec4u) -> mat4x4f {
    let at = rows * params.cloth.grid.x + column;
    return mat4x4f(knots[at.x], knots[at.y], knots[at.z], knots[at.w]);
}

fn unit(vector: vec3f) -> vec3f {
    return vector / sqrt(dot(vector, vector) + 1e-12);
}

fn wrapped(facing: f32) -> f32 {
    let lit = max(facing + WRAP, 0.0);
    return lit * lit;
}

// `lit` is the share of the light that other folds let by, and `pool` is its strength in this part of the cloth.
fn shade_of(normal: vec3f, lit: f32, pool: f32) -> f32 {
    let fabric = params.fabric;
    let direct = lit * wrapped(dot(normal, fabric.light)) / wrapped(fabric.light.z);
    // Colours are encoded, so light counts by less than its amount.
    let root = sqrt(AMBIENT + (1.0 - AMBIENT) * direct);
    let glance = max(dot(normal, fabric.light * vec3f(-1.2, -1.2, 0.3)), 0.0);
    let shade = root * (0.35 + 0.65 * root) * pool + fabric.rim * glance * glance * glance;
    return mix(1.0, shade * (1.0 + fabric.shoulder) / (1.0 + fabric.shoulder * shade), fabric.contrast);
}

fn fall_on(cell: vec2u, amount: f32) {
    atomicAdd(&falls[cell.y * SHADOW_SIDE + cell.x], u32(amount * SHADOW_ONE + 0.5));
}

// `area` is in texels, as the light sees it.
fn cast_shadow(at: vec3f, area: f32) {
    let finish = params.finish;
    let pixel = (at.xy + params.cloth.origin) * params.ink.scale + params.ink.shift;
    // A lifted part is nearer the eye than it seems, and its true shadow would fall far from it.
    let fallen = pixel + finish.shadow_fall * max(min(at.z, 0.5 * params.fabric.roaming) + finish.wall, 0.0);
    let place = fallen * finish.per_shadow_cell + f32(SHADOW_MARGIN);
    if all(place >= vec2f(0.0)) && all(place < vec2f(finish.shadow_grid - 1u)) {
        let cell = vec2u(place);
        let part = place - vec2f(cell);
        let amount = min(area * finish.per_shadow_cell * finish.per_shadow_cell, 4.0);
        fall_on(cell, amount * (1.0 - part.x) * (1.0 - part.y));
        fall_on(cell + vec2u(1u, 0u), amount * part.x * (1.0 - part.y));
        fall_on(cell + vec2u(0u, 1u), amount * (1.0 - part.x) * part.y);
        fall_on(cell + 1u, amount * part.x * part.y);
    }
}

@compute @workgroup_size(WORKGROUP)
fn shape_surface(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let fabric = params.fabric;
    let finish = params.finish;
    let corner = vec2u(id.x % (finish.quads.x + 1u), id.x / (finish.quads.x + 1u));
    if corner.y > finish.quads.y {
        return;
    }
    let texel = min(vec2f(corner * finish.side), finish.size);
    let across = basis(texel.x * fabric.per_texel.x, params.cloth.grid.x);
    let down = basis(texel.y * fabric.per_texel.y, params.cloth.grid.y);
    let first = column_of_knots(across.knots.x, down.knots);
    let second = column_of_knots(across.knots.y, down.knots);
    let third = column_of_knots(across.knots.z, down.knots);
    let fourth = column_of_knots(across.knots.w, down.knots);
    let row = mat4x4f(first * down.weights, second * down.weights, third * down.weights, fourth * down.weights);
    let slopes = mat4x4f(first * down.slopes, second * down.slopes, third * down.slopes, fourth * down.slopes);
    let at = (row * across.weights).xyz;
    let lit = clamp((row * across.weights).w, 1.0 - BLOCKED, 1.0);
    let weft = (row * across.slopes).xyz;
    let warp = (slopes * across.weights).xyz;

    let normal = unit(cross(weft, warp));
    // The eye stands off the middle to show the folds in the hem, but light is judged from straight ahead.
    let to_eye = unit(vec3f(finish.size / (2.0 * params.ink.scale) - at.xy, 2.0 * fabric.eye.z - at.z));
    let halfway = unit(fabric.light + to_eye);
    let off_middle = texel / finish.size - 0.5;
    let pool = 1.0 + POOL * (dot(off_middle, fabric.light.xy) - dot(off_middle, off_middle));
    let home = (texel - off_middle * finish.size * params.cloth.gather) / params.ink.scale;
    let along = dot(unit(warp), halfway) * fabric.gloss * GLOSS_DOWN;
    vertices[id.x] = Vertex(
        (seen(at) + params.cloth.origin) * params.ink.scale + params.ink.shift,
        at.z + PRECEDENCE * max(distance(at.xy, home) - 0.5 * fabric.roaming, 0.0),
        dot(unit(weft), halfway) * fabric.gloss,
        (1.0 + along * along) / min(lit * pool, 1.0),
        shade_of(normal, lit, pool),
        shade_of(-normal, lit, pool),
        dot(normal, fabric.eye - at),
    );

    if finish.shadow_opacity > 0.0 && all(corner < finish.quads) {
        let span = min(finish.size - texel, vec2f(f32(finish.side)));
        let inked = swatches[corner.y * finish.quads.x + corner.x].cover;
        let cover = max(finish.front.a, inked * saturate(finish.veil + dot(finish.veil_slope, texel)));
        let spread = abs(dot(cross(weft, warp), fabric.light)) / (fabric.light.z * params.cloth.cell.x * params.cloth.tether);
        cast_shadow(at, span.x * span.y * spread * cover);
    }
}

// Row 6 of Pascal's triangle, by distance from its middle.
fn blur_weight(offset: i32) -> f32 {
    return vec4f(20.0, 15.0, 6.0, 1.0)[abs(offset)] / 64.0;
}

@compute @workgroup_size(WORKGROUP)
fn soften_shadow(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let cell = vec2i(vec2u(id.x % SHADOW_SIDE, id.x / SHADOW_SIDE));
    let grid = vec2i(params.finish.shadow_grid);
    if any(cell < vec2i(3)) || any(cell >= grid - 3) {
        return;
    }
    var sum = 0.0;
    for (var down = -3; down <= 3; down++) {
        for (var across = -3; across <= 3; across++) {
            let fall = f32(atomicLoad(&falls[(cell.y + down) * i32(SHADOW_SIDE) + cell.x + across]));
            // Two layers of cloth are no darker than one.
            sum += min(fall * (SHADOW_GAIN / SHADOW_ONE), 1.0) * blur_weight(down) * blur_weight(across);
        }
    }
    shadow[id.x] = sum;
}
