// Carries a cloth's motion over to one of another shape. Twin of src/engine/cpu/carry.rs.

@group(3) @binding(0) var<uniform> carry: Carry;
@group(3) @binding(1) var<storage, read> earlier_positions: array<Position>;
@group(3) @binding(2) var<storage, read> earlier_motions: array<Motion>;

// The particle of another grid that lies at the same share of the way across and down.
fn counterpart(particle: u32, grid: vec2u, other: vec2u) -> vec2u {
    let place = vec2u(particle % grid.x, particle / grid.x);
    let last = max(grid - 1u, vec2u(1u));
    return (2u * place * (other - 1u) + last) / (2u * last);
}

@compute @workgroup_size(WORKGROUP)
fn carry_cloth(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let particle = id.x;
    let grid = params.cloth.grid;
    if particle == 0u {
        holds.slack *= carry.stretch;
    }
    if particle < POINTER_SLOTS {
        let bid = atomicLoad(&holds.bids[particle]);
        var moved = 0u;
        if bid != 0u && carry.stretch > 0.0 {
            let place = counterpart(bid & PARTICLE_MASK, carry.grid, grid);
            moved = (bid & ~PARTICLE_MASK) | (place.y * grid.x + place.x);
        }
        atomicStore(&holds.bids[particle], moved);
    }
    if particle >= grid.x * grid.y {
        return;
    }
    var at = vec3f(rest(particle), 0.0);
    var previous = at;
    var energy = 0.0;
    if carry.stretch > 0.0 {
        let place = counterpart(particle, grid, carry.grid);
        let earlier = place.y * carry.grid.x + place.x;
        let resting = vec3f(vec2f(place) * carry.pitch, 0.0);
        at += (deep(earlier_positions[earlier]) - resting) * carry.stretch;
        previous += (deep(previous_of(earlier_motions[earlier])) - resting) * carry.stretch;
        energy = earlier_motions[earlier].energy;
    }
    positions[particle] = placed(at);
    motions[particle] = Motion(previous.xy, energy, previous.z);
}
