//! `glyphloom bench`

use anyhow::Result;

use super::{
    options::{Backends, Run},
    say,
};
use crate::{
    Backend,
    bench::{self, Timing},
    engine::gpu,
    input::MAX_POINTERS,
    runtime::Search,
};

const SWEEP: [[u32; 2]; 6] = [[640, 360], [1280, 720], [1920, 1080], [2560, 1440], [3840, 2160], [7680, 4320]];

#[derive(clap::Args)]
pub struct Bench {
    /// How many frames to time [default: 200, or 40 in a sweep]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    frames: Option<u32>,
    /// How many pointers circle
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(..=MAX_POINTERS as i64))]
    pointers: u32,
    /// Print an object on each line, not a table
    #[arg(long)]
    json: bool,
    /// Time both engines from 640x360 to 7680x4320, and say where the GPU starts to win
    #[arg(long, conflicts_with = "size")]
    sweep: bool,
    #[command(flatten)]
    run: Run,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        self.run.machine.start_threads()?;
        let inputs = self.run.inputs()?;
        let finds_crossover = self.sweep && self.run.machine.backend == Backends::Auto;
        let mut backends = if finds_crossover { &[Backend::Cpu, Backend::Gpu] } else { self.run.machine.backends() };
        if finds_crossover && let Err(why) = self.run.machine.choice().adapters() {
            log::warn!("{why:#}");
            backends = &[Backend::Cpu];
        }
        let sizes = if self.sweep { SWEEP.map(Some).to_vec() } else { vec![self.run.subject.size] };
        let frames = self.frames.unwrap_or(if self.sweep { 40 } else { 200 });
        let mut timings = Vec::new();
        let mut software = false;
        for size in sizes {
            let mut subject = self.run.subject.clone();
            subject.size = size;
            for &backend in backends {
                let mut player = inputs.clone().start(subject.viewport()?)?;
                player.find_engine(&mut Search::new(backend, self.run.machine.choice()))?;
                software |= player.engine.gpu().is_some_and(|it| gpu::is_software(&it.adapter));
                let timing = bench::Bench::with_pointers(player, self.pointers)?.time(frames)?;
                if !self.json && timings.is_empty() {
                    say(
                        "engine         size   glyphs  step ms  draw ms  frame ms   p99 ms  host ms      fps  runs on",
                    )?;
                }
                say(if self.json { serde_json::to_string(&timing)? } else { row(&timing) })?;
                if !self.json && !self.sweep && timing.backend == "gpu" {
                    say(passes(&timing))?;
                }
                timings.push(timing);
            }
        }
        if self.sweep && !self.json && backends.len() == 2 {
            say(verdict(&timings, software))?;
        }
        Ok(())
    }
}

fn passes(timing: &Timing) -> String {
    let Some(times) = &timing.device_ms else { return "  device ms: unavailable".into() };
    let times: Vec<String> = times.iter().map(|(name, time)| format!("{name} {time}")).collect();
    format!("  device ms: {}", times.join(", "))
}

fn row(timing: &Timing) -> String {
    let Timing { backend, adapter, glyphs, step_ms, draw_ms, frame_ms, frame_p99_ms, host_ms, .. } = timing;
    let (size, fps) = (format!("{}x{}", timing.width, timing.height), 1000.0 / frame_ms);
    format!(
        "{backend:6}{size:>13}{glyphs:9}{step_ms:9.3}{draw_ms:9.3}{frame_ms:10.3}{frame_p99_ms:9.3}{host_ms:9.3}{fps:9.0}  {adapter}"
    )
}

/// The timings alternate between the CPU and the GPU.
fn verdict(timings: &[Timing], software: bool) -> String {
    let wins_from = timings.chunks(2).rev().take_while(|pair| pair[1].frame_ms < pair[0].frame_ms).last();
    let verdict = match wins_from {
        Some(pair) => format!("The gpu engine is faster from {}x{} up.", pair[0].width, pair[0].height),
        None => "The cpu engine is faster at the largest size.".into(),
    };
    format!(
        "\n{verdict}{}",
        if software { " The adapter is software, so this says nothing about a real GPU." } else { "" }
    )
}
