//! A length of time as a show writes it: in seconds, on a clock face, or in beats and bars.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::STEPS_PER_SECOND;
use crate::limits;

pub const EXPECTED: &str = "a time of up to 24 hours, such as \"1.5s\", \"1:20\", \"4 beats\" or \"2 bars\"";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub enum Time {
    Seconds(f64),
    Beats(f64),
    Bars(f64),
}

impl JsonSchema for Time {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["string", "number"], "format": "length-of-time" })
    }
}

/// Seconds, from `1:02:03.5`, `02:03,5` or a bare number.
pub fn clock_face(text: &str) -> Option<f64> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b":.,".contains(&byte));
    let parts = text.split(':').map(|part| part.replace(',', ".").parse::<f64>().ok());
    parts
        .collect::<Option<Vec<_>>>()
        .filter(|parts| is_plain && parts.len() <= 3)?
        .into_iter()
        .reduce(|larger, part| larger * 60.0 + part)
}

impl Time {
    pub const ZERO: Self = Self::Seconds(0.0);

    fn parse(text: &str) -> Option<Self> {
        let counted = |unit: &str| text.trim_end_matches('s').strip_suffix(unit)?.trim().parse().ok();
        let seconds = || clock_face(text).or_else(|| Some(humantime::parse_duration(text).ok()?.as_secs_f64()));
        counted("beat").map(Self::Beats).or(counted("bar").map(Self::Bars)).or_else(|| seconds().map(Self::Seconds))
    }

    /// It is none for beats and bars, where there is no tempo.
    pub fn steps(self, score: &super::settings::Score) -> Option<f64> {
        let beat = Some(60.0 / score.bpm).filter(|_| score.bpm > 0.0);
        let seconds = match self {
            Self::Seconds(seconds) => seconds,
            Self::Beats(beats) => beats * beat?,
            Self::Bars(bars) => bars * f64::from(score.beats_in_a_bar) * beat?,
        };
        Some(seconds * STEPS_PER_SECOND)
    }
}

impl TryFrom<toml::Value> for Time {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let time = match value {
            toml::Value::String(text) => Self::parse(text.trim()),
            number => number.try_into().ok().map(Self::Seconds),
        };
        let is_within = |(Self::Seconds(count) | Self::Beats(count) | Self::Bars(count)): &Self| {
            (0.0..=limits::SCORE_SECONDS).contains(count)
        };
        time.filter(is_within).ok_or(EXPECTED)
    }
}

impl From<Time> for String {
    fn from(time: Time) -> Self {
        time.to_string()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Some fractions of a second are finer than a duration can be written in.
            Self::Seconds(seconds) if seconds.fract() == 0.0 => write!(formatter, "{seconds}s"),
            Self::Seconds(seconds) => write!(formatter, "{seconds}"),
            Self::Beats(beats) => write!(formatter, "{beats} beats"),
            Self::Bars(bars) => write!(formatter, "{bars} bars"),
        }
    }
}
