//! The editor, driven by pointer and keys as a user drives it.

mod effects;
mod files;
mod scenes;
mod support;
