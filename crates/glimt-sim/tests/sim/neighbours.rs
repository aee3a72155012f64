//! Pair rules and flocks against brute force, and hosts' queries.

use std::collections::HashMap;

use glam::{DVec3, Vec3};
use glimt_doc::Fault;
use glimt_sim::effect::{Effect, Particles};
use glimt_sim::{ParticleIndex, ParticleState, Pose, Registry, Settings};
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near, effect};

fn swarm(count: u32, side: f32, speed: f32, modifier: Value) -> Value {
    let emitter = json!({ "type": "random", "speed": speed, "bursts": [{ "count": count }], "zone": { "type": "box", "size": [side, side, side] } });
    json!({ "immortal": true, "mass": [1, 2], "emitters": [emitter], "modifiers": [modifier] })
}

/// Where forces are sampled.
fn halfway(particle: &ParticleState) -> DVec3 {
    particle.position + particle.velocity.as_dvec3() / 120.0
}

/// Each other particle within a radius, and the way to it.
fn near<'a>(
    own: &'a ParticleState,
    all: &'a [ParticleState],
    radius: f64,
) -> impl Iterator<Item = (&'a ParticleState, DVec3)> + Clone {
    let ways =
        all.iter().filter(move |other| !std::ptr::eq(*other, own)).map(|other| (other, halfway(other) - halfway(own)));
    ways.filter(move |(_, way)| way.length() <= radius)
}

#[test]
fn circles_move_as_the_benchmark_defines() {
    let rule = json!({ "type": "pair_rule", "radius": 2, "where": "distance > 0", "displace": "mean(0.05 * sin(-pi * distance) * direction)" });
    let mut run = Run::of_group(swarm(1000, 10.0, 0.0, rule));
    let before = run.steps(20).particles(0);
    for (own, after) in before.iter().zip(run.steps(1).particles(0)) {
        let moves = near(own, &before, 2.0)
            .map(|(_, way)| way.normalize() * 0.05 * (-std::f64::consts::PI * way.length()).sin());
        assert_at(
            after.position - own.position,
            (moves.clone().sum::<DVec3>() / moves.count().max(1) as f64).to_array(),
            2e-6,
        );
    }
}

#[test]
fn a_rule_reads_both_particles_of_two_groups_and_keeps_numbers() {
    let rule = json!({
        "type": "pair_rule", "group": "prey", "radius": 1.5, "constants": { "pull": 2 }, "where": "other.mass > 1.25",
        "accelerate": "sum(pull * other.mass * offset + other.velocity - velocity) / mass",
        "set": { "heavier": "sum(other.mass > mass)", "total": "total + count", "scale": "mean(distance)" },
    });
    let mut prey = swarm(700, 8.0, 1.0, json!({ "type": "rotator" }));
    prey["name"] = json!("prey");
    let mut run = Run::new(&json!({ "groups": [swarm(300, 8.0, 1.0, rule), prey] }));
    run.steps(1).set("groups/0/modifiers/0/constants/pull", &[3.0]);
    let (before, prey) = (run.particles(0), run.particles(1));
    let after = run.steps(1).particles(0);
    let named = |name| -> HashMap<_, _> {
        run.world
            .chunks(run.instance, 0)
            .flat_map(|chunk| (0..chunk.len()).map(move |index| (chunk.id(index), chunk.named(name).unwrap()[index])))
            .collect()
    };
    let (heavier, total) = (named("heavier"), named("total"));
    for (own, after) in before.iter().zip(after) {
        let counted = near(own, &prey, 1.5).filter(|(other, _)| other.mass > 1.25);
        let force: DVec3 = counted
            .clone()
            .map(|(other, way)| way * 3.0 * f64::from(other.mass) + (other.velocity - own.velocity).as_dvec3())
            .sum();
        assert_at((after.velocity - own.velocity).as_dvec3() * 60.0, (force / f64::from(own.mass)).to_array(), 1e-3);
        assert_near(
            after.scale,
            counted.clone().map(|(_, way)| way.length()).sum::<f64>() / counted.clone().count().max(1) as f64,
            1e-5,
        );
        assert_eq!(
            (total[&own.id] as usize, heavier[&own.id] as usize),
            (counted.clone().count(), counted.filter(|(other, _)| other.mass > own.mass).count())
        );
    }
}

#[test]
fn mistakes_in_a_rule_are_located() {
    let cases = [
        (
            json!({ "accelerate": "sum(ofset)" }),
            "accelerate",
            Fault::Syntax,
            "did you mean \"offset\"?), at character 5",
        ),
        (json!({ "accelerate": "direction" }), "accelerate", Fault::Syntax, "only be inside sum"),
        (json!({ "displace": "count" }), "displace", Fault::Syntax, "expected a vector"),
        (json!({ "where": "distance" }), "where", Fault::Syntax, "expected a condition"),
        (json!({ "set": { "a": "sum(sum(1))" } }), "set/a", Fault::Syntax, "cannot be inside a sum"),
        (json!({ "set": { "a": 1 } }), "set/a", Fault::WrongType, "expected text"),
        (json!({ "constants": { "distance": 1 } }), "constants/distance", Fault::Duplicate, "already means"),
        (json!({ "group": "nobody" }), "group", Fault::Dangling, "unknown group"),
    ];
    for (mut rule, field, fault, words) in cases {
        rule["type"] = json!("pair_rule");
        let error =
            Effect::from_jsonc(&json!({ "groups": [{ "modifiers": [rule] }] }).to_string(), &Registry::default())
                .unwrap_err();
        assert!(
            error.path.ends_with(field)
                && error.fault == fault
                && error.message.contains(words)
                && error.place.is_some(),
            "{error:?}"
        );
    }
}

