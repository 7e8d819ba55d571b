//! Carries a simulation over to a scene of another shape.
//! Twin of `shaders/carry_cloth.wgsl`, and of `carry_packets` in `shaders/packets.wgsl`.

use glam::{Vec2, Vec3};

use super::{packets::spawn, pins::rest};
use crate::{
    engine::{Layout, State},
    kernel::{Carry, Cloth, Field, Motion, PARTICLE_MASK, Packet, Params},
};

pub fn carry(mut state: State, params: &Params) -> State {
    let layout = Layout::of(params);
    let carry = layout.carry_from(&state.layout);
    if !layout.has_cloth_of(&state.layout) {
        carry_cloth(&mut state, &params.cloth, &carry);
    }
    if !layout.has_cells_of(&state.layout) {
        state.trails = vec![0; layout.cell_count() as usize];
    }
    carry_packets(&mut state.packets, &params.field, &carry);
    State { layout, ..state }
}

/// The particle of another grid that lies at the same share of the way across and down.
fn counterpart(particle: u32, grid: [u32; 2], other: [u32; 2]) -> [u32; 2] {
    let place = [particle % grid[0], particle / grid[0]];
    [0, 1].map(|axis| {
        let last = (grid[axis] - 1).max(1);
        (2 * place[axis] * (other[axis] - 1) + last) / (2 * last)
    })
}

fn carry_cloth(state: &mut State, cloth: &Cloth, carry: &Carry) {
    state.holds.slack *= carry.stretch;
    for bid in &mut state.holds.bids {
        *bid = if *bid != 0 && carry.stretch > 0.0 {
            let [column, row] = counterpart(*bid & PARTICLE_MASK, carry.grid, cloth.grid);
            (*bid & !PARTICLE_MASK) | (row * cloth.grid[0] + column)
        } else {
            0
        };
    }
    let carried = |particle: u32| {
        let flat = Vec2::from(rest(cloth, particle)).extend(0.0);
        let (mut at, mut previous, mut energy) = (flat, flat, 0.0);
        if carry.stretch > 0.0 {
            let place = counterpart(particle, cloth.grid, carry.grid);
            let earlier = (place[1] * carry.grid[0] + place[0]) as usize;
            let resting = Vec3::new(place[0] as f32 * carry.pitch[0], place[1] as f32 * carry.pitch[1], 0.0);
            let motion = state.motions[earlier];
            at += (Vec2::from(state.positions[earlier]).extend(state.depth(earlier)) - resting) * carry.stretch;
            previous += (Vec2::from(motion.previous).extend(motion.previous_depth) - resting) * carry.stretch;
            energy = motion.energy;
        }
        ([at.x, at.y], at.z, Motion { previous: [previous.x, previous.y], energy, previous_depth: previous.z })
    };
    (state.positions, state.depths, state.motions) = (0..cloth.grid[0] * cloth.grid[1]).map(carried).collect();
    if cloth.has_depth == 0 {
        state.depths = Vec::new();
    }
}

fn carry_packets(packets: &mut Vec<Packet>, field: &Field, carry: &Carry) {
    packets.truncate(carry.kept_packets as usize);
    for packet in &mut *packets {
        packet.at = [0, 1].map(|axis| packet.at[axis] * carry.canvas_stretch[axis]);
        packet.digit %= field.digit_count;
    }
    let fresh = carry.kept_packets..field.packets;
    packets.extend(fresh.map(|index| spawn(field, index, field.generation.wrapping_sub(1))));
}
