//! The whole of a simulation, in a form that either engine can give up and take on.

use bytemuck::Zeroable;
use glam::Vec2;

use crate::kernel::{Carry, Holds, Motion, PARTICLE_MASK, Packet, Params};

/// The parameters that a state only makes sense with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    pub cloth_grid: [u32; 2],
    cloth_pitch: [f32; 2],
    cloth_frozen: bool,
    pub has_depth: bool,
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
            has_depth: cloth.has_depth != 0,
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

    /// The size of a state with this layout.
    pub fn bytes(&self) -> usize {
        self.particles() as usize * size_of::<([f32; 2], Motion)>()
            + self.packets as usize * size_of::<Packet>()
            + self.cell_count() as usize * size_of::<u32>()
    }

    pub fn has_cloth_of(&self, other: &Self) -> bool {
        self.cloth_grid == other.cloth_grid
            && self.cloth_pitch == other.cloth_pitch
            && self.cloth_frozen == other.cloth_frozen
            && self.has_depth == other.has_depth
    }

    /// Whether the cloth has no earlier motion to take on, and so must be draped.
    pub fn starts_afresh_from(&self, earlier: &Self) -> bool {
        !self.has_cloth_of(earlier) && self.carry_from(earlier).stretch == 0.0
    }

    pub fn has_cells_of(&self, other: &Self) -> bool {
        self.cells == other.cells && self.canvas == other.canvas
    }

    /// The cloth's motion grows with its length, and the packets keep their share of the way across the canvas.
    pub fn carry_from(&self, earlier: &Self) -> Carry {
        let length = |layout: &Self| layout.cloth_pitch[1] * layout.cloth_grid[1] as f32;
        let is_same_kind = self.particles() > 0 && earlier.particles() > 0 && self.has_depth == earlier.has_depth;
        let moves = is_same_kind && !self.cloth_frozen;
        let kept_packets = if self.seed == earlier.seed { self.packets.min(earlier.packets) } else { 0 };
        let canvas_stretch =
            |axis: usize| if kept_packets > 0 { self.canvas[axis] / earlier.canvas[axis] } else { 1.0 };
        Carry {
            grid: earlier.cloth_grid,
            pitch: earlier.cloth_pitch,
            canvas_stretch: [0, 1].map(canvas_stretch),
            stretch: if moves { length(self) / length(earlier) } else { 0.0 },
            kept_packets,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub layout: Layout,
    /// Row by row.
    pub positions: Vec<[f32; 2]>,
    /// Only a fabric has them.
    pub depths: Vec<f32>,
    pub motions: Vec<Motion>,
    pub holds: Holds,
    pub packets: Vec<Packet>,
    pub trails: Vec<u32>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            layout: Layout::default(),
            positions: Vec::new(),
            depths: Vec::new(),
            motions: Vec::new(),
            holds: Holds::zeroed(),
            packets: Vec::new(),
            trails: Vec::new(),
        }
    }
}

impl State {
    pub fn depth(&self, particle: usize) -> f32 {
        self.depths.get(particle).copied().unwrap_or(0.0)
    }

    /// How many of the cloth's cells face away, seen from straight ahead.
    pub fn folded_cells(&self) -> usize {
        let rows = self.positions.chunks(self.layout.cloth_grid[0].max(1) as usize);
        let cells =
            rows.clone().zip(rows.skip(1)).flat_map(|(upper, lower)| upper.array_windows().zip(lower.array_windows()));
        let faces_away = |&(&[a, b], &[c, d]): &(&[[f32; 2]; 2], &[[f32; 2]; 2])| {
            (Vec2::from(d) - Vec2::from(a)).perp_dot(Vec2::from(c) - Vec2::from(b)) <= 0.0
        };
        cells.filter(faces_away).count()
    }

    /// Whether it could have come from working kernels. The CPU engine must not be given one that could not.
    pub fn is_sound(&self) -> bool {
        let layout = &self.layout;
        let is_near = |at: &[f32; 2]| at.iter().all(|part| part.abs() < 1e9);
        let is_on_canvas = |at: [f32; 2]| (0..2).all(|axis| (0.0..=layout.canvas[axis] + 1.0).contains(&at[axis]));
        self.positions.iter().all(is_near)
            && self.motions.iter().all(|motion| is_near(&motion.previous) && motion.energy.is_finite())
            && self.depths.iter().zip(&self.motions).all(|(depth, motion)| is_near(&[*depth, motion.previous_depth]))
            && self.holds.slack.is_finite()
            && self.holds.bids.iter().all(|&bid| bid == 0 || bid & PARTICLE_MASK < layout.particles())
            && self.packets.iter().all(|packet| is_on_canvas(packet.at) && packet.digit < layout.digits)
    }
}
