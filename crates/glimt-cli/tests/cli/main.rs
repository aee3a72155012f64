//! The command as users run it.

mod effects;
mod pictures;
mod scenes;
mod serving;
mod support;
