//! Where each capital letter lies on the wheel, the planetary squares and the rose. Only proportions matter.

use super::lines::rotate;
use std::f32::consts::TAU;
use zeno::Point;

/// A magic square in Agrippa's arrangement, top row first.
pub type Square = &'static [&'static [u8]];

/// The square of Saturn.
pub const SATURN: Square = &[&[4, 9, 2], &[3, 5, 7], &[8, 1, 6]];
/// The square of Jupiter.
pub const JUPITER: Square = &[&[4, 14, 15, 1], &[9, 7, 6, 12], &[5, 11, 10, 8], &[16, 2, 3, 13]];
/// The square of Mars.
pub const MARS: Square =
    &[&[11, 24, 7, 20, 3], &[4, 12, 25, 8, 16], &[17, 5, 13, 21, 9], &[10, 18, 1, 14, 22], &[23, 6, 19, 2, 15]];
/// The square of the Sun.
pub const SUN: Square = &[
    &[6, 32, 3, 34, 35, 1],
    &[7, 11, 27, 28, 8, 30],
    &[19, 14, 16, 15, 23, 24],
    &[18, 20, 22, 21, 17, 13],
    &[25, 29, 10, 9, 26, 12],
    &[36, 5, 33, 4, 2, 31],
];
/// The square of Venus.
pub const VENUS: Square = &[
    &[22, 47, 16, 41, 10, 35, 4],
    &[5, 23, 48, 17, 42, 11, 29],
    &[30, 6, 24, 49, 18, 36, 12],
    &[13, 31, 7, 25, 43, 19, 37],
    &[38, 14, 32, 1, 26, 44, 20],
    &[21, 39, 8, 33, 2, 27, 45],
    &[46, 15, 40, 9, 34, 3, 28],
];
/// The square of Mercury.
pub const MERCURY: Square = &[
    &[8, 58, 59, 5, 4, 62, 63, 1],
    &[49, 15, 14, 52, 53, 11, 10, 56],
    &[41, 23, 22, 44, 45, 19, 18, 48],
    &[32, 34, 35, 29, 28, 38, 39, 25],
    &[40, 26, 27, 37, 36, 30, 31, 33],
    &[17, 47, 46, 20, 21, 43, 42, 24],
    &[9, 55, 54, 12, 13, 51, 50, 16],
    &[64, 2, 3, 61, 60, 6, 7, 57],
];
/// The square of the Moon.
pub const MOON: Square = &[
    &[37, 78, 29, 70, 21, 62, 13, 54, 5],
    &[6, 38, 79, 30, 71, 22, 63, 14, 46],
    &[47, 7, 39, 80, 31, 72, 23, 55, 15],
    &[16, 48, 8, 40, 81, 32, 64, 24, 56],
    &[57, 17, 49, 9, 41, 73, 33, 65, 25],
    &[26, 58, 18, 50, 1, 42, 74, 34, 66],
    &[67, 27, 59, 10, 51, 2, 43, 75, 35],
    &[36, 68, 19, 60, 11, 52, 3, 44, 76],
    &[77, 28, 69, 20, 61, 12, 53, 4, 45],
];

/// A ring of the rose.
struct Ring {
    radius: f32,
    /// How far anticlockwise of the top the first petal lies, in petals.
    offset: f32,
    /// Anticlockwise, the Latin consonants that each petal's Hebrew letter stands for.
    petals: &'static [&'static str],
}

const ROSE: [Ring; 3] = [
    // Aleph, Mem, Shin.
    Ring { radius: 3.0, offset: 0.0, petals: &["", "M", ""] },
    // Peh, Resh, Beth, Daleth, Gimel, Tav, Kaph.
    Ring { radius: 5.0, offset: 0.5, petals: &["FP", "R", "B", "D", "G", "", "CK"] },
    // Heh, Vav, Zayin, Cheth, Teth, Yod, Lamed, Nun, Samekh, Ayin, Tzaddi, Qoph.
    Ring { radius: 7.0, offset: 0.0, petals: &["H", "VW", "Z", "", "T", "JY", "L", "N", "S", "", "X", "Q"] },
];

/// The letter's place on a circle of the alphabet that runs clockwise from A at the top.
pub fn wheel_spoke(letter: u8) -> Point {
    clockwise_from_top(1.0, f32::from(ordinal(letter) - 1) / 26.0)
}

/// The cell that holds the letter's place in the alphabet, its digits summed until the square has that number.
pub fn square_cell(square: Square, letter: u8) -> Point {
    let mut number = ordinal(letter);
    while usize::from(number) > square.len().pow(2) {
        number = number / 10 + number % 10;
    }
    let cell = square.iter().enumerate().find_map(|(row, numbers)| {
        numbers.iter().position(|&held| held == number).map(|column| Point::new(column as f32, row as f32))
    });
    let middle = (square.len() - 1) as f32 / 2.0;
    cell.unwrap_or_default() - Point::new(middle, middle)
}

/// The middle of the letter's petal.
pub fn rose_petal(letter: u8) -> Point {
    let petal = ROSE.iter().find_map(|ring| {
        let index = ring.petals.iter().position(|letters| letters.as_bytes().contains(&letter))?;
        Some(clockwise_from_top(ring.radius, -(index as f32 + ring.offset) / ring.petals.len() as f32))
    });
    petal.unwrap_or_default()
}

/// 1 for A, up to 26 for Z.
fn ordinal(letter: u8) -> u8 {
    letter.saturating_sub(b'A') + 1
}

fn clockwise_from_top(radius: f32, turns: f32) -> Point {
    rotate(Point::new(0.0, -radius), turns * TAU)
}
