//! The largest type that puts a whole text in its box.

use std::ops::RangeInclusive;

use super::{lines::Lines, page::Format, setter::Setter};

/// Halvings of the range of sizes, which leave it within a thousandth.
const HALVINGS: u32 = 14;
/// Lines up to this many characters are taken for verse, and kept whole.
const LONGEST_VERSE: usize = 72;

impl Format {
    /// Returns the format, and how far its box's corner has moved to make room for ink that overhangs its lines.
    /// A text that does not fit at the least size is set at that size, and has several pages.
    pub fn fitted(self, text: &str, sizes: RangeInclusive<f64>) -> (Self, [f64; 2]) {
        let by_lines = self.fitted_by_lines(text, sizes.clone());
        let is_bound_by_box = by_lines.size > *sizes.start();
        let [left, top, right, bottom] = if is_bound_by_box { by_lines.overhang(text) } else { [0.0; 4] };
        if left + top + right + bottom == 0.0 {
            return (by_lines, [0.0; 2]);
        }
        let area = [(by_lines.area[0] - left - right).max(1.0), (by_lines.area[1] - top - bottom).max(1.0)];
        (Self { area, ..by_lines }.fitted_by_lines(text, sizes), [left, top])
    }

    /// How far ink lies beyond the box's left, top, right and bottom.
    fn overhang(&self, text: &str) -> [f64; 4] {
        let mut most = [0.0f64; 4];
        self.page(text, 0, |sort| {
            let Some(ink) = sort.figure.ink() else { return };
            let [left, top, right, bottom] =
                std::array::from_fn(|side| sort.at[side % 2] + f64::from(ink[side]) * self.size);
            let beyond = [-left, -top, right - self.area[0], bottom - self.area[1]];
            most = std::array::from_fn(|side| most[side].max(beyond[side]));
        });
        most
    }

    fn fitted_by_lines(self, text: &str, sizes: RangeInclusive<f64>) -> Self {
        let mut setter = self.setter();
        let is_verse = text.contains('\n') && text.lines().all(|line| line.chars().nth(LONGEST_VERSE).is_none());
        let unbroken = is_verse.then(|| self.largest(&mut setter, text, &sizes, false)).flatten();
        let size = unbroken.or_else(|| self.largest(&mut setter, text, &sizes, true)).unwrap_or(*sizes.start());
        Self { size, ..self }
    }

    fn largest(&self, setter: &mut Setter, text: &str, sizes: &RangeInclusive<f64>, may_wrap: bool) -> Option<f64> {
        let mut fits = |size: f64| Self { size, ..self.clone() }.holds(setter, text, may_wrap);
        let mut fitting = *sizes.start();
        let mut too_large = sizes.end().min(self.area[0].max(self.area[1])).max(fitting);
        if fits(too_large) {
            return Some(too_large);
        } else if !fits(fitting) {
            return None;
        }
        for _ in 0..HALVINGS {
            let middle = (fitting * too_large).sqrt();
            *(if fits(middle) { &mut fitting } else { &mut too_large }) = middle;
        }
        Some(fitting)
    }

    fn holds(&self, setter: &mut Setter, text: &str, may_wrap: bool) -> bool {
        let mut lines = Lines::new(setter, text, 0, self.measure());
        let are_whole = lines.by_ref().take(self.room()).all(|it| !it.splits_word && (may_wrap || it.ends_paragraph));
        are_whole && lines.at >= text.len()
    }
}
