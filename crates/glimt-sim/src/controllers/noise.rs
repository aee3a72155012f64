use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::expression::Value;
use crate::extend::{Control, Scope, Tick, noise};

/// A smooth random wander, which differs between instances. It gives a number as `value`, and three as `vector`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Noise {
    /// About how often it turns in a second.
    pub frequency: f32,
    /// The farthest that it strays.
    pub amplitude: f32,
    /// What it wanders about.
    pub offset: f32,
}

impl Default for Noise {
    fn default() -> Self {
        Self { frequency: 1.0, amplitude: 1.0, offset: 0.0 }
    }
}

/// It repeats after this many turns, before a float would become coarse.
const REPEAT: f32 = 4096.0;

impl Control for Noise {
    fn kind() -> &'static str {
        "noise"
    }

    fn run(&self, scope: &Scope, tick: &mut Tick) {
        let turns = tick.integral("turns", scope.number("frequency", self.frequency), Some(REPEAT.into()));
        // There and back, so that the repeat makes no jump.
        let along = turns.min(REPEAT - turns);
        let wander = |label| {
            let own = noise::noise_along(along, scope.random(label) * 64.0);
            own * scope.number("amplitude", self.amplitude) + scope.number("offset", self.offset)
        };
        tick.output("value", Value::Number(wander("value")));
        tick.output("vector", Value::Vector(["x", "y", "z"].map(wander).into()));
    }
}
