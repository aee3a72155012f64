use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::{Module, Particle, Scope, math};

/// Keeps particles between two speeds, without turning them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SpeedLimit {
    /// The greatest, in metres a second.
    #[schemars(range(min = 0))]
    pub max: f32,
    /// The least. A particle at rest stays so.
    #[schemars(range(min = 0))]
    pub min: f32,
    /// The rate at which what is beyond the limits decays, per second. Without it, it goes at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub damping: Option<f32>,
}

impl Default for SpeedLimit {
    fn default() -> Self {
        Self { max: 1.0, min: 0.0, damping: None }
    }
}

impl Module for SpeedLimit {
    fn kind() -> &'static str {
        "speed_limit"
    }

    fn birth(&self, scope: &Scope, particle: &mut Particle) {
        self.after(scope, particle);
    }

    fn after(&self, scope: &Scope, particle: &mut Particle) {
        let [min, max] = [("min", self.min), ("max", self.max)]
            .map(|(field, limit)| scope.number(field, limit) * scope.placement().scale());
        let speed = particle.velocity.length();
        let allowed = speed.clamp(min, max);
        let kept =
            self.damping.map_or(0.0.into(), |damping| math::exp(-scope.number("damping", damping) * particle.dt()));
        particle.velocity =
            particle.velocity * speed.gt(1e-12).select(allowed.lerp(speed, kept) / speed.max(1e-12), 1.0.into());
    }
}
