use std::f32::consts::TAU;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::{Float, Mask, Module, Particle, Scope, Vec3, math};

/// Carries particles round an axis and draws them in. It moves them without changing their velocity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Vortex {
    /// A point on the axis, in metres.
    pub position: [f32; 3],
    /// Particles go round it anticlockwise, seen from its tip.
    pub axis: [f32; 3],
    /// Metres a second along the circle, or degrees a second if `angular`.
    pub speed: f32,
    /// All particles turn at the same rate, like a wheel.
    pub angular: bool,
    /// Metres a second towards the axis, or the share of the distance each second if `proportional`.
    pub attraction: f32,
    /// Farther particles are drawn in faster.
    pub proportional: bool,
    /// Particles are not drawn nearer than this many metres, and those within are not moved.
    #[schemars(range(min = 0))]
    pub eye_radius: f32,
    /// Particles die when they reach the eye.
    pub kill_in_eye: bool,
}

impl Default for Vortex {
    fn default() -> Self {
        Self {
            position: [0.0; 3],
            axis: [0.0, 1.0, 0.0],
            speed: 1.0,
            angular: false,
            attraction: 0.0,
            proportional: false,
            eye_radius: 0.0,
            kill_in_eye: false,
        }
    }
}

impl Vortex {
    /// How far a particle at `position` is carried in `seconds`, and whether it ends in the eye.
    fn carry(&self, scope: &Scope, position: Vec3, seconds: Float) -> (Vec3, Mask) {
        let placement = scope.placement();
        let axis = placement.direction(scope.direction("axis", self.axis));
        let offset = position - placement.point(scope.vector("position", self.position));
        let outward = -axis * offset.dot(axis) + offset;
        let distance = outward.length();
        let inverse = 1.0 / distance.max(1e-15);
        let eye = scope.number("eye_radius", self.eye_radius) * placement.scale();

        let speed = scope.number("speed", self.speed);
        let turns =
            if self.angular { speed / 360.0 * seconds } else { speed * placement.scale() / TAU * seconds * inverse };
        let attraction = scope.number("attraction", self.attraction) * seconds;
        let next =
            if self.proportional { distance * (1.0 - attraction) } else { distance - attraction * placement.scale() };

        let (sine, cosine) = math::sin_cos_turns(turns);
        let in_eye = distance.le(eye);
        let ratio = next.max(eye) * inverse;
        let along = in_eye.select(0.0.into(), ratio * cosine - 1.0);
        let across = in_eye.select(0.0.into(), ratio * sine);
        (outward * along + axis.cross(outward) * across, in_eye | next.le(eye))
    }
}

impl Module for Vortex {
    fn kind() -> &'static str {
        "vortex"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        let (offset, in_eye) = self.carry(scope, particle.undisplaced(), particle.dt());
        particle.displace(offset);
        if self.kill_in_eye {
            particle.kill(in_eye);
        }
    }

    fn rewind(&self, scope: &Scope, particle: &mut Particle) {
        particle.displace(self.carry(scope, particle.position, -particle.dt()).0);
    }
}
