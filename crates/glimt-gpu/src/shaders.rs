//! Puts shaders together, and keeps their pipelines.

use std::any::TypeId;
use std::sync::Mutex;

use bytemuck::Pod;
use glimt_kernel::math;
use glimt_kernel::wgsl::Shader;
use glimt_sim::backend::{DISTANCE_SQUARED, Kernel, Packed, column, print_lookup_formulas, request};
use glimt_spatial::contacts::KIND_SHIFT;
use rustc_hash::FxHashMap;
use wgpu::ComputePipeline;

use crate::commands::{JOB_LEN, NONE, Place, WORKGROUP, WORKGROUPS_ALONG_X};
use crate::context::lock;
use crate::{contacts, draw, sort};

/// The numbers that some kernels are told. The same fields are a struct in their shader.
pub(crate) trait Job: Pod {
    const FIELDS: &str;
    const SOURCES: &[&str];
    /// Adds what is shared with the processor.
    const FORMULAS: fn(&mut Shader);
}

macro_rules! job {
    (
        $(#[$meta:meta])* $vis:vis struct $name:ident in [$($file:literal),*] $(with $formulas:path)? {
            $($(#[$field_meta:meta])* $field:ident: $ty:ident,)+
        }
    ) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
        $vis struct $name {
            $($(#[$field_meta])* pub $field: $ty,)+
        }

        impl $crate::shaders::Job for $name {
            const FIELDS: &str = concat!($(stringify!($field), ": ", stringify!($ty), ", "),+);
            const SOURCES: &[&str] = &[$(include_str!(concat!("shaders/", $file, ".wgsl"))),*];
            const FORMULAS: fn(&mut glimt_kernel::wgsl::Shader) = |_shader| { $($formulas(_shader);)? };
        }
    };
}
pub(crate) use job;

const CONSTANTS: [(&str, usize); 19] = [
    ("WORKGROUP", WORKGROUP),
    ("WORKGROUPS_ALONG_X", WORKGROUPS_ALONG_X),
    ("SORT_TILE", sort::TILE),
    ("NONE", NONE as usize),
    ("REQUEST_COUNT", request::COUNT),
    ("REQUEST_ORIGIN", request::ORIGIN),
    ("REQUEST_AXES", request::AXES),
    ("REQUEST_LONGEST", request::SEED),
    ("AGE_COLUMN", column::AGE),
    ("DISTANCE_SQUARED", DISTANCE_SQUARED),
    ("KIND_SHIFT", KIND_SHIFT as usize),
    ("MOST_SUBSTEPS", contacts::MOST_SUBSTEPS as usize),
    ("MORE_SUBSTEPS", contacts::MORE_SUBSTEPS as usize),
    ("MOST_PAIRS", contacts::MOST_PAIRS),
    ("MOST_WALLS", contacts::MOST_WALLS),
    ("HEAD_LEN", draw::HEAD_LEN),
    ("QUADS_IN_INSTANCE", draw::QUADS_IN_INSTANCE),
    // In a row's work while it is drawn.
    ("FIRST_SPRITE", 1),
    ("FIRST_ENTRY", 2),
];

/// The greatest of some invocations' words for one of them, and 0 for the rest.
const WITH_SUBGROUPS: &str =
    "fn most_nearby(own: u32) -> u32 { return select(0u, subgroupMax(own), subgroupMin(lane) == lane); }\n";
const WITHOUT_SUBGROUPS: &str = "fn most_nearby(own: u32) -> u32 { return own; }\n";

/// A program of an effect, in the shader that goes round it.
pub(crate) struct Program {
    source: String,
    /// Where its hoisted values start, in quads.
    pub hoisted: u32,
    /// The place of what each of its lookups searches, and its faces.
    pub lookups: Vec<u32>,
    pipelines: Mutex<Vec<(&'static str, ComputePipeline)>>,
}

impl Program {
    /// `printed` is what its shader needs to know of it.
    pub fn new<J: Job>(kernel: &Kernel, packed: &mut Packed, printed: &str) -> Self {
        let mut shader = shader::<J>();
        shader.source += printed;
        shader.program(&kernel.graph);
        if !shader.lookups.is_empty() {
            shader.formula(("hash", "word: u32", "hash: u32"), math::hash);
            shader.source += concat!(include_str!("shaders/meshes.wgsl"), include_str!("shaders/colliders.wgsl"));
            print_lookup_formulas(&mut shader);
        }
        let lookups = shader.lookups.iter().flat_map(|lookup| packed.lookup(lookup)).collect();
        Self { source: shader.source, hoisted: kernel.offset as u32 / 4, lookups, pipelines: Mutex::default() }
    }
}

fn shader<J: Job>() -> Shader {
    let mut shader = Shader::default();
    shader.source = format!("struct Job {{ {}{} }}\n", Place::FIELDS, J::FIELDS);
    shader.source.extend(CONSTANTS.map(|(name, value)| format!("const {name} = {value}u;\n")));
    shader.constant("NO_WALL", glimt_sim::backend::NO_WALL);
    shader.source.extend(Place::SOURCES.iter().chain(J::SOURCES).copied());
    (J::FORMULAS)(&mut shader);
    shader
}

pub(crate) struct Shaders {
    device: wgpu::Device,
    pub bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    fixed: Mutex<FxHashMap<(TypeId, &'static str), ComputePipeline>>,
    /// By their text, which has none of an effect's numbers.
    programs: Mutex<FxHashMap<(String, &'static str), ComputePipeline>>,
}

/// With more programs than this, those that no effect uses are forgotten.
const MOST_PROGRAMS: usize = 1024;

impl Shaders {
    pub fn new(device: &wgpu::Device) -> Self {
        let entry = |binding| {
            let (ty, min_binding_size) = match binding {
                0 => (wgpu::BufferBindingType::Uniform, wgpu::BufferSize::new(4 * JOB_LEN as u64)),
                _ => (wgpu::BufferBindingType::Storage { read_only: binding < 3 }, wgpu::BufferSize::new(16)),
            };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: binding == 0, min_binding_size };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
        };
        let entries = &(0..9).map(entry).collect::<Vec<_>>();
        let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&bindings)],
            ..Default::default()
        });
        Self { device: device.clone(), bindings, layout, fixed: Mutex::default(), programs: Mutex::default() }
    }

    pub fn len(&self) -> usize {
        lock(&self.fixed).len() + lock(&self.programs).len()
    }

    fn compile(&self, source: &str, entry: &str) -> ComputePipeline {
        let has_subgroups = self.device.features().contains(wgpu::Features::SUBGROUP);
        let source = [source, if has_subgroups { WITH_SUBGROUPS } else { WITHOUT_SUBGROUPS }].concat();
        let descriptor =
            wgpu::ShaderModuleDescriptor { label: Some(entry), source: wgpu::ShaderSource::Wgsl(source.into()) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: programs have no loops, and every loop round them ends by a count. Bounds are still checked.
        let module = unsafe { self.device.create_shader_module_trusted(descriptor, checks) };
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(&self.layout),
            module: &module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }

    pub fn fixed<J: Job>(&self, entry: &'static str) -> ComputePipeline {
        let compile = || self.compile(&shader::<J>().source, entry);
        lock(&self.fixed).entry((TypeId::of::<J>(), entry)).or_insert_with(compile).clone()
    }

    pub fn of_program(&self, program: &Program, entry: &'static str) -> ComputePipeline {
        let own = &mut *lock(&program.pipelines);
        if let Some((_, pipeline)) = own.iter().find(|own| own.0 == entry) {
            return pipeline.clone();
        }
        let all = &mut *lock(&self.programs);
        if all.len() > MOST_PROGRAMS {
            all.clear();
        }
        let pipeline =
            all.entry((program.source.clone(), entry)).or_insert_with(|| self.compile(&program.source, entry));
        own.push((entry, pipeline.clone()));
        pipeline.clone()
    }
}
