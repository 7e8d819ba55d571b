//! Failures on purpose. Each goes wrong inside wgpu or the device, so that the real means of noticing it is tried.

use std::borrow::Cow;

/// The submission that a failure in mid-run strikes, counted from when the engine is accepted.
const STRUCK_SUBMISSION: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// The shaders do not compile.
    Build,
    /// The adapter's buffers are too small for the show.
    Limits,
    /// All that comes back from the device is scrambled.
    Nonsense,
    /// The window's surface cannot be configured.
    Configure,
    /// A command buffer is dropped, and nothing says so.
    Stale,
    /// The device is lost.
    Lost,
}

impl Failure {
    pub(super) fn shader(drill: Option<Self>, source: &str) -> Cow<'_, str> {
        if drill == Some(Self::Build) { format!("{source} drill").into() } else { source.into() }
    }

    pub(super) fn limits(drill: Option<Self>, limits: wgpu::Limits) -> wgpu::Limits {
        if drill == Some(Self::Limits) {
            wgpu::Limits { max_storage_buffer_binding_size: 4096, ..limits }
        } else {
            limits
        }
    }

    pub(super) fn scramble(drill: Option<Self>, bytes: &mut [u8]) {
        if drill == Some(Self::Nonsense) {
            fastrand::Rng::with_seed(0).fill(bytes);
        }
    }
}

/// Counts down to the submission that fails.
#[derive(Default)]
pub(super) struct Fuse(u32);

impl Fuse {
    pub fn lit() -> Self {
        Self(STRUCK_SUBMISSION)
    }

    pub fn blows(&mut self) -> bool {
        let blows = self.0 == 1;
        self.0 = self.0.saturating_sub(1);
        blows
    }
}
