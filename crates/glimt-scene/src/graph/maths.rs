//! Transforms. They use no operation whose result varies by processor, since effects and colliders follow them.

use glam::{DAffine3, DMat3, DQuat, DVec3, Mat3, Mat3A, Quat, Vec3, Vec3A};
use glimt_sim::{Pose, sin_cos_turns};

use crate::format::Node;

/// Scales, turns and then moves a node within its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's metres.
    pub position: DVec3,
    /// Of any length but 0.
    pub rotation: Quat,
    /// Along the node's own axes.
    pub scale: Vec3,
}

impl Transform {
    /// It changes nothing.
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// At a position, unturned.
    pub fn at(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), ..Self::IDENTITY }
    }

    /// What a node's fields say.
    pub fn of(node: &Node) -> Self {
        let half_turn = |degrees: f32| if degrees == 0.0 { (0.0, 1.0) } else { sin_cos_turns(degrees % 720.0 / 720.0) };
        let [(sx, cx), (sy, cy), (sz, cz)] = node.rotation.map(half_turn);
        let rotation = Quat::from_xyzw(
            sx * cy * cz - cx * sy * sz,
            cx * sy * cz + sx * cy * sz,
            cx * cy * sz - sx * sy * cz,
            cx * cy * cz + sx * sy * sz,
        );
        Self { position: node.position.into(), rotation, scale: node.scale.axes().into() }
    }

    #[inline(always)]
    pub(super) fn is_usable(&self) -> bool {
        let length = self.rotation.length_squared();
        // Nothing but a finite number gives 0 when it is multiplied by 0.
        self.position.element_sum() * 0.0 + f64::from(self.scale.element_sum() * 0.0) == 0.0
            && (1e-30..1e30).contains(&length)
    }

    #[inline(always)]
    fn axes(&self) -> [Vec3; 3] {
        let [x, y, z, w] = self.rotation.to_array();
        let twice = Vec3::new(x, y, z) * (2.0 / (x * x + y * y + z * z + w * w));
        let (squares, turn) = (twice * Vec3::new(x, y, z), twice * w);
        let (xy, yz, zx) = (twice.x * y, twice.y * z, twice.z * x);
        [
            Vec3::new(1.0 - squares.y - squares.z, xy + turn.z, zx - turn.y) * self.scale.x,
            Vec3::new(xy - turn.z, 1.0 - squares.x - squares.z, yz + turn.x) * self.scale.y,
            Vec3::new(zx + turn.y, yz - turn.x, 1.0 - squares.x - squares.y) * self.scale.z,
        ]
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Where a node is in the world, in one cache line. Only its origin needs double precision.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(64))]
pub(super) struct Placement {
    origin: DVec3,
    axes: Mat3,
}

impl Placement {
    pub const IDENTITY: Self = Self { origin: DVec3::ZERO, axes: Mat3::IDENTITY };

    /// That of a child.
    #[inline(always)]
    pub fn then(&self, local: &Transform) -> Self {
        let (Mat3A { x_axis, y_axis, z_axis }, [x, y, z]) = (Mat3A::from(self.axes), local.axes());
        let turned =
            |v: Vec3| Vec3::from(x_axis * Vec3A::splat(v.x) + y_axis * Vec3A::splat(v.y) + z_axis * Vec3A::splat(v.z));
        Self {
            origin: self.origin + self.axes.as_dmat3() * local.position,
            axes: Mat3::from_cols(turned(x), turned(y), turned(z)),
        }
    }

    pub fn affine(&self) -> DAffine3 {
        DAffine3 { matrix3: self.axes.as_dmat3(), translation: self.origin }
    }
}

/// The pose that is nearest to a transform: it keeps the y axis, and has the mean of its scales.
pub(crate) fn pose_of(transform: DAffine3) -> Pose {
    let DMat3 { x_axis, y_axis, z_axis } = transform.matrix3;
    let y = y_axis.normalize_or(DVec3::Y);
    let x = x_axis.reject_from_normalized(y).try_normalize().unwrap_or_else(|| y.any_orthonormal_vector());
    let scale = ((x_axis.length() + y_axis.length() + z_axis.length()) / 3.0).max(1e-12) as f32;
    Pose {
        position: transform.translation,
        rotation: DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).as_quat(),
        scale,
    }
}
