//! The handles that a world gives out. One that has outlived its object is simply not found.

use glimt_doc::Limits;

use crate::lower::tables::Field;

slotmap::new_key_type! {
    /// An effect in a [`World`](crate::World).
    pub struct EffectId;
    /// A running copy of an effect.
    pub struct InstanceId;
}

/// A field of an effect that can change while it runs. It lasts until the effect is reloaded.
#[derive(Clone, Copy, Debug)]
pub struct Tunable {
    pub(super) effect: EffectId,
    pub(super) revision: u32,
    pub(super) field: Field,
    pub(super) limits: Limits,
}

/// An emitter of an effect. It lasts until the effect is reloaded.
#[derive(Clone, Copy, Debug)]
pub struct EmitterId {
    pub(super) effect: EffectId,
    pub(super) revision: u32,
    pub(super) index: usize,
}
