//! Joins two lines of edits that started from one version.

use serde_json::Value;

use super::{Document, Transaction};
use crate::{Change, ChangeSet, Error, Id};

impl Document {
    /// The changes that lead from one version of an item to another, in this document's own ids. Give them to
    /// [`Transaction::merge`]. The lists named in `kept` are not looked at.
    pub fn changes_between(&mut self, item: Id, [base, other]: [Value; 2], kept: &[&str]) -> Result<ChangeSet, Error> {
        let compare = |document: &mut Self| {
            document.edit("", |edit| edit.replace(item, base, kept))?;
            let mut edit = document.begin("");
            edit.replace(item, other, kept)?;
            edit.commit().map(std::sync::Arc::unwrap_or_clone)
        };
        self.rehearse(compare).0
    }
}

impl Transaction<'_> {
    /// Makes changes that were meant for an earlier state. Fields get the new values, changes to items that are gone
    /// are left out, and an item that is removed takes along whatever has been put in it.
    pub fn merge(&mut self, set: &ChangeSet) -> Result<(), Error> {
        let only = |change: &Change| set.with(vec![change.clone()]);
        // A set lists a new item before those inside it.
        for change in set.changes.iter().filter(|change| matches!(change, Change::Insert { .. })) {
            if matches!(change, Change::Insert { to, .. } if self.contains(to.parent)) {
                self.apply(&only(change))?;
            }
        }
        for change in &set.changes {
            match change {
                Change::Set { item, .. } if self.contains(*item) => self.apply(&only(change))?,
                Change::Move { item, to, .. } if self.contains(*item) && self.contains(to.parent) => {
                    self.apply(&only(change))?;
                }
                _ => {}
            }
        }
        for change in set.changes.iter().filter(|change| matches!(change, Change::Remove { .. })) {
            self.subtree(change.item()).into_iter().for_each(|item| self.document.store.put(item, None));
        }
        Ok(())
    }
}
