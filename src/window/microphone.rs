//! Listens to a microphone through the user's ffmpeg. Only levels and beats leave the thread that does so.

use std::{
    ffi::OsString,
    sync::mpsc::{Receiver, SyncSender, TrySendError, sync_channel},
    thread,
    time::Duration,
};

use anyhow::{Result, ensure};

use crate::{
    ffmpeg::{self, Running},
    input::Heard,
};

const PURPOSE: &str = "--microphone";
const RETRY: Duration = Duration::from_secs(2);
/// Steps that may wait for a frame. More would be heard late.
const WAITING: usize = 8;

pub struct Microphone(Receiver<Heard>);

/// The arguments that open a device, which is `NAME` or `DRIVER:NAME`.
fn input(device: &str) -> Result<Vec<OsString>> {
    let (driver, name) = match device.split_once(':') {
        Some((driver @ ("alsa" | "jack" | "lavfi"), name)) => (driver, name.to_owned()),
        _ if cfg!(target_os = "macos") => ("avfoundation", format!(":{device}")),
        _ if cfg!(windows) => {
            ensure!(device != "default", "name the microphone; `ffmpeg -list_devices 1 -f dshow -i -` lists them");
            ("dshow", format!("audio={device}"))
        }
        _ => ("pulse", device.to_owned()),
    };
    let promptly = match driver {
        "pulse" => "-fragment_size 2048",
        "dshow" => "-audio_buffer_size 20",
        "lavfi" => "-re",
        _ => "",
    };
    let options = format!("-fflags nobuffer -probesize 32 {promptly} -f {driver} -i");
    Ok(options.split_whitespace().chain([name.as_str()]).map(OsString::from).collect())
}

impl Microphone {
    pub fn open(device: &str) -> Result<Self> {
        let input = input(device)?;
        let (first, (sender, receiver)) = (ffmpeg::decode(&input, PURPOSE)?, sync_channel(WAITING));
        thread::spawn(move || listen(first, &input, &sender));
        Ok(Self(receiver))
    }

    pub fn heard(&self) -> impl Iterator<Item = Heard> {
        self.0.try_iter()
    }
}

/// One that is unplugged is silent until it comes back.
fn listen(first: Running, input: &[OsString], sender: &SyncSender<Heard>) {
    let pass_on = |heard| {
        ensure!(!matches!(sender.try_send(heard), Err(TrySendError::Disconnected(_))), "the window has closed");
        Ok(())
    };
    let mut decoder = Ok(first);
    loop {
        let outcome = decoder.and_then(|mut decoder| ffmpeg::hear(&mut decoder, pass_on));
        if sender.send(Heard::default()).is_err() {
            return;
        }
        outcome.unwrap_or_else(|error| log::error!("cannot hear the microphone: {error:#}"));
        thread::sleep(RETRY);
        decoder = ffmpeg::decode(input, PURPOSE);
    }
}
