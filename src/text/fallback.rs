//! The installed font for characters that none of the chosen ones has.

use std::collections::BTreeMap;

use glyphon::cosmic_text::{Fallback, PlatformFallback, fontdb};
use unicode_script::Script;

use super::{
    library::{FILE_FAMILY, Library, library},
    naming::{self, Cut},
    script,
};

const EMOJI_FAMILIES: [&str; 4] = ["Apple Color Emoji", "Segoe UI Emoji", "Noto Color Emoji", "Twemoji Mozilla"];

pub struct Fallbacks {
    /// The nearest face of every family.
    faces: BTreeMap<String, fontdb::ID>,
    prefers_serif: bool,
    /// In the form that the platform's lists take.
    locale: &'static str,
}

/// Only the languages that share Han characters change which font is used.
fn han_locale(language: &str) -> &'static str {
    let language = language.to_lowercase();
    let has = |wanted: &[&str]| language.split(['-', '_']).any(|part| wanted.contains(&part));
    match language.split(['-', '_']).next() {
        Some("ja") => "ja",
        Some("ko") => "ko",
        Some("zh" | "yue") if has(&["hk", "mo", "yue"]) => "zh-HK",
        Some("zh") if has(&["tw", "hant"]) => "zh-TW",
        _ => "zh-CN",
    }
}

impl Fallbacks {
    pub fn new(cut: Cut, language: &str, prefers_serif: bool) -> Self {
        let mut library = library();
        library.scan();
        let mut families: BTreeMap<&str, Vec<&fontdb::FaceInfo>> = BTreeMap::new();
        for face in library.system.db().faces().filter(|face| !face.families[0].0.starts_with(FILE_FAMILY)) {
            families.entry(&face.families[0].0).or_default().push(face);
        }
        let nearest = |(family, faces): (&str, Vec<_>)| Some((family.to_owned(), naming::nearest(faces, cut)?.id));
        let language = Some(language.to_owned()).filter(|it| !it.is_empty()).or_else(system_language);
        let locale = han_locale(&language.unwrap_or_default());
        Self { faces: families.into_iter().filter_map(nearest).collect(), prefers_serif, locale }
    }

    pub fn for_emoji(&self, grapheme: &str) -> Option<fontdb::ID> {
        first_with(&mut library(), grapheme, EMOJI_FAMILIES.iter().filter_map(|family| self.faces.get(*family)))
    }

    pub fn for_text(&self, text: &str) -> Option<fontdb::ID> {
        let wide = text.starts_with(script::is_wide).then_some(Script::Han);
        let own = text.chars().find_map(script::of).or(wide);
        let usual = own.map_or(&[][..], |script| PlatformFallback.script_fallback(script, self.locale));
        let named = usual.iter().chain(PlatformFallback.common_fallback()).flat_map(|family| {
            let serif = self.prefers_serif.then(|| self.faces.get(&family.replace("Sans", "Serif")));
            serif.flatten().into_iter().chain(self.faces.get(*family))
        });
        first_with(&mut library(), text, named.chain(self.faces.values()))
    }
}

fn first_with<'a>(
    library: &mut Library,
    text: &str,
    faces: impl Iterator<Item = &'a fontdb::ID>,
) -> Option<fontdb::ID> {
    faces.copied().find(|&id| library.load(id).is_some_and(|font| font.covers(text)))
}

fn system_language() -> Option<String> {
    if cfg!(feature = "native") { sys_locale::get_locale() } else { None }
}
