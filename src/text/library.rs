//! Every font that the program knows. The built-in ones come first; the system's are scanned only when one is needed.

use std::{
    collections::{HashMap, hash_map::DefaultHasher},
    hash::Hasher,
    path::Path,
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result};
use glyphon::cosmic_text::{FontSystem, SwashCache, fontdb};

use super::face::FontData;
use crate::sources;

pub const MONOSPACE: &str = "DejaVu Sans Mono";
pub const SERIF: &str = "Libertinus Serif";

pub fn built_in() -> impl Iterator<Item = &'static [u8]> {
    static SERIF_FACES: &[&[u8]] = include!(concat!(env!("OUT_DIR"), "/serif.rs"));
    [dejavu::sans_mono::regular(), dejavu::sans_mono::bold()].into_iter().chain(SERIF_FACES.iter().copied())
}

/// One for the process, so that the system is scanned at most once.
static LIBRARY: LazyLock<Mutex<Library>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    for data in built_in() {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(data)));
    }
    let system = FontSystem::new_with_locale_and_db("en-US".into(), fonts);
    Mutex::new(Library { system, rasters: SwashCache::new(), loaded: HashMap::new(), scanned: false })
});

pub struct Library {
    pub system: FontSystem,
    /// For the window's overlay.
    pub rasters: SwashCache,
    loaded: HashMap<fontdb::ID, Option<Arc<FontData>>>,
    scanned: bool,
}

pub fn library() -> MutexGuard<'static, Library> {
    LIBRARY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The start of the family name that a font file is given.
pub(super) const FILE_FAMILY: &str = "file ";

impl Library {
    /// Adds the installed fonts. Returns false if that was already done.
    pub fn scan(&mut self) -> bool {
        let first = !std::mem::replace(&mut self.scanned, true);
        if first {
            log::debug!("scanning the installed fonts");
            #[cfg(feature = "native")]
            self.system.db_mut().load_system_fonts();
        }
        first
    }

    /// How many faces the system has.
    pub fn installed(&mut self) -> usize {
        self.scan();
        self.system.db().faces().filter(|face| !matches!(face.source, fontdb::Source::Binary(_))).count()
    }

    /// It is none for a font that cannot be read.
    pub(super) fn load(&mut self, id: fontdb::ID) -> Option<Arc<FontData>> {
        let system = &mut self.system;
        let load = || {
            if matches!(system.db().face(id)?.source, fontdb::Source::File(_)) {
                // This maps the file into memory.
                system.get_font(id, fontdb::Weight::NORMAL)?;
            }
            let face = system.db().face(id)?;
            let (fontdb::Source::Binary(bytes) | fontdb::Source::SharedFile(_, bytes)) = &face.source else {
                return None;
            };
            FontData::new(bytes.clone(), face).map(Arc::new)
        };
        self.loaded.entry(id).or_insert_with(load).clone()
    }

    /// Registers a file's faces as a family that is named after its bytes, so that it is loaded once and shadows no
    /// other font. `member` picks from a collection, by a family's or a face's name.
    pub fn add_file(&mut self, data: Vec<u8>, path: &str, member: Option<&str>) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        hasher.write(&data);
        hasher.write(member.unwrap_or_default().as_bytes());
        let alias = format!("{FILE_FAMILY}{:x}", hasher.finish());
        if self.system.db().faces().any(|face| face.families[0].0 == alias) {
            return Ok(alias);
        }
        let damaged = || format!("{path} is not a TrueType, OpenType or WOFF font, or is damaged");
        let unpacked = match data.get(..4) {
            Some(b"wOFF") => wuff::decompress_woff1(&data).ok(),
            Some(b"wOF2") => wuff::decompress_woff2(&data).ok(),
            _ => Some(data),
        };
        let mut parsed = fontdb::Database::new();
        parsed.load_font_data(unpacked.with_context(damaged)?);
        let first_family = &parsed.faces().next().with_context(damaged)?.families[0].0;
        let members = super::naming::faces_named(&parsed, member.unwrap_or(first_family));
        anyhow::ensure!(!members.is_empty(), "{path} holds {}", super::naming::families(&parsed).join(", "));
        for mut face in members.into_iter().cloned() {
            face.families = vec![(alias.clone(), fontdb::Language::English_UnitedStates)];
            let id = self.system.db_mut().push_face_info(face);
            if self.load(id).is_none_or(|font| !font.is_whole()) {
                self.system.db_mut().remove_face(id);
                anyhow::bail!(damaged());
            }
        }
        Ok(alias)
    }
}

/// The file that a `font` setting names, and any member of it after a `#`. It is none for a family's name.
pub fn file_of(name: &str) -> Option<(&str, Option<&str>)> {
    let is_font = |path: &str| {
        ["ttf", "otf", "ttc", "otc", "woff", "woff2"].contains(&sources::extension_of(Path::new(path)).as_str())
    };
    match name.rsplit_once('#') {
        Some((path, member)) if is_font(path) => Some((path, Some(member))),
        _ => (name.contains(['/', '\\']) || is_font(name)).then_some((name, None)),
    }
}
