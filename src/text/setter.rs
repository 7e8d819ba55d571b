//! Measures text and sets one line of it, with the font's own spacing or on a grid.
//!
//! On a grid, a line is a string of units. A unit is a grapheme in its own cells, or a word of joined letters, which
//! keeps its shaped advances and takes as many whole cells as it needs.

use std::{collections::HashMap, ops::Range};

use super::{
    Figure, Typeface,
    script::{self, SOFT_HYPHEN},
    shaping::{self, Cluster, Flow},
};

/// A joined word may overhang its cells by this much, which keeps the spaces between words even.
const OVERHANG: f32 = 0.4;
/// How much wider than its cells a letter may be.
pub const CROWDING: f32 = 1.12;
/// The advance of monospaced type, which may always take one cell, however narrow that is.
pub const MONOSPACED: f32 = 0.61;
/// Stretches up to this many bytes are remembered, until there are this many.
const LONGEST_REMEMBERED: usize = 96;
const MOST_REMEMBERED: usize = 1 << 16;

/// How letters follow one another. Lengths are in ems.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spacing {
    Natural { tracking: f32 },
    Grid { cell: f32 },
}

impl Spacing {
    /// What widths are counted in. Whole cells add up exactly.
    pub fn unit(self) -> f32 {
        if let Self::Grid { cell } = self { cell } else { 1.0 }
    }
}

/// A cluster in its line.
pub struct Slug {
    pub bytes: Range<usize>,
    /// From the line's left end or its top, in the spacing's unit.
    pub centre: f32,
    pub advance: f32,
    pub figure: Figure,
}

pub struct Setter<'a> {
    face: &'a Typeface,
    spacing: Spacing,
    /// For measuring, which does not depend on whether a line runs left or right.
    flow: Flow,
    widths: HashMap<Box<str>, f32>,
    /// On a grid: the clusters of each unit, for each direction.
    units: [HashMap<Box<str>, Vec<Cluster>>; 2],
}

impl<'a> Setter<'a> {
    pub fn new(face: &'a Typeface, spacing: Spacing, is_vertical: bool) -> Self {
        let flow = if is_vertical { Flow::Downward } else { Flow::Rightward };
        Self { face, spacing, flow, widths: HashMap::new(), units: Default::default() }
    }

    pub fn width(&mut self, text: &str) -> f32 {
        match self.spacing {
            Spacing::Grid { .. } if text.is_ascii() => text.len() as f32,
            Spacing::Grid { cell } => script::units(text).map(|(_, unit)| self.cells(unit, cell)).sum(),
            Spacing::Natural { .. } => {
                self.remembered(text, |setter| setter.set(text, setter.flow).iter().map(|slug| slug.advance).sum())
            }
        }
    }

    pub fn line_width(&mut self, line: &str) -> f32 {
        self.width(line) + if line.ends_with(SOFT_HYPHEN) { self.width("-") } else { 0.0 }
    }

    /// The width of one space of an indent. A font's own space is too narrow to show as one.
    pub fn indent_step(&self) -> f32 {
        if let Spacing::Grid { .. } = self.spacing { 1.0 } else { 0.4 }
    }

    fn remembered(&mut self, text: &str, measure: impl FnOnce(&mut Self) -> f32) -> f32 {
        if let Some(&width) = self.widths.get(text) {
            return width;
        }
        let width = measure(self);
        if self.widths.len() == MOST_REMEMBERED {
            self.widths.clear();
        }
        if text.len() <= LONGEST_REMEMBERED {
            self.widths.insert(text.into(), width);
        }
        width
    }

    /// A letter that is too wide for its cells takes more, and is never shrunk.
    fn cells(&mut self, unit: &str, cell: f32) -> f32 {
        if unit.is_ascii() {
            return unit.len() as f32;
        }
        self.remembered(unit, |setter| {
            let advance = setter.face.advance(unit);
            match script::cells(unit) {
                _ if unit.starts_with(script::is_joined) => (advance / cell - OVERHANG).ceil().clamp(1.0, 1e6),
                0 => 0.0,
                usual => (advance / (cell * CROWDING).max(MONOSPACED) - 0.25).ceil().clamp(usual as f32, 8.0),
            }
        })
    }

    /// The most of a word that fits a width, in bytes. It is at least one cluster.
    pub fn part_within(&mut self, word: &str, width: f32) -> usize {
        let mut slugs = self.set(word, self.flow);
        slugs.sort_unstable_by_key(|slug| slug.bytes.start);
        let mut used = 0.0;
        let overflowing = slugs.iter().find(|slug| {
            used += slug.advance;
            used > width + 1e-3 && slug.bytes.start > 0
        });
        overflowing.map_or(word.len(), |slug| slug.bytes.start)
    }

    /// A line's clusters from left to right, or from top to bottom. A soft hyphen at its end shows.
    pub fn set(&mut self, line: &str, flow: Flow) -> Vec<Slug> {
        if let Some(start) = line.strip_suffix(SOFT_HYPHEN) {
            return self.set(&format!("{start}-"), flow);
        }
        match self.spacing {
            Spacing::Natural { tracking } => self.set_naturally(line, flow, tracking),
            Spacing::Grid { cell } => self.set_on_grid(line, flow, cell),
        }
    }

    fn set_naturally(&self, line: &str, flow: Flow, tracking: f32) -> Vec<Slug> {
        let mut pen = 0.0;
        let slug = |Cluster { bytes, advance, figure }| {
            // Tracking would open the joins.
            let is_tracked = advance > 0.0 && !line[bytes.start..].starts_with(script::is_joined);
            let advance = if is_tracked { (advance + tracking).max(0.0) } else { advance };
            pen += advance;
            Slug { bytes, centre: pen - advance / 2.0, advance, figure }
        };
        self.face.shaper().shape(line, flow).into_iter().map(slug).collect()
    }

    fn set_on_grid(&mut self, line: &str, flow: Flow, cell: f32) -> Vec<Slug> {
        let mut slugs = Vec::with_capacity(line.len());
        let mut column = 0.0;
        for (run, is_leftward) in shaping::directional_runs(line, flow) {
            let mut units: Vec<_> = script::units(&line[run.clone()]).collect();
            if is_leftward {
                units.reverse();
            }
            for (at, unit) in units {
                let cells = self.cells(unit, cell);
                let clusters = if cells > 0.0 { self.clusters(unit, is_leftward) } else { &[] };
                let width = clusters.iter().map(|cluster| cluster.advance).sum::<f32>() / cell;
                let mut pen = -width / 2.0;
                for Cluster { bytes, advance, figure } in clusters {
                    let bytes = run.start + at + bytes.start..run.start + at + bytes.end;
                    let centre = column + cells / 2.0 + (pen + advance / cell / 2.0);
                    let share = if clusters.len() == 1 { cells } else { advance / cell };
                    slugs.push(Slug { bytes, centre, advance: share, figure: figure.clone() });
                    pen += advance / cell;
                }
                column += cells;
            }
        }
        slugs
    }

    /// A bracket is mirrored where the text runs to the left.
    fn clusters(&mut self, unit: &str, is_leftward: bool) -> &[Cluster] {
        let known = &mut self.units[usize::from(is_leftward)];
        if !known.contains_key(unit) {
            if known.len() == MOST_REMEMBERED {
                known.clear();
            }
            let flow = if is_leftward { Flow::Leftward } else { Flow::Rightward };
            known.insert(unit.into(), self.face.shaper().shape(unit, flow));
        }
        &known[unit]
    }
}
