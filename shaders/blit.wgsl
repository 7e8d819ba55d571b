// Copies a finished picture into part of a window, turned and enlarged. The CPU engine does it with a stamp.

// Where the picture's centre lands, and the map from window pixels to texels.
struct Blit {
    centre: vec2f,
    inverse: vec2f,
}

@group(0) @binding(0) var<uniform> blit: Blit;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

@fragment
fn copy(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let away = position.xy - blit.centre;
    let local = vec2f(dot(away, blit.inverse), away.y * blit.inverse.x - away.x * blit.inverse.y);
    return vec4f(textureSampleLevel(picture, bilinear, local / vec2f(textureDimensions(picture)) + 0.5, 0.0).rgb, 1.0);
}
