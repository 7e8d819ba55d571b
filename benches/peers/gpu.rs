//! The GPU engine on the first adapter, at the sizes that it is built for.

use anyhow::Result;
use glyphloom::{
    Backend, Event, Player, PointerId, Show, Viewport,
    internals::{Bench, Timing},
};

use super::{comparison, glyph_grid, ground};

const FOUR_K: [u32; 2] = [3840, 2160];
const EIGHT_K: [u32; 2] = [7680, 4320];
/// How the names of the passes that are not part of a step begin.
const DRAWING: [&str; 5] = ["paint", "stamp", "tie", "shape", "soften"];
const LARGE_CLOTH: &str = "cloth cloth.columns=1024 cloth.rows=1024 wind.strength=0.01";
const LARGE_FABRIC: &str = "banner cloth.columns=1023 cloth.rows=1023 cloth.passes=10";
const MILLION_PACKETS: &str = "field field.packets=1000000";

/// A preset, then settings as `key=value`.
fn player(recipe: &str, [width, height]: [u32; 2], scale: f64, backend: Backend) -> Result<Player> {
    let mut words = recipe.split(' ');
    let preset = Show::open(words.next().unwrap_or_default())?;
    let show = words.filter_map(|it| it.split_once('=')).try_fold(preset, |show, (key, value)| show.set(key, value))?;
    Player::new(show, Viewport::new(width, height)?.scaled(scale)?, backend)
}

/// The device's time in the passes that a test picks, which leaves out the wait for a submission.
fn on_device(timing: &Timing, counts: impl Fn(&str) -> bool) -> String {
    let Some(passes) = &timing.device_ms else { return "unavailable".into() };
    let times = passes.iter().filter(|(name, _)| counts(name));
    times.map(|(name, time)| format!("{name} {time}")).collect::<Vec<_>>().join(", ")
}

fn step_row(name: &str, timing: &Timing, beside: &str) {
    let device = on_device(timing, |pass| !DRAWING.iter().any(|start| pass.starts_with(start)));
    println!("| {name} | {:.3} | {beside} | {device} |", timing.step_ms);
}

fn frame_row(name: &str, timing: &Timing, beside: &str) {
    println!("| {name} | {:.3} | {beside} | {} |", timing.frame_ms, on_device(timing, |_| true));
}

pub fn table() -> Result<()> {
    let mut field = Bench::new(player("field", FOUR_K, 1.0, Backend::Gpu)?)?;
    let adapter = field.player.engine.hardware();
    let frames = if adapter.contains("software") { 4 } else { 200 };
    println!("\nAdapter: {adapter}\n\n| Job | Wall ms | Beside | Device ms |\n|---|--:|---|---|");

    let large_cloth = |backend| Bench::new(player(LARGE_CLOTH, [1920, 1080], 1.0, backend)?)?.time(frames.min(30));
    let timing = large_cloth(Backend::Gpu)?;
    let two_threads = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let cpu = two_threads.install(|| large_cloth(Backend::Cpu))?.step_ms;
    let beside = format!("The CPU engine on two threads, {cpu:.3}: {}", comparison(timing.step_ms, cpu));
    step_row("Step of a 1024×1024 cloth in the wind", &timing, &beside);

    let fabric = Bench::new(player(LARGE_FABRIC, [1920, 1080], 1.0, Backend::Gpu)?)?.time(frames.min(30))?;
    step_row(
        "Step of a 1024×1024 fabric in the wind",
        &fabric,
        &format!("Threads: {}", comparison(fabric.step_ms, timing.step_ms)),
    );

    let packets = player(MILLION_PACKETS, [1920, 1080], 1.0, Backend::Gpu)?;
    step_row("Step of a million packets", &Bench::new(packets)?.time(frames)?, "");
    let sink = format!("{MILLION_PACKETS} field.packet_lifetime=0 pointer.sink=10 pointer.radius=5000");
    let mut sink = player(&sink, [1920, 1080], 1.0, Backend::Gpu)?;
    sink.input(Event::Point { id: PointerId::MOUSE, at: [0.5, 0.5], down: true });
    step_row("The same, all in one sink", &Bench::with_pointers(sink, 0)?.time(frames)?, "");

    for preset in ["hero", "banner"] {
        let timing = Bench::new(player(preset, EIGHT_K, 4.0, Backend::Gpu)?)?.time(frames)?;
        frame_row(&format!("`{preset}` at 7680×4320"), &timing, &format!("Host time, {:.3}", timing.host_ms));
    }

    let timing = field.time(frames)?;
    let glyphon = glyph_grid::time(&mut field)?;
    let beside = format!("glyphon, {glyphon:.3}: {}", comparison(timing.frame_ms, glyphon));
    frame_row("`field` at 3840×2160", &timing, &beside);

    let [in_the_pass, in_compute] =
        ground::time(&mut Bench::new(player("field field.readout=false", EIGHT_K, 4.0, Backend::Gpu)?)?)?;
    let beside = format!("In compute, {in_compute:.3}: {}", comparison(in_the_pass, in_compute));
    println!("| The field's pixels at 7680×4320, in the render pass | {in_the_pass:.3} | {beside} | |");
    Ok(())
}
