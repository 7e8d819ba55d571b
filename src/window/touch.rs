//! Turns the mouse and touches into pointers. One finger is one pointer, even where the system also reports it as
//! the mouse.

use std::time::{Duration, Instant};

use winit::event::{MouseButton, MouseScrollDelta, Touch, TouchPhase, WindowEvent};

use crate::input::{Event, MAX_POINTERS, PointerId};

/// Mouse events this soon after a touch are taken to be its echo.
const ECHO: Duration = Duration::from_millis(300);
/// The wheel's lines, and a touchpad's pixels, in the mark's whole travel.
const TRAVEL: (f32, f32) = (10.0, 800.0);

#[derive(Default)]
pub struct MouseAndTouch {
    mouse: Option<[f32; 2]>,
    down: bool,
    /// The system's number for each finger. A finger's pointer is its place here, plus one.
    fingers: [Option<u64>; MAX_POINTERS],
    last_touch: Option<Instant>,
}

impl MouseAndTouch {
    pub fn let_go(&mut self, mut emit: impl FnMut(Event)) {
        self.down = false;
        if self.mouse.is_some() {
            emit(Event::Lift(PointerId::MOUSE));
        }
        for place in (0..MAX_POINTERS).filter(|&place| self.fingers[place].is_some()) {
            emit(Event::Lift(finger_id(place)));
        }
        self.mouse = None;
        self.fingers.fill(None);
    }

    /// `locate` takes a place in the window to one on the canvas.
    pub fn feel(
        &mut self,
        event: &WindowEvent,
        now: Instant,
        locate: impl Fn([f32; 2]) -> Option<[f32; 2]>,
        mut emit: impl FnMut(Event),
    ) {
        let echo = self.fingers.iter().any(Option::is_some) || self.last_touch.is_some_and(|it| now < it + ECHO);
        let before = (self.mouse, self.down);
        match *event {
            WindowEvent::CursorMoved { position, .. } if !echo => self.mouse = locate(position.into()),
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } if !echo => self.down = state.is_pressed(),
            WindowEvent::CursorLeft { .. } if !self.down => self.mouse = None,
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                emit(Event::Wheel(-lines / TRAVEL.0))
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
                emit(Event::Wheel(-by.y as f32 / TRAVEL.1))
            }
            WindowEvent::Focused(false) => return self.let_go(emit),
            WindowEvent::Touch(Touch { phase, location, id, .. }) => {
                self.mouse = None;
                self.down = false;
                self.last_touch = Some(now);
                let place_of = |finger| self.fingers.iter().position(|it| *it == finger);
                if let Some(place) = place_of(Some(id)).or(place_of(None).filter(|_| phase == TouchPhase::Started)) {
                    let at =
                        locate(location.into()).filter(|_| matches!(phase, TouchPhase::Started | TouchPhase::Moved));
                    self.fingers[place] = at.map(|_| id);
                    emit(at.map_or(Event::Lift(finger_id(place)), |at| Event::Point {
                        id: finger_id(place),
                        at,
                        down: true,
                    }));
                }
            }
            _ => {}
        }
        match self.mouse {
            Some(at) if before != (self.mouse, self.down) => {
                emit(Event::Point { id: PointerId::MOUSE, at, down: self.down })
            }
            None if before.0.is_some() => emit(Event::Lift(PointerId::MOUSE)),
            _ => {}
        }
    }
}

fn finger_id(place: usize) -> PointerId {
    PointerId(PointerId::MOUSE.0 + 1 + place as u32)
}

#[cfg(test)]
mod tests {
    use winit::event::{DeviceId, ElementState};

    use super::*;
    use crate::input::Pointers;

    fn touch(id: u64, phase: TouchPhase) -> WindowEvent {
        WindowEvent::Touch(Touch { device_id: DeviceId::dummy(), phase, location: (0.5, 0.5).into(), force: None, id })
    }

    fn cursor() -> WindowEvent {
        WindowEvent::CursorMoved { device_id: DeviceId::dummy(), position: (0.5, 0.5).into() }
    }

    fn press() -> WindowEvent {
        WindowEvent::MouseInput {
            device_id: DeviceId::dummy(),
            state: ElementState::Pressed,
            button: MouseButton::Left,
        }
    }

    fn live_after(events: &[WindowEvent]) -> usize {
        let (mut input, mut pointers, now) = (MouseAndTouch::default(), Pointers::new(None), Instant::now());
        for event in events {
            input.feel(event, now, Some, |event| match event {
                Event::Point { id, at, down } => pointers.point(id, at, down),
                Event::Lift(id) => pointers.lift(id),
                _ => {}
            });
        }
        pointers.live_count()
    }

    #[test]
    fn one_finger_is_one_pointer() {
        assert_eq!(
            live_after(&[cursor(), touch(7, TouchPhase::Started), cursor(), press(), touch(7, TouchPhase::Moved)]),
            1
        );
        assert_eq!(live_after(&[touch(7, TouchPhase::Started), touch(u64::MAX, TouchPhase::Started)]), 2);
    }

    #[test]
    fn ending_cancelling_and_losing_focus_release() {
        for end in [touch(7, TouchPhase::Ended), touch(7, TouchPhase::Cancelled), WindowEvent::Focused(false)] {
            assert_eq!(
                live_after(&[cursor(), touch(7, TouchPhase::Started), end, touch(7, TouchPhase::Moved), cursor()]),
                0
            );
        }
        assert_eq!(live_after(&[cursor(), press()]), 1);
        assert_eq!(live_after(&[cursor(), press(), WindowEvent::Focused(false)]), 0);
    }
}
