//! Trackers that behave, and the ways in which they leave touches stuck.

use super::*;
use crate::remote::contacts::{MAX_CONTACTS, TIMEOUT};
use crate::remote::tuio::{MAX_TRACKERS, Trackers};

#[test]
fn every_profile_appears_moves_and_lifts() {
    for profile in ["2Dcur", "2Dobj", "2Dblb"] {
        let mut rig = Rig::new();
        assert_eq!(rig.send(frame(profile, None, 1, &[(4, 0.25)])).states(), [([0.25, 0.5], true)]);
        assert_eq!(rig.send(frame(profile, None, 2, &[(4, 0.75)])).xs(), [0.75]);
        assert!(rig.send(frame(profile, None, 3, &[])).is_clear());
    }
}

#[test]
fn changes_wait_for_fseq_and_need_alive() {
    let mut rig = Rig::new();
    rig.send(osc!("/tuio/2Dcur", "source", "a")).send(osc!("/tuio/2Dcur", "alive", 1, 3));
    assert!(rig.send(osc!("/tuio/2Dcur", "set", 1, 0.1, 0.5)).send(osc!("/tuio/2Dcur", "set", 2, 0.2, 0.5)).is_clear());
    assert_eq!(rig.send(osc!("/tuio/2Dcur", "fseq", 1)).xs(), [0.1]);
}

#[test]
fn one_fseq_may_close_all_profiles() {
    let blob = [osc!("/tuio/2Dblb", "alive", 1), osc!("/tuio/2Dblb", "set", 1, 0.1, 0.5), cursors(-1, &[(2, 0.2)])];
    assert_eq!(Rig::new().send(bundle(&blob)).xs(), [0.1, 0.2]);
}

#[test]
fn a_tracker_killed_mid_drag_lets_go() {
    let mut rig = Rig::new();
    assert_eq!(rig.send(cursors(1, &[(1, 0.1)])).wait(TIMEOUT / 2).xs(), [0.1]);
    assert!(rig.wait(TIMEOUT / 2).is_clear());
}

#[test]
fn a_resting_finger_stays_and_wakes_nobody() {
    let mut rig = Rig::new();
    rig.send(cursors(1, &[(1, 0.1)])).drain();
    for _ in 0..10 {
        rig.wait(TIMEOUT / 2).send(bundle(&[osc!("/tuio/2Dcur", "alive", 1), osc!("/tuio/2Dcur", "fseq", -1)]));
        assert_eq!(rig.drain(), []);
    }
    assert_eq!((rig.xs(), rig.wakes()), (vec![0.1], 1));
}

#[test]
fn late_frames_are_dropped_but_repeats_apply() {
    let mut rig = Rig::new();
    rig.send(cursors(500, &[(1, 0.1)]));
    assert_eq!(rig.send(cursors(499, &[])).send(cursors(400, &[(2, 0.2)])).xs(), [0.1]);
    assert_eq!(rig.send(cursors(500, &[(1, 0.3)])).xs(), [0.3], "a frame may span datagrams");
    assert_eq!(rig.send(cursors(-1, &[(1, 0.4)])).xs(), [0.4]);
    assert!(rig.send(cursors(502, &[])).send(cursors(501, &[(1, 0.5)])).is_clear());
}

#[test]
fn a_restart_lifts_the_old_pointer_even_if_its_session_id_returns() {
    let mut rig = Rig::new();
    rig.send(cursors(102, &[(0, 0.1)])).drain();
    assert!(matches!(rig.send(cursors(1, &[(0, 0.9)])).drain()[..], [Event::Lift(_), Event::Point { .. }]));
    assert_eq!(rig.send(cursors(2, &[(0, 0.8)])).xs(), [0.8]);
}

#[test]
fn an_early_restart_is_heard_after_the_timeout() {
    let mut rig = Rig::new();
    rig.send(cursors(90, &[(7, 0.1)])).drain();
    assert_eq!(rig.wait(TIMEOUT / 2).send(cursors(1, &[(0, 0.9)])).xs(), [0.1]);
    assert_eq!(rig.wait(TIMEOUT / 2).send(cursors(2, &[(0, 0.9)])).xs(), [0.9]);
}

