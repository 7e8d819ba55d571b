//! Settings that change while a show runs, and snapshots of it.

use glyphloom::{
    Command, Edit, Event, Player, PointerId, Viewport,
    internals::{
        Clock, Setup, State,
        kernel::Stamp,
        schema::SCHEMA,
        settings::SETTINGS,
        synthetic,
        value::{Cost, Value},
    },
};

use crate::support::*;

const DAY_90: f64 = 90.0 * 86400.0;
const SIZE: [u32; 2] = [320, 200];
const SHOW: &str = "hero-classic cloth.columns=14 cloth.rows=6 field.font_size=10 field.packets=200 field.springs=0";
const STEPS: u32 = 300;
const PART: usize = 100;

fn on_day_90(recipe: &str) -> Player {
    let setup = Setup { clock: Clock { start: DAY_90, ..Clock::default() }, ..Setup::default() };
    let mut player = Player::on(stage(recipe, SIZE, setup), engine("cpu"));
    player.run(60).unwrap();
    player
}

/// All that could jump, after one more step.
struct Moment {
    state: State,
    tiles: Vec<u32>,
    mark: Stamp,
    gust_phase: f32,
    hot_step: u32,
    /// The mean level of each part of the picture, which a letter that moves a little does not change.
    light: Vec<f32>,
}

impl Moment {
    fn next(player: &mut Player) -> Self {
        synthetic::circle(player, 1);
        player.run(1).unwrap();
        let picture = Image::of(player);
        let level = |part: [usize; 2]| {
            let pixels = picture.crop(part.map(|at| at * PART), [PART; 2]).pixels;
            pixels.as_flattened().iter().map(|&channel| f32::from(channel)).sum::<f32>() / (3 * PART * PART) as f32
        };
        let frame = player.stage.last_frame();
        Self {
            tiles: player.engine.stamps(frame).unwrap().cells.iter().map(|cell| cell.tile()).collect(),
            gust_phase: frame.params.cloth.gust_phase,
            hot_step: frame.params.field.hot_step,
            mark: *mark(player).1.last().unwrap(),
            state: state(player),
            light: (0..SIZE[0] as usize / PART)
                .flat_map(|x| (0..SIZE[1] as usize / PART).map(move |y| [x, y]))
                .map(level)
                .collect(),
        }
    }

    /// The first thing that is too far from where it is in the other moment.
    fn jump_from(&self, other: &Self) -> Option<String> {
        let share = |count: usize, total: usize| count as f32 / total as f32;
        let tiles = self.tiles.iter().zip(&other.tiles).filter(|(a, b)| a != b).count();
        let particles = self.state.positions.iter().zip(&other.state.positions).map(|(a, b)| distance(*a, *b));
        let packets = self.state.packets.iter().zip(&other.state.packets);
        let leaping = packets.filter(|(a, b)| distance(a.at, b.at) > 4.0).count();
        let gusts = (self.gust_phase - other.gust_phase).abs();
        let measures = [
            ("cells", share(tiles, self.tiles.len()), 0.3),
            ("particles", greatest(particles), 5.0),
            ("packets", share(leaping, self.state.packets.len()), 0.15),
            ("mark's place", distance(self.mark.centre, other.mark.centre), 4.0),
            ("mark's size", distance(self.mark.axis, other.mark.axis), 0.003),
            ("mark's opacity", (self.mark.tint >> 24).abs_diff(other.mark.tint >> 24) as f32, 2.5),
            ("gusts", gusts.min(1.0 - gusts), 0.05),
            ("hot glyphs", f32::from(self.hot_step.abs_diff(other.hot_step) == 2), 0.5),
            ("light", greatest(self.light.iter().zip(&other.light).map(|(a, b)| (a - b).abs())), 10.0),
        ];
        measures.iter().find(|(_, found, most)| found > most).map(|(what, found, _)| format!("{what} by {found}"))
    }
}

/// A setting's value `share` of the way through its range. It is none for a setting that has no range.
fn along(key: &str, kind: &Value, share: f64) -> Option<String> {
    let rule = key.split('.').fold(&*SCHEMA, |table, name| &table["properties"][name]);
    let number = || Some(rule["minimum"].as_f64()? * (1.0 - share) + rule["maximum"].as_f64()? * share);
    let level = (share * 255.0) as u8;
    match kind {
        Value::Number(_) => Some(number().unwrap().min(rule["maximum"].as_f64()?).to_string()),
        Value::Whole(_) => Some(number().unwrap().round().to_string()),
        Value::Colour(_) | Value::Fill(_) => Some(format!("rgb({level}, {}, 90)", 255 - level)),
        Value::Palette(_) => Some(format!("rgb({level}, {level}, 90), rgb({}, 200, 0)", 255 - level)),
        _ => None,
    }
}

