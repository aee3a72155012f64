use glimt_kernel::look_up;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::FlowMode;
use crate::effect::AssetKind;
use crate::extend::{Float, Module, Particle, Scope, Vec3, when};

/// Moves particles by vectors on a grid, which is stretched over a box about its origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["file"]))]
pub struct VectorField {
    /// An FGA file relative to the effect's file, or the name of a field that the host adds.
    pub file: String,
    /// The full length of each side of the box, in metres.
    #[schemars(inner(range(min = 1e-6)))]
    pub size: [f32; 3],
    /// Multiplies the vectors.
    pub strength: f32,
    /// The box repeats without end. Otherwise the vectors outside it are 0.
    pub tile: bool,
    /// What its vectors are to a particle.
    pub mode: FlowMode,
    /// For a `wind`, the rate at which particles of mass 1 take on its velocity, per second.
    #[schemars(range(min = 0))]
    pub drag: f32,
}

impl Default for VectorField {
    fn default() -> Self {
        Self { file: String::new(), size: [1.0; 3], strength: 1.0, tile: false, mode: FlowMode::Push, drag: 2.0 }
    }
}

impl VectorField {
    fn at(&self, scope: &Scope, point: Vec3) -> Vec3 {
        let shares = point.zip(scope.vector("size", self.size), |part, side| part * (1.0 / side) + 0.5);
        let (strength, nothing) = (scope.number("strength", self.strength), [0.0; 3].into());
        let Some(field) = scope.effect.assets.field(&self.file) else {
            scope.want("file", &self.file, AssetKind::Field);
            return nothing;
        };
        let sample = |shares: Vec3| look_up::<_, Vec3>(field.clone(), shares) * strength;
        match self.tile {
            true => sample(shares.map(|share| share - share.floor())),
            false => {
                when((shares - Vec3::splat(Float::from(0.5))).abs().max_element().le(0.5), nothing, || sample(shares))
            }
        }
    }
}

impl Module for VectorField {
    fn kind() -> &'static str {
        "vector_field"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        self.mode.apply(scope, particle, self.drag, |point| self.at(scope, point));
    }

    fn rewind(&self, scope: &Scope, particle: &mut Particle) {
        self.mode.rewind(scope, particle, |point| self.at(scope, point));
    }
}
