// The forces that only a fabric feels. Twin of src/engine/cpu/fabric.rs.

// How sharply a line of particles turns at one of them, which is `along` of `count`. It is straight at its ends.
fn turning(particle: u32, stride: u32, along: u32, count: u32) -> vec3f {
    if along == 0u || along >= count - 1u {
        return vec3f(0.0);
    }
    return deep(positions[particle - stride] + positions[particle + stride] - 2.0 * positions[particle]);
}

fn unevenness(particle: u32, stride: u32, along: u32, count: u32) -> vec3f {
    let before = turning(particle - stride, stride, along - 1u, count);
    let after = turning(particle + stride, stride, along + 1u, count);
    return before + after - 2.0 * turning(particle, stride, along, count);
}

// Links alone let a cloth crumple at every particle. This evens out its curves, and leaves long folds alone.
fn bending(particle: u32) -> vec3f {
    let cell = cell_of(particle);
    let grid = params.cloth.grid;
    let both = unevenness(particle, 1u, cell.x, grid.x) + unevenness(particle, grid.x, cell.y, grid.y);
    let crumpled = min(dot(both, both) / (CRUMPLE * CRUMPLE * pitch().x * pitch().y), 1.0);
    return both * -mix(params.fabric.stiffness, STIFFEST, crumpled);
}

// Cloth has narrow ridges and wide hollows.
fn ridged(wave: f32) -> f32 {
    return wave + 0.8 * (wave * wave - 0.5);
}

// The wind's pressure: a swell, ripples, and creases on the ripples' crests. The noise bends them all, and moves their
// strength from place to place.
fn billow(resting: vec2f, noise: vec2f) -> f32 {
    let fabric = params.fabric;
    let along = dot(resting, fabric.ripple);
    let swell = sine(dot(resting, fabric.swell) - fabric.phases.x + noise.x);
    let ripple = sine(along - fabric.phases.y + 0.6 * noise.y - noise.x);
    let crease = sine(2.2 * along - fabric.phases.x - fabric.phases.y + 1.8 * noise.x + noise.y) * max(ripple, 0.0);
    let fine = (ridged(ripple) * min(noise.x, 0.6) + crease * 0.9) * 4.0 * noise.y;
    return dot(vec2f(ridged(swell) * (0.5 + noise.y), fine), fabric.billow) * (0.35 + dot(resting, fabric.growth));
}

// Between rings it winds from front to back. Between two corners it hangs in swags, each an arc from one to the other.
fn pleats(cell: vec2u, height: f32) -> f32 {
    let along = f32(cell.x) / f32(params.cloth.pin_spacing);
    if params.cloth.pin_spacing + 1u < params.cloth.grid.x {
        return params.fabric.pleat * sine(0.5 * along);
    }
    let arc = 4.0 * along * (1.0 - along);
    let drop = (f32(cell.y) + 1.0) * pitch().y / (f32(params.cloth.pin_spacing) * pitch().x * (arc + 0.1));
    return params.fabric.pleat * arc * height * height * sine(SWAGS * sqrt(drop));
}

// The cloth does not collide with itself. Instead, the further a part has strayed the nearer it is drawn to the eye, so
// that it passes in front of the part that it covers.
fn memory(at: vec3f, cell: vec2u) -> vec3f {
    let fabric = params.fabric;
    let home = gathered(cell).xy - at.xy;
    let strayed = max(length(home) - fabric.roaming, 0.0);
    let height = 1.0 - 0.8 * f32(cell.y) / f32(params.cloth.grid.y);
    let heading = fabric.heading * height * height * height;
    var pleat = 0.0;
    if fabric.heading > 0.0 {
        pleat = pleats(cell, height);
    }
    let hold = DEPTH_MEMORY + heading + RISEN_MEMORY * min(strayed / fabric.roaming, 1.0);
    return vec3f(home * vec2f(MEMORY + 0.1 * heading, MEMORY), (pleat + RISE * strayed - at.z) * hold);
}

// A hand draws what it holds a little nearer still.
fn lifted(hand: vec2f, depth: f32, particle: u32) -> vec3f {
    let height = RISE * max(distance(hand, rest(particle)) - 0.5 * params.fabric.roaming, 0.5 * params.fabric.roaming);
    return tethered(unseen(hand, mix(depth, height, LIFT_EASE)), cell_of(particle), 0.0);
}
