//! Finds the mesh along a ray.

use glam::{DAffine3, DVec3};
use glimt_sim::SolidShape;

use crate::{Handle, Scene};

/// How far along a ray a triangle is (Möller and Trumbore 1997).
fn to_triangle([origin, direction]: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let (across, up, from) = (b - a, c - a, origin - a);
    let (side, turned) = (direction.cross(up), from.cross(across));
    let [u, v, distance] = [from.dot(side), direction.dot(turned), up.dot(turned)].map(|part| part / across.dot(side));
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && distance > 0.0).then_some(distance)
}

fn to_shape(ray @ [origin, direction]: [DVec3; 2], shape: &SolidShape) -> Option<f64> {
    let Some(corners) = shape.bounds() else {
        return Some(-origin.y / direction.y).filter(|&far| far > 0.0 && far.is_finite());
    };
    let [a, b] = corners.map(|corner| (corner.as_dvec3() - origin) / direction);
    if a.min(b).max_element() > a.max(b).min_element() {
        return None;
    }
    shape.triangles().corners().filter_map(|corners| to_triangle(ray, corners.map(Into::into))).reduce(f64::min)
}

impl Scene {
    /// The node of the nearest visible mesh along a ray, and how far that is in lengths of its direction. A model counts as at
    /// rest.
    pub fn pick_mesh(&self, [origin, direction]: [DVec3; 2]) -> Option<(Handle, f64)> {
        let hits = self.graph.shown().filter_map(|(node, content, _)| {
            let (shape, stretch) = content.figure.as_ref()?.solid.as_ref()?;
            let back = (self.graph.world_transform(node)? * DAffine3::from_scale((*stretch).into())).inverse();
            Some((node, to_shape([back.transform_point3(origin), back.transform_vector3(direction)], shape)?))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}
