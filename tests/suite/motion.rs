//! How the cloth, the packets and the pointers behave over time.

use std::collections::HashSet;

use glyphloom::{
    Event, Player, PointerId,
    internals::{Cell, Clock, Setup, kernel},
};

use crate::support::*;

const SIZE: [u32; 2] = [1280, 720];

fn assert_settles(player: &mut Player, name: &str) {
    player.input(Event::Lift(PointerId::MOUSE));
    player.run(1800).unwrap();
    let (stray, state) = (greatest(strays(player)), state(player));
    let tether = player.stage.last_frame().params.cloth.tether;
    let sag = greatest((0..).zip(&state.positions).map(|(index, at)| (at[1] - (index / 88) as f32 * tether).abs()));
    assert!(stray < 0.05 && sag < 0.5, "{name}: {stray} cells astray, and {sag} px out of row");
}

#[test]
fn every_glyph_returns_after_a_stirring_or_a_drag() {
    for backend in BACKENDS {
        let (mut player, mut random) = (player(backend, "cloth", SIZE), fastrand::Rng::with_seed(2));
        for step in 0..500 {
            let (sine, cosine) = (step as f32 * 0.13).sin_cos();
            point_on_cloth(
                &mut player,
                SIZE,
                [540.0 + 400.0 * cosine, 260.0 + 250.0 * sine * random.f32()],
                step % 90 > 50,
            );
            player.run(1).unwrap();
        }
        assert!(greatest(strays(&mut player)) > 5.0);
        assert_settles(&mut player, backend);

        // The top left pin, carried across everything and far beyond the hem.
        for step in 0..=300 {
            point_on_cloth(&mut player, SIZE, [step as f32 * 5.0, step as f32 * 4.0], true);
            player.run(1).unwrap();
        }
        assert!(distance(state(&mut player).positions[0], [1500.0, 1200.0]) < 0.01, "{backend}");
        assert_settles(&mut player, backend);
    }
}

#[test]
fn a_crowd_leaves_no_glyph_whirling() {
    let mut random = fastrand::Rng::with_seed(1);
    for preset in ["hero hand.every=0", "curtain"].repeat(12) {
        let mut player = player("cpu", &format!("{preset} wind.strength=0"), SIZE);
        for finger in (0..6).cycle().take(270) {
            player.input(Event::Point { id: PointerId(finger), at: [random.f32(), random.f32()], down: random.bool() });
            player.run(3).unwrap();
        }
        (0..6).for_each(|finger| player.input(Event::Lift(PointerId(finger))));
        player.run(1800).unwrap();
        assert!(greatest(strays(&mut player)) < 0.05, "{preset}");
    }
}

/// How far a dragged particle moves in its fastest step after release, in a cloth with no tethers that is relaxed
/// one link after another.
fn untethered_release(held: usize, path: impl Iterator<Item = Option<[f32; 2]>>) -> f32 {
    let cell = [1080.0 / 87.0, 480.0 / 39.0];
    let mut at: Vec<[f32; 2]> =
        (0..88 * 40).map(|it| [(it % 88) as f32 * cell[0], (it / 88) as f32 * cell[1] * 1.1]).collect();
    let (mut before, mut fastest) = (at.clone(), 0.0f32);
    for hand in path {
        for particle in 88..at.len() {
            let next = [0, 1].map(|axis| {
                at[particle][axis] + (at[particle][axis] - before[particle][axis]) * 0.99 + 0.18 * axis as f32
            });
            before[particle] = std::mem::replace(&mut at[particle], next);
        }
        at[held] = hand.unwrap_or(at[held]);
        for a in (0..10).flat_map(|_| (0..88).flat_map(|column| (column..88 * 40).step_by(88))) {
            let links = [
                (a + 88, cell[1] * 0.02, cell[1] * 1.1, a < 88 * 39),
                (a + 1, cell[0] * 0.6, cell[0] * 4.0, a % 88 < 87),
            ];
            for (b, least, most, _) in links.into_iter().filter(|link| link.3) {
                let span = distance(at[a], at[b]).max(1e-9);
                let by = [0, 1].map(|axis| (at[b][axis] - at[a][axis]) * (span.clamp(least, most) - span) / span / 2.0);
                for (end, sign) in
                    [(a, -1.0), (b, 1.0)].into_iter().filter(|(end, _)| *end >= 88 && (hand.is_none() || *end != held))
                {
                    at[end] = [0, 1].map(|axis| at[end][axis] + sign * by[axis]);
                }
            }
        }
        fastest = if hand.is_none() { fastest.max(distance(at[held], before[held])) } else { 0.0 };
    }
    fastest
}

