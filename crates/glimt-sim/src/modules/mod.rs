//! The built-in modules. Each is a struct and an implementation of [`Module`](crate::extend::Module).

mod attacher;
mod destroyer;
mod friction;
mod gravity;
mod linear_force;
mod obstacle;
mod point_mass;
mod random_force;
mod rotator;
mod vortex;

pub use attacher::EmitterAttacher;
pub use destroyer::Destroyer;
pub use friction::Friction;
pub use gravity::Gravity;
pub use linear_force::{Factor, ForceMode, LinearForce};
pub use obstacle::{Obstacle, Response};
pub use point_mass::PointMass;
pub use random_force::RandomForce;
pub use rotator::Rotator;
pub use vortex::Vortex;

use crate::Registry;

pub(crate) static UNITS: [&[&glimt_kernel::Op]; 2] = [obstacle::UNITS, point_mass::UNITS];

pub(crate) fn register_all(registry: &mut Registry) {
    registry
        .register::<Gravity>()
        .register::<Friction>()
        .register::<LinearForce>()
        .register::<RandomForce>()
        .register::<PointMass>()
        .register::<Vortex>()
        .register::<Rotator>()
        .register::<Obstacle>()
        .register::<Destroyer>()
        .register::<EmitterAttacher>();
}
