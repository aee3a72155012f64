//! Prints a graph as a WGSL compute shader.
//!
//! The entry point `main` handles one particle for each invocation, in workgroups of [`WORKGROUP`]. It
//! uses these bindings of group 0, all storage buffers of `u32`:
//!
//! | Binding | Holds |
//! | --- | --- |
//! | 0 | State columns |
//! | 1 | Input columns, read only |
//! | 2 | The number of particles, the stride between columns, then the uniforms; read only |
//! | 3 | For each list, the words used so far |
//! | 4 | The lists, in equal shares of the buffer. |
//!
//! Rows come in no fixed order, and those that do not fit are counted but not written.
//! Only numbers and the names of operations go into the text.
//!
//! A [`Lookup`](crate::Lookup) becomes a call of the function of its name, which the caller must append. Its
//! results are the fields `r0`, `r1` and so on of what that returns.

use crate::ir::graph::{Call, Exit, LookupCall, Origin, Region, Statement, Value};
use crate::ir::trace::trace_unoptimized;
use crate::{Column, Graph, Op, Traced, Type};

/// Invocations in a workgroup.
pub const WORKGROUP: u32 = 64;

const BINDINGS: &str = "\
@group(0) @binding(0) var<storage, read_write> state: array<u32>;
@group(0) @binding(1) var<storage, read> inputs: array<u32>;
@group(0) @binding(2) var<storage, read> uniforms: array<u32>;
@group(0) @binding(3) var<storage, read_write> list_lengths: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> lists: array<u32>;
";

/// The shader's source.
pub fn print(graph: &Graph) -> String {
    let mut units = Units::default();
    let mut main = Function { graph, units: &mut units, lines: Vec::new() };
    main.lines.push("let lane = id.x;\nlet stride = uniforms[1];\nif lane >= uniforms[0] { return; }".into());
    main.declare_leaves(|origin, ty| match origin {
        Origin::Uniform(slot) => Some(decode(ty, &format!("uniforms[{}]", slot + 2))),
        Origin::Load(Column::State(column)) => Some(decode(ty, &format!("state[{column}u * stride + lane]"))),
        Origin::Load(Column::Input(column)) => Some(decode(ty, &format!("inputs[{column}u * stride + lane]"))),
        _ => None,
    });
    main.statements(&graph.hoisted);
    main.statements(&graph.body);
    for &(column, value) in &graph.stores {
        main.lines.push(format!("state[{column}u * stride + lane] = {};", main.encode(value)));
    }
    let body = main.lines.join("\n");
    format!(
        "{BINDINGS}{}\n@compute @workgroup_size({WORKGROUP})\n\
         fn main(@builtin(global_invocation_id) id: vec3<u32>) {{\n{body}\n}}\n",
        units.source
    )
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Float => "f32",
        Type::Uint => "u32",
        Type::Mask => "bool",
    }
}

fn decode(ty: Type, word: &str) -> String {
    match ty {
        Type::Float => format!("bitcast<f32>({word})"),
        Type::Uint => word.to_owned(),
        Type::Mask => format!("{word} != 0u"),
    }
}

fn literal(ty: Type, bits: u32) -> String {
    match ty {
        // WGSL has no infinite or NaN constants.
        Type::Float if f32::from_bits(bits).is_nan() => "0f".to_owned(),
        Type::Float => format!("{:e}f", f64::from(f32::from_bits(bits).clamp(f32::MIN, f32::MAX))),
        Type::Uint => format!("{bits}u"),
        Type::Mask => (bits != 0).to_string(),
    }
}

fn name(value: Value) -> String {
    format!("v{}", value.0)
}

/// The functions that stand for units.
#[derive(Default)]
struct Units {
    printed: Vec<&'static Op>,
    source: String,
}

