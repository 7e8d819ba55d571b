//! One window: opening it, and knowing whether anyone can see it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use winit::{
    dpi::{LogicalSize, PhysicalPosition, PhysicalSize},
    event_loop::ActiveEventLoop,
    monitor::MonitorHandle,
    window::{Fullscreen, Icon, Window},
};

use super::{
    Plan,
    present::{Presenter, Sabotage},
};

#[cfg(not(target_os = "macos"))]
const APP_ID: &str = "glyphloom";
/// A window that is not let draw for this long is hidden. Wayland gives no other sign.
const PATIENCE: Duration = Duration::from_millis(300);
/// A smaller window counts as hidden, so that shrinking one to nothing does not lay the show out again.
const SMALLEST: u32 = 16;

type Desktop = (PhysicalPosition<i32>, PhysicalSize<i32>);

pub struct Output {
    /// Declared first, so that it is dropped before its window.
    pub presenter: Option<Presenter>,
    pub window: Arc<Window>,
    /// The monitor that it was put on. It is only ever compared, because it goes stale when a cable is pulled.
    pub monitor: Option<MonitorHandle>,
    /// The desktop that it was made to cover, if it spans.
    pub desktop: Option<Desktop>,
    pub size: [u32; 2],
    pub occluded: bool,
    pub minimised: bool,
    /// When it was asked to draw, until it is let.
    pub asked: Option<Instant>,
    /// It has been let draw, and waits for the other windows.
    pub ready: bool,
    /// Its surface has given it something to paint on.
    pub acquired: bool,
    /// What a drill will do to its next frame.
    pub sabotage: Option<Sabotage>,
    takes_text: bool,
}

impl Output {
    pub fn open(
        event_loop: &ActiveEventLoop,
        plan: &Plan,
        monitor: Option<&MonitorHandle>,
        kiosk: bool,
    ) -> Result<Self> {
        let mut attributes = Window::default_attributes().with_title("glyphloom").with_window_icon(icon());
        #[cfg(all(unix, not(target_os = "macos")))]
        {
            // X11 reads the same name as its class.
            attributes = winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, APP_ID, APP_ID);
        }
        #[cfg(windows)]
        {
            attributes = winit::platform::windows::WindowAttributesExtWindows::with_class_name(attributes, APP_ID);
        }
        let monitors = super::monitors::connected(event_loop);
        attributes = match plan.size {
            Some([width, height]) => attributes.with_inner_size(PhysicalSize::new(width, height)),
            None => attributes.with_inner_size(LogicalSize::new(plan.default_size[0], plan.default_size[1])),
        };
        if plan.span && monitor.is_none() && monitors.len() > 1 {
            // Fullscreen would hold it to one monitor.
            let (corner, size) = desktop(&monitors);
            attributes = attributes.with_decorations(false).with_position(corner).with_inner_size(size);
        } else if plan.fullscreen || (plan.span && plan.size.is_none()) {
            attributes = attributes.with_fullscreen(Some(Fullscreen::Borderless(monitor.cloned())));
            // Without a window manager, the size and place are all that make it fullscreen.
            if let Some(monitor) = monitor.or(monitors.first().filter(|_| monitors.len() == 1)) {
                attributes = attributes.with_position(monitor.position()).with_inner_size(monitor.size());
            }
        }
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        window.set_cursor_visible(!kiosk);
        let (monitor, size) = (monitor.cloned(), window.inner_size().into());
        let desktop = (plan.span && monitor.is_none()).then(|| desktop(&monitors));
        Ok(Self {
            presenter: None,
            window,
            monitor,
            desktop,
            size,
            occluded: false,
            minimised: false,
            asked: None,
            ready: false,
            acquired: false,
            sabotage: None,
            takes_text: false,
        })
    }

    /// Input methods are on only for a puzzle, because they swallow the keys that are commands elsewhere.
    pub fn take_text(&mut self, wanted: bool) {
        if self.takes_text != wanted {
            self.takes_text = wanted;
            self.window.set_ime_allowed(wanted);
            self.window.set_ime_cursor_area(
                PhysicalPosition::new(self.size[0] / 2, self.size[1] * 4 / 5),
                PhysicalSize::new(1, 1),
            );
        }
    }

    pub fn has_room(&self) -> bool {
        self.size.iter().all(|&side| side >= SMALLEST)
    }

    pub fn is_visible(&self, now: Instant) -> bool {
        self.has_room() && !self.occluded && !self.minimised && self.asked.is_none_or(|asked| now < asked + PATIENCE)
    }
}

/// The rectangle round all the monitors.
pub fn desktop(monitors: &[MonitorHandle]) -> Desktop {
    let edges = monitors.iter().map(|monitor| {
        let (at, size) = (monitor.position(), monitor.size().cast::<i32>());
        [at.x, at.y, at.x + size.width, at.y + size.height]
    });
    let widest = edges.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
    let [left, top, right, bottom] = widest.unwrap_or_default();
    (PhysicalPosition::new(left, top), PhysicalSize::new(right - left, bottom - top))
}

fn icon() -> Option<Icon> {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(include_bytes!("../../assets/icon.png"))).read_info().ok()?;
    let mut rgba = vec![0; reader.output_buffer_size()?];
    let info = reader.next_frame(&mut rgba).ok()?;
    Icon::from_rgba(rgba, info.width, info.height).ok()
}
