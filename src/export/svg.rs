//! A frame as SVG. Each outline is defined once, each way of painting it once, and every stamp is a `use`.
//! No text goes into the file: glyphs are outlines. A fabric is a picture, because it bends and shades its letters.

use std::{collections::HashMap, fmt::Write as _, io::Write, sync::Arc};

use anyhow::Result;
use base64::{Engine as _, engine::general_purpose::STANDARD, write::EncoderWriter};
use zeno::Command;

use super::{Job, png};
use crate::{
    atlas::{Art, Bitmap, Dye, Look, Shape, Window},
    colour::Colour,
    engine::{Cell, Encoding, Engine},
    kernel::Stamp,
    scene::{CellTiles, Region},
    stage::{Frame, Layer},
};

const MILLIMETRES_PER_INCH: f64 = 25.4;
/// What a pixel is in CSS.
const DEFAULT_DPI: f64 = 96.0;

/// Definitions are written where they are first needed.
struct Document<'a> {
    file: &'a mut dyn Write,
    dyes: &'a [Dye],
    /// Where glows end, if they are held to a cell.
    cell: Option<Window>,
    outlines: HashMap<*const Shape, usize>,
    paints: HashMap<(*const Shape, *const Look, [u8; 3]), usize>,
}

pub fn write(
    file: &mut dyn Write,
    frame: &Frame,
    engine: &mut Engine,
    [width, height]: [u32; 2],
    job: &Job,
) -> Result<()> {
    let stamps = engine.stamps(frame)?;
    let [across, down] =
        [width, height].map(|side| f64::from(side) / job.dpi.unwrap_or(DEFAULT_DPI) * MILLIMETRES_PER_INCH);
    writeln!(
        file,
        r#"<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{across:.4}mm" height="{down:.4}mm" viewBox="0 0 {width} {height}">"#
    )?;
    if !job.transparent {
        writeln!(file, r#"<rect id="background" width="{width}" height="{height}" fill="{}"/>"#, frame.background)?;
    }
    let mut document =
        Document { file, dyes: &frame.dyes, cell: None, outlines: HashMap::new(), paints: HashMap::new() };
    for layer in &frame.layers {
        document.cell = None;
        match layer {
            Layer::Cells(tiles) => {
                document.cell = Some(tiles.window());
                document.layer(
                    "field",
                    |tile| tiles.art.get(tile as usize),
                    cell_stamps(frame, tiles, &stamps.cells),
                )?;
            }
            Layer::Stamps { name, atlas, range } => {
                document.layer(name, |tile| atlas.art_at(tile), frame.stamps[range.clone()].iter().copied())?
            }
            Layer::Cloth(sheet) if sheet.print.is_some() => {
                let alone = Frame { layers: vec![layer.clone()], ..frame.clone() };
                fabric(document.file, &alone, engine, [width, height])?
            }
            Layer::Cloth(sheet) => {
                document.layer("cloth", |tile| sheet.atlas.art_at(tile), stamps.cloth.iter().copied())?
            }
        }
    }
    Ok(writeln!(file, "</svg>")?)
}

fn fabric(file: &mut dyn Write, frame: &Frame, engine: &mut Engine, size: [u32; 2]) -> Result<()> {
    let [width, height] = size;
    write!(file, r#"<image id="cloth" width="{width}" height="{height}" xlink:href="data:image/png;base64,"#)?;
    engine.stamp(frame)?;
    let mut text = EncoderWriter::new(file, &STANDARD);
    png::encode(&mut text, size, true, None, |rows| {
        let mut strips = engine.strips(Region { origin: [0, 0], size });
        strips.try_for_each(|strip| rows(&mut engine.picture(frame, strip, Encoding::Transparent)?))
    })?;
    Ok(writeln!(text.finish()?, r#""/>"#)?)
}

fn cell_stamps(frame: &Frame, tiles: &CellTiles, cells: &[Cell]) -> impl Iterator<Item = Stamp> {
    let field = &frame.params.field;
    (0..).zip(cells).filter(|(index, _)| index % field.stride < field.grid[0]).map(|(index, cell)| {
        let place = [index % field.stride, index / field.stride];
        let centre = [0, 1].map(|axis| (place[axis] * tiles.size[axis] + tiles.size[axis] / 2) as f32);
        Stamp { centre, axis: [1.0, 0.0], tile: cell.tile(), tint: Colour::WHITE.pixel(cell.opacity()) }
    })
}

impl Document<'_> {
    /// The pieces of a large shape have one art between them, at the first.
    fn layer<'a>(
        &mut self,
        name: &str,
        art_at: impl Fn(u32) -> Option<&'a Art>,
        stamps: impl Iterator<Item = Stamp>,
    ) -> Result<()> {
        writeln!(self.file, r#"<g id="{name}">"#)?;
        for Stamp { centre: [x, y], axis: [cosine, sine], tile, tint } in stamps {
            let [alpha, red, green, blue] = tint.to_be_bytes().map(u32::from);
            let Some(art) = art_at(tile).filter(|art| alpha > 0 && !art.shape.is_empty()) else { continue };
            let paint = self.paint(art, [red, green, blue].map(|it| ((it * 255 + alpha / 2) / alpha) as u8))?;
            write!(self.file, r##"<use xlink:href="#p{paint}""##)?;
            let [x, y] = [x, y].map(short);
            match [cosine, sine] {
                [1.0, 0.0] => write!(self.file, r#" x="{x}" y="{y}""#)?,
                _ => {
                    write!(self.file, r#" transform="matrix({cosine:.5} {sine:.5} {:.5} {cosine:.5} {x} {y})""#, -sine)?
                }
            }
            if alpha < 255 {
                write!(self.file, r#" opacity="{:.3}""#, alpha as f32 / 255.0)?;
            }
            writeln!(self.file, "/>")?;
        }
        Ok(writeln!(self.file, "</g>")?)
    }

    fn paint(&mut self, Art { shape, look }: &Art, tint: [u8; 3]) -> Result<usize> {
        let (key, id) = ((Arc::as_ptr(shape), Arc::as_ptr(look), tint), self.paints.len());
        if let Some(&known) = self.paints.get(&key) {
            return Ok(known);
        }
        self.paints.insert(key, id);
        write!(self.file, "<defs>")?;
        let outline = self.outline(shape)?;
        let dye = self.dyes[look.dye as usize];
        let mut group = format!(r#"<g id="p{id}" opacity="{}">"#, dye.opacity);
        let window = self.cell.unwrap_or_else(|| look.window(shape));
        for (index, coat) in look.coats.iter().enumerate() {
            let colour = Colour(std::array::from_fn(|at| {
                (u32::from(dye.colours[coat.colour].0[at]) * u32::from(tint[at]) / 255) as u8
            }));
            write!(
                group,
                r##"<use xlink:href="#s{outline}" x="{}" fill="{colour}" fill-opacity="{}""##,
                coat.shift, coat.opacity
            )?;
            if coat.blur > 0.0 {
                let ([x, y], [width, height]) = (window.corner, window.size);
                write!(
                    self.file,
                    r#"<filter id="b{id}-{index}" filterUnits="userSpaceOnUse" x="{x}" y="{y}" width="{width}" height="{height}" color-interpolation-filters="sRGB"><feGaussianBlur stdDeviation="{}"/></filter>"#,
                    coat.blur
                )?;
                write!(group, r#" filter="url(#b{id}-{index})""#)?;
            }
            group += "/>";
        }
        if !shape.bitmaps.is_empty() {
            write!(group, r##"<use xlink:href="#i{outline}"/>"##)?;
        }
        writeln!(self.file, "{group}</g></defs>")?;
        Ok(id)
    }

    fn outline(&mut self, shape: &Arc<Shape>) -> Result<usize> {
        let count = self.outlines.len();
        let id = *self.outlines.entry(Arc::as_ptr(shape)).or_insert(count);
        if id < count {
            return Ok(id);
        }
        write!(self.file, r#"<path id="s{id}" d=""#)?;
        for command in &shape.outline {
            let (letter, points) = match *command {
                Command::MoveTo(to) => ('M', &[to][..]),
                Command::LineTo(to) => ('L', &[to][..]),
                Command::QuadTo(control, to) => ('Q', &[control, to][..]),
                Command::CurveTo(first, second, to) => ('C', &[first, second, to][..]),
                Command::Close => ('Z', &[][..]),
            };
            write!(self.file, "{letter}")?;
            points.iter().try_for_each(|point| write!(self.file, "{} {} ", short(point.x), short(point.y)))?;
        }
        write!(self.file, r#""/>"#)?;
        if !shape.bitmaps.is_empty() {
            let images: String = shape.bitmaps.iter().map(image).collect::<Result<_>>()?;
            write!(self.file, r#"<g id="i{id}">{images}</g>"#)?;
        }
        Ok(id)
    }
}

fn image(Bitmap { corner: [x, y], size: [width, height], rgba, original }: &Bitmap) -> Result<String> {
    if let Some(markup) = original {
        return Ok(format!(r#"<g transform="translate({x} {y})">{markup}</g>"#));
    }
    let mut bytes = Vec::new();
    png::encode(&mut bytes, [*width, *height], true, None, |rows| rows(&mut bytemuck::pod_collect_to_vec(rgba)))?;
    let data = STANDARD.encode(bytes);
    Ok(format!(
        r#"<image x="{x}" y="{y}" width="{width}" height="{height}" xlink:href="data:image/png;base64,{data}"/>"#
    ))
}

/// A thousandth of a pixel is enough.
fn short(length: f32) -> f64 {
    (f64::from(length) * 1000.0).round() / 1000.0
}
