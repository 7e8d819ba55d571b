//! Lines and paragraphs in either spacing: breaks, indents, alignment, fitting, and what is hidden in them.

use glyphloom::{
    Event, Player, PointerId,
    internals::{Secret, clean, kernel, places_in_tidy, tidy},
};
use proptest::prelude::*;

use crate::support::*;

const PROSE: &str =
    "Behind the cloth a slow weather crosses the dark, carrying numbers that nobody sent, and they cool.";

fn lines(player: &mut Player) -> Vec<String> {
    let plain = player.stage.frame(1.0).sheet().unwrap().plain.clone();
    plain.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(String::from).collect()
}

fn on_grid(words: &str, columns: u32) -> Vec<String> {
    let settings = format!("cloth.columns={columns} cloth.rows=12 text.repeat=false text.box=[0,0,1,0.99]");
    let stage = crate::text::stage_of(words, &settings, glyphloom::Viewport::new(1920, 1080).unwrap());
    lines(&mut Player::on(stage, engine("cpu")))
}

/// The left and right ends of each line's ink.
fn ends(words: &str, settings: &[&str]) -> Vec<[usize; 2]> {
    let image = Image::of(&mut specimen(words, &[&["leading=2", "valign=top"], settings].concat(), [896, 1200]));
    let strips = (0..9).map(|line| image.crop([0, line * 128], [896, 100])).take_while(|strip| strip.weight() > 0.0);
    strips.map(|strip| strip.ink_box()).map(|[left, _, right, _]| [left, right]).collect()
}

#[test]
fn indents_and_inner_gaps_are_kept_and_a_wrapped_line_hangs_under_its_indent() {
    let poem = "The tide goes out\n    and takes its time,\n\tone shoe   and rope.";
    assert_eq!(on_grid(poem, 30), ["The tide goes out", "    and takes its time,", "    one shoe   and rope."]);
    assert_eq!(on_grid(poem, 20)[1..3], ["    and takes its", "    time,"]);
    assert_eq!(on_grid(&poem.replace("    ", &"\u{a0}".repeat(4)), 20), on_grid(poem, 20));
    assert_eq!(on_grid("   all\n    indented", 20), ["all", " indented"]);
    let lefts: Vec<usize> = ends(&format!("B\n    {PROSE}"), &["box=[0,0,1,0.99]"]).iter().map(|it| it[0]).collect();
    assert!(lefts.len() > 3 && lefts[0] < 5 && lefts[1..].iter().all(|left| (100..110).contains(left)), "{lefts:?}");
}

#[test]
fn lines_break_between_words_in_every_script_and_a_soft_hyphen_shows_only_there() {
    assert_eq!(on_grid("오늘은 바람이 조용하게 불어옵니다", 20), ["오늘은 바람이", "조용하게 불어옵니다"]);
    assert_eq!(on_grid("Die Wasser\u{ad}schutz\u{ad}polizei kommt", 18), ["Die Wasserschutz-", "polizei kommt"]);
    let words = ["วัน", "นี้", "อากาศ", "ดี", "มาก", "เรา", "จะ", "ไป", "เดิน", "เล่น"];
    let word_ends: Vec<usize> = (1..=words.len()).map(|count| words[..count].concat().len()).collect();
    let natural = [300, 420].map(|width| lines(&mut specimen(&words.concat(), &[], [width, 900])));
    for lines in [7, 9, 14].map(|columns| on_grid(&words.concat(), columns)).into_iter().chain(natural) {
        let is_between_words = |count: usize| word_ends.contains(&lines[..count].concat().len());
        assert!(lines.len() > 1 && (1..=lines.len()).all(is_between_words), "{lines:?}");
    }
    assert!(line_of("of\u{ad}ten", &["features=-liga"]) == line_of("often", &["features=-liga"]));
    let hyphenated = Image::of(&mut specimen("Wasser\u{ad}schutz", &[], [260, 400]));
    assert!(hyphenated == Image::of(&mut specimen("Wasser-\nschutz", &[], [260, 400])));
}

