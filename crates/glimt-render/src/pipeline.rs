//! The wgpu boilerplate that every pass shares.

use wgpu::util::DeviceExt;

/// Light is summed in this format.
pub(crate) const HDR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

pub(crate) const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// Samples in a pixel of a scene that has depth.
pub(crate) const SAMPLES: u32 = 4;

/// How something is drawn into the scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layer {
    /// Blended, in a scene of sprites alone. That needs neither depth nor antialiasing, and is far quicker without.
    Flat,
    /// It hides what is behind. Its opacity is the share of the pixel that it covers.
    Opaque,
    /// Blended, and hidden by what is opaque.
    Blended,
    /// The same for lines.
    Lines,
}

/// A pipeline from the functions `vertex` and `shade` of some WGSL, which can use that of the view.
pub(crate) fn scene_pipeline(device: &wgpu::Device, sources: &[&str], layer: Layer) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl([include_str!("view.wgsl"), &sources.concat()].concat().into());
    let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let blend = (layer != Layer::Opaque).then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    pipeline(device, (&shader, "shade"), (HDR, blend), layer)
}

/// A pipeline from the shader's `vertex` function and one of its fragment functions.
pub(crate) fn pipeline(
    device: &wgpu::Device,
    (shader, fragment): (&wgpu::ShaderModule, &str),
    (format, blend): (wgpu::TextureFormat, Option<wgpu::BlendState>),
    layer: Layer,
) -> wgpu::RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: None,
        vertex: wgpu::VertexState {
            module: shader,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: shader,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })],
        }),
        primitive: wgpu::PrimitiveState {
            topology: if layer == Layer::Lines { wgpu::PrimitiveTopology::LineList } else { Default::default() },
            ..Default::default()
        },
        depth_stencil: (layer != Layer::Flat).then(|| wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(layer == Layer::Opaque),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: if layer == Layer::Flat { 1 } else { SAMPLES },
            alpha_to_coverage_enabled: layer == Layer::Opaque,
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}

/// Binds resources by their binding numbers, in group 0.
pub(crate) fn bind<'a>(
    device: &wgpu::Device,
    pipeline: &wgpu::RenderPipeline,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.into_iter().zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    })
}

pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
}

pub(crate) fn buffer(device: &wgpu::Device, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false })
}

/// A buffer that holds these items.
pub(crate) fn filled_buffer(
    device: &wgpu::Device,
    items: &[impl bytemuck::Pod],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(items),
        usage,
    })
}

/// The most bytes that a shader can read from one buffer.
pub(crate) fn largest_buffer(device: &wgpu::Device) -> usize {
    let limits = device.limits();
    usize::try_from(limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)).unwrap_or(usize::MAX) & !3
}

pub(crate) fn texture_descriptor(
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

pub(crate) fn smooth_sampler(device: &wgpu::Device, mipmap_filter: wgpu::MipmapFilterMode) -> wgpu::Sampler {
    let smooth = wgpu::FilterMode::Linear;
    device.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: smooth,
        min_filter: smooth,
        mipmap_filter,
        ..Default::default()
    })
}
