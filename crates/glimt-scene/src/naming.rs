//! Finds the parts of a scene by the names and paths that a script has for them.

use glimt_doc::{Error, Fault, Id, unknown_name};
use glimt_sim::InstanceId;

use crate::{Handle, Scene};

impl Scene {
    /// The item that paths start from: the effect that it was opened from, or else the root.
    pub fn top(&self) -> Id {
        self.only_effect().unwrap_or(Id::ROOT)
    }

    /// The node with a name or an id, or at a path.
    pub fn node(&self, name: &str) -> Result<Handle, Error> {
        let found =
            self.find(name).or_else(|| self.graph.handle(self.document.find(name).filter(|&item| item != Id::ROOT)?));
        found.ok_or_else(|| Error::new(Fault::UnknownName, "", format!("there is no one node called {name:.80?}")))
    }

    /// The running effect of a node. Without a node, it is the only one.
    pub fn player(&self, node: Option<&str>) -> Result<InstanceId, Error> {
        let mut all = self.instances().map(|(.., instance)| instance);
        let (found, why) = match node {
            Some(node) => (self.instance(self.node(node)?), "that node has no running effect"),
            None => match [all.next(), all.next()] {
                [only, None] => (only, "it has no running effect"),
                _ => (None, "it has several effects, so a node must be named"),
            },
        };
        found.ok_or_else(|| Error::new(Fault::Missing, "", why))
    }

    /// That effect, and the index of the group that has a name or an index.
    pub fn group(&self, node: Option<&str>, group: &str) -> Result<(InstanceId, usize), Error> {
        let instance = self.player(node)?;
        let groups = self
            .world
            .effect_of(instance)
            .and_then(|effect| self.world.effect(effect))
            .map_or(&[][..], |effect| &effect.groups);
        let index = groups
            .iter()
            .position(|own| own.name == group)
            .or(group.parse().ok().filter(|&index| index < groups.len()));
        let unknown =
            || unknown_name("group", group, groups.iter().map(|own| own.name.as_str()).filter(|name| !name.is_empty()));
        Ok((instance, index.ok_or_else(|| Error::new(Fault::UnknownName, "", unknown()))?))
    }

    /// Sets a parameter of that effect, until the effect or its node is next edited. Like a pose, it is neither saved nor undone.
    pub fn set_parameter(&mut self, node: Option<&str>, name: &str, value: &serde_json::Value) -> Result<(), Error> {
        let (instance, wrong) = (self.player(node)?, || {
            Error::new(Fault::WrongType, name, "expected a number, a vector, a colour or a switch")
        });
        let parameter = self.world.parameter(self.world.effect_of(instance).ok_or_else(wrong)?, name)?;
        self.world.set(instance, parameter, &crate::cast::overrides::numbers(value).ok_or_else(wrong)?)
    }
}
