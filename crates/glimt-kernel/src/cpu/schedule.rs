//! Orders statements so that new values can be written straight into their state columns.

use std::collections::{HashMap, HashSet};

use crate::ir::graph::{Column, Graph, Origin, Statement, Value};

/// The state column that each value would best be computed in.
pub(super) fn homes(graph: &Graph) -> HashMap<Value, usize> {
    let mut homes: HashMap<_, _> = graph.stores.iter().map(|&(column, value)| (value, column)).collect();
    for statement in graph.body.iter().rev() {
        if let Statement::Region(region) = statement {
            for merge in region.exit.merges() {
                if let Some(&column) = homes.get(&merge.result) {
                    homes.entry(merge.otherwise).or_insert(column);
                }
            }
        }
    }
    homes
}

/// Moves calls that read a column's old value ahead of the statement that would overwrite it.
pub(super) fn read_before_overwriting(graph: &mut Graph, homes: &HashMap<Value, usize>) {
    let mut pending: Vec<_> = std::mem::take(&mut graph.body).into_iter().map(Some).collect();
    let mut readers: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, statement) in pending.iter().enumerate() {
        if let Some(Statement::Call(call)) = statement {
            for &argument in &call.arguments {
                if let Origin::Load(Column::State(column)) = graph.origin(argument) {
                    readers.entry(column).or_default().push(index);
                }
            }
        }
    }
    let mut computed = HashSet::new();
    for index in 0..pending.len() {
        let Some(statement) = pending[index].take() else { continue };
        let overwritten = statement.results().into_iter().filter_map(|result| homes.get(&result));
        for &reader in overwritten.filter_map(|column| readers.get(column)).flatten() {
            let mut ready = true;
            pending[reader].iter().for_each(|reader| {
                reader.for_each_use(&mut |value| {
                    ready &= graph.origin(value) != Origin::Computed || computed.contains(&value);
                });
            });
            if let Some(reader) = pending[reader].take_if(|_| ready) {
                computed.extend(reader.results());
                graph.body.push(reader);
            }
        }
        computed.extend(statement.results());
        graph.body.push(statement);
    }
}
