//! Where particles start in each zone, and where they head.

use glam::DVec3;
use glimt_sim::ParticleState;
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near};

const COUNT: usize = 40_000;

fn burst(mut emitter: Value) -> Vec<ParticleState> {
    emitter["bursts"] = json!([{ "count": COUNT }]);
    Run::of_group(json!({ "capacity": COUNT, "still": true, "emitters": [emitter] })).steps(1).particles(0)
}

fn points(zone: Value, surface: bool) -> Vec<DVec3> {
    burst(json!({ "type": "static", "zone": zone, "surface": surface }))
        .iter()
        .map(|particle| particle.position)
        .collect()
}

/// Within five deviations of the binomial distribution.
#[track_caller]
fn assert_share(points: &[DVec3], expected: f64, test: impl Fn(DVec3) -> bool) {
    let share = points.iter().filter(|&&point| test(point)).count() as f64 / COUNT as f64;
    assert_near(share, expected, 5.0 * (expected * (1.0 - expected) / COUNT as f64).sqrt());
}

#[test]
fn a_straight_emitter_fills_its_box_evenly() {
    let particles =
        burst(json!({ "type": "straight", "direction": [0, -1, 0], "zone": { "type": "box", "size": [2, 4, 8] } }));
    particles.iter().for_each(|particle| assert_at(particle.velocity.as_dvec3(), [0.0, -1.0, 0.0], 1e-6));
    let cells: Vec<_> =
        particles.iter().map(|particle| (particle.position / DVec3::new(0.5, 1.0, 2.0) + 2.0).floor()).collect();
    for cell in (0..64).map(|cell| DVec3::new(f64::from(cell % 4), f64::from(cell / 4 % 4), f64::from(cell / 16))) {
        assert_share(&cells, 1.0 / 64.0, |found| found == cell);
    }
}

#[test]
fn volumes_are_sampled_uniformly() {
    let ball = points(json!({ "type": "sphere", "radius": 2 }), false);
    assert_share(&ball, 1.0, |point| point.length() <= 2.000_01);
    assert_share(&ball, 1.0 / 8.0, |point| point.length() < 1.0);
    assert_share(&ball, 5.0 / 32.0, |point| point.x > 1.0);

    let cylinder = points(json!({ "type": "cylinder", "radius": 2, "height": 6, "axis": [0, 0, -3] }), false);
    assert_share(&cylinder, 1.0, |point| point.truncate().length() <= 2.000_01 && point.z.abs() <= 3.0);
    assert_share(&cylinder, 1.0 / 24.0, |point| point.truncate().length() < 1.0 && point.z > 2.0);

    let ring = points(json!({ "type": "ring", "radius": 3, "inner_radius": 1, "normal": [1, 1, 0] }), false);
    assert_share(&ring, 1.0, |point| (point.x + point.y).abs() < 1e-5 && (0.9999..3.0001).contains(&point.length()));
    assert_share(&ring, 3.0 / 16.0, |point| point.length() < 2.0 && point.z > 0.0);
}

#[test]
fn surfaces_are_sampled_by_area() {
    let sphere = points(json!({ "type": "sphere", "radius": 2 }), true);
    assert_share(&sphere, 0.25, |point| (point.length() - 2.0).abs() < 1e-5 && point.z > 1.0);

    let cuboid = points(json!({ "type": "box", "size": [1, 2, 4] }), true);
    for (axis, half, area) in [(0, 0.5, 8.0), (1, 1.0, 4.0), (2, 2.0, 2.0)] {
        assert_share(&cuboid, area / 28.0, |point| point[axis] == -half);
    }

    let cylinder = points(json!({ "type": "cylinder", "radius": 1, "height": 3 }), true);
    assert_share(&cylinder, 1.0 / 32.0, |point| point.y == 1.5 && point.x.hypot(point.z) < 0.5);
    assert_share(&cylinder, 0.75, |point| point.y.abs() < 1.5);
}

