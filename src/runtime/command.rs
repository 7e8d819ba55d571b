//! Everything that can happen to a running show.

use std::sync::Arc;

use crate::{
    input::Event,
    scene::Viewport,
    show::{Edit, Show},
};

/// Something that happens to a running show.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Command {
    /// A pointer, the wheel, a turn of the page or a right answer.
    Input(Event),
    /// Changes one setting. A live one allocates nothing.
    Edit(Edit),
    /// Changes several settings together, and lays the show out again.
    Edits(Arc<[Edit]>),
    /// Changes to another show. The clock, the pointers and the cloth's motion carry over.
    Show(Box<Show>),
    /// Changes the canvas.
    Resize(Viewport),
    /// Composes the show as for another canvas, and shows that as large as it fits.
    RecordedCanvas(Viewport),
    /// Fades the picture.
    Fade {
        /// From 0 for black, to 1.
        to: f32,
        /// How long it takes. With none it is a cut.
        steps: u32,
    },
}

impl Command {
    /// Whether it needs nothing loaded or laid out.
    pub(super) fn is_quick(&self) -> bool {
        match self {
            Self::Input(_) | Self::Fade { .. } => true,
            Self::Edit(edit) => edit.is_live(),
            Self::Edits(_) | Self::Show(_) | Self::Resize(_) | Self::RecordedCanvas(_) => false,
        }
    }
}
