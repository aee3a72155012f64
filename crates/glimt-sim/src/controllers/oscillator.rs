use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::expression::Value;
use crate::extend::{Control, Float, Scope, Tick, math};

/// A wave. Its `value` swings by the amplitude either way from the offset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Oscillator {
    /// Its shape.
    pub wave: Wave,
    /// Seconds for each swing there and back. A change makes no jump.
    #[schemars(range(min = 1e-6))]
    pub period: f32,
    /// Where in the wave it starts, in degrees.
    pub phase: f32,
    /// How far it swings.
    pub amplitude: f32,
    /// What it swings about.
    pub offset: f32,
}

impl Default for Oscillator {
    fn default() -> Self {
        Self { wave: Wave::Sine, period: 1.0, phase: 0.0, amplitude: 1.0, offset: 0.0 }
    }
}

/// The shape of a wave. Each is above its middle for the first half of its period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Wave {
    /// Round.
    Sine,
    /// Straight up and down.
    Triangle,
    /// At the top or at the bottom.
    Square,
    /// Straight up, and down in a jump.
    Saw,
}

impl Control for Oscillator {
    fn kind() -> &'static str {
        "oscillator"
    }

    fn run(&self, scope: &Scope, tick: &mut Tick) {
        let turns = tick.integral("turns", 1.0 / scope.number("period", self.period), Some(1.0.into()));
        let turns = turns + scope.number("phase", self.phase) / 360.0;
        let fraction = |turns: Float| turns - turns.floor();
        let swing = match self.wave {
            Wave::Sine => math::sin_cos_turns(turns).0,
            Wave::Triangle => (fraction(turns - 0.25) * 4.0 - 2.0).abs() - 1.0,
            Wave::Square => fraction(turns).lt(0.5).select(Float::from(1.0), (-1.0).into()),
            Wave::Saw => fraction(turns + 0.5) * 2.0 - 1.0,
        };
        let value = swing * scope.number("amplitude", self.amplitude) + scope.number("offset", self.offset);
        tick.output("value", Value::Number(value));
    }
}
