//! How the GPU engine works: what it asks of the device, and that its short cuts change no result.

use glyphloom::{
    Event, Player, PointerId,
    internals::{
        Bench, Engine, Place, Region, State,
        gpu::{Drawing, PIXEL_FORMAT, Target, Work},
        kernel,
    },
};
use proptest::prelude::*;
use wgpu::TextureFormat;

use crate::support::*;

/// What one step and one picture ask of the device, as a window would draw them.
fn work_of_a_frame(player: &mut Player) -> (Work, u64) {
    let work = |engine: &mut Engine| engine.as_gpu().unwrap().commands.work;
    let before = work(&mut player.engine);
    player.run(1).unwrap();
    let in_the_step = work(&mut player.engine).dispatches - before.dispatches;
    let region = player.stage.scene.viewport.whole();
    let frame = player.stage.frame(1.0);
    player.engine.stamp(frame).unwrap();
    player.engine.as_gpu().unwrap().paint_offscreen(frame, region).unwrap();
    let after = work(&mut player.engine);
    let work = Work {
        dispatches: after.dispatches - before.dispatches,
        render_passes: after.render_passes - before.render_passes,
        submissions: after.submissions - before.submissions,
        waits: after.waits - before.waits,
        uploaded: after.uploaded - before.uploaded,
        read_back: after.read_back - before.read_back,
    };
    (work, in_the_step)
}

#[test]
fn a_frame_is_one_submission_with_at_most_ten_dispatches_in_its_step() {
    for (settings, expected) in [
        ("cloth.columns=88 cloth.rows=40", 5),
        ("cloth.columns=88 cloth.rows=40 cloth.passes=40", 5),
        ("cloth.columns=512 cloth.rows=512", 7),
        ("cloth.kind=fabric cloth.columns=99 cloth.rows=55 cloth.passes=16 light.shadow=1", 9),
        ("cloth.columns=200 cloth.rows=200 cloth.passes=40 field.packets=50000", 10),
    ] {
        let mut player = player("gpu", &format!("hero field.readout=true {settings}"), [1920, 1080]);
        player.rgba().unwrap();
        for finger in 0..32 {
            player.input(Event::Point { id: PointerId(finger), at: [finger as f32 / 32.0, 0.5], down: true });
        }
        let (work, dispatches) = work_of_a_frame(&mut player);
        assert_eq!(dispatches, expected, "{settings}");
        assert_eq!([work.submissions, work.render_passes, work.waits, work.read_back], [1, 1, 0, 0], "{settings}");
        assert!(work.uploaded <= 32_000, "{settings}: {work:?}");
    }
}

#[test]
fn no_resize_edit_or_loop_waits_for_the_device() {
    let mut player = Bench::new(player("gpu", "hero", [640, 360])).unwrap().player;
    for (recipe, width, height) in [("hero", 900, 500), ("hero field.packets=5000", 900, 500), ("curtain", 333, 777)] {
        change(&mut player, recipe, [width, height]);
        let (work, _) = work_of_a_frame(&mut player);
        assert_eq!([work.submissions, work.waits, work.read_back], [1, 0, 0], "{recipe}");
    }
    let miss = kernel::Miss { place: [40.0, 0.0], energy: 0.0, depth: 0.0 };
    let misses = vec![miss; state(&mut player).positions.len()].into();
    for share in [0.25, 0.5] {
        player.stage.close_loop(&misses, share);
        let (work, _) = work_of_a_frame(&mut player);
        assert!(work.waits + work.read_back == 0 && work.uploaded < 8000, "{work:?}");
    }
}

/// With no forces, a step is nothing but its passes. A pass by itself has other tiles and almost no halo.
#[test]
fn passes_in_one_dispatch_equal_the_same_passes_one_at_a_time() {
    let mut gpu = engine("gpu");
    let gpu = std::cell::RefCell::new(&mut gpu);
    let grids = prop_oneof![(1..200u32, 2..200u32), (1..9u32, 300..900u32), (400..1500u32, 2..9u32)];
    proptest!(seeded(40), |((columns, rows) in grids, passes in 2..=40u32, seed: u64)| {
        let recipe = format!("cloth cloth.columns={columns} cloth.rows={rows} cloth.gravity=0 cloth.damping=0");
        let mut player = player("cpu", &recipe, [64, 64]);
        let (mut start, mut frame) = (state(&mut player), player.stage.step().clone());
        let (mut random, cell) = (fastrand::Rng::with_seed(seed), frame.params.cloth.cell[0]);
        for at in &mut start.positions[columns as usize..] {
            *at = at.map(|part| part + (random.f32() - 0.5) * 4.0 * cell);
        }
        start.holds.slack = 1e6;
        frame.cloth_moves = true;
        frame.params.cloth.parting = 1e6;
        let mut relaxed = |passes: u32, steps: u32| {
            let gpu = &mut *gpu.borrow_mut();
            gpu.load(start.clone()).unwrap();
            frame.params.cloth.passes = passes;
            (0..steps).for_each(|_| gpu.step(&frame).unwrap());
            gpu.state().unwrap().positions
        };
        let fused = relaxed(passes, 1);
        prop_assert!(fused != start.positions && fused == relaxed(1, passes));
    });
}

