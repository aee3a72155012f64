//! Where things are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Scales, turns and then moves what is inside.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Transform {
    /// In metres.
    pub position: [f32; 3],
    /// In degrees about x, then y, then z.
    pub rotation: [f32; 3],
    /// Multiplies lengths, speeds and forces.
    #[schemars(range(min = 1e-4, max = 1e4))]
    pub scale: f32,
}

impl Default for Transform {
    fn default() -> Self {
        Self { position: [0.0; 3], rotation: [0.0; 3], scale: 1.0 }
    }
}

/// What positions and directions are relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// Whatever holds it, and so in the end the instance's pose.
    #[default]
    Parent,
    /// The world, whatever its parents do.
    World,
}
