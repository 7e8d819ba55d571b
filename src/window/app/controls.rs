//! Acts on the mouse, touches, keys and the network.

use std::time::Instant;

use winit::{event::WindowEvent, event_loop::ActiveEventLoop, window::Fullscreen};

use super::App;
use crate::{
    input::Event,
    remote::{Calibration, Command, Value},
    show::settings::Tracker,
    window::keys::Action,
};

impl App {
    pub(super) fn control(&mut self, event_loop: &ActiveEventLoop, seat: usize, event: &WindowEvent) {
        let (now, puzzle) = (Instant::now(), self.stage.scene.show.secret.is_some());
        match event {
            WindowEvent::ModifiersChanged(modifiers) => self.keys.modifiers = modifiers.state(),
            WindowEvent::Ime(ime) => self.keys.compose(ime),
            // Synthetic presses are keys that were already down when the window got the focus.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                if let Some(action) = self.keys.press(event, puzzle, self.kiosk) {
                    self.act(event_loop, seat, action);
                }
            }
            // Touching one panel of a wall takes the focus from another, whose fingers are still down.
            WindowEvent::Focused(_) if self.screens.outputs.len() > 1 => {}
            _ => {
                let canvas = self.stage.scene.viewport.size;
                return self.hands.feel(
                    event,
                    now,
                    |at| self.screens.locate(seat, at, canvas),
                    |event| self.stage.input(event),
                );
            }
        }
        self.write_overlay(now);
    }

    fn act(&mut self, event_loop: &ActiveEventLoop, seat: usize, action: Action) {
        let Some(window) = self.screens.outputs[seat].as_ref().map(|output| output.window.clone()) else { return };
        let fullscreen = window.fullscreen().is_some();
        match action {
            Action::Help => self.help ^= true,
            Action::Statistics => self.timings.shown ^= true,
            Action::SwitchEngine => {
                if self.twin.is_none() && self.supervisor.switch(&mut self.engine).unwrap_or(false) {
                    // Elsewhere, a window that a GPU has presented to cannot go back to plain pixels.
                    self.start_afresh(!cfg!(target_os = "linux"));
                }
                self.next_chores = Instant::now();
            }
            Action::Escape if self.help => self.help = false,
            Action::Fullscreen | Action::Escape if fullscreen => window.set_fullscreen(None),
            Action::Fullscreen => window.set_fullscreen(Some(Fullscreen::Borderless(None))),
            Action::Screenshot => {
                let saved = self.save_picture(None);
                self.survive(saved);
            }
            Action::Pause => (self.paused, self.held) = (!self.paused, None),
            Action::TurnPage(by) => self.stage.input(Event::TurnPage(by)),
            Action::Escape | Action::Quit => event_loop.exit(),
            Action::Guess(guess) => {
                let right = self.stage.scene.show.secret.as_ref().is_some_and(|secret| secret.is_answer(&guess));
                self.keys.announce(if right { "That is the message." } else { "That is not the message." });
                if right {
                    self.stage.input(Event::Solve);
                }
            }
        }
    }

    /// Takes what has arrived over OSC and TUIO.
    pub(super) fn listen(&mut self, now: Instant) {
        let Some((remote, events, commands)) = &mut self.remote else { return };
        let Tracker { flip_x, flip_y, swap_axes, crop, touch_presses } = self.stage.scene.show.settings.tracker;
        let calibration = Calibration { flip_x, flip_y, swap_axes, crop: crop.map(|edge| edge as f32), touch_presses };
        remote.drain(now, &calibration, events, commands);
        events.drain(..).for_each(|event| self.stage.input(event));
        for command in commands.drain(..) {
            let outcome = match command {
                Command::Set { key, value } => self.programme.edits.add(&key, value),
                Command::Text(words) => self.programme.edits.add("text.words", Value::Text(words)),
                Command::Show(name) => self.programme.choose(&name),
                Command::TurnPage(by) => {
                    self.stage.input(Event::TurnPage(by));
                    Ok(())
                }
            };
            outcome.unwrap_or_else(|error| log::warn!("OSC: {error:#}"));
        }
    }
}
