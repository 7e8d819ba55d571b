//! A fabric's wind, material and light, as kernel parameters.

use std::f64::consts::PI;

use bytemuck::Zeroable;
use glam::{DVec2, DVec3, Vec4};

use super::{Hanging, Viewport, cloth::proportion, print::Tiling, single, texture};
use crate::{
    colour::{Colour, Fill},
    kernel::{Cloth, Fabric, Finish, SHADOW_MARGIN, SHADOW_SIDE, STIFFEST},
    show::settings::{Light, Pins, Settings, Texture},
};

/// In lengths of the cloth's longer side.
const EYE_DISTANCE: f64 = 1.75;
/// The wind presses on a fabric's face this many times as hard as it drags along it.
const PRESSURE: f64 = 40.0;
/// Swells to a gust, and ripples to a swell.
const SWELLS: f64 = 2.0;
const RIPPLES: f64 = 2.3;
/// How far a particle first looks for a fold that shades it, in pixels.
const HORIZON: f64 = 34.0;
/// How much of a cloth's colour is in the light that reaches its folds.
const BOUNCE: f32 = 0.5;

fn toward(light: &Light) -> DVec3 {
    let (across, up) = light.angle.to_radians().sin_cos();
    let (out, aside) = light.height.to_radians().sin_cos();
    DVec3::new(across * aside, -up * aside, out)
}

/// A cloth's greatest channel.
fn brightest(Fill(colour): Fill) -> f32 {
    colour.map_or(0.0, |colour| Vec4::from(colour.channels()).truncate().max_element())
}

fn eye_distance(hanging: &Hanging) -> f64 {
    DVec2::from(hanging.size()).max_element() * EYE_DISTANCE
}

/// The clock fills in the phases.
pub fn pose(settings: &Settings, hanging: &Hanging, cloth: &Cloth, viewport: Viewport) -> Fabric {
    let Settings { fabric, wind, light, .. } = settings;
    let (size, pitch, to_light) = (DVec2::from(hanging.size()), DVec2::from(hanging.pitch), toward(light));
    let swells = SWELLS / (wind.gust_length * proportion(&settings.cloth, viewport));
    let wave = |lean: f64, turns: f64| (DVec2::from_angle(lean.to_radians()) * turns).as_vec2().into();
    let growth = match settings.cloth.pins {
        Pins::Left => [0.42 / size.max_element(), 0.0],
        _ => [0.0, 0.65 / size.y],
    };
    let roaming = if settings.cloth.pins == Pins::Left { 0.22 } else { 0.12 };
    // Between rings, a sine wave of this depth has as much cloth in it as they have gathered.
    let slack = f64::from(cloth.pin_spacing) * pitch.x * f64::from(cloth.gather[0]).sqrt();
    let [pleat, heading] = match settings.cloth.pins {
        Pins::Rings => [2.0 * slack / PI, 0.06],
        Pins::Corners => [0.13 * slack, 0.012],
        _ => [0.0; 2],
    };
    let horizon = (HORIZON * hanging.zoom.max(size.min_element() / 2000.0) / pitch).round().max(DVec2::ONE);
    let paleness = settings.cloth.colour.0.map_or(0.0, Colour::lightness);
    // What a shiny cloth gives to its highlights, it takes from the rest of its lit side.
    let shine = settings.cloth.colour.0.map_or(0.0, |_| fabric.sheen as f32);
    Fabric {
        eye: DVec3::new(size.x / 2.0, size.y / 2.0 - fabric.viewpoint * size.max_element(), eye_distance(hanging))
            .as_vec3()
            .into(),
        stiffness: STIFFEST * fabric.stiffness.powi(2) as f32,
        light: to_light.as_vec3().into(),
        pleat: pleat as f32,
        heading: heading as f32,
        swell: wave(fabric.slant, swells),
        ripple: wave(fabric.slant * 0.7, swells * RIPPLES),
        billow: single([1.0, fabric.ripple].map(|share| share * wind.strength * PRESSURE * hanging.zoom)),
        growth: single(growth),
        per_texel: (1.0 / (pitch * viewport.scale)).as_vec2().into(),
        horizon_step: (horizon * to_light.truncate().signum()).as_ivec2().into(),
        horizon_gain: (to_light.truncate().abs() / (horizon * pitch * to_light.z)).as_vec2().into(),
        roaming: (roaming * size.element_product().sqrt()) as f32,
        contrast: light.strength as f32,
        shoulder: 0.3 + 1.4 * shine + brightest(settings.cloth.colour).powi(4) + 2.0 * paleness.powi(4),
        gloss: (1.0 + 5.0 * fabric.gloss) as f32,
        rim: (0.1 + 0.2 * fabric.sheen) as f32,
        ..Zeroable::zeroed()
    }
}

/// The stage fills in the veil and the brightness.
pub fn finish(settings: &Settings, hanging: &Hanging, tiling: &Tiling, viewport: Viewport) -> Finish {
    let Settings { cloth, fabric, light, .. } = settings;
    let channels = |Fill(colour): Fill| colour.map_or([0.0; 4], Colour::channels);
    let front = Vec4::from(channels(cloth.colour));
    let strength = light.strength as f32;
    let lamp = Vec4::ONE.lerp(light.colour.channels().into(), strength);
    let hue = (front + 0.02) / (brightest(cloth.colour) + 0.02);
    // The grain only darkens, so the light makes up for it.
    let has_grain = fabric.texture != Texture::Smooth && cloth.colour.0.is_some();
    let grain = f32::from(has_grain) * texture::opacity(fabric) * texture::MEAN;
    // A bright cloth is lit a little less, which leaves room for its lit folds to be brighter still.
    let gain = (1.0 - 0.17 * strength * brightest(cloth.colour).powi(3)) / (1.0 - grain);
    let linear = Vec4::ONE.lerp(lamp, 0.6) * (1.0 - BOUNCE * (1.0 - hue));
    // With more, the brightest folds would turn dark again.
    let linear = linear.min(1.2 * lamp);

    // Ink alone has no cloth round it to explain a highlight, which would look like bleach.
    let shine = fabric.sheen as f32 * if cloth.colour.0.is_some() { 1.0 } else { 0.2 };

    let to_light = toward(light);
    let longest = f64::from(viewport.size[0].max(viewport.size[1]));
    let finest = (longest / f64::from(SHADOW_SIDE - 2 * SHADOW_MARGIN - 2)).max(1.5 * f64::from(tiling.side));
    // The blur spreads an edge over about four cells.
    let shadow_cell = (light.shadow_softness * hanging.zoom * viewport.scale / 4.0).max(finest);
    Finish {
        front: front.into(),
        back: channels(Fill(cloth.colour.0.map(|front| fabric.back.0.unwrap_or(front)))),
        linear: (linear * gain).into(),
        square: ((lamp - linear) * gain).into(),
        sheen: (lamp * hue.lerp(Vec4::ONE, 0.28) * shine * strength).into(),
        size: tiling.size.map(|side| side as f32),
        quads: tiling.quads,
        side: tiling.side,
        through: fabric.through as f32,
        per_depth: (0.1 / eye_distance(hanging)) as f32,
        shadow_fall: (-to_light.truncate() / to_light.z.max(0.5) * viewport.scale).as_vec2().into(),
        shadow_grid: viewport.size.map(|side| (f64::from(side) / shadow_cell) as u32 + 2 * SHADOW_MARGIN + 2),
        per_shadow_cell: shadow_cell.recip() as f32,
        shadow_opacity: light.shadow as f32,
        wall: (light.shadow_distance * hanging.zoom) as f32,
        ..Zeroable::zeroed()
    }
}
