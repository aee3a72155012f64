//! Compiled instructions.

use std::sync::Arc;

use super::simd::Loop;
use crate::Lookup;

/// The whole program runs over this many particles at a time, so that its registers stay in the first cache.
pub(super) const STRIP: usize = 512;

/// An index into the table of column addresses: state columns, then inputs, then registers.
pub(super) type Slot = u32;

#[derive(Debug)]
pub(super) enum Instruction {
    /// `operands` is an index into [`Code::operands`].
    Call {
        run: Loop,
        operands: usize,
    },
    /// Reads a hoisted value of each particle's own instance, whose row starts where `rows` says.
    Fetch {
        rows: Slot,
        index: u32,
        to: Slot,
    },
    Masked(Box<Masked>),
    Lookup(Box<Search>),
}

/// A lookup. No result shares a slot with an argument.
#[derive(Debug)]
pub(super) struct Search {
    pub lookup: Arc<dyn Lookup>,
    pub arguments: Vec<Slot>,
    pub results: Vec<Slot>,
}

/// A region. Its body reads and writes only slots of its own, so it can run on packed particles.
#[derive(Debug)]
pub(super) struct Masked {
    pub mask: Slot,
    /// Outer slots, and the slots that stand for them in the body.
    pub imports: Vec<(Slot, Slot)>,
    pub body: Vec<Instruction>,
    pub exports: Exports,
    /// Up to this share of masked particles, packing them is quicker than running over all.
    pub packing_pays: f32,
}

#[derive(Debug)]
pub(super) enum Exports {
    /// The body's slots, and the outer ones that they overwrite where the mask is set.
    Merge(Vec<(Slot, Slot)>),
    Append {
        list: usize,
        row: Vec<Slot>,
    },
}

#[derive(Debug, Default)]
pub(super) struct Code {
    pub instructions: Vec<Instruction>,
    pub operands: Vec<u32>,
    /// The first scalars. The instance's hoisted values follow them.
    pub constants: Vec<u32>,
    pub state_columns: usize,
    pub input_columns: usize,
    pub registers: usize,
    /// How deep regions nest.
    pub depth: usize,
}
