//! The label beside each pointer, such as `[x:0512 y:0384 VORTEX]`.

use std::io::{Cursor, Write};

use crate::{
    colour::Colour,
    input::Pointers,
    kernel::Stamp,
    scene::{Lettering, Viewport},
};

/// From the pointer to the label's corner, in logical pixels.
const GAP: [f64; 2] = [18.0, 14.0];
/// The most characters in a label.
pub const LONGEST: usize = 28;

pub fn write(lettering: &Lettering, viewport: Viewport, pointers: &Pointers, opacity: f32, stamps: &mut Vec<Stamp>) {
    for pointer in pointers.sightings() {
        let at = [0, 1].map(|axis| f64::from(pointer.at[axis]).clamp(0.0, viewport.area[axis]));
        let mut buffer = Cursor::new([0; LONGEST]);
        let mode = if pointer.down { "SINK" } else { "VORTEX" };
        write!(buffer, "[x:{:04.0} y:{:04.0} {mode}]", at[0], at[1]).ok();
        let label = str::from_utf8(&buffer.get_ref()[..buffer.position() as usize]).unwrap_or_default();
        let size = [lettering.cell[0] * label.len() as f32, lettering.cell[1]];
        let corner = [0, 1].map(|axis| {
            let after = viewport.place(at)[axis] + viewport.device(GAP[axis]);
            let before = viewport.place(at)[axis] - viewport.device(GAP[axis]) - size[axis];
            if after + size[axis] <= viewport.size[axis] as f32 { after } else { before.max(0.0) }
        });
        lettering.write(label, corner, Colour::WHITE.pixel(opacity * pointer.weight), stamps);
    }
}
