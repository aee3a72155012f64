//! Checks an expression's names and types while tracing it.

use std::f32::consts::{PI, TAU};

use super::functions::{self, FUNCTIONS};
use super::{Expression, Mistake, Names, Node, Value};
use crate::{Float, Mask, Vec3};

/// The names that mean the same in every expression.
pub const CONSTANTS: [&str; 4] = ["pi", "tau", "true", "false"];

fn constant(name: &str) -> Option<Value> {
    match name {
        "pi" => Some(Value::Number(PI.into())),
        "tau" => Some(Value::Number(TAU.into())),
        "true" | "false" => Some(Value::Condition((name == "true").into())),
        _ => None,
    }
}

fn unknown(what: &str, name: &str, known: Vec<String>) -> String {
    let likeness = |known: &String| strsim::normalized_damerau_levenshtein(&name.to_lowercase(), known);
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|known| likeness(known) >= 0.6) {
        Some(nearest) => format!("unknown {what} {name:.40?} (did you mean {nearest:?}?)"),
        None => format!("unknown {what} {name:.40?} (there are: {})", known.join(", ")),
    }
}

impl Expression {
    /// Traces it.
    pub fn evaluate(&self, names: &dyn Names) -> Result<Value, Mistake> {
        match &self.node {
            &Node::Number(number) => Ok(Value::Number(number.into())),
            Node::Color(channels) => Ok(Value::Color(channels.map(|channel| (f32::from(channel) / 255.0).into()))),
            Node::Name(name) => {
                let found = names.value(name).or_else(|| constant(name));
                found.ok_or_else(|| {
                    self.mistake(names.why_not(name).unwrap_or_else(|| unknown("name", name, names.known())))
                })
            }
            Node::Call(name, arguments) => self.call(name, arguments, names),
        }
    }

    fn call(&self, name: &str, arguments: &[Self], names: &dyn Names) -> Result<Value, Mistake> {
        if let Some(result) = arguments.first().and_then(|argument| names.special(name, argument)) {
            return if arguments.len() == 1 { result } else { Err(self.mistake(format!("{name} takes one argument"))) };
        }
        // A name can have a part of its own, as a controller has outputs.
        if let ([Self { node: Node::Name(whole), .. }], true) = (arguments, name.starts_with('.'))
            && let Some(part) = names.value(&format!("{whole}{name}"))
        {
            return Ok(part);
        }
        let is_operator = !name.starts_with(|character: char| character.is_alphabetic() || character == '_');
        if !is_operator && !FUNCTIONS.contains(&name) {
            return Err(self.mistake(unknown("function", name, FUNCTIONS.map(String::from).into())));
        }
        let values = arguments.iter().map(|argument| argument.evaluate(names)).collect::<Result<Vec<_>, _>>()?;
        let draw = |axis: usize| names.draw(&format!("{} {axis}", self.at));
        if name == "random" && draw(0).is_none() {
            return Err(self.mistake("there are no random draws here"));
        }
        let result = if name == "random" { functions::random(&values, draw) } else { functions::apply(name, &values) };
        result.ok_or_else(|| {
            let found: Vec<_> = values.iter().map(|value| value.kind().in_words()).collect();
            let found = if found.is_empty() { "nothing".to_owned() } else { found.join(" and ") };
            self.mistake(format!("{name:?} cannot take {found}"))
        })
    }

    fn expecting<T>(&self, names: &dyn Names, what: &str, pick: fn(Value) -> Option<T>) -> Result<T, Mistake> {
        let value = self.evaluate(names)?;
        pick(value).ok_or_else(|| self.mistake(format!("expected {what}, found {}", value.kind().in_words())))
    }

    /// Traces one that must give a number.
    pub fn number(&self, names: &dyn Names) -> Result<Float, Mistake> {
        self.expecting(names, "a number", |value| if let Value::Number(number) = value { Some(number) } else { None })
    }

    /// Traces one that must give a vector.
    pub fn vector(&self, names: &dyn Names) -> Result<Vec3, Mistake> {
        self.expecting(names, "a vector", |value| if let Value::Vector(vector) = value { Some(vector) } else { None })
    }

    /// Traces one that must give true or false.
    pub fn condition(&self, names: &dyn Names) -> Result<Mask, Mistake> {
        self.expecting(names, "a condition", |value| if let Value::Condition(mask) = value { Some(mask) } else { None })
    }
}