/// Each engine drapes a new fabric in steps of its own.
const DRAPED_GAP: f32 = 0.1;

#[test]
fn both_engines_carry_a_held_cloth_and_its_packets_over_alike() {
    let mut player = player("cpu", "hero", [800, 600]);
    for step in 0..40 {
        player.input(Event::Point { id: PointerId::MOUSE, at: [0.5 + step as f32 / 200.0, 0.5], down: true });
        player.run(1).unwrap();
    }
    for (recipe, width, height) in [
        ("hero", 1300, 900),
        ("hero field.packets=700 cells.digits=01", 1300, 900),
        ("hero seed=3 cloth.cell_height=12", 500, 700),
        ("hero reduced_motion=true", 500, 700),
        ("cloth cloth.columns=1 cloth.rows=1", 500, 700),
        ("banner", 500, 700),
        ("banner cloth.pins=rings", 700, 500),
    ] {
        let mut gpu = engine("gpu");
        gpu.load(state(&mut player)).unwrap();
        change(&mut player, recipe, [width, height]);
        gpu.stamp(player.stage.frame(1.0)).unwrap();
        let (ours, theirs) = (state(&mut player), gpu.state().unwrap());
        let places = |state: &State| -> Vec<[f32; 2]> {
            let (previous, packets) =
                (state.motions.iter().map(|it| it.previous), state.packets.iter().map(|it| it.at));
            state.positions.iter().copied().chain(previous).chain(packets).collect()
        };
        assert!(ours.layout == theirs.layout && ours.holds == theirs.holds && ours.trails == theirs.trails, "{recipe}");
        assert!(
            greatest(places(&ours).into_iter().zip(places(&theirs)).map(|(a, b)| distance(a, b)))
                < if recipe == "banner" { DRAPED_GAP } else { 1e-3 },
            "{recipe}"
        );
        assert!(ours.packets.iter().zip(&theirs.packets).all(|(a, b)| a.digit == b.digit), "{recipe}");
        if recipe == "hero" {
            let held = ours.positions[(ours.holds.bids[0] & kernel::PARTICLE_MASK) as usize];
            assert!(greatest(strays(&mut player)) > 8.0 && held[0] > 550.0, "the hold was dropped: {held:?}");
        }
    }
}

/// A life of 1,575 steps puts every second age exactly on a level.
#[test]
fn both_engines_give_a_crowd_of_packets_the_same_trails() {
    for settings in ["field.packets=300 field.packet_lifetime=26.25", "field.packets=40000 field.packet_lifetime=6"] {
        let mut player = player("cpu", &format!("field field.narrow_below=0 {settings}"), [400, 300]);
        let mut gpu = engine("gpu");
        player.input(Event::Point { id: PointerId::MOUSE, at: [0.5, 0.5], down: true });
        for _ in 0..30 {
            player.run(9).unwrap();
            gpu.load(state(&mut player)).unwrap();
            player.run(1).unwrap();
            gpu.step(player.stage.last_frame()).unwrap();
            assert!(gpu.state().unwrap().trails == player.engine.state().unwrap().trails, "{settings}");
        }
    }
}

/// Lets `draw` fill a texture of some format through a view without sRGB, as a window's is, and reads it back.
fn through_texture(engine: &mut Engine, format: TextureFormat, draw: impl FnOnce(&mut Engine, Target)) -> Vec<u32> {
    let plain = format.remove_srgb_suffix();
    let texture = GPU.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: WINDOW[0], height: WINDOW[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[plain],
    });
    let view = texture.create_view(&wgpu::TextureViewDescriptor { format: Some(plain), ..Default::default() });
    draw(engine, Target { view: &view, format: plain, opaque: true });
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = GPU.buffer("test", (WINDOW[0] * WINDOW[1] * 4).into(), usage);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(WINDOW[0] * 4), ..Default::default() };
    let commands = &mut engine.as_gpu().unwrap().commands;
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    commands.encoder().copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    let mapped = commands.map_after_submit(&buffer);
    commands.wait(None).unwrap();
    mapped.recv().unwrap().unwrap();
    bytemuck::pod_collect_to_vec(&buffer.get_mapped_range(..).unwrap())
}

