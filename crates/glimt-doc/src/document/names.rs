//! Which items have which names, and which refer to them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::schema::{Mention, ShapeId};
use crate::{Change, Id, Link};

/// What a reference asks for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub scope: Id,
    pub class: ShapeId,
    pub text: Arc<str>,
}

/// What is indexed of an item.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Facts {
    pub name: Option<Arc<str>>,
    pub keys: Vec<Key>,
    pub mentions: Vec<(Key, Mention)>,
}

/// A reference, as the item and the field that hold it.
pub(crate) type Referrer = (Id, Arc<str>);

#[derive(Debug, Default)]
pub(crate) struct Names {
    holders: BTreeSet<(Key, Id)>,
    referrers: BTreeSet<(Key, Referrer)>,
    /// What the keys that changed hands in the open transaction named before.
    earlier_targets: BTreeMap<Key, Option<Id>>,
    /// The references that it has added or taken away, and which.
    edited: BTreeMap<(Key, Referrer), bool>,
}

impl Names {
    pub fn holders(&self, key: &Key) -> impl Iterator<Item = Id> {
        self.holders.range((key.clone(), Id(0))..=(key.clone(), Id(u64::MAX))).map(|entry| entry.1)
    }

    pub fn target(&self, key: &Key) -> Option<Id> {
        let mut holders = self.holders(key);
        holders.next().filter(|_| holders.next().is_none())
    }

    pub fn referrers(&self, key: &Key) -> impl Iterator<Item = &Referrer> {
        let [first, last] = [0, u64::MAX].map(|id| (key.clone(), (Id(id), Arc::default())));
        self.referrers.range(first..last).map(|entry| &entry.1)
    }

    pub fn replace(&mut self, item: Id, old: Option<&Facts>, new: Option<&Facts>) {
        for (facts, adds) in [(old, false), (new, true)] {
            let Some(Facts { keys, mentions, .. }) = facts else { continue };
            for key in keys {
                if !self.earlier_targets.contains_key(key) {
                    self.earlier_targets.insert(key.clone(), self.target(key));
                }
                toggle(&mut self.holders, (key.clone(), item), adds);
            }
            for (key, mention) in mentions {
                let entry = (key.clone(), (item, mention.field.clone()));
                if toggle(&mut self.referrers, entry.clone(), adds) && self.edited.remove(&entry).is_none() {
                    self.edited.insert(entry, adds);
                }
            }
        }
    }

    pub fn earlier_target(&self, key: &Key) -> Option<Id> {
        self.earlier_targets.get(key).copied().unwrap_or_else(|| self.target(key))
    }

    /// Every key whose references may mean something else since the open transaction began.
    pub fn touched_keys(&self) -> impl Iterator<Item = &Key> {
        self.earlier_targets.keys().chain(self.edited.keys().map(|entry| &entry.0))
    }

    /// The references that the open transaction has made and broken.
    pub fn link_changes(&self) -> impl Iterator<Item = Change> {
        let mut counts = BTreeMap::<Link, i32>::new();
        let mut count = |(from, field): &Referrer, target: Option<Id>, by| {
            target
                .into_iter()
                .for_each(|to| *counts.entry(Link { from: *from, field: field.clone(), to }).or_default() += by);
        };
        for ((key, referrer), &added) in &self.edited {
            count(referrer, self.earlier_target(key), if added { 1 } else { -1 });
        }
        for (key, &earlier) in self.earlier_targets.iter().filter(|(key, _)| self.referrers(key).next().is_some()) {
            let now = self.target(key);
            for referrer in self.referrers(key).take_while(|_| now != earlier) {
                count(referrer, earlier, -1);
                count(referrer, now, 1);
            }
        }
        let changed = counts.into_iter().filter(|&(_, count)| count != 0);
        changed.map(|(link, count)| if count > 0 { Change::Link(link) } else { Change::Unlink(link) })
    }

    pub fn close(&mut self) {
        self.earlier_targets.clear();
        self.edited.clear();
    }
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, entry: T, adds: bool) -> bool {
    if adds { set.insert(entry) } else { set.remove(&entry) }
}
