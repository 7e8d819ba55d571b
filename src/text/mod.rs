//! From a file's words to glyphs on a page: tidying, fonts, shaping, breaking lines and pages.

mod breaks;
mod colour_glyph;
mod face;
mod fallback;
mod fit;
pub mod library;
mod lines;
mod naming;
pub mod page;
pub mod script;
mod setter;
mod shaping;
mod tidy;
mod typeface;

pub use face::{Figure, Missing};
pub use setter::{CROWDING, MONOSPACED, Spacing};
pub use tidy::{clean, places_in_tidy, tidy, without_escapes};
pub use typeface::{Style, Typeface};

pub fn runs_leftward(paragraph: &str) -> bool {
    shaping::Flow::of(paragraph) == shaping::Flow::Leftward
}
