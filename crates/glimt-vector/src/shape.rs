//! What a layer holds.

use glimt_sim::effect::Color;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The most lengths in a pattern of dashes.
pub const MOST_DASHES: usize = 32;

/// A line or a polygon. With neither a stroke nor a fill, it has the default stroke.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "VectorShape")]
pub struct Shape {
    /// As x and y. One alone is a dot, unless the cap is `butt`.
    pub points: Vec<[f64; 2]>,
    /// Further paths: holes where they lie inside, and islands where they do not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub holes: Vec<Vec<[f64; 2]>>,
    /// The stroke goes back from each path's last point to its first. A path that ends where it starts is closed anyway.
    pub closed: bool,
    /// What is drawn inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill: Option<Fill>,
    /// What is drawn along it, over the fill.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stroke: Option<Stroke>,
}

impl Shape {
    /// An open line. A point that is not finite leaves a gap.
    pub fn line(points: impl Into<Vec<[f64; 2]>>, stroke: Stroke) -> Self {
        Self { points: points.into(), stroke: Some(stroke), ..Self::default() }
    }

    /// A filled polygon.
    pub fn polygon(points: impl Into<Vec<[f64; 2]>>, color: Color) -> Self {
        Self { points: points.into(), closed: true, fill: Some(Fill { color, ..Fill::default() }), ..Self::default() }
    }

    /// Its points, and then each hole's.
    pub fn paths(&self) -> impl Iterator<Item = &[[f64; 2]]> {
        [&self.points].into_iter().chain(&self.holes).map(Vec::as_slice)
    }

    /// The stroke that it is drawn with.
    pub(crate) fn pen(&self) -> Option<&Stroke> {
        static PLAIN: Stroke = Stroke::pixels(1.0, Color::hex(0xffff_ffff));
        self.stroke.as_ref().or(self.fill.is_none().then_some(&PLAIN))
    }
}

/// The inside of a polygon.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fill {
    /// Its colour.
    pub color: Color,
    /// What counts as inside.
    pub rule: FillRule,
}

impl Default for Fill {
    fn default() -> Self {
        Self { color: Color::hex(0x8a8f_99ff), rule: FillRule::EvenOdd }
    }
}

/// What counts as inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FillRule {
    /// What an odd number of loops go round.
    EvenOdd,
    /// What more go round one way than the other.
    NonZero,
}

/// How a line is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Stroke {
    /// Its colour.
    pub color: Color,
    /// From side to side.
    #[schemars(range(min = 0))]
    pub width: f32,
    /// Those of the width and the dashes.
    pub units: Units,
    /// The outside of its bends.
    pub join: Join,
    /// A miter that would be longer than this many widths is a bevel.
    #[schemars(range(min = 1, max = 100))]
    pub miter_limit: f32,
    /// Its ends, and those of its dashes.
    pub cap: Cap,
    /// The lengths of dashes and gaps in turn. An odd number are gone through twice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MOST_DASHES), inner(range(min = 0)), extend("default" = []))]
    pub dashes: Vec<f32>,
    /// How far into those it starts.
    pub dash_offset: f32,
}

impl Stroke {
    /// A plain one, as wide at any zoom.
    pub const fn pixels(width: f32, color: Color) -> Self {
        let (units, join, cap) = (Units::Pixels, Join::Round, Cap::Round);
        Self { color, width, units, join, miter_limit: 4.0, cap, dashes: Vec::new(), dash_offset: 0.0 }
    }

    /// A plain one that lies in its layer.
    pub fn metres(width: f32, color: Color) -> Self {
        Self { units: Units::Metres, ..Self::pixels(width, color) }
    }

    /// How far from its points it can reach, in its units.
    pub(crate) fn reach(&self) -> f64 {
        let corner = if self.cap == Cap::Square { 1.5 } else { 1.0 };
        f64::from(self.width * 0.5 * if self.join == Join::Miter { self.miter_limit.max(corner) } else { corner })
    }

    pub(crate) fn is_dashed(&self) -> bool {
        self.dashes.iter().all(|length| *length >= 0.0) && self.dashes.iter().sum::<f32>().is_normal()
    }
}

impl Default for Stroke {
    fn default() -> Self {
        Self::pixels(1.0, Color::hex(0xffff_ffff))
    }
}

/// What a width is measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Units {
    /// Those of the picture.
    Pixels,
    /// Those of the layer.
    Metres,
}

/// The outside of a bend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Join {
    /// An arc.
    Round,
    /// A point.
    Miter,
    /// Cut off straight.
    Bevel,
}

/// The end of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cap {
    /// Half a disc.
    Round,
    /// It stops at its last point.
    Butt,
    /// It goes on for half its width.
    Square,
}
