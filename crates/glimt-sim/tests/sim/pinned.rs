//! The same bits on every thread count and instruction set.

use glimt_kernel::Isa;
use glimt_sim::effect::Effect;
use glimt_sim::{Pose, Registry, Settings};

use crate::determinism::{Spawning, crowd, hash, meetings};
use crate::support::{EXAMPLES, Run};

#[test]
fn hashes_are_pinned_across_threads_and_instruction_sets() {
    let examples = EXAMPLES.map(|text| (Effect::from_jsonc(text, &Registry::default()).unwrap(), 150));
    let cases: Vec<_> = examples.into_iter().chain([(crowd(), 36), (meetings(), 24)]).collect();
    let runs = Isa::available().map(|isa| (isa, 1)).chain([(Isa::best(), 2), (Isa::best(), 10)]);
    for (isa, threads) in runs {
        let hashes: Vec<_> = cases
            .iter()
            .map(|(effect, steps)| {
                let mut run = Run::with(
                    effect,
                    Settings { isa, threads: Box::new(Spawning(threads)), seed: 7, ..Settings::default() },
                    Pose::IDENTITY,
                );
                run.world.set_pose(run.instance, Pose::at([0.3, 0.0, 0.0]));
                run.world.advance(0.1);
                run.steps(*steps);
                hash(&run.world, run.instance, effect.groups.len())
            })
            .collect();
        assert_eq!(hashes, PINNED, "{} on {threads} threads: {hashes:#018x?}", isa.name());
    }
}

/// These change when an example or a module's arithmetic does, and must then change everywhere alike.
const PINNED: [u64; 6] = [
    0x2cad_facf_5ab2_8146,
    0xbccf_a5f3_f812_3308,
    0x1027_6a4d_8645_31f7,
    0x91c9_913c_2af0_0b36,
    0xdda3_439a_5ec4_cf53,
    0xd043_42ad_8eed_df79,
];
