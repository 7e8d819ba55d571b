//! Cuts a step's relaxation into dispatches, and each dispatch into tiles. `shaders/relax.wgsl` has the method.

use crate::kernel::{Cloth, FABRIC_WORKGROUP, PATCH, Round, WORKGROUP};

/// More passes in a round mean less traffic to memory, but wider halos, which are work done twice.
const PASSES_IN_A_ROUND: u32 = 4;
/// With a grab, the integration and the field's three, a step then has at most ten dispatches.
const MOST_ROUNDS: u32 = 5;

/// The rounds of a step. They go back and forth between two copies of the cloth, and end in the first.
pub fn rounds(cloth: &Cloth) -> impl Iterator<Item = Round> + use<> {
    // An odd sweep needs one line of ghosts.
    let needed = cloth.grid.map(|side| (side + 1).div_ceil(PATCH));
    let threads = if cloth.has_depth == 0 { WORKGROUP } else { FABRIC_WORKGROUP };
    let usual = [WORKGROUP.isqrt(), threads / WORKGROUP.isqrt()];
    let patches = match needed {
        [across, down] if across * down <= threads => needed,
        [_, down] if down <= usual[1] => [threads / down, down],
        [across, _] if across <= usual[0] => [across, threads / across],
        _ => usual,
    };
    let Cloth { grid, passes: total, .. } = *cloth;
    let count = if patches == needed { 1 } else { total.div_ceil(PASSES_IN_A_ROUND).min(MOST_ROUNDS) };
    // Integrating a fabric reads each particle's neighbours, so it must write the other copy.
    let count = count | cloth.has_depth;
    let copy = move |number: u32| (count - number) % 2 * grid[0] * grid[1];
    (0..count).map(move |number| {
        let passes = (total + number) / count;
        // The first sweep crosses no tile's edge.
        let halo = 2 * passes - 1;
        let stride = patches.map(|side| (side * PATCH).saturating_sub(2 * halo).max(1));
        let tiles =
            [0, 1].map(|axis| 1 + (grid[axis] + 1).saturating_sub(patches[axis] * PATCH).div_ceil(stride[axis]));
        Round {
            patches,
            tiles,
            stride,
            halo,
            passes,
            source: copy(number),
            destination: copy(number + 1),
            number,
            padding: 0,
        }
    })
}
