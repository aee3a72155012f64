//! Effects and their simulation.
//!
//! An [`Effect`](effect::Effect) is plain data. A [`World`] lowers it to kernel programs and steps any
//! number of instances of it. [`extend`] has what it takes to write a module, as the built-in
//! [`modules`] show.

pub mod backend;
mod colliders;
pub mod controllers;
pub mod effect;
mod lower;
pub mod modules;
mod registry;
mod run;
mod shape;
mod zones;

pub use colliders::{Collider, ColliderId};
pub use glimt_kernel::{SingleThread, Threads};
pub use registry::Registry;
pub use run::clock::TICKS_PER_SECOND;
pub use run::columns::Columns;
pub use run::draw::{DrawData, DrawLayer};
pub use run::events::ParticleEvent;
pub use run::handles::{EffectId, EmitterId, InstanceId, Tunable};
pub use run::index::{Found, ParticleIndex};
pub use run::pose::Pose;
pub use run::quads::{QuadBatch, Quads, Vertex, Viewer};
pub use run::read::{Chunk, GroupStats, ParticleState};
pub use run::snapshot::Snapshot;
pub use run::solids::DrawnSolid;
pub use run::sprites::{Appearance, Sprite, Sprites};
#[cfg(feature = "rayon")]
pub use run::threads::RayonThreads;
pub use run::world::{Clock, Settings, World};
pub use shape::{SolidShape, sin_cos_turns};

/// What a module or a controller is written with.
pub mod extend {
    pub use glimt_kernel::{Float, Mask, Uint, Vec3, expression, math, noise, when};

    pub use crate::lower::bodies::Body;
    pub use crate::lower::contact::Contact;
    pub use crate::lower::control::{Control, Tick};
    pub use crate::lower::curve::Curve;
    pub use crate::lower::frame::{Frame, Placement};
    pub use crate::lower::meetings::FarField;
    pub use crate::lower::module::Module;
    pub use crate::lower::pair::{Neighbourhood, Pair};
    pub use crate::lower::particle::Particle;
    pub use crate::lower::scope::Scope;
    pub use crate::lower::solids::Solid;
    pub use crate::lower::spawn::{Births, Event};
    pub use crate::lower::surface::Surface;
    pub use crate::zones::{Crossing, Leg, PlacedZone, Sides};
}

/// Every kernel operation that this crate defines.
pub fn ops() -> impl Iterator<Item = &'static glimt_kernel::Op> {
    use lower::{color, curve, fields, floor, frame, motion, rebound};
    let lowering =
        [color::UNITS, floor::UNITS, frame::UNITS, motion::UNITS, rebound::UNITS, curve::UNITS, fields::UNITS];
    lowering.into_iter().chain(zones::UNITS).chain(modules::UNITS).flatten().copied()
}
