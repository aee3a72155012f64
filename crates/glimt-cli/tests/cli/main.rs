//! The command as users run it.

mod effects;
mod scenes;
mod support;
