//! Runs the user's ffmpeg, and hears sound through it. It is given files only as `file:`, and may open nothing else.

use std::{
    collections::VecDeque,
    ffi::OsString,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex, PoisonError},
    thread::{self, JoinHandle},
    time::SystemTime,
};

use anyhow::{Context, Result, anyhow, ensure};

use crate::{
    input::Heard,
    limits,
    score::{Analyser, SAMPLE_RATE},
    show::STEPS_PER_SECOND,
};

/// How much of the end of ffmpeg's complaints is kept.
const COMPLAINT_BYTES: usize = 600;

/// Without the prefix, ffmpeg would take a folder such as `a:b` or `-x` for a protocol or an option.
pub fn url(path: &Path) -> OsString {
    OsString::from_iter(["file:".as_ref(), path.as_os_str()])
}

/// The arguments that open a file.
pub fn input(path: &Path) -> [OsString; 4] {
    ["-protocol_whitelist".into(), "file".into(), "-i".into(), url(path)]
}

/// A program that is stopped when this is dropped.
pub struct Running {
    pub child: Child,
    complaints: Option<JoinHandle<String>>,
}

impl Running {
    /// `purpose` is what needs it, for the error if it is missing.
    pub fn start(command: &mut Command, purpose: &str) -> Result<Self> {
        let program = command.get_program().display().to_string();
        let child = command.stderr(Stdio::piped()).spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => anyhow!("{purpose} needs {program} on the PATH; install ffmpeg"),
            _ => anyhow!("cannot run {program}: {error}"),
        })?;
        Ok(Self { child, complaints: None })
    }

    /// Keeps the last of what it says. It would block if nothing read that.
    pub fn heeded(mut self) -> Self {
        self.complaints = self.child.stderr.take().map(|stream| thread::spawn(|| tail(stream)));
        self
    }

    /// It must have ended.
    pub fn complaints(&mut self) -> String {
        self.complaints.take().and_then(|reader| reader.join().ok()).unwrap_or_default().trim().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

fn tail(stream: impl Read) -> String {
    let mut kept = VecDeque::new();
    for byte in BufReader::new(stream).bytes().map_while(Result::ok) {
        if kept.len() == COMPLAINT_BYTES {
            kept.pop_front();
        }
        kept.push_back(byte);
    }
    String::from_utf8_lossy(kept.make_contiguous()).into_owned()
}

/// Starts to decode whatever some arguments open.
pub fn decode(input: &[OsString], purpose: &str) -> Result<Running> {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-nostdin"]).args(input);
    command.args(format!("-map 0:a:0 -ac 1 -ar {SAMPLE_RATE} -flush_packets 1 -f f32le pipe:1").split(' '));
    Ok(Running::start(command.stdin(Stdio::null()).stdout(Stdio::piped()), purpose)?.heeded())
}

/// Hands over what is heard in each step, until the sound ends or that fails.
pub fn hear(decoder: &mut Running, mut take: impl FnMut(Heard) -> Result<()>) -> Result<()> {
    let mut samples = BufReader::with_capacity(1 << 16, decoder.child.stdout.take().context("ffmpeg has no pipe")?);
    let (mut analyser, mut bytes) = (Analyser::default(), [0; 4]);
    while samples.read_exact(&mut bytes).is_ok() {
        analyser.hear(f32::from_le_bytes(bytes)).map_or(Ok(()), &mut take)?;
    }
    let status = decoder.child.wait()?;
    ensure!(status.success(), "{}", decoder.complaints().lines().next().unwrap_or("ffmpeg failed"));
    Ok(())
}

/// All that is heard in a file. The last one is kept, so that saving a show does not decode its sound again.
pub fn listen_to(path: &Path) -> Result<Arc<[Heard]>> {
    type Version = (PathBuf, u64, Option<SystemTime>);
    static LAST: Mutex<Option<(Version, Arc<[Heard]>)>> = Mutex::new(None);
    let name = path.display();
    let metadata = path.metadata().with_context(|| format!("cannot read {name}"))?;
    ensure!(metadata.is_file(), "{name} is not a file");
    let version = (path.to_owned(), metadata.len(), metadata.modified().ok());
    let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, heard)) = last().as_ref().filter(|(known, _)| *known == version) {
        return Ok(heard.clone());
    }
    let mut steps = Vec::new();
    let heard = hear(&mut decode(&input(path), "sound")?, |heard| {
        steps.push(heard);
        ensure!(steps.len() as f64 <= limits::SCORE_SECONDS * STEPS_PER_SECOND, "it is past the limit of 24 hours");
        Ok(())
    });
    heard.with_context(|| format!("{name} is not sound that can be used"))?;
    ensure!(!steps.is_empty(), "{name} has no sound in it");
    Ok(last().insert((version, steps.into())).1.clone())
}
