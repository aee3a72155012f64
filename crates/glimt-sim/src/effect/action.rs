//! Actions: what happens at a particle's birth, death or contact.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Launch, Range};

/// Something that a particle does once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "lists of actions are short, and a box would burden every caller")]
pub enum Action {
    /// New particles are born where it is.
    Spawn(Spawn),
    /// It dies.
    Kill,
}

/// New particles at the place of an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Spawn {
    /// The name of their group. If it comes later in the effect they appear in the same step, and
    /// otherwise in the next.
    #[schemars(extend("x-refers-to" = "Group"))]
    pub group: String,
    /// How many. A range includes both its ends.
    #[serde(default = "one")]
    pub count: Range<u32>,
    /// A second draw, which the count may not exceed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<Range<u32>>,
    /// Where they start, relative to the particle, and how fast.
    #[serde(default)]
    pub emitter: Launch,
    /// Turns the emitter.
    #[serde(default)]
    pub align: Align,
}

fn one() -> Range<u32> {
    Range::One(1)
}

impl Spawn {
    /// `count` particles in the named group.
    pub fn new(group: impl Into<String>, count: impl Into<Range<u32>>, emitter: Launch) -> Self {
        Self { group: group.into(), count: count.into(), limit: None, emitter, align: Align::None }
    }
}

/// How an emitter on a particle is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Align {
    /// Not at all.
    #[default]
    None,
    /// Its +z follows the particle's velocity.
    Velocity,
    /// Its +y is the normal of the contact. Without a contact, that is straight up.
    Normal,
}
