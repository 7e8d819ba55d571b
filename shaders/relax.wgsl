// Relaxation of the links, several passes to a dispatch. Twin of src/engine/cpu/relax.rs.
//
// A pass is two sweeps. The even sweep relaxes the 2x2 blocks that start on even columns and rows, and the odd sweep
// those that start on odd ones. A thread keeps a patch of four blocks in registers. Between sweeps the patch moves one
// particle up and left, or back, and only the seven particles that change hands go through workgroup memory:
//
//     o o o o .      o  in the patch for odd sweeps only
//     o # # # e      e  for even sweeps only
//     o # # # e      #  for both
//     o # # # e
//     . e e e e      The whole 5x5 is the thread's window.
//
// A workgroup's patches make a tile. Each sweep spoils one more line along the edges that a tile shares with another,
// so tiles overlap by a halo and store only what lies inside it. Keeping the whole tile in workgroup memory was
// rejected: 16 KiB would hold half as many particles, and every sweep would read and write them all.

// A block's columns are its top left, top right, bottom left and bottom right particles.
struct Blocks {
    nw: Block,
    ne: Block,
    sw: Block,
    se: Block,
}

struct Window {
    // The index of its top left particle, which wraps where that lies outside the cloth.
    first: u32,
    // Bit `row * 5 + column` is set for each particle that exists, and for each that links may move.
    present: u32,
    mobile: u32,
}

const FIRST_ROW: u32 = 0x1fu;
const FIRST_COLUMN: u32 = 0x108421u;

fn window_at(corner: vec2u) -> Window {
    let grid = params.cloth.grid;
    var columns = 0u;
    var rows = 0u;
    var pins = 0u;
    for (var line = 0u; line < 5u; line++) {
        // Column or row -1 wraps round to a large number, and so lies outside.
        let inside = corner + line < grid;
        columns |= u32(inside.x) << line;
        rows |= u32(inside.y) << (line * 5u);
        // The window's first row is the one above the cloth wherever it holds the top row.
        pins |= u32(corner.y + 1u == 0u && has_top_pin(corner.x + line)) << (line + 5u);
        pins |= (u32(is_pinned_column(corner.x + line)) * FIRST_COLUMN) << line;
        pins |= (u32(is_pinned_row(corner.y + line)) * FIRST_ROW) << (line * 5u);
    }
    var mobile = (columns * rows) & ~pins;
    for (var index = 0u; index < params.pointer_count; index++) {
        let particle = held_by(params.pointers[index]);
        if particle != NO_PARTICLE {
            let place = vec2u(particle % grid.x, particle / grid.x) - corner;
            mobile &= ~(u32(all(place < vec2u(5u))) << (place.y * 5u + place.x));
        }
    }
    return Window(corner.y * grid.x + corner.x, columns * rows, mobile);
}

fn block_particles(window: Window, place: vec2u) -> vec4u {
    let columns = params.cloth.grid.x;
    return window.first + place.y * columns + place.x + vec4u(0u, 1u, columns, columns + 1u);
}

fn block_flags(mask: u32, place: vec2u) -> vec4<bool> {
    return (vec4u(mask >> (place.y * 5u + place.x)) & vec4u(1u, 2u, 32u, 64u)) != vec4u(0u);
}

fn load_block(window: Window, place: vec2u) -> Block {
    let at = relax_round.source + select(vec4u(0u), block_particles(window, place), block_flags(window.present, place));
    return Block(positions[at.x], positions[at.y], positions[at.z], positions[at.w]);
}

fn store_block(block: Block, window: Window, place: vec2u, owned: u32) {
    let at = relax_round.destination + block_particles(window, place);
    let stored = block_flags(window.present & owned, place);
    if stored.x {
        positions[at.x] = block[0];
    }
    if stored.y {
        positions[at.y] = block[1];
    }
    if stored.z {
        positions[at.z] = block[2];
    }
    if stored.w {
        positions[at.w] = block[3];
    }
}

