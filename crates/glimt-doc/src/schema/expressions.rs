//! Expressions in place of values. Types hold plain numbers, so a document's expressions are taken out before it is read
//! into them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::validate::is_color;
use super::{KINDS, Limits, Schema, ShapeId};
use crate::path::Trail;

/// The definition of a colour, and the one that is added for a colour or an expression.
const COLOR: &str = "Color";
const DRIVEN_COLOR: &str = "ColorOrExpression";

/// Lets text stand for every fractional number, short list of those and colour in some definitions of a
/// [closed](super::close) schema and in all that they refer to, and for whatever else has `x-expression`.
pub fn allow_expressions(root: &mut Value, classes: &[&str]) {
    let (mut waiting, mut seen): (Vec<_>, _) = (classes.iter().map(|&name| name.to_owned()).collect(), BTreeSet::new());
    while let Some(name) = waiting.pop() {
        if let Some(class) = root["$defs"].get_mut(&name).filter(|_| seen.insert(name.clone())) {
            widen(class, &mut waiting);
        }
    }
    let description = "An sRGB colour, #rrggbb or #rrggbbaa, or an expression.";
    root["$defs"][DRIVEN_COLOR] =
        json!({ "description": description, "type": "string", "format": "color", "x-expression": true });
}

fn widen(schema: &mut Value, referred: &mut Vec<String>) {
    if !schema.is_object() || schema["x-fixed"] == true {
        return;
    }
    match schema["$ref"].as_str().and_then(|target| target.strip_prefix("#/$defs/")) {
        Some(COLOR) => schema["$ref"] = format!("#/$defs/{DRIVEN_COLOR}").into(),
        target => referred.extend(target.map(String::from)),
    }
    let is_vector = schema["items"]["type"] == "number" && schema["maxItems"] == 3;
    if (schema["type"] == "number" || is_vector || schema["x-expression"] == true)
        && let Some(kind) = schema["type"].as_str().filter(|&kind| kind != "string")
    {
        (schema["type"], schema["x-expression"]) = (json!([kind, "string"]), true.into());
    }
    if schema["x-expression"] == true
        && let Some(Value::Array(words)) = schema.as_object_mut().and_then(|union| union.shift_remove("oneOf"))
    {
        schema["anyOf"] = words.into_iter().chain([json!({ "type": "string" })]).collect();
    }
    for (key, child) in schema.as_object_mut().into_iter().flatten() {
        match (key.as_str(), child) {
            ("properties", Value::Object(children)) => children.values_mut().for_each(|child| widen(child, referred)),
            ("oneOf" | "anyOf", Value::Array(children)) => children.iter_mut().for_each(|child| widen(child, referred)),
            ("items" | "additionalProperties", child) => widen(child, referred),
            _ => {}
        }
    }
}

impl Schema {
    pub(super) fn is_expression(&self, id: ShapeId, text: &str) -> bool {
        let forms = self.forms(id);
        let is_literal =
            || forms.iter().any(|form| (form.is_color && is_color(text)) || form.words.iter().any(|word| word == text));
        forms.iter().any(|form| form.takes_expression) && !is_literal()
    }

    /// Puts a stand-in of the right type in the place of each expression, and returns their paths and texts.
    pub fn take_expressions(&self, document: &mut Value) -> Vec<(String, String)> {
        let mut found = Vec::new();
        self.take_from(ShapeId::ROOT, document, (&Trail::Start, Limits::DEFAULT), &mut found);
        found
    }

    fn take_from(
        &self,
        id: ShapeId,
        value: &mut Value,
        (at, limits): (&Trail, Limits),
        found: &mut Vec<(String, String)>,
    ) {
        match value {
            Value::String(text) if self.is_expression(id, text) => {
                found.push((at.to_string(), std::mem::take(text)));
                *value = self.stand_in(id, limits);
            }
            Value::Array(_) | Value::Object(_) => {
                let (form, limits) = (self.form(id, value), self.narrowed(id, limits));
                for (index, item) in value.as_array_mut().into_iter().flatten().enumerate() {
                    self.take_from(form.items, item, (&at.item(index), limits), found);
                }
                for (name, field) in value.as_object_mut().into_iter().flatten() {
                    let id = form.field(name).unwrap_or(form.other_fields);
                    self.take_from(id, field, (&at.field(name), Limits::DEFAULT), found);
                }
            }
            _ => {}
        }
    }

    pub(super) fn narrowed(&self, id: ShapeId, limits: Limits) -> Limits {
        [&self[id], self.shape(id)].iter().fold(limits, |Limits { min, max }, shape| Limits {
            min: min.max(shape.range[0].unwrap_or(min)),
            max: max.min(shape.range[1].unwrap_or(max)),
        })
    }

    /// It is as near to 1 as is allowed, since modules leave out what is 0.
    pub(super) fn stand_in(&self, id: ShapeId, limits: Limits) -> Value {
        let (shape, limits) = (self.shape(id), self.narrowed(id, limits));
        match (shape.choices.first(), shape.words.first(), shape.kinds.first().map(|&kind| KINDS[kind])) {
            (Some(&first), ..) => self.stand_in(first, limits),
            (_, Some(word), _) => word.as_str().into(),
            _ if shape.is_color => "#ffffff".into(),
            (.., Some("boolean")) => true.into(),
            (.., Some("array")) => {
                vec![self.stand_in(shape.items, limits); shape.item_counts[0].unwrap_or(0) as usize].into()
            }
            _ => crate::json::canonical(1f64.max(limits.min).min(limits.max).into()),
        }
    }
}
