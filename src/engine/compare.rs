//! Checks one engine against the other: a step from the same state, the stamps that each writes from the same
//! state, and both renderers on the same stamps. Whole runs cannot be compared, because the cloth is chaotic.

use anyhow::{Result, ensure};

use super::{Encoding, Engine, Stamps};
use crate::{
    colour::Pixel,
    input::{Event, PointerId},
    kernel::{PARTICLE_MASK, Stamp, TILE_COUNT},
    scene::Viewport,
    show::Show,
    stage::{Cues, Frame, Stage},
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
            self.agreed += u64::from(agreed);
            self.total += 1;
        }
    }

    pub fn share(&self) -> f64 {
        if self.total == 0 { 1.0 } else { self.agreed as f64 / self.total as f64 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Particles and packets.
    pub positions: Tally,
    /// Which particle each pointer holds, and the slack. They must all agree.
    pub holds: Tally,
    /// Trails, cells and glyphs.
    pub stamps: Tally,
    /// Pixels that either engine inked.
    pub pixels: Tally,
    /// The difference of the pictures, amplified, if it was asked for.
    pub difference: Vec<Pixel>,
}

impl Report {
    pub fn passes(&self) -> bool {
        self.holds.share() == 1.0 && self.reaches(REQUIRED)
    }

    /// Two blank pictures agree, and prove nothing.
    fn reaches(&self, share: f64) -> bool {
        self.pixels.total > 0 && [self.positions, self.stamps, self.pixels].iter().all(|tally| tally.share() >= share)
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

/// Catches a driver that computes nonsense, by one step and one picture of a scene that needs every pipeline of a frame.
/// The cloth is too large for one workgroup, and there are more packets than cells.
pub fn check_driver(engine: Engine) -> Result<Engine> {
    /// Less than `compare` asks, because so small a scene has few of anything.
    const REQUIRED: f64 = 0.98;
    const SCENE: [(&str, &str); 8] = [
        ("cloth.columns", "140"),
        ("cloth.rows", "32"),
        ("cloth.cell_width", "2"),
        ("cloth.cell_height", "3"),
        ("text.words", "warp and weft"),
        ("text.repeat", "false"),
        ("text.size", "3"),
        ("field.packets", "900"),
    ];
    let show = SCENE.into_iter().try_fold(Show::open("hero")?, |show, (key, value)| show.set(key, value))?;
    let mut stage = Stage::new(show, Viewport::new(288, 112)?, Cues::default())?;
    let mut engines = [Engine::cpu(), engine];
    let mut report = Report::default();
    for step in 0..4 {
        stage.input(Situation::Grab.event(&stage, step as f32 / 40.0));
        engines[0].step(stage.step())?;
    }
    compare_step(&mut stage, &mut engines, &mut report)?;
    compare_pictures(&mut stage, &mut engines, false, &mut report)?;
    ensure!(report.reaches(REQUIRED), "it computes the wrong results, so its driver may be faulty");
    let [_, engine] = engines;
    Ok(engine)
}

/// The other engine's stamps, with ours in place of any that the CPU could not paint.
fn drawable(mut theirs: Stamps, ours: Stamps, frame: &Frame) -> Stamps {
    for (theirs, ours) in theirs.cells.iter_mut().zip(ours.cells) {
        if theirs.tile() >= TILE_COUNT || theirs.opacity() > 1.0 {
            *theirs = ours;
        }
    }
    let tiles = frame.sheet.as_ref().map_or(0, |sheet| sheet.atlas.tiles.len());
    for (theirs, ours) in theirs.cloth.iter_mut().zip(ours.cloth) {
        let Stamp { centre, axis, tile, .. } = *theirs;
        if !(near(centre, ours.centre, 100.0) && near(axis, ours.axis, 0.1) && (tile as usize) < tiles) {
            *theirs = ours;
        }
    }
    theirs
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
    let held = |bid: &u32| (*bid != 0).then_some(bid & PARTICLE_MASK);
    report.holds.add(ours.holds.bids.iter().zip(&theirs.holds.bids).map(|(a, b)| held(a) == held(b)));
    report.holds.add([(ours.holds.slack - theirs.holds.slack).abs() <= POSITION_TOLERANCE].into_iter());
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
    let (ours, theirs): (Stamps, Stamps) = (first.stamps(frame)?, second.stamps(frame)?);
    let field = &frame.params.field;
    let cells =
        (0..).zip(ours.cells.iter().zip(&theirs.cells)).filter(|(index, _)| index % field.stride < field.grid[0]);
    report.stamps.add(cells.map(|(_, (a, b))| a.tile() == b.tile() && a.level().abs_diff(b.level()) <= 1));
    report.stamps.add(ours.cloth.iter().zip(&theirs.cloth).map(|(a, b)| {
        let placed = near(a.centre, b.centre, viewport.device(POSITION_TOLERANCE.into()));
        placed && near(a.axis, b.axis, 0.01) && a.tile == b.tile && (a.tint & 255).abs_diff(b.tint & 255) <= 1
    }));

    first.as_cpu()?.adopt(drawable(theirs, ours, frame));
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
