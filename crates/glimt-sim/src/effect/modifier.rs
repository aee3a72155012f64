//! The entry of a module in a group.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Space, Transform, text};
use crate::extend::Module;

/// Something that acts on a group's particles.
///
/// It holds its module as data, so one that this program does not know is still saved unchanged. Make
/// one from a module with `into()`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(description = "Something that acts on a group's particles.")]
pub struct Modifier {
    /// The kind of module.
    #[serde(rename = "type")]
    pub kind: String,
    /// What hosts call it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Whether it acts. An expression can decide that for each particle.
    #[schemars(extend("x-expression" = true))]
    #[serde(default = "yes")]
    pub active: bool,
    /// Places its positions, directions and zones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub transform: Option<Transform>,
    /// What those are relative to.
    #[serde(default)]
    pub space: Space,
    /// The module's own fields.
    #[serde(flatten)]
    #[schemars(skip)]
    pub fields: Map<String, Value>,
}

fn yes() -> bool {
    true
}

impl Modifier {
    /// The module, if it is an `M`.
    pub fn module<M: Module + DeserializeOwned>(&self) -> Option<M> {
        (self.kind == M::kind()).then(|| M::deserialize(&self.fields).ok())?
    }

    /// The same in world space, so that it does not move or turn with the effect.
    #[must_use]
    pub fn in_world(self) -> Self {
        Self { space: Space::World, ..self }
    }
}

impl<M: Module + Serialize> From<M> for Modifier {
    fn from(module: M) -> Self {
        let fields = text::fields_of(&module);
        Self {
            kind: M::kind().into(),
            name: String::new(),
            active: true,
            transform: None,
            space: Space::Parent,
            fields,
        }
    }
}
