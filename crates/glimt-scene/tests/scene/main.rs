//! Scenes whose files are in memory.

mod agents;
mod components;
mod effects;
mod events;
mod graph;
mod reloading;
mod rules;
mod support;
