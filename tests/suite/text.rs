//! Text as people save it, in any script, wrapped and paged.

use glyphloom::{
    Event, Player, Viewport,
    internals::{Setup, Stage, clean},
};
use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::support::*;

const POEM: &str = "Crème brûlée, naïve\nfaçade of Việt Nam\n\nand a second verse\n";

pub fn stage_of(words: &str, settings: &str, viewport: Viewport) -> Stage {
    Stage::new(show(&format!("cloth {settings}")).set("text.words", words).unwrap(), viewport, Setup::default())
        .unwrap()
}

fn small(words: &str, settings: &str) -> Stage {
    stage_of(words, settings, Viewport::new(1920, 1080).unwrap())
}

fn plain(stage: &mut Stage) -> String {
    stage.frame(1.0).sheet().unwrap().plain.clone()
}

fn ways_to_save(text: &str) -> [Vec<u8>; 6] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.nfd().collect::<String>().into(),
        text.replace(' ', "\t").into(),
        format!("\n\n{}\n \n", text.replace("\n\n", "\n \n\t\n\n")).into(),
    ]
}

#[test]
fn however_a_file_is_saved_the_picture_is_the_same() {
    let folder = Folder::new();
    let source = format!("extends = \"hero\"\n\n[mark]\ntext = \"é\"\n[text]\nwords = \"\"\"\n{POEM}\"\"\"\n");
    for (contents, arguments) in [(POEM, "--text file"), (&source, "./file")] {
        let render = |bytes: &[u8]| {
            folder.write("file", bytes);
            folder.run(&format!("render {arguments} --size 640x360 --at 0 --backend cpu -o -"))
        };
        let expected = render(contents.as_bytes());
        for (index, bytes) in ways_to_save(contents).iter().enumerate() {
            assert!(render(bytes) == expected, "{arguments}, way {index}");
        }
    }
}

#[test]
fn legacy_encodings_and_empty_texts_are_named() {
    let folder = Folder::new();
    for (bytes, cause) in [
        (&b"fine\ncaf\xe9"[..], "words.txt:2: this is not UTF-8"),
        (b"h\0i\0", "save it as UTF-8"),
        (b"", "empty"),
        (b" \n\t\xe2\x80\x8b", "empty"),
    ] {
        folder.write("words.txt", bytes);
        folder.fails("check --text words.txt", 1, &["words.txt", cause]);
    }
}

#[test]
fn standard_input_is_a_text() {
    let folder = Folder::new();
    assert!(
        folder
            .pipe(
                "render cloth --text - --set cloth.columns=12 --set cloth.rows=6 -o grid.txt",
                "one two three\n\nfour"
            )
            .status
            .success()
    );
    assert_eq!(
        folder.text("grid.txt"),
        ["", "one two", "three", "", "four", ""].map(|row| format!("  {row:10}\n")).concat()
    );
}

#[test]
fn a_page_turns_on_a_timer_or_a_key_and_fades_as_it_goes() {
    let stage = small("one two six", "cloth.columns=3 cloth.rows=1 text.page_time=3 text.turn_time=1");
    let mut player = Player::on(stage, engine("cpu"));
    let mut after = |event: Option<Event>, steps| {
        event.into_iter().for_each(|event| player.input(event));
        player.run(steps).unwrap();
        (plain(&mut player.stage), Image::of(&mut player).inked())
    };
    assert!(matches!(after(None, 170), (page, 100..) if page == "one\n"));
    assert!(matches!(after(None, 39), (_, 0)));
    assert!(matches!(after(None, 40), (page, 100..) if page == "two\n"));
    assert_eq!(after(Some(Event::TurnPage(-1)), 70).0, "one\n");
    assert_eq!(after(Some(Event::TurnPage(2)), 70).0, "six\n");
    assert_eq!(after(Some(Event::TurnPage(1)), 70).0, "one\n");
}

