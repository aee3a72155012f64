//! Prints graphs as WGSL functions. Only numbers and the names of operations go into the text.
//!
//! A program becomes `fn program()`, which handles one particle and calls what the rest of the shader must supply:
//!
//! | Name | Does |
//! | --- | --- |
//! | `hoisted(index) -> u32` | Gives a word that [`Machine::hoist`](crate::Machine::hoist) worked out |
//! | `input(column) -> u32`, `stored(column) -> u32` | Gives the word of an input or a state column |
//! | `store(column, word)` | Writes a state column. All loads come before the first |
//! | `append(list, width)` | Takes a row from the private array `appended`, whose first word is not set |
//!
//! A [`Lookup`] becomes a call of the function of its name, with its number in the program and then its arguments. That
//! returns an array of floats, in which a mask is 0 or 1.

use std::sync::Arc;

use crate::ir::graph::{Call, Exit, LookupCall, Origin, Region, Statement, Value};
use crate::ir::trace::trace_unoptimized;
use crate::{Bundle, Column, Graph, Lookup, Op, Traced, Type};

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

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

/// The names and types in a list such as `at: vec3f, mass: f32`, each with the expressions of its words.
fn declared(text: &str) -> impl Iterator<Item = (&str, Vec<String>)> {
    text.split(", ").filter_map(|item| item.split_once(": ")).map(|(name, ty)| match ty {
        "vec3f" => (ty, ["x", "y", "z"].map(|axis| format!("{name}.{axis}")).into()),
        _ => (ty, vec![name.into()]),
    })
}

/// A shader that is being printed.
#[derive(Default)]
pub struct Shader {
    /// Its text so far.
    pub source: String,
    /// Those that the program calls, by their numbers.
    pub lookups: Vec<Arc<dyn Lookup>>,
    units: Vec<&'static Op>,
}

impl Shader {
    /// Adds `fn program()`.
    pub fn program(&mut self, graph: &Graph) {
        let mut function = Function::new(graph, self);
        function.hoisted = graph.hoisted_values();
        // Columns are loaded first, so that no load waits for a branch.
        for value in graph.used_by_body().into_iter().filter(|&value| matches!(graph.origin(value), Origin::Load(_))) {
            function.name(value);
        }
        function.statements(&graph.body);
        for &(column, value) in &graph.stores {
            let word = function.encoded(value);
            function.lines.push(format!("store({column}u, {word});"));
        }
        let body = function.lines.join("\n");
        self.source += &format!("\nfn program() {{\n{body}\n}}\n");
    }

    /// Adds a named number.
    pub fn constant(&mut self, name: &str, value: f32) {
        self.source += &format!("const {name} = {};\n", literal(Type::Float, value.to_bits()));
    }

    /// Adds a function that computes what `body` does. `parameters` and `results` are lists such as `at: vec3f, mass: f32`.
    /// Several results come as a struct.
    pub fn formula<A: Bundle<Traced>, R: Bundle<Traced>>(
        &mut self,
        (name, parameters, results): (&str, &str, &str),
        body: impl FnOnce(A) -> R,
    ) {
        self.function((name, parameters, results), |mut next| body(A::take_from(&mut next)).to_words());
    }

    fn function(
        &mut self,
        (name, parameters, results): (&str, &str, &str),
        body: impl FnOnce(&mut dyn FnMut(Type) -> Traced) -> Vec<Traced>,
    ) {
        let mut count = 0;
        let (graph, words) = trace_unoptimized(|| {
            body(&mut |ty| {
                count += 1;
                Traced::load(ty, Column::Input(count - 1))
            })
        });
        let mut function = Function::new(&graph, self);
        function.parameters = declared(parameters).flat_map(|(_, words)| words).collect();
        function.statements(&graph.body);
        let mut words = words.iter().map(|word| function.name(word.0));
        let values = list(declared(results).map(|(ty, own)| format!("{ty}({})", list(words.by_ref().take(own.len())))));
        let body = function.lines.join("\n");
        self.source += &match results.split_once(": ").filter(|_| !results.contains(',')) {
            Some((_, ty)) => format!("\nfn {name}({parameters}) -> {ty} {{\n{body}\nreturn {values};\n}}\n"),
            None => format!(
                "\nstruct {name}_out {{ {results} }}\n\
                 fn {name}({parameters}) -> {name}_out {{\n{body}\nreturn {name}_out({values});\n}}\n"
            ),
        };
    }

    /// The name of the unit's function, which is printed on first use.
    fn unit(&mut self, op: &'static Op) -> String {
        let known = self.units.iter().position(|&printed| printed == op);
        // The number keeps apart units of one name from different modules.
        let name = format!("{}_{}", op.name(), known.unwrap_or(self.units.len()));
        if known.is_none() {
            self.units.push(op);
            let numbered = |letter: char, types: Vec<Type>| {
                list(types.into_iter().enumerate().map(|(index, ty)| format!("{letter}{index}: {}", type_name(ty))))
            };
            let (parameters, results) = (numbered('p', op.input_types()), numbered('r', op.output_types()));
            self.function((&name, &parameters, &results), |next| {
                (op.expand)(&op.input_types().into_iter().map(next).collect::<Vec<_>>())
            });
        }
        name
    }
}

