//! Packets and their trails. Twin of `shaders/packets.wgsl`.

use std::ops::{BitXor, Mul, Shr};

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::{
    flow::{cell_vector, noise},
    lanes::{LANE_NUMBERS, Pair, WIDEST, load, splat},
};
use crate::{
    kernel::{FADE_PARTS, Field, HEAT_LEVELS, HEAT_SHIFT, LIFE_PARTS, Packet, SPRING_LIVES},
    stage::Frame,
};

/// Packets in one task.
const BATCH: usize = 4096;
const GOLDEN: u32 = 0x9e37_79b1;

fn scramble(value: u32, salt: u32) -> u32 {
    mix_bits(value.wrapping_mul(GOLDEN).wrapping_add(salt), u32::wrapping_mul)
}

#[inline(always)]
fn scramble_lanes<S: Simd>(value: S::u32s, salt: S::u32s) -> S::u32s {
    mix_bits(value * GOLDEN + salt, <S::u32s as Mul<u32>>::mul)
}

#[inline(always)]
fn mix_bits<T: Copy + BitXor<Output = T> + Shr<u32, Output = T>>(bits: T, times: impl Fn(T, u32) -> T) -> T {
    let bits = times(bits ^ bits >> 16, 0x7feb_352d);
    let bits = times(bits ^ bits >> 15, 0x846c_a68b);
    bits ^ bits >> 16
}

#[inline(always)]
fn fraction_lanes<S: Simd>(bits: S::u32s) -> S::f32s {
    (bits >> 8).bitcast::<S::i32s>().to_float::<S::f32s>() / 16_777_216.0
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

/// The lanes that a mask sets, among the first few.
#[inline(always)]
fn set_lanes<S: Simd>(mask: S::mask32s, count: usize) -> impl Iterator<Item = usize> {
    let mut bits = mask.to_bitmask() & ((1 << count) - 1);
    std::iter::from_fn(move || {
        let lane = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// The half keeps an exact quotient from rounding either way.
#[inline(always)]
fn heat_level<S: Simd>(age: S::f32s, life: f32) -> S::f32s {
    let parts = (age + 1.0).min(-age + life) * (HEAT_LEVELS * LIFE_PARTS) as f32;
    (((parts - 0.5) / (life * FADE_PARTS as f32)).floor() + 1.0).min(HEAT_LEVELS as f32)
}

/// Births and new digits are rare, and go a packet at a time.
#[inline(always)]
fn move_batch<S: Simd>(simd: S, first: u32, packets: &mut [Packet], claims: &mut [[u32; 2]], frame: &Frame) {
    let (field, flow, lanes) = (&frame.params.field, &frame.params.flow, S::f32s::LEN);
    let (life, copies) = (field.life as f32, field.copies as f32);
    for (start, (packets, claims)) in
        (first..).step_by(lanes).zip(packets.chunks_mut(lanes).zip(claims.chunks_mut(lanes)))
    {
        // Whole numbers this small are exact as floats, which divide in vectors.
        let index = load::<S, S::f32s>(simd, &LANE_NUMBERS, 0) + start as f32;
        let identity = ((index + 0.5) / copies).floor();
        let own = scramble_lanes::<S>(identity.to_int::<S::i32s>().bitcast(), S::u32s::splat(simd, field.seed));
        let mut level = splat(simd, HEAT_LEVELS as f32);
        if field.life > 0 {
            let lag = (index - identity * copies) * (field.life / field.copies) as f32;
            let staggered = (fraction_lanes::<S>(own) * life).floor() + field.age as f32 + lag;
            let lives = (staggered / life).floor();
            let age = staggered - lives * life;
            for lane in set_lanes::<S>(age.simd_eq(0.0), packets.len()) {
                let generation = field.generation.wrapping_add(lives[lane] as u32) % field.generations;
                packets[lane] = spawn(field, identity[lane] as u32, generation);
            }
            level = heat_level::<S>(age, life);
        }

        let [mut x, mut y] = [[0.0; WIDEST]; 2];
        for ((x, y), packet) in x.iter_mut().zip(&mut y).zip(&*packets) {
            [*x, *y] = packet.at;
        }
        let at = Pair::<S> { x: load(simd, &x, 0), y: load(simd, &y, 0) };
        let column = (at.x / field.cell[0]).floor().min((field.grid[0] - 1) as f32);
        let row = (at.y / field.cell[1]).floor().min((field.grid[1] - 1) as f32);
        let centre = Pair::<S> { x: (column + 0.5) * field.cell[0], y: (row + 0.5) * field.cell[1] };
        let lattice = &frame.lattice.values;
        let noise_pair =
            Pair { x: noise(simd, &flow.coarse, lattice, centre), y: noise(simd, &flow.fine, lattice, centre) };
        let moved = at.plus(cell_vector(simd, frame, noise_pair, centre), splat(simd, field.speed));
        let x = (moved.x - (moved.x / field.size[0]).floor() * field.size[0]).max(0.0);
        let y = (moved.y - (moved.y / field.size[1]).floor() * field.size[1]).max(0.0);
        let cell = row.to_int::<S::i32s>() * field.stride as i32 + column.to_int::<S::i32s>();
        let heat = level.to_int::<S::i32s>() << (4 + HEAT_SHIFT);
        for (lane, (packet, claim)) in packets.iter_mut().zip(claims).enumerate() {
            packet.at = [x[lane], y[lane]];
            *claim = [cell[lane] as u32, heat[lane] as u32 | packet.digit];
        }

        let luck = scramble_lanes::<S>(S::u32s::splat(simd, field.tick), own);
        for lane in set_lanes::<S>(fraction_lanes::<S>(luck).simd_lt(field.digit_change), packets.len()) {
            packets[lane].digit = scramble(3, luck[lane]) % field.digit_count;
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
