//! A page as a fabric carries it: for each quad, a list of plates, each a tile of coverage in one paint.
//!
//! Blank quads have no plates, and solid ones share a tile, so memory follows the edges of the letters and not the
//! area of the page. The page is rasterised a band at a time, and never as a whole. A picture is four plates: one that
//! covers, and three that add red, green and blue.

use std::{collections::HashMap, ops::Range};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{Hanging, Viewport, paints::Source, texture};
use crate::{
    atlas::{Bitmap, Shape, Window},
    colour::{Colour, Pixel},
    kernel::{APRON, Plate, SOLID, Swatch},
    limits,
    show::settings::Texture,
};

/// A quad's side in logical pixels, and the range that it is kept to in device pixels.
const QUAD_SIDE: f64 = 8.0;
const QUAD_SIDES: [f64; 2] = [6.0, 24.0];
/// Quads grow to keep their number under this, for as long as they can.
const USUAL_QUADS: f64 = 250_000.0;
/// Rows of quads in a band.
const BAND: u32 = 12;
/// A shape of up to this many texels is rasterised once, however often it is used.
const LARGEST_KEPT: u64 = 256 * 256;
/// The bytes that the CPU may read from the start of any tile.
pub const TILE_REACH: usize = 1024 + 128;

/// How a page is cut into quads, in device pixels. Those in the last row and column may be smaller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tiling {
    pub size: [u32; 2],
    pub side: u32,
    pub quads: [u32; 2],
}

impl Tiling {
    pub fn new(hanging: &Hanging, viewport: Viewport) -> Result<Self> {
        let size = hanging.size().map(|side| (side * viewport.scale).round().max(1.0));
        let usual = QUAD_SIDE * viewport.scale * hanging.zoom.max(size[0].min(size[1]) / viewport.scale / 1100.0);
        let side = usual.max((size[0] * size[1] / USUAL_QUADS).sqrt()).clamp(QUAD_SIDES[0], QUAD_SIDES[1]).round();
        let quads = size.map(|length| (length / side).ceil());
        let ([width, height], limit) = (size, limits::FABRIC_QUADS);
        ensure!(
            quads[0] * quads[1] <= limit.into(),
            "a fabric of {width}x{height} device px is past the limit of {:.0} megapixels",
            f64::from(limit) * side * side / 1e6
        );
        Ok(Self { size: size.map(|it| it as u32), side: side as u32, quads: quads.map(|it| it as u32) })
    }

    pub fn tile_side(&self) -> usize {
        (self.side + 2 * APRON) as usize
    }
}

/// A shape, where its origin lies on the page, and what colours its outline.
pub struct Impression<'a> {
    pub shape: &'a Shape,
    pub at: [f64; 2],
    pub source: Source,
}

pub struct Print {
    pub tiling: Tiling,
    pub swatches: Vec<Swatch>,
    pub plates: Vec<Plate>,
    /// Each tile is a square, and `TILE_REACH` bytes follow the last.
    pub texels: Vec<u8>,
    /// What each paint is made from.
    pub sources: Vec<Source>,
}

/// What gives a mark its coverage.
#[derive(Clone, Copy)]
enum Stencil<'a> {
    /// Moved right by some quarters of a texel.
    Outline(&'a Shape, u8),
    /// Its alpha, multiplied by one of its other channels unless that is alpha too.
    Channel(&'a Bitmap, usize),
}

/// A stencil in its place on the page.
struct Mark<'a> {
    stencil: Stencil<'a>,
    origin: [i32; 2],
    /// From the origin.
    window: Window,
    paint: u32,
}

