//! A module's view of its own place in the document.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use glimt_doc::{Error, Fault, path, unknown_name};
use glimt_kernel::{Float, math};

use super::frame::{Frame, Placement, Root, uniform_vector};
use super::layout::uniform;
use super::particle::Particle;
use super::tables::Tables;
use crate::effect::{AssetKind, Effect, Space, Transform, WantedAsset};

/// A part of the document, as plain data that outlives a trace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Site {
    pub path: String,
    /// Made of names and kinds, so that edits elsewhere leave its random draws alone.
    pub salt: u32,
    /// The transforms above it and their paths, from the outermost.
    pub transforms: Vec<(String, Transform)>,
    pub space: Space,
}

pub(crate) fn salted(salt: u32, label: &str) -> u32 {
    label.bytes().fold(math::hash_word(salt ^ 0x9e37_79b9), |salt, byte| math::hash_word(salt ^ u32::from(byte)))
}

impl Site {
    pub fn child(&self, field: &str) -> Self {
        self.labelled(field, field)
    }

    fn labelled(&self, step: &str, label: &str) -> Self {
        Self { path: path::join(&self.path, step), salt: salted(self.salt, label), ..self.clone() }
    }

    /// The sites of a list's items, given the name and kind of each. An item without a name is told from
    /// others of its kind by their order.
    pub fn items<'a>(&self, list: &str, items: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Self> {
        let mut seen = HashMap::new();
        let site = |(index, (name, kind))| {
            let earlier = seen.entry((name, kind)).and_modify(|count| *count += 1).or_insert(0);
            self.labelled(&format!("{list}/{index}"), &format!("{list} {name} {kind} {earlier}"))
        };
        items.enumerate().map(site).collect()
    }

    /// The same site under its own `space` and `transform` fields.
    pub fn placed(mut self, space: Space, transform: Option<Transform>) -> Self {
        if space == Space::World {
            (self.space, self.transforms) = (space, Vec::new());
        }
        self.transforms.extend(transform.map(|transform| (path::join(&self.path, "transform"), transform)));
        self
    }
}

/// A module's place in the effect. It turns the module's fields into values that hosts can tune and expressions can
/// replace.
#[derive(Clone)]
pub struct Scope<'a> {
    pub(crate) effect: &'a Effect,
    pub(crate) tables: &'a RefCell<Tables>,
    pub(crate) site: Site,
    /// What [`Space::Parent`] leads up to.
    pub(crate) root: Root,
    /// The particle that expressions are about, as it was when the hook began.
    pub(crate) subject: Option<Rc<Particle<'a>>>,
}

impl<'a> Scope<'a> {
    pub(crate) fn at(&self, site: Site) -> Self {
        Self { effect: self.effect, tables: self.tables, site, root: self.root, subject: self.subject.clone() }
    }

    /// The scope of a field that has fields of its own.
    #[must_use]
    pub fn child(&self, field: &str) -> Self {
        self.at(self.site.child(field))
    }

    /// Notes that a field names an asset that the effect does not have.
    pub(crate) fn want(&self, field: &str, name: &str, kind: AssetKind) {
        let (path, wanted) = (path::join(&self.site.path, field), &mut self.tables.borrow_mut().wanted);
        if !wanted.iter().any(|known| known.name == name && known.kind == kind) {
            wanted.push(WantedAsset { path, name: name.to_owned(), kind });
        }
    }

    /// Makes the effect invalid because of a field.
    pub fn reject(&self, field: &str, fault: Fault, message: impl Into<String>) {
        let error = Error::new(fault, path::join(&self.site.path, field), message);
        self.tables.borrow().error.add(error);
    }

    /// The index of the group that a field names.
    pub fn group(&self, field: &str, name: &str) -> usize {
        let names = self.effect.groups.iter().map(|group| group.name.as_str());
        names.clone().position(|known| known == name && !name.is_empty()).unwrap_or_else(|| {
            self.reject(field, Fault::Dangling, unknown_name("group", name, names.filter(|name| !name.is_empty())));
            0
        })
    }

    /// The indices of the groups that a list names.
    pub fn groups(&self, field: &str, names: &[String]) -> Vec<usize> {
        names.iter().enumerate().map(|(item, name)| self.group(&format!("{field}/{item}"), name)).collect()
    }

    /// The length of the effect's steps, in seconds.
    pub fn step(&self) -> f32 {
        (1.0 / self.effect.steps_per_second) as f32
    }

    /// The instance's seconds, up to the end of the step.
    pub fn time(&self) -> Float {
        self.tables.borrow_mut().vocabulary.reads_time = true;
        Float::uniform(uniform::TIME)
    }

    /// Where the module is.
    pub fn placement(&self) -> Placement {
        let root = match self.site.space {
            Space::Parent => self.root,
            Space::World => Root {
                moves: self.root.moves,
                share: self.root.share,
                ..Root::fixed(Frame::at(uniform_vector(uniform::WORLD_ORIGIN)))
            },
        };
        let start = [Frame::at([0.0; 3].into()); 2];
        let [local_before, local] = self.site.transforms.iter().fold(start, |outer, (path, transform)| {
            let scope = Self {
                root,
                subject: None,
                ..self.at(Site { path: path.clone(), salt: salted(0, path), ..Site::default() })
            };
            let (origins, scale) =
                (scope.moving_vector("position", transform.position), scope.number("scale", transform.scale));
            let rotations = scope.moving_vector("rotation", transform.rotation);
            [0, 1].map(|end| outer[end].then(&Frame { origin: origins[end], scale, ..Frame::turned(rotations[end]) }))
        });
        Placement { root, local, local_before }
    }
}
