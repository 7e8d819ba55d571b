// A stamp for each glyph on the cloth. Twin of src/engine/cpu/glyphs.rs.

@group(2) @binding(0) var<storage, read> glyphs: array<Glyph>;
@group(2) @binding(1) var<storage, read_write> stamps: array<Stamp>;
@group(2) @binding(2) var<storage, read> misses: array<Miss>;

// What a loop has taken off a particle so far.
fn closing(particle: u32) -> Miss {
    let share = params.ink.closing;
    if share == 0.0 {
        return Miss();
    }
    return Miss(misses[particle].place * share, misses[particle].energy * share, 0u);
}

fn shown(particle: u32) -> vec2f {
    let previous = motions[particle].previous;
    return previous + (positions[particle] - previous) * params.ink.between - closing(particle).place;
}

@compute @workgroup_size(WORKGROUP)
fn stamp_glyphs(@builtin(global_invocation_id) id: vec3u) {
    sign_ledger(id);
    let index = id.x;
    if index >= params.glyph_count {
        return;
    }
    let grid = params.cloth.grid;
    let glyph = glyphs[index];
    let column = min(u32(max(glyph.column, 0.0)), grid.x - 1u);
    let particle = glyph.row * grid.x + column;
    let here = shown(particle);
    let along = glyph.column - f32(column);
    var at = here + vec2f(along * params.cloth.cell.x, 0.0);
    if along > 0.0 && column + 1u < grid.x {
        at = here + (shown(particle + 1u) - here) * along;
    }
    // The hem has no link below it, so it leans with the one above.
    var down = vec2f(0.0);
    if glyph.row + 1u < grid.y {
        down = shown(particle + grid.x) - here;
    } else if glyph.row > 0u {
        down = here - shown(particle - grid.x);
    }
    var axis = vec2f(1.0, 0.0);
    if length(down) > SETTLED {
        axis = vec2f(down.y, -down.x) / length(down);
    }

    let motion = motions[particle];
    let energy = energy_after(motion.energy - closing(particle).energy, positions[particle] - motion.previous);
    var tile = glyph.tile + u32(energy > params.ink.levels.x) + u32(energy > params.ink.levels.y);
    let veil = params.ink.veil.x + params.ink.veil.y * f32(glyph.row) + params.ink.veil_across * glyph.column;
    var opacity = params.ink.opacity * saturate(veil);
    let zone = glyph.role % ZONES;
    let lit = params.ink.zones[zone / 4u][zone % 4u];
    if glyph.role >= ROLE_SECRET {
        tile = glyph.tile;
        opacity *= lit;
    } else if glyph.role >= ROLE_COVER {
        opacity *= 1.0 - lit;
    }
    let centre = (at + params.cloth.origin) * params.ink.scale + glyph.nudge + params.ink.shift;
    stamps[index] = Stamp(centre, axis, tile, u32(opacity * 255.0 + 0.5) * 0x01010101u);
}