#[test]
fn sources_and_senders_are_kept_apart() {
    let mut rig = Rig::new();
    rig.send(frame("2Dcur", Some("a"), 50, &[(1, 0.1)])).send(frame("2Dcur", Some("b"), 9, &[(1, 0.2)]));
    rig.send(cursors(5, &[(1, 0.3)])).send_from(2, cursors(1, &[(1, 0.4)]));
    assert_eq!(rig.xs(), [0.1, 0.2, 0.3, 0.4]);
    assert_eq!(rig.wait(TIMEOUT / 2).send(frame("2Dcur", Some("a"), 51, &[])).xs(), [0.2, 0.3, 0.4]);
    assert_eq!(rig.send_from(2, cursors(2, &[(1, 0.4)])).wait(TIMEOUT / 2).xs(), [0.4]);
}

#[test]
fn a_finger_that_is_cursor_and_blob_is_one_pointer() {
    let mut rig = Rig::new();
    assert_eq!(rig.send(cursors(9, &[(1, 0.1)])).send(frame("2Dblb", None, 2, &[(1, 0.2)])).xs(), [0.1]);
    assert!(rig.send(cursors(10, &[])).send(frame("2Dblb", None, 3, &[])).is_clear());
}

#[test]
fn a_profile_that_falls_silent_lets_go_while_another_talks() {
    let mut rig = Rig::new();
    rig.send(frame("2Dblb", None, 1, &[(1, 0.2)])).drain();
    rig.wait(TIMEOUT / 2).send(cursors(2, &[(1, 0.1)])).wait(TIMEOUT / 2);
    assert!(rig.send(cursors(3, &[])).is_clear());
}

#[test]
fn a_crowd_of_trackers_displaces_only_idle_ones() {
    let mut rig = Rig::new();
    rig.send(cursors(1, &[(1, 0.1)]));
    for port in 2..200 {
        rig.send_from(port, cursors(1, &[]));
    }
    assert_eq!(rig.send(cursors(2, &[(1, 0.2)])).xs(), [0.2]);
    for port in 200..400 {
        rig.send_from(port, cursors(1, &[(1, 0.5)]));
    }
    assert_eq!(rig.xs().len(), MAX_TRACKERS);
    assert_eq!(rig.wait(TIMEOUT).send_from(400, cursors(1, &[(1, 0.9)])).xs(), [0.9]);
}

#[test]
fn frames_that_never_end_hold_bounded_memory() {
    let (mut trackers, now) = (Trackers::default(), Instant::now());
    for session in 0..2 * MAX_CONTACTS as i32 {
        for port in 0..MAX_TRACKERS as u16 {
            let args = ["set".into(), session.into(), 0.5.into(), 0.5.into()];
            let _ = trackers.interpret("2Dcur", &args, loopback(port), now, &mut Vec::new());
        }
    }
    assert_eq!(trackers.held(), MAX_TRACKERS * MAX_CONTACTS);
}

#[test]
fn contacts_beyond_the_limit_wait_for_room() {
    let mut rig = Rig::new();
    let contacts: Vec<_> = (0..40).map(|session| (session, session as f32 / 64.0)).collect();
    assert_eq!(rig.send(cursors(1, &contacts)).xs().len(), MAX_POINTERS);
    assert_eq!(rig.send(cursors(2, &contacts[10..])).xs().len(), 30);
}

#[test]
fn calibration_crops_then_swaps_then_flips() {
    let mut rig = Rig::new();
    let crop = [0.5, 0.0, 1.0, 0.5];
    rig.calibration = Calibration { swap_axes: true, flip_y: true, crop, touch_presses: false, flip_x: false };
    assert_eq!(rig.send(cursors(1, &[(1, 0.625)])).states(), [([1.0, 0.75], false)]);
    rig.calibration.flip_x = true;
    assert_eq!(rig.xs(), [0.0], "a resting pointer follows a new calibration");
    assert!(rig.send(cursors(2, &[(1, 0.25)])).is_clear());
    assert!(!rig.send(cursors(3, &[(1, 0.5)])).is_clear());
    rig.calibration.crop = [0.5; 4];
    assert!(rig.is_clear());
}
