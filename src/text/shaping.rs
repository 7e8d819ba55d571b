//! Shapes one line, in any script. It is cut into runs of one direction, face and script, and HarfRust shapes each.
//! Lengths are in ems, so a line breaks the same at every scale.

use std::{collections::HashMap, ops::Range, sync::Arc};

use harfrust::{Buffer, Direction, Feature, Language, ShapeOptions, ShapePlan, ShaperFont, Tag};
use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_script::Script;
use unicode_segmentation::UnicodeSegmentation;
use unicode_vo::{Orientation, char_orientation};

use super::{
    face::{EM, Face, Figure, Pose},
    script,
    typeface::Chooser,
};

/// Which way a paragraph runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flow {
    Rightward,
    Leftward,
    Downward,
}

impl Flow {
    /// The way of a paragraph's first letter.
    pub fn of(paragraph: &str) -> Self {
        let is_leftward = unicode_bidi::get_base_direction(paragraph) == unicode_bidi::Direction::Rtl;
        if is_leftward { Self::Leftward } else { Self::Rightward }
    }
}

#[derive(Clone)]
pub struct Cluster {
    pub bytes: Range<usize>,
    pub advance: f32,
    pub figure: Figure,
}

struct Run {
    bytes: Range<usize>,
    face: Arc<Face>,
    script: Option<Script>,
    pose: Pose,
}

pub struct Shaper {
    chooser: Chooser,
    features: Vec<Feature>,
    language: Option<Language>,
    /// By a face's address. The chooser keeps every face for as long as these last.
    plans: HashMap<(usize, Option<Script>, Direction), ShapePlan>,
    buffer: Buffer,
}

impl Shaper {
    pub fn new(chooser: Chooser, features: Vec<Feature>, language: Option<Language>) -> Self {
        Self { chooser, features, language, plans: HashMap::new(), buffer: Buffer::new() }
    }

    /// The clusters from left to right, or from top to bottom.
    pub fn shape(&mut self, line: &str, flow: Flow) -> Vec<Cluster> {
        let mut clusters = Vec::with_capacity(line.len() / 2);
        for (bytes, is_leftward) in directional_runs(line, flow) {
            let mut runs = self.runs(line, bytes, flow);
            if is_leftward {
                runs.reverse();
            }
            for run in runs {
                self.shape_run(line, &run, is_leftward, &mut clusters);
            }
        }
        clusters
    }