#[test]
fn lines_lie_at_the_start_the_centre_or_the_end_or_are_justified() {
    let aligned = |align: &str| ends(PROSE, &["box=[0,0,1,0.99]", &format!("align={align}")]);
    let [start, centre, end, justified] = ["start", "centre", "end", "justified"].map(aligned);
    assert!(start.len() == 4 && start.iter().all(|[left, _]| *left < 6) && start.iter().any(|[_, right]| *right < 860));
    assert!(centre.iter().all(|[left, right]| (left + right).abs_diff(896) < 8), "{centre:?}");
    assert!(end.iter().all(|[_, right]| *right > 888), "{end:?}");
    assert!(justified[..3].iter().all(|[left, right]| *left < 6 && *right > 888) && justified[3] == start[3]);
    assert!(ends("שלום עולם", &["box=[0,0,1,0.99]"])[0][1] > 888);
}

#[test]
fn vertical_text_runs_down_from_the_right_with_latin_on_its_side() {
    let draw = |words: &str| Image::of(&mut specimen(words, &["vertical=true"], [500, 700])).trimmed();
    let columns = draw("一\n国国国国");
    let [width, height] = columns.size();
    assert!((240..260).contains(&height) && columns.crop([width - 50, 70], [50, height - 70]).weight() == 0.0);
    let [level, turned] = [line_of("Wave", &[]), draw("Wave")];
    assert!(level.width.abs_diff(turned.size()[1]) <= 2 && level.size()[1].abs_diff(turned.width) <= 2);
    let long_vowel = draw("ー").size();
    assert!(long_vowel[1] > 3 * long_vowel[0]);
}

#[test]
fn fitted_words_fill_their_box_on_any_canvas_and_stay_whole() {
    for size in [[1920, 1080], [1080, 1920], [320, 200], [3000, 240]] {
        for font in ["font=serif", "font=monospace"] {
            let settings = [font, "least_size=2", "greatest_size=32768", "leading=0", "box=[0.1,0.1,0.9,0.9]"];
            let mut player = specimen("Slow Weather", &settings, size);
            let [left, top, right, bottom] = Image::of(&mut player).ink_box().map(|edge| edge as f32);
            let [width, height] = size.map(|side| side as f32);
            let is_inside =
                left > 0.09 * width && right < 0.91 * width && top > 0.09 * height && bottom < 0.91 * height;
            let is_full = right - left > 0.7 * width || bottom - top > 0.43 * height;
            assert!(is_inside && is_full, "{font} at {size:?}: {left} {top} {right} {bottom}");
            assert_eq!(lines(&mut player).join(" ").split_whitespace().collect::<Vec<_>>(), ["Slow", "Weather"]);
        }
    }
}

#[test]
fn no_fitted_ink_leaves_its_box() {
    for (words, size) in [("Égypt jig", [900, 700]), ("jfj", [600, 900]), ("ที่นี่ปู่", [900, 300])]
    {
        let settings = ["italic=true", "least_size=2", "greatest_size=9000", "leading=0.95", "box=[0.2,0.2,0.8,0.8]"];
        let edges = Image::of(&mut specimen(words, &settings, size)).ink_box();
        let shares = [0, 1, 2, 3].map(|side| edges[side] as f32 / size[side % 2] as f32);
        assert!(shares.iter().all(|share| (0.195..0.805).contains(share)), "{words}: {shares:?}");
    }
}

#[test]
fn the_poem_keeps_verse_whole_and_turns_the_pages_of_a_long_text() {
    let with = |words: &str| {
        let viewport = glyphloom::Viewport::new(1080, 1920).unwrap();
        Player::new(show("poem").set("text.words", words).unwrap(), viewport, glyphloom::Backend::Cpu).unwrap()
    };
    let verse = "Each letter is a small weight tied to the one above\nand the sentence holds";
    assert_eq!(lines(&mut with(verse)).join("\n"), verse);
    assert_eq!(with(&format!("{PROSE} ").repeat(200)).stage.page(), Some((1, true)));
}

