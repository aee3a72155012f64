use glam::Vec3;
use glimt_spatial::{Neighbourhood, Neighbours, PAIR_STRIDE, PairBlock, PairLayout, Quad, Records, Team};
use proptest::prelude::*;

use crate::clouds::{cloud, records, seeded, teams};

fn numbered(points: &[Vec3]) -> Records {
    records(points.iter().enumerate().map(|(index, &point)| [Quad::new(point, index as f32)]))
}

/// For each target, how many neighbours it has, and the sums of their indices and of its own.
fn sums(team: Team, sources: &[Vec3], targets: Option<&[Vec3]>, near: Neighbourhood) -> Vec<[f32; 3]> {
    let layout = PairLayout { other: vec![[0, 1, 2, 3]], own: vec![(3, 5)], distance_squared: 4, inputs: 6, sums: 3 };
    let terms = |_, PairBlock { inputs, terms, len }: PairBlock| {
        terms[..len].fill(1f32.to_bits());
        terms[PAIR_STRIDE..][..len].copy_from_slice(&inputs[3 * PAIR_STRIDE..][..len]);
        terms[2 * PAIR_STRIDE..][..len].copy_from_slice(&inputs[5 * PAIR_STRIDE..][..len]);
    };
    let (mut neighbours, mut sums) = (Neighbours::default(), Records::default());
    neighbours.build(team, &numbered(sources), near.radius);
    neighbours.sum(team, (targets.map(numbered).as_ref(), near), (&layout, &terms), &mut sums);
    let row = |index: usize| if targets.is_some() { index } else { neighbours.ranks()[index] as usize };
    (0..sums.len()).map(|index| sums.row(row(index))[0].vector().to_array()).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_neighbour_is_summed_once(points in cloud(1500), others in prop::option::of(cloud(200)), radius in prop::sample::select(&[0.0, 0.3, 1.0, 1.7, 2.0, 40.0][..])) {
        let of_target = |(target, &centre): (usize, &Vec3)| {
            let is_near = |&index: &usize| points[index].distance_squared(centre) <= radius * radius && (others.is_some() || index != target);
            (0..points.len()).filter(is_near).fold([0.0; 3], |[count, sum, own], index| [count + 1.0, sum + index as f32, own + target as f32])
        };
        let expected: Vec<_> = others.as_ref().unwrap_or(&points).iter().enumerate().map(of_target).collect();
        let near = Neighbourhood { radius, crowd: 4096 };
        for team in teams() {
            prop_assert!(sums(team, &points, others.as_deref(), near) == expected);
        }
    }
}

#[test]
fn a_sample_stands_for_a_crowd() {
    let points = vec![Vec3::splat(3.0); 30_000];
    let found = sums(teams().last().unwrap(), &points, None, Neighbourhood { radius: 1.0, crowd: 1000 });
    assert!(found.iter().all(|[count, ..]| (count / 29_999.0 - 1.0).abs() < 0.01));
    let mean_index = found.iter().map(|[count, sum, _]| f64::from(sum / count)).sum::<f64>() / 30_000.0;
    assert!((mean_index / 15_000.0 - 1.0).abs() < 0.01, "{mean_index}");
}
