//! Hiding, revealing and solving a message, and the `sigil` command.

use glyphloom::{
    Event, Player, PointerId,
    internals::{Secret, Setup, clean, kernel},
};
use proptest::prelude::*;

use crate::support::*;

const SIZE: [u32; 2] = [1280, 720];

fn open(text: &str, secret: &Secret) -> anyhow::Result<Secret> {
    Secret::open(text, &secret.positions, &secret.seal(), &glyphloom::internals::sha256(text))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn hiding_succeeds_exactly_when_the_letters_occur_in_order(text in "x[a-cA-C ,.]{0,30}", message in "[a-c]{1,7}", page_end in 0..40usize) {
        let mut letters = text.chars().map(|it| it.to_ascii_lowercase());
        let occurs = message.chars().all(|wanted| letters.any(|letter| letter == wanted));
        prop_assert_eq!(Secret::hide(&message, &text, page_end).is_ok(), occurs);
    }

    #[test]
    fn a_message_in_any_script_comes_back_normalised(
        letters in prop::collection::vec(("[a-zé]|[α-ρ]|[а-я]|[א-ת]|[ب-غ]|[क-न]ि?|[ก-ฎ]|[一-丏]|[0-9]", "[ ,.!\n]{0,2}", any::<[bool; 2]>()), 1..80),
        page_end in 0..300usize,
    ) {
        let cased = |letter: &str, upper| if upper { letter.to_uppercase() } else { letter.to_owned() };
        let text = clean(&letters.iter().map(|(letter, gap, [upper, _])| cased(letter, *upper) + gap).collect::<String>(), false).unwrap();
        let chosen: Vec<&str> = letters.iter().enumerate().filter(|(at, it)| *at == 0 || it.2[1]).map(|(_, it)| &*it.0).collect();
        let secret = open(&text, &Secret::hide(&chosen.join(", ").to_uppercase(), &text, page_end).unwrap()).unwrap();
        prop_assert_eq!(secret.message(), chosen.concat());
        prop_assert!(secret.is_answer(&chosen.join(" ")) && !secret.is_answer(&(chosen.concat() + "a")));
    }
}

#[test]
fn at_any_grid_size_the_lit_cells_spell_the_message_across_the_pages() {
    proptest!(seeded(20), |(columns in 1..90u32, rows in 4..30u32, repeat: bool)| {
        let mut spelled = String::new();
        let mut page = 1;
        loop {
            let recipe = format!("puzzle cloth.columns={columns} cloth.rows={rows} text.repeat={repeat} mark.enabled=false field.enabled=false text.page={page}");
            let mut stage = stage(&recipe, [1920, 1080], Setup::default());
            // The first page that opens is the first with a letter on it.
            page = stage.page().unwrap().0 + 1;
            let sheet = stage.frame(1.0).sheet().cloned().unwrap();
            let lit = sheet.glyphs.iter().filter(|glyph| (kernel::ROLE_COVER..kernel::ROLE_SECRET).contains(&glyph.role));
            spelled.extend(lit.map(|glyph| sheet.plain.lines().nth(glyph.row as usize).unwrap().as_bytes()[glyph.column as usize] as char));
            if sheet.next.is_none() {
                break;
            }
        }
        prop_assert_eq!(spelled.to_lowercase(), "followthethread");
    });
}

#[test]
fn letters_spread_over_the_first_page_and_leave_it_only_if_they_must() {
    let text = "abc ".repeat(500) + "z";
    let places = Secret::hide("abcabcabc", &text, 1000).unwrap().positions;
    assert!(
        places[0] < 120 && (880..1000).contains(&places[8]) && places.windows(2).all(|it| it[1] - it[0] > 80),
        "{places:?}"
    );
    assert_eq!(Secret::hide("az", &text, 1000).unwrap().positions[1], 2000);
    assert!(Secret::hide("Straße", "die straße", 99).unwrap().is_answer("STRASSE"));
    assert!(Secret::hide("is fin", &clean("İstanbul ﬁn", false).unwrap(), 99).unwrap().is_answer("İS FIN"));
}

#[test]
fn the_commands_hide_reveal_and_answer_without_storing_the_message() {
    let folder = Folder::new();
    folder.write("texts/words.txt", include_str!("../../assets/text.txt"));
    folder.write("shows/.keep", "");
    let hidden = folder.pipe("hide - --text texts/words.txt -o shows/riddle.toml", "Meet me, at dawn!\n");
    assert_eq!(folder.says("reveal shows/riddle.toml"), "meetmeatdawn\n");
    folder.run("answer shows/riddle.toml MEET-ME-AT-DAWN");
    folder.fails("answer shows/riddle.toml meetmeatdusk", 1, &["not the message"]);
    let logs = ["svg", "png"].map(|format| {
        log(&succeeds(
            &mut folder.command(&format!("render -v shows/riddle.toml --reveal --backend cpu -o sheet.{format}")),
        ))
    });
    assert!(folder.image("sheet.png").places(is_cyan).len() > 500);
    for bytes in [
        folder.read("shows/riddle.toml"),
        folder.read("sheet.svg"),
        folder.read("sheet.png"),
        hidden.stdout,
        hidden.stderr,
        logs.concat().into(),
    ] {
        assert!(!String::from_utf8_lossy(&bytes).to_lowercase().contains("dawn"));
    }

    let styled = folder.text("shows/riddle.toml") + "\n[ink]\nglow = 9 # mine\n";
    folder.write("shows/riddle.toml", styled);
    folder.run("hide again --text texts/words.txt -o shows/riddle.toml");
    assert!(
        folder.says("reveal shows/riddle.toml") == "again\n"
            && folder.text("shows/riddle.toml").contains("glow = 9 # mine")
    );

    folder.fails("hide abzzz --text texts/words.txt -o other.toml", 1, &["`z`", "first 3 of the message's 5"]);
    folder.fails("hide ?! --text texts/words.txt -o other.toml", 1, &["no letters"]);
    folder.fails("hide a --text texts/words.txt -o texts/words.txt", 1, &["inputs"]);
    folder.write("shows/moved.toml", folder.text("shows/riddle.toml").replace("positions = [", "positions = [0, "));
    folder.fails("reveal shows/moved.toml", 1, &["do not spell"]);
    folder.write("texts/words.txt", folder.text("texts/words.txt") + " More.");
    folder.fails("reveal shows/riddle.toml", 1, &["the text has changed"]);
}

