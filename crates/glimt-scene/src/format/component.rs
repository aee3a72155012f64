//! Applications' own data on nodes.

use std::borrow::Cow;

use glimt_doc::{Document, Error, Fault, Id, path};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A type that nodes can have. Once it is among the [`Components`], it is checked, and its references are kept.
pub trait Component: Serialize + DeserializeOwned + JsonSchema {
    /// What it is called among a node's `components`, and its kind for filters.
    const NAME: &'static str;

    /// Its field in a node.
    fn field() -> String {
        path::join("components", path::escape(Self::NAME))
    }
}

/// A component's reference to a node, as the node's `id` or `name`. An empty one refers to nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NodeRef(pub String);

impl JsonSchema for NodeRef {
    fn schema_name() -> Cow<'static, str> {
        "NodeRef".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "description": "The id or the name of a node.", "type": "string", "x-refers-to": "Node" })
    }
}

#[derive(Clone, Debug)]
struct Entry {
    name: &'static str,
    describe: fn(&mut SchemaGenerator) -> Schema,
    check: fn(&Value) -> Result<(), serde_json::Error>,
}

/// The components that a program knows.
#[derive(Clone, Debug, Default)]
pub struct Components(Vec<Entry>);

impl Components {
    /// Adds a type, or replaces the one of the same name.
    #[must_use]
    pub fn with<C: Component>(mut self) -> Self {
        self.0.retain(|entry| entry.name != C::NAME);
        self.0.push(Entry {
            name: C::NAME,
            describe: SchemaGenerator::subschema_for::<C>,
            check: |value| C::deserialize(value).map(drop),
        });
        self
    }

    pub(super) fn describe(&self, generator: &mut SchemaGenerator) -> Value {
        let describe = |entry: &Entry| {
            let mut schema = (entry.describe)(generator);
            schema.insert("x-any-number".into(), true.into());
            (entry.name.to_owned(), schema.to_value())
        };
        Value::Object(self.0.iter().map(describe).collect())
    }

    /// A quick test that holds for every node with a known component.
    pub(super) fn may_be_in(&self, document: &Document, node: Id) -> bool {
        !self.0.is_empty() && document.fields(node).is_some_and(|fields| fields.as_str().contains("\"components\""))
    }

    pub(super) fn check(&self, document: &Document, node: Id) -> Result<(), Error> {
        let components = document.get(node, "components").unwrap_or_default();
        for (entry, value) in self.0.iter().filter_map(|entry| Some((entry, components.get(entry.name)?))) {
            (entry.check)(value).map_err(|error| {
                Error::new(Fault::WrongType, path::join("components", entry.name), error.to_string())
            })?;
        }
        Ok(())
    }
}
