//! Documents: reading them as JSONC or SPK, checking them against a schema, and changing them in transactions that others
//! can listen to.
//!
//! A *path* names a value by the keys and list items that lead to it, as in `groups/0/lifetime`.

mod change;
mod document;
mod error;
mod id_map;
mod json;
mod jsonc;
mod listen;
mod nearest;
pub mod path;
mod pretty;
mod rewrite;
pub mod schema;
pub mod spk;
mod text;

pub use change::{Change, ChangeSet, Id, Link, Origin, Rank, Spot, Squash};
pub use document::{Difference, Document, Paused, Reference, Rules, Transaction};
pub use error::{Error, Fault, Place, unknown_name};
pub use id_map::Places;
pub use json::{Json, to_value};
pub use jsonc::Jsonc;
pub use listen::{Filter, Heard, ListenerId, Subscription};
pub use nearest::Nearest;
pub use pretty::to_text;
pub use schema::{Limits, Schema};
pub use text::{MAX_BYTES, MAX_DEPTH, check_xml_depth, decode, decode_any_size};

/// A map that keeps the order of its keys.
type Table<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
