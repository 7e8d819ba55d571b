//! The checks that a show has come through rough handling unharmed.

use anyhow::{Context, Result, ensure};

use crate::{
    runtime::{Command, Runtime},
    show::Edit,
};

/// Steps that threads get to settle in, and a fabric to unfold in.
const SETTLING_STEPS: u64 = 4000;
const UNFOLDING_STEPS: u64 = 600;
/// Growth that is still flat: a share of the earlier size, and some MiB for the allocator's own ups and downs.
const FLAT_SHARE: f64 = 0.1;
const FLAT_MEBIBYTES: f64 = 8.0;

/// Stills the wind and the score, then checks that the state is finite and the cloth has come back to rest.
pub fn check_settles(runtime: &mut Runtime) -> Result<String> {
    let is_fabric = runtime.stage.last_frame().print().is_some();
    for (key, value) in [("wind.strength", "0"), ("hand.every", "0"), ("cue", "[]"), ("drive", "[]")] {
        runtime.apply(Command::Edit(Edit::parse(key, value)?))?;
    }
    runtime.run(if is_fabric { UNFOLDING_STEPS } else { SETTLING_STEPS })?;
    let (frame, engine) = runtime.frame(1.0)?;
    let state = engine.state()?;
    ensure!(state.is_sound(), "the state is no longer finite");
    let cloth = &frame.params.cloth;
    if is_fabric {
        let folded = state.folded_cells();
        ensure!(folded == 0, "the fabric did not unfold: {folded} of its cells face away");
        return Ok("the state is finite, and the fabric is unfolded and faces front".into());
    }
    let stray = |(index, at): (u32, &[f32; 2])| (at[0] / cloth.cell[0] - (index % cloth.grid[0]) as f32).abs();
    let worst = (0..).zip(&state.positions).map(stray).fold(0.0, f32::max);
    ensure!(worst < 0.5, "the cloth did not settle: a glyph is {worst:.2} cells from its column");
    Ok(format!("the state is finite, and every glyph is within {worst:.4} cells of its column"))
}

pub fn resident_mebibytes() -> Result<f64> {
    let memory = memory_stats::memory_stats().context("this system does not report memory")?;
    Ok(memory.physical_mem as f64 / f64::from(1 << 20))
}

pub fn check_flat(early: f64, late: f64) -> Result<String> {
    ensure!(late <= early * (1.0 + FLAT_SHARE) + FLAT_MEBIBYTES, "memory grew from {early:.1} to {late:.1} MiB");
    Ok(format!("memory went from {early:.1} to {late:.1} MiB"))
}
