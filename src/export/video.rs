//! Video through the user's ffmpeg, which reads raw frames from a pipe.

use std::{
    fs::File,
    io,
    path::PathBuf,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, bail};

use super::{Job, Timeline, pipeline};
use crate::{
    engine::Encoding,
    ffmpeg::{self, Running},
    files::Draft,
    show::STEPS_PER_SECOND,
};

/// Samples of sound in a step, at 48 kHz.
const SAMPLES: f64 = 800.0;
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

    fn sound_encoder(self) -> Option<&'static str> {
        match self {
            Self::H264 => Some("aac -b:a 256k"),
            Self::Vp9 => Some("libopus -b:a 192k"),
            Self::ProRes => Some("pcm_s24le"),
            Self::Gif => None,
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

/// Cuts the score's sound to the frames, by counting samples. It repeats as the score does.
fn sound_filter(timeline: &Timeline, fps: f64) -> Option<String> {
    let conductor = &timeline.runtime.stage.conductor;
    let lap = conductor.score.sound.as_ref().and(conductor.lap)? as f64;
    let start = (conductor.position as f64 + timeline.steps_to_first_frame()) % lap;
    let end = start + (timeline.frames.end - timeline.frames.start) as f64 / fps * STEPS_PER_SECOND;
    let [lap, start, end] = [lap, start, end].map(|steps| (steps * SAMPLES).round());
    let repeat = if end > lap { format!(",atrim=end_sample={lap},aloop=loop=-1:size={lap}") } else { String::new() };
    Some(format!(
        "aresample=48000,aformat=channel_layouts=mono|stereo,apad{repeat},atrim=start_sample={start}:end_sample={end},asetpts=N/SR/TB"
    ))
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
    let raw = format!("-v error -nostdin -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i pipe:0");
    let mut command = Command::new("ffmpeg");
    command.args(raw.split(' '));
    let sound = PathBuf::from(&timeline.runtime.stage.show.settings.score.sound);
    match codec.sound_encoder().zip(sound_filter(timeline, fps)) {
        Some((encoder, filter)) => command.args(ffmpeg::input(&sound)).args(
            format!("-map 0:v -map 1:a:0 -map_metadata -1 -map_chapters -1 -af {filter} -c:a {encoder}").split(' '),
        ),
        // It would also stop at a flaw in a sound that plays well enough.
        None => command.arg("-xerror"),
    };
    let draft = Draft::new(&job.path)?;
    command
        .args(format!("-fflags +bitexact -c:v {} {options}", codec.encoder()).split(' '))
        .arg(ffmpeg::url(draft.path()));
    log::debug!("{command:?}");
    let started = Running::start(command.stdin(Stdio::piped()).stdout(Stdio::null()), "video");
    let mut ffmpeg = started.map_err(|error| anyhow!("{error}, or write numbered .png frames"))?.heeded();
    let input = ffmpeg.child.stdin.take().context("ffmpeg has no pipe")?;
    #[cfg(unix)]
    let input = File::from(std::os::fd::OwnedFd::from(input));
    #[cfg(windows)]
    let input = File::from(std::os::windows::io::OwnedHandle::from(input));

    let poured = pipeline::pour(timeline, encoding, input);
    let left_early = poured.as_ref().is_err_and(|error| error.is::<io::Error>());
    if poured.is_err() && !left_early {
        return poured;
    }
    let status = ffmpeg.child.wait()?;
    // An interrupt reaches ffmpeg too, which then closes a short file as if all were well.
    timeline.report(0, 0)?;
    if left_early || !status.success() || draft.path().metadata()?.len() == 0 {
        bail!("ffmpeg could not write {} ({status}): {}", job.path.display(), ffmpeg.complaints());
    }
    draft.publish()
}
