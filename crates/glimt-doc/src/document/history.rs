//! Undo and redo.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Document;
use crate::{Change, ChangeSet, Error, Json, Origin, json};

/// Older steps are forgotten beyond this many, or beyond this many changes in all but the latest.
const MOST_STEPS: usize = 1000;
const MOST_CHANGES: usize = 1_000_000;

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<Arc<ChangeSet>>,
    undone: Vec<Arc<ChangeSet>>,
    /// In all that is done.
    changes: usize,
    /// The last that is done came from the last commit, so another may go on with it.
    is_open: bool,
}

impl History {
    /// Adds a commit, with the edits that listeners answered it with.
    pub fn add(&mut self, mut sets: Vec<Arc<ChangeSet>>, continues: bool) {
        self.undone.clear();
        if continues && self.is_open && self.done.back().is_some_and(|last| last.label == sets[0].label) {
            sets.splice(..0, self.pop());
        }
        if sets.len() > 1 {
            sets[0] = Arc::new(ChangeSet::squash(sets.iter().map(Arc::as_ref)));
        }
        self.is_open = !sets[0].changes.is_empty();
        if self.is_open {
            self.push(sets.swap_remove(0));
        }
    }

    fn pop(&mut self) -> Option<Arc<ChangeSet>> {
        self.is_open = false;
        self.done.pop_back().inspect(|step| self.changes -= step.changes.len())
    }

    fn push(&mut self, step: Arc<ChangeSet>) {
        while self.done.len() >= MOST_STEPS || self.changes > MOST_CHANGES {
            self.changes -= self.done.pop_front().map_or(0, |step| step.changes.len());
        }
        self.changes += step.changes.len();
        self.done.push_back(step);
    }
}

impl Document {
    /// Takes back the last step, and returns its label, if there is one. What has since been changed again outside the
    /// history, as by a peer, stays. If such an edit stands in its way, the step is forgotten and the document stays as it is.
    pub fn undo(&mut self) -> Result<Option<String>, Error> {
        let Some(step) = self.history.pop() else { return Ok(None) };
        let undone = self.take_back(&step, Origin::UNDO)?;
        self.history.undone.push(undone);
        Ok(Some(step.label.clone()))
    }

    /// Makes the step that was last undone again.
    pub fn redo(&mut self) -> Result<Option<String>, Error> {
        let Some(undone) = self.history.undone.pop() else { return Ok(None) };
        let step = self.take_back(&undone, Origin::REDO)?;
        self.history.push(step);
        Ok(Some(undone.label.clone()))
    }

    /// The labels of the steps that can be made again, from the next.
    pub fn future(&self) -> impl Iterator<Item = &str> {
        self.history.undone.iter().rev().map(|step| &*step.label)
    }

    /// The steps that can be undone, from the oldest.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = &ChangeSet> {
        self.history.done.iter().map(Arc::as_ref)
    }

    /// Forgets every step.
    pub fn clear_history(&mut self) {
        self.history = History::default();
    }

    /// Whether nothing has since overwritten or reversed a change.
    fn still_holds(&self, change: &Change) -> bool {
        match (change, self.store.record(change.item())) {
            (Change::Set { field, after, .. }, Some(record)) => {
                json::get(&record.json.to_value(), field) == after.as_ref().map(Json::to_value).as_ref()
            }
            (Change::Move { to, .. }, Some(record)) => record.seat == Some(to.into()),
            (Change::Insert { .. }, None) | (Change::Remove { .. }, Some(_)) => false,
            _ => true,
        }
    }

    fn take_back(&mut self, set: &ChangeSet, origin: Origin) -> Result<Arc<ChangeSet>, Error> {
        let back = set.changes.iter().rev().filter(|change| self.still_holds(change)).map(Change::inverse).collect();
        let mut edit = self.begin(set.label.clone());
        (edit.origin, edit.undoable) = (origin, false);
        edit.apply(&set.with(back))?;
        edit.commit()
    }
}
