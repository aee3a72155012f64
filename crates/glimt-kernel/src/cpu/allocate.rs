//! Gives every value a slot and emits the instructions.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::code::{Code, Exports, Instruction, Masked, Search, Slot};
use super::{schedule, spread};
use crate::Isa;
use crate::ir::graph::{Call, Column, Exit, Graph, LookupCall, Origin, Region, Statement, Value};
use crate::ir::primitives::copy;

/// How a block's particles get their instance's hoisted values, which are listed in ascending order.
#[derive(Clone, Copy)]
pub(super) enum Instances<'a> {
    /// All belong to one instance, so the values are scalars.
    One(&'a [Value]),
    /// An extra input column, after the graph's own, tells where each particle's values are.
    Mixed(&'a [Value]),
}

pub(super) fn compile(mut graph: Graph, instances: Instances, isa: Isa) -> Code {
    let is_scalar = move |origin: Origin| match instances {
        Instances::One(_) => !origin.varies(),
        Instances::Mixed(_) => matches!(origin, Origin::Constant(_)),
    };
    spread::spread_uniforms(&mut graph, &is_scalar);
    let homes = schedule::homes(&graph);
    schedule::read_before_overwriting(&mut graph, &homes);

    let mut code = Code::default();
    for column in graph.columns() {
        match column {
            Column::State(index) => code.state_columns = code.state_columns.max(index + 1),
            Column::Input(index) => code.input_columns = code.input_columns.max(index + 1),
        }
    }
    let rows = graph.add_value(crate::Type::Uint, Origin::Load(Column::Input(code.input_columns)));
    code.input_columns += usize::from(matches!(instances, Instances::Mixed(_)));

    let used = graph.used_by_body();
    let constants: Vec<_> = used.iter().copied().filter(|&v| matches!(graph.origin(v), Origin::Constant(_))).collect();
    let mut top = Scope::default();
    for &value in used.iter().chain([&rows]) {
        match graph.origin(value) {
            Origin::Constant(bits) => code.constants.push(bits),
            Origin::Load(Column::State(index)) => top.place(value, index as Slot),
            Origin::Load(Column::Input(index)) => top.place(value, (code.state_columns + index) as Slot),
            _ => {}
        }
    }
    let mut emitter = Emitter {
        graph: &graph,
        isa,
        instances,
        is_scalar: &is_scalar,
        homes,
        constants,
        rows,
        code,
        free: Vec::new(),
    };
    let kept: Vec<_> = graph.stores.iter().map(|store| store.1).collect();
    emitter.body(&mut top, &graph.body, &kept);
    emitter.store(&mut top);
    Code { instructions: top.instructions, ..emitter.code }
}

/// The top level, or the body of one region.
#[derive(Default)]
struct Scope {
    depth: usize,
    instructions: Vec<Instruction>,
    slots: HashMap<Value, Slot>,
    occupied: HashSet<Slot>,
    /// Slots that may stand for an outer column, and so must not be written or reused.
    imported: HashSet<Slot>,
}

impl Scope {
    fn place(&mut self, value: Value, slot: Slot) {
        self.slots.insert(value, slot);
        self.occupied.insert(slot);
    }

    fn slot(&self, value: Value) -> Slot {
        *self.slots.get(&value).expect("a value computed inside `when` is used outside it")
    }
}

struct Emitter<'a> {
    graph: &'a Graph,
    isa: Isa,
    instances: Instances<'a>,
    is_scalar: &'a dyn Fn(Origin) -> bool,
    homes: HashMap<Value, usize>,
    constants: Vec<Value>,
    /// The extra column of [`Instances::Mixed`].
    rows: Value,
    code: Code,
    /// Registers to reuse. The last freed is the likeliest to be in the cache.
    free: Vec<Slot>,
}

