//! The built-in shows. Each file's first line is its summary.

macro_rules! presets {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../assets/presets/", $name, ".toml")))),*] };
}

const PRESETS: [(&str, &str); 11] =
    presets!["hero", "banner", "flag", "lyrics", "field", "cloth", "curtain", "swarm", "paper", "poem", "puzzle"];
/// What format 1 means by a preset that has since been recomposed. They are not listed.
const CLASSICS: [(&str, &str); 2] = presets!["hero-classic", "paper-classic"];

pub const DEFAULT: &str = "hero";
/// Gives a recording any setting that it lacks. It must be one that never changes.
pub const RECORDING_BASE: &str = "hero-classic";

pub fn names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|(name, _)| *name)
}

pub fn classic_names() -> impl Iterator<Item = &'static str> {
    CLASSICS.iter().map(|(name, _)| *name)
}

pub fn source(name: &str) -> Option<&'static str> {
    PRESETS.iter().chain(&CLASSICS).find(|(known, _)| *known == name).map(|(_, source)| *source)
}

/// A line for each preset, for `--help`.
pub fn listing() -> String {
    let summary = |source: &'static str| source.lines().next().unwrap_or_default().trim_start_matches("# ");
    PRESETS.iter().map(|(name, source)| format!("  {name:9}{}\n", summary(source))).collect()
}
