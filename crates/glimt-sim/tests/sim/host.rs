//! What a host does to a running effect.

use glimt_doc::Fault;
use glimt_sim::Pose;
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near, effect, shot, sorted};

fn falling() -> Value {
    json!({ "name": "drop", "lifetime": 9, "emitters": [shot([0.0; 3], [0.0; 3])], "modifiers": [{ "type": "gravity", "name": "pull" }] })
}

#[test]
fn a_tuned_value_changes_one_instance_from_the_next_step() {
    let mut run = Run::of_group(falling());
    let other = run.world.spawn(run.effect, Pose::IDENTITY).unwrap();
    run.steps(30).set("groups/drop/modifiers/pull/acceleration", &[2.0, 0.0, 0.0]);
    assert_at(run.steps(30).only(0).velocity.as_dvec3(), [1.0, -9.81 / 2.0, 0.0], 1e-4);
    assert_near(sorted(&run.world, other, 0)[0].velocity.y, -9.81, 1e-4);
}

#[test]
fn small_instances_with_different_values_share_a_block_of_births() {
    let mut run = Run::of_group(json!({ "capacity": 30, "emitters": [{ "type": "straight", "flow": 120 }] }));
    let speed = run.world.tunable(run.effect, "groups/0/emitters/0/speed").unwrap();
    let instances: Vec<_> = (0..50).map(|_| run.world.spawn(run.effect, Pose::IDENTITY).unwrap()).collect();
    instances.iter().zip(0u8..).for_each(|(&instance, index)| run.world.set(instance, speed, &[index.into()]).unwrap());
    run.steps(5);
    for (&instance, index) in instances.iter().zip(0u8..) {
        assert_eq!(
            run.world.particles(instance, 0).map(|particle| particle.velocity.y).collect::<Vec<_>>(),
            [f32::from(index); 10]
        );
    }
}

#[test]
fn wrong_paths_values_and_handles_are_refused() {
    let mut run = Run::of_group(falling());
    let error = run.world.tunable(run.effect, "groups/drop/lifetiem").unwrap_err();
    assert!(error.message.contains("did you mean \"groups/drop/lifetime\""), "{error}");
    let lifetime = run.world.tunable(run.effect, "groups/drop/lifetime").unwrap();
    for (values, fault) in [
        (&[-1.0][..], Fault::OutOfRange),
        (&[f32::NAN], Fault::OutOfRange),
        (&[1.0, 2.0], Fault::WrongType),
        (&[], Fault::WrongType),
    ] {
        assert_eq!(run.world.set(run.instance, lifetime, values).unwrap_err().fault, fault);
    }
    assert_eq!(run.world.spawn(run.effect, Pose::at([f64::NAN; 3])).unwrap_err().fault, Fault::OutOfRange);
    run.world.remove(run.instance);
    let successor = run.world.spawn(run.effect, Pose::IDENTITY).unwrap();
    assert_eq!(run.world.set(run.instance, lifetime, &[1.0]).unwrap_err().fault, Fault::Missing);
    assert_eq!((run.steps(1).particles(0).len(), sorted(&run.world, successor, 0).len()), (0, 1));
}

#[test]
fn reloading_keeps_particles_tanks_and_tuning() {
    let mut group = json!({ "name": "kept", "capacity": 5000, "lifetime": 9, "emitters": [{ "type": "random", "flow": 6000, "tank": 4000 }] });
    let mut run = Run::of_group(group.clone());
    run.set("groups/kept/emitters/0/speed", &[5.0]);
    let before = run.steps(30).particles(0);

    (group["capacity"], group["scale"]) = (json!(100), json!(3));
    run.world.reload(run.effect, &effect(&json!({ "groups": [{ "name": "new" }, group] }))).unwrap();
    assert_eq!(run.particles(1), before);

    group["capacity"] = json!(100_000);
    run.world.reload(run.effect, &effect(&json!({ "groups": [group] }))).unwrap();
    let after = run.steps(60).particles(0);
    assert_eq!((after.len(), after[0].scale, after[3999].scale), (4000, 1.0, 3.0));
    assert_near(after[3999].velocity.length(), 5.0, 1e-5);
}

#[test]
fn a_renamed_group_keeps_its_particles() {
    let (mut run, mut group) = (Run::of_group(falling()), falling());
    let before = run.steps(30).only(0);
    group["name"] = json!("bead");
    run.world.reload(run.effect, &effect(&json!({ "groups": [group] }))).unwrap();
    assert_eq!(run.only(0), before);
}

#[test]
fn an_instance_that_changes_effects_goes_on_as_if_it_had_not() {
    let fireworks = glimt_sim::effect::Effect::from_jsonc(crate::support::EXAMPLES[1], &Default::default()).unwrap();
    let [mut stays, mut goes] = [0; 2].map(|_| Run::with(&fireworks, Default::default(), Pose::IDENTITY));
    let other = goes.world.add_effect(&fireworks).unwrap();
    let first = [0; 2].map(|_| goes.world.spawn(other, Pose::IDENTITY).unwrap())[0];
    goes.steps(150).world.remove(first);
    goes.world.transfer(goes.instance, other).unwrap();
    goes.world.remove_effect(goes.effect);
    goes.steps(60);
    stays.steps(210);
    assert!((0..fireworks.groups.len()).all(|group| goes.particles(group) == stays.particles(group)));
    assert!((0..fireworks.groups.len()).any(|group| stays.particles(group).len() > 100));
}

#[test]
fn a_stopped_instance_drains_and_finishes() {
    let mut run = Run::of_group(json!({ "lifetime": 0.5, "emitters": [{ "type": "static", "flow": 600 }] }));
    run.steps(10);
    run.world.stop(run.instance);
    assert_eq!(run.steps(10).particles(0).len(), 100);
    assert!(!run.world.is_finished(run.instance));
    run.steps(21);
    assert!(run.world.is_finished(run.instance));
}

#[test]
fn an_instance_that_travels_far_keeps_its_precision() {
    let mut run =
        Run::of_group(json!({ "lifetime": 0.5, "emitters": [{ "type": "straight", "flow": 60, "speed": 0.001 }] }));
    run.steps(5);
    run.world.teleport(run.instance, Pose::at([0.0, 1e7, 0.0]));
    for particle in run.steps(60).particles(0) {
        assert_at(particle.position, [0.0, 1e7 + 0.001 * f64::from(particle.age), 0.0], 1e-8);
    }
}

#[test]
fn particles_outlive_a_move_to_an_effect_with_less_room() {
    let group = |capacity| json!({ "groups": [{ "capacity": capacity, "lifetime": 9, "emitters": [{ "type": "random", "flow": 6000 }] }] });
    let mut run = Run::new(&group(5000));
    let (before, smaller) = (run.steps(30).particles(0), run.world.add_effect(&effect(&group(100))).unwrap());
    run.world.transfer(run.instance, smaller).unwrap();
    assert!(run.particles(0) == before && run.steps(5).particles(0).len() == 3000);
}
