//! Scenes whose files are in memory.

mod agents;
mod components;
mod effects;
mod events;
mod graph;
mod layers;
mod reloading;
mod rules;
mod support;
