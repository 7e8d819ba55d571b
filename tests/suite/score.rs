//! Cues, drives, gestures, entrances, exits and the unseen hand.

use glyphloom::{Event, Heard, Player, PointerId, Viewport, internals::Stage};

use crate::support::*;

const CALM: &str = "extends = 'poem'\nwind.strength = 0\npalette = ['black', 'white', 'grey']\n";
const BUSY: &str = "extends = 'hero'\ntext.words = 'first words'\nscore = { length = '4s', bpm = 120 }\n\
    [[cue]]\nat = '0.2s'\ndo = 'stir'\n[[cue]]\nat = '2 beats'\nover = '1s'\nset = { ink.colour = 'gold' }\n\
    [[cue]]\nat = '1.5s'\nset = { text.words = 'other words' }\n[[cue]]\nat = '1 bar'\ndo = 'blow-away'\nlength = '0.6s'\n\
    [[cue]]\nat = '2.6s'\nset = { text.words = 'first words' }\ndo = 'gather'\nlength = '0.8s'\n\
    [[cue]]\nat = '2.6s'\nover = '1s'\nset = { ink.colour = '#f4f1ea' }\n\
    [[drive]]\nsetting = 'field.opacity'\nby = 'noise'\nto = 3\nevery = '2s'\n";

fn run_to(player: &mut Player, seconds: f64) -> &glyphloom::internals::Stage {
    player.run((seconds * 60.0).round() as u64 - player.tick()).unwrap();
    &player.stage
}

fn hover(player: &mut Player, at: [f32; 2]) {
    player.input(Event::Point { id: PointerId::MOUSE, at, down: false });
}

#[test]
fn a_cue_eases_a_number_switches_the_words_and_is_undone_by_the_next_lap() {
    let mut player = playing(&format!(
        "{CALM}text.words = 'one'\nscore = {{ length = '3 bars', bpm = 120 }}\n[[cue]]\nat = '2 beats'\nover = '2s'\nease = 'linear'\n\
         set = {{ 'wind.gust_speed' = 400, text.words = 'two' }}"
    ));
    let own = player.stage.show.settings.wind.gust_speed;
    for (second, share, words) in
        [(0.98, 0.0, "one"), (1.0, 0.0, "two"), (1.5, 0.25, "two"), (5.9, 1.0, "two"), (6.9, 0.0, "one")]
    {
        let Stage { playing, show, .. } = run_to(&mut player, second);
        assert!((playing.settings.wind.gust_speed - (own + share * (400.0 - own))).abs() < 1e-9, "at {second} s");
        assert_eq!((&*playing.settings.text.words, &*show.settings.text.words), (words, "one"), "at {second} s");
    }
}

#[test]
fn a_bad_cue_or_drive_names_its_file_line_and_key() {
    let folder = Folder::new();
    for (entry, mentions) in [
        ("[[cue]]\nat = 'soon'\ndo = 'sweep'", ["bad.toml:7", "cue.2.at", "such as"]),
        ("[[cue]]\nat = 1\ndo = 'swoop'", ["bad.toml:8", "cue.2.do", "sweep"]),
        ("[[cue]]\nat = 1\ndo = 'sweep'\nstrenght = 1", ["bad.toml:9", "cue.2.strenght", "`strength`"]),
        ("[[cue]]\nat = 1\nset = { ink.color = 'red' }", ["bad.toml:8", "cue.2.set.ink.color", "ink.colour"]),
        ("[[cue]]\nat = '2 bars'\ndo = 'gust'", ["bad.toml:7", "cue.2.at", "score.bpm"]),
        ("[[cue]]\ndo = 'gust'", ["bad.toml:6", "cue.2", "when"]),
        ("[[cue]]\nat = '1h'\nset = { text.font = 'No Such Face' }", ["bad.toml:8", "cue.2.set", "No Such Face"]),
        (
            "[[drive]]\nsetting = 'text.words'\nby = 'bass'\nto = 'x'",
            ["bad.toml:7", "drive.1.setting", "cannot be driven"],
        ),
        ("[[drive]]\nsetting = 'wind.strength'\nby = 'bass'\nto = 900", ["bad.toml:9", "drive.1.to", "900"]),
    ] {
        folder.write("bad.toml", format!("version = 2\nextends = 'poem'\n[[cue]]\nat = 0\ndo = 'stir'\n{entry}\n"));
        folder.fails("check bad.toml", 1, &mentions);
    }
}

