//! A graph compiled for the interpreter.

use std::collections::HashMap;

use super::allocate::{Instances, compile};
use super::code::{Code, STRIP};
use crate::ir::graph::{Origin, Value};
use crate::{Column, Graph, Isa, LINE};

/// Instructions for one instruction set and column length. A [`Machine`](crate::Machine) runs it.
#[derive(Debug)]
pub struct Program {
    pub(super) isa: Isa,
    pub(super) stride: usize,
    /// Computes the hoisted values, with an instance in each lane.
    pub(super) hoist: Code,
    /// The uniform that each input column of `hoist` holds.
    pub(super) uniforms: Vec<usize>,
    pub(super) shared: Code,
    pub(super) mixed: Code,
}

impl Program {
    /// Compiles for blocks whose columns start `stride` words apart.
    ///
    /// # Panics
    /// If `stride` is not a multiple of [`LINE`], or a value has left [`when`](crate::when) other than
    /// as its result.
    pub fn compile(graph: &Graph, isa: Isa, stride: usize) -> Self {
        assert!(stride > 0 && stride.is_multiple_of(LINE), "columns are whole lines");
        let hoisted = graph.hoisted_values();
        let (hoist, uniforms) = hoisting_graph(graph, &hoisted);
        Self {
            isa,
            stride,
            hoist: compile(hoist, Instances::One(&[]), isa),
            uniforms,
            shared: compile(graph.clone(), Instances::One(&hoisted), isa),
            mixed: compile(graph.clone(), Instances::Mixed(&hoisted), isa),
        }
    }

    /// Compiles a graph that reads only uniforms. [`Machine::hoist`](crate::Machine::hoist) then gives what it stores, in
    /// the order of the stores, for many instances at once.
    pub fn of_instances(graph: &Graph, isa: Isa) -> Self {
        let stored: Vec<_> = graph.stores.iter().map(|store| store.1).collect();
        let (hoist, uniforms) = hoisting_graph(graph, &stored);
        Self {
            hoist: compile(hoist, Instances::One(&[]), isa),
            uniforms,
            ..Self::compile(&Graph::default(), isa, 2 * LINE)
        }
    }

    /// The extra line keeps registers from sharing cache sets.
    pub(super) fn register_stride(&self) -> usize {
        self.stride.min(STRIP + LINE)
    }

    /// How many words [`Machine::hoist`](crate::Machine::hoist) gives for each instance.
    pub fn hoisted_len(&self) -> usize {
        self.hoist.state_columns
    }
}

/// The per-instance part as a program of its own, which loads uniforms and stores hoisted values.
fn hoisting_graph(graph: &Graph, hoisted: &[Value]) -> (Graph, Vec<usize>) {
    let mut hoist = Graph {
        values: graph.values.clone(),
        hoisted: Vec::new(),
        body: graph.hoisted.clone(),
        stores: hoisted.iter().copied().enumerate().collect(),
    };
    let mut uniforms = Vec::new();
    let mut columns = HashMap::new();
    for value in hoist.used_by_body() {
        if let Origin::Uniform(slot) = hoist.origin(value) {
            let column = *columns.entry(slot).or_insert_with(|| {
                uniforms.push(slot);
                uniforms.len() - 1
            });
            hoist.values[value.0 as usize].1 = Origin::Load(Column::Input(column));
        }
    }
    for (_, origin) in hoist.values.iter_mut().filter(|value| value.1 == Origin::Hoisted) {
        *origin = Origin::Computed;
    }
    (hoist, uniforms)
}
