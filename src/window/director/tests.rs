//! A window's rules, on a clock that the tests wind themselves.

use std::{fs, path::PathBuf, sync::Arc};

use super::*;
use crate::{Backend, Event, PointerId, Show, remote::Value, runtime::recording::Recording, stage::Setup};

const FRAME: Duration = Duration::from_nanos(16_666_667);
/// Three pages of one word each, which stay for three seconds.
const PAGED: &str = "extends = 'cloth'\ncloth.columns = 3\ncloth.rows = 1\ntext.page_time = 3\ntext.turn_time = 0.5";

struct Rig {
    director: Director,
    now: Instant,
    display: Display,
    frames_drawn: u32,
    folder: tempfile::TempDir,
}

impl Rig {
    /// A playlist of shows with these sources.
    fn new(sources: &[&str], dwell: u64, hours: &[&str]) -> Self {
        let (folder, now) = (tempfile::tempdir().unwrap(), Instant::now());
        let write = |(index, source): (usize, &&str)| {
            let path = folder.path().join(format!("{index}.toml"));
            fs::write(&path, source).map(|()| path).unwrap()
        };
        let shows: Vec<PathBuf> = sources.iter().enumerate().map(write).collect();
        let show = Show::open(&shows[0]).unwrap();
        let loader = Loader::new(&show, shows[0].clone(), Vec::new(), false).unwrap();
        let hours = hours.iter().map(|hours| hours.parse().unwrap()).collect();
        let playlist = Playlist::new(shows, Duration::from_secs(dwell), hours, now);
        let runtime = Runtime::new(show, Viewport::new(320, 200).unwrap(), Backend::Cpu).unwrap();
        let display = Display { is_visible: true, always_moves: false, interval: FRAME };
        Self {
            director: Director::new(runtime, playlist, loader, None, now).unwrap(),
            now,
            display,
            frames_drawn: 0,
            folder,
        }
    }

    fn of(source: &str) -> Self {
        Self::new(&[source], 600, &[])
    }

    /// The clock stops while the worker is at anything, so that no test depends on its speed.
    fn frame_at(&mut self, hour: i8) {
        self.now += FRAME;
        self.director.playlist.look_at_clock(self.now, || jiff::civil::date(2024, 1, 1).at(hour, 0, 0, 0));
        self.director.advance(self.now, self.display, Runtime::step).unwrap();
        while self.director.loader.is_busy() || !self.director.runtime.stage.is_ready() {
            std::thread::yield_now();
            self.director.advance(self.now, self.display, Runtime::step).unwrap();
        }
        if self.director.wants_frame(self.display) {
            self.frames_drawn += 1;
            self.director.drawn();
        }
    }

    /// Returns how many frames were drawn.
    fn wait(&mut self, seconds: f64) -> u32 {
        let before = self.frames_drawn;
        (0..(seconds * 60.0) as u32).for_each(|_| self.frame_at(12));
        self.frames_drawn - before
    }

    fn save(&mut self, source: &str) {
        fs::write(self.folder.path().join("0.toml"), source).unwrap();
        self.director.loader.reload(self.now);
        self.frame_at(12);
    }

    fn set(&mut self, key: &str, text: &str) {
        self.director
            .obey(remote::Command::Set { key: key.into(), value: Value::Text(text.into()) }, self.now)
            .unwrap();
    }

    fn words(&mut self) -> String {
        self.director.runtime.stage.frame(1.0).sheet().map(|sheet| sheet.plain.trim().into()).unwrap_or_default()
    }

    fn activity(&self) -> Activity {
        self.director.activity(self.display)
    }
}

#[test]
fn a_still_scene_is_drawn_once_and_again_only_when_it_changes() {
    let mut rig = Rig::of("extends = 'cloth'\ncloth.damping = 0.8\ntext.page_time = 0");
    assert_eq!((rig.wait(2.0), rig.activity()), (1, Activity::Still));
    assert_eq!(rig.director.next_wake(rig.now, rig.display), None);
    assert!((119..=121).contains(&rig.director.runtime.tick()));

    rig.set("ink.colour", "gold");
    assert_eq!(rig.wait(1.0), 1);
    for x in [0.4, 0.5] {
        rig.director.runtime.input(Event::Point { id: PointerId::MOUSE, at: [x, 0.5], down: false });
        assert!(rig.director.next_wake(rig.now, rig.display).is_some());
        rig.frame_at(12);
    }
    assert_eq!((rig.wait(1.0), rig.activity()), (60, Activity::Running));
    rig.wait(150.0);
    assert_eq!((rig.wait(1.0), rig.activity()), (0, Activity::Still));
}

#[test]
fn a_hidden_or_paused_window_takes_no_steps_and_makes_none_up() {
    let mut rig = Rig::of("extends = 'field'");
    rig.wait(1.0);
    let tick = rig.director.runtime.tick();
    rig.display.is_visible = false;
    assert_eq!((rig.wait(5.0), rig.activity()), (0, Activity::Hidden));
    rig.display.is_visible = true;
    rig.director.toggle_pause();
    assert_eq!((rig.wait(5.0), rig.activity()), (1, Activity::Paused));
    rig.director.toggle_pause();
    rig.frame_at(12);
    assert_eq!(rig.director.runtime.tick(), tick + 1);
}

