//! A value of any type.

use glimt_kernel::expression::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Color;

/// A number, a vector, a colour or a switch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Constant {
    /// A number.
    Number(f32),
    /// Three.
    Vector([f32; 3]),
    /// A colour.
    Color(Color),
    /// True or false.
    Switch(bool),
}

impl Default for Constant {
    fn default() -> Self {
        Self::Number(0.0)
    }
}

impl Constant {
    /// Its type in expressions.
    pub fn kind(self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Vector(_) => Kind::Vector,
            Self::Color(_) => Kind::Color,
            Self::Switch(_) => Kind::Condition,
        }
    }

    /// As [`World::set`](crate::World::set) takes it.
    pub fn numbers(self) -> Vec<f32> {
        match self {
            Self::Number(number) => vec![number],
            Self::Vector(vector) => vector.into(),
            Self::Color(color) => color.to_floats().into(),
            Self::Switch(is_on) => vec![is_on.into()],
        }
    }
}
