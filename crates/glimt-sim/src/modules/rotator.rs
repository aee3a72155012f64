use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::Parameter;
use crate::extend::{Float, Module, Particle, Scope};

/// Turns each particle at its spin. The group's angle must be one that is only set at birth.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rotator {}

fn turn(particle: &mut Particle, seconds: Float) {
    let angle = particle.parameter(Parameter::Spin) * seconds + particle.parameter(Parameter::Angle);
    particle.set_parameter(Parameter::Angle, angle);
}

impl Module for Rotator {
    fn kind() -> &'static str {
        "rotator"
    }

    fn after(&self, _: &Scope, particle: &mut Particle) {
        turn(particle, particle.dt());
    }

    fn rewind(&self, _: &Scope, particle: &mut Particle) {
        turn(particle, -particle.dt());
    }
}
