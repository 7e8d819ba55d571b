//! Counts allocations, in a program of its own so that nothing else is allocating.

use std::alloc::System;

use anyhow::{Result, ensure};
use glyphloom::{
    Backend, Player, Show, Viewport,
    internals::{Bench, presets},
};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Does some work twice, and checks that the second time left no more on the heap.
fn stays_flat(what: &str, mut work: impl FnMut() -> Result<()>) -> Result<()> {
    work()?;
    let region = Region::new(ALLOCATOR);
    work()?;
    let growth = region.change().bytes_allocated as i64 - region.change().bytes_deallocated as i64;
    ensure!(growth < 200_000, "{what} kept {growth} bytes");
    Ok(())
}

#[test]
fn frames_allocate_nothing_and_memory_stays_flat() -> Result<()> {
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    for preset in presets::names() {
        let mut bench = Bench::new(Player::new(Show::open(preset)?, Viewport::new(1920, 1080)?, Backend::Cpu)?)?;
        let region = Region::new(ALLOCATOR);
        // Long enough for the noise to scroll onto new lattice rows.
        (0..800).try_for_each(|_| bench.frame().map(drop))?;
        assert_eq!((region.change().allocations, region.change().reallocations), (0, 0), "{preset}");
    }

    let (folder, viewport) = (tempfile::tempdir()?, Viewport::new(320, 200)?);
    let path = folder.path().join("show.toml");
    std::fs::write(folder.path().join("font.ttf"), dejavu::serif::regular())?;
    for backend in [Backend::Cpu, Backend::Gpu] {
        let (mut player, mut count) = (Player::new(Show::open("hero")?, viewport, backend)?, 0);
        stays_flat("reloading", || {
            for _ in 0..500 {
                count += 1;
                let size = 10.0 + f64::from(count) / 500.0;
                let settings = format!(
                    "text.words = \"take {count}\"\ntext.font = \"font.ttf\"\nfield.font_size = {size}\nmark.size = {}",
                    size / 20.0
                );
                std::fs::write(&path, format!("extends = \"hero\"\n{settings}"))?;
                player.stage.change(Show::open(&path)?, viewport)?;
                player.run(1)?;
                player.rgba()?;
            }
            Ok(())
        })?;
        let mut player = Player::new(Show::open("field")?, Viewport::new(32, 32)?, backend)?;
        stays_flat("stepping without drawing", || player.run(50_000).and_then(|()| player.engine.wait()))?;
    }
    Ok(())
}
