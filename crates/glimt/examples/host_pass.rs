//! Draws an effect into a host's own colour and depth buffers, so that the host's wall hides half of it. Writes `host_pass.png`.

use glimt::glam::DVec3;
use glimt::render::image::RgbaImage;
use glimt::render::wgpu::{self, TextureFormat, TextureUsages};
use glimt::render::{Background, Camera, Gpu, HostDepth, Renderer, Target};
use glimt::{Pose, World};

const SIDE: u32 = 256;
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// A blue wall over the left half of the picture, very near to the eye.
const WALL: &str = "
@vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(array(vec2f(0, -3), vec2f(0, 3), vec2f(-3, 0))[index], 0.5, 1);
}
@fragment fn color() -> @location(0) vec4f { return vec4f(0.02, 0.04, 0.2, 1); }";

/// Whatever the host draws by itself.
fn draw_wall(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, [color, depth]: &[wgpu::TextureView; 2]) {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(WALL.into()),
    });
    let (entry_point, compilation_options) = (None, wgpu::PipelineCompilationOptions::default);
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("wall"),
        layout: None,
        vertex: wgpu::VertexState { module, entry_point, compilation_options: compilation_options(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: compilation_options(),
            targets: &[Some(FORMAT.into())],
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let far = wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops: Some(far),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.draw(0..3, 0..1);
}

fn draw() -> Result<RgbaImage, Box<dyn std::error::Error>> {
    let mut world = World::default();
    let fire = world.add_effect(&glimt::parse(glimt::examples::ALL[1].1.as_bytes(), &Default::default())?.effect)?;
    world.spawn(fire, Pose::IDENTITY)?;
    (0..180).for_each(|_| world.step());

    let gpu @ Gpu { device, queue, .. } = &Gpu::headless()?;
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
    let views = [FORMAT, TextureFormat::Depth32Float]
        .map(|format| gpu.texture([SIDE; 2], format, usage).create_view(&Default::default()));
    let mut encoder = device.create_command_encoder(&Default::default());
    draw_wall(device, &mut encoder, &views);

    // The camera and the range of depths must be those of the host's own projection.
    let (camera, depth) = (
        Camera::new(DVec3::new(0.0, 0.8, 4.0), DVec3::Y * 0.8, 35.0),
        HostDepth { view: &views[1], range: [0.1, 100.0] },
    );
    let target = Target { color: &views[0], background: Background::Kept, depth: Some(depth) };
    Renderer::new(device, queue, FORMAT).render(&mut encoder, target, &mut world, &camera)?;

    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = &device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * SIDE * SIDE).into(),
        usage,
        mapped_at_creation: false,
    });
    let (texture, layout) =
        (views[0].texture(), wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() });
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    Ok(gpu.read(buffer, |bytes| RgbaImage::from_raw(SIDE, SIDE, bytes.into()))?.ok_or("the buffer is too short")?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(draw()?.save("host_pass.png")?)
}

#[test]
fn the_wall_hides_half_of_the_fire() {
    let picture = draw().unwrap();
    let [left, right] = [SIDE / 2 - 12, SIDE / 2 + 12].map(|x| picture[(x, 190)]);
    assert!(left[2] > left[0] && right[0] > 200 && right[0] > right[2], "{left:?} {right:?}");
}
