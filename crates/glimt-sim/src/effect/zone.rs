//! Zones: shapes that particles start in, bounce off or are tested against.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Space;
use super::emitter::up;

/// A shape and its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Zone {
    /// The shape.
    #[serde(flatten)]
    pub shape: Shape,
    /// Its centre, in metres.
    pub position: [f32; 3],
    /// In degrees about x, then y, then z.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 3]>,
    /// What it is relative to.
    pub space: Space,
    /// Which way its normals point.
    pub normals: Normals,
    /// Particles that start in its volume keep this many of their collision radii from its surface.
    #[schemars(extend("x-fixed" = true))]
    pub emit_margin: f32,
    /// It counts as larger by this many of a particle's collision radii in the test `inside`, and as
    /// smaller in `outside`.
    #[schemars(extend("x-fixed" = true))]
    pub test_margin: f32,
}

impl Default for Zone {
    fn default() -> Self {
        Self::new(Shape::Point, [0.0; 3])
    }
}

impl Zone {
    /// A shape centred on `position`.
    pub fn new(shape: Shape, position: [f32; 3]) -> Self {
        Self {
            shape,
            position,
            rotation: None,
            space: Space::Parent,
            normals: Normals::Outward,
            emit_margin: 0.0,
            test_margin: 0.0,
        }
    }

    /// The plane y = 0.
    pub fn ground() -> Self {
        Self::new(Shape::Plane { normal: up() }, [0.0; 3])
    }
}

fn one() -> f32 {
    1.0
}

fn unit_cube() -> [f32; 3] {
    [1.0; 3]
}

fn yes() -> bool {
    true
}

/// The shape of a zone. Lengths are in metres.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Shape {
    /// A point. It contains nothing and is never crossed.
    Point,
    /// A ball.
    Sphere {
        /// The radius.
        #[serde(default = "one")]
        #[schemars(range(min = 0))]
        radius: f32,
    },
    /// An endless plane. It contains what is behind it, and particles start at its position.
    Plane {
        /// Points out of its front.
        #[serde(default = "up")]
        normal: [f32; 3],
    },
    /// A flat ring or disc. It contains nothing.
    Ring {
        /// Points out of its front.
        #[serde(default = "up")]
        normal: [f32; 3],
        /// The outer radius.
        #[serde(default = "one")]
        #[schemars(range(min = 0))]
        radius: f32,
        /// The radius of the hole.
        #[serde(default)]
        #[schemars(range(min = 0))]
        inner_radius: f32,
    },
    /// A box.
    Box {
        /// The full length of each side.
        #[serde(default = "unit_cube")]
        #[schemars(inner(range(min = 0)))]
        size: [f32; 3],
        /// How particles that start on its surface are shared among the faces.
        #[serde(default)]
        face_weights: FaceWeights,
    },
    /// A closed cylinder.
    Cylinder {
        /// The direction of its height.
        #[serde(default = "up")]
        axis: [f32; 3],
        /// The radius.
        #[serde(default = "one")]
        #[schemars(range(min = 0))]
        radius: f32,
        /// The full height.
        #[serde(default = "one")]
        #[schemars(range(min = 0))]
        height: f32,
        /// Particles that start on its surface use the caps as well as the wall.
        #[serde(default = "yes")]
        caps: bool,
        /// Takes the place of `test_margin` at the caps.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schemars(extend("x-fixed" = true))]
        cap_margin: Option<f32>,
    },
    /// A closed cone, or one with its tip cut off.
    Cone {
        /// From its base to its tip.
        #[serde(default = "up")]
        axis: [f32; 3],
        /// That of its base.
        #[serde(default = "one")]
        #[schemars(range(min = 0))]
        radius: f32,
        /// That at its other end.
        #[serde(default)]
        #[schemars(range(min = 0))]
        tip_radius: f32,
        /// The full height, half of which is on either side of its position.
        #[serde(default = "one")]
        #[schemars(range(min = 0))]
        height: f32,
        /// Particles that start on its surface use its flat ends as well as the wall.
        #[serde(default = "yes")]
        caps: bool,
    },
    /// A straight line. It contains nothing, and only particles with a radius can hit it.
    Line {
        /// One end, from the zone's position.
        #[serde(default)]
        from: [f32; 3],
        /// The other.
        #[serde(default = "up")]
        to: [f32; 3],
    },
    /// The triangles of a model. Only a closed one contains anything.
    Mesh {
        /// A glTF, GLB or OBJ file relative to the effect's file, or the name of a mesh that the host adds.
        file: String,
        /// Stretches it along its own axes.
        #[serde(default = "unit_cube")]
        #[schemars(inner(range(min = 1e-6, max = 1e6)))]
        #[schemars(extend("x-fixed" = true))]
        scale: [f32; 3],
    },
}

/// How particles are shared among the faces of a box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FaceWeights {
    /// By area, so that they are evenly spread.
    #[default]
    Area,
    /// A sixth each.
    Equal,
}

/// Which way a zone's normals point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Normals {
    /// Out of the zone, or out of its front.
    Outward,
    /// The opposite.
    Inward,
    /// Towards the side of the surface that the particle is on.
    Facing,
}

/// A question about a particle and a zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ZoneTest {
    /// It is in the zone.
    Inside,
    /// It is not in the zone.
    Outside,
    /// It meets the surface during the step, from either side.
    Cross,
    /// It meets the surface from outside.
    Enter,
    /// It meets the surface from inside.
    Leave,
}
