//! The graphics adapters that this machine has, in the order that they are tried.

use anyhow::{Context, Result, ensure};

use super::Failure;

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
    /// A failure that the first adapter is made to have.
    pub drill: Option<Failure>,
}

pub fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

pub fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({:?}{})", info.name, info.backend, if is_software(adapter) { ", software adapter" } else { "" })
}

/// Every adapter, with the one to prefer first. A card is listed once for each API that drives it.
pub fn adapters(api: Option<Api>) -> (wgpu::Instance, Vec<wgpu::Adapter>) {
    let backends = match api {
        None => wgpu::Backends::PRIMARY,
        Some(Api::Vulkan) => wgpu::Backends::VULKAN,
        Some(Api::Metal) => wgpu::Backends::METAL,
        Some(Api::Dx12) => wgpu::Backends::DX12,
    };
    let flags = wgpu::InstanceFlags::empty().with_env();
    let descriptor =
        wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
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

impl Choice {
    /// The adapters that this choice allows. It is an error to name one that is not there.
    pub fn adapters(&self) -> Result<(wgpu::Instance, Vec<wgpu::Adapter>)> {
        let (instance, mut adapters) = adapters(self.api);
        ensure!(
            !adapters.is_empty(),
            "there is no graphics adapter; install a Vulkan, Metal or DX12 driver, or use --backend cpu"
        );
        if let Some(wanted) = &self.adapter {
            let names: Vec<String> = adapters.iter().map(describe).collect();
            let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
            let index = wanted.parse::<usize>().ok().and_then(|it| it.checked_sub(1)).filter(|it| *it < names.len());
            let index = index
                .or_else(by_name)
                .with_context(|| format!("no adapter matches `{wanted}`; there is {}", names.join(", ")))?;
            adapters = vec![adapters.swap_remove(index)];
        }
        Ok((instance, adapters))
    }
}
