//! Recordings of every format, whole and damaged, at their own size and at others.

use glyphloom::{
    Command, Edit, Event, Player, PointerId, Viewport,
    internals::{Recording, Setup},
};
use proptest::prelude::*;

use crate::support::*;

const TAKE: &str =
    "glyphloom-recording 1\n3 point 0 0.3 0.5 up\n9 point 0 0.4 0.5 down\n20 point 0 0.7 0.8 down\n40 lift 0\n";

fn events(recording: &Recording) -> Vec<(u64, Event)> {
    let event =
        |(tick, command): &(u64, Command)| if let Command::Input(it) = command { Some((*tick, *it)) } else { None };
    recording.commands.iter().filter_map(event).collect()
}

#[test]
fn a_recording_that_was_cut_off_still_plays() {
    let whole = events(&recording(TAKE).unwrap());
    assert_eq!(whole.len(), 4);
    assert_eq!(events(&recording(&format!("{TAKE}41 point 0 0.5")).unwrap()), whole);
    assert_eq!(events(&recording(&TAKE.replace('\n', "\r\n\n").replace(' ', "\t")).unwrap()), whole);
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    for (text, cause) in [
        (format!("{TAKE}41 jump\n"), "take:6"),
        (format!("{TAKE}1 solve\n"), "after a later"),
        (format!("{TAKE}41 set cloth.gravity 99\n"), "take:6: cloth.gravity"),
        (format!("{TAKE}41 set text.file \"diary.txt\"\n"), "cannot be in a recording"),
        (format!("{TAKE}41 canvas 0 0 1\n"), "take:6"),
        (TAKE.replace("ing 1", "ing 3"), "upgrade"),
    ] {
        let error = format!("{:#}", recording(&text).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

/// A hand grabs the cloth's corner, which a small error would miss, and the canvas changes while it holds on.
fn performance() -> (String, Player) {
    let mut player = player("cpu", "hero", [1280, 720]);
    player.start_recording(Default::default());
    let cloth = player.stage.last_frame().params.cloth;
    let corner = [0.0, (cloth.grid[1] - 1) as f32 * cloth.tether];
    for step in 0..60 {
        point_on_cloth(&mut player, [1280, 720], [corner[0] + 5.0 * step as f32, corner[1] - step as f32], true);
        match step {
            20 => player.apply(Command::Edit(Edit::parse("cloth.gravity", "0.4").unwrap())).unwrap(),
            50 => player.apply(Command::Resize(Viewport::new(1200, 750).unwrap())).unwrap(),
            _ => {}
        }
        player.run(1).unwrap();
    }
    (player.recorded().unwrap().clone(), player)
}

#[test]
fn a_replay_at_any_size_moves_every_particle_as_the_hand_did() {
    let (text, mut original) = performance();
    assert!(greatest(strays(&mut original)) > 5.0, "the hand missed");
    let take = recording(&text).unwrap();
    for [width, height] in [[1920, 1080], [333, 200], [1080, 1920], [3000, 600]] {
        let viewport = Viewport::new(width, height).unwrap();
        let mut replay = Player::playing(show("hero"), viewport, Setup::default(), Some(&take)).unwrap();
        replay.run(60).unwrap();
        assert!(state(&mut replay).positions == state(&mut original).positions, "{width}x{height}");
        assert_eq!(Image::of(&mut replay).size(), [width as usize, height as usize]);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_recording_returns_exactly_what_was_recorded(points in prop::collection::vec((any::<u32>(), [-4.0..5f32, 0.0..1f32], any::<bool>()), 0..9), words in "x\\PC{0,20}") {
        let mut sent: Vec<Event> = points.into_iter().map(|(id, at, down)| Event::Point { id: PointerId(id), at, down }).collect();
        sent.extend([Event::Lift(PointerId(3)), Event::Wheel(-0.1), Event::TurnPage(-2), Event::Solve]);
        let mut player = player("cpu", "field field.enabled=false", [32, 32]);
        player.apply(Command::Edit(Edit::parse("text.words", &words).unwrap())).unwrap();
        player.start_recording(Default::default());
        for event in &sent {
            player.input(*event);
            player.run(1).unwrap();
        }
        let take = recording(player.recorded().unwrap()).unwrap();
        prop_assert_eq!(events(&take), (0..).zip(sent).collect::<Vec<_>>());
        prop_assert_eq!(take.own_show(&show("hero"), &[]).unwrap().text, player.stage.show.text);
    }

    #[test]
    fn any_recording_is_refused_or_leaves_the_state_finite(lines in "([0-3] (point [0-2] (0.5|-1e38|1e38|nan|0) (0.4|3e38) (up|down)|lift 1|wheel -?3e38|page -?2147483647|solve|canvas (1|300) (1|9000) (0.25|4)|set cloth.(x|gravity|damping) (0|2|null)|fade (1|3e38) 0)\n){1,4}") {
        let Ok(take) = recording(&format!("glyphloom-recording 2\n{lines}")) else { return Ok(()) };
        let Ok(mut player) = Player::playing(show("hero"), Viewport::new(200, 120).unwrap(), Setup::default(), Some(&take)) else { return Ok(()) };
        if player.run(8).is_ok() {
            prop_assert!(greatest(strays(&mut player)) < 1e4 && Image::of(&mut player).size() == [200, 120]);
        }
    }
}
