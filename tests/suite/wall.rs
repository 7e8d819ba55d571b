//! Several outputs, scales and hidden windows, under headless sway.

use crate::{desktop::*, support::*};

fn shows_crop(desktop: &Desktop, output: usize, whole: &Image, corner: [usize; 2]) {
    let expected = whole.crop(corner, [480, 270]);
    assert!(expected.inked() > 5000);
    until(&format!("output {output} shows its crop"), || (desktop.output_picture(output) == expected).then_some(()));
}

#[test]
fn six_outputs_equal_crops_of_one_render() {
    for backend in BACKENDS {
        let desktop = Desktop::wayland(6);
        desktop.folder.run(&format!("render --size 1480x570 --at 1s --backend {backend} -o whole.png"));
        let whole = desktop.folder.image("whole.png");
        let app = desktop.open(&format!("--wall 3x2 --bezel 20x30 --at 1s --backend {backend}"));
        for panel in 0..6 {
            shows_crop(&desktop, panel + 1, &whole, [panel % 3 * 500, panel / 3 * 300]);
        }
        drop(app);

        let _app = desktop
            .open(&format!("--output HEADLESS-5=480x270+7+11 --output 1=480x270+1000+300 --at 1s --backend {backend}"));
        shows_crop(&desktop, 5, &whole, [7, 11]);
        shows_crop(&desktop, 1, &whole, [1000, 300]);
    }
}

#[test]
fn a_fabric_hangs_across_two_outputs() {
    for backend in BACKENDS {
        let desktop = Desktop::wayland(2);
        desktop.folder.run(&format!("render banner --size 980x270 --at 1s --backend {backend} -o whole.png"));
        let whole = desktop.folder.image("whole.png");
        let _app = desktop.open(&format!("banner --wall 2x1 --bezel 20x0 --at 1s --backend {backend}"));
        shows_crop(&desktop, 1, &whole, [0, 0]);
        shows_crop(&desktop, 2, &whole, [500, 0]);
    }
}

#[test]
fn a_running_wall_shows_one_tick_everywhere() {
    for backend in BACKENDS {
        let desktop = Desktop::wayland(3);
        let same_place = "--output 1=480x270+0+0 --output 2=480x270+0+0 --output 3=480x270+0+0";
        let app = desktop.open(&format!("field {same_place} --max-fps 10 --backend {backend}"));
        assert_eq!(app.keeps_drawing()["windows"], 3);
        let agrees = |_: &u32| {
            std::thread::sleep(std::time::Duration::from_millis(53));
            app.signal("STOP");
            let pictures = [1, 2, 3].map(|output| desktop.output_picture(output));
            app.signal("CONT");
            pictures[0].inked() > 5000 && pictures[0] == pictures[1] && pictures[1] == pictures[2]
        };
        // Outputs that were out of step would never agree. Those in step differ only if stopped within a frame.
        let agreements = (0..20).filter(agrees).count();
        assert!(agreements >= 10, "{backend}: the outputs agreed {agreements} times in 20");
    }
}

#[test]
fn it_waits_for_a_late_monitor() {
    for backend in BACKENDS {
        let desktop = Desktop::wayland(1);
        let app = desktop.open(&format!("field --monitor HEADLESS-2 --backend {backend}"));
        assert!(
            app.when("it waits", |it| it["windows"] == 0)["frames"] == 0
                && app.log().contains("waiting for monitor HEADLESS-2")
        );
        desktop.swaymsg("create_output");
        assert_eq!(app.keeps_drawing()["backend"], backend);
        let green = |output| desktop.output_picture(output).places(|it| it[1] > it[0].saturating_add(20)).len() > 1000;
        until("it is on its own monitor only", || (green(2) && !green(1)).then_some(()));
    }
}

