use std::sync::{Arc, Mutex};

use glimt_doc::{Change, ChangeSet, Document, Filter, Id, Schema};
use serde_json::{Value, json};

/// Nodes in a tree, with a lamp, a route of stops and three sorts of reference.
pub fn empty() -> Document {
    let nodes = json!({ "type": "array", "items": { "$ref": "#/$defs/Node" }, "default": [] });
    let name = json!({ "type": "string", "x-refers-to": "Node" });
    let object = |fields: Value| json!({ "type": "object", "properties": fields });
    let schema = json!({
        "type": "object",
        "properties": { "title": { "type": "string" }, "children": nodes },
        "$defs": {
            "Node": { "type": "object", "x-keys": ["id", "name"], "x-kinds": true, "properties": {
                "id": { "type": "string" },
                "name": { "type": "string" },
                "size": { "type": "number", "minimum": 0, "default": 1 },
                "lamp": object(json!({ "power": { "type": "number", "default": 60 }, "color": { "type": "string", "format": "color" } })),
                "route": object(json!({ "stops": { "type": "array", "maxItems": 9, "items": { "$ref": "#/$defs/Stop" } } })),
                "owner": name,
                "friends": { "type": "array", "items": name },
                "follow": { "type": "object", "properties": { "target": name }, "required": ["target"] },
                "children": nodes,
            } },
            "Stop": { "type": "object", "properties": { "at": name, "wait": { "type": "number" } }, "required": ["at"] },
        },
    });
    Document::new(Arc::new(Schema::new(schema)), None)
}

pub fn with(children: Value) -> Document {
    let mut document = empty();
    document.edit("load", |edit| edit.replace(Id::ROOT, json!({ "children": children }), &[])).unwrap();
    document.clear_history();
    document
}

/// Every item with its id, its place and its fields.
pub fn state(document: &Document) -> Vec<(Id, Option<glimt_doc::Spot>, Value)> {
    let mut items = document.subtree(Id::ROOT);
    items.sort();
    items.into_iter().map(|item| (item, document.spot(item), document.fields(item).unwrap().to_value())).collect()
}

/// The sets that a listener has heard.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<ChangeSet>>>);

impl Log {
    pub fn of(document: &mut Document, filter: Filter) -> Self {
        let log = Self::default();
        let own = log.clone();
        document.listen(filter, move |heard| own.0.lock().unwrap().push(heard.set.clone()));
        log
    }

    pub fn sets(&self) -> Vec<ChangeSet> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    pub fn changes(&self) -> Vec<Change> {
        self.sets().into_iter().flat_map(|set| set.changes).collect()
    }

    /// Each change in a line, sorted.
    pub fn lines(&self) -> Vec<String> {
        let spell = |value: Option<Value>| value.map_or("none".into(), |value| value.to_string());
        let line = |change: Change| match &change {
            Change::Set { item, field, .. } => {
                format!("set {} {field}: {} to {}", item.0, spell(change.before()), spell(change.after()))
            }
            Change::Insert { item, to, .. } => format!("insert {} at {}/{}", item.0, to.parent.0, to.index),
            Change::Remove { item, from, .. } => format!("remove {} from {}/{}", item.0, from.parent.0, from.index),
            Change::Move { item, from, to } => {
                format!("move {} from {}/{} to {}/{}", item.0, from.parent.0, from.index, to.parent.0, to.index)
            }
            Change::Link(link) => format!("link {} {} to {}", link.from.0, link.field, link.to.0),
            Change::Unlink(link) => format!("unlink {} {} from {}", link.from.0, link.field, link.to.0),
        };
        let mut lines: Vec<_> = self.changes().into_iter().map(line).collect();
        lines.sort();
        lines
    }
}
