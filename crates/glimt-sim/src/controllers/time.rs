use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::expression::Value;
use crate::extend::{Control, Scope, Tick};

/// A clock. Its `value` is in seconds. One with a period also gives `progress`, from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Time {
    /// Its seconds in each of the instance's.
    pub speed: f32,
    /// It starts again from 0 after this many of its seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1e-6))]
    pub period: Option<f32>,
}

impl Default for Time {
    fn default() -> Self {
        Self { speed: 1.0, period: None }
    }
}

impl Control for Time {
    fn kind() -> &'static str {
        "time"
    }

    fn run(&self, scope: &Scope, tick: &mut Tick) {
        let period = self.period.map(|period| scope.number("period", period));
        let seconds = tick.integral("seconds", scope.number("speed", self.speed), period);
        tick.output("value", Value::Number(seconds));
        period.into_iter().for_each(|period| tick.output("progress", Value::Number(seconds / period)));
    }
}
