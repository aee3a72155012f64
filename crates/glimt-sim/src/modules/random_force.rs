use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::Range;
use crate::extend::{Float, Module, Particle, Scope, Uint, Vec3};

/// Gives each particle a force of its own, and draws it again from time to time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RandomForce {
    /// The least force on each axis.
    pub min: [f32; 3],
    /// The greatest force on each axis.
    pub max: [f32; 3],
    /// Seconds between draws.
    #[schemars(extend("minimum" = 0))]
    pub period: Range<f32>,
}

impl Default for RandomForce {
    fn default() -> Self {
        Self { min: [-1.0; 3], max: [1.0; 3], period: Range::One(1.0) }
    }
}

impl RandomForce {
    fn period(&self, scope: &Scope, particle: &Particle, round: Uint) -> Float {
        scope.range("period", self.period, particle.random_in_round(scope, "period", round))
    }
}

impl Module for RandomForce {
    fn kind() -> &'static str {
        "random_force"
    }

    fn birth(&self, scope: &Scope, particle: &mut Particle) {
        particle.set_attribute(scope, "timer", self.period(scope, particle, 0.into()));
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        let timer = particle.attribute(scope, "timer");
        let due = timer.le(0.0);
        // The count of draws stands for the force, which is cheaper to hash again than to load.
        let round = particle.count_up(scope, "round", due);
        particle.set_attribute(scope, "timer", due.select(self.period(scope, particle, round), timer - particle.dt()));

        let shares = Vec3::from(["x", "y", "z"].map(|axis| particle.random_in_round(scope, axis, round)));
        let (min, max) = (scope.vector("min", self.min), scope.vector("max", self.max));
        let frame = scope.placement().frame();
        let force = frame.direction((max - min).times(shares) + min);
        particle.accelerate(force * (frame.scale * particle.inverse_mass()));
    }
}
