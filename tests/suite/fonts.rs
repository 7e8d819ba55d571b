//! Fonts as people have them, and as they name them.

use crate::support::*;

const WORDS: &str = "Warm human WOMAN";
const VARIABLE: &str = "/usr/share/fonts/truetype/inter-vf/Inter.var.ttf";
const COLLECTION: &str = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc";
const HAN: &str = "直骨海角";

#[test]
fn a_name_may_hold_a_style_or_be_generic() {
    let same = |ours: &[&str], theirs: &[&str]| assert!(line_of(WORDS, ours) == line_of(WORDS, theirs), "{ours:?}");
    same(&["font=Inter Black"], &["font=Inter", "weight=900"]);
    same(&["font=inter-thin italic", "bold=true"], &["font=Inter", "weight=100", "italic=true"]);
    same(&["font=EB Garamond 12"], &["font=EB Garamond"]);
    same(&["font=serif bold"], &["font=Libertinus Serif", "bold=true"]);
    same(&["font=monospace"], &["font="]);
    let others = ["Inter Black", "Inter", "EB Garamond 08", "EB Garamond 12", "serif", "sans-serif", ""];
    let lines = others.map(|font| line_of(WORDS, &[&format!("font={font}")]));
    assert!((1..lines.len()).all(|index| !lines[..index].contains(&lines[index])));
}

#[test]
fn a_mistake_names_the_setting_and_the_nearest_font() {
    let folder = Folder::new();
    folder.write("broken.woff2", b"wOF2 and then nothing that makes sense");
    for (setting, mentions) in [
        ("text.font=EBGaramnd", &["text.font", "did you mean `EB Garamond`"][..]),
        ("text.fallback=serif,Intr", &["text.fallback", "did you mean `Inter`"]),
        ("text.font=broken.woff2", &["text.font", "broken.woff2", "damaged"]),
        ("field.font=absent.otf", &["field.font", "absent.otf"]),
        ("text.features=small_caps", &["text.features", "small_caps"]),
        ("text.axes.width=80", &["text.axes", "four letters"]),
        (&format!("text.font={COLLECTION}#Helvetica"), &["text.font", "holds", "Noto Sans CJK KR"]),
    ] {
        folder.fails(&format!("check --set {setting}"), 1, mentions);
    }
    folder.fails("check poem --set text.features=smcp,smpc --set text.axes.wdht=75", 0, &["`smpc`", "`wdht`"]);
}

#[test]
fn a_variable_font_takes_the_weight_and_the_axes_that_are_asked_for() {
    let font = format!("font={VARIABLE}");
    let weights =
        ["weight=100", "bold=false", "weight=550", "bold=true"].map(|it| line_of(WORDS, &[&font, it]).weight());
    assert!(weights.windows(2).all(|pair| pair[1] > 1.1 * pair[0]), "{weights:?}");
    let fixed_bold = line_of(WORDS, &["font=/usr/share/fonts/opentype/inter/Inter-Bold.otf"]).weight();
    assert!((weights[3] / fixed_bold - 1.0).abs() < 0.03);
    assert!(line_of(WORDS, &[&font, "axes={ wght = 550 }"]) == line_of(WORDS, &[&font, "weight=550"]));
    assert!(line_of("l", &[&font, "text.axes.slnt=-10"]).width > line_of("l", &[&font]).width + 4);
}

#[test]
fn italics_features_and_tracking_change_the_line() {
    let plain = line_of("office", &[]);
    for setting in ["italic=true", "features=smcp", "features=-liga"] {
        assert!(line_of("office", &[setting]) != plain, "{setting}");
    }
    assert!(line_of("H", &["font=", "italic=true"]).width > line_of("H", &["font="]).width + 6);
    assert_eq!(line_of("HHHHH", &["tracking=0.25"]).width, line_of("HHHHH", &[]).width + 4 * 16);
}

