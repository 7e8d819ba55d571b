//! What the tests share: players on both engines, a folder to run the command in, and pictures.

use std::{
    fs,
    io::{Cursor, Write},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::{Arc, LazyLock},
};

use fearless_simd::Level;
use glyphloom::{
    Edit, Event, Player, PointerId, Reader, Show, Viewport,
    internals::{Atlas, Engine, Layer, Recording, Setup, Stage, State, gpu::Gpu, kernel::Stamp, read_bytes},
};

pub const BACKENDS: [&str; 2] = ["cpu", "gpu"];
pub const GROUND: [u8; 4] = [5, 5, 8, 255];

/// Where something is: in the folder that `benches/hardware.sh` built, or else where Cargo left it.
fn located(name_in_kit: &str, built: &str) -> String {
    std::env::var("GLYPHLOOM_KIT").map_or(built.into(), |kit| format!("{kit}/{name_in_kit}"))
}

pub static PROGRAM: LazyLock<String> = LazyLock::new(|| located("glyphloom", env!("CARGO_BIN_EXE_glyphloom")));
pub static DATA: LazyLock<String> =
    LazyLock::new(|| located("data", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data")));
static FAILED_PICTURES: LazyLock<String> = LazyLock::new(|| located(".", env!("CARGO_TARGET_TMPDIR")));
pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::first(&Default::default()).unwrap());

pub fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser =
        [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2), best.as_sse2().map(Level::Sse2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser: [Option<Level>; 0] = [];
    lesser.into_iter().flatten().chain([best]).collect()
}

pub fn engine(backend: &str) -> Engine {
    Engine::on((backend == "gpu").then(|| &*GPU)).unwrap()
}

/// A preset, then any settings as `key=value`, with spaces between.
pub fn show(recipe: &str) -> Show {
    let mut words = recipe.split_whitespace();
    let preset = Show::open(words.next().unwrap()).unwrap();
    words.map(|word| word.split_once('=').unwrap()).fold(preset, |show, (key, value)| show.set(key, value).unwrap())
}

/// Settings that turn a show's cloth into a fabric that every setting of fabric has an effect on.
pub const FABRIC: &str = "cloth.kind=fabric cloth.pins=rings fabric.texture=woven light.shadow=0.5";

pub fn is_of_fabric(key: &str) -> bool {
    ["fabric.", "light.", "cloth.colour", "cloth.gather", "cloth.rings"].iter().any(|start| key.starts_with(start))
}

pub fn stage(recipe: &str, [width, height]: [u32; 2], setup: Setup) -> Stage {
    Stage::new(show(recipe), Viewport::new(width, height).unwrap(), setup).unwrap()
}

pub fn player(backend: &str, recipe: &str, size: [u32; 2]) -> Player {
    Player::on(stage(recipe, size, Setup::default()), engine(backend))
}

/// Changes the show and the canvas in one go, and leaves the engine to follow when it next draws.
pub fn change(player: &mut Player, recipe: &str, [width, height]: [u32; 2]) {
    let prepared = player.stage.prepare(show(recipe), Viewport::new(width, height).unwrap()).unwrap();
    player.stage.adopt(prepared).unwrap();
}

/// A show file's lines, after a version.
pub fn written(source: &str) -> Show {
    let folder = Folder::new();
    folder.write("show.toml", format!("version = 2\n{source}"));
    Show::open(folder.path("show.toml")).unwrap()
}

pub fn playing(source: &str) -> Player {
    Player::new(written(source), Viewport::new(640, 360).unwrap(), glyphloom::Backend::Cpu).unwrap()
}

pub fn set(player: &mut Player, key: &str, value: impl ToString) {
    player.apply(glyphloom::Command::Edit(Edit::parse(key, &value.to_string()).unwrap())).unwrap();
}

pub fn recording(text: &str) -> anyhow::Result<Recording> {
    Recording::parse(text, Path::new("take"), &(Arc::new(read_bytes) as Reader))
}

/// The mark's atlas and stamps.
pub fn mark(player: &mut Player) -> (Arc<Atlas>, Vec<Stamp>) {
    let frame = player.stage.frame(1.0);
    let found = frame.layers.iter().find_map(|layer| match layer {
        Layer::Stamps { name: "mark", atlas, range } => Some((atlas.clone(), frame.stamps[range.clone()].to_vec())),
        _ => None,
    });
    found.unwrap()
}

pub fn state(player: &mut Player) -> State {
    player.engine.stamp(player.stage.frame(1.0)).unwrap();
    player.engine.state().unwrap()
}

/// Puts the mouse at a place measured from the cloth's first pin, for a canvas at scale 1.
pub fn point_on_cloth(player: &mut Player, size: [u32; 2], at: [f32; 2], down: bool) {
    let origin = player.stage.last_frame().params.cloth.origin;
    player.input(Event::Point {
        id: PointerId::MOUSE,
        at: [0, 1].map(|it| (origin[it] + at[it]) / size[it] as f32),
        down,
    });
}

/// How far each particle is from its column, in cells.
pub fn strays(player: &mut Player) -> Vec<f32> {
    let cloth = player.stage.last_frame().params.cloth;
    let stray = |(index, at): (u32, [f32; 2])| (at[0] / cloth.cell[0] - (index % cloth.grid[0]) as f32).abs();
    (0..).zip(state(player).positions).map(stray).collect()
}

pub fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().inspect(|value| assert!(value.is_finite())).fold(f32::MIN, f32::max)
}