impl Units {
    /// The name of the unit's function, which is printed on first use.
    fn function(&mut self, op: &'static Op) -> String {
        let known = self.printed.iter().position(|&printed| printed == op);
        // The number keeps apart units of one name from different modules.
        let function = format!("{}_{}", op.name(), known.unwrap_or(self.printed.len()));
        if known.is_some() {
            return function;
        }
        self.printed.push(op);
        let (graph, (parameters, results)) = trace_unoptimized(|| {
            let types = op.input_types().into_iter().enumerate();
            let parameters: Vec<_> = types.map(|(index, ty)| Traced::load(ty, Column::Input(index))).collect();
            let results = (op.expand)(&parameters);
            (parameters, results)
        });
        let mut printer = Function { graph: &graph, units: self, lines: Vec::new() };
        printer.declare_leaves(|_, _| None);
        printer.statements(&graph.body);
        let body = printer.lines.join("\n");

        let type_of = |word: &Traced| type_name(graph.type_of(word.0));
        let fields = list(results.iter().enumerate().map(|(index, word)| format!("r{index}: {}", type_of(word))));
        let parameters = list(parameters.iter().map(|word| format!("{}: {}", name(word.0), type_of(word))));
        let results = list(results.iter().map(|word| name(word.0)));
        self.source += &format!(
            "\nstruct {function}_out {{ {fields} }}\n\
             fn {function}({parameters}) -> {function}_out {{\n{body}\nreturn {function}_out({results});\n}}\n"
        );
        function
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

struct Function<'a> {
    graph: &'a Graph,
    units: &'a mut Units,
    lines: Vec<String>,
}

impl Function<'_> {
    fn declare_leaves(&mut self, read: impl Fn(Origin, Type) -> Option<String>) {
        for (&(ty, origin), index) in self.graph.values.iter().zip(0..) {
            let expression = match origin {
                Origin::Constant(bits) => Some(literal(ty, bits)),
                _ => read(origin, ty),
            };
            self.lines.extend(expression.map(|expression| format!("let {} = {expression};", name(Value(index)))));
        }
    }

    fn encode(&self, value: Value) -> String {
        match self.graph.type_of(value) {
            Type::Float => format!("bitcast<u32>({})", name(value)),
            Type::Uint => name(value),
            Type::Mask => format!("select(0u, 0xffffffffu, {})", name(value)),
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Call(call) => self.call(call),
                Statement::Lookup(LookupCall { lookup, arguments, results }) => {
                    self.call_function(lookup.name(), arguments, results)
                }
                Statement::Region(region) => self.region(region),
            }
        }
    }

    fn call(&mut self, Call { op, arguments, results }: &Call) {
        let first = name(results[0]);
        if let Some(template) = op.wgsl {
            let fill = |text: String, (index, &value)| text.replace(&format!("${index}"), &name(value));
            self.lines.push(format!("let {first} = {};", arguments.iter().enumerate().fold(template.into(), fill)));
            return;
        }
        let function = self.units.function(op);
        self.call_function(&function, arguments, results);
    }

    fn call_function(&mut self, function: &str, arguments: &[Value], results: &[Value]) {
        let first = name(results[0]);
        self.lines.push(format!("let {first}_out = {function}({});", list(arguments.iter().copied().map(name))));
        for (index, &result) in results.iter().enumerate() {
            self.lines.push(format!("let {} = {first}_out.r{index};", name(result)));
        }
    }

    fn region(&mut self, region: &Region) {
        for merge in region.exit.merges() {
            self.lines.push(format!("var {} = {};", name(merge.result), name(merge.otherwise)));
        }
        self.lines.push(format!("if {} {{", name(region.mask)));
        self.statements(&region.body);
        match &region.exit {
            Exit::Merge(merges) => {
                self.lines.extend(merges.iter().map(|merge| format!("{} = {};", name(merge.result), name(merge.then))));
            }
            Exit::Append { list, row } => {
                let width = row.len() + 1;
                self.lines.push(format!(
                    "let share = arrayLength(&lists) / arrayLength(&list_lengths);\n\
                     let used = atomicAdd(&list_lengths[{list}], {width}u);\n\
                     if used + {width}u <= share {{\nlet at = {list}u * share + used;\nlists[at] = lane;"
                ));
                for (&value, index) in row.iter().zip(1..) {
                    self.lines.push(format!("lists[at + {index}u] = {};", self.encode(value)));
                }
                self.lines.push("}".into());
            }
        }
        self.lines.push("}".into());
    }
}
