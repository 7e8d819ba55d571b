//! Loops close, and keep moving as the show does.

use glyphloom::internals::presets;

use crate::support::*;

fn frames(arguments: &str) -> Vec<Image> {
    let raw = Folder::new().run(&format!("render {arguments} --size 640x360 --scale 0.6 --fps 30 -o -"));
    raw.chunks(640 * 360 * 4).map(|frame| Image::raw(640, frame)).collect()
}

fn steps(frames: &[Image]) -> Vec<f64> {
    frames.windows(2).map(|pair| pair[0].mean_gap(&pair[1])).collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn brightness(frame: &Image) -> f64 {
    mean(frame.pixels.iter().map(|pixel| f64::from(pixel[1])))
}

#[test]
fn every_preset_closes_with_no_jump_and_no_ghost() {
    let gale = "curtain --set wind.strength=0.08".to_owned();
    let runs =
        presets::names().map(String::from).chain([gale]).map(|show| (show, "cpu")).chain([("hero".into(), "gpu")]);
    for (show, backend) in runs {
        let frames = frames(&format!("{show} --loop --duration 3s --backend {backend}"));
        assert_eq!(frames.len(), 90);
        let (join, largest) = (frames[89].mean_gap(&frames[0]), steps(&frames).into_iter().fold(0.0, f64::max));
        println!("{show} on {backend}: the join differs by {join:.3}, and neighbours by up to {largest:.3}");
        assert!(join <= largest, "{show} on {backend}: {join} at the join, against {largest}");

        // Two half-faded copies of the text would have much less contrast than one.
        let contrast =
            |frame: &Image| mean(frame.pixels.windows(2).map(|it| f64::from(it[0][1].abs_diff(it[1][1])).powi(2)));
        let usual = mean(frames.iter().map(contrast));
        assert!(frames.iter().all(|frame| contrast(frame) > 0.7 * usual), "{show}");
    }
}

#[test]
fn a_loop_keeps_its_speed_and_brightness_and_never_runs_backwards() {
    for (name, show) in [
        ("noise", "field --set field.packets=0 --set pointer.autopilot=false"),
        ("packets", "field --set cells.line_ceiling=0 --set cells.hot_ceiling=0 --set field.readout=false"),
        ("all", "field"),
    ] {
        for seconds in [2, 7] {
            let starts = ["0", "100s", "200s", "300s", "400s", "500s"];
            let runs = |option: &str| {
                starts.map(|start| {
                    frames(&format!("{show} {option} --start {start} --duration {seconds}s --backend cpu"))
                })
            };
            let (looped, free) = (runs("--loop"), runs("--at 10s"));
            let speed = mean(looped.iter().flat_map(|it| steps(it))) / mean(free.iter().flat_map(|it| steps(it)));
            let light = mean(looped.iter().flatten().map(brightness)) / mean(free.iter().flatten().map(brightness));
            println!("{name}, {seconds} s: {speed:.2} of the speed, {light:.2} of the brightness");
            assert!(
                (0.8..1.2).contains(&speed) && (0.9..1.1).contains(&light),
                "{name}, {seconds} s: {speed}, {light}"
            );
            for frames in &looped {
                // A motion that turned back would stop, and retrace its frames.
                let steps = steps(frames);
                let usual = mean(steps.iter().copied());
                assert!(steps.iter().all(|step| *step > 0.3 * usual), "{name}: {steps:?}");
                assert!((2..frames.len() - 2).all(|at| frames[at - 2].mean_gap(&frames[at + 2]) > steps[at]), "{name}");
            }
        }
    }
}