// Half of what brings a link back into its band.
fn correction(link: Position, band: vec2f) -> Position {
    let squared = dot(link, link);
    if squared == 0.0 || (squared >= band.x * band.x && squared <= band.y * band.y) {
        return Position(0.0);
    }
    if has_depth {
        // Nearly every link of a fabric is at the edge of its band, where this is as good and needs no square root.
        let wanted = clamp(squared, band.x * band.x, band.y * band.y);
        return link * (wanted / (squared + wanted) - 0.5);
    }
    let span = sqrt(squared);
    return link * ((clamp(span, band.x, band.y) - span) / span * 0.5);
}

// Threads that have swapped are free to pass each other again, and are not hurried while they part: that push
// would keep a glyph on the hem whirling for ever.
fn across_correction(link: Position, left: u32) -> Position {
    var band = params.cloth.across_band;
    if !has_depth && dot(link, link) < band.x * band.x && any(link != Position(0.0)) {
        let before = motions[left + 1u].previous.x - motions[left].previous.x;
        band.x = select(band.x, 0.0, link.x < 0.0 || link.x - params.cloth.parting > before);
    }
    return correction(link, band);
}

// The diagonals, which keep a fabric from shearing.
fn brace(block: Block, present: vec4f, mobility: vec4f) -> Block {
    let band = vec2f(0.0, length(pitch()) * SHEAR);
    let falling = correction((block[3] - block[0]) * (present.x * present.w), band);
    let rising = correction((block[2] - block[1]) * (present.y * present.z), band);
    return block + Block(-falling * mobility.x, -rising * mobility.y, rising * mobility.z, falling * mobility.w);
}

// Relaxes the links inside a block: down, then across. A link with an end outside the cloth has no length.
fn relax_block(block: Block, window: Window, place: vec2u) -> Block {
    let present = vec4f(block_flags(window.present, place));
    let mobility = vec4f(block_flags(window.mobile, place));
    let particles = select(vec4u(0u), block_particles(window, place), block_flags(window.present, place));
    let left = correction((block[2] - block[0]) * (present.x * present.z), params.cloth.down_band);
    let right = correction((block[3] - block[1]) * (present.y * present.w), params.cloth.down_band);
    let a = block[0] - left * mobility.x;
    let b = block[1] - right * mobility.y;
    let c = block[2] + left * mobility.z;
    let d = block[3] + right * mobility.w;
    let top = across_correction((b - a) * (present.x * present.y), particles.x);
    let bottom = across_correction((d - c) * (present.z * present.w), particles.z);
    let relaxed = Block(a - top * mobility.x, b + top * mobility.y, c - bottom * mobility.z, d + bottom * mobility.w);
    if has_depth {
        return brace(relaxed, present, mobility);
    }
    return relaxed;
}

// `inset` is where the patch starts in its window: 1 for an even sweep, and 0 for an odd one.
fn sweep(blocks: Blocks, window: Window, inset: u32) -> Blocks {
    return Blocks(
        relax_block(blocks.nw, window, inset + vec2u(0u, 0u)),
        relax_block(blocks.ne, window, inset + vec2u(2u, 0u)),
        relax_block(blocks.sw, window, inset + vec2u(0u, 2u)),
        relax_block(blocks.se, window, inset + vec2u(2u, 2u)),
    );
}

// A thread, then those to its left, above it, and both. They wrap round the tile, so that each slot that is given
// has one thread at each end.
fn neighbours(thread: u32) -> vec4u {
    let patches = relax_round.patches;
    let own = vec2u(thread % patches.x, thread / patches.x);
    let before = select(own, patches, own == vec2u(0u)) - 1u;
    let threads = vec4u(own.y, own.y, before.y, before.y) * patches.x + vec4u(own.x, before.x, own.x, before.x);
    return select(vec4u(thread), threads, own.y < patches.y);
}

