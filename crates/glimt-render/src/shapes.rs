//! The triangles of zones.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec2, Vec3};
use glimt_sim::SolidShape;
use glimt_sim::effect::Mesh;

/// Sides round an axis.
const SIDES: u32 = 64;

/// The position and normal of each vertex, and three indices for each triangle.
pub(crate) type Triangles = (Vec<[f32; 6]>, Vec<u32>);

/// The box that holds a shape, unless it is endless.
pub(crate) fn bounds(shape: &SolidShape) -> Option<[DVec3; 2]> {
    match shape {
        SolidShape::Plane => None,
        SolidShape::Ring { .. } => Some([DVec3::new(-1.0, 0.0, -1.0), DVec3::new(1.0, 0.0, 1.0)]),
        SolidShape::Mesh(mesh) => Some(mesh.bounds().map(DVec3::from)),
        _ => Some([DVec3::NEG_ONE, DVec3::ONE]),
    }
}

pub(crate) fn triangles(shape: &SolidShape) -> Triangles {
    let arc = |step: u32| Vec2::from_angle(PI * (step as f32 / (SIDES / 2) as f32 - 0.5));
    let drum = |radius| {
        [(0.0, -1.0), (radius, -1.0), (radius, -1.0), (radius, 1.0), (radius, 1.0), (0.0, 1.0)].map(Vec2::from)
    };
    let square = std::f32::consts::SQRT_2;
    match shape {
        SolidShape::Sphere => revolve(&(0..=SIDES / 2).map(arc).collect::<Vec<_>>(), SIDES),
        SolidShape::Box => revolve(&drum(square), 4),
        SolidShape::Cylinder => revolve(&drum(1.0), SIDES),
        &SolidShape::Ring { hole } => revolve(&[Vec2::X, Vec2::X * hole], SIDES),
        SolidShape::Plane => with_normals(&[Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z], vec![0, 1, 2, 0, 2, 3]),
        SolidShape::Mesh(mesh) => of_mesh(mesh),
    }
}

/// The direction in x and z of a corner. With four sides, those are square to the axes.
fn around(side: u32, sides: u32) -> Vec2 {
    Vec2::from_angle(TAU * (side as f32 + 0.5) / sides as f32)
}

/// Turns an outline of radii and heights, which runs from the bottom to the top, about y.
fn revolve(outline: &[Vec2], sides: u32) -> Triangles {
    let ring = |point: &Vec2| {
        (0..sides)
            .map(|side| around(side, sides) * point.x)
            .map(|at| Vec3::new(at.x, point.y, at.y))
            .collect::<Vec<_>>()
    };
    let positions: Vec<_> = outline.iter().flat_map(ring).collect();
    let quad = |first: u32| {
        let next = first - first % sides + (first + 1) % sides;
        [first, first + sides, next, next, first + sides, next + sides]
    };
    let (mut vertices, indices) =
        with_normals(&positions, (0..positions.len() as u32 - sides).flat_map(quad).collect());
    // The shader then takes those of the triangles.
    vertices.iter_mut().filter(|_| sides == 4).for_each(|vertex| vertex[3..].fill(0.0));
    (vertices, indices)
}

fn of_mesh(mesh: &Mesh) -> Triangles {
    with_normals(
        &mesh.positions().iter().map(|&position| position.into()).collect::<Vec<_>>(),
        mesh.triangles().as_flattened().to_vec(),
    )
}

/// A vertex gets the mean normal of its triangles, by their areas.
fn with_normals(positions: &[Vec3], indices: Vec<u32>) -> Triangles {
    let mut normals = vec![DVec3::ZERO; positions.len()];
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|vertex| positions[vertex as usize].as_dvec3());
        triangle.iter().for_each(|&vertex| normals[vertex as usize] += (b - a).cross(c - a));
    }
    let vertex = |(at, normal): (&Vec3, DVec3)| [at.x, at.y, at.z, normal.x as f32, normal.y as f32, normal.z as f32];
    (positions.iter().zip(normals.into_iter().map(DVec3::normalize_or_zero)).map(vertex).collect(), indices)
}
