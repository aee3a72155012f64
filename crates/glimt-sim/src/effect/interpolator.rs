//! Values that differ between particles or change over their lives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Parameter, Range};

/// A constant, a random draw, a straight line over the particle's life, or a graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Interpolator_{T}")]
pub enum Interpolator<T> {
    /// Set at birth, and then left to modifiers. One expression that names anything is worked out in every step.
    Fixed(Range<T>),
    /// A straight line over the particle's life.
    Linear {
        /// At birth.
        from: Range<T>,
        /// At death. It has a draw of its own.
        to: Range<T>,
    },
    /// Lines or curves between keys.
    Graph(Graph<T>),
}

impl<T> Interpolator<T> {
    /// The same for every particle.
    pub fn constant(value: T) -> Self {
        Self::Fixed(Range::One(value))
    }

    /// Drawn at birth from between two values.
    pub fn random(a: T, b: T) -> Self {
        Self::Fixed(Range::Between([a, b]))
    }

    /// From one value at birth to another at death.
    pub fn linear(from: T, to: T) -> Self {
        Self::Linear { from: Range::One(from), to: Range::One(to) }
    }
}

/// Lines or curves between keys, level before the first and after the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Graph_{T}")]
pub struct Graph<T> {
    /// In rising order of `at`.
    #[schemars(length(min = 1, max = 256))]
    pub keys: Vec<Key<T>>,
    /// What `at` measures.
    #[serde(default)]
    pub input: GraphInput,
    /// Curves through the keys, which never overshoot them, in place of straight lines.
    #[serde(default)]
    pub smooth: bool,
    /// Repeats the stretch from the first key to the last.
    #[serde(default)]
    pub looping: bool,
    /// Each particle adds up to this much, either way, to its input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset_variation: Option<f32>,
    /// Each particle then multiplies its input by 1 plus up to this much, either way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_variation: Option<f32>,
}

impl<T> Graph<T> {
    /// A graph over the particle's life, from pairs of `at` and `value`.
    pub fn new(keys: impl IntoIterator<Item = (f32, T)>) -> Self {
        Self {
            keys: keys.into_iter().map(|(at, value)| Key { at, value: Range::One(value) }).collect(),
            input: GraphInput::Life,
            smooth: false,
            looping: false,
            offset_variation: None,
            scale_variation: None,
        }
    }
}

/// A point of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Key_{T}")]
pub struct Key<T> {
    /// The input.
    pub at: f32,
    /// The value there. A particle keeps the same place within the ranges of all keys.
    pub value: Range<T>,
}

/// What a graph is a function of: one of these, or any expression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(extend("x-expression" = true))]
pub enum GraphInput {
    /// 0 at birth and 1 at death.
    #[default]
    Life,
    /// Seconds since birth.
    Age,
    /// Metres a second.
    Speed,
    /// The square of the speed.
    SpeedSquared,
    /// The particle's scale.
    Scale,
    /// The particle's mass.
    Mass,
    /// The particle's angle, in degrees.
    Angle,
    /// The particle's frame.
    Frame,
    /// The particle's spin, in degrees a second.
    Spin,
}

impl GraphInput {
    const PARAMETERS: [Self; 5] = [Self::Scale, Self::Mass, Self::Angle, Self::Frame, Self::Spin];

    /// The parameter that this is, if any.
    pub fn parameter(self) -> Option<Parameter> {
        Self::PARAMETERS.iter().position(|&input| input == self).map(|index| Parameter::ALL[index])
    }
}

impl From<Parameter> for GraphInput {
    fn from(parameter: Parameter) -> Self {
        Self::PARAMETERS[parameter as usize]
    }
}
