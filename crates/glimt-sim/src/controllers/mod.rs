//! The built-in controllers. Each is a struct and an implementation of [`Control`](crate::extend::Control).

mod keyframes;
mod noise;
mod oscillator;
mod time;
mod values;

pub use keyframes::{Keyframe, Keyframes};
pub use noise::Noise;
pub use oscillator::{Oscillator, Wave};
pub use time::Time;
pub use values::{Compose, Expression, Split};

use crate::Registry;

pub(crate) fn register_all(registry: &mut Registry) {
    registry
        .register_controller::<Time>()
        .register_controller::<Oscillator>()
        .register_controller::<Keyframes>()
        .register_controller::<Noise>()
        .register_controller::<Compose>()
        .register_controller::<Split>()
        .register_controller::<Expression>();
}
