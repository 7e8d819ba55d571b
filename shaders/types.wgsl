// The layouts and constants that both engines share. The build turns them into Rust.
// Lengths are logical pixels and times are steps, unless a field says otherwise.

const POINTER_SLOTS: u32 = 32u;
const WORKGROUP: u32 = 64u;
// Workgroups in a row of a dispatch. Rows are stacked, because one dimension stops at 65,535.
const WORKGROUP_ROW: u32 = 1024u;

const GRIP_NONE: u32 = 0u;
const GRIP_PRESS: u32 = 1u;
const GRIP_HOLD: u32 = 2u;

struct Pointer {
    at: vec2f,
    // The smoothed position, where the vortex is.
    centre: vec2f,
    wind: vec2f,
    swirl: f32,
    radial: f32,
    push: f32,
    // How much of the vortex reaches the cloth.
    blow: f32,
    grip: u32,
    slot: u32,
}

// A window of hashed lattice points, in rows, and where the canvas lies on it.
struct NoiseLayer {
    offset: vec2f,
    grid: vec2u,
    frequency: f32,
    start: u32,
    padding: vec2u,
}

// A pointer's terms end where its falloff is 2 to this power.
const FALLOFF_END: f32 = -24.0;

struct Flow {
    coarse: NoiseLayer,
    fine: NoiseLayer,
    // The area that the lattice covers.
    extent: vec2f,
    // Angles are in turns.
    rotation: f32,
    turns: f32,
    fine_share: f32,
    least: f32,
    gain: f32,
    // The base-2 logarithm of the falloff, per squared pixel.
    falloff: f32,
}

// Where each run of tiles starts among the field's.
const TILE_CALM: u32 = 0u;
const TILE_LINE: u32 = 1u;
const TILE_STRONG: u32 = 5u;
const TILE_HOT: u32 = 9u;
const TILE_TRAIL: u32 = 17u;
const TILE_HEAD: u32 = 33u;
const TILE_COUNT: u32 = 49u;
const TILES_ACROSS: u32 = 7u;

// A cell is `alpha * ALPHA_ONE << 8 | tile`. A trail is `heat * HEAT_ONE << 4 | digit`.
const ALPHA_ONE: f32 = 65536.0;
const HEAT_ONE: f32 = 1032192.0;
// A packet lights its cell with one of this many levels of heat, each `1 << HEAT_SHIFT` apart.
const HEAT_LEVELS: f32 = 63.0;
const HEAT_SHIFT: u32 = 14u;
const TAN_EIGHTH: f32 = 0.41421356;
// A packet's life is dimmed for this share at each end.
const FADE_SHARE: f32 = 0.08;
// How many lives a spring stays in one place.
const SPRING_LIVES: u32 = 4u;

struct Field {
    cell: vec2f,
    size: vec2f,
    grid: vec2u,
    shade_centre: vec2f,
    shade_reach: vec2f,
    // Each alpha rule is a base and a gain, or a gain and a ceiling.
    line_alpha: vec2f,
    hot_alpha: vec2f,
    trail_alpha: vec2f,
    line_ceiling: f32,
    calm_alpha: f32,
    calm_below: f32,
    strong_above: f32,
    hot_above: f32,
    trail_above: f32,
    head_above: f32,
    opacity: f32,
    shade: f32,
    shade_sharpness: f32,
    // Cells from one row to the next in memory.
    stride: u32,
    hot_count: u32,
    hot_step: u32,
    digit_count: u32,
    digit_change: f32,
    packets: u32,
    speed: f32,
    cooling: u32,
    // Zero when packets live for ever.
    life: u32,
    age: u32,
    generation: u32,
    generations: u32,
    springs: u32,
    seed: u32,
    tick: u32,
    // In a loop shorter than a life, this many packets in a row are one packet on successive laps.
    copies: u32,
    padding: vec2u,
}

struct Packet {
    at: vec2f,
    digit: u32,
    padding: u32,
}

// Positions on the cloth are measured from its first pin.
struct Cloth {
    origin: vec2f,
    cell: vec2f,
    grid: vec2u,
    down_band: vec2f,
    across_band: vec2f,
    gravity: f32,
    damping: f32,
    // The distance between rows at rest.
    tether: f32,
    push_radius_squared: f32,
    push_strength: f32,
    grab_radius_squared: f32,
    energy_keep: f32,
    energy_gain: f32,
    wind: f32,
    wind_vortex: f32,
    gust: f32,
    gust_frequency: f32,
    gust_phase: f32,
    passes: u32,
}

// The push's smoothstep runs from the squared radius down to minus a third of it.
const PUSH_SPAN: f32 = 1.3333333;
// The shares of a tether's slack, and of a pin's distance from the rail, that are left after a step.
const SLACK_KEEP: f32 = 0.95;
const RAIL_KEEP: f32 = 0.8;
// Neighbours that draw apart by more than this in a step are parting.
const PARTING: f32 = 1.0;
// Below this, slack and distance from the rail are zero.
const SETTLED: f32 = 0.001;
// A bid for a grab is `nearness << PARTICLE_BITS | particle`, with nearness from 1 to NEARNESS_LEVELS.
const PARTICLE_BITS: u32 = 22u;
const NEARNESS_LEVELS: f32 = 1023.0;

struct Motion {
    previous: vec2f,
    energy: f32,
    // 1 if links move the particle, 0 if it is pinned or held.
    mobility: f32,
}

// Each slot's winning bid, or zero, and how far the tethers give.
struct Holds {
    bids: array<atomic<u32>, POINTER_SLOTS>,
    slack: f32,
}

const ZONES: u32 = 64u;
// A glyph's role is zero, or its zone with one of these.
const ROLE_COVER: u32 = 64u;
const ROLE_SECRET: u32 = 128u;

struct Glyph {
    // In device pixels. It puts the resting glyph on the pixel grid.
    nudge: vec2f,
    // A column between two particles lies on the line between them.
    column: f32,
    row: u32,
    // The first of three tiles, one for each level of energy. A secret has just one.
    tile: u32,
    role: u32,
}

struct Ink {
    levels: vec2f,
    // A glyph shows by `veil.x + veil.y * row + veil_across * column`, which sweeps a page away.
    veil: vec2f,
    veil_across: f32,
    scale: f32,
    // How far the frame lies from the previous step to the latest.
    between: f32,
    opacity: f32,
    zones: array<vec4f, 16>,
}

struct Params {
    flow: Flow,
    field: Field,
    cloth: Cloth,
    ink: Ink,
    pointers: array<Pointer, POINTER_SLOTS>,
    pointer_count: u32,
    glyph_count: u32,
    padding: vec2u,
}

// In device pixels. The axis is where the tile's x axis points, and is at least 1 long.
struct Stamp {
    centre: vec2f,
    axis: vec2f,
    tile: u32,
    // Premultiplied 0xAARRGGBB, like every pixel.
    tint: u32,
}

// Both renderers round a sample's place to this fraction of a texel.
const SUBTEXELS: f32 = 256.0;
