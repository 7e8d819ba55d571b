//! Every setting, written once as `Cost name: type = default => [least, greatest];` under its description.
//! Validation, edits, `init`, the reference page and the JSON Schema are all made from this file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    cues,
    define::settings,
    palette::{self, Palette},
    time::Time,
};
pub use crate::text::page::{Align, Valign};
use crate::{
    colour::{Colour, Fill},
    kernel, limits, sigil,
};

/// The show format that this release writes, and the newest that it reads.
pub const VERSION: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    #[default]
    Light,
    Ink,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Spacing {
    #[default]
    Auto,
    Natural,
    Grid,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColourBy {
    #[default]
    None,
    Word,
    Line,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Threads,
    Fabric,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pins {
    #[default]
    Top,
    Corners,
    Rings,
    Left,
    Edges,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Texture {
    #[default]
    Smooth,
    Woven,
    Paper,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Turn {
    #[default]
    Wipe,
    Cut,
    Gather,
    Drop,
    BlowAway,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ShowKeys {
    #[default]
    Touch,
    Always,
    Never,
}

/// A text or an image in a box of its own, such as `[blocks.date]`. It takes the keys of `[text]` too, except those for
/// pages. It has `[text]`'s font and paragraph settings unless it sets them, and it fits its box unless it sets a `size`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Block {
    /// An SVG, PNG or JPEG, in place of words. It is as large as its box allows.
    pub image: String,
    /// Whether it stays still. Its box is then on the canvas, and not on the cloth.
    pub fixed: bool,
    /// Its own colour, in place of the ink's. An image becomes a silhouette in it.
    pub colour: Option<Colour>,
}

pub const WHOLE_BOX: [f64; 4] = [0.0, 0.0, 1.0, 1.0];

settings! {
    {
        /// The version of the show format. A show that leaves it out is format 1.
        Layout version: u32 = VERSION => [1, VERSION];
        /// The preset that this show starts from.
        Layout extends: String = String::new();
        /// The seed of everything random.
        Layout seed: u32 = 0 => [0, u32::MAX];
        /// The ground, the ink and any accents. Every colour that the show does not set itself is mixed from these.
        #[schemars(length(max = palette::MOST_COLOURS))]
        Live palette: Palette = Palette::default();
        /// The colour behind everything.
        Live background: Colour = Colour::hex(0x050508);
        /// Stills the cloth and the mark, and halves the packets' speed. Left out, an ordinary window follows the system.
        Layout reduced_motion: Option<bool> = None;
        /// More texts and images, each under a name of your choice.
        #[schemars(with = "std::collections::BTreeMap<String, Block>")]
        Asset blocks: toml::Table = toml::Table::new();
        /// The score's cues, each under `[[cue]]`. A show's own replace its preset's.
        #[schemars(with = "Vec<cues::Cue>")]
        Asset cue: Vec<toml::Table> = Vec::new();
        /// The score's drives, each under `[[drive]]`. A show's own replace its preset's.
        #[schemars(with = "Vec<cues::Drive>")]
        Layout drive: Vec<toml::Table> = Vec::new();
    }

    /// The length, sound and tempo that cues, drives and timed words follow.
    score: Score {
        /// What `render` lasts by default, and a window repeats. With 0 it is as long as the sound, or the timed words.
        Layout length: Time = Time::ZERO;
        /// A sound file, from the show's own folder. It plays in a window, and goes into a video.
        Asset sound: String = String::new();
        /// Beats in a minute, which lets times be given in beats and bars. With no sound, it is also the beat.
        Layout bpm: f64 = 0.0 => [0.0, 400.0];
        /// Beats in a bar.
        Layout beats_in_a_bar: u32 = 4 => [1, 32];
    }

    /// An unseen hand that plays with the cloth while nobody is there.
    hand: Hand {
        /// The time between its visits, which is at least 4 s. With 0 it never comes.
        Live every: Time = Time::ZERO;
        /// How hard it plays.
        Live strength: f64 = 0.7 => [0.0, 4.0];
    }

    /// The grid of glyphs at the back, and the packets that ride it.
    field: Field {
        /// Whether the field is drawn.
        Layout enabled: bool = true;
        /// Multiplies the opacity of every cell.
        Live opacity: f64 = 1.0 => [0.0, 4.0];
        /// How much the field dims behind the cloth.
        Live shade: f64 = 0.0 => [0.0, 1.0];
        /// `light` adds the glyphs to the background; `ink` covers it, for light backgrounds.
        Live blend: Blend = Blend::Light;
        /// An installed family or a font file. Empty is the built-in DejaVu Sans Mono.
        Asset font: String = String::new();
        /// The size of the type, in pixels.
        Layout font_size: f64 = 14.0 => [3.0, 200.0];
        /// A cell's width, as a multiple of the type size.
        Layout cell_width: f64 = 0.7 => [0.3, 2.0];
        /// A cell's height, as a multiple of the type size.
        Layout cell_height: f64 = 1.2 => [0.5, 2.0];
        /// How many packets ride the field.
        Layout packets: u32 = 90 => [0, limits::PACKETS];
        /// A packet's speed in a flow of strength 1, in pixels a second.
        Live packet_speed: f64 = 160.0 => [0.0, 5000.0];
        /// Seconds before a packet fades and starts elsewhere. With 0 they never do, and soon merge.
        Live packet_lifetime: f64 = 6.0 => [0.0, 600.0];
        /// Packets start from this many wandering points, as streams. With 0 they start anywhere.
        Live springs: u32 = 0 => [0, 100_000];
        /// The chance in each step that a packet changes its digit.
        Live digit_change: f64 = 0.05 => [0.0, 1.0];
        /// The heat that a trail loses in a second, from 1.
        Live cooling: f64 = 2.6 => [0.05, 60.0];
        /// A canvas narrower than this many pixels gets smaller type and fewer packets.
        Layout narrow_below: f64 = 800.0 => [0.0, 32768.0];
        /// The type size on a narrow canvas, as a share of `font_size`.
        Layout narrow_type: f64 = 0.8572 => [0.5, 1.0];
        /// The share of the packets that a narrow canvas keeps.
        Layout narrow_packets: f64 = 0.4444 => [0.0, 1.0];
        /// Whether each pointer shows its position and mode.
        Layout readout: bool = true;
        /// The readout's colour.
        Live readout_colour: Colour = Colour::hex(0xffb000);
        /// The readout's opacity.
        Live readout_opacity: f64 = 0.9 => [0.0, 1.0];
    }

    /// Which glyph, colour and opacity each cell of the field gets.
    cells: Cells {
        /// The glyphs for a flow that is level, falling, upright and rising.
        #[schemars(length(min = 4, max = 4))]
        Layout lines: String = "-\\|/".into();
        /// The glyph where the flow is calm.
        #[schemars(length(min = 1, max = 1))]
        Layout calm: String = "·".into();
        /// The glyphs that take turns where the flow is hot.
        #[schemars(length(min = 1, max = kernel::TILE_TRAIL - kernel::TILE_HOT))]
        Layout hot: String = "+*#@".into();
        /// The glyphs that packets carry.
        #[schemars(length(min = 1, max = kernel::TILE_HEAD - kernel::TILE_TRAIL))]
        Layout digits: String = "0123456789ABCDEF".into();
        /// A word for the packets' trails to spell, across and down, in place of `digits`.
        #[schemars(length(max = kernel::TILE_HEAD - kernel::TILE_TRAIL))]
        Layout word: String = String::new();
        /// The colour of calm cells.
        Live calm_colour: Colour = Colour::hex(0x0e4a22);
        /// The colour of ordinary lines.
        Live line_colour: Colour = Colour::hex(0x39ff14);
        /// The colour of strong lines and hot glyphs.
        Live strong_colour: Colour = Colour::hex(0xc8ffd4);
        /// The colour of a packet's trail.
        Live trail_colour: Colour = Colour::hex(0xffb000);
        /// The colour of a packet's head.
        Live head_colour: Colour = Colour::WHITE;
        /// The width of the packets' glow, in pixels.
        Layout glow: f64 = 5.0 => [0.0, 20.0];
        /// A weaker flow is calm.
        Live calm_below: f64 = 0.3 => [0.0, 20.0];
        /// A stronger flow takes the strong colour.
        Live strong_above: f64 = 1.6 => [0.0, 20.0];
        /// A stronger flow is hot.
        Live hot_above: f64 = 2.6 => [0.0, 20.0];
        /// How many times a second the hot glyphs change.
        Live hot_rate: f64 = 8.0 => [0.0, 30.0];
        /// A cell with more heat shows its packet's digit.
        Live trail_above: f64 = 0.05 => [0.0, 1.0];
        /// A cell with more heat takes the head's colour.
        Live head_above: f64 = 0.8 => [0.0, 1.0];
        /// The opacity of calm cells.
        Live calm_opacity: f64 = 0.35 => [0.0, 1.0];
        /// A line's opacity is this, plus `line_gain` times the flow's strength.
        Live line_opacity: f64 = 0.04 => [0.0, 1.0];
        /// The opacity that a line gains for each unit of strength.
        Live line_gain: f64 = 0.28 => [0.0, 2.0];
        /// The greatest opacity of a line.
        Live line_ceiling: f64 = 0.8 => [0.0, 1.0];
        /// A hot glyph's opacity for each unit of strength.
        Live hot_gain: f64 = 0.18 => [0.0, 2.0];
        /// The greatest opacity of a hot glyph.
        Live hot_ceiling: f64 = 0.55 => [0.0, 1.0];
        /// A trail's opacity is this, plus `trail_gain` times its heat.
        Live trail_opacity: f64 = 0.1 => [0.0, 1.0];
        /// The opacity that a trail gains at full heat.
        Live trail_gain: f64 = 0.6 => [0.0, 2.0];
    }

    /// The slow flow that drives the field and the wind.
    noise: Noise {
        /// The coarse layer's lattice cells per pixel. Higher makes smaller eddies.
        Layout frequency: f64 = 0.0028 => [0.0001, 0.02];
        /// The fine layer's frequency, as a multiple of the coarse one's.
        Layout fine_ratio: f64 = 2.1 => [1.0, 4.0];
        /// The fine layer's share of the direction.
        Live fine_share: f64 = 0.3 => [0.0, 1.0];
        /// How fast the coarse layer scrolls, in lattice cells a second.
        Live scroll: f64 = 0.08 => [-2.0, 2.0];
        /// How fast the fine layer scrolls, in lattice cells a second.
        Live fine_scroll: f64 = -0.05 => [-2.0, 2.0];
        /// How many full turns of direction the noise spans.
        Live turns: f64 = 2.0 => [0.0, 8.0];
        /// How fast every vector turns, in radians a second.
        Live rotation: f64 = 0.1 => [-3.0, 3.0];
        /// The flow's least strength.
        Live strength: f64 = 0.35 => [0.0, 5.0];
        /// The most strength that the fine layer adds.
        Live strength_gain: f64 = 0.5 => [0.0, 5.0];
    }

    /// What a pointer does to the field.
    pointer: Pointer {
        /// The vortex's reach: the sigma of its falloff, in pixels.
        Live radius: f64 = 190.0 => [5.0, 5000.0];
        /// The vortex's strength. Positive is clockwise.
        Live vortex: f64 = 1.7 => [-10.0, 10.0];
        /// Multiplies the vortex while the pointer is pressed.
        Live pressed_vortex: f64 = 1.8 => [0.0, 5.0];
        /// The outward flow around a hovering pointer.
        Live source: f64 = 0.7 => [-10.0, 10.0];
        /// The inward flow around a pressed pointer.
        Live sink: f64 = 1.2 => [-10.0, 10.0];
        /// The flow that the pointer drags along, for each pixel a second of its speed.
        Live wind: f64 = 0.0025 => [0.0, 0.02];
        /// How quickly the vortex catches up with the pointer, per second.
        Live follow: f64 = 10.0 => [0.5, 200.0];
        /// How quickly the measured speed follows the real one, per second.
        Live speed_follow: f64 = 12.0 => [0.5, 200.0];
        /// The greatest speed that counts, in pixels a second.
        Live top_speed: f64 = 5000.0 => [0.0, 20000.0];
        /// Movement within this many pixels is jitter, and keeps nothing awake.
        Live jitter: f64 = 2.0 => [0.0, 100.0];
        /// Whether a vortex wanders by itself while nobody is there.
        Live autopilot: bool = true;
        /// Seconds of stillness before a pointer goes idle and the autopilot returns.
        Live idle_after: f64 = 2.5 => [0.5, 3600.0];
        /// Seconds that the autopilot takes to blend in.
        Live autopilot_blend: f64 = 2.5 => [0.1, 60.0];
    }

    /// The size and physics of the cloth in front.
    cloth: Cloth {
        /// Whether the cloth is drawn.
        Layout enabled: bool = true;
        /// `threads` hang each letter by itself, and `fabric` is one sheet with the page printed on it.
        Layout kind: Kind = Kind::Threads;
        /// What holds it: its top edge, its two upper corners, curtain rings, its left edge as a flag, or all its edges. Threads take `top` and `edges`.
        Layout pins: Pins = Pins::Top;
        /// How many spans there are between rings.
        Layout rings: u32 = 14 => [2, 200];
        /// How far a fabric's corners, rings or edges are drawn together, which leaves cloth to sag and pleat.
        Live gather: f64 = 0.4 => [0.0, 1.0];
        /// The colour of a fabric. With `none` there is only the ink.
        Live colour: Fill = Fill(Some(Colour::hex(0x8a1719)));
        /// Whether cells, forces and reaches grow with a fitted cloth, so that it moves alike on any canvas.
        Layout proportional: bool = false;
        /// Cells across. 0 fits as many as `width` allows.
        Layout columns: u32 = 88 => [0, limits::CLOTH_SIDE];
        /// Cells down. 0 fits as many as `height` allows.
        Layout rows: u32 = 40 => [0, limits::CLOTH_SIDE];
        /// The share of the canvas's width that a fitted cloth takes.
        Layout width: f64 = 1.0 => [0.05, 2.0];
        /// The share of the canvas's height that a fitted cloth takes.
        Layout height: f64 = 1.0 => [0.05, 2.0];
        /// A fitted cloth widens to this many columns where the canvas has room, as on a portrait screen.
        Layout least_columns: u32 = 1 => [1, limits::CLOTH_SIDE];
        /// A fitted cloth lengthens to this many rows where the canvas has room.
        Layout least_rows: u32 = 1 => [1, limits::CLOTH_SIDE];
        /// Whether a cloth shrinks to keep its words in view, and a puzzle's letters on one page.
        Layout shrink: bool = true;
        /// Where the cloth's centre lies, from the canvas's left (0) to its right (1).
        Live x: f64 = 0.5 => [-1.0, 2.0];
        /// Where the cloth's centre lies, from the canvas's top (0) to its bottom (1).
        Live y: f64 = 0.5 => [-1.0, 2.0];
        /// The distance between columns, in pixels.
        Layout cell_width: f64 = 1080.0 / 87.0 => [2.0, 400.0];
        /// The length of a link down, in pixels. It grows for scripts that need taller rows.
        Layout cell_height: f64 = 480.0 / 39.0 => [2.0, 400.0];
        /// Gravity, in pixels per step per step.
        Live gravity: f64 = 0.18 => [0.0, 5.0];
        /// The share of its speed that a particle keeps in each step.
        Live damping: f64 = 0.99 => [0.0, 0.999];
        /// Relaxation passes in each step. More is stiffer.
        Live passes: u32 = 10 => [1, 40];
        /// The shortest a link down may be, in cells.
        Live down_least: f64 = 0.02 => [0.0, 1.0];
        /// The longest a link down may be, in cells. The cloth hangs at this length.
        Layout down_most: f64 = 1.1 => [1.0, 4.0];
        /// The shortest a link across may be, in cells.
        Live across_least: f64 = 0.6 => [0.0, 1.0];
        /// The longest a link across may be, in cells.
        Live across_most: f64 = 4.0 => [1.0, 20.0];
        /// How far a moving pointer pushes, in pixels.
        Live push_radius: f64 = 6000f64.sqrt() => [2.0, 2000.0];
        /// How hard a moving pointer pushes.
        Live push_strength: f64 = 4.2 => [0.0, 50.0];
        /// How near a press must be to grab a particle, in pixels. 0 turns grabbing off.
        Live grab_radius: f64 = 20.0 => [0.0, 500.0];
        /// The share of its energy that a particle keeps in each step.
        Live energy_keep: f64 = 0.92 => [0.0, 0.999];
        /// The energy that a particle gains for each pixel that it moves.
        Live energy_gain: f64 = 0.18 => [0.0, 10.0];
    }

    /// What a fabric is made of. Threads ignore it.
    fabric: Fabric {
        /// How strong its highlights are: high for silk, and 0 for cotton.
        Live sheen: f64 = 0.85 => [0.0, 1.0];
        /// How narrow its highlights are.
        Live gloss: f64 = 0.5 => [0.0, 1.0];
        /// How much it resists small folds: low for silk, and 1 for paper.
        Live stiffness: f64 = 0.2 => [0.0, 1.0];
        /// Its surface, close up.
        Layout texture: Texture = Texture::Smooth;
        /// How strongly a woven or paper texture shows.
        Live grain: f64 = 0.4 => [0.0, 1.0];
        /// The colour of its back. With `none`, the back is like the front.
        Live back: Fill = Fill(None);
        /// How much of the print shows on its back.
        Live through: f64 = 0.2 => [0.0, 1.0];
        /// How far the wind's folds lean from upright, in degrees clockwise.
        Live slant: f64 = 32.0 => [-90.0, 90.0];
        /// The strength of small folds, beside the large ones.
        Live ripple: f64 = 0.7 => [0.0, 2.0];
        /// How far above its middle the eye stands, in lengths of its longer side. Away from 0, folds bend the lines more.
        Live viewpoint: f64 = 0.35 => [-1.0, 1.0];
    }

    /// The light on a fabric, and its shadow. Threads ignore it.
    light: Light {
        /// Where it comes from, in degrees clockwise from the top.
        Live angle: f64 = 305.0 => [-360.0, 720.0];
        /// How squarely it faces the cloth, in degrees. A low light rakes across the folds.
        Live height: f64 = 34.0 => [15.0, 90.0];
        /// Its colour.
        Live colour: Colour = Colour::WHITE;
        /// How much it shades the folds. With 0 the light is flat, and every colour is as it was given.
        Live strength: f64 = 1.0 => [0.0, 1.0];
        /// The opacity of the shadow on what lies behind.
        Live shadow: f64 = 0.0 => [0.0, 1.0];
        /// The width of the shadow's soft edge, in pixels.
        Live shadow_softness: f64 = 90.0 => [40.0, 600.0];
        /// How far the fabric hangs in front of its shadow, in pixels.
        Live shadow_distance: f64 = 50.0 => [0.0, 600.0];
    }

    /// How the field blows the cloth.
    wind: Wind {
        /// The force of the field's flow, in pixels per step per step. A cloth over 760 px long gets less in proportion.
        Live strength: f64 = 0.0 => [0.0, 1.0];
        /// The force of a moving or held pointer's vortex on the cloth, in the same unit.
        Live vortex: f64 = 0.0 => [0.0, 1.0];
        /// How much gusts swell and drop the wind.
        Live gust: f64 = 0.8 => [0.0, 4.0];
        /// The distance between gusts, in pixels.
        Live gust_length: f64 = 1100.0 => [50.0, 20000.0];
        /// How fast gusts cross the cloth, in pixels a second.
        Live gust_speed: f64 = 200.0 => [0.0, 5000.0];
        /// Whether the wind drops near the sides of the canvas, so that it blows no word out of view.
        Live shelter: bool = true;
    }

    /// The words on the cloth.
    text: Text {
        /// The words themselves. With neither this nor `file`, the cloth shows a built-in text, unless it has blocks.
        Layout words: String = String::new();
        /// A text file, from the show's own folder. SRT, WebVTT and LRC give each line at its time.
        Asset file: String = String::new();
        /// `serif` or `monospace`, which are built in; an installed family, with any style; or a font file. Empty is `monospace`.
        Asset font: String = String::new();
        /// Fonts for the characters that `font` lacks, in order. Any still missing come from the installed fonts.
        #[schemars(length(max = 32))]
        Asset fallback: Vec<String> = Vec::new();
        /// Whether the type is bold, unless `weight` or the font's name says.
        Layout bold: bool = true;
        /// The weight, from 100 for thin to 900 for black. 0 leaves it to `bold`.
        Layout weight: u32 = 0 => [0, 1000];
        /// Whether the type is italic. A font that has no italic is slanted.
        Layout italic: bool = false;
        /// Places on a variable font's axes, such as `{ wdth = 75 }`.
        #[schemars(with = "std::collections::BTreeMap<String, f64>")]
        Layout axes: toml::Table = toml::Table::new();
        /// OpenType features, such as `["smcp", "-liga", "salt=2"]`.
        #[schemars(length(max = 64))]
        Layout features: Vec<String> = Vec::new();
        /// A language tag such as `ja` or `sr`, for its own letter forms. Empty goes by the text, and then the system.
        #[schemars(length(max = 35))]
        Layout language: String = String::new();
        /// `natural` is the font's own, and `grid` gives each letter a cell. `auto` is the grid for a monospaced font.
        Layout spacing: Spacing = Spacing::Auto;
        /// The size of the type, as a multiple of `cloth.cell_height`. On a grid, enlarge the cells instead.
        Layout size: f64 = 1.2 => [0.2, 3.0];
        /// Makes the type as large as its box allows, in place of `size`. The text then hangs once.
        Layout fit: bool = false;
        /// The smallest that `fit` makes the type, in pixels. A text that needs less has several pages.
        Layout least_size: f64 = 12.0 => [2.0, 32768.0];
        /// The largest that `fit` makes the type, in pixels, unless `least_size` is larger.
        Layout greatest_size: f64 = 32768.0 => [2.0, 32768.0];
        /// Room added to each letter, as a share of the type's size.
        Layout tracking: f64 = 0.0 => [-0.25, 2.0];
        /// From one line to the next, as a multiple of the type's size. 0 suits the cloth's rows and the script.
        Layout leading: f64 = 0.0 => [0.0, 10.0];
        /// The left, top, right and bottom of the text, as shares of the cloth.
        #[schemars(inner(range(min = 0.0, max = 1.0)))]
        Layout r#box: [f64; 4] = WHOLE_BOX;
        /// Where a short line lies. `start` is the right for right-to-left text, and the top for vertical text.
        Layout align: Align = Align::Start;
        /// Where a short text lies in its box. For vertical text, `top` is the right.
        Layout valign: Valign = Valign::Middle;
        /// Sets Chinese and Japanese in columns, from the right.
        Layout vertical: bool = false;
        /// Gives each word, or each line, the palette's next colour.
        Layout colour_by: ColourBy = ColourBy::None;
        /// Joins the lines of each paragraph, for prose that was saved with hard line breaks.
        Asset reflow: bool = false;
        /// Whether a text of up to six lines is broken so that they are about as long as each other.
        Layout balance: bool = false;
        /// Whether short text repeats to fill the cloth.
        Layout repeat: bool = true;
        /// The page to open at.
        Layout page: u32 = 1 => [1, 1_000_000];
        /// Seconds on each page of a long text. With 0, only keys and OSC turn pages.
        Live page_time: f64 = 45.0 => [0.0, 86400.0];
        /// Seconds that a page takes to turn.
        Live turn_time: f64 = 2.0 => [0.2, 20.0];
        /// How a page or a timed line gives way to the next. After `drop` or `blow-away`, the next one gathers.
        Layout turn: Turn = Turn::Wipe;
    }

    /// How the cloth's glyphs look, at rest and in motion.
    ink: Ink {
        /// The colour of the glyphs.
        Live colour: Colour = Colour::WHITE;
        /// The colour of their left fringe.
        Live left_colour: Colour = Colour::hex(0xff3737);
        /// The colour of their right fringe.
        Live right_colour: Colour = Colour::hex(0x3cdce6);
        /// How far the fringes lie from a resting glyph, in pixels.
        Layout split: f64 = 0.5 => [0.0, 8.0];
        /// How far they lie from a glyph at the highest level.
        Layout bright_split: f64 = 1.0 => [0.0, 8.0];
        /// The opacity of resting glyphs.
        Live rest_opacity: f64 = 0.62 => [0.0, 1.0];
        /// The opacity of glyphs at the middle level.
        Live stirred_opacity: f64 = 0.84 => [0.0, 1.0];
        /// The opacity of glyphs at the highest level.
        Live bright_opacity: f64 = 1.0 => [0.0, 1.0];
        /// The energy that lifts a glyph to the middle level.
        Live stirred_above: f64 = 1.0 => [0.01, 1000.0];
        /// The energy that lifts a glyph to the highest level.
        Live bright_above: f64 = 3.0 => [0.01, 1000.0];
        /// Whether a glyph brightens gradually as it moves. If not, it jumps between three levels.
        Layout smooth: bool = true;
        /// The width of the glow at the highest level, in pixels.
        Layout glow: f64 = 4.0 => [0.0, 20.0];
        /// The colour of the glow.
        Live glow_colour: Colour = Colour::hex(0xdcebff);
    }

    /// The breathing mark between the field and the cloth.
    mark: Mark {
        /// Whether the mark is drawn.
        Layout enabled: bool = true;
        /// A short text to be the mark.
        #[schemars(length(max = 64))]
        Layout text: String = String::new();
        /// A sentence whose sigil is the mark, in place of `text`.
        #[schemars(length(max = 1000))]
        Layout intent: String = String::new();
        /// An SVG, PNG or JPEG to be the mark, in place of `text` or `intent`. It keeps its own colours.
        Asset image: String = String::new();
        /// How the sigil is made.
        Layout method: sigil::Method = sigil::Method::default();
        /// Whether the sigil uses reflection.
        Layout reflect: bool = false;
        /// Whether the sigil is one unbroken path.
        Layout join: bool = false;
        /// The sigil's stroke, as a share of its size.
        Layout stroke: f64 = 0.035 => [0.001, 0.2];
        /// The font of `text`: an installed family or a font file. Empty is the built-in one.
        Asset font: String = String::new();
        /// The mark's size, as a share of the cloth, or of the canvas if there is no cloth.
        Layout size: f64 = 0.9 => [0.05, 1.5];
        /// Where its centre lies, from the left (0) to the right (1) of the cloth, or of the canvas if there is no cloth.
        Live x: f64 = 0.5 => [-1.0, 2.0];
        /// Where its centre lies, from the top (0) to the bottom (1).
        Live y: f64 = 0.5 => [-1.0, 2.0];
        /// The mark's colour.
        Live colour: Colour = Colour(sigil::COLOUR);
        /// Its opacity at the top of a breath.
        Live opacity: f64 = 0.38 => [0.0, 1.0];
        /// The pace of its breath, in radians a second. It breathes once every π.
        Live breath: f64 = 1.55 => [0.0, 6.0];
        /// The share of its opacity that comes and goes with a breath.
        Live breath_opacity: f64 = 0.15 => [0.0, 1.0];
        /// How much it grows with a breath.
        Live breath_growth: f64 = 0.015 => [0.0, 0.5];
        /// Where the wheel starts, from 0 to 1.
        Live scroll: f64 = 0.0 => [0.0, 1.0];
        /// How far the wheel lifts it, in pixels.
        Live scroll_lift: f64 = 36.0 => [-2000.0, 2000.0];
        /// The share of its opacity that the wheel takes away.
        Live scroll_fade: f64 = 0.6 => [0.0, 1.0];
        /// How far it leans toward the pointer, in pixels.
        Live lean: f64 = 6.0 => [0.0, 200.0];
        /// How far it tilts toward the pointer, in degrees.
        Live tilt: f64 = 2.0 => [0.0, 20.0];
        /// How far its fringes lie from it, in pixels. They take the ink's fringe colours.
        Live split: f64 = 2.0 => [0.0, 50.0];
        /// How far they lie under a pointer.
        Live hover_split: f64 = 4.0 => [0.0, 50.0];
        /// The fringes' opacity, as a share of the mark's.
        Live split_opacity: f64 = 0.28 => [0.0, 1.0];
    }

    /// The hidden message. `glyphloom hide` writes the positions and the seals.
    secret: Secret {
        /// Where the message's letters lie in the text.
        Layout positions: Vec<u32> = Vec::new();
        /// The SHA-256 of the message.
        Layout seal: String = String::new();
        /// The SHA-256 of the text that the positions belong to.
        Layout text_seal: String = String::new();
        /// A line that a window shows while a visitor is there and the puzzle is unsolved.
        #[schemars(length(max = 200))]
        Layout hint: String = "A message is hidden here. Hover to find its letters, then type it.".into();
        /// What comes before the answer that a visitor is typing.
        #[schemars(length(max = 200))]
        Layout prompt: String = "›".into();
        /// The reply to a right answer.
        #[schemars(length(max = 200))]
        Layout right: String = "That is the message.".into();
        /// The reply to a wrong one.
        #[schemars(length(max = 200))]
        Layout wrong: String = "That is not the message.".into();
        /// The size of the hint, the answer, the tray and the keys, in pixels. They are in the text's font and colour.
        Live size: f64 = 22.0 => [8.0, 96.0];
        /// Whether the letters that a visitor has found stay in a tray.
        Live tray: bool = true;
        /// When keys are on the screen: after a touch, always or never.
        Layout keys: ShowKeys = ShowKeys::Touch;
        /// The colour of revealed letters.
        Live colour: Colour = Colour::hex(0x00f0ff);
        /// Hover zones across the cloth.
        Layout zones_across: u32 = 4 => [1, 8];
        /// Hover zones down the cloth.
        Layout zones_down: u32 = 3 => [1, 8];
        /// Seconds that a zone takes to fade once the pointer has left.
        Live fade: f64 = 1.2 => [0.1, 60.0];
        /// Seconds that a still pointer keeps its zone lit.
        Live hover_time: f64 = 60.0 => [0.5, 3600.0];
        /// Seconds that the message stays lit after a right answer. With 0 it stays for good.
        Live solved_time: f64 = 60.0 => [0.0, 86400.0];
    }

    /// How TUIO and OSC positions map onto the canvas.
    tracker: Tracker {
        /// Mirrors left and right.
        Live flip_x: bool = false;
        /// Mirrors top and bottom.
        Live flip_y: bool = false;
        /// Exchanges the two axes.
        Live swap_axes: bool = false;
        /// The left, top, right and bottom of the part of the tracker's range that covers the canvas.
        #[schemars(inner(range(min = -1.0, max = 2.0)))]
        Live crop: [f64; 4] = [0.0, 0.0, 1.0, 1.0];
        /// Whether a TUIO contact presses, or only hovers.
        Live touch_presses: bool = true;
    }
}

impl Settings {
    pub fn is_motion_reduced(&self) -> bool {
        self.reduced_motion == Some(true)
    }
}
