//! The vertices of solids.

use glam::{DVec3, Vec3};
use glimt_sim::SolidShape;

/// The position and normal of each vertex, and three indices for each triangle. A vertex gets the mean normal of its
/// triangles, by their areas.
pub(crate) fn triangles(shape: &SolidShape) -> (Vec<[f32; 6]>, Vec<u32>) {
    let mesh = shape.triangles();
    let mut normals = vec![DVec3::ZERO; mesh.positions().len()];
    // A box has none, and the shader then takes those of the triangles.
    for (triangle, corners) in mesh.triangles().iter().zip(mesh.corners()).filter(|_| *shape != SolidShape::Box) {
        let [a, b, c] = corners.map(Vec3::as_dvec3);
        triangle.iter().for_each(|&vertex| normals[vertex as usize] += (b - a).cross(c - a));
    }
    let vertex =
        |(&[x, y, z], normal): (&[f32; 3], DVec3)| [x, y, z, normal.x as f32, normal.y as f32, normal.z as f32];
    let vertices = mesh.positions().iter().zip(normals.into_iter().map(DVec3::normalize_or_zero)).map(vertex);
    (vertices.collect(), mesh.triangles().as_flattened().to_vec())
}
