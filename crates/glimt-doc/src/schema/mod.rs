//! The schema: what a document may hold, and what its fields mean.
//!
//! It is JSON Schema as `schemars` derives it, with these keywords besides:
//!
//! | Keyword | On | Means |
//! | --- | --- | --- |
//! | `x-refers-to` | Text, or a list of it | It names an item of this class, which is a name in `$defs` |
//! | `x-keys` | A class | References can go by these of its fields |
//! | `x-scope` | A class | References inside it only find items inside it |
//! | `x-kinds` | An object | Each object among its fields gives the item a kind, for filters |
//! | `x-expression` | Anything | Text in its place that is no colour or word of its own is an expression |
//! | `x-fixed` | Anything | [`allow_expressions`] leaves it alone |
//! | `x-any-number` | Anything | Numbers inside it are not held to [`Limits::DEFAULT`] |

mod close;
mod expressions;
mod field;
mod layout;
mod meaning;
mod validate;

use std::collections::HashMap;
use std::ops::Index;

use serde_json::Value;

pub use close::{close, shorten_floats};
pub use expressions::allow_expressions;
pub use field::{Field, Kind};
pub(crate) use layout::LONGEST_NAME;
pub(crate) use meaning::Mention;
pub use validate::Limits;

/// The kinds of JSON value, in the order of their bits.
const KINDS: [&str; 7] = ["null", "boolean", "number", "integer", "string", "array", "object"];

/// One part of a [`Schema`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ShapeId(u32);

impl ShapeId {
    /// It allows anything.
    pub const ANY: Self = Self(0);
    pub const ROOT: Self = Self(1);
}

#[derive(Debug, Default)]
pub(crate) struct Shape {
    /// Its name in `$defs`.
    pub name: String,
    description: String,
    target: Option<ShapeId>,
    /// Indices into [`KINDS`].
    kinds: Vec<usize>,
    range: [Option<f64>; 2],
    choices: Vec<ShapeId>,
    words: Vec<String>,
    is_color: bool,
    fields: Option<Vec<(String, ShapeId)>>,
    other_fields: ShapeId,
    most_fields: Option<u64>,
    required: Vec<String>,
    items: ShapeId,
    item_counts: [Option<u64>; 2],
    default: Option<Value>,
    refers_to: Option<ShapeId>,
    pub keys: Vec<String>,
    pub is_scope: bool,
    gives_kinds: bool,
    takes_any_number: bool,
    takes_expression: bool,
}

impl Shape {
    fn field(&self, name: &str) -> Option<ShapeId> {
        self.fields.as_ref()?.iter().find(|field| field.0 == name).map(|field| field.1)
    }
}

/// A [closed](close) JSON Schema, ready for use.
#[derive(Debug)]
pub struct Schema {
    json: Value,
    shapes: Vec<Shape>,
    classes: HashMap<String, ShapeId>,
}

impl Index<ShapeId> for Schema {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id.0 as usize]
    }
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn texts(value: &Value) -> impl Iterator<Item = String> {
    one_or_many(value).iter().filter_map(Value::as_str).map(String::from)
}

impl Schema {
    /// Keywords that it does not know allow anything.
    pub fn new(json: Value) -> Self {
        let definitions = || json["$defs"].as_object().into_iter().flatten();
        let classes: HashMap<_, _> =
            definitions().zip(2..).map(|((name, _), id)| (name.clone(), ShapeId(id))).collect();
        let shapes = (0..2 + classes.len()).map(|_| Shape::default()).collect();
        let mut schema = Self { json: Value::Null, shapes, classes };
        schema.shapes[1] = schema.compile(&json);
        for (index, (name, definition)) in definitions().enumerate() {
            schema.shapes[2 + index] = Shape { name: name.clone(), ..schema.compile(definition) };
        }
        Self { json, ..schema }
    }

    /// What it was made from.
    pub fn json(&self) -> &Value {
        &self.json
    }

    fn add(&mut self, json: &Value) -> ShapeId {
        if !json.is_object() {
            return ShapeId::ANY;
        }
        let shape = self.compile(json);
        self.shapes.push(shape);
        ShapeId(self.shapes.len() as u32 - 1)
    }

    fn compile(&mut self, json: &Value) -> Shape {
        let choices = ["oneOf", "anyOf"].into_iter().filter_map(|key| json[key].as_array()).flatten();
        let fields = json["properties"].as_object();
        Shape {
            name: String::new(),
            description: json["description"].as_str().unwrap_or_default().into(),
            target: json["$ref"].as_str().and_then(|target| self.class(target.strip_prefix("#/$defs/")?)),
            kinds: texts(&json["type"]).filter_map(|kind| KINDS.iter().position(|&known| known == kind)).collect(),
            range: ["minimum", "maximum"].map(|key| json[key].as_f64()),
            choices: choices.map(|choice| self.add(choice)).collect(),
            words: texts(&json["enum"]).chain(texts(&json["const"])).collect(),
            is_color: json["format"] == "color",
            fields: fields.map(|fields| fields.iter().map(|(name, field)| (name.clone(), self.add(field))).collect()),
            other_fields: self.add(&json["additionalProperties"]),
            most_fields: json["maxProperties"].as_u64(),
            required: texts(&json["required"]).collect(),
            items: self.add(&json["items"]),
            item_counts: ["minItems", "maxItems"].map(|key| json[key].as_u64()),
            default: json.get("default").cloned().map(crate::json::canonical),
            refers_to: json["x-refers-to"].as_str().and_then(|class| self.class(class)),
            keys: texts(&json["x-keys"]).collect(),
            is_scope: json["x-scope"] == true,
            gives_kinds: json["x-kinds"] == true,
            takes_any_number: json["x-any-number"] == true,
            takes_expression: json["x-expression"] == true,
        }
    }

    pub(crate) fn class(&self, name: &str) -> Option<ShapeId> {
        self.classes.get(name).copied()
    }

    fn resolve(&self, id: ShapeId) -> ShapeId {
        self[id].target.map_or(id, |target| self.resolve(target))
    }

    fn shape(&self, id: ShapeId) -> &Shape {
        &self[self.resolve(id)]
    }
}
