//! The device's own time for each pass, from timestamps that are read whenever they happen to be ready.

use super::{Commands, Gpu, readback::Readback};

/// The most passes that are timed in one submission.
const PASSES: u32 = 64;

/// Milliseconds for each kind of pass, in the order that they first ran.
pub type PassTimes = Vec<(&'static str, f64)>;

pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    recording: Vec<&'static str>,
    /// One submission is timed at a time.
    returning: Option<(Readback, Vec<&'static str>)>,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * PASSES };
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&descriptor),
            resolved: gpu.buffer("timestamps", u64::from(2 * PASSES * wgpu::QUERY_SIZE), usage),
            recording: Vec::new(),
            returning: None,
        })
    }

    /// Where a pass should write its start, with its end after that.
    pub(super) fn pair(&mut self, name: &'static str) -> Option<(wgpu::QuerySet, u32)> {
        let count = self.recording.len() as u32;
        if self.returning.is_some() || count == PASSES {
            return None;
        }
        self.recording.push(name);
        Some((self.queries.clone(), 2 * count))
    }

    pub(super) fn resolve(&mut self, commands: &mut Commands) {
        let count = 2 * self.recording.len() as u32;
        if count > 0 {
            commands.encoder().resolve_query_set(&self.queries, 0..count, &self.resolved, 0);
            let readback = Readback::of(commands, &[(&self.resolved, (count * wgpu::QUERY_SIZE) as usize)]);
            self.returning = Some((readback, std::mem::take(&mut self.recording)));
        }
    }

    /// The times of the submission that has come back, if one has and they can be believed.
    pub(super) fn take(&mut self, gpu: &Gpu) -> Option<PassTimes> {
        let (readback, names) = self.returning.take_if(|(readback, _)| readback.has_arrived())?;
        let stamps: Vec<u64> = readback.open(gpu).ok()?.next(2 * names.len() as u32);
        let milliseconds_a_tick = f64::from(gpu.queue.get_timestamp_period()) / 1e6;
        let mut times = PassTimes::new();
        for (name, &[start, end]) in names.into_iter().zip(stamps.as_chunks().0) {
            // Some drivers offer timestamps and write zeros.
            let ticks = end.checked_sub(start).filter(|_| start > 0)?;
            let time = ticks as f64 * milliseconds_a_tick;
            match times.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += time,
                None => times.push((name, time)),
            }
        }
        times.iter().any(|(_, time)| *time > 0.0).then_some(times)
    }
}
