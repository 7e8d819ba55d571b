//! Finds an adapter that can run a show. Each is tried in turn: it must build the pipelines, agree with the CPU engine
//! on a small scene, and hold the show itself. One that cannot is passed over, and the log says so once.

use anyhow::{Context, Result, anyhow, ensure};

use super::{Runtime, compare::check_driver};
use crate::{
    engine::{
        Backend, Engine, State,
        gpu::{self, Choice, Gpu},
    },
    logging,
    show::settings::Kind,
    stage::Frame,
};

/// An adapter's description, and how many before it have the same.
type Name = (String, usize);

pub struct Search {
    pub backend: Backend,
    choice: Choice,
    passed_over: Vec<Name>,
    /// The adapter that was last found, and whether it is software.
    found: Option<(Name, bool)>,
}

impl Runtime {
    /// Moves a run that has not begun to a GPU, if one is wanted and will do. Under `auto`, the CPU takes over from it
    /// should it fail later.
    #[doc(hidden)]
    pub fn find_engine(&mut self, search: &mut Search) -> Result<()> {
        if let Some(engine) = search.find(self.stage.frame(1.0), &State::default(), None, |_| Ok(()))? {
            self.engine = engine;
            self.engine.load(State::default())?;
            if search.backend == Backend::Auto {
                self.engine.keep_lifeline(State::default());
            }
        }
        Ok(())
    }
}

impl Search {
    pub fn new(backend: Backend, choice: Choice) -> Self {
        Self { backend, choice, passed_over: Vec::new(), found: None }
    }

    /// Never offers the adapter that was last found again.
    pub fn pass_over_last(&mut self) {
        self.passed_over.extend(self.found.take().map(|(name, _)| name));
    }

    /// A GPU engine that holds a state and can draw to a window. `auto` gives none where `gpu` gives an error.
    pub fn find(
        &mut self,
        frame: &Frame,
        state: &State,
        window: Option<wgpu::SurfaceTarget>,
        suits: impl Fn(&Gpu) -> Result<()>,
    ) -> Result<Option<Engine>> {
        let is_asked_for = self.backend == Backend::Gpu || self.choice.adapter.is_some();
        let (instance, adapters) = match self.backend {
            Backend::Cpu => return Ok(None),
            _ if is_asked_for => self.choice.adapters()?,
            _ => gpu::adapters(self.choice.api),
        };
        // A software adapter must not take the place of a card that is slow to come back.
        let software_too = is_asked_for && self.found.as_ref().is_none_or(|(_, software)| *software);
        let descriptions: Vec<String> = adapters.iter().map(gpu::describe).collect();
        let surface = window.map(|window| instance.create_surface(window));
        let mut failures = Vec::new();
        for (index, (adapter, description)) in adapters.into_iter().zip(&descriptions).enumerate() {
            let name = (description.clone(), descriptions[..index].iter().filter(|it| *it == description).count());
            let software = gpu::is_software(&adapter);
            if self.passed_over.contains(&name) || (software && !software_too) {
                continue;
            }
            let drill = self.choice.drill.take();
            let trial = || {
                if let Some(surface) = &surface {
                    let surface = surface.as_ref().map_err(|error| anyhow!("{error}"))?;
                    ensure!(adapter.is_surface_supported(surface), "it cannot draw to this display");
                }
                let gpu = Gpu::open(&instance, adapter, drill)?;
                suits(&gpu)?;
                try_out(&gpu, frame, state)
            };
            match logging::contain(trial).context("its driver crashed").flatten() {
                Ok(engine) => {
                    failures.iter().for_each(|failure| log::warn!("passing over {failure}"));
                    if software {
                        log::warn!("{description} is not a GPU; --backend cpu is much faster");
                    }
                    self.found = Some((name, software));
                    return Ok(Some(engine));
                }
                Err(error) => failures.push(format!("{description}: {error:#}")),
            }
        }
        if self.backend == Backend::Gpu {
            let why = if failures.is_empty() { "none is left to try".into() } else { failures.join("; ") };
            return Err(anyhow!("no graphics adapter can run this show ({why}); use --backend cpu"));
        }
        failures.iter().for_each(|failure| log::warn!("passing over {failure}; using the CPU engine"));
        Ok(None)
    }
}

fn try_out(gpu: &Gpu, frame: &Frame, state: &State) -> Result<Engine> {
    let mut engine = Engine::on(Some(gpu))?;
    check_driver(&mut engine, if frame.print().is_some() { Kind::Fabric } else { Kind::Threads })?;
    engine.load(state.clone())?;
    engine.stamp(frame)?;
    engine.wait()?;
    if let Some(gpu) = engine.as_gpu() {
        gpu.start_drill();
    }
    Ok(engine)
}
