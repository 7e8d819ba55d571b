//! Acts on the mouse, touches, keys, the network and the microphone.

use std::time::Instant;

use anyhow::Result;
use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Fullscreen};

use super::App;
use crate::{
    input::Event,
    remote::{Announcer, Calibration, Command, Remote},
    show::settings::Tracker,
    window::{
        Senses,
        keys::{Action, Keys},
        microphone::Microphone,
        room::{Felt, Room},
        touch::MouseAndTouch,
    },
};

pub struct Controls {
    pub keys: Keys,
    pub room: Room,
    pub shows_help: bool,
    pub is_kiosk: bool,
    mouse_and_touch: MouseAndTouch,
    remote: Option<Remote>,
    microphone: Option<Microphone>,
    /// What has come in and has not been acted on.
    events: Vec<Event>,
    commands: Vec<Command>,
}

impl Controls {
    pub fn new(senses: &Senses, is_kiosk: bool, wake: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let Senses { osc, tuio, ref microphone } = *senses;
        Ok(Self {
            keys: Keys::default(),
            room: Room::default(),
            shows_help: false,
            is_kiosk,
            mouse_and_touch: MouseAndTouch::default(),
            remote: osc.or(tuio).map(|_| Remote::open(osc, tuio, wake)).transpose()?,
            microphone: microphone.as_deref().map(Microphone::open).transpose()?,
            events: Vec::new(),
            commands: Vec::new(),
        })
    }

    pub fn let_go(&mut self) {
        self.mouse_and_touch.let_go(|event| self.events.push(event));
    }
}

impl App {
    /// Takes what has arrived over OSC and TUIO, and from the microphone.
    pub(super) fn listen(&mut self, now: Instant) {
        let (Controls { remote, microphone, events, commands, keys, .. }, director) =
            (&mut self.controls, &mut self.director);
        let Tracker { flip_x, flip_y, swap_axes, crop, touch_presses } = director.runtime.stage.show.settings.tracker;
        let calibration = Calibration { flip_x, flip_y, swap_axes, crop: crop.map(|edge| edge as f32), touch_presses };
        remote.iter_mut().for_each(|remote| remote.drain(now, &calibration, events, commands));
        events.extend(microphone.iter().flat_map(Microphone::heard).map(Event::Hear));
        for command in commands.drain(..) {
            if command == Command::Reset {
                *keys = Keys::default();
            }
            if let Err(error) = director.obey(command, now) {
                log::warn!("OSC: {error:#}");
            }
        }
        self.pass_on_events(now);
    }

    pub(super) fn pass_on_events(&mut self, now: Instant) {
        let mut events = std::mem::take(&mut self.controls.events);
        for event in events.drain(..) {
            match self.controls.room.feel(event, &self.renderer.overlay, now) {
                None => {}
                Some(Felt::Show(event)) => self.director.runtime.input(event),
                Some(Felt::Key(key)) => {
                    if let Some(Action::Guess(guess)) = self.controls.keys.tap(&key) {
                        self.judge(&guess);
                    }
                    self.write_overlay(now);
                }
            }
        }
        self.controls.events = events;
    }

    fn judge(&mut self, guess: &str) {
        let runtime = &mut self.director.runtime;
        let is_right = runtime.stage.show.secret.as_ref().is_some_and(|secret| secret.is_answer(guess));
        self.controls.keys.announce(is_right);
        runtime.input(if is_right { Event::Solve } else { Event::Wrong });
        if !is_right {
            self.health.announce(Announcer::wrong);
        }
    }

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
                controls.mouse_and_touch.feel(event, now, locate, |event| controls.events.push(event));
                return self.pass_on_events(now);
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
            Action::Guess(guess) => self.judge(&guess),
        }
    }
}