#[test]
fn outside_its_hours_it_fades_out_and_stops() {
    let mut rig = Rig::new(&["extends = 'field'"], 600, &["10:00-18:00"]);
    (0..30).for_each(|_| rig.frame_at(19));
    assert!((0.4..0.6).contains(&rig.director.runtime.stage.brightness().0));
    (0..40).for_each(|_| rig.frame_at(19));
    let (frames, tick) = (rig.frames_drawn, rig.director.runtime.tick());
    (0..100).for_each(|_| rig.frame_at(19));
    assert_eq!((rig.activity(), rig.frames_drawn, rig.director.runtime.tick()), (Activity::Closed, frames, tick));
    rig.wait(1.1);
    assert_eq!((rig.activity(), rig.director.runtime.stage.brightness().0), (Activity::Running, 1.0));
}

#[test]
fn a_long_text_in_a_playlist_resumes_until_all_of_it_has_shown() {
    let long = format!("{PAGED}\ntext.words = 'one two six'");
    let mut rig = Rig::new(&[&long, "extends = 'field'"], 2, &[]);
    let mut seen = Vec::new();
    for _ in 0..400 {
        rig.wait(0.1);
        seen.extend(Some(rig.words()).filter(|words| !words.is_empty()));
    }
    seen.dedup();
    assert_eq!(seen[..4], ["one", "two", "six", "one"]);
}

#[test]
fn a_new_text_gets_its_full_time_however_it_comes() {
    let [short, long] = ["hi", "one two six"].map(|words| format!("{PAGED}\ntext.words = '{words}'"));
    for way in ["save", "osc", "playlist"] {
        let mut rig = Rig::new(&[&short, &long], 600, &[]);
        rig.wait(10.0);
        match way {
            "save" => rig.save(&long),
            "osc" => rig.director.obey(remote::Command::Text("one two six".into()), rig.now).unwrap(),
            _ => rig.director.obey(remote::Command::Show("1".into()), rig.now).unwrap(),
        }
        while rig.words() == "hi" {
            rig.frame_at(12);
        }
        rig.wait(2.9);
        assert_eq!(rig.words(), "one", "{way}");
        rig.wait(0.6);
        assert_eq!(rig.words(), "two", "{way}");
    }
}

#[test]
fn of_a_live_edit_and_a_save_of_the_same_setting_the_later_wins() {
    let source = |gravity: f64, words: &str| format!("{PAGED}\ncloth.gravity = {gravity}\ntext.words = '{words}'");
    let mut rig = Rig::of(&source(0.1, "one"));
    let gravity_and_damping = |rig: &Rig| {
        let cloth = &rig.director.runtime.stage.show.settings.cloth;
        [cloth.gravity, cloth.damping]
    };
    rig.set("cloth.gravity", "0.5");
    rig.set("cloth.damping", "0.7");
    assert_eq!(gravity_and_damping(&rig), [0.5, 0.7]);
    rig.set("text.words", "osc");
    rig.wait(0.1);

    rig.save(&source(0.1, "one"));
    assert_eq!((gravity_and_damping(&rig), rig.words()), ([0.5, 0.7], "osc".into()));
    rig.save(&source(0.2, "two"));
    assert_eq!((gravity_and_damping(&rig), rig.words()), ([0.2, 0.7], "two".into()));
    rig.set("cloth.gravity", "0.9");
    rig.save(&source(0.2, "two"));
    assert_eq!(gravity_and_damping(&rig), [0.9, 0.7]);
}

#[test]
fn a_playlist_with_edits_and_a_puzzle_replays_to_the_same_pixels() {
    let mut rig =
        Rig::new(&["extends = 'hero'\ntext.page_time = 1\ntext.turn_time = 0.5", "extends = 'puzzle'"], 4, &[]);
    rig.director.runtime.start_recording(PathBuf::new());
    let mut moments = Vec::new();
    for step in 0..600 {
        let at = [0.3 + (step % 90) as f32 / 200.0, 0.5];
        rig.director.runtime.input(Event::Point { id: PointerId::MOUSE, at, down: step % 90 > 40 });
        match step {
            20 => rig.set("palette", "navy, white, gold"),
            30 => rig.set("cloth.x", "0.43"),
            40 => rig.set("cloth.cell_height", "22"),
            50 => rig.set("noise.scroll", "0.5"),
            70 => rig.director.resize(Viewport::new(411, 233).unwrap()).unwrap(),
            100 => rig.save("extends = 'paper'\ntext.words = 'Saved \"words\"'"),
            400 => rig.director.runtime.input(Event::Solve),
            _ => {}
        }
        rig.frame_at(12);
        if step > 70 && step % 37 == 0 {
            moments.push((rig.director.runtime.tick(), rig.director.runtime.rgba().unwrap()));
        }
    }
    let text = rig.director.runtime.recorded().unwrap().clone();
    assert!(!text.contains("positions") && !text.contains("\"secret.seal\""), "the recording gives the message away");

    let reader: crate::sources::Reader = Arc::new(crate::files::read_bytes);
    let recording = Recording::parse(&text, "take.rec".as_ref(), &reader).unwrap();
    let own = recording.own_show(&Show::open("field").unwrap(), &[]).unwrap();
    let setup = Setup { first_tick: moments[0].0, ..Setup::default() };
    let mut replay = Runtime::playing(own, Viewport::new(411, 233).unwrap(), setup, Some(&recording)).unwrap();
    for (tick, picture) in moments {
        replay.run(tick - replay.tick()).unwrap();
        assert!(replay.rgba().unwrap() == picture, "at tick {tick}");
    }
}
