//! Times glyphloom beside its peers in one run, and prints a Markdown table. Our side is always a whole frame, step
//! and draw, with the pointer circling. `cargo bench -- WORD` runs only the rows whose names hold the word,
//! and `cargo bench -- GPU` only the GPU engine's table.

mod canvas;
mod glyph_grid;
mod gpu;
mod ground;
mod vello;

use std::{sync::Once, time::Instant};

use anyhow::Result;
use glyphloom::{
    Backend, Player, Show, Viewport,
    internals::{Bench, Timing, synthetic::Faders},
};
use rayon::prelude::*;

/// Each side is timed this many times, in turn, and its best median counts.
const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
struct Job {
    preset: &'static str,
    size: [u32; 2],
    scale: f64,
    grid: [u32; 2],
    wind: f64,
    kind: &'static str,
}

const FIELD: Job = Job { preset: "field", size: [3840, 2160], scale: 1.0, grid: [88, 40], wind: 0.0, kind: "threads" };
const CLOTH: Job = Job { preset: "cloth", size: [1280, 720], ..FIELD };

impl Job {
    fn start(self, backend: Backend) -> Result<Bench> {
        let mut show = Show::open(self.preset)?;
        if self.preset == "cloth" {
            show = show.set("cloth.kind", self.kind)?;
            for (key, value) in [
                ("cloth.columns", self.grid[0].into()),
                ("cloth.rows", self.grid[1].into()),
                ("wind.strength", self.wind),
            ] {
                show = show.set(key, &value.to_string())?;
            }
        }
        Bench::new(Player::new(show, Viewport::new(self.size[0], self.size[1])?.scaled(self.scale)?, backend)?)
    }

    /// A fresh run each time, so that every round sees the same motion.
    fn time(self) -> Result<Timing> {
        self.start(Backend::Cpu)?.time(if self.grid[0] > 1000 { 30 } else { 200 })
    }
}

fn median_ms(runs: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..runs + 2 {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times[2..].sort_by(f64::total_cmp);
    Ok(times[2 + runs / 2])
}

/// The floor: one colour into every pixel, on every core.
fn fill(job: Job) -> Result<f64> {
    let mut pixels = vec![0u32; (job.size[0] * job.size[1]) as usize];
    median_ms(100, || {
        pixels.par_chunks_mut(1 << 16).for_each(|band| band.fill(std::hint::black_box(0x0005_0508)));
        Ok(())
    })
}

/// Both sides leave each setting a hair from its own value, so that neither has a wind or a shade that the other lacks.
fn with_and_without_faders(job: Job) -> Result<[f64; 2]> {
    let time = |keep_moving: bool| -> Result<f64> {
        let mut bench = job.start(Backend::Cpu)?;
        let faders = Faders::new(&bench.player)?;
        faders.act(&mut bench.player)?;
        bench.faders = keep_moving.then_some(faders);
        Ok(bench.time(200)?.frame_ms)
    };
    Ok([time(true)?, time(false)?])
}

/// Whether the word on the command line, if there is one, picks a row.
fn is_wanted(row: &str) -> bool {
    std::env::args().skip(1).find(|argument| !argument.starts_with('-')).is_none_or(|word| row.contains(&word))
}

fn row(name: &str, peer: &str, mut both: impl FnMut() -> Result<[f64; 2]>) -> Result<()> {
    if !is_wanted(&format!("{name} {peer}")) {
        return Ok(());
    }
    static HEADING: Once = Once::new();
    HEADING.call_once(|| println!("| Job | Ours, ms | Peer | Peer, ms | Ours is |\n|---|--:|---|--:|---|"));
    let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
    for _ in 0..ROUNDS {
        let [us, them] = both()?;
        ours = ours.min(us);
        theirs = theirs.min(them);
    }
    println!("| {name} | {ours:.3} | {peer} | {theirs:.3} | {} |", comparison(ours, theirs));
    Ok(())
}

fn comparison(ours: f64, theirs: f64) -> String {
    if ours < theirs { format!("{:.1}× faster", theirs / ours) } else { format!("{:.2}× its time", ours / theirs) }
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    println!("CPU: {}\n", FIELD.start(Backend::Cpu)?.player.engine.hardware());
    let beside = |job: Job, peer: fn(Job) -> Result<f64>| move || Ok([job.time()?.frame_ms, peer(job)?]);
    let canvas_frame = |job| Ok(canvas::time(job)?.frame_ms);

    let laptop = Job { size: [1710, 930], ..FIELD };
    row("`field` 1710×930", "vello_cpu, drawing only", beside(laptop, vello::time))?;
    row("`field` 1710×930", "Canvas 2D", beside(laptop, canvas_frame))?;
    row("`field` 3840×2160", "fill", beside(FIELD, fill))?;
    row("`field` 3840×2160", "vello_cpu, drawing only", beside(FIELD, vello::time))?;
    row("`field` 3840×2160", "Canvas 2D", beside(FIELD, canvas_frame))?;
    row("`field` 7680×4320", "fill", beside(Job { size: [7680, 4320], ..FIELD }, fill))?;

    row("`cloth` 88×40, 1280×720", "vello_cpu, drawing only", beside(CLOTH, vello::time))?;
    row("`cloth` 88×40, 1280×720", "Canvas 2D", beside(CLOTH, canvas_frame))?;
    row("its step alone", "JavaScript", || Ok([CLOTH.time()?.step_ms, canvas::time(CLOTH)?.step_ms]))?;
    let large = Job { size: [3840, 2160], grid: [308, 140], ..CLOTH };
    row("`cloth` 308×140, 3840×2160", "Canvas 2D", beside(large, canvas_frame))?;
    let windy = Job { grid: [1024, 1024], wind: 0.01, ..CLOTH };
    row("step of 1024×1024 in the wind", "as many particles at 88×40", || {
        Ok([windy.time()?.step_ms, CLOTH.time()?.step_ms * (1024.0 * 1024.0) / (88.0 * 40.0)])
    })?;
    row("`hero` 3840×2160, scale 2", "fill", beside(Job { preset: "hero", scale: 2.0, ..FIELD }, fill))?;
    let banner = Job { preset: "banner", scale: 2.0, ..FIELD };
    row(
        "`banner` 3840×2160, scale 2",
        "`field`",
        beside(banner, |job| Ok(Job { preset: "field", ..job }.time()?.frame_ms)),
    )?;
    row(
        "`banner` 3840×2160, scale 2",
        "the GPU engine",
        beside(banner, |job| Ok(job.start(Backend::Gpu)?.time(3)?.frame_ms)),
    )?;
    for (name, threads) in [("88×40", CLOTH), ("1024×1024 in the wind", windy)] {
        row(&format!("step of a fabric of {name}"), "threads", || {
            Ok([Job { kind: "fabric", ..threads }.time()?.step_ms, threads.time()?.step_ms])
        })?;
    }
    let hero = Job { preset: "hero", size: [1920, 1080], ..FIELD };
    for (name, job) in [("`hero` 1920×1080", hero), ("`field` 1710×930", laptop), ("`cloth` 1280×720", CLOTH)] {
        row(&format!("{name}, every live setting changing"), "none changing", || with_and_without_faders(job))?;
    }
    if is_wanted("GPU") { gpu::table() } else { Ok(()) }
}
