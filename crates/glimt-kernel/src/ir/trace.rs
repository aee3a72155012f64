//! Records code as a [`Graph`], folding constants, hoisting and sharing as it goes.

use std::cell::RefCell;
use std::collections::HashMap;

use super::graph::{Call, Exit, Merge, Origin, Region, Statement, Value};
use super::{optimize, primitives as ops, simplify};
use crate::lanes::word::primitives;
use crate::{Bundle, Column, Float, Graph, Mask, Op, Type, Uint, Word};

/// A value of the graph that [`trace`] is recording on this thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Traced(pub(crate) Value);

/// The statements of one body, and their results by operation and arguments.
#[derive(Default)]
struct Scope {
    statements: Vec<Statement>,
    known: HashMap<(*const Op, Vec<Value>), Vec<Value>>,
}

#[derive(Default)]
struct Tracer {
    graph: Graph,
    leaves: HashMap<(Type, Origin), Value>,
    hoisted: Scope,
    /// The top level, then each open region.
    scopes: Vec<Scope>,
}

thread_local! {
    static TRACER: RefCell<Option<Tracer>> = const { RefCell::new(None) };
}

fn with_tracer<R>(f: impl FnOnce(&mut Tracer) -> R) -> R {
    TRACER.with_borrow_mut(|tracer| f(tracer.as_mut().expect("traced values exist only inside `trace`")))
}

impl Tracer {
    fn leaf(&mut self, ty: Type, origin: Origin) -> Value {
        *self.leaves.entry((ty, origin)).or_insert_with(|| self.graph.add_value(ty, origin))
    }

    fn innermost(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the top level is always open")
    }

    fn fold(&mut self, op: &Op, arguments: &[Value]) -> Option<Vec<Value>> {
        let constants = arguments.iter().map(|&value| match self.graph.origin(value) {
            Origin::Constant(bits) => Some(bits),
            _ => None,
        });
        let results = op.evaluate(&constants.collect::<Option<Vec<_>>>()?);
        let typed = op.output_types().into_iter().zip(results);
        Some(typed.map(|(ty, bits)| self.leaf(ty, Origin::Constant(bits))).collect())
    }

    fn call(&mut self, op: &'static Op, arguments: Vec<Value>) -> Vec<Value> {
        if let Some(results) = self.fold(op, &arguments) {
            return results;
        }
        if let Some(result) = simplify::identity(&self.graph, op, &arguments) {
            return vec![result];
        }
        let varies = arguments.iter().any(|&value| self.graph.origin(value).varies());
        let key = (std::ptr::from_ref(op), arguments);
        if let Some(results) = self.scopes.iter().chain([&self.hoisted]).find_map(|s| s.known.get(&key)) {
            return results.clone();
        }
        let origin = if varies { Origin::Computed } else { Origin::Hoisted };
        let results: Vec<_> = op.output_types().into_iter().map(|ty| self.graph.add_value(ty, origin)).collect();
        let scope = if varies { self.innermost() } else { &mut self.hoisted };
        scope.statements.push(Statement::Call(Call { op, arguments: key.1.clone(), results: results.clone() }));
        scope.known.insert(key, results.clone());
        results
    }

    fn close_region(&mut self, mask: Mask, exit: Exit) {
        let body = self.scopes.pop().expect("a region is open").statements;
        self.innermost().statements.push(Statement::Region(Region { mask: mask.0.0, body, exit }));
    }
}

/// Runs `code` and returns what it computed as a graph, beside its own result.
///
/// Traced values mean nothing outside the call that made them.
pub fn trace<R>(code: impl FnOnce() -> R) -> (Graph, R) {
    let (mut graph, result) = trace_unoptimized(code);
    optimize::optimize(&mut graph);
    (graph, result)
}

pub(crate) fn trace_unoptimized<R>(code: impl FnOnce() -> R) -> (Graph, R) {
    let outer = TRACER.replace(Some(Tracer { scopes: vec![Scope::default()], ..Tracer::default() }));
    let result = code();
    let mut tracer = TRACER.replace(outer).expect("set above");
    let body = std::mem::take(&mut tracer.innermost().statements);
    (Graph { hoisted: tracer.hoisted.statements, body, ..tracer.graph }, result)
}

/// `then()` where the mask is set and `otherwise` elsewhere, like [`Mask::select`], but `then` only costs
/// time for the particles that need it.
///
/// Values computed in `then` may leave it only as its result.
pub fn when<B: Bundle<Traced>>(mask: Mask, otherwise: B, then: impl FnOnce() -> B) -> B {
    B::from_words(mask.branch(&otherwise.to_words(), || then().to_words()))
}

/// Adds a row to the output list `list` for each particle where the mask is set: the particle's index in
/// the block, then the words that `row` returns.
///
/// # Panics
/// Inside [`when`] or another `append`.
pub fn append(list: usize, mask: Mask, row: impl FnOnce() -> Vec<Traced>) {
    if mask.known() == Some(false) {
        return;
    }
    with_tracer(|tracer| {
        assert_eq!(tracer.scopes.len(), 1, "`append` belongs at the top level");
        tracer.scopes.push(Scope::default());
    });
    let row = row().into_iter().map(|word| word.0).collect();
    with_tracer(|tracer| tracer.close_region(mask, Exit::Append { list, row }));
}

