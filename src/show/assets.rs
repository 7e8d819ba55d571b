//! The fonts and images that a show names. One that cannot be loaded is an error only when something needs it.

use std::{path::Path, sync::Arc};

use anyhow::{Result, anyhow};

use crate::{
    image::Image,
    limits,
    sources::Reader,
    text::library::{self, library},
};

type Loaded<T> = Vec<(String, Result<T, String>)>;

#[derive(Clone, Default)]
pub struct Assets {
    /// The family that each file was given.
    fonts: Loaded<String>,
    images: Loaded<Arc<Image>>,
}

fn load_all<'a, T: Clone>(
    names: impl Iterator<Item = &'a String>,
    earlier: &Loaded<T>,
    load: impl Fn(&str) -> Result<T>,
) -> Loaded<T> {
    let mut all = Loaded::new();
    for name in names {
        let known = earlier.iter().chain(&all).find(|(known, _)| known == name).cloned();
        all.push(known.unwrap_or_else(|| (name.clone(), load(name).map_err(|error| format!("{error:#}")))));
    }
    all
}

fn find<T: Clone>(loaded: &Loaded<T>, name: &str) -> Option<Result<T>> {
    loaded.iter().find(|(known, _)| known == name).map(|(_, outcome)| outcome.clone().map_err(|why| anyhow!(why)))
}

impl Assets {
    /// Loads what is named and has not been loaded already.
    pub fn updated<'a>(
        &self,
        fonts: impl Iterator<Item = &'a String>,
        images: impl Iterator<Item = &'a String>,
        reader: &Reader,
    ) -> Self {
        let load_font = |name: &str| {
            let (path, member) = library::file_of(name).unwrap_or((name, None));
            let bytes = reader(Path::new(path), limits::FONT_BYTES)?;
            library().add_file(bytes, path, member)
        };
        let load_image = |path: &str| Image::decode(&reader(Path::new(path), limits::IMAGE_BYTES)?, path).map(Arc::new);
        Self {
            fonts: load_all(fonts.filter(|font| library::file_of(font).is_some()), &self.fonts, load_font),
            images: load_all(images.filter(|path| !path.is_empty()), &self.images, load_image),
        }
    }

    /// The name that the library knows a font by.
    pub fn family(&self, font: &str) -> Result<String> {
        find(&self.fonts, font).unwrap_or_else(|| Ok(font.into()))
    }

    pub fn image(&self, path: &str) -> Result<Arc<Image>> {
        find(&self.images, path).unwrap_or_else(|| Err(anyhow!("{path} has not been loaded")))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let fonts = self.fonts.iter().filter_map(|(name, _)| Some(library::file_of(name)?.0));
        fonts.chain(self.images.iter().map(|(path, _)| path.as_str()))
    }
}
