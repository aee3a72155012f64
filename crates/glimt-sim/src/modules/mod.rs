//! The built-in modules. Each is a struct and an implementation of [`Module`](crate::extend::Module).

mod attacher;
mod collide;
mod colliders;
mod curl_noise;
mod destroyer;
mod flock;
mod flow;
mod friction;
mod gravity;
mod linear_force;
mod nbody;
mod obstacle;
mod pair_rule;
mod point_mass;
mod random_force;
mod rotator;
mod set;
mod speed_limit;
mod trigger;
mod vector_field;
mod vortex;

pub use attacher::EmitterAttacher;
pub use collide::Collide;
pub use colliders::Colliders;
pub use curl_noise::CurlNoise;
pub use destroyer::Destroyer;
pub use flock::{Avoid, Flock, Reaction, Target};
pub use flow::FlowMode;
pub use friction::Friction;
pub use gravity::Gravity;
pub use linear_force::{Factor, ForceMode, LinearForce};
pub use nbody::NBody;
pub use obstacle::{Obstacle, Response};
pub use pair_rule::PairRule;
pub use point_mass::PointMass;
pub use random_force::RandomForce;
pub use rotator::Rotator;
pub use set::Set;
pub use speed_limit::SpeedLimit;
pub use trigger::{Repeat, Trigger};
pub use vector_field::VectorField;
pub use vortex::Vortex;

use crate::Registry;

pub(crate) static UNITS: [&[&glimt_kernel::Op]; 3] = [flock::UNITS, obstacle::UNITS, point_mass::UNITS];

pub(crate) fn register_all(registry: &mut Registry) {
    registry
        .register::<Gravity>()
        .register::<Friction>()
        .register::<LinearForce>()
        .register::<RandomForce>()
        .register::<PointMass>()
        .register::<Vortex>()
        .register::<CurlNoise>()
        .register::<VectorField>()
        .register::<SpeedLimit>()
        .register::<Rotator>()
        .register::<Set>()
        .register::<Trigger>()
        .register::<Obstacle>()
        .register::<Colliders>()
        .register::<Destroyer>()
        .register::<EmitterAttacher>()
        .register::<Collide>()
        .register::<Flock>()
        .register::<NBody>()
        .register::<PairRule>();
}
