// Where a particle is in the picture: between two steps, and less what closes a loop.
// Twin of src/engine/cpu/shown.rs.

@group(2) @binding(0) var<storage, read> misses: array<Miss>;

// What a loop has taken off a particle so far.
fn closing(particle: u32) -> Miss {
    let share = params.ink.closing;
    if share == 0.0 {
        return Miss();
    }
    let miss = misses[particle];
    return Miss(miss.place * share, miss.energy * share, miss.depth * share);
}

fn shown(particle: u32) -> Position {
    let previous = previous_of(motions[particle]);
    let miss = closing(particle);
    return previous + (positions[particle] - previous) * params.ink.between - placed(vec3f(miss.place, miss.depth));
}
