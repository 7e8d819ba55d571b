//! Both engines against values that a JavaScript implementation computed in double precision.

use std::sync::LazyLock;

use glyphloom::{
    Event, Player, PointerId,
    internals::{Clock, Engine, Frame, Setup, kernel, phantom, settings},
};
use serde_json::Value;

use crate::support::*;

static VECTORS: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(include_str!("../data/vectors.json")).unwrap());

fn cases(list: &Value) -> &[Value] {
    list.as_array().filter(|list| !list.is_empty()).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn pair(value: &Value) -> [f32; 2] {
    [0, 1].map(|axis| number(&value[axis]) as f32)
}

/// The field's vector in a cell, read from how far a packet there moves.
fn vector_in(engine: &mut Engine, frame: &Frame, cell: [f64; 2]) -> [f32; 2] {
    const SPEED: f32 = 50.0;
    let mut frame = frame.clone();
    let field = &mut frame.params.field;
    (field.packets, field.life, field.speed, field.size) = (1, 0, SPEED, [1024.0; 2]);
    let start = [0, 1].map(|axis| (cell[axis] as f32 + 0.5) * field.cell[axis]);
    engine.stamp(&frame).unwrap();
    let mut state = engine.state().unwrap();
    state.packets[0].at = start;
    engine.load(state).unwrap();
    engine.step(&frame).unwrap();
    let end = engine.state().unwrap().packets[0].at;
    [0, 1].map(|axis| end[axis] - start[axis]).map(|moved| (moved - (moved / 1024.0).round() * 1024.0) / SPEED)
}

#[test]
fn noise() {
    // With these settings every vector points right, and is as long as the fine layer's value.
    let recipe = "field noise.turns=0 noise.rotation=0 noise.strength=0 noise.strength_gain=1 pointer.autopilot=false";
    for backend in BACKENDS {
        let Player { mut stage, mut engine, .. } = player(backend, recipe, [800, 340]);
        for case in cases(&VECTORS["noise"]) {
            let mut frame = stage.frame(1.0).clone();
            frame.lattice.forget();
            frame.lattice.place(&mut frame.params.flow, [[number(&case["x"]), number(&case["y"])]; 2], 0);
            let flow = &mut frame.params.flow;
            if case["seed"] == 1 {
                flow.fine = flow.coarse;
            }
            flow.fine.frequency = 0.0;
            let value = vector_in(&mut engine, &frame, [0.0, 0.0])[0];
            assert!((f64::from(value) - number(&case["value"])).abs() < 1e-6, "{backend}: {value} for {case}");
        }
    }
}

#[test]
fn field() {
    for (backend, case) in
        BACKENDS.into_iter().flat_map(|it| cases(&VECTORS["field"]).iter().map(move |case| (it, case)))
    {
        let pointer = |name: &str| number(&case["pointer"][name]) as f32;
        let clock = Clock { start: number(&case["t"]), ..Clock::default() };
        let setup = Setup {
            clock,
            pointer: Some(([pointer("sx"), pointer("sy")], case["pointer"]["down"] == true)),
            ..Setup::default()
        };
        let size = ["width", "height"].map(|side| number(&case[side]) as u32);
        let (mut frame, mut engine) = (stage("field field.packets=0", size, setup).frame(1.0).clone(), engine(backend));
        frame.params.pointers[0].wind = [pointer("vx"), pointer("vy")].map(|speed| speed * 0.0025);
        engine.stamp(&frame).unwrap();
        let (cells, stride) = (engine.stamps(&frame).unwrap().cells, frame.params.field.stride as usize);

        let (mut same, mut total) = (0, 0);
        for (row, (glyphs, tints)) in cases(&case["glyphs"]).iter().zip(cases(&case["tints"])).enumerate() {
            for (cell, expected) in
                cells[row * stride..].iter().zip(glyphs.as_str().unwrap().chars().zip(tints.as_str().unwrap().chars()))
            {
                let tint = match cell.tile() {
                    kernel::TILE_CALM => '0',
                    kernel::TILE_LINE..kernel::TILE_STRONG => '1',
                    _ => '2',
                };
                same += u32::from((frame.cells().unwrap().letters[cell.tile() as usize], tint) == expected);
                total += 1;
            }
        }
        assert_eq!(total, frame.glyph_count());
        assert!(f64::from(same) >= 0.995 * f64::from(total), "{backend}: {same} of {total} at t = {}", case["t"]);

        for sample in cases(&case["samples"]) {
            let cell = ["column", "row"].map(|axis| number(&sample[axis]));
            let alpha = f64::from(cells[cell[1] as usize * stride + cell[0] as usize].opacity());
            assert!((alpha - number(&sample["alpha"])).abs() < 3e-5, "{backend}: alpha {alpha} for {sample}");
            let vector = vector_in(&mut engine, &frame, cell);
            assert!(distance(vector, pair(&sample["vector"])) < 2e-5, "{backend}: {vector:?} for {sample}");
        }
    }
}

/// One step of a two-by-two cloth whose tethers are slack, with its particles placed by hand.
fn step_from(backend: &str, places: [([f32; 2], [f32; 2]); 4], adjust: impl Fn(&mut kernel::Params)) -> Vec<[f32; 2]> {
    let mut player = player(backend, "cloth cloth.columns=2 cloth.rows=2 cloth.passes=1", [64, 64]);
    let (mut state, mut frame) = (state(&mut player), player.stage.step().clone());
    for (particle, (at, previous)) in places.into_iter().enumerate() {
        (state.positions[particle], state.motions[particle].previous) = (at, previous);
    }
    state.holds.slack = 1e4;
    let cloth = &mut frame.params.cloth;
    (frame.cloth_moves, cloth.origin, cloth.down_band, cloth.across_band) = (true, [0.0; 2], [0.0, 1e4], [0.0, 1e4]);
    adjust(&mut frame.params);
    player.engine.load(state).unwrap();
    player.engine.step(&frame).unwrap();
    player.engine.state().unwrap().positions
}

#[test]
fn pushes() {
    for backend in BACKENDS {
        for case in cases(&VECTORS["cloth"]["push"]) {
            let next = step_from(backend, [(pair(&case["pos"]), pair(&case["old"])); 4], |params| {
                (params.pointer_count, params.pointers[0].at, params.pointers[0].push) =
                    (1, pair(&case["pointer"]), 1.0);
            });
            assert!(distance(next[2], pair(&case["next"])) < 1e-5, "{backend}: {:?} for {case}", next[2]);
        }
    }
}

#[test]
fn link_corrections() {
    for backend in BACKENDS {
        for case in cases(&VECTORS["cloth"]["relax"]) {
            let ([a, b], pinned) =
                (["a", "b"].map(|end| (pair(&case[end]), pair(&case[end]))), case["a_pinned"] == true);
            // A pinned end is the top of a link down. Two free ends are the lower link across.
            let next = step_from(backend, if pinned { [a, a, b, b] } else { [a, a, a, b] }, |params| {
                let band = if pinned { &mut params.cloth.down_band } else { &mut params.cloth.across_band };
                (*band, params.cloth.gravity) = (["min", "max"].map(|bound| number(&case[bound]) as f32), 0.0);
            });
            let ends = if pinned { [next[0], next[2]] } else { [next[2], next[3]] };
            let error = distance(ends[0], pair(&case["next_a"])) + distance(ends[1], pair(&case["next_b"]));
            assert!(error < 1e-5, "{backend}: {ends:?} for {case}");
        }
    }
}

#[test]
fn hem_and_stroke() {
    const SIZE: [u32; 2] = [1280, 720];
    for backend in BACKENDS {
        let mut player = player(backend, "cloth", SIZE);
        // A pointer that moves far away keeps the cloth awake without touching it.
        for step in 0..600 {
            point_on_cloth(&mut player, SIZE, [step as f32 * 3.0, -500.0], false);
            player.run(1).unwrap();
        }
        let hem = state(&mut player).positions[39 * 88 + 44][1];
        assert!((hem - 528.0).abs() < 0.05, "{backend}: the hem is at {hem}");

        let mut swing = 0.0f32;
        for step in 0..300 {
            match step {
                ..60 => point_on_cloth(&mut player, SIZE, [200.0 + 11.0 * step as f32, 300.0], false),
                _ => player.input(Event::Lift(PointerId::MOUSE)),
            }
            player.run(1).unwrap();
            swing = swing.max(greatest(strays(&mut player)) * 1080.0 / 87.0);
        }
        let share = f64::from(swing) / number(&VECTORS["cloth"]["stroke"]["widest_swing"]);
        println!("{backend}: the widest swing is {swing} px");
        assert!((0.85..1.15).contains(&share), "{backend}: the widest swing is {swing}");
    }
}

#[test]
fn mark() {
    let mark = settings::Mark::default();
    for case in cases(&VECTORS["mark"]) {
        let pulse = Clock { start: number(&case["t"]), ..Clock::default() }.pulse(mark.breath, 0.0, 1.0);
        let pose = phantom::pose(&mark, pulse, number(&case["scroll"]), case["reduced"] == true);
        for (name, value) in [("drift", pose.drift), ("scale", pose.scale), ("opacity", pose.opacity)] {
            assert!((value - number(&case[name])).abs() < 1e-6, "{pose:?} for {case}");
        }
    }
}
