use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::effect::Action;
use crate::extend::{Float, Module, Particle, Scope};

/// Takes actions when a condition comes true for a particle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trigger {
    /// A condition, such as `velocity.y < 0`. It is tested at the end of each step.
    #[schemars(extend("x-expression" = true))]
    pub when: bool,
    /// How often it can fire.
    #[serde(default)]
    pub repeat: Repeat,
    /// What happens then.
    #[schemars(length(max = 32))]
    pub actions: Vec<Action>,
}

/// How often a trigger fires for one particle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    /// The first time that the condition holds.
    Once,
    /// Whenever it holds, and did not in the step before.
    #[default]
    EachTime,
    /// In every step that it holds.
    EachStep,
}

impl Module for Trigger {
    fn kind() -> &'static str {
        "trigger"
    }

    fn after(&self, scope: &Scope, particle: &mut Particle) {
        let holds = scope.condition("when").unwrap_or(self.when.into());
        let mut fires = holds;
        if self.repeat != Repeat::EachStep {
            let held = particle.attribute(scope, "held").gt(0.0);
            let is_spent = if self.repeat == Repeat::Once { holds | held } else { holds };
            particle.set_attribute(scope, "held", is_spent.select(Float::from(1.0), 0.0.into()));
            fires = holds & !held;
        }
        particle.act(scope, ("actions", &self.actions), fires, self.repeat != Repeat::Once, &|particle| {
            particle.event_now()
        });
    }
}
