//! A value that may be drawn at random.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One value, or `[a, b]` for a uniform draw between two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[schemars(rename = "Range_{T}")]
pub enum Range<T> {
    /// Always this.
    One(T),
    /// Anything between these, in either order.
    Between([T; 2]),
}

impl<T: Copy> Range<T> {
    /// The one or two values.
    pub fn values(&self) -> &[T] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Between(ends) => ends,
        }
    }

    /// Both ends, which are equal for a single value.
    pub fn ends(&self) -> [T; 2] {
        match *self {
            Self::One(value) => [value; 2],
            Self::Between(ends) => ends,
        }
    }
}

impl<T> From<T> for Range<T> {
    fn from(value: T) -> Self {
        Self::One(value)
    }
}

impl<T> From<[T; 2]> for Range<T> {
    fn from(ends: [T; 2]) -> Self {
        Self::Between(ends)
    }
}