#[test]
fn words_or_lines_take_the_palettes_colours_in_turn() {
    let colours = |by: &str| {
        let image = Image::of(&mut specimen("H H H\nH", &["palette=black,red,lime", by], [600, 400])).trimmed();
        let [width, height] = image.size();
        let is_red = |x: usize, y: usize| image.crop([x, y], [30, 30]).weight() == 0.0;
        [is_red(0, 0), is_red(width / 2 - 15, 0), is_red(width - 30, 0), is_red(0, height - 30)]
    };
    assert_eq!(colours("colour_by=word"), [true, false, true, false]);
    assert_eq!(colours("colour_by=line"), [true, true, true, false]);
}

#[test]
fn a_single_line_moves_when_it_is_touched() {
    for backend in BACKENDS {
        for recipe in ["cloth cloth.rows=1", "poem wind.strength=0 text.words=Weather text.greatest_size=900"] {
            let mut player = player(backend, recipe, [1280, 720]);
            let before = Image::of(&mut player);
            for step in 0..20 {
                player.input(Event::Point { id: PointerId::MOUSE, at: [0.3 + step as f32 / 80.0, 0.52], down: false });
                player.run(1).unwrap();
            }
            let is_ink = |pixel: &[u8; 4]| pixel[1] > 120;
            let pixels = Image::of(&mut player).pixels;
            let moved = pixels.iter().zip(&before.pixels).filter(|(now, then)| is_ink(now) && then[1] < 30).count();
            assert!(
                moved * 30 > before.pixels.iter().filter(|it| is_ink(it)).count(),
                "{recipe} on {backend}: {moved}"
            );
        }
    }
}

#[test]
fn brightness_rises_by_small_steps_except_in_the_cloth_preset() {
    let greatest_rise = |recipe: &str| {
        let sheet = player("cpu", recipe, [800, 600]).stage.frame(1.0).sheet().cloned().unwrap();
        let weight = |tile: &glyphloom::internals::Tile| {
            let texels = &sheet.atlas.texels[tile.start..][..(tile.size[0] * tile.size[1]) as usize];
            texels.iter().flat_map(|texel| texel.to_le_bytes()).map(f32::from).sum::<f32>()
        };
        let weights: Vec<f32> = sheet.atlas.tiles.iter().map(weight).collect();
        greatest(weights.windows(2).map(|pair| pair[1] / pair[0]))
    };
    let light = "hero-classic text.words=e text.bold=false";
    let [smooth, stepped] = [light, &format!("{light} ink.smooth=false")].map(greatest_rise);
    assert!(smooth < 1.12 && stepped > 1.25, "{smooth} and {stepped}");
    assert!(!show("cloth").settings.ink.smooth && show("curtain").settings.ink.smooth);
}

#[test]
fn colour_codes_are_dropped_and_other_formats_are_named() {
    assert_eq!(on_grid("\x1b[32mall\x1b[0m\tclear\n\x1b[1;31m  now", 20), ["all clear", "  now"]);
    let folder = Folder::new();
    for (start, format) in [(&b"{\\rtf1\\ansi Hello}"[..], "RTF"), (b"PK\x03\x04\xff\0", ".docx"), (b"%PDF-1.7", "PDF")]
    {
        folder.write("words", start);
        folder.fails("check --text words", 1, &[format, "plain text"]);
    }
}

#[test]
fn an_answer_needs_none_of_the_marks_that_writers_leave_out() {
    let is_answer =
        |message: &str, guess| Secret::hide(message, &clean(message, false).unwrap(), 99).unwrap().is_answer(guess);
    for (message, guess) in [("λόγος", "ΛΟΓΟΣ"), ("שָׁלוֹם", "שלום"), ("سَلَام", "سلام"), ("ёлка", "елка"), ("école", "ECOLE")]
    {
        assert!(is_answer(message, guess), "{message}");
    }
    for (message, guess) in [("nấu", "nau"), ("мой", "мои"), ("कि", "क"), ("λόγος", "λογοι")] {
        assert!(!is_answer(message, guess), "{message}");
    }
}

