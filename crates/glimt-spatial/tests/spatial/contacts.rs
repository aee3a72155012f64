use glam::{DVec3, Vec3};
use glimt_spatial::contacts::{KIND_SHIFT, Kind, Memory, Solver, Spheres};
use glimt_spatial::{Quad, Records};
use proptest::prelude::*;

use crate::clouds::{Draws, cloud, records, seeded, teams};

proptest! {
    #![proptest_config(seeded(200))]

    /// Spheres at rest that overlap are pushed apart in proportion, so a missed or repeated pair shows in the result.
    #[test]
    fn every_overlapping_pair_is_pushed_once(points in cloud(5000), seed: u32, spread in prop::sample::select(&[1.0, 1.5, 100.0f32][..]), layered: bool, largest in 0.1..0.45f32) {
        let draws = &mut Draws(seed);
        let mut points = points;
        points.iter_mut().for_each(|point| *point += draws.vector() * 0.4);
        let radii: Vec<_> = points.iter().map(|_| largest / spread.powf(draws.share())).collect();
        let kinds = if layered { vec![Kind { meets: 2, ..Kind::default() }, Kind { meets: 3, ..Kind::default() }] } else { vec![Kind { meets: 1, ..Kind::default() }] };
        let kind = |sphere: usize| sphere % kinds.len();
        let row = |sphere: usize| [Quad::new(points[sphere], radii[sphere]), Quad::new(Vec3::ZERO, f32::from_bits((kind(sphere) as u32) << KIND_SHIFT)), Quad::new(Vec3::ZERO, 1.0)];
        let spheres = Spheres { records: &records((0..points.len()).map(row)), kinds: &kinds, walls: &[], dt: 1.0, lead: 0.5 };

        let overlaps = |own: usize| -> Vec<DVec3> {
            let others = (0..points.len()).filter(|&other| other != own && kinds[kind(own)].meets >> kind(other) & 1 == 1);
            let ways = others.map(|other| (points[own] - points[other], radii[own] + radii[other]));
            ways.filter(|(way, reach)| way.length() < reach * 1.2).map(|(way, reach)| (way.normalize() * (reach - way.length()).max(0.0)).as_dvec3()).collect()
        };
        let expected: Vec<_> = (0..points.len()).map(overlaps).collect();
        // In a denser crowd not every pair is taken, and spheres at one point part in any direction.
        prop_assume!(expected.iter().all(|near| near.len() < 20 && near.iter().all(|push| push.is_finite())));

        for team in teams() {
            let (mut solver, mut memory, mut changes) = (Solver::default(), Memory::default(), Records::default());
            solver.build(team, spheres, &memory);
            solver.solve(team, spheres, &mut memory, &mut changes);
            let kicks: Vec<_> = solver.rows().iter().map(|&row| changes.row(row as usize)[1].vector().as_dvec3()).collect();
            let pushes = expected.iter().map(|near| near.iter().sum::<DVec3>());
            let factor = kicks.iter().map(|kick| kick.length()).sum::<f64>() / pushes.clone().map(DVec3::length).sum::<f64>().max(1e-30);
            prop_assert_eq!(factor > 0.0, pushes.clone().any(|push| push != DVec3::ZERO));
            for (kick, push) in kicks.iter().zip(pushes) {
                prop_assert!(kick.distance(push * factor) <= 2e-5 * factor, "{kick} is not {factor} times {push}");
            }
        }
    }
}
