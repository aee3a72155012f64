//! The typed intermediate representation, how it is recorded, and how it is optimised.

pub(crate) mod graph;
pub(crate) mod lookup;
pub(crate) mod op;
pub(crate) mod optimize;
pub(crate) mod primitives;
pub(crate) mod simplify;
pub(crate) mod trace;