#[test]
fn a_still_of_a_long_text_says_that_there_is_more() {
    let output = succeeds(&mut Folder::new().command("render cloth --set cloth.rows=2 -o grid.txt --backend cpu"));
    assert!(log(&output).contains("text.page=2"));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn pages_hold_every_character_once_and_in_order(
        raw in "x([a-zé]{1,14}[ ,\n]|\n\n|[一-丏]{1,4}|[א-ת]{2,5} |[ا-غ]{2,6} ){0,25}",
        columns in 2..30u32,
        rows in 1..6u32,
    ) {
        let mut seen = String::new();
        for page in 1.. {
            let mut stage = small(&raw, &format!("cloth.columns={columns} cloth.rows={rows} text.repeat=false text.page={page}"));
            prop_assert_eq!(plain(&mut stage).lines().count(), rows as usize);
            seen += &plain(&mut stage);
            let sheet = stage.frame(1.0).sheet().cloned().unwrap();
            prop_assert!(sheet.glyphs.iter().all(|glyph| (-1.0..columns as f32).contains(&glyph.column)));
            if sheet.next.is_none() {
                break;
            }
        }
        prop_assert_eq!(seen.replace(char::is_whitespace, ""), raw.replace(char::is_whitespace, ""));
    }

    #[test]
    fn any_text_is_cleaned_once_and_can_be_drawn(raw in "x[\\PC\\s\u{300}-\u{302}\u{200b}-\u{200f}\u{202a}-\u{202e}]{0,60}", columns in 1..20u32) {
        let cleaned = clean(&raw, false).unwrap();
        prop_assert_eq!(&clean(&cleaned, false).unwrap(), &cleaned);
        let stage = stage_of(&raw, &format!("cloth.columns={columns} cloth.rows=4"), Viewport::new(300, 100).unwrap());
        let mut player = Player::on(stage, engine("cpu"));
        prop_assert!(Image::of(&mut player).inked() > 0);
    }
}

/// Each glyph's column and tile in reading order, in the middle of a row of forty cells.
fn row(words: &str) -> Vec<(f32, u32)> {
    let mut stage = small(words, "cloth.columns=40 cloth.rows=1 text.repeat=false");
    stage.frame(1.0).sheet().unwrap().glyphs.iter().map(|glyph| (glyph.column, glyph.tile)).collect()
}

#[test]
fn arabic_is_joined_and_runs_from_the_right() {
    // Three of one letter take its initial, medial and final forms, which touch.
    let mut letters = row("ا ببب");
    letters.sort_by(|a, b| a.0.total_cmp(&b.0));
    let alef = letters.pop().unwrap();
    assert!(letters[0].1 != letters[1].1 && letters[1].1 != letters[2].1 && alef.0 > letters[2].0 + 1.5, "{letters:?}");
    assert!(letters.windows(2).all(|pair| ((pair[1].0 - pair[0].0) * 1080.0 / 87.0 - 8.9).abs() < 0.1), "{letters:?}");
}

#[test]
fn hebrew_runs_from_the_right_and_its_digits_from_the_left() {
    let tiles: Vec<u32> = row("אאב 112").into_iter().map(|(_, tile)| tile / 3).collect();
    // From the left: 1, 1, 2, bet, alef, alef.
    assert_eq!(tiles, [0, 0, 1, 2, 3, 3]);
}

#[test]
fn wide_characters_take_two_cells_and_taller_rows() {
    assert_eq!(row("a字한b").iter().map(|(column, _)| *column).collect::<Vec<_>>(), [17.0, 18.5, 20.5, 22.0]);
    assert!(
        small("字", "").last_frame().params.cloth.tether > 20.0
            && small("é", "").last_frame().params.cloth.tether < 14.0
    );
}

#[test]
fn marks_stay_on_their_letter_at_full_size() {
    let extent = |words: &str| {
        let tile = small(words, "").frame(1.0).sheet().unwrap().atlas.tiles[0];
        (tile.offset[0], tile.size[0], tile.size[1])
    };
    for (plain, marked) in [("e", "e\u{323}\u{301}"), ("n", "n\u{329}"), ("o", &format!("o{}", "\u{308}".repeat(5000)))]
    {
        let ((left, width, height), marked) = (extent(plain), extent(marked));
        assert!(
            marked.0.abs_diff(left) <= 1 && marked.1.abs_diff(width) <= 2 && marked.2 > height,
            "{plain}: {marked:?}"
        );
    }
}

#[test]
fn emoji_keep_their_colours() {
    let mut player = Player::on(stage_of("🍊", "ink.split=0", Viewport::new(200, 200).unwrap()), engine("cpu"));
    assert!(Image::of(&mut player).places(|[red, _, blue, _]| red > blue.saturating_add(80)).len() > 1000);
}

#[test]
fn characters_that_cannot_be_drawn_are_reported() {
    let folder = Folder::new();
    folder.write("words.txt", format!("{}\u{10fffd} \u{10fffc}", "word ".repeat(5000)));
    assert!(log(&succeeds(&mut folder.command("check --text words.txt"))).contains("U+10FFFC, U+10FFFD"));

    // A font that claims its letters and draws nothing for them, as some colour fonts do.
    let mut hollow = dejavu::sans_mono::regular().to_vec();
    let table = hollow.windows(4).position(|tag| tag == b"glyf").unwrap();
    hollow[table..table + 4].copy_from_slice(b"glyg");
    folder.write("hollow.ttf", hollow);
    assert!(
        log(&succeeds(&mut folder.command("check cloth --set text.font=hollow.ttf --set text.words=Z")))
            .contains("U+005A")
    );
}

