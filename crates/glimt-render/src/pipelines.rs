//! Shaders and pipelines, each compiled when a picture first needs it.

use std::cell::RefCell;

use glimt_scene::model::{Vertex, Weights};
use rustc_hash::FxHashMap;
use wgpu::{
    BindingType, BlendState, CompareFunction, ShaderStages, TextureFormat, TextureSampleType, TextureViewDimension,
};

use crate::meshes::Instance;

/// Light is summed in this format.
pub(crate) const HDR: TextureFormat = TextureFormat::Rgba16Float;

pub(crate) const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// Samples in a pixel of what is solid or filled.
pub(crate) const SAMPLES: u32 = 4;

pub(crate) const OVER: Option<BlendState> = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
    Meshes,
    Bodies,
    Particles,
    Vectors,
    Swarm,
    Depth,
    Outline,
    Post,
}

macro_rules! wgsl {
    ($($name:literal),+) => {
        concat!(include_str!("shaders/view.wgsl"), $(include_str!(concat!("shaders/", $name, ".wgsl"))),+)
    };
}

impl Shader {
    fn source(self) -> &'static str {
        match self {
            Self::Meshes => wgsl!("light", "surface", "meshes"),
            Self::Bodies => wgsl!("light", "surface", "sprites", "bodies"),
            Self::Particles => wgsl!("light", "sprites", "stroke", "particles"),
            Self::Vectors => wgsl!("light", "stroke", "vectors"),
            Self::Swarm => wgsl!("light", "stroke", "vectors", "swarm"),
            Self::Depth => wgsl!("screen", "depth"),
            Self::Outline => wgsl!("screen", "outline"),
            Self::Post => wgsl!("screen", "post"),
        }
    }

    fn groups(self) -> &'static [Group] {
        match self {
            Self::Meshes => &[Group::View, Group::Lighting, Group::Words, Group::Material],
            Self::Bodies => &[Group::View, Group::Lighting, Group::Sprites],
            Self::Particles => &[Group::View, Group::Lighting, Group::Sprites, Group::Pictures],
            Self::Vectors => &[Group::View, Group::Lighting, Group::Placing, Group::Words],
            Self::Swarm => &[Group::View, Group::Lighting, Group::Sums, Group::Words],
            Self::Depth | Self::Outline | Self::Post => &[Group::Screen],
        }
    }
}

/// A layout of bindings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Group {
    View,
    Lighting,
    Words,
    Material,
    Sprites,
    Pictures,
    Placing,
    Sums,
    Screen,
}

/// How many pictures one draw of particles can have.
pub(crate) const PICTURES: usize = 8;

impl Group {
    fn bindings(self) -> Vec<BindingType> {
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let [uniform, one_of_many] =
            [false, true].map(|is_dynamic| buffer(wgpu::BufferBindingType::Uniform, is_dynamic));
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: true }, false);
        let texture = |sample_type, view_dimension, multisampled| BindingType::Texture {
            sample_type,
            view_dimension,
            multisampled,
        };
        let [smooth, exact] = [true, false]
            .map(|filterable| texture(TextureSampleType::Float { filterable }, TextureViewDimension::D2, false));
        let [depth, samples] =
            [false, true].map(|is_sampled| texture(TextureSampleType::Depth, TextureViewDimension::D2, is_sampled));
        let [maps, veils] = [TextureSampleType::Depth, TextureSampleType::Float { filterable: true }]
            .map(|sample_type| texture(sample_type, TextureViewDimension::D2Array, false));
        let [sampler, comparing] =
            [wgpu::SamplerBindingType::Filtering, wgpu::SamplerBindingType::Comparison].map(BindingType::Sampler);
        match self {
            Self::View => vec![uniform],
            Self::Lighting => vec![uniform, maps, comparing, veils, sampler, exact],
            Self::Words => vec![storage],
            Self::Material => [smooth, sampler].repeat(5),
            Self::Sprites => vec![one_of_many, storage, storage],
            Self::Pictures => [sampler].into_iter().chain([smooth; PICTURES]).collect(),
            Self::Placing => vec![one_of_many],
            Self::Sums => vec![one_of_many, buffer(wgpu::BufferBindingType::Storage { read_only: false }, false)],
            Self::Screen => vec![uniform, uniform, sampler, smooth, exact, exact, exact, depth, samples],
        }
    }
}

/// What a pipeline writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Output {
    pub color: Option<(TextureFormat, Option<BlendState>)>,
    /// With whether it is written.
    pub depth: Option<(TextureFormat, CompareFunction, bool)>,
    pub samples: u32,
}

impl Output {
    pub const fn color(format: TextureFormat, blend: Option<BlendState>) -> Self {
        Self { color: Some((format, blend)), depth: None, samples: 1 }
    }

