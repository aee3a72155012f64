//! What a scene file holds. Lengths are in metres and angles in degrees, and y is up.

mod component;
mod content;
mod look;
mod node;

use std::sync::Arc;

use glimt_doc::{Change, Document, Error, Id, Schema, path};
use glimt_sim::Registry;
use glimt_sim::effect::{Budget, Effect, FORMAT_VERSION};
use rustc_hash::FxHashSet;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

pub use component::{Component, Components, NodeRef};
pub use content::{Animation, Camera, Collider, EffectInstance, Geometry, Light, LightKind, Vectors};
pub use look::{Look, Outline};
pub use node::{Material, Node, Scale};

use crate::ReadScene;

/// The lists of the root that hold effects: the scene's own, and those that it has read from files.
pub(crate) const EFFECTS: &str = "effects";
pub(crate) const FILES: &str = "files";

/// A tree of nodes.
#[derive(JsonSchema)]
#[schemars(rename = "Scene")]
#[expect(dead_code, reason = "a scene is only ever held as a document, which this describes")]
struct SceneFile {
    /// Where editors find the schema.
    #[schemars(rename = "$schema")]
    schema: Option<String>,
    /// The version of the file format.
    #[schemars(range(min = 1, max = FORMAT_VERSION), extend("default" = FORMAT_VERSION))]
    version: Option<u32>,
    /// A name for people.
    name: Option<String>,
    /// What the whole scene may cost. `glimt check` holds it to that.
    budget: Option<Budget>,
    /// How it is drawn.
    look: Option<Look>,
    /// The nodes at the top.
    nodes: Vec<Node>,
    /// Effects that need no file. Nodes name them by their `id`.
    #[schemars(default)]
    effects: Vec<Effect>,
}

/// A Glimt file. One with `nodes` is a scene.
#[derive(JsonSchema)]
#[schemars(untagged, extend("type" = "object"))]
#[expect(dead_code, reason = "it only describes files")]
enum File {
    Effect(Box<Effect>),
    Scene(SceneFile),
}

/// Whether a file's data is that of a scene, and not of an effect.
pub fn is_scene(file: &Value) -> bool {
    file.get("nodes").is_some()
}

/// The modules and components that documents can have. Clones share them.
#[derive(Clone, Debug)]
pub struct Format(Arc<Described>);

#[derive(Debug)]
struct Described {
    registry: Registry,
    components: Components,
    schema: Arc<Schema>,
}

impl Default for Format {
    fn default() -> Self {
        Self::new(Registry::default(), Components::default())
    }
}

fn describe<Root: JsonSchema>(registry: &Registry, components: &Components, amend: impl FnOnce(&mut Value)) -> Schema {
    let mut generator = SchemaGenerator::default();
    let components = components.describe(&mut generator);
    registry.schema_of::<Root>(generator, |root| {
        let (node, own) = (&mut root["$defs"]["Node"]["properties"], json!({ "$ref": "#/$defs/Node" }));
        (node["components"]["properties"], node["components"]["additionalProperties"]) =
            (components, json!({ "x-any-number": true }));
        node["children"] =
            json!({ "description": "The nodes that it carries.", "type": "array", "items": own, "default": [] });
        let effect = &mut root["$defs"]["Effect"];
        effect["properties"]["id"] =
            json!({ "description": "Only within a scene: what its nodes call the effect.", "type": "string" });
        (effect["x-keys"], effect["x-scope"]) = (json!(["id"]), true.into());
        amend(root);
    })
}

impl Format {
    /// With an application's own modules and components.
    pub fn new(registry: Registry, components: Components) -> Self {
        let schema = describe::<SceneFile>(&registry, &components, |root| {
            root["properties"][FILES] = root["properties"][EFFECTS].clone();
            root["properties"]["nodes"]["default"] = json!([]);
            root["required"] = json!([]);
        });
        Self(Arc::new(Described { registry, components, schema: Arc::new(schema) }))
    }

    /// The modules.
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.0.schema
    }

    /// The JSON Schema of effect and scene files, for text editors.
    pub fn json_schema(&self) -> Value {
        describe::<File>(&self.0.registry, &self.0.components, |_| {}).json().clone()
    }

    /// An empty scene.
    pub fn document(&self) -> Document {
        let format = self.clone();
        Document::new(self.0.schema.clone(), Some(Box::new(move |document, changes| format.check(document, changes))))
    }

    /// The same, to follow one that is checked already.
    pub(crate) fn mirror(&self) -> Document {
        Document::new(self.0.schema.clone(), None)
    }

    /// Refuses effects that would not compile, and components that their types would not read.
    fn check(&self, document: &Document, changes: &[Change]) -> Result<(), Error> {
        let mut checked = FxHashSet::default();
        for owner in changes.iter().flat_map(|change| owners(document, change)) {
            let outcome = match document.class(owner) {
                Some("Effect") if checked.insert(owner) => {
                    document.read::<Effect>(owner, "")?.check(self.registry()).map(drop)
                }
                Some("Node") if self.0.components.may_be_in(document, owner) && checked.insert(owner) => {
                    self.0.components.check(document, owner)
                }
                _ => Ok(()),
            };
            outcome.map_err(|error| Error { path: path::join(&document.path(owner), &error.path), ..error })?;
        }
        Ok(())
    }
}

/// The nodes and effects that a change is to, or is to a part of. A node is no part of its parent.
pub(crate) fn owners<'a>(document: &'a Document, change: &Change) -> impl Iterator<Item = Id> + use<'a> {
    let former = match change {
        Change::Remove { from, .. } | Change::Move { from, .. } if &*from.list != "children" => Some(from.parent),
        _ => None,
    };
    [Some(change.item()), former].into_iter().flatten().filter_map(|item| document.owner(item))
}
