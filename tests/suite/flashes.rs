//! WCAG 2.3.1: no more than three flashes in a second over a quarter of any 10° of the view, which the guideline
//! takes as 341x256 px of a 1024x768 screen. Detail finer than 0.1° is exempt, so pixels are averaged in threes.

use glyphloom::{Event, Player, PointerId, internals::presets};

use crate::support::*;

const BLOCK: usize = 3;
const ACROSS: usize = 1024 / BLOCK;
const DOWN: usize = 768 / BLOCK;
const VIEW: [usize; 2] = [341 / BLOCK, 256 / BLOCK];

/// Counts swings of one measure from each extreme to the next.
#[derive(Clone, Copy, Default)]
struct Swings {
    extreme: f32,
    rising: bool,
    /// A bit for each of the last 60 frames.
    history: u64,
}

impl Swings {
    fn is_flashing(&mut self, value: f32, is_swing: impl Fn(f32, f32) -> bool) -> bool {
        self.history = (self.history << 1) & ((1 << 60) - 1);
        if (value > self.extreme) == self.rising {
            self.extreme = value;
        } else if is_swing(value.min(self.extreme), value.max(self.extreme)) {
            *self = Self { extreme: value, rising: !self.rising, history: self.history | 1 };
        }
        self.history.count_ones() > 6
    }
}

/// The greatest share of any view that flashes, in two and a half seconds.
fn flashing_share(preset: &str, mut act: impl FnMut(&mut Player, u32)) -> f64 {
    let linear: Vec<f32> = (0..=255)
        .map(|it| it as f32 / 255.0)
        .map(|it| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) })
        .collect();
    let (mut player, mut swings, mut worst) =
        (player("cpu", preset, [1024, 768]), vec![[Swings::default(); 2]; ACROSS * DOWN], 0);
    for step in 0..150 {
        act(&mut player, step);
        player.run(1).unwrap();
        let image = Image::of(&mut player);
        // Sums of the flashing blocks above and to the left.
        let mut sums = vec![[0; ACROSS + 1]; DOWN + 1];
        for (block, [light, red]) in swings.iter_mut().enumerate() {
            let (x, y, mut colour) = (block % ACROSS, block / ACROSS, [0.0; 3]);
            for pixel in (0..BLOCK).flat_map(|row| &image.pixels[(y * BLOCK + row) * 1024 + x * BLOCK..][..BLOCK]) {
                (0..3).for_each(|channel| colour[channel] += linear[pixel[channel] as usize] / (BLOCK * BLOCK) as f32);
            }
            let [r, g, b] = colour;
            let general = light
                .is_flashing(0.2126 * r + 0.7152 * g + 0.0722 * b, |dark, bright| bright - dark >= 0.1 && dark < 0.8);
            let saturated = if r >= 0.8 * (r + g + b) { (r - g - b) * 320.0 } else { 0.0 };
            let flashing = general | red.is_flashing(saturated, |less, more| more - less > 20.0);
            sums[y + 1][x + 1] = sums[y + 1][x] + sums[y][x + 1] - sums[y][x] + usize::from(flashing);
        }
        for (top, bottom) in sums.iter().zip(&sums[VIEW[1]..]) {
            worst = (0..=ACROSS - VIEW[0])
                .map(|x| bottom[x + VIEW[0]] + top[x] - bottom[x] - top[x + VIEW[0]])
                .fold(worst, usize::max);
        }
    }
    worst as f64 / (VIEW[0] * VIEW[1]) as f64
}

#[test]
fn no_preset_flashes_under_a_pointer_that_jitters_between_up_and_down() {
    for preset in presets::names() {
        for period in [1, 6] {
            let share = flashing_share(preset, |player, step| {
                let at = [0.5 + 0.001 * (step % 2) as f32, 0.5];
                player.input(Event::Point { id: PointerId::MOUSE, at, down: step / period % 2 == 0 });
            });
            println!("{preset}, every {period} steps: {share:.3}");
            assert!(share < 0.25, "{preset}: {share} of the view flashes when the button changes every {period} steps");
        }
    }
}

#[test]
fn a_strobe_is_caught() {
    assert!(flashing_share("paper", |player, step| player.stage.fade((step / 6 % 2) as f32, 0)) > 0.9);
}
