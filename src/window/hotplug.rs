//! Keeps winit's list of X11 monitors fresh.
//! winit 0.30 caches that list and never receives the RandR events that should clear it. It does clear it when a
//! window's `RESOURCE_MANAGER` property changes. So a thread listens for RandR, and touches that property on a window
//! that is never shown.

use std::thread;

use anyhow::Result;
use winit::{
    event_loop::ActiveEventLoop,
    platform::x11::{ActiveEventLoopExtX11, WindowAttributesExtX11},
    window::Window,
};
use x11rb::{
    connection::Connection,
    protocol::{
        randr::{ConnectionExt as _, NotifyMask},
        xproto::{AtomEnum, PropMode},
    },
    wrapper::ConnectionExt as _,
};

/// Watches for as long as the window that it returns is kept.
pub fn watch(event_loop: &ActiveEventLoop) -> Result<Option<Window>> {
    if !event_loop.is_x11() {
        return Ok(None);
    }
    let bell =
        event_loop.create_window(Window::default_attributes().with_visible(false).with_name("hotplug", "hotplug"))?;
    let (connection, screen) = x11rb::connect(None)?;
    let (root, id) = (connection.setup().roots[screen].root, u64::from(bell.id()) as u32);
    connection
        .randr_select_input(root, NotifyMask::SCREEN_CHANGE | NotifyMask::CRTC_CHANGE | NotifyMask::OUTPUT_CHANGE)?
        .check()?;
    thread::spawn(move || -> Result<()> {
        loop {
            connection
                .change_property8(PropMode::REPLACE, id, AtomEnum::RESOURCE_MANAGER, AtomEnum::STRING, &[])?
                .check()?;
            connection.wait_for_event()?;
        }
    });
    Ok(Some(bell))
}