#[test]
fn a_released_cloth_is_not_snapped_back_by_its_tethers() {
    for (row, pull) in [(39, [0.0, 300.0]), (20, [500.0, 200.0]), (5, [-100.0, 600.0])] {
        let (held, start) = (row * 88 + 44, [44.0 * 1080.0 / 87.0, row as f32 * 528.0 / 39.0]);
        let path = (0..150).map(|step| {
            (step < 120).then(|| [0, 1].map(|axis| start[axis] + pull[axis] * (step as f32 / 60.0).min(1.0)))
        });
        let allowed = 1.5 * untethered_release(held, path.clone());
        for backend in BACKENDS {
            let (mut player, mut fastest) = (player(backend, "cloth cloth.push_strength=0", SIZE), 0.0f32);
            for hand in path.clone() {
                match hand {
                    Some(hand) => point_on_cloth(&mut player, SIZE, hand, true),
                    None => player.input(Event::Lift(PointerId::MOUSE)),
                }
                player.run(1).unwrap();
                let state = state(&mut player);
                assert!(hand.is_none_or(|hand| distance(hand, state.positions[held]) < 0.01));
                fastest = if hand.is_none() {
                    fastest.max(distance(state.positions[held], state.motions[held].previous))
                } else {
                    0.0
                };
            }
            println!("{backend}: row {row} leaves at {:.2} of the untethered speed", fastest / allowed * 1.5);
            assert!(fastest > 1.0 && fastest <= allowed, "{backend}: {fastest} px in a step, against {allowed}");
        }
    }
}

#[test]
fn a_long_cloth_hangs_at_the_same_length() {
    let mut player = player("cpu", "cloth cloth.columns=4 cloth.rows=1280 wind.strength=0.000001", SIZE);
    player.run(600).unwrap();
    let hem = state(&mut player).positions[4 * 1279][1];
    assert!((hem / (1279.0 * 480.0 / 39.0) - 1.1).abs() < 0.001, "{hem}");
}

#[test]
fn packets_are_still_spread_out_after_an_hour() {
    let distinct = |backend, recipe, start, steps| {
        let setup = Setup { clock: Clock { start, ..Clock::default() }, ..Setup::default() };
        let mut player = Player::on(stage(recipe, [1710, 930], setup), engine(backend));
        player.run(steps).unwrap();
        state(&mut player)
            .packets
            .iter()
            .map(|it| [it.at[0] as u32 / 10, it.at[1] as u32 / 17])
            .collect::<HashSet<_>>()
            .len()
    };
    // A packet remembers one life, so the hour's last minute tells as much as all of it.
    let counts = [distinct("cpu", "field", 0.0, 216_000), distinct("gpu", "field", 3540.0, 3600)];
    println!("distinct cells: {counts:?}");
    assert!(counts.iter().all(|count| *count >= 75), "{counts:?}");
    assert!(distinct("cpu", "field field.packet_lifetime=0", 0.0, 216_000) < 45);
}

#[test]
fn late_days_move_as_smoothly_as_the_first() {
    let changes = |start: f64| {
        let setup = Setup { clock: Clock { start, ..Clock::default() }, ..Setup::default() };
        let mut player = Player::on(stage("field field.packets=0 pointer.autopilot=false", SIZE, setup), engine("cpu"));
        let mut cells = || {
            player.run(1).unwrap();
            state(&mut player);
            player.engine.stamps(player.stage.last_frame()).unwrap().cells
        };
        // Long enough for both layers and the rotation to wrap.
        let frames: Vec<Vec<Cell>> = (0..3900).map(|_| cells()).collect();
        let changed = |pair: &[Vec<Cell>]| pair[0].iter().zip(&pair[1]).filter(|(a, b)| a.tile() != b.tile()).count();
        frames.windows(2).map(changed).fold((usize::MAX, 0), |(least, most), count| (least.min(count), most.max(count)))
    };
    let (_, usual) = changes(0.0);
    for day in [7.0, 90.0, 365.0] {
        let (least, most) = changes(day * 86_400.0);
        assert!(least > 0 && most < 2 * usual, "day {day}: {least} to {most} cells change in a step, against {usual}");
    }
}

#[test]
fn the_hero_breathes_in_a_faint_wind() {
    for size in [[1920, 1080], [1080, 1920], [3440, 1440], SIZE] {
        let (mut player, mut widest) = (player("cpu", "hero hand.every=0", size), 0.0f32);
        for _ in 0..600 {
            player.run(30).unwrap();
            let strays = strays(&mut player);
            assert!(strays.iter().filter(|it| **it < 0.5).count() as f64 >= 0.95 * strays.len() as f64, "{size:?}");
            widest = widest.max(greatest(strays));
        }
        assert!(widest > 0.2, "{size:?}: {widest}");
    }
}