struct Function<'a> {
    graph: &'a Graph,
    shader: &'a mut Shader,
    lines: Vec<String>,
    hoisted: Vec<Value>,
    /// What stands for each input column, unless it is a program.
    parameters: Vec<String>,
    /// The leaves that have a name here, in the order in which they got it.
    named: Vec<Value>,
    is_named: Vec<bool>,
}

impl<'a> Function<'a> {
    fn new(graph: &'a Graph, shader: &'a mut Shader) -> Self {
        let (lines, hoisted, parameters, named) = Default::default();
        Self { graph, shader, lines, hoisted, parameters, named, is_named: vec![false; graph.size()] }
    }

    /// A leaf is declared where it is first used, so that a branch which is not taken reads nothing.
    fn name(&mut self, value: Value) -> String {
        let ty = self.graph.type_of(value);
        let leaf = match self.graph.origin(value) {
            Origin::Computed => return name(value),
            _ if self.is_named[value.0 as usize] => return name(value),
            Origin::Constant(bits) => literal(ty, bits),
            Origin::Load(Column::Input(index)) if index < self.parameters.len() => self.parameters[index].clone(),
            Origin::Load(Column::Input(column)) => decode(ty, &format!("input({column}u)")),
            Origin::Load(Column::State(column)) => decode(ty, &format!("stored({column}u)")),
            Origin::Uniform(_) | Origin::Hoisted => {
                decode(ty, &format!("hoisted({}u)", self.hoisted.partition_point(|&other| other < value)))
            }
        };
        self.is_named[value.0 as usize] = true;
        self.named.push(value);
        self.lines.push(format!("let {} = {leaf};", name(value)));
        name(value)
    }

    fn encoded(&mut self, value: Value) -> String {
        match self.graph.type_of(value) {
            Type::Float => format!("bitcast<u32>({})", self.name(value)),
            Type::Uint => self.name(value),
            Type::Mask => format!("select(0u, 0xffffffffu, {})", self.name(value)),
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Call(call) => self.call(call),
                Statement::Lookup(call) => self.look_up(call),
                Statement::Region(region) => self.region(region),
            }
        }
    }

    fn call(&mut self, Call { op, arguments, results }: &Call) {
        let arguments: Vec<_> = arguments.iter().map(|&value| self.name(value)).collect();
        let call = match op.wgsl {
            Some(template) => {
                let fill =
                    |text: String, (index, argument): (usize, &String)| text.replace(&format!("${index}"), argument);
                arguments.iter().enumerate().fold(template.into(), fill)
            }
            None => format!("{}({})", self.shader.unit(op), arguments.join(", ")),
        };
        let first = name(results[0]);
        if results.len() == 1 {
            return self.lines.push(format!("let {first} = {call};"));
        }
        self.lines.push(format!("let {first}_out = {call};"));
        let fields = results.iter().enumerate();
        self.lines.extend(fields.map(|(index, &result)| format!("let {} = {first}_out.r{index};", name(result))));
    }

    fn look_up(&mut self, LookupCall { lookup, arguments, results }: &LookupCall) {
        let (first, arguments) = (name(results[0]), list(arguments.iter().map(|&value| self.name(value))));
        self.lines.push(format!("let {first}_out = {}({}u, {arguments});", lookup.name(), self.shader.lookups.len()));
        self.shader.lookups.push(lookup.clone());
        for (index, &result) in results.iter().enumerate() {
            self.lines.push(format!(
                "let {} = {}({first}_out[{index}]);",
                name(result),
                type_name(self.graph.type_of(result))
            ));
        }
    }

    fn region(&mut self, region: &Region) {
        for merge in region.exit.merges() {
            let otherwise = self.name(merge.otherwise);
            self.lines.push(format!("var {} = {otherwise};", name(merge.result)));
        }
        let (mask, outside) = (self.name(region.mask), self.named.len());
        self.lines.push(format!("if {mask} {{"));
        self.statements(&region.body);
        for merge in region.exit.merges() {
            let then = self.name(merge.then);
            self.lines.push(format!("{} = {then};", name(merge.result)));
        }
        if let Exit::Append { list, row } = &region.exit {
            for (&value, index) in row.iter().zip(1..) {
                let word = self.encoded(value);
                self.lines.push(format!("appended[{index}] = {word};"));
            }
            self.lines.push(format!("append({list}u, {}u);", row.len() + 1));
        }
        self.lines.push("}".into());
        self.named.drain(outside..).for_each(|value| self.is_named[value.0 as usize] = false);
    }
}
