//! The nearest points of a mesh.

use glam::Vec3;
use glimt_kernel::Simd;

use super::Sweeper;
use super::index::{Leaf, lane_of};
use crate::quad::{Vectors, first_lanes, floats, set_bits, splat_vector, vectors};

/// A point of the surface, as seen from another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Nearest {
    /// How far it is.
    pub distance: f32,
    /// The unit vector from it to the other point.
    pub direction: Vec3,
    /// The normal of its triangle, out of the front.
    pub normal: Vec3,
}

/// The way from a point to the nearest of each triangle.
#[inline(always)]
fn nearest_points<S: Simd>(simd: S, leaf: &Leaf, point: Vectors<S>) -> Vectors<S> {
    let corners =
        [leaf.corners_from(simd, 0, point), leaf.corners_from(simd, 1, point), leaf.corners_from(simd, 2, point)];
    super::triangle::nearest_point(corners, leaf.normals(simd))
}

impl Sweeper<'_> {
    /// The nearest point of each wall within `reach`, from the nearest.
    #[inline(always)]
    pub fn walls<S: Simd, const MOST: usize>(
        &mut self,
        simd: S,
        point: Vec3,
        limits: (f32, f32),
    ) -> [Option<Nearest>; MOST] {
        let (mut walls, mut found) = ([Nearest::default(); MOST], 0);
        while found < MOST {
            let Some(wall) = self.nearest(simd, point, limits, &walls[..found]) else { break };
            (walls[found], found) = (wall, found + 1);
        }
        std::array::from_fn(|index| (index < found).then_some(walls[index]))
    }

    /// The nearest point within `reach` on a solid side that stands out from the tangent planes at those in `found`.
    /// So a flat or rounded surface gives one point, and a corner gives one for each of its walls.
    #[inline(always)]
    pub fn nearest<S: Simd>(
        &mut self,
        simd: S,
        point: Vec3,
        (reach, noise): (f32, f32),
        found: &[Nearest],
    ) -> Option<Nearest> {
        if !point.is_finite() {
            return None;
        }
        let (mesh, faces, point) = (self.mesh, self.faces, splat_vector(simd, point));
        let (mut best, mut limit) = (None, reach * reach);
        self.stack.walk_nearest(
            simd,
            (&mesh.nodes, limit),
            inlined!(|node: &crate::octree::Node| node.distances_squared(simd, point)),
            #[inline(always)]
            |node, cell| {
                let leaf = &mesh.leaves[node.first[cell] as usize];
                let ways = nearest_points(simd, leaf, point);
                let (squares, (behind, solid)) = (ways.dot(ways), faces.sides(-ways.dot(leaf.normals(simd)), noise));
                let mut lanes = squares.lt(limit).0.bits() & solid & first_lanes::<8>(node.count[cell]);
                for earlier in found {
                    lanes &=
                        ways.dot(splat_vector(simd, earlier.direction)).gt(noise - 0.97 * earlier.distance).0.bits();
                }
                for lane in set_bits(lanes) {
                    if floats(squares)[lane] < limit {
                        limit = floats(squares)[lane];
                        let (distance, normal) = (limit.sqrt(), leaf.normal(lane));
                        let facing = if behind.0.bits() >> lane & 1 == 1 { -normal } else { normal };
                        let direction =
                            if distance > 16.0 * noise { lane_of(&vectors(ways), lane) / -distance } else { facing };
                        best = Some(Nearest { distance, direction, normal });
                    }
                }
                limit
            },
        );
        best
    }
}
