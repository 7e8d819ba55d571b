// The knots of a fabric's surface: each particle, and the light that reaches it. Twin of src/engine/cpu/knots.rs.

@group(2) @binding(1) var<storage, read_write> knots: array<vec4f>;

// A particle in the picture, as an entrance or an exit has moved it. A roll winds away from the eye.
fn flown(particle: u32) -> vec3f {
    let flight = params.flight;
    var at = shown(particle);
    if flight.is_on == 0u {
        return at;
    }
    let cell = cell_of(particle);
    let rolled = dot(rest(particle), flight.unroll) - flight.unrolled;
    if rolled > 0.0 {
        let turns = rolled / (6.2831853 * flight.radius);
        let radius = flight.radius / (1.0 + 0.2 * turns);
        at = mix(at, gathered(cell), saturate(2.0 * turns));
        at += vec3f(flight.unroll * (radius * sine(turns) - rolled), radius * sine(turns + 0.25) - flight.radius);
    }
    let gone = saturate(flight.front - dot(flight.slope, vec2f(cell)));
    let wave = sine(dot(rest(particle), params.fabric.swell) * 0.8 - 2.0 * gone);
    return at + vec3f(flight.reach * (gone * gone), flight.flutter * gone * wave);
}

fn depth_at(cell: vec2i) -> f32 {
    let inside = vec2u(clamp(cell, vec2i(0), vec2i(params.cloth.grid) - 1));
    return flown(inside.y * params.cloth.grid.x + inside.x).z;
}

// How far a fold some way toward the light rises into it. The way is taken on each axis apart, so that shadows slide as
// the light turns, and do not jump from one particle to the next.
fn blocking(cell: vec2i, depth: f32, steps: i32) -> f32 {
    let step = params.fabric.horizon_step * steps;
    let rise = vec2f(depth_at(cell + vec2i(step.x, 0)), depth_at(cell + vec2i(0, step.y))) - depth;
    return ease(saturate(dot(rise, params.fabric.horizon_gain) / f32(steps)));
}

@compute @workgroup_size(WORKGROUP)
fn tie_knots(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let particle = id.x;
    if particle >= params.cloth.grid.x * params.cloth.grid.y {
        return;
    }
    let at = flown(particle);
    let cell = vec2i(cell_of(particle));
    let blocked = blocking(cell, at.z, 1) + blocking(cell, at.z, 2) + blocking(cell, at.z, 4);
    knots[particle] = vec4f(at, 1.0 - blocked * (BLOCKED / 3.0));
}
