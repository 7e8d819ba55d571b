//! Choosing a graphics adapter, and noticing when its device has failed.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};

use crate::{engine::Backend, journal};

/// A graphics API.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Api {
    Vulkan,
    Metal,
    Dx12,
}

/// Which adapter to use, where the user cares.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Its number, or part of its name.
    pub adapter: Option<String>,
    pub api: Option<Api>,
}

#[derive(Clone)]
pub struct Gpu {
    pub instance: wgpu::Instance,
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    /// The first thing that went wrong. A device is not trusted after it.
    fault: Arc<OnceLock<String>>,
}

pub fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

pub fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({:?}{})", info.name, info.backend, if is_software(adapter) { ", software adapter" } else { "" })
}

/// Every adapter, with the one to prefer first.
pub fn adapters(api: Option<Api>) -> (wgpu::Instance, Vec<wgpu::Adapter>) {
    let backends = match api {
        None => wgpu::Backends::PRIMARY,
        Some(Api::Vulkan) => wgpu::Backends::VULKAN,
        Some(Api::Metal) => wgpu::Backends::METAL,
        Some(Api::Dx12) => wgpu::Backends::DX12,
    };
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.flags) = (backends, wgpu::InstanceFlags::empty().with_env());
    let instance = wgpu::Instance::new(descriptor);
    let mut adapters = pollster::block_on(instance.enumerate_adapters(backends));
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    (instance, adapters)
}

impl Gpu {
    /// The device that a backend calls for, or none for the CPU. With a window, it is one that can draw there.
    pub fn for_backend(backend: Backend, choice: &Choice, window: Option<wgpu::SurfaceTarget>) -> Result<Option<Self>> {
        match backend {
            Backend::Cpu => Ok(None),
            Backend::Auto if choice.adapter.is_none() => {
                let found = Self::open(choice, false, window);
                Ok(found.inspect_err(|why| log::debug!("using the CPU engine: {why:#}")).ok())
            }
            _ => Self::open(choice, true, window).map(Some),
        }
    }

    pub fn open(choice: &Choice, software_too: bool, window: Option<wgpu::SurfaceTarget>) -> Result<Self> {
        let (instance, mut adapters) = adapters(choice.api);
        ensure!(
            !adapters.is_empty(),
            "there is no graphics adapter; install a Vulkan, Metal or DX12 driver, or use --backend cpu"
        );
        if let Some(wanted) = &choice.adapter {
            let names: Vec<String> = adapters.iter().map(describe).collect();
            let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
            let index = wanted.parse::<usize>().ok().and_then(|it| it.checked_sub(1)).filter(|it| *it < names.len());
            let index = index
                .or_else(by_name)
                .with_context(|| format!("no adapter matches `{wanted}`; there is {}", names.join(", ")))?;
            adapters = vec![adapters.swap_remove(index)];
        }
        adapters.retain(|adapter| software_too || !is_software(adapter));
        ensure!(!adapters.is_empty(), "there is only a software adapter");
        let surface = window.map(|window| instance.create_surface(window)).transpose()?;
        let adapter =
            adapters.into_iter().find(|it| surface.as_ref().is_none_or(|surface| it.is_surface_supported(surface)));
        let adapter = adapter.context("the graphics adapter cannot draw to this display; use --backend cpu")?;
        let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::VERTEX_STORAGE;
        let lacking = needed.difference(adapter.get_downlevel_capabilities().flags);
        ensure!(lacking.is_empty(), "{} lacks {lacking:?}; use --backend cpu", describe(&adapter));

        let limits = adapter.limits();
        let descriptor = wgpu::DeviceDescriptor { required_limits: limits.clone(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .with_context(|| format!("cannot start {}; use --backend cpu", describe(&adapter)))?;
        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |reason, why| drop(on_loss.set(format!("device lost: {reason:?} {why}"))));
        if is_software(&adapter) {
            log::warn!("{} is not a GPU; --backend cpu is much faster", describe(&adapter));
        }
        Ok(Self { instance, adapter, device, queue, limits, fault })
    }

    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(anyhow!("the graphics device failed: {}", fault.trim())))
    }

    /// Waits for a submission, or for all of them.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.check()?;
        // wgpu panics if the device is lost during the wait.
        let waited = journal::contain(|| self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }));
        self.check()?;
        Ok(waited.context("the graphics device was lost")?.map(drop)?)
    }

    /// A zeroed buffer for shaders to read and write. No binding may be empty, so it holds a few items at least.
    pub fn storage<T>(&self, what: &str, count: usize) -> Result<wgpu::Buffer> {
        let size = (count.max(4) * size_of::<T>()) as u64;
        let limit = self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size);
        ensure!(
            size <= limit,
            "the {what} need {} MiB, and this adapter's limit is {} MiB; use fewer, or --backend cpu",
            size >> 20,
            limit >> 20
        );
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC;
        Ok(self.buffer(what, size, usage))
    }

    pub fn filled<T: bytemuck::Pod>(&self, what: &str, items: &[T]) -> Result<wgpu::Buffer> {
        let buffer = self.storage::<T>(what, items.len())?;
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(items));
        Ok(buffer)
    }

    pub fn uniform<T>(&self, what: &str) -> wgpu::Buffer {
        self.buffer(what, size_of::<T>() as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)
    }

    pub fn buffer(&self, what: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: Some(what), size, usage, mapped_at_creation: false })
    }

    /// A texture of `Pixel`s that can be drawn into, sampled and copied.
    pub fn texture(&self, what: &str, [width, height, layers]: [u32; 3]) -> Result<wgpu::Texture> {
        let (side, most) = (self.limits.max_texture_dimension_2d, self.limits.max_texture_array_layers);
        ensure!(
            width.max(height) <= side && layers <= most,
            "the {what} is {width}x{height}x{layers}, and this adapter's limit is {side}x{side}x{most}; use --backend cpu"
        );
        Ok(self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(what),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: super::PIXEL_FORMAT,
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::COPY_DST
                | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        }))
    }

    pub fn write_texels(
        &self,
        texture: &wgpu::Texture,
        [x, y, z]: [u32; 3],
        [width, height]: [u32; 2],
        texels: &[u32],
    ) {
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() },
            bytemuck::cast_slice(&texels[..width as usize * height as usize]),
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(width * 4), rows_per_image: None },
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
