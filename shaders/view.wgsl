// Which part of the canvas a pass paints, and where it lies in the target.

struct View {
    ground: vec4f,
    // The pixel of the canvas at the target's corner, and where the canvas's x axis points in the target.
    origin: vec2f,
    axis: vec2f,
    // The centre of the part of the target that is painted, and the map from there to clip space.
    centre: vec2f,
    to_clip: vec2f,
    // A cell's size, and its reciprocal.
    cell: vec2f,
    per_cell: vec2f,
    stride: u32,
    brightness: f32,
    serial: u32,
    // The colours of packets' heads; and of calm cells, lines, strong cells and trails.
    head_ink: u32,
    cell_inks: vec4u,
    // A bit for each of the field's tiles that has colours of its own.
    own_colours: vec4u,
}

@group(0) @binding(0) var<uniform> view: View;

// A panel is only ever turned by quarters, so this is exact.
fn on_canvas(position: vec4f) -> vec2f {
    return view.origin + unturned(position.xy, view.axis);
}

fn in_clip_space(pixel: vec2f) -> vec2f {
    return (turned(pixel - view.origin, view.axis) - view.centre) * view.to_clip;
}
