//! A program as typed values, each assigned once.

use std::sync::Arc;

use crate::{Bundle, Lookup, Op};

/// What a word holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// An `f32`.
    Float,
    /// A `u32`.
    Uint,
    /// All ones for true, all zeros for false.
    Mask,
}

impl Type {
    /// The type of each word of a bundle.
    pub fn all_of<B: Bundle<u32>>() -> Vec<Self> {
        let mut types = Vec::new();
        B::take_from(&mut |ty| {
            types.push(ty);
            0
        });
        types
    }
}

/// An array with one word for each particle of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    /// One that the program may also store to.
    State(usize),
    /// One that it only reads.
    Input(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub u32);

/// Where a value comes from, which also tells how often it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Constant(u32),
    Uniform(usize),
    /// Computed once for each instance, in [`Graph::hoisted`].
    Hoisted,
    Load(Column),
    /// Computed for each particle, in [`Graph::body`].
    Computed,
}

impl Origin {
    pub fn varies(self) -> bool {
        matches!(self, Self::Load(_) | Self::Computed)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub op: &'static Op,
    pub arguments: Vec<Value>,
    pub results: Vec<Value>,
}

#[derive(Clone, Debug)]
pub(crate) struct LookupCall {
    pub lookup: Arc<dyn Lookup>,
    pub arguments: Vec<Value>,
    pub results: Vec<Value>,
}

/// `result` is `then` where the region's mask is set and `otherwise` elsewhere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Merge {
    pub result: Value,
    pub then: Value,
    pub otherwise: Value,
}

/// Work that only matters where a mask is set.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub mask: Value,
    pub body: Vec<Statement>,
    pub exit: Exit,
}

/// How values leave a region.
#[derive(Clone, Debug)]
pub(crate) enum Exit {
    Merge(Vec<Merge>),
    Append { list: usize, row: Vec<Value> },
}

impl Exit {
    /// The values that the region's body must produce.
    pub fn yielded(&self) -> Vec<Value> {
        match self {
            Self::Merge(merges) => merges.iter().map(|merge| merge.then).collect(),
            Self::Append { row, .. } => row.clone(),
        }
    }

    pub fn merges(&self) -> &[Merge] {
        match self {
            Self::Merge(merges) => merges,
            Self::Append { .. } => &[],
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Call(Call),
    Lookup(LookupCall),
    Region(Region),
}

impl Statement {
    /// Visits every use of a value, at any depth.
    pub fn for_each_use(&self, visit: &mut impl FnMut(Value)) {
        match self {
            Self::Call(Call { arguments, .. }) | Self::Lookup(LookupCall { arguments, .. }) => {
                arguments.iter().copied().for_each(visit)
            }
            Self::Region(region) => {
                visit(region.mask);
                region.body.iter().for_each(|statement| statement.for_each_use(visit));
                region.exit.yielded().into_iter().for_each(&mut *visit);
                region.exit.merges().iter().for_each(|merge| visit(merge.otherwise));
            }
        }
    }

    pub fn looks_up(&self) -> bool {
        match self {
            Self::Call(_) => false,
            Self::Lookup(_) => true,
            Self::Region(region) => region.body.iter().any(Self::looks_up),
        }
    }

    /// The values that later statements of the same body can use.
    pub fn results(&self) -> Vec<Value> {
        match self {
            Self::Call(Call { results, .. }) | Self::Lookup(LookupCall { results, .. }) => results.clone(),
            Self::Region(region) => region.exit.merges().iter().map(|merge| merge.result).collect(),
        }
    }
}

/// An optimised program, made by [`trace`](crate::trace).
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub(crate) values: Vec<(Type, Origin)>,
    pub(crate) hoisted: Vec<Statement>,
    pub(crate) body: Vec<Statement>,
    /// State columns and their final values. Loads see the state from before any of these.
    pub(crate) stores: Vec<(usize, Value)>,
}

impl Graph {
    pub(crate) fn add_value(&mut self, ty: Type, origin: Origin) -> Value {
        self.values.push((ty, origin));
        Value(self.values.len() as u32 - 1)
    }

    pub(crate) fn type_of(&self, value: Value) -> Type {
        self.values[value.0 as usize].0
    }

    pub(crate) fn origin(&self, value: Value) -> Origin {
        self.values[value.0 as usize].1
    }

    /// The values that the per-particle part uses, in ascending order.
    pub(crate) fn used_by_body(&self) -> Vec<Value> {
        let mut used: Vec<_> = self.stores.iter().map(|store| store.1).collect();
        self.body.iter().for_each(|statement| statement.for_each_use(&mut |value| used.push(value)));
        used.sort_unstable();
        used.dedup();
        used
    }

    /// Those of them that are the same for a whole instance, but no constants.
    pub(crate) fn hoisted_values(&self) -> Vec<Value> {
        let mut hoisted = self.used_by_body();
        hoisted.retain(|&value| matches!(self.origin(value), Origin::Uniform(_) | Origin::Hoisted));
        hoisted
    }

    /// How many values were recorded: a measure of the time and memory that compiling takes.
    pub fn size(&self) -> usize {
        self.values.len()
    }

    /// The columns that the program reads or stores to.
    pub fn columns(&self) -> Vec<Column> {
        let loads = self.used_by_body().into_iter().filter_map(|value| match self.origin(value) {
            Origin::Load(column) => Some(column),
            _ => None,
        });
        loads.chain(self.stores.iter().map(|store| Column::State(store.0))).collect()
    }
}