#[test]
fn an_installed_italic_does_not_replace_the_built_in_face() {
    let folder = Folder::new();
    folder.write("fonts/oblique.ttf", dejavu::sans_mono::bold_oblique());
    folder.write("fonts.conf", format!("<fontconfig><dir>{}</dir></fontconfig>", folder.path("fonts").display()));
    let render = |options: &str| {
        let mut command =
            folder.command(&format!("render cloth --set text.italic=true {options} --size 320x200 --backend cpu -o -"));
        succeeds(command.env("FONTCONFIG_FILE", folder.path("fonts.conf"))).stdout
    };
    // Looking for the fallback scans the installed fonts.
    assert!(render("") == render("--set text.fallback=DejaVuSansMono-BoldOblique"));
}

#[test]
fn woff_and_woff2_equal_the_font_that_they_hold() {
    let folder = Folder::new();
    let font = dejavu::serif::regular();
    folder.write("font.ttf", font);
    succeeds(&mut folder.tool("woff2_compress", "font.ttf"));
    // WOFF allows tables to be stored as they are.
    let tables = tables_of(font);
    let mut offset = 44 + 20 * tables.len();
    let mut directory = Vec::new();
    for (tag, data) in &tables {
        directory.extend([u32::from_be_bytes(*tag), offset as u32, data.len() as u32, data.len() as u32, 0]);
        offset += data.len().next_multiple_of(4);
    }
    let header =
        [0x774f_4646, 0x1_0000, offset as u32, (tables.len() as u32) << 16, font.len() as u32, 0, 0, 0, 0, 0, 0];
    folder.write("font.woff", assembled(header.into_iter().chain(directory), &tables));
    let line = |name: &str| line_of(WORDS, &[&format!("font={}", folder.path(name).display())]);
    assert!(line("font.woff2") == line("font.ttf") && line("font.woff") == line("font.ttf"));
}

#[test]
fn han_takes_its_forms_from_the_language_or_else_the_text_or_else_the_locale() {
    let [japanese, chinese] = ["JP", "SC"].map(|it| line_of(HAN, &[&format!("font=Noto Sans CJK {it}")]));
    assert!(japanese != chinese);
    assert!(line_of(HAN, &[&format!("font={COLLECTION}#Noto Sans CJK SC")]) == chinese);
    assert!(line_of(HAN, &["font=Inter", "language=ja"]) == japanese);
    assert!(line_of(HAN, &["font=Inter", "language=zh-Hans"]) == chinese);
    let with_kana = format!("{HAN}す");
    assert!(line_of(&with_kana, &["font=Inter"]) == line_of(&with_kana, &["font=Noto Sans CJK JP"]));

    let folder = Folder::new();
    let render = |options: &str, locale: &str| {
        let arguments = format!("render poem --set text.words={HAN} {options} --size 400x200 --backend cpu -o -");
        succeeds(folder.command(&arguments).env_remove("LANGUAGE").env("LC_ALL", locale)).stdout
    };
    assert!(render("", "ja_JP.UTF-8") == render("--set text.language=ja", "zh_CN.UTF-8"));
    assert!(render("", "ja_JP.UTF-8") != render("", "zh_CN.UTF-8"));
}

#[test]
fn each_script_gets_its_fallback() {
    for (words, font) in [("كلمة", "Noto Kufi Arabic"), ("शब्द", "Noto Sans Devanagari")] {
        let chosen = line_of(words, &["fallback=Noto Kufi Arabic, Noto Sans Devanagari"]);
        assert!(chosen == line_of(words, &[&format!("font={font}")]) && chosen != line_of(words, &[]), "{font}");
    }
}

#[test]
fn vietnamese_and_the_poem_need_no_installed_font() {
    let folder = Folder::new();
    for preset in ["poem", "hero"] {
        let mut command = folder.command(&format!("render {preset} -v --size 320x200 --backend cpu -o out.png"));
        assert_eq!(log(&succeeds(command.arg("--set=text.words=Ấy về thử nấu phở, lặng lẽ"))), "");
    }
    for bold in ["bold=true", "bold=false"] {
        let [bare, marked] = ["nâu", "nấu"].map(|words| line_of(words, &["font=", bold]));
        let above = marked.crop([0, 0], [marked.width, marked.size()[1] - bare.size()[1]]).ink_box();
        assert!(above[0] > marked.width / 3 && above[2] < marked.width * 2 / 3, "{bold}: the accent is at {above:?}");
    }
}

