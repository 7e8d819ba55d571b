//! Windows, walls and everything that needs a real clock.

mod app;
mod edits;
mod hands;
#[cfg(target_os = "linux")]
mod hotplug;
mod hours;
mod keys;
mod monitors;
mod output;
mod overlay;
mod pace;
mod pattern;
mod plan;
mod present;
mod programme;
mod rehearsal;
mod screens;
mod supervisor;
mod timings;
mod vitals;
mod watch;

use std::{net::SocketAddr, path::PathBuf, thread, time::Duration};

use anyhow::{Context, Result, anyhow};
pub use hours::Hours;
pub use monitors::list_monitors;
pub use plan::{Plan, Seat};
pub use vitals::Reporting;
use winit::event_loop::EventLoop;

use crate::{Backend, engine::gpu::Choice, show::Layer, stage::Cues};

/// How long the frame loop gets to stop by itself after a signal.
const GRACE: Duration = Duration::from_millis(800);

pub struct Options {
    /// The playlist, which has at least one show.
    pub shows: Vec<PathBuf>,
    pub flags: Layer,
    pub dwell: Duration,
    pub hours: Vec<Hours>,
    pub cues: Cues,
    pub paused_at: Option<f64>,
    pub record: Option<PathBuf>,
    /// One, or two side by side.
    pub backends: &'static [Backend],
    pub choice: Choice,
    pub plan: Plan,
    pub max_fps: Option<f64>,
    pub test_pattern: bool,
    pub kiosk: bool,
    pub osc: Option<SocketAddr>,
    pub tuio: Option<SocketAddr>,
    pub reporting: Reporting,
    pub drill: bool,
    pub soak: Option<Duration>,
}

/// What other threads tell the frame loop.
#[derive(Debug)]
enum Nudge {
    Wake,
    Quit,
}

/// A kiosk has no menu on macOS, where Cmd+Q and Cmd+H would come with it.
fn event_loop(#[cfg_attr(not(target_os = "macos"), expect(unused_variables))] kiosk: bool) -> Result<EventLoop<Nudge>> {
    let mut builder = EventLoop::with_user_event();
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, !kiosk);
    builder.build().map_err(|error| {
        log::debug!("{error}");
        anyhow!(
            "there is no display to open a window on; set DISPLAY or WAYLAND_DISPLAY, or use `glyphloom render -o FILE`"
        )
    })
}

pub fn run(options: Options) -> Result<()> {
    // A broken show is reported before a missing display.
    let (mut programme, show) = programme::Programme::open(&options)?;
    let event_loop = event_loop(options.kiosk)?;
    let (quitter, waker) = (event_loop.create_proxy(), event_loop.create_proxy());
    ctrlc::set_handler(move || {
        quitter.send_event(Nudge::Quit).ok();
        // A driver may be holding the loop up, and nothing that is written needs it to finish.
        thread::sleep(GRACE);
        std::process::exit(0);
    })?;
    if options.kiosk {
        // Windows keeps the display awake only for as long as the thread that asked lives.
        thread::spawn(|| {
            let _awake = keep_awake().inspect_err(|error| log::warn!("{error:#}"));
            loop {
                thread::park();
            }
        });
    }
    let ordinary = !options.kiosk && options.plan.seats.len() == 1;
    let show = if ordinary && prefers_reduced_motion() { programme.reduce_motion(&show)? } else { show };
    let mut app = app::App::new(options, programme, show, move || drop(waker.send_event(Nudge::Wake)))?;
    event_loop.run_app(&mut app).context("the connection to the display was lost")?;
    app.outcome
}

fn prefers_reduced_motion() -> bool {
    let preferences = mundy::Preferences::once_blocking(mundy::Interest::ReducedMotion, Duration::from_millis(80));
    preferences.is_some_and(|it| it.reduced_motion.is_reduce())
}

/// The display stays awake until the process ends. The guard is never dropped, because that can panic.
pub fn keep_awake() -> Result<std::mem::ManuallyDrop<keepawake::KeepAwake>> {
    let mut request = keepawake::Builder::default();
    request.reason("an exhibition is running").app_name("glyphloom").app_reverse_domain("glyphloom");
    // Windows sleeps with the display held awake, unless it is asked for both.
    let guard = request.display(true).idle(cfg!(windows)).create();
    guard.map(std::mem::ManuallyDrop::new).map_err(|error| {
        anyhow!("cannot keep the display awake ({error}); turn off screen blanking in the system's settings")
    })
}
