//! What people do to a show. Every source, from the mouse to a recording, speaks in these events.

mod pointers;

pub use pointers::Pointers;

/// The most pointers that act at once.
pub const MAX_POINTERS: usize = crate::kernel::POINTER_SLOTS as usize;

/// Tells one pointer from another for as long as it is present.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerId(pub u32);

impl PointerId {
    /// The mouse. Touches count up from the next number.
    pub const MOUSE: Self = Self(0);
    /// OSC and TUIO pointers count up from here.
    pub const FIRST_REMOTE: Self = Self(1 << 16);
    /// The pointers of gestures, which are nobody's.
    pub(crate) const UNSEEN: std::ops::Range<u32> = (1 << 16) - 256..(1 << 16) - 240;
}

/// One thing that a person did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// A pointer appears or moves.
    Point {
        /// Which pointer.
        id: PointerId,
        /// From 0 to 1 across and down the canvas.
        at: [f32; 2],
        /// Whether it is pressed.
        down: bool,
    },
    /// A pointer leaves.
    Lift(PointerId),
    /// The wheel turns, by a share of the mark's whole travel.
    Wheel(f32),
    /// The cloth turns some pages, forward or back.
    TurnPage(i32),
    /// Someone gave the right answer.
    Solve,
    /// Someone gave a wrong one.
    Wrong,
    /// The puzzle is made ready for the next visitor.
    Reset,
    /// A microphone heard this. Until the next, drives follow it in place of the score's sound.
    Hear(Heard),
}

/// What a sound was like for one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Heard {
    /// The whole, the bass, the middle and the treble, each up to 255 for its loudest of late.
    pub levels: [u8; 4],
    /// Whether a beat fell in it.
    pub is_beat: bool,
}

impl Event {
    /// The same event from a pointer of another name, so that a real mouse and a recorded one do not fight.
    pub(crate) fn replayed(mut self) -> Self {
        if let Self::Point { id, .. } | Self::Lift(id) = &mut self {
            id.0 ^= 1 << 31;
        }
        self
    }
}

/// Adds an event to those waiting for the next step. A pointer's move replaces its previous one.
pub fn enqueue(queue: &mut Vec<Event>, event: Event) {
    if let Event::Point { id, down, .. } = event {
        let own = |earlier: &&mut Event| matches!(**earlier, Event::Point { id: it, .. } | Event::Lift(it) if it == id);
        if let Some(last) = queue.iter_mut().rev().find(own)
            && matches!(*last, Event::Point { down: was, .. } if was == down)
        {
            *last = event;
            return;
        }
    }
    queue.push(event);
}
