//! Real windows with no screen: an X server or a Wayland compositor, and a running program watched through its
//! status file. The tests wait for things to become true; none of them measures time.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::{fs::MetadataExt, fs::PermissionsExt, process::CommandExt},
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::support::*;

const NOBODY: u32 = 65534;

/// A child that is killed when the test ends.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

#[track_caller]
pub fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(30);
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        sleep(Duration::from_millis(60));
    }
}

/// The manifest of Mesa's software Vulkan driver.
pub fn software_driver() -> Vec<u8> {
    let drivers = fs::read_dir("/usr/share/vulkan/icd.d").unwrap().map(|it| it.unwrap().path());
    fs::read(drivers.filter(|path| path.to_string_lossy().contains("lvp")).max().unwrap()).unwrap()
}

pub struct Desktop {
    environment: Vec<(&'static str, String)>,
    servers: Vec<Process>,
    pub folder: Folder,
}

impl Desktop {
    /// Xvfb at 1600x900, with a window manager.
    pub fn x11() -> Self {
        let folder = Folder::new();
        let mut xvfb = folder.tool("Xvfb", "-displayfd 1 -screen 0 1600x900x24 -nolisten tcp -noreset");
        let mut server = Process(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let mut desktop = Self { environment: vec![("DISPLAY", format!(":{number}"))], servers: vec![server], folder };
        let manager =
            desktop.tool("openbox", "--sm-disable").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        desktop.servers.insert(0, Process(manager));
        until("the window manager starts", || {
            desktop.tool("xdotool", "get_num_desktops").output().unwrap().status.success().then_some(())
        });
        desktop.xdotool("mousemove 0 0");
        desktop
    }

    /// Headless sway with outputs HEADLESS-1 and on, each 480x270, three to a row.
    pub fn wayland(outputs: u32) -> Self {
        let folder = Folder::new();
        let place = |index: u32| {
            format!("output HEADLESS-{} mode 480x270 position {} {}\n", index + 1, index % 3 * 480, index / 3 * 270)
        };
        folder.write(
            "sway.conf",
            (0..9).map(place).collect::<String>() + "xwayland disable\ndefault_border none\nswaybg_command -\n",
        );
        let mut sway = folder.tool("sway", "-c sway.conf");
        sway.env("WLR_BACKENDS", "headless").env("WLR_RENDERER", "pixman").env("WLR_LIBINPUT_NO_DEVICES", "1");
        // sway refuses to run as root.
        if folder.path("").metadata().unwrap().uid() == 0 {
            fs::set_permissions(folder.path(""), fs::Permissions::from_mode(0o777)).unwrap();
            sway.uid(NOBODY).gid(NOBODY);
        }
        let server = sway.env("WLR_HEADLESS_OUTPUTS", outputs.to_string()).stderr(Stdio::null()).spawn().unwrap();
        let servers = vec![Process(server)];
        let socket = |start| {
            until("sway starts", || {
                folder.names().into_iter().find(|it| it.starts_with(start) && !it.ends_with(".lock"))
            })
        };
        let environment = vec![("WAYLAND_DISPLAY", socket("wayland-")), ("SWAYSOCK", socket("sway-ipc"))];
        Self { environment, servers, folder }
    }

    pub fn tool(&self, program: &str, arguments: &str) -> Command {
        let mut command = self.folder.tool(program, arguments);
        command.envs(self.environment.iter().cloned()).env("DBUS_SESSION_BUS_ADDRESS", "unix:path=absent");
        command
    }

    #[track_caller]
    pub fn xdotool(&self, arguments: &str) -> String {
        String::from_utf8(succeeds(&mut self.tool("xdotool", arguments)).stdout).unwrap().trim().into()
    }

    #[track_caller]
    pub fn swaymsg(&self, arguments: &str) {
        succeeds(&mut self.tool("swaymsg", &format!("-- {arguments}")));
    }

    pub fn output_picture(&self, number: usize) -> Image {
        Image::decode(&succeeds(&mut self.tool("grim", &format!("-o HEADLESS-{number} -"))).stdout)
    }

    pub fn open(&self, arguments: &str) -> Running<'_> {
        self.start(self.tool(&PROGRAM, arguments))
    }

    pub fn start(&self, mut command: Command) -> Running<'_> {
        fs::remove_file(self.folder.path("status.json")).ok();
        command.args(["--status", "status.json"]).stderr(File::create(self.folder.path("log")).unwrap());
        let running = Running { desktop: self, process: Process(command.spawn().unwrap()) };
        running.when("it has started", |_| true);
        running
    }
}

pub struct Running<'a> {
    desktop: &'a Desktop,
    pub process: Process,
}

impl Running<'_> {
    pub fn log(&self) -> String {
        self.desktop.folder.text("log")
    }

    fn status(&self) -> Option<Value> {
        Some(serde_json::from_slice(&fs::read(self.desktop.folder.path("status.json")).ok()?).unwrap())
    }

    /// The first status, written from now on, that passes a check.
    #[track_caller]
    pub fn when(&self, what: &str, check: impl Fn(&Value) -> bool) -> Value {
        let stale = self.status();
        until(what, || self.status().filter(|status| Some(status) != stale.as_ref() && check(status)))
    }

    #[track_caller]
    pub fn keeps_drawing(&self) -> Value {
        let frames = self.when("it reports", |_| true)["frames"].as_u64();
        self.when("it draws again", |status| status["frames"].as_u64() > frames)
    }

    pub fn window(&self) -> String {
        self.desktop.xdotool("search --sync --class glyphloom")
    }

    /// An `xdotool` command, in which `@` is this window.
    pub fn act(&self, arguments: &str) {
        self.desktop.xdotool(&arguments.replace('@', &self.window()));
    }

    pub fn picture(&self) -> Image {
        Image::decode(
            &succeeds(&mut self.desktop.tool("import", &format!("-silent -window {} PNG24:-", self.window()))).stdout,
        )
    }

    #[track_caller]
    pub fn shows(&self, what: &str, check: impl Fn(&Image) -> bool) -> Image {
        until(what, || Some(self.picture()).filter(&check))
    }

    pub fn signal(&self, name: &str) {
        succeeds(&mut self.desktop.tool("kill", &format!("-{name} {}", self.process.0.id())));
    }

    #[track_caller]
    pub fn exits_cleanly(mut self) {
        let status = until("it exits", || self.process.0.try_wait().unwrap());
        assert!(status.success() && !self.log().contains("panicked"), "{status}: {}", self.log());
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("status: {:?}\nlog: {}", self.status().map(|it| it.to_string()), self.log());
        }
    }
}
