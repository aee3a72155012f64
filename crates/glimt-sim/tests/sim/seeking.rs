//! Seeking and rolling back give the bits of an unbroken run.

use glam::DVec3;
use glimt_doc::Fault;
use glimt_sim::{Pose, Settings, Snapshot};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::determinism::hash;
use crate::games::lively;
use crate::support::{Run, effect, length, seeded};

/// Its contacts remember their last step.
fn pile() -> Value {
    let emitter = json!({ "type": "random", "flow": 300, "zone": { "type": "sphere", "radius": 0.4 } });
    let modifiers = json!([{ "type": "gravity" }, { "type": "collide" }, { "type": "obstacle", "zone": { "type": "sphere", "radius": 0.6 } }]);
    json!({ "groups": [{ "name": "none" }, { "lifetime": [1, 2], "emitters": [emitter], "modifiers": modifiers }] })
}

fn state(run: &mut Run) -> (u64, Vec<Vec<u32>>) {
    (hash(&run.world, run.instance, 2), run.drawn(DVec3::ZERO))
}

fn played(document: &Value, seconds: f64) -> Run {
    let mut run = Run::with(&effect(document), Settings { max_catch_up: 99.0, ..Settings::default() }, Pose::IDENTITY);
    run.world.advance(seconds);
    run
}

#[test]
fn seeking_back_equals_a_fresh_run_with_its_trails() {
    let (mut run, mut fresh) = (played(&lively(), 3.0), played(&lively(), 1.0));
    run.world.seek(run.instance, 1.0).unwrap();
    assert!(state(&mut run) == state(&mut fresh) && run.world.time(run.instance) == Some(1.0));
    assert!(state(run.steps(40)) == state(fresh.steps(40)));
    assert_eq!(run.world.seek(run.instance, 1e9).unwrap_err().fault, Fault::OutOfRange);
}

#[test]
fn checkpoints_are_dropped_when_a_value_changes() {
    let (mut run, mut fresh) = (Run::new(&lively()), Run::new(&lively()));
    run.world.seek(run.instance, 3.0).unwrap();
    [&mut run, &mut fresh].into_iter().for_each(|run| run.set("parameters/power", &[2.0]));
    run.world.seek(run.instance, 2.0).unwrap();
    assert!(state(&mut run) == state(fresh.steps(120)));
}

proptest! {
    #![proptest_config(seeded(length(12, 4)))]

    #[test]
    fn any_seeks_under_any_cap_are_exact(
        times in prop::collection::vec(0.0..3.0, 5),
        checkpoint_bytes in prop::sample::select(&[0, 100_000, 400_000, 1 << 28][..]),
        document in prop::sample::select(vec![lively(), pile()]),
    ) {
        let mut run = Run::with(&effect(&document), Settings { checkpoint_bytes, ..Settings::default() }, Pose::IDENTITY);
        for time in times {
            run.world.seek(run.instance, time).unwrap();
            prop_assert!(state(&mut run) == state(&mut played(&document, time)), "at {time}");
            prop_assert!(run.world.checkpoint_bytes() <= checkpoint_bytes);
        }
        // On a device a checkpoint is as large as the capacity.
let enough = if crate::backend().is_some() { 1 << 28 } else { 400_000 };
prop_assert!(checkpoint_bytes < enough || run.world.checkpoint_bytes() > 0);
    }
}

#[test]
fn a_restored_world_repeats_its_bits_and_its_handles() {
    for document in [lively(), pile()] {
        let (mut run, mut snapshot) = (played(&document, 1.01), Snapshot::default());
        let doomed = run.world.spawn(run.effect, Pose::at([1.0, 0.0, 0.0])).unwrap();
        run.steps(20).world.snapshot(&mut snapshot);
        let go_on = |run: &mut Run| {
            run.world.remove(doomed);
            let added = [(); 2].map(|()| run.world.spawn(run.effect, Pose::IDENTITY).unwrap());
            run.world.set_pose(run.instance, Pose::at([0.0, 0.3, 0.0]));
            run.world.advance(0.77);
            (added, added.map(|id| hash(&run.world, id, 2)), state(run))
        };
        let (at_snapshot, first) = (state(&mut run), go_on(&mut run));
        for _ in 0..2 {
            run.world.restore(&snapshot).unwrap();
            assert!(state(&mut run) == at_snapshot && run.world.effect_of(doomed).is_some());
            assert!(go_on(&mut run) == first);
        }
        run.world.reload(run.effect, &effect(&document)).unwrap();
        assert_eq!(run.world.restore(&snapshot).unwrap_err().fault, Fault::Missing);
    }
}