pub fn distance(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Property tests are seeded, so a failure repeats.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

#[derive(Clone, PartialEq)]
pub struct Image {
    pub width: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    pub fn raw(width: u32, rgba: &[u8]) -> Self {
        Self { width: width as usize, pixels: rgba.as_chunks().0.to_vec() }
    }

    pub fn of(player: &mut Player) -> Self {
        let width = player.stage.scene.viewport.whole().size[0];
        Self::raw(width, &player.rgba().unwrap())
    }

    pub fn decode(png: &[u8]) -> Self {
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader = decoder.read_info().unwrap();
        let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut rgba).unwrap();
        assert_eq!(info.color_type, png::ColorType::Rgba);
        Self::raw(info.width, &rgba)
    }

    pub fn size(&self) -> [usize; 2] {
        [self.width, self.pixels.len() / self.width]
    }

    pub fn crop(&self, [left, top]: [usize; 2], [width, height]: [usize; 2]) -> Self {
        let rows = self.pixels.chunks(self.width).skip(top).take(height);
        Self { width, pixels: rows.flat_map(|row| &row[left..left + width]).copied().collect() }
    }

    pub fn places(&self, wanted: impl Fn([u8; 4]) -> bool) -> Vec<[usize; 2]> {
        (0..self.pixels.len())
            .filter(|&at| wanted(self.pixels[at]))
            .map(|at| [at % self.width, at / self.width])
            .collect()
    }

    /// The left, top, right and bottom of all that is much lighter than black.
    pub fn ink_box(&self) -> [usize; 4] {
        let places = self.places(|[red, green, blue, _]| red.max(green).max(blue) > 100);
        assert!(!places.is_empty(), "the picture is blank");
        let along = |axis: usize| places.iter().map(move |at| at[axis]);
        [along(0).min(), along(1).min(), along(0).max().map(|it| it + 1), along(1).max().map(|it| it + 1)]
            .map(Option::unwrap)
    }

    pub fn trimmed(&self) -> Self {
        let [left, top, right, bottom] = self.ink_box();
        self.crop([left, top], [right - left, bottom - top])
    }

    /// The pixels that it would take to hold all its light.
    pub fn weight(&self) -> f64 {
        self.pixels.iter().map(|pixel| f64::from(pixel[1]) / 255.0).sum()
    }

    pub fn inked(&self) -> usize {
        self.places(|pixel| pixel != GROUND).len()
    }

    /// Each pixel's largest difference in any channel.
    pub fn gaps<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u8> + 'a {
        assert_eq!(self.size(), other.size());
        self.pixels.iter().zip(&other.pixels).map(|(a, b)| (0..4).map(|it| a[it].abs_diff(b[it])).max().unwrap())
    }

    pub fn mean_gap(&self, other: &Self) -> f64 {
        self.gaps(other).map(f64::from).sum::<f64>() / self.pixels.len() as f64
    }

    #[track_caller]
    pub fn assert_matches(&self, expected: &Self, tolerance: u8, name: &str) {
        self.assert_mostly_matches(expected, tolerance, 0.0, name);
    }

    /// A share of the pixels may be beyond the tolerance. A failure saves both pictures and their difference.
    #[track_caller]
    pub fn assert_mostly_matches(&self, expected: &Self, tolerance: u8, stray_share: f64, name: &str) {
        assert!(expected.pixels.iter().any(|pixel| *pixel != expected.pixels[0]), "{name}: the picture is blank");
        let wrong = self.gaps(expected).filter(|gap| *gap > tolerance).count();
        if wrong as f64 > stray_share * self.pixels.len() as f64 {
            let mark = |gap: u8| if gap > tolerance { [255, 0, 0, 255] } else { [gap * 40, gap * 40, gap * 40, 255] };
            let difference = Self { width: self.width, pixels: self.gaps(expected).map(mark).collect() };
            for (image, role) in [(self, "actual"), (expected, "expected"), (&difference, "difference")] {
                image.save(&format!("{}/{name}-{role}.png", *FAILED_PICTURES));
            }
            panic!("{name}: {wrong} pixels differ; the pictures are in {}", *FAILED_PICTURES);
        }
    }

    pub fn save(&self, path: &str) {
        let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), self.width as u32, self.size()[1] as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
    }
}

