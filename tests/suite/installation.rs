//! Unattended running: the network, failures, playlists, opening hours and signs of life.

use std::{net::UdpSocket, os::unix::net::UnixDatagram, time::Duration};

use rosc::{OscBundle, OscMessage, OscPacket, OscType};

use crate::{desktop::*, support::*};

fn port(app: &Running) -> u16 {
    app.log().split("127.0.0.1:").nth(1).unwrap().lines().next().unwrap().parse().unwrap()
}

/// liblo's sender, which shares no code with ours.
pub fn oscsend(desktop: &Desktop, app: &Running, message: &str) {
    succeeds(&mut desktop.tool("oscsend", &format!("127.0.0.1 {} {message}", port(app))));
}

fn tuio_frame(number: i32, fingers: &[i32]) -> Vec<u8> {
    let message = |args: Vec<OscType>| OscPacket::Message(OscMessage { addr: "/tuio/2Dcur".into(), args });
    let set = |&id: &i32| {
        message(
            ["set".into(), id.into()]
                .into_iter()
                .chain([0.1 * id as f32, 0.5, 0.0, 0.0, 0.0].map(OscType::Float))
                .collect(),
        )
    };
    let alive = message(["alive".into()].into_iter().chain(fingers.iter().map(|&id| id.into())).collect());
    let content = [alive]
        .into_iter()
        .chain(fingers.iter().map(set))
        .chain([message(vec!["fseq".into(), number.into()])])
        .collect();
    rosc::encoder::encode(&OscPacket::Bundle(OscBundle { timetag: (0, 1).into(), content })).unwrap()
}

