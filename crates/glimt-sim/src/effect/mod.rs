//! The document: what an effect file holds. Lengths are in metres, times in seconds and angles in
//! degrees, and y is up.

mod action;
mod assets;
mod budget;
mod color;
mod emitter;
mod group;
mod interpolator;
mod modifier;
mod orientation;
mod particles;
mod range;
mod renderer;
mod text;
mod transform;
mod zone;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use action::{Action, Align, Spawn};
pub(crate) use assets::ScaledMesh;
pub use assets::{AssetKind, Assets, WantedAsset};
pub use budget::Budget;
pub use color::{Color, ColorDraws, ColorSpace};
pub use emitter::{Aim, Burst, Emitter, Launch};
pub use glimt_spatial::mesh::{MAX_TRIANGLES, Mesh, MeshError};
pub use group::{Group, Parameter};
pub use interpolator::{Graph, GraphInput, Interpolator, Key};
pub use modifier::Modifier;
pub use orientation::{Facing, Front, Lock, Orientation, Up};
pub use particles::Particles;
pub use range::Range;
pub use renderer::{Blend, BuiltinSprite, Form, Renderer, Trail};
pub use text::check_version;
pub use transform::{Space, Transform};
pub use zone::{FaceWeights, Normals, Shape, Zone, ZoneTest};

/// The version of the file format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// The most particles that the groups of one effect may hold together.
pub const MAX_CAPACITY: u32 = 50_000_000;

/// A particle effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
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
    pub budget: Option<Budget>,
    /// The groups of particles. They step, and are drawn, in this order.
    #[schemars(length(max = 256))]
    pub groups: Vec<Group>,
    /// The meshes and particles that it names. They are not part of its file.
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
