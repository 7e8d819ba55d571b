//! The engines against each other, and each against itself however the work is cut up.

use glyphloom::{
    Player, Viewport,
    internals::{
        Bench, CpuEngine, Encoding, Engine, Region, Setup, Stage, compare::compare, presets, synthetic::Gesture,
    },
};
use proptest::prelude::*;

use crate::support::*;

fn assert_agree(stage: Stage, cpu: Engine, name: &str) {
    let mut player = Player::on(stage, cpu);
    let mut other = engine("gpu");
    for gesture in Gesture::ALL {
        let report = compare(gesture, &mut player, &mut other, false).unwrap();
        assert!(report.passes(), "{name}, {gesture:?}: {report:?}");
    }
}

#[test]
fn every_preset() {
    for preset in presets::names() {
        assert_agree(stage(preset, [1283, 719], Setup::default()), Engine::cpu(), preset);
    }
}

#[test]
fn every_simd_level_at_awkward_sizes_and_scales() {
    for level in levels() {
        for (recipe, width, height, scale) in [
            ("hero field.readout=true cloth.columns=33 cloth.rows=7", 641, 333, 1.0),
            ("swarm cells.digits=0🍊 cells.calm=🍋", 333, 200, 1.0),
            ("paper field.packets=1001 cloth.columns=31 cloth.rows=10", 1013, 701, 1.75),
            ("flag field.enabled=true mark.enabled=true fabric.texture=woven fabric.back=gold", 431, 277, 1.3),
            ("curtain cloth.columns=65 cloth.rows=17 field.enabled=true", 517, 259, 0.6),
        ] {
            let viewport = Viewport::new(width, height).unwrap().scaled(scale).unwrap();
            let (stage, cpu) =
                (Stage::new(show(recipe), viewport, Setup::default()).unwrap(), CpuEngine::at_level(level));
            assert_agree(stage, cpu.into(), &format!("{recipe} at {level:?}"));
        }
    }
}

#[test]
fn the_thinnest_cloths_and_one_cut_into_strips() {
    for grid in [
        "1 cloth.rows=1",
        "1 cloth.rows=30",
        "40 cloth.rows=1",
        "2 cloth.rows=2",
        "131 cloth.rows=203",
        "700 cloth.rows=9 cloth.passes=3",
        "70 cloth.rows=90 cloth.passes=37",
    ] {
        let recipe = format!("curtain field.enabled=true cloth.columns={grid}");
        assert_agree(stage(&recipe, [400, 300], Setup::default()), Engine::cpu(), &recipe);
    }
}

#[test]
fn every_way_to_pin_and_dress_a_fabric() {
    for settings in [
        "banner cloth.pins=corners fabric.texture=paper light.colour=orange light.angle=130",
        "banner cloth.pins=rings cloth.gather=1 text.words=🧵ab text.colour_by=word",
        "banner cloth.pins=edges cloth.passes=5 palette=white,black",
        "banner cloth.colour=none background=white ink.colour=navy",
        "banner cloth.columns=1 cloth.rows=1 cloth.cell_width=400 cloth.cell_height=400",
        "banner cloth.columns=150 cloth.rows=70 cloth.passes=7",
        "puzzle cloth.kind=fabric",
        "curtain cloth.pins=edges",
    ] {
        assert_agree(stage(settings, [560, 360], Setup::default()), Engine::cpu(), settings);
    }
}

#[test]
fn a_blank_picture_does_not_pass() {
    let mut player = player("cpu", "cloth cloth.enabled=false", [64, 64]);
    assert!(!compare(Gesture::Rest, &mut player, &mut engine("gpu"), false).unwrap().passes());
}

#[test]
fn the_thread_count_changes_no_bit() {
    let outcome = |recipe: &str, threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut player = Bench::new(player("cpu", recipe, [1283, 719])).unwrap().player;
            (state(&mut player), player.rgba().unwrap())
        })
    };
    for recipe in [
        "hero cloth.columns=151 cloth.rows=397 field.packets=9000 wind.strength=0.5",
        "banner cloth.columns=151 cloth.rows=120 wind.strength=0.03",
    ] {
        let alone = outcome(recipe, 1);
        for threads in [2, 3, 7] {
            assert!(outcome(recipe, threads) == alone, "{recipe}, {threads} threads");
        }
    }
}

#[test]
fn any_region_equals_that_crop_of_the_whole() {
    let recipes = ["hero field.readout=true", "flag field.enabled=true wind.strength=0.02"];
    for (backend, recipe) in BACKENDS.into_iter().flat_map(|backend| recipes.map(|recipe| (backend, recipe))) {
        let Player { mut stage, engine, .. } = Bench::new(player(backend, recipe, [640, 480])).unwrap().player;
        let (frame, engine) = (stage.frame(1.0).clone(), std::cell::RefCell::new(engine));
        let paint = |origin: [u32; 2], size: [u32; 2]| {
            let pixels = engine.borrow_mut().picture(&frame, Region { origin, size }, Encoding::Opaque).unwrap();
            Image::raw(size[0], bytemuck::cast_slice(&pixels))
        };
        let whole = paint([0, 0], [640, 480]);
        proptest!(seeded(24), |(x in 0..400u32, y in 0..300u32, width in 1..240u32, height in 1..180u32)| {
            let crop = whole.crop([x as usize, y as usize], [width as usize, height as usize]);
            prop_assert!(paint([x, y], [width, height]) == crop, "{recipe} on {backend}");
        });
    }
}

#[test]
fn a_tiled_render_equals_an_untiled_one() {
    let mut small = GPU.clone();
    small.limits.max_texture_dimension_2d = 333;
    let pictures = [&*GPU, &small].map(|gpu| {
        let stage = stage("hero mark.size=0.2 cloth.cell_height=8 cloth.cell_width=6", [1000, 700], Setup::default());
        let mut player = Player::on(stage, Engine::on(Some(gpu)).unwrap());
        player.run(30).unwrap();
        Image::of(&mut player)
    });
    pictures[1].assert_matches(&pictures[0], 0, "tiled");
}

#[test]
fn the_mark_has_no_seams() {
    for backend in BACKENDS {
        let recipe =
            "hero-classic field.enabled=false cloth.enabled=false mark.text=█ mark.tilt=20 mark.split_opacity=0";
        let mut player = player(backend, recipe, [900, 900]);
        for _ in 0..5 {
            player.run(17).unwrap();
            let inside = Image::of(&mut player).crop([330, 250], [240, 400]);
            assert!(inside.pixels[0][0] > 80 && inside.pixels.iter().all(|it| *it == inside.pixels[0]), "{backend}");
        }
    }
}

#[test]
fn a_state_survives_a_change_of_engine() {
    for preset in ["hero", "banner"] {
        let mut first = Bench::new(player("cpu", preset, [640, 360])).unwrap().player;
        let (before, mut gpu) = (state(&mut first), engine("gpu"));
        gpu.load(before.clone()).unwrap();
        first.engine = Engine::cpu();
        first.engine.load(gpu.state().unwrap()).unwrap();
        assert!(state(&mut first) == before, "{preset}");
    }
}
