//! The one thing that every host drives: a window, `render`, `bench`, `soak`, `compare` and the library.
//!
//! It applies commands at their ticks, steps, gives frames, and takes snapshots. It reads no clock and opens no file.
//! What is slow, it hands out as tasks, so a host with a display to keep up with can have them done elsewhere.

mod command;
pub mod compare;
mod recorder;
pub mod recording;
#[cfg(feature = "native")]
mod search;
pub mod synthetic;

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Result;
pub use command::Command;
use recorder::Recorder;
#[cfg(feature = "native")]
pub use search::Search;

use crate::{
    engine::{Backend, Encoding, Engine, State},
    input::{self, Event, PointerId},
    later::Task,
    scene::Viewport,
    show::Show,
    stage::{Frame, Prepared, Setup, Stage},
};

/// Events that may wait for a step. While no steps are taken, more are applied at once.
const QUEUE: usize = 1024;

/// Commands to come, each with the tick that it comes before.
#[derive(Clone, Default)]
struct Schedule {
    commands: Arc<[(u64, Command)]>,
    next: usize,
}

impl Schedule {
    fn due(&self, tick: u64) -> impl Iterator<Item = &(u64, Command)> {
        self.commands[self.next..].iter().take_while(move |(at, _)| *at <= tick)
    }
}

/// The canvas that the host asked for, and the one that a recording was made on.
#[derive(Clone, Copy)]
struct Canvas {
    output: Viewport,
    recorded: Option<Viewport>,
    /// Recorded canvases that pass before the first picture. They are not fitted to the output, so the field goes
    /// through exactly what it did then.
    unseen: usize,
}

impl Canvas {
    fn viewport(self) -> Viewport {
        match self.recorded {
            Some(recorded) if self.unseen > 0 => recorded,
            Some(recorded) => recorded.shown_in(self.output),
            None => self.output,
        }
    }

    fn then_recorded(self, recorded: Viewport) -> Self {
        Self { recorded: Some(recorded), unseen: self.unseen.saturating_sub(1), ..self }
    }
}

/// Runs a show in steps of 1/60 s, and draws it on demand.
pub struct Runtime {
    #[doc(hidden)]
    pub stage: Stage,
    #[doc(hidden)]
    pub engine: Engine,
    canvas: Canvas,
    queue: Vec<Event>,
    schedule: Schedule,
    recorder: Option<Recorder>,
}

/// A moment of a run, which [`Runtime::restore`] returns to on any engine.
#[derive(Clone)]
pub struct Snapshot {
    stage: Stage,
    state: State,
    canvas: Canvas,
    queue: Vec<Event>,
    schedule: Schedule,
}

impl Runtime {
    /// Starts a show at its first step.
    pub fn new(show: Show, viewport: Viewport, backend: Backend) -> Result<Self> {
        Self::on(Stage::new(show, viewport, Setup::default())?, Engine::cpu()).moved_to(backend)
    }

    #[cfg(feature = "native")]
    fn moved_to(mut self, backend: Backend) -> Result<Self> {
        self.find_engine(&mut Search::new(backend, Default::default()))?;
        Ok(self)
    }

    #[cfg(not(feature = "native"))]
    fn moved_to(self, backend: Backend) -> Result<Self> {
        anyhow::ensure!(backend != Backend::Gpu, "without the `native` feature, the host must open the device");
        Ok(self)
    }

    #[doc(hidden)]
    pub fn on(stage: Stage, engine: Engine) -> Self {
        let canvas = Canvas { output: stage.scene.viewport, recorded: None, unseen: 0 };
        Self { stage, engine, canvas, queue: Vec::with_capacity(QUEUE), schedule: Schedule::default(), recorder: None }
    }

    /// Starts a show, and plays a recording into it if there is one.
    #[doc(hidden)]
    pub fn playing(show: Show, output: Viewport, setup: Setup, replay: Option<&recording::Recording>) -> Result<Self> {
        let unseen = replay.map_or(0, |replay| replay.resizes_by(setup.first_tick));
        let canvas = Canvas { output, recorded: replay.and_then(|it| it.canvas), unseen };
        let mut runtime = Self { canvas, ..Self::on(Stage::new(show, canvas.viewport(), setup)?, Engine::cpu()) };
        runtime.schedule(replay.into_iter().flat_map(recording::Recording::performance));
        Ok(runtime)
    }

    /// Steps taken so far.
    pub fn tick(&self) -> u64 {
        self.stage.clock.tick
    }

    /// The canvas that pictures are drawn on.
    pub fn viewport(&self) -> Viewport {
        self.canvas.output
    }

