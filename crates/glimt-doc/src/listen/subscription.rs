//! Changes for another thread.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::ChangeSet;
use crate::change::Squash;

/// More sets than this are squashed as they come, so a subscriber that stalls costs no more than what differs.
const MOST_WAITING: usize = 64;

#[derive(Debug, Default)]
struct Waiting {
    older: Squash,
    newer: Vec<Arc<ChangeSet>>,
    is_closed: bool,
    is_woken: bool,
}

#[derive(Debug, Default)]
pub(super) struct Inbox {
    waiting: Mutex<Waiting>,
    arrived: Condvar,
}

impl Inbox {
    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut Waiting)) {
        change(&mut self.lock());
        self.arrived.notify_all();
    }
}

/// The document's end. Dropping it closes the subscription.
pub(super) struct Sender(pub Arc<Inbox>);

impl Sender {
    pub fn is_abandoned(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    pub fn send(&self, set: Arc<ChangeSet>) {
        self.0.change(|Waiting { older, newer, .. }| {
            if newer.len() == MOST_WAITING {
                older.add(&newer.remove(0));
            }
            newer.push(set);
        });
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.0.change(|waiting| waiting.is_closed = true);
    }
}

/// Changes that wait to be taken, on any thread. A commit never waits for that. All that have come since the last
/// time are taken as one squashed set. Clones share them.
#[derive(Clone, Debug)]
pub struct Subscription(pub(super) Arc<Inbox>);

impl Subscription {
    /// What has changed since the last time, if anything was committed.
    pub fn take(&self) -> Option<Arc<ChangeSet>> {
        let mut waiting = self.0.lock();
        if waiting.newer.len() <= 1 && waiting.older.is_unused() {
            return waiting.newer.pop();
        }
        let (mut squash, newer) = (std::mem::take(&mut waiting.older), std::mem::take(&mut waiting.newer));
        drop(waiting);
        newer.iter().for_each(|set| squash.add(set));
        Some(Arc::new(squash.finish()))
    }

    /// Waits until there is something to take, or for [`Self::wake`]. Returns false once the document is gone and all
    /// has been taken.
    pub fn wait(&self) -> bool {
        let is_idle = |waiting: &mut Waiting| waiting.newer.is_empty() && !waiting.is_closed && !waiting.is_woken;
        let mut waiting = self.0.arrived.wait_while(self.0.lock(), is_idle).unwrap_or_else(PoisonError::into_inner);
        std::mem::take(&mut waiting.is_woken) || !waiting.newer.is_empty()
    }

    /// Ends the present or the next [`Self::wait`].
    pub fn wake(&self) {
        self.0.change(|waiting| waiting.is_woken = true);
    }
}
