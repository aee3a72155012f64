//! Mutual gravity against Kepler and the conservation of energy.

use std::f64::consts::TAU;

use glam::DVec3;
use glimt_kernel::math::hash_word;
use glimt_sim::effect::Particles;
use glimt_sim::{ParticleState, Pose, Settings};
use serde_json::json;

use crate::support::{Run, assert_at, assert_near, effect, length};

#[test]
fn an_eccentric_orbit_closes_at_any_scale() {
    // A total mass of 4 and a long half-axis of 1 take pi seconds. The pair starts farthest apart.
    let (far, speed) = (1.5, (4.0 * (2.0 / 1.5 - 1.0f32)).sqrt());
    let group = json!({ "immortal": true, "modifiers": [{ "type": "nbody", "softening": 0 }] });
    let effect = effect(&json!({ "steps_per_second": 2000.0 / (TAU / 2.0), "groups": [group] }));
    for scale in [1.0, 7.0] {
        let mut run = Run::with(&effect, Settings::default(), Pose { scale, ..Pose::IDENTITY });
        let (positions, velocities) = (
            &[[0.75 * far, 0.0, 0.0], [-0.25 * far, 0.0, 0.0]],
            &[[0.0, 0.75 * speed, 0.0], [0.0, -0.25 * speed, 0.0]],
        );
        run.give(0, &Particles { positions, velocities, masses: &[1.0, 3.0], ..Particles::default() });
        assert_at(run.steps(1000).particles(0)[0].position / f64::from(scale), [-0.375, 0.0, 0.0], 1e-3);
        assert_at(run.steps(length(19_000, 1000)).particles(0)[0].position / f64::from(scale), [1.125, 0.0, 0.0], 5e-3);
    }
}

fn total_energy(stars: &[ParticleState], softening: f64) -> f64 {
    let of_star = |(index, star): (usize, &ParticleState)| {
        let depth: f64 = stars[..index]
            .iter()
            .map(|other| f64::from(other.mass) / star.position.distance(other.position).hypot(softening))
            .sum();
        f64::from(star.mass) * (0.5 * f64::from(star.velocity.length_squared()) - depth)
    };
    stars.iter().enumerate().map(of_star).sum()
}

#[test]
fn a_plummer_sphere_keeps_its_energy_for_ten_crossing_times() {
    // Aarseth, Henon and Wielen's recipe, for a mass and a radius of 1.
    let mut draws = (0..).map(|index| (f64::from(hash_word(index)) + 0.5) / 4_294_967_296.0);
    let mut share = || draws.next().unwrap();
    let mut star = || {
        let radius = ((0.99 * share()).powf(-2.0 / 3.0) - 1.0).powf(-0.5);
        let of_escape = std::iter::repeat_with(|| (share(), 0.1 * share()))
            .find(|&(q, limit)| limit < q * q * (1.0 - q * q).powf(3.5))
            .unwrap()
            .0;
        [radius, of_escape * 2f64.sqrt() * (1.0 + radius * radius).powf(-0.25)].map(|length| {
            let (height, (sine, cosine)) = (2.0 * share() - 1.0, (TAU * share()).sin_cos());
            ((DVec3::new(cosine, 0.0, sine) * (1.0 - height * height).sqrt() + DVec3::Y * height) * length)
                .as_vec3()
                .to_array()
        })
    };
    let (positions, velocities): (Vec<_>, Vec<_>) = (0..2000).map(|_| <(_, _)>::from(star())).unzip();
    let mut run = Run::of_group(json!({ "immortal": true, "mass": 0.0005, "modifiers": [{ "type": "nbody" }] }));
    run.give(0, &Particles { positions: &positions, velocities: &velocities, ..Particles::default() });
    let start = total_energy(&run.particles(0), 0.05);
    assert_near(start, -3.0 * TAU / 128.0, 0.015);
    let crossing_time = (-2.0 * start).powf(-1.5);
    for _ in 0..10 {
        assert_near(
            total_energy(&run.steps((60.0 * crossing_time) as usize + 1).particles(0), 0.05) / start,
            1.0,
            0.01,
        );
    }
}

#[test]
fn a_group_feels_the_groups_that_it_names() {
    let group = |name: &str, strength: f32, groups: &[&str]| json!({ "name": name, "still": true, "mass": 8, "modifiers": [{ "type": "nbody", "softening": 0, "strength": strength, "groups": groups }] });
    let mut run = Run::new(
        &json!({ "groups": [group("a", 1.0, &["a", "b"]), group("b", 3.0, &["b", "a"]), group("dust", 1.0, &["a"])] }),
    );
    for (group, positions) in
        [&[[0.0; 3]][..], &[[2.0, 0.0, 0.0]], &[[0.0, 1.0, 0.0], [0.0, 2.0, 0.0]]].into_iter().enumerate()
    {
        run.give(group, &Particles { positions, ..Particles::default() });
    }
    run.steps(30);
    for (group, index, expected) in
        [(0, 0, [1.0, 0.0, 0.0]), (1, 0, [-3.0, 0.0, 0.0]), (2, 0, [0.0, -4.0, 0.0]), (2, 1, [0.0, -1.0, 0.0])]
    {
        assert_at(run.particles(group)[index].velocity.into(), expected, 1e-4);
    }
}
