// Grabs, forces, Verlet integration and the tether. Twin of src/engine/cpu/{grab,cloth}.rs.
// A step is `grab` if a pointer has just pressed, then `integrate`, then one to five rounds of `relax`.
// These kernels are built twice: after flat.wgsl for threads, and after deep.wgsl for fabric.

// Two copies of the cloth, because tiles read each other's edges. Between steps it is in the first.
@group(1) @binding(0) var<storage, read_write> positions: array<Position>;
@group(1) @binding(1) var<storage, read_write> motions: array<Motion>;
@group(1) @binding(2) var<storage, read_write> holds: Holds;

const NO_PARTICLE: u32 = 0xffffffffu;

fn previous_of(motion: Motion) -> Position {
    return placed(vec3f(motion.previous, motion.previous_depth));
}

@compute @workgroup_size(WORKGROUP)
fn grab(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let particle = id.x;
    let cloth = params.cloth;
    if particle >= cloth.grid.x * cloth.grid.y {
        return;
    }
    var at = positions[particle].xy;
    if has_depth {
        at = seen(deep(positions[particle]));
    }
    for (var index = 0u; index < params.pointer_count; index++) {
        let pointer = params.pointers[index];
        let away = at - (pointer.at - cloth.origin);
        let squared = dot(away, away);
        if pointer.grip == GRIP_PRESS && squared < cloth.grab_radius_squared {
            let farness = min(u32(squared * cloth.grab_levels), NEARNESS_LEVELS - 1u);
            atomicMax(&holds.bids[pointer.slot], ((NEARNESS_LEVELS - farness) << PARTICLE_BITS) | particle);
        }
    }
}

fn held_by(pointer: Pointer) -> u32 {
    if pointer.grip == GRIP_NONE {
        return NO_PARTICLE;
    }
    let bid = atomicLoad(&holds.bids[pointer.slot]);
    return select(bid & PARTICLE_MASK, NO_PARTICLE, bid == 0u);
}

// This step's slack: the tethers give by as far as any hand has carried its particle, and always a little in a hold.
fn hold() -> f32 {
    var slack = select(0.0, holds.slack * SLACK_KEEP, holds.slack > SETTLED);
    for (var index = 0u; index < params.pointer_count; index++) {
        let pointer = params.pointers[index];
        let particle = held_by(pointer);
        if particle != NO_PARTICLE {
            slack = max(max(slack, SETTLED), distance(pointer.at - params.cloth.origin, rest(particle)));
        }
    }
    return slack;
}

// Threads part round a pointer, and a fabric sinks under it.
fn push(away: vec2f) -> vec3f {
    let cloth = params.cloth;
    let squared = dot(away, away);
    if squared >= cloth.push_radius_squared || (squared <= 1.0 && !has_depth) {
        return vec3f(0.0);
    }
    let nearness = (cloth.push_radius_squared - squared) / (cloth.push_radius_squared * PUSH_SPAN);
    let strength = ease(nearness) * cloth.push_strength;
    if has_depth {
        return vec3f(away * (PRESS_SPREAD / sqrt(cloth.push_radius_squared)), -1.0) * strength;
    }
    return vec3f(away * (strength / sqrt(squared)), 0.0);
}

// The noise is read where a particle rests, folded back into the canvas where the cloth is larger.
fn wind(resting: vec2f) -> vec3f {
    let cloth = params.cloth;
    let laps = (resting + cloth.origin) / (2.0 * params.flow.extent);
    let pair = noise_pair(abs(laps - round(laps)) * 2.0 * params.flow.extent);
    let gust = sine(resting.x * cloth.gust_frequency - cloth.gust_phase + pair.x);
    let force = drift(pair) * (cloth.wind * (1.0 + cloth.gust * gust));
    let strongest = max(min(resting.x - cloth.room.x, cloth.room.y - resting.x), 0.0) * cloth.shelter;
    var pressure = 0.0;
    if has_depth {
        pressure = billow(resting, pair);
    }
    return vec3f(clamp(force.x, -strongest, strongest), force.y, pressure);
}

// It presses a fabric out and then in as it passes.
fn blast(resting: vec2f) -> vec3f {
    let cloth = params.cloth;
    let ahead = dot(resting, cloth.blast_slope) - cloth.blast_front;
    let band = max(1.0 - ahead * ahead, 0.0);
    return vec3f(cloth.blast, select(0.0, length(cloth.blast) * BLAST_PRESSURE * ahead, has_depth)) * (band * band);
}

fn energy_after(energy: f32, velocity: vec2f) -> f32 {
    return energy * params.cloth.energy_keep + length(velocity) * params.cloth.energy_gain;
}

@compute @workgroup_size(WORKGROUP)
fn integrate(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let particle = id.x;
    let cloth = params.cloth;
    if particle >= cloth.grid.x * cloth.grid.y {
        return;
    }
    let at = deep(positions[particle]);
    let motion = motions[particle];
    let velocity = at - deep(previous_of(motion));
    let cell = cell_of(particle);
    var force = vec3f(cloth.stream, cloth.gravity, 0.0);
    if cloth.wind > 0.0 {
        force += wind(rest(particle));
    }
    if any(cloth.blast != vec2f(0.0)) {
        force += blast(rest(particle));
    }
    var slack = 0.0;
    var slowed = velocity;
    var point = at.xy;
    if has_depth {
        force += bending(particle) + memory(at, cell);
        point = seen(at);
        slowed *= vec3f(AIR, AIR, DEPTH_AIR);
    } else {
        slack = hold();
    }
    var hand = vec3f(0.0);
    for (var index = 0u; index < params.pointer_count; index++) {
        let pointer = params.pointers[index];
        if pointer.push > 0.0 {
            force += push(point - (pointer.at - cloth.origin)) * pointer.push;
        }
        if pointer.blow * cloth.wind_vortex > 0.0 {
            force += vec3f(vortex(pointer, point + cloth.origin) * (pointer.blow * cloth.wind_vortex), 0.0);
        }
        if held_by(pointer) == particle {
            hand = vec3f(pointer.at - cloth.origin, 1.0);
        }
    }
    var next = tethered(at + (slowed * cloth.damping + force), cell, slack);
    if is_pinned(cell) {
        let pin = gathered(cell);
        next = select(pin, pin + (at - pin) * RAIL_KEEP, distance(at, pin) > SETTLED);
    }
    if hand.z > 0.0 && !has_depth {
        next = hand;
    } else if hand.z > 0.0 && !is_pinned(cell) {
        next = lifted(hand.xy, at.z, particle);
    }
    positions[relax_round.source + particle] = placed(next);
    motions[particle] = Motion(at.xy, energy_after(motion.energy, velocity.xy), at.z);
}
