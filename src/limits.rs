//! The stated limits. Each is checked before anything of that size is allocated.

/// Device pixels along a side of the canvas.
pub const CANVAS_SIDE: u32 = 32_768;
/// Device pixels per logical pixel.
pub const SCALE: std::ops::RangeInclusive<f64> = 0.25..=32.0;
/// Particles in the cloth.
pub const PARTICLES: u32 = 1 << crate::kernel::PARTICLE_BITS;
/// Particles along a side of the cloth.
pub const CLOTH_SIDE: u32 = 16_384;
/// Quads that a fabric is drawn as, each of up to 24 device pixels a side.
pub const FABRIC_QUADS: u32 = 4_000_000;
/// Packets in the field.
pub const PACKETS: u32 = 4_194_304;
/// Cells in the field, and points in the noise's lattice.
pub const FIELD_CELLS: u64 = 16_000_000;
/// Device pixels in the size of any type.
pub const TYPE_PIXELS: f64 = 1024.0;
/// Bytes of glyph pictures for one page of text.
pub const ATLAS_BYTES: u64 = 2 << 30;
/// Bytes in a text file.
pub const TEXT_BYTES: u64 = 16 << 20;
/// Bytes in a show file.
pub const SHOW_BYTES: u64 = 1 << 20;
/// Bytes in a font file.
pub const FONT_BYTES: u64 = 256 << 20;
/// Bytes in a recording.
pub const RECORDING_BYTES: u64 = 256 << 20;
/// Seconds that the clock may read at the first step: a hundred years.
pub const START_SECONDS: f64 = 36_500.0 * 86_400.0;
/// Letters in a hidden message.
pub const MESSAGE_LETTERS: usize = 65_536;
/// An image's file, and its pixels both as it is stored and as it is drawn.
pub const IMAGE_BYTES: u64 = 128 << 20;
pub const IMAGE_PIXELS: u64 = 100_000_000;
pub const BLOCKS: usize = 64;
/// On one page, counting each piece of a large one.
pub const GLYPHS: usize = 8_000_000;
/// Cues, drives and timed lines, each; and the seconds in a score or a sound.
pub const CUES: usize = 10_000;
pub const DRIVES: usize = 256;
pub const TIMED_LINES: usize = 100_000;
pub const SCORE_SECONDS: f64 = 86_400.0;
