//! Files that `render` writes, read back by other people's decoders.

use std::{io::Read, process::Stdio};

use crate::support::*;

const TAKE: &str =
    "glyphloom-recording 1\n3 point 0 0.3 0.5 up\n9 point 0 0.4 0.5 down\n20 point 0 0.7 0.8 down\n40 lift 0\n";

fn composite(image: &Image, ground: [u8; 4]) -> Image {
    let over = |pixel: &[u8; 4]| {
        let mix = |at: usize| {
            (f32::from(ground[at]) + (f32::from(pixel[at]) - f32::from(ground[at])) * f32::from(pixel[3]) / 255.0)
                .round() as u8
        };
        [mix(0), mix(1), mix(2), 255]
    };
    Image { width: image.width, pixels: image.pixels.iter().map(over).collect() }
}

fn probe(folder: &Folder, file: &str) -> serde_json::Value {
    let output =
        succeeds(&mut folder.tool("ffprobe", &format!("-v error -count_frames -show_streams -of json {file}")));
    serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()["streams"][0].take()
}

fn first_frame(folder: &Folder, file: &str, width: u32) -> Image {
    // Only libvpx reads a WebM's alpha.
    let decoder = if file.ends_with("webm") { "-c:v libvpx-vp9" } else { "" };
    let arguments = format!(
        "-v error {decoder} -i {file} -frames:v 1 -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgba -"
    );
    Image::raw(width, &succeeds(&mut folder.tool("ffmpeg", &arguments)).stdout)
}

#[test]
fn rows_of_any_width_come_back_from_the_gpu_in_place() {
    let folder = Folder::new();
    for width in [1, 1080, 1081] {
        let [cpu, gpu] = BACKENDS.map(|backend| {
            folder
                .run(&format!("render cloth --set cloth.columns=87 --size {width}x200 --backend {backend} -o out.png"));
            folder.image("out.png")
        });
        assert_eq!(gpu.size(), [width, 200]);
        gpu.assert_matches(&cpu, 3, "readback");
    }
}

#[test]
fn a_transparent_picture_over_its_background_is_the_opaque_one() {
    let folder = Folder::new();
    folder.write("take.rec", TAKE);
    for backend in BACKENDS {
        for (preset, ground) in
            [("hero", GROUND), ("swarm", GROUND), ("paper", [0xf4, 0xee, 0xe0, 255]), ("flag", [0xec, 0xe7, 0xdb, 255])]
        {
            let render = |option: &str| {
                folder.run(&format!(
                    "render {preset} --size 800x450 --replay take.rec --at 0.6s --backend {backend} {option} -o out.png"
                ));
                folder.image("out.png")
            };
            let clear = render("--transparent");
            assert!(clear.places(|pixel| pixel[3] == 0).len() > 60_000, "{preset}");
            composite(&clear, ground).assert_matches(&render(""), 2, "transparent");
            if preset == "swarm" {
                // Light has no dark fringe: wherever it shows, its own colour is bright.
                assert!(clear.pixels.iter().all(|pixel| pixel[3] < 8 || pixel[..3].iter().any(|it| *it > 200)));
            }
        }
    }
}

#[test]
fn a_png_carries_its_resolution() {
    let folder = Folder::new();
    folder.run("render --size 300x200 --dpi 300 --backend cpu -o out.png");
    let reader = png::Decoder::new(std::io::Cursor::new(folder.read("out.png"))).read_info().unwrap();
    assert_eq!(reader.info().pixel_dims.unwrap().xppu, 11_811);
}

#[test]
fn video_is_bt709_at_odd_sizes_and_keeps_its_colour() {
    let folder = Folder::new();
    for (file, width) in [("out.mp4", 854), ("out.webm", 853), ("out.mov", 853), ("out.gif", 853)] {
        folder.run(&format!("render cloth --set background=#20c040 --set cloth.rows=2 --size 853x480 --duration 0.2s --fps 25 --backend cpu -o {file}"));
        let stream = probe(&folder, file);
        assert!(stream["width"] == width && stream["height"] == 480 && stream["nb_read_frames"] == "5", "{stream}");
        assert!(
            file == "out.gif"
                || ["color_space", "color_primaries", "color_transfer"].iter().all(|tag| stream[tag] == "bt709"),
            "{stream}"
        );
        let frame = first_frame(&folder, file, width);
        let corner = frame.pixels[10 * width as usize + 10];
        assert!([0x20, 0xc0, 0x40].iter().zip(corner).all(|(a, b)| b.abs_diff(*a) <= 3), "{file}: {corner:?}");
        assert!(frame.places(|pixel| pixel[0] > 100).len() > 1000, "{file}");
    }
}

