// What every render pipeline shares.

// A vector in a frame whose x axis is `axis`, and back.
fn turned(local: vec2f, axis: vec2f) -> vec2f {
    return axis * local.x + vec2f(-axis.y, axis.x) * local.y;
}

fn unturned(away: vec2f, axis: vec2f) -> vec2f {
    return vec2f(dot(away, axis), away.y * axis.x - away.x * axis.y);
}

// One triangle that covers the viewport.
@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}
