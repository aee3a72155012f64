//! Values in their stored form, and edits to one field of a value.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::{Error, Fault, path};

/// A value as compact text, which takes a tenth of the memory of a [`Value`]. Clones share it.
#[derive(Clone)]
pub struct Json(Arc<str>);

impl Json {
    pub(crate) fn new(value: &Value) -> Self {
        Self(serde_json::to_string(value).expect("a value is always JSON").into())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The value.
    pub fn to_value(&self) -> Value {
        serde_json::from_str(&self.0).expect("it was written from a value of limited depth")
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.to_value() == other.to_value()
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0).map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self::new(&canonical(value)))
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Makes whole numbers integers, so that equal numbers compare equal.
pub(crate) fn canonical(mut value: Value) -> Value {
    fn visit(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(visit),
            Value::Object(fields) => fields.values_mut().for_each(visit),
            Value::Number(number) if number.is_f64() => {
                let whole = number.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 1e15);
                whole.into_iter().for_each(|whole| *value = (whole as i64).into());
            }
            _ => {}
        }
    }
    visit(&mut value);
    value
}

/// Anything as a document would hold it. It goes through text, where an `f32` has its shortest spelling.
pub fn to_value(value: &impl Serialize) -> Result<Value, Error> {
    let parsed = serde_json::to_string(value).and_then(|text| serde_json::from_str(&text));
    parsed.map(canonical).map_err(|error| Error::new(Fault::WrongType, "", error.to_string()))
}

/// The value at a path of keys.
pub(crate) fn get<'a>(value: &'a Value, field: &str) -> Option<&'a Value> {
    path::steps(field).try_fold(value, |value, step| value.get(&*step))
}

/// Sets or removes the value at a path of keys. Setting makes objects of whatever is on the way.
pub(crate) fn put(mut value: &mut Value, field: &str, new: Option<Value>) {
    let mut steps = path::steps(field).peekable();
    while let Some(step) = steps.next() {
        if new.is_some() && !value.is_object() {
            *value = Value::Object(Map::new());
        }
        let Value::Object(fields) = value else { return };
        if new.is_none() && (steps.peek().is_none() || !fields.contains_key(&*step)) {
            return drop(fields.shift_remove(&*step));
        }
        value = fields.entry(step).or_insert(Value::Null);
    }
    *value = new.unwrap_or_else(|| Value::Object(Map::new()));
}

/// Gives `found` each field that differs, with its two values. Objects are looked into, and lists are not.
pub(crate) fn differences<'a>(
    [before, after]: [Option<&'a Value>; 2],
    at: &path::Trail,
    found: &mut impl FnMut(String, [Option<&'a Value>; 2]),
) {
    match (before, after) {
        (Some(Value::Object(before)), Some(Value::Object(after))) => {
            for name in before.keys().chain(after.keys().filter(|name| !before.contains_key(*name))) {
                differences([before.get(name), after.get(name)], &at.field(name), found);
            }
        }
        _ if before == after => {}
        _ => found(at.to_string(), [before, after]),
    }
}
