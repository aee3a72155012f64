use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::{Module, Particle, Scope};

/// Slows particles in proportion to their speed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Friction {
    /// The rate at which speed decays, per second, at mass 1.
    pub rate: f32,
}

impl Default for Friction {
    fn default() -> Self {
        Self { rate: 1.0 }
    }
}

impl Module for Friction {
    fn kind() -> &'static str {
        "friction"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        particle.drag(scope.number("rate", self.rate) * particle.inverse_mass(), [0.0; 3].into());
    }
}
