//! The fabric: how it moves, and that it is drawn without a flaw.

use glyphloom::{
    Backend, Event, Player, PointerId, Viewport,
    internals::{
        Clock, Setup, Stage, State,
        kernel::{PARTICLE_MASK, Params, Vertex},
    },
};
use proptest::prelude::*;

use crate::support::*;

const SIZE: [u32; 2] = [800, 450];
const PLAIN: &str = "light.strength=0 light.shadow=0";
const PINS: [&str; 5] = ["top", "corners", "rings", "left", "edges"];

fn picture(recipe: &str) -> Image {
    Image::of(&mut player("cpu", recipe, SIZE))
}

fn point(player: &mut Player, at: [f32; 2], down: bool) {
    player.input(Event::Point { id: PointerId::MOUSE, at, down });
}

/// Takes hold near the lower right corner, and carries it to a place.
fn lift(player: &mut Player, to: [f32; 2]) {
    const FROM: [f32; 2] = [0.78, 0.78];
    for step in 0..90 {
        let share = (step as f32 / 50.0).min(1.0);
        point(player, [0, 1].map(|axis| FROM[axis] + (to[axis] - FROM[axis]) * share), true);
        player.run(1).unwrap();
    }
}

/// The corners of each quad that has any ink, and its side.
fn inked_quads(player: &mut Player) -> (Vec<[[f32; 2]; 4]>, f32) {
    let (frame, engine) = player.frame(1.0).unwrap();
    let (print, vertices): (_, Vec<Vertex>) = (frame.print().unwrap(), engine.stamps(frame).unwrap().vertices);
    let across = print.tiling.quads[0] as usize;
    let inked = print.swatches.iter().enumerate().filter(|(_, swatch)| swatch.cover > 0.0);
    let corners = |quad: usize| [0, 1, across + 1, across + 2].map(|corner| vertices[quad + quad / across + corner].at);
    (inked.map(|(quad, _)| corners(quad)).collect(), print.tiling.side as f32)
}

/// The least share of its own area that any inked quad shows, and how near the canvas's edge one comes.
fn legibility(player: &mut Player, size: [u32; 2]) -> [f32; 2] {
    let (quads, side) = inked_quads(player);
    assert!(quads.len() > 50);
    let area = |[a, b, c, d]: &[[f32; 2]; 4]| ((d[0] - a[0]) * (c[1] - b[1]) - (d[1] - a[1]) * (c[0] - b[0])) / 2.0;
    let outside = |&[x, y]: &[f32; 2]| greatest([-x, -y, x - size[0] as f32, y - size[1] as f32]);
    [-greatest(quads.iter().map(|quad| -area(quad))) / (side * side), -greatest(quads.iter().flatten().map(outside))]
}

#[test]
fn at_rest_in_flat_light_it_is_the_typeset_page() {
    let folder = Folder::new();
    let logo = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 3'><circle cx='2' cy='1.5' r='1.4' fill='gold'/>\
                <rect x='3' width='6' height='3' fill='teal' opacity='0.6'/></svg>";
    folder.write("logo.svg", logo);
    // The cloth's corner is on a whole pixel and its rows have room for an emoji, so both kinds place their letters alike.
    let recipe = format!(
        "banner {PLAIN} wind.strength=0 background=#8a1719 cloth.proportional=false cloth.y=0.5 text.size=0.6 text.colour_by=word palette=black,white,gold cloth.colour=#8a1719"
    );
    for (backend, words) in
        BACKENDS.into_iter().flat_map(|backend| [(backend, "Slow Weather 🧵"), (backend, "warp and weft ")])
    {
        let words = if words.ends_with(' ') { words.repeat(20) } else { words.into() };
        let logo = show(&recipe).set("blocks.logo.image", folder.path("logo.svg").to_str().unwrap()).unwrap();
        let page = logo.set("blocks.logo.box", "[0.3, 0.8, 0.7, 1]").unwrap().set("text.words", &words).unwrap();
        let [fabric, threads] = ["fabric", "threads"].map(|kind| {
            let stage =
                Stage::new(page.set("cloth.kind", kind).unwrap(), Viewport::new(800, 450).unwrap(), Setup::default());
            let mut player = Player::on(stage.unwrap(), engine(backend));
            player.run(30).unwrap();
            Image::of(&mut player)
        });
        let moved = fabric.crop([1, 0], [799, 450]).mean_gap(&threads.crop([0, 0], [799, 450]));
        println!("{backend}: {:.3} levels apart, and {moved:.2} when moved by a pixel", fabric.mean_gap(&threads));
        assert!(fabric.mean_gap(&threads) < 0.1 * moved.min(3.0));
        fabric.assert_mostly_matches(&threads, 3, 0.002, "resting-fabric");
    }
}

