//! Undo and redo.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Document;
use crate::{ChangeSet, Error, Origin};

/// Older steps are forgotten beyond this many, or beyond this many changes in all but the latest.
const MOST_STEPS: usize = 1000;
const MOST_CHANGES: usize = 1_000_000;

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<Arc<ChangeSet>>,
    undone: Vec<Arc<ChangeSet>>,
    /// In all that is done.
    changes: usize,
}

impl History {
    /// Adds a commit, with the edits that listeners answered it with.
    pub fn add(&mut self, mut sets: Vec<Arc<ChangeSet>>) {
        self.undone.clear();
        if sets.len() > 1 {
            sets[0] = Arc::new(ChangeSet::squash(sets.iter().map(Arc::as_ref)));
        }
        if !sets[0].changes.is_empty() {
            self.push(sets.swap_remove(0));
        }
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
    /// Takes back the last step, and returns its label, if there is one. If an edit that was kept out of the history
    /// stands in its way, the step is forgotten and the document stays as it is.
    pub fn undo(&mut self) -> Result<Option<String>, Error> {
        let Some(step) = self.history.done.pop_back() else { return Ok(None) };
        self.history.changes -= step.changes.len();
        self.replay(&step.inverse(), Origin::UNDO)?;
        self.history.undone.push(step.clone());
        Ok(Some(step.label.clone()))
    }

    /// Makes the step that was last undone again.
    pub fn redo(&mut self) -> Result<Option<String>, Error> {
        let Some(step) = self.history.undone.pop() else { return Ok(None) };
        self.replay(&step, Origin::REDO)?;
        self.history.push(step.clone());
        Ok(Some(step.label.clone()))
    }

    /// The steps that can be undone, from the oldest.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = &ChangeSet> {
        self.history.done.iter().map(Arc::as_ref)
    }

    /// Forgets every step.
    pub fn clear_history(&mut self) {
        self.history = History::default();
    }

    fn replay(&mut self, set: &ChangeSet, origin: Origin) -> Result<(), Error> {
        self.edit(set.label.clone(), |edit| {
            (edit.origin, edit.undoable) = (origin, false);
            edit.apply(set)
        })
    }
}
