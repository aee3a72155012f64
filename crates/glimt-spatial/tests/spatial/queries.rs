use glimt_spatial::{Quad, SphereIndex};
use proptest::prelude::*;

use crate::clouds::{Draws, cloud, records, seeded, teams};

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn queries_find_what_brute_force_does(points in cloud(3000), seed: u32, count in 0..40usize) {
        let draws = &mut Draws(seed);
        let radii: Vec<_> = points.iter().map(|_| 0.005 * 100f32.powf(draws.share())).collect();
        for team in teams() {
            let mut index = SphereIndex::default();
            index.build(team, &records(points.iter().zip(&radii).map(|(&point, &radius)| [Quad::new(point, radius)])));
            for _ in 0..6 {
                let point = points[(draws.share() * points.len() as f32) as usize] + draws.vector() * 2.0;
                let mut all: Vec<_> = points.iter().map(|other| other.distance_squared(point)).zip(0u32..).collect();
                all.sort_by(|a, b| a.partial_cmp(b).unwrap());

                let (radius, mut found) = (3.0 * draws.share(), Vec::new());
                index.within(team.isa, point, radius, |index, square| found.push((square, index)));
                found.sort_by(|a, b| a.partial_cmp(b).unwrap());
                prop_assert_eq!(&found[..], &all[..all.partition_point(|near| near.0 <= radius * radius)]);

                index.nearest(team.isa, (point, count), &mut found, (|index, square| (square, index), |found| found.0));
                prop_assert!(found.iter().map(|near| near.0).eq(all.iter().take(count).map(|near| near.0)));

                let direction = draws.vector().normalize();
                let entry = |sphere: usize| {
                    let offset = (points[sphere] - point).as_dvec3();
                    let along = offset.dot(direction.as_dvec3());
                    let half = (f64::from(radii[sphere]).powi(2) - (offset - direction.as_dvec3() * along).length_squared()).sqrt();
                    (along + half >= 0.0 && along - half <= 10.0).then_some((along - half).max(0.0))
                };
                let (expected, found) = ((0..points.len()).filter_map(entry).min_by(f64::total_cmp), index.ray(team.isa, point, direction, 10.0));
                // Far out, the boxes round the spheres are rounded by more than the small ones are wide.
                if point.length() < 1e3 {
                    prop_assert_eq!(found.is_some(), expected.is_some());
                    prop_assert!(found.zip(expected).is_none_or(|((_, found), expected)| (f64::from(found) - expected).abs() < 1e-3));
                }
            }
        }
    }
}
