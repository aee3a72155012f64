//! Documents as text: reading JSONC, checking it against a schema, and saying where it is wrong.
//!
//! A *path* names a value by the keys and list indices that lead to it, as in `groups/0/lifetime`.

mod error;
mod jsonc;
pub mod path;
pub mod schema;
mod text;
mod validate;

pub use error::{Error, Fault, Place, unknown_name};
pub use jsonc::Jsonc;
pub use text::{MAX_BYTES, MAX_DEPTH, decode, decode_any_size};
pub use validate::{Limits, validate};
