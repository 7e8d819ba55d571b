//! Fixed vectors and tables first, then seeded properties over every style.

use super::*;
use clap::ValueEnum;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::collections::HashSet;
use zeno::{Command, Mask, Transform};

const CONSONANTS: &str = "BCDFGHJKLMNPQRSTVWXYZ";

fn plain(intent: &str, method: Method) -> Sigil {
    Sigil::new(intent, Style { method, ..Style::default() }).unwrap()
}

fn segments(sigil: &Sigil) -> Vec<[Point; 2]> {
    let steps = sigil.strokes().iter().flat_map(|stroke| stroke.windows(2));
    steps.map(|step| [step[0].into(), step[1].into()]).collect()
}

fn distance_to_segment(point: Point, [from, to]: [Point; 2]) -> f32 {
    let share = ((point - from).dot(to - from) / (to - from).length_squared()).clamp(0.0, 1.0);
    point.distance_to(from + (to - from) * share)
}

/// Two segments share a stretch if two separate ends lie on both.
fn overlap(a: [Point; 2], b: [Point; 2]) -> bool {
    let is_on_both = |end: &Point| distance_to_segment(*end, a).max(distance_to_segment(*end, b)) < 1e-5;
    let shared: Vec<Point> = a.into_iter().chain(b).filter(is_on_both).collect();
    shared.iter().any(|end| end.distance_to(shared[0]) > 1e-3)
}

fn assert_well_formed(sigil: &Sigil) {
    let points: Vec<Point> = sigil.strokes().iter().flatten().map(|&point| point.into()).collect();
    assert!(points.iter().all(|point| point.x.abs() <= 0.5 && point.y.abs() <= 0.5));
    let bounds = zeno::Bounds::from_points(&points);
    assert!((bounds.min + bounds.max).length() < 1e-5, "off centre");
    assert!((bounds.width().max(bounds.height()) - 1.0).abs() < 1e-5, "not fitted");
    let segments = segments(sigil);
    for (index, &segment) in segments.iter().enumerate() {
        assert_ne!(segment[0], segment[1]);
        assert!(!segments[..index].iter().any(|&earlier| overlap(segment, earlier)), "{segment:?} is doubled");
    }
}

#[test]
fn letters_and_segments_match_the_vectors() {
    let vectors: serde_json::Value = serde_json::from_str(include_str!("../../tests/data/vectors.json")).unwrap();
    let mut compared = 0;
    for case in vectors["sigil"].as_array().unwrap() {
        let sigil = plain(case["intent"].as_str().unwrap(), Method::Spare);
        assert_eq!(sigil.letters(), case["letters"]);
        let Some(scale) = case["scale"].as_f64() else { continue };
        let expected: Vec<[f32; 4]> = serde_json::from_value(case["segments"].clone()).unwrap();
        let drawn = lines::transform(spare::figure(sigil.letters().as_bytes()), |point| point * (scale as f32 / 5.0));
        assert_eq!(drawn.len(), expected.len());
        for (line, [x0, y0, x1, y1]) in drawn.iter().zip(expected) {
            assert!(line[0].distance_to(Point::new(x0, y0)) + line[1].distance_to(Point::new(x1, y1)) < 1e-3);
            compared += 1;
        }
    }
    assert!(compared > 0);
}

#[test]
fn the_21_consonants_are_distinct_and_on_the_grid() {
    let shape = |letter: u8| {
        let mut shape = spare::skeleton(letter).to_vec();
        assert!(!shape.is_empty() && shape.as_flattened().iter().all(|&anchor| anchor <= 4));
        shape.iter_mut().for_each(|ends| *ends = (*ends).min([ends[2], ends[3], ends[0], ends[1]]));
        shape.sort();
        shape
    };
    assert_eq!(CONSONANTS.bytes().map(shape).collect::<HashSet<_>>().len(), 21);
}

#[test]
fn the_squares_are_magic() {
    use tables::*;
    for (square, order) in [SATURN, JUPITER, MARS, SUN, VENUS, MERCURY, MOON].into_iter().zip(3usize..) {
        let mut numbers = square.concat();
        numbers.sort();
        assert!(numbers.into_iter().map(usize::from).eq(1..=order * order));
        let assert_magic = |cell: &dyn Fn(usize) -> u8| {
            assert_eq!((0..order).map(cell).map(usize::from).sum::<usize>(), order * (order * order + 1) / 2);
        };
        for (line, row) in square.iter().enumerate() {
            assert_magic(&|i| row[i]);
            assert_magic(&|i| square[i][line]);
        }
        assert_magic(&|i| square[i][i]);
        assert_magic(&|i| square[i][order - 1 - i]);
    }
}

#[test]
fn letters_find_their_places() {
    assert_eq!(tables::square_cell(tables::SATURN, b'S'), Point::new(0.0, 1.0), "19 reduces to 1");
    assert_eq!(tables::square_cell(tables::MARS, b'S'), Point::new(0.0, 2.0), "19 stays");
    assert!(tables::wheel_spoke(b'N').distance_to(Point::new(0.0, 1.0)) < 1e-5);
    assert!(tables::rose_petal(b'L').distance_to(Point::new(0.0, 7.0)) < 1e-5);
    assert!(CONSONANTS.bytes().all(|letter| tables::rose_petal(letter).length() > 1.0));
}

#[test]
fn other_scripts_are_transliterated() {
    for (intent, letters) in [("Façade ñ", "FCDN"), ("Straße", "STR"), ("мир", "MR"), ("北京", "BJNG"), ("b€🙂", "B")]
    {
        assert_eq!(plain(intent, Method::Spare).letters(), letters);
    }
}

