//! Where a moving ball first touches a mesh.
//!
//! Each triangle counts as a thin prism that is a little wider than itself. Those of neighbours overlap, so rounding
//! leaves no crack at a shared edge. A ball with a radius also meets the rounded edges and corners.

use glam::Vec3;
use glimt_kernel::{Eight, Mask, Simd};

use super::MeshIndex;
use super::index::{Leaf, lane_of};
use super::triangle::{meet_edge, meet_face, meet_point};
use crate::quad::{Floats, Vectors, first_lanes, floats, set_bits, splat, splat_vector, vectors};
use crate::walk::{Beam, Stack};

/// The sides of a triangle that are solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Faces {
    /// Either.
    Both,
    /// That from which its corners run anticlockwise.
    Front,
    /// The other.
    Back,
}

impl Faces {
    /// Whether points at these heights over triangles are behind them, and whether that side is solid. A point on
    /// a triangle is on its solid side, or in front.
    #[inline(always)]
    pub(super) fn sides<S: Simd>(self, heights: Floats<S>, noise: f32) -> (Mask<Eight<S>>, u32) {
        let behind = heights.lt(if self == Self::Back { 0.5 * noise } else { -0.5 * noise });
        let solid = match self {
            Self::Both => u32::MAX,
            Self::Front => !behind.0.bits(),
            Self::Back => behind.0.bits(),
        };
        (behind, solid)
    }
}

/// A moving ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    /// Where it starts.
    pub start: Vec3,
    /// How far it goes.
    pub travel: Vec3,
    /// No less than `noise`.
    pub radius: f32,
    /// The size of rounding errors in the coordinates.
    pub noise: f32,
}

/// The first touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The share of the travel before it.
    pub time: f32,
    /// Towards the ball.
    pub normal: Vec3,
}

/// Sweeps balls against a mesh, one after another.
pub struct Sweeper<'a> {
    pub(super) mesh: &'a MeshIndex,
    pub(super) faces: Faces,
    pub(super) stack: Stack,
}

impl MeshIndex {
    /// For a series of queries.
    pub fn sweeper(&self, faces: Faces) -> Sweeper<'_> {
        Sweeper { mesh: self, faces, stack: Stack::default() }
    }
}

impl<'a> Sweeper<'a> {
    /// Goes on with another mesh.
    #[inline(always)]
    pub fn aim_at(&mut self, mesh: &'a MeshIndex) -> &mut Self {
        self.mesh = mesh;
        self
    }

    /// The first touch while it moves towards the surface. One that overlaps from the start touches at once.
    #[inline(always)]
    pub fn sweep<S: Simd>(&mut self, simd: S, sweep: Sweep) -> Option<Hit> {
        if !(sweep.start + sweep.travel).is_finite() {
            return None;
        }
        let (mut first, faces) = (Hit { time: 1.0f32.next_up(), normal: Vec3::ZERO }, self.faces);
        let (mesh, beam) = (self.mesh, Beam::new(simd, sweep.start, sweep.travel, sweep.radius + 2.0 * sweep.noise));
        self.stack.walk_nearest(
            simd,
            (&mesh.nodes, 1.0),
            inlined!(|node: &_| beam.entries(simd, node)),
            #[inline(always)]
            |node, cell| {
                test_leaf(simd, (&mesh.leaves[node.first[cell] as usize], node.count[cell]), sweep, faces, &mut first);
                first.time.min(1.0)
            },
        );
        (first.time <= 1.0).then_some(first)
    }
}

impl Hit {
    #[inline(always)]
    fn take_earliest<S: Simd>(&mut self, lanes: u32, times: Floats<S>, normals: Vectors<S>) {
        for lane in set_bits(lanes & times.lt(self.time).0.bits()) {
            if floats(times)[lane] < self.time {
                *self = Self { time: floats(times)[lane], normal: lane_of(&vectors(normals), lane) };
            }
        }
    }
}

#[inline(always)]
fn test_leaf<S: Simd>(simd: S, (leaf, count): (&Leaf, u32), sweep: Sweep, faces: Faces, first: &mut Hit) {
    let (start, travel) = (splat_vector(simd, sweep.start), splat_vector(simd, sweep.travel));
    let (outward, a) = (leaf.normals(simd), leaf.corners_from(simd, 0, start));
    let (behind, solid) = faces.sides(-a.dot(outward), sweep.noise);
    let normal = behind.select(-outward, outward);
    let (height, fall) = (-a.dot(normal), -travel.dot(normal));
    let near = (height - fall.max(0.0)).lt(sweep.radius).0.bits() & solid & first_lanes::<8>(count);
    if near == 0 {
        return;
    }
    let corners = [a, leaf.corners_from(simd, 1, start), leaf.corners_from(simd, 2, start)];
    let (radius, noise) = (splat(simd, sweep.radius), splat(simd, sweep.noise));
    let (meets, time) = meet_face((corners, outward), (travel, height, fall), (radius, noise));
    first.take_earliest(near & meets.0.bits(), time, normal);
    if sweep.radius > 2.0 * sweep.noise {
        for edge in 0..3 {
            let (time, normal) = meet_point(corners[edge], travel, radius);
            first.take_earliest(near, time, normal);
            let (time, normal) = meet_edge((corners[edge], corners[(edge + 1) % 3]), travel, radius);
            first.take_earliest(near, time, normal);
        }
    }
}
