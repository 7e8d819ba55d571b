//! Monitors by name or number. They are listed afresh each time, because a cable may have been pulled.

use anyhow::Result;
use winit::{
    application::ApplicationHandler, event::WindowEvent, event_loop::ActiveEventLoop, monitor::MonitorHandle,
    window::WindowId,
};

use super::Nudge;

/// In reading order, which is how they are numbered.
pub fn connected(event_loop: &ActiveEventLoop) -> Vec<MonitorHandle> {
    let mut monitors: Vec<_> = event_loop.available_monitors().filter(|it| it.size().width > 0).collect();
    monitors.sort_by_key(|monitor| (monitor.position().y, monitor.position().x));
    monitors
}

pub fn find<'a>(monitors: &'a [MonitorHandle], wanted: &str) -> Option<&'a MonitorHandle> {
    let by_name = monitors.iter().find(|monitor| monitor.name().is_some_and(|name| name.eq_ignore_ascii_case(wanted)));
    by_name.or_else(|| monitors.get(wanted.parse::<usize>().ok()?.checked_sub(1)?))
}

/// A line about each monitor.
pub fn list_monitors() -> Result<Vec<String>> {
    struct Lister(Vec<String>);

    impl ApplicationHandler<Nudge> for Lister {
        fn resumed(&mut self, event_loop: &ActiveEventLoop) {
            for (number, monitor) in (1..).zip(connected(event_loop)) {
                let (name, size, at) = (monitor.name().unwrap_or_default(), monitor.size(), monitor.position());
                let rate = monitor.refresh_rate_millihertz().map(|rate| format!(", {} Hz", (rate + 500) / 1000));
                let (scale, rate) = (monitor.scale_factor(), rate.unwrap_or_default());
                self.0.push(format!(
                    "{number}: {name}, {}x{} at {},{}, scale {scale}{rate}",
                    size.width, size.height, at.x, at.y
                ));
            }
            event_loop.exit();
        }

        fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
    }

    let mut lister = Lister(Vec::new());
    super::event_loop(false)?.run_app(&mut lister)?;
    anyhow::ensure!(!lister.0.is_empty(), "none is connected");
    Ok(lister.0)
}