/// Under X11, because this sway cannot take a headless output away.
#[test]
fn it_returns_to_its_monitor_after_a_replug() {
    for backend in BACKENDS {
        let desktop = Desktop::x11();
        let app = desktop.open(&format!("field --monitor 1 --max-fps 10 --backend {backend}"));
        succeeds(&mut desktop.tool("xrandr", "--fb 1600x900 --output screen --off"));
        app.when("its window has closed", |it| it["windows"] == 0);
        succeeds(&mut desktop.tool("xrandr", "--fb 1600x900 --output screen --mode 1600x900"));
        let status = app.keeps_drawing();
        assert!(status["backend"] == backend && status["width"] == 1600, "{status}");
        app.shows("it is drawn", |image| image.inked() > 100_000);
        app.signal("TERM");
        app.exits_cleanly();
    }
}

#[test]
fn a_wall_returns_after_a_lost_device() {
    let desktop = Desktop::wayland(2);
    let app = desktop.open("field --wall 2x1 --backend gpu --drill");
    until("the drill is over", || app.log().contains("drill: passed").then_some(()));
    assert_eq!(app.keeps_drawing()["windows"], 2);
    until("both outputs are drawn", || {
        [1, 2].iter().all(|&it| desktop.output_picture(it).places(|it| it[1] > 40).len() > 1000).then_some(())
    });
}

#[test]
fn odd_sizes_survive_live_changes_of_scale() {
    for backend in BACKENDS {
        let desktop = Desktop::wayland(1);
        desktop.swaymsg("output HEADLESS-1 mode 853x481");
        let app = desktop.open(&format!("--backend {backend}"));
        // This sway has no fractional scaling, so at 1.5 it asks for a buffer at 2.
        for (scale, least) in [("2", 2.0), ("1", 1.0), ("1.5", 1.5), ("1", 1.0)] {
            desktop.swaymsg(&format!("output HEADLESS-1 scale {scale}"));
            app.when("it has the scale", |it| (least..=f64::ceil(least)).contains(&it["scale"].as_f64().unwrap()));
            assert!(app.keeps_drawing()["last_error"].is_null());
        }
    }
}

#[test]
fn a_hidden_window_still_reports_listens_and_quits() {
    for backend in BACKENDS {
        let desktop = Desktop::wayland(1);
        let app = desktop.open(&format!("--backend {backend} --osc 127.0.0.1:0"));
        app.keeps_drawing();
        desktop.swaymsg("workspace elsewhere");
        let hidden = app.when("it is hidden", |it| it["state"] == "hidden");
        crate::installation::oscsend(&desktop, &app, "/glyphloom/pointer iffT 1 0.5 0.5");
        app.when("the pointer is felt", |it| it["pointers"] == 1);
        let later = app.when("the pointer has gone", |it| it["pointers"] == 0);
        assert_eq!(later["tick"], hidden["tick"]);

        desktop.swaymsg("workspace 1");
        let back = app.when("it runs", |it| it["state"] == "running");
        let since = |key: &str| back[key].as_f64().unwrap() - later[key].as_f64().unwrap();
        assert!(since("tick") <= since("uptime_s") * 60.0 + 5.0, "the hidden time was made up");
        desktop.swaymsg("workspace elsewhere");
        app.when("it is hidden", |it| it["state"] == "hidden");
        app.signal("TERM");
        app.exits_cleanly();
    }
}

#[test]
fn the_test_pattern_marks_edges_and_pointers() {
    let desktop = Desktop::wayland(2);
    let app = desktop.open("--wall 2x1 --test-pattern --backend cpu --osc 127.0.0.1:0");
    until("the edges are drawn", || (desktop.output_picture(2).pixels[100] == [0x39, 0xff, 0x14, 255]).then_some(()));
    until("the pointer is ringed on the second panel", || {
        crate::installation::oscsend(&desktop, &app, "/glyphloom/pointer iffT 1 0.6 0.3");
        let ring = desktop.output_picture(2).places(is_cyan);
        (ring.len() > 100 && ring.iter().all(|&[x, y]| distance([x as f32, y as f32], [96.0, 81.0]) < 50.0))
            .then_some(())
    });
}
