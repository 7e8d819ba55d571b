//! The cloth's particles, laid out for vectors.
//! A row is a plane for each quantity, and a plane is the even columns and then the odd ones, so every set of links
//! is a contiguous run. Ghost particles at NaN pad each half and add a row above and below. No comparison holds for
//! a link to one, so the edges need no code of their own.

use bytemuck::Zeroable;

use super::lanes::{Line, WIDEST};
use crate::{engine::State, kernel::Motion};

#[derive(Clone, Copy)]
pub enum Plane {
    X,
    Y,
    /// 1 if links move the particle, and 0 if it is pinned or held. Each step sets it afresh.
    Mobility,
    PreviousX,
    PreviousY,
    Energy,
    /// Only a fabric has these.
    Depth,
    PreviousDepth,
}

/// Where things lie in a row.
#[derive(Clone, Copy, Default)]
pub struct RowPlan {
    pub columns: usize,
    /// The length of half a plane. Each half ends with at least one ghost.
    pub half: usize,
    pub has_depth: bool,
}

impl RowPlan {
    #[inline(always)]
    pub fn row_length(self) -> usize {
        let last = if self.has_depth { Plane::PreviousDepth } else { Plane::Energy };
        self.start(last) + 2 * self.half
    }

    #[inline(always)]
    pub fn start(self, plane: Plane) -> usize {
        plane as usize * 2 * self.half
    }

    /// A column's place within a plane.
    #[inline(always)]
    pub fn slot(self, column: usize) -> usize {
        column % 2 * self.half + column / 2
    }

    /// The column at a place within a plane.
    pub fn column(self, slot: usize) -> usize {
        slot % self.half * 2 + slot / self.half
    }
}

#[derive(Default)]
pub struct Weave {
    lines: Vec<Line>,
    pub plan: RowPlan,
    pub rows: usize,
}

impl Weave {
    pub fn new(state: &State) -> Self {
        let has_depth = state.layout.has_depth;
        let [columns, rows] = state.layout.cloth_grid.map(|side| side as usize);
        let plan = RowPlan { columns, half: (columns.div_ceil(2) + 1).next_multiple_of(WIDEST), has_depth };
        let mut weave = Self { lines: vec![Line::zeroed(); (rows + 2) * plan.row_length() / WIDEST], plan, rows };
        weave.with_ghost_rows().fill(f32::NAN);
        for row in weave.with_ghost_rows().chunks_mut(plan.row_length()) {
            row[plan.start(Plane::Mobility)..plan.start(Plane::PreviousX)].fill(0.0);
        }
        for (particle, ([x, y], motion)) in state.positions.iter().zip(&state.motions).enumerate() {
            let first = weave.index(particle % columns, particle / columns);
            let values = [
                *x,
                *y,
                0.0,
                motion.previous[0],
                motion.previous[1],
                motion.energy,
                state.depth(particle),
                motion.previous_depth,
            ];
            let planes = weave.with_ghost_rows()[first..].iter_mut().take(plan.row_length()).step_by(2 * plan.half);
            planes.zip(values).for_each(|(slot, value)| *slot = value);
        }
        weave
    }

    /// A state that has nothing but the particles.
    pub fn unpick(&self) -> State {
        let motion = |at: usize| Motion {
            previous: self.previous(at),
            energy: self.get(at, Plane::Energy),
            previous_depth: if self.plan.has_depth { self.get(at, Plane::PreviousDepth) } else { 0.0 },
        };
        let (positions, motions) = self.indices().map(|at| (self.position(at), motion(at))).unzip();
        let deep = self.indices().take_while(|_| self.plan.has_depth);
        State { positions, motions, depths: deep.map(|at| self.get(at, Plane::Depth)).collect(), ..State::default() }
    }

    /// Every particle's index, row by row.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        (0..self.rows).flat_map(move |row| (0..self.plan.columns).map(move |column| self.index(column, row)))
    }

    #[inline(always)]
    pub fn index(&self, column: usize, row: usize) -> usize {
        (row + 1) * self.plan.row_length() + self.plan.slot(column)
    }

    #[inline(always)]
    pub fn get(&self, index: usize, plane: Plane) -> f32 {
        bytemuck::cast_slice(&self.lines)[index + self.plan.start(plane)]
    }

    #[inline(always)]
    pub fn position(&self, index: usize) -> [f32; 2] {
        [self.get(index, Plane::X), self.get(index, Plane::Y)]
    }

    #[inline(always)]
    pub fn previous(&self, index: usize) -> [f32; 2] {
        [self.get(index, Plane::PreviousX), self.get(index, Plane::PreviousY)]
    }

    pub fn set(&mut self, index: usize, plane: Plane, value: f32) {
        let start = self.plan.start(plane);
        self.with_ghost_rows()[index + start] = value;
    }

    /// A row, counted from the ghost row above, and all that follows it.
    #[inline(always)]
    pub fn rows_from(&self, row: usize) -> &[f32] {
        &bytemuck::cast_slice(&self.lines)[row * self.plan.row_length()..]
    }

    pub fn with_ghost_rows(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    pub fn real_rows(&mut self) -> &mut [f32] {
        let (length, rows) = (self.plan.row_length(), self.rows);
        &mut self.with_ghost_rows()[length..][..rows * length]
    }
}
