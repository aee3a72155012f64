//! Random programs through the optimiser, allocator and interpreter, against plain scalar evaluation.

use glimt_kernel::{Block, Column, Float, Isa, Machine, Program, Uniforms, Word, append, trace, when};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const STRIDE: usize = 160;
const COLUMNS: usize = 4;

/// Indices wrap around the values computed so far.
#[derive(Clone, Debug)]
enum Step {
    Arithmetic(u8, usize, usize),
    /// Gives two values where `values[a] < threshold`, and falls back on two earlier ones.
    When {
        a: usize,
        threshold: f32,
        body: Vec<Step>,
        then: [usize; 2],
        otherwise: [usize; 2],
    },
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let index = || 0..64usize;
    let leaf = (0..7u8, index(), index()).prop_map(|(op, a, b)| Step::Arithmetic(op, a, b));
    let step = leaf.prop_recursive(3, 24, 5, move |inner| {
        (index(), -1.2..1.2f32, prop::collection::vec(inner, 0..5), [index(), index()], [index(), index()])
            .prop_map(|(a, threshold, body, then, otherwise)| Step::When { a, threshold, body, then, otherwise })
    });
    prop::collection::vec(step, 0..14)
}

type Pair<W> = (Float<W>, Float<W>);
type Branch<W> = fn(glimt_kernel::Mask<W>, Pair<W>, &dyn Fn() -> Pair<W>) -> Pair<W>;

fn pick<W: Copy>(values: &[Float<W>], index: usize) -> Float<W> {
    values[values.len() - 1 - index % values.len()]
}

fn evaluate<W: Word>(steps: &[Step], mut values: Vec<Float<W>>, branch: Branch<W>) -> Vec<Float<W>> {
    for step in steps {
        match step {
            &Step::Arithmetic(op, a, b) => {
                let (a, b) = (pick(&values, a), pick(&values, b));
                let choices = [a + b, a - b, a * b, a * b + a, a.min(b), a / (b.abs() + 1.0), a.lt(b).select(-a, b)];
                values.push(choices[usize::from(op)].clamp(-4.0, 4.0));
            }
            Step::When { a, threshold, body, then, otherwise } => {
                let otherwise = otherwise.map(|index| pick(&values, index)).into();
                let results = branch(pick(&values, *a).lt(*threshold), otherwise, &|| {
                    let inner = evaluate(body, values.clone(), branch);
                    then.map(|index| pick(&inner, index)).into()
                });
                values.extend([results.0, results.1]);
            }
        }
    }
    values
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn compiled_programs_match_scalar_evaluation(
        steps in steps(),
        stored in [0..64usize, 0..64usize, 0..64usize, 0..64usize],
        numbers in prop::collection::vec(-1.0..1.0f32, COLUMNS * STRIDE + 6),
        len in 1..=STRIDE,
        mixed: bool,
    ) {
        let (graph, ()) = trace(|| {
            let mut leaves = vec![Float::from(1.0), Float::from(0.0), Float::uniform(0), Float::uniform(1)];
            leaves.extend((0..COLUMNS).map(|column| Float::load(Column::State(column))));
            let values = evaluate(&steps, leaves, |mask, otherwise, then| when(mask, otherwise, then));
            (0..COLUMNS - 1).for_each(|column| pick(&values, stored[column]).store(column));
            append(0, pick(&values, stored[3]).gt(0.3), || vec![(pick(&values, 0) * 2.0).0]);
        });
        let words: Vec<_> = numbers.iter().map(|number| number.to_bits()).collect();
        let (before, uniforms) = words.split_at(COLUMNS * STRIDE);
        let instance_of = |lane: usize| if mixed { lane % 3 } else { 0 };

        let mut expected = before.to_vec();
        let mut expected_rows = Vec::new();
        for lane in 0..len {
            let mut leaves = vec![1f32.to_bits(), 0];
            leaves.extend(&uniforms[instance_of(lane) * 2..][..2]);
            leaves.extend((0..COLUMNS).map(|column| before[column * STRIDE + lane]));
            let values = evaluate(&steps, leaves.into_iter().map(Float).collect(), |mask, otherwise, then| {
                if mask.0 != 0 { then() } else { otherwise }
            });
            (0..COLUMNS - 1).for_each(|column| expected[column * STRIDE + lane] = pick(&values, stored[column]).0);
            if pick(&values, stored[3]).gt(0.3).0 != 0 {
                expected_rows.extend([lane as u32, (pick(&values, 0) * 2.0).0]);
            }
        }

        // As numbers, since the optimiser does not keep the sign of zero.
        let floats = |words: &[u32]| words.iter().map(|&word| f32::from_bits(word)).collect::<Vec<_>>();
        for isa in Isa::available() {
            let program = Program::compile(&graph, isa, STRIDE);
            let (mut machine, width) = (Machine::default(), program.hoisted_len());
            let mut table = vec![0; 3 * width];
            machine.hoist(
                &program,
                &[0, 1, 2],
                |instance, slot| uniforms[instance as usize * 2 + slot],
                |instance, index, word| table[instance as usize * width + index] = word,
            );
            let rows: Vec<_> = (0..STRIDE).map(|lane| (instance_of(lane) * width) as u32).collect();
            let hoisted = if mixed { Uniforms::Mixed { table: &table, rows: &rows } } else { Uniforms::Shared(&table) };
            let (mut state, mut lists) = (before.to_vec(), [Vec::new()]);
            machine.run(&program, hoisted, Block::new(&mut state, len), &mut lists);
            for start in (0..COLUMNS).map(|column| column * STRIDE) {
                prop_assert_eq!(floats(&state[start..][..len]), floats(&expected[start..][..len]));
            }
            prop_assert_eq!(floats(&lists[0]), floats(&expected_rows));
        }
    }
}

#[test]
fn work_on_uniforms_is_hoisted_and_unused_columns_are_dropped() {
    let (graph, ()) = trace(|| {
        let _unused = Float::load(Column::Input(3)) * 2.0;
        let factor = (Float::uniform(0) + Float::uniform(1)).sqrt() * Float::from(4.0).sqrt();
        (Float::load(Column::State(0)) * factor).store(0);
        Float::load(Column::State(1)).store(1);
    });
    assert_eq!(graph.columns(), [Column::State(0), Column::State(0)]);
    assert_eq!(Program::compile(&graph, Isa::best(), 16).hoisted_len(), 1);
}
