//! A scene's document in the scene's own words.

use glimt_doc::{Document, Error, Id, Transaction};
use glimt_sim::effect::Effect;

use crate::format::{Component, EFFECTS, Node, NodeRef};

fn list_of(parent: Id) -> &'static str {
    if parent == Id::ROOT { "nodes" } else { "children" }
}

/// Reads a [`Document`] as a scene. [`Id::ROOT`] is the parent of the nodes at the top.
pub trait ReadScene {
    /// A node, without its children.
    fn node(&self, node: Id) -> Option<Node>;

    /// A node's children, in order.
    fn children(&self, parent: Id) -> Vec<Id>;

    /// The node with this `id` or `name`, if there is just one.
    fn node_named(&self, name: &str) -> Option<Id>;

    /// A node's component.
    fn component<C: Component>(&self, node: Id) -> Option<C>;

    /// The effect that nodes call `file`. It is an item like any other, so its groups and emitters can be edited.
    fn effect_named(&self, file: &str) -> Option<Id>;

    /// The node or the effect that an item is, or is a part of.
    fn owner(&self, item: Id) -> Option<Id>;
}

impl ReadScene for Document {
    fn node(&self, node: Id) -> Option<Node> {
        self.read(node, "").ok().filter(|_| self.class(node) == Some("Node"))
    }

    fn children(&self, parent: Id) -> Vec<Id> {
        self.items(parent, list_of(parent)).collect()
    }

    fn node_named(&self, name: &str) -> Option<Id> {
        self.resolve(Id::ROOT, "Node", name)
    }

    fn component<C: Component>(&self, node: Id) -> Option<C> {
        serde_json::from_value(self.get(node, &C::field())?).ok()
    }

    fn effect_named(&self, file: &str) -> Option<Id> {
        self.resolve(Id::ROOT, "Effect", file)
    }

    fn owner(&self, item: Id) -> Option<Id> {
        std::iter::successors(Some(item), |&item| self.parent(item))
            .find(|&item| matches!(self.class(item), Some("Node" | "Effect")))
    }
}

/// Edits a scene in a [`Transaction`], whose own methods set, update and remove anything.
pub trait EditScene {
    /// Adds a node as the last child of another, or of [`Id::ROOT`].
    fn add_node(&mut self, parent: Id, node: Node) -> Result<Id, Error>;

    /// Gives a node another parent or index. Its transform stays relative to its parent.
    fn move_node(&mut self, node: Id, parent: Id, index: Option<usize>) -> Result<(), Error>;

    /// Adds an effect that is kept in the scene itself, for nodes to name by `id`.
    fn add_effect(&mut self, id: &str, effect: &Effect) -> Result<Id, Error>;

    /// Gives a node a component, in place of any of that type.
    fn set_component<C: Component>(&mut self, node: Id, component: &C) -> Result<(), Error>;

    /// Changes a node's component.
    fn update_component<C: Component>(&mut self, node: Id, edit: impl FnOnce(&mut C)) -> Result<(), Error>;

    /// A reference to a node that holds whatever any node is called.
    fn reference(&mut self, node: Id) -> Result<NodeRef, Error>;
}

impl EditScene for Transaction<'_> {
    fn add_node(&mut self, parent: Id, node: Node) -> Result<Id, Error> {
        self.insert(parent, list_of(parent), None, node)
    }

    fn move_node(&mut self, node: Id, parent: Id, index: Option<usize>) -> Result<(), Error> {
        self.move_to(node, parent, list_of(parent), index)
    }

    fn add_effect(&mut self, id: &str, effect: &Effect) -> Result<Id, Error> {
        let mut value = effect.to_value();
        value["id"] = id.into();
        self.insert(Id::ROOT, EFFECTS, None, value)
    }

    fn set_component<C: Component>(&mut self, node: Id, component: &C) -> Result<(), Error> {
        self.set(node, &C::field(), component)
    }

    fn update_component<C: Component>(&mut self, node: Id, edit: impl FnOnce(&mut C)) -> Result<(), Error> {
        self.update(node, &C::field(), edit)
    }

    fn reference(&mut self, node: Id) -> Result<NodeRef, Error> {
        self.key(node).map(NodeRef)
    }
}
