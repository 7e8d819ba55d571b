// The vector field: two layers of value noise turned into an angle, plus each pointer's vortex.
// Twin of src/engine/cpu/flow.rs.

fn ease(t: f32) -> f32 {
    return t * t * (3.0 - 2.0 * t);
}

fn noise(layer: NoiseLayer, at: vec2f) -> f32 {
    let place = at * layer.frequency + layer.offset;
    let corner = min(vec2u(place), layer.grid - 2u);
    let across = ease(place.x - f32(corner.x));
    let top = layer.start + corner.y * layer.grid.x + corner.x;
    let bottom = top + layer.grid.x;
    let above = mix(lattice[top], lattice[top + 1u], across);
    let below = mix(lattice[bottom], lattice[bottom + 1u], across);
    return mix(above, below, ease(place.y - f32(corner.y)));
}

fn noise_pair(at: vec2f) -> vec2f {
    return vec2f(noise(params.flow.coarse, at), noise(params.flow.fine, at));
}

// The sine of an angle in turns, by its Taylor series on the nearest quarter turn. WGSL lets the built-in be wrong by
// one part in two thousand.
fn sine(turns: f32) -> f32 {
    let near = turns - round(turns);
    let angle = sign(near) * min(abs(near), 0.5 - abs(near)) * 6.2831853;
    let squared = angle * angle;
    let tail = (squared * (-1.0 / 39916800.0) + 1.0 / 362880.0) * squared - 1.0 / 5040.0;
    return angle * (((tail * squared + 1.0 / 120.0) * squared - 1.0 / 6.0) * squared + 1.0);
}

fn drift(pair: vec2f) -> vec2f {
    let flow = params.flow;
    let turns = mix(pair.x, pair.y, flow.fine_share) * flow.turns + flow.rotation;
    return vec2f(sine(turns + 0.25), sine(turns)) * (flow.least + pair.y * flow.gain);
}

fn vortex(pointer: Pointer, at: vec2f) -> vec2f {
    let away = at - pointer.centre;
    let squared = dot(away, away);
    let exponent = squared * params.flow.falloff;
    if exponent <= FALLOFF_END {
        return vec2f(0.0);
    }
    let turning = vec2f(-away.y, away.x) * pointer.swirl + away * pointer.radial;
    return (turning / (sqrt(squared) + 1.0) + pointer.wind) * exp2(exponent);
}