    fn runs(&mut self, line: &str, bytes: Range<usize>, flow: Flow) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        let mut add = |at: usize, unit: &str, face: Arc<Face>| {
            let bytes = bytes.start + at..bytes.start + at + unit.len();
            let (script, pose) = (unit.chars().find_map(script::of), pose_of(unit, flow));
            let continues = |run: &&mut Run| {
                let is_same_script = script.zip(run.script).is_none_or(|(ours, theirs)| ours == theirs);
                Arc::ptr_eq(&run.face, &face) && run.pose == pose && is_same_script
            };
            match runs.last_mut().filter(continues) {
                Some(run) => {
                    run.bytes.end = bytes.end;
                    run.script = run.script.or(script);
                }
                None => runs.push(Run { bytes, face, script, pose }),
            }
        };
        for (at, unit) in script::units(&line[bytes.clone()]) {
            match self.chooser.face_for(unit) {
                Some(face) => add(at, unit, face),
                None => {
                    for (within, grapheme) in unit.grapheme_indices(true) {
                        let face = self.chooser.face_for(grapheme).unwrap_or_else(|| self.chooser.main().clone());
                        add(at + within, grapheme, face);
                    }
                }
            }
        }
        runs
    }

    fn shape_run(&mut self, line: &str, run: &Run, is_leftward: bool, clusters: &mut Vec<Cluster>) {
        let direction = match (run.pose, is_leftward) {
            (Pose::Upright, _) => Direction::TopToBottom,
            (_, true) => Direction::RightToLeft,
            (_, false) => Direction::LeftToRight,
        };
        let tag = run.script.and_then(|script| Tag::new_checked(script.short_name().as_bytes()).ok());
        let script = tag.and_then(harfrust::Script::from_iso15924_tag);
        let Self { buffer, plans, features, language, .. } = self;
        let (text, font) = (&line[run.bytes.clone()], &run.face.font);
        let plan = plans
            .entry((Arc::as_ptr(&run.face).addr(), run.script, direction))
            .or_insert_with(|| ShapePlan::new(font, direction, script, language.as_ref(), features));
        buffer.clear();
        buffer.push_str(text);
        buffer.set_direction(direction);
        buffer.set_script(script);
        buffer.set_language(language.clone());
        // Only a damaged font fails, and its run is left blank.
        if harfrust::shape(&ShaperFont::new(font), buffer, ShapeOptions::new().plan(Some(plan)).features(features))
            .is_err()
        {
            return;
        }

        let per_unit = 1.0 / f32::from(font.units_per_em());
        let first = clusters.len();
        let mut positions = buffer.glyph_positions();
        for glyphs in buffer.glyph_infos().chunk_by(|a, b| a.cluster == b.cluster) {
            let Some(places) = positions.split_off(..glyphs.len()) else { break };
            let start = glyphs[0].cluster as usize;
            let needs_stacking = glyphs.len() > 1
                && run.face.data.is_monospaced
                && text[start..].graphemes(true).next().is_some_and(script::has_accents);
            let advances = places.iter().map(|it| (it.x_advance as f32 - it.y_advance as f32) * per_unit);
            // Some monospaced fonts give an accent a whole cell of its own.
            let advance = if needs_stacking { advances.clone().fold(0.0, f32::max) } else { advances.clone().sum() };
            let mut pen = -advance / 2.0;
            let placed = glyphs.iter().zip(places).zip(advances).map(|((glyph, place), step)| {
                let mut at = [place.x_offset as f32 * per_unit, -(place.y_offset as f32) * per_unit];
                at[usize::from(run.pose == Pose::Upright)] += pen;
                pen += step;
                (glyph.glyph_id, at.map(|part| (part * EM).round() as i32))
            });
            let figure = Figure { face: run.face.clone(), glyphs: placed.collect(), pose: run.pose, needs_stacking };
            clusters.push(Cluster { bytes: run.bytes.start + start..run.bytes.end, advance, figure });
        }
        end_at_the_next(&mut clusters[first..]);
    }
}

/// A shaper says only where each cluster starts. It ends where the next in the text does.
fn end_at_the_next(clusters: &mut [Cluster]) {
    for index in 1..clusters.len() {
        let starts = [clusters[index - 1].bytes.start, clusters[index].bytes.start];
        let earlier = if starts[0] < starts[1] { index - 1 } else { index };
        clusters[earlier].bytes.end = starts[0].max(starts[1]);
    }
}

fn pose_of(unit: &str, flow: Flow) -> Pose {
    match flow {
        Flow::Downward if unit.starts_with(|it| char_orientation(it) == Orientation::Rotated) => Pose::Turned,
        Flow::Downward => Pose::Upright,
        _ => Pose::Level,
    }
}

/// The stretches of a line in the order that they are seen, and whether each runs to the left.
pub fn directional_runs(line: &str, flow: Flow) -> Vec<(Range<usize>, bool)> {
    let may_turn = || line.chars().any(|it| it >= '\u{590}' && !script::is_wide(it));
    if line.is_empty() || (flow != Flow::Leftward && !may_turn()) {
        return vec![(0..line.len(), false)];
    }
    let base = if flow == Flow::Leftward { Level::rtl() } else { Level::ltr() };
    let (levels, runs) = ParagraphBidiInfo::new(line, Some(base)).visual_runs(0..line.len());
    runs.into_iter().map(|run| (run.clone(), levels[run.start].is_rtl())).collect()
}
