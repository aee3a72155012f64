//! Controllers that only pass values on.

use glimt_doc::Fault;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::Constant;
use crate::extend::expression::Value;
use crate::extend::{Control, Scope, Tick, Vec3};

/// Makes a vector of three numbers as `value`, and a `color` of four.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Compose {
    /// The first number, or red.
    pub x: f32,
    /// The second, or green.
    pub y: f32,
    /// The third, or blue.
    pub z: f32,
    /// The opacity.
    pub a: f32,
}

impl Default for Compose {
    fn default() -> Self {
        Self { x: 0.0, y: 0.0, z: 0.0, a: 1.0 }
    }
}

impl Control for Compose {
    fn kind() -> &'static str {
        "compose"
    }

    fn run(&self, scope: &Scope, tick: &mut Tick) {
        let [x, y, z, a] = [("x", self.x), ("y", self.y), ("z", self.z), ("a", self.a)]
            .map(|(field, value)| scope.number(field, value));
        tick.output("value", Value::Vector(Vec3::new(x, y, z)));
        tick.output("color", Value::Color([x, y, z, a]));
    }
}

/// Takes a vector apart into `x`, `y` and `z`, or a colour into `r`, `g`, `b` and `a`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Split {
    /// A vector or a colour.
    pub value: Constant,
}

impl Control for Split {
    fn kind() -> &'static str {
        "split"
    }

    fn run(&self, scope: &Scope, tick: &mut Tick) {
        let value = scope.value("value", self.value);
        let names: &[_] = match value {
            Value::Vector(_) => &["x", "y", "z"],
            Value::Color(_) => &["r", "g", "b", "a"],
            _ => {
                let message = format!("expected a vector or a colour, found {}", value.kind().in_words());
                return scope.reject("value", Fault::WrongType, message);
            }
        };
        names.iter().zip(value.parts()).for_each(|(name, part)| tick.output(name, Value::Number(part)));
    }
}

/// Gives a name to an expression, so that several fields can share it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Expression {
    /// Of any type.
    pub value: Constant,
}

impl Control for Expression {
    fn kind() -> &'static str {
        "expression"
    }

    fn run(&self, scope: &Scope, tick: &mut Tick) {
        tick.output("value", scope.value("value", self.value));
    }
}
