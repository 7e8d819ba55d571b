// Lays a finished picture over part of a window, turned and enlarged. The CPU engine does it with a stamp.

struct Blit {
    // Where the picture's centre lands, and the map from window pixels to texels.
    centre: vec2f,
    inverse: vec2f,
    per_texel: vec2f,
    // 1 for a picture of the canvas, whose own alpha is only its glyphs' cover.
    least_alpha: f32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> blit: Blit;
@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;

@fragment
fn copy(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let local = unturned(position.xy - blit.centre, blit.inverse);
    let colour = textureSampleLevel(picture, bilinear, local * blit.per_texel + 0.5, 0.0);
    return vec4f(colour.rgb, max(colour.a, blit.least_alpha));
}
