//! The attributes that a class has in an SPK file: one for each type that each of its fields can have.

use serde_json::Value;

use super::{KINDS, Schema, Shape, ShapeId};
use crate::spk::{Base, Type};

/// A longer name is no attribute's. Each record would repeat it in memory.
pub(crate) const LONGEST_NAME: usize = 100;

impl Schema {
    fn types_of(&self, id: ShapeId) -> Vec<Type> {
        let of_kind = |form: &Shape, kind: usize| match KINDS[kind] {
            "boolean" => vec![Base::Bool],
            "integer" if form.range[0].is_some_and(|least| least >= 0.0) => vec![Base::Uint],
            "integer" => vec![Base::Int],
            "number" => vec![Base::Float],
            "string" if form.is_color => vec![Base::Color, Base::Text],
            "string" => vec![Base::Text],
            "object" if form.fields.is_some() => vec![Base::Ref],
            _ => Vec::new(),
        };
        let scalars = |form: &Shape| form.kinds.iter().flat_map(|&kind| of_kind(form, kind)).collect::<Vec<_>>();
        let mut types = Vec::new();
        for form in self.forms(id) {
            let items: Vec<_> = self.forms(form.items).into_iter().flat_map(scalars).collect();
            let lists = match items[..] {
                [Base::Float, ..] if form.item_counts == [Some(3); 2] => vec![Type::One(Base::Vector)],
                _ => items.into_iter().map(Type::Many).collect(),
            };
            for ty in scalars(form).into_iter().map(Type::One).chain(lists) {
                types.extend((!types.contains(&ty)).then_some(ty));
            }
        }
        types
    }

    /// The name of the class that an object is of, if it has one, and its shape if that has fields.
    pub(crate) fn class_of(&self, id: ShapeId, object: &Value) -> (&str, Option<&Shape>) {
        (&self.shape(id).name, Some(self.form(id, object)).filter(|form| form.fields.is_some()))
    }

    /// The type and name of each attribute of a class, and the shape of its field.
    pub(crate) fn attributes_of<'a>(&'a self, class: &'a Shape) -> Vec<(Type, &'a str, ShapeId)> {
        let fields =
            class.fields.iter().flatten().filter(|(name, _)| name.len() <= LONGEST_NAME && !name.contains('\0'));
        fields.flat_map(|(name, id)| self.types_of(*id).into_iter().map(|ty| (ty, name.as_str(), *id))).collect()
    }

    pub(crate) fn items_of(&self, id: ShapeId, list: &Value) -> ShapeId {
        self.form(id, list).items
    }
}
