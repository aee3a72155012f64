//! Motion, transforms and interpolators against their closed forms.

use glam::{DVec3, EulerRot, Quat, Vec3};
use glimt_sim::{Pose, Settings};
use serde_json::{Value, json};

use crate::support::{Run, assert_at, assert_near, effect, shot};

fn thrown(rate: u32, modifiers: Value) -> Run {
    let group = json!({ "lifetime": 100, "mass": 2, "emitters": [shot([1.0, 0.0, 0.0], [0.0, 3.0, 0.0])], "modifiers": modifiers });
    Run::new(&json!({ "steps_per_second": rate, "groups": [group] }))
}

#[test]
fn gravity_and_drag_are_exact_at_any_step() {
    for (rate, drag) in [(2, 6.0f64), (10, 0.4), (240, 0.4), (60, 1e-3)] {
        let mut run = thrown(rate, json!([{ "type": "gravity" }, { "type": "friction", "rate": drag }]));
        let (particle, k) = (run.steps(2 * rate as usize).only(0), drag / 2.0);
        let (terminal, decay) = (-9.81 / k, (-2.0 * k).exp());
        assert_near(particle.velocity.y, terminal + (3.0 - terminal) * decay, 5e-4);
        assert_near(particle.position.y, terminal * 2.0 + (3.0 - terminal) * (1.0 - decay) / k, 5e-4);
    }
}

#[test]
fn a_wind_brings_particles_to_its_own_velocity() {
    for mode in ["wind", "squared_wind"] {
        let mut run =
            thrown(60, json!([{ "type": "linear_force", "mode": mode, "value": [-2, 0, 1], "strength": 400 }]));
        assert_at(run.steps(600).only(0).velocity.as_dvec3(), [-2.0, 0.0, 1.0], 2e-3);
    }
}

#[test]
fn a_decaying_velocity_never_becomes_subnormal() {
    let mut run = thrown(60, json!([{ "type": "friction", "rate": 40 }]));
    let speed = run.steps(3000).only(0).velocity.y;
    assert!(speed.abs() < 1e-15 && (speed * speed).is_normal(), "{speed}");
}

#[test]
fn an_orbit_keeps_its_radius() {
    let mut run = thrown(60, json!([{ "type": "point_mass", "strength": 9, "softening": 1e-4 }]));
    for _ in 0..100 {
        assert_near(run.steps(50).only(0).position.length(), 1.0, 3e-3);
    }
}

#[test]
fn a_vortex_turns_anticlockwise_about_its_axis() {
    let mut run = thrown(60, json!([{ "type": "vortex", "speed": 90, "angular": true, "attraction": 0.5 }]));
    assert_at(run.steps(60).only(0).position, [0.0, 3.0, -0.5], 1e-4);
}

#[test]
fn a_runaway_particle_dies_before_it_overflows() {
    let mut run = thrown(60, json!([{ "type": "friction", "rate": -600 }]));
    for _ in 0..60 {
        assert!(
            run.steps(1)
                .particles(0)
                .iter()
                .all(|particle| particle.position.is_finite() && particle.velocity.is_finite())
        );
    }
    assert_eq!(run.particles(0), []);
}

#[test]
fn transforms_nest_and_world_space_ignores_them() {
    let levels = [
        ([1.0, 2.0, 3.0], [10.0, 20.0, 30.0], 2.0),
        ([0.0, -1.0, 0.5], [90.0, 0.0, -45.0], 0.5),
        ([3.0, 0.0, 0.0], [0.0, 200.0, 5.0], 3.0),
    ];
    let [top, middle, own] =
        levels.map(|(position, rotation, scale)| json!({ "position": position, "rotation": rotation, "scale": scale }));
    let mut emitter = shot([0.5, 0.0, 0.0], [0.0, 0.0, 2.0]);
    emitter["transform"] = own;
    let gravity = json!({ "type": "gravity", "space": "world" });
    let group = json!({ "transform": middle, "lifetime": 5, "emitters": [emitter], "modifiers": [gravity] });
    let pose = Pose { position: DVec3::new(1e7, 0.0, -5.0), rotation: Quat::from_rotation_x(1.0), scale: 1.5 };
    let mut run = Run::with(&effect(&json!({ "transform": top, "groups": [group] })), Settings::default(), pose);

    let local = levels.iter().rev().fold(
        Vec3::new(0.5, 0.0, 2.0),
        |point, &(position, [x, y, z], scale): &([f32; 3], [f32; 3], f32)| {
            Quat::from_euler(EulerRot::XYZEx, x.to_radians(), y.to_radians(), z.to_radians()) * point * scale
                + Vec3::from(position)
        },
    );
    let expected = pose.position + (pose.rotation * local * pose.scale).as_dvec3() - DVec3::Y * 9.81 / 2.0;
    assert_at(run.steps(60).only(0).position, expected.into(), 2e-4);
}

#[test]
fn interpolators_follow_their_keys_and_colours_mix_as_light() {
    let keys = json!([{ "at": 0.1, "value": 1 }, { "at": 0.4, "value": 4 }, { "at": 0.4, "value": 10 }, { "at": 0.6, "value": 20 }]);
    let mut run = Run::of_group(json!({
        "lifetime": 2, "emitters": [shot([0.0; 3], [3.0, 0.0, 0.0])], "modifiers": [{ "type": "rotator" }],
        "color": { "from": "#f00", "to": "#0000ff00" }, "scale": { "keys": keys }, "spin": 90,
        "frame": { "input": "speed", "keys": [{ "at": 0, "value": 0 }, { "at": 6, "value": 8 }] },
    }));
    assert_near(run.steps(6).only(0).scale, 1.0, 1e-5);
    assert_near(run.steps(24).only(0).scale, 2.5, 1e-4);
    let halfway = run.steps(30).only(0);
    assert_near(halfway.scale, 15.0, 1e-3);
    assert_near(halfway.frame, 4.0, 1e-5);
    assert_near(halfway.angle, std::f64::consts::FRAC_PI_2, 1e-5);
    let half_light = 1.055 * 0.5f64.powf(1.0 / 2.4) - 0.055;
    halfway
        .color
        .into_iter()
        .zip([half_light, 0.0, half_light, 0.5])
        .for_each(|(found, expected)| assert_near(found, expected, 1e-4));
    assert_near(run.steps(30).only(0).scale, 20.0, 1e-4);
}

#[test]
fn every_grey_comes_back_as_it_was_given() {
    let mut run =
        Run::of_group(json!({ "lifetime": 0.02, "color": "#000", "emitters": [{ "type": "static", "flow": 60 }] }));
    for level in (0..=255u8).map(|level| f32::from(level) / 255.0) {
        run.set("groups/0/color", &[level]);
        run.steps(1).only(0).color.into_iter().for_each(|channel| assert_near(channel, level.into(), 0.05 / 255.0));
    }
}
