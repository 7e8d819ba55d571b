//! Video through the user's ffmpeg, which reads raw frames from a pipe.

use std::{
    collections::VecDeque,
    ffi::OsString,
    fs::File,
    io::{self, BufReader, Read},
    process::{Command, Stdio},
    thread,
};

use anyhow::{Context, Result, anyhow, bail};

use super::{Job, Timeline, pipeline};
use crate::{engine::Encoding, files::Draft};

/// How much of the end of ffmpeg's complaints is kept.
const COMPLAINT_BYTES: usize = 600;
/// ffmpeg would use BT.601, and tag nothing.
const TO_BT709: &str =
    "scale=out_color_matrix=bt709:out_range=tv,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709";
const TAG_BT709: &str = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    H264,
    Vp9,
    ProRes,
    Gif,
}

impl Codec {
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Vp9 | Self::ProRes)
    }

    /// ffmpeg's name for the encoder.
    pub fn encoder(self) -> &'static str {
        match self {
            Self::H264 => "libx264",
            Self::Vp9 => "libvpx-vp9",
            Self::ProRes => "prores_ks",
            Self::Gif => "gif",
        }
    }

    fn options(self, transparent: bool) -> String {
        let alpha = if transparent { "a" } else { "" };
        match self {
            Self::H264 => {
                format!("-vf {TO_BT709},format=yuv420p {TAG_BT709} -crf 16 -preset fast -movflags +faststart -f mp4")
            }
            Self::Vp9 => {
                format!(
                    "-vf {TO_BT709},format=yuv{alpha}420p {TAG_BT709} -crf 22 -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1 -f webm"
                )
            }
            Self::ProRes if transparent => {
                format!("-vf {TO_BT709},format=yuva444p10le {TAG_BT709} -profile:v 4 -qscale:v 4 -f mov")
            }
            Self::ProRes => format!("-vf {TO_BT709},format=yuv422p10le {TAG_BT709} -profile:v 3 -qscale:v 4 -f mov"),
            // A palette from every frame would keep them all in memory.
            Self::Gif => "-filter_complex split[all][some];[some]trim=end_frame=12,palettegen[palette];\
                [all][palette]paletteuse=dither=none -loop 0 -f gif"
                .into(),
        }
    }
}

pub fn write(timeline: &mut Timeline, job: &Job, codec: Codec, encoding: Encoding) -> Result<()> {
    let [width, height] = timeline.canvas().size;
    let fps = job.clip.as_ref().context("a video needs a duration")?.fps;
    let mut options = codec.options(job.transparent);
    if codec == Codec::H264 && (width | height) % 2 == 1 {
        let [wider, taller] = [width, height].map(|side| side.next_multiple_of(2));
        log::warn!("MP4 needs even sides, so {width}x{height} is padded to {wider}x{taller}");
        let ground = timeline.runtime.stage.show.settings.background;
        options = options.replace("-vf ", &format!("-vf pad={wider}:{taller}:color={ground},"));
    }
    let arguments = format!(
        "-v error -nostdin -xerror -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i pipe:0 \
         -fflags +bitexact -c:v {} {options}",
        codec.encoder()
    );
    log::debug!("ffmpeg {arguments} OUTPUT");
    let draft = Draft::new(&job.path)?;
    // Without the prefix, ffmpeg would take a folder such as `a:b` or `-x` for a protocol or an option.
    let output = OsString::from_iter(["file:".as_ref(), draft.path().as_os_str()]);
    let mut command = Command::new("ffmpeg");
    command.args(arguments.split(' ')).arg(output).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut ffmpeg = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => anyhow!("video needs ffmpeg on the PATH; install it, or write numbered .png frames"),
        _ => anyhow!("cannot run ffmpeg: {error}"),
    })?;
    let (input, complaints) = ffmpeg.stdin.take().zip(ffmpeg.stderr.take()).context("ffmpeg has no pipes")?;
    let complaints = thread::spawn(move || tail(complaints));
    #[cfg(unix)]
    let input = File::from(std::os::fd::OwnedFd::from(input));
    #[cfg(windows)]
    let input = File::from(std::os::windows::io::OwnedHandle::from(input));

    let poured = pipeline::pour(timeline, encoding, input);
    let left_early = poured.as_ref().is_err_and(|error| error.is::<io::Error>());
    if poured.is_err() && !left_early {
        ffmpeg.kill().and_then(|()| ffmpeg.wait()).ok();
        return poured;
    }
    let status = ffmpeg.wait()?;
    // An interrupt reaches ffmpeg too, which then closes a short file as if all were well.
    timeline.report(0, 0)?;
    if left_early || !status.success() || draft.path().metadata()?.len() == 0 {
        bail!(
            "ffmpeg could not write {} ({status}): {}",
            job.path.display(),
            complaints.join().unwrap_or_default().trim()
        );
    }
    draft.publish()
}

/// Reads to the end, so that the writer never blocks, and keeps the last of it.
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
