//! The binary SPK format, version 0: SPARK's framing, and documents in that.
//!
//! A file is a header and a list of records. A record has a class name, a signature of that class's attributes, and for each
//! of those a flag and perhaps a value.

mod document;
mod reader;
mod writer;

pub use document::{Stored, is_document, read_document, write_document};
pub use reader::{Reader, Record, records};
pub use writer::Writer;

/// What every binary starts with, before its version.
pub const MAGIC: &[u8] = b"SPK";

/// What an attribute, or each element of one, holds. They are in the order of their codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the variants of a scalar")]
pub enum Base {
    Char,
    Bool,
    Int,
    Uint,
    Float,
    Vector,
    Color,
    Text,
    Ref,
}

/// The type of an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// One value.
    One(Base),
    /// A count, and so many.
    Many(Base),
}

impl Type {
    const BASES: [Base; 9] =
        [Base::Char, Base::Bool, Base::Int, Base::Uint, Base::Float, Base::Vector, Base::Color, Base::Text, Base::Ref];

    /// That of its elements.
    pub fn base(self) -> Base {
        let (Self::One(base) | Self::Many(base)) = self;
        base
    }

    fn code(self) -> u8 {
        self.base() as u8 + if let Self::Many(_) = self { 9 } else { 0 }
    }

    fn from_code(code: u8) -> Option<Self> {
        let base = |index: u8| Self::BASES.get(usize::from(index)).copied();
        if code < 9 { base(code).map(Self::One) } else { base(code - 9).map(Self::Many) }
    }
}

/// One value.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    /// A byte.
    Char(u8),
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i32),
    /// One that is not negative.
    Uint(u32),
    /// A number.
    Float(f32),
    /// Three.
    Vector([f32; 3]),
    /// Red, green, blue and opacity.
    Color([u8; 4]),
    /// Text without a zero byte.
    Text(String),
    /// The number of a record, from 1, or 0 for none.
    Ref(u32),
}

/// Jenkins's one-at-a-time hash of each attribute's type code and name.
pub fn signature<'a>(attributes: impl IntoIterator<Item = (Type, &'a str)>) -> u32 {
    let mix = |hash: u32, byte: u8| {
        let hash = hash.wrapping_add(byte.into()).wrapping_mul(1025);
        hash ^ (hash >> 6)
    };
    let hash =
        attributes.into_iter().fold(0, |hash, (ty, name)| name.bytes().fold(mix(hash, ty.code()), mix)).wrapping_mul(9);
    (hash ^ (hash >> 11)).wrapping_mul(32_769)
}
