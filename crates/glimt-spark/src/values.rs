//! The text of SPARK's scalar types.

use glam::DVec3;
use glimt_doc::spk::Scalar;
use glimt_sim::effect::{Color, Range};

pub(crate) trait FromText: Sized {
    const EXPECTED: &str;

    fn from_text(text: &str) -> Option<Self>;
}

impl FromText for bool {
    const EXPECTED: &str = "true or false";

    fn from_text(text: &str) -> Option<Self> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }
}

impl FromText for i64 {
    const EXPECTED: &str = "a whole number";

    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl FromText for u32 {
    const EXPECTED: &str = "a whole number from 0 to 4294967295";

    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok()
    }
}

impl FromText for f32 {
    const EXPECTED: &str = "a finite number with a decimal point";

    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok().filter(|number: &f32| number.is_finite())
    }
}

impl FromText for DVec3 {
    const EXPECTED: &str = "a vector such as (0,1.5,0)";

    fn from_text(text: &str) -> Option<Self> {
        let parts = text.strip_prefix('(')?.strip_suffix(')')?.split(',');
        let parts: Vec<_> = parts.map(|part| f32::from_text(part.trim()).map(f64::from)).collect::<Option<_>>()?;
        parts.try_into().ok().map(Self::from_array)
    }
}

impl FromText for Color {
    const EXPECTED: &str = "a colour such as 0xff8000ff";

    /// SPARK drops leading zeros, so the digits are a number and not a string of channels.
    fn from_text(text: &str) -> Option<Self> {
        u32::from_str_radix(text.to_ascii_lowercase().trim_start_matches("0x"), 16).ok().map(Self::hex)
    }
}

/// As dialect 1 has it, but with every digit that a float needs.
pub(crate) fn spelt(scalar: &Scalar) -> String {
    let float = |number: f32| format!("{number:?}").trim_end_matches(".0").to_owned();
    match *scalar {
        Scalar::Char(byte) => byte.to_string(),
        Scalar::Bool(flag) => flag.to_string(),
        Scalar::Int(whole) => whole.to_string(),
        Scalar::Uint(whole) | Scalar::Ref(whole) => whole.to_string(),
        Scalar::Float(number) => float(number),
        Scalar::Vector(parts) => format!("({})", parts.map(float).join(",")),
        Scalar::Color(channels) => format!("{:#010x}", u32::from_be_bytes(channels)),
        Scalar::Text(ref text) => text.clone(),
    }
}

/// A single value where both ends are equal, which spares a random draw.
pub(crate) fn range<T: PartialEq + Copy>([a, b]: [T; 2]) -> Range<T> {
    if a == b { Range::One(a) } else { Range::Between([a, b]) }
}

pub(crate) fn floats(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().to_array()
}