/// The zone of each hidden letter, and whether it is cyan in the pixels. No other pixel may be.
fn lit_letters(player: &mut Player) -> Vec<(u32, bool)> {
    let cyan: Vec<[f32; 2]> = Image::of(player).places(is_cyan).into_iter().map(|at| at.map(|it| it as f32)).collect();
    let (sheet, stamps) = (
        player.stage.frame(1.0).sheet().cloned().unwrap(),
        player.engine.stamps(player.stage.last_frame()).unwrap().cloth,
    );
    let hidden: Vec<_> = sheet
        .glyphs
        .iter()
        .zip(stamps)
        .filter(|(it, _)| (kernel::ROLE_COVER..kernel::ROLE_SECRET).contains(&it.role))
        .collect();
    let within =
        |pixel: &[f32; 2], centre: [f32; 2]| (pixel[0] - centre[0]).abs() < 11.0 && (pixel[1] - centre[1]).abs() < 20.0;
    assert!(cyan.iter().all(|pixel| hidden.iter().any(|(_, stamp)| within(pixel, stamp.centre))));
    let zone = |at: [f32; 2]| {
        ((at[1] - 360.0) / (17.0 * 38.5) * 3.0 + 1.5) as u32 * 4 + ((at[0] - 640.0) / (56.0 * 18.5) * 4.0 + 2.0) as u32
    };
    hidden
        .iter()
        .map(|(_, stamp)| (zone(stamp.centre), cyan.iter().filter(|pixel| within(pixel, stamp.centre)).count() > 30))
        .collect()
}

#[test]
fn cyan_shows_only_in_the_zone_under_a_live_pointer() {
    for backend in BACKENDS {
        let mut player =
            player(backend, "puzzle wind.strength=0 wind.vortex=0 cloth.push_strength=0 secret.hover_time=4", SIZE);
        let none_lit = |player: &mut Player| lit_letters(player).iter().all(|(_, lit)| !lit);
        for _ in 0..4 {
            assert!(none_lit(&mut player), "{backend}: under the autopilot");
            player.run(100).unwrap();
        }
        let mut found = 0;
        for zone in 0..12 {
            let at = [0.2 + 0.2 * (zone % 4) as f32, 0.2 + 0.3 * (zone / 4) as f32];
            player.input(Event::Point { id: PointerId::MOUSE, at, down: false });
            player.run(80).unwrap();
            let letters = lit_letters(&mut player);
            assert!(letters.iter().all(|(own, lit)| *lit == (*own == zone)), "{backend}, zone {zone}: {letters:?}");
            found += letters.iter().filter(|(_, lit)| *lit).count();
        }
        assert_eq!(found, 15);
        player.input(Event::Point { id: PointerId::MOUSE, at: [0.4, 0.7], down: false });
        player.run(200).unwrap();
        assert!(!none_lit(&mut player), "{backend}: a resting pointer keeps its zone");
        player.run(130).unwrap();
        assert!(none_lit(&mut player), "{backend}: but not for ever");
    }
}

#[test]
fn a_right_answer_lights_everything_and_changes_the_mark_for_a_time() {
    let mut player = player("cpu", "puzzle secret.solved_time=3", [1280, 720]);
    let mark = |player: &mut Player| mark(player).0.texels.clone();
    let before = mark(&mut player);
    player.input(Event::Solve);
    player.run(120).unwrap();
    assert!(lit_letters(&mut player).iter().all(|(_, lit)| *lit) && mark(&mut player) != before);
    player.run(200).unwrap();
    assert!(lit_letters(&mut player).iter().all(|(_, lit)| !lit) && mark(&mut player) == before);
}

#[test]
fn a_sigil_is_written_without_its_intent() {
    let folder = Folder::new();
    assert_eq!(folder.says("sigil Défends-moi -o sigil.svg --size-mm 80 --stroke-mm 0.5"), "DFNSM\n");
    assert_eq!(folder.says("sigil Défends-moi -o sigil.png --size-mm 80 --stroke-mm 0.5 --method venus"), "DFNSM\n");
    let (svg, png) = (folder.text("sigil.svg"), folder.image("sigil.png"));
    assert!(["width=\"80mm\"", "viewBox", "fill=\"none\""].iter().all(|it| svg.contains(it)), "{svg}");
    for bytes in [svg.into(), folder.read("sigil.png")] {
        assert!(["fends", "DFNSM"].iter().all(|it| !String::from_utf8_lossy(&bytes).contains(it)));
    }
    let ink = png.places(|pixel| pixel[3] > 0);
    assert!(ink.len() > 5000 && ink.as_flattened().iter().all(|at| (10..1014).contains(at)));
    folder.fails("sigil aeiou -o empty.svg", 1, &["letter"]);
    assert_eq!(folder.names(), ["sigil.png", "sigil.svg"]);
}
