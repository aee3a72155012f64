//! An effect as it runs in a scene, for agents to look at.

use glimt_doc::{Document, Error, Id, path};
use glimt_sim::effect::Effect;
use glimt_sim::{EffectId, InstanceId, Pose, Registry, Settings, SingleThread, World};
use serde_json::{Map, Value};

use super::{Finding, Fix, Severity};
use crate::cast::{data_of, overrides};
use crate::graph::own_fields;
use crate::library::add_assets;
use crate::{Library, ReadScene};

/// An effect with its assets, and with a node's overrides if it has any. Paths here are the effect's own, such as
/// `groups/0/capacity`.
pub struct Study<'a> {
    /// The effect.
    pub effect: Effect,
    /// Its file, or its id in the scene.
    pub file: String,
    /// Why it cannot run, if it cannot.
    pub errors: Vec<Error>,
    /// Why overrides are left out, with paths from the node.
    pub(super) refusals: Vec<Error>,
    pub(super) library: &'a dyn Library,
    /// The effect's item, or the node whose overrides it has.
    pub(super) subject: Id,
    item: Id,
    driven: Vec<String>,
    /// The key of each override, by its path with indices.
    overridden: Vec<(String, String)>,
    document: &'a Document,
    registry: &'a Registry,
}

/// The overrides of a node, if it has any.
fn overrides_of(document: &Document, node: Id) -> Option<Map<String, Value>> {
    Some(own_fields(document, node)?.effect?.overrides).filter(|overrides| !overrides.is_empty())
}

impl<'a> Study<'a> {
    /// Of a node that has overrides, or of an effect that runs somewhere without any. One of the scene's own that
    /// runs nowhere counts too.
    pub(super) fn of(
        document: &'a Document,
        subject: Id,
        library: &'a dyn Library,
        registry: &'a Registry,
    ) -> Option<Self> {
        let (item, own) = match document.class(subject)? {
            "Node" => {
                (document.effect_named(&own_fields(document, subject)?.effect?.file)?, overrides_of(document, subject)?)
            }
            _ => (Some(subject).filter(|&effect| Self::runs_plain(document, effect))?, Map::new()),
        };
        let (file, data) = data_of(document, item);
        let full = overrides::spelt_out(&data, registry);
        let result = overrides::apply(&full, &own, registry);
        let mut effect = overrides::typed(&result.value).ok()?;
        let errors = add_assets(&mut effect, &file, library, registry).unwrap_or_else(|error| vec![error]);
        let overridden = result.taken.iter().map(|(key, _)| (path::with_indices(&full, key), (*key).clone())).collect();
        Some(Self {
            driven: effect.driven_fields(),
            effect,
            file,
            errors,
            refusals: result.refusals,
            library,
            subject,
            item,
            overridden,
            document,
            registry,
        })
    }

    pub(super) fn runs_plain(document: &Document, effect: Id) -> bool {
        let is_own = || crate::files::home_of(document, effect).0.is_none();
        let mut users = document.referrers(effect).peekable();
        if users.peek().is_none() { is_own() } else { users.any(|link| overrides_of(document, link.from).is_none()) }
    }

    /// Whether an expression decides the field at a path, or a part of it. Its value in the effect then means nothing.
    pub fn is_driven(&self, at: &str) -> bool {
        self.driven.iter().any(|driven| path::below(at, driven).is_some())
    }

    /// Where a value is written: in the effect, or in an override.
    fn place(&self, at: &str) -> (Id, String) {
        match self.overridden.iter().rev().find_map(|(outer, key)| Some((key, path::below(outer, at)?))) {
            Some((key, rest)) => (self.subject, path::join(&overrides::field_of(key), rest)),
            None => {
                let (item, field) = self.document.locate(self.item, at);
                (item, field.into())
            }
        }
    }

    /// Whether a modifier of another group names a group, as a flock does what it flees.
    pub(super) fn is_referred_to(&self, group: usize) -> bool {
        let own = self.document.items(self.item, "groups").nth(group);
        let is_other_modifier =
            |item: Id| self.document.class(item) != Some("Action") && self.document.parent(item) != own;
        own.is_some_and(|own| {
            self.document.referrers(own).any(|link| is_other_modifier(link.from) && &*link.field != "also_feeds")
        })
    }

    /// A finding about a path.
    pub fn finding(&self, rule: &'static str, severity: Severity, at: &str, message: impl Into<String>) -> Finding {
        let (item, field) = self.place(at);
        Finding::new(rule, severity, (item, &field), message)
    }

    /// A fix that sets the value at a path.
    pub fn set(&self, label: impl Into<String>, at: &str, value: impl Into<Value>) -> Fix {
        let (item, field) = self.place(at);
        Fix::set(label, (item, &field), value)
    }

    /// A fix that removes the field or the item at a path.
    pub fn remove(&self, label: impl Into<String>, at: &str) -> Fix {
        let (item, field) = self.place(at);
        Fix::remove(label, (item, &field))
    }

    /// Starts the effect, or one made from it, at the origin of a world of its own on one thread.
    pub fn start(&self, effect: &Effect) -> Option<(World, EffectId, InstanceId)> {
        let mut world = World::new(Settings {
            backend: None,
            threads: Box::new(SingleThread),
            registry: self.registry.clone(),
            ..Settings::default()
        });
        let id = world.add_effect(effect).ok()?;
        let instance = world.spawn(id, Pose::IDENTITY).ok()?;
        Some((world, id, instance))
    }
}