#[test]
fn in_its_own_wind_the_title_stays_legible_and_in_view() {
    let sizes = [[960, 540], [540, 960], [700, 700], [1920, 515]];
    for (preset, size) in ["banner", "flag"].into_iter().flat_map(|preset| sizes.map(|size| (preset, size))) {
        let mut worst = [f32::MAX; 2];
        for minute in (0..60).step_by(10) {
            let setup =
                Setup { clock: Clock { start: f64::from(minute) * 60.0, ..Clock::default() }, ..Setup::default() };
            let mut player = Player::on(stage(preset, size, setup), engine("cpu"));
            for _ in 0..40 {
                player.run(20).unwrap();
                let now = legibility(&mut player, size);
                worst = [0, 1].map(|it| worst[it].min(now[it]));
            }
        }
        println!("{preset} at {size:?}: {worst:?}");
        assert!(worst[0] > 0.15 && worst[1] > 10.0, "{preset} at {size:?}: {worst:?}");
    }
}

fn thrash(player: &mut Player, seed: u64) -> State {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut hands: Vec<[f32; 2]> = (0..32).map(|_| [random.f32(), random.f32()]).collect();
    for step in 0..180 {
        for (id, at) in (0..).zip(&mut hands) {
            *at = at.map(|part| {
                if random.u32(..40) == 0 { random.f32() * 2.0 - 0.5 } else { part + (random.f32() - 0.5) * 0.1 }
            });
            player.input(Event::Point { id: PointerId(id), at: *at, down: (step + 7 * id) % 60 < 45 });
        }
        player.run(1).unwrap();
    }
    (0..32).for_each(|id| player.input(Event::Lift(PointerId(id))));
    state(player)
}

#[test]
fn ten_seconds_after_a_thrashing_it_is_unfolded_and_faces_front() {
    let sizes = [
        [64, 64],
        [320, 200],
        [640, 360],
        [360, 780],
        [800, 800],
        [1280, 720],
        [1920, 515],
        [1920, 1080],
        [1080, 1920],
        [3840, 2160],
    ];
    let on_the_cpu =
        sizes.into_iter().flat_map(|size| PINS.map(|pins| ("cpu", size, format!("banner cloth.pins={pins}"))));
    let others = [
        ("gpu", [400, 240], "flag"),
        ("cpu", [1280, 720], "hero cloth.kind=fabric"),
        ("cpu", [1280, 720], "cloth cloth.kind=fabric"),
    ];
    for (seed, (backend, size, recipe)) in
        (0..).zip(on_the_cpu.chain(others.map(|(backend, size, recipe)| (backend, size, recipe.into()))))
    {
        let mut player = player(backend, &format!("{recipe} wind.strength=0"), size);
        let thrashed = thrash(&mut player, seed);
        assert!(thrashed.is_sound() && thrashed.folded_cells() > 10, "{recipe} at {size:?}");
        player.run(600).unwrap();
        let settled = state(&mut player);
        assert!(settled.is_sound() && settled.folded_cells() == 0, "{recipe} at {size:?}: {}", settled.folded_cells());
    }
}

