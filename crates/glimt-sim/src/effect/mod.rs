//! The document: what an effect file holds. Lengths are in metres, times in seconds and angles in
//! degrees, and y is up.

mod action;
mod assets;
mod budget;
mod color;
mod constant;
mod controller;
mod emitter;
mod field;
mod group;
mod interpolator;
mod modifier;
mod orientation;
mod particles;
mod range;
mod renderer;
mod sprites;
mod text;
mod transform;
mod zone;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use action::{Action, Align, Spawn};
pub(crate) use assets::ScaledMesh;
pub use assets::{AssetKind, Assets, WantedAsset};
pub use budget::Budget;
pub use color::{Color, ColorDraws, ColorSpace};
pub use constant::Constant;
pub use controller::Controller;
pub use emitter::{Aim, Burst, Emitter, Launch};
pub use field::VectorField;
pub use glimt_spatial::mesh::{MAX_TRIANGLES, Mesh, MeshError};
pub use group::{EventKind, Group, Parameter};
pub use interpolator::{Graph, GraphInput, Interpolator, Key};
pub use modifier::Modifier;
pub use orientation::{Facing, Front, Lock, Orientation, Up};
pub use particles::Particles;
pub use range::Range;
pub use renderer::{Blend, BuiltinSprite, Form, Renderer, Trail};
pub use sprites::SpritePicture;
pub use text::check_version;
pub use transform::{Space, Transform};
pub use zone::{FaceWeights, Normals, Shape, Zone, ZoneTest};

/// The version of the file format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// The most particles that the groups of one effect may hold together.
pub const MAX_CAPACITY: u32 = 50_000_000;

/// The most that time can be sped up by.
pub const MAX_TIME_SCALE: f64 = 100.0;

/// A particle effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, remote = "Self")]
#[schemars(!remote)]
pub struct Effect {
    /// Where editors find the schema.
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The version of the file format.
    #[schemars(range(min = 1, max = FORMAT_VERSION))]
    pub version: u32,
    /// A name for people.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// How many fixed steps make a second.
    #[schemars(range(min = 0.1, max = 100_000))]
    #[schemars(extend("x-fixed" = true))]
    pub steps_per_second: f64,
    /// How particles move in a step.
    pub integrator: Integrator,
    /// When in a step particles are born.
    pub births: BirthTiming,
    /// Places everything in the effect, relative to the instance's pose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transform: Option<Transform>,
    /// What one instance may cost. `glimt check` holds it to that.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("x-fixed" = true))]
    pub budget: Option<Budget>,
    /// An instance starts as if it had already played for this many seconds.
    #[schemars(range(min = 0, max = 3600), extend("x-fixed" = true))]
    pub prewarm: f64,
    /// How fast its time passes. At 0 it stands still.
    #[schemars(range(min = 0, max = MAX_TIME_SCALE), extend("x-fixed" = true))]
    pub time_scale: f64,
    /// Emits less far from the viewer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lod: Option<Lod>,
    /// Values that expressions can name, and that hosts set for each instance.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 256))]
    pub parameters: BTreeMap<String, Constant>,
    /// Sources of values that change over time, in any order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 256))]
    pub controllers: Vec<Controller>,
    /// The groups of particles. They step, and are drawn, in this order.
    #[schemars(length(max = 256))]
    pub groups: Vec<Group>,
    /// The expressions that stand in place of fields, by paths such as `groups/sparks/emitters/0/flow`. A file has each in
    /// its field. Here that field holds a value of its type, which is not used.
    #[serde(skip)]
    pub expressions: BTreeMap<String, String>,
    /// The meshes, fields and particles that it names. They are not part of its file.
    #[serde(skip)]
    pub assets: Assets,
}

impl Default for Effect {
    fn default() -> Self {
        Self {
            schema: None,
            version: FORMAT_VERSION,
            name: String::new(),
            steps_per_second: 60.0,
            integrator: Integrator::Exact,
            births: BirthTiming::Spread,
            transform: None,
            budget: None,
            prewarm: 0.0,
            time_scale: 1.0,
            lod: None,
            parameters: BTreeMap::new(),
            controllers: Vec::new(),
            expressions: BTreeMap::new(),
            groups: Vec::new(),
            assets: Assets::default(),
        }
    }
}

impl Effect {
    /// An effect with these groups and default settings.
    pub fn new(groups: impl IntoIterator<Item = Group>) -> Self {
        Self { groups: groups.into_iter().collect(), ..Self::default() }
    }
}

/// A level of detail: the share of their births that emitters give falls with the distance from the viewer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Lod {
    /// Up to this many metres they give all.
    #[schemars(range(min = 0))]
    pub near: f32,
    /// From this many on they give the `share`.
    #[schemars(range(min = 0))]
    pub far: f32,
    /// What is left there.
    #[schemars(range(min = 0, max = 1))]
    pub share: f32,
}

impl Default for Lod {
    fn default() -> Self {
        Self { near: 20.0, far: 100.0, share: 0.0 }
    }
}

/// How particles move in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Integrator {
    /// Exact for constant forces and drag. Forces are summed, then obstacles act, then interpolators.
    Exact,
    /// Moves at the old velocity, runs the interpolators, then applies each modifier in turn.
    Euler,
}

/// When in a step particles are born.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BirthTiming {
    /// Each at its own moment and place, along the path of whatever emits it.
    Spread,
    /// All at the end, where the emitter or parent then is.
    EndOfStep,
}
