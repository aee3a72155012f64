//! Checks a value against a [closed](crate::schema::close) schema, with messages meant for authors.
//!
//! It knows the keywords that `schemars` derives. A union is never reported as a whole: the choice that
//! the author meant is picked by kind, `type` tag or fields, and its own fault is named.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::{Error, Fault, path, unknown_name};

/// The least and greatest that a number may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

impl Limits {
    /// What holds where a schema says nothing.
    pub const DEFAULT: Self = Self { min: -1e9, max: 1e9 };

    /// Refuses a number outside the limits, or NaN.
    pub fn check(self, number: f64, path: &str) -> Result<(), Error> {
        let spell = |number: f64| if number.abs() < 1e16 { number.to_string() } else { format!("{number:e}") };
        let message = match number {
            _ if (self.min..=self.max).contains(&number) => return Ok(()),
            _ if number < self.min => format!("{} is too small; the least is {}", spell(number), self.min),
            _ if number > self.max => format!("{} is too large; the most is {}", spell(number), self.max),
            _ => "NaN is not a number".to_owned(),
        };
        Err(Error::new(Fault::OutOfRange, path, message))
    }
}

/// Checks `document`, and returns the limits of each number in it by path.
///
/// Limits on a list or a union hold for every number directly inside.
pub fn validate(schema: &Value, document: &Value) -> Result<HashMap<String, Limits>, Error> {
    let mut validator = Validator { root: schema, limits: HashMap::new() };
    validator.check(schema, document, "", Limits::DEFAULT)?;
    Ok(validator.limits)
}

struct Validator<'a> {
    root: &'a Value,
    limits: HashMap<String, Limits>,
}

fn list(value: &Value) -> impl Iterator<Item = &Value> + Clone {
    value.as_array().into_iter().flatten()
}

fn choices(schema: &Value) -> impl Iterator<Item = &Value> + Clone {
    list(&schema["oneOf"]).chain(list(&schema["anyOf"]))
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn in_words(kind: &str) -> &'static str {
    match kind {
        "boolean" => "true or false",
        "number" => "a number",
        "integer" => "a whole number",
        "string" => "text",
        "array" => "a list",
        "object" => "an object",
        _ => "null or NaN",
    }
}

