//! The `/glyphloom/` addresses, and what survives when many messages arrive within a frame.

use rosc::OscArray;

use super::*;
use crate::remote::Value;
use crate::remote::contacts::TIMEOUT;
use crate::remote::fault::{self, Fault};

fn set(key: &str, value: Value) -> Command {
    Command::Set { key: key.into(), value }
}

fn pointer(x: f32, down: bool) -> Vec<u8> {
    osc!("/glyphloom/pointer", 1, x, 0.5, down)
}

#[test]
fn pointers_take_any_kind_of_number_from_any_port() {
    let mut rig = Rig::new();
    assert_eq!(rig.send(osc!("/glyphloom/pointer", 3, 0.25f32, 1)).states(), [([0.25, 1.0], false)]);
    assert_eq!(rig.send_from(2, osc!("/glyphloom/pointer", 3f32, 0.5f64, 0i64, 1f32)).states(), [([0.5, 0.0], true)]);
    assert!(rig.send_from(3, osc!("/glyphloom/lift", 3i64)).is_clear());
    assert!(!rig.send(pointer(0.1, true)).is_clear());
    assert!(rig.wait(TIMEOUT).is_clear());
}

#[test]
fn a_quick_tap_lasts_one_frame_and_asks_for_the_next() {
    for end in [osc!("/glyphloom/lift", 1), pointer(0.3, false)] {
        let mut rig = Rig::new();
        rig.send(pointer(0.1, false)).send(pointer(0.2, true)).send(end);
        assert_eq!((rig.states(), rig.wakes()), (vec![([0.2, 0.5], true)], 2));
        assert!(rig.states().iter().all(|(_, down)| !down));
        assert_eq!((rig.drain(), rig.wakes()), (vec![], 2));
    }
}

#[test]
fn a_quick_release_or_lift_is_not_lost() {
    let mut rig = Rig::new();
    rig.send(pointer(0.1, true)).drain();
    assert_eq!(rig.send(pointer(0.1, false)).send(pointer(0.9, true)).states(), [([0.1, 0.5], false)]);
    assert_eq!(rig.states(), [([0.9, 0.5], true)]);
    let events = rig.send(osc!("/glyphloom/lift", 1)).send(pointer(0.2, true)).drain();
    assert!(matches!(events[..], [Event::Lift(_), Event::Point { down: true, .. }]));
}

#[test]
fn settings_take_both_forms_of_address() {
    let array = OscType::Array(OscArray { content: vec![1.into(), 0.5.into()] });
    for (datagram, expected) in [
        (osc!("/glyphloom/set", "a.b", 0.1f32), Value::Number(0.1)),
        (osc!("/glyphloom/set/a/b", 7), Value::Number(7.0)),
        (osc!("/glyphloom/set/a/b", true), Value::Bool(true)),
        (osc!("/glyphloom/set", "a.b", "#ff0000"), Value::Text("#ff0000".into())),
        (osc!("/glyphloom/set", "a.b", 1, 0.5), Value::List(vec![1.0, 0.5])),
        (osc!("/glyphloom/set/a/b", array), Value::List(vec![1.0, 0.5])),
    ] {
        assert_eq!(Rig::new().send(datagram).commands(), [set("a.b", expected)]);
    }
}

#[test]
fn a_flood_leaves_the_latest_of_each_in_order() {
    let mut rig = Rig::new();
    for step in 1..=1000 {
        rig.send(osc!("/glyphloom/show", format!("show {step}"))).send(osc!("/glyphloom/set/a", step));
        rig.send(osc!("/glyphloom/text", format!("text {step}"))).send(osc!("/glyphloom/page"));
        rig.send(osc!("/glyphloom/page", -3f32)).send(pointer(step as f32 / 1000.0, true));
    }
    assert_eq!((rig.drain().len(), rig.wakes()), (1, 1));
    let (show, text) = (Command::Show("show 1000".into()), Command::Text("text 1000".into()));
    assert_eq!(rig.commands, [show, set("a", Value::Number(1000.0)), text, Command::TurnPage(-2000)]);
    assert_eq!(rig.xs(), [1.0]);
    assert_eq!(rig.send(osc!("/glyphloom/page")).send(osc!("/glyphloom/page", -1)).commands(), []);
}

#[test]
fn a_flood_of_keys_and_ids_is_bounded() {
    let mut rig = Rig::new();
    for step in 0..1000 {
        rig.send(osc!("/glyphloom/set", format!("key{step}"), 1)).send(osc!("/glyphloom/pointer", step, 0, 0));
    }
    assert_eq!(rig.send(osc!("/glyphloom/text", "still heard")).commands().len(), MAX_SETTINGS + 1);
    assert_eq!(rig.pointers.len(), MAX_POINTERS);
}

#[test]
fn bad_messages_change_nothing() {
    let mut damaged = bundle(&[osc!("/glyphloom/page"), osc!("/glyphloom/text", "cut short")]);
    damaged.truncate(damaged.len() - 4);
    let mut rig = Rig::new();
    for datagram in [
        damaged,
        pointer(f32::NAN, true),
        osc!("/glyphloom/pointer", 1, 0.5),
        osc!("/glyphloom/set/a", f64::INFINITY),
        osc!("/glyphloom/set/a", 1, f32::NAN),
        osc!("/glyphloom/set/a"),
        osc!("/glyphloom/set/", 1),
        osc!("/glyphloom/set", "line\nbreak", 1),
        osc!("/glyphloom/set", "k".repeat(200), 1),
        osc!("/glyphloom/text", 1),
        osc!("/glyphloom/quit"),
        osc!("/elsewhere"),
        Vec::new(),
    ] {
        assert_eq!((rig.send(datagram).commands(), rig.pointers.len(), rig.wakes()), (vec![], 0, 0));
    }
}

#[test]
fn a_port_takes_only_its_own_protocol() {
    assert_eq!(Rig::accepting(Protocols::Tuio).send(osc!("/glyphloom/page")).commands(), []);
    assert!(Rig::accepting(Protocols::Osc).send(cursors(1, &[(1, 0.5)])).is_clear());
}

#[test]
fn each_kind_of_fault_is_logged_once() {
    let report = |result, port| fault::report(result, ([127, 0, 0, 1], port).into());
    report(Err(Fault::TooManyTrackers), 1);
    assert!(!report(Err(Fault::TooManyTrackers), 2) && !report(Ok(()), 3));
}