#[test]
fn a_hand_sinks_into_it_and_a_grab_lifts_it_toward_the_eye() {
    for backend in BACKENDS {
        let mut player = player(backend, "banner wind.strength=0", SIZE);
        for step in 0..60 {
            point(&mut player, [0.45 + 0.005 * step.min(10) as f32, 0.5], false);
            player.run(1).unwrap();
        }
        let pressed = state(&mut player);
        let deepest =
            (0..pressed.depths.len()).min_by(|a, b| pressed.depths[*a].total_cmp(&pressed.depths[*b])).unwrap();
        let columns = pressed.layout.cloth_grid[0] as usize;
        assert!(pressed.depths[deepest] < -30.0 && (deepest % columns).abs_diff(columns / 2) < 4, "{backend}");

        lift(&mut player, [0.55, 0.4]);
        let lifted = state(&mut player);
        let held = (lifted.holds.bids[0] & PARTICLE_MASK) as usize;
        let Params { cloth, fabric, .. } = player.stage.last_frame().params;
        let enlargement = fabric.eye[2] / (fabric.eye[2] - lifted.depths[held]);
        let seen = [0, 1]
            .map(|it| cloth.origin[it] + fabric.eye[it] + (lifted.positions[held][it] - fabric.eye[it]) * enlargement);
        assert!(lifted.depths[held] > 50.0 && distance(seen, [0.55 * 800.0, 0.4 * 450.0]) < 1.0, "{backend}: {seen:?}");
    }
}

#[test]
fn each_kind_of_pins_holds_its_own_particles_and_threads_refuse_those_that_would_tangle_them() {
    for (pins, expected) in PINS.into_iter().zip([25, 2, 7, 13, 72]) {
        let mut player = player(
            "cpu",
            &format!(
                "banner cloth.columns=24 cloth.rows=12 cloth.rings=6 cloth.pins={pins} cloth.cell_width=60 cloth.cell_height=60"
            ),
            SIZE,
        );
        player.run(60).unwrap();
        let state = state(&mut player);
        let is_still = |particle: &usize| {
            state.positions[*particle] == state.motions[*particle].previous && state.depths[*particle] == 0.0
        };
        assert_eq!((0..25 * 13).filter(is_still).count(), expected, "{pins}");
    }
    Folder::new().fails("check --set cloth.pins=left", 1, &["cloth.pins", "`fabric`"]);
}

#[test]
fn its_back_shows_only_where_it_is_turned_over() {
    let is_lime = |[red, green, ..]: [u8; 4]| green > 200 && red < 100;
    for backend in BACKENDS {
        let mut player = player(backend, &format!("banner {PLAIN} fabric.back=lime wind.strength=0.002"), SIZE);
        player.run(30).unwrap();
        assert!(Image::of(&mut player).places(is_lime).is_empty(), "{backend}");
        lift(&mut player, [0.55, 0.35]);
        let back = Image::of(&mut player).places(is_lime);
        assert!(back.len() > 500 && back.iter().all(|at| at[0] > 300), "{backend}: {}", back.len());
    }
}

/// Half-clear ink would be darker where a pixel was painted twice, and lighter where it was missed.
#[test]
fn quads_leave_no_gap_and_paint_no_pixel_twice() {
    let folder = Folder::new();
    folder.write("solid.svg", "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 9 5'><rect width='9' height='5' fill='white' opacity='0.5'/></svg>");
    let sheer = show(&format!("banner {PLAIN} cloth.colour=none background=black cloth.pins=edges"))
        .set("text.words", "")
        .unwrap();
    let sheer = sheer.set("blocks.all.image", folder.path("solid.svg").to_str().unwrap()).unwrap();
    proptest!(seeded(8), |(width in 500..560u32, steps in 0..200u64, scale in 0.5..3.0, on_the_gpu: bool)| {
        let viewport = Viewport::new(width, 300).unwrap().scaled(scale).unwrap();
        let mut player = Player::new(sheer.clone(), viewport, if on_the_gpu { Backend::Gpu } else { Backend::Cpu }).unwrap();
        player.run(steps).unwrap();
        let inside = Image::of(&mut player).crop([90, 60], [320, 170]);
        prop_assert!(inside.pixels.iter().all(|pixel| pixel[0].abs_diff(128) <= 1));
    });
}

/// The mean of each square of pixels.
fn shrunk(image: &Image, factor: usize) -> Image {
    let [width, height] = image.size().map(|side| side / factor);
    let mean = |at: usize| {
        let square = image.crop([at % width * factor, at / width * factor], [factor; 2]).pixels;
        std::array::from_fn(|channel| {
            (square.iter().map(|it| usize::from(it[channel])).sum::<usize>() / square.len()) as u8
        })
    };
    Image { width, pixels: (0..width * height).map(mean).collect() }
}

