use glimt_kernel::units;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::{Float, Module, Particle, Scope, Vec3};

/// Attracts particles to a point, whatever their mass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PointMass {
    /// In metres.
    pub position: [f32; 3],
    /// The acceleration at one metre. A negative one repels.
    pub strength: f32,
    /// The pull fades within about this many metres, instead of growing without end.
    #[schemars(range(min = 1e-6))]
    pub softening: f32,
    /// The power of the distance that the pull falls off with.
    #[schemars(range(max = 3))]
    pub falloff: u8,
}

impl Default for PointMass {
    fn default() -> Self {
        Self { position: [0.0; 3], strength: 1.0, softening: 0.05, falloff: 2 }
    }
}

impl Module for PointMass {
    fn kind() -> &'static str {
        "point_mass"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        let placement = scope.placement();
        let centre = placement.point(scope.vector("position", self.position));
        let softening = scope.number("softening", self.softening);
        let (offset, square) =
            softened_offset(particle.position, centre, 1.0 / placement.scale(), softening * softening);
        let power = match self.falloff {
            0 => square.sqrt(),
            1 => square,
            2 => square * square.sqrt(),
            _ => square * square,
        };
        particle.accelerate(offset * (scope.number("strength", self.strength) / power));
    }
}

units! {
    pub(super) static UNITS;

    /// The way to the centre, and the softened square of its length in the module's own metres.
    fn softened_offset(position: Vec3; centre: Vec3, per_metre: Float, softening_square: Float) -> (Vec3, Float) {
        let offset = centre - position;
        (offset, offset.dot(offset) * (per_metre * per_metre) + softening_square)
    }
}
