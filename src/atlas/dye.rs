//! Colours, which are kept out of the tiles so that they can change in every step.
//! A texel's four channels say how much of each of a dye's four colours shows there, so drawing it is one matrix.

use crate::colour::{Colour, Pixel};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dye {
    pub colours: [Colour; 4],
    pub opacity: f32,
}

impl Dye {
    /// Every frame's first dye is white, for stamps that are coloured by their tint alone.
    pub const WHITE_NUMBER: u32 = 0;
    pub const WHITE: Self = Self::plain(Colour::WHITE);

    pub const fn plain(colour: Colour) -> Self {
        Self { colours: [colour; 4], opacity: 1.0 }
    }

    /// The premultiplied RGBA that each of a texel's channels stands for. A tile with colours of its own is only faded.
    pub fn matrix(&self, own_colours: bool) -> [[f32; 4]; 4] {
        std::array::from_fn(|channel| {
            let own = std::array::from_fn(|other| f32::from(other == channel));
            (if own_colours { own } else { self.colours[channel].channels() }).map(|part| part * self.opacity)
        })
    }
}

/// Rounds running totals, so that the four shares never add up to more than the whole.
pub fn pack_shares(shares: [f32; 4]) -> Pixel {
    let mut total = 0.0;
    let mut rounded = 0;
    let [first, second, third, fourth] = shares.map(|share| {
        total += share;
        let before = std::mem::replace(&mut rounded, (total * 255.0 + 0.5) as u8);
        rounded.saturating_sub(before)
    });
    Pixel::from_be_bytes([fourth, first, second, third])
}