#[test]
fn empty_and_overlong_intents_are_refused() {
    let error = |intent: &str| Sigil::new(intent, Style::default()).unwrap_err().to_string();
    for intent in ["", "aeiou", "12 ?!", "é🙂"] {
        assert!(error(intent).contains("no letter is left"));
    }
    assert!(error(&"b".repeat(4097)).contains("4096"));
    assert_eq!(plain(&"b".repeat(4096), Method::Spare).letters(), "B");
}

#[test]
fn lone_letters_and_shared_places_give_a_figure() {
    for &method in Method::value_variants() {
        for intent in CONSONANTS.split_inclusive(|_| true).chain(["BKT", "CK", "FP", "BCKLT"]) {
            assert_well_formed(&plain(intent, method));
        }
    }
}

#[test]
fn a_partial_overlap_is_drawn_once() {
    let line = |from: f32, to: f32| vec![Point::new(from, 0.0), Point::new(to, 0.0)];
    let kept = lines::without_overlaps(&[line(0.25, 0.5), line(1.0, 0.0), line(0.75, 1.5)]);
    assert_eq!(kept.len(), 1);
    assert_eq!(kept[0].windows(2).map(|step| step[0].distance_to(step[1])).sum::<f32>(), 1.5);
}

#[test]
fn the_outline_covers_its_lines_where_they_cross() {
    let sigil = plain(CONSONANTS, Method::Spare);
    let to_pixels = Transform::scale(100.0, 100.0).then_translate(64.0, 64.0);
    let (mask, _) = Mask::new(&sigil.outline(0.05)).transform(Some(to_pixels)).size(128, 128).render();
    for [from, to] in segments(&sigil) {
        for step in 1..16 {
            let pixel = to_pixels.transform_point(from + (to - from) * (step as f32 / 16.0));
            assert!(mask[pixel.y as usize * 128 + pixel.x as usize] > 250);
        }
    }
}

#[test]
fn the_svg_is_in_millimetres_and_forgets_the_intent() {
    let sigil = plain("quiet harbour", Method::Spare);
    let svg = sigil.svg(80.0, 0.5);
    for part in [r#"width="80mm""#, r#"viewBox="0 0 80 80""#, r#"stroke-width="0.5""#, r#"fill="none""#, "#cd5860"] {
        assert!(svg.contains(part), "{part} is missing");
    }
    assert!(!svg.contains("harbour") && !svg.contains(sigil.letters()));
}

#[test]
fn senseless_sizes_do_no_harm() {
    let sigil = plain("tide", Method::Spare);
    for size in [f32::NAN, f32::INFINITY, -1.0, 0.0] {
        let svg = sigil.svg(size, size);
        assert!(!svg.contains("NaN") && !svg.contains("inf"));
        assert!(sigil.outline(size).is_empty());
    }
}

fn styles() -> impl Strategy<Value = Style> {
    let methods = prop::sample::select(Method::value_variants());
    (methods, any::<bool>(), any::<bool>()).prop_map(|(method, reflect, join)| Style { method, reflect, join })
}

const INTENTS: &str = "[b-df-hj-np-tv-z][a-z ]{0,40}";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn figures_are_fitted_undoubled_and_repeatable(intent in INTENTS, style in styles()) {
        let sigil = Sigil::new(&intent, style).unwrap();
        assert_well_formed(&sigil);
        prop_assert!(!style.join || sigil.strokes().len() == 1);
        prop_assert_eq!(sigil, Sigil::new(&intent, style).unwrap());
    }

    #[test]
    fn nothing_is_clipped(intent in INTENTS, style in styles(), stroke in 0.001f32..=0.2) {
        let sigil = Sigil::new(&intent, style).unwrap();
        for command in sigil.outline(stroke) {
            if let Command::MoveTo(point) | Command::LineTo(point) = command {
                prop_assert!(point.x.abs().max(point.y.abs()) <= 0.5 + OVERHANG * stroke + 1e-5);
            }
        }
        let svg = sigil.svg(100.0, 100.0 * stroke);
        let words = svg.lines().filter(|line| line.starts_with("<path")).flat_map(|line| line.split([' ', '"']));
        let coordinates: Vec<f32> = words.filter_map(|word| word.parse().ok()).collect();
        prop_assert!(coordinates.len() >= 4);
        prop_assert!(coordinates.iter().all(|at| (at - 50.0).abs() + 100.0 * OVERHANG * stroke < 50.0));
    }

    #[test]
    fn reflected_figures_are_symmetric(intent in INTENTS, style in styles()) {
        let segments = segments(&Sigil::new(&intent, Style { reflect: true, join: false, ..style }).unwrap());
        // Traced edges are straightened one by one, so they match only to a pixel or two.
        let tolerance = if style.method == Method::Xor { 0.015 } else { 1e-3 };
        for [from, _] in &segments {
            let mirrored = Point::new(-from.x, from.y);
            prop_assert!(segments.iter().any(|&segment| distance_to_segment(mirrored, segment) < tolerance));
        }
    }

    #[test]
    fn any_text_gives_a_figure_or_an_error(intent in "\\PC{0,12}", style in styles()) {
        match Sigil::new(&intent, style) {
            Ok(sigil) => prop_assert!(!sigil.strokes().is_empty()),
            Err(error) => prop_assert!(error.to_string().contains("no letter is left")),
        }
    }
}