/// Adds a statement whose results, of these types, differ between particles.
pub(super) fn add_statement(types: Vec<Type>, statement: impl FnOnce(Vec<Value>) -> Statement) -> Vec<Traced> {
    with_tracer(|tracer| {
        let results: Vec<_> = types.into_iter().map(|ty| tracer.graph.add_value(ty, Origin::Computed)).collect();
        tracer.innermost().statements.push(statement(results.clone()));
        results.into_iter().map(Traced).collect()
    })
}

impl Mask {
    /// The value, if it is a constant.
    pub fn known(self) -> Option<bool> {
        self.0.constant_bits().map(|bits| bits != 0)
    }

    /// [`Self::select`] for every word of a bundle.
    pub fn select_all<B: Bundle<Traced>>(self, then: B, otherwise: B) -> B {
        let mut pairs = then.to_words().into_iter().zip(otherwise.to_words());
        B::take_from(&mut |ty| {
            let (a, b) = pairs.next().expect("both sides have the bundle's words");
            match ty {
                Type::Float => self.select(Float(a), Float(b)).0,
                Type::Uint => self.select(Uint(a), Uint(b)).0,
                Type::Mask => self.select(Mask(a), Mask(b)).0,
            }
        })
    }

    /// [`when`] for a number of words that is only known while tracing.
    pub fn branch(self, otherwise: &[Traced], then: impl FnOnce() -> Vec<Traced>) -> Vec<Traced> {
        match self.known() {
            Some(true) => return then(),
            Some(false) => return otherwise.to_vec(),
            None => with_tracer(|tracer| tracer.scopes.push(Scope::default())),
        }
        let then = then();
        assert_eq!(then.len(), otherwise.len(), "both sides give as many words");
        with_tracer(|tracer| {
            let mut merges = Vec::new();
            let mut merge = |(Traced(then), &Traced(otherwise))| {
                if then == otherwise {
                    return Traced(then);
                }
                let result = tracer.graph.add_value(tracer.graph.type_of(then), Origin::Computed);
                merges.push(Merge { result, then, otherwise });
                Traced(result)
            };
            let results = then.into_iter().zip(otherwise).map(&mut merge).collect();
            tracer.close_region(self, Exit::Merge(merges));
            results
        })
    }
}

impl Traced {
    fn leaf(ty: Type, origin: Origin) -> Self {
        Self(with_tracer(|tracer| tracer.leaf(ty, origin)))
    }

    /// The bits, if this is a constant.
    pub fn constant_bits(self) -> Option<u32> {
        match with_tracer(|tracer| tracer.graph.origin(self.0)) {
            Origin::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// What it holds.
    pub fn ty(self) -> Type {
        with_tracer(|tracer| tracer.graph.type_of(self.0))
    }

    /// Whether it can differ between the particles of an instance.
    pub fn varies(self) -> bool {
        with_tracer(|tracer| tracer.graph.origin(self.0).varies())
    }

    /// A constant.
    pub fn from_constant(ty: Type, bits: u32) -> Self {
        Self::leaf(ty, Origin::Constant(bits))
    }

    /// A word that the host gives for each instance.
    pub fn uniform(ty: Type, slot: usize) -> Self {
        Self::leaf(ty, Origin::Uniform(slot))
    }

    /// A column as it was when the program started. Load each column as one type only.
    pub fn load(ty: Type, column: Column) -> Self {
        Self::leaf(ty, Origin::Load(column))
    }

    /// Makes this the value of a state column when the program ends.
    pub fn store(self, column: usize) {
        with_tracer(|tracer| {
            let stores = &mut tracer.graph.stores;
            stores.retain(|store| store.0 != column);
            stores.push((column, self.0));
        });
    }
}

macro_rules! record {
    ($($name:ident($($arg:ident: $ty:ident),+) -> $out:ident = $wgsl:literal, $uniform:tt;)+) => {
        $(fn $name($($arg: Self),+) -> Self { Self::record(&ops::$name::OP, &[$($arg),+])[0] })+
    };
}

impl Word for Traced {
    const TRACED: bool = true;

    fn constant(self, ty: Type, bits: u32) -> Self {
        Self::from_constant(ty, bits)
    }

    fn record(op: &'static Op, arguments: &[Self]) -> Vec<Self> {
        let arguments = arguments.iter().map(|word| word.0).collect();
        with_tracer(|tracer| tracer.call(op, arguments)).into_iter().map(Self).collect()
    }

    primitives!(record);
}

macro_rules! leaves {
    ($($name:ident from $literal:ty: $bits:expr),+) => {$(
        impl $name {
            /// See [`Traced::uniform`].
            pub fn uniform(slot: usize) -> Self {
                Self(Traced::uniform(Type::$name, slot))
            }

            /// See [`Traced::load`].
            pub fn load(column: Column) -> Self {
                Self(Traced::load(Type::$name, column))
            }

            /// See [`Traced::store`].
            pub fn store(self, column: usize) {
                self.0.store(column);
            }
        }

        impl From<$literal> for $name {
            fn from(value: $literal) -> Self {
                Self(Traced::from_constant(Type::$name, $bits(value)))
            }
        }
    )+};
}
leaves!(
    Float from f32: f32::to_bits,
    Uint from u32: std::convert::identity,
    Mask from bool: |set| if set { u32::MAX } else { 0 }
);
