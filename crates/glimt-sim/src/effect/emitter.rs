//! Emitters: when particles are born, where, and how fast.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Range, Space, Transform, Zone};

/// A source of particles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Emitter {
    /// What hosts call it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Whether it emits.
    #[schemars(extend("x-expression" = true))]
    pub active: bool,
    /// Births a second, besides the bursts.
    #[schemars(range(min = 0))]
    pub flow: f32,
    /// Births for each metre that it travels, besides the flow.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub per_metre: Option<f32>,
    /// Seconds before it starts.
    #[schemars(range(min = 0), extend("x-fixed" = true))]
    pub delay: f64,
    /// For how many seconds it then emits. Without it there is no end.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.001), extend("x-fixed" = true))]
    pub duration: Option<f64>,
    /// After its `duration` and a `pause` it starts again, bursts and all.
    pub looping: bool,
    /// Seconds between loops.
    #[schemars(range(min = 0), extend("x-fixed" = true))]
    pub pause: f64,
    /// Many births at once.
    #[schemars(length(max = 64))]
    pub bursts: Vec<Burst>,
    /// How many it emits in all, dropped births included. Without it there is no end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tank: Option<Range<u32>>,
    /// The flow's first birth comes at a random moment within its period, instead of at once.
    pub random_start: bool,
    /// Names of other groups that it emits into as well, from the same tank.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 256))]
    #[schemars(extend("x-refers-to" = "Group"))]
    pub also_feeds: Vec<String>,
    /// Where particles start, and how fast.
    #[serde(flatten)]
    pub launch: Launch,
}

impl Default for Emitter {
    fn default() -> Self {
        Self {
            name: String::new(),
            active: true,
            flow: 0.0,
            per_metre: None,
            delay: 0.0,
            duration: None,
            looping: false,
            pause: 0.0,
            bursts: Vec::new(),
            tank: None,
            random_start: false,
            also_feeds: Vec::new(),
            launch: Launch::default(),
        }
    }
}

impl Emitter {
    /// Emits `flow` particles a second.
    pub fn flowing(flow: f32, launch: Launch) -> Self {
        Self { flow, launch, ..Self::default() }
    }

    /// The seconds from the start of one loop to that of the next, if it loops.
    pub fn period(&self) -> Option<f64> {
        self.duration.filter(|_| self.looping).map(|duration| duration + self.pause)
    }

    /// Emits `count` particles at the start.
    pub fn burst(count: u32, launch: Launch) -> Self {
        Self { bursts: vec![Burst { count: count.into(), ..Burst::default() }], launch, ..Self::default() }
    }
}

/// Many births at once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Burst {
    /// How many. A range includes both its ends.
    pub count: Range<u32>,
    /// Seconds from the start of the emitter, or of its loop.
    #[schemars(range(min = 0))]
    #[schemars(extend("x-fixed" = true))]
    pub time: f64,
    /// Seconds between repeats. Without it the burst comes once.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.001))]
    #[schemars(extend("x-fixed" = true))]
    pub interval: Option<f64>,
    /// How often it comes in all, given an interval. Without it there is no end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
}

impl Default for Burst {
    fn default() -> Self {
        Self { count: Range::One(1), time: 0.0, interval: None, times: None }
    }
}

/// Where particles start, and how fast.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Launch {
    /// Their direction.
    #[serde(flatten)]
    pub aim: Aim,
    /// Metres a second.
    pub speed: Range<f32>,
    /// A velocity that all get besides, in metres a second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<[f32; 3]>,
    /// Where they start.
    pub zone: Zone,
    /// They start on the zone's surface instead of in its volume.
    pub surface: bool,
    /// The share of the emitter's or parent's own velocity that they get.
    pub inherit_velocity: f32,
    /// Their colour is multiplied by the one that their parent had.
    pub inherit_color: bool,
    /// The speed is divided by the particle's mass.
    pub divide_by_mass: bool,
    /// Places the zone and the direction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transform: Option<Transform>,
    /// What they are relative to. An emitter on a particle is always at that particle, so there this
    /// only decides its axes and scale.
    pub space: Space,
}

impl Default for Launch {
    fn default() -> Self {
        Self {
            aim: Aim::Static,
            speed: Range::One(1.0),
            drift: None,
            zone: Zone::default(),
            surface: false,
            inherit_velocity: 0.0,
            inherit_color: false,
            divide_by_mass: false,
            transform: None,
            space: Space::Parent,
        }
    }
}

impl Launch {
    /// From the origin.
    pub fn new(aim: Aim, speed: impl Into<Range<f32>>) -> Self {
        Self { aim, speed: speed.into(), ..Self::default() }
    }

    /// The same from another zone.
    #[must_use]
    pub fn from_zone(self, zone: Zone) -> Self {
        Self { zone, ..self }
    }
}

pub(super) fn up() -> [f32; 3] {
    [0.0, 1.0, 0.0]
}

fn narrow() -> [f32; 2] {
    [0.0, 30.0]
}

/// The direction in which particles start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Aim {
    /// At rest.
    Static,
    /// In all directions alike.
    Random,
    /// In one direction.
    Straight {
        /// Of any length but 0.
        #[serde(default = "up")]
        direction: [f32; 3],
    },
    /// Evenly within a cone, or between two.
    Spheric {
        /// The cone's axis, of any length but 0.
        #[serde(default = "up")]
        direction: [f32; 3],
        /// The least and greatest angle from the axis, in degrees.
        #[serde(default = "narrow")]
        #[schemars(inner(range(min = 0, max = 180)))]
        angles: [f32; 2],
    },
    /// Round an axis through the centre of the zone, anticlockwise as seen from its tip.
    Orbit {
        /// Of any length but 0.
        #[serde(default = "up")]
        axis: [f32; 3],
        /// The speed is multiplied by the distance from the axis to this power: 1 turns like a wheel, and -0.5
        /// circles a point mass.
        #[serde(default)]
        #[schemars(range(min = -3, max = 3))]
        power: f32,
    },
    /// Along a zone's normal.
    Normal {
        /// The zone that gives the normal. Without it, the one that they start in.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        normal_zone: Option<Zone>,
        /// Against the normal instead.
        #[serde(default)]
        inverted: bool,
    },
}
