use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::Action;
use crate::extend::{Contact, Module, Particle, Scope, Surface};

/// Bounces particles off the colliders of their scene. A scene gives one to every group that has none, so it is only
/// needed for its actions, or with `active` off to let the group pass through.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Colliders {
    /// What happens when a particle arrives at one.
    #[schemars(length(max = 32))]
    pub on_contact: Vec<Action>,
}

impl Module for Colliders {
    fn kind() -> &'static str {
        "colliders"
    }

    fn surface(&self, scope: &Scope) -> Option<Surface> {
        Some(Surface::of_colliders(scope))
    }

    fn contact(&self, scope: &Scope, particle: &mut Particle, contact: &Contact) {
        particle.act(scope, ("on_contact", &self.on_contact), contact.mask, true, &|_| contact.event);
    }
}
