// The layouts and constants that both engines share. The build turns them into Rust.
// Lengths are logical pixels and times are steps, unless a field says otherwise.

const POINTER_SLOTS: u32 = 32u;
// The most that every adapter allows. The limits on cells, packets and particles then fit one row of workgroups.
const WORKGROUP: u32 = 256u;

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
    // The wind repeats beyond this, mirrored.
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

// A cell holds its tile in the low bits, and above them its opacity as a fraction of 2 to the power of ALPHA_BITS.
const TILE_BITS: u32 = 8u;
const ALPHA_BITS: u32 = 16u;

fn pack_cell(tile: u32, alpha: f32) -> u32 {
    return (u32(alpha * f32(1u << ALPHA_BITS)) << TILE_BITS) | tile;
}

fn cell_tile(cell: u32) -> u32 {
    return cell % (1u << TILE_BITS);
}

// Painting uses the opacity in 256ths.
fn cell_level(cell: u32) -> u32 {
    return cell >> (TILE_BITS + ALPHA_BITS - 8u);
}

// A trail is `heat * HEAT_ONE << 4 | digit`.
const HEAT_ONE: f32 = 1032192.0;
// A packet lights its cell with one of this many levels of heat, each `1 << HEAT_SHIFT` apart.
const HEAT_LEVELS: u32 = 63u;
const HEAT_SHIFT: u32 = 14u;
const TAN_EIGHTH: f32 = 0.41421356;
// A packet's life is dimmed for this share at each end: 2 in 25.
const FADE_PARTS: u32 = 2u;
const LIFE_PARTS: u32 = 25u;
// How many lives a spring stays in one place.
const SPRING_LIVES: u32 = 4u;

struct Field {
    cell: vec2f,
    size: vec2f,
    grid: vec2u,
    // Where pointers are measured from.
    inset: vec2f,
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
    // Unless it is zero, trails show this many digits in turn, across and down.
    word_length: u32,
    padding: u32,
    more_padding: vec2u,
}

struct Packet {
    at: vec2f,
    digit: u32,
    padding: u32,
}

const PINNED_LEFT: u32 = 1u;
const PINNED_ROUND: u32 = 2u;

// Positions on the cloth are measured from where its first particle would be if it were flat. Depth is toward the eye.
struct Cloth {
    origin: vec2f,
    cell: vec2f,
    grid: vec2u,
    down_band: vec2f,
    across_band: vec2f,
    // How far left and right the wind may blow a particle.
    room: vec2f,
    // The share of the way to the middle that the pins are drawn, on each axis.
    gather: vec2f,
    // A gust is a band of this force, which lies where `dot(resting, blast_slope)` is within 1 of `blast_front`.
    blast: vec2f,
    blast_slope: vec2f,
    gravity: f32,
    // A steady pull to the right, which flies a flag.
    stream: f32,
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
    // Levels of nearness to a squared pixel.
    grab_levels: f32,
    // Neighbours that draw apart by more than this in a step are parting.
    parting: f32,
    // The strongest sideways wind, for each pixel of room.
    shelter: f32,
    // Columns from one pin to the next along the top, or zero; and which sides are pinned too.
    pin_spacing: u32,
    pinned_sides: u32,
    has_depth: u32,
    blast_front: f32,
}

// What only a fabric needs, to move and to be posed.
struct Fabric {
    eye: vec3f,
    stiffness: f32,
    // The way to the light.
    light: vec3f,
    // The depth of the pleats between rings or corners.
    pleat: f32,
    // Two waves cross it. Each has its turns per pixel, its phase, and its turns per step.
    swell: vec2f,
    ripple: vec2f,
    phases: vec2f,
    paces: vec2f,
    // The force of each, which grows along this slope from the pins to the free edge.
    billow: vec2f,
    growth: vec2f,
    // Particles to a texel of the print.
    per_texel: vec2f,
    // A particle looks this many particles toward the light for a fold that shades it, and this weighs their rise.
    horizon_step: vec2i,
    horizon_gain: vec2f,
    // How far from home the wind may take it before it counts as having strayed.
    roaming: f32,
    // 0 for flat light.
    contrast: f32,
    // How much bright folds are held back, so that a pale cloth does not burn out.
    shoulder: f32,
    gloss: f32,
    // The strength of a second light, which glances off the far sides of folds.
    rim: f32,
    // How much more firmly the pleats are held at the top. They are let go toward the hem.
    heading: f32,
}

