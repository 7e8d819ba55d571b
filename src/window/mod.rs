//! Windows, walls and everything that needs a real clock.

mod app;
mod director;
mod drill;
mod health;
#[cfg(target_os = "linux")]
mod hotplug;
mod keys;
mod microphone;
mod monitors;
mod output;
mod overlay;
mod plan;
mod present;
mod renderer;
mod room;
mod screens;
mod screenshots;
mod speaker;
mod supervisor;
mod take;
mod test_pattern;
mod timings;
mod touch;

use std::{net::SocketAddr, path::PathBuf, thread, time::Duration};

use anyhow::{Context, Result, anyhow};
pub use director::Hours;
use drill::{Drilled, Soak, SurfaceDrill};
pub use health::Reporting;
pub use monitors::list_monitors;
pub use plan::{Plan, Seat};
use winit::event_loop::EventLoop;

use crate::{Backend, Show, engine::gpu::Choice, runtime::recording::Recording, show::Edit, stage::Setup};

/// How long the frame loop gets to stop by itself after a signal.
const GRACE: Duration = Duration::from_millis(800);

pub struct Options {
    pub show: Show,
    /// Its name, and then those of the shows that take turns with it.
    pub playlist: Vec<PathBuf>,
    pub flags: Vec<Edit>,
    pub dwell: Duration,
    pub hours: Vec<Hours>,
    pub setup: Setup,
    pub replay: Option<Recording>,
    pub paused_at: Option<f64>,
    pub record: Option<PathBuf>,
    /// One, or two side by side.
    pub backends: &'static [Backend],
    pub choice: Choice,
    pub plan: Plan,
    pub max_fps: Option<f64>,
    pub test_pattern: bool,
    pub kiosk: bool,
    pub mute: bool,
    pub senses: Senses,
    pub reporting: Reporting,
    pub drill: bool,
    pub soak: Option<Duration>,
}

/// What a window listens to, beside its own mouse, touches and keys.
pub struct Senses {
    pub osc: Option<SocketAddr>,
    pub tuio: Option<SocketAddr>,
    pub microphone: Option<String>,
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

pub fn run(mut options: Options) -> Result<()> {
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
    let is_ordinary = !options.kiosk && options.plan.seats.len() == 1;
    let reduces_motion = is_ordinary && prefers_reduced_motion();
    if reduces_motion {
        options.show = director::with_reduced_motion(options.show)?;
    }
    let (surface, soak) = (options.drill.then(SurfaceDrill::default), options.soak.map(Soak::new));
    let mut app = app::App::new(options, reduces_motion, move || drop(waker.send_event(Nudge::Wake)))?;
    let ran = if surface.is_some() || soak.is_some() {
        event_loop.run_app(&mut Drilled { app: &mut app, surface, soak })
    } else {
        event_loop.run_app(&mut app)
    };
    ran.context("the connection to the display was lost")?;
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
