//! Picks each call's loop, and spreads the uniform values that no loop takes as scalars over a column.

use std::collections::{HashMap, HashSet};

use super::simd::Variant;
use crate::ir::graph::{Call, Exit, Graph, Origin, Statement, Value};
use crate::ir::primitives::copy;

/// The loop that takes the most of the call's arguments as scalars.
pub(super) fn best_variant(call: &Call, is_scalar: impl Fn(Value) -> bool) -> &'static Variant {
    let scalars = call.arguments.iter().rev().fold(0, |bits, &value| bits << 1 | u64::from(is_scalar(value)));
    let usable = call.op.variants.iter().filter(|variant| variant.uniform & !scalars == 0);
    usable.max_by_key(|variant| variant.uniform.count_ones()).expect("every op has a loop without scalars")
}

/// Rewrites the graph so that uniform values appear only where a loop takes a scalar or in a `copy`, and
/// every value that leaves a region is computed in it.
pub(super) fn spread_uniforms(graph: &mut Graph, is_scalar: &dyn Fn(Origin) -> bool) {
    let (body, mut stores) = (std::mem::take(&mut graph.body), std::mem::take(&mut graph.stores));
    let mut pass = Pass { graph, is_scalar, statements: Vec::new(), spread: HashMap::new() };
    pass.rewrite(body);
    for store in &mut stores {
        store.1 = pass.column_of(store.1);
    }
    (graph.body, graph.stores) = (pass.statements, stores);
}

struct Pass<'a> {
    graph: &'a mut Graph,
    is_scalar: &'a dyn Fn(Origin) -> bool,
    statements: Vec<Statement>,
    spread: HashMap<Value, Value>,
}

impl Pass<'_> {
    fn copy(&mut self, value: Value) -> Value {
        let result = self.graph.add_value(self.graph.type_of(value), Origin::Computed);
        self.statements.push(Statement::Call(Call { op: &copy::OP, arguments: vec![value], results: vec![result] }));
        result
    }

    fn column_of(&mut self, value: Value) -> Value {
        if self.graph.origin(value).varies() {
            return value;
        }
        let column = self.spread.get(&value).copied().unwrap_or_else(|| self.copy(value));
        self.spread.insert(value, column);
        column
    }

    fn rewrite(&mut self, body: Vec<Statement>) {
        for mut statement in body {
            match &mut statement {
                Statement::Call(call) => {
                    let scalars = best_variant(call, |value| (self.is_scalar)(self.graph.origin(value))).uniform;
                    for (index, argument) in call.arguments.iter_mut().enumerate() {
                        if scalars >> index & 1 == 0 {
                            *argument = self.column_of(*argument);
                        }
                    }
                }
                Statement::Lookup(call) => call.arguments.iter_mut().for_each(|value| *value = self.column_of(*value)),
                Statement::Region(region) => {
                    region.mask = self.column_of(region.mask);
                    let yielded = match &mut region.exit {
                        Exit::Append { row, .. } => row.iter_mut().collect(),
                        Exit::Merge(merges) => {
                            // A copy of its own can be overwritten in place.
                            for merge in merges.iter_mut() {
                                if !self.graph.origin(merge.otherwise).varies() {
                                    merge.otherwise = self.copy(merge.otherwise);
                                }
                            }
                            merges.iter_mut().map(|merge| &mut merge.then).collect()
                        }
                    };
                    region.body = self.rewrite_region(std::mem::take(&mut region.body), yielded);
                }
            }
            self.statements.push(statement);
        }
    }

    fn rewrite_region(&mut self, body: Vec<Statement>, yielded: Vec<&mut Value>) -> Vec<Statement> {
        let computed: HashSet<_> = body.iter().flat_map(Statement::results).collect();
        let mut inner =
            Pass { graph: self.graph, is_scalar: self.is_scalar, statements: Vec::new(), spread: HashMap::new() };
        inner.rewrite(body);
        for value in yielded.into_iter().filter(|value| !computed.contains(value)) {
            *value = inner.copy(*value);
        }
        inner.statements
    }
}
