//! Packets and their trails. Twin of the first half of `shaders/field.wgsl`.

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    flow::{cell_vector, noise},
    lanes::{Pair, WIDEST, load},
};
use crate::{
    kernel::{FADE_SHARE, Field, HEAT_LEVELS, HEAT_SHIFT, Packet, SPRING_LIVES},
    stage::Frame,
};

/// Packets in one task.
const BATCH: usize = 2048;

#[inline(always)]
fn scramble(value: u32, salt: u32) -> u32 {
    let bits = value.wrapping_mul(0x9e37_79b1).wrapping_add(salt);
    let bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    let bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

#[inline(always)]
fn fraction(bits: u32) -> f32 {
    (bits >> 8) as f32 / 16_777_216.0
}

pub fn spawn(field: &Field, index: u32, generation: u32) -> Packet {
    let own = scramble(generation, scramble(index, field.seed));
    let place = index
        .checked_rem(field.springs)
        .map_or(own, |spring| scramble(generation.wrapping_add(spring) / SPRING_LIVES, scramble(spring, field.seed)));
    let at = [0, 1].map(|axis| fraction(scramble(axis as u32 + 1, place)) * field.size[axis]);
    Packet { at, digit: own % field.digit_count, padding: 0 }
}

pub fn move_packets(level: Level, packets: &mut [Packet], claims: &mut [[u32; 2]], frame: &Frame) {
    packets.par_chunks_mut(BATCH).zip(claims.par_chunks_mut(BATCH)).enumerate().for_each(
        |(batch, (packets, claims))| {
            dispatch!(level, simd => move_batch(simd, (batch * BATCH) as u32, packets, claims, frame));
        },
    );
}

/// Lives and look-ups go a packet at a time, and the field's arithmetic a vector at a time.
#[inline(always)]
fn move_batch<S: Simd>(simd: S, first: u32, packets: &mut [Packet], claims: &mut [[u32; 2]], frame: &Frame) {
    let (field, flow, lanes) = (&frame.params.field, &frame.params.flow, S::f32s::LEN);
    let (mut index, lap) = (first, field.life / field.copies);
    for (packets, claims) in packets.chunks_mut(lanes).zip(claims.chunks_mut(lanes)) {
        let [mut x, mut y, mut coarse, mut fine] = [[0.0; WIDEST]; 4];
        for (lane, (packet, claim)) in packets.iter_mut().zip(claims).enumerate() {
            let (identity, copy) =
                if field.copies > 1 { (index / field.copies, index % field.copies) } else { (index, 0) };
            let own = scramble(identity, field.seed);
            let mut level = HEAT_LEVELS;
            if field.life > 0 {
                let staggered = field.age + own % field.life + copy * lap;
                let age = staggered % field.life;
                if age == 0 {
                    *packet = spawn(
                        field,
                        identity,
                        field.generation.wrapping_add(staggered / field.life) % field.generations,
                    );
                }
                let from_end = (age + 1).min(field.life - age) as f32;
                level = (from_end * HEAT_LEVELS / (field.life as f32 * FADE_SHARE)).ceil().min(HEAT_LEVELS);
            }
            let column = ((packet.at[0] / field.cell[0]) as u32).min(field.grid[0] - 1);
            let row = ((packet.at[1] / field.cell[1]) as u32).min(field.grid[1] - 1);
            *claim = [row * field.stride + column, (level as u32) << (4 + HEAT_SHIFT) | packet.digit];
            let at = [(column as f32 + 0.5) * field.cell[0], (row as f32 + 0.5) * field.cell[1]];
            [x[lane], y[lane]] = at;
            coarse[lane] = noise(&flow.coarse, &frame.lattice.values, at);
            fine[lane] = noise(&flow.fine, &frame.lattice.values, at);
            let luck = scramble(field.tick, own);
            if fraction(luck) < field.digit_change {
                packet.digit = scramble(3, luck) % field.digit_count;
            }
            index += 1;
        }
        let noise_pair = Pair { x: load(simd, &coarse, 0), y: load(simd, &fine, 0) };
        let vector = cell_vector(simd, frame, noise_pair, Pair { x: load(simd, &x, 0), y: load(simd, &y, 0) });
        for (lane, packet) in packets.iter_mut().enumerate() {
            for (axis, flow) in [vector.x[lane], vector.y[lane]].into_iter().enumerate() {
                let moved = packet.at[axis] + flow * field.speed;
                packet.at[axis] = (moved - (moved / field.size[axis]).floor() * field.size[axis]).max(0.0);
            }
        }
    }
}

/// Claims are laid in order, so the highest packet in a cell wins.
pub fn cool_trails(level: Level, trails: &mut [u32], claims: &[[u32; 2]], cooling: u32) {
    dispatch!(level, _simd => for trail in &mut *trails {
        *trail = trail.saturating_sub(cooling);
    });
    for &[cell, trail] in claims {
        trails[cell as usize] = trail;
    }
}
