use glimt_doc::Fault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::{Parameter, Zone, ZoneTest};
use crate::extend::{Module, Particle, PlacedZone, Scope};

/// A push or a wind, everywhere or in a zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LinearForce {
    /// The force, or the velocity of the wind in metres a second.
    pub value: [f32; 3],
    /// What the value means.
    pub mode: ForceMode,
    /// Multiplies the effect.
    pub strength: f32,
    /// Multiplies the effect by a power of one of the particle's parameters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub factor: Option<Factor>,
    /// Where it acts. Without it, everywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Zone>,
    /// Whether it acts `inside` or `outside` the zone.
    pub test: ZoneTest,
}

impl Default for LinearForce {
    fn default() -> Self {
        Self { value: [0.0; 3], mode: ForceMode::Push, strength: 1.0, factor: None, zone: None, test: ZoneTest::Inside }
    }
}

/// What the value of a linear force means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ForceMode {
    /// A force.
    Push,
    /// A wind, whose force is in proportion to the particle's speed through it.
    Wind,
    /// A wind whose force on each axis is in proportion to the square of that speed.
    SquaredWind,
}

/// A power of a parameter. Angles count in radians.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Factor {
    /// The parameter.
    pub parameter: Parameter,
    /// The power.
    #[schemars(range(max = 3))]
    pub power: u8,
}

impl Module for LinearForce {
    fn kind() -> &'static str {
        "linear_force"
    }

    fn force(&self, scope: &Scope, particle: &mut Particle) {
        let mut rate = scope.number("strength", self.strength) * particle.inverse_mass();
        if let Some(Factor { parameter, power }) = self.factor {
            rate = (0..power).fold(rate, |rate, _| rate * particle.parameter(parameter)).clamp(-1e9, 1e9);
        }
        if !matches!(self.test, ZoneTest::Inside | ZoneTest::Outside) {
            scope.reject("test", Fault::OutOfRange, "a force acts \"inside\" or \"outside\" its zone");
        }
        if let Some(zone) = &self.zone {
            let acts = PlacedZone::new(scope, "zone", zone).holds(self.test, particle);
            rate = acts.map_or(rate, |acts| acts.select(rate, 0.0.into()));
        }
        let value = scope.placement().vector(scope.vector("value", self.value));
        match self.mode {
            ForceMode::Push => particle.accelerate(value * rate),
            ForceMode::Wind => particle.drag(rate, value),
            ForceMode::SquaredWind => {
                let gap = value - particle.velocity;
                // Any more would carry it past the wind's own velocity within the step.
                let most = 1.0 / (gap.abs().max_element() * particle.dt()).max(1e-12);
                particle.accelerate(gap.times(gap.abs()) * rate.min(most));
            }
        }
    }
}
