//! Parsers for the values that options take.

use std::ops::{Range, RangeInclusive};

use crate::{scene::Region, window::Seat};

type Parsed<T> = Result<T, String>;

pub const DAY: f64 = 86_400.0;

pub fn number(allowed: RangeInclusive<f64>) -> impl Fn(&str) -> Parsed<f64> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|number| allowed.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", allowed.start(), allowed.end()))
    }
}

/// Seconds, from a bare number or a time with units.
pub fn time(longest: f64) -> impl Fn(&str) -> Parsed<f64> + Clone {
    move |text| {
        let seconds = text.parse().ok().or_else(|| Some(humantime::parse_duration(text).ok()?.as_secs_f64()));
        match seconds.filter(|seconds| *seconds >= 0.0) {
            Some(seconds) if seconds <= longest => Ok(seconds),
            Some(_) => Err(format!("the limit is {} hours", longest / 3600.0)),
            None => Err("expected a time such as 12.5s, 3m or 90d".into()),
        }
    }
}

/// A frame rate, which may be a ratio such as 30000/1001.
pub fn rate(text: &str) -> Parsed<f64> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    let rate = frames.parse::<f64>().ok().zip(seconds.parse::<f64>().ok()).map(|(frames, seconds)| frames / seconds);
    rate.filter(|rate| (0.01..=1000.0).contains(rate))
        .ok_or("expected 0.01 to 1000, or a ratio such as 30000/1001".into())
}

pub fn pair(text: &str) -> Parsed<[u32; 2]> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(a, b)| Some([a.trim().parse().ok()?, b.trim().parse().ok()?]));
    sides.ok_or("expected two whole numbers with an x between them, such as 1920x1080".into())
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let [width, height] = pair(text)?;
    crate::Viewport::new(width, height).map(|viewport| viewport.size).map_err(|error| error.to_string())
}

pub fn wall(text: &str) -> Parsed<[u32; 2]> {
    let grid = pair(text).ok().filter(|grid| grid.iter().all(|side| (1..=16).contains(side)));
    grid.ok_or("expected 1 to 16 panels across and down, such as 3x2".into())
}

pub fn bezel(text: &str) -> Parsed<[u32; 2]> {
    let gaps = pair(text).ok().or(text.parse().ok().map(|gap| [gap; 2]));
    gaps.filter(|gaps| gaps.iter().all(|gap| *gap <= 4096))
        .ok_or("expected up to 4096 pixels, such as 24 or 24x30".into())
}

/// `NAME=WxH+X+Y`
pub fn seat(text: &str) -> Parsed<Seat> {
    let parse = || {
        let (monitor, place) = text.rsplit_once('=')?;
        let [extent, x, y] = place.split('+').collect::<Vec<_>>()[..] else { return None };
        let origin = [x.parse::<u16>().ok()?.into(), y.parse::<u16>().ok()?.into()];
        Some(Seat { monitor: Some(monitor.into()), rectangle: Some(Region { origin, size: size(extent).ok()? }) })
    };
    parse().ok_or("expected a monitor and its part of the canvas, such as DP-1=1920x1080+0+0".into())
}

pub fn frames(text: &str) -> Parsed<Range<u64>> {
    let range = text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    range.filter(|range| !range.is_empty()).ok_or("expected A..B with A less than B; frame B is left out".into())
}

pub fn pointer(text: &str) -> Parsed<([f32; 2], bool)> {
    let coordinate = |text: &str| text.parse().ok().filter(|it: &f32| it.abs() <= 1e6);
    let parsed = match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [x, y, ref state @ ..] if matches!(state, [] | ["down"]) => {
            coordinate(x).zip(coordinate(y)).map(|(x, y)| ([x, y], !state.is_empty()))
        }
        _ => None,
    };
    parsed.ok_or("expected X,Y or X,Y,down".into())
}

pub fn setting(text: &str) -> Parsed<(String, String)> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE, such as field.packets=0")?;
    Ok((key.trim().into(), value.into()))
}
