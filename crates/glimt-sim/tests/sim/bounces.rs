//! Obstacles.

use glam::DVec3;
use glimt_sim::Pose;
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near, length, shot};

fn obstacle(zone: &Value, restitution: f32, friction: f32) -> Value {
    json!({ "type": "obstacle", "zone": zone, "restitution": restitution, "friction": friction })
}

fn floors() -> [Value; 3] {
    [
        json!({ "type": "plane" }),
        json!({ "type": "plane", "normal": [0, -1, 0] }),
        json!({ "type": "box", "size": [50, 1, 50], "position": [0, -0.5, 0] }),
    ]
}

#[test]
fn an_elastic_ball_returns_to_the_same_apex_at_any_step() {
    for (floor, rate) in floors().iter().flat_map(|floor| [30, 60, 240].map(|rate| (floor, rate))) {
        let modifiers = json!([{ "type": "gravity" }, obstacle(floor, 1.0, 0.0)]);
        let group = json!({ "lifetime": 99, "collision_radius": 0.1, "emitters": [shot([0.0, 2.0, 0.0], [0.3, 0.0, 0.0])], "modifiers": modifiers });
        let mut run = Run::new(&json!({ "steps_per_second": rate, "groups": [group] }));
        for _ in 0..length(20, 5) * rate {
            let ball = run.steps(1).only(0);
            assert!(ball.position.y >= 0.1);
            assert_near(ball.position.y + f64::from(ball.velocity.y).powi(2) / (2.0 * 9.81), 2.0, 2e-3);
        }
    }
}

#[test]
fn a_bounce_happens_at_the_contact_and_takes_its_shares() {
    for floor in floors() {
        let group = json!({ "emitters": [shot([0.0, 1.05, 0.0], [4.0, -10.0, 0.0])], "modifiers": [obstacle(&floor, 0.6, 0.25)] });
        let ball = Run::of_group(group).steps(12).only(0);
        assert_at(ball.velocity.as_dvec3(), [3.0, 6.0, 0.0], 1e-4);
        assert_at(ball.position, [0.42 + 3.0 * 0.095, 6.0 * 0.095, 0.0], 1e-4);
    }
}

#[test]
fn nothing_passes_a_thin_slab_at_speed_and_nothing_bounces_beside_it() {
    let slab = json!({ "type": "box", "size": [2, 0.01, 2] });
    let source = json!({ "type": "box", "size": [2.4, 3, 2.4], "position": [0, 3, 0] });
    let emitter = json!({ "type": "straight", "direction": [0, -1, 0], "speed": 100, "bursts": [{ "count": 10_000 }], "zone": source });
    let group = json!({ "emitters": [emitter], "modifiers": [obstacle(&slab, 1.0, 0.0)] });
    for particle in Run::new(&json!({ "steps_per_second": 30, "groups": [group] })).steps(3).particles(0) {
        let reach = particle.position.x.abs().max(particle.position.z.abs());
        assert!((reach - 1.0).abs() < 1e-4 || (reach < 1.0) == (particle.position.y > 0.0), "{particle:?}");
    }
}

#[test]
fn a_shot_at_an_edge_or_a_corner_of_a_box_does_not_enter() {
    for target in [[1.0, 1.0, 0.3], [1.0, 1.0, 1.0]].map(glam::Vec3::from) {
        let approaches =
            [[1.0, 1.0, 1.0], [3.0, 0.2, 0.1], [0.1, 2.0, 0.4]].map(|way| glam::Vec3::from(way).normalize());
        let emitters = approaches.map(|way| shot((target + way * 4.0).into(), (way * -100.0).into()));
        let group = json!({ "emitters": emitters, "modifiers": [obstacle(&json!({ "type": "box", "size": [2, 2, 2] }), 1.0, 0.0)] });
        for (particle, way) in
            Run::new(&json!({ "steps_per_second": 30, "groups": [group] })).steps(2).particles(0).iter().zip(approaches)
        {
            assert!(
                particle.position.abs().max_element() >= 1.0 && particle.velocity.distance(way * -100.0) > 1.0,
                "{particle:?}"
            );
            assert_near(particle.velocity.length(), 100.0, 1e-2);
        }
    }
}

