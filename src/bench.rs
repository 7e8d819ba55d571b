//! Times whole frames, to the finished pixels, while a pointer circles.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;

use crate::{Player, colour::Pixel, engine::Encoding, runtime::synthetic};

/// Steps that stir the scene before it is timed, and then frames that warm the caches.
const WARM_STEPS: u32 = 90;
const WARM_FRAMES: u32 = 5;
/// The most frames whose passes are timed on the device.
const DEVICE_FRAMES: u32 = 30;

/// Medians in milliseconds, except where the name says otherwise.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    pub backend: &'static str,
    pub adapter: String,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    pub glyphs: u32,
    pub frames: u32,
    pub step_ms: f64,
    pub draw_ms: f64,
    pub frame_ms: f64,
    pub frame_p99_ms: f64,
    /// The part of a frame that the host spends working, not waiting for a device.
    pub host_ms: f64,
    /// The device's own time in each pass. The CPU engine has none, and nor has an adapter without timestamps.
    pub device_ms: Option<serde_json::Map<String, serde_json::Value>>,
}

/// One frame's wall times.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    step: Duration,
    whole: Duration,
    host: Duration,
}

pub struct Bench {
    pub player: Player,
    pub faders: Option<synthetic::Faders>,
    pointers: u32,
    pixels: Vec<Pixel>,
}

impl Bench {
    pub fn new(player: Player) -> Result<Self> {
        Self::with_pointers(player, 1)
    }

    pub fn with_pointers(player: Player, pointers: u32) -> Result<Self> {
        let area = if player.engine.gpu().is_none() { player.stage.scene.viewport.whole().area() } else { 0 };
        let mut bench = Self { player, faders: None, pointers, pixels: vec![0; area] };
        (0..WARM_STEPS).try_for_each(|_| bench.step())?;
        (0..WARM_FRAMES).try_for_each(|_| bench.frame().map(drop))?;
        Ok(bench)
    }

    fn step(&mut self) -> Result<()> {
        synthetic::circle(&mut self.player, self.pointers);
        if let Some(faders) = &self.faders {
            faders.act(&mut self.player)?;
        }
        self.player.run(1)
    }

    /// Steps and draws as a window does, in one submission, and waits for the pixels.
    pub fn frame(&mut self) -> Result<Sample> {
        let start = Instant::now();
        self.step()?;
        let step = start.elapsed();
        let region = self.player.stage.scene.viewport.whole();
        let (frame, engine) = self.player.frame(1.0)?;
        match engine.as_gpu() {
            Some(gpu) => gpu.paint_offscreen(frame, region)?,
            None => engine.as_cpu()?.paint(frame, region, Encoding::Painted, &mut self.pixels),
        }
        let host = start.elapsed();
        engine.wait()?;
        Ok(Sample { step, whole: start.elapsed(), host })
    }

    /// A GPU has not taken its step when the call returns, so its steps are timed by themselves.
    fn lone_step(&mut self) -> Result<Duration> {
        let start = Instant::now();
        self.step()?;
        self.player.engine.wait()?;
        Ok(start.elapsed())
    }

    /// Timing each pass costs time itself, so it has frames of its own.
    fn device_times(&mut self, frames: u32) -> Result<Option<serde_json::Map<String, serde_json::Value>>> {
        let mut runs = Vec::new();
        for _ in 0..frames {
            let Some(gpu) = self.player.engine.as_gpu() else { return Ok(None) };
            gpu.time_passes(true);
            self.frame()?;
            runs.extend(self.player.engine.as_gpu().and_then(|gpu| gpu.pass_times()));
        }
        self.player.engine.as_gpu().into_iter().for_each(|gpu| gpu.time_passes(false));
        let median = |name: &str| quantile(runs.iter().flatten().filter(|it| it.0 == name).map(|it| it.1), 0.5);
        Ok(runs.first().map(|passes| passes.iter().map(|(name, _)| (name.to_string(), median(name).into())).collect()))
    }

    pub fn time(&mut self, frames: u32) -> Result<Timing> {
        let mut samples = (0..frames).map(|_| self.frame()).collect::<Result<Vec<_>>>()?;
        if self.player.engine.gpu().is_some() {
            for sample in &mut samples {
                sample.step = self.lone_step()?;
            }
        }
        let device_ms = self.device_times(frames.min(DEVICE_FRAMES))?;
        let milliseconds = |part: fn(&Sample) -> Duration, share: f64| {
            quantile(samples.iter().map(|sample| part(sample).as_secs_f64() * 1e3), share)
        };
        let Player { stage, engine, .. } = &mut self.player;
        let viewport = stage.scene.viewport;
        Ok(Timing {
            backend: engine.backend_name(),
            adapter: engine.hardware(),
            width: viewport.size[0],
            height: viewport.size[1],
            scale: viewport.scale,
            glyphs: stage.last_frame().glyph_count(),
            frames,
            step_ms: milliseconds(|it| it.step, 0.5),
            draw_ms: milliseconds(|it| it.whole.saturating_sub(it.step), 0.5),
            frame_ms: milliseconds(|it| it.whole, 0.5),
            frame_p99_ms: milliseconds(|it| it.whole, 0.99),
            host_ms: milliseconds(|it| it.host, 0.5),
            device_ms,
        })
    }
}

/// To a tenth of a microsecond.
fn quantile(milliseconds: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut sorted: Vec<f64> = milliseconds.collect();
    sorted.sort_by(f64::total_cmp);
    (sorted[(sorted.len() as f64 * share) as usize] * 1e4).round() / 1e4
}
