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

pub(crate) use functions::UNITS;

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
    /// True or false.
    Condition(Mask),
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

    /// A function that gets its argument unevaluated, such as a sum over other particles.
    fn special(&self, _function: &str, _argument: &Expression) -> Option<Result<Value, Mistake>> {
        None
    }
}

/// A parsed expression, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    kind: Kind,
    at: usize,
    depth: usize,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Number(f32),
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

    /// The arguments of its outermost calls of these functions, from the left.
    pub fn arguments_of(&self, functions: &[&str]) -> Vec<&Self> {
        match &self.kind {
            Kind::Call(name, arguments) if functions.contains(&name.as_str()) => arguments.iter().collect(),
            Kind::Call(_, arguments) => arguments.iter().flat_map(|part| part.arguments_of(functions)).collect(),
            _ => Vec::new(),
        }
    }
}
