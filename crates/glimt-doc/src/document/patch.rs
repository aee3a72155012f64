//! Finds out which objects of a file's text are which of its new data, so that a save can keep their comments.

use std::sync::Arc;

use jsonc_parser::ast;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::Document;
use crate::path::Trail;
use crate::rewrite::{Element, Rewriter};
use crate::{Error, Id, Jsonc, Schema};

impl Document {
    /// Notes the text of each item that is inside `node`, which is a part of `item`.
    fn find_texts<'a>(
        &self,
        (item, at): (Id, &Trail),
        node: &'a ast::Value<'a>,
        found: &mut FxHashMap<Id, Element<'a>>,
    ) {
        match node {
            ast::Value::Object(object) => object.properties.iter().for_each(|property| {
                self.find_texts((item, &at.field(property.name.as_str())), &property.value, found);
            }),
            ast::Value::Array(list) if list.elements.first().is_some_and(|first| first.as_object().is_some()) => {
                for (index, inner) in self.items(item, &at.to_string()).enumerate() {
                    found.insert(inner, Element { list, index });
                    self.find_texts((inner, &Trail::Start), &list.elements[index], found);
                }
            }
            _ => {}
        }
    }
}

impl Jsonc<'_> {
    /// The text with other data, changed as little as it can be. Comments, order, layout and spellings stay, and so do
    /// defaults that it spells out. An object that has moved takes its comments along.
    pub fn patched(&self, schema: Arc<Schema>, new: Value) -> Result<String, Error> {
        let (mut document, mut texts) = (Document::new(schema, None), FxHashMap::default());
        document.edit("", |edit| {
            (edit.is_exact, edit.undoable) = (true, false);
            edit.replace(Id::ROOT, self.value()?, &[])
        })?;
        document.find_texts((Id::ROOT, &Trail::Start), self.tree(), &mut texts);
        document.edit("", |edit| edit.replace(Id::ROOT, new, &[]))?;
        let items =
            |item: Id, field: &str| document.items(item, field).map(|item| (item, texts.get(&item).copied())).collect();
        Ok(Rewriter::new(self.text(), &items).whole(self.tree(), &document.to_value(Id::ROOT)?))
    }
}
