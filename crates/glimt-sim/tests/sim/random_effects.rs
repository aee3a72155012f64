//! Random valid effects, with ordinary and absurd numbers.

use glimt_kernel::Isa;
use glimt_sim::{Pose, Settings};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::determinism::hash;
use crate::support::{Run, effect, seeded};

fn number() -> impl Strategy<Value = f32> + Clone {
    prop_oneof![8 => -3.0..3.0f32, 1 => select(&[0.0, 1e-30, 1e9, -1e9][..])]
}

fn vector() -> impl Strategy<Value = [f32; 3]> {
    [number(), number(), number()]
}

fn zone() -> impl Strategy<Value = Value> {
    (0..9usize, number().prop_map(f32::abs), vector()).prop_map(|(shape, size, position)| {
        let mut zone = match shape {
            0 => json!({ "type": "point" }),
            1 => json!({ "type": "plane", "normal": [size, 1, 0] }),
            2 => json!({ "type": "box", "size": [size, 1, size] }),
            7 => {
                json!({ "type": "cone", "radius": size, "tip_radius": position[0].abs(), "height": position[1].abs() })
            }
            8 => json!({ "type": "line", "to": [size, 0, 0] }),
            6 => json!({ "type": "mesh", "file": "cube", "scale": [1, size.clamp(1e-5, 1e5), 2] }),
            _ => json!({ "type": (["sphere", "ring", "cylinder"][shape - 3]), "radius": size }),
        };
        zone["position"] = json!(position);
        zone
    })
}

fn launch() -> impl Strategy<Value = Value> {
    (select(&["static", "random", "straight", "spheric", "normal", "orbit"][..]), zone(), number(), any::<bool>())
        .prop_map(|(kind, zone, speed, flag)| json!({ "type": kind, "zone": zone, "speed": [0, speed], "surface": flag, "divide_by_mass": !flag }))
}

fn spawn() -> impl Strategy<Value = Value> {
    (select(&["a", "b"][..]), launch(), select(&["none", "velocity", "normal"][..]))
        .prop_map(|(group, emitter, align)| json!([{ "type": "spawn", "group": group, "count": [0, 2], "emitter": emitter, "align": align }]))
}

fn modifier() -> impl Strategy<Value = Value> {
    let test = select(&["inside", "outside", "cross", "enter", "leave"][..]);
    (0..18, number(), vector(), zone(), test, launch(), spawn()).prop_map(|(kind, x, v, zone, test, mut launch, spawn)| match kind {
        0 => json!({ "type": "gravity", "acceleration": v }),
        1 => json!({ "type": "friction", "rate": x }),
        2 => json!({ "type": "linear_force", "value": v, "strength": x, "mode": "squared_wind", "factor": { "parameter": "scale", "power": 3 } }),
        3 => json!({ "type": "random_force", "min": v, "period": x.abs() }),
        4 => json!({ "type": "point_mass", "position": v, "strength": x }),
        5 => json!({ "type": "vortex", "position": v, "speed": x, "attraction": v[0], "proportional": true }),
        6 => json!({ "type": "destroyer", "zone": zone, "test": test }),
        7 => {
            launch["flow"] = json!((x.abs() * 10.0).min(1e9));
            json!({ "type": "emitter_attacher", "group": "b", "emitter": launch, "align": "velocity" })
        }
        14 => json!({ "type": "curl_noise", "strength": x, "size": v[0].abs().max(1e-5), "mode": "carry" }),
        15 => json!({ "type": "speed_limit", "min": x.abs(), "max": v[0].abs() }),
        16 => json!({ "type": "trigger", "when": format!("speed > {x}"), "actions": spawn }),
        17 => json!({ "type": "gravity", "acceleration": format!("position * tan(age) / {x}") }),
        10 => json!({ "type": "collide", "restitution": x.clamp(0.0, 2.0), "friction": v[0].clamp(0.0, 10.0), "with": ["a"], "within": v[1] > 0.0 }),
        11 => json!({ "type": "nbody", "strength": x, "softening": v[0].abs(), "groups": ["a", "b"] }),
        12 => json!({ "type": "flock", "radius": x.abs(), "cohesion": v[0], "avoid": [{ "zone": zone }], "chase": [{ "group": "a", "radius": v[1].abs() }] }),
        13 => json!({ "type": "pair_rule", "radius": x.abs(), "accelerate": "sum(offset / distance^3 * other.mass)", "set": { "scale": "sum(1 / distance)" } }),
        _ => {
            let response = if kind == 8 { "bounce" } else { "rewind" };
            json!({ "type": "obstacle", "zone": zone, "test": test, "restitution": x.clamp(-100.0, 100.0), "response": response, "on_contact": spawn })
        }
    })
}

fn group(name: &'static str) -> impl Strategy<Value = Value> {
    (launch(), prop::collection::vec(modifier(), 0..4), spawn(), vector()).prop_map(move |(mut emitter, mut modifiers, on_death, [a, b, c])| {
        let mut collides = false;
        modifiers.retain(|modifier| modifier["type"] != "collide" || !std::mem::replace(&mut collides, true));
        emitter["flow"] = json!(300);
        json!({
            "name": name, "capacity": 700, "lifetime": [0, a.abs()], "mass": { "from": b, "to": 0 }, "scale": [0, c], "collision_radius": 0.1,
            "emitters": [emitter], "modifiers": modifiers, "on_death": on_death,
        })
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn particles_stay_finite_and_instruction_sets_agree(groups in (group("a"), group("b")), euler: bool, at_end: bool) {
        let (integrator, births) = (if euler { "euler" } else { "exact" }, if at_end { "end_of_step" } else { "spread" });
        let mut effect = effect(&json!({ "integrator": integrator, "births": births, "groups": [groups.0, groups.1] }));
        effect.assets.insert_mesh("cube", crate::meshes::cube());
        let mut hashes = Vec::new();
        for isa in Isa::available() {
            let mut run = Run::with(&effect, Settings { isa, ..Settings::default() }, Pose::IDENTITY);
            for _ in 0..40 {
                run.steps(1);
                for particle in (0..2).flat_map(|group| run.world.particles(run.instance, group)) {
                    prop_assert!(particle.position.is_finite() && particle.velocity.is_finite(), "{particle:?}");
                }
            }
            hashes.push(hash(&run.world, run.instance, 2));
        }
        prop_assert!(hashes.iter().all(|hash| *hash == hashes[0]));
    }
}
