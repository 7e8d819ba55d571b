//! Runs `canvas.html` in headless Chromium, which is found on the PATH or in `CHROMIUM`.

use std::{env, fs, process::Command};

use anyhow::{Context, Result};

use super::Job;

#[derive(serde::Deserialize)]
pub struct Medians {
    pub step_ms: f64,
    pub frame_ms: f64,
}

pub fn time(Job { preset, size: [width, height], grid: [columns, rows], .. }: Job) -> Result<Medians> {
    let folder = tempfile::tempdir()?;
    let page = folder.path().join("canvas.html");
    let text = include_str!("../../assets/text.txt").trim();
    let job = serde_json::json!({ "preset": preset, "width": width, "height": height, "columns": columns, "rows": rows, "text": text });
    fs::write(&page, include_str!("canvas.html").replace("/* job */ null", &job.to_string()))?;
    let mut chromium = Command::new(env::var("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-quic",
        "--disable-background-networking",
    ]);
    chromium.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    // Chromium's sandbox refuses to start as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&page.metadata()?) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display())).arg(&page);
    let output = chromium.output().context("the Canvas peer needs chromium on the PATH, or its path in CHROMIUM")?;
    let document = String::from_utf8(output.stdout)?;
    let result = document.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    Ok(serde_json::from_str(result.context("the page gave no result")?.0)?)
}