fn resident_pages(app: &Running) -> u64 {
    std::fs::read_to_string(format!("/proc/{}/statm", app.process.0.id()))
        .unwrap()
        .split(' ')
        .nth(1)
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn osc_changes_settings_text_pages_and_shows_but_names_no_file() {
    let desktop = Desktop::x11();
    desktop.folder.write("private.txt", "private");
    desktop.folder.write("private.toml", "version = 1");
    let app = desktop.open("cloth --set cloth.rows=3 --size 400x300 --backend cpu --osc 127.0.0.1:0");
    let send = |message: &str| oscsend(&desktop, &app, message);
    send("/glyphloom/page");
    app.when("the page has turned", |it| it["page"] == 2);
    send("/glyphloom/set ss background #102030");
    send("/glyphloom/set/cloth/rows f 1.2");
    send("/glyphloom/text s .");
    let edited =
        app.shows("the edits are shown", |it| (1..400).contains(&it.places(|it| it != [16, 32, 48, 255]).len()));

    for (message, complaint) in [
        ("/glyphloom/set ss text.file private.txt", "text.file cannot be set"),
        ("/glyphloom/set ss text.font private.txt", "text.font cannot be set"),
        ("/glyphloom/set ss extends hero", "extends"),
        ("/glyphloom/set ss text {file='private.txt'}", "does not exist"),
        ("/glyphloom/show s private.toml", "neither a preset"),
        ("/glyphloom/set sf cloth.gravity 99", "from 0 to 5"),
        ("/glyphloom/set si cloth.rows 16000", "too many particles"),
    ] {
        send(message);
        until(complaint, || app.log().contains(complaint).then_some(()));
    }
    assert!(app.picture() == edited);
    send("/glyphloom/show s field");
    app.when("the show has changed", |it| it["show"] == "field" && it["state"] == "running");
}

#[test]
fn touches_clear_when_a_tracker_dies_and_junk_changes_nothing() {
    let desktop = Desktop::x11();
    let app = desktop.open("--size 400x300 --backend cpu --tuio 127.0.0.1:0");
    let trackers = [0, 1].map(|_| UdpSocket::bind("127.0.0.1:0").unwrap());
    trackers.iter().for_each(|tracker| tracker.connect(("127.0.0.1", port(&app))).unwrap());
    let number = std::cell::Cell::new(1000);
    until("both trackers' fingers are down", || {
        for (tracker, fingers) in trackers.iter().zip([&[1, 2, 3][..], &[1, 7]]) {
            tracker.send(&tuio_frame(number.replace(number.get() + 1), fingers)).unwrap();
        }
        (app.when("it reports", |_| true)["pointers"] == 5).then_some(())
    });
    app.when("the dead trackers' fingers have lifted", |it| it["pointers"] == 0);

    let (before, mut random) = (resident_pages(&app), fastrand::Rng::with_seed(4));
    for count in 0..100_000 {
        let mut packet = tuio_frame(count, &[count % 50]);
        let length = packet.len();
        (0..3).for_each(|_| packet[random.usize(..length)] = random.u8(..));
        trackers[0].send(&packet[..if count % 2 == 0 { length } else { random.usize(..length) }]).unwrap();
    }
    app.keeps_drawing();
    app.when("whatever got through has lifted", |it| it["pointers"] == 0);
    assert!(resident_pages(&app) < before + 1000 && app.log().lines().count() < 20, "{}", app.log());
}

#[test]
fn nothing_listens_unless_asked() {
    let desktop = Desktop::x11();
    let sockets = |options: &str| {
        let app = desktop.open(&format!("--size 200x200 --backend cpu {options}"));
        let tables = ["udp", "udp6", "tcp", "tcp6"]
            .map(|it| std::fs::read_to_string(format!("/proc/net/{it}")).unwrap_or_default())
            .concat();
        let links = std::fs::read_dir(format!("/proc/{}/fd", app.process.0.id()))
            .unwrap()
            .filter_map(|it| it.ok()?.path().read_link().ok());
        let inodes: Vec<String> =
            links.filter_map(|it| Some(it.to_str()?.strip_prefix("socket:[")?.replace(']', ""))).collect();
        let own = tables
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>())
            .filter(|row| inodes.iter().any(|it| it == row[9]));
        own.map(|row| row[1].split(':').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(sockets(""), [""; 0]);
    assert_eq!(sockets("--osc 0"), ["0100007F"]);
}

#[test]
fn the_picture_returns_after_every_surface_failure_and_a_lost_device() {
    let desktop = Desktop::x11();
    let app = desktop.open("--size 400x300 --backend gpu --drill");
    until("the drill is over", || app.log().contains("drill: passed").then_some(()));
    let status = app.keeps_drawing();
    assert!(
        status["backend"] == "gpu" && status["last_error"].as_str().unwrap().contains("carrying on with the CPU"),
        "{status}"
    );
    let first = app.shows("it is drawn", |image| image.inked() > 10_000);
    app.shows("it moves", |image| *image != first);
    app.signal("TERM");
    app.exits_cleanly();
}

#[test]
fn the_cpu_carries_on_while_the_gpu_stays_away() {
    let desktop = Desktop::x11();
    let software = software_driver();
    desktop.folder.write("driver.json", &software);
    let mut command = desktop.tool(&PROGRAM, "--size 400x300 --backend auto --adapter 1 --drill --max-fps 10");
    command.env("VK_ICD_FILENAMES", desktop.folder.path("driver.json"));
    let app = desktop.start(command);
    desktop.folder.write("driver.json", "");
    app.when("the GPU cannot be had", |it| {
        it["last_error"].as_str().is_some_and(|it| it.contains("no graphics adapter"))
    });
    assert_eq!(app.keeps_drawing()["backend"], "cpu");
    app.shows("it is drawn", |image| image.inked() > 10_000);
    desktop.folder.write("driver.json", &software);
    app.when("the GPU is back", |it| it["backend"] == "gpu");
}

#[test]
fn the_frame_loop_feeds_the_watchdog_the_heartbeat_and_the_snapshot() {
    let (desktop, heartbeat) = (Desktop::x11(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let systemd = UnixDatagram::bind(desktop.folder.path("notify")).unwrap();
    let mut command = desktop.tool(
        &PROGRAM,
        &format!("--size 400x300 --backend cpu --snapshot seen.png --osc-out {}", heartbeat.local_addr().unwrap()),
    );
    command.env("NOTIFY_SOCKET", desktop.folder.path("notify"));
    let app = desktop.start(command);
    let mut packet = [0; 256];
    systemd.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    heartbeat.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    for _ in 0..2 {
        let length = systemd.recv(&mut packet).unwrap();
        assert_eq!(&packet[..length], b"READY=1\nWATCHDOG=1\n");
        heartbeat.recv(&mut packet).unwrap();
        assert!(packet.starts_with(b"/glyphloom/heartbeat"));
    }
    until("there is a snapshot", || desktop.folder.path("seen.png").exists().then_some(()));
    assert!(desktop.folder.image("seen.png").inked() > 10_000);
    app.signal("TERM");
    app.exits_cleanly();
    until("it says that it is stopping", || {
        systemd.recv(&mut packet).ok().filter(|_| packet.starts_with(b"STOPPING=1"))
    });
}

#[test]
fn a_playlist_fades_between_shows() {
    let desktop = Desktop::x11();
    desktop.folder.write("white.toml", "extends = \"cloth\"\nbackground = \"#fff\"\ncloth.enabled = false");
    let app = desktop.open("field --playlist white.toml --dwell 3s --size 200x200 --backend cpu");
    let is_flat =
        |image: &Image, levels: std::ops::RangeInclusive<u8>| image.pixels.iter().all(|it| levels.contains(&it[1]));
    app.shows("the second show is fading", |image| is_flat(image, 30..=220));
    app.shows("the second show is up", |image| is_flat(image, 255..=255));
    app.when("the first is back", |it| it["show"] == "field");
}

#[test]
fn outside_its_hours_it_is_dark_and_idle() {
    let desktop = Desktop::x11();
    let hour = jiff::ZonedDateTime::now().hour();
    let open = |from: i8| {
        desktop.open(&format!(
            "paper --size 200x200 --backend cpu --hours {}:00-{}:00",
            (hour + from) % 24,
            (hour + from + 3) % 24
        ))
    };
    let app = open(5);
    assert_eq!(app.when("it is closed", |it| it["state"] == "closed" && it["fps"] == 0.0)["tick"], 0);
    assert!(app.picture().pixels.iter().all(|it| *it == [0, 0, 0, 255]));
    drop(app);
    assert_eq!(open(23).keeps_drawing()["state"], "running");
}

#[test]
fn a_short_window_soak_ends_as_it_began() {
    let desktop = Desktop::x11();
    for backend in BACKENDS {
        let log = log(&succeeds(&mut desktop.tool(&PROGRAM, &format!("--size 400x300 --backend {backend} --soak 8s"))));
        assert!(log.contains("the state is finite") && !log.contains("error"), "{log}");
    }
}