// The share of its way home that a fabric is pulled in a step, sideways and in depth. It is what unfolds it.
const MEMORY: f32 = 0.0005;
const DEPTH_MEMORY: f32 = 0.002;
// Swags in a drop as long as the cloth is wide.
const SWAGS: f32 = 6.5;
// Cloth that has strayed rises toward the eye by this share of the way, and is held there this much more firmly.
const RISE: f32 = 0.5;
const RISEN_MEMORY: f32 = 0.012;
// In drawing, it counts as nearer still by this many times the way, so layers that have passed through each other
// keep their order.
const PRECEDENCE: f32 = 2.0;
// Air holds a sheet back, along its face and more so across it.
const AIR: f32 = 0.978;
const DEPTH_AIR: f32 = 0.96;
// The stiffness of a fabric where it is about to crumple. A step cannot apply more than an eighth and stay stable.
const STIFFEST: f32 = 0.1;
// How uneven it is by then, in cells.
const CRUMPLE: f32 = 0.14;
// The longest that a diagonal may be, as a multiple of its length at rest.
const SHEAR: f32 = 1.05;
// A gust presses on a fabric this many times as hard as it drags.
const BLAST_PRESSURE: f32 = 30.0;
// The share of a press that goes sideways.
const PRESS_SPREAD: f32 = 0.1;
// A held particle goes this share of the way to its height in a step.
const LIFT_EASE: f32 = 0.2;
// Nothing is seen from nearer than this share of the eye's distance.
const NEAREST: f32 = 0.25;
// The light that reaches everywhere, how far light wraps round a fold, and how much of it another fold can block.
const AMBIENT: f32 = 0.06;
const WRAP: f32 = 0.35;
const BLOCKED: f32 = 0.75;
// A highlight is this share as sharp down the cloth as across it.
const GLOSS_DOWN: f32 = 0.6;
// How much the light falls off across the cloth, away from its source.
const POOL: f32 = 0.3;
// The share of its shading that ink is spared, for each unit that it is lighter than the cloth.
const INK_RELIEF: f32 = 0.45;
// The dullness that ink adds, for each unit that a channel is darker than the cloth's. A highlight would wash it out.
const INK_DULLNESS: f32 = 1.5;

// A corner of the quads that a fabric is drawn as, in device pixels.
struct Vertex {
    at: vec2f,
    // The greater hides the less.
    depth: f32,
    // The highlight is `1 / (dullness + glint * glint)`, squared.
    glint: f32,
    dullness: f32,
    // The light on its front and on its back, where 1 shows the colours as they are.
    shade: f32,
    back_shade: f32,
    // Positive where the eye sees its front.
    facing: f32,
}

// Both renderers round a vertex to this fraction of a pixel.
const SUBPIXELS: f32 = 64.0;
// A fringe lies this far in front of its edge, so that its own cloth does not hide it.
const FRINGE_LIFT: f32 = 2.0;
// A tile of the print is a quad's texels, and this many more on each side for the filter to reach.
const APRON: u32 = 4u;
const MOST_TAPS: f32 = 8.0;
// A tile that is all ink. It is every print's first.
const SOLID: u32 = 0u;

// The plates that are printed on one quad, and the share of it that they cover.
struct Swatch {
    first: u32,
    end: u32,
    cover: f32,
}

// A tile of coverage, and which paint it takes.
struct Plate {
    tile: u32,
    paint: u32,
}

struct Paint {
    // Premultiplied RGBA.
    colour: vec4f,
    // 1 if it stays while a page turns.
    stays: f32,
    padding: u32,
    more_padding: vec2u,
}

// The shadow is a coarse grid over the canvas, with a margin for its blur. A whole cell of it holds SHADOW_ONE.
const SHADOW_SIDE: u32 = 192u;
const SHADOW_MARGIN: u32 = 4u;
const SHADOW_ONE: f32 = 65536.0;
// It fills the dips that are left between the quads that fall on a cell.
const SHADOW_GAIN: f32 = 1.25;

// How a fabric is painted. Lengths are device pixels, which at rest are the print's texels.
struct Finish {
    // Both are clear for a fabric of no colour.
    front: vec4f,
    back: vec4f,
    // Each channel is multiplied by `shade * (linear + square * shade)`.
    linear: vec4f,
    square: vec4f,
    sheen: vec4f,
    size: vec2f,
    quads: vec2u,
    veil_slope: vec2f,
    // How far the shadow falls for each logical pixel of height above the wall.
    shadow_fall: vec2f,
    shadow_grid: vec2u,
    veil: f32,
    // A quad's side.
    side: u32,
    // How much of the print shows on the back.
    through: f32,
    per_depth: f32,
    per_shadow_cell: f32,
    shadow_opacity: f32,
    // How far behind the fabric the wall is, in logical pixels.
    wall: f32,
    brightness: f32,
    padding: vec2u,
}

