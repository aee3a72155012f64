use glam::{DVec3, Vec3};
use glimt_spatial::{Gravity, GravitySettings, Quad, Records, Team};
use proptest::prelude::*;

use crate::clouds::{Draws, cloud, records, seeded, teams};

const SOFTENING: f32 = 0.05;

fn accelerations(team: Team, bodies: &[(Vec3, f32)], accuracy: f32) -> Vec<Vec3> {
    let (mut gravity, mut results) = (Gravity::default(), Records::default());
    gravity.build(team, &records(bodies.iter().map(|&(position, mass)| [Quad::new(position, mass)])));
    gravity.accelerate(team, GravitySettings { softening: SOFTENING, accuracy }, &mut results);
    gravity.ranks().iter().map(|&rank| results.row(rank as usize)[0].vector()).collect()
}

/// The sum of the pulls at a point, and that of their sizes.
fn direct(bodies: &[(Vec3, f32)], point: Vec3) -> (DVec3, f64) {
    let pulls = bodies.iter().map(|&(position, mass)| {
        let offset = position.as_dvec3() - point.as_dvec3();
        offset * f64::from(mass) / (offset.length_squared() + f64::from(SOFTENING).powi(2)).powf(1.5)
    });
    pulls.fold((DVec3::ZERO, 0.0), |(net, sizes), pull| (net + pull, sizes + pull.length()))
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_tree_agrees_with_a_direct_sum(points in cloud(3000), seed: u32, exact: bool) {
        let draws = &mut Draws(seed);
        let bodies: Vec<_> = points.iter().map(|&point| (point, (4.0 * draws.share() - 1.0).max(0.0))).collect();
        let all: Vec<_> = teams().map(|team| accelerations(team, &bodies, if exact { 0.0 } else { 0.001 })).collect();
        prop_assert!(all.iter().all(|found| *found == all[0]));
        for (found, &point) in all[0].iter().zip(&points).step_by(7) {
            let (net, sizes) = direct(&bodies, point);
            prop_assert!(found.as_dvec3().distance(net) <= sizes * if exact { 2e-5 } else { 0.01 }, "{found} is not {net}");
        }
    }
}

#[test]
fn the_median_error_is_within_the_accuracy() {
    let shapes: [fn(&mut Draws) -> Vec3; 4] = [
        |draws| draws.vector().normalize() * ((0.99 * draws.share() + 1e-6).powf(-2.0 / 3.0) - 1.0).powf(-0.5),
        |draws| draws.vector() * 5.0,
        |draws| draws.vector() * Vec3::new(9.0, 0.05, 9.0) * draws.share(),
        |draws| {
            (0..6)
                .map(|level| {
                    Draws(level * 99 + (draws.share() * 6.0) as u32 * 3).vector() * 9.0 / 2.5f32.powi(level as i32)
                })
                .sum()
        },
    ];
    for (number, shape) in shapes.into_iter().enumerate() {
        let draws = &mut Draws(0);
        let bodies: Vec<_> = (0..20_000).map(|_| (shape(draws), 1.0)).collect();
        let exact: Vec<_> = bodies.iter().step_by(50).map(|body| direct(&bodies, body.0).0).collect();
        for accuracy in [0.0001, 0.001, 0.01] {
            let found = accelerations(teams().last().unwrap(), &bodies, accuracy);
            let error = |(found, net): (&Vec3, &DVec3)| found.as_dvec3().distance(*net) / net.length();
            let mut errors: Vec<_> = found.iter().step_by(50).zip(&exact).map(error).collect();
            errors.sort_by(f64::total_cmp);
            let [median, high] = [errors[200], errors[396]].map(|error| error / f64::from(accuracy));
            assert!(median < 1.5 && high < 10.0, "shape {number} at {accuracy}: {median} and {high}");
        }
    }
}

#[test]
fn a_crowd_at_one_point_pulls_as_one_mass() {
    let mut bodies = vec![(Vec3::splat(0.3), 1.0); 200_000];
    bodies[0].0 = Vec3::new(10.3, 0.3, 0.3);
    let found = accelerations(teams().last().unwrap(), &bodies, 0.001);
    assert!(
        found[0].distance(Vec3::NEG_X * 2000.0) < 1.0
            && found[1..].iter().all(|pull| pull.distance(Vec3::X * 0.01) < 1e-5)
    );
}
