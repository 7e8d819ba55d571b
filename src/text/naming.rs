//! Finds the face that a person means by a name: a family, a generic name, a face's own name, or a family and a style.

use std::cmp::Reverse;

use anyhow::{Result, bail};
use glyphon::cosmic_text::fontdb::{self, Database, FaceInfo, Family};

use super::library::{FILE_FAMILY, Library, MONOSPACE, SERIF};

const WEIGHTS: [(&str, u16); 15] = [
    ("extralight", 200),
    ("ultralight", 200),
    ("extrabold", 800),
    ("ultrabold", 800),
    ("semibold", 600),
    ("demibold", 600),
    ("hairline", 100),
    ("thin", 100),
    ("light", 300),
    ("regular", 400),
    ("book", 400),
    ("medium", 500),
    ("bold", 700),
    ("black", 900),
    ("heavy", 900),
];
const USUAL_SANS: [&str; 6] = ["Helvetica Neue", "Segoe UI", "Noto Sans", "Arial", "Liberation Sans", "DejaVu Sans"];

/// The weight and the slant that are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub weight: u16,
    pub italic: bool,
}

/// Names are compared without case, spaces or hyphens.
fn letters(name: &str) -> impl Iterator<Item = char> + '_ {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase)
}

pub fn families(fonts: &Database) -> Vec<&str> {
    let names = fonts.faces().map(|face| face.families[0].0.as_str());
    let mut names: Vec<&str> = names.filter(|name| !name.starts_with(FILE_FAMILY)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// A family's faces; or else those whose own name is this one, with or without a style after a hyphen.
pub fn faces_named<'a>(fonts: &'a Database, name: &str) -> Vec<&'a FaceInfo> {
    let is_named = |other: &str| letters(other).eq(letters(name));
    let tests: [&dyn Fn(&&FaceInfo) -> bool; 3] = [
        &|face| face.families.iter().any(|(family, _)| is_named(family)),
        &|face| face.post_script_name.rsplit_once('-').is_some_and(|(family, _)| is_named(family)),
        &|face| is_named(&face.post_script_name),
    ];
    let found = tests.into_iter().map(|test| fonts.faces().filter(test).collect::<Vec<_>>());
    found.into_iter().find(|faces| !faces.is_empty()).unwrap_or_default()
}

/// The nearest face, much as CSS chooses. Built-in faces come first, so that no installed copy changes a picture.
pub fn nearest<'a>(faces: impl IntoIterator<Item = &'a FaceInfo>, cut: Cut) -> Option<&'a FaceInfo> {
    faces.into_iter().min_by_key(|face| {
        let is_other_slant = (face.style != fontdb::Style::Normal) != cut.italic;
        let is_wrong_side = (face.weight.0 > cut.weight) != (cut.weight > 500);
        let is_installed = !matches!(face.source, fontdb::Source::Binary(_));
        // Of optical sizes, such as `EBGaramond08` and `EBGaramond12`, the larger is the one for text.
        let name = (face.post_script_name.len(), Reverse(&face.post_script_name));
        let width = face.stretch.to_number().abs_diff(fontdb::Stretch::Normal.to_number());
        (is_installed, width, is_other_slant, face.weight.0.abs_diff(cut.weight), is_wrong_side, name)
    })
}

/// A name less the style at its end, and the cut that the style asks for.
fn without_style(name: &str, cut: Cut) -> Option<(String, Cut)> {
    let name: String = letters(name).collect();
    let upright = name.strip_suffix("italic").or(name.strip_suffix("oblique"));
    let italic = cut.italic || upright.is_some();
    let rest = upright.unwrap_or(&name);
    let weighted = WEIGHTS.iter().find_map(|(word, weight)| Some((rest.strip_suffix(word)?, *weight)));
    let (family, weight) = weighted.or(upright.map(|family| (family, 400)))?;
    Some((family.into(), Cut { weight, italic }))
}

fn look_up(fonts: &Database, name: &str, cut: Cut) -> Option<(fontdb::ID, Cut)> {
    let in_family = |family: &str, cut| nearest(faces_named(fonts, family), cut).map(|face| (face.id, cut));
    let is_family = fonts.faces().flat_map(|face| &face.families).any(|(family, _)| letters(family).eq(letters(name)));
    let styled = without_style(name, cut).filter(|_| !is_family).and_then(|(family, cut)| match family.as_str() {
        "serif" | "monospace" => look_up(fonts, &family, cut),
        _ => in_family(&family, cut),
    });
    let generic = |family: Family| in_family(fonts.family_name(&family), cut);
    styled.or_else(|| match name.to_lowercase().as_str() {
        "" | "monospace" | "mono" => in_family(MONOSPACE, cut),
        "serif" => in_family(SERIF, cut),
        "sans-serif" | "sans" | "system-ui" => {
            USUAL_SANS.iter().find_map(|family| in_family(family, cut)).or_else(|| generic(Family::SansSerif))
        }
        "cursive" => generic(Family::Cursive),
        "fantasy" => generic(Family::Fantasy),
        _ => in_family(name, cut),
    })
}

/// The face, and the cut that is wanted of it. A style in the name overrides the one that is given.
pub fn find(library: &mut Library, name: &str, cut: Cut) -> Result<(fontdb::ID, Cut)> {
    if let Some(found) = look_up(library.system.db(), name, cut) {
        return Ok(found);
    }
    library.scan();
    let fonts = library.system.db();
    if let Some(found) = look_up(fonts, name, cut) {
        return Ok(found);
    }
    let wanted: String = letters(name).take(64).collect();
    let likeness = |family: &&str| (strsim::jaro_winkler(&wanted, &letters(family).collect::<String>()) * 1e4) as u32;
    let closest = families(fonts).into_iter().chain(["serif", "monospace"]).max_by_key(likeness).unwrap_or_default();
    bail!("no font family named `{name}` is installed; did you mean `{closest}`? The path of a font file will do too")
}