/// Stripes two texels apart are grey wherever a fold squeezes them. Too few samples would give black or white.
#[test]
fn fine_print_does_not_shimmer_where_a_fold_turns_away() {
    let folder = Folder::new();
    let stripes = (0..640 * 352).map(|at| if at % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }).collect();
    Image { width: 640, pixels: stripes }.save(folder.path("stripes.png").to_str().unwrap());
    let recipe = format!(
        "banner {PLAIN} cloth.proportional=false cloth.cell_width=8 cloth.cell_height=8 cloth.columns=80 cloth.rows=44"
    );
    let striped = show(&recipe)
        .set("text.words", "")
        .unwrap()
        .set("blocks.all.image", folder.path("stripes.png").to_str().unwrap())
        .unwrap();
    for backend in BACKENDS {
        let stage = Stage::new(striped.clone(), Viewport::new(800, 450).unwrap(), Setup::default());
        let mut player = Player::on(stage.unwrap(), engine(backend));
        let mut squeezed = state(&mut player);
        for (particle, at) in squeezed.positions.iter_mut().enumerate() {
            *at = [(particle % 81) as f32 * 8.0 / 5.3, (particle / 81) as f32 * 8.0];
        }
        squeezed.depths.fill(0.0);
        player.engine.load(squeezed).unwrap();
        let inside = Image::of(&mut player).crop([85, 100], [110, 200]);
        let worst = inside.pixels.iter().map(|pixel| pixel[1].abs_diff(128)).max().unwrap();
        assert!(worst < 32, "{backend}: {worst}");
    }
}

#[test]
fn its_edges_are_as_smooth_as_in_a_picture_four_times_the_size() {
    for backend in BACKENDS {
        let [small, large] = [1, 4].map(|factor| {
            let viewport = Viewport::new(400 * factor, 220 * factor).unwrap().scaled(factor.into()).unwrap();
            let white = show(&format!("flag {PLAIN} cloth.colour=white ink.colour=white background=black"));
            Image::of(&mut Player::on(Stage::new(white, viewport, Setup::default()).unwrap(), engine(backend)))
        });
        // The height of white in a column is where the hem lies, to a small part of a pixel.
        let hem = |image: &Image| -> Vec<f64> { (80..300).map(|x| image.crop([x, 110], [1, 110]).weight()).collect() };
        let gaps: Vec<f64> =
            hem(&small).iter().zip(hem(&shrunk(&large, 4))).map(|(ours, theirs)| ours - theirs).collect();
        let jump = greatest(gaps.windows(2).map(|pair| (pair[0] - pair[1]).abs() as f32));
        assert!(jump < 0.25, "{backend}: the hem jumps by {jump} px");
    }
}

#[test]
fn the_light_can_be_moved_and_coloured_and_its_shadow_falls_away_from_it() {
    let lit = |settings: &str| picture(&format!("banner palette=white,black,grey {settings}"));
    let (from_the_left, from_the_right) = (lit("light.angle=270"), lit("light.angle=90"));
    let margins = |image: &Image| [[40, 60], [745, 60]].map(|corner| image.crop(corner, [15, 60]).weight());
    assert!(margins(&from_the_left)[0] > margins(&from_the_left)[1] + 30.0);
    assert!(margins(&from_the_right)[1] > margins(&from_the_right)[0] + 30.0);
    assert_eq!(margins(&lit("light.shadow=0")), [900.0; 2]);
    assert!(from_the_left.crop([150, 60], [500, 300]).mean_gap(&from_the_right.crop([150, 60], [500, 300])) > 15.0);
    assert!(lit("light.colour=orange").places(|[red, _, blue, _]| red > blue.saturating_add(50)).len() > 100_000);
}

