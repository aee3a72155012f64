//! Checks a value against a schema, with messages meant for authors.
//!
//! A union is never reported as a whole: the choice that the author meant is picked by kind, `type` tag or fields,
//! and its own fault is named.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::{KINDS, Schema, Shape, ShapeId};
use crate::path::Trail;
use crate::{Error, Fault, unknown_name};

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

    const NONE: Self = Self { min: f64::MIN, max: f64::MAX };

    /// Refuses a number outside the limits, or NaN.
    pub fn check(self, number: f64, path: impl ToString) -> Result<(), Error> {
        let spell = |number: f64| if number.abs() < 1e16 { number.to_string() } else { format!("{number:e}") };
        let message = match number {
            _ if (self.min..=self.max).contains(&number) => return Ok(()),
            _ if number < self.min => format!("{} is too small; the least is {}", spell(number), self.min),
            _ if number > self.max => format!("{} is too large; the most is {}", spell(number), self.max),
            _ => "NaN is not a number".to_owned(),
        };
        Err(Error::new(Fault::OutOfRange, path.to_string(), message))
    }
}

impl Schema {
    /// Checks a whole document.
    pub fn validate(&self, document: &Value) -> Result<(), Error> {
        self.validate_item(ShapeId::ROOT, document, &[])
    }

    /// The same, and returns the limits of each number in it by path. Limits on a list or a union hold for every
    /// number directly inside.
    pub fn limits(&self, document: &Value) -> Result<HashMap<String, Limits>, Error> {
        let mut validator = Validator { schema: self, lists: &[], found: Some(HashMap::new()) };
        validator.check(ShapeId::ROOT, document, &Trail::Start, [Limits::DEFAULT; 2])?;
        Ok(validator.found.unwrap_or_default())
    }

    /// Checks a value whose `lists`, given by path and length, stand in it as empty ones.
    pub(crate) fn validate_item(&self, class: ShapeId, value: &Value, lists: &[(&str, usize)]) -> Result<(), Error> {
        Validator { schema: self, lists, found: None }.check(class, value, &Trail::Start, [Limits::DEFAULT; 2])
    }

    fn kinds(&self, id: ShapeId) -> Vec<&'static str> {
        match self.shape(id) {
            Shape { kinds, choices, .. } if kinds.is_empty() => choices.iter().flat_map(|&id| self.kinds(id)).collect(),
            Shape { kinds, takes_expression: true, .. } => vec![KINDS[kinds[0]]],
            Shape { kinds, .. } => kinds.iter().map(|&kind| KINDS[kind]).collect(),
        }
    }

    fn takes(&self, id: ShapeId, value: &Value) -> bool {
        let (Shape { kinds, choices, .. }, found) = (self.shape(id), kind_of(value));
        match kinds.is_empty() {
            true => choices.is_empty() || choices.iter().any(|&choice| self.takes(choice, value)),
            false => kinds.iter().any(|&kind| KINDS[kind] == found || (KINDS[kind], found) == ("number", "integer")),
        }
    }

    /// The choice of a union that a value is meant as.
    pub(super) fn choose(&self, union: &Shape, value: &Value, at: &Trail) -> Result<ShapeId, Error> {
        let candidates = union.choices.iter().copied().filter(|&choice| self.takes(choice, value));
        let tag = |choice| match &self[self.shape(choice).field("type")?].words[..] {
            [tag] => Some(tag.as_str()),
            _ => None,
        };
        let tags = candidates.clone().filter_map(tag);
        if tags.clone().next().is_none() {
            let names = || value.as_object().into_iter().flat_map(Map::keys);
            let known = |choice| names().filter(|name| self.shape(choice).field(name).is_some()).count();
            let best = candidates.min_by_key(|&choice| std::cmp::Reverse(known(choice)));
            return best.ok_or_else(|| at.error(Fault::WrongType, "this is none of the allowed forms"));
        }
        let Some(given) = value["type"].as_str() else {
            let message = format!("needs a \"type\": one of {}", tags.collect::<Vec<_>>().join(", "));
            return Err(at.error(Fault::Missing, message));
        };
        let unknown = || at.field("type").error(Fault::UnknownName, unknown_name("type", given, tags));
        candidates.clone().find(|&choice| tag(choice) == Some(given)).ok_or_else(unknown)
    }

    /// The shape and its choices, and theirs.
    pub(super) fn forms(&self, id: ShapeId) -> Vec<&Shape> {
        let shape = self.shape(id);
        shape.choices.iter().flat_map(|&choice| self.forms(choice)).chain([shape]).collect()
    }
}

struct Validator<'a> {
    schema: &'a Schema,
    lists: &'a [(&'a str, usize)],
    found: Option<HashMap<String, Limits>>,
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

