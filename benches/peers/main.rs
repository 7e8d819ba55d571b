//! Times glyphloom beside its peers in one run, and prints a Markdown table. Our side is always a whole frame, step
//! and draw, with the pointer circling. `cargo bench -- WORD` runs only the rows whose names hold the word.

mod canvas;
mod glyph_grid;
mod vello;

use std::time::Instant;

use anyhow::Result;
use glyphloom::{
    Backend, Player, Show, Viewport,
    internals::{Bench, Timing},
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
}

const FIELD: Job = Job { preset: "field", size: [3840, 2160], scale: 1.0, grid: [88, 40], wind: 0.0 };
const CLOTH: Job = Job { preset: "cloth", size: [1280, 720], ..FIELD };

impl Job {
    fn start(self, backend: Backend) -> Result<Bench> {
        let mut show = Show::open(self.preset)?;
        if self.preset == "cloth" {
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

enum Target {
    Faster(f64),
    Within(f64),
    Report,
}

fn row(name: &str, peer: &str, target: Target, mut both: impl FnMut() -> Result<[f64; 2]>) -> Result<()> {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    if wanted.is_some_and(|word| !format!("{name} {peer}").contains(&word)) {
        return Ok(());
    }
    let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
    for _ in 0..ROUNDS {
        let [us, them] = both()?;
        (ours, theirs) = (ours.min(us), theirs.min(them));
    }
    let verdict = |met: bool| if met { "met" } else { "missed" };
    let (result, target) = match target {
        Target::Faster(times) => {
            (format!("{:.1}× faster", theirs / ours), format!("{times}×, {}", verdict(theirs / ours >= times)))
        }
        Target::Within(times) => {
            (format!("{:.2}× its time", ours / theirs), format!("{times}×, {}", verdict(ours / theirs <= times)))
        }
        Target::Report => (format!("{:.1}× faster", theirs / ours), String::new()),
    };
    println!("| {name} | {ours:.3} | {peer} | {theirs:.3} | {result} | {target} |");
    Ok(())
}

fn main() -> Result<()> {
    use Target::{Faster, Report, Within};
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    println!("CPU: {}\n", FIELD.start(Backend::Cpu)?.player.engine.hardware());
    println!("| Job | Ours, ms | Peer | Peer, ms | Ours is | Target |\n|---|--:|---|--:|---|---|");
    let beside = |job: Job, peer: fn(Job) -> Result<f64>| move || Ok([job.time()?.frame_ms, peer(job)?]);
    let canvas_frame = |job| Ok(canvas::time(job)?.frame_ms);

    let laptop = Job { size: [1710, 930], ..FIELD };
    row("`field` 1710×930", "vello_cpu, drawing only", Faster(25.0), beside(laptop, vello::time))?;
    row("`field` 1710×930", "Canvas 2D", Report, beside(laptop, canvas_frame))?;
    row("`field` 3840×2160", "fill", Within(2.0), beside(FIELD, fill))?;
    row("`field` 3840×2160", "vello_cpu, drawing only", Report, beside(FIELD, vello::time))?;
    row("`field` 3840×2160", "Canvas 2D", Faster(75.0), beside(FIELD, canvas_frame))?;
    row("`field` 7680×4320", "fill", Within(1.5), beside(Job { size: [7680, 4320], ..FIELD }, fill))?;

    row("`cloth` 88×40, 1280×720", "vello_cpu, drawing only", Faster(4.0), beside(CLOTH, vello::time))?;
    row("`cloth` 88×40, 1280×720", "Canvas 2D", Faster(9.0), beside(CLOTH, canvas_frame))?;
    row("its step alone", "JavaScript", Faster(20.0), || Ok([CLOTH.time()?.step_ms, canvas::time(CLOTH)?.step_ms]))?;
    let large = Job { size: [3840, 2160], grid: [308, 140], ..CLOTH };
    row("`cloth` 308×140, 3840×2160", "Canvas 2D", Faster(30.0), beside(large, canvas_frame))?;
    let windy = Job { grid: [1024, 1024], wind: 0.01, ..CLOTH };
    row("step of 1024×1024 in the wind", "as many particles at 88×40", Within(1.0), || {
        Ok([windy.time()?.step_ms, CLOTH.time()?.step_ms * (1024.0 * 1024.0) / (88.0 * 40.0)])
    })?;
    row("`hero` 3840×2160, scale 2", "fill", Within(12.0), beside(Job { preset: "hero", scale: 2.0, ..FIELD }, fill))?;

    let mut on_gpu = FIELD.start(Backend::Gpu)?;
    let adapter = on_gpu.player.engine.hardware();
    let target = if adapter.contains("software") { Report } else { Faster(10.0) };
    row(&format!("`field` 3840×2160 on {adapter}"), "glyphon", target, || {
        Ok([on_gpu.time(20)?.frame_ms, glyph_grid::time(&mut on_gpu)?])
    })
}
