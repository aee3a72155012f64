//! Every kernel operation on every instruction set and in WGSL, against its scalar definition.

use glimt_kernel::math::hash_word;
use glimt_kernel::{
    Block, Column, Float, Graph, Isa, Machine, Op, Program, Traced, Type, Uniforms, Word, append, trace, wgsl, when,
};
use wgpu::util::DeviceExt;

use crate::DEVICE;

const LEN: usize = 256;

/// The first word of the list is how many it has.
const HARNESS: &str = "
@group(0) @binding(0) var<storage, read_write> state: array<u32>;
@group(0) @binding(1) var<storage, read> inputs: array<u32>;
@group(0) @binding(2) var<storage, read> uniforms: array<u32>;
@group(0) @binding(3) var<storage, read_write> list: array<atomic<u32>>;
var<private> lane: u32;
var<private> appended: array<u32, 2>;
fn hoisted(index: u32) -> u32 { return uniforms[index]; }
fn input(column: u32) -> u32 { return inputs[column * 256u + lane]; }
fn store(column: u32, word: u32) { state[column * 256u + lane] = word; }
fn append(number: u32, width: u32) {
    let at = atomicAdd(&list[0], width);
    atomicStore(&list[at + 1u], lane);
    atomicStore(&list[at + 2u], appended[1]);
}
@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) index: u32) {
    lane = index + 0u * (uniforms[0] + atomicLoad(&list[0]));
    program();
}";

/// The state columns and the one list after a run.
type Outcome = (Vec<u32>, Vec<u32>);

fn hoisted(program: &Program, uniforms: &[u32]) -> Vec<u32> {
    let mut hoisted = vec![0; program.hoisted_len() + 1];
    Machine::default().hoist(program, &[0], |_, slot| uniforms[slot], |_, index, word| hoisted[index] = word);
    hoisted
}

fn on_gpu(graph: &Graph, columns: usize, inputs: &[u32], uniforms: &[u32]) -> Outcome {
    let ((device, queue), mut shader) = (&*DEVICE, wgsl::Shader::default());
    shader.program(graph);
    let source = wgpu::ShaderSource::Wgsl((shader.source + HARNESS).into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let uniforms = hoisted(&Program::compile(graph, Isa::best(), LEN), uniforms);
    let contents = [vec![0; columns * LEN], inputs.to_vec(), uniforms, vec![0; 2 * LEN + 1]];
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
    let buffers = contents.map(|words| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(&words),
            usage,
        })
    });
    let entries: Vec<_> = buffers
        .iter()
        .zip(0..)
        .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
        .collect();
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &entries,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &bindings, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    let copies = [0, 3].map(|index| {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let copy = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: buffers[index].size(),
            usage,
            mapped_at_creation: false,
        });
        encoder.copy_buffer_to_buffer(&buffers[index], 0, &copy, 0, None);
        copy
    });
    queue.submit([encoder.finish()]);
    let [state, list] = copies.map(|copy| {
        let (sender, mapped) = std::sync::mpsc::channel();
        copy.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        bytemuck::pod_collect_to_vec::<u8, u32>(&copy.get_mapped_range(..).unwrap())
    });
    (state, list[1..][..list[0] as usize].to_vec())
}

fn on_cpu(graph: &Graph, isa: Isa, columns: usize, inputs: &[u32], uniforms: &[u32]) -> Outcome {
    let (program, mut machine) = (Program::compile(graph, isa, LEN), Machine::default());
    let (hoisted, mut state, mut lists) = (hoisted(&program, uniforms), vec![0; columns * LEN], [Vec::new()]);
    machine.run(&program, Uniforms::Shared(&hoisted), Block { inputs, ..Block::new(&mut state, LEN) }, &mut lists);
    (state, std::mem::take(&mut lists[0]))
}

/// A column for each argument. Those in `uniform` have one value throughout.
fn arguments(op: &Op, uniform: u64, special: &[f32]) -> Vec<u32> {
    let types = op.input_types();
    let word = |index: usize| {
        let (argument, lane) = (index / LEN, index % LEN);
        let is_shift = op.name().starts_with("shift") && argument == 1;
        let lane = if uniform >> argument & 1 == 1 || is_shift { 0 } else { lane };
        let bits = hash_word(hash_word(argument as u32 + 1) ^ lane as u32);
        match types[argument] {
            Type::Uint if is_shift => 7,
            Type::Uint => bits >> (lane % 3 * 15),
            // A plane's unit may only be told that its normal is +y if it is.
            Type::Mask if op.name().ends_with("_plane") => u32::MAX,
            Type::Mask => 0u32.wrapping_sub(bits & 1),
            // The start of a ramp is a level in the last bits of a float.
            Type::Float if op.name() == "pack_ramp" && (1..=4).contains(&argument) => 0x4b40_0100 + (bits >> 20),
            Type::Float if lane >= LEN / 2 && !special.is_empty() => special[bits as usize % special.len()].to_bits(),
            Type::Float => (bits as f32 / u32::MAX as f32 * 4.0 - 2.0).to_bits(),
        }
    };
    (0..types.len() * LEN).map(word).collect()
}

