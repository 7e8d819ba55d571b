//! One cell of the field, packed as `pack_cell` in `shaders/types.wgsl` does it.

use bytemuck::{Pod, Zeroable};

use crate::kernel::{ALPHA_BITS, TILE_BITS};

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Cell(u32);

impl Cell {
    /// What an opacity of 1 is stored as.
    pub const OPAQUE: f32 = (1 << ALPHA_BITS) as f32;

    #[inline(always)]
    pub fn tile(self) -> u32 {
        self.0 % (1 << TILE_BITS)
    }

    /// The opacity in 256ths, as it is painted.
    #[inline(always)]
    pub fn level(self) -> u32 {
        self.0 >> (TILE_BITS + ALPHA_BITS - 8)
    }

    pub fn opacity(self) -> f32 {
        (self.0 >> TILE_BITS) as f32 / Self::OPAQUE
    }
}
