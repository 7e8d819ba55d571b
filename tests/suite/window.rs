//! The window under Xvfb, driven with a real pointer and keyboard.

use crate::{desktop::*, support::*};

const CLOTH: &str = "cloth --set cloth.columns=30 --set cloth.rows=12 --set cloth.damping=0.95";

fn is_bright(pixel: [u8; 4]) -> bool {
    pixel[1] > 120
}

fn reference(desktop: &Desktop, arguments: &str) -> Image {
    desktop.folder.run(&format!("render {arguments} -o reference.png"));
    desktop.folder.image("reference.png")
}

#[test]
fn the_cloth_is_stirred_dragged_released_and_resized() {
    for backend in BACKENDS {
        let desktop = Desktop::x11();
        let app = desktop.open(&format!("{CLOTH} --size 640x480 --backend {backend}"));
        let at_rest = |size: &str| {
            let expected = reference(&desktop, &format!("{CLOTH} --size {size} --backend {backend}"));
            app.shows("the cloth is at rest", |seen| {
                seen.size() == expected.size() && seen.gaps(&expected).all(|gap| gap <= 3)
            })
        };
        let resting = at_rest("640x480");
        assert_eq!(resting.pixels[0], GROUND);
        assert_eq!(app.when("it is still", |it| it["state"] == "still" && it["fps"] == 0.0)["backend"], backend);

        until("moving stirs it", || {
            app.act("mousemove -w @ 250 260 sleep 0.05 mousemove -w @ 300 260 sleep 0.05");
            (app.picture().mean_gap(&resting) > 1.0).then_some(())
        });
        at_rest("640x480");

        let in_hand = |image: &Image| image.crop([560, 420], [80, 60]).places(is_bright).len() > 10;
        for release in ["mouseup 1", "windowminimize --sync @ windowactivate --sync @"] {
            app.act("mousemove -w @ 320 240 mousedown 1");
            app.when("the press is felt", |it| it["pointers"] == 1);
            app.act("mousemove -w @ 600 440");
            app.shows("the cloth follows the hand", in_hand);
            app.act(release);
            at_rest("640x480");
            app.act("mouseup 1 mousemove 0 0");
        }
        app.act("windowsize @ 801 533");
        at_rest("801x533");
        app.act("key q");
        app.exits_cleanly();
    }
}

#[test]
fn the_field_moves_and_sinks_under_a_press() {
    for backend in BACKENDS {
        let desktop = Desktop::x11();
        let app = desktop.open(&format!("field --size 640x480 --set field.packets=0 --backend {backend}"));
        let first = app.shows("it is drawn", |image| image.inked() > 20_000);
        app.shows("it moves", |image| image.mean_gap(&first) > 1.0);
        app.act("mousemove -w @ 100 100 mousedown 1");
        let amber = |[red, green, blue, _]: [u8; 4]| red > 150 && green < red - 30 && blue < 60;
        // `[x:0100 y:0100 SINK]` is 20 characters of 7.2 px, and two shorter than with VORTEX.
        app.shows("the readout says SINK beside the pointer", |image| {
            let label = image.places(amber);
            label.len() > 100 && label.iter().all(|[x, y]| (118..263).contains(x) && (112..130).contains(y))
        });
    }
}

#[test]
fn the_gpu_engine_shows_a_text_file_as_render_writes_it() {
    let desktop = Desktop::x11();
    desktop.folder.write("poem.txt", "Crème brûlée, naïve\nfaçade of Việt Nam\n\n织布 مرحبا");
    let options = "--backend gpu --text poem.txt --size 640x480 --at 1s";
    let expected = reference(&desktop, options);
    assert!(expected.mean_gap(&reference(&desktop, "--backend gpu --size 640x480 --at 1s")) > 5.0);
    desktop.open(options).shows("it is the rendered picture", |image| *image == expected);
}