#[test]
fn a_message_survives_indents_and_lights_only_its_own_letters_in_both_spacings() {
    let folder = Folder::new();
    folder.write("poem.txt", "off\n    the first  office,\n  a fine find");
    folder.run("hide ofin --text poem.txt -o riddle.toml");
    let stored = folder.text("riddle.toml");
    folder.write("poem.txt", "off\nthe first office,\na fine find");
    assert_eq!(folder.says("reveal riddle.toml"), "ofin\n");
    folder.write("poem.txt", "  off\n\tthe first      office,\na fine find");
    for font in ["serif", "monospace"] {
        let show = glyphloom::Show::open(folder.path("riddle.toml")).unwrap().set("text.font", font).unwrap();
        let mut player =
            Player::new(show, glyphloom::Viewport::new(900, 600).unwrap(), glyphloom::Backend::Cpu).unwrap();
        let letters = "offthefirstoffice,afinefind".chars().zip(player.stage.frame(1.0).glyphs());
        let lit: String =
            letters.filter(|(_, glyph)| glyph.role >= kernel::ROLE_COVER).map(|(letter, _)| letter).collect();
        assert_eq!(lit, "ofin", "{font}: {stored}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn tidying_keeps_the_sealed_text_and_every_place_in_it(raw in "[ \t]{0,3}x([a-cé\u{301}ﬁ字]|[ \t\n\r\x07\u{feff}]{1,3}){0,30}", reflow: bool) {
        let (shown, sealed) = (tidy(&raw, reflow).unwrap(), clean(&raw, reflow).unwrap());
        prop_assert_eq!(&tidy(&shown, reflow).unwrap(), &shown);
        prop_assert_eq!(&clean(&shown, false).unwrap(), &sealed);
        prop_assert!(!sealed.contains("  ") && sealed.lines().all(|line| line.trim_matches(' ') == line));
        let (places, letters): (Vec<u32>, String) = sealed.char_indices().map(|(at, it)| (at as u32, it)).unzip();
        let found: String = places_in_tidy(&places, &shown).iter().map(|&at| shown[at as usize..].chars().next().unwrap()).collect();
        prop_assert_eq!(found, letters);
    }

    #[test]
    fn natural_pages_hold_every_character_once_and_within_the_box(
        raw in "x([a-zé]{1,14}[ ,\n]|\n\n|\n  |[一-丏]{1,4}|[א-ת]{2,5} |[ا-غ]{2,6} |[ก-ฎ]{9}|\u{ad}){0,20}",
        width in 150..700u32,
        layout in "align=(start|centre|end|justify)|vertical=true|tracking=1",
    ) {
        let mut seen = String::new();
        for page in 1.. {
            let mut player = specimen(&raw, &[&layout, &format!("page={page}")], [width, 300]);
            seen += &lines(&mut player).concat();
            let frame = player.stage.frame(1.0);
            let [columns, rows] = frame.params.cloth.grid.map(|side| side as f32);
            prop_assert!(frame.glyphs().iter().all(|it| (-1.0..columns).contains(&it.column) && (-1.0..rows).contains(&it.row)));
            if frame.sheet().unwrap().next.is_none() {
                break;
            }
        }
        let letters = |text: &str| text.replace(|it: char| it.is_whitespace() || it == '-' || it == '\u{ad}', "");
        prop_assert_eq!(letters(&seen), letters(&raw));
    }
}

#[test]
fn a_balanced_title_leaves_no_word_alone() {
    let folder = Folder::new();
    folder.write("title.txt", "Give me a song, and all its words");
    let last_line = |balance: bool| {
        folder.run(&format!("render lyrics --text title.txt --set text.balance={balance} -o page.txt"));
        folder.text("page.txt").trim().lines().last().unwrap().trim().to_owned()
    };
    assert_eq!([false, true].map(last_line), ["words", "and all its words"]);
}
