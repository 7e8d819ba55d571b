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

mod atlas;
mod bench;
#[doc(hidden)]
pub mod cli;
mod colour;
mod engine;
mod export;
mod files;
mod input;
mod journal;
mod kernel;
mod limits;
mod player;
mod remote;
mod scene;
mod secret;
mod show;
mod sigil;
mod soak;
mod stage;
mod text;
mod window;

pub use engine::Backend;
pub use input::{Event, PointerId};
pub use player::Player;
pub use scene::Viewport;
pub use show::Show;

/// What the tests and benchmarks reach into. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub mod kernel {
        pub use crate::kernel::*;
    }
    pub use crate::{
        atlas::Atlas,
        bench::{Bench, Timing},
        engine::{Cell, Encoding, Engine, Place, Search, Stamps, State, compare, cpu::CpuEngine, gpu},
        input::recording::{Recorder, Recording},
        scene::Region,
        secret::{Secret, sha256},
        show::{manual, presets, schema, settings},
        stage::{Clock, Cues, Frame, Stage, phantom},
        text::clean,
    };
}
