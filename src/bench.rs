//! Times whole frames, to the finished pixels, while a pointer circles.

use std::{f64::consts::TAU, time::Instant};

use anyhow::Result;
use serde::Serialize;

use crate::{
    Player,
    colour::Pixel,
    engine::{Encoding, Engine},
    input::{Event, PointerId},
    show::STEPS_PER_SECOND,
};

/// Steps that stir the scene before it is timed, and then frames that warm the caches.
const WARM_STEPS: u32 = 90;
const WARM_FRAMES: u32 = 5;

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
}

pub struct Bench {
    pub player: Player,
    pointers: u32,
    pixels: Vec<Pixel>,
}

impl Bench {
    pub fn new(player: Player) -> Result<Self> {
        Self::with_pointers(player, 1)
    }

    pub fn with_pointers(player: Player, pointers: u32) -> Result<Self> {
        let area = if matches!(player.engine, Engine::Cpu(_)) { player.stage.scene.viewport.whole().area() } else { 0 };
        let mut bench = Self { player, pointers, pixels: vec![0; area] };
        (0..WARM_STEPS).try_for_each(|_| bench.step())?;
        (0..WARM_FRAMES).try_for_each(|_| bench.frame().map(drop))?;
        Ok(bench)
    }

    /// The pointers circle, evenly spaced, over the cloth if there is one, or else over the canvas.
    fn step(&mut self) -> Result<()> {
        let stage = &mut self.player.stage;
        for pointer in 0..self.pointers {
            let ahead = TAU * f64::from(pointer) / f64::from(self.pointers);
            let (sine, cosine) = (2.0 * stage.clock.tick as f64 / STEPS_PER_SECOND + ahead).sin_cos();
            let mut at = [0.5 + 0.3 * cosine, 0.55 + 0.25 * sine];
            if stage.scene.hanging.is_some() {
                let (cloth, canvas) = (&stage.scene.params.cloth, stage.scene.viewport.logical());
                let length = |axis: usize| f64::from(cloth.grid[axis] - 1) * f64::from(cloth.cell[axis]);
                at = [0, 1].map(|axis| (f64::from(cloth.origin[axis]) + at[axis] * length(axis)) / canvas[axis]);
            }
            stage.input(Event::Point { id: PointerId(pointer), at: at.map(|it| it as f32), down: false });
        }
        self.player.run(1)
    }

    /// Milliseconds for the step, the drawing, both, and the host's part.
    pub fn frame(&mut self) -> Result<[f64; 4]> {
        let start = Instant::now();
        self.step()?;
        let Player { stage, engine } = &mut self.player;
        let asked = start.elapsed();
        engine.wait()?;
        let stepped = start.elapsed();
        let region = stage.scene.viewport.whole();
        let frame = stage.frame(1.0);
        engine.stamp(frame)?;
        match engine {
            Engine::Cpu(cpu) => cpu.paint(frame, region, Encoding::Painted, &mut self.pixels),
            Engine::Gpu(gpu) => gpu.paint_offscreen(frame, region, None)?,
        }
        let submitted = start.elapsed();
        engine.wait()?;
        let drawn = start.elapsed();
        Ok([stepped, drawn - stepped, drawn, asked + submitted - stepped].map(|time| time.as_secs_f64() * 1e3))
    }

    pub fn time(&mut self, frames: u32) -> Result<Timing> {
        let mut samples = (0..frames).map(|_| self.frame()).collect::<Result<Vec<_>>>()?;
        let mut quantile = |column: usize, share: f64| {
            samples.sort_by(|a, b| a[column].total_cmp(&b[column]));
            (samples[(samples.len() as f64 * share) as usize][column] * 1e4).round() / 1e4
        };
        let Player { stage, engine } = &mut self.player;
        let viewport = stage.scene.viewport;
        Ok(Timing {
            backend: engine.backend_name(),
            adapter: engine.hardware(),
            width: viewport.size[0],
            height: viewport.size[1],
            scale: viewport.scale,
            glyphs: stage.last_frame().glyph_count(),
            frames,
            step_ms: quantile(0, 0.5),
            draw_ms: quantile(1, 0.5),
            frame_ms: quantile(2, 0.5),
            frame_p99_ms: quantile(2, 0.99),
            host_ms: quantile(3, 0.5),
        })
    }
}