#[test]
fn a_script_that_is_not_written_in_separate_letters_keeps_its_own_spacing_on_the_grid() {
    for (font, word) in [("Javanese", "ꦲꦏ꧀ꦱꦫꦗꦮ"), ("Adlam", "𞤀𞤣𞤤𞤢𞤥"), ("Ethiopic", "ተንጠልጥሏል"), ("Balinese", "ᬅᬓ᭄ᬱᬭᬩᬮᬶ")]
    {
        let on_grid = line_of(word, &["font=", &format!("fallback=Noto Sans {font}")]);
        let natural = line_of(word, &[&format!("font=Noto Sans {font}")]);
        assert!(on_grid.width.abs_diff(natural.width) <= 1 && on_grid.size()[1] == natural.size()[1], "{font}");
    }
}

#[test]
fn on_a_grid_that_is_asked_for_every_letter_has_the_same_size_and_baseline() {
    let grid = ["font=Inter", "spacing=grid"];
    let [narrow, wide, both] = ["I", "M", "IM"].map(|words| line_of(words, &grid).size()[1]);
    assert!(narrow == wide && wide == both);
    let mut player = specimen("iWiW", &grid, [800, 200]);
    let columns: Vec<f32> = player.stage.frame(1.0).glyphs().iter().map(|glyph| glyph.column).collect();
    assert!(columns.windows(2).all(|pair| (pair[1] - pair[0] - (columns[1] - columns[0])).abs() < 0.01));
}

type Tables = Vec<([u8; 4], Vec<u8>)>;

fn tables_of(font: &[u8]) -> Tables {
    let number = |at: usize| u32::from_be_bytes(font[at..at + 4].try_into().unwrap());
    let table =
        |at: usize| (number(at).to_be_bytes(), font[number(at + 8) as usize..][..number(at + 12) as usize].to_vec());
    (0..number(4) as usize >> 16).map(|index| table(12 + 16 * index)).collect()
}

fn assembled(head: impl Iterator<Item = u32>, tables: &Tables) -> Vec<u8> {
    let mut file: Vec<u8> = head.flat_map(u32::to_be_bytes).collect();
    for (_, data) in tables {
        file.extend(data);
        file.resize(file.len().next_multiple_of(4), 0);
    }
    file
}

#[test]
fn a_colr_version_1_glyph_is_drawn_with_its_gradient() {
    /// The glyph for `H` in DejaVu Serif.
    const H: u8 = 43;
    let header = [&[0, 1][..], &[0; 12], &[0, 0, 0, 34], &[0; 16]].concat();
    let base_glyphs = [0, 0, 0, 1, 0, H, 0, 0, 0, 10];
    let clip_to_glyph = [10, 0, 0, 6, 0, H];
    let gradient_to_the_right = [4, 0, 0, 16, 0, 0, 0, 0, 7, 0, 0, 0, 0, 0, 7, 0];
    let stops = [0, 0, 2, 0, 0, 0, 0, 0x40, 0, 0x40, 0, 0, 1, 0x40, 0];
    let red_and_blue = vec![0, 0, 0, 2, 0, 1, 0, 2, 0, 0, 0, 14, 0, 0, 0, 0, 255, 255, 255, 0, 0, 255];
    let mut tables = tables_of(dejavu::serif::regular());
    tables.push((*b"COLR", [&header[..], &base_glyphs, &clip_to_glyph, &gradient_to_the_right, &stops].concat()));
    tables.push((*b"CPAL", red_and_blue));
    tables.sort();
    let mut offset = 12 + 16 * tables.len();
    let mut head = vec![0x1_0000, (tables.len() as u32) << 16, 0];
    for (tag, data) in &tables {
        head.extend([u32::from_be_bytes(*tag), 0, offset as u32, data.len() as u32]);
        offset += data.len().next_multiple_of(4);
    }
    let folder = Folder::new();
    folder.write("colour.ttf", assembled(head.into_iter(), &tables));
    let letter = line_of("H", &[&format!("font={}", folder.path("colour.ttf").display())]);
    let [red, blue] = [0, 2].map(|channel| letter.places(|pixel| pixel[channel] > 160 && pixel[1] == 0));
    assert!(red.len() > 150 && red.iter().all(|at| at[0] < letter.width / 2));
    assert!(blue.len() > 150 && blue.iter().all(|at| at[0] > letter.width / 2));
}
