//! The same bits for a seed, whatever else is running.

use glimt_sim::effect::Effect;
use glimt_sim::{InstanceId, Pose, Registry, Settings, Threads, World};
use serde_json::json;

use crate::support::{EXAMPLES, Run, effect, sorted};

/// A host's own threads.
pub struct Spawning(pub usize);

impl Threads for Spawning {
    fn count(&self) -> usize {
        self.0
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        std::thread::scope(|scope| (0..jobs).rev().for_each(|index| drop(scope.spawn(move || job(index)))));
    }
}

/// FNV-1a of every particle, in storage order.
pub fn hash(world: &World, instance: InstanceId, groups: usize) -> u64 {
    let words = (0..groups).flat_map(|group| world.particles(instance, group)).flat_map(|particle| {
        let rest = [particle.scale, particle.mass, particle.angle, particle.frame, particle.spin, particle.age];
        let floats = particle.velocity.to_array().into_iter().chain(particle.color).chain(rest);
        floats
            .map(|float| float.to_bits().into())
            .chain(particle.position.to_array().map(f64::to_bits))
            .chain([particle.id])
    });
    words.fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3))
}

/// Large enough for ten threads, over capacity, and with every kind of zone and module.
pub fn crowd() -> Effect {
    let splash = json!([{ "type": "spawn", "group": "echo", "count": [0, 2], "align": "normal", "emitter": { "type": "spheric" } }]);
    let obstacles = ["plane", "sphere", "box", "cylinder", "ring"].into_iter().zip(0..).map(|(shape, index)| {
        json!({ "type": "obstacle", "zone": { "type": shape, "position": [index - 2, -1, 0], "rotation": [0, 0, 5 * index] }, "on_contact": splash })
    });
    let forces =
        ["gravity", "friction", "random_force", "point_mass", "vortex", "rotator"].map(|kind| json!({ "type": kind }));
    effect(&json!({ "groups": [
        { "name": "echo", "capacity": 20_000, "lifetime": [0.1, 0.3], "color": { "from": ["#f00", "#0f0"], "to": "#00f0" } },
        {
            "capacity": 150_000, "lifetime": [0.2, 0.7], "collision_radius": 0.02, "scale": { "from": 1, "to": [0, 2] }, "mass": [1, 3], "spin": [-90, 90],
            "emitters": [{ "type": "random", "flow": 400_000, "speed": [0, 5], "zone": { "type": "cylinder", "radius": 2 } }],
            "modifiers": forces.into_iter().chain(obstacles).collect::<Vec<_>>(),
        },
    ] }))
}

/// Every way that particles meet, each with enough for several threads, and with births and deaths.
pub fn meetings() -> Effect {
    let group = |name: &str, radius: f32, scale: [f32; 2], modifiers| {
        let emitter = json!({ "type": "random", "flow": 3000, "bursts": [{ "count": 13_000 }], "zone": { "type": "box", "size": [6, 6, 6] } });
        json!({ "name": name, "capacity": 20_000, "lifetime": [0.2, 2], "radius": radius, "scale": scale, "mass": [1, 2], "emitters": [emitter], "modifiers": modifiers })
    };
    let (gravity, model) = (
        json!({ "type": "gravity" }),
        json!({ "type": "obstacle", "zone": { "type": "mesh", "file": "cube", "scale": [3.1, 3.2, 3.3] } }),
    );
    let rule =
        json!({ "type": "pair_rule", "radius": 0.4, "accelerate": "sum(sin(distance) * other.mass * direction)" });
    let mut effect = effect(&json!({ "groups": [
        group("pile", 0.11, [1.0, 1.1], json!([gravity, { "type": "collide" }, model])),
        group("mixed", 0.1, [0.01, 1.0], json!([gravity, { "type": "collide", "friction": 0, "with": ["birds"] }, rule])),
        group("birds", 0.02, [1.0, 1.0], json!([{ "type": "flock", "radius": 0.7, "flee": [{ "group": "pile" }] }])),
        group("stars", 0.02, [1.0, 1.0], json!([{ "type": "nbody", "strength": 0.01, "accuracy": 0.02 }])),
    ] }));
    effect.assets.insert_mesh("cube", crate::meshes::cube());
    effect
}

#[test]
fn an_instance_is_untouched_by_others_that_come_and_go() {
    let [fireworks, rain] = [1, 3].map(|index| Effect::from_jsonc(EXAMPLES[index], &Registry::default()).unwrap());
    let [mut alone, mut crowded] = [(); 2].map(|()| Run::with(&rain, Settings::default(), Pose::IDENTITY));
    let flow = crowded.world.tunable(crowded.effect, "groups/drops/emitters/0/speed").unwrap();
    for round in 0..12 {
        let other_effect = crowded.world.add_effect(&fireworks).unwrap();
        crowded.world.spawn(other_effect, Pose::IDENTITY).unwrap();
        let twin = crowded.world.spawn(crowded.effect, Pose::at([f64::from(round), 0.0, 0.0])).unwrap();
        crowded.world.set(twin, flow, &[30.0]).unwrap();
        crowded.steps(15).world.remove_effect(other_effect);
        if round % 3 > 0 {
            crowded.world.remove(twin);
        }
        alone.steps(15);
        assert_eq!(hash(&alone.world, alone.instance, 3), hash(&crowded.world, crowded.instance, 3));
    }
}

#[test]
fn instances_share_their_indices_but_never_meet() {
    let mut effect = meetings();
    effect.groups.iter_mut().for_each(|group| group.capacity = 3000);
    let [mut alone, mut crowded] = [(); 2].map(|()| Run::with(&effect, Settings::default(), Pose::IDENTITY));
    for _ in 0..3 {
        let twin = crowded.world.spawn(crowded.effect, Pose::IDENTITY).unwrap();
        crowded.steps(10).world.cells(&mut Vec::new());
        crowded.world.remove(twin);
        alone.steps(10);
        assert_eq!(hash(&alone.world, alone.instance, 4), hash(&crowded.world, crowded.instance, 4));
    }
}

#[test]
fn seeds_and_instances_differ_and_an_explicit_seed_repeats() {
    let group = json!({ "emitters": [{ "type": "random", "flow": 600 }] });
    let mut run = Run::of_group(group.clone());
    let second = run.world.spawn(run.effect, Pose::IDENTITY).unwrap();
    let again = run.world.spawn_seeded(run.effect, Pose::IDENTITY, 0).unwrap();
    let mut reseeded =
        Run::with(&effect(&json!({ "groups": [group] })), Settings { seed: 1, ..Settings::default() }, Pose::IDENTITY);
    let first = run.steps(9).particles(0);
    assert_eq!(first, sorted(&run.world, again, 0));
    assert_ne!(first, sorted(&run.world, second, 0));
    assert_ne!(first, reseeded.steps(9).particles(0));
    assert_ne!(sorted(&run.world, second, 0), reseeded.particles(0));
}

#[test]
fn draws_survive_saving_and_edits_to_other_parts() {
    let group = json!({ "name": "kept", "lifetime": [1, 2], "emitters": [{ "type": "random", "flow": 600 }], "modifiers": [{ "type": "random_force" }] });
    let mut edited = group.clone();
    edited["modifiers"] = json!([{ "type": "rotator" }, { "type": "random_force" }]);
    let saved = effect(&json!({ "groups": [{ "name": "new" }, edited] })).to_json();
    let mut reopened =
        Run::with(&Effect::from_jsonc(&saved, &Registry::default()).unwrap(), Settings::default(), Pose::IDENTITY);
    assert_eq!(Run::of_group(group).steps(90).particles(0), reopened.steps(90).particles(1));
}