#[test]
fn containers_hold_fast_and_resting_particles_alike() {
    let wall = |normal: [f32; 3]| json!({ "type": "plane", "normal": normal, "position": normal.map(|part| -part) });
    type Holds = fn(DVec3) -> bool;
    let containers: [(_, Holds); 6] = [
        (vec![json!({ "type": "cone", "radius": 3, "height": 4, "axis": [0, -1, 0] })], |p| {
            p.y < 2.0 && p.x.hypot(p.z) < 0.75 * (p.y + 2.0) + 1e-6
        }),
        (vec![json!({ "type": "sphere" })], |p| p.length() < 1.0),
        (vec![json!({ "type": "box", "size": [2, 2, 2] })], |p| p.abs().max_element() < 1.0),
        (vec![json!({ "type": "cylinder", "height": 2, "axis": [1, 0, 0] })], |p| {
            p.x.abs() < 1.0 && p.y.hypot(p.z) < 1.0
        }),
        (vec![json!({ "type": "sphere", "radius": 1.3 }), wall([0.0, 1.0, 0.0])], |p| p.length() < 1.3 && p.y > -1.0),
        (vec![wall([0.8, 0.6, 0.0]), wall([-0.8, 0.6, 0.0])], |p| {
            0.6 * p.y - 0.8 * p.x.abs() > -1.0 - 2e-7 * p.length()
        }),
    ];
    for ((zones, holds), radius) in
        containers.iter().flat_map(|container| [0.0, 0.05].map(|radius| (container, radius)))
    {
        let modifiers: Vec<_> =
            zones.iter().map(|zone| obstacle(zone, 0.7, 0.02)).chain([json!({ "type": "gravity" })]).collect();
        let emitter = json!({ "type": "random", "speed": [0, 150], "bursts": [{ "count": 1500 }] });
        let mut run = Run::of_group(
            json!({ "lifetime": 99, "collision_radius": radius, "emitters": [emitter], "modifiers": modifiers }),
        );
        for _ in 0..60 {
            let particles = run.steps(10).particles(0);
            assert_eq!(particles.len(), 1500);
            assert_eq!(particles.iter().find(|particle| !holds(particle.position)), None, "{zones:?}, radius {radius}");
        }
    }
}

#[test]
fn a_particle_slides_to_the_bottom_of_a_bowl() {
    let modifiers = json!([{ "type": "gravity" }, obstacle(&json!({ "type": "sphere" }), 0.0, 0.03)]);
    let mut run = Run::of_group(
        json!({ "lifetime": 99, "emitters": [shot([0.7, -0.7, 0.0], [0.0; 3])], "modifiers": modifiers }),
    );
    assert_at(run.steps(600).only(0).position, [0.0, -1.0, 0.0], 0.01);
}

#[test]
fn sliding_does_not_depend_on_the_step_and_sets_off_no_contact_actions() {
    for rate in [30, 60, 240] {
        let mut floor = obstacle(&floors()[0], 0.5, 0.05);
        floor["on_contact"] = json!([{ "type": "kill" }]);
        let group = json!({ "lifetime": 9, "emitters": [shot([0.0; 3], [2.0, 0.0, 0.0])], "modifiers": [{ "type": "gravity" }, floor] });
        let puck = Run::new(&json!({ "steps_per_second": rate, "groups": [group] })).steps(rate / 2).only(0);
        assert_near(puck.velocity.x, 2.0 * 0.95f64.powi(30), 1e-4);
        assert_near(puck.position.y, 0.0, 1e-5);
    }
}

#[test]
fn a_splash_is_born_at_the_contact_point() {
    for mut floor in floors().map(|floor| obstacle(&floor, 0.5, 0.1)) {
        floor["on_contact"] = json!([{ "type": "spawn", "group": "splash" }, { "type": "kill" }]);
        let drop = json!({ "lifetime": 9, "emitters": [shot([0.0, 20.0, 0.0], [3.0, 0.0, 0.0])], "modifiers": [{ "type": "gravity" }, floor] });
        let mut run = Run::new(&json!({ "groups": [drop, { "name": "splash", "lifetime": 9 }] }));
        let (splash, fall) = (run.steps(180).only(1), (40.0f64 / 9.81).sqrt());
        assert_at(splash.position, [3.0 * fall, 0.0, 0.0], 2e-4);
        assert_near(splash.age, 3.0 - fall, 1e-4);
        assert_eq!(run.particles(0), []);
    }
}

#[test]
fn a_container_carries_its_particles_when_its_instance_moves() {
    let emitter = json!({ "type": "random", "bursts": [{ "count": 300 }] });
    let mut run = Run::of_group(
        json!({ "lifetime": 99, "emitters": [emitter], "modifiers": [obstacle(&json!({ "type": "box" }), 0.5, 0.1)] }),
    );
    run.steps(1);
    for step in 1..200 {
        let centre = DVec3::new(f64::from(step) * 0.2, (f64::from(step) * 0.3).sin(), 0.0);
        run.world.set_pose(run.instance, Pose::at(centre));
        assert_eq!(
            run.steps(1).particles(0).iter().find(|particle| (particle.position - centre).abs().max_element() > 0.5),
            None
        );
    }
}
