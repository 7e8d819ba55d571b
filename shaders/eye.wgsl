// Perspective. A fabric at no depth is seen at its own size. Twin of src/engine/cpu/eye.rs.

fn enlargement(depth: f32) -> f32 {
    let eye = params.fabric.eye;
    return eye.z / max(eye.z - depth, eye.z * NEAREST);
}

fn seen(at: vec3f) -> vec2f {
    return at.xy + (at.xy - params.fabric.eye.xy) * (enlargement(at.z) - 1.0);
}

// The place at some depth that is seen at a point.
fn unseen(point: vec2f, depth: f32) -> vec3f {
    let eye = params.fabric.eye;
    return vec3f(eye.xy + (point - eye.xy) / enlargement(depth), depth);
}
