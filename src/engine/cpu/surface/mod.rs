//! Draws a fabric. Its particles become knots, the knots become vertices, and each band paints the quads that reach it.

mod fringes;
mod knots;
mod mesh;
mod quads;
mod shading;
mod shadow;
mod shape;
mod vertices;

use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, dispatch};
use glam::Vec4;
use quads::{LAYERED, LEAST_PIXELS, OPAQUE, SHEER, paint_quads};

use super::{paint::Band, weave::Weave};
use crate::{engine::Stamps, scene::Print, stage::Frame};

#[derive(Default)]
pub struct Surface {
    knots: Vec<Vec4>,
    knot_depths: Vec<f32>,
    /// Where each vertex's shadow falls on the grid, and how much of it; and their sums.
    falls: Vec<[f32; 3]>,
    fallen: Vec<f32>,
    index: mesh::Index,
    /// A band's depths for each thread.
    depths: Vec<Mutex<Vec<u32>>>,
}

impl Surface {
    pub fn shape(&mut self, level: Level, weave: &Weave, print: &Print, frame: &Frame, stamps: &mut Stamps) {
        knots::tie_knots(&mut self.knots, &mut self.knot_depths, weave, frame);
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
            let more = pixels.max(LEAST_PIXELS).saturating_sub(depths.len());
            depths.reserve(more);
        }
    }

    pub fn paint(&self, level: Level, band: &mut Band, stamps: &Stamps, print: &Print, frame: &Frame) {
        let (finish, region) = (&frame.params.finish, band.region);
        // The painters take whole vectors.
        if band.pixels.len() < LEAST_PIXELS {
            let mut pixels = [0; LEAST_PIXELS];
            pixels[..region.area()].copy_from_slice(band.pixels);
            self.paint(level, &mut Band { region, pixels: &mut pixels }, stamps, print, frame);
            return band.pixels.copy_from_slice(&pixels[..region.area()]);
        }
        let is_opaque = finish.front[3] > 0.0;
        if finish.shadow_opacity > 0.0 {
            let hidden = if is_opaque { self.index.surely_covered(region) } else { 0..0 };
            dispatch!(level, simd => shadow::paint_shadow(simd, band, hidden, &stamps.shadow, finish));
        }
        let mesh = mesh::Mesh { vertices: &stamps.vertices, print, paints: &frame.paints, finish, index: &self.index };
        if !is_opaque {
            return dispatch!(level, simd => paint_quads::<_, SHEER>(simd, band, &mut [], &mesh));
        }
        let thread = rayon::current_thread_index().unwrap_or(0) % self.depths.len();
        let mut depths = self.depths[thread].lock().unwrap_or_else(PoisonError::into_inner);
        depths.clear();
        if self.index.is_single_layer(self.index.rows_in(region)) {
            dispatch!(level, simd => paint_quads::<_, OPAQUE>(simd, band, &mut [], &mesh));
        } else {
            depths.resize(band.pixels.len(), f32::MIN.to_bits());
            dispatch!(level, simd => paint_quads::<_, LAYERED>(simd, band, &mut depths, &mesh));
        }
        dispatch!(level, simd => fringes::paint_fringes(simd, band, &depths, &mesh));
    }
}
