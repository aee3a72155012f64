//! Transforms. They use no operation whose result varies by processor, since effects and colliders follow them.

use glam::{DAffine3, DMat3, DQuat, DVec3, Mat3, Quat, Vec3, Vec4, Vec4Swizzles};
use glimt_sim::{Pose, sin_cos_turns};

use super::Local;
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

    /// Two over the squared length of its rotation, unless it cannot be used.
    #[inline(always)]
    pub(super) fn rotation_factor(&self) -> Option<f32> {
        let [x, y, z, w] = (Vec4::from(self.rotation) * Vec4::from(self.rotation)).to_array();
        let length = (x + z) + (y + w);
        // Nothing but a finite number gives 0 when it is multiplied by 0.
        let is_finite = (self.position.element_sum() + f64::from(self.scale.element_sum())) * 0.0 == 0.0;
        (is_finite && (1e-30..1e30).contains(&length)).then(|| 2.0 / length)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Where a node is in the world, in one cache line. Only its origin needs double precision.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Placement {
    origin: DVec3,
    /// Three columns of three, and room to move the last as four.
    axes: [f32; 10],
}

impl Placement {
    pub const IDENTITY: Self = Self { origin: DVec3::ZERO, axes: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0] };

    /// In the form that its children need.
    #[inline(always)]
    pub fn as_parent(&self) -> Parent {
        let axes = [0, 3, 6].map(|first| Vec4::from_slice(&self.axes[first..]));
        Parent { origin: self.origin, axes, wide: axes.map(|axis| axis.xyz().as_dvec3()) }
    }

    pub fn affine(&self) -> DAffine3 {
        DAffine3 { matrix3: Mat3::from_cols_slice(&self.axes).as_dmat3(), translation: self.origin }
    }
}

pub(super) struct Parent {
    origin: DVec3,
    axes: [Vec4; 3],
    wide: [DVec3; 3],
}

impl Parent {
    #[inline(always)]
    pub fn place(&self, local: &Local, child: &mut Placement) {
        let ([x, y, z], rotation) = (self.axes, Vec4::from(local.rotation));
        let twice = rotation * local.rotation_factor;
        let (squares, mixed, turn) = (twice * rotation, twice * rotation.yzxw(), twice.zxyw() * rotation.wwww());
        let (diagonal, plus, minus) = (Vec4::ONE - squares.yxxw() - squares.zzyw(), mixed + turn, mixed - turn);
        ((x * diagonal.xxxx() + y * plus.xxxx() + z * minus.zzzz()) * local.scale.x).write_to_slice(&mut child.axes);
        ((x * minus.xxxx() + y * diagonal.yyyy() + z * plus.yyyy()) * local.scale.y)
            .write_to_slice(&mut child.axes[3..]);
        ((x * plus.zzzz() + y * minus.yyyy() + z * diagonal.zzzz()) * local.scale.z)
            .write_to_slice(&mut child.axes[6..]);
        let ([x, y, z], position) = (self.wide, local.position);
        child.origin = self.origin + (x * position.x + y * position.y + z * position.z);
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
