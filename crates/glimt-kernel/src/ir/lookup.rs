//! Searches in data that a program cannot hold, such as a mesh. Their loops stay out of the IR.

use std::fmt::Debug;
use std::sync::Arc;

use super::graph::{LookupCall, Statement};
use super::op::MAX_OPERANDS;
use super::trace::add_statement;
use crate::{Bundle, Isa, Traced, Type};

/// The arguments and results of a [`Lookup`] for some particles, as a column for each word.
pub struct Rows<'a, 'b> {
    /// How many particles.
    pub len: usize,
    /// They can be anything, NaN included, and neighbouring rows are often copies.
    pub arguments: &'a [&'b [u32]],
    /// They start as zeros.
    pub results: &'a mut [&'b mut [u32]],
}

/// A function that each back end implements for itself.
pub trait Lookup: std::any::Any + Debug + Send + Sync {
    /// The name of its function in WGSL.
    fn name(&self) -> &'static str;

    /// Fills in the results. Those of a particle may depend only on its own arguments.
    fn run(&self, isa: Isa, rows: Rows);
}

/// Calls a lookup for each particle. It is worth putting inside [`when`](crate::when).
///
/// # Panics
/// If the arguments or the results have more than 48 words.
pub fn look_up<A: Bundle<Traced>, R: Bundle<Traced>>(lookup: Arc<dyn Lookup>, arguments: A) -> R {
    assert!(A::LEN.max(R::LEN) <= MAX_OPERANDS, "too many arguments or results for a lookup");
    let (mut types, stand_in) = (Vec::new(), Traced::from_constant(Type::Uint, 0));
    R::take_from(&mut |ty| {
        types.push(ty);
        stand_in
    });
    let arguments = arguments.to_words().into_iter().map(|word| word.0).collect();
    R::from_words(add_statement(types, |results| Statement::Lookup(LookupCall { lookup, arguments, results })))
}
