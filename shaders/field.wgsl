// The glyph and opacity of each cell. Twin of src/engine/cpu/field.rs.

@group(1) @binding(4) var<storage, read_write> cells: array<u32>;

// 0 to 3 for the slopes - \ | /
fn slope(vector: vec2f) -> u32 {
    let size = abs(vector);
    if size.y <= size.x * TAN_EIGHTH {
        return 0u;
    }
    if size.x < size.y * TAN_EIGHTH {
        return 2u;
    }
    return select(3u, 1u, vector.x * vector.y > 0.0);
}

// How much of the field shows at a place: less behind the cloth.
fn exposure(at: vec2f) -> f32 {
    let field = params.field;
    let inside = saturate((field.shade_reach - abs(at - field.shade_centre)) * field.shade_sharpness);
    return field.opacity * (1.0 - field.shade * ease(inside.x) * ease(inside.y));
}

@compute @workgroup_size(WORKGROUP)
fn stamp_cells(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let index = id.x;
    let field = params.field;
    let cell = vec2u(index % field.stride, index / field.stride);
    if any(cell >= field.grid) {
        return;
    }
    let vector = cell_vector(cell);
    let magnitude = length(vector);
    let heat = f32(trails[index] >> 4u) * (1.0 / HEAT_ONE);
    var tile = select(TILE_LINE, TILE_STRONG, magnitude > field.strong_above) + slope(vector);
    var alpha = min(field.line_alpha.x + magnitude * field.line_alpha.y, field.line_ceiling);
    if heat > field.trail_above {
        let digit = select(trails[index] & 15u, (cell.x + cell.y) % max(field.word_length, 1u), field.word_length > 0u);
        tile = select(TILE_TRAIL, TILE_HEAD, heat > field.head_above) + digit;
        alpha = field.trail_alpha.x + heat * field.trail_alpha.y;
    } else if magnitude < field.calm_below {
        tile = TILE_CALM;
        alpha = field.calm_alpha;
    } else if magnitude > field.hot_above {
        tile = TILE_HOT + (cell.x * 7u + cell.y * 13u + field.hot_step) % field.hot_count;
        alpha = min(magnitude * field.hot_alpha.x, field.hot_alpha.y);
    }
    cells[index] = pack_cell(tile, min(alpha * exposure((vec2f(cell) + 0.5) * field.cell), 1.0));
}
