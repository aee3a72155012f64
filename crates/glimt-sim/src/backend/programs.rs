//! An effect's programs, and what joins them.

use std::sync::Arc;

use glimt_kernel::Graph;

use super::{Meetings, Packed};

/// A program, and where its hoisted values start in a row of those. That is a multiple of 4.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// The program.
    pub graph: Arc<Graph>,
    /// In words.
    pub offset: usize,
}

/// What asks for births.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Feed {
    /// An index into the links.
    Link(usize),
    /// An index into the emitters.
    Emitter(usize),
}

/// Where the rows that a program appends go.
#[derive(Clone, Copy, Debug)]
pub enum ListKind {
    /// To the link of an index.
    Link(usize),
    /// To the host, as the report of an index.
    Report(usize),
}

/// A way for one group's particles to be born of another's. A program appends at most one request for each particle.
#[derive(Clone, Copy, Debug)]
pub struct LinkPlan {
    /// The group that asks.
    pub parent: usize,
    /// The one that they are born in.
    pub target: usize,
    /// Words in a request.
    pub width: usize,
}

/// One group.
#[derive(Clone, Debug)]
pub struct GroupPrograms {
    /// In each row.
    pub capacity: usize,
    /// The most that a row must hold, which is more where particles have outlived a cut in the capacity.
    pub room: usize,
    /// Words for each particle.
    pub columns: usize,
    /// The column of the low word of the ids.
    pub id_column: usize,

    /// Drawing needs to know where they are.
    pub needs_bounds: bool,
    /// Steps them.
    pub step: Kernel,
    /// Makes their sprites.
    pub draw: Kernel,

    /// In the order in which they are served when room is short.
    pub sources: Vec<(Feed, Kernel)>,
    /// The lists after that of the dead.
    pub lists: Vec<ListKind>,
}

/// One effect.
pub struct Programs {
    /// In the order in which they step.
    pub groups: Vec<GroupPrograms>,
    /// The ways between them.
    pub links: Vec<LinkPlan>,
    /// What is worked out between particles before a step.
    pub meetings: Meetings,
    /// The programs that those name by their index.
    pub others: Vec<Kernel>,
    /// Words in a row of hoisted values, whose first is the instance's seed.
    pub hoisted_len: usize,
    /// Seconds in a step.
    pub dt: f32,
    /// Alone, a particle moves by this times its acceleration and `dt` squared.
    pub lead: f32,
    /// What its lookups search.
    pub packed: Packed,
}
