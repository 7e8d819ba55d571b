//! Named texts and images, large type, and the mark and the packets as a designer's own.

use glyphloom::{
    Backend, Command, Edit, Event, Player, PointerId, Show, Viewport,
    internals::{Setup, compare::compare, kernel, synthetic::Gesture},
};

use crate::support::*;

const BLANK: &str = "version = 2\nextends = 'poem'\npalette = ['black', 'white']\nwind.strength = 0\n\
                     cloth = { width = 1, height = 1, down_most = 1 }\ntext = { words = 'x', box = [0, 0, 0.1, 0.1] }\n";
const SIZE: [u32; 2] = [800, 600];

fn svg(contents: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10">{contents}</svg>"#)
}

fn open(folder: &Folder, source: &str, backend: Backend) -> Player {
    folder.write("show.toml", format!("{BLANK}{source}"));
    Player::new(Show::open(folder.path("show.toml")).unwrap(), Viewport::new(SIZE[0], SIZE[1]).unwrap(), backend)
        .unwrap()
}

/// The left, top, right and bottom of all that is red.
fn red_box(image: &Image) -> [usize; 4] {
    let is_red = |[red, green, blue, _]: [u8; 4]| red > 200 && green < 60 && blue < 60;
    let pixels = image.pixels.iter().map(|pixel| if is_red(*pixel) { *pixel } else { [0; 4] }).collect();
    Image { pixels, width: image.width }.ink_box()
}

fn festival() -> Show {
    Show::open(format!("{}/version-2/festival.toml", *DATA)).unwrap()
}

