//! A module's view of its own place in the document.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glimt_doc::{Error, Fault, path, unknown_name};
use glimt_kernel::{Float, Vec3, math};

use super::frame::{Frame, Placement, Root, uniform_vector};
use super::layout::uniform;
use super::spawn::Link;
use crate::colliders::SharedView;
use crate::effect::{AssetKind, Effect, Range, Space, Transform, WantedAsset};

/// The uniforms of a tunable field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Field {
    pub slot: usize,
    pub len: usize,
}

/// The first error that lowering has come across. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Complaints(Arc<OnceLock<Error>>);

impl Complaints {
    pub fn add(&self, error: Error) {
        self.0.get_or_init(|| error);
    }

    pub fn first(&self) -> Option<Error> {
        self.0.get().cloned()
    }
}

/// What lowering finds out about an effect as it goes.
#[derive(Debug, Default)]
pub(crate) struct Tables {
    /// The value of each uniform in a new instance.
    pub uniforms: Vec<u32>,
    pub fields: HashMap<String, Field>,
    /// The names of each group's columns.
    pub columns: Vec<Vec<String>>,
    pub links: Vec<Link>,
    /// The fields that move things, and where each one's value from the start of the step is.
    pub earlier: Vec<(Field, usize)>,
    /// Whether each group's particles are solid to others.
    pub colliding: Vec<bool>,
    pub wanted: Vec<WantedAsset>,
    /// What its programs see of the colliders, if any looks.
    pub colliders: Option<SharedView>,
    pub error: Complaints,
}

impl Tables {
    /// The index of a group's column, if it has one of that name.
    pub fn find_column(&self, group: usize, name: &str) -> Option<usize> {
        self.columns[group].iter().position(|known| known == name)
    }

    /// The index of a group's column, which is added on first use.
    pub fn column(&mut self, group: usize, name: &str) -> usize {
        self.find_column(group, name).unwrap_or_else(|| {
            self.columns[group].push(name.to_owned());
            self.columns[group].len() - 1
        })
    }

    /// The first slot of a field as it was at the start of the step.
    fn earlier(&mut self, field: Field) -> usize {
        if let Some(&(_, slot)) = self.earlier.iter().find(|known| known.0.slot == field.slot) {
            return slot;
        }
        self.earlier.push((field, self.uniforms.len()));
        self.uniforms.extend_from_within(field.slot..field.slot + field.len);
        self.uniforms.len() - field.len
    }

    /// The first slot of a tunable field, which is added on first use.
    pub fn field(&mut self, path: String, values: &[f32]) -> usize {
        let add = || {
            self.uniforms.extend(values.iter().map(|value| value.to_bits()));
            Field { slot: self.uniforms.len() - values.len(), len: values.len() }
        };
        self.fields.entry(path).or_insert_with(add).slot
    }
}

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

/// A module's place in the effect. It turns the module's fields into values that hosts can tune.
#[derive(Clone)]
pub struct Scope<'a> {
    pub(crate) effect: &'a Effect,
    pub(crate) tables: &'a RefCell<Tables>,
    pub(crate) site: Site,
    /// What [`Space::Parent`] leads up to.
    pub(crate) root: Root,
}

impl<'a> Scope<'a> {
    pub(crate) fn at(&self, site: Site) -> Self {
        Self { effect: self.effect, tables: self.tables, site, root: self.root }
    }

    /// The scope of a field that has fields of its own.
    #[must_use]
    pub fn child(&self, field: &str) -> Self {
        self.at(self.site.child(field))
    }

    /// A field of several numbers.
    pub fn numbers(&self, field: &str, values: &[f32]) -> Vec<Float> {
        let slot = self.tables.borrow_mut().field(path::join(&self.site.path, field), values);
        (slot..slot + values.len()).map(Float::uniform).collect()
    }

    /// A number field.
    pub fn number(&self, field: &str, value: f32) -> Float {
        self.numbers(field, &[value])[0]
    }

    /// A field of three numbers.
    pub fn vector(&self, field: &str, value: [f32; 3]) -> Vec3 {
        let parts = self.numbers(field, &value);
        Vec3::new(parts[0], parts[1], parts[2])
    }

    /// A field of three numbers that moves something: at the start of the step, and now.
    pub(crate) fn moving_vector(&self, field: &str, value: [f32; 3]) -> [Vec3; 2] {
        let tables = &mut self.tables.borrow_mut();
        let slot = tables.field(path::join(&self.site.path, field), &value);
        [if self.root.moves { tables.earlier(Field { slot, len: 3 }) } else { slot }, slot].map(uniform_vector)
    }

    /// Notes that a field names an asset that the effect does not have.
    pub(crate) fn want(&self, field: &str, name: &str, kind: AssetKind) {
        let (path, wanted) = (path::join(&self.site.path, field), &mut self.tables.borrow_mut().wanted);
        if !wanted.iter().any(|known| known.name == name && known.kind == kind) {
            wanted.push(WantedAsset { path, name: name.to_owned(), kind });
        }
    }

    /// A direction field, as a unit vector. A file may not make it zero; if a host does, it is +y.
    pub fn direction(&self, field: &str, value: [f32; 3]) -> Vec3 {
        if value == [0.0; 3] {
            self.reject(field, Fault::OutOfRange, "a direction cannot be [0, 0, 0]");
        }
        self.vector(field, value).normalize_or([0.0, 1.0, 0.0].into())
    }

    /// A range field, `share` of the way from its first end to its second.
    pub fn range(&self, field: &str, range: Range<f32>, share: Float) -> Float {
        match self.numbers(field, range.values())[..] {
            [from, to] => from.lerp(to, share),
            ref one => one[0],
        }
    }

    /// A whole number from a range field, both ends included, given `share` in 0..1.
    pub fn count(&self, field: &str, range: Range<u32>, share: Float) -> Float {
        let ends: Vec<_> = range.values().iter().map(|&end| end as f32).collect();
        match self.numbers(field, &ends)[..] {
            [a, b] => (a.min(b) + ((a - b).abs() + 1.0) * share).floor().min(a.max(b)),
            ref one => one[0],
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

    /// Where the module is.
    pub fn placement(&self) -> Placement {
        let root = match self.site.space {
            Space::Parent => self.root,
            Space::World => {
                Root { moves: self.root.moves, ..Root::fixed(Frame::at(uniform_vector(uniform::WORLD_ORIGIN))) }
            }
        };
        let start = [Frame::at([0.0; 3].into()); 2];
        let [local_before, local] = self.site.transforms.iter().fold(start, |outer, (path, transform)| {
            let scope = Self { root, ..self.at(Site { path: path.clone(), ..Site::default() }) };
            let (origins, scale) =
                (scope.moving_vector("position", transform.position), scope.number("scale", transform.scale));
            let rotations = scope.moving_vector("rotation", transform.rotation);
            [0, 1].map(|end| outer[end].then(&Frame { origin: origins[end], scale, ..Frame::turned(rotations[end]) }))
        });
        Placement { root, local, local_before }
    }
}