#[test]
fn a_cone_is_filled_evenly_between_its_angles() {
    let particles = burst(json!({ "type": "spheric", "direction": [0, -3, 4], "angles": [20, 60] }));
    let directions: Vec<_> = particles.iter().map(|particle| particle.velocity.as_dvec3()).collect();
    let angle = |direction: DVec3| direction.angle_between(DVec3::new(0.0, -3.0, 4.0)).to_degrees();
    let cosine = |degrees: f64| degrees.to_radians().cos();
    assert_share(&directions, 1.0, |direction| (19.99..60.01).contains(&angle(direction)));
    let inner = (cosine(20.0) - cosine(40.0)) / (cosine(20.0) - cosine(60.0));
    assert_share(&directions, inner / 2.0, |direction| angle(direction) < 40.0 && direction.x > 0.0);
}

#[test]
fn normals_on_a_surface_point_outwards() {
    for shape in ["sphere", "box", "cylinder"] {
        let zone = json!({ "type": shape, "position": [5, 0, 0], "rotation": [10, 20, 30] });
        for particle in burst(json!({ "type": "normal", "surface": true, "zone": zone })) {
            // Each shape's surface is at least half a metre from its centre, along the normal.
            assert!(
                (particle.position - DVec3::X * 5.0).dot(particle.velocity.as_dvec3()) > 0.499,
                "{shape} {particle:?}"
            );
        }
    }
}

#[test]
fn cones_and_lines_are_sampled_uniformly() {
    let cone = json!({ "type": "cone", "radius": 3, "height": 4 });
    let (inside, surface) = (points(cone.clone(), false), points(cone, true));
    let from_wall = |point: DVec3| point.x.hypot(point.z) - 0.75 * (2.0 - point.y);
    assert_share(&inside, 1.0, |point| from_wall(point) < 1e-5 && point.y.abs() <= 2.0);
    assert_share(&inside, 1.0 / 8.0, |point| point.y > 0.0);
    assert_share(&inside, 1.0 / 4.0, |point| from_wall(point * DVec3::new(2.0, 1.0, 2.0)) < 0.0);
    // The base has an area of 9 pi, and the wall of 15 pi.
    assert_share(&surface, 15.0 / 24.0, |point| from_wall(point).abs() < 1e-5);
    assert_share(&surface, 15.0 / 24.0 / 4.0, |point| point.y > 0.0);

    let line = points(json!({ "type": "line", "from": [1, 0, 0], "to": [3, 4, 0] }), false);
    assert_share(&line, 1.0, |point| (point.y - 2.0 * (point.x - 1.0)).abs() < 1e-5 && point.z.abs() < 1e-5);
    assert_share(&line, 0.25, |point| point.y < 1.0);
}

#[test]
fn destroyers_remove_what_their_zones_contain() {
    let zones: [(Value, f64); 5] = [
        (json!({ "type": "cone", "radius": 1, "height": 2, "axis": [1, 0, 0] }), std::f64::consts::TAU / 3.0),
        (json!({ "type": "sphere", "radius": 1 }), 4.0 / 3.0 * std::f64::consts::PI),
        (json!({ "type": "box", "size": [1, 1, 1.5], "rotation": [0, 0, 45] }), 1.5),
        (json!({ "type": "cylinder", "radius": 0.5, "height": 1, "axis": [1, 1, 1] }), std::f64::consts::PI / 4.0),
        (json!({ "type": "plane", "position": [0, 0.5, 0] }), 6.0),
    ];
    for (zone, volume) in zones {
        for (test, left) in [("inside", 8.0 - volume), ("outside", volume)] {
            let emitter = json!({ "type": "static", "bursts": [{ "count": COUNT }], "zone": { "type": "box", "size": [2, 2, 2] } });
            let group = json!({ "capacity": COUNT, "emitters": [emitter], "modifiers": [{ "type": "destroyer", "zone": zone, "test": test }] });
            let survivors: Vec<_> =
                Run::of_group(group).steps(1).particles(0).iter().map(|particle| particle.position).collect();
            assert_share(&survivors, left / 8.0, |_| true);
        }
    }
}
