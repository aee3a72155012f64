//! Colours.

use std::borrow::Cow;

use glimt_kernel::Float;
use glimt_kernel::expression::hex_color;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::lower::color::srgb_to_linear;

/// Red, green and blue in sRGB, and straight opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(pub [u8; 4]);

impl Color {
    /// From `0xRRGGBBAA`.
    pub const fn hex(rgba: u32) -> Self {
        Self(rgba.to_be_bytes())
    }

    /// Each channel from 0 to 1.
    pub fn to_floats(self) -> [f32; 4] {
        self.0.map(|channel| f32::from(channel) / 255.0)
    }

    /// The same in linear light.
    pub fn to_linear(self) -> [f32; 4] {
        let [r, g, b, a] = self.to_floats();
        let [r, g, b] = [r, g, b].map(|channel| f32::from_bits(srgb_to_linear(Float(channel.to_bits())).0));
        [r, g, b, a]
    }
}

impl TryFrom<String> for Color {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.strip_prefix('#').and_then(hex_color).map(Self).ok_or("a colour is #rrggbb or #rrggbbaa")
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        format!("#{:08x}", u32::from_be_bytes(color.0))
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "An sRGB colour: #rrggbb, or #rrggbbaa with opacity. #rgb and #rgba are short for those.",
            "type": "string",
            "format": "color",
            "pattern": "^#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$",
        })
    }
}

/// The space in which colours are mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColorSpace {
    /// As light mixes.
    Linear,
    /// On the encoded numbers, which is darker midway.
    Srgb,
}

/// How a colour is drawn from between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ColorDraws {
    /// One draw picks a mix of the two.
    Mix,
    /// Each channel has a draw of its own, except in a graph.
    PerChannel,
}
