//! Counts allocations, in a program of its own so that nothing else is allocating.

use std::alloc::System;

use anyhow::{Result, ensure};
use glyphloom::{
    Backend, Command, Event, Player, Show, Viewport,
    internals::{Bench, presets, synthetic::Faders},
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

/// Counts what some frames allocate. The tasks between them are another thread's work in a window, and do not count.
fn allocations_in(bench: &mut Bench, frames: u32) -> Result<usize> {
    let mut count = 0;
    for _ in 0..frames {
        while let Some(task) = bench.player.next_task() {
            task.run();
        }
        let region = Region::new(ALLOCATOR);
        bench.frame()?;
        count += region.change().allocations + region.change().reallocations;
    }
    Ok(count)
}

fn bytes_allocated_to_open(phrase: &str, length: usize) -> Result<usize> {
    let words = phrase.repeat(length.div_ceil(phrase.len()));
    let region = Region::new(ALLOCATOR);
    for preset in ["hero", "poem"] {
        Player::new(Show::open(preset)?.set("text.words", &words)?, Viewport::new(640, 360)?, Backend::Cpu)?;
    }
    Ok(region.change().bytes_allocated / 2)
}

fn start(show: Show) -> Result<Bench> {
    Bench::new(Player::new(show, Viewport::new(1920, 1080)?, Backend::Cpu)?)
}

#[test]
fn frames_allocate_nothing_and_memory_stays_flat() -> Result<()> {
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    for preset in presets::names() {
        let mut bench = start(Show::open(preset)?)?;
        // Long enough for the noise to scroll onto new lattice rows.
        assert_eq!(allocations_in(&mut bench, 800)?, 0, "{preset}");
        bench.faders = Some(Faders::new(&bench.player)?);
        assert_eq!(allocations_in(&mut bench, 100)?, 0, "{preset}, with every live setting changing");
    }

    let longer_and_longer: String = (1..=300).map(|line| format!("{line} {}\n", "wárp ".repeat(line / 10))).collect();
    for preset in ["hero", "banner"] {
        let mut bench = start(Show::open(preset)?.set("text.words", &longer_and_longer)?.set("text.page_time", "2")?)?;
        assert_eq!(allocations_in(&mut bench, 800)?, 0, "while the pages of {preset} turn");
        assert!(bench.player.stage.page() > Some((3, true)));
    }

    let mut bench = start(Show::open("puzzle")?)?;
    bench.player.input(Event::Solve);
    assert_eq!(allocations_in(&mut bench, 200)?, 0, "while the mark changes");
    assert!(bench.player.stage.is_solved());

    for phrase in ["วันนี้อากาศดีมากเราจะไปเดินเล่น", "كلكلمة", "这里的每个字", "word"]
    {
        // The first run loads the fonts.
        let [_, short, long] = [1, 200_000, 1_600_000].map(|bytes| bytes_allocated_to_open(phrase, bytes));
        let per_byte = (long? as f64 - short? as f64) / 1_400_000.0;
        // This counts every passing copy, and not only what is held at once.
        ensure!(per_byte < 32.0, "{phrase} with no spaces takes {per_byte} bytes for each of its own");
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
                player.apply(Command::Show(Show::open(&path)?.into()))?;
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
