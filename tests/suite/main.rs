//! The integration tests, in one program so that it is linked once. A missing adapter, font or tool fails them.

mod agreement;
mod blocks;
mod commands;
mod export;
mod fabric;
mod failures;
mod flashes;
mod gpu;
mod limits;
mod live;
mod loops;
mod lost_work;
mod motion;
mod pages;
mod palette;
mod paragraphs;
mod pictures;
mod puzzle;
mod recordings;
mod score;
mod shaders;
mod shows;
mod sound;
mod support;
mod text;
mod timed_words;
mod vectors;

#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod docs;
#[cfg(target_os = "linux")]
mod fonts;
#[cfg(target_os = "linux")]
mod installation;
#[cfg(target_os = "linux")]
mod pango;
#[cfg(target_os = "linux")]
mod wall;
#[cfg(target_os = "linux")]
mod window;