#[test]
fn occasions_fire_their_cues_and_a_reset_undoes_a_solution() {
    let cue = |on: &str, speed: u32| format!("[[cue]]\non = '{on}'\nset = {{ wind.gust_speed = {speed} }}\n");
    let cues = [cue("arrive", 1), cue("leave", 2), cue("wrong", 3), cue("beat", 4)].concat();
    let mut player = playing(&format!(
        "extends = 'puzzle'\n{cues}[[cue]]\non = 'solved'\nat = '1s'\nset = {{ text.words = 'Look up' }}"
    ));
    let mut after = |event: Event, steps: u64| {
        player.input(event);
        player.run(steps).unwrap();
        (player.stage.playing.settings.wind.gust_speed, player.stage.playing.settings.text.words == "Look up")
    };
    assert_eq!(after(Event::Point { id: PointerId::MOUSE, at: [0.5; 2], down: false }, 3), (1.0, false));
    assert_eq!(after(Event::Lift(PointerId::MOUSE), 60), (1.0, false));
    assert_eq!(after(Event::Lift(PointerId::MOUSE), 200), (2.0, false));
    assert_eq!(after(Event::Wrong, 2), (3.0, false));
    assert_eq!(after(Event::Hear(Heard { is_beat: true, ..Heard::default() }), 2), (4.0, false));
    assert_eq!(after(Event::Solve, 30), (4.0, false));
    assert_eq!(after(Event::Wheel(0.0), 40), (4.0, true));
    assert_eq!(after(Event::Reset, 2), (4.0, false));
}

#[test]
fn a_drive_follows_the_microphone_up_quickly_and_down_slowly() {
    let mut player = playing(&format!(
        "{CALM}[[drive]]\nsetting = 'wind.gust_speed'\nby = 'bass'\nfrom = 0\nto = 100\nrelease = '1s'"
    ));
    let mut after = |levels: [u8; 4], steps: u64| {
        player.input(Event::Hear(Heard { levels, is_beat: false }));
        player.run(steps).unwrap();
        player.stage.playing.settings.wind.gust_speed.round()
    };
    assert_eq!([after([255, 0, 255, 255], 30), after([0, 255, 0, 0], 12), after([0; 4], 60)], [0.0, 100.0, 37.0]);
}

#[test]
fn each_gesture_moves_either_cloth_by_its_strength_and_then_it_settles() {
    for kind in ["threads", "fabric"] {
        for deed in ["sweep", "pluck", "stir", "gust"] {
            let [soft, hard] = [0.4, 1.5].map(|strength| {
                let mut player = playing(&format!(
                    "{CALM}cloth.kind = '{kind}'\n[[cue]]\nat = '4s'\ndo = '{deed}'\nstrength = {strength}"
                ));
                run_to(&mut player, 4.0);
                let rest = state(&mut player).positions;
                let mut stray = |second: f64| {
                    run_to(&mut player, second);
                    greatest(state(&mut player).positions.iter().zip(&rest).map(|(at, rest)| distance(*at, *rest)))
                };
                let (most, later) = (greatest([4.6, 4.9, 5.2, 5.5].map(&mut stray)), stray(20.0));
                assert!(later < 0.3 * most, "{deed} on {kind} leaves {later} of {most}");
                most
            });
            assert!(soft > 1.0 && hard > 1.3 * soft, "{deed} on {kind}: {soft} and {hard}");
        }
    }
}

#[test]
fn an_entrance_starts_from_nothing_and_an_exit_leaves_nothing_on_both_engines() {
    for kind in ["threads", "fabric"] {
        for exit in ["drop", "blow-away"] {
            let plain = format!("{CALM}cloth.kind = '{kind}'\n");
            let source = format!("{plain}[[cue]]\nat = '0.5s'\ndo = 'gather'\n[[cue]]\nat = '3s'\ndo = '{exit}'");
            let stage = Stage::new(written(&source), Viewport::new(640, 360).unwrap(), Default::default()).unwrap();
            let (mut cpu, mut gpu, mut plain) = (playing(&source), Player::on(stage, engine("gpu")), playing(&plain));
            for (second, wanted) in [(0.3, "gone"), (1.6, "flying"), (2.8, "here"), (3.7, "flying"), (5.0, "gone")] {
                let [cpu, gpu, plain] = [&mut cpu, &mut gpu, &mut plain].map(|player| {
                    run_to(player, second);
                    Image::of(player)
                });
                let seen = if cpu.weight() == 0.0 {
                    "gone"
                } else if cpu == plain {
                    "here"
                } else {
                    "flying"
                };
                assert_eq!(seen, wanted, "{kind}, {exit}, at {second} s");
                assert!(gpu.mean_gap(&cpu) < 0.3, "{kind}, {exit}, at {second} s: {}", gpu.mean_gap(&cpu));
            }
        }
    }
}

/// Where the hand pushes or holds in each of some steps.
fn path_of_the_hand(player: &mut Player, steps: u32) -> Vec<Option<[f32; 2]>> {
    let step = |_| {
        player.run(1).unwrap();
        let (seen, pointers) = (player.stage.pointers.live_count(), player.stage.last_frame().pointers());
        pointers.iter().filter(|it| it.push > 0.0 || it.grip != 0).nth(seen).map(|it| it.at)
    };
    (0..steps).map(step).collect()
}

