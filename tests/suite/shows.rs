//! Show files: layering, validation, and the files that are generated from the settings.

use glyphloom::{
    Show,
    internals::{manual, presets, schema},
};
use proptest::prelude::*;

use crate::support::*;

const STILL: &str = "--size 480x270 --at 0.2s --backend cpu -o -";

#[test]
fn a_mistake_is_reported_with_its_file_line_and_key() {
    let folder = Folder::new();
    for (setting, mentions) in [
        ("[field]\npakets = 3", &["show.toml:4: field.pakets", "did you mean `field.packets`"][..]),
        ("\ngravity = 1", &["show.toml:4: gravity", "did you mean `cloth.gravity`"]),
        ("\n[cloht]", &["show.toml:4: cloht", "did you mean `cloth`"]),
        ("[cloth]\ngravity = \"lots\"", &["show.toml:4: cloth.gravity", "from 0 to 5"]),
        ("[cloth]\ngravity = nan", &["show.toml:4: cloth.gravity", "from 0 to 5", "nan"]),
        ("[cloth]\ndamping = 1.5", &["show.toml:4: cloth.damping", "from 0 to 0.999"]),
        ("[cloth]\nrows = 2.5", &["show.toml:4: cloth.rows", "whole number"]),
        ("\nink.colour = \"reddish\"", &["show.toml:4: ink.colour", "#39ff14"]),
        ("[mark]\nmethod = \"pluto\"", &["show.toml:4: mark.method", "rose-cross"]),
        ("[mark]\nintent = \"a\"\ntext = \"b\"", &["show.toml:5: mark.text", "`mark.intent`, not both"]),
        ("[tracker]\ncrop = [0, 0, 1]", &["show.toml:4: tracker.crop", "list of 4"]),
        ("\nextends = \"hreo\"", &["show.toml:4: extends", "hero"]),
        ("novelty = 1\nversion = 3", &["show.toml:4: version", "upgrade"]),
        ("[cloth]\nrows = = 2", &["show.toml:4:", "TOML"]),
        ("[text]\nfile = \"absent.txt\"", &["cannot read absent.txt"]),
    ] {
        folder.write("show.toml", format!("# A show\n\n{setting}\n"));
        folder.fails("check show.toml", 1, mentions);
    }
    folder.fails("check --set cloth.damping=7", 2, &["cloth.damping", "from 0 to 0.999"]);
    folder.fails("check heor", 1, &["did you mean `hero`"]);
}

#[test]
fn flags_override_the_file_which_overrides_its_preset_and_paths_start_from_its_folder() {
    let folder = Folder::new();
    folder.write("piece/words.txt", "warp weft");
    folder.write(
        "piece/show.toml",
        "extends = \"curtain\"\n[text]\nfile = \"words.txt\"\n[cloth]\nrows = 2\ncolumns = 9",
    );
    folder.run("render piece/show.toml --set cloth.rows=3 -o grid.txt --backend cpu");
    assert_eq!(folder.text("grid.txt"), "warp weft\n".repeat(3));
    let spelled_out = "render curtain --text piece/words.txt --set cloth.rows=2 --set cloth.columns=9";
    assert!(folder.run(&format!("render piece/show.toml {STILL}")) == folder.run(&format!("{spelled_out} {STILL}")));
}

#[test]
fn init_writes_its_preset_with_or_without_the_comment_marks() {
    let folder = Folder::new();
    for preset in presets::names() {
        folder.run(&format!("init {preset}.toml --from {preset}"));
        let commented = folder.text(&format!("{preset}.toml"));
        let (head, settings) = commented.split_at(commented.find("version").unwrap());
        let assignments = settings.lines().filter(|line| line.contains(" = ") && !line.starts_with("##"));
        assert_eq!(assignments.count(), schema::keys().filter(|key| !["blocks", "cue", "drive"].contains(key)).count());
        folder.write("bare.toml", head.to_owned() + &settings.replace("\n# ", "\n"));
        let expected = folder.run(&format!("render {preset} {STILL}"));
        assert!(folder.run(&format!("render {preset}.toml {STILL}")) == expected, "{preset}");
        assert!(folder.run(&format!("render bare.toml {STILL}")) == expected, "{preset}");
    }
    folder.fails("init hero.toml", 1, &["already exists"]);
}

#[test]
fn the_reference_page_and_the_schema_are_fresh() {
    let unix = |text: &str| text.replace("\r\n", "\n");
    assert!(
        unix(include_str!("../../docs/settings.md")) == manual::reference().unwrap(),
        "run `glyphloom settings > docs/settings.md`"
    );
    let stored: serde_json::Value = serde_json::from_str(include_str!("../../assets/show.schema.json")).unwrap();
    assert!(stored == *schema::SCHEMA, "run `glyphloom settings --schema > assets/show.schema.json`");
}

/// Files written by the first release, which every later one must open.
#[test]
fn version_one_files_open_whole() {
    let (folder, data) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/version-1"));
    for name in ["show.toml", "text.txt", "take.rec"] {
        folder.write(name, std::fs::read(format!("{data}/{name}")).unwrap());
    }
    assert_eq!(folder.says("reveal show.toml"), "thécafé\n");
    let run =
        |replay: &str| folder.run(&format!("render show.toml {replay} --size 480x270 --at 1s --backend cpu -o -"));
    assert!(run("--replay take.rec") != run(""));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_mangled_show_is_opened_or_refused(edits in prop::collection::vec((any::<prop::sample::Index>(), "\\PC{0,3}|\n|\"|\\[|nan|-1e99"), 1..5)) {
        let mut letters: Vec<String> = presets::source("puzzle").unwrap().chars().map(String::from).collect();
        for (place, replacement) in edits {
            *place.get_mut(&mut letters) = replacement;
        }
        let folder = Folder::new();
        folder.write("show.toml", letters.concat());
        if let Err(error) = Show::open(folder.path("show.toml")) {
            prop_assert!((10..600).contains(&format!("{error:#}").len()), "{error:#}");
        }
    }
}
