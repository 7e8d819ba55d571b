//! A buffer that is only written when what it should hold has changed.

use anyhow::Result;

use super::{Commands, Gpu};

pub struct Mirror<T> {
    pub buffer: wgpu::Buffer,
    items: Vec<T>,
}

impl<T: bytemuck::Pod + PartialEq> Mirror<T> {
    pub fn new(gpu: &Gpu, what: &str, capacity: usize) -> Result<Self> {
        Ok(Self { buffer: gpu.storage::<T>(what, capacity)?, items: Vec::new() })
    }

    pub fn holds(&self, count: usize) -> bool {
        (count * size_of::<T>()) as u64 <= self.buffer.size()
    }

    pub fn update(&mut self, commands: &mut Commands, items: &[T]) {
        if self.items != items {
            items.clone_into(&mut self.items);
            commands.write(&self.buffer, 0, items);
        }
    }
}
