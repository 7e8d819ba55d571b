//! Every word gets shown, or the program says that it was not.

use glyphloom::{
    Command, Event, Player, PointerId, Viewport,
    internals::{Setup, kernel, presets, settings::Kind},
};

use crate::support::*;

const SIZES: [[u32; 2]; 7] =
    [[640, 360], [1280, 720], [1920, 515], [1920, 1080], [1080, 1920], [800, 800], [3840, 2160]];

/// In columns.
const HALF_A_LETTER: f32 = 0.45;

fn numbered_lines(count: usize) -> String {
    (1..=count).map(|line| format!("line {line} of the text\n")).collect()
}

fn words(player: &mut Player) -> String {
    player.stage.frame(1.0).sheet().unwrap().plain.clone()
}

fn hidden_letters(player: &mut Player) -> usize {
    let is_cover = |glyph: &&kernel::Glyph| (kernel::ROLE_COVER..kernel::ROLE_SECRET).contains(&glyph.role);
    player.stage.frame(1.0).glyphs().iter().filter(is_cover).count()
}

/// How far inside the canvas the outermost letter's middle is, in columns.
fn margin(player: &mut Player, size: [u32; 2]) -> f32 {
    let (frame, engine) = player.frame(1.0).unwrap();
    let stamps = engine.stamps(frame).unwrap().cloth;
    assert!(!stamps.is_empty());
    let outside = |[x, y]: [f32; 2]| greatest([-x, -y, x - size[0] as f32, y - size[1] as f32]);
    -greatest(stamps.iter().map(|stamp| outside(stamp.centre))) / frame.params.cloth.cell[0]
}

fn has_threads(preset: &str) -> bool {
    let cloth = show(preset).settings.cloth;
    cloth.enabled && cloth.kind == Kind::Threads
}

#[test]
fn untouched_every_preset_of_threads_keeps_its_words_in_view_at_every_size() {
    let mut cropped = Vec::new();
    for preset in presets::names().filter(|preset| has_threads(preset)) {
        for size in SIZES {
            let mut player = player("cpu", &format!("{preset} field.enabled=false mark.enabled=false"), size);
            let margins = (0..600).map(|_| {
                player.run(12).unwrap();
                margin(&mut player, size)
            });
            // The unseen hand may swing a word past the edge for a moment.
            let moments = margins.filter(|margin| *margin < HALF_A_LETTER).count();
            if moments > if preset == "hero" { 12 } else { 0 } {
                cropped.push(format!("{preset} at {size:?}: {moments} of 600 moments"));
            }
        }
    }
    assert!(cropped.is_empty(), "{cropped:#?}");
}

#[test]
fn without_shelter_and_shrinking_words_do_leave_the_canvas() {
    for (recipe, size) in [("curtain wind.shelter=false", [1920, 1080]), ("cloth cloth.shrink=false", [1920, 515])] {
        let mut player = player("cpu", recipe, size);
        player.run(390).unwrap();
        assert!(margin(&mut player, size) < HALF_A_LETTER, "{recipe}");
    }
}

#[test]
fn a_message_hidden_in_the_default_text_is_on_the_page_at_every_size() {
    let folder = Folder::new();
    folder.write("text.txt", include_str!("../../assets/text.txt"));
    folder.pipe("hide - --text text.txt -o riddle.toml", "the key is under the mat");
    for [width, height] in SIZES {
        let show = glyphloom::Show::open(folder.path("riddle.toml")).unwrap();
        let mut player = Player::new(show, Viewport::new(width, height).unwrap(), glyphloom::Backend::Cpu).unwrap();
        assert_eq!(hidden_letters(&mut player), "thekeyisunderthemat".len(), "{width}x{height}");
    }
}

#[test]
fn a_long_puzzle_shows_only_pages_with_letters_and_never_turns_under_a_visitor() {
    let folder = Folder::new();
    let filler = "so on and so on and so on\n".repeat(2000);
    folder.write("book.txt", format!("{filler}quiz\n{filler}jump\n{filler}"));
    folder.run("hide quizjump --text book.txt -o riddle.toml");
    let show = glyphloom::Show::open(folder.path("riddle.toml")).unwrap().set("text.page_time", "1").unwrap();
    let mut player = Player::new(show, Viewport::new(800, 600).unwrap(), glyphloom::Backend::Cpu).unwrap();
    let mut pages = std::collections::BTreeSet::new();
    for _ in 0..60 {
        player.run(12).unwrap();
        assert_eq!(hidden_letters(&mut player), 4);
        pages.insert(player.stage.page());
    }
    assert_eq!(pages.len(), 2);

    let mut pages = (0..400).map(|step| {
        player.input(Event::Point { id: PointerId::MOUSE, at: [0.3 + (step % 9) as f32 / 20.0, 0.5], down: false });
        player.run(3).unwrap();
        player.stage.page()
    });
    let settled = pages.nth(50).unwrap();
    assert!(pages.all(|page| page == settled));
}

#[test]
fn a_resize_keeps_the_place_in_the_text() {
    let show = show("hero text.page=5").set("text.words", &numbered_lines(400)).unwrap();
    let stage = glyphloom::internals::Stage::new(show, Viewport::new(900, 700).unwrap(), Setup::default()).unwrap();
    let mut player = Player::on(stage, engine("cpu"));
    player.run(5).unwrap();
    let top_line = words(&mut player).lines().next().unwrap().trim().to_owned();
    for height in [300, 1400, 333, 700, 450, 700] {
        player.apply(Command::Resize(Viewport::new(900, height).unwrap())).unwrap();
        player.run(1).unwrap();
        assert!(words(&mut player).contains(&top_line), "{top_line:?} has gone at a height of {height}");
    }
}

#[test]
fn render_never_ends_on_a_blank_page_and_says_what_it_showed() {
    let folder = Folder::new();
    folder.write("lines.txt", numbered_lines(40));
    let options = "--text lines.txt --set field.enabled=false --set mark.enabled=false --size 640x720 --backend cpu";
    let render = |time: &str| {
        let output = succeeds(&mut folder.command(&format!("render hero-classic {options} {time} -o -")));
        let last = Image::raw(640, &output.stdout[output.stdout.len() - 640 * 720 * 4..]);
        (last.inked(), log(&output))
    };
    let (whole_page, said) = render("--at 1s");
    assert!(said.contains("this shows page 1, and the text goes on; --set text.page=2"), "{said}");
    for time in ["--duration 44.5s --fps 1", "--at 46s"] {
        let (inked, said) = render(time);
        assert!(inked * 10 > whole_page * 9 && said.contains("this shows page 1,"), "{time}: {inked} inked; {said}");
    }
    assert_eq!(render("--duration 100s --fps 0.5").1, "");
}

#[test]
fn a_text_for_a_show_with_no_cloth_is_mentioned() {
    let folder = Folder::new();
    folder.write("poem.txt", "a poem");
    let said = log(&succeeds(&mut folder.command("render swarm --text poem.txt --size 64x48 --backend cpu -o -")));
    assert!(said.contains("swarm has no cloth, so its text is not shown"), "{said}");
}
