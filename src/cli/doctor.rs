//! `glyphloom doctor`

use std::process::Command;

use anyhow::Result;

use super::say;
use crate::{
    engine::{Engine, gpu},
    export::Codec,
    text::{Missing, Style, Typeface, library},
    window,
};

const SCRIPTS: [(&str, &str); 9] = [
    ("Greek", "Ω"),
    ("Cyrillic", "Ж"),
    ("Arabic", "ع"),
    ("Hebrew", "א"),
    ("Devanagari", "क"),
    ("Thai", "ก"),
    ("Chinese and Japanese", "字"),
    ("Korean", "한"),
    ("emoji", "🧵"),
];

type Findings = fn() -> Vec<String>;

pub fn run() -> Result<()> {
    let sections: [(&str, Findings); 6] = [
        ("CPU", || vec![Engine::cpu().hardware()]),
        ("Adapters", adapters),
        ("Monitors", monitors),
        ("Fonts", fonts),
        ("ffmpeg", ffmpeg),
        ("Keeping the display awake", keep_awake),
    ];
    sections.into_iter().try_for_each(|(title, lines)| say(format_args!("{title}\n  {}", lines().join("\n  "))))
}

fn adapters() -> Vec<String> {
    let (_instance, adapters) = gpu::adapters(None);
    let describe = |(number, adapter): (u32, &wgpu::Adapter)| {
        let limits = adapter.limits();
        let (side, buffer) = (limits.max_texture_dimension_2d, limits.max_storage_buffer_binding_size >> 20);
        format!("{number}: {}; textures to {side} px, buffers to {buffer} MiB", gpu::describe(adapter))
    };
    let mut lines: Vec<String> = (1..).zip(&adapters).map(describe).collect();
    lines.push(match adapters.iter().all(gpu::is_software) {
        true => {
            "No hardware GPU was found, so --backend auto uses the CPU. If there is a card, install its driver.".into()
        }
        false => "--backend auto uses the first. `glyphloom bench --sweep` shows what it gains.".into(),
    });
    lines
}

fn monitors() -> Vec<String> {
    window::list_monitors().unwrap_or_else(|error| vec![format!("{error:#}")])
}

fn fonts() -> Vec<String> {
    let lacks = |sample: &str| {
        let mut missing = Missing::default();
        Typeface::new(Style::plain("", true)).map(|face| face.line(sample, 20.0, &mut missing)).is_err()
            || !missing.is_empty()
    };
    let lacking: Vec<&str> = SCRIPTS.into_iter().filter(|(_, sample)| lacks(sample)).map(|(name, _)| name).collect();
    let installed = library::library().installed();
    let advice = match lacking[..] {
        [] => "Every script that was tried has a font.".into(),
        _ => format!("Nothing can draw {}. The Noto fonts cover them.", lacking.join(", ")),
    };
    vec![
        format!("{} and {} are built in, and {installed} faces are installed.", library::MONOSPACE, library::SERIF),
        advice,
    ]
}

fn ffmpeg() -> Vec<String> {
    let ask = |question| {
        Some(String::from_utf8_lossy(&Command::new("ffmpeg").arg(question).output().ok()?.stdout).into_owned())
    };
    let Some((version, encoders)) = ask("-version").zip(ask("-encoders")) else {
        return vec!["It is not on the PATH. Install it for MP4, WebM, MOV and GIF; nothing else needs it.".into()];
    };
    let formats = [("MP4", Codec::H264), ("WebM", Codec::Vp9), ("MOV", Codec::ProRes), ("GIF", Codec::Gif)];
    let verdict = |(name, codec): (&str, Codec)| match encoders.split_whitespace().any(|it| it == codec.encoder()) {
        true => format!("{name} works."),
        false => format!("{name} needs a build with {}.", codec.encoder()),
    };
    vec![version.split(" Copyright").next().unwrap_or_default().into(), formats.map(verdict).join(" ")]
}

fn keep_awake() -> Vec<String> {
    vec![window::keep_awake().map_or_else(|error| format!("{error:#}"), |_| "--kiosk can do it.".into())]
}
