// Makes the cloth's kernels into those for fabric, whose particles have three coordinates.

alias Position = vec3f;
alias Block = mat4x3f;
const has_depth = true;
const tile_threads = FABRIC_WORKGROUP;

fn placed(at: vec3f) -> Position {
    return at;
}

fn deep(at: Position) -> vec3f {
    return at;
}

// Apart, because a vector of three takes the room of four.
var<workgroup> handed: array<array<vec2f, tile_threads>, 7>;
var<workgroup> handed_depths: array<array<f32, tile_threads>, 7>;

fn give(slot: u32, thread: u32, at: Position) {
    handed[slot][thread] = at.xy;
    handed_depths[slot][thread] = at.z;
}

fn take(slot: u32, thread: u32) -> Position {
    return vec3f(handed[slot][thread], handed_depths[slot][thread]);
}
