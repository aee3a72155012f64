//! What a schema says of a value: its defaults, its references and its kinds. The value need not be valid.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::validate::is_color;
use super::{Schema, Shape, ShapeId};
use crate::path::{self, Trail};

/// A reference, as it is written.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mention {
    pub field: Arc<str>,
    /// The class of its target.
    pub class: ShapeId,
    pub key: Arc<str>,
    /// The least that must go with it: this field, or the whole item if it is empty.
    pub holder: Arc<str>,
}

impl Schema {
    /// The shape that a value has, after any unions.
    pub(super) fn form(&self, id: ShapeId, value: &Value) -> &Shape {
        match self.shape(id) {
            shape if shape.choices.is_empty() => shape,
            union => self.form(self.choose(union, value, &Trail::Start).unwrap_or_default(), value),
        }
    }

    fn field_of(&self, id: ShapeId, object: &Value, name: &str) -> ShapeId {
        let form = self.form(id, object);
        form.field(name).unwrap_or(form.other_fields)
    }

    /// The shape of a field, and what it counts as while it is absent.
    fn follow<'a>(&'a self, class: ShapeId, value: &'a Value, field: &str) -> (ShapeId, Option<&'a Value>) {
        let (mut id, mut given, mut default) = (class, Some(value), None::<&Value>);
        let empty = Value::Object(Map::new());
        for step in path::steps(field) {
            id = self.field_of(id, given.or(default).unwrap_or(&empty), &step);
            default =
                default.filter(|_| given.is_none()).and_then(|outer| outer.get(&*step)).or(self[id].default.as_ref());
            given = given.and_then(|object| object.get(&*step));
        }
        (id, default)
    }

    pub(crate) fn default_at<'a>(&'a self, class: ShapeId, value: &'a Value, field: &str) -> Option<&'a Value> {
        self.follow(class, value, field).1
    }

    /// The class of the items in a list.
    pub(crate) fn class_in(&self, class: ShapeId, value: &Value, list: &str) -> ShapeId {
        self.resolve(self.form(self.follow(class, value, list).0, &Value::Array(Vec::new())).items)
    }

    /// One spelling for all that mean the same in a field: with every default, and with colours in full.
    pub(crate) fn spelt_out(&self, class: ShapeId, item: &Value, field: &str, value: &Value) -> Value {
        let mut value = value.clone();
        self.spell_out(self.follow(class, item, field).0, &mut value);
        value
    }

    fn spell_out(&self, id: ShapeId, value: &mut Value) {
        let form = self.form(id, value);
        match value {
            Value::String(text) if is_color(text) && self.forms(id).iter().any(|form| form.is_color) => {
                let digits = text.trim_start_matches('#').to_lowercase();
                let doubled = digits.chars().flat_map(|digit| [digit; 2]).collect();
                *text = format!("#{:f<8}", if digits.len() < 6 { doubled } else { digits });
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.spell_out(form.items, item)),
            Value::Object(fields) => {
                for (name, field) in form.fields.iter().flatten() {
                    if let Some(default) = &self[*field].default {
                        fields.entry(name).or_insert_with(|| default.clone());
                    }
                }
                for (name, value) in fields {
                    self.spell_out(form.field(name).unwrap_or(form.other_fields), value);
                }
            }
            _ => {}
        }
    }

    /// Leaves out every field of a valid document that means the same when it is absent.
    pub fn drop_defaults(&self, document: &mut Value) {
        *document = crate::json::canonical(document.take());
        self.drop_defaults_in(ShapeId::ROOT, document);
    }

    fn drop_defaults_in(&self, id: ShapeId, value: &mut Value) {
        let form = self.form(id, value);
        let field_of = |name: &str| form.field(name).unwrap_or(form.other_fields);
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.drop_defaults_in(form.items, item)),
            Value::Object(fields) => {
                fields.retain(|name, value| {
                    form.required.contains(name) || self[field_of(name)].default.as_ref() != Some(value)
                });
                fields.iter_mut().for_each(|(name, value)| self.drop_defaults_in(field_of(name), value));
            }
            _ => {}
        }
    }

    /// Leaves out the `null` that an absent `Option` is written as. One that stands for NaN stays, to be refused.
    pub(crate) fn drop_nulls(&self, id: ShapeId, value: &mut Value) {
        let form = self.form(id, value);
        let Value::Object(fields) = value else { return };
        let is_option = |name: &String| {
            form.field(name).is_some_and(|field| self[field].default.is_none()) && !form.required.contains(name)
        };
        fields.retain(|name, value| !(value.is_null() && is_option(name)));
        fields
            .iter_mut()
            .for_each(|(name, value)| self.drop_nulls(form.field(name).unwrap_or(form.other_fields), value));
    }

    pub(crate) fn mentions(&self, class: ShapeId, value: &Value) -> Vec<Mention> {
        let mut found = Vec::new();
        self.find_mentions((class, None), value, [&Trail::Start; 2], &mut found);
        found.sort();
        found.dedup();
        found
    }

    fn find_mentions(
        &self,
        (id, of_list): (ShapeId, Option<ShapeId>),
        value: &Value,
        [at, holder]: [&Trail; 2],
        found: &mut Vec<Mention>,
    ) {
        let refers_to = self[id].refers_to.or(self.shape(id).refers_to).or(of_list);
        match value {
            Value::String(key) if !key.is_empty() => found.extend(refers_to.map(|class| Mention {
                field: at.to_string().into(),
                class,
                key: key.as_str().into(),
                holder: holder.to_string().into(),
            })),
            Value::Array(items) if !items.first().is_some_and(Value::is_number) => {
                let inner = (self.form(id, value).items, refers_to);
                items.iter().for_each(|item| self.find_mentions(inner, item, [at, holder], found));
            }
            Value::Object(fields) => {
                let form = self.form(id, value);
                for (name, value) in fields {
                    let (field, at) = (form.field(name).unwrap_or(form.other_fields), at.field(name));
                    let holder = if form.required.contains(name) { holder } else { &at };
                    self.find_mentions((field, None), value, [&at, holder], found);
                }
            }
            _ => {}
        }
    }

    /// Its class in lower case, its `type`, and the fields that `x-kinds` points out.
    pub(crate) fn kinds_of(&self, class: ShapeId, value: &Value) -> Vec<String> {
        let mut kinds = vec![self[class].name.to_lowercase()];
        kinds.extend(value["type"].as_str().map(String::from));
        let mut waiting = vec![(class, value)];
        while let Some((id, object)) = waiting.pop() {
            let fields = object.as_object().filter(|_| self[id].gives_kinds);
            for (name, value) in fields.into_iter().flatten().filter(|(_, value)| value.is_object()) {
                match self.field_of(id, object, name) {
                    field if self[field].gives_kinds => waiting.push((field, value)),
                    _ => kinds.push(name.clone()),
                }
            }
        }
        kinds
    }
}
