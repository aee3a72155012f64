use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::{Module, Particle, Scope};

/// Accelerates every particle alike, whatever its mass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gravity {
    /// In metres a second squared.
    pub acceleration: [f32; 3],
}

impl Default for Gravity {
    fn default() -> Self {
        Self { acceleration: [0.0, -9.81, 0.0] }
    }
}

impl Module for Gravity {
    fn kind() -> &'static str {
        "gravity"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        particle.accelerate(scope.placement().vector(scope.vector("acceleration", self.acceleration)));
    }
}
