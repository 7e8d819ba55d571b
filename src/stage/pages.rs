//! Which page the cloth shows. A turn sweeps the old words away from the top, then sweeps the new ones in.

use std::sync::Arc;

use anyhow::Result;

use crate::{
    kernel::Ink,
    scene::{Sheet, Typesetting},
    show::STEPS_PER_SECOND,
    show::settings,
};

/// The width of the sweep's soft edge, and how much of its direction is across, as shares of the page.
const SOFTNESS: f32 = 0.5;
const SLANT: f32 = 0.25;
/// The most pages that one turn passes, which bounds its work.
const LONGEST_TURN: i32 = 100;

#[derive(Clone)]
pub struct Pages {
    pub sheet: Arc<Sheet>,
    typesetting: Typesetting,
    /// Where each page up to this one starts.
    starts: Vec<usize>,
    steps_shown: u64,
    /// Pages still to be turned.
    pending: i32,
    /// From 0 to 1 while the old page leaves, and on to 2 while the new one comes.
    sweep: Option<f32>,
}

impl Pages {
    /// Opens at a page, counted from 1, or at the last if there are fewer.
    pub fn new(typesetting: &Typesetting, number: usize, earlier: Option<&Self>) -> Result<Self> {
        if let Some(same) = earlier.filter(|it| it.typesetting == *typesetting && it.number() == number) {
            return Ok(same.clone());
        }
        let starts: Vec<usize> = typesetting.format.page_starts(&typesetting.text, 0).take(number).collect();
        if starts.len() < number && earlier.is_none() {
            log::warn!("there is no page {number}; the last is page {}", starts.len());
        }
        let sheet = Arc::new(typesetting.sheet(starts[starts.len() - 1])?);
        let steps_shown = earlier.map_or(0, |it| it.steps_shown);
        Ok(Self { sheet, typesetting: typesetting.clone(), starts, steps_shown, pending: 0, sweep: None })
    }

    pub fn number(&self) -> usize {
        self.starts.len()
    }

    pub fn is_turning(&self) -> bool {
        self.sweep.is_some()
    }

    pub fn turn(&mut self, by: i32) {
        if self.number() > 1 || self.sheet.next.is_some() {
            self.pending = self.pending.saturating_add(by).clamp(1 - self.number() as i32, LONGEST_TURN);
        }
    }

    pub fn step(&mut self, settings: &settings::Text, timed: bool) {
        self.steps_shown += 1;
        let due = settings.page_time > 0.0 && self.steps_shown as f64 >= settings.page_time * STEPS_PER_SECOND;
        if timed && due && self.sweep.is_none() && self.pending == 0 {
            self.turn(1);
        }
        let Some(before) = self.sweep.or((self.pending != 0).then_some(0.0)) else { return };
        let after = before + (2.0 / (settings.turn_time * STEPS_PER_SECOND)) as f32;
        if before < 1.0 && after >= 1.0 {
            self.change().unwrap_or_else(|error| log::error!("cannot turn the page: {error:#}"));
        }
        (self.sweep, self.steps_shown) = ((after < 2.0).then_some(after), 0);
    }

    /// After the last page comes the first.
    fn change(&mut self) -> Result<()> {
        let Typesetting { format, text, .. } = &self.typesetting;
        let wanted = self.number().saturating_add_signed(std::mem::take(&mut self.pending) as isize).max(1);
        let mut starts = self.starts.clone();
        let later = format.page_starts(text, starts[starts.len() - 1]).skip(1);
        starts.extend(later.take(wanted.saturating_sub(self.number())));
        starts.truncate((wanted - 1) % starts.len() + 1);
        self.sheet = Arc::new(self.typesetting.sheet(starts[starts.len() - 1])?);
        self.starts = starts;
        Ok(())
    }

    pub fn write_veil(&self, ink: &mut Ink, grid: [u32; 2]) {
        let (offset, slope) = match self.sweep {
            None => (SOFTNESS, 0.0),
            Some(leaving) if leaving < 1.0 => (SOFTNESS - leaving * (1.0 + SOFTNESS), 1.0),
            Some(coming) => ((coming - 1.0) * (1.0 + SOFTNESS), -1.0),
        };
        ink.veil = [offset, slope * (1.0 - SLANT) / grid[1] as f32].map(|term| term / SOFTNESS);
        ink.veil_across = slope * SLANT / grid[0] as f32 / SOFTNESS;
    }
}