#[test]
fn a_flock_steers_by_those_that_it_sees() {
    let flock = json!({ "type": "flock", "field_of_view": 200, "speed": [0, 100], "max_acceleration": 1000, "separation": 5, "alignment": 2, "cohesion": 7, "radius": 2 });
    let mut run = Run::of_group(swarm(600, 10.0, 2.0, flock));
    let before = run.steps(1).particles(0);
    for (own, after) in before.iter().zip(run.steps(1).particles(0)) {
        let seen =
            near(own, &before, 2.0).filter(|(_, way)| way.angle_between(own.velocity.into()) <= 100f64.to_radians());
        let follow: DVec3 =
            seen.clone().map(|(other, way)| way * 3.5 + (other.velocity - own.velocity).as_dvec3() * 2.0).sum();
        let part: DVec3 = near(own, &before, 1.0).map(|(_, way)| -way.normalize() * (1.0 - way.length()) * 5.0).sum();
        assert_at(
            (after.velocity - own.velocity).as_dvec3() * 60.0,
            (follow / seen.count().max(1) as f64 + part).to_array(),
            1e-3,
        );
    }
}

#[test]
fn a_flock_from_one_point_lines_up_keeps_its_speeds_and_goes_round_a_zone_to_its_target() {
    let avoid = json!([{ "zone": { "type": "sphere", "radius": 3, "position": [15, 0.3, 0] }, "distance": 3 }]);
    let mut run = Run::of_group(swarm(
        400,
        0.0,
        0.0,
        json!({ "type": "flock", "target": { "position": [40, 0, 0] }, "avoid": avoid }),
    ));
    let mut best_order = 0f32;
    for _ in 0..1200 {
        let birds = run.steps(1).particles(0);
        for bird in &birds {
            let is_clear = bird.position.distance([15.0, 0.3, 0.0].into()) > 3.0;
            assert!((0.999..4.001).contains(&bird.velocity.length()) && is_clear, "{bird:?}");
        }
        best_order = best_order.max(birds.iter().map(|bird| bird.velocity.normalize()).sum::<Vec3>().length() / 400.0);
    }
    assert!(best_order > 0.95 && run.particles(0).iter().all(|bird| bird.position.distance(DVec3::X * 40.0) < 12.0));
}

#[test]
fn one_group_flees_and_the_other_chases() {
    let group = |name, list: &str, other| json!({ "name": name, "immortal": true, "modifiers": [{ "type": "flock", list: [{ "group": other, "radius": 9 }], "speed": [0, 3] }] });
    let mut run = Run::new(&json!({ "groups": [group("prey", "flee", "hawks"), group("hawks", "chase", "prey")] }));
    run.give(0, &Particles { positions: &[[0.0, 3.0, 4.0]], ..Particles::default() });
    run.give(1, &Particles { positions: &[[0.0; 3], [50.0, 0.0, 0.0]], ..Particles::default() });
    let hawks = run.steps(60).particles(1);
    [run.only(0), hawks[0]].into_iter().for_each(|bird| assert_at(bird.velocity.into(), [0.0, 1.8, 2.4], 1e-3));
    assert!(hawks[1].velocity.length() < 1e-6);
}

#[test]
fn hosts_find_particles_and_cells_far_from_the_origin() {
    let centre = DVec3::new(1e7, 0.0, 0.0);
    let effect = effect(&json!({ "groups": [swarm(2000, 10.0, 1.0, json!({ "type": "flock" }))] }));
    let (mut run, mut index, mut found) =
        (Run::with(&effect, Settings::default(), Pose::at(centre)), ParticleIndex::default(), Vec::new());
    let mut birds = run.steps(5).particles(0);
    run.world.index(run.instance, 0, &mut index);
    birds.sort_by(|a, b| a.position.distance(centre).total_cmp(&b.position.distance(centre)));

    index.nearest(centre, 7, &mut found);
    assert!(
        found.iter().map(|found| (found.id, found.position)).eq(birds[..7].iter().map(|bird| (bird.id, bird.position)))
    );
    index.within(centre, 2.0, &mut found);
    assert_eq!(found.len(), birds.partition_point(|bird| bird.position.distance(centre) <= 2.0));
    let hit = index.ray(birds[0].position - DVec3::Y * 0.06, Vec3::Y * 9.0, 1.0).unwrap();
    assert!(hit.id == birds[0].id && (hit.distance - 0.01).abs() < 1e-5);
    assert_eq!(index.ray(centre + 99.0, Vec3::Y, f32::INFINITY), None);

    let mut cells = Vec::new();
    run.world.cells(&mut cells);
    assert!(
        birds.iter().all(|bird| cells
            .iter()
            .any(|[low, high]| halfway(bird).clamp(*low, *high).distance(halfway(bird)) < 1e-5))
    );
    assert!(cells.iter().all(|[low, high]| (high - low).abs_diff_eq(DVec3::ONE, 0.01)));
    run.world.remove(run.instance);
    run.world.index(run.instance, 0, &mut index);
    index.nearest(centre, 7, &mut found);
    assert!(found.is_empty());
}
