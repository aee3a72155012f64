//! Limits on cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most that a measured run may cost. It changes nothing in how anything runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Budget {
    /// Particles alive at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub particles: Option<u32>,
    /// Milliseconds of simulation for each 1/60 s, on one thread, over the busiest second.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub milliseconds: Option<f64>,
    /// Millions of bytes that hold particles at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub megabytes: Option<f64>,
    /// How long the run is. Without it, until the effects have been at their fullest.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.01, max = 3600))]
    pub seconds: Option<f64>,
}