impl Validator<'_> {
    /// `widest` is what the fields of an object start from.
    fn check(
        &mut self,
        id: ShapeId,
        value: &Value,
        at: &Trail,
        [mut limits, mut widest]: [Limits; 2],
    ) -> Result<(), Error> {
        let shape = self.schema.shape(id);
        for Shape { range: [min, max], takes_any_number, .. } in [&self.schema[id], shape] {
            if *takes_any_number {
                (limits, widest) = (Limits::NONE, Limits::NONE);
            }
            limits.min = limits.min.max(min.unwrap_or(f64::MIN));
            limits.max = limits.max.min(max.unwrap_or(f64::MAX));
        }
        if !self.schema.takes(id, value) {
            let mut expected: Vec<_> = self.schema.kinds(id).into_iter().map(in_words).collect();
            expected.dedup();
            let found = if value.is_number() { value.to_string() } else { in_words(kind_of(value)).to_owned() };
            return Err(at.error(Fault::WrongType, format!("expected {}, found {found}", expected.join(" or "))));
        }
        match value {
            Value::String(text) if self.schema.is_expression(id, text) => Ok(()),
            Value::String(text) => check_text(&self.schema.forms(id), text, at),
            _ if !shape.choices.is_empty() => {
                check_required(shape, value, at)?;
                self.check(self.schema.choose(shape, value, at)?, value, at, [limits, widest])
            }
            Value::Number(number) => {
                self.found.iter_mut().for_each(|found| _ = found.insert(at.to_string(), limits));
                limits.check(number.as_f64().unwrap_or(f64::NAN), at)
            }
            Value::Array(items) => {
                self.count_items(shape, items, at)?;
                let mut items = items.iter().enumerate();
                items.try_for_each(|(index, item)| self.check(shape.items, item, &at.item(index), [limits, widest]))
            }
            Value::Object(fields) => {
                self.fields(shape, fields, at, widest).and_then(|()| check_required(shape, value, at))
            }
            Value::Null | Value::Bool(_) => Ok(()),
        }
    }

    fn count_items(&self, shape: &Shape, items: &[Value], at: &Trail) -> Result<(), Error> {
        let list = self.lists.iter().find(|list| items.is_empty() && list.0 == at.to_string());
        let found = list.map_or(items.len(), |list| list.1) as u64;
        let (fault, expected) = match shape.item_counts {
            [Some(least), Some(most)] if least == most && found != least => (Fault::WrongType, least.to_string()),
            [Some(least), _] if found < least => (Fault::Missing, format!("at least {least}")),
            [_, Some(most)] if found > most => (Fault::TooLarge, format!("at most {most}")),
            _ => return Ok(()),
        };
        Err(at.error(fault, format!("expected {expected} items, found {found}")))
    }

    fn fields(&mut self, shape: &Shape, fields: &Map<String, Value>, at: &Trail, widest: Limits) -> Result<(), Error> {
        if let Some(most) = shape.most_fields.filter(|&most| fields.len() as u64 > most) {
            return Err(at.error(Fault::TooLarge, format!("expected at most {most} fields, found {}", fields.len())));
        }
        for (name, value) in fields {
            let field = match (shape.field(name), &shape.fields) {
                (Some(field), _) => field,
                (_, Some(known)) if shape.other_fields == ShapeId::ANY => {
                    let message = unknown_name("field", name, known.iter().map(|field| field.0.as_str()));
                    return Err(at.field(name).error(Fault::UnknownField, message));
                }
                _ => shape.other_fields,
            };
            self.check(field, value, &at.field(name), [widest; 2])?;
        }
        Ok(())
    }
}

fn check_text(forms: &[&Shape], text: &str, at: &Trail) -> Result<(), Error> {
    if forms.iter().any(|form| form.is_color) && !is_color(text) {
        let message = format!("{text:.40?} is not a colour; write #rrggbb, or #rrggbbaa with opacity");
        return Err(at.error(Fault::OutOfRange, message));
    }
    let words = forms.iter().flat_map(|form| &form.words).map(String::as_str);
    if words.clone().next().is_some() && words.clone().all(|word| word != text) {
        return Err(at.error(Fault::UnknownName, unknown_name("value", text, words)));
    }
    Ok(())
}

fn check_required(shape: &Shape, value: &Value, at: &Trail) -> Result<(), Error> {
    match shape.required.iter().find(|name| value.get(name).is_none()) {
        Some(name) => Err(at.error(Fault::Missing, format!("needs the field {name:?}"))),
        None => Ok(()),
    }
}

pub(super) fn is_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or_default();
    matches!(digits.len(), 3 | 4 | 6 | 8) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}