impl Emitter<'_> {
    fn first_register(&self) -> Slot {
        (self.code.state_columns + self.code.input_columns) as Slot
    }

    fn register(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            self.code.registers += 1;
            self.first_register() + self.code.registers as Slot - 1
        })
    }

    fn define(&mut self, scope: &mut Scope, value: Value) -> Slot {
        let home = self.homes.get(&value).map(|&column| column as Slot);
        let slot = home.filter(|home| !scope.occupied.contains(home)).unwrap_or_else(|| self.register());
        scope.place(value, slot);
        slot
    }

    fn release(&mut self, scope: &mut Scope, value: Value) {
        if let Some(&slot) = scope.slots.get(&value).filter(|slot| !scope.imported.contains(slot)) {
            scope.slots.remove(&value);
            scope.occupied.remove(&slot);
            if slot >= self.first_register() {
                self.free.push(slot);
            }
        }
    }

    fn hoisted_index(&self, value: Value) -> Option<u32> {
        let (Instances::One(hoisted) | Instances::Mixed(hoisted)) = self.instances;
        hoisted.binary_search(&value).ok().map(|index| index as u32)
    }

    fn scalar_index(&self, value: Value) -> u32 {
        match self.hoisted_index(value) {
            Some(index) => self.constants.len() as u32 + index,
            None => self.constants.binary_search(&value).expect("a scalar is hoisted or constant") as u32,
        }
    }

    /// The values that a statement reads from columns, at any depth.
    fn reads(&self, statement: &Statement) -> BTreeSet<Value> {
        let mut reads = BTreeSet::new();
        statement.for_each_use(&mut |value| match self.graph.origin(value) {
            origin if origin.varies() => _ = reads.insert(value),
            origin if !(self.is_scalar)(origin) => _ = reads.insert(self.rows),
            _ => {}
        });
        reads
    }

    fn body(&mut self, scope: &mut Scope, statements: &[Statement], kept: &[Value]) {
        let reads: Vec<_> = statements.iter().map(|statement| self.reads(statement)).collect();
        let mut last_use = HashMap::new();
        for (index, values) in reads.iter().enumerate() {
            last_use.extend(values.iter().map(|&value| (value, index)));
        }
        last_use.extend(kept.iter().map(|&value| (value, usize::MAX)));

        for (index, statement) in statements.iter().enumerate() {
            let dying: Vec<_> = reads[index].iter().copied().filter(|value| last_use[value] == index).collect();
            match statement {
                Statement::Call(call) => self.call(scope, call, &dying),
                Statement::Lookup(call) => self.lookup(scope, call, &dying),
                Statement::Region(region) => self.region(scope, region, &dying),
            }
            for result in statement.results().into_iter().filter(|result| !last_use.contains_key(result)) {
                self.release(scope, result);
            }
        }
    }

    fn call(&mut self, scope: &mut Scope, call: &Call, dying: &[Value]) {
        let is_scalar = |value| (self.is_scalar)(self.graph.origin(value));
        let first = call.arguments[0];
        if let Some(index) = self.hoisted_index(first).filter(|_| !is_scalar(first)) {
            let rows = scope.slot(self.rows);
            let to = self.define(scope, call.results[0]);
            scope.instructions.push(Instruction::Fetch { rows, index, to });
            return;
        }
        let run = spread::best_variant(call, is_scalar).loops[self.isa.tier()];
        let operands = self.code.operands.len();
        for &value in &call.arguments {
            let operand = if is_scalar(value) { self.scalar_index(value) } else { scope.slot(value) };
            self.code.operands.push(operand);
        }
        dying.iter().for_each(|&value| self.release(scope, value));
        for &result in &call.results {
            let slot = self.define(scope, result);
            self.code.operands.push(slot);
        }
        scope.instructions.push(Instruction::Call { run, operands });
    }

    fn lookup(&mut self, scope: &mut Scope, call: &LookupCall, dying: &[Value]) {
        let arguments = call.arguments.iter().map(|&value| scope.slot(value)).collect();
        let results = call.results.iter().map(|&value| self.define(scope, value)).collect();
        dying.iter().for_each(|&value| self.release(scope, value));
        scope.instructions.push(Instruction::Lookup(Box::new(Search {
            lookup: call.lookup.clone(),
            arguments,
            results,
        })));
    }

    fn copy(&mut self, scope: &mut Scope, from: Slot, to: Slot) {
        let run = copy::OP.variants[0].loops[self.isa.tier()];
        scope.instructions.push(Instruction::Call { run, operands: self.code.operands.len() });
        self.code.operands.extend([from, to]);
    }

    fn region(&mut self, outer: &mut Scope, region: &Region, dying: &[Value]) {
        let mask = outer.slot(region.mask);
        let mut inner = Scope { depth: outer.depth + 1, ..Scope::default() };
        self.code.depth = self.code.depth.max(inner.depth);
        let reads: BTreeSet<_> = region.body.iter().flat_map(|statement| self.reads(statement)).collect();
        let mut imports = Vec::new();
        for value in reads {
            if let Some(&from) = outer.slots.get(&value) {
                let slot = self.register();
                inner.place(value, slot);
                inner.imported.insert(slot);
                imports.push((from, slot));
            }
        }

        let merges = region.exit.merges();
        let sources: Vec<_> = merges.iter().map(|merge| outer.slot(merge.otherwise)).collect();
        for (merge, from) in merges.iter().zip(sources) {
            let at_home = self.homes.get(&merge.result) == Some(&(from as usize));
            let writable = at_home || from >= self.first_register() && !outer.imported.contains(&from);
            let expendable = dying.contains(&merge.otherwise) && merge.otherwise != region.mask;
            if writable && expendable && outer.slots.remove(&merge.otherwise).is_some() {
                outer.place(merge.result, from);
            } else {
                let to = self.define(outer, merge.result);
                self.copy(outer, from, to);
            }
        }

        self.body(&mut inner, &region.body, &region.exit.yielded());
        let exports = match &region.exit {
            Exit::Merge(merges) => {
                Exports::Merge(merges.iter().map(|merge| (inner.slot(merge.then), outer.slot(merge.result))).collect())
            }
            Exit::Append { list, row } => {
                Exports::Append { list: *list, row: row.iter().map(|&value| inner.slot(value)).collect() }
            }
        };
        self.free.extend(inner.occupied.iter().collect::<BTreeSet<_>>());
        let (body, packing_pays) = (inner.instructions, self.packing_pays(region, imports.len()));
        outer.instructions.push(Instruction::Masked(Box::new(Masked { mask, imports, body, exports, packing_pays })));
        dying.iter().for_each(|&value| self.release(outer, value));
    }

    /// A rough count of cycles: one for each operand of a vector, and a little less for each word moved.
    fn packing_pays(&self, region: &Region, imports: usize) -> f32 {
        let Exit::Merge(merges) = &region.exit else { return 1.0 };
        if region.body.iter().any(Statement::looks_up) {
            return 1.0;
        }
        let cost = |statement: &Statement| match statement {
            Statement::Call(Call { arguments, results, .. })
            | Statement::Lookup(LookupCall { arguments, results, .. }) => arguments.len() + results.len(),
            Statement::Region(inner) => inner.body.len(),
        };
        let body = region.body.iter().map(cost).sum::<usize>() as f32;
        let moves = ((imports + merges.len()) * self.isa.lanes()) as f32 * 0.75;
        (body + 2.0 * merges.len() as f32) / (body + moves)
    }

    /// Copies the final values that could not be computed in place.
    fn store(&mut self, scope: &mut Scope) {
        let mut moves: Vec<_> = self.graph.stores.iter().map(|&(to, value)| (scope.slot(value), to as Slot)).collect();
        moves.retain(|(from, to)| from != to);
        let overwritten: HashSet<_> = moves.iter().map(|&(_, to)| to).collect();
        for (from, _) in moves.iter_mut().filter(|(from, _)| overwritten.contains(from)) {
            let saved = self.register();
            self.copy(scope, *from, saved);
            *from = saved;
        }
        moves.into_iter().for_each(|(from, to)| self.copy(scope, from, to));
    }
}