#[test]
fn keys_pause_switch_engines_show_help_save_and_fill_the_screen() {
    let desktop = Desktop::x11();
    let app = desktop.open("--size 640x480 --backend cpu");
    app.act("mousemove -w @ 320 240 sleep 0.2 mousemove -w @ 420 240 sleep 0.2 key space mousemove 0 0");
    let tick = app.when("it is paused", |it| it["state"] == "paused")["tick"].clone();
    let paused = app.picture();
    let same_scene = |image: &Image| image.gaps(&paused).filter(|gap| *gap > 3).count() < 300;
    for (backend, number) in [("gpu", 1), ("cpu", 2)] {
        app.act("key b");
        assert_eq!(app.when("the engine has changed", |it| it["backend"] == backend)["tick"], tick);
        app.shows("the scene is as it was", same_scene);
        app.act("key F1");
        app.shows("help is shown", |image| {
            image.crop([0, 0], [400, 250]).mean_gap(&paused.crop([0, 0], [400, 250])) > 10.0
        });
        app.act("key F12 key F1");
        until("the screenshot is saved", || {
            desktop.folder.path(&format!("glyphloom-{number}.png")).exists().then_some(())
        });
        assert!(same_scene(&desktop.folder.image(&format!("glyphloom-{number}.png"))));
    }
    app.act("key space key f");
    app.when("it fills the screen", |it| it["width"] == 1600 && it["height"] == 900 && it["state"] == "running");
    app.act("key Escape");
    app.when("it is a window again", |it| it["width"] == 640);
    app.act("key Escape");
    app.exits_cleanly();
}

#[test]
fn both_engines_show_the_same_scene_side_by_side() {
    let desktop = Desktop::x11();
    let app = desktop.open("field --size 1200x400 --backend both --at 1s");
    let expected = reference(&desktop, "field --size 600x400 --at 1s --backend cpu").crop([0, 150], [600, 250]);
    let seen = app.shows("both halves are drawn", |seen| {
        [0, 600].iter().all(|&x| seen.crop([x, 150], [600, 250]).mean_gap(&expected) < 0.2)
    });
    for x in [0, 600] {
        assert!(
            seen.crop([x, 0], [600, 100]).places(|pixel| pixel[0] > 180 && pixel[2] > 180).len() > 500,
            "timings at {x}"
        );
    }
}

#[test]
fn a_tiny_or_hidden_window_keeps_its_state_and_takes_no_steps() {
    for backend in BACKENDS {
        let desktop = Desktop::x11();
        let app = desktop.open(&format!("--size 500x300 --backend {backend}"));
        app.act("key space");
        app.when("it is paused", |it| it["state"] == "paused");
        let before = app.picture();
        app.act("windowsize @ 1 1");
        app.when("it counts as hidden", |it| it["state"] == "hidden");
        app.act("windowsize @ 500 300");
        app.shows("the picture is back", |image| *image == before);

        app.act("key space windowminimize @");
        let hidden = app.when("it is hidden", |it| it["state"] == "hidden");
        let later = app.when("it reports again", |_| true);
        assert_eq!((&hidden["tick"], &hidden["frames"]), (&later["tick"], &later["frames"]));
        app.act("windowactivate @");
        app.keeps_drawing();
    }
}

#[test]
fn saving_updates_the_window_and_a_broken_save_changes_nothing() {
    let desktop = Desktop::x11();
    let source = |setting: &str| format!("extends = \"cloth\"\n{setting}\n[text]\nfile = \"words.txt\"");
    desktop.folder.write("piece/words.txt", "i");
    desktop.folder.write("piece/show.toml", source(""));
    let app = desktop.open("piece/show.toml --size 400x300 --backend cpu");
    let thin = app.shows("it is drawn", |image| image.inked() > 100).inked();
    desktop.folder.write("piece/words.txt", "MMMMMMMMMMM");
    app.shows("the new text is shown", |image| image.inked() > 2 * thin);
    // Editors save by renaming.
    desktop.folder.write("piece/draft", source("background = \"#203040\""));
    std::fs::rename(desktop.folder.path("piece/draft"), desktop.folder.path("piece/show.toml")).unwrap();
    let good =
        app.shows("the new colour is shown", |image| image.places(|it| it == [0x20, 0x30, 0x40, 255]).len() > 10_000);

    for _ in 0..2 {
        desktop.folder.write("piece/show.toml", source("backgrund = \"#000\""));
        app.when("the error is reported", |it| {
            it["last_error"].as_str().is_some_and(|it| it.contains("show.toml:2: backgrund"))
        });
    }
    assert!(app.picture() == good);
    assert_eq!(app.log().matches("backgrund").count(), 1);
    desktop.folder.write("piece/show.toml", source("").replace("words.txt", "later.txt"));
    app.when("the missing text is reported", |it| it["last_error"].as_str().is_some_and(|it| it.contains("later.txt")));
    desktop.folder.write("piece/later.txt", "at last");
    app.shows("it is mended", |image| image.pixels.contains(&GROUND));
}

