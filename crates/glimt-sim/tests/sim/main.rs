//! The simulation against mathematics and brute force.

mod attraction;
mod bounces;
mod colliders;
mod collisions;
mod determinism;
mod documents;
mod drawing;
mod emission;
mod forces;
mod given;
mod host;
mod meshes;
mod neighbours;
mod random_effects;
mod sampling;
mod support;
mod sweeps;
