//! Plain arrays, against brute force in double precision.

use glam::DVec3;
use glimt_kernel::math::hash_word;
use glimt_kernel::{Isa, SingleThread};
use glimt_spatial::Team;
use glimt_spatial::arrays::Points;

fn cloud(count: u32, place: impl Fn(DVec3) -> DVec3) -> Vec<[f64; 3]> {
    let share = |word: u32| f64::from(hash_word(word)) / f64::from(u32::MAX);
    (0..count).map(|index| place(DVec3::from([0, 1, 2].map(|axis| share(3 * index + axis)))).into()).collect()
}

#[test]
fn pairs_and_counts_are_exactly_those_of_brute_force() {
    let cases = [
        (cloud(0, |point| point), 1.0),
        (cloud(1, |point| point), 1.0),
        (cloud(2000, |point| point), 0.1),
        (cloud(300, |point| point), 1e9),
        (cloud(300, |_| DVec3::ONE), 0.0),
        (cloud(1500, |point| (point * 9.0).floor() * 0.1), 0.1),
        (cloud(1500, |point| point * 1e-20), 1e-21),
        (cloud(1500, |point| point.with_z(0.0) + 4e6), 0.03),
        (cloud(1500, |point| point + if point.x < 0.5 { 1e9 } else { 0.0 }), 0.1),
    ];
    for ((given, radius), isa) in cases.iter().flat_map(|case| Isa::available().map(move |isa| (case, isa))) {
        let is_near = |&[a, b]: &[u32; 2]| {
            DVec3::from(given[a as usize]).distance_squared(given[b as usize].into()) <= radius * radius
        };
        let expected: Vec<_> = (0..given.len() as u32)
            .flat_map(|a| (a + 1..given.len() as u32).map(move |b| [a, b]))
            .filter(is_near)
            .collect();
        let points = Points::new(Team { threads: &SingleThread, isa }, given).unwrap();
        let (mut pairs, mut counts) = (points.pairs(*radius).unwrap(), vec![0; given.len()]);
        pairs.sort_unstable();
        expected.as_flattened().iter().for_each(|&index| counts[index as usize] += 1);
        assert!(
            pairs == expected && points.counts(*radius).unwrap() == counts,
            "{} of {} at {radius}",
            pairs.len(),
            expected.len()
        );
    }
}

#[test]
fn gravity_is_as_accurate_as_asked_in_any_units() {
    for (length, mass) in [(1.0, 1.0), (3e19, 2e30), (1e-10, 1e-27)] {
        let (given, masses): (_, Vec<_>) = (
            cloud(1500, |point| (point * point + 100.0) * length),
            (0..1500).map(|index| f64::from(index % 5) * mass).collect(),
        );
        let (softening, team) = (0.01 * length, Team { threads: &SingleThread, isa: Isa::best() });
        let found = Points::new(team, &given).unwrap().gravity(Some(&masses), softening, 1e-3).unwrap();
        let error = |(&own, found): (&[f64; 3], [f64; 3])| {
            let pull = |(&other, mass): (&[f64; 3], &f64)| {
                let way = DVec3::from(other) - DVec3::from(own);
                way * (mass / (way.length_squared() + softening * softening).powf(1.5))
            };
            let exact: DVec3 = given.iter().zip(&masses).map(pull).sum();
            exact.distance(found.into()) / exact.length()
        };
        let mut errors: Vec<_> = given.iter().zip(found).map(error).collect();
        errors.sort_by(f64::total_cmp);
        assert!(errors[750] < 1e-3 && errors[1485] < 1e-2, "{} {}", errors[750], errors[1485]);
    }
}
