//! The engines against each other, and each against itself however the work is cut up.

use fearless_simd::Level;
use glyphloom::{
    Player, Viewport,
    internals::{
        Bench, CpuEngine, Cues, Encoding, Engine, Region, Stage,
        compare::Situation,
        gpu::{Blitter, PIXEL_FORMAT, Target},
        kernel::Stamp,
        presets,
    },
};
use proptest::prelude::*;
use wgpu::TextureFormat;

use crate::support::*;

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser =
        [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2), best.as_sse2().map(Level::Sse2)];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser: [Option<Level>; 0] = [];
    lesser.into_iter().flatten().chain([best]).collect()
}

fn assert_agree(mut stage: Stage, cpu: Engine, name: &str) {
    let mut engines = [cpu, engine("gpu")];
    for situation in Situation::ALL {
        let report = situation.compare(&mut stage, &mut engines, false).unwrap();
        assert!(report.passes(), "{name}, {situation:?}: {report:?}");
    }
}

#[test]
fn every_preset() {
    for preset in presets::names() {
        assert_agree(stage(preset, [1283, 719], Cues::default()), Engine::cpu(), preset);
    }
}

#[test]
fn every_simd_level_at_awkward_sizes_and_scales() {
    for level in levels() {
        for (recipe, width, height, scale) in [
            ("hero field.readout=true cloth.columns=33 cloth.rows=7", 641, 333, 1.0),
            ("paper field.packets=1001 cloth.columns=31 cloth.rows=10", 1013, 701, 1.75),
            ("curtain cloth.columns=65 cloth.rows=17 field.enabled=true", 517, 259, 0.6),
        ] {
            let viewport = Viewport::new(width, height).unwrap().scaled(scale).unwrap();
            let (stage, cpu) =
                (Stage::new(show(recipe), viewport, Cues::default()).unwrap(), CpuEngine::at_level(level));
            assert_agree(stage, Engine::Cpu(Box::new(cpu)), &format!("{recipe} at {level:?}"));
        }
    }
}

#[test]
fn the_thinnest_cloths_and_one_cut_into_strips() {
    for grid in ["1 cloth.rows=1", "1 cloth.rows=30", "40 cloth.rows=1", "2 cloth.rows=2", "131 cloth.rows=203"] {
        let recipe = format!("curtain field.enabled=true cloth.columns={grid}");
        assert_agree(stage(&recipe, [400, 300], Cues::default()), Engine::cpu(), &recipe);
    }
}

#[test]
fn a_blank_picture_does_not_pass() {
    let mut stage = stage("cloth cloth.enabled=false", [64, 64], Cues::default());
    assert!(!Situation::Rest.compare(&mut stage, &mut BACKENDS.map(engine), false).unwrap().passes());
}

#[test]
fn the_thread_count_changes_no_bit() {
    let outcome = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let recipe = "hero cloth.columns=151 cloth.rows=397 field.packets=9000 wind.strength=0.5";
            let mut player = Bench::new(player("cpu", recipe, [1283, 719])).unwrap().player;
            (state(&mut player), player.rgba().unwrap())
        })
    };
    let alone = outcome(1);
    for threads in [2, 3, 7] {
        assert!(outcome(threads) == alone, "{threads} threads");
    }
}

#[test]
fn any_region_equals_that_crop_of_the_whole() {
    for backend in BACKENDS {
        let Player { mut stage, engine } =
            Bench::new(player(backend, "hero field.readout=true", [640, 480])).unwrap().player;
        let (frame, engine) = (stage.frame(1.0).clone(), std::cell::RefCell::new(engine));
        let paint = |origin: [u32; 2], size: [u32; 2]| {
            let pixels = engine.borrow_mut().picture(&frame, Region { origin, size }, Encoding::Opaque).unwrap();
            Image::raw(size[0], bytemuck::cast_slice(&pixels))
        };
        let whole = paint([0, 0], [640, 480]);
        proptest!(seeded(24), |(x in 0..400u32, y in 0..300u32, width in 1..240u32, height in 1..180u32)| {
            let crop = whole.crop([x as usize, y as usize], [width as usize, height as usize]);
            prop_assert!(paint([x, y], [width, height]) == crop, "{backend}");
        });
    }
}

#[test]
fn a_tiled_render_equals_an_untiled_one() {
    let mut small = GPU.clone();
    small.limits.max_texture_dimension_2d = 333;
    let pictures = [&*GPU, &small].map(|gpu| {
        let stage = stage("hero mark.size=0.2 cloth.cell_height=8 cloth.cell_width=6", [1000, 700], Cues::default());
        let mut player = Player { stage, engine: Engine::on(Some(gpu)).unwrap() };
        player.run(30).unwrap();
        Image::of(&mut player)
    });
    pictures[1].assert_matches(&pictures[0], 0, "tiled");
}