/// Still white words on black, in type of 64 px. Each setting is `key=value`, and goes in `[text]` unless it has a dot.
pub fn specimen(words: &str, settings: &[&str], size: [u32; 2]) -> Player {
    let plain = "poem palette=black,white wind.strength=0 ink.rest_opacity=1 cloth.width=1 cloth.height=1 \
                 text.least_size=64 text.greatest_size=64";
    let show = settings.iter().fold(show(plain).set("text.words", words).unwrap(), |show, setting| {
        let (key, value) = setting.split_once('=').unwrap();
        show.set(&if key.contains('.') || key == "palette" { key.into() } else { format!("text.{key}") }, value)
            .unwrap()
    });
    Player::new(show, Viewport::new(size[0], size[1]).unwrap().scaled(1.0).unwrap(), glyphloom::Backend::Cpu).unwrap()
}

/// One line of a specimen, cut down to its ink.
pub fn line_of(words: &str, settings: &[&str]) -> Image {
    Image::of(&mut specimen(words, settings, [2400, 300])).trimmed()
}

pub fn is_cyan([red, green, blue, _]: [u8; 4]) -> bool {
    red < 40 && green > 200 && blue > 215
}

/// An empty folder, with spaces and another script in its name.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("glyph loom 織 ").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// A WAV file of one channel, at the rate that the analyser hears.
    pub fn write_sound(&self, name: &str, samples: &[f32]) {
        self.write("samples", bytemuck::cast_slice(samples));
        let rate = glyphloom::internals::SAMPLE_RATE;
        succeeds(&mut self.tool("ffmpeg", &format!("-v error -y -f f32le -ar {rate} -i samples {name}")));
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn image(&self, name: &str) -> Image {
        Image::decode(&self.read(name))
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            fs::read_dir(self.0.path()).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Any program, with arguments that are split at spaces.
    pub fn tool(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("XDG_RUNTIME_DIR", self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.tool(&PROGRAM, arguments)
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> Vec<u8> {
        succeeds(&mut self.command(arguments)).stdout
    }

    #[track_caller]
    pub fn says(&self, arguments: &str) -> String {
        String::from_utf8(self.run(arguments)).unwrap()
    }

    pub fn pipe(&self, arguments: &str, input: &str) -> Output {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, mentions: &[&str]) {
        fails(&mut self.command(arguments), status, mentions);
    }
}

#[track_caller]
pub fn succeeds(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", log(&output));
    output
}

#[track_caller]
pub fn fails(command: &mut Command, status: i32, mentions: &[&str]) {
    let output = command.output().unwrap();
    let log = log(&output);
    assert_eq!(output.status.code(), Some(status), "{command:?}: {log}");
    assert!(
        log.len() < 1200 && mentions.iter().all(|it| log.contains(it)),
        "{command:?}: wanted {mentions:?} in: {log}"
    );
}

pub fn log(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}
