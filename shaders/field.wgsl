// Packets, their trails, and the glyph of each cell. Twin of src/engine/cpu/{packets,field}.rs.

@group(0) @binding(2) var<storage, read_write> packets: array<Packet>;
// `packet << 10 | level << 4 | digit`, so that the highest packet in a cell wins.
@group(0) @binding(3) var<storage, read_write> claims: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> trails: array<u32>;
@group(0) @binding(5) var<storage, read_write> cells: array<u32>;

fn scramble(value: u32, salt: u32) -> u32 {
    var bits = value * 0x9e3779b1u + salt;
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn fraction(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}

fn cell_vector(cell: vec2u) -> vec2f {
    let at = (vec2f(cell) + 0.5) * params.field.cell;
    var sum = drift(noise_pair(at));
    for (var index = 0u; index < params.pointer_count; index++) {
        sum += vortex(params.pointers[index], at);
    }
    return sum;
}

fn spawn(index: u32, generation: u32) -> Packet {
    let field = params.field;
    let own = scramble(generation, scramble(index, field.seed));
    var place = own;
    if field.springs > 0u {
        let spring = index % field.springs;
        place = scramble((generation + spring) / SPRING_LIVES, scramble(spring, field.seed));
    }
    let at = vec2f(fraction(scramble(1u, place)), fraction(scramble(2u, place))) * field.size;
    return Packet(at, own % field.digit_count, 0u);
}

@compute @workgroup_size(WORKGROUP)
fn move_packets(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    let field = params.field;
    if index >= field.packets {
        return;
    }
    var packet = packets[index];
    let identity = index / field.copies;
    let own = scramble(identity, field.seed);
    var level = HEAT_LEVELS;
    if field.life > 0u {
        let staggered = field.age + u32(fraction(own) * f32(field.life)) + index % field.copies * (field.life / field.copies);
        let age = staggered % field.life;
        if age == 0u {
            packet = spawn(identity, (field.generation + staggered / field.life) % field.generations);
        }
        let from_end = f32(min(age + 1u, field.life - age));
        level = min(ceil(from_end * HEAT_LEVELS / (f32(field.life) * FADE_SHARE)), HEAT_LEVELS);
    }
    let cell = min(vec2u(packet.at / field.cell), field.grid - 1u);
    atomicMax(&claims[cell.y * field.stride + cell.x], index << 10u | u32(level) << 4u | packet.digit);
    let moved = packet.at + cell_vector(cell) * field.speed;
    packet.at = max(moved - floor(moved / field.size) * field.size, vec2f(0.0));
    let luck = scramble(field.tick, own);
    if fraction(luck) < field.digit_change {
        packet.digit = scramble(3u, luck) % field.digit_count;
    }
    packets[index] = packet;
}

@compute @workgroup_size(WORKGROUP)
fn cool_trails(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.field.stride * params.field.grid.y {
        return;
    }
    let claim = atomicLoad(&claims[index]);
    if claim == 0u {
        trails[index] = max(trails[index], params.field.cooling) - params.field.cooling;
    } else {
        trails[index] = (claim & 0x3f0u) << HEAT_SHIFT | (claim & 15u);
        atomicStore(&claims[index], 0u);
    }
}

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
    let index = thread_index(id);
    let field = params.field;
    let cell = vec2u(index % field.stride, index / field.stride);
    if any(cell >= field.grid) {
        return;
    }
    let vector = cell_vector(cell);
    let magnitude = length(vector);
    let heat = f32(trails[index] >> 4u) / HEAT_ONE;
    var tile = select(TILE_LINE, TILE_STRONG, magnitude > field.strong_above) + slope(vector);
    var alpha = min(field.line_alpha.x + magnitude * field.line_alpha.y, field.line_ceiling);
    if heat > field.trail_above {
        tile = select(TILE_TRAIL, TILE_HEAD, heat > field.head_above) + (trails[index] & 15u);
        alpha = field.trail_alpha.x + heat * field.trail_alpha.y;
    } else if magnitude < field.calm_below {
        tile = TILE_CALM;
        alpha = field.calm_alpha;
    } else if magnitude > field.hot_above {
        tile = TILE_HOT + (cell.x * 7u + cell.y * 13u + field.hot_step) % field.hot_count;
        alpha = min(magnitude * field.hot_alpha.x, field.hot_alpha.y);
    }
    cells[index] = u32(min(alpha * exposure((vec2f(cell) + 0.5) * field.cell), 1.0) * ALPHA_ONE) << 8u | tile;
}
