use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::{FarField, Module, Particle, Scope};

/// Makes particles attract each other by their masses, with the inverse square of their distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NBody {
    /// The gravitational constant: the acceleration at one metre from a mass of 1. A negative one repels.
    pub strength: f32,
    /// The pull of a particle fades within about this many metres, instead of growing without end.
    #[schemars(range(min = 0))]
    pub softening: f32,
    /// The median relative error of an acceleration is about this or less. With 0 every pair is summed, slowly.
    #[schemars(range(min = 0, max = 0.5))]
    pub accuracy: f32,
    /// The names of the groups that attract this one, which may be among them. Without any, it attracts itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 256))]
    #[schemars(extend("x-refers-to" = "Group"))]
    pub groups: Vec<String>,
}

impl Default for NBody {
    fn default() -> Self {
        Self { strength: 1.0, softening: 0.05, accuracy: 0.001, groups: Vec::new() }
    }
}

impl Module for NBody {
    fn kind() -> &'static str {
        "nbody"
    }

    fn far_field(&self, scope: &Scope) -> Option<FarField> {
        Some(FarField {
            groups: scope.groups("groups", &self.groups),
            softening: scope.number("softening", self.softening) * scope.placement().scale(),
            accuracy: scope.number("accuracy", self.accuracy),
        })
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        let scale = scope.placement().scale();
        particle.accelerate(
            particle.far_field(scope) * (scope.number("strength", self.strength) * (scale * scale * scale)),
        );
    }
}
