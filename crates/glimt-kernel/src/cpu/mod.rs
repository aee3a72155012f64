//! The block interpreter and its compiler.

mod allocate;
mod code;
mod execute;
pub(crate) mod isa;
pub(crate) mod machine;
mod masked;
pub(crate) mod program;
pub(crate) mod registers;
mod schedule;
pub(crate) mod simd;
mod spread;
pub(crate) mod threads;
pub(crate) mod words;
