//! All the windows: keeping one on each monitor that is wanted, and the canvas laid over them.

use std::time::{Duration, Instant};

use anyhow::Result;
use winit::{
    event_loop::ActiveEventLoop,
    window::{Fullscreen, Window, WindowId},
};

use super::{
    Plan, monitors,
    output::{self, Output},
    plan::Panel,
};
use crate::scene::Viewport;

const USUAL_REFRESH: Duration = Duration::from_nanos(16_666_667);

pub struct Screens {
    pub plan: Plan,
    /// One for each seat; none while its monitor is away.
    pub outputs: Vec<Option<Output>>,
    pub panels: Vec<Panel>,
    /// The time between the first window's refreshes.
    pub refresh: Duration,
    /// Whether even plain pixels are shown in time with the display.
    pub paced_by_compositor: bool,
    /// Whether the windows have changed since the panels were laid out.
    pub moved: bool,
    /// Whether a window has gone, taking the ends of its touches with it.
    pub closed_one: bool,
    /// A window that is never shown, through which X11's monitors are watched.
    lookout: Option<Window>,
    wander: [u32; 2],
    kiosk: bool,
}

impl Screens {
    pub fn new(plan: Plan, kiosk: bool) -> Self {
        let (outputs, wander) = (plan.seats.iter().map(|_| None).collect(), plan.wander(0.0));
        Self {
            plan,
            outputs,
            panels: Vec::new(),
            refresh: USUAL_REFRESH,
            paced_by_compositor: false,
            moved: true,
            closed_one: false,
            lookout: None,
            wander,
            kiosk,
        }
    }

    pub fn open(&mut self) -> impl Iterator<Item = &mut Output> {
        self.outputs.iter_mut().flatten()
    }

    /// Each open window, with the panels that it shows.
    pub fn with_panels(&mut self) -> impl Iterator<Item = (&mut Output, &[Panel])> {
        let panels = &self.panels;
        let of_seat =
            |seat| &panels[panels.partition_point(|it| it.seat < seat)..panels.partition_point(|it| it.seat <= seat)];
        self.outputs.iter_mut().enumerate().filter_map(move |(seat, output)| Some((output.as_mut()?, of_seat(seat))))
    }

    pub fn first(&self) -> Option<&Output> {
        self.outputs.iter().flatten().next()
    }

    pub fn seat_of(&self, id: WindowId) -> Option<usize> {
        self.outputs.iter().position(|output| output.as_ref().is_some_and(|it| it.window.id() == id))
    }

    pub fn start(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        #[cfg(target_os = "linux")]
        {
            self.paced_by_compositor = winit::platform::wayland::ActiveEventLoopExtWayland::is_wayland(event_loop);
            if self.plan.seats[0].monitor.is_some() {
                let watching = super::hotplug::watch(event_loop);
                self.lookout =
                    watching.inspect_err(|error| log::warn!("cannot watch for monitors: {error:#}")).ok().flatten();
            }
        }
        self.tend(event_loop)
    }

    /// Surfaces must go while the display's connection is still there.
    pub fn close(&mut self) {
        self.outputs.clear();
        self.lookout = None;
    }

