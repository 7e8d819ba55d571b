//! What `build.rs` makes of the shaders: their structs and constants, and a module of bindings for each.

#![allow(dead_code, unused, non_upper_case_globals, clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

pub use types::*;
