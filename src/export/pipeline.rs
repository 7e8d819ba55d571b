//! Overlaps stepping, painting, readback and writing. Frames travel to writer threads as strips of rows, through
//! bounded queues, so memory depends on neither the size of the canvas nor the length of the piece.

use std::{
    fs::File,
    io::Write,
    sync::{
        Mutex, PoisonError,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    thread,
};

use anyhow::{Context, Result, anyhow};

use super::Timeline;
use crate::{
    Runtime,
    colour::Pixel,
    engine::{Encoding, Painting},
};

/// The most strips that wait for one writer.
const WAITING: usize = 5;

/// Buffers to use again, the warmest first.
#[derive(Default)]
struct Spares(Mutex<Vec<Vec<Pixel>>>);

impl Spares {
    fn take(&self) -> Vec<Pixel> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    fn give(&self, strip: Vec<Pixel>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(strip);
    }
}

/// A writer's end of its queue.
pub struct Strips<'a> {
    queue: Receiver<Vec<Pixel>>,
    per_frame: usize,
    spares: &'a Spares,
}

impl Strips<'_> {
    /// Hands over each strip of the next frame, from the top.
    pub fn each(&mut self, mut write: impl FnMut(&mut [Pixel]) -> Result<()>) -> Result<()> {
        for _ in 0..self.per_frame {
            let mut strip = self.queue.recv().context("the frame was not finished")?;
            write(&mut strip)?;
            self.spares.give(strip);
        }
        Ok(())
    }
}

/// The writers take the frames in turn.
pub fn deliver(
    timeline: &mut Timeline,
    encoding: Encoding,
    writers: Vec<impl FnMut(u64, &mut Strips) -> Result<()> + Send>,
) -> Result<()> {
    let per_frame = timeline.runtime.engine.strips(timeline.canvas()).count();
    let (spares, frames, turns) = (Spares::default(), timeline.frames.clone(), writers.len());
    thread::scope(|scope| {
        let (mut senders, mut threads) = (Vec::new(), Vec::new());
        for (turn, mut write) in writers.into_iter().enumerate() {
            let (sender, queue) = sync_channel((per_frame + 1).min(WAITING));
            let mut strips = Strips { queue, per_frame, spares: &spares };
            let mut numbers = frames.clone().skip(turn).step_by(turns);
            senders.push(sender);
            threads.push(scope.spawn(move || numbers.try_for_each(|number| write(number, &mut strips))));
        }
        let painted = paint(timeline, encoding, senders, &spares);
        let outcomes = threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a writer crashed"))?);
        let mut failures: Vec<_> = outcomes.filter_map(Result::err).collect();
        // When one writer fails, the others only see their queues close.
        failures.sort_by_key(|failure| failure.is::<std::sync::mpsc::RecvError>());
        painted.and(failures.into_iter().next().map_or(Ok(()), Err))
    })
}

/// Stops early, with no error of its own, if a writer has gone.
fn paint(
    timeline: &mut Timeline,
    encoding: Encoding,
    senders: Vec<SyncSender<Vec<Pixel>>>,
    spares: &Spares,
) -> Result<()> {
    let strips = timeline.runtime.engine.strips(timeline.canvas());
    let frames = timeline.frames.clone();
    let mut in_flight: Option<(Painting, &SyncSender<_>)> = None;
    let land = |Runtime { stage, engine, .. }: &mut Runtime, flight: Option<(Painting, &SyncSender<_>)>| match flight {
        Some((painting, sender)) => anyhow::Ok(sender.send(engine.collect(painting, stage.last_frame())?).is_ok()),
        None => Ok(true),
    };
    for (number, sender) in frames.clone().zip(senders.iter().cycle()) {
        timeline.seek(number)?;
        for strip in strips.clone() {
            let Runtime { stage, engine, .. } = &mut *timeline.runtime;
            let started = (engine.paint(stage.last_frame(), strip, encoding, spares.take())?, sender);
            // The GPU works on this strip while the one before is collected. The CPU's is done already.
            let earlier = in_flight.replace(started);
            let done = in_flight.take_if(|_| engine.gpu().is_none());
            if !land(timeline.runtime, earlier)? || !land(timeline.runtime, done)? {
                return Ok(());
            }
            timeline.report(number - frames.start, frames.end - frames.start)?;
        }
    }
    land(timeline.runtime, in_flight).map(drop)
}

/// Writes every frame's bytes, one after another.
pub fn pour(timeline: &mut Timeline, encoding: Encoding, mut sink: File) -> Result<()> {
    // A pipe holds 64 KiB unless asked, and would wake its reader 500 times a frame. A file refuses, harmlessly.
    #[cfg(target_os = "linux")]
    rustix::pipe::fcntl_setpipe_size(&sink, 1 << 20).ok();
    let write = move |_, strips: &mut Strips| strips.each(|strip| Ok(sink.write_all(bytemuck::cast_slice(strip))?));
    deliver(timeline, encoding, vec![write])
}
