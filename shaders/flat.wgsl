// Makes the cloth's kernels into those for threads, whose particles have two coordinates.

alias Position = vec2f;
alias Block = mat4x2f;
const has_depth = false;
const tile_threads = WORKGROUP;

fn placed(at: vec3f) -> Position {
    return at.xy;
}

fn deep(at: Position) -> vec3f {
    return vec3f(at, 0.0);
}

var<workgroup> handed: array<array<vec2f, tile_threads>, 7>;

fn give(slot: u32, thread: u32, at: Position) {
    handed[slot][thread] = at;
}

fn take(slot: u32, thread: u32) -> Position {
    return handed[slot][thread];
}