impl Mark<'_> {
    fn lines(&self, axis: usize) -> Range<i32> {
        let start = self.origin[axis] + self.window.corner[axis];
        start..start + self.window.size[axis] as i32
    }

    fn key(&self) -> Option<(usize, u8)> {
        let Stencil::Outline(shape, quarters) = self.stencil else { return None };
        let is_small = u64::from(self.window.size[0]) * u64::from(self.window.size[1]) <= LARGEST_KEPT;
        is_small.then_some((std::ptr::from_ref(shape).addr(), quarters))
    }

    /// `part` is measured from the origin, and lies within the window.
    fn coverage(&self, part: Window) -> Vec<u8> {
        let (bitmap, channel) = match self.stencil {
            Stencil::Outline(shape, quarters) => return shape.coverage(part, f32::from(quarters) / 4.0),
            Stencil::Channel(bitmap, channel) => (bitmap, channel),
        };
        let [left, top] = [0, 1].map(|axis| (part.corner[axis] - bitmap.corner[axis]) as usize);
        let rows = bitmap.rgba.as_chunks::<4>().0.chunks(bitmap.size[0] as usize).skip(top).take(part.size[1] as usize);
        let level = |pixel: &[u8; 4]| match channel {
            3 => pixel[3],
            _ => ((u16::from(pixel[channel]) * u16::from(pixel[3]) + 127) / 255) as u8,
        };
        rows.flat_map(|row| row[left..][..part.size[0] as usize].iter().map(level)).collect()
    }
}

/// The channels of a bitmap, and the colour of each. A silhouette needs only one.
fn separations(bitmap: &Bitmap) -> Vec<(usize, Pixel)> {
    let mut colours =
        bitmap.rgba.as_chunks::<4>().0.iter().filter(|pixel| pixel[3] > 0).map(|it| Colour([it[0], it[1], it[2]]));
    match colours.next() {
        Some(first) if colours.all(|colour| colour == first) => vec![(3, first.pixel(1.0))],
        _ => vec![(3, 0xff00_0000), (0, 0xff_0000), (1, 0xff00), (2, 0xff)],
    }
}

fn overlap(first: &Range<i32>, second: &Range<i32>) -> Range<i32> {
    first.start.max(second.start)..first.end.min(second.end)
}

/// The plates of some rows of quads, in the order that they are printed.
#[derive(Default)]
struct Band {
    /// The quad, the plate and the share of the quad that it covers. Tiles are counted from 1.
    plates: Vec<(u32, Plate, f32)>,
    texels: Vec<u8>,
}

/// Marks that are laid on one plate together.
type Run<'a> = [&'a Mark<'a>];

struct Press {
    tiling: Tiling,
    kept: HashMap<(usize, u8), Vec<u8>>,
}

impl Press {
    /// The lines of texels that the tiles of some quads hold.
    fn lines_of(&self, quads: &Range<u32>) -> Range<i32> {
        (quads.start * self.tiling.side) as i32 - APRON as i32..(quads.end * self.tiling.side + APRON) as i32
    }

    /// The quads, on one axis, whose tiles hold any of some lines.
    fn quads_of(&self, lines: Range<i32>, axis: usize) -> Range<u32> {
        let quad = |line: i32| line.max(0) as u32 / self.tiling.side;
        quad(lines.start - APRON as i32)..(quad(lines.end + APRON as i32) + 1).min(self.tiling.quads[axis])
    }

    fn rasterise(&self, run: &Run, [columns, rows]: [&Range<i32>; 2]) -> Vec<u8> {
        let mut texels = vec![0u8; columns.len() * rows.len()];
        for mark in run {
            let lines = [overlap(&mark.lines(0), columns), overlap(&mark.lines(1), rows)];
            if lines.iter().any(Range::is_empty) {
                continue;
            }
            let corner = [0, 1].map(|axis| lines[axis].start - mark.origin[axis]);
            let part = Window { corner, size: lines.each_ref().map(|it| it.len() as u32) };
            let (window, coverage) = match mark.key() {
                Some(key) => (mark.window, &self.kept[&key]),
                None => (part, &mark.coverage(part)),
            };
            let [left, top] = [0, 1].map(|axis| (corner[axis] - window.corner[axis]) as usize);
            let targets = texels.chunks_mut(columns.len()).skip((lines[1].start - rows.start) as usize);
            for (target, source) in targets.zip(coverage.chunks(window.size[0] as usize).skip(top)).take(lines[1].len())
            {
                let target = &mut target[(lines[0].start - columns.start) as usize..][..lines[0].len()];
                // Adding closes the hairline between letters that join.
                target.iter_mut().zip(&source[left..]).for_each(|(sum, cover)| *sum = sum.saturating_add(*cover));
            }
        }
        texels
    }

