//! Both engines against stored pictures, which catch a fault in the code that they share.
//! To change a picture on purpose, look at what the failure saved, and copy it over the stored one.

use std::path::Path;

use glyphloom::internals::presets;

use crate::support::*;

/// In levels out of 255.
const TOLERANCE: u8 = 4;
/// The share of pixels that may differ by more, because a cell or a glyph on a threshold falls either way.
const STRAY_SHARE: f64 = 0.002;

/// `options` may name files in `tests/data`.
#[track_caller]
fn assert_renders(name: &str, options: &str) {
    let data = Path::new(&*DATA);
    let stored = Image::decode(&std::fs::read(data.join(format!("pictures/{name}.png"))).unwrap());
    for backend in BACKENDS {
        let arguments = format!("render {options} --size 480x270 --scale 0.375 --backend {backend} -o -");
        let drawn = Image::raw(480, &succeeds(Folder::new().command(&arguments).current_dir(data)).stdout);
        drawn.assert_mostly_matches(&stored, TOLERANCE, STRAY_SHARE, &format!("{name}-{backend}"));
    }
}

#[test]
fn every_preset_at_rest_and_stirred() {
    for preset in presets::names() {
        let options = format!("{preset} --set ink.smooth=false");
        assert_renders(&format!("{preset}-rest"), &options);
        assert_renders(&format!("{preset}-stirred"), &format!("{options} --replay pictures/stir.rec"));
    }
    assert_renders("hero-smooth", "hero --replay pictures/stir.rec");
}

/// These pictures are release 0.1's own.
#[test]
fn a_format_one_show_keeps_a_preset_that_has_since_been_recomposed() {
    for preset in ["hero", "paper"] {
        assert_renders(&format!("version-1-{preset}-rest"), &format!("version-1/{preset}.toml"));
        assert_renders(
            &format!("version-1-{preset}-stirred"),
            &format!("version-1/{preset}.toml --replay pictures/stir.rec"),
        );
    }
}

#[test]
fn a_format_one_show_and_recording() {
    assert_renders("version-1-show", "version-1/show.toml");
    assert_renders("version-1-recording", "version-1/show.toml --replay version-1/take.rec --at 2.4s");
}

#[test]
fn a_format_one_show_keeps_a_wind_that_it_chose() {
    assert_renders("version-1-gale", "version-1/gale.toml");
    assert_renders("curtain-unsheltered", "curtain --set wind.shelter=false --set ink.smooth=false");
}

#[test]
fn a_format_two_show_and_recording() {
    assert_renders("version-2-show", "version-2/show.toml");
    assert_renders("version-2-festival", "version-2/festival.toml");
    assert_renders("version-2-recording", "--replay version-2/take.rec --at 1.6s");
}

#[test]
#[should_panic(expected = "pixels differ")]
fn a_small_change_is_caught() {
    assert_renders("cloth-rest", "cloth --set ink.rest_opacity=0.66");
}
