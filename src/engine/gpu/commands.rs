//! Commands on their way to the device. Any number of steps and pictures share one submission, because each takes its
//! own slot of one uniform buffer.

use std::sync::mpsc::{Receiver, Sender, channel};

use anyhow::Result;

use super::{Failure, Gpu, drill::Fuse, timer::Timer};

/// Every adapter takes uniforms at multiples of this.
const SLOT_ALIGNMENT: usize = 256;
/// Half is for the steps that may be queued, and half for a picture of the largest wall.
const UNIFORM_BYTES: usize = 1 << 20;

/// Running totals of what the host has asked of the device.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub dispatches: u64,
    pub render_passes: u64,
    pub submissions: u64,
    /// Times that the host stopped until the device had caught up.
    pub waits: u64,
    pub uploaded: u64,
    pub read_back: u64,
}

pub struct Kernel {
    pub name: &'static str,
    pub pipeline: wgpu::ComputePipeline,
}

/// Hears whether a buffer could be mapped.
pub type Mapping = Receiver<Result<(), wgpu::BufferAsyncError>>;

pub struct Commands {
    pub gpu: Gpu,
    pub work: Work,
    pub timer: Option<Timer>,
    pub uniforms: wgpu::Buffer,
    /// The device's sum of serial numbers, and what it must be once all that has been recorded has run.
    pub ledger: wgpu::Buffer,
    pub expected_ledger: u32,
    pub(super) fuse: Fuse,
    serial: u32,
    staged: Vec<u8>,
    /// The compute pass that is open, and the kernel that began it. It must be dropped before its encoder.
    pass: Option<(wgpu::ComputePass<'static>, &'static str)>,
    encoder: Option<wgpu::CommandEncoder>,
    to_map: Vec<(wgpu::Buffer, Sender<Result<(), wgpu::BufferAsyncError>>)>,
}

impl Commands {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Ok(Self {
            gpu: gpu.clone(),
            work: Work::default(),
            timer: None,
            uniforms: gpu.buffer("uniforms", UNIFORM_BYTES as u64, usage),
            ledger: gpu.storage::<u32>("ledger", 1)?,
            expected_ledger: 0,
            fuse: Fuse::default(),
            serial: 0,
            staged: Vec::new(),
            pass: None,
            encoder: None,
            to_map: Vec::new(),
        })
    }

    /// Starts a step or a picture. Returns a number that no recent one has had.
    pub fn begin(&mut self) -> u32 {
        if self.staged.len() > UNIFORM_BYTES / 2 {
            self.submit();
        }
        self.serial = self.serial.wrapping_add(0x9e37_79b1);
        self.serial
    }

    /// Returns the offset of a new slot that holds the value.
    pub fn uniform<T: bytemuck::Pod>(&mut self, value: &T) -> u32 {
        let offset = self.staged.len().next_multiple_of(SLOT_ALIGNMENT);
        self.staged.resize(offset, 0);
        self.staged.extend_from_slice(bytemuck::bytes_of(value));
        offset as u32
    }

    /// The write lands before every command that has not been submitted yet.
    pub fn write<T: bytemuck::Pod>(&mut self, buffer: &wgpu::Buffer, first: usize, items: &[T]) {
        self.work.uploaded += size_of_val(items) as u64;
        self.gpu.queue.write_buffer(buffer, (first * size_of::<T>()) as u64, bytemuck::cast_slice(items));
    }

    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.pass = None;
        self.encoder.get_or_insert_with(|| self.gpu.device.create_command_encoder(&Default::default()))
    }

    /// A pass that is ready for one dispatch of a kernel. Kernels share a pass unless they are being timed.
    pub fn compute(&mut self, kernel: &Kernel) -> &mut wgpu::ComputePass<'static> {
        self.work.dispatches += 1;
        self.expected_ledger = self.expected_ledger.wrapping_add(self.serial);
        let open = self.pass.take().filter(|(_, name)| self.timer.is_none() || *name == kernel.name);
        let open = open.unwrap_or_else(|| {
            let times = self.timer.as_mut().and_then(|timer| timer.pair(kernel.name));
            let timestamp_writes = times.as_ref().map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(*first),
                end_of_pass_write_index: Some(first + 1),
            });
            let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
            (self.encoder().begin_compute_pass(&descriptor).forget_lifetime(), kernel.name)
        });
        let (pass, _) = self.pass.insert(open);
        pass.set_pipeline(&kernel.pipeline);
        pass
    }

    /// A pass that starts by clearing its target.
    pub fn render(
        &mut self,
        name: &'static str,
        view: &wgpu::TextureView,
        depths: Option<&wgpu::TextureView>,
        clear: wgpu::Color,
    ) -> wgpu::RenderPass<'_> {
        self.work.render_passes += 1;
        let times = self.timer.as_mut().and_then(|timer| timer.pair(name));
        let timestamp_writes = times.as_ref().map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        });
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store: wgpu::StoreOp::Store };
        let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
        self.encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            depth_stencil_attachment: depths.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            timestamp_writes,
            ..Default::default()
        })
    }

    /// Maps a buffer for reading once the next submission has run.
    pub fn map_after_submit(&mut self, buffer: &wgpu::Buffer) -> Mapping {
        let (sender, mapping) = channel();
        self.to_map.push((buffer.clone(), sender));
        mapping
    }

    pub fn submit(&mut self) -> wgpu::SubmissionIndex {
        if let Some(mut timer) = self.timer.take() {
            timer.resolve(self);
            self.timer = Some(timer);
        }
        let staged = std::mem::take(&mut self.staged);
        self.write(&self.uniforms.clone(), 0, &staged);
        self.staged = staged;
        self.staged.clear();

        self.pass = None;
        let mut recorded = self.encoder.take().map(wgpu::CommandEncoder::finish);
        if recorded.is_some() && self.fuse.blows() {
            match self.gpu.drill {
                Some(Failure::Stale) => recorded = None,
                Some(Failure::Lost) => self.gpu.lose(),
                _ => {}
            }
        }
        self.work.submissions += 1;
        let submission = self.gpu.queue.submit(recorded);
        for (buffer, sender) in self.to_map.drain(..) {
            // Nobody may be listening any more.
            buffer.map_async(wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap_or(()));
        }
        submission
    }

    /// Waits for a submission, or else submits what is recorded and waits for everything.
    pub fn wait(&mut self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.gpu.check()?;
        if submission.is_none() && (self.encoder.is_some() || !self.to_map.is_empty()) {
            self.submit();
        }
        self.work.waits += 1;
        self.gpu.wait(submission)
    }
}
