//! The device against the processor, and against itself.

use std::collections::HashMap;

use glam::DVec3;
use glimt_sim::effect::{Effect, Mesh};
use glimt_sim::{ParticleState, Pose, Registry, Settings, World};
use serde_json::{Value, json};

use crate::determinism::{crowd, hash, meetings};
use crate::support::{Run, effect, sorted};

/// Each group after each of some numbers of steps.
fn run(effect: &Effect, settings: Settings, moments: &[usize]) -> Vec<Vec<Vec<ParticleState>>> {
    let (mut world, mut taken) = (World::new(settings), 0);
    let id = world.add_effect(effect).unwrap();
    let instance = world.spawn(id, Pose::at([3.0, 0.0, 0.0])).unwrap();
    let at = |&moment: &usize| {
        (std::mem::replace(&mut taken, moment)..moment).for_each(|_| world.step());
        (0..effect.groups.len()).map(|group| sorted(&world, instance, group)).collect()
    };
    moments.iter().map(at).collect()
}

fn is_near(a: &ParticleState, b: &ParticleState, tolerance: f64) -> bool {
    let near = |a: DVec3, b: DVec3| a.distance(b) <= tolerance * (1.0 + a.length());
    let rest = |own: &ParticleState| {
        [own.scale, own.mass, own.angle, own.frame, own.age].into_iter().chain(own.color).map(f64::from)
    };
    near(a.position, b.position)
        && near(a.velocity.as_dvec3(), b.velocity.as_dvec3())
        && rest(a).zip(rest(b)).all(|(a, b)| near(DVec3::X * a, DVec3::X * b))
}

/// The mean and the deviation of some vectors.
fn spread(vectors: impl Iterator<Item = DVec3> + Clone) -> (DVec3, f64) {
    let count = vectors.clone().count().max(1) as f64;
    let mean = vectors.clone().sum::<DVec3>() / count;
    (mean, (vectors.map(|vector| vector.distance_squared(mean)).sum::<f64>() / count).sqrt())
}

/// The tolerances are those in the manual.
fn assert_agrees(name: &str, effect: &Effect, moments: [usize; 2]) {
    let [here, there] =
        [None, crate::backend()].map(|backend| run(effect, Settings { backend, ..Settings::default() }, &moments));
    // Far cells and dense crowds are estimated, by each back end in its own way.
    let is_estimated = effect
        .groups
        .iter()
        .flat_map(|group| &group.modifiers)
        .any(|modifier| matches!(&*modifier.kind, "nbody" | "flock"));
    for (group, (here, there)) in here[0].iter().zip(&there[0]).enumerate() {
        let by_id: HashMap<_, _> = there.iter().map(|particle| (particle.id, particle)).collect();
        let agrees = |own: &&ParticleState| {
            by_id.get(&own.id).is_some_and(|other| is_near(own, other, if is_estimated { 1e-2 } else { 1e-3 }))
        };
        let (agreeing, all) = (here.iter().filter(agrees).count(), here.len().max(there.len()));
        let first = here.iter().find(|own| !agrees(own)).map(|own| (own, by_id.get(&own.id)));
        assert!(agreeing * 100 >= all * 99, "{name}, group {group}: {agreeing} of {all}, such as {first:?}");
    }
    for (group, (here, there)) in here[1].iter().zip(&there[1]).enumerate() {
        let (count, noise) = (here.len() as f64, 4.0 / (here.len().max(1) as f64).sqrt());
        assert!(
            (there.len() as f64 - count).abs() <= count * (0.02 + noise),
            "{name}, group {group}: {} for {count}",
            there.len()
        );
        for vector in [|own: &ParticleState| own.position, |own: &ParticleState| own.velocity.as_dvec3()] {
            let ((mean, deviation), found) = (spread(here.iter().map(vector)), spread(there.iter().map(vector)));
            let allowed = (0.05 + noise) * deviation + 1e-3;
            assert!(
                found.0.distance(mean) <= allowed && (found.1 - deviation).abs() <= allowed,
                "{name}, group {group}: {found:?} for {mean}, {deviation}"
            );
        }
    }
}

