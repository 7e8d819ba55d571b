//! Draws a fabric. Its particles become knots, the knots become vertices, and each band paints the quads that reach it.

mod fringes;
mod knots;
mod quads;
mod shading;
mod shadow;
mod vertices;

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use glam::Vec4;

use super::{paint::Band, weave::Weave};
use crate::{engine::Stamps, scene::Print, stage::Frame};

#[derive(Default)]
pub struct Surface {
    knots: Vec<Vec4>,
    /// Where each vertex's shadow falls on the grid, and how much of it; and their sums.
    falls: Vec<[f32; 3]>,
    fallen: Vec<f32>,
    index: quads::Index,
    /// A band's depths for each thread.
    depths: Vec<Mutex<Vec<f32>>>,
}

impl Surface {
    pub fn shape(&mut self, level: Level, weave: &Weave, print: &Print, frame: &Frame, stamps: &mut Stamps) {
        knots::tie_knots(&mut self.knots, weave, frame);
        vertices::shape_surface(level, &self.knots, print, &frame.params, &mut stamps.vertices, &mut self.falls);
        shadow::soften_shadow(&self.falls, &frame.params.finish, &mut self.fallen, &mut stamps.shadow);
        self.survey(stamps, frame);
    }

    /// Notes what painting needs to know of some vertices.
    pub fn survey(&mut self, stamps: &Stamps, frame: &Frame) {
        self.index.update(&stamps.vertices, &frame.params.finish);
        self.depths.resize_with(rayon::current_num_threads(), Default::default);
    }

    /// Takes the memory for bands of some size, on every thread at once.
    pub fn reserve(&self, pixels: usize) {
        for depths in &self.depths {
            let mut depths = depths.lock().unwrap_or_else(PoisonError::into_inner);
            let more = pixels.saturating_sub(depths.len());
            depths.reserve(more);
        }
    }

    pub fn paint(&self, level: Level, band: &mut Band, stamps: &Stamps, print: &Print, frame: &Frame) {
        let finish = &frame.params.finish;
        if finish.shadow_opacity > 0.0 {
            dispatch!(level, simd => shadow::paint_shadow(simd, band, &stamps.shadow, finish));
        }
        let region = band.region;
        if self.index.quads_in(region).next().is_none() {
            return;
        }
        let mesh = quads::Mesh { vertices: &stamps.vertices, print, paints: &frame.paints, finish, index: &self.index };
        if finish.front[3] == 0.0 {
            return dispatch!(level, simd => quads::paint_quads::<_, false>(simd, band, &mut [], &mesh));
        }
        let thread = rayon::current_thread_index().unwrap_or(0) % self.depths.len();
        let mut depths = self.depths[thread].lock().unwrap_or_else(PoisonError::into_inner);
        depths.clear();
        depths.resize(region.area(), f32::MIN);
        dispatch!(level, simd => quads::paint_quads::<_, true>(simd, band, &mut depths, &mesh));
        dispatch!(level, simd => fringes::paint_fringes(simd, band, &depths, &mesh));
    }
}