#[test]
fn a_palette_never_prints_in_a_colour_that_cannot_be_read_but_the_user_may() {
    let count = |settings: &str, colour: [u8; 4]| {
        picture(&format!("banner {PLAIN} {settings}"))
            .crop([150, 100], [500, 250])
            .places(|pixel| pixel == colour)
            .len()
    };
    assert!(count("palette=black,white,ivory", [0, 0, 0, 255]) > 3000);
    assert!(count("palette=black,white,navy text.colour_by=word", [255; 4]) > 3000);
    assert!(count("palette=black,white,ivory ink.colour=white", [255; 4]) > 3000);
}

#[test]
fn a_puzzle_lights_its_letters_and_a_page_turns_under_a_block_that_stays() {
    for backend in BACKENDS {
        let mut puzzle = player(backend, &format!("puzzle cloth.kind=fabric {PLAIN} field.enabled=false"), [1280, 720]);
        assert!(Image::of(&mut puzzle).places(is_cyan).is_empty());
        point(&mut puzzle, [0.3, 0.5], false);
        puzzle.run(30).unwrap();
        let hovered = Image::of(&mut puzzle).places(is_cyan).len();
        puzzle.input(Event::Solve);
        puzzle.run(30).unwrap();
        assert!(hovered > 20 && Image::of(&mut puzzle).places(is_cyan).len() > 4 * hovered, "{backend}: {hovered}");

        let words = "word,".repeat(4000);
        let recipe = format!(
            "banner {PLAIN} text.words={words} blocks.a.words=Stays blocks.a.colour=#00f0ff blocks.a.box=[0,0.85,1,1]"
        );
        let mut book = player(backend, &recipe, SIZE);
        book.input(Event::TurnPage(1));
        let inks = [0, 60, 61].map(|steps| {
            book.run(steps).unwrap();
            let image = Image::of(&mut book);
            [image.places(|[red, green, ..]| red > 150 && green > 150).len(), image.places(is_cyan).len()]
        });
        assert!(inks[0][0] > 5000 && inks[1][0] == 0 && inks[2][0] > 5000, "{backend}: {inks:?}");
        assert!(inks.iter().all(|ink| ink[1] > 200), "{backend}: {inks:?}");
    }
}

#[test]
fn with_reduced_motion_it_keeps_its_folds_and_is_still() {
    let mut still = player("cpu", "banner reduced_motion=true", SIZE);
    let first = Image::of(&mut still);
    lift(&mut still, [0.5, 0.3]);
    assert!(Image::of(&mut still) == first && first.mean_gap(&picture("banner wind.strength=0")) > 5.0);
}

#[test]
fn a_print_takes_memory_for_its_edges_and_a_fabric_past_the_limit_is_refused() {
    let mut poster = player("cpu", "banner", [9933, 14043]);
    let print = poster.stage.frame(1.0).print().unwrap();
    assert!(print.texels.len() < print.tiling.size.iter().product::<u32>() as usize / 8);
    let vast = "check banner --set cloth.width=2 --set cloth.height=2 --size 32768x32768";
    Folder::new().fails(vast, 1, &["fabric", "limit"]);
}

#[test]
fn reduced_motion_stills_it() {
    let mut flag = player("cpu", "flag reduced_motion=true", SIZE);
    let first = Image::of(&mut flag);
    flag.run(30).unwrap();
    assert!(Image::of(&mut flag) == first);
}

#[test]
fn the_words_show_over_a_picture_and_on_any_palette() {
    let folder = Folder::new();
    folder.write(
        "photo.svg",
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 9'><rect width='16' height='9'/></svg>",
    );
    let covered = show("banner").set("blocks.photo.image", folder.path("photo.svg").to_str().unwrap());
    let covered = covered.unwrap().set("blocks.photo.box", "[0, 0, 1, 1]");
    let mut covered = Player::new(covered.unwrap(), Viewport::new(800, 450).unwrap(), Backend::Cpu).unwrap();
    assert!(Image::of(&mut covered).places(|pixel| pixel[1] > 180).len() > 5000);
    for pale in ["flag cloth.colour=none", "banner palette=#f4e9e1,#ffffff,#f7c6cf"] {
        assert!(picture(&format!("{pale} {PLAIN}")).places(|pixel| pixel[1] < 90).len() > 3000, "{pale}");
    }
}
