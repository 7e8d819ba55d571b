// A stamp for each glyph on the cloth. Twin of src/engine/cpu/glyphs.rs.

@group(2) @binding(1) var<storage, read> glyphs: array<Glyph>;
@group(2) @binding(2) var<storage, read_write> stamps: array<Stamp>;

// The place `along` of the way from a particle to the next in its row.
fn on_row(column: u32, row: u32, along: f32) -> vec2f {
    let particle = row * params.cloth.grid.x + column;
    let here = shown(particle);
    if along > 0.0 && column + 1u < params.cloth.grid.x {
        return here + (shown(particle + 1u) - here) * along;
    }
    return here + vec2f(along * params.cloth.cell.x, 0.0);
}

// Four numbers from 0 to 1 that belong to a place on the mesh, so the pieces of a large letter share them.
fn luck_of(glyph: Glyph) -> vec4f {
    var bits = (bitcast<u32>(glyph.column) * 0x9e3779b1u) ^ (bitcast<u32>(glyph.row) * 0x85ebca77u);
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    return unpack4x8unorm(bits ^ (bits >> 16u));
}

@compute @workgroup_size(WORKGROUP)
fn stamp_glyphs(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let index = id.x;
    if index >= params.glyph_count {
        return;
    }
    let grid = params.cloth.grid;
    let glyph = glyphs[index];
    let column = min(u32(max(glyph.column, 0.0)), grid.x - 1u);
    let row = min(u32(max(glyph.row, 0.0)), grid.y - 1u);
    let along = glyph.column - f32(column);
    let below = glyph.row - f32(row);
    let is_between_rows = below > 0.0 && row + 1u < grid.y;
    var at = on_row(column, row, along);
    if is_between_rows {
        at += (on_row(column, row + 1u, along) - at) * below;
    } else {
        at.y += below * params.cloth.tether;
    }
    // The hem has no link below it, so it leans with the one above.
    let lower = min(row + 1u + glyph.span, grid.y - 1u);
    let upper = min(row - min(row, glyph.span), max(lower, 1u) - 1u);
    let down = shown(lower * grid.x + column) - shown(upper * grid.x + column);
    var axis = vec2f(1.0, 0.0);
    if length(down) > SETTLED {
        axis = vec2f(down.y, -down.x) / length(down);
    }

    let particle = (row + u32(is_between_rows && below > 0.5)) * grid.x + column;
    let motion = motions[particle];
    let energy = energy_after(motion.energy - closing(particle).energy, positions[particle] - motion.previous);
    let level = clamp((energy - params.ink.levels.x) * params.ink.levels.y, 0.0, params.ink.top_level);
    let tile = glyph.tile + select(u32(level), 0u, (glyph.traits & TRAIT_ONE_TILE) != 0u);
    var opacity = params.ink.opacity;
    if (glyph.traits & TRAIT_STAYS) == 0u {
        opacity *= saturate(params.ink.veil + dot(params.ink.veil_slope, vec2f(glyph.column, glyph.row)));
    }
    if (glyph.traits & TRAIT_DIMS) != 0u {
        opacity *= mix(params.ink.dimmed, 1.0, level / params.ink.top_level);
    }
    let zone = glyph.role % ZONES;
    let lit = params.ink.zones[zone / 4u][zone % 4u];
    if glyph.role >= ROLE_SECRET {
        opacity *= lit;
    } else if glyph.role >= ROLE_COVER {
        opacity *= 1.0 - lit;
    }
    let flight = params.flight;
    if flight.is_on != 0u && (glyph.traits & flight.spared) == 0u {
        let luck = luck_of(glyph);
        let gone = saturate(flight.front - dot(flight.slope, vec2f(glyph.column, glyph.row)) - flight.chance * luck.x);
        at += (flight.reach * (0.6 + 0.8 * luck.y) + (luck.zw * 2.0 - 1.0) * flight.scatter) * (gone * gone);
        // The tangent of half the angle.
        let turn = (luck.z * 2.0 - 1.0) * flight.spin * gone * gone;
        axis = (axis * (1.0 - turn * turn) + vec2f(-axis.y, axis.x) * (2.0 * turn)) / (1.0 + turn * turn);
        opacity *= saturate(1.7 - 1.7 * gone);
    }
    let centre = (at + params.cloth.origin) * params.ink.scale + glyph.nudge + params.ink.shift;
    stamps[index] = Stamp(centre, axis, tile, u32(opacity * 255.0 + 0.5) * 0x01010101u);
}
