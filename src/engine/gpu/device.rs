//! A graphics device: making things on it within its limits, and noticing when it has failed.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};

use super::Failure;
use crate::logging;

/// The most of a driver's complaint that is shown.
const COMPLAINT_CHARACTERS: usize = 240;

/// A kind of buffer in a bind group that the shaders' own bindings cannot describe.
#[derive(Clone, Copy)]
pub enum Slot {
    /// Its offset is given with each use.
    Uniform,
    ReadOnly,
    Writable,
}

/// As much of a uniform buffer as holds one `T`.
pub fn binding<T>(buffer: &wgpu::Buffer) -> wgpu::BindingResource<'_> {
    let size = wgpu::BufferSize::new(size_of::<T>().next_multiple_of(16) as u64);
    wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
}

#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub drill: Option<Failure>,
    /// The first thing that went wrong. A device is not trusted after it.
    fault: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn open(instance: &wgpu::Instance, adapter: wgpu::Adapter, drill: Option<Failure>) -> Result<Self> {
        let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS
            | wgpu::DownlevelFlags::VERTEX_STORAGE
            | wgpu::DownlevelFlags::FRAGMENT_STORAGE;
        let lacking = needed.difference(adapter.get_downlevel_capabilities().flags);
        ensure!(lacking.is_empty(), "it lacks {lacking:?}");
        let limits = Failure::limits(drill, adapter.limits());
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: limits.clone(),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).context("it cannot be started")?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(brief(&error.to_string())))));
        device.set_device_lost_callback(move |reason, why| drop(on_loss.set(format!("device lost: {reason:?} {why}"))));
        Ok(Self { instance: instance.clone(), adapter, device, queue, limits, drill, fault })
    }

    /// The first adapter that a choice allows, with no check that it works.
    pub fn first(choice: &super::Choice) -> Result<Self> {
        let (instance, mut adapters) = choice.adapters()?;
        let adapter = adapters.swap_remove(0);
        let name = super::describe(&adapter);
        Self::open(&instance, adapter, choice.drill).with_context(|| format!("cannot use {name}"))
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(anyhow!("the graphics device failed: {}", fault.trim())))
    }

    /// Destroys the device, for a drill.
    pub fn lose(&self) {
        self.device.destroy();
        self.wait(None).ok();
    }

    /// Lets finished work be noticed, without waiting.
    pub fn poll(&self) -> Result<()> {
        self.maintain(wgpu::PollType::Poll)
    }

    /// Waits for a submission, or for all of them.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.maintain(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    fn maintain(&self, poll: wgpu::PollType) -> Result<()> {
        self.check()?;
        // wgpu panics if the device is lost meanwhile.
        let polled = logging::contain(|| self.device.poll(poll));
        self.check()?;
        Ok(polled.context("the graphics device was lost")?.map(drop)?)
    }

    pub fn shader(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(Failure::shader(self.drill, source));
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    pub fn pipeline_layout(&self, bind_group_layouts: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() })
    }

    pub fn slots(&self, visibility: wgpu::ShaderStages, slots: &[Slot]) -> wgpu::BindGroupLayout {
        let entry = |(binding, slot): (u32, &Slot)| {
            let ty = match slot {
                Slot::Uniform => wgpu::BufferBindingType::Uniform,
                Slot::ReadOnly => wgpu::BufferBindingType::Storage { read_only: true },
                Slot::Writable => wgpu::BufferBindingType::Storage { read_only: false },
            };
            let has_dynamic_offset = matches!(slot, Slot::Uniform);
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        };
        let entries: Vec<_> = (0..).zip(slots).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// A zeroed buffer for shaders to read and write. No binding may be empty, so it holds a few items at least.
    pub fn storage<T>(&self, what: &str, count: usize) -> Result<wgpu::Buffer> {
        let size = (count.max(4) * size_of::<T>()) as u64;
        let limit = self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size);
        ensure!(size <= limit, "the {what} need {} KiB, and this adapter's limit is {} KiB", size >> 10, limit >> 10);
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
        Ok(self.buffer(what, size, usage))
    }

    pub fn filled<T: bytemuck::Pod>(&self, what: &str, items: &[T]) -> Result<wgpu::Buffer> {
        let buffer = self.storage::<T>(what, items.len())?;
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        Ok(buffer)
    }

    /// A buffer of its own, for a value that is seldom needed.
    pub fn uniform<T: bytemuck::Pod>(&self, what: &str, value: &T) -> wgpu::Buffer {
        let buffer =
            self.buffer(what, size_of::<T>() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(value));
        buffer
    }

    pub fn buffer(&self, what: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: Some(what), size, usage, mapped_at_creation: false })
    }

    /// A texture of `Pixel`s that can be drawn into, sampled and copied.
    pub fn texture(&self, what: &str, size: [u32; 3]) -> Result<wgpu::Texture> {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING
            | wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_DST
            | wgpu::TextureUsages::COPY_SRC;
        Ok(self.texture_of(what, self.extent(what, size)?, super::PIXEL_FORMAT, usage))
    }

    /// A texture's size, if the adapter allows it.
    pub fn extent(&self, what: &str, [width, height, layers]: [u32; 3]) -> Result<wgpu::Extent3d> {
        let (side, most) = (self.limits.max_texture_dimension_2d, self.limits.max_texture_array_layers);
        ensure!(
            width.max(height) <= side && layers <= most,
            "the {what} is {width}x{height}x{layers}, and this adapter's limit is {side}x{side}x{most}"
        );
        Ok(wgpu::Extent3d { width, height, depth_or_array_layers: layers })
    }

    pub fn texture_of(
        &self,
        what: &str,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(what),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    pub fn write_texels<T: bytemuck::Pod>(
        &self,
        texture: &wgpu::Texture,
        [x, y, z]: [u32; 3],
        [width, height]: [u32; 2],
        texels: &[T],
    ) {
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() },
            bytemuck::cast_slice(&texels[..width as usize * height as usize]),
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(width * size_of::<T>() as u32),
                rows_per_image: None,
            },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    pub fn bilinear(&self) -> wgpu::Sampler {
        let linear = wgpu::FilterMode::Linear;
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        })
    }
}

/// A complaint on one line. The whole of it is logged for those who ask.
fn brief(complaint: &str) -> String {
    log::debug!("{complaint}");
    complaint.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(COMPLAINT_CHARACTERS).collect()
}