#[test]
fn video_keeps_alpha_or_refuses_it() {
    let folder = Folder::new();
    let render = "render --size 480x270 --transparent --backend cpu";
    folder.run(&format!("{render} -o out.png"));
    for file in ["out.webm", "out.mov"] {
        folder.run(&format!("{render} --duration 0.1s -o {file}"));
        let (frame, expected) = (first_frame(&folder, file, 480), folder.image("out.png"));
        let alpha_gap =
            frame.pixels.iter().zip(&expected.pixels).map(|(a, b)| f64::from(a[3].abs_diff(b[3]))).sum::<f64>();
        let colour_gap = composite(&frame, GROUND).mean_gap(&composite(&expected, GROUND));
        assert!(alpha_gap / (480.0 * 270.0) < 2.0 && colour_gap < 7.0, "{file}: {alpha_gap}, {colour_gap}");
    }
    for file in ["out.mp4", "out.gif"] {
        folder.fails(&format!("{render} -o {file}"), 2, &["no alpha"]);
    }
}

#[test]
fn frames_repeat_split_and_agree_across_frame_rates() {
    let folder = Folder::new();
    folder.write("take.rec", TAKE);
    for backend in BACKENDS {
        let render =
            |options: &str| folder.run(&format!("render --size 320x180 --duration 1s --backend {backend} {options}"));
        let frame = |raw: &[u8], number: usize| Image::raw(320, &raw[number * 320 * 180 * 4..][..320 * 180 * 4]);
        for input in ["--replay take.rec", "--loop"] {
            let whole = render(&format!("{input} --fps 24 -o -"));
            assert!(whole.len() == 24 * 320 * 180 * 4 && frame(&whole, 7) != frame(&whole, 8));
            assert!(
                [
                    render(&format!("{input} --fps 24 --frames 0..7 -o -")),
                    render(&format!("{input} --fps 24 --frames 7..24 -o -"))
                ]
                .concat()
                    == whole
            );
            render(&format!("{input} --fps 24 --frames 10..12 -o f%03d.png"));
            assert!(folder.image("f011.png") == frame(&whole, 11));
            assert_eq!(folder.names(), ["f010.png", "f011.png", "take.rec"]);
        }
        let [slow, usual, fast] =
            [30, 60, 144].map(|fps| frame(&render(&format!("--replay take.rec --fps {fps} -o -")), fps / 2));
        assert!(slow == usual && usual == fast, "{backend}");
        assert!(render("--seed 1 --fps 1 -o -") != render("--seed 2 --fps 1 -o -"));
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_a_pipe_gets_no_progress_bar() {
    let folder = Folder::new();
    let mut child = folder
        .command("render field --duration 1h --backend cpu -o -")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut vec![0; 30_000_000]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), log(&output)), (Some(0), String::new()));
}

#[cfg(target_os = "linux")]
mod with_linux_tools {
    use std::{os::unix::fs::PermissionsExt, time::Duration};

    use super::*;

    #[test]
    fn an_svg_holds_a_fabric_as_a_picture_between_its_vectors() {
        let folder = Folder::new();
        let show = "flag --set field.enabled=true --set blocks.a.words=Over --set blocks.a.fixed=true --size 800x450";
        for backend in BACKENDS {
            for format in ["png", "svg"] {
                folder.run(&format!("render {show} --backend {backend} -o out.{format}"));
            }
            let drawn = Image::decode(&succeeds(&mut folder.tool("rsvg-convert", "-w 800 -h 450 out.svg")).stdout);
            assert!(
                drawn.mean_gap(&folder.image("out.png")) < 2.0 && folder.text("out.svg").matches("<image").count() == 1
            );
        }
    }