    /// Opens a window for each seat whose monitor is there, and closes those whose monitor has gone.
    pub fn tend(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        let (connected, leader) = (monitors::connected(event_loop), self.first().map(|it| it.window.id()));
        for (seat, slot) in self.plan.seats.iter().zip(&mut self.outputs) {
            let monitor = seat.monitor.as_ref().and_then(|wanted| monitors::find(&connected, wanted));
            let outgrown = |output: &Output| output.desktop.is_some_and(|it| it != output::desktop(&connected));
            if slot.as_ref().is_some_and(|output| output.monitor.as_ref() != monitor || outgrown(output)) {
                log::info!("the monitors have changed");
                *slot = None;
                self.moved = true;
                self.closed_one = true;
            }
            match (&*slot, &seat.monitor, monitor) {
                (None, Some(wanted), None) => {
                    let names: Vec<String> = connected.iter().filter_map(|it| it.name()).collect();
                    log::warn!("waiting for monitor {wanted}; connected now: {}", names.join(", "));
                }
                (None, ..) => {
                    *slot = Some(Output::open(event_loop, &self.plan, monitor, self.kiosk)?);
                    self.moved = true;
                }
                // A replug too quick to see leaves the window wherever the desktop moved it.
                (Some(Output { window, .. }), _, Some(monitor))
                    if window.fullscreen().is_some() && window.current_monitor().is_some_and(|it| it != *monitor) =>
                {
                    window.set_fullscreen(Some(Fullscreen::Borderless(Some(monitor.clone()))));
                }
                _ => {}
            }
        }
        if leader != self.first().map(|it| it.window.id()) {
            self.release(false);
        }
        // Once every number has had a monitor, their names stand in, so that one leaving does not renumber the rest.
        if self.outputs.iter().all(Option::is_some) {
            for (seat, output) in self.plan.seats.iter_mut().zip(self.outputs.iter().flatten()) {
                let unique =
                    |name: &String| connected.iter().filter(|it| it.name().as_ref() == Some(name)).count() == 1;
                seat.monitor = output.monitor.as_ref().and_then(|it| it.name()).filter(unique).or(seat.monitor.take());
            }
        }
        self.open().for_each(|output| output.minimised = output.window.is_minimized() == Some(true));
        let rate = self.first().and_then(|it| it.window.current_monitor()?.refresh_rate_millihertz());
        self.refresh =
            rate.filter(|rate| *rate >= 20_000).map_or(USUAL_REFRESH, |rate| Duration::from_secs(1000) / rate);
        Ok(())
    }

    /// Lets go of every surface, so that the next frame makes new ones. Reopened windows keep their size.
    pub fn release(&mut self, reopen: bool) {
        for output in self.open() {
            output.presenter = None;
            output.acquired = false;
        }
        if reopen {
            if let Some((size, fullscreen)) = self.first().map(|it| (it.size, it.window.fullscreen().is_some())) {
                self.plan.fullscreen = fullscreen;
                if !fullscreen {
                    self.plan.size = Some(size);
                }
            }
            self.outputs.fill_with(|| None);
            self.closed_one = true;
        }
    }

    pub fn drift(&mut self, uptime: Duration) {
        let wander = self.plan.wander(uptime.as_secs_f64());
        self.moved |= self.wander != wander;
        self.wander = wander;
    }

    /// The canvas and its panels, if the windows have changed and there is one to lay them over.
    pub fn arrange_if_moved(&mut self) -> Option<Result<(Viewport, Vec<Panel>)>> {
        if !self.moved {
            return None;
        }
        self.moved = false;
        let usable = || self.outputs.iter().map(|slot| slot.as_ref().filter(|output| output.has_room()));
        let window: &Window = &usable().flatten().next()?.window;
        let sizes: Vec<_> = usable().map(|output| output.map(|it| it.size)).collect();
        Some(self.plan.arrange(&sizes, window.scale_factor(), window.fullscreen().is_some(), self.wander))
    }

    /// A place in a window as one on the canvas, by way of the nearest panel.
    pub fn locate(&self, seat: usize, at: [f32; 2]) -> Option<[f32; 2]> {
        let distance = |panel: &&Panel| (at[0] - panel.place.centre[0]).hypot(at[1] - panel.place.centre[1]) as u32;
        Some(self.panels.iter().filter(|panel| panel.seat == seat).min_by_key(distance)?.to_canvas(at))
    }

    pub fn any_visible(&self, now: Instant) -> bool {
        self.outputs.iter().flatten().any(|output| output.is_visible(now))
    }

    /// Whether a visible window has still to be let draw the last frame.
    pub fn any_behind(&self, now: Instant) -> bool {
        self.outputs.iter().flatten().any(|output| output.asked.is_some() && output.is_visible(now))
    }

    pub fn ask_to_draw(&mut self, now: Instant) {
        for output in self.open().filter(|output| output.is_visible(now)) {
            output.asked = Some(now);
            output.window.request_redraw();
        }
    }
}