/// The graph of one call, the uniforms to run it with, and what it must give.
fn case(op: &'static Op, uniform: u64, inputs: &[u32]) -> (Graph, Vec<u32>, Vec<u32>) {
    let (graph, ()) = trace(|| {
        let argument = |(index, ty)| match uniform >> index & 1 {
            1 => Traced::uniform(ty, index),
            _ => Traced::load(ty, Column::Input(index)),
        };
        let arguments: Vec<_> = op.input_types().into_iter().enumerate().map(argument).collect();
        Traced::record(op, &arguments).into_iter().enumerate().for_each(|(column, result)| result.store(column));
    });
    let of_lane = |lane: usize| inputs[lane..].iter().step_by(LEN).copied().collect::<Vec<_>>();
    let results: Vec<_> = (0..LEN).map(|lane| op.evaluate(&of_lane(lane))).collect();
    (graph, of_lane(0), (0..results[0].len() * LEN).map(|index| results[index % LEN][index / LEN]).collect())
}

fn all_ops() -> impl Iterator<Item = &'static Op> {
    glimt_kernel::ops().chain(glimt_sim::ops())
}

#[test]
fn every_loop_of_every_operation_gives_the_scalar_bits() {
    let finite = [0.0, -0.0, 1.0, -1.0, 0.5, 1e-40, 8_388_607.5, -3e9, 3e9];
    for op in all_ops() {
        // Units take the signs of values, which NaN does not keep alike on all processors.
        let special =
            if op.is_primitive() { [&finite[..], &[f32::INFINITY, f32::NAN]].concat() } else { finite[..5].to_vec() };
        for (uniform, isa) in op.uniform_sets().flat_map(|uniform| Isa::available().map(move |isa| (uniform, isa))) {
            let (types, inputs) = (op.output_types(), arguments(op, uniform, &special));
            let (graph, uniforms, expected) = case(op, uniform, &inputs);
            let (found, _) = on_cpu(&graph, isa, types.len(), &inputs, &uniforms);
            for (index, (&found, expected)) in found.iter().zip(expected).enumerate() {
                let both_nan = types[index / LEN] == Type::Float
                    && f32::from_bits(found).is_nan()
                    && f32::from_bits(expected).is_nan();
                assert!(
                    found == expected || both_nan,
                    "{op:?} on {}, word {index}: {found:#x} is not {expected:#x}",
                    isa.name()
                );
            }
        }
    }
}

#[test]
fn every_operation_agrees_in_wgsl() {
    for op in all_ops() {
        let (types, inputs) = (op.output_types(), arguments(op, 0, &[]));
        let (graph, uniforms, expected) = case(op, 0, &inputs);
        let (found, _) = on_gpu(&graph, types.len(), &inputs, &uniforms);
        for (index, (&found, expected)) in found.iter().zip(expected).enumerate() {
            let [a, b] = [found, expected].map(f32::from_bits);
            let agrees = match types[index / LEN] {
                // WGSL leaves NaN and infinity undefined.
                Type::Float => !b.is_finite() || (a - b).abs() <= 1e-4 * b.abs().max(1.0),
                Type::Uint if op.name().starts_with("pack") => {
                    [0, 16].iter().all(|shift| ((found >> shift) as u16).abs_diff((expected >> shift) as u16) <= 1)
                }
                Type::Uint | Type::Mask => found == expected,
            };
            assert!(agrees, "{op:?}, word {index}: {a} ({found:#x}) is not {b} ({expected:#x})");
        }
    }
}

#[test]
fn regions_lists_and_hoisting_agree_in_wgsl() {
    let (graph, ()) = trace(|| {
        let x = Float::load(Column::Input(0));
        let y = when(x.gt(100.0), -x, || when(x.lt(120.0), x + Float::uniform(0) * 4.0, || x * 0.5));
        y.store(0);
        append(0, y.gt(130.0), || vec![(y + 1.0).0]);
    });
    let (inputs, uniforms): (Vec<_>, _) = ((0..LEN).map(|lane| (lane as f32).to_bits()).collect(), [0.25f32.to_bits()]);
    let (state, mut list) = on_gpu(&graph, 1, &inputs, &uniforms);
    list.as_chunks_mut::<2>().0.sort_unstable();
    assert_eq!(list.len(), 2 * (LEN - 130));
    assert_eq!((state, list), on_cpu(&graph, Isa::best(), 1, &inputs, &uniforms));
}