#[test]
fn a_kiosk_takes_a_wrong_answer_then_the_right_one_and_only_its_chord_quits() {
    for backend in BACKENDS {
        let (desktop, listener) = (Desktop::x11(), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
        let app = desktop.open(&format!(
            "puzzle --kiosk --max-fps 20 --backend {backend} --osc-out {}",
            listener.local_addr().unwrap()
        ));
        let prompt =
            |image: &Image| image.crop([600, 850], [400, 40]).places(|it| it[0] > 200 && it[2] > 200).len() > 300;
        app.act("key Escape key F1 key space key alt+F4 type --delay 30 quitthethread");
        app.shows("the answer is echoed", prompt);
        app.act("key Return");
        assert_eq!(app.keeps_drawing()["solved"], false);
        assert!(app.picture().places(is_cyan).is_empty());
        let mut packet = [0; 256];
        let mut announced = |address: &[u8]| {
            until("it is announced", || listener.recv(&mut packet).ok().filter(|_| packet.starts_with(address)))
        };
        announced(b"/glyphloom/wrong");

        app.act("key F o l l o w space t h x BackSpace e space T H R E A D exclam Return");
        app.when("it is solved", |it| it["solved"] == true);
        app.shows("the message is lit", |image| image.places(is_cyan).len() > 1200);
        announced(b"/glyphloom/solved");
        assert!(!app.log().to_lowercase().contains("follow"));
        app.act("key ctrl+shift+q");
        app.exits_cleanly();
    }
}

#[test]
fn keys_on_the_screen_solve_a_puzzle_unrecorded_and_osc_resets_it() {
    let (desktop, sender) = (Desktop::x11(), std::net::UdpSocket::bind("127.0.0.1:0").unwrap());
    let port = std::net::UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    desktop.folder.write("words.txt", "a bad cab");
    desktop.folder.run("hide bad --text words.txt -o puzzle.toml");
    let app = desktop.open(&format!(
        "puzzle.toml --size 800x600 --scale 1 --backend cpu --set secret.keys=always --osc {port} --record take.rec"
    ));
    app.keeps_drawing();
    // A, B, C, D, rub out and enter are 44 px apart.
    let tap = |key: i32| format!("mousemove -w @ {} 565 sleep 0.05 click 1 sleep 0.05 ", 400 + 44 * key - 110);
    app.act(&[1, 0, 2, 4, 3, 5].map(tap).concat());
    app.when("it is solved", |it| it["solved"] == true);
    sender.send_to(b"/glyphloom/reset\0\0\0\0,\0\0\0", ("127.0.0.1", port)).unwrap();
    app.when("it is reset", |it| it["solved"] == false);
    let take = desktop.folder.text("take.rec");
    assert!(take.contains("solve") && take.contains("reset") && !take.contains(" down\n"), "{take}");
}

#[test]
fn a_window_keeps_to_its_sound_and_hears_a_microphone_only_when_asked() {
    let desktop = Desktop::x11();
    desktop.folder.write_sound("drums.wav", &crate::sound::drums(120.0, 60.0, 1.0));
    let drive = "version = 2\nextends = 'poem'\npalette = ['black', 'white']\n[[drive]]\nsetting = 'background'\nby = 'treble'\nto = 'blue'";
    desktop.folder.write("show.toml", drive);
    let open = |arguments: &str| {
        let mut command = desktop.tool(&PROGRAM, &format!("show.toml --size 320x200 --backend cpu {arguments}"));
        command.env("SDL_AUDIODRIVER", "dummy");
        desktop.start(command)
    };
    let app = open("--set score.sound=drums.wav");
    app.when("the picture follows the sound", |it| {
        it["sound_lead_ms"].as_f64().is_some_and(|lead| lead != 0.0 && lead.abs() < 17.0)
    });
    drop(app);
    assert_eq!(open("").shows("it is drawn", |image| image.weight() > 0.0).pixels[0], [0, 0, 0, 255]);
    open("--microphone=lavfi:sine=8000").shows("the tone is heard", |image| image.pixels[0][2] > 240);
}

#[test]
fn a_recording_survives_a_crash_and_replays_the_same_picture() {
    let desktop = Desktop::x11();
    let app = desktop.open("--size 640x480 --backend cpu --record take.rec");
    app.act(
        "mousemove -w @ 320 240 sleep 0.1 mousedown 1 sleep 0.1 mousemove -w @ 500 400 click 5 sleep 0.3 key space",
    );
    let tick = app.when("it is paused", |it| it["state"] == "paused")["tick"].as_f64().unwrap();
    let seen = app.picture();
    app.signal("KILL");
    drop(app);
    let options = format!("--size 640x480 --at {} --backend cpu", tick / 60.0);
    let replayed = reference(&desktop, &format!("{options} --replay take.rec"));
    assert!(replayed == seen && reference(&desktop, &options).mean_gap(&seen) > 10.0);

    desktop.xdotool("mouseup 1 mousemove 0 0");
    desktop.open(&format!("{options} --replay take.rec")).shows("the window replays it", |image| *image == replayed);
}

#[test]
fn a_show_saved_edited_resized_and_stirred_replays_to_the_same_pixels() {
    for backend in BACKENDS {
        let desktop = Desktop::x11();
        desktop.folder.write("take.rec", "glyphloom-recording 1\n");
        desktop.folder.write("show.toml", "text.words = 'The first words'");
        let app =
            desktop.open(&format!("show.toml --size 640x480 --backend {backend} --osc 127.0.0.1:0 --record take.rec"));
        let recorded = |line: &str| until(line, || desktop.folder.text("take.rec").contains(line).then_some(()));
        app.act("mousemove -w @ 200 200 sleep 0.1 mousemove -w @ 320 240 sleep 0.1 mousedown 1");
        recorded("down");
        desktop.folder.write("show.toml", "text.words = 'Other words, saved later'\nseed = 5");
        recorded("saved later");
        for (message, line) in [("sf noise.scroll 0.5", "noise.scroll 0.5"), ("ss palette navy,ivory", "set palette")] {
            crate::installation::oscsend(&desktop, &app, &format!("/glyphloom/set {message}"));
            recorded(line);
        }
        app.act("windowsize --sync @ 700 420");
        recorded("canvas 700 420");
        app.act("mousemove -w @ 500 300 sleep 0.2 mouseup 1 sleep 0.1 key space");
        let tick = app.when("it is paused", |it| it["state"] == "paused")["tick"].as_f64().unwrap();

        let seen = app.picture();
        drop(app);
        std::fs::remove_file(desktop.folder.path("show.toml")).unwrap();
        let replayed =
            reference(&desktop, &format!("--replay take.rec --size 700x420 --at {} --backend {backend}", tick / 60.0));
        assert_eq!(desktop.folder.text("take-1.rec"), "glyphloom-recording 1\n");
        seen.assert_matches(&replayed, 0, &format!("replayed-{backend}"));
    }
}

#[test]
fn the_picture_can_be_turned_enlarged_and_spanned() {
    for backend in BACKENDS {
        let desktop = Desktop::x11();
        let expected = reference(&desktop, &format!("--size 300x500 --at 1s --backend {backend}"));
        let turned = Image {
            width: 500,
            pixels: (0..300 * 500).map(|at| expected.pixels[(499 - at % 500) * 300 + at / 500]).collect(),
        };
        let open = |options: &str| desktop.open(&format!("{options} --at 1s --backend {backend}"));
        open("--size 500x300 --rotate 90").shows("it is turned", |image| *image == turned);

        let app = open("--size 600x400 --render-scale 0.5");
        assert_eq!(app.when("it reports", |_| true)["width"], 300);
        app.shows("it is enlarged", |image| image.crop([500, 300], [100, 100]).inked() > 1000);
        drop(app);

        let wall = reference(&desktop, &format!("--size 620x420 --at 1s --backend {backend}"));
        open("--size 600x400 --wall 2x2 --bezel 20 --span").shows("each quarter is its crop", |image| {
            [[0, 0], [1, 0], [0, 1], [1, 1]]
                .iter()
                .all(|[x, y]| image.crop([x * 300, y * 200], [300, 200]) == wall.crop([x * 320, y * 220], [300, 200]))
        });
    }
}