    /// Queues an event for the next step.
    pub fn input(&mut self, event: Event) {
        if self.queue.len() == QUEUE {
            self.apply_input();
        }
        input::enqueue(&mut self.queue, event);
    }

    /// Applies a command at the present tick. On an error nothing changes.
    pub fn apply(&mut self, command: Command) -> Result<()> {
        if let Command::Input(event) = command {
            self.input(event);
            return Ok(());
        }
        self.apply_input();
        self.perform(command)
    }

    /// Adds commands to apply later, each before the step that leaves its tick.
    pub fn schedule(&mut self, commands: impl IntoIterator<Item = (u64, Command)>) {
        let Schedule { commands: earlier, next } = &self.schedule;
        let mut all: Vec<_> = earlier[*next..].iter().cloned().chain(commands).collect();
        all.sort_by_key(|(tick, _)| *tick);
        self.schedule = Schedule { commands: all.into(), next: 0 };
    }

    /// Makes the commands of a loop's first lap come round again until some tick. Each lap starts with the pointers
    /// lifted and the settings as they are now, and stays on one page and one canvas.
    #[doc(hidden)]
    pub fn repeat_schedule(&mut self, period: u64, until: u64) {
        let is_kept =
            |command: &Command| !matches!(command, Command::RecordedCanvas(_) | Command::Input(Event::TurnPage(_)));
        let due = std::mem::take(&mut self.schedule).due(period - 1).cloned().collect::<Vec<_>>();
        let lap: Vec<_> = due.into_iter().filter(|(_, command)| is_kept(command)).collect();
        let pointer = |(_, command): &(u64, Command)| {
            if let Command::Input(Event::Point { id, .. }) = command { Some(id.0) } else { None }
        };
        let pointers: BTreeSet<u32> = lap.iter().filter_map(pointer).collect();
        let mut ending: Vec<_> = pointers.into_iter().map(|id| Command::Input(Event::Lift(PointerId(id)))).collect();
        if lap.iter().any(|(_, command)| matches!(command, Command::Edit(_) | Command::Edits(_))) {
            ending.push(Command::Show(self.stage.show.clone().into()));
        }
        let whole = || lap.iter().cloned().chain(ending.iter().map(|command| (period, command.clone())));
        let starts = (0..until).step_by(period as usize);
        self.schedule(starts.flat_map(|start| whole().map(move |(tick, command)| (start + tick, command))));
    }

    fn perform(&mut self, command: Command) -> Result<()> {
        let tick = self.tick();
        match command {
            Command::Input(event) => {
                self.stage.feel(event);
                self.recorder.iter_mut().for_each(|recorder| recorder.event(tick, event));
            }
            Command::Edit(edit) if edit.is_live() => {
                self.stage.edit(&edit);
                self.recorder.iter_mut().for_each(|recorder| recorder.live_settings(tick, &self.stage.show));
            }
            Command::Edit(edit) => self.change(self.stage.show.edited(&[edit])?)?,
            Command::Edits(edits) => self.change(self.stage.show.edited(&edits)?)?,
            Command::Show(show) => self.change(*show)?,
            Command::Resize(output) => self.change_canvas(Canvas { output, ..self.canvas })?,
            Command::RecordedCanvas(recorded) => self.change_canvas(self.canvas.then_recorded(recorded))?,
            Command::Fade { to, steps } => {
                let to = if to.is_nan() { 1.0 } else { to.clamp(0.0, 1.0) };
                self.stage.fade(to, steps);
                self.recorder.iter_mut().for_each(|recorder| recorder.fade(tick, to, steps));
            }
        }
        Ok(())
    }

    fn change(&mut self, show: Show) -> Result<()> {
        self.adopt(self.stage.prepare(show, self.canvas.viewport())?)
    }

    /// Changes to a show that another thread has prepared from a copy of the stage.
    #[doc(hidden)]
    pub fn adopt(&mut self, prepared: Prepared) -> Result<()> {
        self.apply_input();
        self.stage.adopt(self.stage.refit(prepared, self.canvas.viewport())?)?;
        let tick = self.tick();
        self.recorder.iter_mut().for_each(|recorder| recorder.show(tick, &self.stage.show));
        self.carry_state_over()
    }

    fn change_canvas(&mut self, canvas: Canvas) -> Result<()> {
        if canvas.viewport() != self.stage.scene.viewport {
            self.stage.adopt(self.stage.prepare(self.stage.show.clone(), canvas.viewport())?)?;
            let tick = self.tick();
            self.recorder.iter_mut().for_each(|recorder| recorder.canvas(tick, canvas.viewport()));
            self.carry_state_over()?;
        }
        self.canvas = canvas;
        Ok(())
    }

