//! Commits that nobody hears of, to find out what they would come to.

use std::sync::Arc;

use super::Document;
use crate::{ChangeSet, Error, Filter, Origin};

impl Document {
    /// Runs `play`, which may commit any number of times, and takes all of that back. Listeners, the history and the
    /// revision are untouched. Returns its result and the net changes.
    pub fn rehearse<T>(&mut self, play: impl FnOnce(&mut Self) -> T) -> (T, Arc<ChangeSet>) {
        let kept = (std::mem::take(&mut self.listeners), std::mem::take(&mut self.history), self.revision);
        let changes = self.subscribe(Filter::all());
        let result = play(self);
        let net = changes.take().unwrap_or_default();
        self.listeners = Default::default();
        // It leads to a state that has passed the rules already.
        let rules = self.rules.take();
        self.replay(&net.inverse(), Origin::UNDO).expect("the document was so before");
        (self.rules, (self.listeners, self.history, self.revision)) = (rules, kept);
        (result, net)
    }

    /// Makes the changes of a set in a commit that stays out of the history, and returns what that changed.
    pub fn replay(&mut self, set: &ChangeSet, origin: Origin) -> Result<Arc<ChangeSet>, Error> {
        let mut edit = self.begin(set.label.clone());
        (edit.author, edit.origin, edit.undoable) = (set.author.clone(), origin, false);
        edit.apply(set)?;
        edit.commit()
    }

    /// Becomes what a [snapshot](Self::snapshot) was taken of, with its ids, and forgets the history.
    pub fn reset(&mut self, snapshot: &ChangeSet, origin: Origin) -> Result<(), Error> {
        // In two commits, since one id may stand for items of different classes in the two.
        self.replay(&self.snapshot(&Filter::all()).inverse(), origin.clone())?;
        self.clear_history();
        self.replay(snapshot, origin).map(drop)
    }

    /// What a listener would have heard of the changes that have led to the document as it is.
    pub fn heard_of(&mut self, latest: &ChangeSet, filter: Filter) -> Result<Arc<ChangeSet>, Error> {
        let listen = |document: &mut Self| {
            document.replay(&latest.inverse(), Origin::UNDO)?;
            let heard = document.subscribe(filter);
            document.replay(latest, latest.origin.clone()).map(|_| heard.take().unwrap_or_default())
        };
        self.rehearse(listen).0
    }
}
