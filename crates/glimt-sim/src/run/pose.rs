//! Where an instance is.

use glam::{DVec3, Quat};

/// The place of an instance in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// In metres.
    pub position: DVec3,
    /// Its turn.
    pub rotation: Quat,
    /// Multiplies its lengths, speeds and forces.
    pub scale: f32,
}

impl Pose {
    /// At the origin, unturned.
    pub const IDENTITY: Self = Self { position: DVec3::ZERO, rotation: Quat::IDENTITY, scale: 1.0 };

    /// At a position, unturned.
    pub fn at(position: impl Into<DVec3>) -> Self {
        Self { position: position.into(), ..Self::IDENTITY }
    }

    pub(super) fn moved(self, by: DVec3) -> Self {
        Self { position: self.position + by, ..self }
    }

    /// Whether it can place anything: finite, with a rotation and a positive scale.
    pub(crate) fn is_usable(&self) -> bool {
        self.position.is_finite()
            && self.rotation.length_squared().is_normal()
            && self.scale.is_normal()
            && self.scale > 0.0
    }

    /// Written out, since glam's SIMD versions round differently on different processors.
    fn facing_like(&self, other: &Self) -> [f32; 4] {
        let (own, other) = (self.rotation.to_array(), other.rotation.to_array());
        let opposed = own.iter().zip(other).map(|(a, b)| a * b).sum::<f32>() < 0.0;
        own.map(|part| if opposed { -part } else { part })
    }

    /// `share` of the way to `to`, by the shorter turn. Its rotation is not normalised.
    pub(crate) fn towards(&self, to: &Self, share: f64) -> Self {
        if share >= 1.0 || self == to {
            return *to;
        }
        let mix = |a: f32, b: f32| a + (b - a) * share as f32;
        let (from, goal) = (self.facing_like(to), to.rotation.to_array());
        Self {
            position: self.position + (to.position - self.position) * share,
            rotation: Quat::from_array(std::array::from_fn(|part| mix(from[part], goal[part]))),
            scale: mix(self.scale, to.scale),
        }
    }

    /// Its uniforms as seen from `origin`, with the rotation on the same side as that of `other`.
    pub(super) fn words(&self, origin: DVec3, other: &Self) -> [u32; 8] {
        let ([x, y, z], [i, j, k, w]) = ((self.position - origin).as_vec3().to_array(), self.facing_like(other));
        [x, y, z, i, j, k, w, self.scale].map(f32::to_bits)
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}