#[test]
fn the_hand_comes_early_differs_each_time_and_leaves_time_to_read() {
    let path = path_of_the_hand(&mut playing("extends = 'hero'\npointer.autopilot = false"), 180 * 60);
    let visits: Vec<_> = path.split(Option::is_none).filter(|visit| !visit.is_empty()).collect();
    assert!(path[..200].iter().any(Option::is_some) && visits.len() >= 6, "{} visits", visits.len());
    assert!(path.iter().flatten().count() < path.len() / 5);
    assert!((1..visits.len()).all(|visit| !visits[..visit].contains(&visits[visit])));
}

#[test]
fn the_hand_yields_to_a_visitor_rests_under_reduced_motion_and_reveals_nothing() {
    const OFTEN: &str = "hand = { every = '4s', strength = 2 }\npointer.autopilot = false";
    let mut visited = playing(&format!("extends = 'hero'\n{OFTEN}"));
    assert!(path_of_the_hand(&mut visited, 170)[169].is_some());
    for moment in 0..30 {
        hover(&mut visited, [0.4 + 0.01 * moment as f32, 0.5]);
        assert_eq!(path_of_the_hand(&mut visited, 30)[29], None);
    }

    let mut calm = playing(&format!("extends = 'hero'\nreduced_motion = true\n{OFTEN}"));
    assert!(path_of_the_hand(&mut calm, 900).iter().all(Option::is_none));

    let mut puzzle = playing(&format!("extends = 'puzzle'\n{OFTEN}\n[[cue]]\nevery = '3s'\ndo = 'sweep'"));
    for _ in 0..200 {
        puzzle.run(9).unwrap();
        let zones: &[f32] = bytemuck::cast_slice(&puzzle.stage.frame(1.0).params.ink.zones);
        assert!(zones.iter().all(|light| *light == 0.0) && !puzzle.stage.found().contains(&true));
    }
    hover(&mut puzzle, [0.5; 2]);
    puzzle.run(60).unwrap();
    assert!(puzzle.stage.found().contains(&true) && puzzle.stage.found().contains(&false));
}

fn film(folder: &Folder, arguments: &str) -> Vec<Image> {
    let raw = folder.run(&format!("render {arguments} --size 320x180 --backend cpu -o -"));
    raw.chunks(320 * 180 * 4).map(|frame| Image::raw(320, frame)).collect()
}

#[test]
fn any_range_at_any_rate_gives_the_frames_of_the_whole() {
    let folder = Folder::new();
    folder.write("busy.toml", format!("version = 2\n{BUSY}"));
    folder.write("song.lrc", "[00:00.50]one\n[00:01.70]two\n[00:02.90]three");
    folder.write_sound("song.wav", &crate::sound::drums(130.0, 4.0, 1.0));
    for show in ["busy.toml", "lyrics --text song.lrc --set score.sound=song.wav"] {
        let show = &format!("{show} --duration 4s");
        let whole = film(&folder, show);
        assert_eq!(whole.len(), 240);
        assert!(film(&folder, &format!("{show} --frames 95..170")) == whole[95..170], "{show}");
        assert!(film(&folder, &format!("{show} --fps 20")).iter().eq(whole.iter().step_by(3)), "{show}");
        let odd = film(&folder, &format!("{show} --fps 23.976"));
        assert!(film(&folder, &format!("{show} --fps 23.976 --frames 41..60")) == odd[41..60], "{show}");
    }
}

#[test]
fn a_loop_closes_with_cues_drives_and_a_recording_in_it() {
    let folder = Folder::new();
    folder.write("busy.toml", format!("version = 2\n{BUSY}"));
    let stroke: String = (30..70).map(|step| format!("{step} point 0 {} 0.6 up\n", f64::from(step) / 100.0)).collect();
    folder.write("take.rec", format!("glyphloom-recording 2\n{stroke}70 lift 0\n"));
    for show in ["busy.toml", "busy.toml --replay take.rec", "banner --replay take.rec --duration 4s"] {
        let frames = film(&folder, &format!("{show} --loop"));
        let gap = |frame: usize| frames[frame % 240].mean_gap(&frames[(frame + 1) % 240]);
        let (join, beside) = (gap(239), [236, 237, 238, 240, 241, 242].map(gap).into_iter().fold(0.0, f64::max));
        assert!(frames.len() == 240 && join <= 1.2 * beside, "{show}: {join} at the join, and {beside} beside it");
    }
}

#[test]
fn the_examples_are_short_and_pass_their_check() {
    let folder = Folder::new();
    for name in ["story-loop", "sting", "lyric-video"] {
        let path = format!("{}/examples/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        assert!(std::fs::read_to_string(&path).unwrap().lines().count() < 25);
        assert_eq!(log(&succeeds(folder.command("check").arg(path))), "", "{name}");
    }
}
