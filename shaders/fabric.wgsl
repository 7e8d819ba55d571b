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
    return both * -params.fabric.stiffness;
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

fn memory(at: vec3f, cell: vec2u) -> vec3f {
    let pleat = params.fabric.pleat * sine(f32(cell.x) / f32(2u * max(params.cloth.pin_spacing, 1u)));
    let height = 1.0 - 0.8 * f32(cell.y) / f32(params.cloth.grid.y);
    let heading = select(0.0, HEADING * height * height * height, params.fabric.pleat > 0.0);
    return (vec3f(gathered(cell).xy, pleat) - at) * (vec3f(MEMORY, MEMORY, DEPTH_MEMORY) + vec3f(0.3, 0.0, 1.0) * heading);
}

// A hand draws what it holds toward the eye, so that it passes in front of the rest.
fn lifted(hand: vec2f, depth: f32, particle: u32) -> vec3f {
    let height = min(0.15 * params.fabric.lift + distance(hand, rest(particle)) * LIFT_SHARE, params.fabric.lift);
    return tethered(unseen(hand, mix(depth, height, LIFT_EASE)), cell_of(particle), 0.0);
}
