//! The world's colliders, against the obstacles of the same shapes and against geometry.

use glam::{DAffine3, DQuat, DVec3, Vec3};
use glimt_sim::{Collider, DrawData, Pose, Settings, SolidShape};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near, effect, rms_speed, seeded, shot};

fn collider(shape: SolidShape, half: [f64; 3], position: [f64; 3]) -> Collider {
    let transform = DAffine3::from_scale_rotation_translation(half.into(), DQuat::IDENTITY, position.into());
    Collider { shape, transform, restitution: 0.5, friction: 0.1 }
}

fn group(emitter: Value, surface: Value) -> Value {
    json!({ "lifetime": 99, "emitters": [emitter], "modifiers": [{ "type": "gravity" }, surface] })
}

fn against(emitter: Value, colliders: &[Collider]) -> Run {
    let mut run = Run::of_group(group(emitter, json!({ "type": "colliders" })));
    colliders.iter().for_each(|collider| _ = run.world.add_collider(collider).unwrap());
    run
}

#[test]
fn a_collider_bounces_as_the_obstacle_of_its_shape_does() {
    let emitter = shot([0.2, 3.0, 0.1], [0.1, 0.0, 0.0]);
    for (zone, collider) in [
        (json!({ "type": "plane" }), collider(SolidShape::Plane, [1.0; 3], [0.0; 3])),
        (json!({ "type": "sphere", "radius": 2 }), collider(SolidShape::Sphere, [2.0; 3], [0.0; 3])),
        (json!({ "type": "box", "size": [8, 1, 4] }), collider(SolidShape::Box, [4.0, 0.5, -2.0], [0.0; 3])),
        (json!({ "type": "cylinder", "radius": 3 }), collider(SolidShape::Cylinder, [3.0, 0.5, 3.0], [0.0; 3])),
    ] {
        let expected =
            Run::of_group(group(emitter.clone(), json!({ "type": "obstacle", "zone": zone }))).steps(70).only(0);
        assert_at(against(emitter.clone(), &[collider]).steps(70).only(0).position, expected.position.into(), 1e-3);
    }
}

#[test]
fn a_moving_collider_strikes_at_its_own_speed_at_any_frame_rate() {
    for rate in [20, 60, 144] {
        let mut run = Run::of_group(
            json!({ "lifetime": 9, "emitters": [shot([0.0; 3], [0.0; 3])], "modifiers": [{ "type": "colliders" }] }),
        );
        let bat = |x| Collider { restitution: 1.0, ..collider(SolidShape::Box, [0.005, 1.0, 1.0], [x, 0.0, 0.0]) };
        let id = run.world.add_collider(&bat(-10.2)).unwrap();
        for frame in 1..=rate {
            run.world.move_collider(id, bat(-10.2 + 30.0 * f64::from(frame) / f64::from(rate)).transform).unwrap();
            run.world.advance(1.0 / f64::from(rate));
        }
        assert_at(run.only(0).velocity.as_dvec3(), [60.0, 0.0, 0.0], 0.01);
    }
}

#[test]
fn far_from_the_origin_the_bounce_is_the_same() {
    let heights = [0.0, 1e7].map(|x| {
        let document = json!({ "groups": [group(shot([0.0, 1.0, 0.0], [0.0; 3]), json!({ "type": "colliders" }))] });
        let mut run = Run::with(&effect(&document), Settings::default(), Pose::at([x + 0.3, 0.0, 0.0]));
        for x in [x, -x - 50.0, -x - 60.0] {
            run.world.add_collider(&collider(SolidShape::Box, [0.31, 0.1, 1.0], [x, 0.0, 0.0])).unwrap();
        }
        run.steps(600).only(0).position.y
    });
    heights.into_iter().for_each(|height| assert_near(height, 0.1, 1e-4));
}

