//! WCAG 2.3.1: nothing that a preset does, and no score that passes `check`, flashes more than three times a second.

use glyphloom::{
    Backend, Event, Player, PointerId, Show, Viewport,
    internals::{FlashMeter, presets},
};

use crate::{sound::drums, support::*};

/// The greatest share of any view that flashes, in two and a half seconds.
fn flashing_share(preset: &str, mut act: impl FnMut(&mut Player, u32)) -> f64 {
    // The guideline's own screen, which is three times as fine as the one that `check` uses.
    let viewport = Viewport::new(1024, 768).unwrap();
    let (mut player, mut meter) =
        (Player::new(show(preset), viewport, Backend::Cpu).unwrap(), FlashMeter::new(viewport));
    let shares = (0..150).map(|step| {
        act(&mut player, step);
        player.run(1).unwrap();
        meter.measure(&player.rgba().unwrap())
    });
    shares.fold(0.0, f64::max)
}

#[test]
fn no_preset_flashes_to_loud_drums_at_180_beats_a_minute() {
    let folder = Folder::new();
    folder.write_sound("drums.wav", &drums(180.0, 8.0, 4.0));
    for preset in presets::names() {
        let show = Show::open(preset).unwrap().set("score.sound", folder.path("drums.wav").to_str().unwrap()).unwrap();
        let (share, second) = FlashMeter::worst_of(show, 480).unwrap();
        println!("{preset}: {share:.3}");
        assert!(share < FlashMeter::THRESHOLD, "{preset}: {share} of a view flashes at {second} s");
    }
}

#[test]
fn no_entrance_or_exit_flashes() {
    for preset in ["hero", "paper", "banner", "flag"] {
        for deed in ["gather", "drop", "blow-away"] {
            let (share, _) =
                FlashMeter::worst_of(written(&format!("extends = '{preset}'\n[[cue]]\nat = 0\ndo = '{deed}'")), 130)
                    .unwrap();
            assert!(share < FlashMeter::THRESHOLD, "{share} of a view flashes in {preset}'s {deed}");
        }
    }
}

#[test]
fn check_refuses_a_score_that_strobes_and_passes_a_slower_one() {
    let folder = Folder::new();
    let score = "version = 2\nextends = 'poem'\n[[drive]]\nsetting = 'background'\nby = 'sine'\nto = 'white'\nevery = ";
    folder.write("quick.toml", format!("{score} '0.25s'"));
    folder.write("slow.toml", format!("{score} '0.4s'"));
    folder.fails("check quick.toml", 1, &["flashes more than three times a second"]);
    assert!(folder.says("check slow.toml").contains("under WCAG's threshold"));
}

#[test]
fn no_preset_flashes_under_a_pointer_that_jitters_between_up_and_down() {
    for preset in presets::names() {
        for period in [1, 6] {
            let share = flashing_share(preset, |player, step| {
                let at = [0.5 + 0.001 * (step % 2) as f32, 0.5];
                player.input(Event::Point { id: PointerId::MOUSE, at, down: step / period % 2 == 0 });
            });
            println!("{preset}, every {period} steps: {share:.3}");
            assert!(share < 0.25, "{preset}: {share} of the view flashes when the button changes every {period} steps");
        }
    }
}

#[test]
fn a_strobe_is_caught() {
    assert!(flashing_share("paper", |player, step| player.stage.fade((step / 6 % 2) as f32, 0)) > 0.9);
}
