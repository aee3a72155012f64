//! The modules that effects can name.

use std::sync::{Arc, OnceLock};

use glimt_doc::{Schema, schema};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::effect::{Effect, Modifier};
use crate::extend::Module;

/// A module, and its entry with every default filled in.
type Read = (Box<dyn Module>, Modifier);

#[derive(Clone, Debug)]
struct Entry {
    kind: &'static str,
    describe: fn(&mut SchemaGenerator) -> schemars::Schema,
    read: fn(&Modifier) -> Option<Read>,
}

/// The kinds of module that effects can name. The default has the built-in ones.
#[derive(Clone, Debug)]
pub struct Registry {
    entries: Vec<Entry>,
    schema: Arc<OnceLock<Schema>>,
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self { entries: Vec::new(), schema: Arc::default() };
        crate::modules::register_all(&mut registry);
        registry
    }
}

impl Registry {
    /// Adds a kind of module, or replaces the one of the same name.
    pub fn register<M: Module + Serialize + DeserializeOwned + JsonSchema>(&mut self) -> &mut Self {
        self.entries.retain(|entry| entry.kind != M::kind());
        self.entries.push(Entry {
            kind: M::kind(),
            describe: M::json_schema,
            read: |modifier| {
                let fields = Modifier::from(modifier.module::<M>()?).fields;
                Some((Box::new(modifier.module::<M>()?), Modifier { fields, ..modifier.clone() }))
            },
        });
        self.schema = Arc::default();
        self
    }

    /// The schema of effect files.
    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| self.schema_of::<Effect>(SchemaGenerator::default(), |_| {}))
    }

    /// The schema of a document that holds effects. `amend` can add to it before it is closed.
    pub fn schema_of<Root: JsonSchema>(
        &self,
        mut generator: SchemaGenerator,
        amend: impl FnOnce(&mut Value),
    ) -> Schema {
        let describe = |entry: &Entry| {
            let mut module = (entry.describe)(&mut generator).to_value();
            let own = module["properties"].take();
            module["type"] = "object".into();
            module["properties"] = json!({ "type": { "type": "string", "const": entry.kind } });
            own.as_object().into_iter().flatten().for_each(|(name, field)| module["properties"][name] = field.clone());
            module
        };
        let modules: Value = self.entries.iter().map(describe).collect();
        let mut root = generator.into_root_schema_for::<Root>().to_value();
        root["$defs"]["Modifier"]["oneOf"] = modules;
        amend(&mut root);
        schema::close(&mut root);
        Schema::new(root)
    }

    pub(crate) fn read(&self, modifier: &Modifier) -> Option<Read> {
        (self.entries.iter().find(|entry| entry.kind == modifier.kind)?.read)(modifier)
    }
}
