//! Each limit at its edge and just past it, and each setting at both ends of its range.

use glyphloom::{
    Event, Player, PointerId, Viewport,
    internals::{Setup, Stage, schema},
};

use crate::support::*;

#[test]
fn past_a_limit_the_refusal_names_it() {
    let folder = Folder::new();
    folder.write("long.txt", "word ".repeat((16 << 20) / 5) + "xy");
    folder.write("long.toml", "#".repeat((1 << 20) + 1));
    for (arguments, status, limit) in [
        ("--size 32769x10", 2, "32768"),
        ("--size 10x0", 2, "32768"),
        ("--set cloth.columns=2049 --set cloth.rows=2048", 1, "4194304"),
        ("--set field.packets=4194305", 2, "4194304"),
        ("field --size 32768x32768 --scale 0.5", 1, "16000000"),
        ("--scale 32 --set field.font_size=100", 1, "1024"),
        ("--text long.txt", 1, "16 MiB"),
        ("long.toml", 1, "1 MiB"),
    ] {
        folder.fails(&format!("render {arguments} --backend cpu -o out.png"), status, &[limit]);
    }
    #[cfg(unix)]
    for arguments in ["check --text /dev/zero", "check /dev/zero", "render --replay /dev/zero -o out.png"] {
        folder.fails(arguments, 1, &["limit"]);
    }
}

#[test]
fn at_a_limit_it_runs() {
    let folder = Folder::new();
    folder.write("long.txt", "word ".repeat((16 << 20) / 5) + "x");
    folder.write("word.txt", "w".repeat(16 << 20));
    folder.write("long.toml", "#".repeat(1 << 20));
    for backend in BACKENDS {
        for (arguments, size) in [
            ("field", [32768, 40]),
            ("field", [40, 32768]),
            ("hero", [11520, 4320]),
            ("curtain --set cloth.columns=2048 --set cloth.rows=2048", [300, 200]),
            ("field --set field.packets=4194304", [800, 200]),
            ("field --set field.font_size=4 --scale 0.25 --set cells.lines=████", [4000, 4000]),
            ("--text long.txt", [300, 200]),
            ("--text word.txt", [300, 200]),
            ("long.toml", [300, 200]),
        ] {
            let raw = folder
                .run(&format!("render {arguments} --size {}x{} --at 0.03s --backend {backend} -o -", size[0], size[1]));
            let image = Image::raw(size[0], &raw);
            assert_eq!(image.size(), size.map(|it| it as usize));
            let far_corner =
                image.crop(image.size().map(|side| side - side.min(200)), image.size().map(|side| side.min(200)));
            assert!(far_corner.inked() > 100, "{arguments} on {backend}");
        }
    }
}

#[test]
fn every_setting_runs_at_both_ends_of_its_range() {
    let threads = show("hero-classic field.readout=true cloth.least_columns=8");
    let fabric = show(&format!("banner {FABRIC} text.fit=false cloth.cell_width=50 cloth.cell_height=50"));
    let moves_fabric = |key: &&str| is_of_fabric(key) || key.starts_with("cloth.") || key.starts_with("wind.");
    let on_threads = schema::keys().filter(|key| !is_of_fabric(key)).map(|key| (key, &threads));
    let mut gpu = engine("gpu");
    let mut tried = 0;
    for (key, base) in on_threads.chain(schema::keys().filter(moves_fabric).map(|key| (key, &fabric))) {
        let rule = key.split('.').fold(&*schema::SCHEMA, |rule, name| &rule["properties"][name]);
        for end in ["minimum", "maximum"].into_iter().filter_map(|end| rule[end].as_f64()) {
            let stage = Stage::new(
                base.set(key, &end.to_string()).unwrap(),
                Viewport::new(240, 160).unwrap(),
                Setup::default(),
            );
            let mut player = Player::on(stage.unwrap(), engine("cpu"));
            for step in 0..if key == "field.packets" { 2 } else { 12 } {
                player.input(Event::Point {
                    id: PointerId::MOUSE,
                    at: [0.4 + 0.03 * step as f32, 0.5],
                    down: step > 4,
                });
                player.run(1).unwrap();
            }
            player.rgba().unwrap();
            gpu.load(state(&mut player)).unwrap();
            std::mem::swap(&mut player.engine, &mut gpu);
            player.run(1).unwrap();
            player.rgba().unwrap();
            let state = state(&mut player);
            let places = state.positions.iter().chain(state.packets.iter().map(|packet| &packet.at));
            assert!(places.flatten().chain(&state.depths).all(|part| part.is_finite()), "{key} = {end}");
            (gpu, tried) = (player.engine, tried + 1);
        }
    }
    assert!(tried > 200);
}
