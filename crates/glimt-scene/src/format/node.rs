//! Nodes.

use glimt_sim::effect::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Animation, Camera, Collider, EffectInstance, Geometry, Light, Vectors};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn is_true(value: &bool) -> bool {
    *value
}

/// A place in the scene, and whatever is there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("x-keys" = ["id", "name"], "x-kinds" = true))]
pub struct Node {
    /// What people and references call it. Nodes that nothing refers to may share a name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// What references can call it instead, whatever its name.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// In its parent's metres.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("default" = [0, 0, 0]))]
    pub position: [f64; 3],
    /// In degrees about x, then y, then z.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("default" = [0, 0, 0]))]
    pub rotation: [f32; 3],
    /// One factor, or one for each axis.
    #[serde(skip_serializing_if = "is_default")]
    #[schemars(extend("default" = 1))]
    pub scale: Scale,
    /// Without this, neither it nor anything under it is drawn. Effects run on, and colliders still collide.
    #[serde(skip_serializing_if = "is_true")]
    #[schemars(extend("default" = true))]
    pub visible: bool,
    /// That of its mesh, and of those under it that have none of their own or of their model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<Material>,
    /// Whether it casts shadows. Without it, as its parent does, and at the top it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub casts_shadows: Option<bool>,
    /// Whether shadows fall on it. Without it, as on its parent, and at the top they do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receives_shadows: Option<bool>,
    /// Whether its edges are outlined. Without it, as its parent's are, and at the top they are not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outline: Option<bool>,
    /// A shape that is drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<Geometry>,
    /// An animation of that, if it is a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub animation: Option<Animation>,
    /// A light.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub light: Option<Light>,
    /// A camera. The first that is visible is the scene's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub camera: Option<Camera>,
    /// A running effect, which follows the node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<EffectInstance>,
    /// A shape that the particles of the scene's effects bounce off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub collider: Option<Collider>,
    /// Lines and polygons in the node's x and y.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vectors: Option<Vectors>,
    /// An application's own data, by the name of its type. What a program does not know, it keeps as it is.
    #[serde(skip_serializing_if = "Map::is_empty")]
    #[schemars(extend("x-kinds" = true, "default" = {}))]
    pub components: Map<String, Value>,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            id: String::new(),
            position: [0.0; 3],
            rotation: [0.0; 3],
            scale: Scale::default(),
            visible: true,
            material: None,
            casts_shadows: None,
            receives_shadows: None,
            outline: None,
            mesh: None,
            animation: None,
            light: None,
            camera: None,
            effect: None,
            collider: None,
            vectors: None,
            components: Map::new(),
        }
    }
}

impl Node {
    /// With a name and nothing else.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

/// How much larger a node is than its parent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Scale {
    /// Alike on all axes.
    Even(f32),
    /// Along x, y and z.
    Axes([f32; 3]),
}

impl Default for Scale {
    fn default() -> Self {
        Self::Even(1.0)
    }
}

impl Scale {
    /// Along x, y and z.
    pub fn axes(self) -> [f32; 3] {
        match self {
            Self::Even(factor) => [factor; 3],
            Self::Axes(factors) => factors,
        }
    }
}

/// What a surface is like.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Material {
    /// Its base colour, and its opacity.
    pub color: Color,
    /// 1 for metal, and 0 for anything else.
    #[schemars(range(min = 0, max = 1))]
    pub metallic: f32,
    /// From 0 for a mirror to 1 for chalk.
    #[schemars(range(min = 0, max = 1))]
    pub roughness: f32,
    /// It shines by itself, this many times as bright as its colour.
    #[schemars(range(min = 0, max = 1000))]
    pub glow: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self { color: Color::hex(0x8a8f_99ff), metallic: 0.0, roughness: 0.6, glow: 0.0 }
    }
}
