use std::sync::Arc;

use glam::{DVec3, Vec3};
use glimt_kernel::{Isa, with_simd};
use glimt_spatial::mesh::{Faces, Mesh, MeshError, MeshIndex, Sweep, Volume};
use proptest::prelude::*;

use crate::clouds::{Draws, seeded};

/// Triangles of many sizes, some of them slivers and some without area.
fn soup(draws: &mut Draws, len: usize) -> Mesh {
    let triangle = |index: usize| {
        let (centre, size) = (draws.vector() * 3.0, 0.05 * 40f32.powf(draws.share()));
        let [a, b, c] = [(); 3].map(|()| centre + draws.vector() * size);
        [a, b, [c, c, c, a.lerp(b, 0.5).lerp(c, 1e-3), a][index % 5]].map(|corner| corner.to_array())
    };
    Mesh::new((0..len).map(triangle).collect::<Vec<_>>().as_flattened(), &(0..3 * len as u32).collect::<Vec<_>>())
        .unwrap()
}

fn distance([a, b, c]: [DVec3; 3], point: DVec3) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a).normalize(), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0) {
        return (point - a).dot(normal).abs();
    }
    let from_edge = |(from, to): (DVec3, DVec3)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)).distance(point)
    };
    edges.map(from_edge).into_iter().fold(f64::MAX, f64::min)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn sweeps_and_nearest_points_agree_with_brute_force(seed: u32, len in 1..300usize, radius in prop::sample::select(&[1e-5, 0.02, 0.3f32][..])) {
        let (draws, scale) = (&mut Draws(seed), Vec3::new(1.0, 0.5, 2.0));
        let mesh = soup(draws, len);
        let (index, with_area) = (MeshIndex::new(&mesh, scale), mesh.corners().filter(|[a, _, c]| a != c));
        let triangles: Vec<_> = with_area.map(|corners| corners.map(|corner| (corner * scale).as_dvec3())).collect();
        let clearance = |point: DVec3| triangles.iter().map(|&triangle| distance(triangle, point)).fold(f64::MAX, f64::min);
        let sweeper = &mut index.sweeper(Faces::Both);
        for _ in 0..40 {
            let sweep = Sweep { start: draws.vector() * 3.0, travel: draws.vector() * 4.0, radius, noise: 1e-5 };
            let nearest = with_simd!(Isa::best(), simd => sweeper.nearest(simd, sweep.start, (100.0, 1e-5), &[])).unwrap();
            prop_assert!((f64::from(nearest.distance) - clearance(sweep.start.as_dvec3())).abs() < 1e-5);
            let hits: Vec<_> = Isa::available().map(|isa| with_simd!(isa, simd => sweeper.sweep(simd, sweep))).collect();
            prop_assert!(hits.iter().all(|hit| *hit == hits[0]));
            if nearest.distance < radius {
                continue;
            }
            // Steps as long as the clearance can pass no touch.
            let (at, mut time) = (|time: f64| sweep.start.as_dvec3() + sweep.travel.as_dvec3() * time, 0.0);
            let end = hits[0].map_or(1.0, |hit| f64::from(hit.time)) - 2e-4;
            while time < end {
                let room = clearance(at(time)) - f64::from(radius) * 0.99;
                prop_assert!(room > 0.0, "{sweep:?} is through at {time}, before {hits:?}");
                time += room.max(1e-6) / f64::from(sweep.travel.length());
            }
            if let Some(hit) = hits[0] {
                prop_assert!(clearance(at(hit.time.into())) < f64::from(radius) + 1e-3 && hit.normal.dot(sweep.travel) < 0.0);
            }
        }
    }
}

/// The cube from -1 to 1, times `size`, with faces that share no vertices.
fn cube(size: f32) -> Vec<[f32; 3]> {
    let face = |(axis, side): (usize, f32)| {
        let [normal, u, v] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3]);
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(a, b)| (((normal + u * a) * side + v * b) * size).to_array())
    };
    (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).flat_map(face).collect()
}

fn volume(corners: &[[f32; 3]]) -> Result<Volume, MeshError> {
    let mesh = Mesh::new(corners, &(0..corners.len() as u32).collect::<Vec<_>>())?;
    Volume::new(&mesh, Arc::new(MeshIndex::new(&mesh, Vec3::ONE)))
}

#[test]
fn a_volume_has_its_cavity_even_along_edges() {
    let hollow = [cube(1.0), cube(-0.5)].concat();
    let mut disordered = hollow.clone();
    disordered.swap(0, 1);
    for volume in [volume(&hollow).unwrap(), volume(&disordered).unwrap()] {
        let sweeper = &mut volume.sweeper();
        // The rays from many of these run through the diagonals of faces.
        let axis = [-1.01, -0.99, -0.51, -0.49, 0.0, 0.49, 0.51, 0.99, 1.01];
        for point in (0..729).map(|index| Vec3::new(axis[index % 9], axis[index / 9 % 9], axis[index / 81])) {
            let inside = with_simd!(Isa::best(), simd => volume.contains(simd, sweeper, point));
            assert_eq!(inside, (0.5..1.0).contains(&point.abs().max_element()), "{point}");
        }
    }
}

#[test]
fn faults_are_named() {
    let corners = cube(1.0);
    assert!(matches!(volume(&corners[3..]), Err(MeshError::Open { edges: 3, .. })));
    assert_eq!(Mesh::new(&corners, &[0, 1]), Err(MeshError::Ragged(2)));
    assert_eq!(Mesh::new(&corners, &[0, 1, 2, 0, 1, 99]), Err(MeshError::NoSuchVertex { triangle: 1, vertex: 99 }));
    assert_eq!(Mesh::new(&corners, &[0, 1, 1]), Err(MeshError::Empty));
    assert_eq!(Mesh::new(&[[0.0; 3], [f32::NAN; 3]], &[0, 0, 1]), Err(MeshError::BadVertex(1)));
}
