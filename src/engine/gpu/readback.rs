//! Brings buffers back to the host, with proof that they are fresh.
//! Metal can drop a command buffer while wgpu reports it as done. So the device's ledger comes back with every
//! readback, and must be what the host has counted.

use anyhow::{Context, Result, ensure};

use super::{Commands, Failure, Gpu, commands::Mapping};

pub const STALE: &str = "the graphics device dropped some of its work";

/// A buffer that will be mapped when the submission that fills it has run.
pub struct Staging {
    pub buffer: wgpu::Buffer,
    mapping: Mapping,
    outcome: Option<Result<(), wgpu::BufferAsyncError>>,
}

impl Staging {
    /// Uses a spare buffer if it is large enough.
    pub fn new(commands: &mut Commands, bytes: usize, spare: Option<wgpu::Buffer>) -> Self {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = spare.filter(|spare| spare.size() >= bytes as u64);
        let buffer = buffer.unwrap_or_else(|| commands.gpu.buffer("readback", bytes as u64, usage));
        commands.work.read_back += bytes as u64;
        Self { mapping: commands.map_after_submit(&buffer), buffer, outcome: None }
    }

    pub fn has_arrived(&mut self) -> bool {
        if self.outcome.is_none() {
            self.outcome = self.mapping.try_recv().ok();
        }
        self.outcome.is_some()
    }

    /// The buffer must have arrived, or its submission been waited for.
    pub fn view(&mut self, gpu: &Gpu) -> Result<wgpu::BufferView> {
        gpu.check()?;
        let outcome = self.outcome.take().or_else(|| self.mapping.recv().ok());
        outcome.and_then(Result::ok).context("the graphics device returned nothing")?;
        Ok(self.buffer.get_mapped_range(..)?)
    }
}

/// The starts of some buffers, on their way back.
pub struct Readback {
    staging: Staging,
    expected_ledger: u32,
}

impl Readback {
    /// Copies some bytes of each buffer, as they are after all that has been recorded. It submits nothing.
    pub fn of(commands: &mut Commands, parts: &[(&wgpu::Buffer, usize)]) -> Self {
        let ledger = commands.ledger.clone();
        let parts = [&[(&ledger, size_of::<u32>())], parts].concat();
        let staging = Staging::new(commands, parts.iter().map(|(_, bytes)| bytes).sum(), None);
        let mut offset = 0;
        for (source, bytes) in parts.into_iter().filter(|(_, bytes)| *bytes > 0) {
            commands.encoder().copy_buffer_to_buffer(source, 0, &staging.buffer, offset, bytes as u64);
            offset += bytes as u64;
        }
        Self { staging, expected_ledger: commands.expected_ledger }
    }

    pub fn has_arrived(&mut self) -> bool {
        self.staging.has_arrived()
    }

    pub fn open(mut self, gpu: &Gpu) -> Result<Parts> {
        let view = self.staging.view(gpu)?;
        let (ledger, _) = view.split_at(size_of::<u32>());
        ensure!(ledger == self.expected_ledger.to_le_bytes(), STALE);
        Ok(Parts { offset: ledger.len(), view, _staging: self.staging, drill: gpu.drill })
    }
}

/// What has come back, to be read in the order that it was asked for.
pub struct Parts {
    view: wgpu::BufferView,
    _staging: Staging,
    offset: usize,
    drill: Option<Failure>,
}

impl Parts {
    pub fn next<T: bytemuck::Pod>(&mut self, count: u32) -> Vec<T> {
        let bytes = count as usize * size_of::<T>();
        let mut items: Vec<T> = bytemuck::pod_collect_to_vec(&self.view[self.offset..][..bytes]);
        Failure::scramble(self.drill, bytemuck::cast_slice_mut(&mut items));
        self.offset += bytes;
        items
    }
}
