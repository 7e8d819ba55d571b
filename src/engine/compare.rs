//! Checks one engine against the other: a step from the same state, the stamps that each writes from the same
//! state, and both renderers on the same stamps. Whole runs cannot be compared, because the cloth is chaotic.

use anyhow::Result;

use super::{Encoding, Engine, Stamps};
use crate::{
    colour::Pixel,
    input::{Event, PointerId},
    stage::Stage,
};

/// In logical pixels.
pub const POSITION_TOLERANCE: f32 = 0.01;
/// In levels out of 255.
pub const PIXEL_TOLERANCE: u8 = 3;
/// The share of everything compared that must be within its tolerance.
pub const REQUIRED: f64 = 0.999;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub agreed: u64,
    pub total: u64,
}

impl Tally {
    fn add(&mut self, verdicts: impl Iterator<Item = bool>) {
        for agreed in verdicts {
            *self = Self { agreed: self.agreed + u64::from(agreed), total: self.total + 1 };
        }
    }

    pub fn share(&self) -> f64 {
        if self.total == 0 { 1.0 } else { self.agreed as f64 / self.total as f64 }
    }

    /// One item on a threshold may fall either way, however few there are.
    fn passes(&self) -> bool {
        self.share() >= REQUIRED || (self.total >= 100 && self.total - self.agreed == 1)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Particles and packets.
    pub positions: Tally,
    /// Cells and glyphs.
    pub stamps: Tally,
    /// Pixels that either engine inked.
    pub pixels: Tally,
    /// The difference of the pictures, amplified, if it was asked for.
    pub difference: Vec<Pixel>,
}

impl Report {
    /// Two blank pictures agree, and prove nothing.
    pub fn passes(&self) -> bool {
        self.pixels.total > 0 && [self.positions, self.stamps, self.pixels].iter().all(Tally::passes)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Situation {
    Rest,
    Stroke,
    Grab,
    Sink,
}

impl Situation {
    pub const ALL: [Self; 4] = [Self::Rest, Self::Stroke, Self::Grab, Self::Sink];
    const STEPS: u32 = 40;
    const COMPARED_EVERY: u32 = 4;

    /// What the mouse does, `progress` of the way through.
    fn event(self, stage: &Stage, progress: f32) -> Event {
        let canvas = stage.scene.viewport.logical();
        let centre = stage.scene.hanging.map_or([0.5; 2], |cloth| {
            let particle = cloth.place(cloth.grid.map(|side| f64::from(side / 2)));
            [0, 1].map(|axis| (particle[axis] / canvas[axis]) as f32)
        });
        let (at, down) = match self {
            Self::Rest => return Event::Lift(PointerId::MOUSE),
            Self::Stroke => ([0.1 + 0.7 * progress, 0.55], false),
            Self::Grab => ([centre[0] + 0.25 * progress, centre[1] + 0.3 * progress], true),
            Self::Sink => ([0.2, 0.08], true),
        };
        Event::Point { id: PointerId::MOUSE, at, down }
    }

    /// Acts the situation out on the first engine, comparing single steps on the way and the picture at the end.
    pub fn compare(self, stage: &mut Stage, engines: &mut [Engine; 2], with_difference: bool) -> Result<Report> {
        let mut report = Report::default();
        for step in 0..=Self::STEPS {
            stage.input(self.event(stage, step as f32 / Self::STEPS as f32));
            if step % Self::COMPARED_EVERY == 0 {
                compare_step(stage, engines, &mut report)?;
            } else {
                engines[0].step(stage.step())?;
            }
        }
        compare_pictures(stage, engines, with_difference, &mut report)?;
        Ok(report)
    }
}

fn near(a: [f32; 2], b: [f32; 2], tolerance: f32) -> bool {
    (a[0] - b[0]).hypot(a[1] - b[1]) <= tolerance
}

fn compare_step(stage: &mut Stage, [first, second]: &mut [Engine; 2], report: &mut Report) -> Result<()> {
    second.load(first.state()?)?;
    let frame = stage.step();
    first.step(frame)?;
    second.step(frame)?;
    let (ours, theirs) = (first.state()?, second.state()?);
    let close = |(a, b): (&[f32; 2], &[f32; 2])| near(*a, *b, POSITION_TOLERANCE);
    report.positions.add(ours.positions.iter().zip(&theirs.positions).map(close));
    report
        .positions
        .add(ours.packets.iter().zip(&theirs.packets).map(|(a, b)| close((&a.at, &b.at)) && a.digit == b.digit));
    report.stamps.add(ours.trails.iter().zip(&theirs.trails).filter(|(a, b)| **a | **b != 0).map(|(a, b)| a == b));
    second.load(ours)
}

fn compare_pictures(
    stage: &mut Stage,
    engines: &mut [Engine; 2],
    with_difference: bool,
    report: &mut Report,
) -> Result<()> {
    let viewport = stage.scene.viewport;
    let frame = stage.frame(0.5);
    let [first, second] = engines;
    first.stamp(frame)?;
    second.stamp(frame)?;
    let (ours, theirs): (Stamps, Stamps) = (first.stamps()?, second.stamps()?);
    let field = &frame.params.field;
    let cells =
        (0..).zip(ours.cells.iter().zip(&theirs.cells)).filter(|(index, _)| index % field.stride < field.grid[0]);
    report.stamps.add(cells.map(|(_, (a, b))| a & 255 == b & 255 && (a >> 16).abs_diff(b >> 16) <= 1));
    report.stamps.add(ours.cloth.iter().zip(&theirs.cloth).map(|(a, b)| {
        let placed = near(a.centre, b.centre, viewport.device(POSITION_TOLERANCE.into()));
        placed && near(a.axis, b.axis, 0.01) && a.tile == b.tile && (a.tint & 255).abs_diff(b.tint & 255) <= 1
    }));

    first.as_cpu()?.adopt(theirs);
    for strip in second.strips(viewport.whole()) {
        let [ours, theirs] = [&mut *first, &mut *second].map(|engine| engine.picture(frame, strip, Encoding::Painted));
        for (a, b) in ours?.into_iter().zip(theirs?) {
            let gaps = [0, 1, 2, 3].map(|channel| a.to_le_bytes()[channel].abs_diff(b.to_le_bytes()[channel]));
            let gap = gaps.into_iter().fold(0, u8::max);
            report
                .pixels
                .add((a != frame.ground() || b != frame.ground()).then_some(gap <= PIXEL_TOLERANCE).into_iter());
            if with_difference {
                let grey = gap.saturating_mul(40);
                let bytes = if gap > PIXEL_TOLERANCE { [255, 0, 0, 255] } else { [grey, grey, grey, 255] };
                report.difference.push(Pixel::from_le_bytes(bytes));
            }
        }
    }
    Ok(())
}