    fn print_run(&self, run: &Run, quad_rows: &Range<u32>, band: &mut Band) {
        let hull = |all: Range<i32>, mark: &&Mark| all.start.min(mark.lines(0).start)..all.end.max(mark.lines(0).end);
        let quad_columns = self.quads_of(run.iter().fold(run[0].lines(0), hull), 0);
        if quad_columns.is_empty() {
            return;
        }
        let columns = self.lines_of(&quad_columns);
        let texels = self.rasterise(run, [&columns, &self.lines_of(quad_rows)]);
        let (side, tile_side) = (self.tiling.side as usize, self.tiling.tile_side());
        for (down, row) in quad_rows.clone().enumerate() {
            for (across, column) in quad_columns.clone().enumerate() {
                let lines = texels[down * side * columns.len()..].chunks(columns.len()).take(tile_side);
                let lines = lines.map(|line| &line[across * side..][..tile_side]);
                let sum: u32 = lines.clone().map(|line| line.iter().map(|&it| u32::from(it)).sum::<u32>()).sum();
                let full = (255 * tile_side * tile_side) as u32;
                let tile = match sum {
                    0 => continue,
                    _ if sum == full => SOLID,
                    _ => {
                        lines.for_each(|line| band.texels.extend(line));
                        (band.texels.len() / (tile_side * tile_side)) as u32
                    }
                };
                let plate = Plate { tile, paint: run[0].paint };
                band.plates.push((row * self.tiling.quads[0] + column, plate, sum as f32 / full as f32));
            }
        }
    }

    fn print_band(&self, number: u32, mut marks: Vec<&Mark>) -> Band {
        let quad_rows = number * BAND..((number + 1) * BAND).min(self.tiling.quads[1]);
        let mut band = Band::default();
        marks.sort_by_key(|mark| mark.paint);
        marks.chunk_by(|a, b| a.paint == b.paint).for_each(|run| self.print_run(run, &quad_rows, &mut band));
        band.plates.sort_by_key(|(quad, ..)| *quad);
        band
    }
}

