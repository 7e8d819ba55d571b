//! A few colours restyle a whole show.

use glyphloom::{Show, internals::presets};

use crate::support::*;

const SIZE: [u32; 2] = [640, 400];

fn stirred(recipe: &str) -> Image {
    let mut player = player("cpu", recipe, SIZE);
    for _ in 0..40 {
        glyphloom::internals::synthetic::circle(&mut player, 1);
        player.run(1).unwrap();
    }
    Image::of(&mut player)
}

#[test]
fn two_greys_leave_no_colour_in_any_preset_on_a_dark_or_a_light_ground() {
    for preset in presets::names() {
        for (palette, ground) in [("#101010,#f0f0f0", 0x10), ("#f0f0f0,#101010", 0xf0)] {
            let image = stirred(&format!("{preset} palette={palette}"));
            let coloured = image.places(|[red, green, blue, _]| red.abs_diff(green).max(green.abs_diff(blue)) > 1);
            let strong = image.places(|pixel| pixel[0].abs_diff(ground) > 100);
            let bare = image.places(|pixel| pixel[0] == ground);
            let shows_its_ground = bare.len() > 20_000 || preset == "lyrics";
            assert!(coloured.is_empty() && strong.len() > 300 && shows_its_ground, "{preset} in {palette}");
        }
    }
}

#[test]
fn a_colour_that_the_user_sets_wins_in_any_order_and_no_palette_restores_the_preset() {
    let folder = Folder::new();
    folder.write("show.toml", "version = 2\nink.colour = 'lime'\npalette = ['white', 'black', 'red']");
    let from_file = Show::open(folder.path("show.toml")).unwrap();
    let in_flags = ["hero ink.colour=lime palette=white,black,red", "hero palette=white,black,red ink.colour=lime"];
    for show in in_flags.map(show).into_iter().chain([from_file]) {
        let colours = [show.settings.ink.colour, show.settings.background].map(|colour| colour.0);
        assert_eq!(colours, [[0, 255, 0], [255, 255, 255]]);
    }
    assert!(stirred("paper palette=navy,gold palette=[]") == stirred("paper"));
    folder.fails("check --set palette=red", 2, &["palette", "a ground, an ink"]);
}