    /// This is done for every change, drawn or not, so that a replay does the same.
    fn carry_state_over(&mut self) -> Result<()> {
        if self.tick() == 0 {
            return self.engine.load(State::default());
        }
        self.engine.follow(self.stage.frame(1.0))
    }

    /// Applies the queued events without taking a step.
    #[doc(hidden)]
    pub fn apply_input(&mut self) {
        let tick = self.tick();
        for event in self.queue.drain(..) {
            self.stage.feel(event);
            self.recorder.iter_mut().for_each(|recorder| recorder.event(tick, event));
        }
    }

    #[doc(hidden)]
    pub fn has_input(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Applies the scheduled commands that are due, for as long as a test allows them.
    fn apply_due(&mut self, allows: impl Fn(&Command) -> bool) -> Result<()> {
        loop {
            let Some((_, command)) = self.schedule.due(self.tick()).next().filter(|(_, it)| allows(it)).cloned() else {
                return Ok(());
            };
            self.schedule.next += 1;
            self.perform(command)?;
        }
    }

    /// Whether anything but input is scheduled for now.
    #[doc(hidden)]
    pub fn has_change_due(&self) -> bool {
        self.schedule.due(self.tick()).any(|(_, command)| !matches!(command, Command::Input(_)))
    }

    /// Applies the scheduled changes that are due, however slow. Input alone is left for its step.
    #[doc(hidden)]
    pub fn catch_up(&mut self) -> Result<()> {
        if self.has_change_due() { self.apply_due(|_| true) } else { Ok(()) }
    }

    /// Takes one step, which never loads or rasterises anything. It returns false, and takes none, if something slow
    /// must be done first: by [`Runtime::run`], or by the tasks from [`Runtime::next_task`].
    pub fn step(&mut self) -> Result<bool> {
        self.apply_input();
        self.apply_due(Command::is_quick)?;
        if self.schedule.due(self.tick()).next().is_some() || !self.stage.is_ready() {
            return Ok(false);
        }
        let frame = self.stage.step();
        if frame.has_work() {
            self.engine.step(frame)?;
        }
        Ok(true)
    }

    /// Takes some steps without drawing, and does any slow work that they need.
    pub fn run(&mut self, steps: u64) -> Result<()> {
        for _ in 0..steps {
            while !self.step()? {
                self.catch_up()?;
                self.stage.get_ready();
            }
        }
        Ok(())
    }

    /// Slow work that a later step may need, such as setting the next page. Ask between frames, and run it on any thread.
    pub fn next_task(&mut self) -> Option<Task> {
        if let Some(sheet) = self.stage.next_sheet() {
            self.engine.reserve(sheet);
        }
        self.stage.next_task()
    }

    /// The picture `between` of the way from the previous step to the latest, stamped and ready to paint.
    #[doc(hidden)]
    pub fn frame(&mut self, between: f32) -> Result<(&Frame, &mut Engine)> {
        let frame = self.stage.frame(between);
        self.engine.stamp(frame)?;
        Ok((frame, &mut self.engine))
    }

    /// The picture as it is now, as rows of R, G, B and 255.
    pub fn rgba(&mut self) -> Result<Vec<u8>> {
        self.catch_up()?;
        let region = self.stage.scene.viewport.whole();
        let (frame, engine) = self.frame(1.0)?;
        Ok(bytemuck::cast_slice(&engine.picture(frame, region, Encoding::Opaque)?).to_vec())
    }

    /// The whole run as it is now. On a GPU, this waits for the device.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        Ok(Snapshot {
            stage: self.stage.clone(),
            state: self.engine.state()?,
            canvas: self.canvas,
            queue: self.queue.clone(),
            schedule: self.schedule.clone(),
        })
    }

    /// Returns to a snapshot. Any recording ends, because its ticks cannot go back.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.engine.load(snapshot.state.clone())?;
        self.stage.clone_from(&snapshot.stage);
        self.canvas = snapshot.canvas;
        self.queue.clone_from(&snapshot.queue);
        self.schedule = snapshot.schedule.clone();
        self.recorder = None;
        Ok(())
    }

    /// Starts to write down every command. `folder` is the way from the recording's folder to the current one.
    #[doc(hidden)]
    pub fn start_recording(&mut self, folder: std::path::PathBuf) {
        self.recorder = Some(Recorder::new(&self.stage, folder));
    }

    #[doc(hidden)]
    pub fn stop_recording(&mut self) {
        self.recorder = None;
    }

    /// The lines that have been recorded and not yet cleared.
    #[doc(hidden)]
    pub fn recorded(&mut self) -> Option<&mut String> {
        self.recorder.as_mut().map(|recorder| &mut recorder.lines)
    }
}
