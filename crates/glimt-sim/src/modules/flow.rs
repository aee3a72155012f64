//! How a field of vectors acts on particles.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::{Particle, Scope, Vec3};

/// What a field's vectors are to a particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlowMode {
    /// Accelerations, whatever its mass.
    Push,
    /// The velocity of a wind, which its own nears at the rate `drag`.
    Wind,
    /// A velocity that it is carried at besides its own.
    Carry,
}

impl FlowMode {
    /// `field` gives the vector at a point, both in the module's own frame.
    pub(super) fn apply(self, scope: &Scope, particle: &mut Particle, drag: f32, field: impl Fn(Vec3) -> Vec3) {
        let (frame, drag) = (scope.placement().frame(), scope.number("drag", drag));
        let at = |point| frame.vector(field(frame.local_point(point)));
        match self {
            Self::Push => particle.accelerate(at(particle.position)),
            Self::Wind => particle.drag(drag * particle.inverse_mass(), at(particle.position)),
            Self::Carry => particle.displace(at(particle.position) * particle.dt()),
        }
    }

    pub(super) fn rewind(self, scope: &Scope, particle: &mut Particle, field: impl Fn(Vec3) -> Vec3) {
        if self == Self::Carry {
            let frame = scope.placement().frame();
            particle.displace(frame.vector(field(frame.local_point(particle.position))) * -particle.dt());
        }
    }
}
