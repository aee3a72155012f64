use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::FlowMode;
use crate::extend::{Module, Particle, Scope, Vec3, noise};

/// Turbulence: a field of swirls that neither gathers particles nor thins them out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CurlNoise {
    /// About how long its vectors are.
    pub strength: f32,
    /// About how wide its swirls are, in metres.
    #[schemars(range(min = 1e-6))]
    pub size: f32,
    /// Layers of swirls. Each further one is half as wide and half as strong.
    #[schemars(range(min = 1, max = 4))]
    pub octaves: u8,
    /// The velocity at which the swirls move, in metres a second.
    pub drift: [f32; 3],
    /// What its vectors are to a particle.
    pub mode: FlowMode,
    /// For a `wind`, the rate at which particles of mass 1 take on its velocity, per second.
    #[schemars(range(min = 0))]
    pub drag: f32,
}

impl Default for CurlNoise {
    fn default() -> Self {
        Self { strength: 1.0, size: 1.0, octaves: 1, drift: [0.0, 0.2, 0.0], mode: FlowMode::Wind, drag: 2.0 }
    }
}

impl CurlNoise {
    fn at(&self, scope: &Scope, point: Vec3) -> Vec3 {
        let (strength, per_metre) = (scope.number("strength", self.strength), 1.0 / scope.number("size", self.size));
        let start = Vec3::from(["x", "y", "z"].map(|axis| scope.random(axis) * 64.0));
        let moved = scope.vector("drift", self.drift) * (scope.time() * per_metre);
        (0..self.octaves).fold([0.0; 3].into(), |sum, octave| {
            // Finer layers move more slowly, so that together they change and do not just pass by.
            let fineness = f32::from(1u8 << octave);
            sum + noise::curl(point * (per_metre * fineness) + (start * fineness - moved)) * (strength / fineness)
        })
    }
}

impl Module for CurlNoise {
    fn kind() -> &'static str {
        "curl_noise"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        self.mode.apply(scope, particle, self.drag, |point| self.at(scope, point));
    }

    fn rewind(&self, scope: &Scope, particle: &mut Particle) {
        self.mode.rewind(scope, particle, |point| self.at(scope, point));
    }
}
