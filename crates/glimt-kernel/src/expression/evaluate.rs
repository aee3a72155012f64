//! Checks an expression's names and types while tracing it.

use std::f32::consts::{PI, TAU};

use super::functions::{self, FUNCTIONS};
use super::{Expression, Kind, Mistake, Names, Value};
use crate::{Float, Mask, Vec3};

impl Value {
    fn in_words(self) -> &'static str {
        match self {
            Self::Number(_) => "a number",
            Self::Vector(_) => "a vector",
            Self::Condition(_) => "a condition",
        }
    }
}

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
        match &self.kind {
            &Kind::Number(number) => Ok(Value::Number(number.into())),
            Kind::Name(name) => {
                let found = names.value(name).or_else(|| constant(name));
                found.ok_or_else(|| {
                    self.mistake(names.why_not(name).unwrap_or_else(|| unknown("name", name, names.known())))
                })
            }
            Kind::Call(name, arguments) => self.call(name, arguments, names),
        }
    }

    fn call(&self, name: &str, arguments: &[Self], names: &dyn Names) -> Result<Value, Mistake> {
        if let Some(result) = arguments.first().and_then(|argument| names.special(name, argument)) {
            return if arguments.len() == 1 { result } else { Err(self.mistake(format!("{name} takes one argument"))) };
        }
        let is_operator = !name.starts_with(|character: char| character.is_alphabetic() || character == '_');
        if !is_operator && !FUNCTIONS.contains(&name) {
            return Err(self.mistake(unknown("function", name, FUNCTIONS.map(String::from).into())));
        }
        let values = arguments.iter().map(|argument| argument.evaluate(names)).collect::<Result<Vec<_>, _>>()?;
        functions::apply(name, &values).ok_or_else(|| {
            let found: Vec<_> = values.iter().map(|value| value.in_words()).collect();
            let found = if found.is_empty() { "nothing".to_owned() } else { found.join(" and ") };
            self.mistake(format!("{name:?} cannot take {found}"))
        })
    }

    fn expecting<T>(&self, names: &dyn Names, what: &str, pick: fn(Value) -> Option<T>) -> Result<T, Mistake> {
        let value = self.evaluate(names)?;
        pick(value).ok_or_else(|| self.mistake(format!("expected {what}, found {}", value.in_words())))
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
