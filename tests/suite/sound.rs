//! Sound: what is heard in it, and that it keeps time with the picture.

use std::f32::consts::TAU;

use glyphloom::{
    Heard,
    internals::{Analyser, SAMPLE_RATE},
};

use crate::support::*;

const RATE: f32 = SAMPLE_RATE as f32;
/// Off the grid of steps.
const FIRST_BEAT: f32 = 0.2137;

/// `hit` is given the beat's number, the seconds since it, and some noise.
fn track(bpm: f32, seconds: f32, hit: impl Fn(u32, f32, f32) -> f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    let sample = |time: f32| {
        let beats = time * bpm / 60.0;
        if time < 0.0 { 0.0 } else { hit(beats as u32, beats.fract() * 60.0 / bpm, 2.0 * random.f32() - 1.0) }
    };
    (0..(seconds * RATE) as u32).map(|index| index as f32 / RATE - FIRST_BEAT).map(sample).collect()
}

fn clicks(bpm: f32, seconds: f32) -> Vec<f32> {
    track(bpm, seconds, |_, since, _| 0.6 * (-since * 400.0).exp() * (TAU * 1000.0 * since).sin())
}

/// A kick and a snare in turn, hats between them, and a chord that is held. A gain over 1 clips.
pub fn drums(bpm: f32, seconds: f32, gain: f32) -> Vec<f32> {
    track(bpm, seconds, |beat, since, noise| {
        let time = beat as f32 * 60.0 / bpm + since;
        let kick = 0.8 * (-since * 14.0).exp() * (TAU * (50.0 * since + 2.0 * (1.0 - (-since * 35.0).exp()))).sin();
        let snare = 0.3 * (-since * 25.0).exp() * (noise + (TAU * 190.0 * since).sin());
        let hat = 0.05 * (-(since % (30.0 / bpm)) * 80.0).exp() * noise;
        let chord: f32 = [220.0, 277.2, 329.6].iter().map(|hertz| 0.03 * (TAU * hertz * time).sin()).sum();
        (gain * (if beat % 2 == 0 { kick } else { snare } + hat + chord)).clamp(-1.0, 1.0)
    })
}

fn heard(samples: &[f32]) -> Vec<Heard> {
    let mut analyser = Analyser::default();
    samples.iter().filter_map(|sample| analyser.hear(*sample)).collect()
}

#[test]
fn beats_land_within_25_ms_from_60_to_180_a_minute() {
    for bpm in [60.0, 73.0, 90.0, 108.0, 120.0, 137.0, 160.0, 174.0, 180.0] {
        for (name, samples) in
            [("clicks", clicks(bpm, 30.0)), ("drums", drums(bpm, 30.0, 1.0)), ("soft drums", drums(bpm, 30.0, 0.1))]
        {
            let found: Vec<f32> =
                (0..).zip(heard(&samples)).filter(|(_, it)| it.is_beat).map(|(step, _)| step as f32 / 60.0).collect();
            let played: Vec<f32> =
                (0..).map(|beat| FIRST_BEAT + beat as f32 * 60.0 / bpm).take_while(|it| *it < 30.0).collect();
            let hits = played.iter().filter(|beat| found.iter().any(|it| (it - *beat).abs() <= 0.025)).count();
            let share = hits as f64 / played.len().max(found.len()) as f64;
            println!("{name} at {bpm}: {share:.3}");
            assert!(share >= 0.95, "{name} at {bpm}: {hits} hits of {} beats, and {} found", played.len(), found.len());
        }
    }
}

#[test]
fn silence_and_hiss_drive_nothing_even_after_a_loud_passage() {
    let hiss = track(60.0, 40.0, |_, _, noise| 0.001 * noise);
    let after = heard(&[drums(120.0, 3.0, 1.0), vec![0.0; 5 * SAMPLE_RATE as usize], hiss].concat());
    assert!(after[..180].iter().any(|it| it.is_beat && it.levels[1] > 200));
    assert!(after[185..].iter().all(|it| *it == Heard::default()));
}

#[test]
fn each_band_hears_its_own_pitch_at_any_loudness() {
    for (band, hertz) in [(1, 55.0), (2, 700.0), (3, 9000.0)] {
        for gain in [0.05, 0.9] {
            let tone: Vec<f32> =
                (0..SAMPLE_RATE).map(|index| gain * (TAU * hertz * index as f32 / RATE).sin()).collect();
            let levels = heard(&tone)[50].levels;
            assert!(levels[0] > 200 && levels[band] > 200, "{hertz} Hz: {levels:?}");
            assert!((1..4).all(|other| other == band || levels[other] < 50), "{hertz} Hz: {levels:?}");
        }
    }
}

#[test]
fn a_file_that_is_not_sound_and_a_missing_ffmpeg_are_named() {
    let folder = Folder::new();
    folder.write("notes.mp3", "do re mi");
    folder.fails("check lyrics --set score.sound=notes.mp3", 1, &["score.sound", "notes.mp3 is not sound"]);
    folder.fails("check lyrics --set score.sound=gone.mp3", 1, &["cannot read", "gone.mp3"]);
    fails(folder.command("check lyrics --set score.sound=notes.mp3").env("PATH", ""), 1, &["sound needs ffmpeg"]);
}

/// The seconds at which a file's picture turns bright, and at which its sound turns loud.
fn onsets(folder: &Folder, name: &str, fps: f32) -> [Vec<f32>; 2] {
    let decoded =
        |options: &str| succeeds(&mut folder.tool("ffmpeg", &format!("-v error -i {name} {options} -"))).stdout;
    let rises = |is_high: Vec<bool>, rate: f32| {
        let mut times: Vec<f32> = (0..is_high.len()).filter(|at| is_high[*at]).map(|at| at as f32 / rate).collect();
        times.dedup_by(|later, first| *later - *first < 0.7);
        times
    };
    let sound = decoded("-f s8 -ac 1 -ar 8000");
    [
        rises(decoded("-vf scale=1:1 -f rawvideo -pix_fmt gray").iter().map(|level| *level > 100).collect(), fps),
        rises(sound.iter().map(|level| (*level as i8).unsigned_abs() > 20).collect(), 8000.0),
    ]
}

#[test]
fn sound_and_picture_are_within_a_frame_after_ten_minutes_in_each_format() {
    let folder = Folder::new();
    folder.write_sound("clicks.wav", &clicks(61.0, 605.0));
    let show = "version = 2\nextends = 'poem'\ncloth.enabled = false\nscore.sound = 'clicks.wav'\n\
                [[drive]]\nsetting = 'background'\nby = 'beat'\nto = 'white'\nrelease = '0.1s'";
    folder.write("show.toml", show);
    for (name, range, fps) in
        [("a.mp4", "", 30.0), ("b.webm", "--at 600s --duration 4s", 60.0), ("c.mov", "--frames 15000..15100", 25.0)]
    {
        folder.run(&format!("render show.toml --size 32x32 --backend cpu --fps {fps} {range} -o {name}"));
        let [seen, heard] = onsets(&folder, name, fps);
        assert!(
            seen.len() == heard.len() && seen.len() >= if range.is_empty() { 610 } else { 4 },
            "{name}: {seen:?} {heard:?}"
        );
        let worst = greatest(seen.iter().zip(&heard).map(|(seen, heard)| (seen - heard).abs()));
        println!("{name}: {:.1} ms apart at most", worst * 1000.0);
        assert!(worst <= 1.0 / fps + 0.001, "{name}: {worst} s apart");
    }
}
