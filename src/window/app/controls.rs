//! Acts on the mouse, touches, keys and the network.

use std::{net::SocketAddr, time::Instant};

use anyhow::Result;
use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Fullscreen};

use super::App;
use crate::{
    input::Event,
    remote::{Calibration, Command, Remote},
    runtime::Runtime,
    show::settings::Tracker,
    window::{
        director::Director,
        keys::{Action, Keys},
        touch::MouseAndTouch,
    },
};

pub struct Controls {
    pub keys: Keys,
    pub shows_help: bool,
    pub is_kiosk: bool,
    mouse_and_touch: MouseAndTouch,
    remote: Option<Remote>,
    /// What has come from the network in this frame.
    events: Vec<Event>,
    commands: Vec<Command>,
}

impl Controls {
    pub fn new(
        osc: Option<SocketAddr>,
        tuio: Option<SocketAddr>,
        is_kiosk: bool,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self {
            keys: Keys::default(),
            shows_help: false,
            is_kiosk,
            mouse_and_touch: MouseAndTouch::default(),
            remote: osc.or(tuio).map(|_| Remote::open(osc, tuio, wake)).transpose()?,
            events: Vec::new(),
            commands: Vec::new(),
        })
    }

    pub fn let_go(&mut self, runtime: &mut Runtime) {
        self.mouse_and_touch.let_go(|event| runtime.input(event));
    }

    /// Takes what has arrived over OSC and TUIO.
    pub fn listen(&mut self, director: &mut Director, now: Instant) {
        let Some(remote) = &mut self.remote else { return };
        let Tracker { flip_x, flip_y, swap_axes, crop, touch_presses } = director.runtime.stage.show.settings.tracker;
        let calibration = Calibration { flip_x, flip_y, swap_axes, crop: crop.map(|edge| edge as f32), touch_presses };
        remote.drain(now, &calibration, &mut self.events, &mut self.commands);
        for event in self.events.drain(..) {
            director.runtime.input(event);
        }
        for command in self.commands.drain(..) {
            if let Err(error) = director.obey(command, now) {
                log::warn!("OSC: {error:#}");
            }
        }
    }
}

impl App {
    pub(super) fn control(&mut self, event_loop: &ActiveEventLoop, seat: usize, event: &WindowEvent) {
        let now = Instant::now();
        let (controls, runtime) = (&mut self.controls, &mut self.director.runtime);
        match event {
            WindowEvent::ModifiersChanged(modifiers) => controls.keys.modifiers = modifiers.state(),
            WindowEvent::Ime(ime) => controls.keys.compose(ime),
            // Synthetic presses are keys that were already down when the window got the focus.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                if let Some(action) = controls.keys.press(event, runtime.stage.show.secret.is_some(), controls.is_kiosk)
                {
                    self.act(event_loop, seat, action);
                }
            }
            // Touching one panel of a wall takes the focus from another, whose fingers are still down.
            WindowEvent::Focused(_) if self.screens.outputs.len() > 1 => {}
            _ => {
                let viewport = runtime.stage.scene.viewport;
                let locate = |at| self.screens.locate(seat, at).map(|place| viewport.fractions(place));
                return controls.mouse_and_touch.feel(event, now, locate, |event| runtime.input(event));
            }
        }
        self.write_overlay(now);
    }

    fn act(&mut self, event_loop: &ActiveEventLoop, seat: usize, action: Action) {
        let Some(window) = self.screens.outputs[seat].as_ref().map(|output| output.window.clone()) else { return };
        let is_fullscreen = window.fullscreen().is_some();
        let runtime = &mut self.director.runtime;
        match action {
            Action::Help => self.controls.shows_help ^= true,
            Action::Statistics => self.renderer.timings.shown ^= true,
            Action::SwitchEngine => {
                let switched = self.renderer.switch_engine(&mut self.screens, &mut runtime.engine);
                self.survive(switched);
                self.director.redraw();
                self.next_housekeeping = Instant::now();
            }
            Action::Escape if self.controls.shows_help => self.controls.shows_help = false,
            Action::Fullscreen | Action::Escape if is_fullscreen => window.set_fullscreen(None),
            Action::Fullscreen => window.set_fullscreen(Some(Fullscreen::Borderless(None))),
            Action::Screenshot => self.take_screenshot(None),
            Action::Pause => self.director.toggle_pause(),
            Action::TurnPage(by) => runtime.input(Event::TurnPage(by)),
            Action::Escape | Action::Quit => event_loop.exit(),
            Action::Guess(guess) => {
                let is_right = runtime.stage.show.secret.as_ref().is_some_and(|secret| secret.is_answer(&guess));
                self.controls.keys.announce(if is_right { "That is the message." } else { "That is not the message." });
                if is_right {
                    runtime.input(Event::Solve);
                }
            }
        }
    }
}
