//! Each way that a GPU can let a show down, made to happen. `auto` must still give the right picture.

use glyphloom::{
    Event, Player, PointerId,
    internals::{Engine, Setup, State, gpu::Gpu},
};

use crate::support::*;

/// Naming an adapter lets `auto` take a software one.
const AUTO: &str = "--backend auto --adapter 1";
const STILL: &str = "render --size 320x200 -o -";

#[test]
fn auto_gives_a_picture_whatever_the_adapter_does_and_says_so_once() {
    let folder = Folder::new();
    let expected = Image::raw(320, &folder.run(&format!("{STILL} --backend cpu")));
    for (failure, cause) in [
        ("build", "passing over"),
        ("limits", "limit"),
        ("nonsense", "wrong results"),
        ("stale", "dropped some of its work"),
        ("lost", "device lost"),
    ] {
        let output = succeeds(&mut folder.command(&format!("{STILL} {AUTO} --drill={failure}")));
        Image::raw(320, &output.stdout).assert_mostly_matches(&expected, 3, 0.002, failure);
        let log = log(&output);
        assert!(log.matches("the CPU engine").count() == 1 && log.contains(cause), "{failure}: {log}");
    }
}

#[test]
fn a_video_that_loses_its_device_has_every_frame_right() {
    let folder = Folder::new();
    let render = "render curtain --set field.enabled=true --size 320x200 --at 0 --duration 0.5s -o -";
    let expected = folder.run(&format!("{render} --backend cpu"));
    for failure in ["stale", "lost"] {
        let output = succeeds(&mut folder.command(&format!("{render} {AUTO} --drill={failure}")));
        assert!(output.stdout.len() == expected.len() && log(&output).contains("carrying on"), "{}", log(&output));
        for (frame, expected) in output.stdout.chunks(320 * 200 * 4).zip(expected.chunks(320 * 200 * 4)) {
            Image::raw(320, frame).assert_mostly_matches(&Image::raw(320, expected), 3, 0.002, failure);
        }
    }
}

#[test]
fn the_gpu_backend_fails_rather_than_write_a_wrong_file() {
    let folder = Folder::new();
    for (failure, cause) in
        [("build", "--backend cpu"), ("nonsense", "wrong results"), ("stale", "dropped"), ("lost", "device lost")]
    {
        for file in ["out.png", "out.svg"] {
            let arguments = format!("render --size 320x200 --backend gpu --adapter 1 --drill={failure} -o {file}");
            folder.fails(&arguments, 1, &[cause]);
        }
    }
    assert_eq!(folder.names(), [""; 0]);
}

#[test]
fn compare_calls_nonsense_different() {
    let output = Folder::new().command("compare --size 320x200 --drill=nonsense").output().unwrap();
    assert!(output.status.code() == Some(1) && log(&output).contains("different"), "{}", log(&output));
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches("DIFFERENT").count(), 4);
}

/// A player on a device of its own, which the CPU can take over from.
fn with_lifeline(recipe: &str, adjust: impl FnOnce(&mut Gpu)) -> (Player, Gpu) {
    let mut gpu = Gpu::first(&Default::default()).unwrap();
    adjust(&mut gpu);
    let mut engine = Engine::on(Some(&gpu)).unwrap();
    engine.keep_lifeline(State::default());
    (Player::on(stage(recipe, [800, 600], Setup::default()), engine), gpu)
}

#[test]
fn a_lost_device_keeps_the_cloth_where_it_was() {
    let (mut player, gpu) = with_lifeline("hero", |_| {});
    for step in 0..400 {
        player.input(Event::Point { id: PointerId::MOUSE, at: [0.5 + step as f32 / 1200.0, 0.6], down: true });
        player.run(1).unwrap();
        player.engine.wait().unwrap();
    }
    let before = state(&mut player);
    gpu.lose();
    let after = state(&mut player);
    assert_eq!(player.engine.backend_name(), "cpu");
    let moved: Vec<f32> = before.positions.iter().zip(&after.positions).map(|(a, b)| distance(*a, *b)).collect();
    assert!(greatest(strays(&mut player)) > 10.0 && before.holds.bids == after.holds.bids);
    assert!(moved.iter().filter(|it| **it > 0.5).count() * 20 < moved.len(), "{}", greatest(moved));
}

#[test]
fn a_show_that_outgrows_the_adapter_moves_to_the_cpu() {
    let (mut player, _) = with_lifeline("hero", |gpu| gpu.limits.max_storage_buffer_binding_size = 1 << 20);
    player.run(10).unwrap();
    assert_eq!(player.engine.backend_name(), "gpu");
    change(&mut player, "hero field.packets=100000", [800, 600]);
    player.run(1).unwrap();
    assert!(Image::of(&mut player).inked() > 100_000 && player.engine.backend_name() == "cpu");
}

#[cfg(target_os = "linux")]
mod in_a_window {
    use std::{fs, path::Path, process::Command};

    use super::*;
    use crate::desktop::*;

    /// Gives a command two software adapters, and no others. The loader would notice the same library twice.
    fn with_two_adapters(folder: &Folder, command: &mut Command) {
        let driver: serde_json::Value = serde_json::from_slice(&software_driver()).unwrap();
        let library = driver["ICD"]["library_path"].as_str().unwrap();
        let library = Path::new("/usr/lib").join(format!("{}-linux-gnu", std::env::consts::ARCH)).join(library);
        for name in ["first", "second"] {
            fs::copy(&library, folder.path(&format!("{name}.so"))).unwrap();
            let mut manifest = driver.clone();
            manifest["ICD"]["library_path"] = format!("./{name}.so").into();
            folder.write(&format!("{name}.json"), manifest.to_string());
        }
        command.env("VK_ICD_FILENAMES", "./first.json:./second.json").env_remove("VK_DRIVER_FILES");
    }

    #[test]
    fn every_failure_leaves_a_moving_picture() {
        let desktop = Desktop::x11();
        for failure in ["build", "limits", "nonsense", "configure", "stale", "lost"] {
            let app = desktop.open(&format!("--size 400x300 {AUTO} --drill={failure}"));
            until("the failure is noticed", || app.log().contains("the CPU engine").then_some(()));
            let window = app.window();
            // An adapter that has worked is worth another try.
            let backend = if ["stale", "lost"].contains(&failure) { "gpu" } else { "cpu" };
            app.when("it has settled on an engine", |it| it["backend"] == backend);
            let first = app.shows("it is drawn", |image| image.inked() > 10_000);
            app.shows("it moves", |image| *image != first);
            assert!(app.keeps_drawing()["backend"] == backend && app.window() == window, "{failure}");
            assert_eq!(app.log().matches("the CPU engine").count(), 1, "{failure}");
            app.signal("TERM");
            app.exits_cleanly();
        }
    }

    #[test]
    fn the_next_adapter_takes_over_from_one_that_cannot_build_or_present() {
        let desktop = Desktop::x11();
        for failure in ["build", "configure"] {
            let mut command = desktop.tool(&PROGRAM, &format!("--size 400x300 --backend gpu --drill={failure}"));
            with_two_adapters(&desktop.folder, &mut command);
            let app = desktop.start(command);
            app.when("a GPU engine draws", |it| it["backend"] == "gpu" && it["frames"].as_u64() > Some(0));
            app.shows("it is drawn", |image| image.inked() > 10_000);
            assert_eq!(app.log().matches("the graphics device failed").count(), 1, "{failure}");
        }
    }
}
