//! The simulation against mathematics and brute force.

mod bounces;
mod determinism;
mod documents;
mod drawing;
mod emission;
mod forces;
mod host;
mod random_effects;
mod sampling;
mod support;
mod sweeps;
