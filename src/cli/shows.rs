//! `glyphloom init` and `check`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{options::Subject, say};
use crate::{
    files,
    show::{manual, presets},
    stage::{Setup, Stage},
    text::Spacing,
};

#[derive(clap::Args)]
pub struct Init {
    /// The show to write
    file: PathBuf,
    /// The preset to start from
    #[arg(long, value_name = "PRESET", default_value = presets::DEFAULT, value_parser = presets::names().collect::<Vec<_>>())]
    from: String,
}

impl Init {
    pub fn run(self) -> Result<()> {
        ensure!(self.file.symlink_metadata().is_err(), "{} already exists; choose another name", self.file.display());
        files::write(&self.file, &manual::starter(&self.from)?)?;
        log::info!("wrote {0}; `glyphloom {0}` opens it, and follows each save", self.file.display());
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    subject: Subject,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let scene = Stage::new(self.subject.show()?, self.subject.viewport()?, Setup::default())?.scene;
        let [width, height] = scene.viewport.size;
        let mut summary = format!("{} is valid at {width}x{height}", self.subject.name().display());
        if let Some(typesetting) = &scene.typesetting {
            let format = &typesetting.main.format;
            format.missing(&typesetting.main.text).report();
            let mut pages = 0;
            typesetting.each_page(0, |_| {
                pages += 1;
                true
            });
            let shape = match format.spacing {
                Spacing::Grid { .. } => format!(" of {}x{}", format.measure(), format.rows()),
                Spacing::Natural { .. } => format!(", in type of {:.0} px", format.size),
            };
            summary += &format!(": {pages} page{}{shape}", if pages == 1 { "" } else { "s" });
        }
        say(summary)
    }
}
