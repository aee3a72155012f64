//! The entry of a controller in an effect.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::text;
use crate::extend::Control;

/// A source of values that change over time. Expressions use its first output by its `name`, and any as `name.output`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Controller {
    /// The kind of controller.
    #[serde(rename = "type")]
    pub kind: String,
    /// What expressions call it.
    pub name: String,
    /// The fields of its kind.
    #[serde(flatten)]
    #[schemars(skip)]
    pub fields: Map<String, Value>,
}

impl Controller {
    /// Gives a controller its name.
    pub fn new<C: Control + Serialize>(name: impl Into<String>, control: C) -> Self {
        Self { kind: C::kind().into(), name: name.into(), fields: text::fields_of(&control) }
    }

    /// Its fields, if it is a `C`.
    pub fn control<C: Control + DeserializeOwned>(&self) -> Option<C> {
        (self.kind == C::kind()).then(|| C::deserialize(&self.fields).ok())?
    }
}
