//! Hostile datagrams from a fixed seed. The rig checks every drain, and silence must clear whatever they left.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;
use crate::remote::contacts::TIMEOUT;
use crate::remote::fault::Fault;
use crate::remote::packet::decode;

fn valid() -> impl Strategy<Value = Vec<u8>> {
    let (profile, source) = (select(&["2Dcur", "2Dobj", "2Dblb"][..]), select(&[None, Some("a"), Some("b")][..]));
    prop_oneof![
        (profile, source, -1..300, vec((0..60, -0.1f32..1.1), 0..40)).prop_map(|(p, s, n, c)| frame(p, s, n, &c)),
        (0..4i32, -0.1f32..1.1, any::<bool>()).prop_map(|(id, x, down)| osc!("/glyphloom/pointer", id, x, 0.5, down)),
        (0..4i32).prop_map(|id| osc!("/glyphloom/lift", id)),
        any::<f32>().prop_map(|value| osc!("/glyphloom/set/a/b", value)),
        any::<i64>().prop_map(|by| osc!("/glyphloom/page", by)),
        any::<i64>().prop_map(|number| osc!("/tuio/2Dcur", "fseq", number)),
    ]
}

fn mutated() -> impl Strategy<Value = Vec<u8>> {
    (valid(), vec(any::<(Index, u8)>(), 1..4), any::<Option<Index>>()).prop_map(|(mut bytes, edits, cut)| {
        let length = bytes.len();
        for (place, byte) in edits {
            bytes[place.index(length)] = byte;
        }
        bytes.truncate(cut.map_or(length, |cut| cut.index(length)));
        bytes
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_panics_overflows_or_sticks(
        steps in vec((prop_oneof![valid(), mutated(), vec(any::<u8>(), 0..64)], 0..8u16, 0..12u32), 0..80),
    ) {
        let mut rig = Rig::new();
        for (datagram, port, pause) in steps {
            rig.send_from(port, datagram);
            if pause < 3 {
                rig.wait(TIMEOUT * pause / 4).drain();
            }
        }
        // A tap that is still waiting takes a frame to press and a frame to release.
        rig.wait(TIMEOUT).drain();
        rig.drain();
        prop_assert!(rig.is_clear());
    }
}

#[test]
fn deep_nesting_is_refused_on_a_small_stack() {
    let nest = |depth| (0..depth).fold(osc!("/glyphloom/page"), |inner, _| bundle(&[inner]));
    let arrays = [&b"/a\0\0,"[..], &[b'['; 32_000], &[b']'; 32_000], b"\0\0\0"].concat();
    let datagrams = [nest(8), nest(3200), arrays];
    let decode_all = move || datagrams.map(|datagram| decode(&datagram).map(|messages| messages.len()));
    let results = std::thread::Builder::new().stack_size(128 << 10).spawn(decode_all).unwrap().join().unwrap();
    assert_eq!(results, [Ok(1), Err(Fault::Oversized), Err(Fault::Oversized)]);
}
