//! The host's own targets, and devices that fail.

use glimt_render::{Background, Camera, Gpu, HostDepth, Offscreen, RenderError, Renderer, Show, Target};
use glimt_sim::effect::Color;
use serde_json::json;
use wgpu::{TextureFormat, TextureUsages};

use crate::GPU;
use crate::support::*;

/// The word of one pixel.
fn word_at(texture: &wgpu::Texture, [x, y]: [usize; 2]) -> [u8; 4] {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = &GPU.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 1024 * 200,
        usage,
        mapped_at_creation: false,
    });
    let (mut encoder, layout) = (
        GPU.device.create_command_encoder(&Default::default()),
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(1024), ..Default::default() },
    );
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    GPU.queue.submit([encoder.finish()]);
    GPU.read(buffer, |bytes| bytes.as_chunks().0[256 * y + x]).unwrap()
}

#[test]
fn the_hosts_depths_hide_what_is_behind_them_and_get_those_of_what_is_solid() {
    let spark = json!({ "radius": 0.3, "color": "#c00000", "emitters": [at([0.0, 2.0, 1.0]), at([0.0, -2.0, -1.0])], "renderer": { "sprite": "disc" } });
    let cube =
        |x: i32, z: f64| json!({ "position": [x, 0, z], "material": { "color": "#0f0" }, "mesh": { "type": "box" } });
    let mut scene = scene(json!([cube(-2, 0.5), cube(2, -1.0), { "effect": { "file": "0" } }]), &[spark]);
    // The host has a wall at 5 from the eye. The first cube's front is at 4.
    let cases = [
        (CAMERA, [1.0, 9.0], [0.9, 27.0 / 32.0], TextureFormat::Rgba8UnormSrgb),
        (CAMERA, [f32::INFINITY, 0.1], [0.02, 0.025], TextureFormat::Rgba8Unorm),
        (Camera { height: Some(10.0), ..CAMERA }, [0.0, 10.0], [0.5, 0.4], TextureFormat::Rgba8UnormSrgb),
    ];
    for (camera, range, [wall, front], format) in cases {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
        let [color, depth] = [format, TextureFormat::Depth32Float]
            .map(|format| GPU.texture(SIZE, format, usage).create_view(&Default::default()));
        let (mut encoder, store) = (GPU.device.create_command_encoder(&Default::default()), wgpu::StoreOp::Store);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLUE), store };
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(wall), store });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &color,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops,
                stencil_ops: None,
            }),
            ..Default::default()
        });
        let mut renderer = Renderer::new(&GPU.device, &GPU.queue, format);
        (renderer.look, renderer.shadow_size) = (Some(plain_look()), 0);
        let target =
            Target { color: &color, background: Background::Kept, depth: Some(HostDepth { view: &depth, range }) };
        renderer.render(&mut encoder, target, &mut scene, &camera).unwrap();
        GPU.queue.submit([encoder.finish()]);

        let places = [[-2.0, 0.0, 1.0], [2.0, 0.0, -0.5], [0.0, 2.0, 1.0], [0.0, -2.0, -1.0]]
            .map(|point| place_of(&camera, point.into()).to_array().map(|part| part as usize));
        let [near_cube, far_cube, near_spark, far_spark] = places.map(|place| word_at(color.texture(), place));
        assert!(
            near_cube[1] > 150 && near_cube[2] < 80 && [far_cube, far_spark] == [[0, 0, 255, 255]; 2],
            "{near_cube:?}, {far_cube:?}"
        );
        assert_color(near_spark.into(), [192, 0, 255]);
        let depths = places.map(|place| f32::from_le_bytes(word_at(depth.texture(), place)));
        assert!((depths[0] - front).abs() < 1e-4 && depths[1..] == [wall; 3], "{depths:?}");
    }
}

#[test]
fn a_transparent_picture_has_straight_opacity_and_added_light_keeps_its_look_over_black() {
    let disc = |blend: &str, color: &str| json!({ "radius": 1, "color": color, "emitters": [at([0.0; 3])], "renderer": { "sprite": "disc", "blend": blend } });
    let nodes = json!([{ "position": [-2, 0, 0], "effect": { "file": "0" } }, { "position": [2, 0, 0], "effect": { "file": "1" } }]);
    let mut offscreen = offscreen(Show::Final);
    offscreen.renderer.look.as_mut().unwrap().background = Color([0; 4]);
    let image =
        offscreen.capture(&mut scene(nodes, &[disc("alpha", "#20406080"), disc("add", "#800000")]), &CAMERA).unwrap();
    assert_color(image[(60, 100)], [0x20, 0x40, 0x60]);
    assert_color(image[(140, 100)], [255, 0, 0]);
    assert!([60, 140].iter().all(|&x| image[(x, 100)][3].abs_diff(128) <= 1) && image[(100, 100)][3] == 0);
}

#[test]
fn a_lost_device_and_a_size_beyond_the_limits_are_errors() {
    assert!(
        [[0, 9], [9, 100_000]].into_iter().all(|size| matches!(Offscreen::new(&GPU, size), Err(RenderError::Size(_))))
    );
    let (gpu, mut scene) = (Gpu::headless().unwrap(), scene(json!([{ "mesh": { "type": "box" } }]), &[]));
    let mut offscreen = Offscreen::new(&gpu, [8; 2]).unwrap();
    offscreen.renderer.show = Show::Normals;
    offscreen.capture(&mut scene, &CAMERA).unwrap();
    gpu.device.destroy();
    assert!(matches!(offscreen.capture(&mut scene, &CAMERA), Err(RenderError::Lost(_))));
}

#[test]
fn more_particles_than_a_buffer_holds_are_an_error() {
    let required_limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let (device, queue) = pollster::block_on(
        GPU.adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }),
    )
    .unwrap();
    let size = wgpu::Extent3d::default();
    let (format, dimension, usage) =
        (TextureFormat::Rgba8Unorm, wgpu::TextureDimension::D2, TextureUsages::RENDER_ATTACHMENT);
    let target = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format,
        usage,
        view_formats: &[],
    });
    let crowd = json!({ "capacity": 50_000, "emitters": [{ "type": "static", "bursts": [{ "count": 50_000 }] }] });
    let (mut scene, mut encoder) =
        (scene(json!([{ "effect": { "file": "0" } }]), &[crowd]), device.create_command_encoder(&Default::default()));
    let error = Renderer::new(&device, &queue, format)
        .render(&mut encoder, &target.create_view(&Default::default()), &mut scene, &CAMERA)
        .unwrap_err();
    assert_eq!(error.to_string(), "50000 particles are more than this graphics device can draw");
}
