// Packets and their trails. Twin of src/engine/cpu/packets.rs.

@group(1) @binding(0) var<storage, read_write> packets: array<Packet>;
// `packet << 10 | level << 4 | digit`, so that the highest packet in a cell wins.
@group(1) @binding(1) var<storage, read_write> claims: array<atomic<u32>>;
@group(1) @binding(2) var<storage, read_write> trails: array<u32>;
// Each cell's vector, where there are more packets than cells.
@group(1) @binding(3) var<storage, read_write> chart: array<vec2f>;
@group(2) @binding(0) var<uniform> carry: Carry;
@group(2) @binding(1) var<storage, read> earlier_packets: array<Packet>;

// The best `rank << 24 | cell` among a workgroup's packets, for each remainder of the cell's number.
var<workgroup> rivals: array<atomic<u32>, WORKGROUP>;

fn scramble(value: u32, salt: u32) -> u32 {
    var bits = value * 0x9e3779b1u + salt;
    bits = (bits ^ (bits >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn fraction(bits: u32) -> f32 {
    return f32(bits >> 8u) * (1.0 / 16777216.0);
}

fn cell_vector(cell: vec2u) -> vec2f {
    let at = (vec2f(cell) + 0.5) * params.field.cell;
    var sum = drift(noise_pair(at));
    for (var index = 0u; index < params.pointer_count; index++) {
        sum += vortex(params.pointers[index], at - params.field.inset);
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
fn carry_packets(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    if id.x < carry.kept_packets {
        let earlier = earlier_packets[id.x];
        packets[id.x] = Packet(earlier.at * carry.canvas_stretch, earlier.digit % params.field.digit_count, 0u);
    } else if id.x < params.field.packets {
        packets[id.x] = spawn(id.x, params.field.generation - 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn chart_flow(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let cell = vec2u(id.x % params.field.stride, id.x / params.field.stride);
    if all(cell < params.field.grid) {
        chart[id.x] = cell_vector(cell);
    }
}

// In whole numbers, because a float's quotient may be a little too large, and would then round up to the next level.
fn heat_level(age: u32) -> u32 {
    let life = params.field.life;
    let from_end = min(min(age + 1u, life - age), life * FADE_PARTS / LIFE_PARTS + 1u);
    return min((from_end * HEAT_LEVELS * LIFE_PARTS - 1u) / (life * FADE_PARTS) + 1u, HEAT_LEVELS);
}

// Returns the cell that the packet was in, and its claim on it.
fn move_packet(index: u32) -> vec2u {
    let field = params.field;
    var packet = packets[index];
    let identity = index / field.copies;
    let own = scramble(identity, field.seed);
    var level = HEAT_LEVELS;
    if field.life > 0u {
        let lag = (index % field.copies) * (field.life / field.copies);
        let staggered = field.age + u32(fraction(own) * f32(field.life)) + lag;
        let age = staggered % field.life;
        if age == 0u {
            packet = spawn(identity, (field.generation + staggered / field.life) % field.generations);
        }
        level = heat_level(age);
    }
    let cell = min(vec2u(packet.at / field.cell), field.grid - 1u);
    let claim = vec2u(cell.y * field.stride + cell.x, (index << 10u) | (level << 4u) | packet.digit);
    var vector: vec2f;
    if params.charted != 0u {
        vector = chart[claim.x];
    } else {
        vector = cell_vector(cell);
    }
    let moved = packet.at + vector * field.speed;
    packet.at = max(moved - floor(moved / field.size) * field.size, vec2f(0.0));
    let luck = scramble(field.tick, own);
    if fraction(luck) < field.digit_change {
        packet.digit = scramble(3u, luck) % field.digit_count;
    }
    packets[index] = packet;
    return claim;
}

// In a sink, most packets want the same few cells. So a workgroup first settles its own rivalries, and the highest
// packets go first, so that the rest find their cell taken and write nothing.
@compute @workgroup_size(WORKGROUP)
fn move_packets(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    sign_ledger(id);
    atomicStore(&rivals[thread], 0u);
    workgroupBarrier();
    let exists = id.x < params.field.packets;
    let rank = WORKGROUP - 1u - thread;
    var claim = vec2u(0u);
    if exists {
        claim = move_packet(params.field.packets - 1u - id.x);
        atomicMax(&rivals[claim.x % WORKGROUP], (rank << 24u) | claim.x);
    }
    workgroupBarrier();
    let best = atomicLoad(&rivals[claim.x % WORKGROUP]);
    let beaten = (best & 0xffffffu) == claim.x && (best >> 24u) > rank;
    if exists && !beaten && atomicLoad(&claims[claim.x]) < claim.y {
        atomicMax(&claims[claim.x], claim.y);
    }
}

@compute @workgroup_size(WORKGROUP)
fn cool_trails(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    if id.x >= params.field.stride * params.field.grid.y {
        return;
    }
    let claim = atomicLoad(&claims[id.x]);
    if claim == 0u {
        trails[id.x] = max(trails[id.x], params.field.cooling) - params.field.cooling;
    } else {
        trails[id.x] = ((claim & 0x3f0u) << HEAT_SHIFT) | (claim & 15u);
        atomicStore(&claims[id.x], 0u);
    }
}
