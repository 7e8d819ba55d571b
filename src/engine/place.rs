//! Where a picture goes in a window.

use crate::{kernel::Stamp, scene::Region};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// Where the picture's centre lands.
    pub centre: [f32; 2],
    /// Where its x axis points: a quarter turn, as long as the picture is enlarged.
    pub axis: [f32; 2],
    /// The pixels that it covers.
    pub part: Region,
}

impl Place {
    /// In the top left corner, at its own size.
    pub fn upright(size: [u32; 2]) -> Self {
        let part = Region { origin: [0, 0], size };
        Self { centre: part.centre(), axis: [1.0, 0.0], part }
    }

    pub fn is_enlarged(&self) -> bool {
        self.axis[0].abs() + self.axis[1].abs() != 1.0
    }

    /// How far from the picture's centre a place in the window lies, in the picture's own pixels.
    pub fn source_offset(&self, at: [f32; 2]) -> [f32; 2] {
        let [cosine, sine] = self.axis;
        let [x, y] = [0, 1].map(|axis| at[axis] - self.centre[axis]);
        [x * cosine + y * sine, y * cosine - x * sine].map(|it| it / (cosine * cosine + sine * sine))
    }

    /// The place of a smaller picture that lies on this one, with its centre some way from this one's.
    pub fn inset(&self, [x, y]: [f32; 2], [width, height]: [u32; 2]) -> Option<Self> {
        let [cosine, sine] = self.axis;
        let centre = [self.centre[0] + x * cosine - y * sine, self.centre[1] + x * sine + y * cosine];
        let [width, height] = [width as f32, height as f32];
        let reach = [width * cosine.abs() + height * sine.abs(), width * sine.abs() + height * cosine.abs()];
        let edge = |axis: usize, side: f32| {
            ((centre[axis] + side * reach[axis] / 2.0).round() as u32)
                .clamp(self.part.origin[axis], self.part.end()[axis])
        };
        let origin = [0, 1].map(|axis| edge(axis, -1.0));
        let part = Region { origin, size: [0, 1].map(|axis| edge(axis, 1.0) - origin[axis]) };
        (part.area() > 0).then_some(Self { centre, axis: self.axis, part })
    }

    pub(super) fn stamp(&self) -> Stamp {
        Stamp { centre: self.centre, axis: self.axis, tile: 0, tint: u32::MAX }
    }
}