impl<'a> Validator<'a> {
    fn resolve(&self, schema: &'a Value) -> &'a Value {
        let target = schema["$ref"].as_str().and_then(|target| self.root.pointer(target.trim_start_matches('#')));
        target.map_or(schema, |target| self.resolve(target))
    }

    fn kinds(&self, schema: &'a Value) -> Vec<&'a str> {
        let schema = self.resolve(schema);
        match schema["type"].as_str() {
            Some(kind) => vec![kind],
            None => choices(schema).flat_map(|choice| self.kinds(choice)).collect(),
        }
    }

    fn takes(&self, schema: &'a Value, value: &Value) -> bool {
        let (kinds, found) = (self.kinds(schema), kind_of(value));
        kinds.is_empty() || kinds.iter().any(|&kind| kind == found || (kind, found) == ("number", "integer"))
    }

    fn check(&mut self, schema: &'a Value, value: &Value, at: &str, mut limits: Limits) -> Result<(), Error> {
        for schema in [schema, self.resolve(schema)] {
            limits.min = limits.min.max(schema["minimum"].as_f64().unwrap_or(f64::MIN));
            limits.max = limits.max.min(schema["maximum"].as_f64().unwrap_or(f64::MAX));
        }
        let schema = self.resolve(schema);
        if !self.takes(schema, value) {
            let mut expected: Vec<_> = self.kinds(schema).into_iter().map(in_words).collect();
            expected.dedup();
            let found = if value.is_number() { value.to_string() } else { in_words(kind_of(value)).to_owned() };
            return Err(Error::new(Fault::WrongType, at, format!("expected {}, found {found}", expected.join(" or "))));
        }
        match value {
            Value::String(text) => self.text(schema, text, at),
            _ if choices(schema).next().is_some() => {
                self.required(schema, value, at)?;
                self.check(self.choose(schema, value, at)?, value, at, limits)
            }
            Value::Number(number) => {
                self.limits.insert(at.to_owned(), limits);
                limits.check(number.as_f64().unwrap_or(f64::NAN), at)
            }
            Value::Array(items) => self.items(schema, items, at, limits),
            Value::Object(fields) => self.fields(schema, fields, at).and_then(|()| self.required(schema, value, at)),
            Value::Null | Value::Bool(_) => Ok(()),
        }
    }

    fn choose(&self, schema: &'a Value, value: &Value, at: &str) -> Result<&'a Value, Error> {
        let candidates = choices(schema).filter(|choice| self.takes(choice, value));
        let tag = |choice| self.resolve(choice)["properties"]["type"]["const"].as_str();
        let tags: Vec<_> = candidates.clone().filter_map(tag).collect();
        if tags.is_empty() {
            let names = || value.as_object().into_iter().flat_map(Map::keys);
            let known = |choice| names().filter(|name| self.resolve(choice)["properties"].get(name).is_some()).count();
            let best = candidates.min_by_key(|&choice| std::cmp::Reverse(known(choice)));
            return best.ok_or_else(|| Error::new(Fault::WrongType, at, "this is none of the allowed forms"));
        }
        let Some(given) = value["type"].as_str() else {
            return Err(Error::new(Fault::Missing, at, format!("needs a \"type\": one of {}", tags.join(", "))));
        };
        let unknown = || Error::new(Fault::UnknownName, path::join(at, "type"), unknown_name("type", given, tags));
        candidates.clone().find(|&choice| tag(choice) == Some(given)).ok_or_else(unknown)
    }

    fn text(&self, schema: &'a Value, text: &str, at: &str) -> Result<(), Error> {
        let forms = choices(schema).chain([schema]).map(|form| self.resolve(form));
        if let Some(union) = choices(schema).map(|form| self.resolve(form)).find(|form| choices(form).count() > 0) {
            return self.text(union, text, at);
        }
        if forms.clone().any(|form| form["format"] == "color") && !is_color(text) {
            let message = format!("{text:.40?} is not a colour; write #rrggbb, or #rrggbbaa with opacity");
            return Err(Error::new(Fault::OutOfRange, at, message));
        }
        let names = forms.flat_map(|form| list(&form["enum"]).chain([&form["const"]])).filter_map(Value::as_str);
        if names.clone().next().is_some() && names.clone().all(|name| name != text) {
            return Err(Error::new(Fault::UnknownName, at, unknown_name("value", text, names)));
        }
        Ok(())
    }

    fn items(&mut self, schema: &'a Value, items: &[Value], at: &str, limits: Limits) -> Result<(), Error> {
        let [least, most] = ["minItems", "maxItems"].map(|key| schema[key].as_u64());
        let found = items.len() as u64;
        let (fault, expected) = match (least, most) {
            (Some(least), Some(most)) if least == most && found != least => (Fault::WrongType, least.to_string()),
            (Some(least), _) if found < least => (Fault::Missing, format!("at least {least}")),
            (_, Some(most)) if found > most => (Fault::TooLarge, format!("at most {most}")),
            _ => {
                let mut items = items.iter().enumerate();
                return items
                    .try_for_each(|(index, item)| self.check(&schema["items"], item, &path::join(at, index), limits));
            }
        };
        Err(Error::new(fault, at, format!("expected {expected} items, found {found}")))
    }

    fn fields(&mut self, schema: &'a Value, fields: &Map<String, Value>, at: &str) -> Result<(), Error> {
        if let Some(most) = schema["maxProperties"].as_u64().filter(|&most| fields.len() as u64 > most) {
            return Err(Error::new(
                Fault::TooLarge,
                at,
                format!("expected at most {most} fields, found {}", fields.len()),
            ));
        }
        let Some(known) = schema["properties"].as_object() else {
            let each = &schema["additionalProperties"];
            return fields
                .iter()
                .try_for_each(|(name, value)| self.check(each, value, &path::join(at, name), Limits::DEFAULT));
        };
        for (name, value) in fields {
            let at = path::join(at, name);
            let Some(field) = known.get(name) else {
                let message = unknown_name("field", name, known.keys().map(String::as_str));
                return Err(Error::new(Fault::UnknownField, at, message));
            };
            self.check(field, value, &at, Limits::DEFAULT)?;
        }
        Ok(())
    }

    fn required(&self, schema: &Value, value: &Value, at: &str) -> Result<(), Error> {
        match list(&schema["required"]).filter_map(Value::as_str).find(|name| value.get(name).is_none()) {
            Some(name) => Err(Error::new(Fault::Missing, at, format!("needs the field {name:?}"))),
            None => Ok(()),
        }
    }
}

fn is_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or_default();
    matches!(digits.len(), 3 | 4 | 6 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}