#[test]
fn every_live_setting_sweeps_its_range_on_day_90_with_no_jump_and_no_reset() {
    let mut player = on_day_90(SHOW);
    let threads = player.snapshot().unwrap();
    let fabric = on_day_90(&format!("{SHOW} {FABRIC}")).snapshot().unwrap();
    let mut jumps = Vec::new();
    let mut swept = 0;
    for setting in SETTINGS.iter().filter(|setting| setting.cost == Cost::Live) {
        let (key, kind) = (setting.key, (setting.read)(&player.stage.show.settings));
        let Some(least) = along(key, &kind, 0.0) else { continue };
        swept += 1;
        player.restore(if is_of_fabric(key) { &fabric } else { &threads }).unwrap();
        set(&mut player, key, least);
        player.run(1).unwrap();
        for step in 1..=STEPS {
            let before = player.snapshot().unwrap();
            let left_alone = Moment::next(&mut player);
            player.restore(&before).unwrap();
            let value = along(key, &kind, f64::from(step) / f64::from(STEPS)).unwrap();
            set(&mut player, key, &value);
            if let Some(jump) = Moment::next(&mut player).jump_from(&left_alone) {
                jumps.push(format!("{key} = {value}: {jump}"));
                break;
            }
        }
    }
    assert!(jumps.is_empty() && swept > 80, "{swept} swept: {jumps:#?}");
}

/// This is what the sweep would see if a phase were the time multiplied by its rate.
#[test]
fn a_rate_that_had_always_been_a_hair_higher_counts_as_a_jump() {
    let usual = Moment::next(&mut on_day_90(SHOW));
    for setting in ["noise.scroll=0.081", "noise.rotation=0.101", "mark.breath=1.5501", "wind.gust_speed=200.001"] {
        assert!(Moment::next(&mut on_day_90(&format!("{SHOW} {setting}"))).jump_from(&usual).is_some(), "{setting}");
    }
}

#[test]
fn a_live_edit_draws_what_a_show_that_began_with_it_does() {
    const LOOKS: [&str; 9] = [
        "background=#301848",
        "ink.colour=gold",
        "ink.left_colour=lime",
        "ink.rest_opacity=1",
        "mark.colour=teal",
        "cells.line_colour=orchid",
        "field.blend=ink",
        "field.opacity=2",
        "palette=ivory,navy,crimson",
    ];
    for backend in BACKENDS {
        for look in LOOKS {
            let (key, value) = look.split_once('=').unwrap();
            let mut players = [SHOW, &format!("{SHOW} {look}")].map(|recipe| player(backend, recipe, SIZE));
            let [before, expected] = players.each_mut().map(|player| {
                player.run(20).unwrap();
                Image::of(player)
            });
            assert!(Edit::parse(key, value).unwrap().is_live() && before != expected, "{look}");
            set(&mut players[0], key, value);
            Image::of(&mut players[0]).assert_matches(&expected, 0, &format!("live-{key}-{backend}"));
        }
    }
}

#[test]
fn a_snapshot_returns_to_the_same_future_through_edits_resizes_and_page_turns() {
    for backend in BACKENDS {
        let mut player = player(backend, "hero text.page_time=0.5 text.turn_time=0.5", [500, 300]);
        let grab = |x| Command::Input(Event::Point { id: PointerId::MOUSE, at: [x, 0.5], down: true });
        player.schedule([
            (10, grab(0.5)),
            (40, grab(0.8)),
            (45, Command::Edit(Edit::parse("noise.scroll", "1").unwrap())),
            (50, Command::Resize(Viewport::new(420, 330).unwrap())),
            (55, Command::Fade { to: 0.5, steps: 90 }),
        ]);
        player.run(35).unwrap();
        let (snapshot, present) = (player.snapshot().unwrap(), Image::of(&mut player));
        let future = |player: &mut Player| {
            player.run(70).unwrap();
            Image::of(player)
        };
        let expected = future(&mut player);
        player.apply(Command::Show(show("swarm").into())).unwrap();
        player.run(9).unwrap();

        player.restore(&snapshot).unwrap();
        Image::of(&mut player).assert_matches(&present, 0, &format!("restored-{backend}"));
        future(&mut player).assert_matches(&expected, 0, &format!("future-{backend}"));
        assert_eq!((player.tick(), expected.size()), (105, [420, 330]));

        let mut other = crate::support::player(if backend == "cpu" { "gpu" } else { "cpu" }, "field", [64, 64]);
        other.restore(&snapshot).unwrap();
        Image::of(&mut other).assert_mostly_matches(&present, 4, 0.002, &format!("moved-from-{backend}"));
    }
}

#[test]
fn a_command_that_fails_changes_nothing() {
    let mut player = player("cpu", SHOW, SIZE);
    player.run(20).unwrap();
    let before = Image::of(&mut player);
    for (key, value) in [("text.file", "absent.txt"), ("text.font", "No Such Family")] {
        assert!(player.apply(Command::Edit(Edit::parse(key, value).unwrap())).is_err(), "{key}");
        assert!(Image::of(&mut player) == before, "{key}");
    }
}