fn example(name: &str) -> Effect {
    let path = |name: &str| format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path(&format!("{name}.jsonc"))).unwrap();
    let mut effect = Effect::from_jsonc(&text, &Registry::default()).unwrap();
    let (models, _) = tobj::load_obj(path("knot.obj"), &tobj::GPU_LOAD_OPTIONS).unwrap();
    let [tobj::Model { mesh: knot, .. }] = &models[..] else { panic!("the knot is one model") };
    effect.assets.insert_mesh("knot.obj", Mesh::new(knot.positions.as_chunks().0, &knot.indices).unwrap());
    Effect { prewarm: 0.0, ..effect }
}

#[test]
fn examples_of_independent_particles_agree() {
    for name in [
        "sparks",
        "fire",
        "fireworks",
        "fountain",
        "rain",
        "explosion",
        "portal",
        "snow",
        "magic_trail",
        "foundry",
        "comets",
    ] {
        assert_agrees(name, &example(name), [30, 200]);
    }
}

#[test]
fn examples_of_particles_that_meet_agree() {
    for (name, steps) in [("ball_pit", 150), ("murmuration", 40), ("galaxies", 20), ("circles", 30)] {
        assert_agrees(name, &example(name), [3, steps]);
    }
}

#[test]
fn a_crowd_that_takes_every_pass_of_the_sort_has_the_same_neighbours() {
    let emitter =
        json!({ "type": "static", "bursts": [{ "count": 70_000 }], "zone": { "type": "box", "size": [90, 4, 60] } });
    let rule = json!({ "type": "pair_rule", "radius": 1, "accelerate": "sum((1 - distance) * direction)" });
    assert_agrees(
        "crowd",
        &effect(&json!({ "groups": [{ "capacity": 70_000, "emitters": [emitter], "modifiers": [rule] }] })),
        [3, 4],
    );
}

#[test]
fn children_keep_their_ids_where_every_shape_is_hit() {
    let mut effect = crowd();
    effect.groups[1].emitters[0].flow = 20_000.0;
    effect.groups[0].capacity = 100_000;
    assert_agrees("crowd", &effect, [15, 40]);
}

#[test]
fn a_seed_gives_the_same_bits_again_even_over_capacity() {
    let mut meetings = meetings();
    meetings.groups.iter_mut().for_each(|group| group.capacity = 5000);
    for (effect, steps) in [(crowd(), 25), (meetings, 12)] {
        let [first, second] = [(); 2].map(|()| {
            let mut run = Run::with(&effect, Settings::default(), Pose::IDENTITY);
            run.steps(steps);
            assert!((0..2).any(|group| run.world.stats(run.instance, group).unwrap().dropped > 0));
            hash(&run.world, run.instance, effect.groups.len())
        });
        assert_eq!(first, second);
    }
}

fn flowing(flow: f32, capacity: u32) -> Value {
    json!({ "groups": [{ "capacity": capacity, "emitters": [{ "type": "random", "flow": flow }] }] })
}

#[test]
fn effects_that_differ_in_their_numbers_share_pipelines() {
    let compute = glimt_gpu::Compute::new(&crate::DEVICE.0, &crate::DEVICE.1).with_delay(0);
    let pipelines = [flowing(60.0, 100), flowing(600.0, 20_000)].map(|document| {
        let settings = Settings { backend: Some(std::sync::Arc::new(compute.clone())), ..Settings::default() };
        assert!(!Run::with(&effect(&document), settings, Pose::IDENTITY).steps(2).particles(0).is_empty());
        compute.pipelines()
    });
    assert!(pipelines[0] > 0 && pipelines[0] == pipelines[1], "{pipelines:?}");
}

#[test]
fn what_is_too_large_for_the_device_is_refused_and_the_rest_runs_on() {
    let mut run = Run::new(&flowing(60.0, 1_500_000));
    let error = run.world.add_effect(&effect(&flowing(1.0, 9_000_000))).unwrap_err();
    assert!(error.path == "groups/0/capacity" && error.message.contains("hold 128 MiB"), "{error}");
    assert!(run.world.reload(run.effect, &effect(&flowing(1.0, 9_000_000))).is_err());
    run.steps(10);
    run.world.spawn(run.effect, Pose::IDENTITY).unwrap();
    assert!(run.world.spawn(run.effect, Pose::IDENTITY).unwrap_err().message.contains("in 3 instances"));
    assert_eq!(run.steps(10).particles(0).len(), 20);
}