/// The marks of some impressions, and the sources of their paints.
fn marks_of<'a>(impressions: impl Iterator<Item = Impression<'a>>) -> (Vec<Mark<'a>>, Vec<Source>) {
    let (mut marks, mut sources, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    let mut paint_of = |source: Source| {
        *numbers.entry(source).or_insert_with(|| {
            sources.push(source);
            sources.len() as u32 - 1
        })
    };
    let mut separated = HashMap::new();
    let mut windows = HashMap::new();
    for Impression { shape, at, source } in impressions {
        let quarters = (at[0] * 4.0).round() as i32;
        let origin = [quarters >> 2, at[1].round() as i32];
        if !shape.outline.is_empty() {
            let window = *windows.entry(std::ptr::from_ref(shape)).or_insert_with(|| shape.window(1.0));
            marks.push(Mark {
                stencil: Stencil::Outline(shape, (quarters & 3) as u8),
                origin,
                window,
                paint: paint_of(source),
            });
        }
        for bitmap in &shape.bitmaps {
            let window = Window { corner: bitmap.corner, size: bitmap.size };
            for &(channel, colour) in
                &*separated.entry(std::ptr::from_ref(bitmap)).or_insert_with(|| separations(bitmap))
            {
                let paint = paint_of(source.in_colour(colour));
                marks.push(Mark { stencil: Stencil::Channel(bitmap, channel), origin, window, paint });
            }
        }
    }
    (marks, sources)
}

impl Print {
    pub fn new<'a>(
        tiling: Tiling,
        texture: Texture,
        impressions: impl Iterator<Item = Impression<'a>>,
    ) -> Result<Self> {
        let (marks, sources) = marks_of(impressions);
        let small: HashMap<_, _> = marks.iter().filter_map(|mark| Some((mark.key()?, mark))).collect();
        let press = Press {
            tiling,
            kept: small.into_par_iter().map(|(key, mark)| (key, mark.coverage(mark.window))).collect(),
        };
        let mut bands = vec![Vec::new(); tiling.quads[1].div_ceil(BAND) as usize];
        for mark in &marks {
            let rows = press.quads_of(mark.lines(1), 1);
            (rows.start / BAND..rows.end.div_ceil(BAND)).for_each(|band| bands[band as usize].push(mark));
        }

        let area = tiling.tile_side().pow(2);
        let mut print = Self { tiling, swatches: Vec::new(), plates: Vec::new(), texels: vec![u8::MAX; area], sources };
        let grain = print.add_grain(texture);
        // A few bands at a time, so that their tiles are never all held twice.
        let mut bands = (0..).zip(bands).peekable();
        while bands.peek().is_some() {
            let batch: Vec<_> = bands.by_ref().take(2 * rayon::current_num_threads()).collect();
            let batch: Vec<_> = batch.into_par_iter().map(|(number, marks)| press.print_band(number, marks)).collect();
            batch.into_iter().for_each(|band| print.add_band(band, grain));
            let (bytes, limit) = (print.texels.len() + size_of_val(&print.plates[..]), limits::ATLAS_BYTES);
            ensure!(
                bytes as u64 <= limit,
                "the page's print is past the limit of {} MiB; use a lower scale",
                limit >> 20
            );
        }
        print.texels.resize(print.texels.len() + TILE_REACH, 0);
        Ok(print)
    }

    /// Adds the grain's tiles after the solid one, and returns its paint.
    fn add_grain(&mut self, texture: Texture) -> Option<u32> {
        let (side, tile_side) = (self.tiling.side as usize, self.tiling.tile_side());
        let period = texture::QUADS * side;
        let square = Some(texture::square(texture, period)).filter(|texels| !texels.is_empty())?;
        for quad in 0..texture::QUADS.pow(2) {
            let lines = |quad: usize| (quad * side..).take(tile_side).map(|line| line % period);
            for row in lines(quad / texture::QUADS) {
                self.texels.extend(lines(quad % texture::QUADS).map(|column| square[row * period + column]));
            }
        }
        self.sources.push(Source::GRAIN);
        Some(self.sources.len() as u32 - 1)
    }

    fn add_band(&mut self, band: Band, grain: Option<u32>) {
        let [across, down] = self.tiling.quads;
        let tiles_before = (self.texels.len() / self.tiling.tile_side().pow(2)) as u32 - 1;
        self.texels.extend(band.texels);
        let mut plates = band.plates.into_iter().peekable();
        let first_quad = self.swatches.len() as u32;
        for quad in first_quad..(first_quad + BAND * across).min(across * down) {
            let (first, mut cover) = (self.plates.len() as u32, 0.0f32);
            while let Some((_, Plate { tile, paint }, share)) = plates.next_if(|(owner, ..)| *owner == quad) {
                self.plates.push(Plate { tile: if tile == SOLID { SOLID } else { tiles_before + tile }, paint });
                cover = cover.max(share);
            }
            let [column, row] = [quad % across, quad / across].map(|line| line % texture::QUADS as u32);
            self.plates.extend(grain.map(|paint| Plate { tile: 1 + row * texture::QUADS as u32 + column, paint }));
            self.swatches.push(Swatch { first, end: self.plates.len() as u32, cover });
        }
    }

    pub fn tile_count(&self) -> usize {
        (self.texels.len() - TILE_REACH) / self.tiling.tile_side().pow(2)
    }
}
