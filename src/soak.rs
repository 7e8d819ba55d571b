//! Random rough handling, and the checks that a show has come through it unharmed.

use anyhow::{Context, Result, ensure};

use crate::{
    engine::Engine,
    input::{Event, MAX_POINTERS, PointerId},
    stage::Stage,
};

/// Steps that the cloth gets to settle in.
const SETTLING_STEPS: u32 = 4000;
/// Growth that is still flat: a share of the earlier size, and some MiB for the allocator's own ups and downs.
const FLAT: (f64, f64) = (0.1, 8.0);

#[derive(Clone, Copy, Default)]
struct Visitor {
    at: [f32; 2],
    velocity: [f32; 2],
    down: bool,
}

/// A crowd that arrives, waves, drags, jumps and leaves.
pub struct Crowd {
    random: fastrand::Rng,
    visitors: [Option<Visitor>; MAX_POINTERS],
    size: usize,
}

impl Crowd {
    pub fn new(seed: u32) -> Self {
        Self { random: fastrand::Rng::with_seed(seed.into()), visitors: [None; MAX_POINTERS], size: 1 }
    }

    pub fn act(&mut self, stage: &mut Stage) {
        let random = &mut self.random;
        match random.u32(..600) {
            0 => self.size = [0, 1, 1, 2, 3, MAX_POINTERS][random.usize(..6)],
            1 => stage.input(Event::TurnPage(random.i32(-2..3))),
            2 => stage.input(Event::Wheel(random.f32() - 0.5)),
            _ => {}
        }
        for (index, visitor) in self.visitors.iter_mut().enumerate() {
            let id = PointerId(PointerId::FIRST_REMOTE.0 - 1 - index as u32);
            if index >= self.size || random.u32(..400) == 0 {
                visitor.take().inspect(|_| stage.input(Event::Lift(id)));
                continue;
            }
            let Visitor { at, velocity, down } =
                visitor.get_or_insert(Visitor { at: [random.f32(), random.f32()], ..Visitor::default() });
            for (at, velocity) in at.iter_mut().zip(velocity) {
                *velocity = *velocity * 0.95 + (random.f32() - 0.5) * 0.01 + (0.5 - *at) * 0.001;
                *at = if random.u32(..2000) == 0 { random.f32() * 5.0 - 2.0 } else { *at + *velocity };
            }
            *down ^= random.u32(..60) == 0;
            stage.input(Event::Point { id, at: *at, down: *down });
        }
    }

    /// Sends everyone home and stills the wind, then checks that the state is finite and every glyph is back in its
    /// column.
    pub fn leave(mut self, stage: &mut Stage, engine: &mut Engine) -> Result<String> {
        self.size = 0;
        self.act(stage);
        stage.change(stage.scene.show.set("wind.strength", "0")?, stage.scene.viewport)?;
        (0..SETTLING_STEPS).try_for_each(|_| engine.step(stage.step()))?;
        let state = engine.state()?;
        let places = state.positions.iter().chain(state.packets.iter().map(|packet| &packet.at));
        ensure!(places.flatten().all(|part| part.is_finite()), "the state is no longer finite");
        let cloth = &stage.scene.params.cloth;
        let strays = (0..)
            .zip(&state.positions)
            .map(|(index, at)| (at[0] / cloth.cell[0] - (index % cloth.grid[0]) as f32).abs());
        let worst = strays.fold(0.0, f32::max);
        ensure!(worst < 0.5, "the cloth did not settle: a glyph is {worst:.2} cells from its column");
        Ok(format!("the state is finite, and every glyph is within {worst:.4} cells of its column"))
    }
}

pub fn resident_mebibytes() -> Result<f64> {
    Ok(memory_stats::memory_stats().context("this system does not report memory")?.physical_mem as f64
        / f64::from(1 << 20))
}

pub fn check_flat(early: f64, late: f64) -> Result<String> {
    ensure!(late <= early * (1.0 + FLAT.0) + FLAT.1, "memory grew from {early:.1} to {late:.1} MiB");
    Ok(format!("memory went from {early:.1} to {late:.1} MiB"))
}
