//! The modules and controllers that effects can name.

use std::sync::{Arc, LazyLock, OnceLock};

use glimt_doc::{Schema, schema};
use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::effect::{Controller, Effect, Modifier};
use crate::extend::{Control, Module};

/// Gives what an entry stands for, and the entry with every default filled in.
type Read<Entry, T> = fn(&Entry) -> Option<(Box<T>, Entry)>;

#[derive(Clone, Debug)]
struct Kind<R> {
    name: &'static str,
    describe: fn(&mut SchemaGenerator) -> schemars::Schema,
    read: R,
}

/// The kinds of module and controller that effects can name. The default has the built-in ones.
#[derive(Clone, Debug)]
pub struct Registry {
    modules: Vec<Kind<Read<Modifier, dyn Module>>>,
    controllers: Vec<Kind<Read<Controller, dyn Control>>>,
    schema: Arc<OnceLock<Schema>>,
}

impl Default for Registry {
    fn default() -> Self {
        // Its clones share the schema, which takes longer to make than most effects do to load.
        static BUILT_IN: LazyLock<Registry> = LazyLock::new(|| {
            let mut registry = Registry { modules: Vec::new(), controllers: Vec::new(), schema: Arc::default() };
            crate::modules::register_all(&mut registry);
            crate::controllers::register_all(&mut registry);
            registry
        });
        BUILT_IN.clone()
    }
}

/// The choices of a union that is tagged by `type`.
fn variants<R>(kinds: &[Kind<R>], generator: &mut SchemaGenerator) -> Value {
    let describe = |kind: &Kind<R>| {
        let mut variant = (kind.describe)(generator).to_value();
        let own = variant["properties"].take();
        variant["type"] = "object".into();
        variant["properties"] = json!({ "type": { "type": "string", "const": kind.name } });
        own.as_object().into_iter().flatten().for_each(|(name, field)| variant["properties"][name] = field.clone());
        variant
    };
    kinds.iter().map(describe).collect()
}

impl Registry {
    /// Adds a kind of module, or replaces the one of the same name.
    pub fn register<M: Module + Serialize + DeserializeOwned + JsonSchema>(&mut self) -> &mut Self {
        self.modules.retain(|kind| kind.name != M::kind());
        self.modules.push(Kind {
            name: M::kind(),
            describe: M::json_schema,
            read: |modifier| {
                let fields = Modifier::from(modifier.module::<M>()?).fields;
                Some((Box::new(modifier.module::<M>()?), Modifier { fields, ..modifier.clone() }))
            },
        });
        self.schema = Arc::default();
        self
    }

    /// The same for a kind of controller.
    pub fn register_controller<C: Control + Serialize + DeserializeOwned + JsonSchema>(&mut self) -> &mut Self {
        self.controllers.retain(|kind| kind.name != C::kind());
        self.controllers.push(Kind {
            name: C::kind(),
            describe: C::json_schema,
            read: |entry| Some((Box::new(entry.control::<C>()?), Controller::new(&entry.name, entry.control::<C>()?))),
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
        let (modules, controllers) =
            (variants(&self.modules, &mut generator), variants(&self.controllers, &mut generator));
        let mut root = generator.into_root_schema_for::<Root>().to_value();
        root["$defs"]["Modifier"]["oneOf"] = modules;
        root["$defs"]["Controller"]["oneOf"] = controllers;
        // Counts are the only whole numbers that can change while an effect runs.
        let counts = &mut root["$defs"]["Range_uint32"]["anyOf"];
        (counts[0]["x-expression"], counts[1]["items"]["x-expression"]) = (true.into(), true.into());
        amend(&mut root);
        schema::close(&mut root);
        schema::allow_expressions(&mut root, &["Group", "Controller", "Lod"]);
        Schema::new(root)
    }

    pub(crate) fn read(&self, modifier: &Modifier) -> Option<(Box<dyn Module>, Modifier)> {
        (self.modules.iter().find(|kind| kind.name == modifier.kind)?.read)(modifier)
    }

    pub(crate) fn read_controller(&self, entry: &Controller) -> Option<(Box<dyn Control>, Controller)> {
        (self.controllers.iter().find(|kind| kind.name == entry.kind)?.read)(entry)
    }
}
