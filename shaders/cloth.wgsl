// The Verlet cloth and its stamps. Twin of src/engine/cpu/{grab,cloth,relax,glyphs}.rs.
// A step is: grab, hold, integrate (with the tether), then relax_even and relax_odd for each pass.

@group(0) @binding(2) var<storage, read_write> positions: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(4) var<storage, read_write> holds: Holds;
@group(1) @binding(0) var<storage, read> glyphs: array<Glyph>;
@group(1) @binding(1) var<storage, read_write> stamps: array<Stamp>;

const PARTICLE_MASK: u32 = (1u << PARTICLE_BITS) - 1u;

fn rest(particle: u32) -> vec2f {
    let cloth = params.cloth;
    return vec2f(f32(particle % cloth.grid.x) * cloth.cell.x, f32(particle / cloth.grid.x) * cloth.tether);
}

@compute @workgroup_size(WORKGROUP)
fn grab(@builtin(global_invocation_id) id: vec3u) {
    let particle = thread_index(id);
    let cloth = params.cloth;
    if particle >= cloth.grid.x * cloth.grid.y {
        return;
    }
    for (var index = 0u; index < params.pointer_count; index++) {
        let pointer = params.pointers[index];
        let away = positions[particle] - (pointer.at - cloth.origin);
        let squared = dot(away, away);
        if pointer.grip == GRIP_PRESS && squared < cloth.grab_radius_squared {
            let nearness = ceil((1.0 - squared / cloth.grab_radius_squared) * NEARNESS_LEVELS);
            atomicMax(&holds.bids[pointer.slot], u32(nearness) << PARTICLE_BITS | particle);
        }
    }
}

// Slackens the tethers by as far as any hand has carried its particle. There is always some slack during a hold.
@compute @workgroup_size(1)
fn hold() {
    var slack = select(0.0, holds.slack * SLACK_KEEP, holds.slack > SETTLED);
    for (var index = 0u; index < params.pointer_count; index++) {
        let pointer = params.pointers[index];
        let bid = atomicLoad(&holds.bids[pointer.slot]);
        if pointer.grip != GRIP_NONE && bid != 0u {
            slack = max(max(slack, SETTLED), distance(pointer.at - params.cloth.origin, rest(bid & PARTICLE_MASK)));
        }
    }
    holds.slack = slack;
}

fn push(away: vec2f) -> vec2f {
    let cloth = params.cloth;
    let squared = dot(away, away);
    if squared >= cloth.push_radius_squared || squared <= 1.0 {
        return vec2f(0.0);
    }
    let depth = (cloth.push_radius_squared - squared) / (cloth.push_radius_squared * PUSH_SPAN);
    return away * (ease(depth) * cloth.push_strength / sqrt(squared));
}

// The noise is read where a particle rests, folded back into the canvas where the cloth is larger.
fn wind(resting: vec2f) -> vec2f {
    let cloth = params.cloth;
    let laps = (resting + cloth.origin) / (2.0 * params.flow.extent);
    let pair = noise_pair(abs(laps - round(laps)) * 2.0 * params.flow.extent);
    let gust = direction(resting.x * cloth.gust_frequency - cloth.gust_phase + pair.x).y;
    return drift(pair) * (cloth.wind * (1.0 + cloth.gust * gust));
}

fn energy_after(energy: f32, velocity: vec2f) -> f32 {
    return energy * params.cloth.energy_keep + length(velocity) * params.cloth.energy_gain;
}

@compute @workgroup_size(WORKGROUP)
fn integrate(@builtin(global_invocation_id) id: vec3u) {
    let particle = thread_index(id);
    let cloth = params.cloth;
    if particle >= cloth.grid.x * cloth.grid.y {
        return;
    }
    let at = positions[particle];
    let motion = motions[particle];
    let velocity = at - motion.previous;
    let resting = rest(particle);
    var force = vec2f(0.0, cloth.gravity);
    if cloth.wind > 0.0 {
        force += wind(resting);
    }
    var hand = vec3f(0.0);
    for (var index = 0u; index < params.pointer_count; index++) {
        let pointer = params.pointers[index];
        if pointer.push > 0.0 {
            force += push(at - (pointer.at - cloth.origin)) * pointer.push;
        }
        if pointer.blow * cloth.wind_vortex > 0.0 {
            force += vortex(pointer, at + cloth.origin) * (pointer.blow * cloth.wind_vortex);
        }
        if pointer.grip != GRIP_NONE {
            let bid = atomicLoad(&holds.bids[pointer.slot]);
            if bid != 0u && (bid & PARTICLE_MASK) == particle {
                hand = vec3f(pointer.at - cloth.origin, 1.0);
            }
        }
    }
    var next = at + (velocity * cloth.damping + force);
    let pin = vec2f(resting.x, 0.0);
    let reach = resting.y + holds.slack;
    let span = distance(next, pin);
    if span > reach {
        next = pin + (next - pin) / span * reach;
    }
    let pinned = particle < cloth.grid.x;
    if pinned {
        next = select(pin, pin + (at - pin) * RAIL_KEEP, distance(at, pin) > SETTLED);
    }
    positions[particle] = select(next, hand.xy, hand.z > 0.0);
    motions[particle] = Motion(at, energy_after(motion.energy, velocity), f32(!pinned && hand.z == 0.0));
}

