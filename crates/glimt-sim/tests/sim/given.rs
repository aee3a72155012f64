//! Particles from the host, and reading them back.

use glam::Quat;
use glimt_doc::Fault;
use glimt_sim::effect::Particles;
use glimt_sim::{Pose, Settings};
use serde_json::json;

use crate::support::{Run, assert_at, assert_near, effect};

#[test]
fn every_value_comes_back_by_id_even_where_the_group_had_no_room_for_it() {
    let document = json!({ "groups": [{ "lifetime": 5, "emitters": [{ "type": "static", "bursts": [{ "time": 0.5 }] }], "modifiers": [{ "type": "gravity" }] }] });
    let mut run = Run::new(&document);
    let gravity = run.world.tunable(run.effect, "groups/0/modifiers/0/acceleration").unwrap();
    let given = Particles {
        positions: &[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]],
        velocities: &[[0.5, 0.0, 0.0], [0.0; 3]],
        ids: &[1 << 40, 7],
        colors: &[[0.2, 0.4, 0.6, 0.8], [1.0; 4]],
        masses: &[3.0, 4.0],
        scales: &[0.5, 2.0],
        angles: &[0.1, 0.2],
        frames: &[1.0, 2.0],
        spins: &[5.0, 6.0],
        ages: &[0.25, 0.0],
        lifetimes: &[9.0, 0.75],
    };
    run.give(0, &given);
    run.world.set(run.instance, gravity, &[0.0]).unwrap();
    run.world.reload(run.effect, &effect(&document)).unwrap();
    run.steps(60);
    let first = run.world.particle(run.instance, 0, 1 << 40).unwrap();
    assert_at(first.position, [1.5, 2.0, 3.0], 1e-5);
    assert_eq!([first.mass, first.scale, first.angle, first.frame, first.spin], [3.0, 0.5, 0.1, 1.0, 5.0]);
    first
        .color
        .into_iter()
        .chain([first.age])
        .zip([0.2, 0.4, 0.6, 0.8, 1.25])
        .for_each(|(found, expected)| assert_near(found, expected, 2e-4));
    // The second has died, and the emitter has numbered on from it.
    let born = run.particles(0)[0];
    assert_eq!((run.world.particle(run.instance, 0, 7), born.id, born.mass, born.color), (None, 8, 1.0, [1.0; 4]));
}

#[test]
fn each_instance_starts_with_the_groups_particles_at_its_own_pose() {
    let mut effect = effect(&json!({ "groups": [{ "capacity": 20_000, "particles": "start", "mass": [2, 3] }] }));
    let positions: Vec<_> = (0..20_000).map(|index| [index as f32, 0.0, 0.0]).collect();
    effect.assets.insert_particles("start", &Particles { positions: &positions, ..Particles::default() }).unwrap();
    let pose =
        Pose { rotation: Quat::from_rotation_z(std::f32::consts::FRAC_PI_2), scale: 2.0, ..Pose::at([5.0, 0.0, 0.0]) };
    let particles = Run::with(&effect, Settings::default(), pose).particles(0);
    assert_eq!(particles.len(), 20_000);
    for (particle, id) in particles.iter().zip(0..) {
        assert!(particle.id == id && (2.0..=3.0).contains(&particle.mass));
        assert_at(particle.position, [5.0, 2.0 * id as f64, 0.0], 0.02);
    }
    effect.groups[0].capacity = 100;
    assert_eq!(effect.check(&Default::default()).unwrap_err().fault, Fault::TooLarge);
}

#[test]
fn bad_particles_are_refused_and_change_nothing() {
    let mut run = Run::of_group(json!({ "capacity": 3 }));
    let two = Particles { positions: &[[0.0; 3]; 2], ..Particles::default() };
    run.give(0, &Particles { positions: &[[0.0; 3]], ..two });
    let cases = [
        (Particles { masses: &[1.0], ..two }, Fault::WrongType),
        (Particles { masses: &[1.0, -1.0], ..two }, Fault::OutOfRange),
        (Particles { velocities: &[[0.0; 3], [f32::NAN; 3]], ..two }, Fault::OutOfRange),
        (Particles { ids: &[5, 5], ..two }, Fault::Duplicate),
        (Particles { ids: &[5, 0], ..two }, Fault::Duplicate),
        (Particles { positions: &[[0.0; 3]; 3], ..two }, Fault::TooLarge),
    ];
    for (particles, fault) in cases {
        assert_eq!(run.world.add_particles(run.instance, 0, &particles).unwrap_err().fault, fault);
    }
    assert_eq!((run.particles(0).len(), run.world.add_particles(run.instance, 0, &two)), (1, Ok(1)));
}
