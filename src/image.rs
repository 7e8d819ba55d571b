//! An SVG, PNG or JPEG that a show names, and its picture at any size.

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::Cursor,
    sync::{Arc, LazyLock},
};

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageReader, RgbaImage, imageops};
use resvg::{
    tiny_skia::{IntSize, Pixmap, Transform},
    usvg::{self, FontdbResolver, ImageHrefResolver, fontdb},
};

use crate::{
    atlas::Bitmap,
    colour::Colour,
    limits,
    text::library::{self, MONOSPACE, SERIF},
};

enum Source {
    Vector(Box<usvg::Tree>),
    /// Premultiplied, so that the colour of clear pixels does not bleed in when it is resized.
    Raster(RgbaImage),
}

pub struct Image {
    source: Source,
    hash: u64,
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

/// An SVG's own text gets only the built-in fonts, so it looks the same everywhere.
static SVG_FONTS: LazyLock<FontdbResolver> = LazyLock::new(|| {
    FontdbResolver::new(|| {
        let mut fonts = fontdb::Database::new();
        library::built_in().for_each(|data| drop(fonts.load_font_source(fontdb::Source::Binary(Arc::new(data)))));
        fonts.set_serif_family(SERIF);
        fonts.set_monospace_family(MONOSPACE);
        fonts
    })
});

fn check_size([width, height]: [u32; 2]) -> Result<()> {
    let limit = limits::IMAGE_PIXELS;
    let is_within = u64::from(width) * u64::from(height) <= limit;
    ensure!(is_within, "a picture of {width}x{height} is past the limit of {} megapixels", limit / 1_000_000);
    Ok(())
}

/// Reads no more than the header.
fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.no_limits();
    let decoder = reader.into_decoder()?;
    check_size(decoder.dimensions().into())?;
    Ok(decoder)
}

fn parse_svg(bytes: &[u8]) -> Result<usvg::Tree> {
    let embedded = ImageHrefResolver::default_data_resolver();
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(move |kind, data, options, resolvers| {
            let refusal = image::guess_format(&data).ok().and_then(|_| decoder(&data).err());
            refusal.iter().for_each(|why| log::warn!("a picture inside an SVG is left out: {why}"));
            refusal.is_none().then(|| embedded(kind, data, options, resolvers))?
        }),
        resolve_string: Box::new(|_, _, _| {
            log::warn!("an SVG links to a file outside itself, which is left out; embed it instead");
            None
        }),
    };
    let options = usvg::Options { font_family: SERIF.into(), ..Default::default() };
    let text = encoding_rs::UTF_8.decode(bytes).0;
    Ok(usvg::Tree::from_str(&text, &options, &usvg::Resolvers { image_href, font: &*SVG_FONTS })?)
}

fn decode_raster(bytes: &[u8]) -> Result<RgbaImage> {
    let mut decoder = decoder(bytes)?;
    // A JPEG's decoder fills in whatever is missing with grey.
    let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xff, marker]);
    let (start_of_scan, end_of_image) = (0xda, 0xd9);
    ensure!(!bytes.starts_with(&[0xff, 0xd8]) || last(end_of_image) > last(start_of_scan), "it is cut off");
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let mut rgba = image.into_rgba8();
    for [red, green, blue, alpha] in rgba.as_chunks_mut::<4>().0 {
        [red, green, blue].into_iter().for_each(|it| *it = ((u16::from(*it) * u16::from(*alpha) + 127) / 255) as u8);
    }
    Ok(rgba)
}

impl Image {
    pub fn decode(bytes: &[u8], path: &str) -> Result<Self> {
        let source = match image::guess_format(bytes) {
            Ok(_) => decode_raster(bytes).map(Source::Raster),
            Err(_) => parse_svg(bytes).map(|tree| Source::Vector(tree.into())),
        };
        let source = source.with_context(|| format!("{path} cannot be used as an SVG, a PNG or a JPEG"))?;
        Ok(Self { source, hash: BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes) })
    }

    fn own_size(&self) -> [f32; 2] {
        match &self.source {
            Source::Vector(tree) => [tree.size().width(), tree.size().height()],
            Source::Raster(image) => [image.width() as f32, image.height() as f32],
        }
    }

    /// Centred on the origin, and as large as fits a box of device pixels. With a colour, it is a silhouette.
    pub fn within(&self, room: [f32; 2], colour: Option<Colour>) -> Result<Bitmap> {
        let own = self.own_size();
        let scale = (room[0] / own[0]).min(room[1] / own[1]);
        let [width, height] = own.map(|side| (side * scale).round().max(1.0) as u32);
        check_size([width, height])?;
        let size = IntSize::from_wh(width, height).context("the image has no area")?;
        let corner = [width, height].map(|side| -(side as i32 / 2));
        let mut bitmap = match &self.source {
            Source::Vector(tree) => {
                let mut pixmap = Pixmap::new(width, height).context("the image is too wide")?;
                let place = Transform::from_scale(width as f32 / own[0], height as f32 / own[1]);
                resvg::render(tree, place, &mut pixmap.as_mut());
                Bitmap { original: Some(self.markup(tree, place, colour).into()), ..Bitmap::of(pixmap, corner) }
            }
            Source::Raster(image) => {
                // A filter that rings could leave a colour above its alpha.
                let resized = imageops::resize(image, width, height, imageops::FilterType::Triangle);
                Bitmap::of(Pixmap::from_vec(resized.into_raw(), size).context("the image is too wide")?, corner)
            }
        };
        if let Some(colour) = colour {
            silhouette(bitmap.rgba.as_chunks_mut().0, colour, matches!(self.source, Source::Raster(_)));
        }
        Ok(bitmap)
    }

    /// The drawing as usvg understood it, which holds nothing but shapes and embedded pictures.
    fn markup(&self, tree: &usvg::Tree, place: Transform, colour: Option<Colour>) -> String {
        let name = format!("image-{:x}-{}", self.hash, colour.map_or(0, |it| it.pixel(1.0)));
        let drawing = tree.to_string(&usvg::WriteOptions { id_prefix: Some(format!("{name}-")), ..Default::default() });
        let drawing = format!(r#"<g transform="scale({} {})">{drawing}</g>"#, place.sx, place.sy);
        colour.map_or(drawing.clone(), |colour| {
            let flood = format!(r#"<feFlood flood-color="{colour}"/><feComposite in2="SourceAlpha" operator="in"/>"#);
            format!(r#"<filter id="{name}">{flood}</filter><g filter="url(#{name})">{drawing}</g>"#)
        })
    }
}

/// A scan with no transparency is a figure on a ground, and its corner is taken for the ground.
fn silhouette(pixels: &mut [[u8; 4]], Colour([red, green, blue]): Colour, may_be_scan: bool) {
    let ground = pixels[0];
    let contrast = |pixel: &[u8; 4]| (0..3).map(|it| u32::from(pixel[it].abs_diff(ground[it]))).max().unwrap_or(0);
    let is_scan = may_be_scan && pixels.iter().all(|pixel| pixel[3] == u8::MAX);
    let strongest = pixels.iter().map(contrast).max().filter(|most| is_scan && *most > 0);
    for pixel in pixels {
        *pixel = [red, green, blue, strongest.map_or(pixel[3], |most| (contrast(pixel) * 255 / most) as u8)];
    }
}