// A thread relaxes a patch of this many particles a side.
const PATCH: u32 = 4u;
// Fewer threads relax a fabric together, so that its third coordinate fits in workgroup memory.
const FABRIC_WORKGROUP: u32 = 192u;

// One dispatch of relaxation, and how its tiles lie on the cloth.
struct Round {
    // In a tile, and in the cloth.
    patches: vec2u,
    tiles: vec2u,
    // Particles from one tile to the next, and those that it gives up at each edge that it shares.
    stride: vec2u,
    halo: u32,
    passes: u32,
    // Where in the positions the round reads and writes its copy of the cloth.
    source: u32,
    destination: u32,
    number: u32,
    padding: u32,
}

// The push's smoothstep runs from the squared radius down to minus a third of it.
const PUSH_SPAN: f32 = 1.3333333;
// The shares of a tether's slack, and of a pin's distance from the rail, that are left after a step.
const SLACK_KEEP: f32 = 0.95;
const RAIL_KEEP: f32 = 0.8;
// Below this, slack and distance from the rail are zero.
const SETTLED: f32 = 0.001;
// A bid for a grab is `nearness << PARTICLE_BITS | particle`, with nearness from 1 to NEARNESS_LEVELS.
const PARTICLE_BITS: u32 = 22u;
const PARTICLE_MASK: u32 = (1u << PARTICLE_BITS) - 1u;
const NEARNESS_LEVELS: u32 = 1023u;

struct Motion {
    previous: vec2f,
    energy: f32,
    previous_depth: f32,
}

// How far a particle ends a loop from where it began.
struct Miss {
    place: vec2f,
    energy: f32,
    depth: f32,
}

// How a simulation's earlier shape maps onto its new one.
struct Carry {
    grid: vec2u,
    pitch: vec2f,
    canvas_stretch: vec2f,
    // Multiplies each particle's distance from rest. With zero, the cloth starts at rest.
    stretch: f32,
    kept_packets: u32,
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

// A glyph's traits. Unless it has the first, it has a tile for each level of energy.
const TRAIT_ONE_TILE: u32 = 1u;
// Its one tile is at full brightness, and is dimmed at rest.
const TRAIT_DIMS: u32 = 2u;
// It stays while a page turns.
const TRAIT_STAYS: u32 = 4u;

struct Glyph {
    // In device pixels. It puts the resting glyph on the pixel grid.
    nudge: vec2f,
    // Its place on the mesh, which may be between particles or beyond the last.
    column: f32,
    row: f32,
    tile: u32,
    role: u32,
    traits: u32,
    // It leans with the link that it is on, and this many more above and below.
    span: u32,
}

struct Ink {
    // A glyph's level is `(energy - levels.x) * levels.y`, up to `top_level`.
    levels: vec2f,
    // A glyph shows by `veil + dot(veil_slope, (column, row))`, which sweeps a page away.
    veil_slope: vec2f,
    veil: f32,
    scale: f32,
    // How far the frame lies from the previous step to the latest.
    between: f32,
    opacity: f32,
    // Moves every glyph, in device pixels.
    shift: vec2f,
    // The share of each particle's miss that a loop has taken off so far.
    closing: f32,
    top_level: f32,
    // The opacity at rest of a glyph that dims.
    dimmed: f32,
    padding: u32,
    more_padding: vec2u,
    zones: array<vec4f, 16>,
}

// An entrance or an exit. A part of the cloth is `front - dot(slope, (column, row))` of the way gone.
struct Flight {
    // Where it is by the end.
    reach: vec2f,
    slope: vec2f,
    // A fabric may be rolled up along this axis, beyond the length that is unrolled.
    unroll: vec2f,
    unrolled: f32,
    radius: f32,
    front: f32,
    flutter: f32,
    // Each letter is later by up to this much, strays by up to this far, and turns.
    chance: f32,
    scatter: f32,
    spin: f32,
    // Letters with these traits stay.
    spared: u32,
    is_on: u32,
    padding: u32,
}

struct Params {
    flow: Flow,
    field: Field,
    cloth: Cloth,
    fabric: Fabric,
    finish: Finish,
    flight: Flight,
    ink: Ink,
    pointers: array<Pointer, POINTER_SLOTS>,
    pointer_count: u32,
    glyph_count: u32,
    // The GPU engine sets these: what each dispatch adds to the ledger, and whether packets read a chart of the flow.
    serial: u32,
    charted: u32,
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
