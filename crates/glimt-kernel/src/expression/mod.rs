//! Formulas that users type, lowered to the same IR as code in Rust.
//!
//! ```
//! use glimt_kernel::expression::{Expression, Names, Value};
//!
//! struct Lengths;
//!
//! impl Names for Lengths {
//!     fn value(&self, name: &str) -> Option<Value> {
//!         (name == "side").then(|| Value::Number(3.0.into()))
//!     }
//!
//!     fn known(&self) -> Vec<String> {
//!         vec!["side".into()]
//!     }
//! }
//!
//! let expression = Expression::parse("length([side, 4, 0])")?;
//! let (_, bits) = glimt_kernel::trace(|| expression.number(&Lengths).map(|value| value.0.constant_bits()));
//! assert_eq!(bits?, Some(5f32.to_bits()));
//! # Ok::<(), glimt_kernel::expression::Mistake>(())
//! ```

mod evaluate;
mod functions;
mod parse;
mod tokens;

pub use evaluate::CONSTANTS;
pub(crate) use functions::UNITS;
pub use tokens::hex_color;

use crate::{Float, Mask, Vec3};

/// The most characters in an expression.
pub const MAX_LEN: usize = 4096;

/// How deep its operations may nest.
pub const MAX_DEPTH: usize = 100;

/// What is wrong with an expression, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}, at character {}", at + 1)]
pub struct Mistake {
    /// The cause in words.
    pub message: String,
    /// How many characters come before the place.
    pub at: usize,
}

impl Mistake {
    fn new(at: usize, message: impl Into<String>) -> Self {
        Self { message: message.into(), at }
    }
}

/// What an expression gives.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// One number.
    Number(Float),
    /// Three.
    Vector(Vec3),
    /// Red, green and blue in sRGB, and straight opacity.
    Color([Float; 4]),
    /// True or false.
    Condition(Mask),
}

/// What kind of [`Value`] something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the variants of a value")]
pub enum Kind {
    Number,
    Vector,
    Color,
    Condition,
}

impl Kind {
    /// How many numbers stand for one.
    pub fn parts(self) -> usize {
        [1, 3, 4, 1][self as usize]
    }

    /// Such as "a vector".
    pub fn in_words(self) -> &'static str {
        ["a number", "a vector", "a colour", "a condition"][self as usize]
    }

    /// The value whose numbers `part` gives by their index.
    pub fn value(self, mut part: impl FnMut(usize) -> Float) -> Value {
        match self {
            Self::Number => Value::Number(part(0)),
            Self::Vector => Value::Vector([0, 1, 2].map(part).into()),
            Self::Color => Value::Color([0, 1, 2, 3].map(part)),
            Self::Condition => Value::Condition(part(0).gt(0.0)),
        }
    }
}

impl Value {
    /// Its kind.
    pub fn kind(self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Vector(_) => Kind::Vector,
            Self::Color(_) => Kind::Color,
            Self::Condition(_) => Kind::Condition,
        }
    }

    /// Its numbers. A condition is 0 or 1.
    pub fn parts(self) -> Vec<Float> {
        match self {
            Self::Number(number) => vec![number],
            Self::Vector(vector) => vector.to_array().into(),
            Self::Color(channels) => channels.into(),
            Self::Condition(mask) => vec![mask.select(Float::from(1.0), 0.0.into())],
        }
    }
}

/// The names that an expression can use, besides the built-in functions and constants.
pub trait Names {
    /// The value of a name such as `radius` or `other.mass`.
    fn value(&self, name: &str) -> Option<Value>;

    /// All the names, to suggest one in place of a misspelling.
    fn known(&self) -> Vec<String>;

    /// What to say of a name that has a meaning elsewhere, but none here.
    fn why_not(&self, _name: &str) -> Option<String> {
        None
    }

    /// A draw in 0..1 for `random`, if there can be any. Each `label` has its own.
    fn draw(&self, _label: &str) -> Option<Float> {
        None
    }

    /// A function that gets its argument unevaluated, such as a sum over other particles.
    fn special(&self, _function: &str, _argument: &Expression) -> Option<Result<Value, Mistake>> {
        None
    }
}

/// A parsed expression, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    node: Node,
    at: usize,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Number(f32),
    Color([u8; 4]),
    Name(String),
    /// Operators, vectors and components are calls too, under names that cannot be typed as such.
    Call(String, Vec<Expression>),
}

impl Expression {
    /// A mistake at this part.
    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake::new(self.at, message)
    }

    /// How many characters come before this part.
    pub fn at(&self) -> usize {
        self.at
    }

    /// Every name in it that is not a built-in constant.
    pub fn names(&self) -> Vec<&str> {
        match &self.node {
            Node::Name(name) if !evaluate::CONSTANTS.contains(&name.as_str()) => vec![name],
            Node::Call(_, arguments) => arguments.iter().flat_map(Self::names).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it calls a function.
    pub fn calls(&self, function: &str) -> bool {
        matches!(&self.node, Node::Call(name, arguments) if name == function || arguments.iter().any(|part| part.calls(function)))
    }

    /// The arguments of its outermost calls of these functions, from the left.
    pub fn arguments_of(&self, functions: &[&str]) -> Vec<&Self> {
        match &self.node {
            Node::Call(name, arguments) if functions.contains(&name.as_str()) => arguments.iter().collect(),
            Node::Call(_, arguments) => arguments.iter().flat_map(|part| part.arguments_of(functions)).collect(),
            _ => Vec::new(),
        }
    }
}
