//! How near a zone's surface is, for particles that lean on it or steer clear of it.

use glimt_kernel::{Float, Mask, Vec3};

use super::{PlacedZone, SKIN, Sides};

/// The most walls of one zone that hold up a particle at once, as in the corner of a box.
pub(crate) const WALLS: usize = 3;

/// A gap of at least this stands for no wall.
pub const NO_WALL: f32 = 1e30;

/// Walls hold particles this share of their radius clear, so that the sweep of a curved one finds nothing left to do.
const CLEARANCE: f32 = 0.002;

/// How far a ball's centre stays from a wall whose coordinates have this size.
pub(crate) fn room_for(radius: Float, size: Float) -> Float {
    radius * (1.0 + CLEARANCE) + size * (4.0 * SKIN)
}

impl PlacedZone {
    /// The distance of a point from the surface, which is negative inside, and the outward unit normal there. Beyond
    /// `reach` a mesh gives any greater distance.
    pub fn nearest(&self, point: Vec3, reach: Float) -> (Float, Vec3) {
        let (distance, outward) = self.geometry.nearest(self.local(point), reach);
        (distance, self.placement.direction(outward))
    }

    fn local_at_start(&self, point: Vec3) -> Vec3 {
        self.placement.frame_before().unscaled_local(point)
    }

    /// A quick test that is set wherever a wall is within `reach` at the start of the step.
    pub(crate) fn may_be_within(&self, point: Vec3, reach: Float) -> Mask {
        let point = self.local_at_start(point);
        let distance = self.geometry.distance(point).or(self.plane.map(|_| point.y));
        distance.map_or(false.into(), |distance| distance.abs().lt(reach))
    }

    /// For each wall within `reach` at the start of the step, how far a ball may move towards it, and its normal.
    pub(crate) fn walls(&self, point: Vec3, (radius, reach): (Float, Float), sides: Sides) -> [(Float, Vec3); WALLS] {
        let (point, none) = (self.local_at_start(point), (Float::from(NO_WALL), Vec3::from([0.0; 3])));
        let walls = match self.geometry.as_mesh() {
            Some(mesh) => mesh.walls(point, (reach, self.size() * SKIN), sides),
            None => {
                let (outer, inner) = (self.geometry.nearest(point, reach), self.geometry.inner_walls(point));
                let inside = self.starts_inside(outer.0, sides);
                std::array::from_fn(|index| {
                    let wall = inside
                        .select_all(inner.get(index).copied().unwrap_or(none), if index == 0 { outer } else { none });
                    sides.admits(inside).select_all(wall, none)
                })
            }
        };
        let (frame, room) = (self.placement.frame_before(), room_for(radius, self.size()));
        walls.map(|(distance, normal)| (distance.lt(reach).select(distance - room, none.0), frame.direction(normal)))
    }
}
