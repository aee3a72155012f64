//! The values that one instance has in place of its effect's.

use glimt_doc::{Error, Fault, path, unknown_name};
use glimt_sim::Registry;
use glimt_sim::effect::{Color, Effect};
use serde_json::{Map, Value};

/// The field of a node that holds an override.
pub(crate) fn field_of(key: &str) -> String {
    path::join("effect/overrides", path::escape(key))
}

/// Puts a value at a path that must lead to a field of something that is there.
fn put(effect: &mut Value, key: &str, value: &Value) -> Result<(), Error> {
    let indexed = path::with_indices(effect, key);
    let (mut place, mut steps) = (effect, path::steps(&indexed).peekable());
    while let Some(step) = steps.next() {
        place = match place {
            Value::Object(fields) => fields.entry(&*step).or_insert_with(|| Value::Object(Map::new())),
            Value::Array(items) => match step.parse().ok().filter(|&index: &usize| index < items.len()) {
                Some(index) => &mut items[index],
                None => {
                    return Err(Error::new(
                        Fault::Dangling,
                        "",
                        unknown_name("item", &step, items.iter().filter_map(|item| item["name"].as_str())),
                    ));
                }
            },
            _ => {
                return Err(Error::new(
                    Fault::Dangling,
                    "",
                    format!("there is nothing in the effect that has a {step:.80?}"),
                ));
            }
        };
        if steps.peek().is_none() {
            *place = value.clone();
            return Ok(());
        }
    }
    Err(Error::new(Fault::Missing, "", "an override needs a path"))
}

/// An effect's data with some overrides.
pub(crate) struct Overridden<'a> {
    pub value: Value,
    /// Those that it has.
    pub taken: Vec<(&'a String, &'a Value)>,
    /// Why it does not have the others, with paths from the node.
    pub refusals: Vec<Error>,
}

/// Takes each override that the schema allows.
pub(crate) fn apply<'a>(effect: &Value, overrides: &'a Map<String, Value>, registry: &Registry) -> Overridden<'a> {
    let with = |base: &Value, overrides: &[(&String, &Value)]| {
        let mut value = base.clone();
        overrides.iter().try_for_each(|(key, new)| put(&mut value, key, new))?;
        registry.schema().validate(&value).map(|()| value)
    };
    // Some are only valid together, such as a type and its fields.
    let all: Vec<_> = overrides.iter().collect();
    if let Ok(value) = with(effect, &all) {
        return Overridden { value, taken: all, refusals: Vec::new() };
    }
    let mut result = Overridden { value: effect.clone(), taken: Vec::new(), refusals: Vec::new() };
    for one in all {
        match with(&result.value, &[one]) {
            Ok(value) => (result.value, ()) = (value, result.taken.push(one)),
            Err(error) => result.refusals.push(Error { path: field_of(one.0), ..error }),
        }
    }
    result
}

/// An effect from data that the schema allows.
pub(crate) fn typed(value: &Value) -> Result<Effect, Error> {
    serde::Deserialize::deserialize(value)
        .map_err(|error: serde_json::Error| Error::new(Fault::WrongType, "", error.to_string()))
}

/// An effect's data with every default, so that an override can lead into any of them.
pub(crate) fn spelt_out(effect: &Value, registry: &Registry) -> Value {
    typed(effect).map_or_else(|_| effect.clone(), |effect| effect.with_defaults(registry).to_value())
}

/// A value as the numbers of a tunable field, if it can be one.
pub(crate) fn numbers(value: &Value) -> Option<Vec<f32>> {
    match value {
        Value::Bool(switch) => Some(vec![(*switch).into()]),
        Value::Number(number) => Some(vec![number.as_f64()? as f32]),
        Value::String(text) => Some(Color::try_from(text.clone()).ok()?.to_floats().into()),
        Value::Array(items) => Some(items.iter().map(numbers).collect::<Option<Vec<_>>>()?.concat()),
        _ => None,
    }
}