fn to_odd(even: Blocks, threads: vec4u) -> Blocks {
    give(0u, threads.x, even.ne[1]);
    give(1u, threads.x, even.ne[3]);
    give(2u, threads.x, even.se[1]);
    give(3u, threads.x, even.sw[2]);
    give(4u, threads.x, even.sw[3]);
    give(5u, threads.x, even.se[2]);
    give(6u, threads.x, even.se[3]);
    workgroupBarrier();
    return Blocks(
        Block(take(6u, threads.w), take(3u, threads.z), take(0u, threads.y), even.nw[0]),
        Block(take(4u, threads.z), take(5u, threads.z), even.nw[1], even.ne[0]),
        Block(take(1u, threads.y), even.nw[2], take(2u, threads.y), even.sw[0]),
        Block(even.nw[3], even.ne[2], even.sw[1], even.se[0]),
    );
}

// Each particle goes back through the slot that it came by, so one barrier is enough.
fn to_even(odd: Blocks, threads: vec4u) -> Blocks {
    give(0u, threads.y, odd.nw[2]);
    give(1u, threads.y, odd.sw[0]);
    give(2u, threads.y, odd.sw[2]);
    give(3u, threads.z, odd.nw[1]);
    give(4u, threads.z, odd.ne[0]);
    give(5u, threads.z, odd.ne[1]);
    give(6u, threads.w, odd.nw[0]);
    workgroupBarrier();
    return Blocks(
        Block(odd.nw[3], odd.ne[2], odd.sw[1], odd.se[0]),
        Block(odd.ne[3], take(0u, threads.x), odd.se[1], take(1u, threads.x)),
        Block(odd.sw[3], odd.se[2], take(3u, threads.x), take(4u, threads.x)),
        Block(odd.se[3], take(2u, threads.x), take(5u, threads.x), take(6u, threads.x)),
    );
}

// The bits of a window that lie inside its tile's halo. The cloth's own edges need none.
fn owned_by_tile(corner: vec2u, tile: vec2u) -> u32 {
    let inner = tile * relax_round.stride + relax_round.halo;
    let start = select(inner, vec2u(0u), tile == vec2u(0u));
    let end = select(inner + relax_round.stride, params.cloth.grid, tile + 1u == relax_round.tiles);
    var columns = 0u;
    var rows = 0u;
    for (var line = 0u; line < 4u; line++) {
        let inside = corner + line - start < end - start;
        columns |= u32(inside.x) << line;
        rows |= u32(inside.y) << (line * 5u);
    }
    return columns * rows;
}

@compute @workgroup_size(tile_threads)
fn relax(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    sign_ledger(vec3u(tile.xy, thread));
    // Every thread of `integrate` reads the slack, so it is stored here, where none does.
    if all(vec4u(tile.xy, thread, relax_round.number) == vec4u(0u)) {
        holds.slack = hold();
    }
    let patches = relax_round.patches;
    let own = vec2u(thread % patches.x, thread / patches.x);
    // A spare thread's window lies below the cloth.
    let corner = select(params.cloth.grid, tile.xy * relax_round.stride + own * PATCH - 1u, own.y < patches.y);
    let window = window_at(corner);
    let threads = neighbours(thread);

    var blocks = Blocks(
        load_block(window, vec2u(1u, 1u)),
        load_block(window, vec2u(3u, 1u)),
        load_block(window, vec2u(1u, 3u)),
        load_block(window, vec2u(3u, 3u)),
    );
    for (var done = 0u; done < relax_round.passes; done++) {
        if done > 0u {
            blocks = to_even(blocks, threads);
        }
        blocks = sweep(to_odd(sweep(blocks, window, 1u), threads), window, 0u);
    }
    let owned = owned_by_tile(corner, tile.xy);
    store_block(blocks.nw, window, vec2u(0u, 0u), owned);
    store_block(blocks.ne, window, vec2u(2u, 0u), owned);
    store_block(blocks.sw, window, vec2u(0u, 2u), owned);
    store_block(blocks.se, window, vec2u(2u, 2u), owned);
}
