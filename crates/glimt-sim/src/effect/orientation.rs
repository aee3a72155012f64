//! Which way sprites are turned.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which way a particle's rectangle is turned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Facing {
    /// Parallel to the screen.
    Camera,
    /// Its top points along the velocity.
    Velocity,
    /// It stands on the ground and turns to the camera.
    Upright,
    /// It lies on the ground.
    Flat,
}

/// Where a sprite's front and its top point. Its vectors are in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Orientation {
    /// Where its front points.
    pub front: Front,
    /// The axis or the point for that.
    pub front_vector: [f32; 3],
    /// Where its top points.
    pub up: Up,
    /// The axis or the point for that.
    pub up_vector: [f32; 3],
    /// Which of the two is kept, where they are not at right angles.
    pub lock: Lock,
}

/// Where a sprite's front points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Front {
    /// Out of the screen.
    Screen,
    /// To the camera.
    Eye,
    /// Along an axis.
    Axis,
    /// To a point.
    Point,
}

/// Where a sprite's top points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Up {
    /// Up the screen.
    Screen,
    /// Along its velocity.
    Velocity,
    /// Along an axis.
    Axis,
    /// To a point.
    Point,
}

/// A direction of a sprite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lock {
    /// That of its front.
    Front,
    /// That of its top.
    Up,
}

impl Default for Orientation {
    fn default() -> Self {
        Self {
            front: Front::Screen,
            front_vector: [0.0, 0.0, 1.0],
            up: Up::Screen,
            up_vector: [0.0, 1.0, 0.0],
            lock: Lock::Front,
        }
    }
}

impl From<Facing> for Orientation {
    fn from(facing: Facing) -> Self {
        let plain = Self::default();
        match facing {
            Facing::Camera => plain,
            Facing::Velocity => Self { front: Front::Eye, up: Up::Velocity, ..plain },
            Facing::Upright => Self { front: Front::Eye, up: Up::Axis, lock: Lock::Up, ..plain },
            Facing::Flat => Self {
                front: Front::Axis,
                front_vector: [0.0, 1.0, 0.0],
                up: Up::Axis,
                up_vector: [0.0, 0.0, -1.0],
                ..plain
            },
        }
    }
}
