//! Living typography: a cloth of text, an ASCII flow field, a breathing sigil and a hidden message.
//!
//! A [`Show`] holds the settings and the words, a [`Viewport`] is the canvas, and a [`Player`] runs one on the other.
//!
//! ```
//! use glyphloom::{Backend, Player, Show, Viewport};
//!
//! let show = Show::open("hero")?.set("text.words", "Every word here hangs by a thread.")?;
//! let mut player = Player::new(show, Viewport::new(640, 360)?, Backend::Cpu)?;
//! player.run(30)?;
//! assert_eq!(player.rgba()?.len(), 640 * 360 * 4);
//! # anyhow::Ok(())
//! ```
//!
//! Without the default feature, `native`, only the core is built. That reads no file, clock or socket, and builds for
//! WebAssembly.

// The core alone has parts that only the native hosts use so far.
#![cfg_attr(not(feature = "native"), allow(dead_code, unused_imports))]

mod atlas;
mod colour;
mod engine;
mod image;
mod input;
mod kernel;
mod later;
mod limits;
mod logging;
mod runtime;
mod scene;
mod score;
mod secret;
mod show;
mod sigil;
mod sources;
mod stage;
mod text;

#[cfg(feature = "native")]
mod bench;
#[cfg(feature = "native")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "native")]
mod export;
#[cfg(feature = "native")]
mod ffmpeg;
#[cfg(feature = "native")]
mod files;
#[cfg(feature = "native")]
mod flashes;
#[cfg(feature = "native")]
mod remote;
#[cfg(feature = "native")]
mod soak;
#[cfg(feature = "native")]
mod window;

pub use engine::Backend;
pub use input::{Event, Heard, PointerId};
pub use later::Task;
pub use runtime::{Command, Runtime, Snapshot};
pub use scene::Viewport;
pub use show::{Edit, Show};
pub use sources::Reader;

/// A [`Runtime`], by the name that suits it where it is only run and drawn.
pub type Player = Runtime;

/// What the tests and benchmarks reach into. It may change in any release.
#[cfg(feature = "native")]
#[doc(hidden)]
pub mod internals {
    pub mod kernel {
        pub use crate::kernel::*;
    }
    pub use crate::{
        atlas::{Atlas, Tile},
        bench::{Bench, Timing},
        engine::{Cell, Encoding, Engine, Place, Stamps, State, cpu::CpuEngine, gpu},
        files::read_bytes,
        flashes::FlashMeter,
        runtime::{compare, recording::Recording, synthetic},
        scene::Region,
        score::{Analyser, SAMPLE_RATE},
        secret::{Secret, sha256},
        show::{manual, presets, schema, settings, subtitles, value},
        stage::{Clock, Frame, Layer, Setup, Stage, phantom},
        text::{clean, places_in_tidy, tidy},
    };
}
