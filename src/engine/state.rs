//! The whole of a simulation, in a form that either engine can give up and take on.

use bytemuck::Zeroable;

use super::cpu;
use crate::kernel::{Holds, Motion, Packet, Params};

/// The parameters that a state only makes sense with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    pub cloth_grid: [u32; 2],
    cloth_pitch: [f32; 2],
    cloth_frozen: bool,
    /// The field's stride, and its rows.
    pub cells: [u32; 2],
    canvas: [f32; 2],
    pub packets: u32,
    digits: u32,
    seed: u32,
}

impl Layout {
    pub fn of(Params { cloth, field, .. }: &Params) -> Self {
        Self {
            cloth_grid: cloth.grid,
            cloth_pitch: [cloth.cell[0], cloth.tether],
            cloth_frozen: cloth.passes == 0,
            cells: [field.stride, field.grid[1]],
            canvas: field.size,
            packets: field.packets,
            digits: field.digit_count,
            seed: field.seed,
        }
    }

    pub fn particles(&self) -> u32 {
        self.cloth_grid[0] * self.cloth_grid[1]
    }

    pub fn cell_count(&self) -> u32 {
        self.cells[0] * self.cells[1]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub layout: Layout,
    /// Row by row.
    pub positions: Vec<[f32; 2]>,
    pub motions: Vec<Motion>,
    pub holds: Holds,
    pub packets: Vec<Packet>,
    pub trails: Vec<u32>,
}

impl Default for State {
    fn default() -> Self {
        let (layout, positions, motions, packets, trails) = Default::default();
        Self { layout, positions, motions, holds: Holds::zeroed(), packets, trails }
    }
}

impl State {
    /// Keeps all that still fits new parameters. A cloth of another shape starts at rest.
    pub fn refit(mut self, params: &Params) -> Self {
        let (old, new) = (self.layout, Layout::of(params));
        if (old.cloth_grid, old.cloth_pitch, old.cloth_frozen) != (new.cloth_grid, new.cloth_pitch, new.cloth_frozen) {
            self.positions = (0..new.particles()).map(|particle| cpu::rest(&params.cloth, particle)).collect();
            self.motions = self.positions.iter().map(|&previous| Motion { previous, ..Motion::zeroed() }).collect();
            self.holds = Holds::zeroed();
        }
        if old.cells != new.cells || old.canvas != new.canvas {
            self.trails = vec![0; new.cell_count() as usize];
        }
        self.packets.truncate(if old.seed == new.seed { new.packets as usize } else { 0 });
        for packet in &mut self.packets {
            packet.at = [0, 1].map(|axis| packet.at[axis] * (new.canvas[axis] / old.canvas[axis]));
            packet.digit %= new.digits;
        }
        let fresh = self.packets.len() as u32..new.packets;
        self.packets
            .extend(fresh.map(|index| cpu::spawn(&params.field, index, params.field.generation.wrapping_sub(1))));
        Self { layout: new, ..self }
    }
}