#[test]
fn spheres_pile_up_between_colliders() {
    let emitter = json!({ "type": "static", "flow": 150, "tank": 300, "zone": { "type": "box", "size": [0.8, 1, 0.8], "position": [0, 3, 0] } });
    let modifiers = json!([{ "type": "gravity" }, { "type": "collide" }, { "type": "colliders" }]);
    let mut run =
        Run::of_group(json!({ "immortal": true, "radius": 0.1, "emitters": [emitter], "modifiers": modifiers }));
    run.world.add_collider(&collider(SolidShape::Box, [0.7, 9.0, 0.7], [0.0; 3])).unwrap();
    run.world.add_collider(&collider(SolidShape::Plane, [1.0; 3], [0.0; 3])).unwrap();
    let pile = run.steps(600).particles(0);
    assert!(
        pile.iter().all(|ball| ball.position.y > 0.099 && ball.position.x.abs().max(ball.position.z.abs()) < 0.601)
    );
    assert!(pile.len() == 300 && rms_speed(&pile) < 0.05 && pile.iter().any(|ball| ball.position.y > 0.9));
}

#[test]
fn colliders_that_flatten_or_are_not_finite_are_refused() {
    let mut run = against(shot([0.0; 3], [0.0; 3]), &[]);
    for half in [[0.0, 1.0, 1.0], [f64::NAN; 3], [f64::INFINITY; 3]] {
        assert!(run.world.add_collider(&collider(SolidShape::Box, half, [0.0; 3])).is_err());
    }
}

#[test]
fn bounds_hold_every_particle_and_every_sprite() {
    let emitter = json!({ "type": "random", "flow": 3000, "speed": [1, 30] });
    let mut run = Run::of_group(
        json!({ "radius": 0.2, "scale": [1, 3], "emitters": [emitter], "modifiers": [{ "type": "gravity" }] }),
    );
    let mut data = DrawData::default();
    assert_eq!(run.world.bounds(run.instance), None);
    for _ in 0..50 {
        run.world.advance(0.025);
        run.world.draw_data(DVec3::ZERO, Vec3::Z, &mut data);
        let sprites = (0..data.groups()[0].len()).map(|index| data.groups()[0].get(index));
        let drawn = sprites
            .flat_map(|sprite| [sprite.position - sprite.radius, sprite.position + sprite.radius])
            .map(DVec3::from);
        let points: Vec<_> = drawn.chain(run.particles(0).iter().map(|particle| particle.position)).collect();
        let [low, high] = run.world.bounds(run.instance).unwrap();
        assert!(points.iter().all(|point| point.cmpge(low).all() && point.cmple(high).all()));
        assert!(points.iter().any(|point| high.x - point.x < 1.0));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn nothing_gets_into_or_out_of_a_distorted_shape(
        shape in 0..3usize, inside: bool, half in [0.5..3.0f64, 0.5..3.0, 0.5..3.0], round: bool, shear in -0.5..0.5f64, turn in 0.0..6.0f64,
    ) {
        let shape = [SolidShape::Sphere, SolidShape::Box, SolidShape::Cylinder][shape].clone();
        let mut body = collider(shape.clone(), if round { [half[0]; 3] } else { half }, [0.0; 3]);
        body.transform.matrix3.y_axis.x += if round { 0.0 } else { shear };
        body.transform = DAffine3::from_axis_angle(DVec3::ONE.normalize(), turn) * body.transform;
        let zone = json!({ "type": "sphere", "radius": if inside { 0.1 } else { 7.0 } });
        let emitter = json!({ "type": "normal", "inverted": true, "surface": true, "zone": zone, "speed": [5, 200], "bursts": [{ "count": 300 }] });
        let mut run = against(emitter, &[body.clone()]);
        for _ in 0..30 {
            for particle in run.steps(1).particles(0) {
                let own = body.transform.inverse().transform_point3(particle.position);
                let reach = match shape {
                    SolidShape::Sphere => own.length(),
                    SolidShape::Box => own.abs().max_element(),
                    _ => own.x.hypot(own.z).max(own.y.abs()),
                };
                let is_kept = if inside { reach < 1.0001 } else { reach > 0.997 };
 prop_assert!(is_kept, "{}", reach);
            }
        }
    }
}