    /// Only the nearest depth.
    pub const fn depth(samples: u32) -> Self {
        Self { color: None, depth: Some((DEPTH, CompareFunction::GreaterEqual, true)), samples }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Spec {
    pub shader: Shader,
    pub vertex: &'static str,
    /// Empty for none.
    pub fragment: &'static str,
    pub features: u32,
    pub output: Output,
    pub cull: Option<wgpu::Face>,
}

impl Spec {
    pub const fn new(shader: Shader, [vertex, fragment]: [&'static str; 2], features: u32, output: Output) -> Self {
        Self { shader, vertex, fragment, features, output, cull: None }
    }
}

/// The bits of those that are wanted.
pub(crate) fn bits<const N: usize>(wanted: [(u32, bool); N]) -> u32 {
    wanted.into_iter().filter(|bit| bit.1).fold(0, |all, bit| all | bit.0)
}

fn vertex_buffers(entry: &str) -> &'static [Option<wgpu::VertexBufferLayout<'static>>] {
    const fn layout<T>(
        step_mode: wgpu::VertexStepMode,
        attributes: &[wgpu::VertexAttribute],
    ) -> Option<wgpu::VertexBufferLayout<'_>> {
        Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
    }
    const ALL: &[Option<wgpu::VertexBufferLayout>] = &[
        layout::<Vertex>(
            wgpu::VertexStepMode::Vertex,
            &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm16x4],
        ),
        layout::<Instance>(
            wgpu::VertexStepMode::Instance,
            &wgpu::vertex_attr_array![4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x3, 9 => Float32x3, 10 => Uint32, 11 => Uint32],
        ),
        layout::<Weights>(wgpu::VertexStepMode::Vertex, &wgpu::vertex_attr_array![12 => Uint16x4, 13 => Float32x4]),
    ];
    &ALL[..["mesh", "rigid", "skinned"].iter().position(|&name| name == entry).map_or(0, |index| index + 1)]
}

#[derive(Debug, Default)]
pub(crate) struct Pipelines {
    layouts: RefCell<FxHashMap<Group, wgpu::BindGroupLayout>>,
    shaders: RefCell<FxHashMap<Shader, (wgpu::ShaderModule, wgpu::PipelineLayout)>>,
    pipelines: RefCell<FxHashMap<Spec, wgpu::RenderPipeline>>,
    computes: RefCell<FxHashMap<Shader, wgpu::ComputePipeline>>,
}

impl Pipelines {
    pub fn layout(&self, device: &wgpu::Device, group: Group) -> wgpu::BindGroupLayout {
        let entry = |(ty, binding)| {
            let visibility = match ty {
                BindingType::Buffer { ty: wgpu::BufferBindingType::Storage { read_only: false }, .. } => {
                    ShaderStages::FRAGMENT | ShaderStages::COMPUTE
                }
                BindingType::Buffer { .. } => ShaderStages::VERTEX_FRAGMENT | ShaderStages::COMPUTE,
                _ => ShaderStages::FRAGMENT,
            };
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
        };
        let new = || {
            let entries: Vec<_> = group.bindings().into_iter().zip(0..).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        self.layouts.borrow_mut().entry(group).or_insert_with(new).clone()
    }

    fn shader(&self, device: &wgpu::Device, shader: Shader) -> (wgpu::ShaderModule, wgpu::PipelineLayout) {
        let new = || {
            let layouts: Vec<_> = shader.groups().iter().map(|&group| self.layout(device, group)).collect();
            let bind_group_layouts = &layouts.iter().map(Some).collect::<Vec<_>>();
            let source = wgpu::ShaderSource::Wgsl(shader.source().into());
            (
                device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
                device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts,
                    ..Default::default()
                }),
            )
        };
        self.shaders.borrow_mut().entry(shader).or_insert_with(new).clone()
    }

    pub fn get(&self, device: &wgpu::Device, spec: Spec) -> wgpu::RenderPipeline {
        self.pipelines.borrow_mut().entry(spec).or_insert_with(|| self.compile(device, spec)).clone()
    }

    /// That of a shader's only compute function, without any features.
    pub fn compute(&self, device: &wgpu::Device, shader: Shader) -> wgpu::ComputePipeline {
        let new = || {
            let (module, layout) = &self.shader(device, shader);
            let compilation_options =
                wgpu::PipelineCompilationOptions { constants: &[("FEATURES", 0.0)], ..Default::default() };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(layout),
                module,
                entry_point: None,
                compilation_options,
                cache: None,
            })
        };
        self.computes.borrow_mut().entry(shader).or_insert_with(new).clone()
    }

    fn compile(
        &self,
        device: &wgpu::Device,
        Spec { shader, vertex, fragment, features, output, cull }: Spec,
    ) -> wgpu::RenderPipeline {
        let ((module, layout), constants) = (&self.shader(device, shader), &[("FEATURES", features.into())]);
        let compilation_options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let target =
            |(format, blend)| Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL });
        let targets = &Vec::from_iter(output.color.map(target));
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: compilation_options(),
                buffers: vertex_buffers(vertex),
            },
            fragment: (!fragment.is_empty()).then(|| wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: compilation_options(),
                targets,
            }),
            primitive: wgpu::PrimitiveState { cull_mode: cull, ..Default::default() },
            depth_stencil: output.depth.map(|(format, compare, writes)| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(writes),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: output.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
