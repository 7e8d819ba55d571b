//! The CPU engine. Kernels are generic over the SIMD level, which is chosen once, and threads take bands of rows.
//! No band reads what another writes, so the number of threads changes no bit.

mod carry;
mod cloth;
mod dyed;
mod eye;
mod fabric;
mod field;
mod flow;
mod glyphs;
mod grab;
mod ground;
mod lanes;
mod packets;
mod paint;
mod pins;
mod position;
mod relax;
mod shown;
mod stamp;
mod surface;
mod texels;
mod weave;

use bytemuck::Zeroable;
use fearless_simd::Level;

use super::{Layout, Stamps, State};
use crate::{
    kernel::{Holds, Packet},
    scene::Sheet,
    stage::{Frame, Layer},
};

pub struct CpuEngine {
    level: Level,
    layout: Layout,
    pub(super) stamps: Stamps,
    weave: weave::Weave,
    holds: Holds,
    packets: Vec<Packet>,
    /// Each packet's cell, and the trail that it leaves there.
    claims: Vec<[u32; 2]>,
    trails: Vec<u32>,
    cell_noise: flow::NoiseRows,
    forces: cloth::Forces,
    surface: surface::Surface,
    ground: ground::Deltas,
    /// For each of the frame's layers, and which of them was last the cloth.
    dyed: Vec<dyed::Dyed>,
    cloth_layer: usize,
    /// The highest and lowest centre in each run of the cloth's stamps.
    spans: Vec<[f32; 2]>,
}

impl Default for CpuEngine {
    fn default() -> Self {
        Self::at_level(Level::new())
    }
}

impl CpuEngine {
    pub fn at_level(level: Level) -> Self {
        Self {
            level,
            layout: Layout::default(),
            stamps: Stamps::default(),
            weave: Default::default(),
            holds: Holds::zeroed(),
            packets: Vec::new(),
            claims: Vec::new(),
            trails: Vec::new(),
            cell_noise: Default::default(),
            forces: Default::default(),
            surface: Default::default(),
            ground: Default::default(),
            dyed: Vec::new(),
            cloth_layer: 0,
            spans: Vec::new(),
        }
    }

    pub fn describe(&self) -> String {
        let level = format!("{:?}", self.level).to_uppercase();
        let threads = rayon::current_num_threads();
        let plural = if threads == 1 { "" } else { "s" };
        format!("{}, {threads} thread{plural}", level.split('(').next().unwrap_or_default())
    }

    /// Carries the state over when the scene has changed shape.
    pub(super) fn follow(&mut self, frame: &Frame) {
        let earlier = self.layout;
        if earlier != Layout::of(&frame.params) {
            self.load(carry::carry(self.state(), &frame.params));
            if self.layout.starts_afresh_from(&earlier) {
                frame.drape(|frame| self.step_cloth(frame));
            }
        }
    }

    fn step_cloth(&mut self, frame: &Frame) {
        grab::grab(self.level, &self.weave, &mut self.holds, frame);
        grab::hold(&mut self.holds, frame);
        cloth::integrate(self.level, &mut self.weave, &self.holds, &mut self.forces, frame);
        relax::relax(self.level, &mut self.weave, &frame.params.cloth);
    }

    pub(super) fn step(&mut self, frame: &Frame) {
        self.follow(frame);
        if frame.cloth_moves {
            self.step_cloth(frame);
        }
        packets::move_packets(self.level, &mut self.packets, &mut self.claims, frame);
        packets::cool_trails(self.level, &mut self.trails, &self.claims, frame.params.field.cooling);
    }

    pub(super) fn stamp(&mut self, frame: &Frame) {
        self.follow(frame);
        self.forces.noise.reserve(frame, 2 * self.weave.plan.half);
        if let Some(tiles) = frame.cells() {
            self.ground.update(self.level, tiles, frame);
            field::stamp_cells(self.level, &mut self.stamps.cells, &self.trails, &mut self.cell_noise, frame);
        }
        let glyphs = frame.glyphs();
        self.stamps.cloth.resize(glyphs.len(), Zeroable::zeroed());
        self.spans.resize(glyphs.len().div_ceil(glyphs::RUN), [0.0; 2]);
        glyphs::stamp_glyphs(self.level, &mut self.stamps.cloth, &mut self.spans, &self.weave, frame);
        match frame.print() {
            Some(print) => self.surface.shape(self.level, &self.weave, print, frame, &mut self.stamps),
            None => self.stamps.vertices.clear(),
        }
        self.dye(frame);
    }

    fn dye(&mut self, frame: &Frame) {
        self.dyed.resize_with(frame.layers.len(), Default::default);
        for (index, (layer, dyed)) in frame.layers.iter().zip(&mut self.dyed).enumerate() {
            match layer {
                Layer::Cells(_) => {}
                Layer::Stamps { atlas, range, .. } => {
                    dyed.update(self.level, atlas, &frame.dyes, &frame.stamps[range.clone()])
                }
                Layer::Cloth(sheet) => {
                    dyed.update(self.level, &sheet.atlas, &frame.dyes, &self.stamps.cloth);
                    self.cloth_layer = index;
                }
            }
        }
    }

    /// Takes the memory that a sheet will need, so that the frame that first shows it allocates nothing.
    pub(super) fn reserve(&mut self, sheet: &Sheet) {
        let glyphs = sheet.glyphs.len();
        self.stamps.cloth.reserve(glyphs.saturating_sub(self.stamps.cloth.len()));
        self.spans.reserve(glyphs.div_ceil(glyphs::RUN).saturating_sub(self.spans.len()));
        if let Some(dyed) = self.dyed.get_mut(self.cloth_layer) {
            dyed.reserve(&sheet.atlas);
        }
    }

    /// Replaces the stamps just written with others for the same frame.
    pub fn adopt(&mut self, stamps: Stamps, frame: &Frame) {
        let span = |run| frame.sheet().map_or([0.0; 2], |sheet| glyphs::span(run, &sheet.atlas));
        self.spans = stamps.cloth.chunks(glyphs::RUN).map(span).collect();
        if frame.print().is_some() {
            self.surface.survey(&stamps, frame);
        }
        self.stamps = stamps;
        self.dye(frame);
    }

    pub(super) fn state(&self) -> State {
        let (packets, trails) = (self.packets.clone(), self.trails.clone());
        State { layout: self.layout, holds: self.holds, packets, trails, ..self.weave.unpick() }
    }

    pub(super) fn load(&mut self, state: State) {
        self.weave = weave::Weave::new(&state);
        let State { layout, holds, packets, trails, .. } = state;
        self.claims.resize(packets.len(), [0; 2]);
        self.stamps.cells.resize(trails.len(), Zeroable::zeroed());
        self.layout = layout;
        self.holds = holds;
        self.packets = packets;
        self.trails = trails;
    }
}