#[test]
fn the_mark_has_no_seams() {
    for backend in BACKENDS {
        let recipe = "hero field.enabled=false cloth.enabled=false mark.text=█ mark.tilt=20 mark.split_opacity=0";
        let mut player = player(backend, recipe, [900, 900]);
        for _ in 0..5 {
            player.run(17).unwrap();
            let inside = Image::of(&mut player).crop([330, 250], [240, 400]);
            assert!(inside.pixels[0][0] > 80 && inside.pixels.iter().all(|it| *it == inside.pixels[0]), "{backend}");
        }
    }
}

#[test]
fn a_state_survives_a_change_of_engine() {
    let mut first = Bench::new(player("cpu", "hero", [640, 360])).unwrap().player;
    let (before, mut gpu) = (state(&mut first), engine("gpu"));
    gpu.load(before.clone()).unwrap();
    first.engine = Engine::cpu();
    first.engine.load(gpu.state().unwrap()).unwrap();
    assert!(state(&mut first) == before);
}

#[test]
fn the_gpu_is_asked_for_little_whatever_the_cloth() {
    for grid in ["88 cloth.rows=40", "512 cloth.rows=512"] {
        let mut player = player("gpu", &format!("hero field.readout=true cloth.columns={grid}"), [1920, 1080]);
        player.rgba().unwrap();
        for finger in 0..32 {
            player.input(glyphloom::Event::Point {
                id: glyphloom::PointerId(finger),
                at: [finger as f32 / 32.0, 0.5],
                down: true,
            });
        }
        let before = player.engine.as_gpu().unwrap().work();
        player.run(1).unwrap();
        let dispatches = player.engine.as_gpu().unwrap().work().dispatches - before.dispatches;
        player.rgba().unwrap();
        let uploaded = player.engine.as_gpu().unwrap().work().uploaded - before.uploaded;
        println!("{grid}: {dispatches} dispatches, {uploaded} bytes");
        assert!((20..=26).contains(&dispatches) && uploaded <= 32_000, "{dispatches} dispatches, {uploaded} bytes");
    }
}

/// Lets `draw` fill a texture of some format through a view without sRGB, as a window's is, and reads it back.
fn through_texture(format: TextureFormat, size: [u32; 2], draw: impl FnOnce(Target)) -> Vec<u32> {
    let plain = format.remove_srgb_suffix();
    let texture = GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[plain],
    });
    let view = texture.create_view(&wgpu::TextureViewDescriptor { format: Some(plain), ..Default::default() });
    draw(Target { view: &view, format: plain, opaque: true });
    let buffer =
        GPU.buffer("test", (size[0] * size[1] * 4).into(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size[0] * 4), ..Default::default() };
    let mut encoder = GPU.device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        texture.size(),
    );
    GPU.queue.submit([encoder.finish()]);
    let (sender, mapped) = std::sync::mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap());
    GPU.wait(None).unwrap();
    mapped.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).unwrap())
}

#[test]
fn the_background_is_exact_on_every_surface_format() {
    for recipe in ["field", "cloth"] {
        let Player { mut stage, mut engine } = player("gpu", recipe, [64, 64]);
        let frame = stage.frame(1.0);
        engine.stamp(frame).unwrap();
        for (format, expected) in [
            (TextureFormat::Bgra8Unorm, 0xff05_0508),
            (TextureFormat::Bgra8UnormSrgb, 0xff05_0508),
            (TextureFormat::Rgba8Unorm, 0xff08_0505),
            (TextureFormat::Rgba8UnormSrgb, 0xff08_0505),
            (TextureFormat::Rgb10a2Unorm, 3 << 30 | 32 << 20 | 20 << 10 | 20),
        ] {
            let region = Region { origin: [0, 0], size: [64, 64] };
            let pixels =
                through_texture(format, region.size, |target| engine.as_gpu().unwrap().paint(frame, region, target));
            assert!(pixels.iter().filter(|pixel| **pixel == expected).count() > 1500, "{recipe} on {format:?}");
        }
    }
}

#[test]
fn both_engines_turn_and_enlarge_a_picture_alike() {
    let mut random = fastrand::Rng::with_seed(1);
    for (axis, size) in
        [([0.0, 1.0], [48, 64]), ([-1.0, 0.0], [64, 48]), ([0.0, -2.0], [24, 32]), ([1.5, 0.0], [43, 32])]
    {
        let picture: Vec<u32> = (0..size[0] * size[1] + 2000).map(|_| random.u32(..) | 0xff00_0000).collect();
        let (place, part) =
            (Stamp { centre: [32.0, 24.0], axis, tile: 0, tint: 0 }, Region { origin: [0, 0], size: [64, 48] });
        let blitter = Blitter::new(&GPU, size, PIXEL_FORMAT).unwrap();
        blitter.upload(&GPU, &picture);
        let expected = through_texture(PIXEL_FORMAT, part.size, |target| blitter.copy(&GPU, &place, part, target.view));
        for level in levels() {
            let mut window = vec![0; part.area()];
            CpuEngine::at_level(level).blit(&picture, size, &place, part, &mut window, 64);
            let [ours, theirs] = [&window, &expected].map(|pixels| Image::raw(64, bytemuck::cast_slice(pixels)));
            ours.assert_matches(&theirs, 3, "blit");
        }
    }
}