// Half of what brings a link back into its band.
fn correction(link: vec2f, band: vec2f) -> vec2f {
    let squared = dot(link, link);
    if squared == 0.0 || (squared >= band.x * band.x && squared <= band.y * band.y) {
        return vec2f(0.0);
    }
    let span = sqrt(squared);
    return link * ((clamp(span, band.x, band.y) - span) / span * 0.5);
}

// Neighbours that have swapped are free to pass each other again, and are not hurried while they part: that push
// would keep a glyph on the hem whirling for ever.
fn across_correction(link: vec2f, left: u32, right: u32) -> vec2f {
    var band = params.cloth.across_band;
    if dot(link, link) < band.x * band.x && (link.x < 0.0 || link.x - PARTING > motions[right].previous.x - motions[left].previous.x) {
        band.x = 0.0;
    }
    return correction(link, band);
}

// Relaxes the four links inside one 2x2 block: down, then across. Blocks of one parity share no particle.
fn relax(block: u32, parity: u32) {
    let grid = params.cloth.grid;
    let blocks_across = grid.x / 2u + 1u;
    // Column or row -1 wraps round to a large number, and so lies outside.
    let corner = vec2u(block % blocks_across, block / blocks_across) * 2u - parity;
    let near = corner < grid;
    let far = corner + 1u < grid;
    let present = vec4<bool>(near.x && near.y, far.x && near.y, near.x && far.y, far.x && far.y);
    let top_left = corner.y * grid.x + corner.x;
    let particles = select(vec4u(0u), top_left + vec4u(0u, 1u, grid.x, grid.x + 1u), present);
    var mobility = vec4f(particles >= vec4u(grid.x));
    if holds.slack > 0.0 {
        mobility = vec4f(
            motions[particles.x].mobility, motions[particles.y].mobility,
            motions[particles.z].mobility, motions[particles.w].mobility,
        );
    }
    var a = positions[particles.x];
    var b = positions[particles.y];
    var c = positions[particles.z];
    var d = positions[particles.w];

    let left = correction(c - a, params.cloth.down_band) * f32(present.x && present.z);
    let right = correction(d - b, params.cloth.down_band) * f32(present.y && present.w);
    a -= left * mobility.x;
    b -= right * mobility.y;
    c += left * mobility.z;
    d += right * mobility.w;
    let top = across_correction(b - a, particles.x, particles.y) * f32(present.x && present.y);
    let bottom = across_correction(d - c, particles.z, particles.w) * f32(present.z && present.w);

    if present.x {
        positions[particles.x] = a - top * mobility.x;
    }
    if present.y {
        positions[particles.y] = b + top * mobility.y;
    }
    if present.z {
        positions[particles.z] = c - bottom * mobility.z;
    }
    if present.w {
        positions[particles.w] = d + bottom * mobility.w;
    }
}

@compute @workgroup_size(WORKGROUP)
fn relax_even(@builtin(global_invocation_id) id: vec3u) {
    relax(thread_index(id), 0u);
}

@compute @workgroup_size(WORKGROUP)
fn relax_odd(@builtin(global_invocation_id) id: vec3u) {
    relax(thread_index(id), 1u);
}

fn shown(particle: u32) -> vec2f {
    let previous = motions[particle].previous;
    return previous + (positions[particle] - previous) * params.ink.between;
}

@compute @workgroup_size(WORKGROUP)
fn stamp_glyphs(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_index(id);
    if index >= params.glyph_count {
        return;
    }
    let grid = params.cloth.grid;
    let glyph = glyphs[index];
    let column = min(u32(max(glyph.column, 0.0)), grid.x - 1u);
    let particle = glyph.row * grid.x + column;
    let here = shown(particle);
    let along = glyph.column - f32(column);
    var at = here + vec2f(along * params.cloth.cell.x, 0.0);
    if along > 0.0 && column + 1u < grid.x {
        at = here + (shown(particle + 1u) - here) * along;
    }
    // The hem has no link below it, so it leans with the one above.
    var down = vec2f(0.0);
    if glyph.row + 1u < grid.y {
        down = shown(particle + grid.x) - here;
    } else if glyph.row > 0u {
        down = here - shown(particle - grid.x);
    }
    var axis = vec2f(1.0, 0.0);
    if length(down) > SETTLED {
        axis = vec2f(down.y, -down.x) / length(down);
    }

    let motion = motions[particle];
    let energy = energy_after(motion.energy, positions[particle] - motion.previous);
    var tile = glyph.tile + u32(energy > params.ink.levels.x) + u32(energy > params.ink.levels.y);
    let veil = params.ink.veil.x + params.ink.veil.y * f32(glyph.row) + params.ink.veil_across * glyph.column;
    var opacity = params.ink.opacity * saturate(veil);
    let zone = glyph.role % ZONES;
    let lit = params.ink.zones[zone / 4u][zone % 4u];
    if glyph.role >= ROLE_SECRET {
        tile = glyph.tile;
        opacity *= lit;
    } else if glyph.role >= ROLE_COVER {
        opacity *= 1.0 - lit;
    }
    let centre = (at + params.cloth.origin) * params.ink.scale + glyph.nudge;
    stamps[index] = Stamp(centre, axis, tile, u32(opacity * 255.0 + 0.5) * 0x01010101u);
}
