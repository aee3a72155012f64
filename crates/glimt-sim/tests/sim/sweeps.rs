//! Swept crossings against a fine march along each path.

use glam::{DQuat, DVec2, DVec3, EulerRot};
use serde_json::{Value, json};

use crate::support::Run;

const ROTATION: [f64; 3] = [20.0, -35.0, 50.0];
const CENTRE: [f64; 3] = [0.3, -0.2, 0.1];
const MARCH: u32 = 1500;

/// A path that comes within this of just touching may count either way.
const GRAZE: f64 = 4e-3;

type Distance = fn(DVec3) -> f64;

fn outside_and_inside(excess: DVec3) -> f64 {
    excess.max(DVec3::ZERO).length() + excess.max_element().min(0.0)
}

fn cone(point: DVec3, tip: f64) -> f64 {
    let flat = DVec2::new(point.x.hypot(point.z), point.y);
    let outline = [[0.0, -0.8], [1.0, -0.8], [tip, 0.8], [0.0, 0.8]].map(DVec2::from);
    let from_edge = |ends: &[DVec2]| {
        let edge = ends[1] - ends[0];
        flat.distance(ends[0] + edge * ((flat - ends[0]).dot(edge) / edge.length_squared().max(1e-30)).clamp(0.0, 1.0))
    };
    let is_inside = flat.y.abs() < 0.8 && flat.x < 1.0 + (tip - 1.0) * (flat.y + 0.8) / 1.6;
    outline.windows(2).map(from_edge).fold(f64::MAX, f64::min) * if is_inside { -1.0 } else { 1.0 }
}

/// Each zone and the signed distance from its surface, in its own frame.
fn shapes() -> [(Value, Distance); 8] {
    [
        (json!({ "type": "sphere", "radius": 0.9 }), |p| p.length() - 0.9),
        (json!({ "type": "plane" }), |p| p.y),
        (json!({ "type": "box", "size": [2, 1, 1.4] }), |p| outside_and_inside(p.abs() - DVec3::new(1.0, 0.5, 0.7))),
        (json!({ "type": "box", "size": [2, 0.01, 2] }), |p| outside_and_inside(p.abs() - DVec3::new(1.0, 0.005, 1.0))),
        (json!({ "type": "cylinder", "radius": 0.8, "height": 1.2 }), |p| {
            outside_and_inside(DVec3::new(p.x.hypot(p.z) - 0.8, p.y.abs() - 0.6, -9.0))
        }),
        (json!({ "type": "cone", "radius": 1, "height": 1.6 }), |p| cone(p, 0.0)),
        (json!({ "type": "cone", "radius": 1, "tip_radius": 0.4, "height": 1.6 }), |p| cone(p, 0.4)),
        (json!({ "type": "ring", "radius": 1.2, "inner_radius": 0.6 }), |p| {
            DVec2::new(p.x.hypot(p.z) - p.x.hypot(p.z).clamp(0.6, 1.2), p.y).length()
        }),
    ]
}

fn check(mut zone: Value, distance: Distance, radius: f64) {
    (zone["rotation"], zone["position"]) = (json!(ROTATION), json!(CENTRE));
    let emitter = json!({ "type": "random", "speed": [3, 100], "bursts": [{ "count": 1500 }], "zone": { "type": "sphere", "radius": 1.8 } });
    let document = |modifiers| {
        let mark =
            json!([{ "type": "spawn", "group": "marks", "emitter": { "type": "static", "inherit_velocity": 1 } }]);
        let group =
            json!({ "collision_radius": radius, "emitters": [emitter], "modifiers": modifiers, "on_death": mark });
        json!({ "steps_per_second": 30, "groups": [group, { "name": "marks", "still": true }] })
    };
    let free = Run::new(&document(json!([]))).steps(1).particles(0);
    let marks =
        Run::new(&document(json!([{ "type": "destroyer", "test": "cross", "zone": zone }]))).steps(1).particles(1);

    let [x, y, z] = ROTATION.map(f64::to_radians);
    let into_zone = DQuat::from_euler(EulerRot::XYZEx, x, y, z).inverse();
    let height = |point: DVec3| distance(into_zone * (point - DVec3::from(CENTRE)));
    let mut hits = 0;
    for particle in free {
        let travel = particle.velocity.as_dvec3() / 30.0;
        let start = particle.position - travel;
        let gap = |point| height(point) * height(start).signum() - radius;
        if gap(start) < GRAZE {
            continue;
        }
        let gaps = (0..=MARCH).map(|step| gap(start + travel * f64::from(step) / f64::from(MARCH)));
        let mark = marks.iter().find(|mark| mark.velocity.distance(particle.velocity) < 1e-4);
        let context = format!("{zone}, radius {radius}, from {start} by {travel}: {mark:?}");
        if let Some(step) = gaps.clone().position(|gap| gap < -GRAZE) {
            let deep = travel.length() * step as f64 / f64::from(MARCH);
            assert!(mark.is_some_and(|mark| mark.position.distance(start) <= deep), "missed or late: {context}");
        }
        // A point crosses a ring without ever being deep in it.
        let (from, to) =
            (into_zone * (start - DVec3::from(CENTRE)), into_zone * (particle.position - DVec3::from(CENTRE)));
        let through = from.lerp(to, from.y / (from.y - to.y));
        if zone["type"] == "ring" && from.y * to.y < 0.0 && (0.6 + GRAZE..1.2 - GRAZE).contains(&through.length()) {
            assert!(mark.is_some(), "passed through: {context}");
        }
        if let Some(mark) = mark {
            assert!(gap(mark.position).abs() < GRAZE, "off empty space: {context}");
            hits += 1;
        }
    }
    assert!(hits > 50, "{zone} was hit only {hits} times");
}

#[test]
fn points_and_balls_first_touch_every_shape_where_a_march_does() {
    for (zone, distance) in shapes() {
        check(zone.clone(), distance, 0.0);
        check(zone, distance, 0.15);
    }
}
