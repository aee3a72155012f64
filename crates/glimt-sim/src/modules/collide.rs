use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extend::{Body, Module, Scope};

/// Makes particles solid spheres of their own radius and mass, which bounce off each other and pile up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Collide {
    /// The share of their closing speed that two get back. A pair has the greater of its two.
    #[schemars(range(min = 0, max = Collide::MOST_RESTITUTION))]
    pub restitution: f32,
    /// The greatest force along a contact, as a share of that across it. A pair has the greater of its two.
    #[schemars(range(min = 0, max = 10))]
    pub friction: f32,
    /// The group's particles collide with each other.
    pub within: bool,
    /// The names of other groups that they collide with. Those need no `collide` of their own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 31), extend("x-refers-to" = "Group"))]
    pub with: Vec<String>,
}

impl Collide {
    /// Above 1, every collision adds energy.
    pub const MOST_RESTITUTION: f32 = 2.0;
}

impl Default for Collide {
    fn default() -> Self {
        Self { restitution: 0.3, friction: 0.2, within: true, with: Vec::new() }
    }
}

impl Module for Collide {
    fn kind() -> &'static str {
        "collide"
    }

    fn body(&self, scope: &Scope) -> Option<Body> {
        Some(Body {
            within: self.within,
            groups: scope.groups("with", &self.with),
            restitution: scope.number("restitution", self.restitution),
            friction: scope.number("friction", self.friction),
        })
    }
}
