//! The HDR picture, its bloom, and its tone mapping.

use wgpu::BindingResource::{Sampler, TextureView};

use crate::Look;
use crate::pipeline::{self, DEPTH, HDR, Layer, SAMPLES, begin_pass};

/// The smallest picture of the bloom is about this many pixels high, so a glow is as wide at any size.
const SMALLEST: u32 = 5;

/// One picture of the chain, and its bindings as a source.
#[derive(Debug)]
struct Level {
    view: wgpu::TextureView,
    to_halve: wgpu::BindGroup,
    to_enlarge: wgpu::BindGroup,
}

#[derive(Debug)]
struct Targets {
    size: [u32; 2],
    /// The scene, then ever smaller pictures.
    levels: Vec<Level>,
    to_tone_map: wgpu::BindGroup,
    /// The samples of colour and of depth, once a scene has needed them.
    deep: Option<[wgpu::TextureView; 2]>,
}

#[derive(Debug)]
pub(crate) struct Post {
    halve: wgpu::RenderPipeline,
    enlarge: wgpu::RenderPipeline,
    tone_map: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    settings: wgpu::Buffer,
    encode: bool,
    targets: Option<Targets>,
}

impl Post {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let shader = device.create_shader_module(wgpu::include_wgsl!("post.wgsl"));
        Self {
            halve: pipeline::pipeline(device, (&shader, "halve"), (HDR, None), Layer::Flat),
            enlarge: pipeline::pipeline(
                device,
                (&shader, "enlarge"),
                (HDR, Some(wgpu::BlendState::ALPHA_BLENDING)),
                Layer::Flat,
            ),
            tone_map: pipeline::pipeline(device, (&shader, "tone_map"), (format, None), Layer::Flat),
            sampler: pipeline::smooth_sampler(device, wgpu::MipmapFilterMode::Nearest),
            settings: pipeline::buffer(device, 16, wgpu::BufferUsages::UNIFORM),
            // Float targets hold linear light.
            encode: !format.is_srgb() && format != HDR,
            targets: None,
        }
    }

    fn new_targets(&self, device: &wgpu::Device, size: [u32; 2]) -> Targets {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let level = |index: u32| {
            let descriptor = pipeline::texture_descriptor(size.map(|side| side.div_ceil(1 << index)), HDR, usage);
            let view = device.create_texture(&descriptor).create_view(&Default::default());
            let bind = |pass| pipeline::bind(device, pass, [TextureView(&view), Sampler(&self.sampler)]);
            Level { to_halve: bind(&self.halve), to_enlarge: bind(&self.enlarge), view }
        };
        let levels: Vec<_> = (0..=(size[1] / SMALLEST).max(2).ilog2()).map(level).collect();
        let resources = [
            TextureView(&levels[1].view),
            Sampler(&self.sampler),
            TextureView(&levels[0].view),
            self.settings.as_entire_binding(),
        ];
        Targets { size, to_tone_map: pipeline::bind(device, &self.tone_map, resources), levels, deep: None }
    }

    /// Records `scene` into the HDR picture, and that into `target`.
    pub fn record(
        &mut self,
        (device, queue, encoder): (&wgpu::Device, &wgpu::Queue, &mut wgpu::CommandEncoder),
        (target, size): (&wgpu::TextureView, [u32; 2]),
        (look, has_depth): (&Look, bool),
        scene: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        let targets = self
            .targets
            .take()
            .filter(|targets| targets.size == size)
            .unwrap_or_else(|| self.new_targets(device, size));
        let Targets { levels, to_tone_map, deep, .. } = self.targets.insert(targets);
        queue.write_buffer(
            &self.settings,
            0,
            bytemuck::bytes_of(&[look.exposure, look.bloom, self.encode.into(), look.dither.into()]),
        );
        let [r, g, b] = look.background.map(f64::from);
        let background = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 });
        scene(&mut match has_depth {
            true => begin_deep_pass(
                encoder,
                deep.get_or_insert_with(|| deep_targets(device, size)),
                &levels[0].view,
                background,
            ),
            false => begin_pass(encoder, &levels[0].view, background),
        });

        let mut fill = |pipeline, source: &wgpu::BindGroup, target, load| {
            let mut pass = begin_pass(encoder, target, load);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, source, &[]);
            pass.draw(0..3, 0..1);
        };
        let replace = wgpu::LoadOp::Clear(wgpu::Color::BLACK);
        if look.bloom > 0.0 {
            levels.windows(2).for_each(|pair| fill(&self.halve, &pair[0].to_halve, &pair[1].view, replace));
            levels[1..]
                .windows(2)
                .rev()
                .for_each(|pair| fill(&self.enlarge, &pair[1].to_enlarge, &pair[0].view, wgpu::LoadOp::Load));
        }
        fill(&self.tone_map, to_tone_map, target, replace);
    }
}

fn deep_targets(device: &wgpu::Device, size: [u32; 2]) -> [wgpu::TextureView; 2] {
    [HDR, DEPTH].map(|format| {
        let descriptor = pipeline::texture_descriptor(size, format, wgpu::TextureUsages::RENDER_ATTACHMENT);
        device
            .create_texture(&wgpu::TextureDescriptor { sample_count: SAMPLES, ..descriptor })
            .create_view(&Default::default())
    })
}

fn begin_deep_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    [color, depth]: &[wgpu::TextureView; 2],
    resolved: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Discard;
    let color = wgpu::RenderPassColorAttachment {
        view: color,
        depth_slice: None,
        resolve_target: Some(resolved),
        ops: wgpu::Operations { load, store },
    };
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: depth,
            depth_ops,
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
