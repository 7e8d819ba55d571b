// Where a cloth is pinned, and the tethers that tie each particle to its pins. Twin of src/engine/cpu/pins.rs.

fn cell_of(particle: u32) -> vec2u {
    return vec2u(particle % params.cloth.grid.x, particle / params.cloth.grid.x);
}

fn pitch() -> vec2f {
    return vec2f(params.cloth.cell.x, params.cloth.tether);
}

fn rest(particle: u32) -> vec2f {
    return vec2f(cell_of(particle)) * pitch();
}

// Where a particle lies once the pins are drawn together.
fn gathered(cell: vec2u) -> vec3f {
    let flat = vec2f(cell) * pitch();
    let middle = vec2f(params.cloth.grid - 1u) * pitch() * 0.5;
    return vec3f(flat + (middle - flat) * params.cloth.gather, 0.0);
}

fn has_top_pin(column: u32) -> bool {
    let cloth = params.cloth;
    return cloth.pin_spacing > 0u && (column % max(cloth.pin_spacing, 1u) == 0u || column + 1u == cloth.grid.x);
}

fn is_pinned_column(column: u32) -> bool {
    let cloth = params.cloth;
    let is_last = column + 1u == cloth.grid.x;
    return (cloth.pinned_sides != 0u && column == 0u) || (cloth.pinned_sides == PINNED_ROUND && is_last);
}

fn is_pinned_row(row: u32) -> bool {
    return params.cloth.pinned_sides == PINNED_ROUND && row + 1u == params.cloth.grid.y;
}

fn is_pinned(cell: vec2u) -> bool {
    return (cell.y == 0u && has_top_pin(cell.x)) || is_pinned_column(cell.x) || is_pinned_row(cell.y);
}

fn within_reach(at: vec3f, pin: vec3f, reach: f32) -> vec3f {
    let span = distance(at, pin);
    if span > reach {
        return pin + (at - pin) / span * reach;
    }
    return at;
}

// A particle is no further from a pin than the cloth between them allows. Between rings it is tied to both.
fn tethered(at: vec3f, cell: vec2u, slack: f32) -> vec3f {
    let spacing = params.cloth.pin_spacing;
    let flat = vec2f(cell) * pitch();
    if spacing == 0u {
        return within_reach(at, gathered(vec2u(0u, cell.y)), flat.x + slack);
    } else if spacing == 1u {
        return within_reach(at, gathered(vec2u(cell.x, 0u)), flat.y + slack);
    }
    let left = cell.x / spacing * spacing;
    let right = min(left + spacing, params.cloth.grid.x - 1u);
    let to_left = length(vec2f(f32(cell.x - left) * pitch().x, flat.y)) + slack;
    let to_right = length(vec2f(f32(right - cell.x) * pitch().x, flat.y)) + slack;
    return within_reach(within_reach(at, gathered(vec2u(left, 0u)), to_left), gathered(vec2u(right, 0u)), to_right);
}
