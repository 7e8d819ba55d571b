//! Checks one engine against the other: a step from the same state, the stamps that each writes from the same
//! state, and both renderers on the same stamps. Whole runs cannot be compared, because the cloth is chaotic.

use anyhow::{Result, ensure};
use glam::Vec2;

use super::{Runtime, synthetic::Gesture};
use crate::{
    colour::Pixel,
    engine::{Encoding, Engine, Stamps, State},
    kernel::{PARTICLE_MASK, SHADOW_MARGIN, SHADOW_SIDE, Stamp, TILE_COUNT, Vertex},
    scene::Viewport,
    show::{Edit, Show, settings::Kind},
    stage::{Frame, Setup, Stage},
};

/// In logical pixels.
pub const POSITION_TOLERANCE: f32 = 0.01;
/// In levels out of 255.
pub const PIXEL_TOLERANCE: u8 = 3;
/// For a fabric's light and shadow, where 1 is the whole.
const LIGHT_TOLERANCE: f32 = 0.004;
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
    /// Trails, cells and glyphs, and a fabric's vertices and shadow.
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

/// Acts a gesture out on the runtime's engine, which is the CPU's. It compares single steps with the other engine on
/// the way, and the picture at the end.
pub fn compare(gesture: Gesture, runtime: &mut Runtime, other: &mut Engine, with_difference: bool) -> Result<Report> {
    const STEPS: u32 = 40;
    const COMPARED_EVERY: u32 = 4;
    let mut report = Report::default();
    for step in 0..=STEPS {
        gesture.act(runtime, step as f32 / STEPS as f32);
        if step % COMPARED_EVERY == 0 {
            compare_step(runtime, other, &mut report)?;
        } else {
            runtime.run(1)?;
        }
    }
    compare_pictures(runtime, other, with_difference, &mut report)?;
    Ok(report)
}

/// Catches a driver that computes nonsense, by one step and one picture of a scene that needs every pipeline of a frame.
/// The cloth is too large for one workgroup, and there are more packets than cells.
pub fn check_driver(engine: &mut Engine, kind: Kind) -> Result<()> {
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
    let edits = SCENE.into_iter().map(|(key, value)| Edit::parse(key, value)).collect::<Result<Vec<_>>>()?;
    let mut show = Show::preset("hero-classic")?.edited(&edits)?;
    show.settings.cloth.kind = kind;
    show.settings.light.shadow = 0.5;
    let stage = Stage::new(show, Viewport::new(288, 112)?, Setup::default())?;
    let mut runtime = Runtime::on(stage, Engine::cpu());
    let mut report = Report::default();
    for step in 0..4 {
        Gesture::Grab.act(&mut runtime, step as f32 / 40.0);
        runtime.run(1)?;
    }
    compare_step(&mut runtime, engine, &mut report)?;
    compare_pictures(&mut runtime, engine, false, &mut report)?;
    ensure!(report.reaches(REQUIRED), "it computes the wrong results, so its driver may be faulty");
    Ok(())
}

/// The other engine's stamps, with ours in place of any that the CPU could not paint.
fn drawable(mut theirs: Stamps, ours: Stamps, frame: &Frame) -> Stamps {
    for (theirs, ours) in theirs.cells.iter_mut().zip(ours.cells) {
        if theirs.tile() >= TILE_COUNT || theirs.opacity() > 1.0 {
            *theirs = ours;
        }
    }
    let tiles = frame.sheet().map_or(0, |sheet| sheet.atlas.tiles.len());
    for (theirs, ours) in theirs.cloth.iter_mut().zip(ours.cloth) {
        let Stamp { centre, axis, tile, .. } = *theirs;
        if !(near(centre, ours.centre, 100.0) && near(axis, ours.axis, 0.1) && (tile as usize) < tiles) {
            *theirs = ours;
        }
    }
    for (theirs, ours) in theirs.vertices.iter_mut().zip(ours.vertices) {
        if !near(theirs.at, ours.at, 100.0) {
            *theirs = ours;
        }
    }
    theirs
}

fn is_same_vertex(a: &Vertex, b: &Vertex, tolerance: f32) -> bool {
    let lights = |it: &Vertex| [it.shade, it.back_shade, it.glint, it.dullness];
    let is_as_lit =
        lights(a).into_iter().zip(lights(b)).all(|(a, b)| (a - b).abs() <= LIGHT_TOLERANCE * a.abs().max(1.0));
    near(a.at, b.at, tolerance) && (a.depth - b.depth).abs() <= 10.0 * POSITION_TOLERANCE && is_as_lit
}

fn near(a: [f32; 2], b: [f32; 2], tolerance: f32) -> bool {
    (a[0] - b[0]).hypot(a[1] - b[1]) <= tolerance
}

fn compare_step(runtime: &mut Runtime, other: &mut Engine, report: &mut Report) -> Result<()> {
    runtime.catch_up()?;
    other.load(runtime.frame(1.0)?.1.state()?)?;
    runtime.run(1)?;
    other.step(runtime.stage.last_frame())?;
    let (ours, theirs) = (runtime.engine.state()?, other.state()?);
    let close = |(a, b): (&[f32; 2], &[f32; 2])| near(*a, *b, POSITION_TOLERANCE);
    let place = |state: &State, particle: usize| Vec2::from(state.positions[particle]).extend(state.depth(particle));
    let gaps = (0..ours.positions.len()).map(|particle| place(&ours, particle).distance(place(&theirs, particle)));
    report.positions.add(gaps.map(|gap| gap <= POSITION_TOLERANCE));
    report
        .positions
        .add(ours.packets.iter().zip(&theirs.packets).map(|(a, b)| close((&a.at, &b.at)) && a.digit == b.digit));
    report.stamps.add(ours.trails.iter().zip(&theirs.trails).filter(|(a, b)| **a | **b != 0).map(|(a, b)| a == b));
    let held = |bid: &u32| (*bid != 0).then_some(bid & PARTICLE_MASK);
    report.holds.add(ours.holds.bids.iter().zip(&theirs.holds.bids).map(|(a, b)| held(a) == held(b)));
    report.holds.add([(ours.holds.slack - theirs.holds.slack).abs() <= POSITION_TOLERANCE].into_iter());
    other.load(ours)
}

fn compare_pictures(
    runtime: &mut Runtime,
    second: &mut Engine,
    with_difference: bool,
    report: &mut Report,
) -> Result<()> {
    let viewport = runtime.stage.scene.viewport;
    let (frame, first) = runtime.frame(0.5)?;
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
    let tolerance = viewport.device(POSITION_TOLERANCE.into());
    report.stamps.add(ours.vertices.iter().zip(&theirs.vertices).map(|(a, b)| is_same_vertex(a, b, tolerance)));
    let finish = &frame.params.finish;
    if frame.print().is_some() && finish.shadow_opacity > 0.0 {
        let [columns, rows] = finish.shadow_grid.map(|side| SHADOW_MARGIN..side - SHADOW_MARGIN);
        let cells = rows.flat_map(|row| columns.clone().map(move |column| (row * SHADOW_SIDE + column) as usize));
        report.stamps.add(cells.map(|cell| (ours.shadow[cell] - theirs.shadow[cell]).abs() <= LIGHT_TOLERANCE));
    }

    first.as_cpu()?.adopt(drawable(theirs, ours, frame), frame);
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