#[test]
fn a_held_vortex_winds_the_cloth_and_the_autopilot_never_touches_it() {
    for backend in BACKENDS {
        let mut player =
            player(backend, "hero hand.every=0 wind.strength=0 cloth.grab_radius=0 cloth.push_strength=0", SIZE);
        player.run(200).unwrap();
        assert!(greatest(strays(&mut player)) < 1e-3);
        point_on_cloth(&mut player, SIZE, [440.0, 250.0], true);
        player.run(200).unwrap();
        assert!(greatest(strays(&mut player)) > 2.0);
    }
}

#[test]
fn a_parked_pointer_stops_pushing_and_yields_to_the_autopilot() {
    let mut player = player("cpu", "hero", SIZE);
    let mut lead_after = |steps: u32, jitter: f32| -> (kernel::Pointer, usize) {
        for step in 0..steps {
            point_on_cloth(&mut player, SIZE, [100.0 + jitter * (step % 2) as f32, 100.0], false);
            player.run(1).unwrap();
        }
        (player.stage.frame(1.0).pointers()[0], player.stage.pointers.live_count())
    };
    assert_eq!(lead_after(1, 0.0).0.push, 0.0);
    lead_after(2, 50.0);
    let (parked, _) = lead_after(1, 0.0);
    assert_eq!(parked.push, 1.0);
    assert!(matches!(lead_after(20, 1.5), (pointer, 1) if pointer.push == 0.0));
    assert!(matches!(lead_after(120, 1.5), (pointer, 1) if distance(pointer.centre, parked.at) < 2.0));
    assert!(
        matches!(lead_after(170, 1.5), (pointer, 0) if pointer.push == 0.0 && distance(pointer.centre, parked.at) > 50.0)
    );
}

#[test]
fn thirty_two_pointers_each_grab_and_more_are_ignored() {
    for backend in BACKENDS {
        let mut player = player(backend, "cloth", SIZE);
        for finger in 0..40 {
            player.input(Event::Point { id: PointerId(finger), at: [0.1 + finger as f32 * 0.02, 0.5], down: true });
        }
        player.run(2).unwrap();
        let held: HashSet<u32> = state(&mut player).holds.bids.iter().map(|bid| bid & kernel::PARTICLE_MASK).collect();
        assert!(held.len() == 32 && !held.contains(&0), "{backend}");
    }
}

#[test]
fn reduced_motion_stills_the_cloth_and_the_mark_and_halves_the_packets() {
    let mut player = player("cpu", "hero reduced_motion=true field.enabled=false", SIZE);
    let before = Image::of(&mut player);
    point_on_cloth(&mut player, SIZE, [300.0, 200.0], true);
    player.input(Event::Wheel(1.0));
    player.run(50).unwrap();
    Image::of(&mut player).assert_matches(&before, 0, "reduced");
    assert!(player.stage.is_still());

    let [usual, reduced] =
        ["field", "field reduced_motion=true"].map(|it| stage(it, SIZE, Setup::default()).last_frame().params.field);
    assert_eq!((usual.speed, usual.cooling / 32), (reduced.speed * 2.0, reduced.cooling / 16));
}

#[test]
fn the_mark_leans_splits_and_follows_the_wheel() {
    let mut player = player("cpu", "hero", SIZE);
    let mut coats_after = |event| {
        player.input(event);
        player.run(100).unwrap();
        mark(&mut player).1
    };
    let point = |at| Event::Point { id: PointerId::MOUSE, at, down: false };
    let (left, over) = (coats_after(point([0.0, 0.5])), coats_after(point([0.55, 0.5])));
    assert!(left[2].centre[0] < 635.0 && left[2].axis[1] < -0.03 && over[2].centre[0] > 640.0);
    assert!(over[1].centre[0] - over[0].centre[0] > 2.0 * (left[1].centre[0] - left[0].centre[0]));
    let lifted = coats_after(Event::Wheel(5.0));
    assert!((lifted[2].centre[1] - 324.0).abs() < 2.0 && lifted[2].tint >> 24 < over[2].tint >> 25);
}

#[test]
fn a_short_soak_passes() {
    let folder = Folder::new();
    assert!(folder.says("soak --steps 20000 --size 960x540 --backend cpu").contains("finite"));
    assert!(folder.says("soak flag --steps 5000 --size 960x540 --backend cpu").contains("faces front"));
    assert!(folder.says("soak --steps 1000 --size 320x240 --backend gpu").contains("finite"));
}