#[test]
fn an_svg_a_png_and_a_jpeg_fill_their_box_and_keep_their_shape() {
    let folder = Folder::new();
    folder.write("flag.svg", svg(r#"<rect width="20" height="10" fill="red"/>"#));
    let red = image::RgbImage::from_pixel(40, 20, image::Rgb([255, 0, 0]));
    red.save(folder.path("flag.png")).and(red.save(folder.path("flag.jpg"))).unwrap();
    let ink_on_paper = |x: u32, y: u32| image::Rgb(if x < 200 && y < 200 { [255; 3] } else { [0, 0, 255] });
    image::RgbImage::from_fn(2000, 1000, ink_on_paper).save(folder.path("blue.png")).unwrap();
    for source in ["'flag.svg'", "'flag.png'", "'flag.jpg'", "'blue.png'\ncolour = 'red'"] {
        for backend in [Backend::Cpu, Backend::Gpu] {
            let block = format!("[blocks.flag]\nbox = [0.5, 0.5, 1, 1]\nvalign = 'bottom'\nimage = {source}");
            assert_eq!(red_box(&Image::of(&mut open(&folder, &block, backend))), [400, 400, 800, 600], "{source}");
        }
    }
}

#[test]
fn a_fixed_block_stays_while_one_on_the_cloth_moves_and_neither_leaves_with_a_page() {
    for (fixed, moves) in [(true, false), (false, true)] {
        let block =
            format!("[blocks.date]\nwords = 'May'\ncolour = 'red'\nbox = [0.3, 0.5, 0.7, 0.8]\nfixed = {fixed}");
        let mut player = open(&Folder::new(), &block, Backend::Cpu);
        set(&mut player, "text.words", "a b c d e f g h i j k l m n o p q r s t u v w x y z");
        let resting = red_box(&Image::of(&mut player));
        assert!(resting[0] >= 240 && resting[1] >= 300 && resting[2] <= 560 && resting[3] <= 480, "{resting:?}");
        player.input(Event::TurnPage(1));
        for _ in 0..12 {
            player.run(10).unwrap();
            assert_eq!(red_box(&Image::of(&mut player)), resting);
        }
        assert_eq!(player.stage.page().unwrap().0, 2);
        for step in 0..30 {
            player.input(Event::Point { id: PointerId::MOUSE, at: [0.35 + step as f32 / 90.0, 0.65], down: true });
            player.run(1).unwrap();
        }
        assert_eq!(red_box(&Image::of(&mut player)) != resting, moves);
    }
}

#[test]
fn a_block_has_the_main_font_unless_it_has_its_own_and_any_key_of_it_can_be_set() {
    let folder = Folder::new();
    folder.write("date.txt", "May");
    let draw = |source: &str| Image::of(&mut open(&folder, &format!("[blocks.date]\n{source}"), Backend::Cpu));
    assert!(draw("words = 'May'") == draw("file = 'date.txt'\nfont = 'serif'"));
    let expected = draw("words = 'June'\nfont = 'monospace'");
    let mut player = open(&folder, "[blocks.date]\nfile = 'date.txt'", Backend::Cpu);
    set(&mut player, "blocks.date.words", "June");
    set(&mut player, "blocks.date.font", "monospace");
    assert!(Image::of(&mut player) == expected && expected != draw("words = 'June'"));
}

#[test]
fn a_show_can_be_nothing_but_blocks() {
    for backend in BACKENDS {
        for place in ["blocks.a.fixed=true", "blocks.a.fixed=false", "cloth.enabled=false"] {
            let recipe = format!("cloth blocks.a.words=May blocks.a.colour=red ink.split=0 {place}");
            let mut player = player(backend, &recipe, SIZE);
            player.run(3).unwrap();
            let image = Image::of(&mut player);
            assert!(image.inked() > 10_000 && image.places(|pixel| pixel[1] > 10).is_empty(), "{place}");
        }
    }
}

#[test]
fn a_mistake_names_the_file_and_the_setting() {
    let folder = Folder::new();
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(64, 64).write_to(&mut png, image::ImageFormat::Png).unwrap();
    folder.write("cut.png", &png.get_ref()[..60]);
    let mut jpeg = std::io::Cursor::new(Vec::new());
    let stripes = image::RgbImage::from_fn(64, 64, |x, y| image::Rgb([(x * y * 7) as u8; 3]));
    stripes.write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    folder.write("cut.jpg", &jpeg.get_ref()[..1500]);
    folder.write("cut.ttf", &dejavu::serif::regular()[..370_000]);
    folder.write("cut.svg", &svg("<rect/>")[..50]);
    // A whole header, which claims ten billion pixels.
    let mut huge = Vec::new();
    let mut writer = png::Encoder::new(&mut huge, 100_000, 100_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 0x9c]).unwrap();
    drop(writer);
    folder.write("huge.png", huge);
    for (source, mentions) in [
        ("image = 'cut.png'", &["blocks.logo.image", "cut.png"][..]),
        ("image = 'cut.jpg'", &["blocks.logo.image", "cut.jpg", "cut off"]),
        ("image = 'cut.svg'", &["blocks.logo.image", "cut.svg"]),
        ("image = 'absent.png'", &["blocks.logo.image", "absent.png"]),
        ("image = 'huge.png'", &["blocks.logo.image", "huge.png", "limit of 100 megapixels"]),
        ("box = [0, 0, 1, 1.5]", &["show.toml:2: blocks.logo.box", "from 0 to 1"]),
        ("box = [0.6, 0, 0.4, 1]", &["show.toml:2: blocks.logo.box", "left must be less"]),
        ("wrods = 'a'", &["show.toml:2:", "did you mean `blocks.logo.words`"]),
        ("words = 'a'\nimage = 'cut.png'", &["show.toml:3: blocks.logo.image", "not both"]),
        ("words = 'a'\nfont = 'cut.ttf'", &["blocks.logo.font", "cut.ttf", "damaged"]),
        ("fixed = true", &["blocks.logo needs"]),
    ] {
        folder.write("show.toml", format!("[blocks.logo]\n{source}"));
        folder.fails("check show.toml", 1, mentions);
    }
    folder.fails("check --set mark.image=cut.png", 1, &["mark.image", "cut.png"]);
    folder.write("whole.png", png.get_ref());
    folder.fails("render --set mark.image=whole.png -o whole.png", 1, &["inputs"]);
}

#[test]
fn an_svg_loads_nothing_from_outside_itself() {
    let folder = Folder::new();
    image::RgbImage::from_pixel(4, 2, image::Rgb([255, 0, 0])).save(folder.path("private.png")).unwrap();
    let link = format!(r#"<image href="{}" width="20" height="10"/>"#, folder.path("private.png").display());
    folder.write("logo.svg", svg(&format!(r#"<rect width="20" height="10" fill="blue"/>{link}"#)));
    let image = Image::of(&mut open(&folder, "blocks.logo.image = 'logo.svg'", Backend::Cpu));
    assert_eq!(image.pixels[300 * 800 + 400], [0, 0, 255, 255]);
    let said = log(&succeeds(&mut folder.command("render show.toml --backend cpu -o out.svg")));
    assert!(said.contains("outside itself") && !folder.text("out.svg").contains("private"), "{said}");
}

#[cfg(target_os = "linux")]
#[test]
fn an_svg_logo_stays_a_vector_and_looks_the_same_to_librsvg() {
    let folder = Folder::new();
    for colour in ["blocks.logo.fixed=true", "blocks.logo.colour=lime"] {
        let show =
            format!("{}/version-2/festival.toml --set field.enabled=false --set blocks.logo.box=[0.3,0,1,0.7]", *DATA);
        for format in ["svg", "png"] {
            folder.run(&format!("render {show} --set {colour} --size 900x700 --backend cpu -o out.{format}"));
        }
        succeeds(&mut folder.tool("rsvg-convert", "-w 900 -h 700 out.svg -o drawn.png"));
        assert!(!folder.text("out.svg").contains("<image"));
        folder.image("drawn.png").assert_mostly_matches(&folder.image("out.png"), 60, 0.003, "vector-logo");
    }
}

#[test]
fn the_mark_can_be_an_image_and_can_be_placed() {
    let folder = Folder::new();
    folder.write("flag.svg", svg(r#"<rect width="20" height="10" fill="red"/>"#));
    let mark = "mark = { enabled = true, image = 'flag.svg', size = 0.25, x = 0.25, y = 0.75, opacity = 1, \
                breath_opacity = 0, breath_growth = 0, lean = 0, tilt = 0, split_opacity = 0 }";
    for backend in [Backend::Cpu, Backend::Gpu] {
        assert_eq!(red_box(&Image::of(&mut open(&folder, mark, backend))), [100, 400, 300, 500]);
    }
}

#[test]
fn trails_spell_a_word_across_and_down() {
    for backend in BACKENDS {
        let mut player = player(backend, "swarm cells.word=weave", [640, 360]);
        player.run(60).unwrap();
        let (frame, engine) = player.frame(1.0).unwrap();
        let (cells, stride) = (engine.stamps(frame).unwrap().cells, frame.params.field.stride as usize);
        let trails: Vec<_> = cells.iter().enumerate().filter(|(_, cell)| cell.tile() >= kernel::TILE_TRAIL).collect();
        assert!(trails.len() > 200);
        for (index, cell) in trails {
            let letter = frame.cells().unwrap().letters[cell.tile() as usize];
            assert_eq!(letter as u8, b"weave"[(index % stride + index / stride) % 5]);
        }
    }
}

#[test]
fn the_engines_agree_on_large_type_and_blocks() {
    for fixed in ["true", "false"] {
        let show = festival().set("blocks.logo.fixed", fixed).unwrap().set("ink.split", "1").unwrap();
        let mut player = Player::new(show, Viewport::new(1283, 1019).unwrap(), Backend::Cpu).unwrap();
        assert!(player.stage.frame(1.0).sheet().unwrap().atlas.has_loose_pieces());
        let mut other = engine("gpu");
        for gesture in Gesture::ALL {
            let report = compare(gesture, &mut player, &mut other, false).unwrap();
            assert!(report.passes(), "{gesture:?}: {report:?}");
        }
    }
}

#[test]
fn a_large_letter_has_no_seams_as_it_moves() {
    for backend in BACKENDS {
        let settings =
            ["font=", "greatest_size=2000", "wind.strength=0.02", "ink.bright_opacity=0.6", "ink.rest_opacity=0.6"];
        let mut player = specimen("█", &settings, [1200, 1200]);
        player.engine = engine(backend);
        for _ in 0..4 {
            player.run(23).unwrap();
            let inside = Image::of(&mut player).crop([500, 400], [200, 400]);
            assert!(inside.pixels[0][0] > 100 && inside.pixels.iter().all(|it| *it == inside.pixels[0]), "{backend}");
        }
    }
}

#[test]
fn a_headline_renders_on_an_a1_poster_as_pixels_and_as_outlines() {
    let folder = Folder::new();
    let options = format!("{}/version-2/festival.toml --size 7016x9933 --backend cpu", *DATA);
    folder.run(&format!("render {options} --set field.enabled=false -o poster.svg"));
    let svg = folder.text("poster.svg");
    assert!(
        svg.len() < 60_000 && svg.matches("<use xlink:href=\"#p").count() == "SlowWeather12–18May".chars().count() + 1
    );
    let mut player = Player::new(festival(), Viewport::new(7016, 9933).unwrap(), Backend::Cpu).unwrap();
    let atlas = &player.stage.frame(1.0).sheet().unwrap().atlas;
    assert!(atlas.radius > 700.0 && atlas.texels.len() * 4 < 40 << 20, "{} texels", atlas.texels.len());
}

#[test]
fn a_recording_holds_a_blocks_words_and_its_edits() {
    let folder = Folder::new();
    folder.write("date.txt", "May");
    folder.write("flag.svg", svg(r#"<rect width="20" height="10" fill="red"/>"#));
    let blocks = "blocks.date = { file = 'date.txt', axes.wght = 500 }\nblocks.flag = { image = 'flag.svg', box = [0, 0.8, 0.3, 1] }";
    let mut player = open(&folder, blocks, Backend::Cpu);
    player.start_recording(Default::default());
    player.run(5).unwrap();
    player.apply(Command::Edit(Edit::parse("blocks.date.colour", "lime").unwrap())).unwrap();
    player.run(5).unwrap();
    std::fs::remove_file(folder.path("date.txt")).unwrap();
    let take = recording(player.recorded().unwrap()).unwrap();
    let own = take.own_show(&show("hero"), &[]).unwrap();
    let mut replay = Player::playing(own, player.viewport(), Setup::default(), Some(&take)).unwrap();
    replay.run(10).unwrap();
    Image::of(&mut replay).assert_matches(&Image::of(&mut player), 0, "replayed-blocks");
    assert!(recording("glyphloom-recording 2\n1 show {\"blocks\": {\"a\": {\"file\": \"diary.txt\"}}}\n").is_err());
}