#[test]
fn fonts_are_named_by_file_or_family() {
    let folder = Folder::new();
    folder.write("serif.ttf", dejavu::serif::regular());
    let render = |font: &str| {
        succeeds(
            folder.command("render cloth --size 320x200 --backend cpu -o -").arg(format!("--set=text.font={font}")),
        )
        .stdout
    };
    assert!(render("serif.ttf") != render("") && render("dejavu sans mono") == render(""));
    folder.fails("check --set text.font=Nonesuch", 1, &["no font family named `Nonesuch`"]);
}

#[test]
fn a_damaged_font_is_refused_or_drawn() {
    let (folder, mut random, font) = (Folder::new(), fastrand::Rng::with_seed(3), dejavu::sans_mono::bold());
    for round in 0..40 {
        let mut damaged = font[..if round % 4 == 0 { random.usize(..font.len()) } else { font.len() }].to_vec();
        let reach = [400, 40_000, usize::MAX][round % 3].min(damaged.len());
        (0..reach / 30).for_each(|_| damaged[random.usize(..reach)] = random.u8(..));
        folder.write("font.ttf", damaged);
        let arguments =
            "render --size 320x200 --at 0 --backend cpu -o - --set text.font=font.ttf --set field.font=font.ttf";
        let output = folder.command(arguments).output().unwrap();
        assert!(
            output.status.success() || (output.status.code() == Some(1) && log(&output).contains("font")),
            "round {round}: {}",
            log(&output)
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn it_runs_with_no_fonts_installed_and_scans_only_when_it_must() {
    let folder = Folder::new();
    folder.write("fonts.conf", format!("<fontconfig><dir>{}</dir></fontconfig>", folder.path("nothing").display()));
    let render = |words: &str| {
        let mut command =
            folder.command(&format!("render -v --size 320x200 --backend cpu -o out.png --set text.words={words}"));
        log(&succeeds(command.env("FONTCONFIG_FILE", folder.path("fonts.conf"))))
    };
    assert_eq!(render("ΩЖé"), "");
    assert!(["scanning the installed fonts", "U+5B57"].iter().all(|it| render("字").contains(it)));
}

#[test]
fn five_thousand_different_characters_at_8k_are_all_drawn() {
    let words: String = ('一'..).step_by(3).take(5000).collect();
    let mut stage = stage_of(
        &words,
        "cloth.columns=200 cloth.rows=50 cloth.cell_width=9 cloth.cell_height=11.5 ink.glow=1",
        Viewport::new(7680, 4320).unwrap(),
    );
    let sheet = stage.frame(1.0).sheet().cloned().unwrap();
    assert_eq!(sheet.glyphs.iter().map(|glyph| glyph.tile).collect::<std::collections::HashSet<_>>().len(), 5000);
    for tile in &sheet.atlas.tiles {
        let rows: Vec<&[u32]> =
            sheet.atlas.texels[tile.start..].chunks(tile.size[0] as usize).take(tile.size[1] as usize).collect();
        let border = rows[0]
            .iter()
            .chain(rows[rows.len() - 1])
            .chain(rows.iter().flat_map(|row| [&row[0], &row[row.len() - 1]]));
        assert!(tile.size[0] > 8 && border.into_iter().all(|texel| *texel == 0));
    }
    let mut player = Player::on(stage, engine("cpu"));
    let on_cpu = Image::of(&mut player);
    player.engine = engine("gpu");
    Image::of(&mut player).assert_matches(&on_cpu, 3, "cjk");
    for stamp in player.engine.stamps(player.stage.last_frame()).unwrap().cloth {
        assert!(on_cpu.crop(stamp.centre.map(|it| it as usize - 24), [48, 48]).inked() > 50);
    }
}

#[test]
fn full_hd_and_4k_show_the_same_composition() {
    for preset in glyphloom::internals::presets::names() {
        let [small, large] = [[1920, 1080], [3840, 2160]].map(|size| {
            let mut player = player("cpu", preset, size);
            player.run(60).unwrap();
            (state(&mut player), player.stage.frame(1.0).sheet().map(|sheet| sheet.plain.clone()))
        });
        assert!(small == large, "{preset}");
    }
}
