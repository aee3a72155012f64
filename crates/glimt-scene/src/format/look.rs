//! How a whole picture looks.

use glimt_sim::effect::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How light becomes a picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Look {
    /// What shows where nothing else does. It keeps its exact colour, and may be transparent.
    pub background: Color,
    /// The light that comes from all above. Every surface gets it, in shadow too.
    pub sky: Color,
    /// The same from below.
    pub ground: Color,
    /// Multiplies all light.
    #[schemars(range(min = 0, max = 1000))]
    pub exposure: f32,
    /// The share of light that is scattered into a glow.
    #[schemars(range(min = 0, max = 1))]
    pub bloom: f32,
    /// The edges of the nodes that are outlined.
    pub outline: Outline,
}

impl Default for Look {
    fn default() -> Self {
        let [background, sky, ground] = [0x0d10_18ff, 0x7c84_90ff, 0x3f3c_38ff].map(Color::hex);
        Self { background, sky, ground, exposure: 1.0, bloom: 0.14, outline: Outline::default() }
    }
}

/// Lines along silhouettes, overlaps and creases.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Outline {
    /// In pixels.
    #[schemars(range(min = 0, max = 32))]
    pub width: f32,
    /// It is shown exactly.
    pub color: Color,
    /// Surfaces that meet at more than this many degrees have a line between them.
    #[schemars(range(min = 1, max = 180))]
    pub crease_angle: f32,
}

impl Default for Outline {
    fn default() -> Self {
        Self { width: 1.5, color: Color::hex(0x0000_00ff), crease_angle: 30.0 }
    }
}