const WINDOW: [u32; 2] = [64, 48];

fn image(pixels: &[u32]) -> Image {
    Image::raw(WINDOW[0], bytemuck::cast_slice(pixels))
}

#[test]
fn the_background_is_exact_on_every_surface_format() {
    for recipe in ["field", "cloth"] {
        let Player { mut stage, mut engine, .. } = player("gpu", recipe, WINDOW);
        let frame = stage.frame(1.0);
        engine.stamp(frame).unwrap();
        for (format, expected) in [
            (TextureFormat::Bgra8Unorm, 0xff05_0508),
            (TextureFormat::Bgra8UnormSrgb, 0xff05_0508),
            (TextureFormat::Rgba8Unorm, 0xff08_0505),
            (TextureFormat::Rgba8UnormSrgb, 0xff08_0505),
            (TextureFormat::Rgb10a2Unorm, 3 << 30 | 32 << 20 | 20 << 10 | 20),
        ] {
            let place = Place::upright(WINDOW);
            let pixels = through_texture(&mut engine, format, |engine, target| {
                engine.as_gpu().unwrap().paint(frame, target, &[Drawing::Canvas(place.part, place)]);
            });
            assert!(pixels.iter().filter(|pixel| **pixel == expected).count() > 1000, "{recipe} on {format:?}");
        }
    }
}

#[test]
fn a_turned_panel_is_painted_in_one_pass_and_equals_a_turned_picture() {
    let Player { mut stage, mut engine, .. } = Bench::new(player("gpu", "hero", [640, 480])).unwrap().player;
    let frame = stage.frame(1.0);
    for (axis, size) in [([0.0, 1.0], [48, 64]), ([-1.0, 0.0], [64, 48]), ([0.0, -1.0], [48, 64])] {
        let (source, place) = (Region { origin: [301, 207], size }, Place { axis, ..Place::upright(WINDOW) });
        let straight = through_texture(&mut engine, PIXEL_FORMAT, |engine, target| {
            let gpu = engine.as_gpu().unwrap();
            let passes = gpu.commands.work.render_passes;
            gpu.paint(frame, target, &[Drawing::Canvas(source, place)]);
            assert_eq!(gpu.commands.work.render_passes, passes + 1);
        });
        let by_way_of_a_picture = through_texture(&mut engine, PIXEL_FORMAT, |engine, target| {
            let gpu = engine.as_gpu().unwrap();
            let picture = gpu.picture(size).unwrap();
            gpu.paint(frame, picture.target(true), &[Drawing::Canvas(source, Place::upright(size))]);
            gpu.paint(frame, target, &[Drawing::Picture(&picture, place)]);
        });
        image(&straight).assert_matches(&image(&by_way_of_a_picture), 0, "turned");
    }
}

#[test]
fn both_engines_turn_and_enlarge_a_picture_alike() {
    let (mut random, mut gpu) = (fastrand::Rng::with_seed(1), engine("gpu"));
    for (axis, size) in
        [([0.0, 1.0], [48, 64]), ([-1.0, 0.0], [64, 48]), ([0.0, -2.0], [24, 32]), ([1.5, 0.0], [43, 32])]
    {
        let pixels: Vec<u32> = (0..size[0] * size[1] + 2000).map(|_| random.u32(..) | 0xff00_0000).collect();
        let place = Place { axis, ..Place::upright(WINDOW) };
        let expected = through_texture(&mut gpu, PIXEL_FORMAT, |engine, target| {
            let gpu = engine.as_gpu().unwrap();
            let picture = gpu.picture(size).unwrap();
            GPU.write_texels(&picture.texture, [0; 3], size, &pixels);
            gpu.paint(&Default::default(), target, &[Drawing::Picture(&picture, place)]);
        });
        for level in levels() {
            let mut window = vec![0; place.part.area()];
            glyphloom::internals::CpuEngine::at_level(level).blit(&pixels, size, &place, &mut window, WINDOW[0]);
            image(&window).assert_matches(&image(&expected), 3, "blit");
        }
    }
}
