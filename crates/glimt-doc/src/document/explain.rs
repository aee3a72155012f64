//! Compares two versions of a document by what they mean.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::Value;

use super::Document;
use crate::path::{self, Trail};
use crate::{Change, ChangeSet, Error, Id, json};

/// One way in which two versions differ, for people.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// `set`, `insert`, `remove` or `move`.
    pub kind: &'static str,
    /// Where, in the later version unless it is only in the earlier.
    pub path: String,
    /// The earlier value, or for a move the earlier path and index.
    pub before: Option<Value>,
    /// The later one.
    pub after: Option<Value>,
}

impl Document {
    /// How `other` differs from an item. Layout, the order of fields, spelt-out defaults and the spelling of numbers and
    /// colours do not count, and an item that has moved or been renamed is still the same item. The lists named
    /// in `kept` are not compared.
    pub fn differences(&self, top: Id, other: Value, kept: &[&str]) -> Result<Vec<Difference>, Error> {
        let mut later = Self::new(self.schema().clone(), None);
        later.follow(&self.snapshot(&crate::Filter::all()))?;
        let mut edit = later.begin("");
        edit.replace(top, other, kept)?;
        let set = edit.commit()?;
        let mut found = Vec::new();
        Versions { top, documents: [self, &later] }.explain(&set, &mut found)?;
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    /// [Follows](Self::follow) a set, and returns each of its changes by its path from the root.
    pub fn follow_and_tell(&mut self, set: &ChangeSet) -> Result<Vec<Difference>, Error> {
        let is_left = |change: &&Change| matches!(change, Change::Remove { .. } | Change::Move { .. });
        let earlier: FxHashMap<_, _> =
            set.changes.iter().filter(is_left).map(|change| (change.item(), self.path(change.item()))).collect();
        self.follow(set)?;
        let tell = |change: &Change| {
            let (path, was) =
                (path::join(&self.path(change.item()), change.field()), earlier.get(&change.item()).cloned());
            let (kind, path, before, after) = match change {
                Change::Set { .. } => ("set", path, change.before(), change.after()),
                Change::Insert { .. } => ("insert", path, None, change.after()),
                Change::Remove { .. } => ("remove", was?, change.before(), None),
                Change::Move { from, to, .. } if was.as_ref() == Some(&path) => {
                    ("move", path, Some(from.index.into()), Some(to.index.into()))
                }
                Change::Move { .. } => ("move", path.clone(), was.map(Into::into), Some(path.into())),
                Change::Link(_) | Change::Unlink(_) => return None,
            };
            Some(Difference { kind, path, before, after })
        };
        Ok(set.changes.iter().filter_map(tell).collect())
    }
}

struct Versions<'a> {
    top: Id,
    documents: [&'a Document; 2],
}

impl Versions<'_> {
    fn path(&self, version: usize, item: Id) -> String {
        self.documents[version].path_from(self.top, item)
    }

    fn explain(&self, set: &ChangeSet, found: &mut Vec<Difference>) -> Result<(), Error> {
        let [earlier, later] = self.documents;
        // A field that is set shows the items in it, such as the keys of a graph that was a constant.
        let replaced: FxHashSet<_> = set
            .changes
            .iter()
            .filter(|change| matches!(change, Change::Set { .. }))
            .map(|change| (change.item(), change.field()))
            .collect();
        let is_shown = |parent: Id, list: &str| {
            !(earlier.contains(parent) && later.contains(parent))
                || list.match_indices('/').any(|(end, _)| replaced.contains(&(parent, &list[..end])))
        };
        for change in &set.changes {
            let (kind, path, before, after) = match change {
                Change::Insert { item, to, .. } if !is_shown(to.parent, &to.list) => {
                    ("insert", self.path(1, *item), None, Some(later.to_value(*item)?))
                }
                Change::Remove { item, from, .. } if !is_shown(from.parent, &from.list) => {
                    ("remove", self.path(0, *item), Some(earlier.to_value(*item)?), None)
                }
                Change::Move { item, from, to } => {
                    let [before, after] = [(0, from), (1, to)].map(|(version, spot)| {
                        Some(path::join(&path::join(&self.path(version, spot.parent), &spot.list), spot.index).into())
                    });
                    ("move", self.path(1, *item), before, after)
                }
                Change::Set { item, field, .. } => {
                    self.explain_field(*item, field, found);
                    continue;
                }
                _ => continue,
            };
            found.push(Difference { kind, path, before, after });
        }
        Ok(())
    }

    fn explain_field(&self, item: Id, field: &str, found: &mut Vec<Difference>) {
        let is_list = self.documents.iter().any(|document| document.store.list(item, field).is_some());
        let written = self.documents.map(|document| document.get(item, field));
        let meant = [0, 1].map(|version| {
            let (store, value) = (&self.documents[version].store, written[version].as_ref()?);
            let record = store.record(item)?;
            Some(store.schema.spelt_out(record.role.class, &record.json.to_value(), field, value))
        });
        json::differences(meant.each_ref().map(Option::as_ref), &Trail::Start, &mut |rest, values| {
            let [before, after] = [0, 1].map(|version| {
                written[version].as_ref().and_then(|value| json::get(value, &rest)).or(values[version]).cloned()
            });
            let path = path::join(&path::join(&self.path(1, item), field), rest);
            found.extend((!is_list && field != "$schema").then_some(Difference { kind: "set", path, before, after }));
        });
    }
}
