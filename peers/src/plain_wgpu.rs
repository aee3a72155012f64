//! The least that draws with wgpu: one pipeline, with a uniform and one buffer to pull from.

use std::ops::Range;

use anyhow::Result;
use glimt::render::Gpu;
use glimt::render::wgpu::util::DeviceExt;
use glimt::render::wgpu::{self, BufferUsages, TextureFormat, TextureUsages};

use crate::drawings::{self, SIZE, SPRITE_WIDTH};
use crate::libraries::{Timed, mean_ms, median};
use crate::tree::Picks;

pub struct Plain {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
    uniform: wgpu::Buffer,
    /// The data, and the indices.
    buffers: [wgpu::Buffer; 2],
    /// With the samples asked for, and with one.
    targets: [wgpu::TextureView; 2],
}

impl Plain {
    /// The data is a storage buffer, or else has vertices of these attributes. A storage buffer comes with a texture.
    pub fn new(
        source: &str,
        (data, indices): (&[f32], &[u32]),
        attributes: &[wgpu::VertexAttribute],
        (format, samples): (TextureFormat, u32),
    ) -> Result<Self> {
        let gpu = Gpu::headless()?;
        let (device, is_pulled) = (&gpu.device, attributes.is_empty());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let array_stride = attributes.iter().map(|attribute| attribute.format.size()).sum();
        let layout =
            [Some(wgpu::VertexBufferLayout { array_stride, step_mode: wgpu::VertexStepMode::Vertex, attributes })];
        let blend = is_pulled.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &layout[..usize::from(!is_pulled)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..format.into() })],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        });
        let buffer = |contents, usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage: usage | BufferUsages::COPY_DST,
            })
        };
        let uniform = buffer(&[0; 16], BufferUsages::UNIFORM);
        let buffers = [
            buffer(bytemuck::cast_slice(data), BufferUsages::STORAGE | BufferUsages::VERTEX),
            buffer(bytemuck::cast_slice(indices), BufferUsages::INDEX),
        ];
        let picture = gpu
            .texture([8; 2], TextureFormat::Rgba8UnormSrgb, TextureUsages::TEXTURE_BINDING)
            .create_view(&Default::default());
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let resources = [
            uniform.as_entire_binding(),
            buffers[0].as_entire_binding(),
            wgpu::BindingResource::TextureView(&picture),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        let entries: Vec<_> = resources
            .into_iter()
            .zip(0..if is_pulled { 4 } else { 1 })
            .map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });
        let targets = [samples, 1].map(|sample_count| {
            let (size, usage) = (
                wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
                TextureUsages::RENDER_ATTACHMENT,
            );
            let descriptor = wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
            };
            device.create_texture(&descriptor).create_view(&Default::default())
        });
        Ok(Self { gpu, pipeline, bindings, uniform, buffers, targets })
    }

    /// Draws some of the indices, and waits for that.
    pub fn frame(&self, uniform: [f32; 4], indices: &[Range<u32>]) {
        self.gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        let (mut encoder, [view, single]) =
            (self.gpu.device.create_command_encoder(&Default::default()), &self.targets);
        let resolve_target = (view.texture().sample_count() > 1).then_some(single);
        let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: Default::default(),
        })];
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_vertex_buffer(0, self.buffers[0].slice(..));
        pass.set_index_buffer(self.buffers[1].slice(..), wgpu::IndexFormat::Uint32);
        indices.iter().for_each(|range| pass.draw_indexed(range.clone(), 0, 0..1));
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        _ = self.gpu.device.poll(wgpu::PollType::wait_indefinitely());
    }

    pub fn timed(&self, ms: f64, note: String) -> Result<Timed> {
        Ok(self.gpu.check().map(|()| Timed { ms, note })?)
    }
}

const SPRITES: &str = "
    @group(0) @binding(0) var<uniform> scale: vec4f;
    @group(0) @binding(1) var<storage, read> sprites: array<vec4f>;
    @group(0) @binding(2) var picture: texture_2d<f32>;
    @group(0) @binding(3) var smooth_sampler: sampler;
    struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f, @location(1) @interpolate(flat) color: vec4f }
    @vertex fn vertex(@builtin(vertex_index) index: u32) -> Corner {
        let sprite = sprites[index / 4u];
        let uv = vec2f(f32(index & 1u), f32((index >> 1u) & 1u));
        return Corner(vec4f((sprite.xy + (uv - 0.5) * sprite.z) * scale.xy - 1.0, 0.5, 1.0), uv, unpack4x8unorm(bitcast<u32>(sprite.w)));
    }
    @fragment fn shade(in: Corner) -> @location(0) vec4f { return textureSample(picture, smooth_sampler, in.uv) * in.color; }";

/// Textured quads by indexed vertex pulling, uploaded in each frame, into the format that Glimt sums light in.
pub fn sprites(count: usize) -> Result<Timed> {
    let picks = &mut Picks::default();
    let data: Vec<_> = (0..count)
        .map(|_| drawings::place(picks).as_vec2())
        .flat_map(|at| [at.x, at.y, SPRITE_WIDTH, f32::from_bits(0x00ff_ffff)])
        .collect();
    let indices: Vec<_> =
        (0..count as u32).flat_map(|sprite| [0, 1, 2, 2, 1, 3].map(|corner| 4 * sprite + corner)).collect();
    let plain = Plain::new(SPRITES, (&data, &indices), &[], (TextureFormat::Rgba16Float, 1))?;
    let frame = || {
        plain.gpu.queue.write_buffer(&plain.buffers[0], 0, bytemuck::cast_slice(&data));
        plain.frame(
            [2.0 / SIZE[0] as f32, 2.0 / SIZE[1] as f32, 0.0, 0.0],
            std::slice::from_ref(&(0..indices.len() as u32)),
        );
    };
    plain.timed(median((0..9).map(|_| mean_ms(1, frame))), "into half floats, with no tone mapping".into())
}
