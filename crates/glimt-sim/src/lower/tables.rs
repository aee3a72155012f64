//! What lowering finds out about an effect.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use glimt_doc::{Error, Limits};

use super::fields::{Driven, Formula};
use super::layout::DEATHS;
use super::names::Vocabulary;
use super::reports::Report;
use super::spawn::Link;
use crate::colliders::SharedView;
use crate::effect::WantedAsset;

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
    /// Those of each number, by its path.
    pub limits: HashMap<String, Limits>,
    /// The expressions, by the paths of their fields.
    pub formulas: std::collections::BTreeMap<String, Formula>,
    pub vocabulary: Vocabulary,
    /// The fields whose expressions must be worked out into uniforms.
    pub driven: Vec<Driven>,
    /// The uniforms that controllers keep from step to step, by name.
    pub kept: HashMap<String, usize>,
    /// The names of each group's columns.
    pub columns: Vec<Vec<String>>,
    pub links: Vec<Link>,
    pub reports: Vec<Report>,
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
    pub fn earlier(&mut self, field: Field) -> usize {
        if let Some(&(_, slot)) = self.earlier.iter().find(|known| known.0.slot == field.slot) {
            return slot;
        }
        self.earlier.push((field, self.uniforms.len()));
        self.uniforms.extend_from_within(field.slot..field.slot + field.len);
        self.uniforms.len() - field.len
    }

    /// New uniforms that no host can set.
    pub fn scratch(&mut self, len: usize) -> Field {
        self.uniforms.resize(self.uniforms.len() + len, 0);
        Field { slot: self.uniforms.len() - len, len }
    }

    /// The list that a group's next link or report gets.
    pub fn next_list(&self, group: usize) -> usize {
        let links = self.links.iter().filter(|link| link.parent == group).count();
        DEATHS + 1 + links + self.reports.iter().filter(|report| report.group == group).count()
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
