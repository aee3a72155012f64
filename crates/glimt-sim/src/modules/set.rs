use std::collections::BTreeMap;

use glimt_doc::path;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::Constant;
use crate::extend::{Module, Particle, Scope};

/// Changes a particle's values in every step, after it has moved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Set {
    /// The new values, which are all worked out from the old. The names are those of the group's attributes, and `position`,
    /// `velocity`, `lifetime`, `color`, `scale`, `mass`, `angle`, `frame` and `spin`.
    #[schemars(extend("maxProperties" = 64))]
    pub values: BTreeMap<String, Constant>,
}

impl Module for Set {
    fn kind() -> &'static str {
        "set"
    }

    fn after(&self, scope: &Scope, particle: &mut Particle) {
        for (name, &value) in &self.values {
            let field = path::join("values", path::escape(name));
            particle.assign((scope, &field), name, scope.value(&field, value));
        }
    }
}