    #[test]
    fn an_svg_drawn_by_librsvg_matches_the_png() {
        let folder = Folder::new();
        folder.write("take.rec", TAKE);
        folder.write("words.txt", "<script>&amp; ]]> \"quoted\" 🧵 مرحبا");
        for show in ["hero", "paper --text words.txt", "field", "puzzle --reveal"] {
            for format in ["png", "svg --dpi 127"] {
                folder.run(&format!("render {show} --size 1000x600 --scale 1.5 --replay take.rec --at 0.5s --backend cpu -o out.{format}"));
            }
            let svg = folder.text("out.svg");
            assert!(
                svg.contains(r#"width="200.0000mm" height="120.0000mm" viewBox="0 0 1000 600""#)
                    && !svg.contains("script")
            );
            assert!(svg.matches("<path").count() * 10 < svg.matches("<use").count());
            let drawn = Image::decode(&succeeds(&mut folder.tool("rsvg-convert", "-w 1000 -h 600 out.svg")).stdout);
            let expected = folder.image("out.png");
            let gap_at = |x, y| drawn.crop([1, 1], [990, 590]).mean_gap(&expected.crop([x, y], [990, 590]));
            let nearest =
                [(0, 1), (2, 1), (1, 0), (1, 2)].map(|(x, y)| gap_at(x, y)).into_iter().fold(f64::MAX, f64::min);
            println!("{show}: {:.2} levels apart, and {nearest:.2} when moved by a pixel", gap_at(1, 1));
            assert!(gap_at(1, 1) < 3.5 && gap_at(1, 1) < nearest * 0.6, "{show}");
            for channel in 0..3 {
                let [ours, theirs] =
                    [&expected, &drawn].map(|it| it.pixels.iter().map(|pixel| f64::from(pixel[channel])).sum::<f64>());
                assert!((ours / theirs - 1.0).abs() < 0.05, "{show}: channel {channel} is {ours} against {theirs}");
            }
        }
    }

    #[test]
    fn an_ffmpeg_that_is_missing_fails_or_floods_costs_no_file() {
        let folder = Folder::new();
        folder.write("out.mp4", "earlier");
        let mut render = folder.command("render field --size 640x360 --duration 1s --backend cpu -o out.mp4");
        fails(render.env("PATH", folder.path("bin")), 1, &["needs ffmpeg"]);
        let real = String::from_utf8(succeeds(&mut folder.tool("which", "ffmpeg")).stdout).unwrap();
        let mut with_script = |script: &str| {
            folder.write("bin/script", format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
            std::fs::set_permissions(folder.path("bin/script"), std::fs::Permissions::from_mode(0o755)).unwrap();
            // A copy made by another process cannot still be open for writing in a child of this one.
            succeeds(&mut folder.tool("cp", "bin/script bin/ffmpeg"));
            render.output().unwrap()
        };
        let flood = "yes noise | head -c 3000000 >&2";
        for script in
            ["echo no such codec >&2; exit 3", &format!("{flood}; cat >/dev/null; echo no such codec >&2; exit 3")]
        {
            let output = with_script(script);
            assert!(
                output.status.code() == Some(1) && log(&output).contains("no such codec") && output.stderr.len() < 1000
            );
            assert_eq!(
                (folder.names(), folder.text("out.mp4")),
                (vec!["bin".into(), "out.mp4".into()], "earlier".into())
            );
        }
        assert!(with_script(&format!("{flood}; exec {} \"$@\"", real.trim())).status.success());
        assert_eq!(probe(&folder, "out.mp4")["nb_read_frames"], "60");
    }

    #[test]
    fn an_interrupt_or_a_full_disk_leaves_the_earlier_file() {
        for (file, options) in [
            ("out.mp4", "--duration 1h"),
            ("out.png", "--size 30000x30000 --scale 1 --set mark.enabled=false"),
            ("out.svg", "--at 20h"),
        ] {
            let folder = Folder::new();
            folder.write(file, "earlier");
            let mut child = folder
                .command(&format!("render {options} --backend cpu -o {file}"))
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            while folder.names().len() == 1 {
                assert!(child.try_wait().unwrap().is_none());
                std::thread::sleep(Duration::from_millis(5));
            }
            succeeds(&mut folder.tool("kill", &format!("-INT {}", child.id())));
            assert_eq!(child.wait().unwrap().code(), Some(1), "{file}");
            assert_eq!((folder.names(), folder.text(file)), (vec![file.into()], "earlier".into()));

            // A limit on file size makes writes fail as a full disk does.
            let script = format!("trap '' XFSZ; ulimit -f 20; exec \"$0\" render --backend cpu -o {file}");
            fails(folder.tool("sh", "-c").args([&script, &PROGRAM]), 1, &["write", file]);
            assert_eq!((folder.names(), folder.text(file)), (vec![file.into()], "earlier".into()));
        }
    }
}
