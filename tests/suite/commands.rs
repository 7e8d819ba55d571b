//! The command line's promises: output, exit status and short errors.

use glyphloom::internals::presets;

use crate::support::*;

#[test]
fn help_lists_the_presets() {
    let help = Folder::new().says("--help");
    assert!(presets::names().all(|preset| help.contains(&format!("\n  {preset} "))));
}

#[test]
fn misuse_exits_with_two_and_failure_with_one() {
    let folder = Folder::new();
    for (arguments, status, mention) in [
        ("--bakend cpu", 2, "--backend"),
        ("render -o out.jpg", 2, ".png"),
        ("render -o out.png --size 100", 2, "1920x1080"),
        ("render -o out.png --at soon", 2, "12.5s"),
        ("render -o out.png --scale nan", 2, "0.25 to 32"),
        ("render -o out.png --pointer 1", 2, "X,Y"),
        ("render -o out.png --backend both", 2, "window and bench"),
        ("render -o out.svg --duration 2s", 2, "one frame"),
        ("render -o out.mp4 --duration 1s --frames 50..70", 2, "0..60"),
        ("render -o out.gif --fps 60", 2, "50"),
        ("--wall 2x1 --monitor 1", 2, "--monitor"),
        ("--output 1=100x100+32700+0", 2, "32768"),
        ("render -o out.png --text absent.txt", 1, "cannot read absent.txt"),
        ("render -o out.png --text .", 1, "cannot read ."),
        ("render -o absent/out.png", 1, "cannot write absent/out.png"),
        ("render -o out.png --reveal", 1, "no hidden message"),
        ("render -o out.png --adapter nonesuch", 1, "no adapter matches"),
        ("reveal hero", 1, "no hidden message"),
    ] {
        folder.fails(arguments, status, &[mention]);
    }
    assert_eq!(folder.names(), [""; 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_or_no_driver_it_says_what_to_do() {
    let folder = Folder::new();
    folder.fails("", 1, &["no display", "glyphloom render"]);
    let driverless = |arguments: &str| {
        let mut command = folder.command(arguments);
        command.env("VK_ICD_FILENAMES", "/absent").env("VK_DRIVER_FILES", "/absent");
        command
    };
    fails(&mut driverless("render --backend gpu -o out.png"), 1, &["no graphics adapter", "--backend cpu"]);
    fails(&mut driverless("compare"), 1, &["no graphics adapter"]);
    succeeds(&mut driverless("render --size 320x200 -o out.png"));
    assert!(folder.image("out.png").inked() > 5000);
}

#[test]
fn bench_prints_a_table_or_json() {
    let folder = Folder::new();
    assert!(folder.says("bench field --size 320x200 --frames 3 --backend cpu --threads 1").contains("1 thread\n"));
    let lines = folder.says("bench field --size 1024x768 --frames 3 --backend both --json");
    let results: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(results.len(), 2);
    for (result, backend) in results.iter().zip(BACKENDS) {
        assert!(
            result["backend"] == backend
                && result["glyphs"] == 4738
                && result["width"] == 1024
                && result["height"] == 768
        );
        assert!(["step_ms", "draw_ms", "frame_ms", "frame_p99_ms"].iter().all(|key| result[key].is_f64()));
    }
    let software = GPU.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
    assert_eq!(results[1]["adapter"].as_str().unwrap().contains("software"), software);
    assert!(results[0]["device_ms"].is_null());

    // Whether timestamps work is the driver's affair. The table must say one thing or the other.
    let table = folder.says("bench --size 320x200 --frames 3 --backend gpu");
    let passes = ["integrate", "relax", "move_packets", "cool_trails", "stamp_glyphs", "stamp_cells", "paint"];
    match results[1]["device_ms"].as_object() {
        Some(times) => assert!(times["paint"].as_f64() > Some(0.0) && passes.iter().all(|it| table.contains(it))),
        None => assert!(table.contains("device ms: unavailable"), "{table}"),
    }
}

#[test]
fn compare_writes_a_difference_and_fails_on_a_blank() {
    let folder = Folder::new();
    assert_eq!(folder.says("compare --size 320x200 -o difference.png").matches("  ok\n").count(), 4);
    assert_eq!(folder.image("difference.png").size(), [320, 200]);
    folder.fails("compare cloth --size 64x64 --set cloth.enabled=false", 1, &["blank"]);
}

#[test]
fn the_field_as_text_is_the_reference_grid() {
    let (folder, vectors) =
        (Folder::new(), serde_json::from_str::<serde_json::Value>(include_str!("../data/vectors.json")).unwrap());
    let expected: String = vectors["field"][1]["glyphs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{}\n", row.as_str().unwrap()))
        .collect();
    for backend in BACKENDS {
        folder.run(&format!(
            "render field --size 640x280 --start 12.5s --pointer 200,150,down --backend {backend} -o grid.txt"
        ));
        let grid = folder.text("grid.txt");
        assert!(
            grid.chars().count() == 1620 && grid.chars().zip(expected.chars()).filter(|(a, b)| a != b).count() <= 8
        );
    }
}

#[test]
fn doctor_and_completions_work() {
    let folder = Folder::new();
    let report = folder.says("doctor");
    assert!(
        ["Adapters\n  1: ", "Monitors", "faces are installed", "MP4 works", "awake"]
            .iter()
            .all(|it| report.contains(it)),
        "{report}"
    );
    assert!(
        ["bash", "zsh", "fish", "powershell"]
            .iter()
            .all(|shell| folder.says(&format!("completions {shell}")).contains("reduced-motion"))
    );
}
