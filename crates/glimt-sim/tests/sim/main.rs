//! The simulation against mathematics and brute force.

mod attraction;
mod authoring;
mod bounces;
mod colliders;
mod collisions;
mod controllers;
mod determinism;
mod documents;
mod drawing;
mod emission;
mod expressions;
mod forces;
mod games;
mod given;
mod host;
mod meshes;
mod neighbours;
mod pinned;
mod random_effects;
mod sampling;
mod seeking;
mod support;
mod sweeps;

/// The GPU's tests run the same cases with one.
fn backend() -> Option<std::sync::Arc<dyn glimt_sim::backend::Backend>> {
    None
}
