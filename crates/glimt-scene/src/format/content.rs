//! What a node can have.

use glam::Vec3;
use glimt_doc::{Error, Fault, unknown_name};
use glimt_sim::SolidShape;
use glimt_sim::effect::{AssetKind, Color};
use glimt_vector::Shape;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Library;
use crate::model::Clip;

fn one() -> f32 {
    1.0
}

fn unit_cube() -> [f32; 3] {
    [1.0; 3]
}

/// A shape about its node's origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Geometry {
    /// A box.
    Box {
        /// The full length of each side.
        #[serde(default = "unit_cube")]
        #[schemars(inner(range(min = 1e-6)))]
        size: [f32; 3],
    },
    /// A ball.
    Sphere {
        /// The radius.
        #[serde(default = "one")]
        #[schemars(range(min = 1e-6))]
        radius: f32,
    },
    /// A closed cylinder along y.
    Cylinder {
        /// The radius.
        #[serde(default = "one")]
        #[schemars(range(min = 1e-6))]
        radius: f32,
        /// The full height.
        #[serde(default = "one")]
        #[schemars(range(min = 1e-6))]
        height: f32,
    },
    /// The endless plane y = 0. It has no bounds.
    Plane,
    /// The triangles of a model.
    Mesh {
        /// A glTF, GLB or OBJ file, relative to the scene's file.
        file: String,
    },
}

impl Geometry {
    /// The file that it names, if any.
    pub fn file(&self) -> Option<&str> {
        if let Self::Mesh { file } = self { Some(file) } else { None }
    }

    /// Its shape, and how far that is stretched along each axis.
    pub(crate) fn resolve(&self, library: &dyn Library) -> Result<(SolidShape, Vec3), Error> {
        Ok(match *self {
            Self::Box { size } => (SolidShape::Box, Vec3::from(size) * 0.5),
            Self::Sphere { radius } => (SolidShape::Sphere, Vec3::splat(radius)),
            Self::Cylinder { radius, height } => (SolidShape::Cylinder, Vec3::new(radius, height * 0.5, radius)),
            Self::Plane => (SolidShape::Plane, Vec3::ONE),
            Self::Mesh { ref file } => {
                let mesh = library.asset(AssetKind::Mesh, file)?.mesh(file).cloned();
                (
                    SolidShape::Mesh(
                        mesh.ok_or_else(|| Error::new(Fault::Missing, "", "it is not a model").in_file(file))?,
                    ),
                    Vec3::ONE,
                )
            }
        })
    }
}

/// A shape that particles bounce off, from either side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Collider {
    /// Without it, the node's mesh.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<Geometry>,
    /// The share of its speed towards the surface that a particle gets back.
    #[schemars(range(min = 0, max = 100))]
    pub restitution: f32,
    /// The share of its speed along the surface that it loses in a bounce, or in 1/60 s of sliding.
    #[schemars(range(min = 0, max = 1))]
    pub friction: f32,
}

impl Default for Collider {
    fn default() -> Self {
        Self { shape: None, restitution: 0.5, friction: 0.1 }
    }
}

fn yes() -> bool {
    true
}

/// An instance of an effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EffectInstance {
    /// A Glimt or SPARK file relative to the scene's file, or the `id` of one of the scene's own `effects`.
    #[schemars(extend("x-refers-to" = "Effect"))]
    pub file: String,
    /// Values for this instance alone, by their paths in the effect, such as `groups/sparks/emitters/0/flow`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    #[schemars(extend("default" = {}, "maxProperties" = 1024))]
    pub overrides: Map<String, Value>,
    /// Decides its random draws. Without it, every instance has others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u32>,
    /// Its particles bounce off the scene's colliders.
    #[serde(default = "yes")]
    pub collides: bool,
}

impl EffectInstance {
    /// Of a file, as it is.
    pub fn new(file: impl Into<String>) -> Self {
        Self { file: file.into(), overrides: Map::new(), seed: None, collides: true }
    }
}

/// A source of light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Light {
    /// Where it shines.
    #[serde(flatten)]
    pub kind: LightKind,
    /// Its colour.
    pub color: Color,
    /// With 1, a white surface that faces it is white. For a point or a spot, that is at one metre.
    #[schemars(range(min = 0))]
    pub intensity: f32,
    /// Things in its way cast shadows.
    pub shadows: bool,
}

impl Default for Light {
    fn default() -> Self {
        Self { kind: LightKind::Point, color: Color::hex(0xffff_ffff), intensity: 1.0, shadows: true }
    }
}

fn down() -> [f32; 3] {
    [0.0, -1.0, 0.0]
}

fn spot_angle() -> f32 {
    30.0
}

/// Where a light shines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LightKind {
    /// From its node, in all directions.
    Point,
    /// From far away, like the sun.
    Directional {
        /// The way that the light travels, on the node's axes.
        #[serde(default = "down")]
        direction: [f32; 3],
    },
    /// From its node, in a cone.
    Spot {
        /// The cone's axis, on the node's axes.
        #[serde(default = "down")]
        direction: [f32; 3],
        /// From the axis to the edge, in degrees.
        #[serde(default = "spot_angle")]
        #[schemars(range(min = 0.1, max = 89))]
        angle: f32,
    },
}

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Camera {
    /// From the bottom of the picture to the top, in degrees.
    #[schemars(range(min = 0.01, max = 170))]
    pub field_of_view: f32,
    /// Makes it orthographic, with this many metres from the bottom of the picture to the top.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1e-9))]
    pub height: Option<f64>,
    /// The point in the world that it looks at, with y up. Without it, it looks along its node's -z.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<[f64; 3]>,
}

impl Default for Camera {
    fn default() -> Self {
        Self { field_of_view: 35.0, height: None, target: None }
    }
}

/// Lines and polygons.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Vectors {
    /// An SVG or GeoJSON file, relative to the scene's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Drawn over that, in order.
    pub shapes: Vec<Shape>,
}

/// Plays an animation of a node's model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Animation {
    /// Its name, or its index. Without it, the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clip: Option<String>,
    /// Its seconds for each of the scene's.
    pub speed: f64,
    /// Where it is when the scene starts, in its own seconds.
    pub offset: f64,
    /// It starts again at its end. Otherwise it holds its last pose.
    pub looping: bool,
}

impl Default for Animation {
    fn default() -> Self {
        Self { clip: None, speed: 1.0, offset: 0.0, looping: true }
    }
}

impl Animation {
    /// The clip that it names.
    pub(crate) fn find<'a>(&self, clips: &'a [Clip]) -> Result<&'a Clip, Error> {
        let Some(name) = &self.clip else {
            return clips
                .first()
                .ok_or_else(|| Error::new(Fault::Dangling, "", "the node has no model with an animation"));
        };
        let found = clips.iter().find(|clip| clip.name == *name).or_else(|| clips.get(name.parse::<usize>().ok()?));
        found.ok_or_else(|| {
            Error::new(Fault::Dangling, "", unknown_name("clip", name, clips.iter().map(|clip| &*clip.name)))
        })
    }

    /// Where a clip is at a time of the scene.
    pub(crate) fn seconds(&self, clip: &Clip, time: f64) -> f32 {
        let (seconds, duration) = (time * self.speed + self.offset, f64::from(clip.duration()));
        (if self.looping && duration > 0.0 { seconds.rem_euclid(duration) } else { seconds }) as f32
    }
}
