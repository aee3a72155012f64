//! Groups.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Action, Color, ColorDraws, ColorSpace, Constant, Emitter, Interpolator, MAX_CAPACITY, Modifier, Range, Renderer,
    Transform,
};

/// Particles that behave and look alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-keys" = ["name"]))]
pub struct Group {
    /// What actions and hosts call it. No two groups share a name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The most particles alive at once in one instance. Further births are dropped and counted.
    #[schemars(range(max = MAX_CAPACITY))]
    pub capacity: u32,
    /// How long a particle lives, in seconds.
    #[schemars(extend("minimum" = 0))]
    pub lifetime: Range<f32>,
    /// Particles do not die of age, and stay at the start of their life for interpolators.
    pub immortal: bool,
    /// Velocity does not move the particles.
    pub still: bool,
    /// The particles move and turn with their instance, instead of staying in the world.
    pub local: bool,
    /// Half the drawn width at scale 1, in metres.
    #[schemars(range(min = 0))]
    pub radius: f32,
    /// The radius at scale 1 that zones and other particles see, in metres. Without it particles are points,
    /// unless they collide with others, which they then do at their `radius`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub collision_radius: Option<f32>,
    /// Places the group's emitters and modifiers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transform: Option<Transform>,
    /// The colour. Without it particles are white.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<Interpolator<Color>>,
    /// The space in which `color` is mixed.
    pub color_space: ColorSpace,
    /// How `color` is drawn from a range.
    pub color_draws: ColorDraws,
    /// Multiplies both radii. Without it, 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<Interpolator<f32>>,
    /// Divides friction, linear forces and random forces, and counts in collisions and mutual gravity. Without it, 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mass: Option<Interpolator<f32>>,
    /// The roll of the sprite, in degrees anticlockwise. Without it, 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub angle: Option<Interpolator<f32>>,
    /// The cell of the atlas, counted from 0 along the rows. Without it, 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<Interpolator<f32>>,
    /// Degrees a second, which a `rotator` modifier adds to the angle. Without it, 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spin: Option<Interpolator<f32>>,
    /// A CSV file of the particles that each instance starts with, relative to the effect's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub particles: Option<String>,
    /// Values of your own that each particle has, and what they are at its birth. Expressions can name them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(extend("maxProperties" = 32))]
    pub attributes: BTreeMap<String, Constant>,
    /// Where particles come from.
    #[schemars(length(max = 256))]
    pub emitters: Vec<Emitter>,
    /// What acts on them.
    #[schemars(length(max = 256))]
    pub modifiers: Vec<Modifier>,
    /// What happens when one is born.
    #[schemars(length(max = 32))]
    pub on_birth: Vec<Action>,
    /// What happens when one dies, of age or by being killed.
    #[schemars(length(max = 32))]
    pub on_death: Vec<Action>,
    /// What hosts are told of after each step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 3))]
    pub events: Vec<EventKind>,
    /// How they are drawn.
    #[schemars(extend("x-fixed" = true))]
    pub renderer: Renderer,
}

impl Default for Group {
    fn default() -> Self {
        Self {
            name: String::new(),
            capacity: 10_000,
            lifetime: Range::One(1.0),
            immortal: false,
            still: false,
            local: false,
            attributes: BTreeMap::new(),
            events: Vec::new(),
            radius: 0.05,
            collision_radius: None,
            transform: None,
            color: None,
            color_space: ColorSpace::Linear,
            color_draws: ColorDraws::Mix,
            scale: None,
            mass: None,
            angle: None,
            frame: None,
            spin: None,
            particles: None,
            emitters: Vec::new(),
            modifiers: Vec::new(),
            on_birth: Vec::new(),
            on_death: Vec::new(),
            renderer: Renderer::default(),
        }
    }
}

impl Group {
    /// The interpolator of a parameter.
    pub fn interpolator(&self, parameter: Parameter) -> Option<&Interpolator<f32>> {
        [&self.scale, &self.mass, &self.angle, &self.frame, &self.spin][parameter as usize].as_ref()
    }
}

/// Something that happens to a particle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// It is born.
    Birth,
    /// It arrives at an obstacle or a collider.
    Contact,
    /// It dies, of age or by being killed.
    Death,
}

/// A number that every particle has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Parameter {
    /// The group's `scale`.
    Scale,
    /// The group's `mass`.
    Mass,
    /// The group's `angle`.
    Angle,
    /// The group's `frame`.
    Frame,
    /// The group's `spin`.
    Spin,
}

impl Parameter {
    /// All of them, in the order in which their interpolators run.
    pub const ALL: [Self; 5] = [Self::Scale, Self::Mass, Self::Angle, Self::Frame, Self::Spin];

    /// The name of its field.
    pub fn name(self) -> &'static str {
        ["scale", "mass", "angle", "frame", "spin"][self as usize]
    }

    /// The one with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|parameter| parameter.name() == name)
    }

    /// Its value in a group that does not set it.
    pub fn default_value(self) -> f32 {
        if matches!(self, Self::Scale | Self::Mass) { 1.0 } else { 0.0 }
    }

    /// What turns a value in a file into a particle's: files have degrees, and particles radians.
    pub fn unit(self) -> f32 {
        if matches!(self, Self::Angle | Self::Spin) { 1f32.to_radians() } else { 1.0 }
    }
}
